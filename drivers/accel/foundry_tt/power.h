/* SPDX-License-Identifier: GPL-2.0-only */
/* System sleep. */
#ifndef FTT_POWER_H
#define FTT_POWER_H

#include <linux/pm.h>

extern const struct dev_pm_ops ftt_pm_ops;

#endif
