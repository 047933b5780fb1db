/* SPDX-License-Identifier: GPL-2.0-only */
/* Arenas as handles: a bump cursor over one buffer. */
#ifndef FTT_FILE_ARENA_H
#define FTT_FILE_ARENA_H

#include "file/client.h"

int ftt_arena_ioctl(struct ftt_client *client, struct drm_ftt_arena *args, struct ftt_reason *why);

#endif
