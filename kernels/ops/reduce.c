// SPDX-License-Identifier: GPL-2.0-only
/* REDUCE: each row's sum, mean or greatest element. */
#include "sweep.h"

/* Terms are this much smaller while they are summed, so that the longest row cannot overflow. */
#define HEADROOM	0x1p21f

static void write_column(const struct sweep *sweep, u32 out)
{
	ftt_for_each_place(row, sweep->rows) {
		ftt_vector_load(0, SWEEP_PAIR(1) + row);
		ftt_exact_store(&sweep->flow.exact, out + row);
	}
}

/* The planner makes a sum a mean whose reciprocal is one, and gives a maximum none. */
u32 op_reduce(const struct ftt_op_plan *op, const struct part *part)
{
	const bool sums = op->words[FTT_SWEEP_RECIPROCAL];
	struct sweep sweep;

	sweep_open(&sweep, op, part);
	if (ON_MATH && sums) {
		ftt_vector_constant(FIRST, 1 / HEADROOM);
		ftt_vector_constant(SECOND, 0);
		sweep_spread(&sweep, SWEEP_PAIR(0));
	}
	for (u32 left = part->rows; left; left--) {
		sweep_pass(&sweep, sums ? BY_SUM : BY_MAX,
			   MATH_ONLY(sums ? sweep_deviations : sweep_extremes));
		if (ON_MATH && sums) {
			sweep_word(&sweep, 0, FTT_SWEEP_RECIPROCAL);
			ftt_vector_constant(1, HEADROOM);
			tt_issue(TT_SFPMUL(0, 0, 1));
			tt_issue(TT_SFPMUL(FIRST, FIRST, 0));
		}
		if (ON_MATH)
			sweep_spread(&sweep, SWEEP_PAIR(1));
		flow_begin(&sweep.flow);
		sweep_emit(&sweep, MATH_ONLY(write_column));
	}
	return flow_close(&sweep.flow);
}
