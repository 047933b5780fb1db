// SPDX-License-Identifier: GPL-2.0-only
/* Makes groups for clients, and maps their status pages. */
#include <drm/drm_vma_manager.h>
#include <linux/mm.h>

#include "file/group.h"

static_assert(FTT_STATUS_PAGES <= DRM_FILE_PAGE_OFFSET_START);

static void close_group(struct ftt_client *client, struct ftt_object *object)
{
	atomic_dec(&client->groups);
	ftt_partition_cancel(container_of(object, struct ftt_group, object)->part);
}

static void free_group(struct ftt_object *object)
{
	struct ftt_group *group = container_of(object, struct ftt_group, object);

	ftt_heap_fini(&group->l1);
	ftt_partition_put(group->part);
	kfree(group);
}

const struct ftt_object_type ftt_group_type = { "group", close_group, free_group };

static int find_shapes(const struct ftt_grid *grid, const struct drm_ftt_group_create *args,
		       struct ftt_request *request, struct ftt_reason *why)
{
	if (args->cores ? args->width || args->height : !args->width || !args->height)
		return ftt_refuse(why, -EINVAL, "give either cores, or both width and height");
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

int ftt_group_create_ioctl(struct ftt_client *client, struct drm_ftt_group_create *args,
			   struct ftt_reason *why)
{
	struct ftt_owner owner = { .client = client->file->client_id };
	struct ftt_request request = {
		.wait = args->flags & DRM_FTT_GROUP_WAIT, .holder = atomic_read(&client->groups),
	};
	u32 cb_bytes = FTT_CB_ARENA_BYTES - ALIGN(args->l1_bytes, FTT_DRAM_ALIGN), quarantined;
	struct ftt_device *fdev = client->fdev;
	struct ftt_group *group;
	struct ftt_partition *part;
	struct ftt_rect rect;
	int err;

	err = ftt_check_flags(args->flags, DRM_FTT_GROUP_WAIT, 0, why) ?:
	      find_shapes(&fdev->hw.grid, args, &request, why);
	if (err)
		return err;
	if (args->l1_bytes > FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES)
		return ftt_refuse(why, -E2BIG, "%u bytes of L1 were asked for; the limit is %u",
				  args->l1_bytes, FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES);
	group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return -ENOMEM;
	ftt_owner_set_current(&owner);
	part = ftt_partition_create(fdev, &request, cb_bytes, &owner, why);
	ftt_pool_count(&fdev->pool, &args->free_cores, &quarantined);
	if (IS_ERR(part)) {
		kfree(group);
		return PTR_ERR(part);
	}

	ftt_object_init(&group->object, &ftt_group_type);
	group->part = part;
	ftt_heap_init(&group->l1, "the group's L1", FTT_L1_CB_ARENA + cb_bytes,
		      FTT_CB_ARENA_BYTES - cb_bytes);
	rect = part->rect;
	atomic_inc(&client->groups);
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

/* A mapping holds the page, so that it outlasts the group and the card. */
static void open_status(struct vm_area_struct *vma)
{
	get_page(vma->vm_private_data);
}

static void close_status(struct vm_area_struct *vma)
{
	put_page(vma->vm_private_data);
}

static vm_fault_t fault_status(struct vm_fault *vmf)
{
	vmf->page = vmf->vma->vm_private_data;
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct status_vm_ops = {
	.open = open_status,
	.close = close_status,
	.fault = fault_status,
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
	vma->vm_private_data = virt_to_page(group->part->queue.status);
	vma->vm_ops = &status_vm_ops;
	open_status(vma);
	ftt_object_put(&group->object);
	return 0;
}
