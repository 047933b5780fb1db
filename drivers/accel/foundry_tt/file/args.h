/* SPDX-License-Identifier: GPL-2.0-only */
/* How flags and arrays come in from userspace. */
#ifndef FTT_FILE_ARGS_H
#define FTT_FILE_ARGS_H

#include <drm/foundry_tt_accel.h>

#include "lib/reason.h"

int ftt_check_flags(u32 flags, u32 known, u32 pad, struct ftt_reason *why);
int ftt_array_check(const struct drm_ftt_array *array, const char *name, u32 least, u32 most,
		    struct ftt_reason *why);
int ftt_array_read(const struct drm_ftt_array *array, const char *name, u32 index, void *element,
		   size_t size, struct ftt_reason *why);

#endif
