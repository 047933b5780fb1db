/* SPDX-License-Identifier: MIT */
/* A kernel's view of its own core: who it is, how it waits and how it fails. */
#ifndef FTT_CORE_H
#define FTT_CORE_H

#include <foundry_tt/kernel_abi.h>
#include <foundry_tt/regs.h>
#include <ftt/log.h>

#define ftt_inline	static inline __attribute__((__always_inline__))

/* A register, or a word of L1 that something else may change. */
#define ftt_word(address)	(*(volatile u32 *)(address))

#define ftt_core	((volatile struct ftt_mailbox *)FTT_L1_MAILBOX)
#define ftt_group	((const struct ftt_group_info *)FTT_L1_GROUP)
#define ftt_self	(&ftt_core->processor[FTT_PROCESSOR])

/**
 * entry() - Where a kernel starts; you write it.
 * @args: Its 32 argument words, zero beyond those given.
 *
 * Return: Zero for success. Any other value fails the job and reaches the caller.
 */
u32 entry(const u32 *args);

/**
 * ftt_core_index() - This core's number in its group, counted row by row.
 *
 * ``ftt_group->width``, ``height`` and ``cores`` give the group's shape, and
 * ``ftt_core->column`` and ``row`` this core's place in it.
 *
 * Return: The index.
 */
ftt_inline u32 ftt_core_index(void)
{
	return ftt_core->index;
}

/**
 * ftt_core_at() - Find a core of the group on the NoC.
 * @column: Its column in the group.
 * @row: Its row.
 *
 * Return: Its coordinate.
 */
ftt_inline u32 ftt_core_at(u32 column, u32 row)
{
	return FTT_NOC_XY(ftt_group->column_x[column], ftt_group->first_y + row);
}

/**
 * ftt_core_coord() - Find a core of the group on the NoC.
 * @index: Its number in the group.
 *
 * Return: Its coordinate.
 */
ftt_inline u32 ftt_core_coord(u32 index)
{
	return ftt_core_at(index % ftt_group->width, index / ftt_group->width);
}

/**
 * ftt_clock() - Read this core's counter of clocks.
 *
 * Return: The count. Only differences mean anything.
 */
ftt_inline u64 ftt_clock(void)
{
	u32 low = ftt_word(FTT_CLOCK_LOW);

	return (u64)ftt_word(FTT_CLOCK_HIGH) << 32 | low;
}

ftt_inline u32 ftt_min(u32 a, u32 b)
{
	return a < b ? a : b;
}

/**
 * ftt_fence() - Forget what this processor has cached of L1.
 *
 * The data cache is not coherent. Every wait in this kit ends after a fence.
 */
ftt_inline void ftt_fence(void)
{
	asm volatile("fence" ::: "memory");
}

/* Keeps loads from sinking to their uses, where each would be waited for in turn. */
ftt_inline void ftt_loads_overlap(void)
{
	asm volatile("" ::: "memory");
}

/* Loads a word and uses it, so that nothing later starts before it has arrived. */
ftt_inline void ftt_consume(u32 address)
{
	u32 value;

	asm volatile("lw %0, 0(%1)\n\tandi %0, %0, 0" : "=r"(value) : "r"(address) : "memory");
}

/**
 * ftt_flush_stores() - Let the NoC and the coprocessor see what this processor stored.
 *
 * A fence does not order a store to L1 against a store to a register, but loading a
 * word that is still in the store queue drains the queue.
 */
ftt_inline void ftt_flush_stores(void)
{
	asm volatile("" ::: "memory");
	ftt_self->flush = 0;
	ftt_consume((u32)&ftt_self->flush);
}

ftt_inline _Noreturn void ftt_abort(enum ftt_state state, u32 code)
{
	((void (*)(u32, u32))FTT_VECTOR_ABORT)(state, code);
	__builtin_unreachable();
}

/**
 * ftt_fail() - Fail the job from anywhere, as if entry() had returned.
 * @code: What the caller is told; not zero.
 */
ftt_inline _Noreturn void ftt_fail(u32 code)
{
	ftt_abort(FTT_STATE_FAILED, code);
}

/* Ends a kernel that was asked to stop, and tells a crash dump where it was. */
ftt_inline _Noreturn void ftt_stop_here(void)
{
	u32 address;

	asm volatile("auipc %0, 0" : "=r"(address));
	ftt_abort(FTT_STATE_STOPPED, address);
}

/* Ends the kernel if it must stop, unless it has a block of coprocessor work to finish. */
ftt_inline bool ftt_gives_up(void)
{
	if (!ftt_core->stop)
		return false;
	if (!ftt_self->blocks)
		ftt_stop_here();
	return true;
}

ftt_inline bool ftt_keeps_waiting(u32 why)
{
	u32 said = ftt_self->wait, stop = ftt_core->stop;

	if (said != why)
		ftt_self->wait = why;
	return !stop || !ftt_gives_up();
}

/**
 * ftt_wait() - Poll until a condition holds, or end the kernel if the job is stopped.
 * @condition: Evaluated after a fence each time.
 * @kind: An enum ftt_wait_kind, for a crash dump.
 * @detail: Likewise.
 */
#define ftt_wait(condition, kind, detail) do {					\
	do {									\
		ftt_fence();							\
	} while (!(condition) && ftt_keeps_waiting((kind) | (detail) << FTT_WAIT_DETAIL_SHIFT)); \
	ftt_self->wait = FTT_WAIT_NONE;						\
} while (0)

void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);

#endif
