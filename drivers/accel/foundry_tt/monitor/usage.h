/* SPDX-License-Identifier: GPL-2.0-only */
/* What each client uses of a card, for those who watch it. */
#ifndef FTT_MONITOR_USAGE_H
#define FTT_MONITOR_USAGE_H

#include "device.h"
#include "exec/account.h"

/**
 * DOC: Monitoring
 *
 * ``monitor/`` tells operators about cards: netlink answers and events, fdinfo, sysfs and
 * debugfs. It changes nothing. Only the sensors touch the card; everything else is read from the
 * driver's own records, under locks that no client can hold for long, so neither a hung card nor
 * a busy client delays an answer. Lower layers announce events through &ftt_device.notify, and
 * never wait for a listener.
 */

/**
 * struct ftt_usage - What a client uses at one moment.
 * @cores: A word for each row of the grid, with a bit for each core that it holds.
 * @nr_cores: How many cores that is.
 * @busy_ns: Time with a job running, summed over its cores, past and present.
 * @l1_bytes: Its L1 buffers, summed over the cores that it holds.
 * @bytes: Its other memory, by region.
 */
struct ftt_usage {
	u16 cores[FTT_GRID_ROWS];
	u32 nr_cores;
	u64 busy_ns;
	u64 l1_bytes;
	u64 bytes[FTT_REGIONS];
};

void ftt_usage_read(struct ftt_device *fdev, struct ftt_account *account, struct ftt_usage *usage);
bool ftt_usage_owner(struct ftt_account *account, struct ftt_owner *owner);

#endif
