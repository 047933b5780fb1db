// SPDX-License-Identifier: GPL-2.0-only
/* MUL: the product of two tensors, element by element. */
#include "../plan.h"

const struct ftt_op_def ftt_op_mul = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS, FTT_IN_PLACE | FTT_BROADCAST },
		{ "b", FTT_FLOATS, FTT_IN_PLACE | FTT_BROADCAST },
	},
	.check = ftt_check_map,
	.plan = ftt_plan_map,
};
