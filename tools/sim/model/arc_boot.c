// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generations of the board's firmware, and the order in which it starts after a reset.
 * That follows the host's clock, because the model's stands still on an idle chip.
 */
#include <time.h>

#include "noc.h"

#define BUNDLE(major, minor)	((major) << 24 | (minor) << 16)

static const struct firmware generations[] = {
	{ "18.5", BUNDLE(18, 5), .has_watchdog = false },
	{ "19.3", BUNDLE(19, 3), .has_watchdog = true, .has_power = true },
	{ "19.12", BUNDLE(19, 12), .has_watchdog = true, .has_power = true,
	  .flag_holds_clock = true, .chooses_ports = true },
};

/* Milliseconds from the reset. The order is the firmware's; a card takes some hundred times longer. */
static const u32 stage_ms[BOOT_STAGES] = {
	[BOOT_NOC] = 15, [BOOT_STATUS] = 25, [BOOT_TELEMETRY] = 40,
};

const struct firmware *firmware;
static const struct firmware *next_firmware = &generations[ARRAY_SIZE(generations) - 1];
static u64 reset_at_ms;
static u32 stages_done;

u64 wall_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

bool firmware_select(const char *name)
{
	for (u32 i = 0; i < ARRAY_SIZE(generations); i++) {
		if (!strcmp(name, generations[i].name)) {
			next_firmware = &generations[i];
			return true;
		}
	}
	return false;
}

void boot_begin(void)
{
	firmware = next_firmware;
	reset_at_ms = wall_ms();
	stages_done = 0;
}

void boot_finish(void)
{
	stages_done = BOOT_STAGES;
}

bool boot_reached(enum boot_stage stage)
{
	while (stages_done <= stage &&
	       wall_ms() - reset_at_ms >= stage_ms[stages_done] + arc_faults.late_ms[stages_done])
		stages_done++;
	return stages_done > stage;
}
