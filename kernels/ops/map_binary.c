// SPDX-License-Identifier: GPL-2.0-only
/* ADD, SUB, MUL and DIV. */
#include "map.h"

/*
 * Whether a result in fp32 will be rounded again, to a format that is not the inputs'. Only then
 * can rounding twice differ from rounding once.
 */
ftt_inline bool narrows(const struct ftt_op_plan *op)
{
	const u8 *format = op->format;

	return format[FTT_CB_OUT] != FTT_TILE_FP32 &&
	       (format[FTT_CB_A] != format[FTT_CB_OUT] || format[FTT_CB_B] != format[FTT_CB_OUT]);
}

/*
 * Makes X odd if it is off by Y. Rounding it to a narrower format then gives what rounding the
 * exact result would have.
 */
static void round_to_odd(void)
{
	enum { SIZE = 1, BITS };

	ftt_vector_abs(SIZE, Y);
	ftt_vector_constant(BITS, __builtin_inff());
	ftt_vector_if_less(SIZE, BITS);
	ftt_vector_if_less(TT_ZERO, SIZE);
	/* First towards zero, by one place if X lies beyond the exact result. */
	ftt_vector_move(BITS, X);
	tt_issue(TT_SFPXOR(BITS, Y));
	tt_issue(TT_SFPSHFT(BITS, -31));
	tt_issue(TT_SFPISUB(BITS, X));
	tt_issue(TT_SFPLOADI_INTEGER(X, 1));
	tt_issue(TT_SFPOR(X, BITS));
	ftt_vector_end_if();
}

static void add_lanes(void)
{
	tt_issue(TT_SFPMAD(X, X, TT_ONE, Y));
}

/* Knuth's two-sum finds what the sum has lost of each term. */
static void narrow_add_lanes(void)
{
	enum { SUM = 1, FROM_X, FROM_Y };

	tt_issue(TT_SFPMAD(SUM, X, TT_ONE, Y));
	tt_issue(TT_SFPMAD_MINUS(FROM_Y, X, TT_ONE, SUM));
	tt_issue(TT_SFPMAD_MINUS(FROM_X, FROM_Y, TT_ONE, SUM));
	tt_issue(TT_SFPMAD_MINUS(Y, FROM_Y, TT_ONE, Y));
	tt_issue(TT_SFPMAD_MINUS(X, FROM_X, TT_ONE, X));
	tt_issue(TT_SFPMAD(Y, X, TT_ONE, Y));
	ftt_vector_move(X, SUM);
	round_to_odd();
}

u32 op_add(const struct ftt_op_plan *op, const struct part *part)
{
	return map(op, part, MAP_TWO_INPUTS, narrows(op) ? narrow_add_lanes : add_lanes);
}

static void sub_lanes(void)
{
	tt_issue(TT_SFPMAD_MINUS(X, Y, TT_ONE, X));
}

static void narrow_sub_lanes(void)
{
	ftt_vector_negate(Y, Y);
	narrow_add_lanes();
}

u32 op_sub(const struct ftt_op_plan *op, const struct part *part)
{
	return map(op, part, MAP_TWO_INPUTS, narrows(op) ? narrow_sub_lanes : sub_lanes);
}

static void mul_lanes(void)
{
	tt_issue(TT_SFPMUL(X, X, Y));
}

/* Cuts a significand into two halves, whose products are exact. */
ftt_inline void split(u32 high, u32 low, u32 value)
{
	tt_issue(TT_SFPSHFT_FROM(high, value, -12));
	tt_issue(TT_SFPSHFT(high, 12));
	tt_issue(TT_SFPMAD_MINUS(low, high, TT_ONE, value));
}

/* Dekker's product finds what was lost. */
static void narrow_mul_lanes(void)
{
	enum { X_HIGH = 1, X_LOW, Y_HIGH, Y_LOW };

	split(X_HIGH, X_LOW, X);
	split(Y_HIGH, Y_LOW, Y);
	tt_issue(TT_SFPMUL(X, X, Y));
	ftt_vector_negate(Y, X);
	tt_issue(TT_SFPMAD(Y, X_HIGH, Y_HIGH, Y));
	tt_issue(TT_SFPMAD(Y, X_HIGH, Y_LOW, Y));
	tt_issue(TT_SFPMAD(Y, X_LOW, Y_HIGH, Y));
	tt_issue(TT_SFPMAD(Y, X_LOW, Y_LOW, Y));
	round_to_odd();
}

u32 op_mul(const struct ftt_op_plan *op, const struct part *part)
{
	return map(op, part, MAP_TWO_INPUTS, narrows(op) ? narrow_mul_lanes : mul_lanes);
}

/* Significands and exponents are divided apart, since 1 / Y need not be in range when X / Y is. */
static void div_lanes(void)
{
	enum { T = 1, ERROR, X_POWER, POWER, INVERSE = Y, X_DIGITS, Y_DIGITS };
	enum { NOT_FINITE = 2 * FTT_BIAS + 1 };

	tt_issue(TT_SFPEXEXP(X_POWER, X));
	tt_issue(TT_SFPEXEXP(POWER, Y));
	tt_issue(TT_SFPSETEXP(X_DIGITS, X, FTT_BIAS));
	tt_issue(TT_SFPSETEXP(Y_DIGITS, Y, FTT_BIAS));

	/*
	 * If either is zero or not finite, any factor of the right kind and sign will do. Infinity's
	 * bits less Y's give one, which keeps NaN; less those of Y's power of two, one that stays normal.
	 */
	ftt_vector_constant(T, __builtin_inff());
	tt_issue(TT_SFPCLEARMAN(ERROR, Y));
	tt_issue(TT_SFPISUB(ERROR, T));
	tt_issue(TT_SFPISUB(Y, T));
	ftt_vector_constant(T, 0.25f);
	tt_issue(TT_SFPMAD(Y, Y, T, ERROR));
	tt_issue(TT_SFPMUL(X, X, Y));

	tt_issue(TT_SFPSETCC_NONZERO(X_POWER));
	tt_issue(TT_SFPSETCC_NONZERO(POWER));
	tt_issue(TT_SFPIADD_IF_NEGATIVE(T, X_POWER, -NOT_FINITE));
	tt_issue(TT_SFPIADD_IF_NEGATIVE(T, POWER, -NOT_FINITE));
	tt_issue(TT_SFPARECIP(INVERSE, Y_DIGITS));
	tt_issue(TT_SFPMAD_MINUS(ERROR, Y_DIGITS, INVERSE, TT_ONE));
	tt_issue(TT_SFPISUB(POWER, X_POWER));
	tt_issue(TT_SFPMAD(INVERSE, INVERSE, ERROR, INVERSE));
	tt_issue(TT_SFPMUL(X, X_DIGITS, INVERSE));
	tt_issue(TT_SFPMAD_MINUS(ERROR, X, Y_DIGITS, X_DIGITS));
	tt_issue(TT_SFPMAD(X, ERROR, INVERSE, X));

	tt_issue(TT_SFPLOADI_INTEGER(T, NOT_FINITE));
	tt_issue(TT_SFPEXEXP(X_POWER, X));
	tt_issue(TT_SFPIADD(POWER, X_POWER));
	tt_issue(TT_SFPSWAP(TT_ZERO, POWER));
	tt_issue(TT_SFPSWAP(POWER, T));
	tt_issue(TT_SFPSHFT(POWER, FTT_FRACTION_BITS));
	tt_issue(TT_SFPSETEXP(X, X, FTT_BIAS));
	tt_issue(TT_SFPMUL(X, X, POWER));
	ftt_vector_end_if();
}

u32 op_div(const struct ftt_op_plan *op, const struct part *part)
{
	return map(op, part, MAP_TWO_INPUTS, div_lanes);
}
