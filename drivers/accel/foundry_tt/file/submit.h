/* SPDX-License-Identifier: GPL-2.0-only */
/* Clients' jobs: submitting them and waiting for them. */
#ifndef FTT_FILE_SUBMIT_H
#define FTT_FILE_SUBMIT_H

#include "file/client.h"

int ftt_submit_ioctl(struct ftt_client *client, struct drm_ftt_submit *args,
		     struct ftt_reason *why);
int ftt_wait_ioctl(struct ftt_client *client, struct drm_ftt_wait *args, struct ftt_reason *why);

#endif
