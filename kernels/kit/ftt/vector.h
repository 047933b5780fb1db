/* SPDX-License-Identifier: MIT */
/*
 * Functions in fp32 on the vector unit, for TRISC1. Each replaces register 0 with its result, and
 * may overwrite registers 1 to 3; 4 to 7 are always yours. Each takes any input, gives infinity
 * and NaN where C would, and takes what is below 2^-126 for zero. Call none inside a condition.
 */
#ifndef FTT_VECTOR_H
#define FTT_VECTOR_H

#include <ftt/lanes.h>

#define FTT_LOG2_E		1.44269504f
#define FTT_LN_2		0.693147180559945309

/**
 * enum ftt_precision - How exact a function is. It must be given as a constant.
 * @FTT_FINE: A relative error below 1e-6.
 * @FTT_COARSE: Below 4e-4, which is enough for bf16, in fewer instructions.
 */
enum ftt_precision { FTT_FINE, FTT_COARSE };

/* A constant, cut to what one instruction can load. */
ftt_inline float ftt_float_cut(float value)
{
	u32 bits = ftt_float_bits(value) >> FTT_FP16_DROPPED_BITS << FTT_FP16_DROPPED_BITS;

	__builtin_memcpy(&value, &bits, sizeof(bits));
	return value;
}

/**
 * ftt_vector_power() - Compute 2 ^ (x * rate - down). An x of zero gives an exact result.
 * @rate: A constant: 1 for powers of two, or 1 / FTT_LN_2 for those of e. Give it as a double.
 * @down: A small constant, to bring into range a result that would overflow.
 * @precision: How exact.
 */
ftt_inline void ftt_vector_power(double rate, int down, enum ftt_precision precision)
{
	enum { X, WHOLE, SERIES, TERM };
	/* A fine power scales its constants, since scaling x would round it. */
	const double k = precision == FTT_FINE ? __builtin_fabs(rate) : 1;
	const float octave = ftt_float_cut(1 / k), bias = FTT_BIAS - down;

	/* A product's NaN is positive, so it survives the lower limit. */
	ftt_vector_constant(TERM, rate / k);
	tt_issue(TT_SFPMUL(X, X, TERM));
	ftt_vector_constant(TERM, ftt_float_cut((0.5f - bias) / k));
	tt_issue(TT_SFPSWAP(TERM, X));

	/* The whole part is the result's exponent, whose limits stand for zero and infinity. */
	ftt_vector_constant(WHOLE, bias - 0.5f);
	if (k != 1)
		ftt_vector_constant(TERM, k);
	tt_issue(TT_SFPMAD(WHOLE, X, k != 1 ? TERM : TT_ONE, WHOLE));
	tt_issue(TT_SFPROUND_U8(WHOLE, WHOLE));
	tt_issue(TT_SFPCAST(SERIES, WHOLE));
	tt_issue(TT_SFPADDI(SERIES, FTT_BF16(-bias)));
	tt_issue(TT_SFPSHFT(WHOLE, FTT_FRACTION_BITS));
	if (k != 1) {
		ftt_vector_constant(TERM, octave);
		tt_issue(TT_SFPMAD_MINUS(X, SERIES, TERM, X));
		ftt_vector_constant(TERM, 1 / k - octave);
	}
	tt_issue(TT_SFPMAD_MINUS(X, SERIES, k != 1 ? TERM : TT_ONE, X));

	/* Every polynomial in this file has the least greatest relative error for its degree. */
	if (precision == FTT_FINE) {
		ftt_vector_constant(SERIES, 0.00186695252 * k * k * k * k * k);
		ftt_vector_horner(SERIES, X, 0.00901748054 * k * k * k * k, TERM);
		ftt_vector_horner(SERIES, X, 0.0557995141 * k * k * k, TERM);
		ftt_vector_horner(SERIES, X, 0.240164593 * k * k, TERM);
		ftt_vector_horner(SERIES, X, 0.693151295 * k, TERM);
	} else {
		ftt_vector_constant(SERIES, 0.07781982421875f);
		ftt_vector_horner(SERIES, X, 0.226806640625f, TERM);
		ftt_vector_horner(SERIES, X, 0.6953125f, TERM);
	}
	tt_issue(TT_SFPMAD(SERIES, SERIES, X, TT_ONE));
	ftt_vector_mul(X, SERIES, WHOLE);
}

/**
 * ftt_vector_exp() - Compute e ^ x.
 */
static inline void ftt_vector_exp(void)
{
	ftt_vector_power(1 / FTT_LN_2, 0, FTT_FINE);
}

/**
 * ftt_vector_exp2() - Compute 2 ^ x, where an x above 126 counts as 126. NaN may too.
 */
static inline void ftt_vector_exp2(void)
{
	enum { X, LIMIT };

	ftt_vector_constant(LIMIT, FTT_BIAS - 1);
	tt_issue(TT_SFPSWAP(X, LIMIT));
	ftt_vector_power(1, 0, FTT_FINE);
}

/* Subtracting a float's bits from these gives its reciprocal to within an eighth. */
#define FTT_RECIPROCAL_GUESS	0x7ef311c7

/**
 * ftt_vector_invert() - Compute 1 / x, but zero for NaN. Overwrites only registers 1 and 2.
 * @precision: How exact. From 2^126, x gives zero.
 */
ftt_inline void ftt_vector_invert(enum ftt_precision precision)
{
	enum { Y, GUESS, ERROR };

	tt_issue(TT_SFPARECIP(GUESS, Y));
	ftt_vector_mad_minus(ERROR, Y, GUESS, TT_ONE);
	/* For zero and infinity the guess is right, and its error is NaN. */
	tt_issue(TT_SFPSWAP(ERROR, TT_ONE));
	/* Newton's steps multiply, since a correction to be added could underflow. */
	tt_issue(TT_SFPMAD(Y, ERROR, TT_ONE, TT_ONE));
	if (precision == FTT_FINE) {
		tt_issue(TT_SFPMAD(ERROR, ERROR, ERROR, TT_ONE));
		tt_issue(TT_SFPMUL(Y, Y, GUESS));
	}
	ftt_vector_mul(Y, Y, precision == FTT_FINE ? ERROR : GUESS);
}

/**
 * ftt_vector_reciprocal() - Compute 1 / x. Overwrites only registers 1 and 2.
 */
static inline void ftt_vector_reciprocal(void)
{
	enum { X, SIZE, LIMIT };

	ftt_vector_abs(SIZE, X);
	ftt_vector_constant(LIMIT, __builtin_inff());
	tt_issue(TT_SFPLE(SIZE, LIMIT));
	ftt_vector_invert(FTT_FINE);
	ftt_vector_end_if();
}

/* Subtracting half a float's bits from these gives the reciprocal of its root to within 4%. */
#define FTT_RSQRT_GUESS		0x5f3759df

ftt_inline void ftt_vector_root(bool inverse)
{
	enum { Y, X, ERROR, T };

	tt_issue(TT_SFPMUL(X, Y, TT_ONE));
	ftt_vector_bits(T, FTT_RSQRT_GUESS);
	tt_issue(TT_SFPSHFT_FROM(Y, X, -1));
	tt_issue(TT_SFPISUB(Y, T));

	/* One step of the third order, and one of Newton's. */
	tt_issue(TT_SFPMUL(ERROR, X, Y));
	ftt_vector_constant(T, 0.375f);
	tt_issue(TT_SFPMAD_MINUS(ERROR, ERROR, Y, TT_ONE));
	tt_issue(TT_SFPMUL(T, T, ERROR));
	tt_issue(TT_SFPMUL(ERROR, ERROR, Y));
	tt_issue(TT_SFPADDI(T, FTT_BF16(0.5f)));
	tt_issue(TT_SFPMAD(Y, ERROR, T, Y));
	tt_issue(TT_SFPMUL(T, X, Y));
	tt_issue(TT_SFPMAD_MINUS(ERROR, T, Y, TT_ONE));
	tt_issue(TT_SFPMULI(ERROR, FTT_BF16(0.5f)));
	tt_issue(TT_SFPMAD(Y, inverse ? Y : T, ERROR, inverse ? Y : T));

	/* Zero, infinity and NaN are their own doubles. Infinity's bits less theirs invert them. */
	tt_issue(TT_SFPMAD(ERROR, X, TT_ONE, X));
	ftt_vector_constant(T, __builtin_inff());
	tt_issue(TT_SFPXOR(ERROR, X));
	ftt_vector_if_zero(ERROR);
	ftt_vector_move(Y, X);
	if (inverse)
		tt_issue(TT_SFPISUB(Y, T));
	ftt_vector_end_if();
	ftt_vector_constant(T, -0.0f);
	ftt_vector_if_less(X, T);
	ftt_vector_constant(Y, __builtin_nanf(""));
	ftt_vector_end_if();
}

/**
 * ftt_vector_sqrt() - Compute the square root of x.
 */
static inline void ftt_vector_sqrt(void)
{
	ftt_vector_root(false);
}

/**
 * ftt_vector_rsqrt() - Compute one over the square root of x.
 */
static inline void ftt_vector_rsqrt(void)
{
	ftt_vector_root(true);
}

/**
 * ftt_vector_log_plus() - Compute the natural logarithm of x, and add to it.
 * @addend: TT_ZERO, or register 2.
 * @precision: How exact.
 */
ftt_inline void ftt_vector_log_plus(u32 addend, enum ftt_precision precision)
{
	enum { X, WHOLE, SERIES, TERM };

	/* The whole part is the exponent, or else the result itself if that is not finite. */
	tt_issue(TT_SFPMULI(X, FTT_BF16(1)));
	ftt_vector_constant(TERM, __builtin_inff());
	tt_issue(TT_SFPEXEXP(WHOLE, X));
	tt_issue(TT_SFPCAST(WHOLE, WHOLE));
	tt_issue(TT_SFPLE(TERM, X));
	ftt_vector_move(WHOLE, X);
	ftt_vector_end_if();
	tt_issue(TT_SFPLE(X, TT_ZERO));
	ftt_vector_negate(WHOLE, TERM);
	ftt_vector_if_negative(X);
	ftt_vector_constant(WHOLE, __builtin_nanf(""));
	ftt_vector_end_if();

	/* The rest is brought between the roots of a half and of two, so nothing cancels near one. */
	tt_issue(TT_SFPSETEXP(X, X, FTT_BIAS));
	tt_issue(TT_SFPADDI(WHOLE, FTT_BF16(-FTT_BIAS)));
	ftt_vector_constant(TERM, 1.4140625f);
	ftt_vector_if_less(TERM, X);
	tt_issue(TT_SFPADDI(WHOLE, FTT_BF16(1)));
	tt_issue(TT_SFPADDEXP(X, X, -1));
	ftt_vector_end_if();
	tt_issue(TT_SFPADDI(X, FTT_BF16(-1)));
	ftt_vector_constant(TERM, FTT_LN_2);
	tt_issue(TT_SFPMAD(WHOLE, WHOLE, TERM, addend));

	if (precision == FTT_FINE) {
		ftt_vector_constant(SERIES, -0.10101318359375f);
		ftt_vector_horner(SERIES, X, 0.161865234375f, TERM);
		ftt_vector_horner(SERIES, X, -0.172418118f, TERM);
		ftt_vector_horner(SERIES, X, 0.199065626f, TERM);
		ftt_vector_horner(SERIES, X, -0.249713093f, TERM);
		ftt_vector_horner(SERIES, X, 0.333347231f, TERM);
		ftt_vector_horner(SERIES, X, -0.500003219f, TERM);
	} else {
		ftt_vector_constant(SERIES, 0.179443359375f);
		ftt_vector_horner(SERIES, X, -0.2705078125f, TERM);
		ftt_vector_horner(SERIES, X, 0.335693359375f, TERM);
		ftt_vector_horner(SERIES, X, -0.49951171875f, TERM);
	}
	tt_issue(TT_SFPMAD(SERIES, SERIES, X, TT_ONE));
	ftt_vector_mad(X, SERIES, X, WHOLE);
}

/**
 * ftt_vector_log() - Compute the natural logarithm of x.
 */
static inline void ftt_vector_log(void)
{
	ftt_vector_log_plus(TT_ZERO, FTT_FINE);
}

/**
 * ftt_vector_log1p() - Compute that of 1 + x, without losing a small x.
 */
static inline void ftt_vector_log1p(void)
{
	enum { X, SUM, LOST, SLOPE };

	/* What rounding takes from the sum is added back, times about the logarithm's slope. */
	tt_issue(TT_SFPMAD(SUM, X, TT_ONE, TT_ONE));
	ftt_vector_constant(LOST, 0);
	tt_issue(TT_SFPLE(X, TT_ONE));
	tt_issue(TT_SFPMAD_MINUS(LOST, SUM, TT_ONE, TT_ONE));
	tt_issue(TT_SFPMAD_MINUS(SLOPE, X, TT_ONE, TT_ONE));
	tt_issue(TT_SFPMAD(LOST, LOST, TT_ONE, X));
	tt_issue(TT_SFPMUL(LOST, LOST, SLOPE));
	ftt_vector_end_if();
	ftt_vector_move(X, SUM);
	ftt_vector_log_plus(LOST, FTT_FINE);
}

/**
 * ftt_vector_tanh_to() - Compute the hyperbolic tangent of x.
 * @precision: How exact.
 */
ftt_inline void ftt_vector_tanh_to(enum ftt_precision precision)
{
	enum { X, POWER, SERIES, TERM };

	/* Its magnitude is -m / (m + 2), where m is e ^ -|2x| less one. Nothing cancels near zero. */
	ftt_vector_abs(POWER, X);
	ftt_vector_constant(TERM, -2 / FTT_LN_2);
	tt_issue(TT_SFPMUL(POWER, POWER, TERM));
	ftt_vector_constant(TERM, -32);
	tt_issue(TT_SFPSWAP(TERM, POWER));

	/* A sum this large has no fraction, so its low bits are the biased exponent of a scale. */
	ftt_vector_constant(TERM, (3 << (FTT_FRACTION_BITS - 1)) + FTT_BIAS);
	tt_issue(TT_SFPMAD(SERIES, POWER, TT_ONE, TERM));
	tt_issue(TT_SFPMAD_MINUS(TERM, SERIES, TT_ONE, TERM));
	tt_issue(TT_SFPSHFT(SERIES, FTT_FRACTION_BITS));
	tt_issue(TT_SFPMAD(POWER, POWER, TT_ONE, TERM));
	tt_issue(TT_SFPKEEPSGN(X, SERIES));

	if (precision == FTT_FINE) {
		ftt_vector_constant(SERIES, 0.0001538991928100586f);
		ftt_vector_horner(SERIES, POWER, 0.001338958740234375f, TERM);
		ftt_vector_horner(SERIES, POWER, 0.0096183084f, TERM);
		ftt_vector_horner(SERIES, POWER, 0.0555036739f, TERM);
		ftt_vector_horner(SERIES, POWER, 0.240226492f, TERM);
		ftt_vector_horner(SERIES, POWER, 0.693147182f, TERM);
	} else {
		ftt_vector_constant(SERIES, 0.00884246826171875f);
		ftt_vector_horner(SERIES, POWER, 0.05413818359375f, TERM);
		ftt_vector_horner(SERIES, POWER, 0.2403564453125f, TERM);
		ftt_vector_horner(SERIES, POWER, 0.693359375f, TERM);
	}
	ftt_vector_abs(TERM, X);
	tt_issue(TT_SFPMUL(SERIES, SERIES, POWER));
	tt_issue(TT_SFPMAD_MINUS(POWER, TT_ONE, TT_ONE, TERM));
	tt_issue(TT_SFPMAD(SERIES, SERIES, TERM, POWER));
	ftt_vector_move(TERM, X);
	tt_issue(TT_SFPKEEPSGN(TERM, SERIES));
	ftt_vector_constant(X, 2);
	tt_issue(TT_SFPMAD(X, SERIES, TT_ONE, X));
	ftt_vector_invert(precision);
	ftt_vector_mul(X, X, TERM);
}

/**
 * ftt_vector_tanh() - Compute the hyperbolic tangent of x.
 */
static inline void ftt_vector_tanh(void)
{
	ftt_vector_tanh_to(FTT_FINE);
}

#endif
