/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's generic netlink family, through libnl. */
#ifndef FTT_FAMILY_H
#define FTT_FAMILY_H

#include <linux/foundry_tt_netlink.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "ftt.h"

struct family {
	struct nl_sock *socket;
	int id;
};

/* A message's attributes by type. Those of a later driver are left out. */
struct attributes {
	struct nlattr *of[FOUNDRY_TT_A_MAX + 1];
};

void family_open(struct family *family);
void family_check(int err, const char *what);
int family_ask(struct family *family, u8 command, int flags, nl_recvmsg_msg_cb_t each, void *arg);
struct nl_msg *family_request(const struct family *family, u8 command);
int family_do(struct family *family, struct nl_msg *msg, nl_recvmsg_msg_cb_t each, void *arg);
bool family_parse(struct nl_msg *msg, struct attributes *attributes);
u64 number_of(const struct nlattr *attribute);
char *text_of(const struct nlattr *attribute);

#endif
