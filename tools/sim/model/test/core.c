// SPDX-License-Identifier: GPL-2.0-only
/* Tests of the RISC-V cores: their caches, their faults, and sleeping in poll loops. */
#include "test.h"

#define PRIVATE_RAM	0xFFB00000
#define INVALIDATE	0xFFEF02E4
#define FENCE_I		0x0000100F
#define READ_CYCLE	(0xC0002073 | VALUE << 7)

static void illegal_instruction(void)
{
	emit(FENCE);
	emit(FENCE_I);
	run(BRISC);
}

static void misaligned_load(void)
{
	load(VALUE, FLAG + 2);
	run(BRISC);
}

static void beyond_private_ram(void)
{
	store(PRIVATE_RAM + 4096, 0);
	run(TRISC1);
}

static void parks_on(uint32_t instruction)
{
	store(FLAG, 1);
	emit(instruction);
	store(FLAG, 2);
	run(BRISC);
	expect(peek(HOME, FLAG) == 1);
}

static void ebreak_parks(void)
{
	parks_on(EBREAK);
}

static void lenient_fault_parks(void)
{
	command("lenient on");
	parks_on(FENCE_I);
}

static bool poll_sees_flag(bool fenced)
{
	wait_for(FLAG, 1, fenced);
	store(RESULT, 1);
	run(BRISC);
	poke(HOME, FLAG, 1);
	settle();
	return peek(HOME, RESULT) == 1;
}

static void poll_needs_fence(void)
{
	expect(!poll_sees_flag(false));
	reset_chip();
	power_up();
	expect(poll_sees_flag(true));
}

/* The host patches a loop's store of 1 into one of 2, and a TRISC invalidates the cache. */
static void code_is_stale(void)
{
	uint32_t add_immediate = sizeof(uint32_t);

	store(RESULT, 1);
	branch_unless_equal(SCRATCH, ZERO, 0);
	run(BRISC);
	poke(HOME, add_immediate, peek(HOME, add_immediate) + (1 << 20));
	poke(HOME, RESULT, 0);
	settle();
	expect(peek(HOME, RESULT) == 1);
	store(INVALIDATE, 1 << BRISC);
	run(TRISC0);
	expect(peek(HOME, RESULT) == 2);
}

static void release_zeroes_private_ram(void)
{
	store(PRIVATE_RAM, 1);
	run(BRISC);
	poke(HOME, SOFT_RESET, ALL_HELD);
	load(VALUE, PRIVATE_RAM);
	save(VALUE, RESULT);
	run(BRISC);
	expect(!peek(HOME, RESULT));
}

static void dead_core(void)
{
	command("fault core-dead 1 2");
	store(RESULT, 1);
	run(BRISC);
	expect(peek(HOME, RESULT) == POWER_ON_WORD);
}

/* How long BRISC takes to see a flag set after @delay. Counting its laps keeps it awake. */
static uint32_t clocks_to_see_flag(uint32_t delay, bool counts_laps)
{
	uint32_t counter = VALUE + 1, loop, begin;

	reset_chip();
	power_up();
	command("stats-reset");
	emit(READ_CYCLE);
	save(VALUE, RESULT);
	loop = here();
	add(counter, counter, counts_laps);
	emit(FENCE);
	load(SCRATCH, FLAG);
	branch_unless_equal(SCRATCH, ZERO, loop);
	emit(READ_CYCLE);
	save(VALUE, RESULT + 4);
	start(BRISC);

	set(counter, delay);
	loop = here();
	add(counter, counter, -1);
	branch_unless_equal(counter, ZERO, loop);
	store(FLAG, 0);
	run(TRISC0);
	expect((statistic("brisc_wait=") > delay) != counts_laps);
	begin = peek(HOME, RESULT);
	return peek(HOME, RESULT + 4) - begin;
}

static void sleep_keeps_time(void)
{
	for (uint32_t delay = 1000; delay < 1008; delay++)
		expect(clocks_to_see_flag(delay, false) == clocks_to_see_flag(delay, true));
}

const struct test core_tests[] = {
	{ "an illegal instruction stops it", illegal_instruction,
	  "tile (1,2) BRISC pc 0x4: illegal instruction 0x0000100f" },
	{ "a misaligned load stops it", misaligned_load, "misaligned" },
	{ "a store beyond private RAM stops it", beyond_private_ram, "register 0xffb01000" },
	{ "ebreak parks the core", ebreak_parks, NULL },
	{ "a fault parks a lenient core", lenient_fault_parks, NULL },
	{ "a poll loop sees a change only with a fence", poll_needs_fence, NULL },
	{ "code is stale until it is invalidated", code_is_stale, NULL },
	{ "release zeroes private RAM", release_zeroes_private_ram, NULL },
	{ "a dead core does not run", dead_core, NULL },
	{ "a core that sleeps in a poll loop loses no clock", sleep_keeps_time, NULL },
	{}
};
