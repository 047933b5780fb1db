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

/* notify.c */
int ftt_notify_init(void);
void ftt_notify_exit(void);
int ftt_notify_identify(struct sk_buff *request, struct genl_info *info);
void ftt_notify(struct ftt_device *fdev, const struct ftt_event *event);

#endif
