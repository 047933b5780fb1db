// SPDX-License-Identifier: GPL-2.0-only
/* Launching user programs. */
#include "selftest.h"

TEST(a_return_code_reaches_the_caller)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	u32 program = new_program(fd, "exit");

	check_matmul(&group);
	OK(EXECUTE(&group, tt_op_run(program, NO_ARGS)));
	REFUSED(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg(ON(TRISC1), 4919)))), EREMOTEIO, "4919");
}
