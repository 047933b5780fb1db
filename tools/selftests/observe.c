// SPDX-License-Identifier: GPL-2.0-only
/* What fdinfo, sysfs, hwmon, debugfs and the tracepoints say of a card. */
#include <fcntl.h>
#include <glob.h>
#include <string.h>

#include "selftest.h"

#define HWMON		DEVICE "hwmon/*/"
#define DEBUGFS		"/sys/kernel/debug/*/0000:*/"
#define TRACING		"/sys/kernel/tracing/"
#define TAG_AMPERES	8
#define TAG_TEMPERATURE	11
#define MS		1000000LL

/* The file's descriptor, or -1. */
static int open_match(const char *pattern)
{
	glob_t found;

	return glob(pattern, 0, NULL, &found) ? -1 : open(found.gl_pathv[0], O_RDONLY);
}

/* The text lasts until the next call. NULL, with errno, if the read fails. */
static const char *reread(int fd)
{
	static char text[16 * KIB];
	ssize_t length = pread(fd, text, sizeof(text) - 1, 0);

	if (length < 0)
		return NULL;
	text[length] = '\0';
	return text;
}

static const char *text_of(const char *pattern)
{
	int fd = SYS(open_match(pattern));
	const char *text = reread(fd);

	CHECK(text);
	close(fd);
	return text;
}

static const char *fdinfo(int fd)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	return text_of(path);
}

static long long figure(int fd, const char *key)
{
	const char *line = strstr(fdinfo(fd), key);

	if (!line)
		FAIL("fdinfo has no %s", key);
	return atoll(line + strlen(key));
}

#define BUSY	"drm-engine-tensix:"

static void submit_nop(const struct tt_group *group)
{
	struct drm_ftt_op nop = { .type = DRM_FTT_OP_NOP };
	uint64_t seqno;

	OK(tt_submit_ops(group, TT_ARRAY(&nop, 1), NULL, &seqno));
}

TEST(fdinfo_counts_memory_by_region_and_by_file)
{
	int fd = open_card(), other = open_card();
	struct tt_group group = new_group(fd, 4, 64 * KIB);
	struct tt_buffer dram = new_buffer(fd, 3 * MIB, DRM_FTT_PLACE_DRAM, 0);

	new_buffer(fd, 8 * KIB, DRM_FTT_PLACE_L1, group.handle);
	new_buffer(fd, 64 * KIB, DRM_FTT_PLACE_HOST, 0);
	CHECK(strstr(fdinfo(fd), "drm-driver:\tfoundry_tt\n"));
	CHECK_EQ(figure(fd, "drm-total-dram:"), 3 * MIB);
	CHECK_EQ(figure(fd, "drm-total-l1:"), 4 * 8 * KIB);
	CHECK_EQ(figure(fd, "drm-total-memory:"), 64 * KIB);
	CHECK_EQ(figure(fd, "foundry_tt-cores:"), 4);
	CHECK_EQ(figure(other, "drm-total-dram:"), 0);
	CHECK_EQ(figure(other, "foundry_tt-cores:"), 0);
	OK(tt_buffer_close(fd, &dram));
	CHECK_EQ(figure(fd, "drm-total-dram:"), 0);
}

TEST(fdinfo_shows_a_job_while_it_runs_and_after_its_group_has_gone, .needs = NEEDS_RIG)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 4, 0);
	long long busy;
	s64 start;

	CHECK_EQ(figure(fd, BUSY), 0);
	CHECK_EQ(figure(fd, "drm-engine-capacity-tensix:"), card_info(fd).cores);
	sim("pause");
	start = now_ms();
	submit_nop(&group);
	usleep(50000);
	CHECK_OP(figure(fd, BUSY), >=, 4 * 50 * MS);
	sim("resume");
	OK(EXECUTE(&group, { .type = DRM_FTT_OP_NOP }));
	busy = figure(fd, BUSY);
	CHECK_OP(busy, <=, 4 * (now_ms() + 1 - start) * MS);
	usleep(10000);
	CHECK_EQ(figure(fd, BUSY), busy);
	OK(tt_destroy(fd, group.handle));
	CHECK_EQ(figure(fd, BUSY), busy);
	CHECK_EQ(figure(fd, "foundry_tt-cores:"), 0);
}

TEST(sysfs_agrees_with_the_query)
{
	struct drm_ftt_device_info info = card_info(open_card());
	unsigned int part[4];

	CHECK(!strncmp(text_of(DEVICE "board_type"), info.board, strlen(info.board)));
	CHECK_EQ(strtoull(text_of(DEVICE "serial_number"), NULL, 16), info.serial);
	CHECK(sscanf(text_of(DEVICE "firmware_version"), "%u.%u.%u.%u", &part[0], &part[1],
		     &part[2], &part[3]) == 4);
	CHECK_EQ(part[0] << 24 | part[1] << 16 | part[2] << 8 | part[3], info.firmware_version);
}

TEST(an_idle_simulated_chip_is_at_forty_degrees, .needs = NEEDS_RIG)
{
	CHECK_EQ(atol(text_of(HWMON "temp1_input")), 40000);
	CHECK(!strcmp(text_of(HWMON "name"), "foundry_tt\n"));
}

TEST(sensors_are_in_hwmons_units_and_never_all_ones, .needs = NEEDS_MODEL)
{
	CHECK_EQ(atol(text_of(HWMON "in0_input")), 720);
	CHECK_EQ(atol(text_of(HWMON "curr1_input")), 25000);
	CHECK_EQ(atol(text_of(HWMON "power1_input")), 18000000);
	CHECK_EQ(atol(text_of(HWMON "power2_input")), 45000000);
	CHECK(!strcmp(text_of(HWMON "power2_label"), "board power\n"));
	sim("fault telemetry %u %u", TAG_TEMPERATURE, (u32)(int)(-12.5 * (1 << 16)));
	CHECK_EQ(atol(text_of(HWMON "temp1_input")), -12500);
	sim("fault telemetry %u %u", TAG_TEMPERATURE, UINT32_MAX);
	CHECK(!reread(SYS(open_match(HWMON "temp1_input"))));
	CHECK_EQ(errno, ENODATA);
}

TEST(a_sensor_that_the_firmware_lacks_is_absent, .needs = NEEDS_MODEL)
{
	unbind_card();
	sim("fault no-telemetry %u", TAG_AMPERES);
	CHECK_EQ(bind_card(), 0);
	CHECK_EQ(open_match(HWMON "curr1_*"), -1);
	CHECK(!strcmp(text_of(HWMON "temp1_label"), "die\n"));
	unbind_card();
	sim("clear");
	CHECK_EQ(bind_card(), 0);
	CHECK(!strcmp(text_of(HWMON "curr1_label"), "core current\n"));
}

TEST(debugfs_shows_windows_heaps_and_groups)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	unsigned long long client, submitted, used;
	unsigned int width, height;

	new_buffer(fd, MIB, DRM_FTT_PLACE_BANK, 1);
	OK(EXECUTE(&group, { .type = DRM_FTT_OP_NOP }));
	CHECK(sscanf(text_of(DEBUGFS "groups"), "%*[^\n] %*u %*u %u %u %llu %llu", &width, &height,
		     &client, &submitted) == 4);
	CHECK_EQ(width * height, 2);
	CHECK_EQ(client, figure(fd, "drm-client-id:"));
	CHECK_EQ(submitted, 1);
	CHECK(sscanf(text_of(DEBUGFS "heaps"), "%*[^\n] %*[^\n] 1 %llu", &used) == 1);
	CHECK_EQ(used, MIB);
	CHECK(strstr(text_of(DEBUGFS "windows"), " queue "));
	OK(tt_destroy(fd, group.handle));
	CHECK(!strstr(text_of(DEBUGFS "windows"), " queue "));
}

TEST(tracepoints_follow_a_job_and_its_groups_end)
{
	static const char * const wanted[] = {
		"ftt_submit: card=0", "seqno=1 state=ok", "ftt_complete: card=0", "seqno=1 ",
		"ftt_recover_begin:", "seqno=2 state=cancelled\n", "ftt_recover_end:",
	};
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	const char *trace;

	write_file(TRACING "trace", "\n");
	write_file(TRACING "events/foundry_tt/enable", "1");
	OK(EXECUTE(&group, { .type = DRM_FTT_OP_NOP }));
	OK(tt_destroy(fd, group.handle));
	write_file(TRACING "events/foundry_tt/enable", "0");
	trace = read_file(TRACING "trace", NULL);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		context("%s", wanted[i]);
		trace = strstr(trace, wanted[i]);
		CHECK(trace);
	}
}

TEST(a_sensor_of_a_wedged_chip_gives_an_error, .needs = NEEDS_MODEL)
{
	int sensor = SYS(open_match(HWMON "temp1_input"));

	sim("fault noc-wedge");
	CHECK(!reread(sensor) && errno == EIO);
	OK(tt_reset(open_card()));
	CHECK_EQ(atol(text_of(HWMON "temp1_input")), 40000);
}

static void reset_card(void *unused)
{
	OK(tt_reset(open_card()));
}

TEST(watching_gives_errors_during_a_reset_and_after_removal, .needs = NEEDS_MODEL)
{
	int fd = open_card(), sensor = SYS(open_match(HWMON "temp1_input"));
	int view = SYS(open_match(DEBUGFS "windows"));
	pid_t child;

	sim("fault reset-slow 700");
	child = spawn(reset_card, NULL);
	EVENTUALLY(strstr(fdinfo(fd), "foundry_tt-error:\t5\n"));
	CHECK(!strstr(fdinfo(fd), BUSY));
	CHECK(!reread(sensor) && errno == EBUSY);
	CHECK(!reread(view) && errno == EIO);
	join(child);
	CHECK(reread(sensor) && reread(view) && strstr(fdinfo(fd), BUSY));

	unbind_card();
	CHECK(!reread(sensor) && !reread(view) && !strstr(fdinfo(fd), BUSY));
	close(fd);
	CHECK_EQ(bind_card(), 0);
}
