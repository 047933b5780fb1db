// SPDX-License-Identifier: GPL-2.0-only
/*
 * The group's first core: takes jobs from the ring, fetches their commands and programs
 * once for everyone, and starts the group on them. The others are idle meanwhile.
 */
#include <ftt/buffer.h>

#include "firmware.h"

struct leader {
	struct core *core;
	struct ftt_multicaster members;
	u64 kept;		/* the id of the commands in FTT_L1_NEXT_CHUNK, if it has them all */
	u32 next_bytes;		/* what is on its way of the next program to be loaded */
	bool moved;		/* as in struct ftt_turn */
	bool has_run;		/* this turn has launched something, or finished a job */
	u32 position;		/* where it ends; see FTT_POSITION_CHUNK */
};

ftt_inline const struct ftt_command *first_command(void)
{
	return (const struct ftt_command *)(u32)chunk->first;
}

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
	if (__builtin_expect(leader->moved, 0))
		relocate_chunk();
	open_members(leader);
	ftt_multicast(&leader->members, FTT_L1_CHUNK, FTT_L1_NEXT_CHUNK, bytes);
	ftt_noc_write(ftt_core->coord, FTT_L1_CHUNK, FTT_L1_NEXT_CHUNK, bytes);
	ftt_write_wait();
	ftt_multicast_wait(&leader->members);
	if (chunk->next) {
		fetch(chunk->next, FTT_L1_NEXT_CHUNK, chunk->next_bytes, FTT_ID_FIRMWARE);
		leader->kept = 0;
	}
}

/* Sends the members what has been fetched, or is being fetched under @id. */
static void multicast_fetched(struct leader *leader, u32 id, u32 to, u32 from, u32 bytes)
{
	await_fetch(id, from, bytes);
	for (u32 at = 0; at < bytes; at += FTT_NIU_MAX_BYTES)
		ftt_multicast(&leader->members, to + at, from + at,
			      ftt_min(bytes - at, FTT_NIU_MAX_BYTES));
}

static void load_ops(struct leader *leader, u64 address)
{
	const struct ftt_image_info *image = program_info->image;

	fetch(address, FTT_L1_PROGRAM, sizeof(*program_info), FTT_ID_USER);
	multicast_fetched(leader, FTT_ID_USER, FTT_L1_PROGRAM, FTT_L1_PROGRAM, sizeof(*program_info));
	for (u32 i = 0; i < FTT_PROCESSORS; i++)
		fetch(address + image[i].offset, image[i].entry, image[i].bytes, FTT_ID_USER + i);
	for (u32 i = 0; i < FTT_PROCESSORS; i++)
		multicast_fetched(leader, FTT_ID_USER + i, image[i].entry, image[i].entry,
				  image[i].bytes);
}

/* Nothing may still be multicast from that place in the cache. */
static void fetch_ahead(struct leader *leader, const struct ftt_program_place *program)
{
	fetch(program->address, program->at, program->bytes, FTT_ID_PROGRAM);
	leader->next_bytes = program->bytes;
}

/*
 * What the cache has no room for passes through the circular buffers, which are idle between ops.
 * Multicasts go one at a time, so members get it in one piece and take it apart themselves.
 */
static void load_program(struct leader *leader, const struct ftt_program_place *program)
{
	u32 bytes = program->bytes, at = program->at, cached;

	if (!leader->next_bytes && bytes <= FTT_CACHE_BYTES)
		fetch_ahead(leader, program);
	cached = leader->next_bytes;
	leader->next_bytes = 0;
	fetch(program->address + cached, FTT_L1_CB_ARENA + cached, bytes - cached, FTT_ID_USER);
	multicast_fetched(leader, FTT_ID_PROGRAM, at, at, cached);
	if (cached < bytes)
		multicast_fetched(leader, FTT_ID_USER, at + cached, FTT_L1_CB_ARENA + cached,
				  bytes - cached);
	install_program(at, cached);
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
				fetch(program_info->address + image->offset + image->reload_offset,
				      address, image->reload_bytes, FTT_ID_USER + processor);
			} else {
				await_fetch(FTT_ID_USER + processor, address, image->reload_bytes);
				ftt_multicast(&leader->members, address, address, image->reload_bytes);
			}
		}
	}
}

ftt_inline void tell_members(struct leader *leader, const struct ftt_command *command)
{
	u32 go = (u32)&signals->go;

	signals->go = (signals->go & -SIGNAL_SERIAL) + SIGNAL_SERIAL + (u32)command;
	ftt_multicast(&leader->members, go, go, sizeof(go));
}

static const struct ftt_command *start_group(struct leader *leader,
					     const struct ftt_command *command)
{
	const struct ftt_switch *programs = switch_of(command);
	struct core *core = leader->core;

	open_members(leader);
	if (command->program_id == core->program_id) {
		if (program_info->reloads)
			reload_data(leader);
	} else if (command->program_id == FTT_OPS_PROGRAM) {
		load_ops(leader, programs->now.address);
	} else if (!command->cached) {
		load_program(leader, &programs->now);
	}
	tell_members(leader, command);
	leader->has_run = true;
	if (programs && programs->next.bytes)
		fetch_ahead(leader, &programs->next);
	ftt_multicast_wait(&leader->members);
	if (__builtin_expect(chunk->times, 0))
		core->since = ftt_clock();
	return run_ops(core, command);
}

/* A turn lasts for at least one launch or job, so that a group always gets on. */
ftt_inline bool must_yield(const struct leader *leader)
{
	return __builtin_expect(ring_control->yield, 0) && leader->has_run;
}

/* Runs the current chunk from a command on. Returns the one before which the turn ends, or NULL. */
ftt_inline const struct ftt_command *run_chunk(struct leader *leader,
					       const struct ftt_command *first)
{
	const struct ftt_command *command = first;

	while (command) {
		ftt_fence();
		ftt_gives_up();
		if (!command->processors)
			command = next_command(command);
		else if (!must_yield(leader))
			command = start_group(leader, command);
		else
			break;
	}
	if (__builtin_expect(chunk->times, 0)) {
		leader->core->since = 0;
		write_times(first, command);
	}
	return command;
}

static u32 commands_before(const struct ftt_command *end)
{
	u32 count = 0;

	for (const struct ftt_command *at = first_command(); at != end; at = next_command(at))
		count++;
	return count;
}

/* Returns false if the turn ends within the job, and then sets the leader's position. */
static bool run_list(struct leader *leader, const volatile struct ftt_slot *slot)
{
	u32 bytes = slot->bytes, skip = slot->skip;
	u64 id = slot->id;

	if (id != leader->kept)
		fetch(slot->address, FTT_L1_NEXT_CHUNK, bytes, FTT_ID_FIRMWARE);
	leader->kept = id;
	for (u32 chunks = 0; bytes; chunks++) {
		const struct ftt_command *command, *left;

		advance_chunk(leader, bytes);
		for (command = first_command(); __builtin_expect(skip, 0); skip--)
			command = next_command(command);
		left = run_chunk(leader, command);
		if (left) {
			leader->position = chunks * FTT_POSITION_CHUNK + commands_before(left);
			return false;
		}
		bytes = chunk->next_bytes;
	}
	return true;
}

/* Makes the other vacant cores of the turn's rectangle its members. */
static void gather_members(struct leader *leader)
{
	u32 enter = (u32)&ring_control->enter;

	open_members(leader);
	ftt_multicast(&leader->members, FTT_L1_TURN, FTT_L1_TURN, sizeof(*turn));
	load_ops(leader, turn->ops);
	ftt_multicast(&leader->members, enter, enter, sizeof(enter));
	ftt_multicast_wait(&leader->members);
	leader->moved = turn->moved;
	enter_turn(leader->core);
	report(offsetof(struct ftt_reports, entered), 1);
}

static void dismiss_members(struct leader *leader)
{
	report(offsetof(struct ftt_reports, yielded), leader->position + 1);
	/* The next chunk may be on its way into what is about to be wiped. */
	ftt_noc_wait(FTT_ID_FIRMWARE);
	open_members(leader);
	tell_members(leader, NULL);
	ftt_multicast_wait(&leader->members);
}

/* Returns when a shared group's turn ends. */
void lead(struct core *core)
{
	struct leader leader = { .core = core };

	if (boot_info->shared)
		gather_members(&leader);
	for (u32 job = 0;; job++) {
		ftt_wait(ring_holds(job) || ring_control->yield, FTT_WAIT_NONE, 0);
		if (!ring_holds(job) || must_yield(&leader) || !run_list(&leader, ring_slot(job)))
			break;
		ring_complete(job);
		leader.has_run = true;
	}
	dismiss_members(&leader);
}
