// SPDX-License-Identifier: GPL-2.0-only
/* The coprocessor as the RISC-V cores see it: instruction queues, waits and semaphores. */
#include "tile.h"

#define GPR_BASE		0xFFE00000
#define PUSH			0xFFE40000
#define PUSH_STRIDE		0x10000
#define WAIT_FOR_THREAD		0xFFE80004
#define WAIT_FOR_MOP		0xFFE80008
#define SEMAPHORE_BASE		0xFFE80020
#define CONFIG_BASE		0xFFEF0000
#define SEMAPHORE_GET		BIT(0)
#define FIFO_LIMIT		29

void coproc_init(struct coproc *coproc, struct tile *tile)
{
	static const char *const titles[TRACED_UNITS] = {
		"unpacker 0", "unpacker 1", "packer", "matrix unit", "vector unit",
	};

	coproc->tile = tile;
	for (u32 i = 0; i < THREADS; i++) {
		coproc->thread[i].coproc = coproc;
		coproc->thread[i].trisc = &tile->core[TRISC0 + i];
		issue_init(&coproc->thread[i]);
	}
	for (u32 unit = 0; unit < TRACED_UNITS; unit++)
		coproc->track[unit] = (struct track){
			.title = titles[unit], .coord = tile->coord, .row = CORES + unit,
		};
	for (u32 src = 0; src < SRCS; src++)
		unpacker_init(&coproc->unpacker[src], coproc);
	packer_init(&coproc->packer);
}

/* Left until the first instruction, so that an unused coprocessor costs the host no pages. */
void coproc_power_on(struct coproc *coproc)
{
	if (coproc->powered)
		return;
	for (u32 i = 0; i < ARRAY_SIZE(coproc->dst); i++)
		memset(coproc->dst[i].row, POWER_ON_BYTE, sizeof(coproc->dst[i].row));
	vector_power_on(&coproc->vector);
	coproc->powered = true;
}

static struct thread *own_thread(struct core *core)
{
	return core->id - TRISC0 < THREADS ? &core->tile->coproc.thread[core->id - TRISC0] : NULL;
}

static void push(struct core *core, struct thread *thread, u32 word, bool fusible)
{
	typeof(*thread->fifo) *entry = &thread->fifo[thread->pushed % FIFO_ENTRIES];

	if (!issue_knows(word)) {
		(void)core_fault(core, "unknown coprocessor instruction %#010x", word);
		return;
	}
	if (thread->pushed - thread->popped >= FIFO_LIMIT) {
		core_set_mode(core, CORE_BLOCKED, now);
		return;
	}
	if (thread->to_record && fusible)
		core_hazard(core, "a replay is recorded while instruction fusion is on");
	thread->to_record = thread->to_record ? thread->to_record - 1 : expand_recorded_count(word);
	coproc_power_on(thread->coproc);
	entry->word = word;
	entry->origin = core_origin(core);
	thread->pushed++;
	thread->mops += field(word, OPCODE) == MOP;
	thread->mops_unfinished |= thread->mops;
	issue_kick(thread);
}

void coproc_push_inline(struct core *core, u32 word)
{
	if (core->id == NCRISC)
		(void)core_fault(core, "NCRISC cannot push coprocessor instruction %#010x", word);
	else if (core->id == BRISC)
		push(core, core->tile->coproc.thread, word, false);
	else
		push(core, own_thread(core), word, !(core->state.cfg0 & CFG0_NO_FUSION));
}

/* Whether @address is one of @count words from @base, and which. */
static bool is_word_of(u32 address, u32 base, u32 count, u32 *index)
{
	*index = (address - base) / sizeof(u32);
	return *index < count;
}

/* Returns NULL for an unknown register, and may leave the core blocked. */
const u32 *coproc_read(struct core *core, u32 address)
{
	static const u32 nothing;
	struct thread *thread = own_thread(core);
	u32 index;

	if (core->id != NCRISC && is_word_of(address, CONFIG_BASE, CONFIG_WORDS, &index))
		return &core->tile->coproc.config[index];
	if (!thread)
		return NULL;
	if (is_word_of(address, GPR_BASE, GPRS, &index))
		return &thread->gpr[index];
	if (is_word_of(address, SEMAPHORE_BASE, SEMAPHORES, &index))
		return &thread->coproc->semaphore[index];
	if (address != WAIT_FOR_THREAD && address != WAIT_FOR_MOP)
		return NULL;
	poll_restart(core);
	if (address == WAIT_FOR_MOP ? thread->mops : !issue_is_drained(thread)) {
		core_set_mode(core, CORE_BLOCKED, now);
		return &nothing;
	}
	thread->mops_unfinished = false;
	if (address == WAIT_FOR_THREAD) {
		order_await(thread, MASK(UNITS - 1, 0));
		order_finish(thread);
		thread->previous = NOP;
	}
	return &nothing;
}

static bool write_from_trisc(struct core *core, struct thread *thread, u32 address, u32 value)
{
	struct origin origin = core_origin(core);
	u32 index;

	if (address == PUSH) {
		push(core, thread, value, false);
	} else if (is_word_of(address, MOP_WORDS_BASE, MOP_WORDS, &index)) {
		if (thread->mops_unfinished && thread->mop_word[index] != value)
			hazard(&origin, "a MOP word is rewritten without a wait for the expander");
		thread->mop_word[index] = value;
	} else if (is_word_of(address, SEMAPHORE_BASE, SEMAPHORES, &index)) {
		semaphore_step(&origin, thread->coproc, index, value & SEMAPHORE_GET ? -1 : 1);
	} else {
		return address == WAIT_FOR_THREAD || address == WAIT_FOR_MOP;
	}
	return true;
}

/* Returns false for an unknown register, and may leave the core blocked. */
bool coproc_write(struct core *core, u32 address, u32 value)
{
	struct coproc *coproc = &core->tile->coproc;
	u32 index;

	if (core->id == NCRISC)
		return false;
	if (is_word_of(address, CONFIG_BASE, CONFIG_WORDS, &index)) {
		config_write((struct origin[]){ core_origin(core) }, coproc, index, value);
		return true;
	}
	if (core->id != BRISC)
		return write_from_trisc(core, own_thread(core), address, value);
	index = (address - PUSH) / PUSH_STRIDE;
	if (index >= THREADS || address % PUSH_STRIDE)
		return false;
	push(core, &coproc->thread[index], value, false);
	return true;
}
