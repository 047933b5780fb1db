/* SPDX-License-Identifier: GPL-2.0-only */
/* What sysfs shows of a card: what it is, and its sensors. */
#ifndef FTT_MONITOR_SYSFS_H
#define FTT_MONITOR_SYSFS_H

#include "device.h"

extern const struct attribute_group *ftt_sysfs_groups[];

int ftt_hwmon_register(struct ftt_device *fdev);

#endif
