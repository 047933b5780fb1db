/* SPDX-License-Identifier: MIT */
/*
 * The vector unit's single steps, for TRISC1: moving, adding, multiplying and choosing. A register
 * holds eight columns of four rows, in fp32. Register numbers must be constants.
 */
#ifndef FTT_LANES_H
#define FTT_LANES_H

#include <ftt/compute.h>

#define FTT_VECTOR_COLUMNS	8
/* How many registers it takes to hold four whole rows of a tile. */
#define FTT_VECTOR_QUARTERS	4

#define FTT_FRACTION_BITS	23
#define FTT_BIAS		127
#define FTT_FP16_DROPPED_BITS	13
#define FTT_FP16_BIAS		15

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
 * ftt_vector_bits() - Set every lane of a register to a word.
 * @reg: The register.
 * @bits: A constant. One that is a number of bf16 or fp16 takes one instruction, not two.
 */
ftt_inline void ftt_vector_bits(u32 reg, u32 bits)
{
	u32 fp16 = (bits & INT32_MAX) - ((FTT_BIAS - FTT_FP16_BIAS) << FTT_FRACTION_BITS);

	if (!(bits & UINT16_MAX)) {
		tt_issue(TT_SFPLOADI_HIGH(reg, bits >> 16));
	} else if (!(bits % (1 << FTT_FP16_DROPPED_BITS)) && fp16 >> FTT_FP16_DROPPED_BITS <= INT16_MAX) {
		tt_issue(TT_SFPLOADI_FP16(reg, bits >> 31 << 15 | fp16 >> FTT_FP16_DROPPED_BITS));
	} else {
		tt_issue(TT_SFPLOADI_HIGH(reg, bits >> 16));
		tt_issue(TT_SFPLOADI_LOW(reg, bits & UINT16_MAX));
	}
}

/**
 * ftt_vector_constant() - Set every lane of a register to a number.
 * @reg: The register.
 * @value: A constant.
 */
ftt_inline void ftt_vector_constant(u32 reg, float value)
{
	ftt_vector_bits(reg, ftt_float_bits(value));
}

/* A constant of at most eight significant bits, for TT_SFPADDI() and TT_SFPMULI(). */
#define FTT_BF16(value)		(ftt_float_bits(value) >> 16)

/**
 * ftt_vector_move() - Compute d = a.
 * @d: The copy.
 * @a: The original.
 */
ftt_inline void ftt_vector_move(u32 d, u32 a)
{
	tt_issue(TT_SFPMOV(d, a));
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
 * ftt_vector_sub() - Compute d = a - b.
 * @d: The result.
 * @a: One term.
 * @b: What is taken from it.
 */
ftt_inline void ftt_vector_sub(u32 d, u32 a, u32 b)
{
	ftt_vector_mad_minus(d, b, TT_ONE, a);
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
 * ftt_vector_horner() - Take a step of a polynomial: compute sum = sum * x + coefficient.
 * @sum: The higher terms.
 * @x: The variable.
 * @coefficient: A constant.
 * @scratch: A register that is overwritten.
 *
 * Unlike the functions above it does not pause, so ftt_vector_sort() must not come next.
 */
ftt_inline void ftt_vector_horner(u32 sum, u32 x, float coefficient, u32 scratch)
{
	ftt_vector_constant(scratch, coefficient);
	tt_issue(TT_SFPMAD(sum, sum, x, scratch));
}

/**
 * ftt_vector_negate() - Compute d = -a.
 * @d: The result.
 * @a: The input.
 */
ftt_inline void ftt_vector_negate(u32 d, u32 a)
{
	tt_issue(TT_SFPNEGATE(d, a));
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
 * ftt_vector_if_negative() - Work only on the lanes whose sign is set, until ftt_vector_end_if().
 * @reg: The register.
 */
ftt_inline void ftt_vector_if_negative(u32 reg)
{
	tt_issue(TT_SFPSETCC_NEGATIVE(reg));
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
 * ftt_vector_less() - Compare two registers, in the order that ftt_vector_if_less() has.
 * @mask: Receives all ones where a < b, and zero elsewhere. It may be @b, but not @a.
 * @a: One register.
 * @b: The other.
 */
ftt_inline void ftt_vector_less(u32 mask, u32 a, u32 b)
{
	ftt_vector_move(mask, b);
	tt_issue(TT_SFPGT_MASK(mask, a));
}

/**
 * ftt_vector_select() - Compute d = mask ? a : b. This ends every condition.
 * @d: The result, which may be any of the others.
 * @mask: From ftt_vector_less().
 * @a: The value where the mask is not zero.
 * @b: The value where it is.
 */
ftt_inline void ftt_vector_select(u32 d, u32 mask, u32 a, u32 b)
{
	ftt_vector_if_zero(mask);
	ftt_vector_move(d, b);
	ftt_vector_else();
	ftt_vector_move(d, a);
	ftt_vector_end_if();
}

/**
 * ftt_vector_sort() - Order two registers, lane by lane.
 * @min: Receives the lesser.
 * @max: Receives the greater.
 *
 * Either may be TT_ZERO or TT_ONE, which stays as it is.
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

#endif
