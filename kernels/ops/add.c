// SPDX-License-Identifier: GPL-2.0-only
/* ADD: the element-wise sum. */
#include "map.h"

u32 op_add(const struct ftt_op_plan *op, const struct part *part)
{
	map(op, part, FTT_MATH_ADD);
	return 0;
}
