/* SPDX-License-Identifier: GPL-2.0-only */
/* What the rest of the module knows of in-kernel clients. */
#ifndef FTT_KAPI_KAPI_H
#define FTT_KAPI_KAPI_H

#include <linux/foundry_tt.h>

#include "device.h"

/**
 * DOC: In-kernel clients
 *
 * ``kapi/`` serves other kernel code, if ``CONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI`` is set. A card's
 * clients share a partition of one core, with the same queue, polling and recovery as a
 * process's. Its first job launches ``kernels/calls/dispatch.c``, which never returns: it takes
 * each later slot as a call, so a call needs no commands. ``dispatcher.c`` is the host's side of
 * that. ``service.c`` has the clients' items, the list in which they wait, and the thread that
 * turns them into calls and completes them in order. A full ring is refilled 64 slots at a time,
 * with one doorbell.
 */

#if IS_ENABLED(CONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI)
void ftt_kapi_announce(struct ftt_device *fdev, enum ftt_card_event event);
#else
static inline void ftt_kapi_announce(struct ftt_device *fdev, enum ftt_card_event event)
{
}
#endif

#endif
