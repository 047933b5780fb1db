// SPDX-License-Identifier: GPL-2.0-only
/* Keeps each client's account. Reading one touches neither the card nor the client's handles. */
#include <drm/drm_file.h>

#include "exec/account.h"
#include "exec/partition.h"

int ftt_account_open(struct ftt_device *fdev, struct ftt_account *account, struct drm_file *file)
{
	account->file = file;
	account->uid = current_euid();
	return xa_insert(&fdev->accounts, file->client_id, account, GFP_KERNEL_ACCOUNT);
}

void ftt_account_close(struct ftt_device *fdev, struct ftt_account *account)
{
	guard(mutex)(&fdev->partitions_lock);
	xa_erase(&fdev->accounts, account->file->client_id);
}

static u64 core_ns(struct ftt_partition *part)
{
	return ftt_queue_busy_ns(&part->queue) * ftt_partition_cores(part);
}

/* Called as the partition leaves the card's list, so that its client's time never goes back. */
void ftt_account_partition_ended(struct ftt_partition *part)
{
	struct ftt_account *account = xa_load(&part->fdev->accounts, part->owner.client);

	lockdep_assert_held(&part->fdev->partitions_lock);
	if (account)
		account->ended_ns += core_ns(part);
}

/**
 * ftt_account_next() - Find an open file, and the process that used it last.
 * @fdev: The card.
 * @client: The lowest id that will do; set to the one found.
 * @owner: The process, whose pid the caller puts. One that has exited has no name.
 *
 * Return: False if there is none.
 */
bool ftt_account_next(struct ftt_device *fdev, unsigned long *client, struct ftt_owner *owner)
{
	struct ftt_account *account;
	struct task_struct *task;

	guard(mutex)(&fdev->partitions_lock);
	account = xa_find(&fdev->accounts, client, ULONG_MAX, XA_PRESENT);
	if (!account)
		return false;
	guard(rcu)();
	*owner = (struct ftt_owner){
		.pid = get_pid(rcu_dereference(account->file->pid)),
		.uid = account->uid,
		.client = *client,
	};
	task = pid_task(owner->pid, PIDTYPE_TGID);
	if (task) {
		owner->uid = __task_cred(task)->euid;
		get_task_comm(owner->comm, task);
	}
	return true;
}

/**
 * ftt_usage_read() - Add up what a client uses.
 * @fdev: The card.
 * @client: A DRM client id, or %FTT_DRIVER_CLIENT.
 * @usage: The sums.
 */
void ftt_usage_read(struct ftt_device *fdev, u64 client, struct ftt_usage *usage)
{
	struct ftt_account *account;
	struct ftt_partition *part;

	*usage = (struct ftt_usage){};
	guard(mutex)(&fdev->partitions_lock);
	list_for_each_entry(part, &fdev->partitions, link) {
		if (part->owner.client != client)
			continue;
		for (u32 row = 0; row < part->rect.height; row++)
			usage->cores[part->rect.y + row] |= ftt_rect_mask(&part->rect);
		usage->nr_cores += ftt_partition_cores(part);
		usage->busy_ns += core_ns(part);
	}
	account = xa_load(&fdev->accounts, client);
	if (!account)
		return;
	usage->busy_ns += account->ended_ns;
	for (u32 region = 0; region < FTT_REGIONS; region++)
		usage->bytes[region] = atomic64_read(&account->bytes[region]);
}
