// SPDX-License-Identifier: GPL-2.0-only
/*
 * The recovery ladder. A group's cores are asked to stop; they are reset and booted again,
 * which quarantines any that fail the health check; and if the chip does not answer, it is
 * reset. Only then do the group's jobs end and their memory become free.
 */
#include <linux/pid.h>

#include "exec/dump.h"
#include "exec/recover.h"
#include "exec/trace.h"
#include "hw/arc.h"
#include "hw/boot.h"
#include "lib/place.h"
#include "params.h"

/**
 * ftt_fault_explain() - Say how a group failed.
 * @group: Its fault is final.
 * @why: The sentence, and the op at fault.
 *
 * Return: The group's negative errno.
 */
int ftt_fault_explain(const struct ftt_group *group, struct ftt_reason *why)
{
	static const char * const plain[] = {
		[DRM_FTT_CAUSE_PROTOCOL] = "the card reported something impossible",
		[DRM_FTT_CAUSE_CANCELLED] = "the group was destroyed, or work that it followed failed",
		[DRM_FTT_CAUSE_RESET] = "the chip was reset",
		[DRM_FTT_CAUSE_REMOVED] = "the card was removed",
	};
	const struct drm_ftt_fault *fault = &group->fault;
	const char *processor = ftt_processor_name(fault->processor);
	int err = ftt_cause_errno(fault->cause);

	why->op = fault->op;
	switch (fault->cause) {
	case DRM_FTT_CAUSE_TIMEOUT:
		return ftt_refuse(why, err, "job %llu timed out on core %u, %s", fault->seqno,
				  fault->core, processor);
	case DRM_FTT_CAUSE_KERNEL:
		return ftt_refuse(why, err, "the kernel on core %u, %s, returned %u (%#x)",
				  fault->core, processor, fault->code, fault->code);
	case DRM_FTT_CAUSE_STACK:
		return ftt_refuse(why, err, "the kernel on core %u, %s, overflowed its stack",
				  fault->core, processor);
	default:
		return ftt_refuse(why, err, "%s", plain[fault->cause]);
	}
}

/* Whether the cores themselves are why the group failed. */
static bool is_crash(u32 cause)
{
	return cause != DRM_FTT_CAUSE_CANCELLED && cause != DRM_FTT_CAUSE_RESET &&
	       cause != DRM_FTT_CAUSE_REMOVED;
}

static void ask_to_stop(struct ftt_group *group)
{
	struct ftt_dump *dump = is_crash(group->fault.cause) ? ftt_dump_take(group) : NULL;

	for (u32 core = 0; core < ftt_group_cores(group); core++)
		ftt_core_ask_to_stop(&group->fdev->hw, ftt_group_xy(group, core));
	ftt_group_await(group, BIT(FTT_REPORT_STOPPED), ftt_stop_timeout_ms);
	if (!dump)
		return;
	ftt_dump_update(dump, group);
	ftt_dump_blame(dump, &group->fault);
	ftt_dump_publish(dump, group);
}

/* Returns false if the cores may still be running. */
static bool stop_cores(struct ftt_group *group)
{
	struct ftt_device *fdev = group->fdev;
	struct ftt_hw *hw = &fdev->hw;

	guard(rwsem_read)(&fdev->reset_lock);
	if (group->epoch != fdev->epoch)
		return true;
	if (is_crash(group->fault.cause) || group->queue.completed != group->queue.rung) {
		if (!ftt_arc_alive(hw))
			return false;
		ask_to_stop(group);
		if (ftt_cores_hold(hw, &group->rect) || ftt_group_boot(group, true) == -EIO)
			return false;
	}
	return !ftt_cores_hold(hw, &group->rect);
}

/* A timeout that took a chip reset to end is still told as a timeout. */
static void announce(struct ftt_group *group)
{
	static const enum foundry_tt_cause causes[] = {
		[DRM_FTT_CAUSE_TIMEOUT] = FOUNDRY_TT_CAUSE_TIMEOUT,
		[DRM_FTT_CAUSE_KERNEL] = FOUNDRY_TT_CAUSE_KERNEL,
		[DRM_FTT_CAUSE_STACK] = FOUNDRY_TT_CAUSE_STACK,
		[DRM_FTT_CAUSE_PROTOCOL] = FOUNDRY_TT_CAUSE_PROTOCOL,
		[DRM_FTT_CAUSE_RESET] = FOUNDRY_TT_CAUSE_RESET,
		[DRM_FTT_CAUSE_REMOVED] = FOUNDRY_TT_CAUSE_REMOVED,
	};
	const struct drm_ftt_fault *fault = &group->fault;
	bool crash = is_crash(fault->cause);
	u32 cause = !crash && group->queue.cause == DRM_FTT_CAUSE_TIMEOUT ? DRM_FTT_CAUSE_TIMEOUT :
									    fault->cause;
	struct ftt_reason why;

	if (!crash && (!causes[cause] || group->queue.completed == group->queue.submitted))
		return;
	ftt_fault_explain(group, &why);
	if (crash)
		dev_info_ratelimited(group->fdev->drm.dev, "%*pE[%d]: %s\n",
				     (int)strlen(group->owner.comm), group->owner.comm,
				     pid_nr(group->owner.pid), why.text);
	group->fdev->notify(group->fdev, &(struct ftt_event){
		.type = cause == DRM_FTT_CAUSE_TIMEOUT ? FOUNDRY_TT_EVENT_TIMEOUT :
							 FOUNDRY_TT_EVENT_FAILURE,
		.cause = causes[cause],
		.owner = &group->owner,
		.job = fault->seqno,
		.has_core = crash && cause != DRM_FTT_CAUSE_PROTOCOL,
		.x = ftt_group_x(group, fault->core),
		.y = ftt_group_y(group, fault->core),
		.message = why.text,
	});
}

/* The work that follows every queue's failure. */
void ftt_recover(struct work_struct *work)
{
	struct ftt_group *group = container_of(work, struct ftt_group, recovery);
	struct drm_ftt_fault *fault = &group->fault;
	struct ftt_device *fdev = group->fdev;

	fault->seqno = group->queue.completed + 1;
	fault->cause = group->queue.cause;
	fault->op = DRM_FTT_NO_OP;
	trace_ftt_recover_begin(group, fault->seqno, fault->cause);
	if (!stop_cores(group)) {
		ftt_request_reset(fdev, group->epoch);
		fault->cause = DRM_FTT_CAUSE_RESET;
	}
	if (fault->cause == DRM_FTT_CAUSE_RESET && READ_ONCE(fdev->down) == -ENODEV)
		fault->cause = DRM_FTT_CAUSE_REMOVED;
	trace_ftt_recover_end(group, fault->seqno, fault->cause);
	announce(group);
	ftt_group_release_cores(group);
	ftt_queue_end(&group->queue, fault->cause);
	ftt_group_put(group);
}
