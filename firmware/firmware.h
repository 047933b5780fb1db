/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the parts of the firmware share. One image serves all five processors, and keeps
 * its state on their stacks and in L1, since private RAM belongs to the kernels.
 */
#ifndef FIRMWARE_H
#define FIRMWARE_H

#include <foundry_tt/queue.h>
#include <ftt/core.h>

#include "ahead.h"
#include "ring.h"

/*
 * The kit is built for BRISC. Code that other processors run too finds its words through
 * tp, and uses none of the kit's waits.
 */
register volatile struct ftt_processor *self asm("tp");

enum phase { ROW, COLUMN, PHASES };

/* Words of the firmware's own, after the mailbox. The host zeroes both before a boot. */
struct signal_words {
	u32 go;			/* where the leader last started the group: a serial and an address */
	u32 launch;		/* BRISC's, to the other processors: the same, with their bits */
	u8 order[3];		/* BRISC's, to each TRISC during a boot; see orders.h */
	u8 last_source;		/* the one that the unpacking thread probably filled last */
	u32 unused;
	u32 arrivals[PHASES][4];	/* from the other cores of this row, and of this column */
};

#define signals		((volatile struct signal_words *)(ftt_core + 1))
#define program_info	((const struct ftt_program_info *)FTT_L1_PROGRAM)
#define chunk		((const struct ftt_chunk *)FTT_L1_CHUNK)
#define turn		((const struct ftt_turn *)FTT_L1_TURN)

#define SIGNAL_ADDRESS_BITS	13
#define SIGNAL_SERIAL		(1 << (SIGNAL_ADDRESS_BITS + FTT_PROCESSORS))
#define SIGNAL_PROCESSOR(p)	(1 << (SIGNAL_ADDRESS_BITS + (p)))

_Static_assert(sizeof(struct ftt_mailbox) % 16 == 0, "atomics need an aligned word");
_Static_assert(sizeof(struct ftt_mailbox) + sizeof(struct signal_words) <= FTT_MAILBOX_BYTES,
	       "the mailbox fits");
_Static_assert(FTT_L1_CHUNK + FTT_CHUNK_BYTES <= 1 << SIGNAL_ADDRESS_BITS, "addresses fit");

/* A signal that names no command ends a turn. */
ftt_inline const struct ftt_command *signal_command(u32 signal)
{
	return (const struct ftt_command *)(signal % (1 << SIGNAL_ADDRESS_BITS));
}

ftt_inline const struct ftt_command *next_command(const struct ftt_command *command)
{
	return (const struct ftt_command *)(u32)command->next;
}

#define await(condition) do {	\
	ftt_fence();		\
} while (!(condition))

/* The cores that this one tells when it reaches a phase of the barrier, farthest first. */
struct peers {
	u16 coord[FTT_NOCS][FTT_MAX_COLUMNS];
	u32 count[FTT_NOCS];
	u32 expected;
};

/* What BRISC remembers from one op to the next. */
struct core {
	u32 serial;		/* of the latest launch */
	u32 program_id;		/* what the instruction caches may hold */
	u32 nr_args;
	u64 since;		/* on a leader that times ops, when this one began; else zero */
	struct peers peers[PHASES];
	struct ahead ahead;
};

ftt_inline const struct ftt_switch *switch_of(const struct ftt_command *command)
{
	return (const struct ftt_switch *)(u32)command->programs;
}

/* The lines of host page tables that a mover has cached are another buffer's by now. */
ftt_inline void forget_pages(void)
{
	for (u32 i = 0; i < FTT_PAGE_CACHE_LINES; i++)
		self->page_tag[i] = 0;
}

/* barrier.c */
void barrier_init(struct core *core);
void barrier(struct core *core);

/* boot.c */
void find_place(void);
_Noreturn void entry_brisc(void);
_Noreturn void entry_worker(u32 processor);

/* health.c */
bool health_check(void);

/* launch.c */
const struct ftt_command *run_ops(struct core *core, const struct ftt_command *command);
_Noreturn void serve_launches(u32 processor);
_Noreturn void abort_kernel(enum ftt_state state, u32 code);
void install_program(u32 at, u32 cached_bytes);
void flush_log(void);

/* leader.c */
void lead(struct core *core);

/* orders.c */
void take_orders(u32 processor);

/* times.c */
void write_times(const struct ftt_command *command, const struct ftt_command *end);

/* turn.c */
void await_turn(struct core *core);
void enter_turn(struct core *core);
void relocate_chunk(void);
void leave_turn(struct core *core);

#endif
