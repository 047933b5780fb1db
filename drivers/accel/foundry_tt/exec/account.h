/* SPDX-License-Identifier: GPL-2.0-only */
/* What each client uses of a card. */
#ifndef FTT_EXEC_ACCOUNT_H
#define FTT_EXEC_ACCOUNT_H

#include <linux/atomic.h>

#include "exec/event.h"
#include "lib/grid.h"

struct drm_file;
struct ftt_device;
struct ftt_partition;

/* DRM's client ids start at one. */
#define FTT_DRIVER_CLIENT	0

enum ftt_region {
	FTT_REGION_DRAM,
	FTT_REGION_L1,
	FTT_REGION_HOST,
	FTT_REGIONS,
};

/**
 * struct ftt_account - One open file's totals.
 * @file: The file.
 * @uid: Who opened it.
 * @ended_ns: The busy time of its partitions that have ended; under &ftt_device.partitions_lock.
 * @bytes: What its buffer handles hold.
 */
struct ftt_account {
	struct drm_file *file;
	kuid_t uid;
	u64 ended_ns;
	atomic64_t bytes[FTT_REGIONS];
};

/**
 * struct ftt_usage - What a client uses at one moment.
 * @cores: A word for each row.
 * @nr_cores: How many bits those have set.
 * @busy_ns: Time with a job running, summed over its cores, past and present.
 * @bytes: In each region.
 */
struct ftt_usage {
	u16 cores[FTT_GRID_ROWS];
	u32 nr_cores;
	u64 busy_ns;
	u64 bytes[FTT_REGIONS];
};

int ftt_account_open(struct ftt_device *fdev, struct ftt_account *account, struct drm_file *file);
void ftt_account_close(struct ftt_device *fdev, struct ftt_account *account);
void ftt_account_partition_ended(struct ftt_partition *part);
bool ftt_account_next(struct ftt_device *fdev, unsigned long *client, struct ftt_owner *owner);
void ftt_usage_read(struct ftt_device *fdev, u64 client, struct ftt_usage *usage);

#endif
