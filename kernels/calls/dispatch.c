// SPDX-License-Identifier: GPL-2.0-only
/*
 * Serves in-kernel clients. Launched on BRISC as its group's first job, it keeps the ring from
 * then on, and runs one call after another while the next one's input arrives.
 */
#include "../../firmware/ring.h"
#include "call.h"

#define INPUT_ID(job)	(FTT_ID_USER + (job) % FTT_INPUT_BUFFERS)
#define OUTPUT_BUFFER	CALL_BUFFER(FTT_INPUT_BUFFERS)
#define RESULT_BUFFER	CALL_BUFFER(FTT_INPUT_BUFFERS + 1)

_Static_assert(FTT_CALL_MAX_BYTES <= FTT_NIU_MAX_BYTES, "an input or output is one packet");

static const u32 protocol __attribute__((__used__, __section__(".ftt_protocol"))) = FTT_PROTOCOL;

/* From the linker script. */
extern const struct call_entry calls_start[], calls_end[];
extern const u32 overlay_bytes[FTT_OVERLAYS];

static const struct call_entry *table[FTT_CALL_OPS];

struct dispatcher {
	const struct ftt_dispatch_args *args;
	u32 fetched;		/* the first job whose input has not been asked for */
	u32 overlay;		/* the one in place, or zero */
	struct call call;
};

static u32 place(u32 buffer, u64 host_address)
{
	return buffer + host_address % CALL_BUFFER_ALIGN;
}

static u32 input_place(u32 job)
{
	const struct ftt_call_slot *slot = ring_slot(job);

	return place(CALL_BUFFER(job % FTT_INPUT_BUFFERS), slot->input);
}

static void fetch_inputs(struct dispatcher *self, u32 job)
{
	for (; self->fetched - job < FTT_INPUT_BUFFERS && ring_holds(self->fetched); self->fetched++) {
		const struct ftt_call_slot *slot = ring_slot(self->fetched);

		/* The slot may have been written since this last looked at L1. */
		ftt_fence();
		if (slot->input_units)
			ftt_noc_packet(FTT_NOC_READ, INPUT_ID(self->fetched), FTT_NOC_PCIE,
				       slot->input, input_place(self->fetched),
				       slot->input_units * FTT_CALL_INPUT_ALIGN);
	}
}

static void load_overlay(struct dispatcher *self, u32 overlay)
{
	if (!overlay || overlay == self->overlay)
		return;
	ftt_noc_packet(FTT_NOC_READ, FTT_ID_READ, FTT_NOC_PCIE, self->args->overlay[overlay - 1],
		       FTT_L1_OVERLAY, overlay_bytes[overlay - 1]);
	await_fetch(FTT_ID_READ, FTT_L1_OVERLAY, overlay_bytes[overlay - 1]);
	/* The stale instructions that may follow are all resident ones. */
	ftt_word(FTT_ICACHE_INVALIDATE) = 1 << FTT_BRISC;
	self->overlay = overlay;
}

/* Each function checks the stack as it starts. The guard word catches what that cannot see. */
static enum ftt_call_status invoke(const struct call_entry *entry, struct call *call)
{
	u32 guard = ftt_self->stack_limit - sizeof(u32), intact = ftt_word(guard);
	enum ftt_call_status status = entry->function(call);

	if (ftt_word(guard) != intact)
		ftt_abort(FTT_STATE_OVERFLOW, 0);
	return status;
}

static void answer(struct dispatcher *self, u32 job, enum ftt_call_status status)
{
	u64 to = self->args->results + job % FTT_RING_SLOTS * sizeof(struct ftt_call_result);
	struct ftt_call_result *result = (void *)place(RESULT_BUFFER, to);
	const struct ftt_call_slot *slot = ring_slot(job);

	*result = (struct ftt_call_result){ status, self->call.value };
	ftt_flush_stores();
	if (status == FTT_CALL_DONE && slot->output_units)
		ftt_noc_packet(FTT_NOC_WRITE, FTT_ID_WRITE, FTT_NOC_PCIE, slot->output,
			       place(OUTPUT_BUFFER, slot->output),
			       slot->output_units * FTT_CALL_OUTPUT_ALIGN);
	ftt_noc_packet(FTT_NOC_WRITE, FTT_ID_WRITE, FTT_NOC_PCIE, to, (u32)result, sizeof(*result));
	ftt_write_wait();
}

static void serve(struct dispatcher *self, u32 job)
{
	const struct ftt_call_slot *slot = ring_slot(job);
	const struct call_entry *entry = table[slot->op];
	struct call *call = &self->call;

	/* A crash dump gives the operation's number as the op's index. */
	ftt_core->op = (ftt_core->op & -(1 << FTT_OP_TYPE_SHIFT)) + slot->op + 1;
	if (slot->first)
		call->value = 0;
	if (slot->op == FTT_CALL_NOP)
		return;
	if (entry)
		load_overlay(self, entry->overlay);
	ftt_noc_wait(INPUT_ID(job));
	call->input = (const void *)input_place(job);
	call->input_bytes = slot->input_units * FTT_CALL_INPUT_ALIGN;
	call->output = (void *)place(OUTPUT_BUFFER, slot->output);
	call->output_bytes = slot->output_units * FTT_CALL_OUTPUT_ALIGN;
	call->params = slot->params;
	call->first = slot->first;
	answer(self, job, entry ? invoke(entry, call) : FTT_CALL_UNKNOWN);
}

u32 entry(const u32 *args)
{
	struct dispatcher self = { .args = (const void *)args, .fetched = 1 };

	for (const struct call_entry *entry = calls_start; entry < calls_end; entry++)
		table[entry->op] = entry;
	ring_complete(0);
	for (u32 job = 1;; job++) {
		ftt_wait(ring_holds(job), FTT_WAIT_NONE, 0);
		ftt_gives_up();
		fetch_inputs(&self, job);
		serve(&self, job);
		ring_complete(job);
	}
}
