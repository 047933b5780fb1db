// SPDX-License-Identifier: MIT
/* Makes ioctls, and keeps the reason for each thread's last failure. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "internal.h"

static _Thread_local struct drm_ftt_error last = { .op = DRM_FTT_NO_OP };

const char *tt_error(void)
{
	return last.message;
}

uint32_t tt_error_op(void)
{
	return last.op;
}

int tt_fail(int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(last.message, sizeof(last.message), fmt, args);
	va_end(args);
	last.op = DRM_FTT_NO_OP;
	return err;
}

int tt_ioctl(int fd, unsigned long request, void *arg)
{
	struct drm_ftt_error why;
	__u64 *error = arg;
	int err;

	why.message[0] = '\0';
	*error = (uintptr_t)&why;
	err = ioctl(fd, request, arg) ? -errno : 0;
	*error = 0;
	if (!err)
		return 0;
	/* The DRM core turns some calls away before the driver sees them. */
	if (!why.message[0])
		return tt_fail(err, "%s", err == -ENODEV ? "the card is gone" : strerror(-err));
	last = why;
	return err;
}
