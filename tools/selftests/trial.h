/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Random ops from every row of the table. Nothing here names an op: the driver's own checks,
 * linked in, say which of many random proposals each row accepts.
 */
#ifndef FTT_SELFTEST_TRIAL_H
#define FTT_SELFTEST_TRIAL_H

#include "tensor.h"

#undef ARRAY_SIZE
#include "../../lib/op.h"

struct trial {
	const struct ftt_op_def *def;
	u32 type, count;
	struct drm_ftt_tensor views[FTT_OPERANDS];
	u32 params[FTT_OP_WORDS];
};

/* Moves on to the next row, from a trial of zeros. $FTT_OP may name the only one. */
bool next_row(struct trial *t);
#define for_each_row(t) for (struct trial t = {}; next_row(&t);)

/* Chooses an op, and fills its operands on the host. Those that it leaves out are all zeros. */
void choose_trial(struct trial *t, struct tensor tensors[FTT_OPERANDS], bool with_bad_indices);
bool is_accepted(const struct trial *t);
/* The op on tensors that have been placed. It lasts until the next call. */
struct drm_ftt_op trial_op(const struct trial *t, const struct tensor *tensors);
/* Likewise, for one that is chosen and placed in DRAM here, and has succeeded once on this group. */
struct drm_ftt_op working_op(struct trial *t, const struct tt_group *group,
			     struct tensor tensors[FTT_OPERANDS]);

#endif
