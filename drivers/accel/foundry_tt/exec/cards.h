/* SPDX-License-Identifier: GPL-2.0-only */
/* Every card that the driver holds, by number. */
#ifndef FTT_EXEC_CARDS_H
#define FTT_EXEC_CARDS_H

#include <drm/drm_drv.h>
#include <linux/cleanup.h>

#include "device.h"

void ftt_cards_add(struct ftt_device *fdev);
void ftt_cards_remove(struct ftt_device *fdev);
struct ftt_device *ftt_cards_find(u32 first, u32 last);

DEFINE_FREE(ftt_device, struct ftt_device *, if (_T) drm_dev_put(&_T->drm))

#endif
