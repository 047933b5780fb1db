// SPDX-License-Identifier: MIT
/* Sets up the unpackers, the matrix unit and the packer. */
#include <ftt/compute.h>

#define FACE_DATUMS	256
#define FACES		4
#define PHASES		4

#define TRANSPOSE	(1 << 8)

#define PACK_ROWS	4
#define PACK_REWIND	(1 << 5)

#define CLEAR_BOTH	TT_STEP(1 << 7, 1 << 7)

void ftt_unpack_format(u32 source, u32 format)
{
	tt_configure(TT_CFG_UNPACK(source, TT_UNPACK_TILE), TT_UNPACK_TILE_OF(format),
		     TT_UNPACKER(source));
	tt_configure(TT_CFG_UNPACK(source, TT_UNPACK_FORMAT), TT_THROTTLE_X4 | format, 0);
}

void ftt_unpack_init(u32 format_a)
{
	for (u32 source = TT_SRC_A; source <= TT_SRC_B; source++) {
		ftt_unpack_format(source, source == TT_SRC_A ? format_a : FTT_TILE_BF16);
		tt_configure(TT_CFG_UNPACK(source, TT_UNPACK_DIMS), FACES << 16 | 1, 0);
		tt_configure(TT_CFG_UNPACK(source, TT_UNPACK_PLAIN), 1, 0);
	}
	tt_configure(TT_CFG_SRC_A_START, TT_SRC_A_ROW_0, 0);
	tt_configure(TT_CFG_SRC_A_X_DIM, FACE_DATUMS, 0);
	tt_issue(TT_SETC16(TT_THREAD_SRC_A_SET, TT_ROW_FROM_ADDRESS));
	tt_issue(TT_SETC16(TT_THREAD_CONTEXT, 0));
	tt_issue(TT_SETADCXY(TT_ADC_UNPACKERS));
	tt_issue(TT_SETADCZW(TT_ADC_UNPACKERS));
	tt_issue(TT_SETADCXX(TT_ADC_UNPACKERS, FACES * FACE_DATUMS - 1));
}

void ftt_unpack_transpose(u32 format_a, bool transpose)
{
	tt_configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_FORMAT),
		     (transpose ? TRANSPOSE : 0) | TT_THROTTLE_X4 | format_a, TT_UNPACKER(TT_SRC_A));
}

struct ftt_dst ftt_math_init(u32 halves)
{
	tt_configure(TT_CFG_ALU, TT_ALU(0, FTT_TILE_BF16), 0);
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(TT_MODE_STAY), 0));
	tt_issue(TT_SETC16(TT_THREAD_DST_MODE(TT_MODE_STAY), 0));
	tt_issue(TT_SETRWC(0));
	tt_issue(TT_ZEROACC_ALL);
	tt_issue(TT_SFPENCC_ON);
	tt_issue(TT_STALLWAIT(TT_MATRIX));
	tt_push(TT_SEMINIT(FTT_DST_SEMAPHORE, halves));
	return (struct ftt_dst){ .toggle = halves - 1 };
}

/* One instruction of a phase: its address mode and its row of Dst. */
struct step {
	u8 mode, dst;
};

/* One fidelity phase: how modes 0 to 3 move through SrcA and SrcB, and the steps. */
struct phase {
	u16 modes[4];
	u32 length;
	struct step steps[16];
};

/* No block of Dst is read again within four instructions of being written. */
static const struct phase matmul = {
	{ TT_STEP(0, 8), TT_STEP(0, 24), TT_STEP(16, 24), TT_STEP(16, 40) }, 16, {
		{ 0, 0 }, { 1, 8 }, { 0, 32 }, { 2, 40 },
		{ 0, 16 }, { 1, 24 }, { 0, 48 }, { 3, 56 },
		{ 0, 0 }, { 1, 8 }, { 0, 32 }, { 2, 40 },
		{ 0, 16 }, { 1, 24 }, { 0, 48 }, { TT_MODE_NEXT_PHASE, 56 },
	}
};

static const struct phase thin_matmul = {
	{ TT_STEP(16, 0), TT_STEP(16, 16) }, 4,
	{ { 0, 0 }, { 1, 16 }, { 0, 0 }, { TT_MODE_NEXT_PHASE, 16 } }
};

static const struct phase elementwise = {
	{ TT_STEP(8, 8) }, 8, {
		{ 0, 0 }, { 0, 8 }, { 0, 16 }, { 0, 24 },
		{ 0, 32 }, { 0, 40 }, { 0, 48 }, { TT_MODE_NEXT_PHASE, 56 },
	}
};

/* The left faces take SrcB's row 0, and the right faces its row 16. */
static const struct phase by_row = {
	{ TT_STEP(8, 0), TT_STEP(8, 16), TT_STEP(8, 48) }, 8, {
		{ 0, 0 }, { 1, 8 }, { 0, 16 }, { 2, 24 },
		{ 0, 32 }, { 1, 40 }, { 0, 48 }, { TT_MODE_NEXT_PHASE, 56 },
	}
};

static const struct phase thin_elementwise = {
	{ TT_STEP(16, 16) }, 2, { { 0, 0 }, { TT_MODE_NEXT_PHASE, 16 } }
};

static const struct {
	const struct phase *phase[2];	/* whole and thin */
	u32 instruction;
	u8 phases, phase_step, release;
} operations[] = {
	[FTT_MATH_ADD] = { { &elementwise, &thin_elementwise }, TT_ELWADD(0, 0), 1, 0,
			   TT_RELEASE_A | TT_RELEASE_B },
	[FTT_MATH_MUL] = { { &elementwise, &thin_elementwise }, TT_ELWMUL(0, 0), PHASES, 1,
			   TT_RELEASE_A | TT_RELEASE_B },
	[FTT_MATH_MUL_ROW] = { { &by_row, &thin_elementwise }, TT_ELWMUL_ROW(0, 0), PHASES, 1,
			       TT_RELEASE_A | TT_RELEASE_B },
	[FTT_MATH_MATMUL] = { { &matmul, &thin_matmul }, TT_MVMUL(0, 0), PHASES, 1, TT_RELEASE_B },
	/* The odd phases multiply SrcA's low bits, and Bfp4_b has none. */
	[FTT_MATH_MATMUL_BFP4] = { { &matmul, &thin_matmul }, TT_MVMUL(0, 0), PHASES / 2, 2,
				   TT_RELEASE_B },
	/* The last two multiply SrcB's eighth bit. */
	[FTT_MATH_MATMUL_SHORT_B] = { { &matmul, &thin_matmul }, TT_MVMUL(0, 0), PHASES / 2, 1,
				      TT_RELEASE_B },
};

/* Records one phase, and returns its last instruction. */
static u32 record(enum ftt_math_op math, const struct phase *phase)
{
	u32 instruction = operations[math].instruction, word = 0;

	for (u32 mode = 0; mode < TT_MODE_NEXT_PHASE; mode++) {
		tt_push(TT_SETC16(TT_THREAD_SRC_MODE(mode), phase->modes[mode]));
		tt_push(TT_SETC16(TT_THREAD_DST_MODE(mode), 0));
	}
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(TT_MODE_NEXT_PHASE), CLEAR_BOTH));
	tt_push(TT_SETC16(TT_THREAD_DST_MODE(TT_MODE_NEXT_PHASE),
			  TT_PHASE_STEP(operations[math].phase_step)));
	tt_push(TT_RECORD(0, phase->length));
	/* Every matrix instruction has its mode and its row in the same bits. */
	for (u32 i = 0; i < phase->length; i++) {
		word = instruction | (TT_MVMUL(phase->steps[i].mode, phase->steps[i].dst) ^
				      TT_MVMUL(0, 0));
		tt_push(word);
	}
	return word;
}

void ftt_math_select(enum ftt_math_op math, bool thin)
{
	const struct phase *phase = operations[math].phase[thin];
	u32 replay = TT_REPLAY(0, phase->length);

	record(math, phase);
	tt_set_mop(operations[math].phases, replay, replay, TT_SETRWC(operations[math].release));
}

u32 ftt_math_select_split(enum ftt_math_op math, bool thin)
{
	const struct phase *phase = operations[math].phase[thin];
	u32 last = record(math, phase);

	tt_set_mop(operations[math].phases, TT_REPLAY(0, phase->length),
		   TT_REPLAY(0, phase->length - 1), TT_NOP);
	return last;
}

struct ftt_dst ftt_pack_init(u32 halves)
{
	tt_configure(TT_CFG_PACK_STRIDES, FTT_TILE_DIM << 16, TT_PACKER);
	tt_configure(TT_CFG_PACK_READ, 1, 0);
	tt_configure(TT_CFG_PACK_EDGE, UINT16_MAX, 0);
	tt_configure(TT_CFG_PACK_COUNTERS, TT_FACE_ROWS << 8, 0);
	tt_configure(TT_CFG_PACK_FORMAT, TT_PACK_FORMAT(FTT_TILE_BF16, FTT_TILE_BF16), 0);
	tt_issue(TT_SETC16(TT_THREAD_PACK_MODE(0), PACK_ROWS));
	tt_issue(TT_SETC16(TT_THREAD_PACK_MODE(1), PACK_REWIND));
	tt_issue(TT_SETADCXY(TT_ADC_PACKER));
	tt_issue(TT_SETADCZW(TT_ADC_PACKER));
	tt_issue(TT_SETADCXX(TT_ADC_PACKER, TT_FACE_ROWS - 1));
	tt_set_mop(TT_TILE_ROWS / PACK_ROWS, TT_PACR(0, 0), TT_PACR(1, 1), TT_NOP);
	return (struct ftt_dst){ .toggle = halves - 1 };
}
