/* SPDX-License-Identifier: GPL-2.0-only */
/* An open file: its handles, and how arguments come in from it. */
#ifndef FTT_FILE_CLIENT_H
#define FTT_FILE_CLIENT_H

#include <drm/drm_file.h>
#include <drm/foundry_tt_accel.h>
#include <linux/kref.h>
#include <linux/xarray.h>

#include "device.h"
#include "exec/account.h"

/**
 * struct ftt_client - An open file.
 * @fdev: The card.
 * @file: The DRM side, which has the buffers' handles.
 * @objects: The other handles.
 * @next_handle: Where the search for a free one starts, so that stale ones are not reused soon.
 * @buffers: How many buffer handles it has.
 * @groups: How many group handles.
 * @epoch: The card's when it first made anything; zero before that.
 * @account: What it uses.
 */
struct ftt_client {
	struct ftt_device *fdev;
	struct drm_file *file;
	struct xarray objects;
	u32 next_handle;
	atomic_t buffers;
	atomic_t groups;
	u32 epoch;
	struct ftt_account account;
};

struct ftt_object;

/**
 * struct ftt_object_type - A kind of handle.
 * @name: For messages.
 * @close: If not NULL, called when the handle goes.
 * @free: Called when the last reference does, which may be after the file has closed.
 */
struct ftt_object_type {
	const char *name;
	void (*close)(struct ftt_client *client, struct ftt_object *object);
	void (*free)(struct ftt_object *object);
};

struct ftt_object {
	struct kref ref;
	const struct ftt_object_type *type;
};

static inline void ftt_object_init(struct ftt_object *object, const struct ftt_object_type *type)
{
	kref_init(&object->ref);
	object->type = type;
}

static inline void ftt_object_get(struct ftt_object *object)
{
	kref_get(&object->ref);
}

void ftt_object_put(struct ftt_object *object);
int ftt_object_publish(struct ftt_client *client, struct ftt_object *object, u32 *handle,
		       struct ftt_reason *why);
void *ftt_object_find(struct ftt_client *client, u32 handle, const struct ftt_object_type *type,
		      struct ftt_reason *why);
int ftt_destroy_ioctl(struct ftt_client *client, struct drm_ftt_destroy *args,
		      struct ftt_reason *why);

int ftt_client_open(struct drm_device *drm, struct drm_file *file);
void ftt_client_close(struct drm_device *drm, struct drm_file *file);

int ftt_check_flags(u32 flags, u32 known, u32 pad, struct ftt_reason *why);
int ftt_array_check(const struct drm_ftt_array *array, const char *name, u32 least, u32 most,
		    struct ftt_reason *why);
int ftt_array_read(const struct drm_ftt_array *array, const char *name, u32 index, void *element,
		   size_t size, struct ftt_reason *why);

#endif
