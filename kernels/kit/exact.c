// SPDX-License-Identifier: MIT
/*
 * Converts between the tile formats and fp32 in Dst.
 *
 * Only fp32 can be unpacked straight into Dst. The other formats go through SrcA, from where
 * MOVA2D copies bits. The coprocessor's own fp16 has no NaN, infinity or denormals, so IEEE's
 * travels as if it were bf16, and the vector unit decodes it.
 *
 * On the way out the vector unit rounds, and the packer only copies.
 */
#include <ftt/exact.h>

/* Vector instructions need constants folded. A kernel that uses none still builds with -O0. */
#ifdef __OPTIMIZE__

#define TILE_DATUMS	(FTT_TILE_DIM * FTT_TILE_DIM)
#define MOVED_ROWS	8
#define PACKED_ROWS	4
#define THIN_PLACES(rows) ((((rows) - 1) & FTT_PLACE_ROWS) | FTT_PLACE_QUARTERS)

#define FP16_SMALLEST_NORMAL	0x1p-14f
/* What fp16's infinity and its quiet NaN would be worth if they were numbers. */
#define FP16_INFINITY		0x1p16f
#define FP16_NAN		0x1.8p16f

enum { X, T, U, V };

static bool is_block(u32 format)
{
	return format == FTT_TILE_BFP8 || format == FTT_TILE_BFP4;
}

static bool is_thin(const struct ftt_exact *exact)
{
	return exact->places < 2 * TT_FACE_ROWS;
}

/* Adds just under half of the last place that is kept, or a whole half if that place is odd. */
ftt_inline void encode_bf16(void)
{
	tt_issue(TT_SFPLOADI_INTEGER(U, INT16_MAX));
	tt_issue(TT_SFPSHFT_FROM(T, X, 15));
	tt_issue(TT_SFPSHFT(T, -31));
	tt_issue(TT_SFPIADD(T, U));
	tt_issue(TT_SFPIADD(X, T));
}

#define ENCODE_BF16_LENGTH	5

/*
 * Adding a power of two that is 2^13 times as large rounds the magnitude to fp16's precision, and
 * leaves its significand in the sum's low bits. Adding that to the exponent carries as it should.
 */
ftt_inline void encode_fp16(void)
{
	tt_issue(TT_SFPSETSGN(T, X, 0));
	ftt_vector_constant(U, __builtin_inff());
	ftt_vector_if_less(U, T);
	ftt_vector_constant(T, FP16_NAN);
	ftt_vector_else();
	ftt_vector_constant(U, FP16_INFINITY);
	ftt_vector_sort(T, U);
	ftt_vector_end_if();

	ftt_vector_constant(U, FP16_SMALLEST_NORMAL);
	tt_issue(TT_SFPCLEARMAN(V, T));
	ftt_vector_sort(U, V);
	tt_issue(TT_SFPADDEXP(V, V, FTT_FP16_DROPPED_BITS));
	tt_issue(TT_SFPMAD(T, T, TT_ONE, V));
	/* Six bits of the exponent remain after the shift, so fp16's bias is needed modulo 64. */
	tt_issue(TT_SFPADDEXP(T, T, (FTT_FP16_BIAS - 1 - FTT_BIAS - FTT_FP16_DROPPED_BITS) & 63));
	tt_issue(TT_SFPSHFT_FROM(U, T, 16));
	tt_issue(TT_SFPSHFT(T, 16 - FTT_FP16_DROPPED_BITS));
	tt_issue(TT_SFPIADD(T, U));
	tt_issue(TT_SFPKEEPSGN(X, T));
}

#define ENCODE_FP16_LENGTH	20

ftt_inline void decode_fp16(void)
{
	tt_issue(TT_SFPSHFT_FROM(T, X, 1));
	tt_issue(TT_SFPSHFT(T, FTT_FP16_DROPPED_BITS - 17));
	tt_issue(TT_SFPADDEXP(T, T, FTT_BIAS - FTT_FP16_BIAS));

	ftt_vector_constant(U, FP16_INFINITY);
	ftt_vector_if_less(T, U);
	ftt_vector_else();
	tt_issue(TT_SFPSETEXP(T, T, 2 * FTT_BIAS + 1));
	ftt_vector_end_if();

	/* A denormal has been given a hidden one, and half the scale that it should have. */
	ftt_vector_constant(U, FP16_SMALLEST_NORMAL);
	ftt_vector_if_less(T, U);
	tt_issue(TT_SFPADDEXP(T, T, 1));
	tt_issue(TT_SFPMAD_MINUS(T, U, TT_ONE, T));
	ftt_vector_end_if();
	tt_issue(TT_SFPKEEPSGN(X, T));
}

/* The format in which the packer sees Dst. */
static u32 packed_from(u32 format)
{
	return format == FTT_TILE_BF16 || format == FTT_TILE_FP16 ? TT_FORMAT_INT16 : FTT_TILE_FP32;
}

static void open_math(struct ftt_exact *exact)
{
	u32 format = exact->format;

	ftt_math_init(2);
	tt_configure(TT_CFG_ALU, TT_ALU(TT_FORMAT_TF32, packed_from(format)), 0);
	tt_configure(TT_CFG_ZEROS, TT_KEEP_DENORMALS, 0);
	tt_issue(TT_SETC16(TT_THREAD_SRC_A_GIVEN, 1));
	ftt_dst_select(0, 0);
	tt_issue(TT_SEMINIT(FTT_GRANT_SEMAPHORE, 1));
	tt_issue(TT_SEMINIT(FTT_LOADED_SEMAPHORE, 1));

	exact->store = TT_SFPSTORE_RAW(X, 0);
	if (format == FTT_TILE_BF16) {
		exact->round = TT_REPLAY(0, ENCODE_BF16_LENGTH);
		tt_issue(TT_RECORD(0, ENCODE_BF16_LENGTH));
		encode_bf16();
	} else if (format == FTT_TILE_FP16) {
		exact->round = TT_REPLAY(0, ENCODE_FP16_LENGTH);
		tt_issue(TT_RECORD(0, ENCODE_FP16_LENGTH));
		encode_fp16();
	} else {
		exact->round = TT_SFPNOP;
		exact->store = TT_SFPSTORE(X, 0);
	}
}

static void open_packer(const struct ftt_exact *exact)
{
	u32 format = exact->format, from = packed_from(format);

	ftt_pack_init(2);
	/* A thin tile ends with its rows of the second face. */
	if (is_thin(exact))
		tt_set_mop(exact->places / PACKED_ROWS + 1, TT_PACR(0, 0),
			   TT_PACR(1, 1), TT_NOP);
	tt_configure(TT_CFG_PACK_FORMAT, TT_PACK_FORMAT(from, from == FTT_TILE_FP32 ? format : from), 0);
	if (from == FTT_TILE_FP32)
		tt_configure(TT_CFG_PACK_STRIDES, TT_FACE_ROWS * sizeof(float) << 16, 0);
	if (is_block(format))
		tt_configure(TT_CFG_PACK_SECTIONS, TT_TILE_ROWS / 16 << 16, 0);
}

void ftt_exact_open(struct ftt_exact *exact, u32 format, u32 rows)
{
	exact->format = format;
	exact->places = THIN_PLACES(rows <= MOVED_ROWS && !is_block(format) ? rows : 64);
	if (FTT_PROCESSOR == FTT_TRISC0) {
		exact->unpacking = FTT_TILE_BF16;
		ftt_unpack_init(FTT_TILE_BF16);
		if (is_thin(exact))
			ftt_unpack_thin(TT_SRC_A);
	} else if (FTT_PROCESSOR == FTT_TRISC1) {
		open_math(exact);
	} else {
		open_packer(exact);
	}
}

static void set_unpacker(u32 format)
{
	bool to_dst = format == FTT_TILE_FP32;

	tt_configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_TILE), TT_UNPACK_TILE_OF(format),
		     TT_UNPACKER(TT_SRC_A));
	tt_configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_FORMAT), TT_THROTTLE_X4 | format, 0);
	tt_configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_PLAIN), to_dst ? TT_UNPACK_TO_DST | 1 : 1, 0);
	tt_configure(TT_CFG_SRC_A_START, TT_SRC_A_ROW_0, 0);
	tt_push(TT_SETC16(TT_THREAD_SRC_A_SET, to_dst ? 0 : TT_ROW_FROM_ADDRESS));
}

void ftt_exact_expect(struct ftt_exact *exact, u32 format)
{
	if (format == FTT_TILE_FP16)
		format = FTT_TILE_BF16;
	if (format != exact->unpacking)
		set_unpacker(format);
	exact->unpacking = format;
}

static void unpack(struct ftt_exact *exact, u32 format, u32 address, u32 tile)
{
	if (format != exact->unpacking)
		ftt_exact_expect(exact, format);
	if (format != FTT_TILE_FP32) {
		ftt_unpack(TT_SRC_A, address);
		return;
	}
	tt_configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_ADDRESS), ftt_tile_address(address), 0);
	tt_configure(TT_CFG_SRC_A_START, TT_SRC_A_ROW_0 + tile * TILE_DATUMS, 0);
	tt_issue(TT_SEMWAIT(FTT_GRANT_SEMAPHORE, TT_WHILE_ZERO));
	tt_issue(TT_SEMGET(FTT_GRANT_SEMAPHORE));
	tt_issue(TT_UNPACR_TO_DST);
	tt_issue(TT_STALLWAIT(TT_UNPACKER(TT_SRC_A)));
	tt_issue(TT_SEMPOST(FTT_LOADED_SEMAPHORE));
}

static void receive(const struct ftt_exact *exact, u32 format, u32 tile)
{
	u32 first = tile * TT_TILE_ROWS, places = exact->places;

	tt_issue(TT_STALLWAIT(TT_VECTOR));
	if (format == FTT_TILE_FP32) {
		tt_issue(TT_SEMPOST(FTT_GRANT_SEMAPHORE));
		tt_issue(TT_SEMWAIT(FTT_LOADED_SEMAPHORE, TT_WHILE_ZERO));
		tt_issue(TT_SEMGET(FTT_LOADED_SEMAPHORE));
		return;
	}
	if (is_thin(exact)) {
		tt_push(TT_MOVA2D(first, 0));
		tt_push(TT_MOVA2D(first, 0) + TT_MOVE_STEP(TT_FACE_ROWS));
	} else {
#pragma GCC unroll 8
		for (u32 row = 0; row < TT_TILE_ROWS; row += MOVED_ROWS)
			tt_push(TT_MOVA2D(first, 0) + TT_MOVE_STEP(row));
	}
	tt_issue(TT_SETRWC(TT_RELEASE_A));
	tt_issue(TT_STALLWAIT(TT_MATRIX));
	if (format != FTT_TILE_FP16)
		return;
	ftt_for_each_place(place, places) {
		ftt_vector_load(X, first + place);
		decode_fp16();
		ftt_vector_store(X, first + place);
	}
}

void ftt_exact_load(struct ftt_exact *exact, u32 format, u32 address, u32 tile)
{
	if (FTT_PROCESSOR == FTT_TRISC0)
		unpack(exact, format, address, tile);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		receive(exact, format, tile);
}

void ftt_exact_spread_row(const struct ftt_exact *exact, u32 tile)
{
	u32 first = tile * TT_TILE_ROWS, rows = exact->places & FTT_PLACE_ROWS;

	ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
		ftt_vector_load(X, first + quarter);
		ftt_vector_move(T, X);
		ftt_vector_move(U, X);
		ftt_vector_move(V, X);
		tt_issue(TT_SFPTRANSP);
		ftt_for_each_place(row, rows)
			ftt_vector_store(X, first + quarter + row);
	}
}

void ftt_exact_spread_column(const struct ftt_exact *exact, u32 tile)
{
	u32 first = tile * TT_TILE_ROWS, rows = exact->places & FTT_PLACE_ROWS;

	tt_issue(TT_SFPLOADI_INTEGER(T, TT_FACE_ROWS - 1));
	tt_issue(TT_SFPAND(T, TT_TWICE_LANE));
	ftt_for_each_place(row, rows) {
		ftt_vector_load(X, first + row);
		tt_issue(TT_SFPSETCC_NONZERO(T));
		for (u32 i = 1; i < FTT_VECTOR_COLUMNS; i++)
			ftt_vector_slow(TT_SFPROTATE(X, X));
		ftt_vector_end_if();
		ftt_for_each_place(quarter, FTT_PLACE_QUARTERS)
			ftt_vector_store(X, first + quarter + row);
	}
}

/*
 * A block is a row of Dst. Its largest value, once rounded, is brought between 2 and 4, where
 * adding a constant rounds every value to the format's last place. If that largest is infinite or
 * NaN, the block becomes NaN.
 */
void ftt_exact_round_blocks(const struct ftt_exact *exact, u32 tile)
{
	enum { POWER, SCRATCH, SCALE, EVEN, ODD, HALF_UNIT, ROUNDER, HALF };
	u32 bits = exact->format == FTT_TILE_BFP8 ? 7 : 3;

	if (!is_block(exact->format))
		return;
	ftt_vector_set(HALF_UNIT, 1 << (FTT_FRACTION_BITS - bits));
	ftt_vector_set(ROUNDER, ftt_float_bits(0x1.8p25f) - (bits << FTT_FRACTION_BITS));
	ftt_vector_constant(HALF, 0.5f);
	for (u32 place = tile * TT_TILE_ROWS; place < (tile + 1) * TT_TILE_ROWS; place += 4) {
		ftt_vector_load(EVEN, place);
		ftt_vector_load(ODD, place + 2);
		ftt_vector_abs(POWER, EVEN);
		ftt_vector_abs(SCRATCH, ODD);
		ftt_vector_sort(SCRATCH, POWER);
		ftt_vector_constant(SCRATCH, __FLT_MIN__);
		ftt_vector_sort(SCRATCH, POWER);
		ftt_vector_row_max(POWER);
		tt_issue(TT_SFPIADD(POWER, HALF_UNIT));
		tt_issue(TT_SFPCLEARMAN(POWER, POWER));
		tt_issue(TT_SFPMOV(SCALE, POWER));
		ftt_vector_constant(SCRATCH, __builtin_inff());
		tt_issue(TT_SFPISUB(SCALE, SCRATCH));

		tt_issue(TT_SFPMAD(EVEN, EVEN, SCALE, ROUNDER));
		tt_issue(TT_SFPMAD(ODD, ODD, SCALE, ROUNDER));
		tt_issue(TT_SFPMAD_MINUS(EVEN, ROUNDER, TT_ONE, EVEN));
		tt_issue(TT_SFPMAD_MINUS(ODD, ROUNDER, TT_ONE, ODD));
		tt_issue(TT_SFPMUL(EVEN, EVEN, HALF));
		tt_issue(TT_SFPMUL(ODD, ODD, HALF));
		tt_issue(TT_SFPMUL(EVEN, EVEN, POWER));
		tt_issue(TT_SFPMUL(ODD, ODD, POWER));
		ftt_vector_store(EVEN, place);
		ftt_vector_store(ODD, place + 2);
	}
}

bool ftt_exact_is_in_range(const struct ftt_exact *exact, u32 address)
{
	const u32 ones = UINT32_MAX / UINT8_MAX, tops = ones << 7;
	u32 overflows = 0;

	if (!is_block(exact->format))
		return true;
	ftt_fence();
	/* A byte's top bit survives only if it and the seven below it are all set. */
	for (u32 at = 0; at < TT_TILE_ROWS; at += sizeof(u32)) {
		u32 exponents = ftt_word(address + at);

		overflows |= ((exponents & ~tops) + ones) & exponents;
	}
	return !(overflows & tops);
}

void ftt_exact_close(const struct ftt_exact *exact)
{
	if (FTT_PROCESSOR == FTT_TRISC1) {
		tt_configure(TT_CFG_ZEROS, 0, TT_MATRIX);
		tt_issue(TT_SETC16(TT_THREAD_SRC_A_GIVEN, 0));
	} else if (FTT_PROCESSOR == FTT_TRISC2 && is_block(exact->format)) {
		tt_configure(TT_CFG_PACK_SECTIONS, 0, TT_PACKER);
	}
}

#endif
