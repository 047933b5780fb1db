// SPDX-License-Identifier: GPL-2.0-only
/* Takes cores, runs an op on them as job_options says, and puts a failure into words. */
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "ftt.h"

/* Exits with libtt's reason if a call failed. */
void check(int err, const char *what)
{
	if (err < 0)
		die("cannot %s: %s", what, tt_error());
}

/* Takes the cores that the user asked for, or else @cores, waiting its turn if it must. */
void lease_cores(int fd, struct tt_group *group, u32 cores)
{
	int err;

	cores = job_options.cores ?: cores;
	err = tt_group_create(fd, group, cores, 0, 0);
	if (err == -EBUSY) {
		say("waiting for %u core%s; %u free", cores, cores == 1 ? "" : "s",
		    group->free_cores);
		err = tt_group_create(fd, group, cores, 0, DRM_FTT_GROUP_WAIT);
	}
	check(err, "get cores");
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
	uint64_t last = 0;
	uint32_t list;
	int err = 0;

	check(tt_list_create(group, TT_ARRAY(op, 1), &list), "prepare the job");
	for (u32 i = 0; i < job_options.repeat && !err; i++)
		err = tt_submit(group, list, &options, &last);

	/* A submit also fails when an earlier job has, and only a wait says how. */
	if (last && tt_wait(group, last, TT_FOREVER, &fault))
		return describe(group, op, &fault);
	return err ? format("cannot submit the job: %s", tt_error()) : NULL;
}
