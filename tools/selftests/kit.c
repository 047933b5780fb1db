// SPDX-License-Identifier: GPL-2.0-only
/* Element-wise programs from the kit: their files, their launches, and the vector unit under them. */
#include <ar.h>
#include <float.h>
#include <libgen.h>

#include "kernels/map/vector.h"
#include "reference.h"
#include "values.h"

#define F32		DRM_FTT_FORMAT_F32
#define ROWS		DRM_FTT_LAYOUT_ROWS
#define MISH		"kernels/examples/mish.ftt"
#define VECTOR		"tools/selftests/kernels/map/vector.ftt"
#define UNTOUCHED	0x5a
#define MARGIN		128

static char *read_program(const char *name, size_t *size)
{
	char *path;

	CHECK(asprintf(&path, "%s/../kernels/%s", dirname(realpath("/proc/self/exe", NULL)), name) > 0);
	return read_file(path, size);
}

static struct tt_kernel load(int fd, const char *name)
{
	struct tt_kernel kernel;
	size_t size;
	const char *file = read_program(name, &size);

	OK(tt_kernel_load(fd, &kernel, file, size));
	return kernel;
}

/* A tensor without gaps in host memory, with a margin after it. */
static struct tensor dense(int fd, u32 format, u32 layout, const u32 size[DRM_FTT_DIMS])
{
	struct tensor tensor = {};

	tensor.extent = tt_tensor_init(&tensor.view, format, layout, DRM_FTT_DIMS, size);
	tensor.buffer = new_buffer(fd, tensor.extent + MARGIN, DRM_FTT_PLACE_HOST, 0);
	tensor.memory = memset(tensor.buffer.data, UNTOUCHED, tensor.extent + MARGIN);
	tensor.view.at = tt_at(&tensor.buffer, 0);
	return tensor;
}

static void apply(const struct tt_group *group, const struct tt_kernel *kernel,
		  const struct tensor *tensors, struct drm_ftt_array params)
{
	struct tt_launch launch;

	OK(tt_kernel_launch(&launch, kernel, TT_ARRAY(tensors, 1 + kernel->inputs), params));
	OK(EXECUTE(group, launch.op));
	CHECK_FILLED(tensors->memory + tensors->extent, UNTOUCHED, MARGIN);
}

static void check_value(const struct tensor *out, u64 i, double x, double exact)
{
	double error = out->view.format == F32 ? 2e-6 : 0x1p-8, got = element_at(out, i);
	double least = out->view.format == DRM_FTT_FORMAT_F16 ? 0x1p-24 : FLT_MIN;

	if (!is_same(got, exact) && !(fabs(got - exact) <= fabs(exact) * error + least))
		FAIL("element %llu, of %a, is %a and not %a", (unsigned long long)i, x, got, exact);
}

TEST(mish_is_right_on_any_shape_format_and_group)
{
	int fd = open_card();
	struct tt_kernel mish = load(fd, MISH);

	for (u32 round = 0; round < rounds(6, 100); round++) {
		struct tt_group group = new_group(fd, random_in(1, 9), 0);
		u32 size[] = { random_length(90), random_length(70), random_in(1, 3), 1 };
		u32 layout = random_layout();
		struct tensor t[] = {
			dense(fd, random_format(), layout, size), dense(fd, random_format(), layout, size),
		};

		fill_normal(&t[1], 0, 8);
		apply(&group, &mish, t, NO_ARGS);
		for (u64 i = 0; i < count_elements(t); i++) {
			double x = element_at(&t[1], i);

			check_value(t, i, x, x * tanh(log1p(exp(x))));
		}
		check_matmul(&group);
		OK(tt_group_destroy(&group));
	}
}

static u32 scramble(u32 n)
{
	for (u32 i = 0; i < 3; i++)
		n = (n ^ n >> 15) * 0x2c1b3c6d + 1;
	return n;
}

/* Any bits, but often a special value, a small number or a short one. It is the same in every run. */
static u32 pattern(u32 n)
{
	u32 bits = scramble(n), kind = scramble(~n);
	const u8 exponents[] = { 0, 1, 254, 255, 126, 127, 128, 119 + kind / 256 % 26 };
	u32 exponent = exponents[kind % 8];

	if (kind & 8)
		bits = (bits & 0x807fffff) | exponent << 23;
	else if (kind & 16)
		bits = (bits & 0x83ffffff) | (kind & 32 ? 0x3c000000 : 0x40000000);
	return kind >> 6 & 3 ? bits : bits & ~0U << (kind >> 16) % 24;
}

static void make_operands(int fd, struct tensor t[4], u32 count, u32 seed)
{
	for (u32 i = 0; i < 4; i++) {
		t[i] = dense(fd, F32, ROWS, (u32[]){ TILE_DATUMS, count / TILE_DATUMS, 1, 1 });
		for (u32 j = 0; j < count; j++)
			((u32 *)t[i].memory)[j] = pattern(seed + i * count + j);
	}
}

TEST(the_headers_functions_are_right_over_the_whole_range)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_kernel vector = load(group.fd, VECTOR);
	struct tensor t[4];

	make_operands(group.fd, t, rounds(4, 256) * TILE_DATUMS, random_u64());
	for (u32 choice = VECTOR_SELECT; choice <= VECTOR_GENERATOR; choice++) {
		context("choice %u", choice);
		apply(&group, &vector, t, PARAMS(choice, float_param(-2.5f)));
		for (u64 i = 0; i < count_elements(t); i++) {
			double a = element_at(&t[1], i), b = element_at(&t[2], i);
			const double exact[] = {
				[VECTOR_SELECT] = a < b ? element_at(&t[3], i) : -2.5,
				[VECTOR_RECIPROCAL] = 1 / a,
				[VECTOR_LOG1P] = log1p(a),
				[VECTOR_EXP2] = exp2(fmin(a, 126)),
				[VECTOR_GENERATOR] = 0,
			};

			if ((choice == VECTOR_SELECT && !islessgreater(a, b)) ||
			    (choice == VECTOR_EXP2 && isnan(a)))
				continue;
			check_value(t, i, a, exact[choice]);
		}
	}
}

static u64 run_random_code(const struct tt_group *group, u32 tiles, u32 seed)
{
	struct tt_kernel vector = load(group->fd, VECTOR);
	struct tensor t[4];
	u64 digest = 0;

	make_operands(group->fd, t, tiles * TILE_DATUMS, seed);
	apply(group, &vector, t, PARAMS(VECTOR_RANDOM_CODE, seed));
	for (u32 i = 0; i < tiles * TILE_DATUMS; i++)
		digest = digest * 1000003 + ((u32 *)t->memory)[i];
	return digest;
}

/* A tile takes 32 runs of a dozen instructions. The digest, too, must be equal on every chip. */
TEST(random_vector_code_gives_the_bits_of_the_vendors_simulator)
{
	const u64 on_the_vendors_simulator = 0xd3ab2c0213c7c866;
	struct tt_group group = new_group(open_card(), 1, 0);

	note("digest %016llx", (unsigned long long)run_random_code(&group, rounds(4, 1024),
								   random_in(1, INT32_MAX)));
	CHECK_EQ(run_random_code(&group, 64, 1), on_the_vendors_simulator);
}

TEST(a_launch_that_would_go_wrong_is_refused)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_kernel mish = load(group.fd, MISH);
	struct tensor memory = dense(group.fd, F32, ROWS, (u32[]){ 1024, 8, 1, 1 });
	struct drm_ftt_tensor t[2];
	struct tt_launch launch;

#define TRY(change) (t[0] = t[1] = memory.view, change, \
		     tt_kernel_launch(&launch, &mish, TT_ARRAY(t, 2), NO_ARGS))
	REFUSED(TRY(t[1].size[1] = 7), EINVAL, "tensor 1 differs");
	REFUSED(TRY(t[0].stride[1] *= 2), EINVAL, "tensor 0 has strides");
	REFUSED(TRY(t[1].at.offset = 4), EINVAL, "multiple of 64");
	REFUSED(TRY(t[1].at.offset = 64), EINVAL, "overlaps");
	REFUSED(TRY(t[1].format = DRM_FTT_FORMAT_I32), EINVAL, "not f32");
	REFUSED(TRY(t[0].size[2] = 0), EINVAL, "no elements");
	REFUSED(tt_kernel_launch(&launch, &mish, TT_ARRAY(t, 1), NO_ARGS), EINVAL, "takes 2 tensors");

	OK(TRY(t[0].size[1] = t[1].size[1] = 12));
	CHECK_EQ(EXECUTE(&group, launch.op), -EREMOTEIO);
	CHECK_FILLED(memory.memory, UNTOUCHED, memory.extent);
}

TEST(a_damaged_program_file_is_refused)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	size_t size;
	char *file = read_program(MISH, &size), *map = memmem(file, size, "map/ ", 5);
	u32 inputs;

	CHECK_EQ(tt_kernel_parse(images, &inputs, file, size), DRM_FTT_PROCESSORS);
	CHECK_EQ(inputs, 1);
	REFUSED(tt_kernel_parse(images, &inputs, file + 1, size - 1), ENOEXEC, "not a program file");
	for (size_t cut = 0; cut < size - 1; cut += cut < 200 ? 1 : 97)
		CHECK_OP(tt_kernel_parse(images, &inputs, file, cut), <, 0);
	map[sizeof(struct ar_hdr)]++;
	REFUSED(tt_kernel_parse(images, &inputs, file, size), EOPNOTSUPP, "version 2");
}
