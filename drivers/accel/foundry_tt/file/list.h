/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists: ops checked and encoded once, with everything that they use. */
#ifndef FTT_FILE_LIST_H
#define FTT_FILE_LIST_H

#include "exec/encode.h"
#include "file/group.h"
#include "mem/scrub.h"

/**
 * struct ftt_list - A list. It does not change once it is made, except for the last two fields.
 * @object: Its handle; the ops of a submit have none.
 * @group: The group that it is for.
 * @commands: What that group runs.
 * @buffers: The buffers that it holds, by the handles that they had.
 * @programs: The programs that it holds, by the handles that they had.
 * @dirty: The buffers that were not yet zeroed.
 * @nr_dirty: How many those are.
 * @queued: A job has been queued with it, so that later ones will find its buffers zeroed.
 * @last_ns: How long its latest job took.
 */
struct ftt_list {
	struct ftt_object object;
	struct ftt_group *group;
	struct ftt_commands commands;
	struct xarray buffers;
	struct xarray programs;
	struct ftt_dirty **dirty;
	u32 nr_dirty;
	bool queued;
	u64 last_ns;
};

extern const struct ftt_object_type ftt_list_type, ftt_job_list_type;

struct ftt_list *ftt_list_create(struct ftt_client *client, const struct ftt_object_type *type,
				 u32 handle, const struct drm_ftt_array *ops,
				 const struct drm_ftt_operand *times, struct ftt_reason *why);
int ftt_list_create_ioctl(struct ftt_client *client, struct drm_ftt_list_create *args,
			  struct ftt_reason *why);

#endif
