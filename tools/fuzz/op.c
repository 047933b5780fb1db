// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes op checking and planning. */
#include "../../lib/grid.h"
#include "../../lib/plan.h"
#include "fuzz.h"

#define SPACES		4
/* No card or host buffer is larger. */
#define BUFFER_LIMIT	(1ULL << 36)

/* The op comes first, so that a seed need hold nothing else. */
struct input {
	struct drm_ftt_op op;
	struct buffer {
		u64 base, missing;
		u32 space, l1;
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
		.l1 = buffer->l1 & 1,
	};
}

static void check_inside(const struct drm_ftt_operand *operand, const struct ftt_extent *extent,
			 u64 bytes, u32 cores)
{
	assert(extent->space && (__uint128_t)operand->offset + bytes <= extent->bytes);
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

/* What the cores will touch follows from the plan, so that is what must lie in the buffers. */
static void check_plan(const struct drm_ftt_op *op, const struct ftt_extent *extents,
		       const struct ftt_shape *shape)
{
	u32 cores = shape->width * shape->height;
	struct drm_ftt_cb cbs[FTT_OP_CBS];
	struct ftt_op_plan plan = {};
	u32 count = ftt_plan(op, shape, &plan, cbs);
	u64 mt = plan.tiles.mt, nt = plan.tiles.nt, kt = plan.tiles.kt, b_tiles = mt * nt;

	if (!count) {
		assert(plan.move.share * 2 * cores >= plan.move.bytes);
		check_inside(&op->out, &extents[FTT_OUT], plan.move.bytes, cores);
		if (op->type == DRM_FTT_OP_COPY)
			check_inside(&op->a, &extents[FTT_A], plan.move.bytes, cores);
		return;
	}
	assert(check_cbs(cbs, count, shape->cb_bytes));
	assert(plan.tiles.parts_m * plan.tiles.parts_n <= cores);
	assert(plan.tiles.parts_m * plan.tiles.per_m >= mt);
	assert(plan.tiles.parts_n * plan.tiles.per_n >= nt);
	if (op->type == DRM_FTT_OP_MATMUL || op->type == DRM_FTT_OP_RMS_NORM)
		b_tiles = (kt ?: 1) * nt;
	check_inside(&op->out, &extents[FTT_OUT], mt * nt * FTT_TILE_BYTES, cores);
	check_inside(&op->a, &extents[FTT_A], mt * (kt ?: nt) * FTT_TILE_BYTES, cores);
	check_inside(&op->b, &extents[FTT_B], b_tiles * cbs[FTT_CB_B].page_bytes, cores);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct ftt_extent extents[FTT_OPERANDS], extent;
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

	for (u32 i = 0; i < FTT_OPERANDS; i++)
		extents[i] = extent_of(&in.buffers[i], ftt_op_operand(&in.op, i)->buffer);
	if (!refused(ftt_op_check_fields(&in.op, &why), &why) &&
	    !refused(ftt_op_check(&in.op, extents, cores, &why), &why) &&
	    in.op.type != DRM_FTT_OP_NOP && in.op.type != DRM_FTT_OP_RUN)
		check_plan(&in.op, extents, &shape);
	return 0;
}
