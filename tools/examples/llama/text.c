// SPDX-License-Identifier: GPL-2.0-only
/* Text that cannot steer a terminal, and the calls that can only succeed or end the process. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "llama.h"

#define INCOMPLETE	((size_t)-2)

/*
 * Writes what the locale can print and the @allowed controls, and the rest as \xNN. Returns
 * the bytes used: if @more will follow, those before a character that is cut short.
 */
size_t put_escaped(FILE *to, const char *text, size_t length, const char *allowed, bool more)
{
	size_t at = 0;

	while (at < length) {
		wchar_t wide;
		size_t bytes = mbrtowc(&wide, text + at, length - at, &(mbstate_t){});

		if (bytes == INCOMPLETE && more)
			break;
		if (bytes && bytes < INCOMPLETE && (iswprint(wide) || strchr(allowed, text[at]))) {
			fwrite(text + at, 1, bytes, to);
			at += bytes;
		} else {
			fprintf(to, "\\x%02x", (uint8_t)text[at++]);
		}
	}
	return at;
}

void die(int status, const char *format, ...)
{
	char message[BUFSIZ];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	fputs("tt-llama: ", stderr);
	put_escaped(stderr, message, strlen(message), "", false);
	fputc('\n', stderr);
	exit(status);
}

/* For what libtt returns. */
void need(int result)
{
	if (result < 0)
		fail("%s", tt_error());
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		fail("out of memory");
	return memory;
}

const char *map_file(const char *path, uint64_t *size)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NONBLOCK) : dup(STDIN_FILENO);
	struct stat status;
	void *data;

	if (fd < 0 || fstat(fd, &status))
		fail("cannot open %s: %m", path);
	if (!S_ISREG(status.st_mode))
		fail("%s is not a regular file", path);
	if (!status.st_size)
		fail("%s is empty", path);
	*size = status.st_size;
	if (*size != (size_t)*size)
		fail("%s is too large for a 32-bit process", path);
	data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		fail("cannot map %s: %m", path);
	close(fd);
	return data;
}
