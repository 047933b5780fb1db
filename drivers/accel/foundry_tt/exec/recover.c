// SPDX-License-Identifier: GPL-2.0-only
/*
 * The recovery ladder. A partition's cores are asked to stop; they are reset and booted again,
 * which quarantines any that fail the health check; and if the chip does not answer, it is
 * reset. Only then do the partition's jobs end and their memory become free.
 */
#include <linux/pid.h>

#include "exec/dump.h"
#include "exec/recover.h"
#include "exec/reset.h"
#include "exec/trace.h"
#include "hw/arc.h"
#include "hw/boot.h"
#include "lib/op.h"
#include "lib/place.h"
#include "params.h"

/**
 * ftt_fault_explain() - Say how a partition failed.
 * @part: Its fault is final.
 * @why: The sentence, and the op at fault.
 *
 * Return: The partition's negative errno.
 */
int ftt_fault_explain(const struct ftt_partition *part, struct ftt_reason *why)
{
	static const char * const plain[] = {
		[DRM_FTT_CAUSE_PROTOCOL] = "the card reported something impossible",
		[DRM_FTT_CAUSE_CANCELLED] = "the group was destroyed, or work that it followed failed",
		[DRM_FTT_CAUSE_REMOVED] = "the card was removed",
		[DRM_FTT_CAUSE_EVICTED] = FTT_EVICTED,
		[DRM_FTT_CAUSE_NO_CORES] = "quarantined cores leave the group no room",
	};
	const struct drm_ftt_fault *fault = &part->fault;
	const char *processor = ftt_processor_name(fault->processor);
	int err = ftt_cause_errno(fault->cause);

	why->op = fault->op;
	switch (fault->cause) {
	case DRM_FTT_CAUSE_TIMEOUT:
		return ftt_refuse(why, err, "job %llu timed out on core %u, %s", fault->seqno,
				  fault->core, processor);
	case DRM_FTT_CAUSE_KERNEL:
		return ftt_op_explain(part->fault_op_type, fault->code, err, why) ?:
		       ftt_refuse(why, err, "the kernel on core %u, %s, returned %u (%#x)",
				  fault->core, processor, fault->code, fault->code);
	case DRM_FTT_CAUSE_TRAP:
		return ftt_refuse(why, err, "the kernel on core %u, %s, trapped at address %#x",
				  fault->core, processor, fault->code);
	case DRM_FTT_CAUSE_STACK:
		return ftt_refuse(why, err, "the kernel on core %u, %s, overflowed its stack",
				  fault->core, processor);
	case DRM_FTT_CAUSE_RESET:
		return ftt_refuse(why, err, "%s", ftt_reset_outcome(part->fdev));
	default:
		return ftt_refuse(why, err, "%s", plain[fault->cause]);
	}
}

/* Whether the cores themselves are why the partition failed. */
static bool is_crash(u32 cause)
{
	return cause != DRM_FTT_CAUSE_CANCELLED && cause != DRM_FTT_CAUSE_RESET &&
	       cause != DRM_FTT_CAUSE_REMOVED && cause != DRM_FTT_CAUSE_NO_CORES;
}

static void recover_ask_to_stop(struct ftt_partition *part)
{
	struct ftt_dump *dump = is_crash(part->fault.cause) ? ftt_dump_take(part) : NULL;
	/* In a turn, a core reports its health only when it has left. */
	u32 stopped = BIT(FTT_REPORT_STOPPED) | (part->shared ? BIT(FTT_REPORT_HEALTHY) : 0);

	for (u32 core = 0; core < ftt_partition_cores(part); core++)
		ftt_core_ask_to_stop(&part->fdev->hw, ftt_partition_xy(part, core));
	ftt_partition_await(part, stopped, ftt_stop_timeout_ms);
	if (!dump)
		return;
	ftt_dump_update(dump, part);
	part->fault_op_type = ftt_dump_blame(dump, &part->fault);
	ftt_dump_publish(dump, part);
}

/* Returns false if the cores may still be running. */
static bool recover_stop_cores(struct ftt_partition *part)
{
	struct ftt_device *fdev = part->fdev;
	struct ftt_hw *hw = &fdev->hw;
	bool busy = is_crash(part->fault.cause) || ftt_queue_was_busy(&part->queue);

	guard(rwsem_read)(&fdev->reset_lock);
	if (part->epoch != fdev->epoch || (part->shared && ftt_turn_abandon(part, &busy)))
		return true;
	if (busy) {
		if (!ftt_arc_alive(hw))
			return false;
		recover_ask_to_stop(part);
		if (ftt_cores_hold(hw, &part->rect) || ftt_partition_boot(part) == -EIO)
			return false;
	}
	return !ftt_cores_hold(hw, &part->rect);
}

/* A timeout that took a chip reset to end is still told as a timeout. */
static void recover_announce(struct ftt_partition *part)
{
	static const enum foundry_tt_cause causes[] = {
		[DRM_FTT_CAUSE_TIMEOUT] = FOUNDRY_TT_CAUSE_TIMEOUT,
		[DRM_FTT_CAUSE_KERNEL] = FOUNDRY_TT_CAUSE_KERNEL,
		[DRM_FTT_CAUSE_TRAP] = FOUNDRY_TT_CAUSE_KERNEL,
		[DRM_FTT_CAUSE_STACK] = FOUNDRY_TT_CAUSE_STACK,
		[DRM_FTT_CAUSE_PROTOCOL] = FOUNDRY_TT_CAUSE_PROTOCOL,
		[DRM_FTT_CAUSE_RESET] = FOUNDRY_TT_CAUSE_RESET,
		[DRM_FTT_CAUSE_REMOVED] = FOUNDRY_TT_CAUSE_REMOVED,
		[DRM_FTT_CAUSE_NO_CORES] = FOUNDRY_TT_CAUSE_NO_CORES,
	};
	const struct drm_ftt_fault *fault = &part->fault;
	bool crash = is_crash(fault->cause);
	u32 cause = !crash && part->queue.cause == DRM_FTT_CAUSE_TIMEOUT ? DRM_FTT_CAUSE_TIMEOUT :
									    fault->cause;
	struct ftt_reason why;

	if (!crash && (!causes[cause] || part->queue.completed == part->queue.submitted))
		return;
	ftt_fault_explain(part, &why);
	if (crash)
		dev_info_ratelimited(part->fdev->drm.dev, "%*pE[%d]: %s\n",
				     (int)strlen(part->owner.comm), part->owner.comm,
				     pid_nr(part->owner.pid), why.text);
	part->fdev->notify(part->fdev, &(struct ftt_event){
		.type = cause == DRM_FTT_CAUSE_TIMEOUT ? FOUNDRY_TT_EVENT_TIMEOUT :
							 FOUNDRY_TT_EVENT_FAILURE,
		.cause = causes[cause],
		.owner = &part->owner,
		.job = fault->seqno,
		.has_core = crash && cause != DRM_FTT_CAUSE_PROTOCOL,
		.x = ftt_partition_x(part, fault->core),
		.y = ftt_partition_y(part, fault->core),
		.message = why.text,
	});
}

/* The work that follows every queue's failure. */
void ftt_recover(struct work_struct *work)
{
	struct ftt_partition *part = container_of(work, struct ftt_partition, queue.recovery);
	struct drm_ftt_fault *fault = &part->fault;
	struct ftt_device *fdev = part->fdev;

	fault->seqno = part->queue.completed + 1;
	fault->cause = part->queue.cause;
	fault->op = DRM_FTT_NO_OP;
	trace_ftt_recover_begin(&part->queue.id, fault->seqno, fault->cause);
	if (!recover_stop_cores(part)) {
		ftt_device_await_reset(fdev);
		fault->cause = DRM_FTT_CAUSE_RESET;
	}
	if (fault->cause == DRM_FTT_CAUSE_RESET && READ_ONCE(fdev->down) == -ENODEV)
		fault->cause = DRM_FTT_CAUSE_REMOVED;
	trace_ftt_recover_end(&part->queue.id, fault->seqno, fault->cause);
	recover_announce(part);
	/* An eviction destroys groups, and has an event of its own. */
	if (fault->cause == DRM_FTT_CAUSE_CANCELLED && ftt_account_is_evicted(part->account))
		fault->cause = DRM_FTT_CAUSE_EVICTED;
	ftt_partition_release_cores(part);
	ftt_queue_end(&part->queue, fault->cause);
	ftt_partition_put(part);
}
