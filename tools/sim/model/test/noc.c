// SPDX-License-Identifier: GPL-2.0-only
/* Tests of the NIUs: their hazards, late completion, multicast and timing. */
#include "test.h"

#define NOC_INLINE	(1 << 3)
#define NOC_LINKED	(1 << 6)
#define NOC_SELF	(1 << 17)
#define NIU_OPERAND	0x28
#define NOC_RESERVE	(1 << 8)
#define WALL_CLOCK	0xFFB121F0
#define RECTANGLE(start, end) ((end) + 4096 * (start))

static void transfer(uint32_t noc, uint32_t control, uint32_t tile, uint32_t remote, uint32_t size)
{
	noc_command(noc, control, tile, remote, BUFFER, size);
	wait_for(NIU(noc) + NIU_ISSUE, 0, false);
}

static void run_transfer(uint32_t noc, uint32_t control, uint32_t tile, uint32_t remote,
			 uint32_t size)
{
	transfer(noc, control, tile, remote, size);
	run(BRISC);
}

static void misaligned_dram_read(void)
{
	run_transfer(0, NOC_READ, DRAM_TILE(0), 16, 64);
}

static void misaligned_write(void)
{
	run_transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT + 8, 64);
}

static void too_long(void)
{
	run_transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 16385);
}

static void inline_write(void)
{
	run_transfer(0, NOC_WRITE | NOC_INLINE, NEIGHBOUR, OUTPUT, 4);
}

static void linked_write(void)
{
	run_transfer(0, NOC_WRITE | NOC_LINKED, NEIGHBOUR, OUTPUT, 4);
}

static void atomic_to_host(void)
{
	run_transfer(0, NOC_ADD, PCIE, 0, ATOMIC_ADD);
}

static void shared_dram_tile(void)
{
	run_transfer(1, NOC_READ, DRAM_TILE(0), 0, 64);
}

static void mixed_dram_tiles(void)
{
	transfer(1, NOC_READ, DRAM_TILE(1), 0, 64);
	run_transfer(1, NOC_READ, DRAM_TILE(2), 0, 64);
}

static void long_read_amid_writes(void)
{
	transfer(0, NOC_WRITE, DRAM_TILE(0), 0, 64);
	transfer(0, NOC_READ, DRAM_TILE(0), 0, 2048);
	run_transfer(0, NOC_READ, DRAM_TILE(0), 0, 2049);
}

static void unswapped_corners(void)
{
	run_transfer(1, NOC_MULTICAST, RECTANGLE(HOME, XY(3, 4)), OUTPUT, 4);
}

static void busy_slot(void)
{
	transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 16384);
	noc_command(0, NOC_WRITE, NEIGHBOUR, OUTPUT, BUFFER, 16384);
	run_transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 16384);
}

static void spent_coordinates(void)
{
	transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 4);
	store(NIU(0) + NIU_ISSUE, 1);
	run(BRISC);
}

static void early_counter_read(void)
{
	noc_command(0, NOC_WRITE, NEIGHBOUR, OUTPUT, BUFFER, 4);
	load(VALUE, NIU(0) + NIU_ID_0);
	load(SCRATCH, NIU(0) + NIU_ISSUE);
	load(SCRATCH, NIU(0) + NIU_ID_0);
	save(VALUE, RESULT);
	save(SCRATCH, RESULT + 4);
	run(BRISC);
	expect(peek(HOME, RESULT) == 0 && peek(HOME, RESULT + 4) == 1);
}

static void store_overtaken(void)
{
	store(BUFFER, 1);
	emit(FENCE);
	run_transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 4);
}

static void store_loaded_back(void)
{
	store(BUFFER, 1);
	load(VALUE, BUFFER);
	run_transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 4);
	expect(peek(NEIGHBOUR, OUTPUT) == 1);
}

static void read_lands_late(void)
{
	poke(NEIGHBOUR, OUTPUT, 1);
	transfer(0, NOC_READ, NEIGHBOUR, OUTPUT, 4);
	load(VALUE, BUFFER);
	save(VALUE, RESULT);
	wait_for(NIU(0) + NIU_READS, 1, true);
	load(VALUE, BUFFER);
	save(VALUE, RESULT + 4);
	run(BRISC);
	expect(peek(HOME, RESULT) == POWER_ON_WORD && peek(HOME, RESULT + 4) == 1);
}

static void source_is_read_late(void)
{
	transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 1024);
	store(BUFFER, 1);
	run(BRISC);
	expect(peek(NEIGHBOUR, OUTPUT) == 1);
}

static void atomic_adds(void)
{
	poke(NEIGHBOUR, FLAG, 40);
	store(NIU(0) + NIU_OPERAND, 2);
	run_transfer(0, NOC_ADD, NEIGHBOUR, FLAG, ATOMIC_ADD);
	expect(peek(NEIGHBOUR, FLAG) == 42 && peek(HOME, BUFFER) == 40);
}

static void multicast_counts(void)
{
	uint32_t far = XY(10, 4), tiles = 8 * 3;

	poke(HOME, BUFFER, 1);
	transfer(0, NOC_MULTICAST, RECTANGLE(HOME, far), OUTPUT, 4);
	run_transfer(1, NOC_MULTICAST | NOC_SELF, RECTANGLE(far, HOME), RESULT, 4);
	expect(peek(HOME, NIU(0) + NIU_WRITE_ACKS) == tiles - 1);
	expect(peek(HOME, NIU(1) + NIU_WRITE_ACKS) == tiles);
	expect(peek(HOME, NIU(1) + NIU_ID_0) == (uint8_t)(1 - tiles));
	expect(peek(HOME, OUTPUT) == POWER_ON_WORD && peek(HOME, RESULT) == 1);
	expect(peek(far, OUTPUT) == 1 && peek(XY(11, 4), OUTPUT) == POWER_ON_WORD);
}

static long long write_clocks(uint32_t tile, uint32_t size)
{
	poke(HOME, SOFT_RESET, ALL_HELD);
	command("stats-reset");
	run_transfer(0, NOC_WRITE, tile, OUTPUT, size);
	return statistic("clocks=");
}

/* A write and its acknowledgement together go once round each ring that they enter. */
static void links_cost_clocks(void)
{
	long long along_row = write_clocks(NEIGHBOUR, 128);

	expect(write_clocks(XY(2, 3), 128) == along_row + 12 * 9);
	expect(write_clocks(NEIGHBOUR, 128 + 100 * 64) == along_row + 100);
}

static long long multicast_clocks(uint32_t control, uint32_t corner)
{
	poke(HOME, SOFT_RESET, ALL_HELD);
	command("stats-reset");
	run_transfer(0, control, RECTANGLE(HOME, corner), OUTPUT, 4);
	return statistic("clocks=");
}

static long long reserving_clocks(uint32_t corner)
{
	return multicast_clocks(NOC_MULTICAST, corner) -
	       multicast_clocks(NOC_MULTICAST & ~NOC_RESERVE, corner);
}

static void reservation_costs_each_hop(void)
{
	expect(reserving_clocks(XY(2, 8)) == reserving_clocks(XY(2, 3)) + 5 * 16);
}

/* The clocks until the NIU has taken the last of 32 long writes. */
static uint32_t issuing_clocks(uint32_t tile)
{
	poke(HOME, SOFT_RESET, ALL_HELD);
	load(VALUE, WALL_CLOCK);
	save(VALUE, RESULT);
	for (int i = 0; i < 32; i++)
		transfer(0, NOC_WRITE, tile, OUTPUT, 16384);
	load(VALUE, WALL_CLOCK);
	save(VALUE, RESULT + 4);
	run(BRISC);
	return peek(HOME, RESULT + 4) - peek(HOME, RESULT);
}

/* L1 takes 64 bytes a clock, and a bank 47. */
static void slow_target_holds_the_sender(void)
{
	expect(issuing_clocks(NEIGHBOUR) < 32 * 16384 / 60);
	expect(issuing_clocks(DRAM_TILE(0)) > 30 * 16384 / 48);
}

static void crowded_multicasts_are_counted(void)
{
	transfer(0, NOC_MULTICAST, RECTANGLE(HOME, NEIGHBOUR), OUTPUT, 4);
	wait_for(NIU(0) + NIU_WRITE_ACKS, 1, false);
	transfer(0, NOC_MULTICAST, RECTANGLE(HOME, NEIGHBOUR), OUTPUT, 4);
	wait_for(NIU(0) + NIU_WRITE_ACKS, 2, false);
	transfer(0, NOC_WRITE, NEIGHBOUR, OUTPUT, 4);
	run_transfer(0, NOC_MULTICAST, RECTANGLE(HOME, NEIGHBOUR), OUTPUT, 4);
	expect(statistic("crowded_multicasts=") == 1);
}

const struct test noc_tests[] = {
	{ "a misaligned DRAM read stops it", misaligned_dram_read, "differ modulo 64" },
	{ "a misaligned write stops it", misaligned_write, "differ modulo 16" },
	{ "a transfer over 16 KiB stops it", too_long, "transfer of 16385 bytes" },
	{ "an inline write stops it", inline_write, "inline or linked" },
	{ "a linked write stops it", linked_write, "inline or linked" },
	{ "an atomic to the host stops it", atomic_to_host, "atomic is not L1" },
	{ "both NoCs on one DRAM tile stop it", shared_dram_tile, "NoC 1 uses tile 0" },
	{ "one NoC on two DRAM tiles stops it", mixed_dram_tiles, "two tiles of bank 0" },
	{ "a long DRAM read amid writes stops it", long_read_amid_writes, "2049 bytes amid" },
	{ "NoC 0's corners on NoC 1 stop it", unswapped_corners, "wrong order" },
	{ "writing a busy slot stops it", busy_slot, "still busy" },
	{ "reusing spent coordinates stops it", spent_coordinates, "not rewritten" },
	{ "a count misses a command until that is read back", early_counter_read, NULL },
	{ "sending a store that is only fenced stops it", store_overtaken, "load it back" },
	{ "a store that is loaded back is sent", store_loaded_back, NULL },
	{ "a read lands late", read_lands_late, NULL },
	{ "a write reads its source late", source_is_read_late, NULL },
	{ "an atomic adds and returns the old value", atomic_adds, NULL },
	{ "a multicast is acknowledged by each recipient", multicast_counts, NULL },
	{ "hops and flits cost their clocks", links_cost_clocks, NULL },
	{ "reserving a multicast's path costs each hop", reservation_costs_each_hop, NULL },
	{ "a slow target holds up the sender's slot", slow_target_holds_the_sender, NULL },
	{ "a multicast amid writes is counted", crowded_multicasts_are_counted, NULL },
	{}
};
