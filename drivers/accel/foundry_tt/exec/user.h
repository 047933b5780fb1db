/* SPDX-License-Identifier: GPL-2.0-only */
/* Users: what each holds of all cards together, and the limits to that. */
#ifndef FTT_EXEC_USER_H
#define FTT_EXEC_USER_H

#include <linux/foundry_tt_netlink.h>
#include <linux/refcount.h>
#include <linux/uidgid.h>

#include "lib/reason.h"

struct cred;
struct ftt_device;
struct ftt_user;

#define FTT_RESOURCES	(FOUNDRY_TT_RESOURCE_TIMEOUT + 1)
#define FTT_UNLIMITED	U64_MAX
/* In place of a user: whoever has no limit of their own. */
#define FTT_DEFAULT_UID	INVALID_UID

/**
 * struct ftt_limits - A user's limits, or the default ones.
 * @given: A bit for each &enum foundry_tt_resource that has one.
 * @most: The limit of each of those.
 */
struct ftt_limits {
	unsigned long given;
	u64 most[FTT_RESOURCES];
};

/**
 * struct ftt_tenant - One user on one card.
 * @ref: One for each of the user's accounts there, and for each charge to another's account.
 * @link: In the user's list.
 * @user: Whose lock protects @epoch and @dram_bytes.
 * @uid: That user's id.
 * @fdev: The card.
 * @epoch: The card's in which @dram_bytes were allocated.
 * @dram_bytes: What the user holds in its banks.
 */
struct ftt_tenant {
	refcount_t ref;
	struct list_head link;
	struct ftt_user *user;
	kuid_t uid;
	struct ftt_device *fdev;
	u32 epoch;
	u64 dram_bytes;
};

/**
 * struct ftt_portion - An amount that a tenant takes or gives back.
 * @resource: Cores, DRAM or host memory.
 * @amount: How many, or how many bytes.
 * @epoch: For DRAM, the card's when it was taken.
 * @brief: It is host memory that lasts only as long as one job.
 */
struct ftt_portion {
	enum foundry_tt_resource resource;
	u64 amount;
	u32 epoch;
	bool brief;
};

kuid_t ftt_user_of(const struct cred *cred);
struct ftt_tenant *ftt_tenant_get(struct ftt_device *fdev, kuid_t uid);
void ftt_tenant_put(struct ftt_tenant *tenant);
int ftt_tenant_take(struct ftt_tenant *tenant, const struct ftt_portion *portion,
		    struct ftt_reason *why);
void ftt_tenant_give(struct ftt_tenant *tenant, const struct ftt_portion *portion);
int ftt_tenant_limit_timeout(struct ftt_tenant *tenant, u32 *timeout_ms, struct ftt_reason *why);

int ftt_limits_set(kuid_t uid, unsigned long changed, const struct ftt_limits *limits);
void ftt_limits_read_default(struct ftt_limits *limits);
bool ftt_limits_read_next(unsigned long *uid, struct ftt_limits *limits, u64 used[FTT_RESOURCES]);
void ftt_limits_exit(void);

#endif
