// SPDX-License-Identifier: GPL-2.0-only
/* Creates buffers and decides where they go. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/sizes.h>

#include "file/bo.h"
#include "mem/memory.h"

/* More than any card has, and little enough that rounding cannot wrap. */
#define MAX_BYTES	SZ_1T
/* What DRM allocates for a handle. */
#define HANDLE_BYTES	64

static struct ftt_bo *to_bo(struct drm_gem_object *gem)
{
	return container_of(gem, struct ftt_bo, gem);
}

static void bo_free_blocks(struct ftt_bo *bo)
{
	for (u32 i = 0; i < bo->nr_blocks; i++)
		ftt_heap_free(&bo->blocks[i]);
}

static u64 bo_reserved_bytes(const struct ftt_bo *bo)
{
	return bo->pages ? bo->pages->count << PAGE_SHIFT : bo->nr_blocks * bo->blocks[0].size;
}

static void bo_free(struct drm_gem_object *gem)
{
	struct ftt_bo *bo = to_bo(gem);

	if (bo->group)
		atomic_sub(bo_reserved_bytes(bo), &bo->group->part->l1_bytes);
	bo_free_blocks(bo);
	if (bo->group)
		ftt_object_put(&bo->group->object);
	if (bo->pages)
		ftt_pages_release(bo->pages, gem);
	kfree(bo->pages);
	drm_gem_object_release(gem);
	ftt_charge_release(&bo->charge);
	kfree(bo);
}

/* A buffer belongs to one file, so a global name gets no second handle. */
static int bo_open(struct drm_gem_object *gem, struct drm_file *file)
{
	struct ftt_client *client = file->driver_priv;
	struct ftt_bo *bo = to_bo(gem);
	int err;

	if (bo->opened)
		return -EOPNOTSUPP;
	if (!atomic_add_unless(&client->buffers, 1, DRM_FTT_MAX_BUFFERS))
		return -EMFILE;
	err = ftt_client_add_handle(client, bo->dirty.epoch);
	if (err) {
		atomic_dec(&client->buffers);
		return err;
	}
	ftt_scrub_offer(&client->fdev->memory->scrub, &bo->dirty);
	WRITE_ONCE(bo->opened, true);
	return 0;
}

static void bo_close(struct drm_gem_object *gem, struct drm_file *file)
{
	struct ftt_client *client = file->driver_priv;

	atomic_dec(&client->buffers);
	ftt_client_drop_handle(client);
	ftt_scrub_withdraw(&client->fdev->memory->scrub, &to_bo(gem)->dirty);
	if (kref_read(&gem->refcount) > 1)
		ftt_client_settle(client);
}

static struct dma_buf *bo_export(struct drm_gem_object *gem, int flags)
{
	return ERR_PTR(-EOPNOTSUPP);
}

/* Only a buffer of the driver's own host pages has an offset to get here with. */
static int bo_mmap(struct drm_gem_object *gem, struct vm_area_struct *vma)
{
	unsigned long count = vma_pages(vma);

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	return vm_insert_pages(vma, vma->vm_start, to_bo(gem)->pages->pages, &count);
}

/* madvise() can empty a mapping, but the pages are still there. */
static vm_fault_t bo_fault(struct vm_fault *vmf)
{
	struct drm_gem_object *gem = vmf->vma->vm_private_data;

	vmf->page = to_bo(gem)->pages->pages[vmf->pgoff - drm_vma_node_start(&gem->vma_node)];
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct bo_vm_ops = {
	.fault = bo_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

static const struct drm_gem_object_funcs bo_funcs = {
	.free = bo_free,
	.open = bo_open,
	.close = bo_close,
	.export = bo_export,
	.mmap = bo_mmap,
	.vm_ops = &bo_vm_ops,
};

struct ftt_bo *ftt_bo_find(struct ftt_client *client, u32 handle, struct ftt_reason *why)
{
	struct drm_gem_object *gem = drm_gem_object_lookup(client->file, handle);

	if (!gem)
		return ERR_PTR(ftt_refuse(why, -ENOENT, "handle %u is not a buffer of this file",
					  handle));
	return to_bo(gem);
}

static bool in_host(const struct drm_ftt_bo_create *args)
{
	return args->placement == DRM_FTT_PLACE_HOST || args->placement == DRM_FTT_PLACE_USER;
}

static int bo_check(const struct drm_ftt_bo_create *args, struct ftt_reason *why)
{
	bool targeted = args->placement == DRM_FTT_PLACE_BANK ||
			args->placement == DRM_FTT_PLACE_LOCAL || args->placement == DRM_FTT_PLACE_L1;
	int err = ftt_check_flags(args->flags, DRM_FTT_BO_POWER_OF_TWO | DRM_FTT_BO_READ_ONLY,
				  args->pad, why);

	if (err)
		return err;
	if (args->placement > DRM_FTT_PLACE_USER)
		return ftt_refuse(why, -EINVAL, "placement %u is unknown", args->placement);
	if (!args->size)
		return ftt_refuse(why, -EINVAL, "the size is zero");
	if (args->size > MAX_BYTES)
		return ftt_refuse(why, -EINVAL, "a size of %llu is beyond any card, and could wrap",
				  args->size);
	if (args->alignment && !is_power_of_2(args->alignment))
		return ftt_refuse(why, -EINVAL, "alignment %llu is not a power of two",
				  args->alignment);
	if (args->target && !targeted)
		return ftt_refuse(why, -EINVAL, "this placement has no target, which must be zero");
	if (args->address && args->placement != DRM_FTT_PLACE_USER)
		return ftt_refuse(why, -EINVAL, "this placement has no address, which must be zero");
	if (in_host(args) && (args->alignment || (args->flags & DRM_FTT_BO_POWER_OF_TWO)))
		return ftt_refuse(why, -EINVAL, "a host buffer takes no alignment and no flags for one");
	if ((args->flags & DRM_FTT_BO_READ_ONLY) && args->placement != DRM_FTT_PLACE_USER)
		return ftt_refuse(why, -EINVAL, "flags can make only the caller's own memory read-only");
	if (in_host(args) && args->size > DRM_FTT_MAX_HOST_BYTES)
		return ftt_refuse(why, -E2BIG, "a host buffer of %llu bytes is over the limit of %llu",
				  args->size, DRM_FTT_MAX_HOST_BYTES);
	return 0;
}

static int bo_place_in_host(struct ftt_device *fdev, struct ftt_bo *bo,
			    const struct drm_ftt_bo_create *args, struct ftt_reason *why)
{
	unsigned long count = PFN_UP(offset_in_page(args->address) + args->size);
	int err;

	err = ftt_charge_add(&bo->charge, FTT_REGION_HOST, count << PAGE_SHIFT, why) ?:
	      ftt_charge_add(&bo->charge, FTT_REGION_OVERHEAD, ftt_pages_overhead(count), why);
	if (err)
		return err;
	bo->pages = kzalloc(sizeof(*bo->pages), GFP_KERNEL_ACCOUNT);
	if (!bo->pages)
		return -ENOMEM;
	bo->pages->read_only = args->flags & DRM_FTT_BO_READ_ONLY;
	if (args->placement == DRM_FTT_PLACE_USER)
		err = ftt_pages_pin(bo->pages, args->address, args->size, why);
	else
		err = drm_gem_create_mmap_offset(&bo->gem) ?: ftt_pages_alloc(bo->pages, &bo->gem, why);
	return err ?: ftt_pages_map(bo->pages, &fdev->hw, &bo->place, why);
}

/* Takes one block from each of nr_blocks heaps, or none. */
static int bo_take_blocks(struct ftt_bo *bo, struct ftt_heap *heaps,
			  const struct drm_ftt_bo_create *args, struct ftt_reason *why)
{
	u64 bytes = ALIGN(args->size, FTT_DRAM_ALIGN);
	u64 alignment = max_t(u64, args->alignment, FTT_DRAM_ALIGN);

	if (bo->nr_blocks > 1)
		bytes = DIV_ROUND_UP(bytes, bo->nr_blocks * FTT_STRIPE_BYTES) * FTT_STRIPE_BYTES;
	/* Only what can be read is zeroed, not what rounding adds. */
	bo->dirty.bytes = bytes;
	if (args->flags & DRM_FTT_BO_POWER_OF_TWO) {
		bytes = roundup_pow_of_two(bytes);
		alignment = max(alignment, bytes);
	}
	/* Before the first bank that is tried, so that no request past a limit keeps others out. */
	if (args->placement != DRM_FTT_PLACE_L1 && !bo->charge.bytes[FTT_REGION_DRAM] &&
	    ftt_charge_add(&bo->charge, FTT_REGION_DRAM, bo->nr_blocks * bytes, why))
		return -ENOMEM;
	for (u32 i = 0; i < bo->nr_blocks; i++) {
		int err = ftt_heap_alloc(&heaps[i], &bo->blocks[i], bytes, alignment, why);

		if (err) {
			bo_free_blocks(bo);
			return err;
		}
		bo->place.bank_address[i] = bo->blocks[i].start;
	}
	bo->place.address = bo->blocks[0].start;
	return 0;
}

static int bo_place_in_bank(struct ftt_device *fdev, struct ftt_bo *bo, u32 bank,
			    const struct drm_ftt_bo_create *args, struct ftt_reason *why)
{
	int err = ftt_banks_check(&fdev->hw.grid.banks, bank, why);

	if (err)
		return err;
	bo->place.kind = FTT_BUFFER_BANK;
	bo->place.where = array_index_nospec(bank, FTT_MAX_BANKS);
	return bo_take_blocks(bo, &fdev->memory->banks[bo->place.where], args, why);
}

/* Tries the emptiest bank first. That one's reason is the one worth giving. */
static int bo_place_in_any_bank(struct ftt_device *fdev, struct ftt_bo *bo,
				const struct drm_ftt_bo_create *args, struct ftt_reason *why)
{
	unsigned long untried = GENMASK(fdev->hw.grid.banks.count - 1, 0);
	u64 free[FTT_MAX_BANKS];
	struct ftt_reason later;
	u32 bank;

	for_each_set_bit(bank, &untried, FTT_MAX_BANKS)
		free[bank] = ftt_heap_free_bytes(&fdev->memory->banks[bank]);
	for (; untried; why = &later) {
		u32 best = __ffs(untried);

		for_each_set_bit(bank, &untried, FTT_MAX_BANKS)
			if (free[bank] > free[best])
				best = bank;
		if (!bo_place_in_bank(fdev, bo, best, args, why))
			return 0;
		untried &= ~BIT(best);
	}
	return -ENOMEM;
}

static int bo_place_by_group(struct ftt_client *client, struct ftt_bo *bo,
			     const struct drm_ftt_bo_create *args, struct ftt_reason *why)
{
	struct ftt_group *group = ftt_object_find(client, args->target, &ftt_group_type, why);
	struct ftt_device *fdev = client->fdev;
	int err;

	if (IS_ERR(group))
		return PTR_ERR(group);
	if (args->placement == DRM_FTT_PLACE_LOCAL) {
		u32 bank = ftt_grid_nearest_bank(&fdev->hw.grid, &group->part->home);

		err = bo_place_in_bank(fdev, bo, bank, args, why);
	} else {
		bo->place.kind = FTT_BUFFER_OWN_L1;
		err = bo_take_blocks(bo, &group->l1, args, why);
		if (!err) {
			bo->group = group;
			atomic_add(bo_reserved_bytes(bo), &group->part->l1_bytes);
			return 0;
		}
	}
	ftt_object_put(&group->object);
	return err;
}

static int bo_place(struct ftt_client *client, struct ftt_bo *bo, const struct drm_ftt_bo_create *args,
		    struct ftt_reason *why)
{
	struct ftt_device *fdev = client->fdev;

	switch (args->placement) {
	case DRM_FTT_PLACE_DRAM:
		return bo_place_in_any_bank(fdev, bo, args, why);
	case DRM_FTT_PLACE_BANK:
		return bo_place_in_bank(fdev, bo, args->target, args, why);
	case DRM_FTT_PLACE_LOCAL:
	case DRM_FTT_PLACE_L1:
		return bo_place_by_group(client, bo, args, why);
	case DRM_FTT_PLACE_INTERLEAVED:
		/* Over one bank, that is the same as not. */
		bo->place.kind = bo->nr_blocks > 1 ? FTT_BUFFER_INTERLEAVED : FTT_BUFFER_BANK;
		return bo_take_blocks(bo, fdev->memory->banks, args, why);
	default:
		return bo_place_in_host(fdev, bo, args, why);
	}
}

static struct ftt_bo *bo_new(struct ftt_client *client, const struct drm_ftt_bo_create *args)
{
	struct ftt_device *fdev = client->fdev;
	u32 blocks = args->placement == DRM_FTT_PLACE_INTERLEAVED ? fdev->hw.grid.banks.count :
								    !in_host(args);
	struct ftt_bo *bo = kzalloc(struct_size(bo, blocks, blocks), GFP_KERNEL_ACCOUNT);

	if (!bo)
		return NULL;
	bo->nr_blocks = blocks;
	bo->gem.funcs = &bo_funcs;
	bo->place.bytes = args->size;
	bo->dirty.gem = &bo->gem;
	bo->dirty.place = &bo->place;
	bo->dirty.epoch = READ_ONCE(fdev->epoch);
	INIT_LIST_HEAD(&bo->dirty.link);
	if (args->placement != DRM_FTT_PLACE_HOST) {
		drm_gem_private_object_init(&fdev->drm, &bo->gem, PAGE_ALIGN(args->size));
	} else if (drm_gem_object_init(&fdev->drm, &bo->gem, PAGE_ALIGN(args->size))) {
		drm_gem_private_object_fini(&bo->gem);
		kfree(bo);
		return NULL;
	}
	ftt_charge_init(&bo->charge, client->account);
	return bo;
}

/* Returns a buffer without a handle, or an ERR_PTR(). Until it has one, nothing zeroes it. */
struct ftt_bo *ftt_bo_create(struct ftt_client *client, const struct drm_ftt_bo_create *args,
			     struct ftt_reason *why)
{
	struct ftt_bo *bo = bo_new(client, args);
	int err;

	if (!bo)
		return ERR_PTR(-ENOMEM);
	err = ftt_charge_add(&bo->charge, FTT_REGION_OVERHEAD,
			     kmalloc_size_roundup(struct_size(bo, blocks, bo->nr_blocks)) +
			     HANDLE_BYTES, why) ?:
	      bo_place(client, bo, args, why);
	if (!err)
		return bo;
	ftt_bo_put(bo);
	return ERR_PTR(err);
}

int ftt_bo_create_ioctl(struct ftt_client *client, struct drm_ftt_bo_create *args,
			struct ftt_reason *why)
{
	struct ftt_bo *bo;
	int err;

	err = bo_check(args, why);
	if (err)
		return err;
	bo = ftt_bo_create(client, args, why);
	if (IS_ERR(bo))
		return PTR_ERR(bo);
	err = drm_gem_handle_create(client->file, &bo->gem, &args->handle);
	if (err == -EMFILE)
		ftt_refuse(why, err, "the file has %u buffers, which is the limit",
			   DRM_FTT_MAX_BUFFERS);
	if (!err) {
		args->offset = bo->pages ? drm_vma_node_offset_addr(&bo->gem.vma_node) :
					   bo->blocks[0].start;
		args->reserved_bytes = bo_reserved_bytes(bo);
		args->bank = bo->place.kind == FTT_BUFFER_BANK ? bo->place.where : 0;
	}
	ftt_bo_put(bo);
	return err;
}
