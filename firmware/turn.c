// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes a core into a shared group's turn and out of it. Between turns the core is vacant: as clean
 * as after a boot, in no group, and silent. The driver's exec/turn.h describes the protocol.
 */
#include <foundry_tt/ops.h>
#include <ftt/buffer.h>

#include "orders.h"

#define L1_BUFFERS	(FTT_L1_QUEUE - turn->l1_bytes)
#define SAVED_AT	(ftt_core_index() * FTT_SAVED_BYTES(turn->l1_bytes))

/*
 * A member returns once it has entered the turn, and its leader before that. A vacant core does not
 * answer a request to stop, since the memory that it last reported to may be gone.
 */
void await_turn(struct core *core)
{
	await(ring_control->enter);
	ftt_fence();
	memcpy((void *)FTT_L1_GROUP, &turn->group, sizeof(turn->group));
	memcpy((void *)FTT_L1_BOOT_INFO, &turn->boot, sizeof(turn->boot));
	ftt_flush_stores();
	find_place();
	barrier_init(core);
	if (ftt_core_index())
		enter_turn(core);
}

/* The built-in ops have arrived. Any core's first op may read any other's L1 buffers. */
void enter_turn(struct core *core)
{
	core->program_id = FTT_OPS_PROGRAM;
	ftt_word(FTT_ICACHE_INVALIDATE) = (1 << FTT_PROCESSORS) - 1;
	if (turn->restore) {
		ftt_read(&turn->saved, SAVED_AT, L1_BUFFERS, turn->l1_bytes);
		ftt_read_wait();
	}
	barrier(core);
}

ftt_inline void relocate(struct ftt_buffer *buffer)
{
	if (buffer->kind == FTT_BUFFER_L1)
		buffer->where = ftt_core_coord(FTT_BUFFER_CORE(buffer));
}

/* What will be at an address once the chunk that has been fetched is current. */
ftt_inline void *fetched(u32 address)
{
	return (void *)(address + FTT_L1_NEXT_CHUNK - FTT_L1_CHUNK);
}

/* Points the fetched chunk's L1 operands at the cores that the group is on now. */
void relocate_chunk(void)
{
	const struct ftt_chunk *head = fetched(FTT_L1_CHUNK);
	const struct ftt_command *command;

	if (head->times)
		relocate(fetched(head->times));
	for (u32 at = head->first; at; at = command->next) {
		struct ftt_op_plan *plan;

		command = fetched(at);
		if (!command->processors)
			continue;
		plan = fetched(*(u32 *)fetched(command->args[FTT_BRISC]));
		for (u32 i = 0; i < plan->nr_streams; i++)
			relocate(&plan->stream[i].buffer);
	}
}

/*
 * This core has passed the turn's last barrier, so no other writes to it any more. It saves its L1
 * buffers, and has the TRISCs take orders as they do in a boot.
 */
void leave_turn(struct core *core)
{
	ahead_forget(&core->ahead);
	ftt_write(&turn->saved, SAVED_AT, L1_BUFFERS, turn->l1_bytes);
	ftt_write_wait();
	ftt_core->op = 0;
	ring_control->doorbell = 0;
	ring_control->yield = 0;
	ring_control->enter = 0;
	signals->go = 0;
	for (u32 phase = ROW; phase < PHASES; phase++)
		signals->arrivals[phase][0] = 0;
	for (enum thread thread = UNPACK; thread < THREADS; thread++)
		give_order(thread, ORDER_NONE);
	signals->launch = core->serial += SIGNAL_SERIAL;
}
