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
};

static void fetch(u64 from, u32 to, u32 bytes, u32 id)
{
	ftt_niu_issue(FTT_NOC, FTT_NOC_READ, id, FTT_NOC_PCIE, from, to, bytes);
}

/* Kernels multicast too, so the count is read afresh. */
static void open_members(struct leader *leader)
{
	ftt_multicast_open(&leader->members, 0, 0, ftt_group->width, ftt_group->height);
}

/* Makes the chunk that was being fetched current on every core, and fetches the next. */
static void advance_chunk(struct leader *leader, u32 bytes)
{
	ftt_noc_wait(FTT_ID_FIRMWARE);
	open_members(leader);
	ftt_multicast(&leader->members, FTT_L1_CHUNK, FTT_L1_NEXT_CHUNK, bytes);
	ftt_noc_write(ftt_core->coord, FTT_L1_CHUNK, FTT_L1_NEXT_CHUNK, bytes);
	ftt_multicast_wait(&leader->members);
	ftt_write_wait();
	if (chunk->next)
		fetch(chunk->next, FTT_L1_NEXT_CHUNK, chunk->next_bytes, FTT_ID_FIRMWARE);
}

/* Loads a new program whole, or else only the data that the last launch may have changed. */
static void load_program(struct leader *leader, u64 program, bool whole)
{
	if (whole) {
		fetch(program, FTT_L1_PROGRAM, sizeof(*program_info), FTT_ID_READ);
		ftt_read_wait();
		ftt_multicast(&leader->members, FTT_L1_PROGRAM, FTT_L1_PROGRAM,
			      sizeof(*program_info));
	}
	for (u32 pass = 0; pass < 2; pass++) {
		for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
			const struct ftt_image_info *image = &program_info->image[processor];
			u32 offset = whole ? 0 : image->reload_offset;
			u32 bytes = whole ? image->bytes : image->reload_bytes;
			u32 address = FTT_L1_SLAB(processor) + offset;

			if (!bytes)
				continue;
			if (!pass) {
				fetch(image->source + offset, address, bytes,
				      FTT_ID_USER + processor);
			} else {
				ftt_noc_wait(FTT_ID_USER + processor);
				ftt_multicast(&leader->members, address, address, bytes);
			}
		}
	}
}

static const struct ftt_command *start_group(struct leader *leader,
					     const struct ftt_command *command)
{
	struct core *core = leader->core;
	bool new_program = command->program_id != core->program_id;
	u32 go = (u32)&signals->go;

	open_members(leader);
	if (new_program || program_info->reloads)
		load_program(leader, command->program, new_program);
	signals->go = (signals->go & -SIGNAL_SERIAL) + SIGNAL_SERIAL + (u32)command;
	ftt_multicast(&leader->members, go, go, sizeof(go));
	ftt_multicast_wait(&leader->members);
	return run_ops(core, command);
}

static void run_list(struct leader *leader, u64 address, u32 bytes)
{
	fetch(address, FTT_L1_NEXT_CHUNK, bytes, FTT_ID_FIRMWARE);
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
		const volatile struct ftt_slot *slot = ring_slot(job);

		ftt_wait(ring_holds(job), FTT_WAIT_NONE, 0);
		run_list(&leader, slot->address, slot->bytes);
		ring_complete(job);
	}
}
