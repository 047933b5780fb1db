/* SPDX-License-Identifier: GPL-2.0-only */
/* An open file, and the objects that it has handles to. */
#ifndef FTT_FILE_CLIENT_H
#define FTT_FILE_CLIENT_H

#include <drm/drm_file.h>
#include <drm/foundry_tt_accel.h>
#include <linux/kref.h>
#include <linux/xarray.h>

#include "device.h"
#include "exec/account.h"
#include "file/args.h"

/**
 * DOC: Files
 *
 * ``file/`` is the ioctl interface. An open file is a *client*. Its buffers are GEM objects; its
 * groups, arenas, programs and lists are each a &struct ftt_object. A handle is only one reference:
 * a list holds its group, buffers and programs, a job holds its list, and a mapping holds its
 * buffer or group. So memory is charged to the client's account by the object, not the handle,
 * until the last reference goes. A mapping does not hold the file, whose last close ends its
 * groups and drops its handles.
 *
 * Everything that a client can make slow, such as a copy from its memory or an allocation in its
 * cgroup, happens under no lock that another client takes, and never inside drm_dev_enter().
 *
 * All of a client's objects are of one epoch of the card. A client that has any when the chip is
 * reset is *lost*, and may make and run nothing more. One that has none carries on. A client that
 * has been *evicted* has lost its handles too, and every call of its own is refused.
 */

/**
 * struct ftt_client - An open file.
 * @fdev: The card.
 * @file: The DRM side, which has the buffers' handles.
 * @account: What it uses.
 * @mappings: Stands in for the file in its mappings.
 * @objects: The handles other than those of buffers.
 * @next_handle: Where the search for a free one starts, so that stale ones are not reused soon.
 * @buffers: How many buffer handles it has.
 * @lock: Protects the fields below.
 * @handles: How many handles it has, of all kinds.
 * @epoch: The card's when their objects were made.
 * @lost: It had a handle when the chip was reset.
 * @events: The room for its events, once it has asked for one.
 */
struct ftt_client {
	struct ftt_device *fdev;
	struct drm_file *file;
	struct ftt_account *account;
	struct file *mappings;
	struct xarray objects;
	u32 next_handle;
	atomic_t buffers;
	spinlock_t lock;
	u32 handles;
	u32 epoch;
	bool lost;
	struct ftt_charge events;
};

struct ftt_object;

/**
 * struct ftt_object_type - A kind of handle.
 * @name: For messages.
 * @size: Of the struct that starts with the object.
 * @brief: It lasts only as long as one job.
 * @close: If not NULL, called when the handle goes.
 * @settle: If not NULL, waits until the object's finished jobs have let go of what they used.
 * @release: Lets go of what the object holds. It may be called after the file has closed.
 */
struct ftt_object_type {
	const char *name;
	size_t size;
	bool brief;
	void (*close)(struct ftt_object *object);
	void (*settle)(struct ftt_object *object);
	void (*release)(struct ftt_object *object);
};

/**
 * struct ftt_object - The start of a group, an arena, a program or a list.
 * @ref: Held by its handle and by whatever uses it.
 * @epoch: The card's when it was made.
 * @type: What it is.
 * @charge: The memory that it holds, itself included.
 */
struct ftt_object {
	struct kref ref;
	u32 epoch;
	const struct ftt_object_type *type;
	struct ftt_charge charge;
};

static inline void ftt_object_get(struct ftt_object *object)
{
	kref_get(&object->ref);
}

void *ftt_object_create(struct ftt_client *client, const struct ftt_object_type *type,
			struct ftt_reason *why);
void ftt_object_put(struct ftt_object *object);
int ftt_object_publish(struct ftt_client *client, struct ftt_object *object, u32 *handle,
		       struct ftt_reason *why);
void *ftt_object_find(struct ftt_client *client, u32 handle, const struct ftt_object_type *type,
		      struct ftt_reason *why);
int ftt_destroy_ioctl(struct ftt_client *client, struct drm_ftt_destroy *args,
		      struct ftt_reason *why);

bool ftt_client_is_lost(struct ftt_client *client);
int ftt_client_add_handle(struct ftt_client *client, u32 epoch);
void ftt_client_drop_handle(struct ftt_client *client);
void ftt_client_settle(struct ftt_client *client);
void ftt_client_close_objects(struct ftt_client *client);

int ftt_client_open(struct drm_device *drm, struct drm_file *file);
int ftt_client_release(struct inode *inode, struct file *filp);
void ftt_client_free(struct drm_device *drm, struct drm_file *file);

#endif
