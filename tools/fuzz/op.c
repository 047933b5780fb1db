// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes op checking and planning. */
#include <stdlib.h>

#include "../../lib/grid.h"
#include "../../lib/plan.h"
#include "fuzz.h"

#define SPACES		4
/* No card or host buffer is larger. */
#define BUFFER_LIMIT	(1ULL << 36)

/* The op and its tensors come first, so that a seed need hold nothing else. */
struct input {
	struct drm_ftt_op op;
	struct drm_ftt_tensor tensors[FTT_OPERANDS];
	u32 params[DRM_FTT_MAX_PARAMS];
	struct buffer {
		u64 base, missing;
		u32 space, flags;
	} buffers[FTT_OPERANDS];
	u32 width, height, l1_bytes;
	struct drm_ftt_arg arg;
	struct drm_ftt_cb cbs[4];
};

static struct ftt_extent extent_of(const struct buffer *buffer, u32 handle)
{
	static const char spaces[SPACES];

	if (!handle)
		return (struct ftt_extent){};
	return (struct ftt_extent){
		.space = &spaces[(buffer->space + handle) % SPACES],
		.base = buffer->base % BUFFER_LIMIT,
		.bytes = BUFFER_LIMIT - buffer->missing % BUFFER_LIMIT,
		.l1 = buffer->flags & 1,
		.read_only = buffer->flags & 2,
	};
}

static void check_inside(const struct drm_ftt_operand *operand, const struct ftt_extent *extent,
			 __uint128_t bytes, u32 cores)
{
	assert(extent->space && operand->offset + bytes <= extent->bytes);
	assert(!operand->core || extent->l1);
	assert(operand->core < cores || operand->core == DRM_FTT_EVERY_CORE);
}

static bool check_cbs(const struct drm_ftt_cb *cbs, u32 count, u32 cb_bytes)
{
	struct ftt_cb_state states[DRM_FTT_MAX_CBS];
	struct ftt_reason why = {};
	u64 end = FTT_L1_CB_ARENA;

	if (refused(ftt_place_cbs(cbs, count, cb_bytes, states, &why), &why))
		return false;
	for (u32 i = 0; i < count; i++) {
		assert(states[i].address >= end);
		assert(states[i].bytes_pages >> FTT_CB_PAGES_SHIFT == cbs[i].pages);
		end = states[i].address + (u64)cbs[i].page_bytes * cbs[i].pages;
	}
	assert(end <= FTT_L1_CB_ARENA + cb_bytes);
	return true;
}

/* The furthest that a walk's steps lead along one axis, in its units. */
static u64 reach_along(const struct ftt_axis *axis)
{
	u32 last = axis->size - 1;

	return (u64)(last / 32) * axis->step[0] + (u64)(last / 16 % 2) * axis->step[1] +
	       (u64)(last % 16) * axis->step[2];
}

/*
 * The card's bound is the operand's extent, and the walk does not lean on it: its last element or
 * tile, worked out from the plan alone, lies inside.
 */
static void check_stream(const struct ftt_op_plan *plan, const struct ftt_stream *stream, u64 extent)
{
	const struct ftt_walk *walk = &stream->walk;
	u32 matrices[] = { plan->tiles.matrices,
			   plan->tiles.mt / plan->tiles.matrix_mt / plan->tiles.matrices };
	u64 last = 0;

	assert(((u64)stream->last + 1) * walk->unit_bytes == extent);
	for (u32 i = 0; i < 2; i++)
		last += reach_along(&walk->axis[i]) +
			(u64)((matrices[i] - 1) / walk->batch[i].repeats) * walk->batch[i].step;
	assert(last <= stream->last);
	assert(!walk->run || plan->stage_cb);
}

static void check_plan(struct ftt_op *op, const struct ftt_shape *shape)
{
	u32 cores = shape->width * shape->height, served[FTT_NO_MOVER + 1] = {};
	struct ftt_buffer places[FTT_OPERANDS] = {};
	const struct ftt_tile_plan *tiles;
	struct ftt_op_plan *bound;
	struct ftt_plan plan;

	for (u32 i = 0; i < FTT_OPERANDS; i++)
		places[i].bytes = op->bytes[i];
	ftt_plan(&plan, op, shape);
	assert(check_cbs(plan.cbs, plan.nr_cbs, shape->cb_bytes));
	if (plan.head.bytes_only) {
		assert(plan.head.move.share * 2 * cores >= op->bytes[FTT_OUT]);
		return;
	}
	bound = calloc(1, ftt_plan_bytes(&plan));
	ftt_plan_bind(&plan, places, bound);
	tiles = &bound->tiles;
	assert(tiles->parts_m * tiles->parts_n <= cores);
	assert((u64)tiles->parts_m * tiles->per_m >= tiles->mt);
	assert(tiles->parts_n * tiles->per_n >= tiles->nt);
	for (u32 i = 0; i < bound->nr_streams; i++) {
		check_stream(bound, &bound->stream[i], places[plan.operand[i]].bytes);
		assert(++served[bound->stream[i].walk.mover] <= FTT_MOVER_STREAMS);
	}
	free(bound);
}

static void check_op(const struct input *in, const struct ftt_shape *shape)
{
	struct ftt_extent extents[FTT_OPERANDS];
	u32 cores = shape->width * shape->height;
	struct ftt_reason why = {};
	struct ftt_op op;

	if (refused(ftt_op_begin(&op, &in->op, &why), &why))
		return;
	memcpy(op.tensor, in->tensors, op.nr_tensors * sizeof(*op.tensor));
	memcpy(op.params, in->params, op.nr_params * sizeof(*op.params));
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		extents[i] = extent_of(&in->buffers[i], op.tensor[i].at.buffer);
	if (refused(ftt_op_check(&op, &why), &why) ||
	    refused(ftt_op_check_extents(&op, extents, cores, &why), &why) || !op.def->plan)
		return;
	for (u32 i = 0; i < FTT_OPERANDS; i++) {
		if (op.bytes[i])
			check_inside(&op.tensor[i].at, &extents[i], op.bytes[i], cores);
		assert(!(op.def->operand[i].use & FTT_WRITTEN) || !extents[i].read_only);
	}
	check_plan(&op, shape);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct ftt_extent extent;
	struct ftt_reason why = {};
	struct ftt_shape shape;
	struct input in = {};
	u32 cores;

	memcpy(&in, data, min(size, sizeof(in)));
	shape.width = 1 + in.width % FTT_GRID_COLUMNS;
	shape.height = 1 + in.height % FTT_GRID_ROWS;
	shape.cb_bytes = FTT_CB_ARENA_BYTES -
			 in.l1_bytes % (FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES + 1);
	cores = shape.width * shape.height;

	check_cbs(in.cbs, ARRAY_SIZE(in.cbs), shape.cb_bytes);
	extent = extent_of(&in.buffers[0], in.arg.operand.buffer);
	if (!refused(ftt_arg_check(&in.arg, &extent, cores, &why), &why) && extent.space)
		check_inside(&in.arg.operand, &extent, 1, cores);

	extent = extent_of(&in.buffers[0], in.op.out.buffer);
	if (!refused(ftt_log_check(&in.op.out, &extent, cores, &why), &why) && extent.space)
		check_inside(&in.op.out, &extent, cores * FTT_PROCESSORS * FTT_LOG_BYTES, cores);
	check_op(&in, &shape);
	return 0;
}
