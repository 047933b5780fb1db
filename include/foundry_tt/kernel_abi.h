/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a running kernel finds in L1. Built kernel images depend on these layouts,
 * so fields never move and new ones take reserved space.
 */
#ifndef FOUNDRY_TT_KERNEL_ABI_H
#define FOUNDRY_TT_KERNEL_ABI_H

#include <foundry_tt/l1.h>
#include <foundry_tt/types.h>

/* The firmware starts with jumps: one to boot each processor, then two for kernels. */
#define FTT_VECTOR_BOOT(p)	(FTT_L1_FIRMWARE + 4 * (p))
#define FTT_VECTOR_ABORT	(FTT_L1_FIRMWARE + 4 * FTT_PROCESSORS)
#define FTT_VECTOR_FLUSH_LOG	(FTT_VECTOR_ABORT + 4)

/* The driver's capacity. That it equals Blackhole's own count is a coincidence. */
#define FTT_MAX_BANKS		8

#define FTT_MAX_COLUMNS		16
#define FTT_NOCS		2

#define FTT_STRIPE_BYTES	2048
#define FTT_PAGE_BYTES		4096
#define FTT_TABLE_ENTRIES	512	/* bus addresses in one page of a table */

#define FTT_TILE_DIM		32
#define FTT_TILE_BYTES		2048	/* in bf16 */

/* How the coprocessor names the tile formats. */
enum ftt_tile_format {
	FTT_TILE_FP32 = 0,
	FTT_TILE_FP16 = 1,
	FTT_TILE_BF16 = 5,
	FTT_TILE_BFP8 = 6,
	FTT_TILE_BFP4 = 7,
};

/**
 * enum ftt_buffer_kind - How a &struct ftt_buffer finds its bytes.
 * @FTT_BUFFER_BANK: From ``address`` in bank ``where``.
 * @FTT_BUFFER_INTERLEAVED: In rows of stripes, one to a bank, from ``bank_address``.
 *	Each row starts at another bank: see ftt_stripe_bank().
 * @FTT_BUFFER_L1: From ``address`` on the core at NoC coordinate ``where``.
 * @FTT_BUFFER_OWN_L1: From ``address`` on whichever core asks.
 * @FTT_BUFFER_HOST: Through ``where`` levels of tables, zero to two, at bus address ``address``.
 */
enum ftt_buffer_kind {
	FTT_BUFFER_BANK,
	FTT_BUFFER_INTERLEAVED,
	FTT_BUFFER_L1,
	FTT_BUFFER_OWN_L1,
	FTT_BUFFER_HOST,
};

/**
 * struct ftt_buffer - A place in a buffer, as the driver resolved it.
 * @kind: An &enum ftt_buffer_kind.
 * @where: As the kind says.
 * @address: As the kind says; a multiple of 64.
 * @offset: From there to the place.
 * @bytes: From the place to the buffer's end.
 * @bank_address: Where an interleaved buffer starts in each bank.
 */
struct ftt_buffer {
	u32 kind;
	u32 where;
	u64 address;
	u64 offset;
	u64 bytes;
	u32 bank_address[FTT_MAX_BANKS];
};

/* A circular buffer, at FTT_L1_CBS. Both counts are in pages and wrap at 2^32. */
struct ftt_cb_state {
	u32 address;
	u32 bytes_pages;	/* page bytes / 16, and above FTT_CB_PAGES_SHIFT the pages */
	u32 pushed;
	u32 popped;
};

#define FTT_CB_PAGES_SHIFT	17
#define FTT_CB_MAX_PAGES	32767

/* A semaphore fills the 16 bytes that an atomic acts on. The barrier's two come first. */
#define FTT_SEMAPHORE_BYTES	16
#define FTT_BARRIER_SEMAPHORES	2

/* The group, at FTT_L1_GROUP; the same on all its cores. */
struct ftt_group_info {
	u32 width;
	u32 height;
	u32 cores;
	u32 first_y;
	u32 banks;
	u32 bank_reciprocal;	/* 2^32 / banks, rounded up */
	u32 reserved[2];
	u16 column_x[FTT_MAX_COLUMNS];
	u16 bank_coord[FTT_NOCS][FTT_MAX_BANKS];
};

/* These two have the values of their counterparts in a crash dump. */
enum ftt_state {
	FTT_STATE_IDLE,
	FTT_STATE_RUNNING,
	FTT_STATE_STOPPED,
	FTT_STATE_FAILED,
	FTT_STATE_OVERFLOW,
	FTT_STATE_DRAINING,
	FTT_STATE_TRAPPED,
};

enum ftt_wait_kind {
	FTT_WAIT_NONE,
	FTT_WAIT_CB_DATA,
	FTT_WAIT_CB_SPACE,
	FTT_WAIT_NOC,
	FTT_WAIT_SEMAPHORE,
	FTT_WAIT_BARRIER,
	FTT_WAIT_COPROCESSOR,
	FTT_WAIT_PROCESSOR,
};

#define FTT_WAIT_DETAIL_SHIFT	8
#define FTT_PAGE_CACHE_LINES	4

/* One processor's words; its tp register points at them. */
struct ftt_processor {
	u32 state;		/* an enum ftt_state */
	u32 code;		/* what the kernel returned, or where it trapped */
	u32 wait;		/* an enum ftt_wait_kind, and a detail above it */
	u32 done;		/* the last launch that it finished */
	u32 blocks;		/* blocks of coprocessor work begun in this launch */
	u32 stack_limit;
	u32 flush;		/* stored and loaded to drain the store queue */
	u32 barriers;		/* passed in this launch */
	u32 page_tag[FTT_PAGE_CACHE_LINES];
	u32 noc_word[4];	/* source of one-word writes, at each alignment */
};

/* One core's words, at FTT_L1_MAILBOX. */
struct ftt_mailbox {
	u32 stop;		/* not zero: every wait gives up */
	u32 op;			/* the running op's index plus one, and above it its type */
	u32 semaphores;		/* their address */
	u32 log;		/* the address of the log's struct ftt_buffer, or zero */
	u32 index;
	u32 coord;
	u32 column;
	u32 row;
	struct ftt_processor processor[FTT_PROCESSORS];
	u32 discard;		/* receives the old value of an atomic */
	u32 ahead;		/* bytes of the next built-in product's weights asked for so far */
	u32 reserved[4];
	u32 storing[FTT_NOCS];	/* ftt_noc_store() has been used since the last multicast */
};

_Static_assert(FTT_L1_MAILBOX + offsetof(struct ftt_mailbox, processor[1]) == FTT_L1_PROCESSOR(1),
	       "the start-up code finds each processor's words");

#define FTT_OP_TYPE_SHIFT	24

/* What a processor printed, at FTT_L1_LOG(). */
struct ftt_log {
	u32 length;
	char text[FTT_LOG_BYTES - 4];
};

#endif
