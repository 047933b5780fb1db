// SPDX-License-Identifier: GPL-2.0-only
/* Turns parsed images into what the firmware fetches and launches. */
#include <linux/elf.h>
#include <linux/slab.h>

#include "exec/code.h"
#include "hw/boot.h"
#include "lib/op.h"
#include "lib/place.h"

static u32 code_new_id(void)
{
	static atomic_t last;

	return atomic_inc_return(&last) ?: atomic_inc_return(&last);
}

static void code_describe_image(struct ftt_image_info *image, const struct ftt_elf *elf, u32 slab)
{
	u32 reload_start = U32_MAX, reload_end = 0;

	image->entry = elf->entry;
	image->data_end = FTT_PRIVATE_RAM;
	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *segment = &elf->segments[i];
		u32 memory_bytes = ALIGN(segment->memory_bytes, sizeof(u32));
		bool in_place = segment->address == segment->load_address;

		if (!memory_bytes)
			continue;
		image->data_end = max(image->data_end, segment->address + memory_bytes);
		if (!in_place || memory_bytes > segment->file_bytes)
			image->segment[image->nr_segments++] = (struct ftt_segment_info){
				segment->address, segment->load_address, segment->file_bytes,
				memory_bytes,
			};
		if (in_place && segment->file_bytes && (segment->flags & PF_W)) {
			reload_start = min(reload_start, segment->address - slab);
			reload_end = max(reload_end, segment->address - slab + segment->file_bytes);
		}
	}
	if (reload_end) {
		image->reload_offset = ALIGN_DOWN(reload_start, FTT_FETCH_ALIGN);
		image->reload_bytes = reload_end - image->reload_offset;
	}
}

/* Moves what there is into memory of @bytes. */
static int code_grow(struct ftt_code *code, struct ftt_hw *hw, u32 bytes)
{
	struct ftt_dma *dma = kzalloc(sizeof(*dma), GFP_KERNEL_ACCOUNT);
	int err = dma ? ftt_dma_alloc(dma, hw, bytes) : -ENOMEM;

	if (err) {
		kfree(dma);
		return err;
	}
	if (code->dma)
		memcpy(dma->cpu, code->dma->cpu, code->dma->bytes);
	ftt_code_release(code);
	code->dma = dma;
	return 0;
}

/**
 * ftt_code_add() - Check an image's placement and copy it in.
 * @code: Zeroed at first; for ftt_code_release(), also after a failure.
 * @hw: The chip.
 * @processor: Whose image it is; it has none yet.
 * @elf: The image.
 * @why: The reason for a refusal.
 *
 * Return: Zero or a negative errno.
 */
int ftt_code_add(struct ftt_code *code, struct ftt_hw *hw, u32 processor,
		 const struct ftt_elf *elf, struct ftt_reason *why)
{
	u32 offset = ALIGN(code->dma ? code->dma->bytes : sizeof(code->info), FTT_FETCH_ALIGN);
	struct ftt_image_info *image = &code->info.image[processor];
	u32 slab = FTT_L1_SLAB(processor);
	int err;

	err = ftt_place_kernel(elf, processor, why);
	if (err)
		return err;
	err = code_grow(code, hw, offset + elf->load_end - slab);
	if (err)
		return err;
	for (u32 i = 0; i < elf->count; i++)
		if (elf->segments[i].file_bytes)
			memcpy(code->dma->cpu + offset + (elf->segments[i].load_address - slab),
			       elf->segments[i].data, elf->segments[i].file_bytes);

	image->offset = offset;
	image->bytes = elf->load_end - slab;
	code_describe_image(image, elf, slab);
	code->info.reloads |= image->reload_bytes;
	memcpy(code->dma->cpu, &code->info, sizeof(code->info));
	code->id = code->id ?: code_new_id();
	code->processors |= BIT(processor);
	return 0;
}

/* The movers come last, so that a switch between bundles can stop short of them. */
static int code_load_bundle(struct ftt_code *code, struct ftt_hw *hw, const char *bundle,
			    struct ftt_reason *why)
{
	int err = 0;

	for (u32 i = 0; !err && i < FTT_PROCESSORS; i++) {
		u32 processor = (FTT_TRISC0 + i) % FTT_PROCESSORS;
		struct ftt_elf elf;

		err = ftt_firmware_image(hw, processor < FTT_TRISC0 ? "movers" : bundle, processor,
					 &elf, why) ?:
		      ftt_code_add(code, hw, processor, &elf, why);
	}
	code->is_bundle = true;
	return err;
}

/**
 * ftt_bundles_load() - Make a program of each bundle of built-in ops in the firmware file.
 * @bundles: Zeroed at first; for ftt_bundles_release(), also after a failure.
 * @hw: The chip.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_bundles_load(struct ftt_bundles *bundles, struct ftt_hw *hw, struct ftt_reason *why)
{
	int err = 0;

	for (u32 i = 0; !err && i < FTT_BUNDLES; i++)
		err = code_load_bundle(&bundles->code[i], hw, ftt_bundle_name(i), why);
	return err;
}

void ftt_bundles_release(struct ftt_bundles *bundles)
{
	for (u32 i = 0; i < FTT_BUNDLES; i++)
		ftt_code_release(&bundles->code[i]);
}

/**
 * ftt_code_place() - Say what the leader must fetch of a program.
 * @code: The program.
 * @before: The one that the cores will hold until then, or NULL if that is not known.
 * @most: Leave out every image that ends past this many bytes.
 *
 * Return: The place.
 */
struct ftt_program_place ftt_code_place(const struct ftt_code *code, const struct ftt_code *before,
					u32 most)
{
	struct ftt_program_place place = { code->dma->bus, code->dma->bytes, code->id };

	if (before && before->is_bundle && code->is_bundle)
		place.bytes = code->info.image[FTT_BRISC].offset;
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		const struct ftt_image_info *image = &code->info.image[processor];

		if (ALIGN(image->offset + image->bytes, FTT_FETCH_ALIGN) > most)
			place.bytes = min(place.bytes, image->offset);
	}
	return place;
}

void ftt_code_release(struct ftt_code *code)
{
	if (code->dma)
		ftt_dma_release(code->dma);
	kfree(code->dma);
	code->dma = NULL;
}
