// SPDX-License-Identifier: GPL-2.0-only
/* MUL: the element-wise product. */
#include "map.h"

u32 op_mul(const struct ftt_op_plan *op, const struct part *part)
{
	map(op, part, FTT_MATH_MUL);
	return 0;
}
