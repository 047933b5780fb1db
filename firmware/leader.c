// SPDX-License-Identifier: GPL-2.0-only
/*
 * The group's first core: takes jobs from the ring, fetches their commands and programs
 * once for everyone, and starts the group on them. The others are idle meanwhile.
 */
#include <ftt/noc.h>

#include "firmware.h"

#define chunk	((const struct ftt_chunk *)FTT_L1_CHUNK)

struct leader {
	struct core *core;
	struct ftt_multicaster members;
	u64 program;		/* the bus address of what the slabs hold */
	u64 kept;		/* the id of the commands in FTT_L1_NEXT_CHUNK, if it has them all */
	u32 next_id;		/* what is in FTT_L1_NEXT_PROGRAM, or on its way there */
	u32 next_bytes;		/* how much of that program */
};

static void fetch(u64 from, u32 to, u32 bytes, u32 id)
{
	for (u32 at = 0; at < bytes; at += FTT_NIU_MAX_BYTES)
		ftt_niu_issue(FTT_NOC, FTT_NOC_READ, id, FTT_NOC_PCIE, from + at, to + at,
			      ftt_min(bytes - at, FTT_NIU_MAX_BYTES));
}

/* Kernels multicast too, so the count is read afresh. */
static void open_members(struct leader *leader)
{
	ftt_multicast_open(&leader->members, 0, 0, ftt_group->width, ftt_group->height);
}

/* Makes the chunk that was being fetched current on every core, and fetches the next. */
static void advance_chunk(struct leader *leader, u32 bytes)
{
	await_fetch(FTT_ID_FIRMWARE, FTT_L1_NEXT_CHUNK, bytes);
	open_members(leader);
	ftt_multicast(&leader->members, FTT_L1_CHUNK, FTT_L1_NEXT_CHUNK, bytes);
	ftt_noc_write(ftt_core->coord, FTT_L1_CHUNK, FTT_L1_NEXT_CHUNK, bytes);
	ftt_multicast_wait(&leader->members);
	ftt_write_wait();
	if (chunk->next) {
		fetch(chunk->next, FTT_L1_NEXT_CHUNK, chunk->next_bytes, FTT_ID_FIRMWARE);
		leader->kept = 0;
	}
}

static void multicast_program(struct leader *leader, u32 id, u32 copy, u32 start, u32 end)
{
	await_fetch(id, copy + start, end - start);
	for (u32 at = start; at < end; at += FTT_NIU_MAX_BYTES)
		ftt_multicast(&leader->members, FTT_L1_NEXT_PROGRAM + at, copy + at,
			      ftt_min(end - at, FTT_NIU_MAX_BYTES));
}

/*
 * What was not fetched ahead passes through the circular buffers, which are idle between ops.
 * Multicasts go one at a time, so members get it in one piece and take it apart themselves.
 */
static void load_program(struct leader *leader, const struct ftt_program_place *program)
{
	u32 bytes = program->bytes;
	u32 ahead = program->id == leader->next_id ? ftt_min(leader->next_bytes, bytes) : 0;

	fetch(program->address + ahead, FTT_L1_CB_ARENA + ahead, bytes - ahead, FTT_ID_USER);
	multicast_program(leader, FTT_ID_PROGRAM, FTT_L1_NEXT_PROGRAM, 0, ahead);
	if (ahead < bytes)
		multicast_program(leader, FTT_ID_USER, FTT_L1_CB_ARENA, ahead, bytes);
	install_program(ahead, bytes);
	leader->program = program->address;
}

/* Restores the data that the last launch may have changed. */
static void reload_data(struct leader *leader)
{
	for (u32 pass = 0; pass < 2; pass++) {
		for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
			const struct ftt_image_info *image = &program_info->image[processor];
			u32 address = FTT_L1_SLAB(processor) + image->reload_offset;

			if (!image->reload_bytes)
				continue;
			if (!pass) {
				fetch(leader->program + image->offset + image->reload_offset,
				      address, image->reload_bytes, FTT_ID_USER + processor);
			} else {
				await_fetch(FTT_ID_USER + processor, address, image->reload_bytes);
				ftt_multicast(&leader->members, address, address, image->reload_bytes);
			}
		}
	}
}

/* Nothing may still be multicast from the last such copy. */
static void fetch_ahead(struct leader *leader, const struct ftt_program_place *program)
{
	if (!program->bytes || (program->id == leader->next_id && program->bytes <= leader->next_bytes))
		return;
	fetch(program->address, FTT_L1_NEXT_PROGRAM, program->bytes, FTT_ID_PROGRAM);
	leader->next_id = program->id;
	leader->next_bytes = program->bytes;
}

static const struct ftt_command *start_group(struct leader *leader,
					     const struct ftt_command *command)
{
	const struct ftt_switch *programs = (const struct ftt_switch *)(u32)command->programs;
	struct core *core = leader->core;
	u32 go = (u32)&signals->go;

	open_members(leader);
	if (command->program_id != core->program_id)
		load_program(leader, &programs->now);
	else if (program_info->reloads)
		reload_data(leader);
	signals->go = (signals->go & -SIGNAL_SERIAL) + SIGNAL_SERIAL + (u32)command;
	ftt_multicast(&leader->members, go, go, sizeof(go));
	if (programs)
		fetch_ahead(leader, &programs->next);
	ftt_multicast_wait(&leader->members);
	return run_ops(core, command);
}

static void run_list(struct leader *leader, const volatile struct ftt_slot *slot)
{
	u32 bytes = slot->bytes;
	u64 id = slot->id;

	if (id != leader->kept)
		fetch(slot->address, FTT_L1_NEXT_CHUNK, bytes, FTT_ID_FIRMWARE);
	leader->kept = id;
	do {
		advance_chunk(leader, bytes);
		for (const struct ftt_command *command = (const void *)(chunk + 1); command;) {
			ftt_fence();
			ftt_gives_up();
			command = command->processors ? start_group(leader, command) :
							(const void *)(u32)command->next;
		}
		bytes = chunk->next_bytes;
	} while (bytes);
}

void lead(struct core *core)
{
	struct leader leader = { .core = core };

	for (u32 job = 0;; job++) {
		ftt_wait(ring_holds(job), FTT_WAIT_NONE, 0);
		run_list(&leader, ring_slot(job));
		ring_complete(job);
	}
}
