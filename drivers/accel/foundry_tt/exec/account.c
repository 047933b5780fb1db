// SPDX-License-Identifier: GPL-2.0-only
/*
 * Charges memory and cores to clients and their users, from before they are allocated until they
 * have been freed. All clients of all cards are also held to one limit of host memory. That memory
 * is in no process's resident set, so without the limit the OOM killer would end bystanders and
 * spare whoever took it.
 */
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/pid.h>
#include <linux/sizes.h>

#include "compat.h"
#include "device.h"
#include "exec/account.h"
#include "params.h"

/*
 * The top of the limit is a reserve, of which each file may take only a little. So when one client
 * has taken all that it can, the others can still make groups and submit ops.
 */
#define RESERVE_FRACTION	16
#define SHARE_FRACTION		128

static atomic64_t host_bytes;

/**
 * ftt_account_open() - Make the account of a new file.
 * @fdev: The card.
 * @file: The file.
 *
 * Return: The account, for ftt_account_close(); or NULL without memory.
 */
struct ftt_account *ftt_account_open(struct ftt_device *fdev, struct drm_file *file)
{
	struct ftt_account *account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);

	if (!account)
		return NULL;
	kref_init(&account->ref);
	spin_lock_init(&account->lock);
	account->fdev = fdev;
	account->client = file->client_id;
	account->tenant = ftt_tenant_get(fdev, ftt_user_of(current_cred()));
	account->file = file;
	if (account->tenant &&
	    !xa_insert(&fdev->accounts, account->client, account, GFP_KERNEL_ACCOUNT))
		return account;
	ftt_tenant_put(account->tenant);
	kfree(account);
	return NULL;
}

void ftt_account_close(struct ftt_account *account)
{
	scoped_guard(spinlock, &account->lock) {
		guard(rcu)();
		account->pid = get_pid(rcu_dereference(account->file->pid));
		account->file = NULL;
	}
	ftt_account_put(account);
}

/**
 * ftt_account_find() - Find the next account of a card.
 * @fdev: The card.
 * @client: The lowest client id that will do; set to the one found.
 *
 * Return: The account, for ftt_account_put(); or NULL if there is none.
 */
struct ftt_account *ftt_account_find(struct ftt_device *fdev, unsigned long *client)
{
	struct ftt_account *account;

	xa_lock(&fdev->accounts);
	account = ftt_account_get(xa_find(&fdev->accounts, client, ULONG_MAX, XA_PRESENT));
	xa_unlock(&fdev->accounts);
	return account;
}

/* Takes NULL too. */
void ftt_account_put(struct ftt_account *account)
{
	struct xarray *accounts = account ? &account->fdev->accounts : NULL;

	if (!account || !refcount_dec_and_lock(&account->ref.refcount, &accounts->xa_lock))
		return;
	__xa_erase(accounts, account->client);
	xa_unlock(accounts);
	put_pid(account->pid);
	ftt_tenant_put(account->tenant);
	kfree(account);
}

/* A chip reset frees all DRAM at once, so what was charged in an earlier epoch is void. */
static void account_catch_up(struct ftt_account *account)
{
	u32 epoch = READ_ONCE(account->fdev->epoch);

	lockdep_assert_held(&account->lock);
	if (account->epoch != epoch)
		account->bytes[FTT_REGION_DRAM] = 0;
	account->epoch = epoch;
}

void ftt_account_read(struct ftt_account *account, u64 bytes[FTT_REGIONS])
{
	guard(spinlock)(&account->lock);
	account_catch_up(account);
	memcpy(bytes, account->bytes, sizeof(account->bytes));
}

/**
 * ftt_charge_init() - Begin an empty charge, on behalf of the calling process. It may sleep.
 * @charge: For ftt_charge_release().
 * @account: Who pays, or NULL for the driver.
 */
void ftt_charge_init(struct ftt_charge *charge, struct ftt_account *account)
{
	kuid_t caller = ftt_user_of(current_cred());

	*charge = (struct ftt_charge){ .account = ftt_account_get(account) };
	if (account && !uid_eq(caller, account->tenant->uid))
		charge->guest = ftt_tenant_get(account->fdev, caller) ?: ERR_PTR(-ENOMEM);
}

static struct ftt_portion portion_of(const struct ftt_charge *charge,
				     enum foundry_tt_resource resource, u64 amount)
{
	return (struct ftt_portion){ resource, amount, charge->epoch, charge->brief };
}

static int charge_users(struct ftt_charge *charge, enum foundry_tt_resource resource, u64 amount,
			struct ftt_reason *why)
{
	struct ftt_portion portion = portion_of(charge, resource, amount);
	int err;

	if (!charge->account)
		return 0;
	err = PTR_ERR_OR_ZERO(charge->guest) ?:
	      ftt_tenant_take(charge->account->tenant, &portion, why);
	if (err || !charge->guest)
		return err;
	err = ftt_tenant_take(charge->guest, &portion, why);
	if (err)
		ftt_tenant_give(charge->account->tenant, &portion);
	return err;
}

static void uncharge_users(struct ftt_charge *charge, enum foundry_tt_resource resource, u64 amount)
{
	struct ftt_portion portion = portion_of(charge, resource, amount);

	if (charge->account)
		ftt_tenant_give(charge->account->tenant, &portion);
	if (charge->guest)
		ftt_tenant_give(charge->guest, &portion);
}

/**
 * ftt_charge_cores() - Charge cores that a client is to have to itself.
 * @charge: Has none yet.
 * @cores: How many.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EDQUOT at a user's limit, or -ENOMEM.
 */
int ftt_charge_cores(struct ftt_charge *charge, u32 cores, struct ftt_reason *why)
{
	struct ftt_reason unsettled;
	int err = charge_users(charge, FOUNDRY_TT_RESOURCE_CORES, cores, &unsettled);

	/* A group that has just been destroyed keeps its cores until they have stopped. */
	if (err) {
		flush_workqueue(charge->account->fdev->recover_wq);
		err = charge_users(charge, FOUNDRY_TT_RESOURCE_CORES, cores, why);
	}
	if (!err)
		charge->cores = cores;
	return err;
}

static void charge_change(struct ftt_charge *charge, enum ftt_region region, s64 bytes)
{
	struct ftt_account *account = charge->account;

	charge->bytes[region] += bytes;
	if (!account)
		return;
	guard(spinlock)(&account->lock);
	account_catch_up(account);
	if (region != FTT_REGION_DRAM || charge->epoch == account->epoch)
		account->bytes[region] += bytes;
}

/* Returns false if that would make more than @most in all. */
static bool host_take(u64 bytes, u64 most)
{
	s64 used = atomic64_read(&host_bytes);

	do {
		if (used + bytes > most)
			return false;
	} while (!atomic64_try_cmpxchg(&host_bytes, &used, used + bytes));
	return true;
}

static bool charge_take_reserve(struct ftt_charge *charge, u64 bytes, u64 limit)
{
	struct ftt_account *account = charge->account;

	if (!account)
		return host_take(bytes, limit);
	guard(spinlock)(&account->lock);
	if (account->reserve + bytes > limit / SHARE_FRACTION || !host_take(bytes, limit))
		return false;
	account->reserve += bytes;
	charge->reserve += bytes;
	return true;
}

static void charge_give_reserve(struct ftt_charge *charge, u64 bytes)
{
	bytes = min(bytes, charge->reserve);
	if (!bytes)
		return;
	guard(spinlock)(&charge->account->lock);
	charge->account->reserve -= bytes;
	charge->reserve -= bytes;
}

static int charge_take_host(struct ftt_charge *charge, u64 bytes, struct ftt_reason *why)
{
	u64 limit = (u64)READ_ONCE(ftt_host_limit_mb) * SZ_1M ?: totalram_pages() / 2 * PAGE_SIZE;

	if (charge_users(charge, FOUNDRY_TT_RESOURCE_HOST, bytes, why))
		return -ENOMEM;
	if (host_take(bytes, limit - limit / RESERVE_FRACTION) ||
	    charge_take_reserve(charge, bytes, limit))
		return 0;
	uncharge_users(charge, FOUNDRY_TT_RESOURCE_HOST, bytes);
	return ftt_refuse(why, -ENOMEM,
			  "%llu more bytes of host memory cannot be had: clients hold %lld, and the limit, whose last sixteenth is kept for small needs, is %llu MiB (the module parameter host_limit_mb)",
			  bytes, atomic64_read(&host_bytes), limit / SZ_1M);
}

static int charge_take_dram(struct ftt_charge *charge, u64 bytes, struct ftt_reason *why)
{
	struct ftt_device *fdev;
	int err;

	if (!charge->account)
		return 0;
	fdev = charge->account->fdev;
	charge->epoch = READ_ONCE(fdev->epoch);
	if (charge_users(charge, FOUNDRY_TT_RESOURCE_DRAM, bytes, why))
		return -ENOMEM;
	err = dmem_cgroup_try_charge(fdev->dmem, bytes, &charge->pool, NULL);
	if (!err)
		return 0;
	uncharge_users(charge, FOUNDRY_TT_RESOURCE_DRAM, bytes);
	if (err != -EAGAIN)
		return -ENOMEM;
	return ftt_refuse(why, -ENOMEM,
			  "%llu more bytes of DRAM would take the caller's cgroup past its limit: see drm/%s/dram in its dmem.max and dmem.current",
			  bytes, dev_name(fdev->drm.dev));
}

/**
 * ftt_charge_add() - Charge more memory.
 * @charge: The object's charge, which takes DRAM only once, and may sleep for it.
 * @region: Which kind.
 * @bytes: How much.
 * @why: The reason for a refusal.
 *
 * Return: Zero, or -ENOMEM at a limit.
 */
int ftt_charge_add(struct ftt_charge *charge, enum ftt_region region, u64 bytes,
		   struct ftt_reason *why)
{
	if (!bytes)
		return 0;
	if (region == FTT_REGION_DRAM ? charge_take_dram(charge, bytes, why) :
					charge_take_host(charge, bytes, why))
		return -ENOMEM;
	charge_change(charge, region, bytes);
	return 0;
}

/* Takes back part of a charge's host memory, or all of its DRAM. */
void ftt_charge_sub(struct ftt_charge *charge, enum ftt_region region, u64 bytes)
{
	if (!bytes)
		return;
	charge_change(charge, region, -bytes);
	if (region == FTT_REGION_DRAM) {
		dmem_cgroup_uncharge(charge->pool, bytes);
		uncharge_users(charge, FOUNDRY_TT_RESOURCE_DRAM, bytes);
		return;
	}
	uncharge_users(charge, FOUNDRY_TT_RESOURCE_HOST, bytes);
	charge_give_reserve(charge, bytes);
	atomic64_sub(bytes, &host_bytes);
}

/* Takes back all of a charge, and lets go of its account. That leaves it empty. */
void ftt_charge_release(struct ftt_charge *charge)
{
	for (u32 region = 0; region < FTT_REGIONS; region++)
		ftt_charge_sub(charge, region, charge->bytes[region]);
	if (charge->cores)
		uncharge_users(charge, FOUNDRY_TT_RESOURCE_CORES, charge->cores);
	if (!IS_ERR(charge->guest))
		ftt_tenant_put(charge->guest);
	ftt_account_put(charge->account);
	*charge = (struct ftt_charge){};
}
