// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts a core to sleep while it polls, without changing what it does or when.
 *
 * A core that comes back to the same state, having changed nothing outside
 * itself, repeats that lap until something it read changes. Then it is moved
 * forward by whole laps and runs the rest of the last one on the old values.
 */
#include "tile.h"

/* The most backward jumps in one lap. */
#define MAX_PATIENCE	64
/* The first lap trains the branch predictor, so the second is the one timed. */
#define LAPS_TO_SLEEP	2

/* Every read of something shared comes through here. Returns where to take the value from. */
const void *poll_read(struct core *core, const void *where, u32 size)
{
	struct poll *poll = &core->poll;

	if (core->time < now) {
		for (u32 i = 0; i < poll->watches; i++)
			if (poll->watch[i].where == where)
				return poll->watch[i].seen;
	} else if (poll->valid && poll->watches == WATCHES) {
		poll->valid = false;
	} else if (poll->valid) {
		struct watch *watch = &poll->watch[poll->watches++];

		watch->where = where;
		watch->size = size;
		memcpy(watch->seen, where, size);
	}
	return where;
}

bool poll_is_disturbed(const struct core *core)
{
	const struct watch *watch = core->poll.watch;

	for (u32 left = core->poll.watches; left; left--, watch++)
		if (watch->size == LINE_BYTES ? memcmp(watch->where, watch->seen, LINE_BYTES) :
						*(const u32 *)watch->where != watch->seen[0])
			return true;
	return false;
}

static void start_lap(struct core *core)
{
	core->poll.lap_since = core->time;
	core->poll.jumps = 0;
	core->poll.watches = 0;
}

void poll_jumped_back(struct core *core)
{
	struct poll *poll = &core->poll;

	if (core->time < now)
		return;
	if (poll->valid && poll->start.pc == core->state.pc &&
	    !memcmp(&poll->start, &core->state, sizeof(poll->start))) {
		poll->period = core->time - poll->lap_since;
		if (++poll->laps >= LAPS_TO_SLEEP && !poll_is_disturbed(core))
			core_set_mode(core, CORE_POLLING, poll->since);
		else
			start_lap(core);
	} else if (!poll->valid || ++poll->jumps >= poll->patience) {
		/* Doubling the wait finds a lap of any length up to the limit. */
		if (poll->valid)
			poll->patience = MIN(2 * poll->patience, MAX_PATIENCE);
		poll->valid = true;
		poll->laps = 0;
		poll->since = core->time;
		poll->start = core->state;
		start_lap(core);
	}
}

void poll_wake(struct core *core)
{
	if (now > core->time)
		core->time = now - (now - core->time) % core->poll.period;
	poll_restart(core);
	core_set_mode(core, CORE_RUNNING, now);
}
