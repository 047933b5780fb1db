// SPDX-License-Identifier: GPL-2.0-only
/* The event queue: a wheel with a slot for each clock, first come first served within one. */
#include "model.h"

#define SLOTS		4096
#define WORD_BITS	64
/* About a third of a millisecond, after which the bridge gets to look for MMIO. */
#define EFFORT_LIMIT	16384

u64 now;
u32 effort;

static TAILQ_HEAD(, event) wheel[SLOTS];
static u64 occupied[SLOTS / WORD_BITS];
static u32 queued;

/* Forgets every event. Time goes on from where it is. */
void sched_init(void)
{
	for (u32 slot = 0; slot < SLOTS; slot++)
		TAILQ_INIT(&wheel[slot]);
	memset(occupied, 0, sizeof(occupied));
	queued = 0;
}

void sched_cancel(struct event *event)
{
	if (!event->queued)
		return;
	TAILQ_REMOVE(&wheel[event->slot], event, link);
	if (TAILQ_EMPTY(&wheel[event->slot]))
		occupied[event->slot / WORD_BITS] &= ~(1ULL << event->slot % WORD_BITS);
	event->queued = false;
	queued--;
}

/* An event beyond the wheel's reach waits in the last slot and is queued again from there. */
void sched_at(struct event *event, u64 time)
{
	sched_cancel(event);
	event->time = later(time, now);
	event->slot = MIN(event->time, now + SLOTS - 1) % SLOTS;
	event->queued = true;
	TAILQ_INSERT_TAIL(&wheel[event->slot], event, link);
	occupied[event->slot / WORD_BITS] |= 1ULL << event->slot % WORD_BITS;
	queued++;
}

static u64 next_occupied(void)
{
	for (u64 time = now;; time = (time | (WORD_BITS - 1)) + 1) {
		u64 ahead = occupied[time % SLOTS / WORD_BITS] >> time % WORD_BITS;

		if (ahead)
			return time + __builtin_ctzll(ahead);
	}
}

/* Stops short of @clocks when nothing is left to happen or the effort limit is reached. */
void sched_run(u32 clocks)
{
	u64 end = now + clocks;

	for (effort = 0; queued && effort < EFFORT_LIMIT; effort++) {
		struct event *event;

		now = next_occupied();
		if (now >= end) {
			now = end;
			break;
		}
		event = TAILQ_FIRST(&wheel[now % SLOTS]);
		if (event->time > now) {
			sched_at(event, event->time);
			continue;
		}
		sched_cancel(event);
		event->fire(event);
	}
}

bool sched_idle(void)
{
	return !queued;
}
