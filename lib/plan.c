// SPDX-License-Identifier: GPL-2.0-only
/* Divides a built-in op among a group's cores, and lays out circular buffers. */
#include "plan.h"

/* Below this, a second mover costs more than it saves. */
#define MIN_SHARE_BYTES	4096
#define OUT_TILES	(2 * FTT_DST_TILES)
/* What a reader keeps in flight; less does not hide the latency of DRAM. */
#define STREAM_TILES	32
#define MIN_STREAM_TILES 16

/* Rough costs in clocks, only for choosing among plans. */
#define PRODUCT_CLOCKS	66
#define READ_CLOCKS	80
#define DRAM_TILE_CLOCKS 7
#define MULTICAST_CLOCKS 1000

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

static void plan_move(const struct drm_ftt_op *op, u32 cores, struct ftt_move_plan *plan)
{
	u32 movers;

	plan->every_core = op->out.core == DRM_FTT_EVERY_CORE;
	movers = 2 * (plan->every_core ? 1 : cores);
	plan->bytes = op->bytes;
	plan->share = ALIGN(div_u64(op->bytes + movers - 1, movers), MIN_SHARE_BYTES);
	plan->value = op->value;
}

/* Uses at most this many parts each way, and no more than have work. */
static void divide(struct ftt_tile_plan *plan, u32 parts_m, u32 parts_n)
{
	plan->per_m = DIV_ROUND_UP(plan->mt, parts_m);
	plan->per_n = DIV_ROUND_UP(plan->nt, parts_n);
	plan->parts_m = DIV_ROUND_UP(plan->mt, plan->per_m);
	plan->parts_n = DIV_ROUND_UP(plan->nt, plan->per_n);
}

/* Tiles of B that L1 holds: two whole columns if several blocks use each. */
static u32 weight_tiles(u32 panel, u32 kt, u32 least)
{
	return panel > FTT_DST_TILES ? max(2 * kt, least) : least;
}

/* Chooses how many rows of A to keep in L1; B is read once for each such panel. */
static void choose_panel(struct ftt_tile_plan *plan, u32 b_bytes, u32 room)
{
	u32 row_bytes = plan->kt * FTT_TILE_BYTES, rows = min(plan->per_m, room / row_bytes);

	while (rows &&
	       rows * row_bytes + weight_tiles(rows, plan->kt, MIN_STREAM_TILES) * b_bytes > room)
		rows--;
	plan->keep_a = rows && (plan->per_n > 1 || rows >= min(plan->per_m, (u32)FTT_DST_TILES));
	if (!plan->keep_a)
		rows = FTT_DST_TILES;
	plan->panel = DIV_ROUND_UP(plan->per_m, DIV_ROUND_UP(plan->per_m, rows));
}

static u64 matmul_clocks(const struct ftt_tile_plan *plan, u32 b_bytes)
{
	u64 a = (u64)plan->per_m * plan->kt * (plan->keep_a ? 1 : plan->per_n);
	u64 b = (u64)plan->per_n * plan->kt * DIV_ROUND_UP(plan->per_m, plan->panel);
	u64 compute = (u64)plan->per_m * plan->per_n * plan->kt * PRODUCT_CLOCKS;
	u64 a_reads = a * plan->parts_m * (plan->multicast ? 1 : plan->parts_n);
	u64 b_reads = b * plan->parts_n * (plan->multicast ? 1 : plan->parts_m);
	u64 dram = ((plan->thin_rows ? a_reads / 4 : a_reads) + b_reads * b_bytes / FTT_TILE_BYTES) *
		   DRAM_TILE_CLOCKS;
	u64 read = max(a, b) * READ_CLOCKS, slowest = max(compute, dram);

	/* The three overlap, but not perfectly. */
	return max(slowest, read) + (compute + dram + read) / 8 + plan->multicast * MULTICAST_CLOCKS;
}

static void plan_matmul(const struct ftt_shape *shape, struct ftt_tile_plan *plan,
			struct drm_ftt_cb cbs[FTT_OP_CBS])
{
	u32 cores = shape->width * shape->height, b_bytes = cbs[FTT_CB_B].page_bytes;
	u32 room = shape->cb_bytes - OUT_TILES * FTT_TILE_BYTES, a_tiles, b_tiles;
	struct ftt_tile_plan trial = *plan;
	u64 best = ~0ULL;

	/* Zero stands for the group's own shape, in which cores can share what they read. */
	for (u32 parts_m = 0; parts_m <= min(cores, plan->mt); parts_m++) {
		u64 clocks;

		trial.multicast = !parts_m;
		divide(&trial, parts_m ?: shape->height, parts_m ? cores / parts_m : shape->width);
		choose_panel(&trial, b_bytes, room);
		clocks = matmul_clocks(&trial, b_bytes);
		if (clocks < best) {
			best = clocks;
			*plan = trial;
		}
	}

	if (plan->per_m == 1 && plan->per_n == 1) {
		plan->keep_a = false;
		cbs[FTT_CB_A].pages = 2 * ftt_matmul_depth(plan->kt, b_bytes, shape->cb_bytes);
		cbs[FTT_CB_B].pages = cbs[FTT_CB_A].pages;
		cbs[FTT_CB_OUT].pages = 2;
		return;
	}
	/* B gets its prefetch first; then A fetches ahead into whatever is left. */
	a_tiles = plan->keep_a ? plan->panel * plan->kt : STREAM_TILES;
	b_tiles = weight_tiles(plan->panel, plan->kt, 2 * STREAM_TILES);
	b_tiles = min(b_tiles, (room - a_tiles * FTT_TILE_BYTES) / b_bytes);
	cbs[FTT_CB_A].pages = min(2 * a_tiles, (room - b_tiles * b_bytes) / FTT_TILE_BYTES);
	cbs[FTT_CB_B].pages = b_tiles;
}

/* The bits of the float nearest to 1 / n. */
static u32 reciprocal(u32 n)
{
	u32 exponent = 0;

	while (1U << exponent < n)
		exponent++;
	/* The quotient lies in [2^23, 2^24), so its top bit adds one to the exponent. */
	return ((126 - exponent) << 23) + (u32)div_u64((1ULL << (23 + exponent)) + n / 2, n);
}

static void plan_tiles(const struct drm_ftt_op *op, const struct ftt_shape *shape,
		       struct ftt_tile_plan *plan, struct drm_ftt_cb cbs[FTT_OP_CBS])
{
	u32 cores = shape->width * shape->height;
	u32 stream = min((shape->cb_bytes / FTT_TILE_BYTES - OUT_TILES) / 2, 2U * STREAM_TILES);

	plan->mt = ftt_tiles(op->m);
	plan->nt = ftt_tiles(op->n);
	plan->kt = ftt_tiles(op->k);
	plan->panel = 1;
	plan->thin_rows = op->m <= FTT_THIN_ROWS ? op->m : 0;
	plan->b_format = FTT_TILE_BF16 + op->format;
	cbs[FTT_CB_A] = (struct drm_ftt_cb){ FTT_TILE_BYTES, stream };
	cbs[FTT_CB_B] = (struct drm_ftt_cb){ ftt_tile_bytes(op->format), stream };
	cbs[FTT_CB_OUT] = (struct drm_ftt_cb){ FTT_TILE_BYTES, OUT_TILES };

	if (op->type == DRM_FTT_OP_MATMUL) {
		plan->tail_columns = op->k % FTT_TILE_DIM;
		plan_matmul(shape, plan, cbs);
	} else if (op->type == DRM_FTT_OP_RMS_NORM) {
		/* Cores that share a row each read all of it, so few do. */
		u32 sharing = min(cores / min(cores, plan->mt), DIV_ROUND_UP(plan->nt, FTT_DST_TILES));

		plan->tail_columns = op->n % FTT_TILE_DIM;
		plan->epsilon = op->value;
		plan->reciprocal_n = reciprocal(op->n);
		divide(plan, cores, sharing);
	} else {
		plan->nt *= plan->mt;
		plan->mt = 1;
		divide(plan, 1, cores);
	}
}

/**
 * ftt_plan() - Plan a built-in op other than NOP.
 * @op: It has passed ftt_op_check().
 * @shape: The group.
 * @plan: Zeroed by the caller, who also fills in its buffers.
 * @cbs: The circular buffers that it needs, which fit the group.
 *
 * Return: How many of those there are; with none, only BRISC and NCRISC run.
 */
u32 ftt_plan(const struct drm_ftt_op *op, const struct ftt_shape *shape, struct ftt_op_plan *plan,
	     struct drm_ftt_cb cbs[FTT_OP_CBS])
{
	static const u8 kernels[] = {
		[DRM_FTT_OP_COPY] = FTT_KERNEL_COPY,
		[DRM_FTT_OP_FILL] = FTT_KERNEL_FILL,
		[DRM_FTT_OP_ADD] = FTT_KERNEL_ADD,
		[DRM_FTT_OP_MUL] = FTT_KERNEL_MUL,
		[DRM_FTT_OP_MATMUL] = FTT_KERNEL_MATMUL,
		[DRM_FTT_OP_RMS_NORM] = FTT_KERNEL_RMS_NORM,
	};

	plan->kernel = kernels[op->type];
	if (op->bytes) {
		plan_move(op, shape->width * shape->height, &plan->move);
		return 0;
	}
	plan_tiles(op, shape, &plan->tiles, cbs);
	return FTT_OP_CBS;
}

/**
 * ftt_place_cbs() - Lay circular buffers out from the bottom of their arena.
 * @cbs: Their sizes.
 * @count: How many there are.
 * @cb_bytes: The arena's size.
 * @states: Their descriptors, empty.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EINVAL, or -ENOMEM if they do not fit.
 */
int ftt_place_cbs(const struct drm_ftt_cb *cbs, u32 count, u32 cb_bytes,
		  struct ftt_cb_state *states, struct ftt_reason *why)
{
	u64 used = 0;

	for (u32 i = 0; i < count; i++) {
		if (!cbs[i].page_bytes || cbs[i].page_bytes % 16)
			return ftt_refuse(why, -EINVAL,
					  "circular buffer %u has pages of %u bytes, not a positive multiple of 16",
					  i, cbs[i].page_bytes);
		if (!cbs[i].pages || cbs[i].pages > FTT_CB_MAX_PAGES)
			return ftt_refuse(why, -EINVAL, "circular buffer %u has %u pages, not 1 to %u",
					  i, cbs[i].pages, FTT_CB_MAX_PAGES);
		states[i] = (struct ftt_cb_state){
			.address = FTT_L1_CB_ARENA + used,
			.bytes_pages = cbs[i].page_bytes / 16 | cbs[i].pages << FTT_CB_PAGES_SHIFT,
		};
		used += ALIGN((u64)cbs[i].page_bytes * cbs[i].pages, 64);
	}
	if (used > cb_bytes)
		return ftt_refuse(why, -ENOMEM,
				  "the circular buffers need %llu bytes of L1, and the group has %u",
				  used, cb_bytes);
	return 0;
}
