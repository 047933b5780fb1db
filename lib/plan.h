/* SPDX-License-Identifier: GPL-2.0-only */
/* Divides a built-in op among a group's cores, and lays out circular buffers. */
#ifndef FTT_PLAN_H
#define FTT_PLAN_H

#include "op.h"

/* The output's circular buffer holds both halves of Dst. */
#define FTT_OUT_TILES		(2 * FTT_DST_TILES)
/* What a reader keeps in flight; less does not hide the latency of DRAM. */
#define FTT_STREAM_TILES	32
/* What a circular buffer takes that lies unused between others. */
#define FTT_UNUSED_CB_BYTES	64

/**
 * struct ftt_shape - What a plan needs to know of a group.
 * @width: Its columns.
 * @height: Its rows.
 * @cb_bytes: L1 for circular buffers; at least FTT_CB_MIN_BYTES.
 */
struct ftt_shape {
	u32 width;
	u32 height;
	u32 cb_bytes;
};

/**
 * struct ftt_plan - What an op's planner fills in. It holds no address and no bound.
 * @op: The op.
 * @shape: The group, less the L1 that the movers take for themselves.
 * @work: The sizes of the tensor whose tiles are divided.
 * @movers_only: The TRISCs do not run.
 * @nr_cbs: How many circular buffers there are.
 * @cbs: Their sizes, with room for the movers' stage.
 * @operand: Which operand each stream carries.
 * @walk: How each does so.
 * @own_tiles: For each stream that the op's kernel moves without a walk, about how many tiles the
 *	busiest core reads.
 * @ahead_tiles: For a product, how many of each core's first weights may be read before it starts.
 * @head: The rest of what the card reads.
 */
struct ftt_plan {
	struct ftt_op *op;
	struct ftt_shape shape;
	const u32 *work;
	bool movers_only;
	u32 nr_cbs;
	struct drm_ftt_cb cbs[FTT_OP_CBS + 1];
	u8 operand[FTT_OP_STREAMS];
	struct ftt_walk walk[FTT_OP_STREAMS];
	u64 own_tiles[FTT_OP_STREAMS];
	u32 ahead_tiles;
	struct ftt_op_plan head;
};

/* What a circular buffer takes of its arena. */
static inline u64 ftt_cb_bytes(const struct drm_ftt_cb *cb)
{
	return ALIGN((u64)cb->page_bytes * cb->pages, 64);
}

void ftt_plan(struct ftt_plan *plan, struct ftt_op *op, const struct ftt_shape *shape);
u32 ftt_plan_bytes(const struct ftt_plan *plan);
void ftt_plan_bind(const struct ftt_plan *plan, const struct ftt_buffer *places,
		   struct ftt_op_plan *to);
int ftt_place_cbs(const struct drm_ftt_cb *cbs, u32 count, u32 cb_bytes,
		  struct ftt_cb_state *states, struct ftt_reason *why);

/* For the planners in lib/ops. */
static inline u32 ftt_plan_cores(const struct ftt_plan *plan)
{
	return plan->shape.width * plan->shape.height;
}

void ftt_plan_work(struct ftt_plan *plan, u32 operand);
void ftt_divide(struct ftt_tile_plan *tiles, u32 parts_m, u32 parts_n);
void ftt_plan_spread(struct ftt_plan *plan);
struct ftt_walk *ftt_plan_stream(struct ftt_plan *plan, u32 operand, u32 cb, u32 mover, u32 flags);
void ftt_walk_loop(struct ftt_walk *walk, u32 count, u32 rows, u32 columns);
struct ftt_walk *ftt_plan_part(struct ftt_plan *plan, u32 operand, u32 cb, u32 mover, u32 flags);
void ftt_plan_strips(struct ftt_plan *plan, u32 most_down);
void ftt_plan_indices(struct ftt_plan *plan, u32 operand);
u32 ftt_matmul_depth(u32 kt, u32 weight_tile_bytes, u32 cb_bytes);

#endif
