/* SPDX-License-Identifier: GPL-2.0-only */
/* Crash dumps: what a failed partition's cores were doing. */
#ifndef FTT_EXEC_DUMP_H
#define FTT_EXEC_DUMP_H

#include <drm/foundry_tt_dump.h>

#include "exec/partition.h"

struct ftt_dump {
	struct drm_ftt_dump header;
	struct drm_ftt_dump_core cores[];
};

struct ftt_dump *ftt_dump_take(struct ftt_partition *part);
void ftt_dump_update(struct ftt_dump *dump, struct ftt_partition *part);
u32 ftt_dump_blame(const struct ftt_dump *dump, struct drm_ftt_fault *fault);
void ftt_dump_publish(struct ftt_dump *dump, struct ftt_partition *part);

#endif
