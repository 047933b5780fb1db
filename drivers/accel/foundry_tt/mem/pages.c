// SPDX-License-Identifier: GPL-2.0-only
/* Gets or pins host pages, maps them for the card and lists their bus addresses. */
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/sizes.h>

#include "mem/pages.h"

/**
 * ftt_pages_overhead() - What it takes, at the most, to keep track of some pages.
 * @count: How many.
 *
 * Return: Bytes: for each page its pointer, its place in their order, its run and its entries in the
 * tables; and for the buffer the inode behind it and tables that are part empty.
 */
u64 ftt_pages_overhead(unsigned long count)
{
	return count * (sizeof(struct page *) + sizeof(u32) + sizeof(struct scatterlist) +
			PAGE_SIZE / FTT_PAGE_BYTES * sizeof(u64)) +
	       sizeof(struct ftt_pages) + SZ_2K + (count > 1 ? 2 * PAGE_SIZE : 0);
}

/**
 * ftt_pages_alloc() - Get zeroed pages, charged to the caller's cgroup.
 * @pages: Zeroed by the caller.
 * @gem: An object backed by shmem.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_pages_alloc(struct ftt_pages *pages, struct drm_gem_object *gem, struct ftt_reason *why)
{
	struct page **array = ERR_PTR(-ENOMEM);

	/* They stay where the card was told that they are, so not in a movable zone. */
	mapping_set_gfp_mask(gem->filp->f_mapping, GFP_HIGHUSER | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (gem->size >> PAGE_SHIFT < totalram_pages())
		array = drm_gem_get_pages(gem);
	if (IS_ERR(array))
		return ftt_refuse(why, PTR_ERR(array), "the host cannot spare %zu bytes", gem->size);
	pages->pages = array;
	pages->count = gem->size >> PAGE_SHIFT;
	return 0;
}

/* The limit is the user's, not the process's: pins belong to a file, which outlives processes. */
static int pages_charge_user(struct ftt_pages *pages, unsigned long count, struct ftt_reason *why)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK);
	struct user_struct *user = current_user();
	long pinned = atomic_long_read(&user->locked_vm);

	if (capable(CAP_IPC_LOCK))
		return 0;
	do {
		if (pinned + count > limit >> PAGE_SHIFT)
			return ftt_refuse(why, -ENOMEM,
					  "that would pin %lu bytes in all for this user, and RLIMIT_MEMLOCK is %lu",
					  (pinned + count) << PAGE_SHIFT, limit);
	} while (!atomic_long_try_cmpxchg(&user->locked_vm, &pinned, pinned + count));
	pages->user = get_uid(user);
	return 0;
}

static void pages_uncharge_user(struct ftt_pages *pages, unsigned long count)
{
	if (!pages->user)
		return;
	atomic_long_sub(count, &pages->user->locked_vm);
	free_uid(pages->user);
	pages->user = NULL;
}

static int pages_pin_all(struct page **array, u64 address, unsigned long count, bool write)
{
	for (unsigned long done = 0; done < count;) {
		int pinned = pin_user_pages_fast(address + done * PAGE_SIZE, count - done,
						 FOLL_LONGTERM | (write ? FOLL_WRITE : 0), array + done);

		if (pinned <= 0) {
			unpin_user_pages(array, done);
			return pinned ?: -EFAULT;
		}
		done += pinned;
	}
	return 0;
}

/**
 * ftt_pages_pin() - Pin the caller's own memory, within its user's RLIMIT_MEMLOCK.
 * @pages: Zeroed by the caller, except for ``read_only``.
 * @address: Its start.
 * @bytes: Its length, within the limit of a host buffer.
 * @why: The reason for a failure.
 *
 * Return: Zero, -ENOMEM or -EFAULT.
 */
int ftt_pages_pin(struct ftt_pages *pages, u64 address, u64 bytes, struct ftt_reason *why)
{
	unsigned long count = PFN_UP(offset_in_page(address) + bytes);
	struct page **array;
	int err;

	err = pages_charge_user(pages, count, why);
	if (err)
		return err;
	array = kvmalloc_array(count, sizeof(*array), GFP_KERNEL_ACCOUNT);
	if (!array) {
		err = -ENOMEM;
		goto uncharge;
	}
	err = address + bytes < address ? -EFAULT :
	      pages_pin_all(array, address & PAGE_MASK, count, !pages->read_only);
	if (err) {
		ftt_refuse(why, err, "the %llu bytes at %#llx are not %s memory that can be pinned",
			   bytes, address, pages->read_only ? "readable" : "writable");
		goto uncharge;
	}
	pages->pages = array;
	pages->count = count;
	pages->address = address;
	pages->mm = current->mm;
	mmgrab(pages->mm);
	atomic64_add(count, &pages->mm->pinned_vm);
	/* A pinned anonymous page is mapped only once. */
	for (unsigned long i = 0; i < count && !pages->may_repeat; i++)
		pages->may_repeat = !PageAnon(array[i]);
	return 0;

uncharge:
	kvfree(array);
	pages_uncharge_user(pages, count);
	return err;
}

static bool pages_are_contiguous(struct sg_table *sgt)
{
	dma_addr_t next = sg_dma_address(sgt->sgl);
	struct scatterlist *sg;
	int i;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		if (sg_dma_address(sg) != next)
			return false;
		next += sg_dma_len(sg);
	}
	return true;
}

static int pages_build_tables(struct ftt_pages *pages, struct ftt_hw *hw, struct ftt_buffer *place)
{
	u32 leaves = DIV_ROUND_UP(pages->count * (PAGE_SIZE / FTT_PAGE_BYTES), FTT_TABLE_ENTRIES);
	u32 count = leaves + (leaves > 1), entry = 0;
	struct scatterlist *sg;
	struct ftt_dma *root;
	int i;

	pages->tables = kvcalloc(count, sizeof(*pages->tables), GFP_KERNEL_ACCOUNT);
	if (!pages->tables)
		return -ENOMEM;
	pages->nr_tables = count;
	for (u32 n = 0; n < count; n++) {
		int err = ftt_dma_alloc(&pages->tables[n], hw, n < leaves ? FTT_PAGE_BYTES :
					ALIGN(leaves * sizeof(u64), FTT_PAGE_BYTES));

		if (err)
			return err;
	}

	for_each_sgtable_dma_sg(&pages->sgt, sg, i) {
		for (u64 at = 0; at < sg_dma_len(sg); at += FTT_PAGE_BYTES, entry++) {
			u64 *leaf = pages->tables[entry / FTT_TABLE_ENTRIES].cpu;

			leaf[entry % FTT_TABLE_ENTRIES] = sg_dma_address(sg) + at;
		}
	}
	root = &pages->tables[count - 1];
	for (u32 n = 0; n < count - 1; n++)
		((u64 *)root->cpu)[n] = pages->tables[n].bus;
	place->where = 1 + (leaves > 1);
	place->address = root->bus;
	return 0;
}

/**
 * ftt_pages_map() - Let cores reach the pages.
 * @pages: The pages.
 * @hw: The chip.
 * @place: How cores find them.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_pages_map(struct ftt_pages *pages, struct ftt_hw *hw, struct ftt_buffer *place,
		  struct ftt_reason *why)
{
	struct sg_table sgt;
	int err;

	err = sg_alloc_table_from_pages(&sgt, pages->pages, pages->count, 0,
					pages->count << PAGE_SHIFT, GFP_KERNEL_ACCOUNT);
	if (err)
		return err;
	pages->sgt = sgt;
	err = ftt_dma_map(&pages->mapping, hw, &pages->sgt,
			  pages->read_only ? DMA_TO_DEVICE : DMA_BIDIRECTIONAL);
	if (err)
		return ftt_refuse(why, err, "the pages cannot be mapped coherently for the card");
	place->kind = FTT_BUFFER_HOST;
	place->offset = offset_in_page(pages->address);
	place->address = sg_dma_address(sgt.sgl);
	return pages_are_contiguous(&sgt) ? 0 : pages_build_tables(pages, hw, place);
}

/* Undoes as much of ftt_pages_map() as was done. No core can reach the pages any more. */
void ftt_pages_unmap(struct ftt_pages *pages)
{
	for (u32 n = 0; n < pages->nr_tables; n++)
		ftt_dma_release(&pages->tables[n]);
	kvfree(pages->tables);
	ftt_dma_release(&pages->mapping);
	sg_free_table(&pages->sgt);
}

/* Unmaps the pages, and undoes ftt_pages_alloc() or ftt_pages_pin() if either succeeded. */
void ftt_pages_release(struct ftt_pages *pages, struct drm_gem_object *gem)
{
	ftt_pages_unmap(pages);
	kvfree(pages->order);
	if (pages->mm) {
		unpin_user_pages_dirty_lock(pages->pages, pages->count, !pages->read_only);
		kvfree(pages->pages);
		atomic64_sub(pages->count, &pages->mm->pinned_vm);
		mmdrop(pages->mm);
		pages_uncharge_user(pages, pages->count);
	} else if (pages->pages) {
		drm_gem_put_pages(gem, pages->pages, false, false);
	}
}
