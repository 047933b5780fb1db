/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the banks' contents in host memory while the card has no power. */
#ifndef FTT_MEM_EVICT_H
#define FTT_MEM_EVICT_H

#include "device.h"

int ftt_evict_save(struct ftt_device *fdev, struct ftt_reason *why);
int ftt_evict_restore(struct ftt_device *fdev, struct ftt_reason *why);

#endif
