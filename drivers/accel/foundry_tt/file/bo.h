/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffers: GEM objects in host memory, DRAM or a group's L1. */
#ifndef FTT_FILE_BO_H
#define FTT_FILE_BO_H

#include "file/group.h"
#include "mem/pages.h"
#include "mem/scrub.h"

/**
 * struct ftt_bo - A buffer.
 * @gem: Its size is rounded to pages; the real one is in @place.
 * @place: How cores find its first byte.
 * @charge: The memory that it holds, itself included.
 * @opened: It has had its one handle.
 * @dirty: What is still to be zeroed, and the epoch that it was made in.
 * @group: The group whose L1 it is in, or NULL.
 * @pages: Its host memory, or NULL.
 * @nr_blocks: How many pieces of card memory it has.
 * @blocks: One, or one in each bank.
 */
struct ftt_bo {
	struct drm_gem_object gem;
	struct ftt_buffer place;
	struct ftt_charge charge;
	bool opened;
	struct ftt_dirty dirty;
	struct ftt_group *group;
	struct ftt_pages *pages;
	u32 nr_blocks;
	struct drm_mm_node blocks[] __counted_by(nr_blocks);
};

struct ftt_bo *ftt_bo_create(struct ftt_client *client, const struct drm_ftt_bo_create *args,
			     struct ftt_reason *why);
int ftt_bo_create_ioctl(struct ftt_client *client, struct drm_ftt_bo_create *args,
			struct ftt_reason *why);
struct ftt_bo *ftt_bo_find(struct ftt_client *client, u32 handle, struct ftt_reason *why);

static inline void ftt_bo_put(struct ftt_bo *bo)
{
	drm_gem_object_put(&bo->gem);
}

#endif
