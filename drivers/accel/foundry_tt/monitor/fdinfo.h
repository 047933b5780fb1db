/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's usage statistics in /proc. */
#ifndef FTT_MONITOR_FDINFO_H
#define FTT_MONITOR_FDINFO_H

#include <drm/drm_file.h>
#include <drm/drm_print.h>

void ftt_show_fdinfo(struct drm_printer *p, struct drm_file *file);

#endif
