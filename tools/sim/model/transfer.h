/* SPDX-License-Identifier: GPL-2.0-only */
/* A command on its way, from the NIU that took it to the memory at its far end and back. */
#ifndef MODEL_TRANSFER_H
#define MODEL_TRANSFER_H

#include "router.h"

/* When a memory deals with the first and with the last byte of a transfer. */
struct period {
	u64 first, last;
};

struct transfer {
	LIST_ENTRY(transfer) link;
	struct event event;
	void (*step)(struct transfer *transfer);
	/* The last of a read's data has left the far NIU. */
	struct event answered;
	/* What the NIU sent: itself, unless it is a branch of a multicast. */
	struct transfer *root;
	u32 branches;
	struct request request;
	/* First the request, then the response. */
	struct packet packet;
	/* How far a branch of a multicast has come. */
	struct place at;
	u32 flits_arrived;	/* of a write to DRAM */
	struct period host;	/* of a write to the host */
	u64 issued;
};

/* noc.c */

struct transfer *transfer_branch(const struct transfer *like);
void transfer_then(struct transfer *t, void (*step)(struct transfer *transfer), u64 time);
void transfer_accept(struct transfer *t);
void transfer_land_in_l1(struct transfer *t, u64 last_flit);
void transfer_finish(struct transfer *t);

/* multicast.c */

void multicast_reset(void);
void multicast_send(struct transfer *t);

/* gddr.c and hostlink.c: when far memory does its part of what reaches it now. */

/* Memories are booked in fractions of a clock. */
#define TICKS_PER_CLOCK 1024ULL

void gddr_reset(void);
struct period gddr_read(u32 bank, u64 address, u32 bytes);
u64 gddr_write(u32 bank, u64 address, u32 bytes);

void hostlink_reset(void);
struct period hostlink_read(u32 bytes);
struct period hostlink_write(u32 bytes);

#endif
