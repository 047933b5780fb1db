// SPDX-License-Identifier: GPL-2.0-only
/* A thread's wait gate, which hands one instruction a clock to the units, and the semaphores. */
#include "tile.h"

#define WAIT_BLOCKS		MASK(23, 15)
#define WAIT_CONDITIONS		MASK(12, 0)
#define SEM_WHILE_ZERO		BIT(0)
#define SEM_WHILE_FULL		BIT(1)
#define SEM_SELECT		MASK(9, 2)
#define SEM_VALUE		MASK(19, 16)
#define SEM_MAX			MASK(23, 20)
#define SEM_LIMIT		15

enum {
	BLOCK_MOVERS = BIT(0),
	BLOCK_SYNC = BIT(1),
	BLOCK_PACK = BIT(2) | BLOCK_MOVERS,
	BLOCK_UNPACK = BIT(3) | BLOCK_MOVERS,
	BLOCK_SCALAR = BIT(5) | BLOCK_MOVERS,
	BLOCK_MATRIX = BIT(6),
	BLOCK_CONFIG = BIT(7),
	BLOCK_VECTOR = BIT(8),
	BLOCK_ALL = MASK(8, 0),
	/* Stands for a mask with every bit set, which alone holds back a NOP. */
	BLOCK_NOP = BIT(9),
};

static const u32 unit_conditions[UNITS] = {
	[UNIT_SCALAR] = BIT(0), [UNIT_UNPACK0] = BIT(1), [UNIT_UNPACK1] = BIT(2),
	[UNIT_PACK] = BIT(3), [UNIT_MATRIX] = BIT(4), [UNIT_VECTOR] = BIT(11),
	[UNIT_CONFIG] = BIT(12),
};

#define CONDITION_OPERAND(src)	BIT(7 + (src))
#define CONDITION_OPERANDS	MASK(8, 7)

/* Those above, and bit 10 for register stores, which the model never has outstanding. */
#define CONDITIONS_KNOWN	(MASK(4, 0) | CONDITION_OPERANDS | MASK(12, 10))

/* A lenient model drops the instruction. */
bool issue_refuse(struct thread *thread, const char *why)
{
	hazard(&thread->origin, "coprocessor instruction %#010x: %s", thread->held, why);
	return true;
}

/* The instruction keeps @unit from others until @until, and has finished at @done. */
void issue_occupy(struct thread *thread, enum unit unit, u64 until, u64 done)
{
	thread->done[unit] = later(thread->done[unit], done);
	trace_span(&thread->coproc->track[unit], "busy", thread->time, until);
}

static u64 units_done(const struct thread *thread, u32 conditions)
{
	u64 time = 0;

	for (u32 unit = 0; unit < UNITS; unit++)
		if (conditions & unit_conditions[unit])
			time = later(time, thread->done[unit]);
	return time;
}

static bool semaphores_allow(const struct coproc *coproc, u32 wait)
{
	for (u32 left = field(wait, SEM_SELECT); left; left &= left - 1) {
		u32 i = __builtin_ctz(left);

		if ((wait & SEM_WHILE_ZERO && !coproc->semaphore[i]) ||
		    (wait & SEM_WHILE_FULL && coproc->semaphore[i] >= coproc->semaphore_max[i]))
			return false;
	}
	return true;
}

/* Whether the latched wait needs something that time alone will not bring. */
static bool waits_for_others(const struct thread *thread)
{
	if (field(thread->wait, OPCODE) == SEMWAIT)
		return !semaphores_allow(thread->coproc, thread->wait);
	for (u32 src = 0; src < SRCS; src++) {
		const struct unpacker *u = &thread->coproc->unpacker[src];

		if (thread->wait & CONDITION_OPERAND(src) && !u->bank[u->in_use].valid)
			return true;
	}
	return false;
}

/* Forgets a latched wait once its conditions hold. Its block mask lifts a clock later. */
static void review_wait(struct thread *thread)
{
	u64 met = now;

	if (!thread->wait || waits_for_others(thread))
		return;
	if (field(thread->wait, OPCODE) == STALLWAIT)
		met = units_done(thread, field(thread->wait, WAIT_CONDITIONS));
	thread->blocked_until = later(thread->blocked_until, met + 1);
	if (met <= now)
		thread->wait = 0;
}

static bool passes_gate(struct thread *thread, u32 blocked_by)
{
	review_wait(thread);
	if (!(blocked_by & thread->blocked))
		return true;
	thread->stalled = thread->wait && waits_for_others(thread);
	if (thread->stalled || issue_must_wait(thread, thread->blocked_until))
		return false;
	order_finish(thread);
	return true;
}

static u32 awaited_units(u32 wait)
{
	u32 units = 0;

	for (u32 unit = 0; unit < UNITS; unit++)
		units |= wait & unit_conditions[unit] ? BIT(unit) : 0;
	return units;
}

static bool execute_wait(struct thread *thread, u32 word)
{
	u32 conditions = field(word, WAIT_CONDITIONS);

	if (field(word, OPCODE) == STALLWAIT ? !conditions || conditions & ~CONDITIONS_KNOWN :
					       !(word & (SEM_WHILE_ZERO | SEM_WHILE_FULL)))
		return issue_refuse(thread, "its conditions are not modelled");
	if (field(word, OPCODE) == STALLWAIT)
		order_await(thread, awaited_units(word));
	thread->wait = word;
	thread->blocked = field(word, WAIT_BLOCKS) ?: BLOCK_MATRIX;
	if (thread->blocked == BLOCK_ALL)
		thread->blocked |= BLOCK_NOP;
	thread->blocked_until = thread->time + 2;
	review_wait(thread);
	return true;
}

static void semaphores_changed(struct coproc *coproc)
{
	for (u32 i = 0; i < THREADS; i++)
		review_wait(&coproc->thread[i]);
	issue_retry_stalled(coproc);
	tile_changed(coproc->tile);
}

/* Silicon saturates, which loses a count. */
void semaphore_step(const struct origin *origin, struct coproc *coproc, u32 index, int step)
{
	u32 value = coproc->semaphore[index] + step;

	if (value > SEM_LIMIT) {
		hazard(origin, "semaphore %u %s", index,
		       step < 0 ? "is taken at zero" : "overflows");
		return;
	}
	coproc->semaphore[index] = value;
	semaphores_changed(coproc);
}

static bool execute_semaphore(struct thread *thread, u32 word)
{
	struct coproc *coproc = thread->coproc;
	u32 opcode = field(word, OPCODE);

	if (opcode != SEMINIT && order_uses_dst(thread))
		issue_refuse(thread, "a semaphore moves before its units finish; STALLWAIT");
	for (u32 left = field(word, SEM_SELECT); left; left &= left - 1) {
		u32 i = __builtin_ctz(left);

		if (opcode == SEMINIT) {
			coproc->semaphore[i] = field(word, SEM_VALUE);
			coproc->semaphore_max[i] = field(word, SEM_MAX);
			semaphores_changed(coproc);
		} else {
			semaphore_step(&thread->origin, coproc, i, opcode == SEMPOST ? 1 : -1);
		}
	}
	return true;
}

static bool execute_nop(struct thread *thread, u32 word)
{
	return true;
}

static const struct {
	bool (*execute)(struct thread *thread, u32 word);
	u32 blocked_by;
} instructions[256] = {
	[NOP] = { execute_nop, BLOCK_NOP },
	[MOVD2A] = { execute_move_from_dst, BLOCK_MATRIX },
	[MOVD2B] = { execute_move_from_dst, BLOCK_MATRIX },
	[MOVA2D] = { execute_mova2d, BLOCK_MATRIX },
	[ZEROACC] = { execute_zeroacc, BLOCK_MATRIX },
	[MVMUL ... ELWADD] = { execute_arithmetic, BLOCK_MATRIX },
	[ELWSUB] = { execute_arithmetic, BLOCK_MATRIX },
	[TRNSPSRCB] = { execute_trnspsrcb, BLOCK_MATRIX },
	[SETRWC] = { execute_setrwc, BLOCK_MATRIX },
	[PACR] = { execute_pacr, BLOCK_PACK },
	[UNPACR] = { execute_unpacr, BLOCK_UNPACK },
	[UNPACR_NOP] = { execute_unpacr_nop, BLOCK_UNPACK },
	[SETDMAREG] = { execute_setdmareg, BLOCK_SCALAR },
	[ADDDMAREG] = { execute_adddmareg, BLOCK_SCALAR },
	[SETADCXY] = { execute_setadc, BLOCK_MOVERS },
	[SETADCZW] = { execute_setadc, BLOCK_MOVERS },
	[SETADCXX] = { execute_setadc, BLOCK_MOVERS },
	[SFPLOAD ... SFPARECIP] = { execute_vector, BLOCK_VECTOR },
	[STALLWAIT] = { execute_wait, BLOCK_ALL },
	[SEMWAIT] = { execute_wait, BLOCK_ALL },
	[SEMINIT ... SEMGET] = { execute_semaphore, BLOCK_SYNC },
	[WRCFG] = { execute_wrcfg, BLOCK_CONFIG },
	[SETC16] = { execute_setc16, BLOCK_CONFIG },
};

bool issue_knows(u32 word)
{
	u32 opcode = field(word, OPCODE);

	return instructions[opcode].execute || opcode == MOP || opcode == REPLAY;
}

static bool try_held(struct thread *thread)
{
	const typeof(*instructions) *in = &instructions[field(thread->held, OPCODE)];

	if (!in->execute)
		return issue_refuse(thread, "unknown, in a MOP or a replay");
	return passes_gate(thread, in->blocked_by) && in->execute(thread, thread->held);
}

bool issue_is_drained(const struct thread *thread)
{
	return !thread->event.queued && !thread->stalled;
}

/* With nothing to issue, the thread stays busy until its wait is over and its units are done. */
static void drain(struct thread *thread)
{
	u64 done = units_done(thread, CONDITIONS_KNOWN);

	review_wait(thread);
	thread->stalled = waits_for_others(thread);
	if (done > now)
		sched_at(&thread->event, done);
	else
		core_unblock(thread->trisc);
}

/* Arithmetic that no other thread can affect runs ahead of the clock, while its data is cached. */
static void run(struct event *event)
{
	struct thread *thread = container_of(event, struct thread, event);

	thread->time = later(thread->time, now);
	thread->stalled = false;
	while (!thread->stalled) {
		thread->holding = thread->holding || expand_next(thread);
		if (!thread->holding) {
			drain(thread);
			return;
		}
		if (thread->time > now && !matrix_is_private(thread, thread->held)) {
			sched_at(event, thread->time);
			return;
		}
		if (try_held(thread)) {
			thread->previous = field(thread->held, OPCODE);
			thread->holding = false;
			thread->time++;
		}
	}
}

/* An instruction has been pushed. */
void issue_kick(struct thread *thread)
{
	if (!thread->holding && (!thread->event.queued || thread->event.time > now + 1))
		sched_at(&thread->event, now + 1);
}

void issue_retry_stalled(struct coproc *coproc)
{
	for (u32 i = 0; i < THREADS; i++)
		if (coproc->thread[i].stalled)
			sched_at(&coproc->thread[i].event, now);
}

void issue_init(struct thread *thread)
{
	thread->event.fire = run;
}
