/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver's records as text: fdinfo and debugfs. */
#ifndef FTT_MONITOR_SHOW_H
#define FTT_MONITOR_SHOW_H

#include <drm/drm_print.h>

#include "device.h"

void ftt_show_fdinfo(struct drm_printer *p, struct drm_file *file);
void ftt_debugfs_add(struct ftt_device *fdev);

#endif
