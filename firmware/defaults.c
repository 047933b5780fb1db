// SPDX-License-Identifier: GPL-2.0-only
/*
 * Restores the coprocessor's configuration, which outlives a core's reset. Kernels write the words
 * that they need and count on the rest being zero.
 *
 * One write to word 4 would zero most words at once, but the vendor's simulator refuses that, and
 * every word that is missing here. Documentation/faults.rst lists what is so left to a chip reset.
 */
#include <foundry_tt/ops.h>

#include "orders.h"

#define WORD_SCRUBBER		3
/* As the vendor's firmware has it: on, also after an error, and with a delay of 256. */
#define SCRUB_L1		(256 << 3 | 1 << 1 | 1)

#define RESTORE_VECTOR(reg)	TT_OP(0x91, (reg) << 4 | 1)
#define VECTOR_REGISTERS	8
#define VECTOR_MINUS_ONE	11
#define VECTOR_LANE_MODES	15

struct words {
	u8 first, last;
};

static const struct words thread_words[] = {
	{ 0, 3 }, { 5, 5 }, { 7, 7 }, { 12, 19 }, { 28, 35 }, { 37, 41 }, { 47, 54 },
};

static const struct words shared_words[] = {
	{ 0, 2 }, { 12, 15 }, { 17, 18 }, { 20, 21 }, { 24, 25 }, { 28, 31 }, { 50, 50 }, { 56, 57 },
	{ 59, 59 }, { 64, 65 }, { 68, 73 }, { 76, 77 }, { 84, 84 }, { 86, 86 }, { 92, 93 },
	{ 112, 113 }, { 119, 121 }, { 124, 125 }, { 180, 183 }, { 209, 211 }, { 220, 220 },
};

#define for_each_word(word, table)							\
	for (const struct words *run = table; run < table + sizeof(table) / sizeof(*run); run++) \
		for (u32 word = run->first; word <= run->last; word++)

void clear_thread_words(void)
{
	for_each_word(word, thread_words)
		tt_push(TT_SETC16(word, 0));
}

/* All three threads are idle. */
void clear_shared_state(void)
{
	ftt_word(FTT_DST_CLOCK_GATING) = 0;
	ftt_word(FTT_FEATURES_OFF) = 0;
	tt_configure(WORD_SCRUBBER, SCRUB_L1, 0);
	/* This leaves a zero in register 0. */
	tt_configure(TT_CFG_ALU, 0, 0);
	for_each_word(word, shared_words)
		tt_push(TT_WRCFG(0, word));
	tt_issue(TT_SFPENCC_OFF);
	tt_issue(RESTORE_VECTOR(VECTOR_LANE_MODES));
	tt_issue(RESTORE_VECTOR(VECTOR_MINUS_ONE));
	for (u32 n = 0; n < FTT_TENSIX_SEMAPHORES; n++)
		tt_push(TT_SEMINIT(n, 0));
}

/*
 * ZEROACC only marks rows of Dst as empty, and their bits show again around a partial store. SrcA
 * and SrcB need nothing here, since the health check fills both banks of each.
 */
void clear_registers(void)
{
	ftt_math_init(2);
	for (u32 reg = 0; reg < VECTOR_REGISTERS; reg++)
		tt_push(TT_SFPLOADI_HIGH(reg, 0));
	for (u32 half = 2; half--;) {
		ftt_dst_select(half, 0);
		for (u32 place = 0; place < FTT_DST_TILES * TT_TILE_ROWS; place += 2)
			tt_push(TT_SFPSTORE(0, place));
		tt_issue(TT_STALLWAIT(TT_VECTOR));
	}
}
