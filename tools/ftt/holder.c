// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a process that holds each client's file. The driver knows only who used the file
 * last, and that process may since have handed it on and closed it, or exited.
 */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sample.h"

#define ACCEL_MAJOR	261

/* The number after @key in a file of procfs, or else zero. */
static u64 read_key(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	unsigned long long value = 0;
	char line[256];

	while (file && fgets(line, sizeof(line), file) && sscanf(line, key, &value) != 1)
		;
	if (file)
		fclose(file);
	return value;
}

/* Zero for any other kind of file. No remote file system is asked about its own. */
static u64 client_of(u32 pid, DIR *files, const char *fd)
{
	struct statx status;
	char *path;
	u64 id;

	if (statx(dirfd(files), fd, AT_STATX_DONT_SYNC, STATX_TYPE, &status) ||
	    !S_ISCHR(status.stx_mode) || status.stx_rdev_major != ACCEL_MAJOR)
		return 0;
	path = format("/proc/%u/fdinfo/%s", pid, fd);
	id = read_key(path, "drm-client-id: %llu");
	free(path);
	return id;
}

static void take_holder(struct client *client, u32 pid)
{
	char *path = format("/proc/%u/status", pid), *name = NULL;
	size_t length = 0;
	FILE *file;

	client->uid = read_key(path, "Uid: %*u %llu");
	free(path);

	/* A name may hold line breaks of its own before the last. */
	path = format("/proc/%u/comm", pid);
	file = fopen(path, "re");
	if (file && getdelim(&name, &length, '\0', file) > 0) {
		free(client->name);
		client->name = printable(name, strlen(name) - 1);
		client->pid = pid;
		client->held = true;
	}
	if (file)
		fclose(file);
	free(name);
	free(path);
}

/* With @any, the process also takes the rows that name another which does not hold them. */
static void search_process(struct sample *sample, u32 pid, bool any)
{
	char *path = format("/proc/%u/fd", pid);
	DIR *files = opendir(path);
	bool forbidden = !files && errno == EACCES;
	struct client *end = sample->clients + sample->nr_clients;
	const struct dirent *entry;

	free(path);
	for (struct client *client = sample->clients; client < end; client++)
		client->held |= forbidden && client->pid == pid && *client->name;
	if (!files)
		return;
	while ((entry = readdir(files))) {
		u64 id = client_of(pid, files, entry->d_name);

		for (struct client *client = sample->clients; id && client < end; client++) {
			if (client->id != id || client->held)
				continue;
			if (client->pid == pid && *client->name)
				client->held = true;
			else if (any)
				take_holder(client, pid);
		}
	}
	closedir(files);
}

static void search_everyone(struct sample *sample)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;

	if (!processes)
		return;
	while ((entry = readdir(processes)))
		if (atoi(entry->d_name))
			search_process(sample, atoi(entry->d_name), true);
	closedir(processes);
}

/* A procfs of another pid namespace would give numbers that mean nothing here. */
static bool procfs_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && atoi(self) == getpid();
}

void find_holders(struct sample *sample)
{
	struct client *client, *end = sample->clients + sample->nr_clients;
	bool can_search = procfs_is_ours(), missing = false;

	for (client = sample->clients; can_search && client < end; client++) {
		if (client->pid && !client->held)
			search_process(sample, client->pid, false);
		missing |= client->id && !client->held;
	}
	if (missing)
		search_everyone(sample);

	/* A process without a name has exited, and its pid may be another's by now. */
	for (client = sample->clients; client < end; client++)
		if (!client->held && !*client->name)
			client->pid = 0;
}
