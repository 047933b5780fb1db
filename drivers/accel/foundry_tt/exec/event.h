/* SPDX-License-Identifier: GPL-2.0-only */
/* What the layers tell an operator, through &ftt_device.notify. */
#ifndef FTT_EXEC_EVENT_H
#define FTT_EXEC_EVENT_H

#include <linux/cred.h>
#include <linux/foundry_tt_netlink.h>
#include <linux/sched/signal.h>

/**
 * struct ftt_owner - A process. All zeros for the kernel itself.
 * @pid: Its thread partition.
 * @uid: Its effective user.
 * @comm: Its name; any bytes.
 * @client: The DRM client id of its file.
 */
struct ftt_owner {
	struct pid *pid;
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	u64 client;
};

/**
 * struct ftt_event - Something that happened to a card.
 * @type: What happened.
 * @cause: Why it did, or zero.
 * @error: The negative errno of a reset that failed.
 * @owner: Whom it concerns, or NULL.
 * @job: The job that failed, or zero.
 * @has_core: Whether @x and @y name one.
 * @x: The column of the core at fault.
 * @y: Its row.
 * @message: The same in a sentence.
 */
struct ftt_event {
	enum foundry_tt_event type;
	enum foundry_tt_cause cause;
	int error;
	const struct ftt_owner *owner;
	u64 job;
	bool has_core;
	u32 x;
	u32 y;
	const char *message;
};

/* The caller, without a reference to its pid. */
static inline void ftt_owner_set_current(struct ftt_owner *owner)
{
	owner->pid = task_tgid(current);
	owner->uid = current_euid();
	get_task_comm(owner->comm, current->group_leader);
}

#endif
