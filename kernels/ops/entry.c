// SPDX-License-Identifier: GPL-2.0-only
/* The entry of all three TRISCs, which runs the kernel that the plan names. */
#include "ops.h"

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];
	struct part part;

	if (!find_part(&op->tiles, &part))
		return 0;
	switch (op->kernel) {
#define CASE_NONE(TYPE, name)
#define CASE_OWN(TYPE, name) case FTT_KERNEL_##TYPE: return op_##name(op, &part);
#define FTT_OP(TYPE, name, KERNEL) CASE_##KERNEL(TYPE, name)
#include <foundry_tt/ops.def>
#undef FTT_OP
	}
	__builtin_trap();
}
