// SPDX-License-Identifier: GPL-2.0-only
/* Loading the driver: on every board, on a card that is unfit, and again and again. */
#include <signal.h>
#include <sys/wait.h>

#include <foundry_tt/kernel_abi.h>

#include "fault.h"

#define FIRMWARE	"/lib/firmware/foundry_tt/"
#define BANK_BYTES	0xff000000ULL

enum tag { TAG_GDDR_STATUS = 22, TAG_COLUMNS = 34, TAG_GDDR = 36, TAG_TRANSLATION = 40,
	   TAG_PORTS = 72 };

/* Every core and every bank takes part. */
static void check_card(u32 cores, u32 banks)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct problem problem = { DRM_FTT_OP_MATMUL, 96, 64, 160,
				   .place_b = DRM_FTT_PLACE_INTERLEAVED };
	struct tt_group group = new_group(fd, cores, 0);
	struct tt_buffer buffer;

	CHECK_EQ(info.cores, cores);
	CHECK_EQ(info.free_cores, cores);
	CHECK_EQ(info.grid_width * info.grid_height, cores);
	CHECK_EQ(info.dram_banks, banks);
	CHECK_EQ(info.dram_bytes, banks * BANK_BYTES);
	REFUSED(tt_buffer_create(fd, &buffer, 1, DRM_FTT_PLACE_BANK, banks), EINVAL, "no bank");
	problem_solve(&group, &problem);
	OK(tt_group_destroy(&group));
	CHECK_EQ(card_info(fd).dram_free_bytes, info.dram_bytes);
	close(fd);
}

static void change_board(const char *board, int fused_bank, u32 fused_columns)
{
	context("%s without bank %d and columns %#x", board, fused_bank, fused_columns);
	unbind_card();
	sim("board %s", board);
	if (fused_bank >= 0)
		sim("fuse-bank %d", fused_bank);
	if (fused_columns)
		sim("fuse-columns %u", fused_columns);
	sim("power-cycle");
	CHECK_EQ(bind_card(), 0);
}

TEST(each_board_is_known_from_telemetry_and_computes, .needs = NEEDS_MODEL)
{
	change_board("p100a", -1, 0);
	check_card(120, 7);
	change_board("p150-140", -1, 0);
	check_card(140, 8);
	change_board("p150", -1, 0);
	check_card(120, 8);
}

TEST(any_bank_and_any_columns_may_be_fused, .needs = NEEDS_MODEL)
{
	/* Uneven, so that a driver which assumes instead of asking is caught. */
	sim("gddr-ports 0x20020220");
	for (u32 round = 0; round < rounds(FTT_MAX_BANKS, 100); round++) {
		u32 enabled = 0;

		for (u32 i = 0; i <= round % 16; i += rounds(4, 1))
			enabled |= 1 << random_in(0, 13);
		change_board("p100a", round % FTT_MAX_BANKS, ~enabled % (1 << 14));
		check_card(10 * __builtin_popcount(enabled), 7);
	}
	sim("gddr-ports 0x1110");
	change_board("p150", -1, 0);
}

static int probe(void)
{
	kernel_log();
	return bind_card();
}

/* It failed with one line of its own, which holds the word, and left no node. */
static void check_failed(int result, const char *word)
{
	const char *line;
	u32 lines = 0;

	CHECK_OP(result, <, 0);
	for (line = strtok((char *)kernel_log(), "\n"); line; line = strtok(NULL, "\n")) {
		/* The driver core's and the firmware loader's remarks are not the driver's. */
		if (!strstr(line, "foundry_tt") || strstr(line, "failed with error") ||
		    strstr(line, "firmware: "))
			continue;
		if (!strstr(line, word))
			FAIL("probe said \"%s\"; wanted \"%s\"", line, word);
		lines++;
	}
	CHECK_EQ(lines, 1);
	CHECK(access("/dev/accel/accel0", F_OK));
}

static void check_recovers(void)
{
	struct tt_group group;

	CHECK_EQ(bind_card(), 0);
	group = new_group(open_card(), 1, 0);
	check_matmul(&group);
}

TEST(missing_or_damaged_firmware_is_named, .needs = NEEDS_RIG)
{
	static const struct {
		const char *command, *says;
	} rows[] = {
		{ "rm $file", "cannot load foundry_tt/firmware-" },
		{ "echo '#!/bin/sh' >$file", ".elf: not an ELF file" },
		{ "riscv64-unknown-elf-objcopy -R .ops.brisc $file", "section .ops.brisc: " },
		{ "riscv64-unknown-elf-objcopy -R .ops.trisc2 $file", "section .ops.trisc2: " },
	};

	/* A card that stayed bound would keep the firmware in the kernel's cache. */
	if (have(NEEDS_TWO_CARDS))
		unbind_card();
	unbind_card();
	for (u32 i = 0; i < ARRAY_SIZE(rows); i++) {
		int result;

		CHECK_EQ(shell("cd " FIRMWARE " && file=$(echo firmware-*.elf) && cp $file $file~ && %s",
			       rows[i].command), 0);
		result = probe();
		CHECK_EQ(shell("cd " FIRMWARE " && kept=$(echo firmware-*~) && mv $kept ${kept%%\\~}"), 0);
		check_failed(result, rows[i].says);
	}
	CHECK_EQ(shell("rmmod foundry_tt && modprobe foundry_tt"), 0);
	check_serves(0);
}

TEST(a_silent_arc_is_named, .needs = NEEDS_MODEL)
{
	unbind_card();
	set_parameter("hw_timeout_ms", 100);
	sim("fault arc-silent");
	check_failed(probe(), "ARC");
	sim("clear");
	set_parameter("hw_timeout_ms", 30000);
	check_recovers();
}

TEST(firmware_that_did_not_start_properly_is_named, .needs = NEEDS_MODEL)
{
	unbind_card();
	sim("fault init-errors 2");
	check_failed(probe(), "power cable");
	sim("fault init-errors 0x10");
	check_failed(probe(), "error status is 0x10");
	sim("clear");
	sim("fault recovery-firmware");
	check_failed(probe(), "recovery firmware");
	sim("clear");
	check_recovers();
}

TEST(impossible_telemetry_is_named, .needs = NEEDS_MODEL)
{
	static const struct {
		enum tag tag;
		u32 value;
		const char *word;
	} cases[] = {
		{ TAG_GDDR, 0, "no DRAM bank" },
		{ TAG_GDDR, (1 << 9) - 1, "9 DRAM banks; the driver's capacity" },
		{ TAG_GDDR, (1 << 3) - 1, "GDDR mask" },
		{ TAG_GDDR_STATUS, 0, "not trained" },
		{ TAG_GDDR_STATUS, UINT16_MAX, "has an error" },
		{ TAG_COLUMNS, 0, "columns" },
		{ TAG_COLUMNS, 1 << 14, "columns" },
		{ TAG_TRANSLATION, 0, "translation" },
		{ TAG_PORTS, 3, "port 3" },
	};

	unbind_card();
	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		sim("fault telemetry %u %u", cases[i].tag, cases[i].value);
		check_failed(probe(), cases[i].word);
		sim("clear");
	}
	sim("fault no-telemetry %u", TAG_GDDR_STATUS);
	check_failed(probe(), "does not report");
	sim("clear");
	check_recovers();
}

static void use_the_card(void *unused)
{
	struct tt_group group = new_group(open_card(), 2, 0);

	OK(EXECUTE(&group, tt_op_run(new_program(group.fd, "exit"), NO_ARGS)));
	check_matmul(&group);
}

static void lease_one_core(void *unused)
{
	new_group(open_card(), 1, 0);
}

TEST(a_search_through_cores_that_do_not_boot_can_be_killed, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	pid_t child;

	set_parameter("hw_timeout_ms", 200);
	sim("pause");
	child = spawn(lease_one_core, NULL);
	EVENTUALLY(card_info(fd).quarantined_cores);
	SYS(kill(child, SIGKILL));
	SYS(waitpid(child, NULL, 0));
	CHECK_OP(card_info(fd).quarantined_cores, <, card_info(fd).cores / 4);
}

TEST(twenty_loads_and_unloads_each_work)
{
	for (int cycle = 0; cycle < 20; cycle++) {
		context("cycle %d", cycle);
		CHECK_EQ(shell("rmmod foundry_tt"), 0);
		CHECK(access("/dev/accel/accel0", F_OK));
		CHECK_EQ(shell("modprobe foundry_tt"), 0);
		join(spawn(use_the_card, NULL));
	}
}

TEST(cores_and_the_fast_clock_run_only_while_leased, .needs = NEEDS_MODEL)
{
	long long idle_mhz = sim_value("stats", "aiclk");
	struct tt_group group;

	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
	group = new_group(open_card(), 6, 0);
	CHECK_EQ(sim_value("stats", "running_tiles"), 6);
	CHECK_OP(sim_value("stats", "aiclk"), >, idle_mhz);
	OK(tt_group_destroy(&group));
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
	CHECK_EQ(sim_value("stats", "aiclk"), idle_mhz);
}

TEST(two_cards_are_independent, .needs = NEEDS_TWO_CARDS)
{
	int fds[] = { OK(tt_open(0, 0)), OK(tt_open(1, 0)) };
	struct tt_buffer buffers[2];
	struct tt_group groups[2];

	CHECK(strcmp(card_info(fds[0]).pci, card_info(fds[1]).pci));
	for (int i = 0; i < 2; i++) {
		wait_until_idle(fds[i]);
		groups[i] = new_group(fds[i], 2, 0);
		buffers[i] = new_buffer(fds[i], KIB, DRM_FTT_PLACE_BANK, 0);
		CHECK_EQ(buffers[i].offset, 0);
		OK(EXECUTE(&groups[i], tt_op_fill(tt_at(&buffers[i], 0), REPEATED('a' + i), KIB)));
	}
	CHECK_FILLED(download(&groups[0], tt_at(&buffers[0], 0), KIB), 'a', KIB);
	OK(tt_reset(fds[0]));
	CHECK_FILLED(download(&groups[1], tt_at(&buffers[1], 0), KIB), 'b', KIB);
	check_matmul(&groups[1]);
}
