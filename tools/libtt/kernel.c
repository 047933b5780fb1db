// SPDX-License-Identifier: MIT
/*
 * Reads program files, and launches the element-wise ones as the kit's <ftt/map.h> expects.
 *
 * A program file is an ar archive. Its members are brisc.elf to trisc2.elf, and "map": a version
 * and a count of inputs, or nothing if the program is not element-wise.
 */
#include <ar.h>
#include <endian.h>
#include <stdbool.h>

#include "internal.h"

#define MAP_VERSION	1
#define ALL_PROCESSORS	((1 << DRM_FTT_PROCESSORS) - 1)
#define TILE_ELEMENTS	(TT_TILE_SIDE * TT_TILE_SIDE)
#define ALIGNMENT	64
#define CB_PAGES	4

enum { ARG_TILES, ARG_LAST_ELEMENTS, ARG_FORMATS, ARG_PARAMS };
enum { ARG_OPERANDS = ARG_PARAMS + TT_KERNEL_PARAMS };

static const struct {
	uint8_t code, bytes;	/* the kit's number for it, and the size of an element */
} formats[] = {
	[DRM_FTT_FORMAT_F32] = { 0, 4 }, [DRM_FTT_FORMAT_F16] = { 1, 2 },
	[DRM_FTT_FORMAT_BF16] = { 5, 2 },
};

static bool is_named(const struct ar_hdr *header, const char *name)
{
	return !memcmp(header->ar_name, name, strlen(name));
}

/* Returns the size of a member, or UINT64_MAX if its header is not one. */
static uint64_t member_bytes(const struct ar_hdr *header)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < sizeof(header->ar_size) && header->ar_size[i] != ' '; i++) {
		if (header->ar_size[i] < '0' || header->ar_size[i] > '9')
			return UINT64_MAX;
		bytes = 10 * bytes + header->ar_size[i] - '0';
	}
	return memcmp(header->ar_fmag, ARFMAG, sizeof(header->ar_fmag)) ? UINT64_MAX : bytes;
}

static int read_map(uint32_t *inputs, const void *member, uint64_t bytes)
{
	uint32_t words[2] = {};

	*inputs = 0;
	if (!bytes)
		return 0;
	memcpy(words, member, bytes < sizeof(words) ? bytes : sizeof(words));
	if (le32toh(words[0]) != MAP_VERSION)
		return tt_fail(-EOPNOTSUPP, "the program file has version %u, and this libtt reads %u",
			       le32toh(words[0]), MAP_VERSION);
	*inputs = le32toh(words[1]);
	if (!*inputs || *inputs > TT_KERNEL_INPUTS)
		return tt_fail(-EINVAL, "the program file has %u inputs, not 1 to %u", *inputs,
			       TT_KERNEL_INPUTS);
	return 0;
}

int tt_kernel_parse(struct drm_ftt_image images[DRM_FTT_PROCESSORS], uint32_t *inputs,
		    const void *file, size_t bytes)
{
	static const char *const names[DRM_FTT_PROCESSORS] = {
		"brisc.elf/", "ncrisc.elf/", "trisc0.elf/", "trisc1.elf/", "trisc2.elf/",
	};
	uint32_t found = 0, count = 0;
	int err = 0;

	if (bytes < SARMAG || memcmp(file, ARMAG, SARMAG))
		return tt_fail(-ENOEXEC, "not a program file, such as the kit builds as NAME.ftt");
	*inputs = 0;
	for (size_t at = SARMAG; at < bytes && !err;) {
		const struct ar_hdr *header = file + at;
		uint64_t size = bytes - at < sizeof(*header) ? UINT64_MAX : member_bytes(header);

		if (size > UINT32_MAX || size > bytes - at - sizeof(*header))
			return tt_fail(-EINVAL, "the program file is cut short or damaged at byte %zu", at);
		if (is_named(header, "map/"))
			err = read_map(inputs, header + 1, size);
		for (uint32_t i = 0; i < DRM_FTT_PROCESSORS; i++) {
			if (!is_named(header, names[i]))
				continue;
			if (found >> i & 1)
				return tt_fail(-EINVAL, "the program file has two images for one processor");
			found |= 1 << i;
			images[count++] = tt_image(i, header + 1, size);
		}
		at += sizeof(*header) + size + size % 2;
	}
	if (!err && (*inputs ? found != ALL_PROCESSORS : !found))
		return tt_fail(-EINVAL, "the program file lacks an image");
	return err ?: (int)count;
}

int tt_kernel_load(int fd, struct tt_kernel *kernel, const void *file, size_t bytes)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	int count;

	*kernel = (struct tt_kernel){};
	count = tt_kernel_parse(images, &kernel->inputs, file, bytes);
	return count < 0 ? count : tt_program_create(fd, TT_ARRAY(images, count), &kernel->program);
}

/* Gives the elements that a tensor stores, padding included, or zero if the program cannot take it. */
static uint64_t count_stored(const struct drm_ftt_tensor *tensor, const struct drm_ftt_tensor *out,
			     uint32_t number)
{
	const char *wrong = NULL;
	struct drm_ftt_tensor dense;
	uint64_t bytes = tt_tensor_init(&dense, tensor->format, tensor->layout, DRM_FTT_DIMS,
					tensor->size);

	for (uint32_t dim = 0; dim < DRM_FTT_DIMS; dim++) {
		uint32_t side = dim < 2 && tensor->layout != DRM_FTT_LAYOUT_ROWS ? TT_TILE_SIDE : 1;

		if (tensor->size[dim] > side && tensor->stride[dim] != dense.stride[dim])
			wrong = "has strides other than tt_tensor_init() gives";
	}
	if (tensor->at.offset % ALIGNMENT)
		wrong = "does not start at a multiple of 64 bytes";
	if (tensor->layout != out->layout || memcmp(tensor->size, out->size, sizeof(out->size)))
		wrong = "differs from the result in its layout or its sizes";
	if (!bytes)
		wrong = "has no elements, or no known layout";
	if (tensor->format >= sizeof(formats) / sizeof(*formats) || !formats[tensor->format].bytes)
		wrong = "is not f32, f16 or bf16";
	if (!wrong)
		return bytes / formats[tensor->format].bytes;
	tt_fail(-EINVAL, "tensor %u %s", number, wrong);
	return 0;
}

/* Cores would read what others have already written. */
static bool clashes(const struct drm_ftt_tensor *input, const struct drm_ftt_tensor *out,
		    uint64_t elements)
{
	uint64_t from = input->at.offset, to = out->at.offset;

	if (input->at.buffer != out->at.buffer || input->at.core != out->at.core ||
	    (from == to && input->format == out->format))
		return false;
	return from < to ? to - from < elements * formats[input->format].bytes :
			   from - to < elements * formats[out->format].bytes;
}

static const void *element_of(struct drm_ftt_array array, uint32_t i)
{
	return (const void *)(uintptr_t)array.address + (size_t)i * array.stride;
}

int tt_kernel_launch(struct tt_launch *launch, const struct tt_kernel *kernel,
		     struct drm_ftt_array tensors, struct drm_ftt_array params)
{
	struct drm_ftt_arg *args = launch->args;
	uint64_t elements = 0, tiles;

	if (!kernel->inputs || kernel->inputs > TT_KERNEL_INPUTS)
		return tt_fail(-EINVAL, "the program is not element-wise");
	if (tensors.count != 1 + kernel->inputs || tensors.stride < sizeof(struct drm_ftt_tensor))
		return tt_fail(-EINVAL, "the program takes %u tensors, with the result, and has %u",
			       1 + kernel->inputs, tensors.count);
	if (params.count > TT_KERNEL_PARAMS || (params.count && params.stride != sizeof(float)))
		return tt_fail(-EINVAL, "a program's parameters are up to %u floats", TT_KERNEL_PARAMS);
	*launch = (struct tt_launch){};
	for (uint32_t i = 0; i < ARG_OPERANDS; i++)
		args[i] = tt_arg(ALL_PROCESSORS, 0);
	for (uint32_t i = 0; i < params.count; i++)
		memcpy(&args[ARG_PARAMS + i].value, element_of(params, i), sizeof(float));

	for (uint32_t i = 0; i < tensors.count; i++) {
		const struct drm_ftt_tensor *tensor = element_of(tensors, i), *out = element_of(tensors, 0);

		elements = count_stored(tensor, out, i);
		if (!elements)
			return -EINVAL;
		if (clashes(tensor, out, elements))
			return tt_fail(-EINVAL, "tensor %u overlaps the result without being it", i);
		args[ARG_FORMATS].value |= formats[tensor->format].code << 8 * i;
		args[ARG_OPERANDS + i] = tt_arg_buffer(ALL_PROCESSORS, tensor->at);
		launch->cbs[i].page_bytes = TILE_ELEMENTS * formats[tensor->format].bytes;
		launch->cbs[i].pages = CB_PAGES;
	}
	tiles = (elements - 1) / TILE_ELEMENTS + 1;
	if (tiles > INT32_MAX)
		return tt_fail(-E2BIG, "the tensors have %llu tiles each; the limit is %u",
			       (unsigned long long)tiles, INT32_MAX);
	args[ARG_TILES].value = tiles;
	args[ARG_LAST_ELEMENTS].value = (elements - 1) % TILE_ELEMENTS + 1;
	launch->op = tt_op_run(kernel->program, TT_ARRAY(args, ARG_OPERANDS + tensors.count));
	launch->op.cbs = TT_ARRAY(launch->cbs, tensors.count);
	return 0;
}
