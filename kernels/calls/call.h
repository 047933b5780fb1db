/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What an operation for in-kernel clients is written with. A file that defines OVERLAY, from 1
 * to FTT_OVERLAYS, before it includes this has its operations fetched only when they are called.
 */
#ifndef CALL_H
#define CALL_H

#include <foundry_tt/dispatch.h>
#include <ftt/core.h>

/* Input buffers, and then the output's. Data keeps its place within 64 bytes of the host's. */
#define CALL_BUFFER_ALIGN	64
#define CALL_BUFFER(n)		(FTT_L1_CB_ARENA + (n) * (FTT_CALL_MAX_BYTES + CALL_BUFFER_ALIGN))

/**
 * struct call - What an operation's function is given.
 * @input: In L1, aligned to 16 bytes.
 * @input_bytes: Its length.
 * @output: In L1, aligned to 4 bytes. It goes to the host if the function succeeds.
 * @output_bytes: How much of it the client expects.
 * @params: The client's %FTT_CALL_PARAMS words.
 * @first: Whether this is its item's first call.
 * @value: Zero at an item's first call, kept from one to the next, and then given to the client.
 */
struct call {
	const void *input;
	u32 input_bytes;
	void *output;
	u32 output_bytes;
	const u32 *params;
	bool first;
	u32 value;
};

struct call_entry {
	u32 op;
	u32 overlay;		/* zero if it is resident */
	enum ftt_call_status (*function)(struct call *call);
};

#define STRING_(x)	#x
#define STRING(x)	STRING_(x)

/* These put a helper or a constant into the file's overlay. Variables are always resident. */
#ifdef OVERLAY
#define OVERLAY_SECTION	".overlay" STRING(OVERLAY)
#define OVERLAY_CODE	__attribute__((__section__(OVERLAY_SECTION ".text")))
#define OVERLAY_CONST	__attribute__((__section__(OVERLAY_SECTION ".rodata")))
_Static_assert(OVERLAY >= 1 && OVERLAY <= FTT_OVERLAYS, "there is no such overlay");
#else
#define OVERLAY		0
#define OVERLAY_CODE
#endif

/**
 * DEFINE_CALL() - Begin an operation's function, and enter it in the dispatch table.
 * @op: Its &enum ftt_call_op.
 *
 * The body sees ``struct call *call``. It returns %FTT_CALL_DONE, or %FTT_CALL_REFUSED to
 * complete the item with -EINVAL.
 */
#define DEFINE_CALL(op)								\
	_Static_assert(op < FTT_CALL_OPS, "the operation's number is too large");	\
	static OVERLAY_CODE enum ftt_call_status operation_##op(struct call *call);	\
	const struct call_entry entry_##op __attribute__((__section__(".calls"))) = {	\
		op, OVERLAY, operation_##op						\
	};										\
	static enum ftt_call_status operation_##op(struct call *call)

#endif
