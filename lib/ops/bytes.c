// SPDX-License-Identifier: GPL-2.0-only
/* COPY and FILL, whose operands are plain ranges of bytes. */
#include "../plan.h"

/* Below this, a second mover costs more than it saves. */
#define MIN_SHARE_BYTES	4096

static void bytes_plan(struct ftt_plan *plan)
{
	const struct ftt_op *op = plan->op;
	struct ftt_move_plan *move = &plan->head.move;
	u32 movers;

	move->every_core = op->tensor[FTT_OUT].at.core == DRM_FTT_EVERY_CORE;
	movers = 2 * (move->every_core ? 1 : ftt_plan_cores(plan));
	move->share = ALIGN(div_u64(op->bytes[FTT_OUT] + movers - 1, movers), MIN_SHARE_BYTES);
	plan->head.words[0] = op->params[0];
	plan->head.bytes_only = true;
	plan->movers_only = true;
	for (u32 i = 0; op->bytes[i]; i++)
		plan->operand[plan->head.nr_streams++] = i;
}

const struct ftt_op_def ftt_op_copy = {
	.operand = { { "out", 0, FTT_WRITTEN | FTT_EVERY_CORE }, { "a" } },
	.plan = bytes_plan,
};

const struct ftt_op_def ftt_op_fill = {
	.operand = { { "out", 0, FTT_WRITTEN | FTT_EVERY_CORE } },
	.plan = bytes_plan,
};
