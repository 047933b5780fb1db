/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctl table. */
#ifndef FTT_FILE_IOCTL_H
#define FTT_FILE_IOCTL_H

#include <drm/drm_ioctl.h>
#include <drm/foundry_tt_accel.h>

#define FTT_IOCTLS	(DRM_FTT_RESET + 1)

extern const struct drm_ioctl_desc ftt_ioctls[FTT_IOCTLS];

#endif
