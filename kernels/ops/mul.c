// SPDX-License-Identifier: GPL-2.0-only
/* MUL: the element-wise product. */
#include "map.h"

MAP_OP(mul, 2)
{
	ftt_vector_mul(X, X, Y);
}
