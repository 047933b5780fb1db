/* SPDX-License-Identifier: GPL-2.0-only */
/* A client's handle to a group. */
#ifndef FTT_FILE_GROUP_H
#define FTT_FILE_GROUP_H

#include "exec/partition.h"
#include "file/client.h"
#include "mem/heap.h"

/**
 * struct ftt_group - What the ABI calls a group: a partition, and the L1 that its client allocates.
 * @object: Closing the handle cancels the partition.
 * @part: Its cores and its queue.
 * @l1: The top of each core's circular-buffer arena, set aside for buffers.
 * @last_ns: How long its latest job without a list of its own took.
 */
struct ftt_group {
	struct ftt_object object;
	struct ftt_partition *part;
	struct ftt_heap l1;
	u64 last_ns;
};

extern const struct ftt_object_type ftt_group_type;

/* Offsets for mmap() below this are status pages; GEM's own start here. */
#define FTT_STATUS_PAGES	(DRM_FTT_MAX_OBJECTS + 1)

int ftt_group_create_ioctl(struct ftt_client *client, struct drm_ftt_group_create *args,
			   struct ftt_reason *why);
int ftt_group_mmap(struct ftt_client *client, struct vm_area_struct *vma);

#endif
