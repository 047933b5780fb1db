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
 * debugfs. It changes nothing, except that ``admin`` sets limits and evicts clients. Only the
 * sensors touch the card; everything else is read from the driver's own records, under locks that
 * no client can hold for long, so neither a hung card nor a busy client delays an answer. Lower
 * layers announce events through &ftt_device.notify, and never wait for a listener.
 */

/**
 * struct ftt_usage - What a client uses at one moment.
 * @cores: A word for each row of the grid, with a bit for each core that it has to itself.
 * @nr_cores: How many cores that is.
 * @shared_cores: Likewise, those on which its shared groups are at work.
 * @shared_groups: How many shared groups it has.
 * @waiting_groups: How many of those have work, and wait for a turn.
 * @waiting_cores: How many cores it waits for, to make groups.
 * @wait_ns: Time for which its shared groups have waited for turns, summed over them.
 * @busy_ns: Time with a job running, summed over its cores, past and present.
 * @l1_bytes: Its L1 buffers, summed over their groups' cores.
 * @bytes: Its other memory, by region.
 */
struct ftt_usage {
	u16 cores[FTT_GRID_ROWS];
	u32 nr_cores;
	u16 shared_cores[FTT_GRID_ROWS];
	u32 shared_groups;
	u32 waiting_groups;
	u32 waiting_cores;
	u64 wait_ns;
	u64 busy_ns;
	u64 l1_bytes;
	u64 bytes[FTT_REGIONS];
};

void ftt_usage_read(struct ftt_device *fdev, struct ftt_account *account, struct ftt_usage *usage);
bool ftt_usage_owner(struct ftt_account *account, struct ftt_owner *owner);

#endif
