/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family of Documentation/netlink/specs/foundry_tt.yaml. */
#ifndef FTT_MONITOR_NETLINK_H
#define FTT_MONITOR_NETLINK_H

#include <net/genetlink.h>

#include "device.h"

enum { FTT_MCGRP_EVENTS };

/* netlink.c */
extern struct genl_family ftt_family;

int ftt_netlink_init(void);
void ftt_netlink_exit(void);
bool ftt_netlink_put_card(struct sk_buff *msg, const struct ftt_device *fdev);
void *ftt_netlink_begin(struct sk_buff *msg, const struct genl_info *info, int flags);
int ftt_netlink_finish(struct sk_buff *msg, void *header, bool full);

/* admin.c */
extern const struct nla_policy ftt_limit_policy[], ftt_evict_policy[];

int ftt_admin_dump_limits(struct sk_buff *msg, struct netlink_callback *cb);
int ftt_admin_set_limits(struct sk_buff *request, struct genl_info *info);
int ftt_admin_evict(struct sk_buff *request, struct genl_info *info);

/* notify.c */
int ftt_notify_init(void);
void ftt_notify_exit(void);
int ftt_notify_identify(struct sk_buff *request, struct genl_info *info);
void ftt_notify(struct ftt_device *fdev, const struct ftt_event *event);

#endif
