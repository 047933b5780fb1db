// SPDX-License-Identifier: GPL-2.0-only
/* The entry of all three TRISCs, which runs one of the ops of its bundle. */
#include "ops.h"

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];
	struct part part;

	if (!find_part(&op->tiles, &part))
		return 0;
#define FTT_OP(TYPE, name, BUNDLE)						\
	if (FTT_BUNDLE_##BUNDLE == FTT_BUNDLE && op->kernel == FTT_KERNEL_##TYPE) \
		return op_##name(op, &part);
#include <foundry_tt/ops.def>
#undef FTT_OP
	__builtin_trap();
}
