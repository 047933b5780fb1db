/* SPDX-License-Identifier: MIT */
/* What libtt's files share and its users do not see. */
#ifndef TT_INTERNAL_H
#define TT_INTERNAL_H

#include <errno.h>

#include "tt.h"

/* The two calls of the DRM core that libtt makes, spelled out so that it needs no libdrm. */
struct drm_version {
	int version[3];
	size_t name_len;
	char *name;
	size_t date_len;
	char *date;
	size_t desc_len;
	char *desc;
};

struct drm_gem_close {
	__u32 handle;
	__u32 pad;
};

#define DRM_NR_VERSION		0
#define DRM_NR_GEM_CLOSE	9
#define DRM_IOCTL_VERSION	_IOWR('d', DRM_NR_VERSION, struct drm_version)
#define DRM_IOCTL_GEM_CLOSE	_IOW('d', DRM_NR_GEM_CLOSE, struct drm_gem_close)

/* Records the sentence for tt_error() and returns @err. */
int tt_fail(int err, const char *fmt, ...) __attribute__((format(printf, 2, 3)));
/* Likewise, after the name of the card that @fd is open on. */
int tt_fail_on(int fd, int err, const char *fmt, ...) __attribute__((format(printf, 3, 4)));
/* The N of accelN, or -1 if @fd is no such node. */
int tt_card_number(int fd);

#endif
