// SPDX-License-Identifier: GPL-2.0-only
/* The machine around the card: processes, files, sysfs, the kernel's log and the rig. */
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <sys/wait.h>

#include "selftest.h"

#define DRIVER	"/sys/bus/pci/drivers/foundry_tt/"

static char pci_address[32];

#define FORMATTED(format) ({							\
	va_list args;								\
	char *text_;								\
										\
	va_start(args, format);							\
	CHECK(vasprintf(&text_, format, args) >= 0);				\
	va_end(args);								\
	text_;									\
})

static bool is_set(const char *variable)
{
	return !strcmp(getenv(variable) ?: "", "1");
}

bool have(enum need need)
{
	char reply[64];

	switch (need) {
	case NEEDS_RIG:
		return getenv("FTT_RIG");
	case NEEDS_MODEL:
		return have(NEEDS_RIG) && !simctl(0, reply, sizeof(reply), "chip") &&
		       simctl_value(reply, "model") == 1;
	case NEEDS_DEBUG:
		return is_set("FTT_RIG_DEBUG");
	case NEEDS_IOMMU:
		return !access(DEVICE "iommu_group", F_OK);
	case NEEDS_TWO_CARDS:
		return !access("/dev/accel/accel1", F_OK);
	case NEEDS_LONG:
		return is_set("FTT_LONG");
	default:
		return false;
	}
}

pid_t spawn(void (*function)(void *), void *arg)
{
	pid_t child = SYS(fork());

	if (!child) {
		function(arg);
		_exit(EXIT_SUCCESS);
	}
	return child;
}

void join(pid_t child)
{
	int status;

	SYS(waitpid(child, &status, 0));
	if (status)
		FAIL("a child ended with wait status %#x", status);
}

int shell(const char *format, ...)
{
	int status = SYS(system(FORMATTED(format)));

	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

char *read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	char *text, piece[4096];
	size_t length, got;
	FILE *all;

	if (fd < 0)
		FAIL("%s: %m", path);
	all = open_memstream(&text, &length);
	while ((got = SYS(read(fd, piece, sizeof(piece)))))
		fwrite(piece, 1, got, all);
	fclose(all);
	close(fd);
	if (size)
		*size = length;
	return text;
}

static int try_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	int error = fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;

	close(fd);
	return error;
}

void write_file(const char *path, const char *format, ...)
{
	char *text = FORMATTED(format);
	int error = try_write(path, text);

	if (error)
		FAIL("writing \"%s\" to %s: %s", text, path, strerror(-error));
	free(text);
}

void set_parameter(const char *name, unsigned int value)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/module/foundry_tt/parameters/%s", name);
	write_file(path, "%u", value);
}

const char *sim(const char *format, ...)
{
	char *command = FORMATTED(format);
	static char reply[1024];
	int error = simctl(0, reply, sizeof(reply), "%s", command);

	if (error)
		FAIL("simctl %s: %s: %s", command, strerror(-error), reply);
	free(command);
	return reply;
}

long long sim_value(const char *command, const char *key)
{
	long long value = simctl_value(sim("%s", command), key);

	if (value < 0)
		FAIL("simctl %s gave no %s", command, key);
	return value;
}

void unbind_card(void)
{
	glob_t bound;

	CHECK(!glob(DRIVER "*:*", 0, NULL, &bound));
	snprintf(pci_address, sizeof(pci_address), "%s", basename(bound.gl_pathv[0]));
	globfree(&bound);
	write_file(DRIVER "unbind", "%s", pci_address);
}

int bind_card(void)
{
	return try_write(DRIVER "bind", pci_address);
}

const char *kernel_log(void)
{
	static char *text;
	static int fd;
	char record[2048];
	ssize_t length;
	size_t size;
	FILE *all;

	if (!fd) {
		fd = SYS(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
		SYS(lseek(fd, 0, SEEK_END));
	}
	free(text);
	all = open_memstream(&text, &size);
	/* A record is "fields;text\n", and then perhaps lines that describe the device. */
	while ((length = read(fd, record, sizeof(record) - 1)) > 0) {
		char *message;

		record[length] = '\0';
		message = strchr(record, ';') + 1;
		fwrite(message, 1, strcspn(message, "\n") + 1, all);
	}
	fclose(all);
	return text;
}
