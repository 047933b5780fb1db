// SPDX-License-Identifier: GPL-2.0-only
/* What element-wise ops share: their shapes, and their plan. */
#include "../plan.h"

/**
 * ftt_check_map() - Check that each input of an op has the shape of its result.
 * @op: The op.
 * @why: The reason for a refusal.
 *
 * Return: As ftt_check_shape().
 */
int ftt_check_map(const struct ftt_op *op, struct ftt_reason *why)
{
	int err = 0;

	for (u32 i = FTT_A; !err && i < FTT_OPERANDS; i++)
		if (op->bytes[i])
			err = ftt_check_shape(op, i, op->tensor[FTT_OUT].size, why);
	return err;
}

/**
 * ftt_plan_map() - Plan an op that makes each element from those at its place in the inputs.
 * @plan: The plan. The inputs, at most three, come in FTT_CB_A, FTT_CB_B and FTT_CB_C, and the
 *	op's parameters are the kernel's words.
 */
void ftt_plan_map(struct ftt_plan *plan)
{
	static const u8 cbs[] = { FTT_CB_A, FTT_CB_B, FTT_CB_C };

	memcpy(plan->head.words, plan->op->params, sizeof(plan->head.words));
	ftt_plan_work(plan, FTT_OUT);
	ftt_plan_spread(plan);
	for (u32 i = 0; i < ARRAY_SIZE(cbs); i++)
		if (plan->op->bytes[FTT_A + i])
			ftt_plan_part(plan, FTT_A + i, cbs[i], i % 2, 0);
	ftt_plan_part(plan, FTT_OUT, FTT_CB_OUT, plan->op->bytes[FTT_B] ? FTT_BRISC : FTT_NCRISC, 0);
}
