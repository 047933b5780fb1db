// SPDX-License-Identifier: GPL-2.0-only
/* Adds up what a client uses. This touches neither the card nor the client's handles. */
#include "exec/park.h"
#include "exec/partition.h"
#include "monitor/usage.h"

static void usage_add_shared(struct ftt_partition *part, struct ftt_usage *usage)
{
	bool waiting;

	usage->shared_groups++;
	usage->wait_ns += ftt_queue_waited_ns(&part->queue, &waiting);
	usage->waiting_groups += waiting;
	if (!waiting && ftt_queue_has_work(&part->queue))
		ftt_rect_add(&part->rect, usage->shared_cores);
}

/**
 * ftt_usage_read() - Add up what a client uses.
 * @fdev: The card.
 * @account: The client, or NULL for the driver itself.
 * @usage: The sums.
 */
void ftt_usage_read(struct ftt_device *fdev, struct ftt_account *account, struct ftt_usage *usage)
{
	struct ftt_partition *part;

	*usage = (struct ftt_usage){
		.waiting_cores = ftt_pool_awaited(&fdev->pool,
						  account ? account->client : FTT_DRIVER_CLIENT),
	};
	guard(mutex)(&fdev->partitions_lock);
	list_for_each_entry(part, &fdev->partitions, link) {
		if (part->account != account)
			continue;
		if (part->shared) {
			usage_add_shared(part, usage);
		} else {
			ftt_rect_add(&part->rect, usage->cores);
			usage->nr_cores += ftt_partition_cores(part);
		}
		usage->busy_ns += ftt_partition_busy_ns(part);
		usage->l1_bytes += (u64)atomic_read(&part->l1_bytes) * ftt_partition_cores(part);
	}
	if (!account)
		return;
	usage->busy_ns += account->ended_ns;
	usage->wait_ns += account->waited_ns;
	ftt_account_read(account, usage->bytes);
}

/**
 * ftt_usage_owner() - Find the process that used a client's file last.
 * @account: The client.
 * @owner: The process, whose pid the caller puts. One that has exited has no name.
 *
 * Return: Whether the file is still open.
 */
bool ftt_usage_owner(struct ftt_account *account, struct ftt_owner *owner)
{
	struct task_struct *task;
	bool open;

	*owner = (struct ftt_owner){ .uid = account->tenant->uid, .client = account->client };
	guard(rcu)();
	scoped_guard(spinlock, &account->lock) {
		open = account->file;
		owner->pid = get_pid(open ? rcu_dereference(account->file->pid) : account->pid);
	}
	task = pid_task(owner->pid, PIDTYPE_TGID);
	if (task) {
		owner->uid = __task_cred(task)->euid;
		get_task_comm(owner->comm, task);
	}
	return open;
}
