/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs: a client's own kernels. */
#ifndef FTT_FILE_PROGRAM_H
#define FTT_FILE_PROGRAM_H

#include "file/client.h"

struct ftt_program {
	struct ftt_object object;
	struct ftt_code code;
};

extern const struct ftt_object_type ftt_program_type;

int ftt_program_create_ioctl(struct ftt_client *client, struct drm_ftt_program_create *args,
			     struct ftt_reason *why);

#endif
