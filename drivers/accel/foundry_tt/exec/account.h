/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory and the cores that the driver holds for each client. */
#ifndef FTT_EXEC_ACCOUNT_H
#define FTT_EXEC_ACCOUNT_H

#include <linux/kref.h>
#include <linux/spinlock.h>
#include <linux/uidgid.h>

#include "exec/user.h"
#include "lib/reason.h"

struct dmem_cgroup_pool_state;
struct drm_file;
struct ftt_device;

/* The client id of the driver's own groups. DRM's start at one. */
#define FTT_DRIVER_CLIENT	0

#define FTT_EVICTED	"an administrator evicted this client, which ended its work and closed its handles"

/**
 * enum ftt_region - A kind of memory. The last two count toward the host_limit_mb parameter.
 * @FTT_REGION_DRAM: The card's banks.
 * @FTT_REGION_HOST: Host pages that the card reads or writes: buffers, commands and programs.
 * @FTT_REGION_OVERHEAD: The host memory in which the driver keeps track of a client's objects.
 * @FTT_REGIONS: How many kinds there are.
 */
enum ftt_region {
	FTT_REGION_DRAM,
	FTT_REGION_HOST,
	FTT_REGION_OVERHEAD,
	FTT_REGIONS,
};

/**
 * struct ftt_account - One file's totals. It outlives the file while anything is charged to it.
 * @ref: One for the open file, and one for each charge and partition.
 * @fdev: The card, in whose accounts this is.
 * @client: The file's DRM client id.
 * @tenant: Who opened the file, and pays for all that is made through it.
 * @ended_ns: The busy time of its partitions that have ended; under &ftt_device.partitions_lock.
 * @waited_ns: Likewise, how long they waited for turns.
 * @lock: Protects the fields below.
 * @file: The file, or NULL once it has closed.
 * @evicted: It may make and run nothing more. This is also read without the lock.
 * @pid: Once it has closed, the process that used it last.
 * @epoch: The card's epoch in which the DRAM in @bytes was allocated.
 * @bytes: The sum of its charges in each region.
 * @reserve: How much of that came out of the reserve of host memory.
 */
struct ftt_account {
	struct kref ref;
	struct ftt_device *fdev;
	u64 client;
	struct ftt_tenant *tenant;
	u64 ended_ns;
	u64 waited_ns;
	spinlock_t lock;
	struct drm_file *file;
	bool evicted;
	struct pid *pid;
	u32 epoch;
	u64 bytes[FTT_REGIONS];
	u64 reserve;
};

/**
 * struct ftt_charge - What one object adds to an account. Its owner serialises changes.
 * @account: Who pays; NULL for what the driver holds on behalf of no file.
 * @guest: Who made the object, if that is another user than opened the file. Both pay, so that
 *	a descriptor that is passed on takes neither past a limit. An ERR_PTR() without memory.
 * @pool: The dmem cgroup that pays for its DRAM, or NULL.
 * @epoch: The card's epoch in which the DRAM in @bytes was allocated.
 * @cores: The cores that it has to itself, or waits for.
 * @brief: The object lasts only as long as one job. Set this before anything is added.
 * @bytes: The amount in each region.
 * @reserve: How much of that came out of the reserve of host memory.
 */
struct ftt_charge {
	struct ftt_account *account;
	struct ftt_tenant *guest;
	struct dmem_cgroup_pool_state *pool;
	u32 epoch;
	u32 cores;
	bool brief;
	u64 bytes[FTT_REGIONS];
	u64 reserve;
};

struct ftt_account *ftt_account_open(struct ftt_device *fdev, struct drm_file *file);
void ftt_account_close(struct ftt_account *account);
struct ftt_account *ftt_account_find(struct ftt_device *fdev, unsigned long *client);
void ftt_account_put(struct ftt_account *account);
void ftt_account_read(struct ftt_account *account, u64 bytes[FTT_REGIONS]);

static inline struct ftt_account *ftt_account_get(struct ftt_account *account)
{
	if (account)
		kref_get(&account->ref);
	return account;
}

static inline bool ftt_account_is_evicted(const struct ftt_account *account)
{
	return account && READ_ONCE(account->evicted);
}

void ftt_charge_init(struct ftt_charge *charge, struct ftt_account *account);
int ftt_charge_cores(struct ftt_charge *charge, u32 cores, struct ftt_reason *why);
int ftt_charge_add(struct ftt_charge *charge, enum ftt_region region, u64 bytes,
		   struct ftt_reason *why);
void ftt_charge_sub(struct ftt_charge *charge, enum ftt_region region, u64 bytes);
void ftt_charge_release(struct ftt_charge *charge);

#endif
