// SPDX-License-Identifier: GPL-2.0-only
/* A file's handles, and the checks that every ioctl's arguments share. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "file/client.h"

static void free_object(struct kref *ref)
{
	struct ftt_object *object = container_of(ref, struct ftt_object, ref);

	object->type->free(object);
}

void ftt_object_put(struct ftt_object *object)
{
	kref_put(&object->ref, free_object);
}

static void close_object(struct ftt_client *client, struct ftt_object *object)
{
	if (object->type->close)
		object->type->close(client, object);
	ftt_object_put(object);
}

/**
 * ftt_object_publish() - Give an object a handle, or else close it.
 * @client: The file.
 * @object: The caller's reference goes to the handle, which another thread can destroy at once.
 * @handle: The handle.
 * @why: The reason for a failure.
 *
 * Return: Zero, -EMFILE or -ENOMEM.
 */
int ftt_object_publish(struct ftt_client *client, struct ftt_object *object, u32 *handle,
		       struct ftt_reason *why)
{
	int err = xa_alloc_cyclic(&client->objects, handle, object, XA_LIMIT(1, DRM_FTT_MAX_OBJECTS),
				  &client->next_handle, GFP_KERNEL_ACCOUNT);

	if (err >= 0)
		return 0;
	*handle = 0;
	close_object(client, object);
	if (err == -EBUSY)
		return ftt_refuse(why, -EMFILE, "the file has %u objects, which is the limit",
				  DRM_FTT_MAX_OBJECTS);
	return err;
}

/**
 * ftt_object_find() - Look a handle up.
 * @client: The file.
 * @handle: Any value.
 * @type: What it must be.
 * @why: The reason for a refusal.
 *
 * Return: The struct that starts with the object, referenced; or ERR_PTR(-ENOENT).
 */
void *ftt_object_find(struct ftt_client *client, u32 handle, const struct ftt_object_type *type,
		      struct ftt_reason *why)
{
	struct ftt_object *object;

	xa_lock(&client->objects);
	object = xa_load(&client->objects, handle);
	if (object && object->type == type)
		ftt_object_get(object);
	else
		object = NULL;
	xa_unlock(&client->objects);
	return object ?: ERR_PTR(ftt_refuse(why, -ENOENT, "handle %u is not a %s of this file",
					    handle, type->name));
}

int ftt_destroy_ioctl(struct ftt_client *client, struct drm_ftt_destroy *args,
		      struct ftt_reason *why)
{
	int err = ftt_check_flags(0, 0, args->pad, why);
	struct ftt_object *object;

	if (err)
		return err;
	object = xa_erase(&client->objects, args->handle);
	if (!object)
		return ftt_refuse(why, -ENOENT, "handle %u is not an object of this file",
				  args->handle);
	close_object(client, object);
	return 0;
}

int ftt_client_open(struct drm_device *drm, struct drm_file *file)
{
	struct ftt_client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client || ftt_account_open(to_ftt(drm), &client->account, file)) {
		kfree(client);
		return -ENOMEM;
	}
	client->fdev = to_ftt(drm);
	client->file = file;
	xa_init_flags(&client->objects, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	file->driver_priv = client;
	file->event_space = DRM_FTT_MAX_EVENTS * sizeof(struct drm_ftt_event);
	return 0;
}

/* This does not wait for queued work: the jobs hold what they use until they have stopped. */
void ftt_client_close(struct drm_device *drm, struct drm_file *file)
{
	struct ftt_client *client = file->driver_priv;
	struct ftt_object *object;
	unsigned long handle;

	xa_for_each(&client->objects, handle, object) {
		close_object(client, object);
		cond_resched();
	}
	xa_destroy(&client->objects);
	ftt_account_close(client->fdev, &client->account);
	kfree(client);
}

int ftt_check_flags(u32 flags, u32 known, u32 pad, struct ftt_reason *why)
{
	if (flags & ~known)
		return ftt_refuse(why, -EINVAL, "flags %#x are unknown", flags & ~known);
	return pad ? ftt_refuse(why, -EINVAL, "padding is not zero") : 0;
}

int ftt_array_check(const struct drm_ftt_array *array, const char *name, u32 least, u32 most,
		    struct ftt_reason *why)
{
	if (array->count < least)
		return ftt_refuse(why, -EINVAL, "%s is empty", name);
	if (array->count > most)
		return ftt_refuse(why, -E2BIG, "%s has %u elements; the limit is %u", name,
				  array->count, most);
	if (array->count && (!array->stride || array->stride > DRM_FTT_MAX_STRIDE))
		return ftt_refuse(why, array->stride ? -E2BIG : -EINVAL,
				  "%s has a stride of %u, not 1 to %u", name, array->stride,
				  DRM_FTT_MAX_STRIDE);
	return 0;
}

int ftt_array_read(const struct drm_ftt_array *array, const char *name, u32 index, void *element,
		   size_t size, struct ftt_reason *why)
{
	u64 address = array->address + (u64)index * array->stride;
	int err = copy_struct_from_user(element, size, u64_to_user_ptr(address), array->stride);

	if (err == -E2BIG)
		return ftt_refuse(why, err, "%s[%u] sets fields that this driver does not know", name,
				  index);
	return err ? ftt_refuse(why, err, "%s[%u] cannot be read", name, index) : 0;
}
