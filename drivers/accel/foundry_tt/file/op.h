/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies ops in from userspace, and checks what can be said of them without buffers. */
#ifndef FTT_FILE_OP_H
#define FTT_FILE_OP_H

#include "lib/op.h"

int ftt_op_copy_in(struct ftt_op *op, struct drm_ftt_op *given, const struct drm_ftt_array *ops,
		   u32 index, struct ftt_reason *why);
int ftt_ops_check(const struct drm_ftt_array *ops, struct ftt_reason *why);

#endif
