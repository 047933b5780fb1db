// SPDX-License-Identifier: GPL-2.0-only
/* Tests of the coprocessor: its scheduling hazards, its state across resets, and one product. */
#include "test.h"

#define BF16		5
#define BF16_TWO	0x4000
#define BF16_THIRD	0x3EAB
/* Sixteen times two times 0.333984375. */
#define BF16_PRODUCT	0x412B
#define TILE_DATUMS	1024
#define SEMAPHORE_0	(1 << 2)
#define SEMAPHORE_0_REG	0xFFE80020
#define WAIT_FOR_THREAD	0xFFE80004
#define WHILE_ZERO	1
#define BLOCK_MATRIX	(1 << 21)
#define BLOCK_VECTOR	(1 << 23)
#define UNPACK(which)	TT(UNPACR, (which) << 23 | 1 << 7 | 1 << 6 | 1)
#define UNKNOWN		TT(0x3F, 0)

/* One thread does all three jobs, on two tiles of constants. */
static void set_up(void)
{
	static const uint32_t words[][2] = {
		{ 1, 3 << 29 | BF16 << 25 }, { 12, 32 << 16 }, { 18, 1 }, { 24, UINT16_MAX },
		{ 28, 16 << 8 }, { 69, OUTPUT / 16 - 1 }, { 70, BF16 << 8 | BF16 << 4 | 1 },
		{ 84, 64 }, { 86, 256 },
	};

	for (uint32_t i = 0; i < TILE_DATUMS; i += 2) {
		poke(HOME, BUFFER + 2 * i, BF16_THIRD << 16 | BF16_THIRD);
		poke(HOME, OTHER_BUFFER + 2 * i, BF16_TWO << 16 | BF16_TWO);
	}
	push(TT(SETC16, 0));
	push(TT(SETC16, 5 << 16 | 4));
	push(TT(SETC16, 28 << 16 | 1 << 13));
	push(TT(SETADCXX, 3 << 21 | (TILE_DATUMS - 1) << 10));
	push(TT(SETADCXX, 4 << 21 | 15 << 10));
	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
		configure(words[i][0], words[i][1]);
	for (uint32_t which = 0; which < 2; which++) {
		configure(64 + 48 * which, 256 << 16 | 16 | BF16);
		configure(65 + 48 * which, 4 << 16 | 1);
		configure(72 + 48 * which, 32 | BF16);
		configure(73 + 48 * which, 1);
		configure(76 + 48 * which, (which ? OTHER_BUFFER : BUFFER) / 16 - 1);
		push(UNPACK(which));
	}
	push(TT(ZEROACC, CLEAR_ALL));
	push(TT(STALLWAIT, BLOCK_ALL | WAIT_MATRIX));
}

static void run_after_set_up(uint32_t first, uint32_t second, uint32_t third)
{
	set_up();
	push(first);
	push(second);
	push(third);
	run(TRISC1);
}

static void multiplies(void)
{
	set_up();
	for (int phase = 0; phase < 4; phase++)
		push(TT(MVMUL, 0));
	push(TT(STALLWAIT, BLOCK_ALL | WAIT_MATRIX));
	push(TT(PACR, 1));
	load(VALUE, OUTPUT);
	save(VALUE, RESULT);
	load(VALUE, WAIT_FOR_THREAD);
	emit(FENCE);
	load(VALUE, OUTPUT);
	save(VALUE, RESULT + 4);
	run(TRISC1);
	expect(peek(HOME, RESULT) == POWER_ON_WORD);
	expect(peek(HOME, RESULT + 4) == (BF16_PRODUCT << 16 | BF16_PRODUCT));
	expect(statistic("matrix_busy=") == 4);
}

static void post_without_stall(void)
{
	run_after_set_up(TT(MVMUL, 0), TT(NOP, 0), TT(SEMPOST, SEMAPHORE_0));
}

static void wrong_block_mask(void)
{
	run_after_set_up(TT(MVMUL, 0), TT(STALLWAIT, BLOCK_MATRIX | WAIT_MATRIX), TT(SFPLOAD, 0));
}

/* Far longer than any unit takes. */
static void dawdle(void)
{
	for (int i = 0; i < 100; i++)
		add(VALUE, VALUE, 1);
}

static void run_slowly(uint32_t first, uint32_t second, uint32_t third)
{
	set_up();
	push(first);
	dawdle();
	push(second);
	dawdle();
	push(third);
	run(TRISC1);
}

static void late_load(void)
{
	run_slowly(TT(MVMUL, 0), TT(NOP, 0), TT(SFPLOAD, 0));
}

static void late_load_after_stall(void)
{
	run_slowly(TT(MVMUL, 0), TT(STALLWAIT, BLOCK_VECTOR | WAIT_MATRIX), TT(SFPLOAD, 0));
}

static void late_load_with_wrong_mask(void)
{
	run_slowly(TT(MVMUL, 0), TT(STALLWAIT, BLOCK_MATRIX | WAIT_MATRIX), TT(SFPLOAD, 0));
}

static void late_load_with_wrong_unit(void)
{
	run_slowly(TT(MVMUL, 0), TT(STALLWAIT, BLOCK_ALL | WAIT_SCALAR), TT(SFPLOAD, 0));
}

static void late_product_over_store(void)
{
	run_slowly(TT(SFPSTORE, 0), TT(NOP, 0), TT(MVMUL, 0));
}

static void late_pack(void)
{
	run_slowly(TT(MVMUL, 0), TT(NOP, 0), TT(PACR, 1));
}

static void late_post(void)
{
	run_slowly(TT(MVMUL, 0), TT(NOP, 0), TT(SEMPOST, SEMAPHORE_0));
}

static void clear_under_packer(void)
{
	run_after_set_up(TT(PACR, 1), TT(NOP, 0), TT(ZEROACC, CLEAR_ALL));
}

static void load_of_cleared_rows(void)
{
	run_after_set_up(TT(NOP, 0), TT(NOP, 0), TT(SFPLOAD, 0));
}

static void missed_interlock(void)
{
	run_slowly(TT(NOP, 0), TT(SFPMAD, 0), TT(SFPIADD, 1 << 8));
}

static void use_after_wrcfg(void)
{
	run_slowly(TT(NOP, 0), TT(WRCFG, 69), TT(PACR, 1));
}

static void wrcfg_without_stall(void)
{
	run_slowly(TT(SETDMAREG, 0), TT(NOP, 0), TT(WRCFG, 69));
}

static void fused_recording(void)
{
	run_after_set_up(TT(NOP, 0), TT(REPLAY, 1 << 4 | 1), TT(MVMUL, 0));
}

static void unknown_instruction(void)
{
	push(UNKNOWN);
	run(TRISC0);
}

static void unknown_configuration(void)
{
	configure(6, 1);
	run(TRISC0);
}

static void mop_rewritten(void)
{
	store(MOP_WORDS, 1);
	store(MOP_WORDS + 4, 100);
	for (int i = 2; i < 9; i++)
		store(MOP_WORDS + 4 * i, TT(NOP, 0));
	push(TT(MOP, TEMPLATE_1));
	dawdle();
	dawdle();
	store(MOP_WORDS, 2);
	run(TRISC2);
}

static void wait_survives_reset(void)
{
	push(TT(SEMWAIT, BLOCK_ALL | SEMAPHORE_0 | WHILE_ZERO));
	run(TRISC1);
	poke(HOME, SOFT_RESET, ALL_HELD);
	for (int i = 0; i < 40; i++)
		push(TT(NOP, 0));
	store(RESULT, 1);
	run(TRISC1);
	expect(peek(HOME, RESULT) == POWER_ON_WORD);
	store(SEMAPHORE_0_REG, 0);
	run(TRISC0);
	expect(peek(HOME, RESULT) == 1);
}

static void reset_empties_queue(void)
{
	push(TT(SEMWAIT, BLOCK_ALL | SEMAPHORE_0 << 1 | WHILE_ZERO));
	for (int i = 0; i < 15; i++)
		push(TT(SEMPOST, SEMAPHORE_0));
	run(TRISC1);
	poke(HOME, SOFT_RESET, ALL_HELD);
	store(SEMAPHORE_0_REG + 4, 0);
	dawdle();
	load(VALUE, SEMAPHORE_0_REG);
	save(VALUE, RESULT);
	run(TRISC0);
	/* One stood at the wait gate, and ten behind it. */
	expect(peek(HOME, RESULT) == 11);
}

static void works_in_dirt(void)
{
	command("dirty-cores");
	multiplies();
}

const struct test coproc_tests[] = {
	{ "a product reaches L1 only when the thread has drained", multiplies, NULL },
	{ "a post without STALLWAIT stops it", post_without_stall, "a semaphore moves before" },
	{ "a wrong block mask stops it", wrong_block_mask, "matrix unit may still be writing" },
	{ "a vector load without STALLWAIT stops it, however late", late_load, "matrix unit may" },
	{ "a vector load after STALLWAIT does not", late_load_after_stall, NULL },
	{ "a wrong block mask stops it, however late", late_load_with_wrong_mask, "matrix unit" },
	{ "so does a wait for another unit", late_load_with_wrong_unit, "matrix unit may" },
	{ "so does a product over a vector store", late_product_over_store, "vector unit may" },
	{ "so does packing a product", late_pack, "matrix unit may" },
	{ "so does a post", late_post, "a semaphore moves before" },
	{ "working on what other software left stops it", works_in_dirt, "earlier software" },
	{ "a core's reset discards all but the head of its queue", reset_empties_queue, NULL },
	{ "clearing Dst under the packer stops it", clear_under_packer, "packer may still be" },
	{ "a vector load of cleared rows stops it", load_of_cleared_rows, "cleared rows" },
	{ "SFPIADD straight after SFPMAD stops it", missed_interlock, "SFPNOP" },
	{ "using a word straight after WRCFG stops it", use_after_wrcfg, "after its WRCFG" },
	{ "WRCFG without STALLWAIT stops it", wrcfg_without_stall, "WRCFG reads a register" },
	{ "recording with fusion on stops it", fused_recording, "fusion is on" },
	{ "an unknown coprocessor instruction stops it", unknown_instruction,
	  "TRISC0 pc 0x4000: unknown coprocessor instruction" },
	{ "an unknown configuration word stops it", unknown_configuration, "word 6" },
	{ "rewriting a running MOP stops it", mop_rewritten, "MOP word is rewritten" },
	{ "a wait survives its core's reset and fills the queue", wait_survives_reset, NULL },
	{}
};
