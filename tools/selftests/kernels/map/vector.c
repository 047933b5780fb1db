// SPDX-License-Identifier: GPL-2.0-only
/* An element-wise program that tries the kit's functions, or every form of vector instruction. */
#include <ftt/map.h>

#include "vector.h"

#define INSTRUCTIONS	12
#define FLAG_STACK	8

/* Fields that may hold anything. */
#define D		0x000070
#define C		0x000f00
#define B		0x00f000
#define A		0x0f0000
#define IMMEDIATE	0xfff000
#define WIDE		0xffff00
#define MOVED		0x700000

#define M(mode)		(1 << (mode))
#define UP_TO(mode)	(M((mode) + 1) - 1)

/* Sixteen rows of 16 bits, which are eight of 32 bits in a tile that the inputs leave free. */
#define WORD_ROWS	(3 * TT_TILE_ROWS)
#define HALF_ROWS	(2 * WORD_ROWS)
#define MOVE(opcode, row) TT_OP(opcode, TT_MODE_STAY << 13 | (row))
#define WORD_FORMATS	(M(0) | M(3) | M(4) | M(12))
#define HALF_FORMATS	(M(2) | M(6) | M(14) | M(15))

enum { SETCC = 0x7b, PUSHC = 0x87, POPC, ENCC = 0x8a, COMPC, CONFIG = 0x91, SWAP };
enum { LAST_MOVE = 0x73, LANE_CONFIG = 15, TRACK_INDICES = 0x4, REVERSE_SWAP = 0x100 };

/* All that the vendor's simulator runs, but for SFPCONFIG and random numbers, which come below. */
static const struct form {
	u32 word, any;
	u16 modes;
} forms[] = {
	{ MOVE(0x70, WORD_ROWS), MOVED | 6, WORD_FORMATS },
	{ MOVE(0x70, HALF_ROWS), MOVED | 14, HALF_FORMATS },
	{ MOVE(0x70, WORD_ROWS) | 8 << 20, 3 << 20 | 6, WORD_FORMATS },
	{ TT_OP(0x71, 0), MOVED | UINT16_MAX, UP_TO(2) | M(4) | M(8) | M(10) },
	{ MOVE(0x72, WORD_ROWS), MOVED | 6, WORD_FORMATS | M(7) | M(9) },
	{ MOVE(0x72, HALF_ROWS), MOVED | 14, HALF_FORMATS },
	{ MOVE(0x72, WORD_ROWS) | 8 << 20, 3 << 20 | 6, WORD_FORMATS },
	{ TT_OP(0x73, 0), MOVED, M(4) },
	{ TT_OP(0x74, 0), D | WIDE, M(0) },
	{ TT_OP(0x75, 0), D | WIDE, M(0) },
	{ TT_OP(0x76, 0), D | C | 0x7f << 12, UP_TO(1) },
	{ TT_OP(0x76, 0xf80 << 12), D | C | 0x7f << 12, UP_TO(1) },
	{ TT_OP(0x77, 0), D | C, UP_TO(2) | M(10) },
	{ TT_OP(0x78, 0), D | C, UP_TO(1) },
	{ TT_OP(0x79, 0), D | C | IMMEDIATE, UP_TO(2) | UP_TO(2) << 4 | UP_TO(2) << 8 },
	{ TT_OP(0x7a, 0), D | C, M(0) | M(2) },
	{ TT_OP(0x7a, 0), D | C | IMMEDIATE, M(1) | M(3) | M(5) | M(7) },
	{ TT_OP(SETCC, 0), C, M(0) | M(2) | M(4) | M(6) },
	{ TT_OP(0x7c, 0), D | C, UP_TO(2) },
	{ TT_OP(0x7d, 0), D | C, UP_TO(1) },
	{ TT_OP(0x7e, 0), TT_OP(1, D | C), M(0) },
	{ TT_OP(0x7e, 0), TT_OP(1, D | C | B), M(1) },
	{ TT_OP(0x80, 0), D | C, M(0) },
	{ TT_OP(0x81, 0), D | C, M(0) | M(2) | M(4) },
	{ TT_OP(0x82, 0), D | C, M(0) | M(2) },
	{ TT_OP(0x82, 0), D | C | 0xff << 12, M(1) },
	{ TT_OP(0x83, 0), D | C, UP_TO(1) },
	{ TT_OP(0x84, 0), D | C | B | A, UP_TO(3) },
	{ TT_OP(0x84, 0), D | ((C | B | A) & 0x77777), UP_TO(3) },
	{ TT_OP(0x85, TT_ONE << 16), D | C | B, UP_TO(3) },
	{ TT_OP(0x85, TT_ONE << 12), D | C | A, UP_TO(3) },
	{ TT_OP(0x86, TT_ZERO << 8), D | B | A, UP_TO(1) },
	{ TT_OP(PUSHC, 0), 0, M(0) },
	{ TT_OP(POPC, 0), 0, M(0) },
	{ TT_OP(0x89, 0), D | C, M(0) },
	{ TT_OP(0x89, 0), D | C | 1 << 12, M(1) },
	{ TT_OP(ENCC, 0), 0, M(0) },
	{ TT_OP(ENCC, 0), 3 << 12, M(10) },
	{ TT_OP(COMPC, 0), 0, M(0) },
	{ TT_OP(0x8c, 0), 0, M(0) },
	{ TT_OP(0x8d, 0), D | C, M(0) },
	{ TT_OP(0x8e, 0), D | C, M(1) | M(2) | M(3) | M(6) | M(7) },
	{ TT_OP(0x90, 0), D | C, M(0) | M(3) },
	{ TT_OP(SWAP, 0), D | C, UP_TO(3) | M(9) },
	{ TT_OP(SWAP, 8 << 4), 3 << 4 | C, UP_TO(3) | M(9) },
	{ TT_OP(0x94, 0), D | C, M(3) | M(4) },
	{ TT_OP(0x94, 0), D | C | B, M(5) },
	{ TT_OP(0x95, 0), D, M(2) },
	{ TT_OP(0x96, 0), TT_OP(1, D | C), M(1) | M(8) },
	{ TT_OP(0x98, TT_ZERO << 8), D | B | A, UP_TO(1) },
	{ TT_OP(0x99, 0), D | C, M(0) },
};

static u32 state;

static u32 draw(void)
{
	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
	return state;
}

/* The pause keeps clear of the interlock's gaps. */
static void push(u32 word)
{
	tt_push(word);
	tt_issue(TT_SFPNOP);
}

static u32 draw_instruction(void)
{
	const struct form *form = &forms[draw() % (sizeof(forms) / sizeof(*forms))];
	u32 mode;

	do
		mode = draw() % 16;
	while (!(form->modes & M(mode)));
	return form->word | (draw() & form->any) | mode << (form->word >> 24 <= LAST_MOVE ? 16 : 0);
}

/* Gives every register that can change, and the rows of Dst, a known value. */
static void prepare(void)
{
	for (u32 reg = 11; reg <= 14; reg++) {
		ftt_vector_set(0, draw());
		push(TT_OP(CONFIG, reg << 4));
	}
	/* With such a register as its result, an instruction only becomes a template for macros. */
	push(TT_SFPMAD(12, FTT_A, FTT_B, FTT_C));
	ftt_vector_move(0, FTT_A);
	push(TT_SFPROTATE(1, FTT_B));
	push(TT_SFPROTATE(2, FTT_C));
	push(TT_SFPROTATE(3, FTT_A));
	push(TT_SFPROTATE(7, 1));
	for (u32 row = 0; row < 16; row += 2)
		push(MOVE(0x72, HALF_ROWS + row) | row / 2 << 20 | 15 << 16);
}

/* @using has a bit for the flags being in use, and above it one for each level of their stack. */
static void run_random_code(void)
{
	u32 lanes = draw() & (TRACK_INDICES | REVERSE_SWAP), using = 1, depth = 0;

	push(TT_OP(CONFIG, lanes << 8 | LANE_CONFIG << 4 | 1));
	for (u32 i = 0; i < INSTRUCTIONS; i++) {
		u32 word = draw_instruction(), opcode = word >> 24;

		if ((opcode == PUSHC && depth == FLAG_STACK) || (opcode == POPC && !depth) ||
		    (opcode == SETCC && !(using & 1)) ||
		    (opcode == COMPC && (~using & (depth ? 3 : 1))))
			continue;
		if (opcode == SWAP && lanes & TRACK_INDICES)
			word &= ~(0xcc << 4);
		else if (opcode >= LAST_MOVE && lanes & TRACK_INDICES)
			word &= ~(4 << (opcode == LAST_MOVE ? 20 : 4));
		if (opcode == ENCC && word % 16)
			using = (using & ~1) | (word >> 12 & 1);
		using = opcode == PUSHC ? using << 1 | (using & 1) : opcode == POPC ? using >> 1 : using;
		depth += (opcode == PUSHC) - (opcode == POPC);
		push(word);
	}
	push(TT_SFPIADDI(3, 3, 1));
	while (depth--)
		push(TT_OP(POPC, 0));
	ftt_vector_end_if();
	push(TT_OP(CONFIG, LANE_CONFIG << 4 | 1));
	push(TT_OP(CONFIG, 11 << 4 | 1));
}

/* Mixes a register into register 0, and overwrites it. */
static void mix(u32 reg)
{
	push(TT_SFPIADD(0, reg));
	push(TT_SFPSHFT_FROM(reg, 0, -23));
	push(TT_SFPSHFT(0, 9));
	push(TT_SFPOR(0, reg));
}

/* Only a normal number leaves the core as it is. */
static void fold_bits(void)
{
	tt_issue(TT_SFPSHFT_FROM(1, 0, -16));
	tt_issue(TT_SFPXOR(0, 1));
	tt_issue(TT_SFPSETEXP(0, 0, FTT_BIAS));
}

static void hash_everything(void)
{
	for (u32 reg = 1; reg < 8; reg++)
		mix(reg);
	for (u32 row = WORD_ROWS; row < WORD_ROWS + 8; row += 2) {
		ftt_vector_load(1, row);
		mix(1);
	}
	fold_bits();
}

/* The state outlives a kernel, so only its steps can be foretold. */
static void check_generator(void)
{
	enum { NEXT, FIRST, TAPS, TAP };

	push(TT_SFPMOV(FIRST, TT_ZERO) | 8);
	push(TT_SFPMOV(NEXT, TT_ZERO) | 8);
	tt_issue(TT_SFPNOT(TAPS, FIRST));
	for (const u8 *tap = (const u8[]){ 1, 21, 31, 0 }; *tap; tap++) {
		push(TT_SFPSHFT_FROM(TAP, FIRST, -*tap));
		tt_issue(TT_SFPXOR(TAPS, TAP));
	}
	tt_issue(TT_SFPSHFT(TAPS, 31));
	tt_issue(TT_SFPSHFT(FIRST, -1));
	tt_issue(TT_SFPXOR(NEXT, TAPS));
	tt_issue(TT_SFPXOR(NEXT, FIRST));
	tt_issue(TT_SFPSETCC_NONZERO(NEXT));
	ftt_vector_move(NEXT, TT_ONE);
}

FTT_MAP(3)
{
	switch (ftt_map_args->param[0]) {
	case VECTOR_SELECT:
		ftt_vector_less(1, FTT_A, FTT_B);
		ftt_map_param(2, 1);
		ftt_vector_select(FTT_X, 1, FTT_C, 2);
		break;
	case VECTOR_RECIPROCAL:
		ftt_vector_reciprocal();
		break;
	case VECTOR_LOG1P:
		ftt_vector_log1p();
		break;
	case VECTOR_EXP2:
		ftt_vector_exp2();
		break;
	case VECTOR_GENERATOR:
		check_generator();
		break;
	default:
		state = state ?: ftt_map_args->param[1] + ftt_core_index();
		prepare();
		run_random_code();
		hash_everything();
	}
}
