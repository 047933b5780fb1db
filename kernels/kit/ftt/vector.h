/* SPDX-License-Identifier: MIT */
/*
 * Arithmetic in fp32 on the vector unit, for TRISC1. A register holds eight columns of four
 * rows. Register numbers must be constants. Registers 0 to 3 are the functions' workspace,
 * as each says, and 4 to 7 are always yours.
 */
#ifndef FTT_VECTOR_H
#define FTT_VECTOR_H

#include <ftt/compute.h>

#define FTT_VECTOR_COLUMNS	8
/* How many registers it takes to hold four whole rows of a tile. */
#define FTT_VECTOR_QUARTERS	4

#define FTT_LOG2_E		1.44269504f

#define FTT_FRACTION_BITS	23
#define FTT_BIAS		127

ftt_inline u32 ftt_float_bits(float value)
{
	u32 bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/**
 * ftt_vector_place() - Find part of a tile in Dst, for ftt_vector_load() and ftt_vector_store().
 * @tile: Counted from the one that ftt_dst_select() chose.
 * @row: The first of four rows; a multiple of four.
 * @quarter: 0 and 1 are the even and the odd columns below 16, and 2 and 3 those from 16.
 *
 * Return: The place.
 */
ftt_inline u32 ftt_vector_place(u32 tile, u32 row, u32 quarter)
{
	u32 face = row / TT_FACE_ROWS * 2 + quarter / 2;

	return tile * TT_TILE_ROWS + face * TT_FACE_ROWS + row % TT_FACE_ROWS + quarter % 2 * 2;
}

/**
 * ftt_vector_load() - Load a register from Dst.
 * @reg: The register.
 * @place: Rows that the matrix unit has written, and TT_STALLWAIT(TT_MATRIX) has waited for.
 */
ftt_inline void ftt_vector_load(u32 reg, u32 place)
{
	tt_push(TT_SFPLOAD(reg, place));
}

/**
 * ftt_vector_store() - Store a register to Dst.
 * @reg: The register.
 * @place: As for ftt_vector_load().
 */
ftt_inline void ftt_vector_store(u32 reg, u32 place)
{
	tt_push(TT_SFPSTORE(reg, place));
}

/**
 * ftt_vector_constant() - Set every lane of a register to a number.
 * @reg: The register.
 * @value: A constant.
 */
ftt_inline void ftt_vector_constant(u32 reg, float value)
{
	u32 bits = ftt_float_bits(value);

	tt_issue(TT_SFPLOADI_HIGH(reg, bits >> 16));
	if (bits & UINT16_MAX)
		tt_issue(TT_SFPLOADI_LOW(reg, bits & UINT16_MAX));
}

/* What follows an instruction that takes two clocks may miss its result without a pause. */
ftt_inline void ftt_vector_slow(u32 instruction)
{
	tt_issue(instruction);
	tt_issue(TT_SFPNOP);
}

/**
 * ftt_vector_mad() - Compute d = a * b + c. Any input may also be TT_ZERO or TT_ONE.
 * @d: The result.
 * @a: One factor.
 * @b: The other.
 * @c: The addend.
 */
ftt_inline void ftt_vector_mad(u32 d, u32 a, u32 b, u32 c)
{
	ftt_vector_slow(TT_SFPMAD(d, a, b, c));
}

/**
 * ftt_vector_mad_minus() - Compute d = c - a * b.
 * @d: The result.
 * @a: One factor.
 * @b: The other.
 * @c: What the product is taken from.
 */
ftt_inline void ftt_vector_mad_minus(u32 d, u32 a, u32 b, u32 c)
{
	ftt_vector_slow(TT_SFPMAD_MINUS(d, a, b, c));
}

/**
 * ftt_vector_add() - Compute d = a + b.
 * @d: The result.
 * @a: One term.
 * @b: The other.
 */
ftt_inline void ftt_vector_add(u32 d, u32 a, u32 b)
{
	ftt_vector_mad(d, a, TT_ONE, b);
}

/**
 * ftt_vector_mul() - Compute d = a * b.
 * @d: The result.
 * @a: One factor.
 * @b: The other.
 */
ftt_inline void ftt_vector_mul(u32 d, u32 a, u32 b)
{
	ftt_vector_slow(TT_SFPMUL(d, a, b));
}

/**
 * ftt_vector_abs() - Compute d = ``|a|``.
 * @d: The result.
 * @a: The input.
 */
ftt_inline void ftt_vector_abs(u32 d, u32 a)
{
	tt_issue(TT_SFPSETSGN(d, a, 0));
}

/**
 * ftt_vector_if_less() - Work only on the lanes where a < b, until ftt_vector_end_if().
 * @a: Any register.
 * @b: 0 to 7.
 *
 * Minus zero is less than zero, and NaN lies beyond the infinity of its sign. A further
 * condition narrows the lanes again.
 */
ftt_inline void ftt_vector_if_less(u32 a, u32 b)
{
	tt_issue(TT_SFPGT(b, a));
}

/**
 * ftt_vector_if_zero() - Work only on the lanes that hold +0, until ftt_vector_end_if().
 * @reg: The register.
 */
ftt_inline void ftt_vector_if_zero(u32 reg)
{
	tt_issue(TT_SFPSETCC_ZERO(reg));
}

/**
 * ftt_vector_else() - Work on all the other lanes instead.
 */
ftt_inline void ftt_vector_else(void)
{
	tt_issue(TT_SFPCOMPC);
}

/**
 * ftt_vector_end_if() - End every condition, and work on all lanes again.
 */
ftt_inline void ftt_vector_end_if(void)
{
	tt_issue(TT_SFPENCC_ON);
}

/**
 * ftt_vector_sort() - Order two registers, lane by lane.
 * @min: Receives the lesser.
 * @max: Receives the greater.
 */
ftt_inline void ftt_vector_sort(u32 min, u32 max)
{
	ftt_vector_slow(TT_SFPSWAP(min, max));
}

/**
 * ftt_vector_row_sum() - Give each lane the sum of its row. Overwrites register 1.
 * @reg: Any other register.
 */
ftt_inline void ftt_vector_row_sum(u32 reg)
{
	tt_issue(TT_SFPMOV(1, reg));
	for (u32 i = 1; i < FTT_VECTOR_COLUMNS; i++) {
		ftt_vector_slow(TT_SFPROTATE(1, 1));
		ftt_vector_mad(reg, 1, TT_ONE, reg);
	}
}

/**
 * ftt_vector_row_max() - Give each lane the greatest of its row. Overwrites register 1.
 * @reg: Any other register.
 */
ftt_inline void ftt_vector_row_max(u32 reg)
{
	for (u32 i = 1; i < FTT_VECTOR_COLUMNS; i++) {
		ftt_vector_slow(TT_SFPROTATE(1, reg));
		ftt_vector_sort(1, reg);
	}
}

/**
 * ftt_vector_exp2() - Raise two to the power of register 0. Overwrites registers 1 to 3.
 *
 * The relative error is below 4e-6. Powers from -127 down give zero, and those above 126
 * count as 126.
 */
static inline void ftt_vector_exp2(void)
{
	enum { X, WHOLE, SERIES, TERM };
	enum { BIAS = FTT_BIAS, FRACTION_BITS = FTT_FRACTION_BITS };
	const float ln2 = 1 / FTT_LOG2_E;

	ftt_vector_constant(TERM, -BIAS);
	ftt_vector_sort(TERM, X);
	ftt_vector_constant(TERM, BIAS - 1);
	ftt_vector_sort(X, TERM);

	/* A sum this large has no fraction, so its low bits are the power's biased exponent. */
	ftt_vector_constant(TERM, (3 << (FRACTION_BITS - 1)) + BIAS);
	ftt_vector_mad(WHOLE, X, TT_ONE, TERM);
	ftt_vector_mad_minus(TERM, WHOLE, TT_ONE, TERM);
	ftt_vector_mad(X, X, TT_ONE, TERM);
	tt_issue(TT_SFPSHFT(WHOLE, FRACTION_BITS));

	/* Taylor's series for what is left, which is within a half of zero. */
	ftt_vector_constant(SERIES, ln2 * ln2 * ln2 * ln2 * ln2 / 120);
	ftt_vector_constant(TERM, ln2 * ln2 * ln2 * ln2 / 24);
	ftt_vector_mad(SERIES, SERIES, X, TERM);
	ftt_vector_constant(TERM, ln2 * ln2 * ln2 / 6);
	ftt_vector_mad(SERIES, SERIES, X, TERM);
	ftt_vector_constant(TERM, ln2 * ln2 / 2);
	ftt_vector_mad(SERIES, SERIES, X, TERM);
	ftt_vector_constant(TERM, ln2);
	ftt_vector_mad(SERIES, SERIES, X, TERM);
	ftt_vector_mad(SERIES, SERIES, X, TT_ONE);
	ftt_vector_mad(X, SERIES, WHOLE, TT_ZERO);
}

/* Subtracting a float's bits from these gives its reciprocal to within an eighth. */
#define FTT_RECIPROCAL_GUESS	0x7ef311c7

/**
 * ftt_vector_reciprocal() - Invert register 0. Overwrites registers 1 and 2.
 *
 * It must be positive and at most 2^126. Above 2^125 the result may be zero.
 */
static inline void ftt_vector_reciprocal(void)
{
	enum { Y, X, ERROR, NEWTON_STEPS = 3 };

	tt_issue(TT_SFPMOV(X, Y));
	ftt_vector_set(ERROR, FTT_RECIPROCAL_GUESS);
	tt_issue(TT_SFPISUB(Y, ERROR));
	for (u32 i = 0; i < NEWTON_STEPS; i++) {
		ftt_vector_mad_minus(ERROR, X, Y, TT_ONE);
		ftt_vector_mad(Y, Y, ERROR, Y);
	}
}

/* Subtracting half a float's bits from these gives the reciprocal of its root to within 4%. */
#define FTT_RSQRT_GUESS		0x5f3759df

/**
 * ftt_vector_rsqrt() - Take one over the square root of register 0. Overwrites registers 1 to 3.
 *
 * The relative error is below 2e-7. Zero gives infinity, infinity zero, and a negative number NaN.
 */
static inline void ftt_vector_rsqrt(void)
{
	enum { Y, X, T, HALF, NEWTON_STEPS = 3 };

	tt_issue(TT_SFPMOV(X, Y));
	tt_issue(TT_SFPSHFT(Y, -1));
	ftt_vector_set(T, FTT_RSQRT_GUESS);
	tt_issue(TT_SFPISUB(Y, T));
	ftt_vector_constant(HALF, 0.5f);
	for (u32 i = 0; i < NEWTON_STEPS; i++) {
		ftt_vector_mul(T, X, Y);
		ftt_vector_mad_minus(T, T, Y, TT_ONE);
		ftt_vector_mul(T, T, HALF);
		ftt_vector_mad(Y, Y, T, Y);
	}

	ftt_vector_constant(T, __FLT_MIN__);
	ftt_vector_if_less(X, T);
	ftt_vector_constant(Y, __builtin_nanf(""));
	ftt_vector_constant(T, -__FLT_MIN__);
	ftt_vector_if_less(T, X);
	ftt_vector_constant(T, __builtin_inff());
	tt_issue(TT_SFPMOV(Y, X));
	tt_issue(TT_SFPKEEPSGN(Y, T));
	ftt_vector_end_if();

	ftt_vector_constant(T, __builtin_inff());
	tt_issue(TT_SFPISUB(T, X));
	ftt_vector_if_zero(T);
	ftt_vector_constant(Y, 0);
	ftt_vector_end_if();
}

#endif
