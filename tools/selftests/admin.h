/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests do as an administrator, through netlink; admin.c has it. */
#ifndef FTT_SELFTEST_ADMIN_H
#define FTT_SELFTEST_ADMIN_H

#include <linux/foundry_tt_netlink.h>

#include "share.h"

#define CORES		FOUNDRY_TT_RESOURCE_CORES
#define DRAM_BYTES	FOUNDRY_TT_RESOURCE_DRAM
#define HOST_BYTES	FOUNDRY_TT_RESOURCE_HOST
#define TIMEOUT_MS	FOUNDRY_TT_RESOURCE_TIMEOUT
#define RESOURCES	(TIMEOUT_MS + 1)

#define EVERYONE	((uid_t)-1)
#define UNLIMITED	UINT64_MAX
/* In place of a limit: a user's own is taken away. */
#define INHERIT		(UINT64_MAX - 1)

/* The user may be EVERYONE, for the default. */
void set_limit(uid_t user, enum foundry_tt_resource resource, u64 value);
void clear_limits(void);
u64 held_by(uid_t user, enum foundry_tt_resource resource);
/* These give how many clients were evicted. */
u32 evict_file(int fd);
u32 evict_user(uid_t user);
/* Changes the effective user, and keeps every capability. */
void act_as(uid_t user);

#endif
