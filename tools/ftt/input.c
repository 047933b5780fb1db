// SPDX-License-Identifier: GPL-2.0-only
/* Reads what a command line names: files, pipes, and "-" for standard input. */
#include <pthread.h>
#include <stdio_ext.h>
#include <sys/stat.h>

#include "ftt.h"

/* An input that can be read only once, and only as fast as its writer goes. */
struct stream {
	struct input *input;
	void (*read)(struct input *input);
	struct stat status;
	struct stream *next;	/* a later input that comes down the same pipe */
	bool has_thread;
	pthread_t thread;
};

static bool is_standard(const struct input *input)
{
	return !strcmp(input->path, "-");
}

static void name_input(struct input *input, struct stat *status)
{
	input->name = is_standard(input) ? "standard input" : input->path;
	if (is_standard(input) ? fstat(fileno(stdin), status) : stat(input->path, status))
		die("%s: %m", input->name);
}

static void open_input(struct input *input)
{
	input->file = is_standard(input) ? stdin : fopen(input->path, "re");
	if (!input->file)
		die("%s: %m", input->name);
	/* Otherwise exit() may wait for a thread that is waiting for its writer. */
	__fsetlocking(input->file, FSETLOCKING_BYCALLER);
}

static void *read_stream(void *arg)
{
	struct stream *stream = arg;
	FILE *file;

	open_input(stream->input);
	file = stream->input->file;
	stream->read(stream->input);
	while ((stream = stream->next)) {
		if (ungetc(getc(file), file) == EOF)
			die("%s is named twice, but holds only one input", stream->input->name);
		stream->input->file = file;
		stream->read(stream->input);
	}
	return NULL;
}

static struct stream *last_of_same_pipe(struct stream *streams, struct stream *stream)
{
	for (struct stream *other = streams; other < stream; other++)
		if (other->input && !other->next && other->status.st_dev == stream->status.st_dev &&
		    other->status.st_ino == stream->status.st_ino)
			return other;
	return NULL;
}

/*
 * Opens each input and calls @read for it, which must take all that it needs from a stream.
 * One writer may fill several pipes in any order, so each pipe gets a thread.
 */
void read_inputs(struct input *const *inputs, size_t count, void (*read)(struct input *input))
{
	struct stream *streams = need(calloc(count, sizeof(*streams))), *stream, *before;

	for (stream = streams; stream < streams + count; stream++) {
		struct input *input = inputs[stream - streams];

		name_input(input, &stream->status);
		input->is_stream = is_standard(input) || !S_ISREG(stream->status.st_mode);
		if (!input->is_stream) {
			open_input(input);
			read(input);
			continue;
		}
		stream->input = input;
		stream->read = read;
		before = last_of_same_pipe(streams, stream);
		stream->has_thread = !before;
		if (before)
			before->next = stream;
	}
	for (stream = streams; stream < streams + count; stream++) {
		errno = stream->has_thread ? pthread_create(&stream->thread, NULL, read_stream, stream) : 0;
		if (errno)
			die("%s: cannot start a thread to read it: %m", stream->input->name);
	}
	for (stream = streams; stream < streams + count; stream++)
		if (stream->has_thread)
			pthread_join(stream->thread, NULL);
	free(streams);
}

/* Also reads pipes and sysfs, whose sizes are not known beforehand. Exits on failure. */
void *read_whole(struct input *input, size_t limit, const char *what, size_t *size)
{
	void *data = need(malloc(limit + 1));

	if (!input->file) {
		name_input(input, &(struct stat){});
		open_input(input);
	}
	*size = fread(data, 1, limit + 1, input->file);
	if (ferror(input->file))
		die("%s: %m", input->name);
	if (*size > limit)
		die("%s: too large: the limit for %s is %zu bytes", input->name, what, limit);
	return data;
}

/* The first line of a file in sysfs or procfs, allocated; or NULL, with errno set. */
char *read_line(const char *fmt, ...)
{
	char *path = FORMAT_REST(fmt), *line = NULL;
	FILE *file = fopen(path, "re");
	int err;

	free(path);
	if (!file)
		return NULL;
	err = getline(&line, &(size_t){ 0 }, file) >= 0 ? 0 : ferror(file) ? errno : ENODATA;
	fclose(file);
	if (!err)
		return strsep(&line, "\n");
	free(line);
	errno = err;
	return NULL;
}
