/* SPDX-License-Identifier: GPL-2.0-only */
/* A client's handle to a group. */
#ifndef FTT_FILE_GROUP_H
#define FTT_FILE_GROUP_H

#include "exec/partition.h"
#include "file/client.h"

/**
 * struct ftt_group - A group, with the L1 that its client allocates from.
 * @object: Closing the handle cancels the group.
 * @part: Its cores and its queue.
 * @l1: The top of its circular-buffer arena.
 */
struct ftt_group {
	struct ftt_object object;
	struct ftt_partition *part;
	struct ftt_heap l1;
};

extern const struct ftt_object_type ftt_group_type;

/* Offsets for mmap() below this are status pages; GEM's own start here. */
#define FTT_STATUS_PAGES	(DRM_FTT_MAX_OBJECTS + 1)

int ftt_group_create_ioctl(struct ftt_client *client, struct drm_ftt_group_create *args,
			   struct ftt_reason *why);
int ftt_group_mmap(struct ftt_client *client, struct vm_area_struct *vma);

#endif
