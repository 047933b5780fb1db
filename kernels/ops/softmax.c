// SPDX-License-Identifier: GPL-2.0-only
/*
 * SOFTMAX: a pass for each row's greatest score, one for the sum of its weights, and the result.
 *
 * A score is the input times a power of two, plus the mask in the same units. The rest of the scale
 * is applied only to its distance from the greatest. So no score overflows, and with a mask of
 * zeros and minus infinities that distance is as precise for large inputs as for small ones.
 */
#include "sweep.h"

/* The factors of the input and the mask; the greatest score and the rest; one over the sum. */
#define FACTORS		SWEEP_PAIR(0)
#define GREATEST	SWEEP_PAIR(1)
#define SHARE		SWEEP_PAIR(2)

enum { X, T, U };

ftt_inline void find_score(const struct sweep *sweep, u32 back, u32 quarter)
{
	sweep_load_pair(T, U, FACTORS);
	ftt_vector_load(X, SWEEP_A + quarter);
	tt_issue(TT_SFPMUL(X, X, T));
	if (sweep->flags & FTT_SWEEP_HAS_B) {
		ftt_vector_load(T, SWEEP_B + quarter - back);
		tt_issue(TT_SFPMAD(X, T, U, X));
	}
}

static __attribute__((__noinline__)) void find_weight(const struct sweep *sweep, u32 back,
						      u32 quarter)
{
	find_score(sweep, back, quarter);
	sweep_load_pair(T, U, GREATEST);
	tt_issue(TT_SFPMAD_MINUS(X, T, TT_ONE, X));
	ftt_vector_mul(X, X, U);
	ftt_vector_power(1 / FTT_LN_2, 0, FTT_FINE);
}

static void find_greatest(const struct sweep *sweep, u32 back, u32 columns)
{
	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		find_score(sweep, back, quarter);
		sweep_skip_padding(columns, quarter);
		tt_issue(TT_SFPNOP);
		ftt_vector_sort(X, FIRST);
	}
}

static void add_weights(const struct sweep *sweep, u32 back, u32 columns)
{
	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		find_weight(sweep, back, quarter);
		sweep_skip_padding(columns, quarter);
		tt_issue(TT_SFPMAD(FIRST, X, TT_ONE, FIRST));
	}
}

static void write_shares(const struct sweep *sweep, u32 out)
{
	sweep_for_each_group(back, sweep) {
		ftt_vector_load(FIRST, SHARE);
		ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
			find_weight(sweep, back, quarter);
			tt_issue(TT_SFPMUL(X, X, FIRST));
			ftt_exact_store(&sweep->flow.exact, out + quarter);
		}
	}
}

u32 op_softmax(const struct ftt_op_plan *op, const struct part *part)
{
	struct sweep sweep;

	sweep_open(&sweep, op, part);
	if (ON_MATH) {
		sweep_word(&sweep, FIRST, FTT_SWEEP_A_FACTOR);
		sweep_word(&sweep, SECOND, FTT_SWEEP_MASK_FACTOR);
		sweep_spread(&sweep, FACTORS);
	}
	for (u32 left = part->rows; left; left--) {
		sweep_pass(&sweep, BY_MAX, MATH_ONLY(find_greatest));
		if (ON_MATH) {
			sweep_word(&sweep, SECOND, FTT_SWEEP_REST);
			sweep_spread(&sweep, GREATEST);
		}
		sweep_pass(&sweep, BY_SUM, MATH_ONLY(add_weights));
		if (ON_MATH) {
			ftt_vector_move(X, FIRST);
			ftt_vector_invert(FTT_FINE);
			/* If any weight is NaN, all are. */
			tt_issue(TT_SFPMAD(FIRST, FIRST, TT_ZERO, X));
			sweep_spread(&sweep, SHARE);
		}
		sweep_write(&sweep, MATH_ONLY(write_shares));
	}
	return flow_close(&sweep.flow);
}
