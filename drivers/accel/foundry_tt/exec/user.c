// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds each user to limits on all cards together. A user is known for as long as they have a
 * limit of their own or a tenancy, so the sums outlast every process and file.
 */
#include <linux/cred.h>
#include <linux/sizes.h>
#include <linux/user_namespace.h>

#include "device.h"
#include "exec/user.h"
#include "params.h"

/* What jobs may still take of host memory once a lowered limit has left their user above it. */
#define GRACE_BYTES	SZ_4M

/**
 * struct ftt_user - What one user holds.
 * @lock: Protects the rest. @limits and @tenants change under the lock of all users too.
 * @limits: Their own limits.
 * @tenants: The cards that they use, which count their DRAM.
 * @held: Their cores and host memory.
 * @brief_bytes: How much of that memory lasts only as long as a job.
 */
struct ftt_user {
	spinlock_t lock;
	struct ftt_limits limits;
	struct list_head tenants;
	u64 held[FTT_RESOURCES];
	u64 brief_bytes;
};

/* By uid. Its lock also orders changes to @defaults. */
static DEFINE_XARRAY(users);
static u64 defaults[FTT_RESOURCES] = { [0 ... FTT_RESOURCES - 1] = FTT_UNLIMITED };

/**
 * ftt_user_of() - Find whom a process counts as.
 * @cred: Its credentials.
 *
 * Return: Its effective user or, in a user namespace that someone other than root made, that
 * someone. Otherwise each subordinate id of a rootless container would bring limits of its own.
 */
kuid_t ftt_user_of(const struct cred *cred)
{
	kuid_t uid = cred->euid;

	for (const struct user_namespace *ns = cred->user_ns; ns->parent; ns = ns->parent)
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	return uid;
}

/* Finds a user or makes one, and returns with the lock of all users; or NULL, without it. */
static struct ftt_user *user_lock_or_add(kuid_t uid)
{
	struct ftt_user *fresh __free(kfree) = kzalloc(sizeof(*fresh), GFP_KERNEL_ACCOUNT);
	struct ftt_user *user;

	if (!fresh)
		return NULL;
	spin_lock_init(&fresh->lock);
	INIT_LIST_HEAD(&fresh->tenants);
	xa_lock(&users);
	user = __xa_cmpxchg(&users, __kuid_val(uid), NULL, fresh, GFP_KERNEL);
	if (!xa_is_err(user))
		return user ?: no_free_ptr(fresh);
	xa_unlock(&users);
	return NULL;
}

static void user_forget_if_idle(struct ftt_user *user, kuid_t uid)
{
	if (!user->limits.given && list_empty(&user->tenants))
		kfree(__xa_erase(&users, __kuid_val(uid)));
}

/* Returns a user's tenancy of a card, for ftt_tenant_put(); or NULL without memory. */
struct ftt_tenant *ftt_tenant_get(struct ftt_device *fdev, kuid_t uid)
{
	struct ftt_tenant *fresh __free(kfree) = kzalloc(sizeof(*fresh), GFP_KERNEL_ACCOUNT);
	struct ftt_user *user = fresh ? user_lock_or_add(uid) : NULL;
	struct ftt_tenant *tenant;

	if (!user)
		return NULL;
	list_for_each_entry(tenant, &user->tenants, link) {
		if (tenant->fdev == fdev) {
			refcount_inc(&tenant->ref);
			goto unlock;
		}
	}
	tenant = no_free_ptr(fresh);
	refcount_set(&tenant->ref, 1);
	tenant->user = user;
	tenant->uid = uid;
	tenant->fdev = fdev;
	scoped_guard(spinlock, &user->lock)
		list_add(&tenant->link, &user->tenants);
unlock:
	xa_unlock(&users);
	return tenant;
}

/* Takes NULL too. */
void ftt_tenant_put(struct ftt_tenant *tenant)
{
	if (!tenant || !refcount_dec_and_lock(&tenant->ref, &users.xa_lock))
		return;
	scoped_guard(spinlock, &tenant->user->lock)
		list_del(&tenant->link);
	user_forget_if_idle(tenant->user, tenant->uid);
	xa_unlock(&users);
	kfree(tenant);
}

/* Takes NULL for a user who is not known. */
static u64 user_limit(const struct ftt_user *user, enum foundry_tt_resource resource)
{
	if (user && user->limits.given & BIT(resource))
		return user->limits.most[resource];
	return READ_ONCE(defaults[resource]);
}

/* A chip reset frees all of a card's DRAM at once, so what was taken before it is void. */
static void tenant_catch_up(struct ftt_tenant *tenant)
{
	u32 epoch = READ_ONCE(tenant->fdev->epoch);

	if (tenant->epoch != epoch)
		tenant->dram_bytes = 0;
	tenant->epoch = epoch;
}

static u64 user_held(struct ftt_user *user, enum foundry_tt_resource resource)
{
	struct ftt_tenant *tenant;
	u64 bytes = 0;

	lockdep_assert_held(&user->lock);
	if (resource != FOUNDRY_TT_RESOURCE_DRAM)
		return user->held[resource];
	list_for_each_entry(tenant, &user->tenants, link) {
		tenant_catch_up(tenant);
		bytes += tenant->dram_bytes;
	}
	return bytes;
}

static void tenant_change(struct ftt_tenant *tenant, const struct ftt_portion *portion, s64 amount)
{
	if (portion->resource != FOUNDRY_TT_RESOURCE_DRAM)
		tenant->user->held[portion->resource] += amount;
	else if (portion->epoch == tenant->epoch)
		tenant->dram_bytes += amount;
	if (portion->brief)
		tenant->user->brief_bytes += amount;
}

/* Without this, lowering a limit would cost its user the means to read their results back. */
static bool user_has_grace(const struct ftt_user *user, const struct ftt_portion *portion,
			   u64 limit)
{
	return portion->brief && user->held[portion->resource] - user->brief_bytes > limit &&
	       user->brief_bytes + portion->amount <= GRACE_BYTES;
}

/**
 * ftt_tenant_take() - Count something toward a user's limit.
 * @tenant: The user, and the card that it is on.
 * @portion: What is taken.
 * @why: The reason for a refusal.
 *
 * Return: Zero; or past the limit, -EDQUOT for cores and -ENOMEM for memory.
 */
int ftt_tenant_take(struct ftt_tenant *tenant, const struct ftt_portion *portion,
		    struct ftt_reason *why)
{
	static const char * const units[] = {
		[FOUNDRY_TT_RESOURCE_CORES] = "exclusive cores",
		[FOUNDRY_TT_RESOURCE_DRAM] = "bytes of DRAM",
		[FOUNDRY_TT_RESOURCE_HOST] = "bytes of host memory",
	};
	int err = portion->resource == FOUNDRY_TT_RESOURCE_CORES ? -EDQUOT : -ENOMEM;
	struct ftt_user *user = tenant->user;
	u64 held, limit;

	guard(spinlock)(&user->lock);
	held = user_held(user, portion->resource);
	limit = user_limit(user, portion->resource);
	if (held + portion->amount > limit && !user_has_grace(user, portion, limit))
		return ftt_refuse(why, err,
				  "user %u has a limit of %llu %s, holds %llu and asks for %llu more (see 'ftt limit')",
				  __kuid_val(tenant->uid), limit, units[portion->resource], held,
				  portion->amount);
	tenant_change(tenant, portion, portion->amount);
	return 0;
}

void ftt_tenant_give(struct ftt_tenant *tenant, const struct ftt_portion *portion)
{
	guard(spinlock)(&tenant->user->lock);
	tenant_change(tenant, portion, -portion->amount);
}

/**
 * ftt_tenant_limit_timeout() - Settle a job's timeout within the limits of a user and the caller.
 * @tenant: The user who opened the file.
 * @timeout_ms: What the submit asks for, and then what it gets. Zero, for the default, and
 *	U32_MAX, for as long as may be, are cut to the limit.
 * @why: The reason for a refusal.
 *
 * Return: Zero, or -EDQUOT for any other timeout past the limit.
 */
int ftt_tenant_limit_timeout(struct ftt_tenant *tenant, u32 *timeout_ms, struct ftt_reason *why)
{
	kuid_t uid = tenant->uid, caller = ftt_user_of(current_cred());
	u64 limit, other = FTT_UNLIMITED;

	scoped_guard(spinlock, &tenant->user->lock)
		limit = user_limit(tenant->user, FOUNDRY_TT_RESOURCE_TIMEOUT);
	if (!uid_eq(caller, uid)) {
		xa_lock(&users);
		other = user_limit(xa_load(&users, __kuid_val(caller)),
				   FOUNDRY_TT_RESOURCE_TIMEOUT);
		xa_unlock(&users);
	}
	if (other < limit) {
		limit = other;
		uid = caller;
	}
	if (*timeout_ms > limit && *timeout_ms != U32_MAX)
		return ftt_refuse(why, -EDQUOT,
				  "user %u has a limit of %llu ms for a job's timeout, and asks for %u (see 'ftt limit')",
				  __kuid_val(uid), limit, *timeout_ms);
	*timeout_ms = min_t(u64, *timeout_ms ?: READ_ONCE(ftt_job_timeout_ms), limit);
	return 0;
}

/**
 * ftt_limits_set() - Change some limits. Nothing that is held is taken away.
 * @uid: Whose, or %FTT_DEFAULT_UID.
 * @changed: A bit for each &enum foundry_tt_resource to change.
 * @limits: The new ones. A user follows the default where none is given, and the default is none.
 *
 * Return: Zero or -ENOMEM.
 */
int ftt_limits_set(kuid_t uid, unsigned long changed, const struct ftt_limits *limits)
{
	struct ftt_user *user;
	u32 i;

	if (uid_eq(uid, FTT_DEFAULT_UID)) {
		xa_lock(&users);
		for_each_set_bit(i, &changed, FTT_RESOURCES)
			WRITE_ONCE(defaults[i],
				   limits->given & BIT(i) ? limits->most[i] : FTT_UNLIMITED);
		xa_unlock(&users);
		return 0;
	}
	user = user_lock_or_add(uid);
	if (!user)
		return -ENOMEM;
	scoped_guard(spinlock, &user->lock) {
		user->limits.given = (user->limits.given & ~changed) | (limits->given & changed);
		for_each_set_bit(i, &changed, FTT_RESOURCES)
			user->limits.most[i] = limits->most[i];
	}
	user_forget_if_idle(user, uid);
	xa_unlock(&users);
	return 0;
}

void ftt_limits_read_default(struct ftt_limits *limits)
{
	limits->given = GENMASK(FTT_RESOURCES - 1, 0);
	for (u32 i = 0; i < FTT_RESOURCES; i++)
		limits->most[i] = user_limit(NULL, i);
}

/**
 * ftt_limits_read_next() - Describe the next user who has a limit or uses a card.
 * @uid: The lowest that will do, in the initial namespace; set to the one found.
 * @limits: All that apply, with the bits of those that are the user's own.
 * @used: What the user holds.
 *
 * Return: Whether there is one.
 */
bool ftt_limits_read_next(unsigned long *uid, struct ftt_limits *limits, u64 used[FTT_RESOURCES])
{
	struct ftt_user *user;

	xa_lock(&users);
	user = xa_find(&users, uid, ULONG_MAX, XA_PRESENT);
	if (user) {
		guard(spinlock)(&user->lock);
		limits->given = user->limits.given;
		for (u32 i = 0; i < FTT_RESOURCES; i++) {
			limits->most[i] = user_limit(user, i);
			used[i] = user_held(user, i);
		}
	}
	xa_unlock(&users);
	return user;
}

/* Forgets the limits, once no card is left. */
void ftt_limits_exit(void)
{
	struct ftt_user *user;
	unsigned long uid;

	xa_for_each(&users, uid, user)
		kfree(user);
	xa_destroy(&users);
}
