/* SPDX-License-Identifier: GPL-2.0-only */
/* mmap(), of host buffers and status pages. */
#ifndef FTT_FILE_MAPPING_H
#define FTT_FILE_MAPPING_H

#include <drm/drm_device.h>
#include <linux/fs.h>

struct file *ftt_mapping_file(struct drm_device *drm);
int ftt_mmap(struct file *filp, struct vm_area_struct *vma);

#endif
