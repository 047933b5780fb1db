// SPDX-License-Identifier: GPL-2.0-only
/* Runs one op on one core: starts its kernels cleanly, and ends them however they end. */
#include <ftt/buffer.h>
#include <ftt/tensix.h>

#include "firmware.h"

/* Words between a kernel's variables and its stack. */
#define GUARD_WORDS	4
#define GUARD		0x57ac6a2d

#define LOGS_BYTES	(FTT_PROCESSORS * FTT_LOG_BYTES)

ftt_inline void copy_words(u32 to, u32 from, u32 bytes)
{
	for (u32 at = 0; at < bytes; at += sizeof(u32))
		ftt_word(to + at) = ftt_word(from + at);
}

ftt_inline void zero_words(u32 start, u32 end)
{
	for (u32 at = start; at < end; at += sizeof(u32))
		ftt_word(at) = 0;
}

ftt_inline void set_up_memory(const struct ftt_image_info *image, u32 nr_segments)
{
	for (u32 i = 0; i < nr_segments; i++) {
		const struct ftt_segment_info segment = image->segment[i];

		if (segment.to != segment.from)
			copy_words(segment.to, segment.from, segment.file_bytes);
		zero_words(segment.to + segment.file_bytes, segment.to + segment.memory_bytes);
	}
}

/* An op is over only when its transfers and its coprocessor work are. */
ftt_inline void drain(u32 processor)
{
	self->state = FTT_STATE_DRAINING;
	if (processor >= FTT_TRISC0) {
		tt_wait_at(FTT_TENSIX_THREAD_IDLE);
		return;
	}
	/* NCRISC is number 1, like its NoC and its command slot. */
	ftt_consume((u32)&((struct ftt_niu_command *)(FTT_NIU(processor) +
						      FTT_NIU_SLOT(processor)))->busy);
	while ((ftt_word(FTT_NIU(processor) + FTT_NIU_PENDING(FTT_ID_READ)) |
		ftt_word(FTT_NIU(processor) + FTT_NIU_PENDING(FTT_ID_WRITE)) |
		ftt_word(FTT_NIU(processor) + FTT_NIU_PENDING(FTT_ID_SIGNAL))) & UINT8_MAX) {
		ftt_fence();
		if (ftt_core->stop)
			ftt_abort(FTT_STATE_STOPPED, 0);
	}
}

/* @nr_args is how many arguments this processor had last time; the rest are zero. */
ftt_inline void run_kernel(u32 processor, const struct ftt_command *command, u32 *nr_args)
{
	const struct ftt_image_info *image = &program_info->image[processor];
	const u32 count = command->nr_args[processor], given = command->args[processor];
	const u32 args = FTT_L1_ARGS(processor), start = image->entry, segments = image->nr_segments;
	volatile u32 *guard = (u32 *)image->data_end;
	u32 code, damage = 0;

	ftt_loads_overlap();
	self->state = FTT_STATE_RUNNING;
	self->blocks = 0;
	self->stack_limit = (u32)(guard + GUARD_WORDS);
	if (processor < FTT_TRISC0) {
		self->barriers = 0;
		forget_pages();
	}
	copy_words(args, given, count * sizeof(u32));
	zero_words(args + count * sizeof(u32), args + *nr_args * sizeof(u32));
	*nr_args = count;
	set_up_memory(image, segments);
#pragma GCC unroll 4
	for (u32 i = 0; i < GUARD_WORDS; i++)
		guard[i] = GUARD;

	code = ((u32 (*)(const u32 *))start)((const u32 *)args);

#pragma GCC unroll 4
	for (u32 i = 0; i < GUARD_WORDS; i++)
		damage |= guard[i] ^ GUARD;
	if (damage)
		ftt_abort(FTT_STATE_OVERFLOW, 0);
	if (code)
		ftt_fail(code);
	drain(processor);
	self->state = FTT_STATE_IDLE;
}

/* An idle processor has nothing to stop, and BRISC launches nothing once asked to. */
void serve_launches(u32 processor)
{
	u32 launch = 0, nr_args = 0;

	for (;;) {
		await(signals->launch != launch);
		launch = signals->launch;
		if (launch & SIGNAL_PROCESSOR(processor))
			run_kernel(processor, signal_command(launch), &nr_args);
		else if (!signal_command(launch) && processor >= FTT_TRISC0)
			take_orders(processor);
		/* Also after sitting one out, or the serial could wrap around to an old value. */
		self->done = launch;
	}
}

/*
 * Fills the slabs from a user's program. Its first @cached_bytes are at @at in this core's cache,
 * and the others as far into its circular buffers.
 */
void install_program(u32 at, u32 cached_bytes)
{
	const struct ftt_program_info *info = (void *)(cached_bytes ? at : FTT_L1_CB_ARENA);
	u32 own = ftt_core->coord;

	ftt_niu_issue(FTT_NOC, FTT_NOC_WRITE, FTT_ID_WRITE, own, FTT_L1_PROGRAM, (u32)info,
		      sizeof(*info));
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		const struct ftt_image_info *image = &info->image[processor];
		u32 copy = image->offset < cached_bytes ? at : FTT_L1_CB_ARENA;

		if (image->bytes)
			ftt_niu_issue(FTT_NOC, FTT_NOC_WRITE, FTT_ID_WRITE, own, FTT_L1_SLAB(processor),
				      copy + image->offset, image->bytes);
	}
	ftt_write_wait();
}

void flush_log(void)
{
	ftt_write(ftt_arg_buffer(ftt_core->log), ftt_core_index() * LOGS_BYTES, FTT_L1_LOG(0),
		  LOGS_BYTES);
	ftt_write_wait();
}

ftt_inline bool is_done(u32 processor, u32 launch)
{
	return !(launch & SIGNAL_PROCESSOR(processor)) ||
	       ftt_core->processor[processor].done == launch;
}

ftt_inline void open_cbs(const struct ftt_cb_state *from, u32 count)
{
	const struct ftt_cb_state *end = from + count;

	/* The loads overlap with the stores that need none. */
	for (volatile struct ftt_cb_state *to = (void *)FTT_L1_CBS; from != end; from++, to++) {
		const u32 address = from->address, bytes_pages = from->bytes_pages;

		to->pushed = 0;
		to->popped = 0;
		to->address = address;
		to->bytes_pages = bytes_pages;
	}
}

/* Returns the launch. */
ftt_inline u32 start_op(struct core *core, const struct ftt_command *command)
{
	u32 launch = (core->serial += SIGNAL_SERIAL) | (u32)command |
		     command->processors * SIGNAL_PROCESSOR(0);
	const u32 op = command->op, program_id = command->program_id, log = command->log;
	const u32 semaphores = command->semaphores, cbs = command->cbs, nr_cbs = command->nr_cbs;

	ftt_loads_overlap();
	if (__builtin_expect(program_id != core->program_id, 0)) {
		if (command->cached)
			install_program(switch_of(command)->now.at, UINT32_MAX);
		core->program_id = program_id;
		ftt_word(FTT_ICACHE_INVALIDATE) = (1 << FTT_PROCESSORS) - 1;
	}
	ftt_core->op = op;
	ftt_core->semaphores = semaphores;
	ftt_core->log = log;
	/* TRISC1 and TRISC2 may look at it before TRISC0 has started. */
	ftt_core->processor[FTT_TRISC0].blocks = 0;
	open_cbs((const struct ftt_cb_state *)cbs, nr_cbs);
	for (u32 processor = 0; log && processor < FTT_PROCESSORS; processor++)
		ftt_word(FTT_L1_LOG(processor)) = 0;
	signals->launch = launch;
	return launch;
}

/* The loads overlap. */
ftt_inline bool all_done(u32 launch)
{
	u32 busy = 0;

#pragma GCC unroll 4
	for (u32 processor = FTT_NCRISC; processor < FTT_PROCESSORS; processor++)
		busy |= ftt_core->processor[processor].done ^ launch;
	return !busy;
}

ftt_inline void finish_op(struct core *core, u32 launch)
{
	if (!all_done(launch)) {
#pragma GCC unroll 4
		for (u32 processor = FTT_NCRISC; processor < FTT_PROCESSORS; processor++)
			if (!is_done(processor, launch))
				wait_reading(&core->ahead, is_done(processor, launch),
					     FTT_WAIT_PROCESSOR, processor);
	}
	/* A processor that fails is done too, but has set this first. */
	ftt_fence();
	ftt_gives_up();
	if (__builtin_expect(ftt_core->log, 0)) {
		flush_log();
		ftt_core->log = 0;
	}
}

/*
 * Runs a command, and those after it for which the leader has nothing to fetch. Returns the
 * first that is left. Past the barrier, only the leader may look at the chunk.
 */
const struct ftt_command *run_ops(struct core *core, const struct ftt_command *command)
{
	bool more;

	do {
		struct ftt_command *running = (struct ftt_command *)command;
		const struct ftt_command *next = next_command(command);
		u32 ahead = command->ahead, bytes = 0, launch;

		more = command->runs_on;
		launch = start_op(core, command);
		if (launch & SIGNAL_PROCESSOR(FTT_BRISC))
			run_kernel(FTT_BRISC, command, &core->nr_args);
		if (ahead)
			bytes = ahead_aim(&core->ahead, (const struct ftt_ahead *)ahead);
		command = next;
		finish_op(core, launch);
		/* Only now is this product done with the place that the next one's weights take. */
		if (ahead)
			core->ahead.left = bytes;
		barrier(core);
		if (__builtin_expect(!!core->since, 0)) {
			running->clocks = ftt_clock() - core->since;
			core->since += running->clocks;
		}
	} while (more);
	return command;
}

static bool any_failed(void)
{
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		u32 state = ftt_core->processor[processor].state;

		if (state == FTT_STATE_FAILED || state == FTT_STATE_OVERFLOW ||
		    state == FTT_STATE_TRAPPED)
			return true;
	}
	return false;
}

/* If the host asks to stop in the middle of this, it starts again. */
static void report_stop(void)
{
	u32 launch = signals->launch;

	ftt_fence();
	if (any_failed())
		report(offsetof(struct ftt_reports, failed), 1);
	for (u32 processor = FTT_NCRISC; processor < FTT_PROCESSORS; processor++)
		await(is_done(processor, launch));
	ftt_core->stop = 0;
	if (ftt_core->log)
		flush_log();
	report(offsetof(struct ftt_reports, core[ftt_core_index()]), FTT_REPORT_STOPPED);
}

/* Where every processor ends once its kernel has failed or its group must stop. */
void abort_kernel(enum ftt_state state, u32 code)
{
	u32 processor = self - ftt_core->processor;

	if (self->state == FTT_STATE_RUNNING || self->state == FTT_STATE_DRAINING) {
		self->code = code;
		self->state = state;
	}
	ftt_core->stop = 1;
	if (processor == FTT_BRISC)
		report_stop();
	else if (processor >= FTT_TRISC0)
		tt_wait_at(FTT_TENSIX_THREAD_IDLE);
	self->done = signals->launch;
	for (;;)
		;
}
