// SPDX-License-Identifier: GPL-2.0-only
/* Takes cores, runs an op on them as job_options says, and puts a failure into words. */
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "../../lib/op.h"
#include "ftt.h"

#define PATIENCE_MS	1000

/* The clock that the driver asks for while a group exists. A hot card may run slower. */
#define BUSY_MHZ	1350

/* Exits with libtt's reason if a call failed. */
void check(int err, const char *what)
{
	if (err < 0)
		die("cannot %s: %s", what, tt_error());
}

static void make_group(int fd, struct tt_group *group, u32 cores, u32 flags)
{
	int err = tt_group_create(fd, group, cores, 0, flags);

	if (err == -EBUSY) {
		u32 needed = flags & DRM_FTT_GROUP_UP_TO ? 1 : cores;

		say("waiting for %u core%s; %u free%s", needed, needed == 1 ? "" : "s",
		    group->free_cores,
		    group->free_cores < needed ? "" :
		    ", but not as a rectangle that others can spare");
		err = tt_group_create(fd, group, cores, 0, flags | DRM_FTT_GROUP_WAIT);
	}
	check(err, "get cores");
}

/* Takes the cores that the user asked for, or else @cores, waiting its turn if it must. */
void lease_cores(int fd, struct tt_group *group, u32 cores)
{
	make_group(fd, group, job_options.cores ?: cores, 0);
}

/* Likewise, but unless the user says, fewer than @most will do. */
void lease_most_cores(int fd, struct tt_group *group, u32 most)
{
	struct drm_ftt_device_info info;

	check(tt_query(fd, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)), "query the card");
	for (u32 cores = min(most, info.free_cores); !job_options.cores && cores > 1; cores /= 2)
		if (!tt_group_create(fd, group, cores, 0, 0))
			return;
	lease_cores(fd, group, 1);
}

/* The same for built-in ops, which share cores. */
void lease_shared_cores(int fd, struct tt_group *group, u32 most)
{
	make_group(fd, group, job_options.cores ?: most,
		   DRM_FTT_GROUP_SHARED | (job_options.cores ? 0 : DRM_FTT_GROUP_UP_TO));
}

/* Waits for a job, and says so once if it has had to wait long for its turn. */
static int await_job(const struct tt_group *group, u64 seqno, struct drm_ftt_fault *fault)
{
	int err;

	do
		err = tt_wait(group, seqno, tt_deadline(PATIENCE_MS), fault);
	while (err == -ETIME && !group->status->waiting);
	if (err != -ETIME)
		return err;
	say("waiting for a turn on %u cores, which other jobs are using; 'ftt top' shows whose",
	    group->status->cores);
	return tt_wait(group, seqno, TT_FOREVER, fault);
}

/* Runs ops that only move data, and exits if they fail. */
void transfer(const struct tt_group *group, struct drm_ftt_array ops, const char *what)
{
	uint64_t seqno;

	check(tt_submit_ops(group, ops, NULL, &seqno) ?: await_job(group, seqno, NULL), what);
}

/* The driver's own sentence says what the code of a built-in op means. */
static char *describe(const struct tt_group *group, const struct drm_ftt_op *op,
		      const struct drm_ftt_fault *fault)
{
	struct stat node;

	if (fault->cause == DRM_FTT_CAUSE_TIMEOUT)
		return format("%s; 'sudo ftt dump' says more", tt_error());
	if (fault->cause != DRM_FTT_CAUSE_KERNEL || op->type != DRM_FTT_OP_RUN ||
	    fstat(group->fd, &node))
		return format("%s", tt_error());
	return format("accel%u: the kernel returned %u (%#x) on core %u, %s", minor(node.st_rdev),
		      fault->code, fault->code, fault->core, ftt_processor_name(fault->processor));
}

/* Returns NULL once every repeat has succeeded, or else an allocated sentence. */
char *run_op(const struct tt_group *group, const struct drm_ftt_op *op)
{
	const struct tt_options options = { .timeout_ms = job_options.timeout_ms };
	struct drm_ftt_fault fault;
	struct tt_buffer clocks;
	uint64_t last = 0;
	uint32_t list;
	int err;

	if (job_options.timed)
		err = tt_buffer_create(group->fd, &clocks, sizeof(u64), DRM_FTT_PLACE_HOST, 0) ?:
		      tt_list_create_timed(group, TT_ARRAY(op, 1), tt_at(&clocks, 0), &list);
	else
		err = tt_list_create(group, TT_ARRAY(op, 1), &list);
	check(err, "prepare the job");
	for (u32 i = 0; i < job_options.repeat && !err; i++)
		err = tt_submit(group, list, &options, &last);

	/* A submit also fails when an earlier job has, and only a wait says how. */
	if (last && await_job(group, last, &fault))
		return describe(group, op, &fault);
	if (err)
		return format("cannot submit the job: %s", tt_error());
	if (job_options.timed)
		say("%s took %llu clocks on %u x %u cores, which is %.2f us at %u MHz",
		    ftt_op_name(op->type), *(u64 *)clocks.data, group->width, group->height,
		    (double)*(u64 *)clocks.data / BUSY_MHZ, BUSY_MHZ);
	return NULL;
}
