/* SPDX-License-Identifier: GPL-2.0-only */
/* Packets as the routers see them, and what the routers need from the NIUs at either end. */
#ifndef MODEL_ROUTER_H
#define MODEL_ROUTER_H

#include "noc.h"
#include "timing.h"

/* The links that leave a router, and the one that comes in from its NIU. */
enum link_kind { LINK_X, LINK_Y, LINK_OUT, LINK_IN, LINK_KINDS };

/* Above a virtual channel's buddy bit lie its two class bits. */
#define CHANNEL_BUDDY		1
#define CHANNEL_RESPONSE	6

struct packet {
	struct place to;
	u8 noc;
	u8 channel;
	bool any_buddy;		/* each router may choose either channel of the class */
	u32 flits;
};

/* A run of one packet's flits, which cross each link together. */
struct burst {
	struct burst *next;
	struct packet *packet;
	u64 ready;		/* when its first flit can go on */
	u16 flits;
	bool first, last;
};

/* The clocks that an NIU loses while it sends a packet, waiting for its memory. */
static inline u32 sending_stalls(u32 flits)
{
	return (flits + FLITS_PER_STALL / 2) / FLITS_PER_STALL;
}

/* router.c */

void router_reset(void);
void router_send(struct packet *packet, struct place from, u64 first_ready, u64 last_ready);
void router_offer_again(u32 noc, struct place place);
u64 router_book(u32 noc, struct place place, enum link_kind kind, u32 flits, u64 earliest);
struct place router_next(u32 noc, struct place place, enum link_kind kind);
enum link_kind router_way(u32 noc, struct place at, struct place to);

/* noc.c */

#define REFUSED (~0ULL)

void noc_burst_left(const struct burst *burst, u64 time);
u64 noc_burst_arrived(const struct burst *burst);

#endif
