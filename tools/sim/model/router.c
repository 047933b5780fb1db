// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves unicast packets over the two tori, by wormhole switching.
 *
 * A packet holds a virtual channel of each link from its first flit to its last, and a channel
 * has only a small buffer at the link's far end. So a packet that waits holds up every link that
 * it lies across, and in the end the NIU that sends it. Channels of one link take turns on it,
 * and their buffers come from one pool, so a few that are blocked slow the others down.
 *
 * Flits move in bursts of up to a buffer's worth, because an event for each would be too slow.
 */
#include "router.h"

/* A ring's channels are doubled, and a packet changes over at the dateline, against deadlock. */
#define CHANNEL_DATELINE	8
#define CHANNELS		16

/* A header is let in over the limit, so that a packet of 2 KiB is two bursts and not three. */
#define BURST_FLITS		(BUFFER_FLITS + 1)

/* A virtual channel, with its buffer. */
struct channel {
	struct event event;
	struct link *link;
	struct burst *head, *tail;
	/* The channel that the packet at the head holds on the next link. */
	struct channel *onward;
	/* The channel whose packet holds this one. */
	struct channel *holder;
	struct channel *next_waiting;
	u64 drained;		/* when the last flit to leave has gone */
	u32 held;		/* flits that have not begun to leave */
	u8 trickled;		/* flits of the head that have crossed to a starved channel */
	u8 number;
	bool stalled;		/* until there is room where the head goes */
};

struct link {
	u64 free;
	/* Channels of earlier links that wait for one of this link's, oldest first. */
	struct channel *waiting;
	struct place end;
	u16 occupied;		/* a bit for each channel whose buffer holds anything */
	u8 noc, kind;
	bool dateline;
	struct channel channel[CHANNELS];
};

/* What an NIU has yet to send is kept as the buffers of one more link, which have no limit. */
#define LINK_SOURCE LINK_KINDS

static struct link *links[NOCS][GRID_WIDTH][GRID_HEIGHT][LINK_KINDS + 1];
static struct burst *spare_bursts;

static void advance(struct event *event);

/* NoC 0 flows right and down, and NoC 1 left and up. */
struct place router_next(u32 noc, struct place place, enum link_kind kind)
{
	if (kind == LINK_X)
		place.x = (place.x + (noc ? GRID_WIDTH - 1 : 1)) % GRID_WIDTH;
	else if (kind == LINK_Y)
		place.y = (place.y + (noc ? GRID_HEIGHT - 1 : 1)) % GRID_HEIGHT;
	return place;
}

/* NoC 0 goes along the row first, NoC 1 along the column. */
enum link_kind router_way(u32 noc, struct place at, struct place to)
{
	if (at.y == to.y)
		return at.x == to.x ? LINK_OUT : LINK_X;
	return at.x == to.x || noc ? LINK_Y : LINK_X;
}

static struct link *make_link(u32 noc, struct place place, u32 kind)
{
	struct link *link = must_have(calloc(1, sizeof(*link)));

	link->end = router_next(noc, place, kind);
	link->noc = noc;
	link->kind = kind;
	link->dateline = abs(link->end.x - place.x) + abs(link->end.y - place.y) > 1;
	for (u32 i = 0; i < CHANNELS; i++)
		link->channel[i] = (struct channel){ .event.fire = advance, .link = link, .number = i };
	return link;
}

static struct link *link_at(u32 noc, struct place place, u32 kind)
{
	struct link **link = &links[noc][place.x][place.y][kind];

	if (!*link)
		*link = make_link(noc, place, kind);
	return *link;
}

static void recycle(struct burst *burst)
{
	burst->next = spare_bursts;
	spare_bursts = burst;
}

static struct burst *pop(struct channel *channel)
{
	struct burst *burst = channel->head;

	channel->head = burst->next;
	channel->held -= burst->flits;
	if (!channel->head)
		channel->link->occupied &= ~BIT(channel->number);
	return burst;
}

void router_reset(void)
{
	struct link **link = &links[0][0][0][0];

	for (u32 left = sizeof(links) / sizeof(*link); left; left--, link++) {
		for (u32 i = 0; *link && i < CHANNELS; i++)
			while ((*link)->channel[i].head)
				recycle(pop(&(*link)->channel[i]));
		free(*link);
		*link = NULL;
	}
}

static void push(struct channel *channel, struct burst *burst)
{
	burst->next = NULL;
	channel->held += burst->flits;
	if (channel->head) {
		channel->tail->next = burst;
	} else {
		channel->head = burst;
		channel->link->occupied |= BIT(channel->number);
		sched_at(&channel->event, later(burst->ready, channel->drained));
	}
	channel->tail = burst;
}

/* The packet's flits become ready at an even rate between the two times. A burst waits for all. */
void router_send(struct packet *packet, struct place from, u64 first_ready, u64 last_ready)
{
	struct channel *source = &link_at(packet->noc, from, LINK_SOURCE)->channel[packet->channel];
	u32 bursts = howmany(packet->flits, BURST_FLITS);

	for (u32 i = 1, sent = 0; i <= bursts; i++) {
		struct burst *burst = spare_bursts ?: must_have(calloc(1, sizeof(*burst)));
		u32 end = packet->flits * i / bursts;

		spare_bursts = burst->next;
		*burst = (struct burst){
			.packet = packet,
			.ready = first_ready + (last_ready - first_ready) * end / packet->flits,
			.flits = end - sent,
			.first = i == 1,
			.last = i == bursts,
		};
		push(source, burst);
		sent = end;
	}
}

/* Returns when the first flit goes. A lone flit slips in between those of other channels. */
static u64 book(struct link *link, u32 flits, u64 earliest)
{
	u64 start = later(earliest, link->free);

	link->free = start + flits;
	return flits == 1 ? earliest : start;
}

u64 router_book(u32 noc, struct place place, enum link_kind kind, u32 flits, u64 earliest)
{
	return book(link_at(noc, place, kind), flits, earliest);
}

/* Gives the packet at the head of @channel a channel of @link, if one that it may use is free. */
static bool acquire(struct channel *channel, struct link *link)
{
	bool straight = link->kind == channel->link->kind;
	u32 number = (straight ? channel->number : channel->number & ~CHANNEL_DATELINE) |
		     (link->dateline ? CHANNEL_DATELINE : 0);
	struct channel *onward = &link->channel[number];

	if (onward->holder && channel->head->packet->any_buddy)
		onward = &link->channel[number ^ CHANNEL_BUDDY];
	if (onward->holder)
		return false;
	onward->holder = channel;
	channel->onward = onward;
	return true;
}

static bool acquire_or_wait(struct channel *channel)
{
	const struct link *from = channel->link;
	u32 kind = from->kind == LINK_SOURCE ? LINK_IN :
		   router_way(from->noc, from->end, channel->head->packet->to);
	struct link *link = link_at(from->noc, from->end, kind);
	struct channel **last = &link->waiting;

	if (acquire(channel, link))
		return true;
	while (*last)
		last = &(*last)->next_waiting;
	*last = channel;
	channel->next_waiting = NULL;
	return false;
}

static void release(struct channel *channel, u64 time)
{
	struct link *link = channel->onward->link;

	channel->onward->holder = NULL;
	channel->onward = NULL;
	for (struct channel **at = &link->waiting; *at; at = &(*at)->next_waiting) {
		if (acquire(*at, link)) {
			sched_at(&(*at)->event, time);
			*at = (*at)->next_waiting;
			break;
		}
	}
}

static void resume(struct channel *channel)
{
	if (channel && channel->stalled) {
		channel->stalled = false;
		sched_at(&channel->event, now);
	}
}

/* The NIU at @place has room again for what it refused. */
void router_offer_again(u32 noc, struct place place)
{
	struct link *link = link_at(noc, place, LINK_OUT);

	for (u32 i = 0; i < CHANNEL_RESPONSE; i++)
		resume(&link->channel[i]);
}

/* Takes the head out of the buffer, which it begins to leave at @time. */
static struct burst *leave(struct channel *channel, u64 time)
{
	struct burst *burst = pop(channel);

	channel->drained = time + burst->flits;
	if (channel->link->kind == LINK_SOURCE && burst->last)
		channel->drained += sending_stalls(burst->packet->flits);
	if (channel->head)
		sched_at(&channel->event, later(channel->head->ready, channel->drained));
	resume(channel->holder);
	return burst;
}

static void deliver(struct channel *channel)
{
	u64 time = noc_burst_arrived(channel->head);

	if (time == REFUSED)
		channel->stalled = true;
	else
		recycle(leave(channel, time));
}

/* The flits that a channel can buffer: one of its own, and what blocked ones leave of the pool. */
static u32 share_of_pool(const struct channel *channel)
{
	const struct link *link = channel->link;
	u32 pool = POOL_FLITS;

	for (u32 left = link->occupied & ~BIT(channel->number); left; left &= left - 1) {
		const struct channel *other = &link->channel[__builtin_ctz(left)];
		bool full = other->holder && other->holder->stalled;

		if (!other->event.queued || other->trickled)
			pool -= MIN(pool, (full ? BUFFER_FLITS : MIN(other->held, BUFFER_FLITS)) - 1);
	}
	return 1 + pool;
}

/* A link carries a share for each round trip of a credit, so it takes a whole one to be kept busy. */
static bool is_trickling(struct channel *channel)
{
	u32 share = share_of_pool(channel->onward);

	if (share >= BUFFER_FLITS || channel->trickled >= channel->head->flits)
		channel->trickled = 0;
	else
		channel->trickled += share;
	return channel->trickled;
}

static void forward(struct channel *channel)
{
	struct channel *onward = channel->onward;
	u32 flits = channel->head->flits, room = BURST_FLITS - onward->held;
	struct burst *burst;
	u64 time;

	if (flits > room) {
		channel->stalled = true;
		return;
	}
	/* The last flit needs a place that has been vacated, and word of that to have come back. */
	time = later(now + room, onward->drained + CLOCKS_CREDIT) - room;
	if (time > now) {
		sched_at(&channel->event, time);
		return;
	}
	if (is_trickling(channel)) {
		sched_at(&channel->event, now + CLOCKS_HOP + CLOCKS_CREDIT);
		return;
	}
	time = book(onward->link, flits, now);
	burst = leave(channel, time);
	if (channel->link->kind == LINK_SOURCE)
		noc_burst_left(burst, time);
	burst->ready = time + (onward->link->kind <= LINK_Y ? CLOCKS_HOP : CLOCKS_NIU_LINK);
	push(onward, burst);
	if (burst->last)
		release(channel, time + flits + CLOCKS_HANDOVER);
}

/* What is caught in a wedged NoC stays where it is until the reset. */
static void advance(struct event *event)
{
	struct channel *channel = container_of(event, struct channel, event);

	if (chip.wedged)
		return;
	if (channel->link->kind == LINK_OUT)
		deliver(channel);
	else if (channel->onward || acquire_or_wait(channel))
		forward(channel);
}
