// SPDX-License-Identifier: GPL-2.0-only
/* A file's life, and its handles. */
#include <linux/file.h>
#include <linux/slab.h>

#include "file/client.h"
#include "file/mapping.h"

/* Marks the handles whose objects can settle. */
#define SETTLES	XA_MARK_1

static bool client_check_lost(struct ftt_client *client)
{
	lockdep_assert_held(&client->lock);
	client->lost |= client->handles && client->epoch != READ_ONCE(client->fdev->epoch);
	return client->lost;
}

/* Whether the file had anything when the chip was reset. */
bool ftt_client_is_lost(struct ftt_client *client)
{
	if (READ_ONCE(client->epoch) == READ_ONCE(client->fdev->epoch))
		return false;
	guard(spinlock)(&client->lock);
	return client_check_lost(client);
}

/**
 * ftt_client_add_handle() - Count a handle that is about to be made.
 * @client: The file.
 * @epoch: The card's from before its object was made.
 *
 * Return: Zero, or -ESTALE if the chip has been reset since, and the call is to start again.
 */
int ftt_client_add_handle(struct ftt_client *client, u32 epoch)
{
	guard(spinlock)(&client->lock);
	if (client_check_lost(client) || epoch != READ_ONCE(client->fdev->epoch) ||
	    (client->handles && epoch != client->epoch))
		return -ESTALE;
	WRITE_ONCE(client->epoch, epoch);
	client->handles++;
	return 0;
}

void ftt_client_drop_handle(struct ftt_client *client)
{
	guard(spinlock)(&client->lock);
	client_check_lost(client);
	client->handles--;
}

/**
 * ftt_client_settle() - Wait until the file's finished jobs have let go of what they used.
 * @client: The file.
 *
 * That happens just after a job is seen to end, but a client must find the memory free at once.
 */
void ftt_client_settle(struct ftt_client *client)
{
	for (unsigned long handle = 0;; handle++) {
		struct ftt_object *object;

		xa_lock(&client->objects);
		object = xa_find(&client->objects, &handle, ULONG_MAX, SETTLES);
		if (object)
			ftt_object_get(object);
		xa_unlock(&client->objects);
		if (!object)
			return;
		object->type->settle(object);
		ftt_object_put(object);
		cond_resched();
	}
}

/**
 * ftt_object_create() - Make an object, without a handle.
 * @client: The file that pays for it.
 * @type: What it is. Its release() must cope with the rest of the struct being zeros.
 * @why: The reason for a failure.
 *
 * Return: The struct that starts with the object, referenced; or ERR_PTR(-ENOMEM).
 */
void *ftt_object_create(struct ftt_client *client, const struct ftt_object_type *type,
			struct ftt_reason *why)
{
	struct ftt_object *object = NULL;
	struct ftt_charge charge;

	ftt_charge_init(&charge, client->account);
	charge.brief = type->brief;
	if (!ftt_charge_add(&charge, FTT_REGION_OVERHEAD, kmalloc_size_roundup(type->size), why))
		object = kzalloc(type->size, GFP_KERNEL_ACCOUNT);
	if (!object) {
		ftt_charge_release(&charge);
		return ERR_PTR(-ENOMEM);
	}
	kref_init(&object->ref);
	object->epoch = READ_ONCE(client->fdev->epoch);
	object->type = type;
	object->charge = charge;
	return object;
}

static void object_free(struct kref *ref)
{
	struct ftt_object *object = container_of(ref, struct ftt_object, ref);

	object->type->release(object);
	ftt_charge_release(&object->charge);
	kfree(object);
}

void ftt_object_put(struct ftt_object *object)
{
	kref_put(&object->ref, object_free);
}

static void object_close(struct ftt_object *object)
{
	if (object->type->close)
		object->type->close(object);
	ftt_object_put(object);
}

static int object_add_handle(struct ftt_client *client, struct ftt_object *object, u32 *handle)
{
	int err;

	xa_lock(&client->objects);
	err = __xa_alloc_cyclic(&client->objects, handle, object, XA_LIMIT(1, DRM_FTT_MAX_OBJECTS),
				&client->next_handle, GFP_KERNEL_ACCOUNT);
	if (err >= 0 && object->type->settle)
		__xa_set_mark(&client->objects, *handle, SETTLES);
	xa_unlock(&client->objects);
	if (err >= 0)
		return 0;
	ftt_client_drop_handle(client);
	return err;
}

/**
 * ftt_object_publish() - Give an object a handle, or else close it.
 * @client: The file.
 * @object: The caller's reference goes to the handle, which another thread can destroy at once.
 * @handle: The handle.
 * @why: The reason for a failure.
 *
 * Return: Zero, -EMFILE, -ENOMEM, or as ftt_client_add_handle().
 */
int ftt_object_publish(struct ftt_client *client, struct ftt_object *object, u32 *handle,
		       struct ftt_reason *why)
{
	int err = ftt_client_add_handle(client, object->epoch) ?:
		  object_add_handle(client, object, handle);

	if (!err)
		return 0;
	*handle = 0;
	object_close(object);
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
	ftt_client_drop_handle(client);
	object_close(object);
	return 0;
}

/* Closes every handle but those of buffers. It does not wait for the groups' jobs to stop. */
void ftt_client_close_objects(struct ftt_client *client)
{
	ftt_pool_forget(&client->fdev->pool, client->file->client_id);
	for (unsigned long handle = 0;; handle++) {
		struct ftt_object *object;

		xa_lock(&client->objects);
		object = xa_find(&client->objects, &handle, ULONG_MAX, XA_PRESENT);
		if (object)
			__xa_erase(&client->objects, handle);
		xa_unlock(&client->objects);
		if (!object)
			return;
		ftt_client_drop_handle(client);
		object_close(object);
		cond_resched();
	}
}

int ftt_client_open(struct drm_device *drm, struct drm_file *file)
{
	struct ftt_client *client __free(kfree) = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return -ENOMEM;
	client->fdev = to_ftt(drm);
	client->file = file;
	client->mappings = ftt_mapping_file(drm);
	if (IS_ERR(client->mappings))
		return PTR_ERR(client->mappings);
	client->account = ftt_account_open(client->fdev, file);
	if (!client->account) {
		fput(client->mappings);
		return -ENOMEM;
	}
	xa_init_flags(&client->objects, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	spin_lock_init(&client->lock);
	ftt_charge_init(&client->events, client->account);
	file->event_space = DRM_FTT_MAX_EVENTS * sizeof(struct drm_ftt_event);
	file->driver_priv = no_free_ptr(client);
	return 0;
}

/*
 * The groups go before DRM closes the buffers, so that their jobs start stopping at once. This
 * does not wait for those: they hold what they use until the cores have stopped.
 */
int ftt_client_release(struct inode *inode, struct file *filp)
{
	struct drm_file *file = filp->private_data;
	struct ftt_client *client = file->driver_priv;

	ftt_client_close_objects(client);
	xa_destroy(&client->objects);
	return drm_release(inode, filp);
}

void ftt_client_free(struct drm_device *drm, struct drm_file *file)
{
	struct ftt_client *client = file->driver_priv;

	ftt_charge_release(&client->events);
	ftt_account_close(client->account);
	fput(client->mappings);
	kfree(client);
}
