// SPDX-License-Identifier: GPL-2.0-only
/* Reads small files whole, and writes an output file completely or not at all. */
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftt.h"

/* Also reads pipes and sysfs, whose sizes are not known beforehand. Exits on failure. */
void *read_file(const char *path, size_t limit, const char *what, size_t *size)
{
	void *data = need(malloc(limit + 1));
	FILE *file = fopen(path, "re");

	*size = file ? fread(data, 1, limit + 1, file) : 0;
	if (!file || ferror(file))
		die("%s: %m", path);
	if (*size > limit)
		die("%s: too large: the limit for %s is %zu bytes", path, what, limit);
	fclose(file);
	return data;
}

/* Holds an image to the driver's rules, and to those of @processor unless it is negative. */
void *read_image(const char *path, struct ftt_elf *elf, int processor, size_t *size)
{
	void *blob = read_file(path, DRM_FTT_MAX_IMAGE_BYTES, "an image", size);
	struct ftt_reason why;

	if (ftt_elf_parse(elf, blob, *size, &why) ||
	    (processor >= 0 && ftt_place_kernel(elf, processor, &why)))
		die("%s: %s", path, why.text);
	return blob;
}

/* Finds out before any work is done whether its result could be kept. Creates nothing. */
void prepare_output(struct output *output, const char *path)
{
	mode_t mask = umask(0);
	struct stat status;
	char *directory;

	umask(mask);
	*output = (struct output){ .name = path, .mode = DEFFILEMODE & ~mask };
	if (!stat(path, &status)) {
		if (S_ISDIR(status.st_mode))
			die("%s: is a directory", path);
		if (access(path, W_OK))
			die("%s: %m", path);
		if (!S_ISREG(status.st_mode))
			return;
		output->mode = status.st_mode & ACCESSPERMS;
	} else if (errno != ENOENT) {
		die("%s: %m", path);
	}
	output->target = realpath(path, NULL) ?: format("%s", path);
	directory = format("%s", output->target);
	if (access(dirname(directory), W_OK | X_OK))
		die("%s: cannot write to its directory: %m", path);
	free(directory);
}

static bool put(FILE *file, const char *header, size_t header_bytes, const void *data, size_t bytes)
{
	return file && fwrite(header, header_bytes, 1, file) && fwrite(data, bytes, 1, file) &&
	       !fflush(file);
}

/* A regular file is replaced by a rename, so a failure leaves what was there before. */
void write_output(const struct output *output, const char *header, size_t header_bytes,
		  const void *data, size_t bytes)
{
	char *directory, *temporary;
	sigset_t all, before;
	FILE *file;
	int fd;

	if (!output->target) {
		file = fopen(output->name, "we");
		if (!put(file, header, header_bytes, data, bytes) || fclose(file))
			die("%s: %m", output->name);
		return;
	}

	/* A signal waits until the temporary file has been renamed or removed. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	directory = format("%s", output->target);
	temporary = format("%s/.ftt-XXXXXX", dirname(directory));
	fd = mkstemp(temporary);
	if (fd < 0)
		die("%s: %m", output->name);
	/* A file system without modes may refuse this, and loses nothing by it. */
	fchmod(fd, output->mode);
	file = fdopen(fd, "w");
	if (!put(file, header, header_bytes, data, bytes) || fsync(fd) || fclose(file) ||
	    rename(temporary, output->target)) {
		say("%s: %m", output->name);
		unlink(temporary);
		exit(EXIT_FAILURE);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(temporary);
	free(directory);
}
