/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages of a host buffer, and the tables through which cores find them. */
#ifndef FTT_MEM_PAGES_H
#define FTT_MEM_PAGES_H

#include <drm/drm_gem.h>
#include <foundry_tt/kernel_abi.h>

#include "hw/dma.h"
#include "lib/reason.h"

/**
 * struct ftt_pages - Host memory, the driver's or a process's own.
 * @pages: The pages.
 * @count: How many there are.
 * @address: Where they were pinned from, which gives the buffer's start in the first.
 * @mm: The process that they are pinned from, or NULL for the driver's own.
 * @user: The user whose RLIMIT_MEMLOCK they count against, or NULL.
 * @read_only: They are pinned and mapped only for the card to read.
 * @may_repeat: The same page may be there twice, as when a file is mapped twice in a row.
 * @scanned: How many pages checks for overlap have gone through, while there was no @order.
 * @order: The pages' numbers in the order of their frames, or NULL until those checks make it.
 * @sgt: The same pages, in runs.
 * @mapping: Their bus addresses.
 * @tables: Those in a form for cores: the leaves, then the root if there are several.
 * @nr_tables: How many tables there are; none if the bus addresses are contiguous.
 */
struct ftt_pages {
	struct page **pages;
	unsigned long count;
	u64 address;
	struct mm_struct *mm;
	struct user_struct *user;
	bool read_only;
	bool may_repeat;
	atomic_long_t scanned;
	u32 *order;
	struct sg_table sgt;
	struct ftt_dma mapping;
	struct ftt_dma *tables;
	u32 nr_tables;
};

u64 ftt_pages_overhead(unsigned long count);
int ftt_pages_alloc(struct ftt_pages *pages, struct drm_gem_object *gem, struct ftt_reason *why);
int ftt_pages_pin(struct ftt_pages *pages, u64 address, u64 bytes, struct ftt_reason *why);
int ftt_pages_map(struct ftt_pages *pages, struct ftt_hw *hw, struct ftt_buffer *place,
		  struct ftt_reason *why);
void ftt_pages_unmap(struct ftt_pages *pages);
void ftt_pages_release(struct ftt_pages *pages, struct drm_gem_object *gem);

#endif
