// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multicasts events. A process's number, and whether it may be told at all, depend on who
 * listens, so each socket that has identified itself gets a message of its own. Those are kept in
 * a list here because genl_sk_priv_get() is not exported to modules.
 */
#include <linux/rtnetlink.h>
#include <net/sock.h>

#include "monitor/netlink.h"
#include "monitor/viewer.h"

/* Room for every attribute of an event but its sentence. */
#define EVENT_BYTES	256
/* Each listener costs an event one pass over the group's sockets, and a recovery waits for that. */
#define MAX_PER_USER	64

struct listener {
	struct list_head link;
	struct sock *sk;
	struct ftt_viewer viewer;
};

/* Protects the list, and gives every socket the events in the same order. */
static DEFINE_MUTEX(listeners_lock);
static LIST_HEAD(listeners);

static struct listener *find_listener(const struct sock *sk)
{
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link)
		if (listener->sk == sk)
			return listener;
	return NULL;
}

static void notify_forget(struct listener *listener)
{
	list_del(&listener->link);
	put_pid_ns(listener->viewer.pid_ns);
	put_cred(listener->viewer.cred);
	sock_put(listener->sk);
	kfree(listener);
}

static u32 count_listeners(kuid_t user, const struct listener *except)
{
	struct listener *listener;
	u32 count = 0;

	list_for_each_entry(listener, &listeners, link)
		count += listener != except && uid_eq(listener->viewer.cred->euid, user);
	return count;
}

int ftt_notify_identify(struct sk_buff *request, struct genl_info *info)
{
	struct ftt_viewer viewer = ftt_viewer_of(request);
	struct sock *sk = NETLINK_CB(request).sk;
	struct listener *listener __free(kfree) = kzalloc(sizeof(*listener), GFP_KERNEL_ACCOUNT);
	struct listener *earlier;

	if (!listener)
		return -ENOMEM;
	guard(mutex)(&listeners_lock);
	earlier = find_listener(sk);
	if (!viewer.privileged && count_listeners(viewer.cred->euid, earlier) >= MAX_PER_USER) {
		GENL_SET_ERR_MSG_FMT(info, "a user may identify at most %u sockets", MAX_PER_USER);
		return -EMFILE;
	}
	listener->sk = sk;
	listener->viewer = viewer;
	sock_hold(sk);
	get_pid_ns(viewer.pid_ns);
	get_cred(viewer.cred);
	if (earlier)
		notify_forget(earlier);
	list_add(&no_free_ptr(listener)->link, &listeners);
	return 0;
}

/* The notice names a port, which another socket may have by now. */
static int socket_closed(struct notifier_block *block, unsigned long action, void *data)
{
	const struct netlink_notify *notice = data;
	struct listener *listener, *next;

	if (action != NETLINK_URELEASE || notice->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;
	guard(mutex)(&listeners_lock);
	list_for_each_entry_safe(listener, next, &listeners, link)
		if (sock_flag(listener->sk, SOCK_DEAD))
			notify_forget(listener);
	return NOTIFY_OK;
}

static struct notifier_block closures = { .notifier_call = socket_closed };

static bool notify_put_event(struct sk_buff *msg, const struct ftt_event *event,
			     const struct ftt_viewer *viewer)
{
	bool sees = ftt_viewer_sees(viewer, event->owner);

	return nla_put_u32(msg, FOUNDRY_TT_A_EVENT, event->type) ||
	       (event->cause && nla_put_u32(msg, FOUNDRY_TT_A_CAUSE, event->cause)) ||
	       (event->error && nla_put_u32(msg, FOUNDRY_TT_A_ERROR, -event->error)) ||
	       ((event->job || event->type == FOUNDRY_TT_EVENT_EVICTION) &&
		nla_put_uint(msg, FOUNDRY_TT_A_CLIENT, event->owner->client)) ||
	       (event->job && nla_put_uint(msg, FOUNDRY_TT_A_JOB, event->job)) ||
	       (event->has_core && (nla_put_u32(msg, FOUNDRY_TT_A_X, event->x) ||
				    nla_put_u32(msg, FOUNDRY_TT_A_Y, event->y))) ||
	       (sees && ftt_viewer_put(msg, viewer, event->owner)) ||
	       ((sees || !event->job) && nla_put_string(msg, FOUNDRY_TT_A_MESSAGE, event->message));
}

/* A message for NULL goes to every socket that has not identified itself. */
static int is_not_for(struct sock *sk, struct sk_buff *msg, void *data)
{
	const struct listener *listener = data;

	return listener ? listener->sk != sk : !!find_listener(sk);
}

static void notify_send(struct ftt_device *fdev, const struct ftt_event *event, u64 time_ns,
			struct net *net, struct listener *listener)
{
	struct sk_buff *msg;
	void *header;

	if (!genl_has_listeners(&ftt_family, net, FTT_MCGRP_EVENTS))
		return;
	msg = genlmsg_new(EVENT_BYTES + strlen(event->message), GFP_KERNEL);
	header = msg ? genlmsg_put(msg, 0, 0, &ftt_family, 0, FOUNDRY_TT_CMD_EVENT_NTF) : NULL;
	if (!header || ftt_netlink_put_card(msg, fdev) ||
	    nla_put_uint(msg, FOUNDRY_TT_A_TIME_NS, time_ns) ||
	    notify_put_event(msg, event, listener ? &listener->viewer : NULL)) {
		nlmsg_free(msg);
		genl_set_err(&ftt_family, net, 0, FTT_MCGRP_EVENTS, -ENOBUFS);
		return;
	}
	genlmsg_end(msg, header);
	genlmsg_multicast_netns_filtered(&ftt_family, net, msg, 0, FTT_MCGRP_EVENTS, GFP_KERNEL,
					 is_not_for, listener);
}

/* Every card's &ftt_device.notify. A socket that is full is told so, and never waited for. */
void ftt_notify(struct ftt_device *fdev, const struct ftt_event *event)
{
	u64 time_ns = ktime_get_real_ns();
	struct listener *listener;
	struct net *net;

	guard(mutex)(&listeners_lock);
	list_for_each_entry(listener, &listeners, link)
		notify_send(fdev, event, time_ns, sock_net(listener->sk), listener);
	guard(rwsem_read)(&net_rwsem);
	for_each_net(net)
		notify_send(fdev, event, time_ns, net, NULL);
}

int __init ftt_notify_init(void)
{
	return netlink_register_notifier(&closures);
}

void ftt_notify_exit(void)
{
	struct listener *listener, *next;

	netlink_unregister_notifier(&closures);
	list_for_each_entry_safe(listener, next, &listeners, link)
		notify_forget(listener);
}
