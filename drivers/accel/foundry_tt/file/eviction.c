// SPDX-License-Identifier: GPL-2.0-only
/*
 * Evicts a client: closes every handle as if its file had closed, and leaves the file to say why.
 * It waits for none of the client's calls, which may be stuck in a page fault. A call that was
 * under way clears the file out again as it returns.
 */
#include <linux/file.h>

#include "file/bo.h"
#include "file/eviction.h"

/* Passes over a buffer that is still being given its handle. */
static bool find_buffer(struct drm_file *file, int *handle)
{
	struct drm_gem_object *gem;

	guard(spinlock)(&file->table_lock);
	idr_for_each_entry_continue(&file->object_idr, gem, *handle)
		if (READ_ONCE(container_of(gem, struct ftt_bo, gem)->opened))
			return true;
	return false;
}

/* Closes all the handles of a file that has been evicted. Several threads may do so at once. */
void ftt_client_clear_out(struct ftt_client *client)
{
	ftt_client_close_objects(client);
	for (int handle = 0; find_buffer(client->file, &handle); handle++) {
		drm_gem_handle_delete(client->file, handle);
		cond_resched();
	}
}

/**
 * ftt_evict_client() - Evict a client. Its running jobs are stopped in the background.
 * @account: The client.
 *
 * Return: Whether this ended it: it had neither closed nor been evicted before.
 */
bool ftt_evict_client(struct ftt_account *account)
{
	struct file *filp = NULL;
	bool first;

	scoped_guard(spinlock, &account->lock) {
		if (account->file)
			filp = get_file_active(&account->file->filp);
		if (!filp)
			return false;
		first = !account->evicted;
		WRITE_ONCE(account->evicted, true);
	}
	ftt_client_clear_out(((struct drm_file *)filp->private_data)->driver_priv);
	fput(filp);
	return first;
}

/* Waits until the jobs of a card's evicted clients have stopped, and let go of what they held. */
void ftt_evict_await(struct ftt_device *fdev)
{
	flush_workqueue(fdev->recover_wq);
	flush_workqueue(fdev->job_wq);
}
