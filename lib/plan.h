/* SPDX-License-Identifier: GPL-2.0-only */
/* Divides a built-in op among a group's cores, and lays out circular buffers. */
#ifndef FTT_PLAN_H
#define FTT_PLAN_H

#include <foundry_tt/ops.h>

#include "op.h"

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

u32 ftt_matmul_depth(u32 kt, u32 weight_tile_bytes, u32 cb_bytes);
u32 ftt_plan(const struct drm_ftt_op *op, const struct ftt_shape *shape, struct ftt_op_plan *plan,
	     struct drm_ftt_cb cbs[FTT_OP_CBS]);
int ftt_place_cbs(const struct drm_ftt_cb *cbs, u32 count, u32 cb_bytes,
		  struct ftt_cb_state *states, struct ftt_reason *why);

#endif
