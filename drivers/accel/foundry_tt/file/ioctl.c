// SPDX-License-Identifier: GPL-2.0-only
/* The whole ABI in one table, what its calls have in common, and the two that are about the card. */
#include <drm/drm_drv.h>
#include <drm/drm_print.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "exec/reset.h"
#include "file/arena.h"
#include "file/bo.h"
#include "file/ioctl.h"
#include "file/list.h"
#include "file/program.h"
#include "file/submit.h"
#include "hw/chip.h"

static void query_device(struct ftt_device *fdev, struct drm_ftt_device_info *info)
{
	const struct ftt_grid *grid = &fdev->hw.grid;

	strscpy(info->board, ftt_chip_board(&fdev->hw));
	strscpy(info->pci, dev_name(fdev->drm.dev));
	info->serial = fdev->hw.board_id;
	info->firmware_version = fdev->hw.bundle;
	info->grid_width = grid->width;
	info->grid_height = grid->height;
	info->cores = grid->width * grid->height;
	ftt_pool_count(&fdev->pool, &info->free_cores, &info->quarantined_cores);
	if (READ_ONCE(fdev->down))
		info->free_cores = 0;
	info->dram_banks = grid->banks.count;
	info->dram_bytes = grid->banks.count * grid->banks.bytes;
	for (u32 bank = 0; bank < grid->banks.count; bank++)
		info->dram_free_bytes += ftt_heap_free_bytes(&fdev->heaps[bank]);
	info->resets = READ_ONCE(fdev->resets);
	info->state = ftt_device_state(fdev);
}

static int ftt_query_ioctl(struct ftt_client *client, struct drm_ftt_query *args,
			   struct ftt_reason *why)
{
	void __user *to = u64_to_user_ptr(args->address);
	struct ftt_device *fdev = client->fdev;
	union {
		struct drm_ftt_device_info device;
		struct drm_ftt_bank_info bank;
	} info;
	u32 size, copied;
	int err;

	err = ftt_check_flags(0, 0, args->pad, why);
	if (err)
		return err;
	if (args->size > DRM_FTT_MAX_STRIDE)
		return ftt_refuse(why, -E2BIG, "room for %u bytes is over the limit of %u", args->size,
				  DRM_FTT_MAX_STRIDE);
	/* Memory that finished jobs still hold is as good as free. */
	flush_workqueue(fdev->retire_wq);
	memset(&info, 0, sizeof(info));
	if ((args->type == DRM_FTT_QUERY_DEVICE || args->type == DRM_FTT_QUERY_PING) && !args->index) {
		if (args->type == DRM_FTT_QUERY_PING)
			ftt_device_ping(fdev);
		query_device(fdev, &info.device);
		size = sizeof(info.device);
	} else if (args->type == DRM_FTT_QUERY_BANK) {
		err = ftt_banks_check(&fdev->hw.grid.banks, args->index, why);
		if (err)
			return err;
		info.bank.bytes = fdev->hw.grid.banks.bytes;
		info.bank.free_bytes = ftt_heap_free_bytes(&fdev->heaps[args->index]);
		info.bank.largest_free_bytes = ftt_heap_largest(&fdev->heaps[args->index]);
		size = sizeof(info.bank);
	} else {
		return ftt_refuse(why, -EINVAL, "query %u, index %u is unknown", args->type,
				  args->index);
	}
	copied = min(size, args->size);
	if (copy_to_user(to, &info, copied) || clear_user(to + copied, args->size - copied))
		return ftt_refuse(why, -EFAULT, "the answer cannot be written");
	args->size = size;
	return 0;
}

static int ftt_reset_ioctl(struct ftt_client *client, struct drm_ftt_reset *args,
			   struct ftt_reason *why)
{
	if (!capable(CAP_SYS_ADMIN))
		return ftt_refuse(why, -EPERM,
				  "a chip reset ends every client's work, so it needs CAP_SYS_ADMIN");
	return ftt_check_flags(args->flags, 0, args->pad, why) ?: ftt_device_reset(client->fdev, why);
}

/* The call makes or uses objects, which a chip reset leaves without their contents. */
#define OBJECTS		BIT(0)
/* It makes DMA memory, and never waits for the card. */
#define DMA		BIT(1)

static __always_inline int enter(struct ftt_client *client, u32 needs, int *cookie,
				 struct ftt_reason *why)
{
	struct ftt_device *fdev = client->fdev;
	u32 epoch = READ_ONCE(fdev->epoch);

	why->op = DRM_FTT_NO_OP;
	why->text[0] = '\0';
	if (READ_ONCE(fdev->down) == -ENODEV)
		return -ENODEV;
	if ((needs & OBJECTS) && READ_ONCE(client->epoch) != epoch &&
	    (cmpxchg(&client->epoch, 0, epoch) ?: epoch) != epoch)
		return ftt_refuse(why, -EIO, "%s; this file's objects are lost, so open the device again",
				  ftt_reset_outcome(fdev));
	return (needs & DMA) && !drm_dev_enter(&fdev->drm, cookie) ? -ENODEV : 0;
}

static noinline void explain(struct drm_device *drm, u64 address, int err, struct ftt_reason *why)
{
	struct drm_ftt_error error = { .op = why->op };

	if (err == -ENODEV)
		ftt_refuse(why, err, "the card was removed");
	else if (err == -ERESTARTSYS || err == -EINTR)
		ftt_refuse(why, err, "a signal arrived");
	else if (!why->text[0])
		ftt_refuse(why, err, err == -ENOMEM ? "the host is out of memory" : "error %d", -err);
	drm_dbg(drm, "%s\n", why->text);
	strscpy(error.message, why->text);
	/* The call has failed either way, and its own errno says more than EFAULT would. */
	if (address && copy_to_user(u64_to_user_ptr(address), &error, sizeof(error)))
		drm_dbg(drm, "the reason cannot be written\n");
}

#define DEFINE_IOCTL(name, needs)						\
static int name##_entry(struct drm_device *drm, void *data, struct drm_file *file) \
{										\
	struct drm_ftt_##name *args = data;					\
	struct ftt_reason why;							\
	int cookie = 0, err = enter(file->driver_priv, needs, &cookie, &why);	\
										\
	if (!err) {								\
		err = ftt_##name##_ioctl(file->driver_priv, args, &why);	\
		if (DMA & (needs))						\
			drm_dev_exit(cookie);					\
	}									\
	if (err)								\
		explain(drm, args->error, err, &why);				\
	return err;								\
}

DEFINE_IOCTL(query, 0)
DEFINE_IOCTL(bo_create, OBJECTS | DMA)
DEFINE_IOCTL(arena, OBJECTS)
DEFINE_IOCTL(group_create, OBJECTS)
DEFINE_IOCTL(program_create, OBJECTS | DMA)
DEFINE_IOCTL(list_create, OBJECTS)
DEFINE_IOCTL(destroy, 0)
DEFINE_IOCTL(submit, OBJECTS)
DEFINE_IOCTL(wait, 0)
DEFINE_IOCTL(reset, 0)

const struct drm_ioctl_desc ftt_ioctls[FTT_IOCTLS] = {
	DRM_IOCTL_DEF_DRV(FTT_QUERY, query_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_BO_CREATE, bo_create_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_ARENA, arena_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_GROUP_CREATE, group_create_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_PROGRAM_CREATE, program_create_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_LIST_CREATE, list_create_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_DESTROY, destroy_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_SUBMIT, submit_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_WAIT, wait_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_RESET, reset_entry, 0),
};
