/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's files in debugfs. */
#ifndef FTT_MONITOR_DEBUGFS_H
#define FTT_MONITOR_DEBUGFS_H

#include "device.h"

void ftt_debugfs_add(struct ftt_device *fdev);

#endif
