// SPDX-License-Identifier: GPL-2.0-only
/* MATMUL: chooses among ways to cut a product, by a rough model of their costs. */
#include "../plan.h"

/* A reader that keeps fewer in flight leaves DRAM idle. */
#define MIN_STREAM_TILES 16

/* Rough costs in clocks, only for choosing among plans. */
#define PRODUCT_CLOCKS	66
#define READ_CLOCKS	70
#define SEND_CLOCKS	120
#define DRAM_TILE_CLOCKS 7
#define NOC1_TILE_CLOCKS 16
#define MULTICAST_CLOCKS 300

/**
 * ftt_matmul_depth() - The prefetch depth of a core that computes one output tile.
 * @kt: Tiles along the inner dimension.
 * @weight_tile_bytes: The size of one tile of weights.
 * @cb_bytes: L1 for circular buffers.
 *
 * Return: The largest divisor of @kt for which both inputs and the output fit twice.
 */
u32 ftt_matmul_depth(u32 kt, u32 weight_tile_bytes, u32 cb_bytes)
{
	u32 depth = (cb_bytes - 2 * FTT_TILE_BYTES) / (2 * (FTT_TILE_BYTES + weight_tile_bytes));

	while (kt % depth)
		depth--;
	return depth;
}

/* A panel is as many rows as Dst holds, or fewer if only then they can stay in L1. */
static void matmul_choose_panel(struct ftt_tile_plan *plan, u32 b_bytes, u32 room)
{
	u32 rows = min_t(u32, plan->per_m, FTT_DST_TILES);
	u32 fit = (room - MIN_STREAM_TILES * b_bytes) / FTT_TILE_BYTES / plan->kt;

	plan->keep_a = fit && plan->per_n > 1;
	if (plan->keep_a)
		rows = min(rows, fit);
	plan->panel = DIV_ROUND_UP(plan->per_m, DIV_ROUND_UP(plan->per_m, rows));
}

/* How long it takes to bring each core @a tiles of A and @b of B, and to compute @products. */
static u64 matmul_slowest(const struct ftt_tile_plan *plan, u32 b_bytes, u64 a, u64 b,
			  u64 products)
{
	bool share_a = plan->multicast & BIT(FTT_CB_A), share_b = plan->multicast & BIT(FTT_CB_B);
	u64 a_reads = a * plan->parts_m * (share_a ? 1 : plan->parts_n) / (plan->thin_rows ? 4 : 1);
	u64 b_reads = b * plan->parts_n * (share_b ? 1 : plan->parts_m) * b_bytes / FTT_TILE_BYTES;
	u64 computing = products * PRODUCT_CLOCKS;
	const u64 limits[] = {
		computing,
		a * (share_a ? SEND_CLOCKS : READ_CLOCKS),
		b * (share_b ? SEND_CLOCKS : READ_CLOCKS),
		(a_reads + b_reads) * DRAM_TILE_CLOCKS,
		plan->multicast ? b_reads * NOC1_TILE_CLOCKS : 0,
	};
	u64 slowest = 0;

	for (u32 i = 0; i < ARRAY_SIZE(limits); i++)
		slowest = max(slowest, limits[i]);
	/* Among plans that are as fast, the one that reads least. */
	return slowest + a_reads + b_reads;
}

/* The first block must wait for all its operands; the rest overlap with their reads. */
static u64 matmul_clocks(const struct ftt_tile_plan *plan, u32 b_bytes)
{
	u64 a = (u64)plan->per_m * plan->kt * (plan->keep_a ? 1 : plan->per_n);
	u64 b = (u64)plan->per_n * plan->kt * DIV_ROUND_UP(plan->per_m, plan->panel);
	u64 products = (u64)plan->per_m * plan->per_n * plan->kt, first = plan->panel * plan->kt;

	return matmul_slowest(plan, b_bytes, first, plan->kt, first) +
	       matmul_slowest(plan, b_bytes, a - first, b - plan->kt, products - first) +
	       (plan->multicast ? MULTICAST_CLOCKS : 0);
}

static void matmul_divide(struct ftt_plan *plan, u32 b_bytes, u32 room)
{
	/* In the group's own shape, cores can share what they read; in any other, not. */
	static const u8 shared[] = { BIT(FTT_CB_B), BIT(FTT_CB_A) | BIT(FTT_CB_B) };
	struct ftt_tile_plan trial = plan->head.tiles;
	u32 cores = ftt_plan_cores(plan);
	u64 best = ~0ULL;

	for (u32 i = 0; i < ARRAY_SIZE(shared) + min(cores, trial.mt); i++) {
		u32 parts_m = i + 1 - ARRAY_SIZE(shared);
		u64 clocks;

		trial.multicast = i < ARRAY_SIZE(shared) ? shared[i] : 0;
		if (trial.multicast)
			ftt_divide(&trial, plan->shape.width, plan->shape.height);
		else
			ftt_divide(&trial, parts_m, cores / parts_m);
		matmul_choose_panel(&trial, b_bytes, room);
		clocks = matmul_clocks(&trial, b_bytes);
		if (clocks < best) {
			best = clocks;
			plan->head.tiles = trial;
		}
	}
}

static void matmul_size_cbs(struct ftt_plan *plan, u32 b_bytes, u32 room)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	struct drm_ftt_cb *cbs = plan->cbs;
	u32 a_tiles, b_tiles;

	if (tiles->per_m == 1 && tiles->per_n == 1) {
		cbs[FTT_CB_A].pages = 2 * ftt_matmul_depth(tiles->kt, b_bytes, plan->shape.cb_bytes);
		cbs[FTT_CB_B].pages = cbs[FTT_CB_A].pages;
		cbs[FTT_CB_OUT].pages = 2;
		return;
	}
	/* B lasts longer the more rows use it. A fetches its next panel into whatever is left. */
	a_tiles = tiles->keep_a ? tiles->panel * tiles->kt : FTT_STREAM_TILES;
	b_tiles = (tiles->multicast ? 4 : 2) * FTT_STREAM_TILES / tiles->panel;
	b_tiles = min(b_tiles, (room - a_tiles * FTT_TILE_BYTES) / b_bytes);
	a_tiles = max(2 * a_tiles, (u32)FTT_STREAM_TILES);
	cbs[FTT_CB_A].pages = min(a_tiles, (room - b_tiles * b_bytes) / FTT_TILE_BYTES);
	cbs[FTT_CB_B].pages = b_tiles;
	cbs[FTT_CB_OUT].pages = FTT_OUT_TILES;
}

static u32 matmul_sharing(const struct ftt_tile_plan *tiles, enum ftt_op_cb cb)
{
	return tiles->multicast & BIT(cb) ? FTT_WALK_SHARED : 0;
}

static void matmul_plan(struct ftt_plan *plan)
{
	const struct drm_ftt_tensor *tensor = plan->op->tensor;
	u32 room = plan->shape.cb_bytes - FTT_OUT_TILES * FTT_TILE_BYTES;
	u32 b_bytes = ftt_tile_bytes(tensor[FTT_B].format), a_mover, panel;
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	struct ftt_walk *walk;

	ftt_plan_work(plan, FTT_OUT);
	tiles->k = tensor[FTT_A].size[0];
	tiles->kt = ftt_tiles(tiles->k);
	matmul_divide(plan, b_bytes, room);
	panel = tiles->panel > 1 ? FTT_COUNT_PANEL : 1;
	/* With multicast, A goes down the columns. Without, BRISC takes the heavier stream. */
	a_mover = !tiles->multicast && (tiles->keep_a || tiles->panel == 1) ? FTT_NCRISC : FTT_BRISC;

	/* The matrix unit takes zero times anything, even NaN, as zero; so padding A is enough. */
	walk = ftt_plan_stream(plan, FTT_A, FTT_CB_A, a_mover,
			       FTT_WALK_BY_ROW | FTT_WALK_PAD_COLUMNS | matmul_sharing(tiles, FTT_CB_A));
	ftt_walk_loop(walk, panel, 1, 0);
	ftt_walk_loop(walk, tiles->kt, 0, 1);
	ftt_walk_loop(walk, tiles->keep_a ? 1 : FTT_COUNT_COLUMNS, 0, 0);

	walk = ftt_plan_stream(plan, FTT_B, FTT_CB_B, !a_mover,
			       FTT_WALK_BY_COLUMN | matmul_sharing(tiles, FTT_CB_B));
	walk->thin_rows = 0;
	ftt_walk_loop(walk, tiles->kt, 1, 0);
	ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, tiles->parts_n);

	ftt_plan_part(plan, FTT_OUT, FTT_CB_OUT, a_mover, 0);
	matmul_size_cbs(plan, b_bytes, room);
}

static int matmul_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *out = op->tensor[FTT_OUT].size, k = op->tensor[FTT_A].size[0];
	int err;

	err = ftt_check_shape(op, FTT_A, FTT_SIZES(k, out[1], out[2], out[3]), why) ?:
	      ftt_check_shape(op, FTT_B, FTT_SIZES(out[0], k, out[2], out[3]), why);
	if (!err && out[2] * out[3] > 1)
		return ftt_refuse(why, -EOPNOTSUPP, "MATMUL takes one matrix, not %u x %u of them",
				  out[2], out[3]);
	return err;
}

const struct ftt_op_def ftt_op_matmul = {
	.operand = {
		{ "out", FTT_FORMAT(BF16), FTT_WRITTEN },
		{ "a", FTT_FORMAT(BF16), FTT_BROADCAST },
		{ "b", FTT_FORMAT(BF16) | FTT_BLOCK_FLOATS, FTT_BROADCAST },
	},
	.check = matmul_check,
	.plan = matmul_plan,
};
