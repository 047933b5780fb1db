// SPDX-License-Identifier: GPL-2.0-only
/* The guest's end of the command channel. */

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "channel.h"
#include "simctl.h"

static int open_channel(unsigned int card)
{
	int found = -ENODEV;
	glob_t paths;

	if (glob("/sys/bus/pci/devices/*/config", 0, NULL, &paths))
		return found;
	for (size_t i = 0; i < paths.gl_pathc && found < 0; i++) {
		int fd = open(paths.gl_pathv[i], O_RDWR | O_CLOEXEC);
		uint32_t id;

		if (fd < 0)
			continue;
		if (pread(fd, &id, sizeof(id), CHANNEL_ID) == sizeof(id) &&
		    id == CHANNEL_ID_OF(card))
			found = fd;
		else
			close(fd);
	}
	globfree(&paths);
	return found;
}

/* Sends @text and replaces it with the reply. */
static int exchange(int fd, char *text)
{
	struct channel_result result = {};

	if (flock(fd, LOCK_EX) ||
	    pwrite(fd, text, strlen(text) + 1, CHANNEL_TEXT) < 0 ||
	    pwrite(fd, &result, sizeof(result), CHANNEL_RESULT) < 0 ||
	    pread(fd, &result, sizeof(result), CHANNEL_RESULT) < 0)
		return -errno;
	/* A card that has just gone reads as all ones. */
	if (result.length >= CHANNEL_TEXT_BYTES)
		return -ENODEV;
	if (result.length && pread(fd, text, result.length, CHANNEL_TEXT) < 0)
		return -errno;
	text[result.length] = '\0';
	return result.error;
}

int simctl(unsigned int card, char *reply, size_t size, const char *fmt, ...)
{
	char text[CHANNEL_TEXT_BYTES];
	va_list args;
	int fd, ret;

	if (reply && size)
		*reply = '\0';
	va_start(args, fmt);
	ret = vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (ret >= CHANNEL_TEXT_BYTES)
		return -E2BIG;

	fd = open_channel(card);
	if (fd < 0)
		return fd;
	ret = exchange(fd, text);
	close(fd);
	if (reply && ret != -ENODEV)
		snprintf(reply, size, "%s", text);
	return ret;
}

long long simctl_value(const char *reply, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = strstr(reply, key); at; at = strstr(at + 1, key))
		if ((at == reply || at[-1] == ' ') && at[length] == '=')
			return strtoll(at + length + 1, NULL, 0);
	return -1;
}
