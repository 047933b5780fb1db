// SPDX-License-Identifier: GPL-2.0-only
/* ADD: the element-wise sum. */
#include "map.h"

MAP_OP(add, 2)
{
	enum { SUM = 2, FROM_X, FROM_Y };

	if (!narrows) {
		ftt_vector_add(X, X, Y);
		return;
	}
	/* Knuth's two-sum finds what the sum has lost of each term. */
	ftt_vector_add(SUM, X, Y);
	ftt_vector_mad_minus(FROM_Y, X, TT_ONE, SUM);
	ftt_vector_mad_minus(FROM_X, FROM_Y, TT_ONE, SUM);
	ftt_vector_mad_minus(X, FROM_X, TT_ONE, X);
	ftt_vector_mad_minus(Y, FROM_Y, TT_ONE, Y);
	ftt_vector_add(Y, X, Y);
	tt_issue(TT_SFPMOV(X, SUM));
	map_round_to_odd(Y);
}
