// SPDX-License-Identifier: GPL-2.0-only
/* A thread's front end, which expands MOP and REPLAY into the instructions that they stand for. */
#include "tile.h"

#define MOP_TEMPLATE_1		(MOP << 24 | BIT(23))
#define MOP_COUNT		MASK(6, 0)
#define REPLAY_LOAD		BIT(0)
#define REPLAY_EXECUTE		BIT(1)
#define REPLAY_COUNT		MASK(9, 4)
#define REPLAY_START		MASK(18, 14)
#define REPLAY_KNOWN		(OPCODE | REPLAY_LOAD | REPLAY_EXECUTE | REPLAY_COUNT | \
				 REPLAY_START)

/* What fits between the MOP expander and the wait gate. */
#define EXPANDED_ENTRIES	10

enum { OUTER, INNER, START, END0, END1, LOOP0, LOOP1, LAST_OF_ALL, LAST_OF_INNER };

static bool is_nop(u32 word)
{
	return field(word, OPCODE) == NOP;
}

static void unblock_pushers(struct thread *thread)
{
	core_unblock(thread->trisc);
	core_unblock(&thread->coproc->tile->core[BRISC]);
}

static void end_mop(struct thread *thread)
{
	thread->mop.active = false;
	thread->mops--;
	/* Only the queue behind a REPLAY hides the clock that the expander then takes. */
	thread->time += !thread->mop.replayed;
	unblock_pushers(thread);
}

/* An outer loop's steps are its start, the inner loop and its two ends, less those that are NOP. */
static u32 next_of_mop(struct thread *thread)
{
	const u32 *word = thread->mop_word;
	bool alternates = !is_nop(word[LOOP1]);
	bool last_outer = thread->mop.outer + 1 >= field(word[OUTER], MOP_COUNT);
	u32 inner = field(word[INNER], MOP_COUNT) << alternates;
	u32 ends = is_nop(word[END0]) ? 0 : is_nop(word[END1]) ? 1 : 2;
	u32 step = thread->mop.step ?: is_nop(word[START]);

	thread->mop.step = step + 1;
	if (step >= inner + ends) {
		thread->mop.step = 0;
		thread->mop.outer++;
		if (last_outer)
			end_mop(thread);
	}
	if (!step)
		return word[START];
	if (step > inner)
		return word[step == inner + 1 ? END0 : END1];
	if (step == inner)
		return word[last_outer ? LAST_OF_ALL : LAST_OF_INNER];
	return word[alternates && !(step % 2) ? LOOP1 : LOOP0];
}

static void start_mop(struct thread *thread, u32 word)
{
	thread->mop = (typeof(thread->mop)){ .active = true };
	if (word == MOP_TEMPLATE_1 && field(thread->mop_word[OUTER], MOP_COUNT) &&
	    field(thread->mop_word[INNER], MOP_COUNT))
		return;
	hazard(&thread->origin, "MOP %#010x is not template 1, or has a count of zero", word);
	end_mop(thread);
}

static bool next_from_mop_expander(struct thread *thread, u32 *word)
{
	while (!thread->mop.active) {
		const typeof(*thread->fifo) *entry = &thread->fifo[thread->popped % FIFO_ENTRIES];

		if (thread->popped == thread->pushed)
			return false;
		thread->popped++;
		thread->origin = entry->origin;
		unblock_pushers(thread);
		*word = entry->word;
		if (field(*word, OPCODE) != MOP)
			return true;
		start_mop(thread, *word);
	}
	*word = next_of_mop(thread);
	return true;
}

/*
 * The thread's processor is being reset. That empties the MOP expander and the queue before it,
 * but what has passed them still runs, and no longer answers to any kernel.
 */
void expand_abandon(struct thread *thread)
{
	u32 words[EXPANDED_ENTRIES], count = 0;

	while (count < EXPANDED_ENTRIES && next_from_mop_expander(thread, &words[count]))
		count++;
	thread->origin.abandoned = true;
	thread->mop.active = false;
	thread->mops = 0;
	thread->popped = 0;
	for (thread->pushed = 0; thread->pushed < count; thread->pushed++) {
		thread->fifo[thread->pushed].word = words[thread->pushed];
		thread->fifo[thread->pushed].origin = thread->origin;
	}
}

/* How many of the instructions after @word are recorded without being executed. */
u32 expand_recorded_count(u32 word)
{
	if (field(word, OPCODE) != REPLAY || (word & (REPLAY_LOAD | REPLAY_EXECUTE)) != REPLAY_LOAD)
		return 0;
	return field(word, REPLAY_COUNT);
}

static void start_replay(struct thread *thread, u32 word)
{
	u32 count = field(word, REPLAY_COUNT);

	if (word & ~REPLAY_KNOWN || !count || count > REPLAY_ENTRIES) {
		hazard(&thread->origin, "REPLAY %#010x does not fit the replay buffer", word);
		return;
	}
	thread->mop.replayed = true;
	thread->replay.index = field(word, REPLAY_START);
	thread->replay.left = count;
	thread->replay.mode = !(word & REPLAY_LOAD) ? REPLAY_PLAY :
			      word & REPLAY_EXECUTE ? REPLAY_RECORD_AND_PLAY : REPLAY_RECORD;
}

static u32 *next_replay_entry(struct thread *thread)
{
	thread->replay.left--;
	return &thread->replay.buffer[thread->replay.index++ % REPLAY_ENTRIES];
}

/* Leaves the next instruction in @thread->held, or returns false if there is none. */
bool expand_next(struct thread *thread)
{
	u32 *word = &thread->held;

	while (!thread->replay.left || thread->replay.mode != REPLAY_PLAY) {
		if (!next_from_mop_expander(thread, word))
			return false;
		if (thread->replay.left) {
			*next_replay_entry(thread) = *word;
			if (thread->replay.mode == REPLAY_RECORD_AND_PLAY)
				return true;
			thread->time++;
		} else if (field(*word, OPCODE) == REPLAY) {
			start_replay(thread, *word);
		} else {
			return true;
		}
	}
	*word = *next_replay_entry(thread);
	return true;
}
