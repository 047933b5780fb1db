// SPDX-License-Identifier: GPL-2.0-only
/* ADD: the element-wise sum. */
#include "map.h"

MAP_OP(add, 2)
{
	ftt_vector_add(X, X, Y);
}
