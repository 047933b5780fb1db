// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a result. A plain path to a regular file gets all of it or none. Anything else is
 * written through: a pipe, a device, or a descriptor, whatever file lies behind it.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "ftt.h"

/* With its last slash. */
static char *directory_of(const char *path)
{
	int length = basename(path) - path;

	return length ? format("%.*s", length, path) : format("./");
}

static bool in_procfs(const char *directory)
{
	struct statfs status;

	return !statfs(directory, &status) && status.f_type == PROC_SUPER_MAGIC;
}

static bool same_path(const char *one, const char *other)
{
	char a[PATH_MAX], b[PATH_MAX];

	return realpath(one, a) && realpath(other, b) && !strcmp(a, b);
}

/*
 * Follows symbolic links to a file, which need not exist yet. It stops in procfs, where a
 * link stands for an open file and not for the name that it seems to hold.
 */
static void follow_links(struct output *output)
{
	for (int links = 0; links <= MAXSYMLINKS; links++) {
		char target[PATH_MAX] = "";

		free(output->directory);
		output->directory = directory_of(output->path);
		if (in_procfs(output->directory) ||
		    readlink(output->path, target, sizeof(target) - 1) < 0)
			return;
		free(output->path);
		output->path = format("%s%s", *target == '/' ? "" : output->directory, target);
	}
	die("%s: %s", output->name, strerror(ELOOP));
}

/* Opening the descriptor's file again would lose its offset, and needs permission. */
static void use_descriptor(struct output *output, int fd)
{
	int flags = fcntl(fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		die("%s: it is not open for writing", output->name);
	output->fd = fd;
}

/* Finds out before any work is done whether its result could be kept. Creates nothing. */
void prepare_output(struct output *output, const char *path)
{
	mode_t mask = umask(0);
	struct statx status;

	umask(mask);
	*output = (struct output){
		.name = path, .fd = -1, .mode = DEFFILEMODE & ~mask, .uid = -1, .gid = -1,
	};
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		use_descriptor(output, STDOUT_FILENO);
		return;
	}
	output->path = format("%s", path);
	follow_links(output);

	if (!statx(AT_FDCWD, path, 0, STATX_BASIC_STATS, &status)) {
		if (S_ISDIR(status.stx_mode))
			die("%s: is a directory", path);
		if (same_path(output->directory, "/proc/self/fd") ||
		    same_path(output->directory, "/proc/thread-self/fd")) {
			use_descriptor(output, atoi(basename(output->path)));
			return;
		}
		if (access(path, W_OK))
			die("%s: %m", path);
		/* A file that is mounted by itself, as into a container, cannot be renamed over. */
		if (!S_ISREG(status.stx_mode) || status.stx_attributes & STATX_ATTR_MOUNT_ROOT ||
		    in_procfs(output->directory))
			return;
		output->mode = status.stx_mode & ACCESSPERMS;
		output->uid = status.stx_uid;
		output->gid = status.stx_gid;
	} else if (errno != ENOENT || in_procfs(output->directory)) {
		die("%s: %m", path);
	}
	if (access(output->directory, W_OK | X_OK))
		die("%s: cannot write to its directory: %m", path);
	output->replace = true;
}

static bool put(FILE *file, const char *header, size_t header_bytes, const void *data, size_t bytes)
{
	return file && fwrite(header, header_bytes, 1, file) && fwrite(data, bytes, 1, file) &&
	       !fflush(file);
}

/* A file that another process has open keeps what that process wrote. */
static FILE *open_through(const struct output *output)
{
	if (output->fd >= 0)
		return fdopen(dup(output->fd), "w");
	return fopen(output->name, in_procfs(output->directory) ? "ae" : "we");
}

/* A regular file is replaced by a rename, so a failure leaves what was there before. */
void write_output(const struct output *output, const char *header, size_t header_bytes,
		  const void *data, size_t bytes)
{
	sigset_t all, before;
	char *temporary;
	FILE *file;
	int fd;

	if (!output->replace) {
		file = open_through(output);
		if (!put(file, header, header_bytes, data, bytes) || fclose(file))
			die("%s: %m", output->name);
		return;
	}

	/* A signal waits until the temporary file has been renamed or removed. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	temporary = format("%s.ftt-XXXXXX", output->directory);
	fd = mkstemp(temporary);
	if (fd < 0)
		die("%s: %m", output->name);
	/* Only root can keep another's ownership, and some file systems have no modes. */
	(void)!fchown(fd, output->uid, output->gid);
	fchmod(fd, output->mode);
	file = fdopen(fd, "w");
	if (!put(file, header, header_bytes, data, bytes) || fsync(fd) || fclose(file) ||
	    rename(temporary, output->path)) {
		say("%s: %m", output->name);
		unlink(temporary);
		exit(EXIT_FAILURE);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(temporary);
}
