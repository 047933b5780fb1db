// SPDX-License-Identifier: GPL-2.0-only
/*
 * A link that fails under running cores, whose reads of the host then give all ones. The model
 * stops at a core that takes those for commands, code or addresses.
 */
#include <fcntl.h>
#include <linux/pci_regs.h>

#include "fault.h"

#define BYTES		(64 * KIB)
#define RUN_US		200000

static void cut_link(void)
{
	int config = SYS(open(DEVICE "config", O_RDWR));
	u16 command;

	SYS(pread(config, &command, sizeof(command), PCI_COMMAND));
	command &= ~PCI_COMMAND_MASTER;
	SYS(pwrite(config, &command, sizeof(command), PCI_COMMAND));
	close(config);
}

/* After a first run, the leader still has the list's commands and its last program. */
static void check_cut(const struct tt_group *group, struct drm_ftt_op *ops, u32 count, bool again)
{
	uint64_t seqno;
	u32 list;

	OK(tt_list_create(group, TT_ARRAY(ops, count), &list));
	if (again) {
		OK(tt_submit(group, list, NULL, &seqno));
		OK(tt_wait(group, seqno, TT_FOREVER, NULL));
	}
	cut_link();
	OK(tt_submit(group, list, NULL, &seqno));
	usleep(RUN_US);
	OK(tt_reset(group->fd));
	REFUSED(tt_wait(group, seqno, TT_FOREVER, NULL), EIO, "reset");
	check_serves(0);
}

TEST(lost_commands_are_not_run, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	struct drm_ftt_op op = tt_op_run(new_program(fd, "exit"), NO_ARGS);

	check_cut(&group, &op, 1, false);
}

TEST(a_lost_program_is_not_run, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	struct drm_ftt_op ops[] = {
		tt_op_run(new_program(fd, "exit"), NO_ARGS),
		tt_op_run(new_program(fd, "exit"), NO_ARGS),
	};

	check_cut(&group, ops, ARRAY_SIZE(ops), true);
}

TEST(a_lost_page_table_is_not_followed, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	struct tt_buffer host = new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_op op = tt_op_fill(tt_at(&host, 0), 0, BYTES);

	check_cut(&group, &op, 1, true);
}

TEST(commands_may_really_end_in_all_ones)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	u32 program = new_program(fd, "exit");
	struct drm_ftt_arg args[32];

	for (u32 count = 1; count <= ARRAY_SIZE(args); count++) {
		args[count - 1] = tt_arg(ON(BRISC), count == 1 ? 0 : ~0u);
		OK(EXECUTE(&group, tt_op_run(program, TT_ARRAY(args, count))));
	}
}
