// SPDX-License-Identifier: GPL-2.0-only
/* The whole ABI in one table, what its calls have in common, and the two that are about the card. */
#include <drm/drm_print.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "exec/reset.h"
#include "file/arena.h"
#include "file/bo.h"
#include "file/eviction.h"
#include "file/ioctl.h"
#include "file/list.h"
#include "file/program.h"
#include "file/submit.h"
#include "hw/chip.h"
#include "mem/memory.h"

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
		info->dram_free_bytes += ftt_heap_free_bytes(&fdev->memory->banks[bank]);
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
	memset(&info, 0, sizeof(info));
	if ((args->type == DRM_FTT_QUERY_DEVICE || args->type == DRM_FTT_QUERY_PING) && !args->index) {
		if (args->type == DRM_FTT_QUERY_PING)
			ftt_device_ping(fdev);
		query_device(fdev, &info.device);
		size = sizeof(info.device);
	} else if (args->type == DRM_FTT_QUERY_BANK) {
		struct ftt_heap *heap;

		err = ftt_banks_check(&fdev->hw.grid.banks, args->index, why);
		if (err)
			return err;
		heap = &fdev->memory->banks[array_index_nospec(args->index, FTT_MAX_BANKS)];
		info.bank.bytes = fdev->hw.grid.banks.bytes;
		info.bank.free_bytes = ftt_heap_free_bytes(heap);
		info.bank.largest_free_bytes = ftt_heap_largest(heap);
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
/* It takes, frees or reports memory, which the caller's finished jobs must have let go of. */
#define SETTLED		BIT(1)

static __always_inline int ioctl_enter(struct ftt_client *client, u32 needs, struct ftt_reason *why)
{
	struct ftt_device *fdev = client->fdev;

	why->op = DRM_FTT_NO_OP;
	why->text[0] = '\0';
	if (READ_ONCE(fdev->down) == -ENODEV)
		return -ENODEV;
	if (ftt_account_is_evicted(client->account))
		return -ECONNABORTED;
	if ((needs & OBJECTS) && ftt_client_is_lost(client))
		return ftt_refuse(why, -EIO, "%s; this file's objects are lost, so open the device again",
				  ftt_reset_outcome(fdev));
	if (needs & SETTLED)
		ftt_client_settle(client);
	return 0;
}

/* An eviction may have overtaken the call, and missed what it made. */
static __always_inline int ioctl_leave(struct ftt_client *client, int err, struct ftt_reason *why)
{
	if (err == -ENODEV || !ftt_account_is_evicted(client->account))
		return err;
	ftt_client_clear_out(client);
	return ftt_refuse(why, -ECONNABORTED, FTT_EVICTED);
}

static noinline void ioctl_explain(struct drm_device *drm, u64 address, int err, struct ftt_reason *why)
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

/* A call that a chip reset overtook has made nothing, and starts again. */
#define DEFINE_IOCTL(function, type, needs)						\
static int function##_entry(struct drm_device *drm, void *data, struct drm_file *file)	\
{											\
	struct ftt_client *client = file->driver_priv;					\
	struct ftt_reason why;								\
	type *args = data;								\
	int err;									\
											\
	do {										\
		err = ioctl_enter(client, needs, &why) ?: function(client, args, &why);	\
	} while (err == -ESTALE);							\
	err = ioctl_leave(client, err, &why);						\
	if (err)									\
		ioctl_explain(drm, args->error, err, &why);				\
	return err;									\
}

DEFINE_IOCTL(ftt_query_ioctl, struct drm_ftt_query, SETTLED)
DEFINE_IOCTL(ftt_bo_create_ioctl, struct drm_ftt_bo_create, OBJECTS | SETTLED)
DEFINE_IOCTL(ftt_arena_ioctl, struct drm_ftt_arena, OBJECTS)
DEFINE_IOCTL(ftt_group_create_ioctl, struct drm_ftt_group_create, OBJECTS)
DEFINE_IOCTL(ftt_program_create_ioctl, struct drm_ftt_program_create, OBJECTS)
DEFINE_IOCTL(ftt_list_create_ioctl, struct drm_ftt_list_create, OBJECTS)
DEFINE_IOCTL(ftt_destroy_ioctl, struct drm_ftt_destroy, SETTLED)
DEFINE_IOCTL(ftt_submit_ioctl, struct drm_ftt_submit, OBJECTS)
DEFINE_IOCTL(ftt_wait_ioctl, struct drm_ftt_wait, 0)
DEFINE_IOCTL(ftt_reset_ioctl, struct drm_ftt_reset, 0)

const struct drm_ioctl_desc ftt_ioctls[FTT_IOCTLS] = {
	DRM_IOCTL_DEF_DRV(FTT_QUERY, ftt_query_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_BO_CREATE, ftt_bo_create_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_ARENA, ftt_arena_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_GROUP_CREATE, ftt_group_create_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_PROGRAM_CREATE, ftt_program_create_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_LIST_CREATE, ftt_list_create_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_DESTROY, ftt_destroy_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_SUBMIT, ftt_submit_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_WAIT, ftt_wait_ioctl_entry, 0),
	DRM_IOCTL_DEF_DRV(FTT_RESET, ftt_reset_ioctl_entry, 0),
};
