// SPDX-License-Identifier: GPL-2.0-only
/* Tests of what the host alone can reach: boards, power, DRAM, injected faults and commands. */
#include <errno.h>

#include "test.h"

#define ARC_TELEMETRY_VALUES	0x80030430
#define ARC_TELEMETRY_TABLE	0x80030434
#define ARC_BOOT_STATUS		0x80030408
#define ARC_IDLE		0x54
#define ARC_TEST		0x90
#define DEBUG_STATUS		0xFFB120A8
#define TAG_COLUMNS		34
#define TAG_GDDR		36

/* Returns -1 for a tag that is absent. */
static int64_t telemetry(uint16_t tag)
{
	uint32_t table = peek(ARC, ARC_TELEMETRY_TABLE), values = peek(ARC, ARC_TELEMETRY_VALUES);

	for (uint32_t i = 0; i < peek(ARC, table + 4); i++) {
		uint32_t entry = peek(ARC, table + 8 + 4 * i);

		if ((uint16_t)entry == tag)
			return peek(ARC, values + 4 * (entry >> 16));
	}
	return -1;
}

static void fused_column(void)
{
	peek(XY(14, 11), 0);
	peek(XY(15, 2), 0);
}

static void fused_bank(void)
{
	command("board p100a");
	command("power-cycle");
	peek(XY(18, 21), 0);
}

static void nonexistent_tile(void)
{
	peek(XY(9, 5), 0);
}

static void gated_tile(void)
{
	reset_chip();
	peek(HOME, 0);
}

static void wrong_dram_tile(void)
{
	peek(DRAM_TILE(0), 0);
	peek(DRAM_TILE(2), 0);
}

static void other_reset_bit(void)
{
	poke(HOME, SOFT_RESET, ALL_HELD | 1 << 10);
}

static void unknown_register(void)
{
	peek(HOME, DEBUG_STATUS);
}

static void fuses_show_in_telemetry(void)
{
	command("fuse-bank 5");
	command("fuse-columns 7");
	expect(__builtin_popcount(telemetry(TAG_COLUMNS)) == 12);
	command("power-cycle");
	expect(telemetry(TAG_COLUMNS) == (1 << 14) - 1 - 7);
	expect(telemetry(TAG_GDDR) == 255 - (1 << 5));
}

static void wedge_lasts_until_reset(void)
{
	command("lenient on");
	peek(XY(15, 2), 0);
	expect(peek(HOME, 0) == UINT32_MAX);
	reset_chip();
	power_up();
	expect(peek(HOME, 0) == POWER_ON_WORD);
}

static void arc_faults(void)
{
	command("fault telemetry 36 1");
	command("fault no-telemetry 34");
	command("fault arc-silent");
	expect(telemetry(TAG_GDDR) == 1 && telemetry(TAG_COLUMNS) < 0 && !arc_message(ARC_TEST));
	command("clear");
	expect(telemetry(TAG_GDDR) == 255 && telemetry(TAG_COLUMNS) > 0 && arc_message(ARC_TEST));
}

static void noc_too_early(void)
{
	command("fault boot-late 60000 0 0");
	reset_chip();
	peek(ARC, ARC_TELEMETRY_TABLE);
}

static void telemetry_comes_last(void)
{
	command("fault boot-late 0 0 60000");
	reset_chip();
	expect(peek(ARC, ARC_BOOT_STATUS) == 5 && !peek(ARC, ARC_TELEMETRY_TABLE));
}

static void clock_by_generation(void)
{
	expect(arc_message(ARC_IDLE) && statistic("aiclk=") == 1350);
	command("firmware 19.3");
	command("power-cycle");
	power_up();
	expect(arc_message(ARC_IDLE) && statistic("aiclk=") == 800);
}

static void zeroed_dram_is_free(void)
{
	long long before = statistic("resident_bytes=");

	command("dram-fill 0 64 500000000 0");
	expect(statistic("resident_bytes=") - before < 4 << 20);
	expect(peek(DRAM_TILE(0), 60) == POWER_ON_WORD && !peek(DRAM_TILE(0), 64));
	expect(!peek(DRAM_TILE(0), 500000060) && peek(DRAM_TILE(0), 500000064) == POWER_ON_WORD);
	poke(DRAM_TILE(0), 1 << 20, 7);
	expect(peek(DRAM_TILE(0), 1 << 20) == 7 && !peek(DRAM_TILE(0), (1 << 20) + 4));
}

static void bad_commands(void)
{
	static const char *const lines[] = {
		"", "statsx", "stats 1", "board p1", "fuse-bank 8", "fuse-columns 16384",
		"lenient", "l1-peek 15 2 0", "l1-peek 1 2 1572864", "l1-poke 1 2 0",
		"dram-peek 8 0", "dram-fill 0 1 -1 0", "fault telemetry 128 0",
		"firmware 19", "gddr-ports 3", NULL,
	};
	char reply[128];

	for (const char *const *line = lines; *line; line++)
		expect(ftt_model_command(*line, reply, sizeof(reply)) == -EINVAL && *reply);
}

const struct test chip_tests[] = {
	{ "a fused column stops it", fused_column, "host: access to fused tile (15,2)" },
	{ "a fused bank stops it", fused_bank, "fused tile (18,21)" },
	{ "a nonexistent tile stops it", nonexistent_tile, "nonexistent tile (9,5)" },
	{ "a Tensix before the power message stops it", gated_tile, "clock-gated tile (1,2)" },
	{ "NoC 0 off the firmware's DRAM port stops it", wrong_dram_tile, "NoC 0 uses tile 2" },
	{ "another soft-reset bit stops it", other_reset_bit, "more than cores and banks" },
	{ "an unknown register stops it", unknown_register, "unknown register 0xffb120a8" },
	{ "fuses show in telemetry after a power cycle", fuses_show_in_telemetry, NULL },
	{ "a lenient NoC is wedged until the chip's reset", wedge_lasts_until_reset, NULL },
	{ "ARC's faults last until they are cleared", arc_faults, NULL },
	{ "the NoC before the firmware has set it up stops it", noc_too_early, "before the firmware" },
	{ "telemetry is published after the boot status", telemetry_comes_last, NULL },
	{ "the power flag holds the clock up on new firmware only", clock_by_generation, NULL },
	{ "zeroed DRAM takes no memory", zeroed_dram_is_free, NULL },
	{ "bad commands are refused with a reason", bad_commands, NULL },
	{}
};
