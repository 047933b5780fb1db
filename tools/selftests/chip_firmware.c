// SPDX-License-Identifier: GPL-2.0-only
/* The board's firmware: its generations, the order in which it starts, and what probe finds. */
#include <fcntl.h>
#include <linux/pci_regs.h>

#include "fault.h"

#define IDLE_MHZ	800
#define BUSY_MHZ	1350
#define LATE_MS		300
#define CAP_EXPRESS	0x70

/* The newest comes last, so that it is what later tests get. */
static const struct {
	const char *name;
	u32 version;
} generations[] = { { "18.5", 0x12050000 }, { "19.3", 0x13030000 }, { "19.12", 0x130c0000 } };

static void on_each_generation(void (*check)(void *))
{
	for (u32 i = 0; i < ARRAY_SIZE(generations); i++) {
		int fd;

		context("firmware %s", generations[i].name);
		unbind_card();
		sim("firmware %s", generations[i].name);
		sim("power-cycle");
		OK(bind_card());
		fd = open_card();
		CHECK_EQ(card_info(fd).firmware_version, generations[i].version);
		close(fd);
		join(spawn(check, NULL));
	}
}

static void reset_in_a_row(void *unused)
{
	u32 count = rounds(4, 100);
	int fd = open_card();

	for (u32 i = 0; i < count; i++)
		OK(tt_reset(fd));
	CHECK_EQ(card_info(fd).resets, count);
	CHECK_EQ(sim_value("stats", "aiclk"), IDLE_MHZ);
	CHECK_EQ(sim_value("host-stats", "payload"), 512);
	check_serves(0);
}

TEST(resets_in_a_row_succeed_on_each_generation, .needs = NEEDS_MODEL)
{
	on_each_generation(reset_in_a_row);
}

static void hold_a_group(void *unused)
{
	new_group(open_card(), 1, 0);
	CHECK_EQ(sim_value("stats", "aiclk"), BUSY_MHZ);
}

static void watch_the_clock(void *unused)
{
	CHECK_EQ(sim_value("stats", "aiclk"), IDLE_MHZ);
	join(spawn(hold_a_group, NULL));
	EVENTUALLY(sim_value("stats", "aiclk") == IDLE_MHZ);
	CHECK_EQ(shell("rmmod foundry_tt"), 0);
	CHECK_EQ(sim_value("stats", "aiclk"), IDLE_MHZ);
	CHECK_EQ(shell("modprobe foundry_tt"), 0);
}

TEST(the_clock_idles_after_probe_the_last_client_and_rmmod, .needs = NEEDS_MODEL)
{
	on_each_generation(watch_the_clock);
}

TEST(a_reset_waits_for_a_late_boot_and_late_telemetry, .needs = NEEDS_MODEL)
{
	int fd = open_card();

	sim("fault boot-late 0 0 %u", LATE_MS);
	OK(tt_reset(fd));
	sim("fault boot-late 0 %u %u", LATE_MS, 2 * LATE_MS);
	OK(tt_reset(fd));
	check_serves(0);

	set_parameter("hw_timeout_ms", LATE_MS);
	sim("fault boot-late 0 0 %u", PATIENT_MS);
	REFUSED(tt_reset(fd), EIO, "no telemetry");
	sim("clear");
	OK(tt_reset(fd));
}

/* The model stops at an access that comes too early. */
TEST(the_noc_is_left_alone_while_the_firmware_sets_it_up, .needs = NEEDS_MODEL)
{
	sim("fault boot-late %u 0 0", LATE_MS);
	set_parameter("settle_ms", LATE_MS + 20);
	OK(tt_reset(open_card()));
	check_serves(0);
}

TEST(probe_clears_what_other_software_left, .needs = NEEDS_MODEL)
{
	struct problem problem = { DRM_FTT_OP_MATMUL, 96, 256, 160,
				   .place_b = DRM_FTT_PLACE_INTERLEAVED };
	struct tt_group group;

	unbind_card();
	sim("dirty-chip");
	CHECK(sim_value("stats", "running_tiles"));
	OK(bind_card());
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
	CHECK_EQ(sim_value("stats", "aiclk"), IDLE_MHZ);
	group = new_group(open_card(), 6, 0);
	problem_solve(&group, &problem);
}

TEST(probe_revives_a_wedged_chip_with_a_dead_arc, .needs = NEEDS_MODEL)
{
	long long reads = sim_value("host-stats", "hung_reads");

	unbind_card();
	sim("fault noc-wedge");
	sim("fault arc-dead");
	OK(bind_card());
	CHECK_OP(sim_value("host-stats", "hung_reads") - reads, <=, 1);
	check_serves(0);
	/* Probe could not read the payload size, which later tests expect. */
	unbind_card();
	sim("power-cycle");
	OK(bind_card());
}

TEST(the_reset_at_probe_can_be_left_out, .needs = NEEDS_RIG)
{
	long long resets = sim_value("resets", "count");

	set_parameter("reset_at_probe", 0);
	unbind_card();
	OK(bind_card());
	CHECK_EQ(sim_value("resets", "count"), resets);
	check_serves(0);
}

TEST(every_board_has_its_name, .needs = NEEDS_MODEL)
{
	static const struct {
		u32 type;
		const char *name;
	} boards[] = { { 0x36, "p100" }, { 0x42, "p150c" }, { 0x44, "p300b" }, { 0x45, "p300a" },
		       { 0x46, "p300c" }, { 0x99, "unknown" }, { 0x40, "p150a" } };

	for (u32 i = 0; i < ARRAY_SIZE(boards); i++) {
		int fd;

		context("%s", boards[i].name);
		unbind_card();
		sim("fault telemetry 1 %u", boards[i].type << 4);
		OK(bind_card());
		fd = open_card();
		CHECK(!strcmp(card_info(fd).board, boards[i].name));
		close(fd);
	}
}

static u32 read_request_bytes(void)
{
	int config = SYS(open(DEVICE "config", O_RDONLY));
	u16 control;

	SYS(pread(config, &control, sizeof(control), CAP_EXPRESS + PCI_EXP_DEVCTL));
	close(config);
	return 128 << (control & PCI_EXP_DEVCTL_READRQ) / PCI_EXP_DEVCTL_READRQ_256B;
}

TEST(read_requests_are_large_unless_cautious, .needs = NEEDS_RIG)
{
	int fd = open_card();

	CHECK_EQ(read_request_bytes(), 4096);
	set_parameter("cautious", 1);
	OK(tt_reset(fd));
	CHECK_OP(read_request_bytes(), <=, 512);
	check_serves(0);
	set_parameter("cautious", 0);
	OK(tt_reset(fd));
	CHECK_EQ(read_request_bytes(), 4096);
}

/* The model stops at a multicast of the host's while any core runs. */
TEST(the_host_multicasts_only_on_an_idle_chip, .needs = NEEDS_MODEL)
{
	long long sent = sim_value("host-stats", "multicasts");
	int fd = open_card();
	struct tt_group first = new_group(fd, 6, 0), second;

	CHECK_OP(sim_value("host-stats", "multicasts"), >, sent);
	sent = sim_value("host-stats", "multicasts");
	second = new_group(fd, 6, 0);
	check_matmul(&second);
	OK(tt_group_destroy(&second));
	OK(tt_group_destroy(&first));
	set_parameter("cautious", 1);
	first = new_group(fd, 6, 0);
	check_matmul(&first);
	CHECK_EQ(sim_value("host-stats", "multicasts"), sent);
}
