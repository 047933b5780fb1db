/* SPDX-License-Identifier: GPL-2.0-only */
/* Who reads a netlink message, which decides what it says of a process. */
#ifndef FTT_MONITOR_VIEWER_H
#define FTT_MONITOR_VIEWER_H

#include <linux/pid_namespace.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "exec/event.h"

/**
 * struct ftt_viewer - The sender of a request.
 * @pid_ns: Its pid namespace.
 * @cred: Who opened its socket, since a set-uid program can be handed one to read or write.
 * @privileged: It may see other users' processes.
 */
struct ftt_viewer {
	struct pid_namespace *pid_ns;
	const struct cred *cred;
	bool privileged;
};

/* Holds no reference, so it lasts only while the request is being answered. */
static inline struct ftt_viewer ftt_viewer_of(const struct sk_buff *request)
{
	return (struct ftt_viewer){
		.pid_ns = task_active_pid_ns(current),
		.cred = NETLINK_CB(request).sk->sk_socket->file->f_cred,
		.privileged = netlink_capable(request, CAP_SYS_PTRACE),
	};
}

/* Everyone sees the kernel, and a NULL viewer nothing else. */
static inline bool ftt_viewer_sees(const struct ftt_viewer *viewer, const struct ftt_owner *owner)
{
	if (!owner || !owner->pid)
		return true;
	return viewer && pid_nr_ns(owner->pid, viewer->pid_ns) &&
	       (viewer->privileged || uid_eq(owner->uid, viewer->cred->euid));
}

/* Adds a process that the viewer sees. Returns true if the message is full. */
static inline bool ftt_viewer_put(struct sk_buff *msg, const struct ftt_viewer *viewer,
				  const struct ftt_owner *owner)
{
	if (!owner || !owner->pid)
		return false;
	return nla_put_u32(msg, FOUNDRY_TT_A_PID, pid_nr_ns(owner->pid, viewer->pid_ns)) ||
	       nla_put_u32(msg, FOUNDRY_TT_A_UID,
			   from_kuid_munged(viewer->cred->user_ns, owner->uid)) ||
	       nla_put(msg, FOUNDRY_TT_A_COMM, strlen(owner->comm), owner->comm);
}

#endif
