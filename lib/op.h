/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks an op against the buffers that it names. This is what isolates clients. */
#ifndef FTT_OP_H
#define FTT_OP_H

#include <drm/foundry_tt_accel.h>
#include <foundry_tt/kernel_abi.h>

#include "reason.h"

enum ftt_operand { FTT_OUT, FTT_A, FTT_B, FTT_OPERANDS };

/**
 * struct ftt_extent - The buffer that an operand names.
 * @space: Equal for two buffers that can share memory. NULL if the operand names none.
 * @base: Where the buffer starts in that space; equal to its card address modulo 64.
 * @bytes: Its real size.
 * @l1: Whether every core of the group has a copy.
 */
struct ftt_extent {
	const void *space;
	u64 base;
	u64 bytes;
	bool l1;
};

static inline const struct drm_ftt_operand *ftt_op_operand(const struct drm_ftt_op *op,
							   enum ftt_operand which)
{
	return which == FTT_OUT ? &op->out : which == FTT_A ? &op->a : &op->b;
}

static inline u32 ftt_tiles(u32 elements)
{
	return DIV_ROUND_UP(elements, FTT_TILE_DIM);
}

u32 ftt_tile_bytes(u32 format);
int ftt_op_check_fields(const struct drm_ftt_op *op, struct ftt_reason *why);
int ftt_op_check(const struct drm_ftt_op *op, const struct ftt_extent extents[FTT_OPERANDS],
		 u32 cores, struct ftt_reason *why);
int ftt_arg_check(const struct drm_ftt_arg *arg, const struct ftt_extent *extent, u32 cores,
		  struct ftt_reason *why);

#endif
