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

/* A panel is as many rows as Dst holds, or fewer if only then they can stay in L1. */
static void choose_panel(struct ftt_tile_plan *plan, u32 b_bytes, u32 room)
{
	u32 rows = min_t(u32, plan->per_m, FTT_DST_TILES);
	u32 fit = (room - MIN_STREAM_TILES * b_bytes) / FTT_TILE_BYTES / plan->kt;

	plan->keep_a = fit && plan->per_n > 1;
	if (plan->keep_a)
		rows = min(rows, fit);
	plan->panel = DIV_ROUND_UP(plan->per_m, DIV_ROUND_UP(plan->per_m, rows));
}

/* How long it takes to bring each core @a tiles of A and @b of B, and to compute @products. */
static u64 slowest_of(const struct ftt_tile_plan *plan, u32 b_bytes, u64 a, u64 b, u64 products)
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

	return slowest_of(plan, b_bytes, first, plan->kt, first) +
	       slowest_of(plan, b_bytes, a - first, b - plan->kt, products - first) +
	       (plan->multicast ? MULTICAST_CLOCKS : 0);
}

static void plan_matmul(const struct ftt_shape *shape, struct ftt_tile_plan *plan,
			struct drm_ftt_cb cbs[FTT_OP_CBS])
{
	/* In the group's own shape, cores can share what they read; in any other, not. */
	static const u8 shared[] = { BIT(FTT_CB_B), BIT(FTT_CB_A) | BIT(FTT_CB_B) };
	u32 cores = shape->width * shape->height, b_bytes = cbs[FTT_CB_B].page_bytes;
	u32 room = shape->cb_bytes - OUT_TILES * FTT_TILE_BYTES, a_tiles, b_tiles;
	struct ftt_tile_plan trial = *plan;
	u64 best = ~0ULL;

	for (u32 i = 0; i < ARRAY_SIZE(shared) + min(cores, plan->mt); i++) {
		u32 parts_m = i + 1 - ARRAY_SIZE(shared);
		u64 clocks;

		trial.multicast = i < ARRAY_SIZE(shared) ? shared[i] : 0;
		if (trial.multicast)
			divide(&trial, shape->width, shape->height);
		else
			divide(&trial, parts_m, cores / parts_m);
		choose_panel(&trial, b_bytes, room);
		clocks = matmul_clocks(&trial, b_bytes);
		if (clocks < best) {
			best = clocks;
			*plan = trial;
		}
	}
	plan->pressing = plan->keep_a || plan->panel == 1 ? FTT_CB_B : FTT_CB_A;

	if (plan->per_m == 1 && plan->per_n == 1) {
		cbs[FTT_CB_A].pages = 2 * ftt_matmul_depth(plan->kt, b_bytes, shape->cb_bytes);
		cbs[FTT_CB_B].pages = cbs[FTT_CB_A].pages;
		cbs[FTT_CB_OUT].pages = 2;
		return;
	}
	/* B lasts longer the more rows use it. A fetches its next panel into whatever is left. */
	a_tiles = plan->keep_a ? plan->panel * plan->kt : STREAM_TILES;
	b_tiles = (plan->multicast ? 4 : 2) * STREAM_TILES / plan->panel;
	b_tiles = min(b_tiles, (room - a_tiles * FTT_TILE_BYTES) / b_bytes);
	a_tiles = max(2 * a_tiles, (u32)STREAM_TILES);
	cbs[FTT_CB_A].pages = min(a_tiles, (room - b_tiles * b_bytes) / FTT_TILE_BYTES);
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
	plan->m = op->m;
	plan->n = op->n;
	plan->k = op->k;
	cbs[FTT_CB_A] = (struct drm_ftt_cb){ FTT_TILE_BYTES, stream };
	cbs[FTT_CB_B] = (struct drm_ftt_cb){ ftt_tile_bytes(op->format), stream };
	cbs[FTT_CB_OUT] = (struct drm_ftt_cb){ FTT_TILE_BYTES, OUT_TILES };

	if (op->type == DRM_FTT_OP_MATMUL) {
		plan->tail_columns = op->k % FTT_TILE_DIM;
		plan_matmul(shape, plan, cbs);
	} else if (op->type == DRM_FTT_OP_RMS_NORM) {
		/* Cores that share a row each read all of it, so few do. */
		u32 sharing = min(cores / min(cores, plan->mt), DIV_ROUND_UP(plan->nt, FTT_DST_TILES));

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
	memset(plan->format, FTT_TILE_BF16, sizeof(plan->format));
	plan->format[FTT_CB_B] += op->format;
	plan->words[0] = op->value;
	plan->words[1] = reciprocal(op->n);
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
