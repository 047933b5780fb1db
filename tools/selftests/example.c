// SPDX-License-Identifier: GPL-2.0-only
/* The kernels in kernels/examples, which the manual quotes with the code that launches them. */
#include <math.h>

#include "selftest.h"

#define EXAMPLES	"../../../kernels/examples/"
#define TILE_BYTES	2048

TEST(hello_prints_on_each_core)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct drm_ftt_op op = tt_op_run(new_program(group.fd, EXAMPLES "hello"),
					 ARGS(tt_arg(ON(BRISC), 41)));
	struct tt_buffer host = new_buffer(group.fd,
					   2 * DRM_FTT_PROCESSORS * sizeof(struct drm_ftt_log),
					   DRM_FTT_PLACE_HOST, 0);
	const struct drm_ftt_log *logs = host.data;

	op.out = tt_at(&host, 0);
	OK(EXECUTE(&group, op));
	CHECK_SAME(logs[0].text, "41 + 0 = 41\n", 12);
	CHECK_SAME(logs[DRM_FTT_PROCESSORS].text, "41 + 1 = 42\n", 12);
}

static int run_sum(const struct tt_group *group, uint32_t program, const struct tt_buffer *words,
		   uint32_t count, const struct tt_buffer *total)
{
	const uint32_t brisc = 1 << DRM_FTT_BRISC;
	struct drm_ftt_arg args[] = {
		tt_arg_buffer(brisc, tt_at(words, 0)),
		tt_arg(brisc, count),
		tt_arg_buffer(brisc, tt_at(total, 0)),
	};
	struct drm_ftt_cb cbs[] = { { 4096, 1 }, { 16, group->width * group->height } };
	struct drm_ftt_op op = tt_op_run(program, TT_ARRAY(args, 3));

	op.cbs = TT_ARRAY(cbs, 2);
	op.semaphores = 1;
	return tt_execute(group, TT_ARRAY(&op, 1));
}

TEST(sum_adds_up_words_on_any_number_of_cores)
{
	static u32 words[20000];
	int fd = open_card();
	struct tt_buffer dram = new_buffer(fd, sizeof(words), DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer total = new_buffer(fd, sizeof(u32), DRM_FTT_PLACE_HOST, 0);
	u32 program = new_program(fd, EXAMPLES "sum");

	for (u32 cores = 1; cores < 20; cores *= 4) {
		struct tt_group group = new_group(fd, cores, 0);

		random_bytes(words, sizeof(words));
		upload(&group, tt_at(&dram, 0), words, sizeof(words));
		for (u32 count = ARRAY_SIZE(words); count; count /= 37) {
			u32 expected = 0;

			for (u32 i = 0; i < count; i++)
				expected += words[i];
			OK(run_sum(&group, program, &dram, count, &total));
			CHECK_EQ(*(u32 *)total.data, expected);
		}
	}
}

TEST(squares_computes_with_all_five_processors_between_built_in_ops)
{
	enum { TILES = 23, N = TILES * TT_TILE_SIDE, COUNT = N * TT_TILE_SIDE };
	static float values[3][COUNT];
	static const struct drm_ftt_cb cbs[] = { [0 ... 2] = { TILE_BYTES, 2 } };
	struct tt_group group = new_group(open_card(), 4, 0);
	u32 program = new_program(group.fd, EXAMPLES "squares");
	struct drm_ftt_arg args[] = { [3] = tt_arg(ON_ALL, TILES) };
	struct drm_ftt_op op = tt_op_run(program, TT_ARRAY(args, 4));
	struct tt_buffer buffers[3];

	/* Two squares of these add up to at most 242, which is exact in bf16. */
	for (u32 i = 0; i < 3; i++) {
		for (u32 j = 0; j < COUNT; j++)
			values[i][j] = (int)random_in(0, 22) - 11;
		buffers[i] = new_buffer(group.fd, TILES * TILE_BYTES, DRM_FTT_PLACE_HOST, 0);
		OK(tt_tilize(buffers[i].data, DRM_FTT_FORMAT_BF16, values[i], TT_TILE_SIDE, N, N));
		args[i] = tt_arg_buffer(ON_ALL, tt_at(&buffers[i], 0));
	}
	op.cbs = TT_ARRAY(cbs, 3);
	check_matmul(&group);
	OK(EXECUTE(&group, op, op));
	check_matmul(&group);
	OK(tt_untilize(values[2], DRM_FTT_FORMAT_BF16, buffers[2].data, TT_TILE_SIDE, N, N));
	for (u32 j = 0; j < COUNT; j++)
		CHECK(values[2][j] == powf(values[0][j], 2) + powf(values[1][j], 2));
}
