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

static char *describe(const struct tt_group *group, const struct drm_ftt_fault *fault)
{
	const char *processor = ftt_processor_name(fault->processor);
	struct stat node = {};

	fstat(group->fd, &node);
	switch (fault->cause) {
	case DRM_FTT_CAUSE_KERNEL:
		return format("accel%u: the kernel returned %u (%#x) on core %u, %s",
			      minor(node.st_rdev), fault->code, fault->code, fault->core, processor);
	case DRM_FTT_CAUSE_TIMEOUT:
		return format("%s; 'sudo ftt dump' says more", tt_error());
	default:
		return format("%s", tt_error());
	}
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
		return describe(group, &fault);
	return err ? format("cannot submit the job: %s", tt_error()) : NULL;
}
