// SPDX-License-Identifier: GPL-2.0-only
/* MUL: the element-wise product. */
#include "map.h"

/* Cuts a significand into two halves, whose products are exact. */
ftt_inline void split(u32 high, u32 low, u32 value)
{
	tt_issue(TT_SFPSHFT_FROM(high, value, -12));
	tt_issue(TT_SFPSHFT(high, 12));
	ftt_vector_mad_minus(low, high, TT_ONE, value);
}

MAP_OP(mul, 2)
{
	enum { X_HIGH = 2, X_LOW, Y_HIGH, Y_LOW };

	if (!narrows) {
		ftt_vector_mul(X, X, Y);
		return;
	}
	/* Dekker's product finds what was lost. */
	split(X_HIGH, X_LOW, X);
	split(Y_HIGH, Y_LOW, Y);
	ftt_vector_mul(X, X, Y);
	ftt_vector_mad_minus(Y, X, TT_ONE, TT_ZERO);
	ftt_vector_mad(Y, X_HIGH, Y_HIGH, Y);
	ftt_vector_mad(Y, X_HIGH, Y_LOW, Y);
	ftt_vector_mad(Y, X_LOW, Y_HIGH, Y);
	ftt_vector_mad(Y, X_LOW, Y_LOW, Y);
	map_round_to_odd(Y);
}
