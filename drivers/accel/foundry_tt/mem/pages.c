// SPDX-License-Identifier: GPL-2.0-only
/* Gets or pins host pages, maps them for the card and lists their bus addresses. */
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "mem/pages.h"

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

static int pin(struct page **array, u64 address, unsigned long count)
{
	for (unsigned long done = 0; done < count;) {
		int pinned = pin_user_pages_fast(address + done * PAGE_SIZE, count - done,
						 FOLL_WRITE | FOLL_LONGTERM, array + done);

		if (pinned <= 0) {
			unpin_user_pages(array, done);
			return pinned ?: -EFAULT;
		}
		done += pinned;
	}
	return 0;
}

/**
 * ftt_pages_pin() - Pin the caller's own memory, within its RLIMIT_MEMLOCK.
 * @pages: Zeroed by the caller.
 * @address: Its start.
 * @bytes: Its length, within the limit of a host buffer.
 * @why: The reason for a failure.
 *
 * Return: Zero, -ENOMEM or -EFAULT.
 */
int ftt_pages_pin(struct ftt_pages *pages, u64 address, u64 bytes, struct ftt_reason *why)
{
	unsigned long count = DIV_ROUND_UP(offset_in_page(address) + bytes, PAGE_SIZE);
	unsigned long limit = rlimit(RLIMIT_MEMLOCK);
	struct mm_struct *mm = current->mm;
	u64 total = atomic64_add_return(count, &mm->pinned_vm);
	struct page **array = NULL;
	int err = -ENOMEM;

	if (total > limit >> PAGE_SHIFT && !capable(CAP_IPC_LOCK)) {
		ftt_refuse(why, err, "that would pin %llu bytes in all, and RLIMIT_MEMLOCK is %lu",
			   total << PAGE_SHIFT, limit);
		goto uncharge;
	}
	array = kvmalloc_array(count, sizeof(*array), GFP_KERNEL_ACCOUNT);
	if (!array)
		goto uncharge;
	err = address + bytes < address ? -EFAULT : pin(array, address & PAGE_MASK, count);
	if (err) {
		ftt_refuse(why, err, "the %llu bytes at %#llx are not writable memory that can be pinned",
			   bytes, address);
		goto uncharge;
	}
	mmgrab(mm);
	*pages = (struct ftt_pages){ array, count, mm, address };
	return 0;

uncharge:
	kvfree(array);
	atomic64_sub(count, &mm->pinned_vm);
	return err;
}

static bool is_contiguous(struct sg_table *sgt)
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

static int build_tables(struct ftt_pages *pages, struct ftt_hw *hw, struct ftt_buffer *place)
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
	for (u32 n = 0; n < count; n++)
		if (ftt_dma_alloc(&pages->tables[n], hw, n < leaves ? FTT_PAGE_BYTES :
				  ALIGN(leaves * sizeof(u64), FTT_PAGE_BYTES)))
			return -ENOMEM;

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
	err = ftt_dma_map(&pages->mapping, hw, &pages->sgt);
	if (err)
		return ftt_refuse(why, err, "the pages cannot be mapped coherently for the card");
	place->kind = FTT_BUFFER_HOST;
	place->offset = offset_in_page(pages->address);
	place->address = sg_dma_address(sgt.sgl);
	return is_contiguous(&sgt) ? 0 : build_tables(pages, hw, place);
}

/* Undoes as much of the above as was done. No core can reach the pages any more. */
void ftt_pages_release(struct ftt_pages *pages, struct drm_gem_object *gem)
{
	for (u32 n = 0; n < pages->nr_tables; n++)
		ftt_dma_release(&pages->tables[n]);
	kvfree(pages->tables);
	ftt_dma_release(&pages->mapping);
	sg_free_table(&pages->sgt);
	if (pages->mm) {
		unpin_user_pages_dirty_lock(pages->pages, pages->count, true);
		kvfree(pages->pages);
		atomic64_sub(pages->count, &pages->mm->pinned_vm);
		mmdrop(pages->mm);
	} else if (pages->pages) {
		drm_gem_put_pages(gem, pages->pages, false, false);
	}
}
