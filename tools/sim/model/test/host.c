// SPDX-License-Identifier: GPL-2.0-only
/* What a driver would do for the tests: aim a window, talk to ARC, and clock the chip. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "test.h"

#define BAR0		(4ULL << 30)
#define WINDOW		32
#define WINDOW_SHIFT	21
#define AIM		(BAR0 + 0x1FC00000 + 12 * WINDOW)
#define AIM_TILE_SHIFT	11
#define AIM_STRICT	(1 << 6)
#define ARC_QUEUE	0x8003042C
#define ARC_RUN		0x800B0000
#define QUEUE_ANSWERED	20
#define MESSAGE_BYTES	32
#define ALL_POWER	0x000F0421
#define BOOT_US		50000
#define SETTLE_CALLS	1000
#define SETTLE_CLOCKS	10000

static uint64_t aim(uint32_t tile, uint64_t address)
{
	uint32_t words[] = { address >> WINDOW_SHIFT, tile << AIM_TILE_SHIFT, AIM_STRICT };

	for (int i = 0; i < 3; i++)
		libttsim_pci_mem_wr_bytes(AIM + sizeof(*words) * i, &words[i], sizeof(*words));
	return BAR0 + (WINDOW << WINDOW_SHIFT) + address % (1 << WINDOW_SHIFT);
}

void host_write(uint32_t tile, uint64_t address, const void *data, uint32_t size)
{
	libttsim_pci_mem_wr_bytes(aim(tile, address), data, size);
}

void poke(uint32_t tile, uint64_t address, uint32_t value)
{
	host_write(tile, address, &value, sizeof(value));
}

uint32_t peek(uint32_t tile, uint64_t address)
{
	uint32_t value;

	libttsim_pci_mem_rd_bytes(aim(tile, address), &value, sizeof(value));
	return value;
}

/* Returns whether ARC answered. Good for the first four messages after a reset. */
bool arc_message(uint32_t message)
{
	uint32_t queue = peek(ARC, peek(ARC, ARC_QUEUE)), sent = peek(ARC, queue) + 1;

	poke(ARC, queue + MESSAGE_BYTES * sent, message);
	poke(ARC, queue, sent);
	poke(ARC, ARC_RUN, 0);
	return peek(ARC, queue + QUEUE_ANSWERED) == sent;
}

/* Returns once the firmware has started again. */
void reset_chip(void)
{
	ftt_model_reset();
	usleep(BOOT_US);
}

void power_up(void)
{
	expect(arc_message(ALL_POWER));
}

void command(const char *line)
{
	char reply[128];

	expect(!ftt_model_command(line, reply, sizeof(reply)));
}

/* @key includes its equals sign. */
long long statistic(const char *key)
{
	char reply[1024];

	expect(!ftt_model_command("stats", reply, sizeof(reply)) && strstr(reply, key));
	return atoll(strstr(reply, key) + strlen(key));
}

void settle(void)
{
	for (int i = 0; i < SETTLE_CALLS && !ftt_model_idle(); i++)
		libttsim_clock(SETTLE_CLOCKS);
	expect(ftt_model_idle());
}
