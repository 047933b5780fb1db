// SPDX-License-Identifier: MIT
/* Finds and opens cards, and makes the calls that concern a card as a whole. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

#define DRIVER_NAME "foundry_tt"

/* Accel drivers share ioctl numbers, so another's node must never be sent one of ours. */
static int check_driver(int fd, const char *path)
{
	char name[32] = "";
	struct drm_version version = { .name_len = sizeof(name) - 1, .name = name };

	if (ioctl(fd, DRM_IOCTL_VERSION, &version))
		return tt_fail(-errno, "%s does not answer: %m", path);
	if (strcmp(name, DRIVER_NAME))
		return tt_fail(-ENOTTY, "%s belongs to the %s driver", path, name);
	return 0;
}

static int open_node(int card, int flags)
{
	char path[sizeof(TT_NODE_FORMAT) + sizeof("-2147483648")];
	int fd, err;

	snprintf(path, sizeof(path), TT_NODE_FORMAT, card);
	fd = open(path, O_RDWR | O_CLOEXEC | flags);
	if (fd < 0)
		return tt_fail(-errno, "cannot open %s: %m", path);
	err = check_driver(fd, path);
	if (err)
		close(fd);
	return err ?: fd;
}

/* Gives -EBUSY for a card that is being reset, unless the caller is @patient. */
static int open_working(int card, int flags, bool patient)
{
	struct drm_ftt_device_info info;
	int fd = open_node(card, flags);
	int err = fd < 0 ? 0 : tt_ping(fd, &info, sizeof(info));

	if (!err || (err == -EBUSY && patient))
		return fd;
	close(fd);
	return err;
}

int tt_open(int card, int flags)
{
	int broken = -1, resetting = -1;

	if (flags & ~O_NONBLOCK)
		return tt_fail(-EINVAL, "open flags %#x, expected zero or O_NONBLOCK", flags);
	if (card != TT_ANY_CARD)
		return open_node(card, flags);

	for (card = 0; card < TT_MAX_NODES; card++) {
		int fd = open_working(card, flags, false);

		if (fd >= 0)
			return fd;
		if (resetting < 0 && fd == -EBUSY)
			resetting = card;
		if (broken < 0 && fd != -ENOENT && fd != -ENOTTY)
			broken = card;
	}
	/* Later nodes have overwritten a broken card's reason, which says more than theirs. */
	if (broken >= 0)
		return open_working(resetting >= 0 ? resetting : broken, flags, true);
	return tt_fail(-ENOENT, "no card: /dev/accel holds no node of " DRIVER_NAME);
}

int tt_query(int fd, enum drm_ftt_query_type type, uint32_t index, void *info, uint32_t size)
{
	struct drm_ftt_query args = {
		.type = type, .index = index, .address = (uintptr_t)info, .size = size,
	};

	return tt_ioctl(fd, DRM_IOCTL_FTT_QUERY, &args);
}

int tt_ping(int fd, struct drm_ftt_device_info *info, uint32_t size)
{
	struct drm_ftt_device_info ours;
	int err = tt_query(fd, DRM_FTT_QUERY_PING, 0, &ours, sizeof(ours));

	if (err)
		return err;
	memcpy(memset(info, 0, size), &ours, size < sizeof(ours) ? size : sizeof(ours));
	switch (ours.state) {
	case DRM_FTT_STATE_READY:
		return 0;
	case DRM_FTT_STATE_RESETTING:
		return tt_fail_on(fd, -EBUSY, "the chip is being reset: try again in a few seconds");
	case DRM_FTT_STATE_ARC_SILENT:
		return tt_fail_on(fd, -EIO,
				  "the ARC, which runs its firmware, does not answer: run 'sudo ftt reset --card %d'",
				  tt_card_number(fd));
	default:
		return tt_fail_on(fd, -EIO,
				  "out of service: run 'sudo ftt reset --card %d', and if that fails, power-cycle the machine",
				  tt_card_number(fd));
	}
}

int tt_reset(int fd)
{
	struct drm_ftt_reset args = {};

	return tt_ioctl(fd, DRM_IOCTL_FTT_RESET, &args);
}

int tt_destroy(int fd, uint32_t handle)
{
	struct drm_ftt_destroy args = { .handle = handle };

	return tt_ioctl(fd, DRM_IOCTL_FTT_DESTROY, &args);
}

int tt_program_create(int fd, struct drm_ftt_array images, uint32_t *program)
{
	struct drm_ftt_program_create args = { .images = images };
	int err = tt_ioctl(fd, DRM_IOCTL_FTT_PROGRAM_CREATE, &args);

	if (!err)
		*program = args.handle;
	return err;
}
