// SPDX-License-Identifier: MIT
/* Makes ioctls, and keeps the reason for each thread's last failure. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "internal.h"

#define ACCEL_MAJOR	261

/* Room for the driver's longest sentence after a card's name. */
static _Thread_local char message[sizeof(struct drm_ftt_error) + sizeof("accel1048575: ")];
static _Thread_local uint32_t op = DRM_FTT_NO_OP;

const char *tt_error(void)
{
	return message;
}

uint32_t tt_error_op(void)
{
	return op;
}

int tt_card_number(int fd)
{
	struct stat node;

	if (fstat(fd, &node) || !S_ISCHR(node.st_mode) || major(node.st_rdev) != ACCEL_MAJOR)
		return -1;
	return minor(node.st_rdev);
}

static __attribute__((format(printf, 2, 0))) void record(int fd, const char *fmt, va_list args)
{
	int saved = errno, card = fd < 0 ? -1 : tt_card_number(fd);
	int used = card < 0 ? 0 : sprintf(message, "accel%d: ", card);

	errno = saved;
	vsnprintf(message + used, sizeof(message) - used, fmt, args);
	op = DRM_FTT_NO_OP;
}

int tt_fail(int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	record(-1, fmt, args);
	va_end(args);
	return err;
}

int tt_fail_on(int fd, int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	record(fd, fmt, args);
	va_end(args);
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
		return tt_fail_on(fd, err, "%s", err == -ENODEV ? "the card is gone" : strerror(-err));
	tt_fail_on(fd, err, "%s", why.message);
	op = why.op;
	return err;
}
