/* SPDX-License-Identifier: GPL-2.0-only */
/* What the checks and plans of the ops on rows share. */
#ifndef FTT_SWEEP_H
#define FTT_SWEEP_H

#include <foundry_tt/rows.h>

#include "../plan.h"

#define FTT_FLOAT_BIAS		127
#define FTT_FLOAT_FRACTION_BITS	23
/* The bits of a float that is a power of two. They order positive floats as integers. */
#define FTT_FLOAT_POWER(n)	((u32)(FTT_FLOAT_BIAS + (n)) << FTT_FLOAT_FRACTION_BITS)
#define FTT_FLOAT_SMALLEST	FTT_FLOAT_POWER(1 - FTT_FLOAT_BIAS)
#define FTT_FLOAT_INFINITY	FTT_FLOAT_POWER(1 + FTT_FLOAT_BIAS)

u32 ftt_float_reciprocal(u32 n);
int ftt_check_shared(const struct ftt_op *op, u32 operand, u32 columns, u32 rows,
		     struct ftt_reason *why);
void ftt_plan_sweep(struct ftt_plan *plan, u32 passes, u32 flags);

#endif
