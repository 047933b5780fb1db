/* SPDX-License-Identifier: GPL-2.0-only */
/* How tests and benchmarks steer foundry_tt_test. Each open file is one in-kernel client. */
#ifndef FTT_TEST_CLIENT_H
#define FTT_TEST_CLIENT_H

#include <foundry_tt/calls.h>
#include <foundry_tt/types.h>
#include <linux/ioctl.h>

#define CLIENT_FILE	"/sys/kernel/debug/foundry_tt_test"

enum quirk {
	QUIRK_NONE,
	QUIRK_SOFTIRQ,		/* it is queued from there */
	QUIRK_TWICE,		/* it is queued twice in a row */
	QUIRK_REQUEUE,		/* its first completion queues it again */
	QUIRK_GATED,		/* before its last call, prepare sleeps until CLIENT_OPEN_GATE */
	QUIRK_VMALLOC,		/* its input is in such memory */
	QUIRK_NULL_OUTPUT,
	QUIRK_GIVES_UP,		/* prepare returns -ENOLINK after its calls */
	QUIRK_STALLS,		/* prepare returns -EAGAIN after its calls, again and again */
	QUIRK_TAKES_TWICE,
	QUIRK_READY_TWICE,
	QUIRK_NEVER_READY,
};

enum output { OUTPUT_UNTOUCHED, OUTPUT_SUMS, OUTPUT_OTHER };

/* All of an item's calls are alike, but each one's input follows the last in some random data. */
struct client_item {
	u32 op;
	u32 calls;
	u32 input_bytes, input_offset;
	u32 output_bytes, output_offset;
	u32 params[FTT_CALL_PARAMS];
	u32 timeout_ms;
	u32 quirk;
	/* What became of it: */
	s32 status;
	u32 value;
	u32 crc;		/* what the kernel's crc32c() makes of its inputs */
	u32 first_word;		/* of its input */
	u32 output;		/* an enum output; around the output it must be untouched */
	u32 accepted, prepares, completions;
	u32 turn;		/* how many completions of its batch came before its last */
};

struct client_batch {
	u64 items;
	u64 count;
};

struct client_state {
	u32 holds;
	u32 added, removed;	/* events since CLIENT_WATCH */
	u32 calls;		/* this and the rest are of the latest batch */
	u32 completions;
	u32 gated;
	u32 broken_promises;	/* callbacks in another thread, or ahead of an unfinished item */
};

#define CLIENT_HOLD		_IO('c', 0)	/* the argument is the card's number */
#define CLIENT_WATCH		_IO('c', 1)	/* holds the next card that appears */
#define CLIENT_QUEUE		_IOW('c', 2, struct client_batch)
#define CLIENT_COLLECT		_IO('c', 3)	/* flushes, and writes the batch's items back */
#define CLIENT_STATE		_IOR('c', 4, struct client_state)
#define CLIENT_OPEN_GATE	_IO('c', 5)

#endif
