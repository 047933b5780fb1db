// SPDX-License-Identifier: GPL-2.0-only
/* Prints the driver's table of ops as ops.rst has it. */
#include "../lib/op.h"

#define RULE "============== =========== ================================== ==================="

static const char *formats_of(const struct ftt_operand_def *operand)
{
	static char text[64];
	char *end = text;

	for (u32 format = 0; format < FTT_FORMATS; format++)
		if (operand->formats & BIT(format))
			end += sprintf(end, " %s", ftt_format_name(format));
	return end == text ? "bytes" : text + 1;
}

static void print_row(u32 type)
{
	const struct ftt_operand_def *operand = ftt_op_find(type)->operand;

	for (u32 i = 0; i < FTT_OPERANDS && operand[i].name; i++) {
		u32 use = operand[i].use;

		printf("%-14s %-11s %-34s %s%s\n", i ? "\\" : ftt_op_name(type), operand[i].name,
		       formats_of(&operand[i]),
		       use & FTT_WRITTEN ? "Result" : use & FTT_OPTIONAL ? "Optional" : "Input",
		       use & FTT_IN_PLACE ? ", in place" : "");
	}
}

int main(void)
{
	printf(RULE "\n%-14s %-11s %-34s %s\n" RULE "\n", "Op", "Operand", "Formats", "Use");
#define FTT_OP(TYPE, name, KERNEL) print_row(DRM_FTT_OP_##TYPE);
#include <foundry_tt/ops.def>
#undef FTT_OP
	puts(RULE);
	return 0;
}
