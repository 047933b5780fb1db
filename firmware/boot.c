// SPDX-License-Identifier: GPL-2.0-only
/* Takes a core from reset, or from one client's turn, to its place in a group. */
#include <ftt/noc.h>

#include "firmware.h"

/*
 * Fused instructions would break the recording of a replay. The vendor's firmware turns fusion off
 * on all five processors, between fences and with branch prediction off, and so does this.
 *
 * The vendor has the data cache on where it dispatches work and off in other kernels. Here the same
 * processors do both, and a launch is 5% slower without it, so it is off only for the cautious.
 */
static void set_up_processor(void)
{
	u32 off = FTT_CSR_NO_FUSION | (boot_info->cautious ? FTT_CSR_NO_DATA_CACHE : 0);

	asm volatile("csrs %0, %1\n\tfence\n\tcsrs %0, %2\n\tcsrc %0, %1\n\tfence"
		     :: "i"(FTT_CSR_CONFIG), "r"(FTT_CSR_NO_PREDICTION), "r"(off) : "memory");
}

void find_place(void)
{
	u32 coord = ftt_word(FTT_NIU(0) + FTT_NIU_COORD) % (1 << 2 * FTT_NOC_Y_SHIFT);
	u32 row = (coord >> FTT_NOC_Y_SHIFT) - ftt_group->first_y, column = 0;

	while (ftt_core_at(column, row) != coord)
		column++;
	ftt_core->coord = coord;
	ftt_core->column = column;
	ftt_core->row = row;
	ftt_core->index = row * ftt_group->width + column;
}

/*
 * A reset does not cancel transfers, and the host reuses memory once this boot is reported. Other
 * cores' traffic can hold one up for any time, so only the host's patience bounds this wait.
 * A multicast leaves its count at any value, so it is only known to have left its slot.
 */
static void settle_noc(u32 noc)
{
	for (u32 slot = 0; slot < FTT_NIU_SLOTS; slot++)
		await(!((volatile struct ftt_niu_command *)(FTT_NIU(noc) + FTT_NIU_SLOT(slot)))->busy);
	for (u32 id = 0; id < FTT_NIU_IDS; id++)
		await(id == FTT_ID_MULTICAST || !ftt_niu_pending(noc, id));
	ftt_word(FTT_NIU(noc) + FTT_NIU_CLEAR_PENDING) = (1 << FTT_NIU_IDS) - 1;
}

static void follow(struct core *core)
{
	for (u32 go = 0;;) {
		const struct ftt_command *command;

		wait_reading(&core->ahead, signals->go != go, FTT_WAIT_NONE, 0);
		go = signals->go;
		command = signal_command(go);
		if (__builtin_expect(!command, 0))
			return;
		if (command->program_id != core->program_id &&
		    command->program_id != FTT_OPS_PROGRAM && !command->cached)
			install_program(switch_of(command)->now.at, UINT32_MAX);
		run_ops(core, command);
	}
}

/* Nothing of the previous client's may remain, in the coprocessor or in L1. */
static void clean(struct core *core)
{
	bool healthy = health_check();

	ftt_l1_fill(FTT_L1_PAGE_CACHE, 0, FTT_L1_FIRMWARE - FTT_L1_PAGE_CACHE);
	ftt_l1_fill(FTT_L1_CONFIG, 0, FTT_L1_QUEUE - FTT_L1_CONFIG);
	ftt_l1_fill(FTT_L1_NEXT_PROGRAM, 0, FTT_L1_BYTES - FTT_L1_NEXT_PROGRAM);
	barrier_init(core);
	report(offsetof(struct ftt_reports, core[ftt_core_index()]),
	       healthy ? FTT_REPORT_HEALTHY : FTT_REPORT_SICK);
}

void entry_brisc(void)
{
	struct core core = {};

	set_up_processor();
	find_place();
	for (u32 noc = 0; noc < FTT_NOCS; noc++)
		settle_noc(noc);
	/* Only a turn ends, so an exclusive group goes through this once. */
	for (;;) {
		clean(&core);
		if (boot_info->shared)
			await_turn(&core);
		if (ftt_core_index())
			follow(&core);
		else
			lead(&core);
		leave_turn(&core);
	}
}

void entry_worker(u32 processor)
{
	set_up_processor();
	if (processor >= FTT_TRISC0)
		take_orders(processor);
	serve_launches(processor);
}
