// SPDX-License-Identifier: GPL-2.0-only
/*
 * ATTENTION on TRISC1: a running softmax, in which nothing leaves Dst before a task ends.
 *
 * The scores of a span of live steps form in Dst. Times the plan's scale they are half of a power
 * of two, so that no finite mask overflows. Each row has a peak, the greatest score so far, and a
 * score becomes a weight, 4^(score - peak) / 2, in bf16. The weights move straight to SrcB and
 * multiply the values into the row's result. That result and the total of those rounded weights
 * shrink whenever the peak rises, and at the end the one is divided by the other.
 *
 * A key that is masked has a weight of zero, and the matrix unit takes zero times anything as zero.
 * Queries, and the keys and values that are live, are screened as screen.h describes, with a probe
 * that is zero for the other keys. One bad value makes all of its task's results NaN.
 */
#include <ftt/exact.h>

#include "attention.h"

/* Vector registers. The series of power() takes the last three. */
enum { X, Y, T, PEAK, TOTAL, CUBIC, LINEAR, CONSTANT };

/* Even and odd columns. In the face of statistics they hold the peaks and parts of the totals. */
enum { EVEN = 0, ODD = 2, PEAKS = EVEN, TOTALS = ODD };

/* Address modes, named for where they lead in a product or in a screen. */
enum {
	MODE_NEXT_BLOCK, MODE_RIGHT_FACE, MODE_LOWER_FACES, MODE_THIRD_BLOCK,
	MODE_TO_PROBE = TT_MODE_NEXT_PHASE + 1, MODE_SCREEN,
};

#define PHASES		4
#define SRC_STEP(a, b)	TT_STEP((a) % TT_TILE_ROWS, (b) % TT_TILE_ROWS)
#define CLEAR_SOURCES	TT_STEP(1 << 7, 1 << 7)
#define HAS_SRC_B	0x100		/* a condition of TT_STALLWAIT */

/* As in screen.h. It takes the last block of SrcB, which a task's last rows use too. */
#define PROBE		0x1p-17f
#define PROBE_ROW	(TT_TILE_ROWS - FTT_ATT_BLOCK_ROWS)
#define PROBE_QUAD	6

#define ALL_KEYS	UINT32_MAX
#define HALF_LOG2_E	(FTT_LOG2_E / 2)
/* Above any score of operands that pass the screen, and below infinity. */
#define HUGE_SCORE	0x1p127f
/* An f16 is decoded to this many times its value. */
#define F16_GAIN	0x1p112f
#define F16_EXPONENT_TOP 0x1p97f

#define compact		__attribute__((__noinline__))

struct math {
	struct ftt_attention shape;
	u32 key_tiles, value_tiles;
	u32 used_rows;		/* of a face */
	u32 probed;		/* the keys that the probe in Dst is for */
	u32 spans;		/* finished in this task */
	u32 count;		/* live steps in this span */
	u32 scaled;		/* a bit for each of those whose scores are */
	u32 live[FTT_ATT_MAX_SPAN];
};

#define for_each_quad(row, math) \
	for (u32 row = 0; row < (math)->used_rows; row += FTT_ATT_QUAD_ROWS)

/* Instructions count their rows of Dst from here. */
ftt_inline void select(u32 row)
{
	tt_push(TT_SETC16(TT_THREAD_DST, 0) + row);
}

/* The matrix unit and the vector unit take turns in Dst. */
ftt_inline void settle(void)
{
	tt_issue(TT_STALLWAIT(TT_MATRIX | TT_VECTOR));
}

/* Where SrcB has a row of the left face. Queries and weights lie there as a tile does. */
ftt_inline u32 source_row(u32 row)
{
	return row + (row & TT_FACE_ROWS);
}

/* Records a product: each face of SrcA in turn, with every block of the task's rows. */
ftt_inline void record_product(u32 rows)
{
	static const u8 after_face[] = {
		MODE_RIGHT_FACE, MODE_LOWER_FACES, MODE_RIGHT_FACE, TT_MODE_NEXT_PHASE,
	};
	u32 length = sizeof(after_face) * rows / FTT_ATT_BLOCK_ROWS;

	for (u32 mode = 0; mode < TT_MODE_STAY; mode++)
		tt_push(TT_SETC16(TT_THREAD_DST_MODE(mode), 0));
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_NEXT_BLOCK), TT_STEP(0, 8)));
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_THIRD_BLOCK), TT_STEP(0, 24)));
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(TT_MODE_NEXT_PHASE), CLEAR_SOURCES));
	tt_issue(TT_SETC16(TT_THREAD_DST_MODE(TT_MODE_NEXT_PHASE), TT_PHASE_STEP(1)));
	tt_issue(TT_SETC16(TT_THREAD_SRC_MODE(MODE_TO_PROBE), TT_STEP(0, PROBE_ROW)));
	tt_issue(TT_SETC16(TT_THREAD_DST_MODE(MODE_TO_PROBE), TT_PHASE_STEP(PHASES - 1)));
	tt_push(TT_RECORD(0, length));
	for (u32 face = 0; face < sizeof(after_face); face++) {
		for (u32 end = FTT_ATT_BLOCK_ROWS; end <= rows; end += FTT_ATT_BLOCK_ROWS) {
			u32 mode = end == rows ? after_face[face] :
				   end == TT_FACE_ROWS ? MODE_THIRD_BLOCK : MODE_NEXT_BLOCK;

			tt_push(TT_MVMUL(mode, face % 2 * rows + end - FTT_ATT_BLOCK_ROWS));
		}
	}
	tt_set_mop(PHASES, TT_REPLAY(0, length), TT_REPLAY(0, length), TT_NOP);
}

/* The unpacker transposes each face of keys in its place, so their order in SrcA differs. */
ftt_inline void choose_product(const struct math *math, bool keys)
{
	u32 back = -source_row(math->shape.rows - FTT_ATT_BLOCK_ROWS);

	tt_push(TT_SETC16(TT_THREAD_SRC_MODE(MODE_RIGHT_FACE), SRC_STEP(keys ? 32 : 16, back)));
	tt_push(TT_SETC16(TT_THREAD_SRC_MODE(MODE_LOWER_FACES), SRC_STEP(keys ? 48 : 16, back + 16)));
	tt_push(TT_SETC16(TT_THREAD_SRC_MODE(MODE_SCREEN), TT_STEP(keys ? 8 : 16, 0)));
}

/* Makes the probe's first quad stand for the first 16 keys, and its second for the others. */
static compact void make_probe(struct math *math, u32 live)
{
	math->probed = live;
	settle();
	tt_issue(TT_SFPLOADI_INTEGER(Y, 1));
	tt_issue(TT_SFPSHFT_BY(Y, TT_TWICE_LANE));
	ftt_vector_constant(T, PROBE);
	for (u32 quarter = 0; quarter < FTT_VECTOR_QUARTERS; quarter++) {
		u16 bits = live >> (quarter / 2 * FTT_ATT_FACE_COLUMNS + quarter % 2);

		select(FTT_ATT_DST_PROBE + 2 * quarter);
		tt_push(TT_SFPLOADI_HIGH(X, bits));
		tt_push(TT_SFPLOADI_LOW(X, bits));
		tt_issue(TT_SFPAND(X, Y));
		tt_issue(TT_SFPSTORE(T, 0));
		ftt_vector_if_zero(X);
		tt_issue(TT_SFPSTORE(TT_ZERO, 0));
		ftt_vector_end_if();
	}
	settle();
}

ftt_inline void use_probe(struct math *math, u32 live)
{
	if (live != math->probed)
		make_probe(math, live);
}

/* Keys lie along the columns of SrcA, and values down its rows; either way, 16 in each half. */
ftt_inline void screen_half(bool keys)
{
	if (!keys) {
		tt_issue(TT_MVMUL(MODE_SCREEN, FTT_ATT_DST_SCREEN));
		tt_issue(TT_MVMUL(MODE_SCREEN, FTT_ATT_DST_SCREEN + FTT_ATT_BLOCK_ROWS));
		return;
	}
#pragma GCC unroll 2
	for (u32 face = 0; face < 2; face++) {
		tt_issue(TT_ELWMUL_ROW(MODE_SCREEN, FTT_ATT_DST_SCREEN));
		tt_issue(TT_ELWMUL_ROW(MODE_SCREEN, FTT_ATT_DST_SCREEN + FTT_ATT_BLOCK_ROWS));
	}
}

/* Screens SrcA. This must be followed by TT_SETRWC. */
ftt_inline void screen(bool keys)
{
	tt_issue(TT_SETC16(TT_THREAD_DST, 0));
	tt_issue(TT_MOVD2B(keys ? MODE_TO_PROBE : TT_MODE_STAY, PROBE_ROW, FTT_ATT_DST_PROBE));
	if (!keys)
		tt_issue(TT_MOVD2B(MODE_TO_PROBE, PROBE_ROW + FTT_ATT_QUAD_ROWS, FTT_ATT_DST_PROBE));
	screen_half(keys);
	tt_issue(TT_MOVD2B(TT_MODE_STAY, 0, FTT_ATT_DST_PROBE + FTT_ATT_QUAD_ROWS));
	if (!keys)
		tt_issue(TT_MOVD2B(TT_MODE_STAY, FTT_ATT_QUAD_ROWS,
				   FTT_ATT_DST_PROBE + FTT_ATT_QUAD_ROWS));
	screen_half(keys);
}

/* Screens the @live rows of a row of tiles, and adds their scores to Dst unless @scores is zero. */
static compact void multiply_keys(struct math *math, u32 live, u32 scores)
{
	use_probe(math, live);
	choose_product(math, true);
	for (u32 left = math->key_tiles; left; left--) {
		select(scores);
		if (scores)
			ftt_math();
		else
			tt_issue(TT_STALLWAIT(HAS_SRC_B));
		screen(true);
		tt_issue(TT_SETRWC(TT_RELEASE_A | TT_RELEASE_B));
	}
}

/* Lets TRISC0 write to Dst, and waits until it has. */
static compact void receive(void)
{
	settle();
	tt_issue(TT_SEMPOST(FTT_GRANT_SEMAPHORE));
	tt_issue(TT_SEMWAIT(FTT_LOADED_SEMAPHORE, TT_WHILE_ZERO));
	tt_issue(TT_SEMGET(FTT_LOADED_SEMAPHORE));
}

/* An f16 travels as if it were bf16, as in exact.c. */
ftt_inline void receive_mask(const struct math *math, u32 format)
{
	if (format == FTT_TILE_FP32) {
		receive();
		return;
	}
	settle();
	select(math->shape.mask_at);
	tt_issue(TT_SETC16(TT_THREAD_SRC_A_GIVEN, 1));
	for (u32 row = 0; row < 2U * math->shape.mask_rows; row += FTT_ATT_BLOCK_ROWS)
		tt_push(TT_MOVA2D(0, 0) + TT_MOVE_STEP(row));
	tt_issue(TT_SETRWC(TT_RELEASE_A));
	settle();
	tt_issue(TT_SETC16(TT_THREAD_SRC_A_GIVEN, 0));
}

/*
 * Scales a step's scores and adds its mask. They are capped first, so that minus infinity hides
 * whatever a key holds. In an f16, zero and denormals count as up to 2^-14.
 */
ftt_inline void add_mask(const struct math *math, u32 format, u32 scores)
{
	enum { SCALE = CUBIC, GAIN = LINEAR };
	u32 period = math->shape.mask_period;

	if (period < FTT_ATT_QUAD_ROWS)
		period = FTT_ATT_QUAD_ROWS;
	receive_mask(math, format);
	ftt_vector_set(SCALE, math->shape.scale);
	ftt_vector_set(GAIN, format == FTT_TILE_FP16 ? ftt_float_bits(HALF_LOG2_E / F16_GAIN) :
						       ftt_float_bits(HALF_LOG2_E));
	for (u32 quarter = 0; quarter < FTT_VECTOR_QUARTERS; quarter++) {
		for (u32 first = quarter % 2 * ODD; first < period; first += FTT_ATT_QUAD_ROWS) {
			select(math->shape.mask_at + quarter / 2 * math->shape.mask_rows + first);
			tt_issue(TT_SFPLOAD(Y, 0));
			/* The exponent gets three ones on top, which keeps infinity and NaN. */
			if (format == FTT_TILE_FP16) {
				tt_issue(TT_SFPSHFT_FROM(T, Y, -3));
				ftt_vector_constant(X, F16_EXPONENT_TOP);
				tt_issue(TT_SFPOR(T, X));
				tt_issue(TT_SFPKEEPSGN(Y, T));
			}
			for (u32 row = first; row < math->used_rows; row += period) {
				select(scores + quarter / 2 * math->shape.rows + row);
				tt_issue(TT_SFPLOAD(X, 0));
				tt_issue(TT_SFPMUL(X, X, SCALE));
				ftt_vector_constant(T, HUGE_SCORE);
				tt_issue(TT_SFPSWAP(X, T));
				tt_issue(TT_SFPMAD(X, Y, GAIN, X));
				tt_issue(TT_SFPSTORE(X, 0));
			}
		}
	}
}

/* Gives the keys for which the probe is zero a score of minus infinity. */
ftt_inline void hide_keys(const struct math *math, u32 scores)
{
	settle();
	ftt_vector_constant(T, -__builtin_inff());
	for (u32 quarter = 0; quarter < FTT_VECTOR_QUARTERS; quarter++) {
		select(FTT_ATT_DST_PROBE + 2 * quarter);
		tt_issue(TT_SFPLOAD(X, 0));
		ftt_vector_if_zero(X);
		select(scores + quarter / 2 * math->shape.rows + quarter % 2 * ODD);
		for_each_quad(row, math)
			ftt_vector_store(T, row);
		ftt_vector_end_if();
	}
	settle();
}

ftt_inline void score_step(struct math *math, u32 live, bool biased, u32 format)
{
	u32 scores = math->shape.scores_at + 2 * math->count * math->shape.rows;

	for (u32 row = scores; row < scores + 2 * math->shape.rows; row += TT_FACE_ROWS) {
		select(row);
		tt_push(TT_ZEROACC_FACE(row / TT_FACE_ROWS % (FTT_DST_TILES * 4)));
	}
	multiply_keys(math, live, scores);
	if (biased)
		add_mask(math, format, scores);
	if (live != ALL_KEYS)
		hide_keys(math, scores);
	math->scaled |= biased << math->count;
	math->live[math->count++] = live;
}

/* A cubic that is within 1e-4 of 2^(g - 1) for g from 1 to 2, below 2, and exactly 1 at 1. */
#define SQUARE_TERM	-0x1p-8f

static compact void load_series(void)
{
	ftt_vector_constant(CUBIC, 0x1.3cp-4f);
	ftt_vector_constant(LINEAR, 0x1.e2d2p-2f);
	ftt_vector_constant(CONSTANT, 0x1.d22ep-2f);
}

/*
 * Sets Y to 4^(X - PEAK) / 2, and overwrites X and T. Between 128 and 256 a float's fraction is a
 * fixed-point number, whose upper eight bits here are the result's exponent, and zero at 128.
 */
ftt_inline void power(void)
{
	tt_issue(TT_SFPMAD_MINUS(X, PEAK, TT_ONE, X));
	tt_issue(TT_SFPADDI(X, ftt_float_bits(128 + (FTT_BIAS - 1) / 2) >> 16));
	ftt_vector_constant(T, 128);
	tt_issue(TT_SFPSWAP(T, X));
	tt_issue(TT_SFPSHFT_FROM(Y, X, 8));
	tt_issue(TT_SFPSETEXP(X, Y, FTT_BIAS));
	ftt_vector_constant(T, SQUARE_TERM);
	tt_issue(TT_SFPMAD(T, CUBIC, X, T));
	tt_issue(TT_SFPMAD(T, T, X, LINEAR));
	tt_issue(TT_SFPMAD(T, T, X, CONSTANT));
	tt_issue(TT_SFPKEEPEXP(Y, T));
}

/* Sets Y to how much the sums at @row shrink under the new PEAK: exactly 1 if that is theirs. */
static compact void find_factor(u32 row)
{
	select(row);
	tt_issue(TT_SFPLOAD(X, PEAKS));
	power();
	tt_issue(TT_SFPMAD(Y, Y, TT_ONE, Y));
}

/* Multiplies a quad of sums by Y. Their peaks must be stored again afterwards. */
static compact void scale_sums(const struct math *math, u32 row)
{
	for (u32 left = 1 + 2 * math->value_tiles; left; left--, row += math->shape.rows) {
		select(row);
		tt_issue(TT_SFPLOAD(X, EVEN));
		tt_issue(TT_SFPLOAD(T, ODD));
		tt_issue(TT_SFPMUL(X, X, Y));
		tt_issue(TT_SFPMUL(T, T, Y));
		tt_issue(TT_SFPSTORE(X, EVEN));
		tt_issue(TT_SFPSTORE(T, ODD));
	}
}

/* Combines all lanes of each row of PEAK, by an instruction that brings X into PEAK. */
static compact void combine_lanes(u32 instruction)
{
	for (u32 distance = 1; distance < FTT_VECTOR_COLUMNS; distance *= 2) {
		tt_issue(TT_SFPROTATE(X, PEAK));
		for (u32 i = 1; i < distance; i++)
			tt_issue(TT_SFPROTATE(X, X));
		tt_push(instruction);
		tt_issue(TT_SFPNOP);
	}
}

/* Raises PEAK to a quad's scores, and scales those that add_mask() has not. */
ftt_inline void find_peaks(const struct math *math, u32 row)
{
	ftt_vector_set(T, math->shape.scale);
	for (u32 face = 0; face < 2 * math->count; face++, row += math->shape.rows) {
		select(row);
		tt_issue(TT_SFPLOAD(X, EVEN));
		tt_issue(TT_SFPLOAD(Y, ODD));
		if (!(math->scaled >> face / 2 & 1)) {
			tt_issue(TT_SFPMUL(X, X, T));
			tt_issue(TT_SFPMUL(Y, Y, T));
			tt_issue(TT_SFPSTORE(X, EVEN));
			tt_issue(TT_SFPSTORE(Y, ODD));
		}
		tt_issue(TT_SFPSWAP(X, PEAK));
		tt_issue(TT_SFPSWAP(Y, PEAK));
	}
	combine_lanes(TT_SFPSWAP(X, PEAK));
}

ftt_inline void weigh(u32 columns)
{
	tt_issue(TT_SFPLOAD(X, columns));
	power();
	tt_issue(TT_SFPROUND_BF16(Y, Y));
	tt_issue(TT_SFPMAD(TOTAL, Y, TT_ONE, TOTAL));
	tt_issue(TT_SFPSTORE(Y, columns));
}

/* Turns the span's scores into weights. */
ftt_inline void softmax(const struct math *math)
{
	settle();
	load_series();
	for_each_quad(row, math) {
		u32 sums = FTT_ATT_DST_SUMS + row, scores = math->shape.scores_at + row;

		select(sums);
		tt_issue(TT_SFPLOAD(PEAK, PEAKS));
		find_peaks(math, scores);
		if (math->spans) {
			find_factor(sums);
			scale_sums(math, sums);
		}
		select(sums);
		tt_issue(TT_SFPSTORE(PEAK, PEAKS));
		tt_issue(TT_SFPLOAD(TOTAL, TOTALS));
		for (u32 left = 2 * math->count; left; left--, scores += math->shape.rows) {
			select(scores);
			weigh(EVEN);
			weigh(ODD);
		}
		select(sums);
		tt_issue(TT_SFPSTORE(TOTAL, TOTALS));
	}
	settle();
}

ftt_inline void multiply_values(struct math *math)
{
	const u32 rows = math->shape.rows;

	choose_product(math, false);
	tt_issue(TT_STALLWAIT(HAS_SRC_B));
	for (u32 step = 0; step < math->count; step++) {
		use_probe(math, math->live[step]);
		for (u32 tile = 0; tile < math->value_tiles; tile++) {
			select(math->shape.scores_at + 2 * step * rows);
			/* The weights stay in SrcB, except where the probe goes. */
			for (u32 row = tile ? PROBE_QUAD * FTT_ATT_QUAD_ROWS : 0; row < math->used_rows;
			     row += FTT_ATT_QUAD_ROWS) {
				u32 move = TT_MOVD2B(TT_MODE_STAY, source_row(row), row);

				tt_push(move);
				tt_push(move + TT_MOVD2B(0, TT_FACE_ROWS, rows) - TT_MOVD2B(0, 0, 0));
			}
			select(FTT_ATT_DST_SUMS + (1 + 2 * tile) * rows);
			ftt_math();
			screen(false);
			ftt_release_a();
		}
		ftt_throttle(rows / FTT_ATT_BLOCK_ROWS);
	}
	tt_issue(TT_SETRWC(TT_RELEASE_B));
}

ftt_inline void open_task(struct math *math, const struct task *task)
{
	u32 used = 0;

	ftt_dst_acquire();
	settle();
	for (u32 row = FTT_ATT_DST_SCREEN; row < FTT_ATT_DST_PROBE; row += ODD) {
		select(row);
		tt_issue(TT_SFPSTORE(TT_ONE, 0));
	}
	ftt_vector_constant(PEAK, -__FLT_MAX__);
	for_each_quad(row, math) {
		u32 at = FTT_ATT_DST_SUMS + row;

		select(at);
		tt_issue(TT_SFPSTORE(PEAK, PEAKS));
		tt_issue(TT_SFPSTORE(TT_ZERO, TOTALS));
		for (u32 left = 2 * math->value_tiles; left; left--) {
			select(at += math->shape.rows);
			tt_issue(TT_SFPSTORE(TT_ZERO, EVEN));
			tt_issue(TT_SFPSTORE(TT_ZERO, ODD));
		}
	}
	settle();
	math->spans = 0;
	for (u32 head = 0; head < task->heads; head++)
		used |= low_bits(task->queries) << head * math->shape.queries;
	multiply_keys(math, used, 0);
}

/* Makes every total infinite, unless all of the screens' sums are still one. */
ftt_inline void judge(const struct math *math)
{
	settle();
	ftt_vector_constant(X, 0);
	for (u32 row = FTT_ATT_DST_SCREEN; row < FTT_ATT_DST_PROBE; row += ODD) {
		select(row);
		tt_issue(TT_SFPLOAD(Y, 0));
		tt_issue(TT_SFPMAD_MINUS(Y, TT_ONE, TT_ONE, Y));
		tt_issue(TT_SFPMAD(X, Y, Y, X));
	}
	/* Each of the first four registers then has one of X's rows in all of its own. */
	tt_issue(TT_SFPMOV(Y, X));
	tt_issue(TT_SFPMOV(T, X));
	tt_issue(TT_SFPMOV(PEAK, X));
	tt_issue(TT_SFPTRANSP);
	tt_issue(TT_SFPMAD(X, Y, TT_ONE, X));
	tt_issue(TT_SFPMAD(T, PEAK, TT_ONE, T));
	tt_issue(TT_SFPMAD(X, T, TT_ONE, X));
	ftt_vector_constant(T, HUGE_SCORE);
	tt_issue(TT_SFPMUL(X, X, T));
	for_each_quad(row, math) {
		select(FTT_ATT_DST_SUMS + row);
		tt_issue(TT_SFPLOAD(TOTAL, TOTALS));
		tt_issue(TT_SFPMAD(TOTAL, X, T, TOTAL));
		tt_issue(TT_SFPSTORE(TOTAL, TOTALS));
	}
}

/* Adds some faces of another core's sums to this one's. The peaks change with the last. */
ftt_inline void merge_faces(const struct math *math, u32 merged, u32 faces)
{
	enum { OWN = TOTAL, THEIRS = Y };
	const u32 rows = math->shape.rows, other = math->shape.mask_at - FTT_ATT_DST_SUMS;
	const u32 distance = other - (merged ? merged - 1 : 0) * rows;

	receive();
	for_each_quad(row, math) {
		u32 sums = FTT_ATT_DST_SUMS + row, at = sums + (merged ? merged * rows : TOTALS);

		select(sums);
		tt_issue(TT_SFPLOAD(PEAK, PEAKS));
		ftt_vector_load(X, other + PEAKS);
		tt_issue(TT_SFPSWAP(X, PEAK));
		find_factor(sums);
		tt_issue(TT_SFPMOV(OWN, Y));
		find_factor(sums + other);
		for (u32 left = 2 * faces - !merged; left; left--) {
			select(at);
			tt_issue(TT_SFPLOAD(X, 0));
			tt_issue(TT_SFPMUL(X, X, OWN));
			ftt_vector_load(T, distance);
			tt_issue(TT_SFPMAD(X, T, THEIRS, X));
			tt_issue(TT_SFPSTORE(X, 0));
			at += at & ODD ? rows - ODD : ODD;
		}
		select(sums);
		if (merged + faces > 2 * math->value_tiles)
			tt_issue(TT_SFPSTORE(PEAK, PEAKS));
	}
}

ftt_inline void merge(const struct ftt_op_plan *op, const struct math *math)
{
	load_series();
	for (u32 merged = 0, faces; (faces = faces_to_merge(op, merged)); merged += faces)
		merge_faces(math, merged, faces);
}

/* A total is at least a half, or zero if all keys are masked; then the sums are zero too. */
ftt_inline void divide(const struct math *math)
{
	for_each_quad(row, math) {
		select(FTT_ATT_DST_SUMS + row);
		tt_issue(TT_SFPLOAD(PEAK, TOTALS));
		combine_lanes(TT_SFPMAD(PEAK, X, TT_ONE, PEAK));
		/* Zero times a total or a peak that is not finite is NaN. */
		tt_issue(TT_SFPLOAD(TOTAL, PEAKS));
		tt_issue(TT_SFPMUL(TOTAL, TOTAL, TT_ZERO));
		tt_issue(TT_SFPMAD(TOTAL, PEAK, TT_ZERO, TOTAL));
		ftt_vector_constant(X, 0.25f);
		tt_issue(TT_SFPSWAP(PEAK, X));
		ftt_vector_reciprocal();
		tt_issue(TT_SFPMAD(Y, X, TT_ONE, TOTAL));
		scale_sums(math, FTT_ATT_DST_SUMS + row);
	}
}

static compact void begin_block(void)
{
	ftt_block_begin();
}

void attention_math(const struct ftt_op_plan *op, const struct part *part)
{
	volatile struct ftt_attention *shared = attention_of(op);
	struct ftt_cb steps = ftt_cb_open(FTT_ATT_CB_STEPS);
	struct math math;

	math.shape = *attention_of(op);
	math.key_tiles = tiles_for(op->tiles.k);
	math.value_tiles = tiles_for(op->tiles.n);
	math.used_rows = math.shape.quads * FTT_ATT_QUAD_ROWS;
	math.probed = 0;
	math.count = 0;
	math.scaled = 0;
	ftt_math_init(1);
	tt_configure(TT_CFG_ALU, TT_ALU(TT_FORMAT_TF32, part->j ? FTT_TILE_FP32 :
					op->format[FTT_ATT_CB_OUT]), 0);
	tt_issue(TT_SEMINIT(FTT_GRANT_SEMAPHORE, 1));
	tt_issue(TT_SEMINIT(FTT_LOADED_SEMAPHORE, 1));
	record_product(math.shape.rows);

	for_each_task(tasks, op, part) {
		struct task task;

		find_task(op, tasks.number, &task);
		begin_block();
		open_task(&math, &task);
		for_each_step(n, op, part) {
			const volatile struct ftt_attention_step *step = (void *)ftt_cb_advance(&steps);
			u32 live, biased;

			begin_block();
			live = step->live;
			biased = step->biased;
			ftt_fence();
			shared->steps_computed = steps.count;
			if (live)
				score_step(&math, live, biased, op->format[FTT_ATT_CB_STEPS]);
			if (math.count == math.shape.span ||
			    (math.count && n + op->tiles.parts_n >= op->tiles.kt)) {
				softmax(&math);
				multiply_values(&math);
				math.spans++;
				math.count = 0;
				math.scaled = 0;
			}
		}
		judge(&math);
		begin_block();
		if (!part->j) {
			for (u32 others = op->tiles.parts_n - 1; others; others--)
				merge(op, &math);
			divide(&math);
		}
		ftt_dst_commit(&(struct ftt_dst){});
	}
}
