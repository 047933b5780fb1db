/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The protocol between the driver and the dispatcher, the program that serves in-kernel
 * clients. It is launched as its group's first job, and takes every later slot as a call.
 */
#ifndef FOUNDRY_TT_DISPATCH_H
#define FOUNDRY_TT_DISPATCH_H

#include <foundry_tt/l1.h>

/* Overlays are the sections .overlay1 and up. They take turns in a slab that has no kernel. */
#define FTT_OVERLAYS		8
#define FTT_L1_OVERLAY		FTT_L1_SLAB(FTT_NCRISC)
#define FTT_OVERLAY_BYTES	FTT_SLAB_BYTES

#ifndef __ASSEMBLER__
#include <foundry_tt/calls.h>
#include <foundry_tt/queue.h>

#define FTT_INPUT_BUFFERS	2

/* The dispatcher's arguments: bus addresses. */
struct ftt_dispatch_args {
	u64 results;			/* a struct ftt_call_result for each slot of the ring */
	u64 overlay[FTT_OVERLAYS];
};

/* What a call puts in the place of a struct ftt_slot. Host and card are both little-endian. */
struct ftt_call_slot {
	u64 input;
	u64 output;
	u32 op:7;
	u32 first:1;			/* of its item's calls */
	u32 input_units:11;		/* of FTT_CALL_INPUT_ALIGN */
	u32 output_units:13;		/* of FTT_CALL_OUTPUT_ALIGN */
	u32 params[FTT_CALL_PARAMS];
};

enum ftt_call_status {
	FTT_CALL_UNANSWERED,
	FTT_CALL_DONE,
	FTT_CALL_UNKNOWN,		/* the table has no such operation */
	FTT_CALL_REFUSED,		/* its function does not take these lengths or parameters */
};

/* The core writes one for every call but a NOP. */
struct ftt_call_result {
	u32 status;			/* an enum ftt_call_status */
	u32 value;
};

_Static_assert(sizeof(struct ftt_dispatch_args) <= FTT_ARGS_BYTES, "arguments");
_Static_assert(sizeof(struct ftt_call_slot) == FTT_SLOT_BYTES, "slot");
_Static_assert(FTT_CALL_OPS <= 1 << 7 && FTT_CALL_MAX_BYTES / FTT_CALL_INPUT_ALIGN < 1 << 11 &&
	       FTT_CALL_MAX_BYTES / FTT_CALL_OUTPUT_ALIGN < 1 << 13, "the slot's fields");
_Static_assert(FTT_RING_SLOTS >= 2 * FTT_INPUT_BUFFERS, "the host fills slots while others are read");

#endif
#endif
