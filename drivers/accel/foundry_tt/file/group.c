// SPDX-License-Identifier: GPL-2.0-only
/* Makes groups for clients, and maps their status pages. */
#include <drm/drm_vma_manager.h>
#include <linux/mm.h>

#include "file/bo.h"

static_assert(FTT_STATUS_PAGES <= DRM_FILE_PAGE_OFFSET_START);

static struct ftt_group *to_group(struct ftt_object *object)
{
	return container_of(object, struct ftt_group, object);
}

static void group_settle(struct ftt_object *object)
{
	flush_work(&to_group(object)->part->queue.retire);
}

static void group_close(struct ftt_object *object)
{
	ftt_partition_cancel(to_group(object)->part);
	group_settle(object);
}

static void group_release(struct ftt_object *object)
{
	struct ftt_group *group = to_group(object);

	if (!group->part)
		return;
	ftt_heap_fini(&group->l1);
	ftt_partition_put(group->part);
}

const struct ftt_object_type ftt_group_type = {
	.name = "group",
	.size = sizeof(struct ftt_group),
	.close = group_close,
	.settle = group_settle,
	.release = group_release,
};

static int group_find_shapes(const struct ftt_grid *grid, const struct drm_ftt_group_create *args,
			     struct ftt_request *request, struct ftt_reason *why)
{
	if (args->cores ? args->width || args->height : !args->width || !args->height)
		return ftt_refuse(why, -EINVAL, "give either cores, or both width and height");
	if (args->flags & DRM_FTT_GROUP_UP_TO) {
		if (!request->shared || !args->cores)
			return ftt_refuse(why, -EINVAL,
					  "flags can ask for up to a number only of a shared group's cores");
		request->up_to = args->cores;
		request->elastic = !args->l1_bytes;
		request->nr_shapes = ftt_grid_shapes(grid, 1, request->shapes);
		return 0;
	}
	if (args->cores > grid->width * grid->height)
		return ftt_refuse(why, -EINVAL, "%u cores were asked for, and the card has %u",
				  args->cores, grid->width * grid->height);
	if (args->width > grid->width || args->height > grid->height)
		return ftt_refuse(why, -EINVAL, "%u x %u cores do not fit the card's %u x %u",
				  args->width, args->height, grid->width, grid->height);
	request->shapes[0] = (struct ftt_rect){ .width = args->width, .height = args->height };
	request->nr_shapes = args->cores ? ftt_grid_shapes(grid, args->cores, request->shapes) : 1;
	return 0;
}

/* The cores write that memory before they read it, so it needs no zeroing. */
static int group_make_room_to_save(struct ftt_client *client, struct ftt_partition *part,
				   struct ftt_reason *why)
{
	u64 bytes = FTT_SAVED_BYTES(FTT_CB_ARENA_BYTES - part->shape.cb_bytes);
	const struct drm_ftt_bo_create args = {
		.size = bytes * ftt_rect_cores(&part->home),
		.placement = DRM_FTT_PLACE_INTERLEAVED,
	};
	struct ftt_reason inner = { .text = "the host is out of memory" };
	struct ftt_bo *bo;

	if (!part->shared || !bytes)
		return 0;
	bo = ftt_bo_create(client, &args, &inner);
	if (IS_ERR(bo))
		return ftt_refuse(why, PTR_ERR(bo),
				  "a shared group keeps its L1 buffers in DRAM: %s",
				  inner.text);
	part->shared->saved = bo->place;
	xchg(&part->shared->saved_gem, &bo->gem);
	return 0;
}

int ftt_group_create_ioctl(struct ftt_client *client, struct drm_ftt_group_create *args,
			   struct ftt_reason *why)
{
	struct ftt_owner owner = { .client = client->file->client_id };
	struct ftt_request request = {
		.wait = args->flags & DRM_FTT_GROUP_WAIT,
		.shared = args->flags & DRM_FTT_GROUP_SHARED,
	};
	u32 cb_bytes = FTT_CB_ARENA_BYTES - ALIGN(args->l1_bytes, FTT_DRAM_ALIGN), quarantined;
	struct ftt_device *fdev = client->fdev;
	struct ftt_group *group;
	struct ftt_partition *part;
	struct ftt_rect rect;
	int err;

	err = ftt_check_flags(args->flags,
			      DRM_FTT_GROUP_WAIT | DRM_FTT_GROUP_SHARED | DRM_FTT_GROUP_UP_TO,
			      0, why) ?:
	      group_find_shapes(&fdev->hw.grid, args, &request, why);
	if (err)
		return err;
	if (args->l1_bytes > FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES)
		return ftt_refuse(why, -E2BIG, "%u bytes of L1 were asked for; the limit is %u",
				  args->l1_bytes, FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES);
	group = ftt_object_create(client, &ftt_group_type, why);
	if (IS_ERR(group))
		return PTR_ERR(group);
	ftt_owner_set_current(&owner);
	err = ftt_charge_add(&group->object.charge, FTT_REGION_OVERHEAD,
			     FTT_PARTITION_BYTES + (request.shared ? FTT_SHARED_BYTES : 0), why);
	part = err ? ERR_PTR(err) :
		     ftt_partition_create(fdev, &request, cb_bytes, &owner, client->account, why);
	ftt_pool_count(&fdev->pool, &args->free_cores, &quarantined);
	if (IS_ERR(part)) {
		ftt_object_put(&group->object);
		return PTR_ERR(part);
	}

	/* The chip may have been reset during the wait for cores. */
	group->object.epoch = part->epoch;
	group->part = part;
	ftt_heap_init(&group->l1, "the group's L1", FTT_L1_CB_ARENA + cb_bytes,
		      FTT_CB_ARENA_BYTES - cb_bytes, &part->epoch);
	rect = part->home;
	err = group_make_room_to_save(client, part, why);
	if (err) {
		group_close(&group->object);
		ftt_object_put(&group->object);
		return err;
	}
	err = ftt_object_publish(client, &group->object, &args->handle, why);
	if (err)
		return err;
	args->x = rect.x;
	args->y = rect.y;
	args->width = rect.width;
	args->height = rect.height;
	args->cb_bytes = cb_bytes;
	args->status_offset = (u64)args->handle << PAGE_SHIFT;
	return 0;
}

/* A mapping holds the group, so that its page outlasts the handle and the card. */
static void status_open(struct vm_area_struct *vma)
{
	ftt_object_get(vma->vm_private_data);
}

static void status_close(struct vm_area_struct *vma)
{
	ftt_object_put(vma->vm_private_data);
}

static vm_fault_t status_fault(struct vm_fault *vmf)
{
	vmf->page = virt_to_page(to_group(vmf->vma->vm_private_data)->part->queue.status);
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct status_vm_ops = {
	.open = status_open,
	.close = status_close,
	.fault = status_fault,
};

int ftt_group_mmap(struct ftt_client *client, struct vm_area_struct *vma)
{
	struct ftt_group *group;
	struct ftt_reason why;

	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	if (vma_pages(vma) != 1)
		return -EINVAL;
	group = ftt_object_find(client, vma->vm_pgoff, &ftt_group_type, &why);
	if (IS_ERR(group))
		return -EINVAL;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE | VM_MAYEXEC);
	vma->vm_private_data = &group->object;
	vma->vm_ops = &status_vm_ops;
	return 0;
}
