// SPDX-License-Identifier: GPL-2.0-only
/* The division of ops among cores, and the layout of circular buffers. */
#include <foundry_tt/matmul.h>

#include "plan.h"
#include "suite.h"

#define ARENA	1351680

struct planned {
	struct ftt_op op;
	struct ftt_plan plan;
};

/* Plans an op in its short form, and checks that its circular buffers fit. It lasts until the next. */
static const struct ftt_plan *plan_op(struct kunit *test, const struct drm_ftt_op *given,
				      const struct ftt_shape *shape)
{
	static struct planned last;
	struct planned *p = &last;
	struct ftt_cb_state states[ARRAY_SIZE(p->plan.cbs)];
	struct ftt_reason why;

	KUNIT_ASSERT_EQ(test, ftt_op_begin(&p->op, given, &why) ?: ftt_op_check(&p->op, &why), 0);
	ftt_plan(&p->plan, &p->op, shape);
	KUNIT_ASSERT_EQ_MSG(test,
			    ftt_place_cbs(p->plan.cbs, p->plan.nr_cbs, shape->cb_bytes, states, &why),
			    0, "%u x %u x %u: %s", given->m, given->k, given->n, why.text);
	return &p->plan;
}

static const struct {
	const char *name;
	u32 format, tile_bytes, kt, depth;
} depth_rows[] = {
	{ "bf16 at its limit", DRM_FTT_FORMAT_BF16, 2048, 164, 164 },
	{ "bf16 past it", DRM_FTT_FORMAT_BF16, 2048, 165, 55 },
	{ "Bfp8_b at its limit", DRM_FTT_FORMAT_BFP8, 1088, 214, 214 },
	{ "Bfp8_b past it", DRM_FTT_FORMAT_BFP8, 1088, 215, 43 },
	{ "Bfp4_b at its limit", DRM_FTT_FORMAT_BFP4, 576, 256, 256 },
	{ "Bfp4_b past it, on a prime", DRM_FTT_FORMAT_BFP4, 576, 257, 1 },
	{ "K = 32", DRM_FTT_FORMAT_BF16, 2048, 1, 1 },
	{ "K = 4608", DRM_FTT_FORMAT_BF16, 2048, 144, 144 },
	{ "K = 9600", DRM_FTT_FORMAT_BF16, 2048, 300, 150 },
};

TEST_ROWS(depth)
{
	const struct drm_ftt_op op = {
		.type = DRM_FTT_OP_MATMUL, .m = 32, .n = 32, .k = 32 * row->kt,
		.format = row->format,
	};
	const struct ftt_shape one_core = { 1, 1, ARENA };
	const struct drm_ftt_cb *cbs = plan_op(test, &op, &one_core)->cbs;

	KUNIT_EXPECT_EQ(test, ftt_tile_bytes(row->format), row->tile_bytes);
	KUNIT_EXPECT_EQ(test, ftt_matmul_depth(row->kt, row->tile_bytes, ARENA), row->depth);
	KUNIT_EXPECT_EQ(test, cbs[FTT_CB_A].pages, 2 * row->depth);
	KUNIT_EXPECT_EQ(test, cbs[FTT_CB_B].pages, 2 * row->depth);
}

static const struct {
	const char *name;
	struct drm_ftt_cb cbs[2];
	u32 second;
	const char *says;
	int err;
} circular_buffers_rows[] = {
	{ "grow upward on 64", { { 16, 5 }, { 2048, 2 } }, 128 },
	{ "fill the arena", { { 2048, 659 }, { 2048, 1 } }, ARENA - 2048 },
	{ "overfill it", { { 2048, 660 }, { 16, 1 } }, 0, "need 1351744 bytes", -ENOMEM },
	{ "wrap 32 bits", { { BIT(31), 2 }, { 16, 1 } }, 0, "need", -ENOMEM },
	{ "ragged pages", { { 16, 1 }, { 24, 1 } }, 0, "buffer 1 has pages of 24" },
	{ "empty pages", { { 0, 1 }, { 16, 1 } }, 0, "pages of 0" },
	{ "no pages", { { 16, 0 }, { 16, 1 } }, 0, "0 pages" },
	{ "too many pages", { { 16, FTT_CB_MAX_PAGES + 1 }, { 16, 1 } }, 0, "pages, not 1 to" },
};

TEST_ROWS(circular_buffers)
{
	struct ftt_cb_state states[2];
	struct ftt_reason why;

	expect_outcome(test, ftt_place_cbs(row->cbs, 2, ARENA, states, &why), &why, row->err,
		       row->says);
	if (row->says)
		return;
	KUNIT_EXPECT_EQ(test, states[0].address, FTT_L1_CB_ARENA);
	KUNIT_EXPECT_EQ(test, states[1].address, FTT_L1_CB_ARENA + row->second);
	KUNIT_EXPECT_EQ(test, states[1].bytes_pages >> FTT_CB_PAGES_SHIFT, row->cbs[1].pages);
}

static const struct {
	const char *name;
	u32 n, bits;
} reciprocal_rows[] = {
	{ "1", 1, 0x3f800000 },
	{ "3", 3, 0x3eaaaaab },
	{ "288", 288, 0x3b638e39 },
	{ "4096", 4096, 0x39800000 },
	{ "nearly the limit", DRM_FTT_MAX_DIM - 1, 0x35800008 },
};

TEST_ROWS(reciprocal)
{
	const struct drm_ftt_op op = { .type = DRM_FTT_OP_RMS_NORM, .m = 1, .n = row->n };
	const struct ftt_shape one_core = { 1, 1, ARENA };

	KUNIT_EXPECT_EQ(test, plan_op(test, &op, &one_core)->head.words[1], row->bits);
}

static const struct {
	const char *name;
	struct drm_ftt_op op;
	u32 width, height, busy;
} spread_rows[] = {
	{ "a square product", { DRM_FTT_OP_MATMUL, .m = 512, .n = 512, .k = 512 }, 4, 2, 8 },
	{ "a large one", { DRM_FTT_OP_MATMUL, .m = 2048, .n = 2048, .k = 2048 }, 8, 8, 64 },
	{ "one row", { DRM_FTT_OP_MATMUL, .m = 1, .n = 4096, .k = 4096 }, 4, 2, 8 },
	{ "a sum", { DRM_FTT_OP_ADD, .m = 96, .n = 128 }, 3, 2, 6 },
	{ "more cores than tiles", { DRM_FTT_OP_MUL, .m = 33, .n = 1 }, 12, 10, 2 },
};

TEST_ROWS(spread)
{
	const struct ftt_shape shape = { row->width, row->height, ARENA };
	const struct ftt_tile_plan *tiles = &plan_op(test, &row->op, &shape)->head.tiles;

	KUNIT_EXPECT_EQ(test, tiles->parts_m * tiles->parts_n, row->busy);
}

static const struct {
	const char *name;
	u32 m, k, n, width, height, cb_bytes;
	bool sliced;
} slices_rows[] = {
	{ "a prompt's long rows", 512, 14336, 4096, 12, 10, ARENA, true },
	{ "the selftests' long rows", 128, 4096, 256, 2, 2, ARENA - (832 << 10), true },
	{ "a token's", 1, 14336, 4096, 12, 10, ARENA },
	{ "short rows", 512, 128, 4096, 12, 10, ARENA },
};

TEST_ROWS(slices)
{
	const struct drm_ftt_op op = { DRM_FTT_OP_MATMUL, .m = row->m, .k = row->k, .n = row->n };
	const struct ftt_shape shape = { row->width, row->height, row->cb_bytes };
	const struct ftt_tile_plan *tiles = &plan_op(test, &op, &shape)->head.tiles;

	KUNIT_EXPECT_EQ(test, tiles->keep_a && tiles->keep_a < tiles->kt, row->sliced);
}

static const struct {
	const char *name;
	u32 type;
} random_plans_rows[] = {
	{ "ADD", DRM_FTT_OP_ADD },
	{ "MATMUL", DRM_FTT_OP_MATMUL },
	{ "RMS_NORM", DRM_FTT_OP_RMS_NORM },
};

/* As likely to be near 10 as near 100,000. */
static u32 dimension(struct rnd_state *random)
{
	return 1 + below(random, DRM_FTT_MAX_DIM >> below(random, 20));
}

/* Every tile has a core, every part has a tile, and the circular buffers fit. */
TEST_ROWS(random_plans)
{
	struct rnd_state random = seeded(row->type);
	bool matmul = row->type == DRM_FTT_OP_MATMUL;

	for (u32 i = 0; i < 3000; i++) {
		struct drm_ftt_op op = { .type = row->type };
		const struct ftt_tile_plan *tiles;
		const struct ftt_plan *plan;
		struct ftt_shape shape;

		op.m = dimension(&random);
		op.n = dimension(&random);
		op.k = matmul ? dimension(&random) : 0;
		op.format = matmul ? below(&random, 3) : 0;
		shape.width = 1 + below(&random, 14);
		shape.height = 1 + below(&random, 10);
		shape.cb_bytes = max(ARENA >> below(&random, 5), FTT_CB_MIN_BYTES);

		plan = plan_op(test, &op, &shape);
		tiles = &plan->head.tiles;
		KUNIT_ASSERT_EQ(test, tiles->mt * tiles->nt * (plan->head.folded ? tiles->thin_rows : 1),
				ftt_tiles(op.m) * ftt_tiles(op.n));
		KUNIT_ASSERT_LE(test, tiles->parts_m * tiles->parts_n, shape.width * shape.height);
		KUNIT_ASSERT_EQ(test, tiles->parts_m, DIV_ROUND_UP(tiles->mt, tiles->per_m));
		KUNIT_ASSERT_GE(test, tiles->parts_n * tiles->per_n, tiles->nt);
		KUNIT_ASSERT_LE(test, tiles->parts_n, tiles->nt);
		KUNIT_ASSERT_GE(test, plan->cbs[FTT_CB_A].pages, tiles->panel * tiles->keep_a);
		if (tiles->keep_a && tiles->keep_a < tiles->kt)
			KUNIT_ASSERT_GE(test, plan->cbs[FTT_CB_SUMS].pages, tiles->panel * tiles->per_n);
		if (tiles->multicast) {
			bool across = tiles->multicast == FTT_ROWS_ACROSS;
			u32 bands = DIV_ROUND_UP(tiles->parts_n, across ? shape.height : shape.width);

			KUNIT_ASSERT_LE(test, bands * tiles->parts_m,
					across ? shape.width : shape.height);
		}
	}
}

static const struct {
	const char *name;
	u64 bytes;
	u32 core;
	u64 share;
} move_rows[] = {
	{ "one byte", 1, 0, 4096 },
	{ "two movers on each of six cores", 12 << 20, 0, 1 << 20 },
	{ "a byte more", (12 << 20) + 1, 0, (1 << 20) + 4096 },
	{ "above 4 GiB each", 60ULL << 30, 0, 5ULL << 30 },
	{ "each core does the whole", 1 << 20, DRM_FTT_EVERY_CORE, 1 << 19 },
};

TEST_ROWS(move)
{
	const struct drm_ftt_op op = { DRM_FTT_OP_COPY, .out.core = row->core,
				       .bytes = row->bytes };
	const struct ftt_shape shape = { 3, 2, ARENA };
	const struct ftt_plan *plan = plan_op(test, &op, &shape);

	KUNIT_EXPECT_TRUE(test, plan->movers_only);
	KUNIT_EXPECT_EQ(test, plan->head.move.share, row->share);
}

static struct kunit_case cases[] = {
	ROWS(depth),
	ROWS(circular_buffers),
	ROWS(reciprocal),
	ROWS(spread),
	ROWS(slices),
	ROWS(random_plans),
	ROWS(move),
	{}
};

SUITE(plan, cases);
