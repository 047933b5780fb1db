/* SPDX-License-Identifier: GPL-2.0-only */
/* Estimates how long an op takes, and cuts a long one into pieces between which a turn can end. */
#ifndef FTT_CUT_H
#define FTT_CUT_H

#include "plan.h"

/**
 * struct ftt_piece - An op, or a piece of one, which is an ordinary op on views of its tensors.
 * @op: The op.
 * @places: Where its operands start. Their ``bytes`` are its extents.
 */
struct ftt_piece {
	struct ftt_op op;
	struct ftt_buffer places[FTT_OPERANDS];
};

/**
 * struct ftt_cut - How an op is cut.
 * @whole: The op.
 * @size: Its work along each dimension. That of COPY and FILL is blocks of bytes along the first.
 * @step: How much of that a piece has, except at the edge.
 * @pieces: How many that makes.
 */
struct ftt_cut {
	const struct ftt_piece *whole;
	u32 size[DRM_FTT_DIMS];
	u32 step[DRM_FTT_DIMS];
	u64 pieces;
};

/**
 * struct ftt_planned - A piece's plan.
 * @op: A copy of the op, since a planner may replace its tensors by other views.
 * @plan: The plan.
 */
struct ftt_planned {
	struct ftt_op op;
	struct ftt_plan plan;
};

u64 ftt_piece_plan(const struct ftt_piece *piece, const struct ftt_shape *shape,
		   struct ftt_planned *planned);
void ftt_cut(struct ftt_cut *cut, const struct ftt_piece *whole, const struct ftt_shape *shape,
	     u64 most_clocks, struct ftt_piece *piece, struct ftt_planned *planned);
int ftt_cut_piece(const struct ftt_cut *cut, u32 number, struct ftt_piece *piece,
		  struct ftt_reason *why);

#endif
