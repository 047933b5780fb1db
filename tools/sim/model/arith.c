// SPDX-License-Identifier: GPL-2.0-only
/*
 * The coprocessor's arithmetic, bit for bit. None of it is IEEE's.
 *
 * The loops over columns have no branches, so that the compiler turns each
 * into vector instructions for whichever x86 the host is.
 */
#include "coproc.h"

#define GROUP			8
#define BLOCK_DATUMS		(BLOCK_ROWS * COLUMNS)
#define HIDDEN_BIT		BIT(FLOAT_FRACTION_BITS)
#define BF16_HIDDEN_BIT		BIT(7)
/* A sum of products has ten fraction bits. */
#define SUM_SHIFT		(FLOAT_FRACTION_BITS - 10)
/* A shift that leaves nothing of any operand. */
#define ALL_OUT			30
#define NO_EXPONENT		(-1024)
#define DOUBLE_FRACTION_BITS	52
#define DOUBLE_BIAS		1023
#define QUIET_NAN		(FLOAT_EXPONENT | BIT(22))
#define GUARD_BITS		3

/* Which bits of an operand a phase multiplies, and what that takes from the exponent. */
static const struct slice {
	u8 mask, left, right, discount;
} slices[SRCS][2] = {
	[SRC_A] = { { MASK(7, 3), 0, 3, 0 }, { MASK(2, 0), 2, 0, 5 } },
	[SRC_B] = { { MASK(7, 1), 0, 1, 0 }, { BIT(0), 6, 0, 7 } },
};

static __always_inline u32 slice_half(u32 src, u32 phase)
{
	return phase >> src & 1;
}

static __always_inline s32 product_bias(u32 phase)
{
	return FLOAT_BIAS + slices[SRC_A][slice_half(SRC_A, phase)].discount +
	       slices[SRC_B][slice_half(SRC_B, phase)].discount;
}

static __always_inline s32 bf16_exponent(u32 value)
{
	return field(value, BF16_EXPONENT);
}

static __always_inline s32 bf16_significand(u32 value)
{
	return bf16_exponent(value) ? (value & BF16_FRACTION) | BF16_HIDDEN_BIT : 0;
}

static __always_inline s32 with_sign(s32 magnitude, u32 negative)
{
	return negative ? -magnitude : magnitude;
}

static __always_inline s32 sliced(u32 value, struct slice slice)
{
	return with_sign((bf16_significand(value) & slice.mask) << slice.left >> slice.right,
			 value & BF16_SIGN);
}

/* Ties go towards plus infinity, so for a magnitude away from zero. */
static __always_inline s32 align(s32 value, s32 distance)
{
	distance = MIN(distance, ALL_OUT);
	return (value + (1 << distance >> 1)) >> distance;
}

static __always_inline s32 top_bit(u32 value)
{
	/* Clearing the bit below the top one keeps the conversion from rounding up past it. */
	union { float number; u32 bits; } top = { (s32)(value & ~(value >> 1)) };

	return field(top.bits, FLOAT_EXPONENT) - FLOAT_BIAS;
}

/* Adds two sums of products to a value of Dst. A sum whose exponent is not positive is zero. */
static __always_inline u32 accumulate(u32 dst, s32 sum0, s32 exponent0, s32 sum1, s32 exponent1)
{
	s32 dst_exponent = field(dst, FLOAT_EXPONENT);
	s32 exponent = MAX(dst_exponent, MAX(exponent0, exponent1));
	s32 old = dst_exponent ? (dst & FLOAT_FRACTION) | HIDDEN_BIT : 0;
	s32 total = with_sign(align(old, exponent - dst_exponent), dst & FLOAT_SIGN) +
		    align(exponent0 > 0 ? sum0 * (1 << SUM_SHIFT) : 0, exponent - exponent0) +
		    align(exponent1 > 0 ? sum1 * (1 << SUM_SHIFT) : 0, exponent - exponent1);
	u32 magnitude = abs(total), result;
	s32 top = top_bit(magnitude | 1);
	u32 significand = ((magnitude << (ALL_OUT - top) >> (ALL_OUT - FLOAT_FRACTION_BITS - 1)) +
			   1) >> 1;

	exponent += top - FLOAT_FRACTION_BITS + (significand >> (FLOAT_FRACTION_BITS + 1));
	result = (u32)exponent << FLOAT_FRACTION_BITS | (significand & FLOAT_FRACTION);
	result = exponent >= FLOAT_EXPONENT_MAX ? FLOAT_EXPONENT : result;
	return (total != 0) & (exponent > 0) ? result | (total & FLOAT_SIGN) : 0;
}

VECTORISED void arith_elwmul(u32 *restrict dst, const u16 *a, const u16 *b, u32 phase)
{
	struct slice a_slice = slices[SRC_A][slice_half(SRC_A, phase)];
	struct slice b_slice = slices[SRC_B][slice_half(SRC_B, phase)];
	s32 bias = product_bias(phase);

	for (u32 i = 0; i < COLUMNS; i++) {
		s32 a_exponent = bf16_exponent(a[i]) ?: NO_EXPONENT;
		s32 b_exponent = bf16_exponent(b[i]) ?: NO_EXPONENT;

		dst[i] = accumulate(dst[i], sliced(a[i], a_slice) * sliced(b[i], b_slice),
				    a_exponent + b_exponent - bias, 0, 0);
	}
}

static __always_inline s32 addend(u32 value, s32 exponent)
{
	return with_sign(align(bf16_significand(value) << 3, exponent - bf16_exponent(value)),
			 value & BF16_SIGN);
}

VECTORISED void arith_elwadd(u32 *restrict dst, const u16 *a, const u16 *b)
{
	for (u32 i = 0; i < COLUMNS; i++) {
		s32 exponent = MAX(bf16_exponent(a[i]), bf16_exponent(b[i]));

		dst[i] = accumulate(dst[i], addend(a[i], exponent) + addend(b[i], exponent),
				    exponent, 0, 0);
	}
}

/*
 * MVMUL aligns each product of a group to the largest exponent, rounds it half
 * away from zero and adds. One addition of doubles does all three, if the sum
 * starts from a constant whose last place is that exponent's unit, and if SrcA
 * is made larger by too little to affect anything but ties.
 */
#define TIE_BREAKER (1 + 1.0 / (1 << 14))

union double_bits {
	u64 bits;
	double number;
};

struct operand {
	double value[SRC_ROWS * COLUMNS];
	s16 exponent[SRC_ROWS * COLUMNS];
	u64 stamp;
} __attribute__((__aligned__(64)));

static __always_inline double power_of_two(u32 exponent)
{
	union double_bits power = { (u64)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS };

	return power.number;
}

/* All tiles share one copy of each slice, which so stays in the host's cache. */
static __always_inline const struct operand *prepare(const struct src_bank *bank, u32 src,
						     u32 phase)
{
	static struct operand operands[SRCS][2];
	struct operand *operand = &operands[src][slice_half(src, phase)];
	struct slice slice = slices[src][slice_half(src, phase)];
	const u16 *values = (const u16 *)bank->row;

	if (operand->stamp == bank->stamp)
		return operand;
	operand->stamp = bank->stamp;
	for (u32 i = 0; i < SRC_ROWS * COLUMNS; i++) {
		operand->exponent[i] = bf16_exponent(values[i]) ?: NO_EXPONENT;
		operand->value[i] = sliced(values[i], slice) * (src == SRC_A ? TIE_BREAKER : 1) *
				    power_of_two(bf16_exponent(values[i]));
	}
	return operand;
}

static __always_inline void sum_group(s32 *restrict sum, s32 *restrict exponent,
				      const struct operand *a, u32 a_first,
				      const struct operand *b, u32 b_first)
{
	const double *a_value = a->value + a_first, *b_value = b->value + b_first;
	const s16 *a_exponent = a->exponent + a_first, *b_exponent = b->exponent + b_first;

#pragma GCC unroll 1
	for (size_t column = 0; column < COLUMNS; column++) {
		union double_bits total;
		s16 largest = 0;

#pragma GCC unroll 8
		for (size_t k = 0; k < GROUP; k++) {
			s16 product = a_exponent[k * COLUMNS + column] + b_exponent[k];

			largest = MAX(largest, product);
		}
		total.number = 1.5 * power_of_two(largest + DOUBLE_FRACTION_BITS);
#pragma GCC unroll 8
		for (size_t k = 0; k < GROUP; k++)
			total.number += a_value[k * COLUMNS + column] * b_value[k];
		sum[column] = total.bits;
		exponent[column] = largest;
	}
}

VECTORISED void arith_mvmul(u32 dst[][COLUMNS], const struct src_bank *a_bank, u32 a_row,
			    const struct src_bank *b_bank, u32 b_row, u32 phase)
{
	const struct operand *a = prepare(a_bank, SRC_A, phase), *b = prepare(b_bank, SRC_B, phase);
	s32 sum[2][BLOCK_DATUMS], exponent[2][BLOCK_DATUMS], bias = product_bias(phase);
	u32 *datum = (u32 *)dst;

	for (u32 group = 0; group < 2; group++)
		for (u32 row = 0; row < BLOCK_ROWS; row++)
			sum_group(&sum[group][row * COLUMNS], &exponent[group][row * COLUMNS],
				  a, (a_row + group * GROUP) * COLUMNS,
				  b, (b_row + row) * COLUMNS + group * GROUP);
	for (u32 i = 0; i < BLOCK_DATUMS; i++)
		datum[i] = accumulate(datum[i], sum[0][i], exponent[0][i] - bias,
				      sum[1][i], exponent[1][i] - bias);
}

static __always_inline u32 significand_of(u32 value)
{
	return choose(value & FLOAT_EXPONENT, (value & FLOAT_FRACTION) | HIDDEN_BIT, 0);
}

/* Lost bits stick to the last place, unless nothing else is left. */
static __always_inline u32 shift_sticky(u32 value, s32 distance)
{
	u32 kept = value >> MIN(distance, ALL_OUT);

	return kept | ((kept != 0) & (kept << MIN(distance, ALL_OUT) != value));
}

/* A product of significands, with three guard bits and a sticky one, in 32-bit arithmetic. */
static __always_inline u32 multiply_sticky(u32 a, u32 b)
{
	enum { HALF = 12, LOST = FLOAT_FRACTION_BITS - GUARD_BITS };
	u32 a_high = a >> HALF, a_low = a % BIT(HALF), b_high = b >> HALF, b_low = b % BIT(HALF);
	u32 middle = a_high * b_low + a_low * b_high + (a_low * b_low >> HALF);

	return ((a_high * b_high << (2 * HALF - LOST)) + (middle >> (LOST - HALF))) |
	       (a * b % BIT(LOST) != 0);
}

/* For when some operand is infinite or NaN, or the product overflows by its exponents alone. */
static __always_inline u32 multiply_add_special(u32 a, u32 b, u32 c)
{
	u32 larger = MAX(a & ~FLOAT_SIGN, b & ~FLOAT_SIGN);
	u32 smaller = MIN(a & ~FLOAT_SIGN, b & ~FLOAT_SIGN);
	u32 infinity = ((a ^ b) & FLOAT_SIGN) | FLOAT_EXPONENT;
	u32 ordinary = choose((c & ~FLOAT_SIGN) == FLOAT_EXPONENT, c, infinity);
	u32 undefined = (larger == FLOAT_EXPONENT) &
			((smaller < HIDDEN_BIT) | (c == (infinity ^ FLOAT_SIGN)));

	return choose((MAX(larger, c & ~FLOAT_SIGN) > FLOAT_EXPONENT) | undefined, QUIET_NAN,
		      ordinary);
}

static __always_inline u32 round_to_even(u32 magnitude, s32 exponent)
{
	s32 excess = top_bit(magnitude | 1) - (FLOAT_FRACTION_BITS + GUARD_BITS);
	u32 result;

	exponent += excess;
	/* An underflow is shifted by one place only, and survives only by rounding up to normal. */
	excess += exponent <= 0;
	magnitude = magnitude << MAX(-excess, 0) >> MAX(excess, 0) |
		    ((excess > 0) & ((magnitude & (excess | 1)) != 0));
	result = (u32)MAX(exponent, 0) << FLOAT_FRACTION_BITS |
		 (magnitude >> GUARD_BITS & FLOAT_FRACTION);
	result += magnitude % BIT(GUARD_BITS) + result % 2 > BIT(GUARD_BITS - 1);
	result = choose(result & FLOAT_EXPONENT, result, 0);
	return choose(exponent >= FLOAT_EXPONENT_MAX, FLOAT_EXPONENT, result);
}

/* SFPMAD: the product keeps three guard bits, and denormals are zeros. */
static __always_inline u32 multiply_add(u32 a, u32 b, u32 c)
{
	s32 a_exponent = field(a, FLOAT_EXPONENT), b_exponent = field(b, FLOAT_EXPONENT);
	s32 c_exponent = field(c, FLOAT_EXPONENT), exponent = a_exponent + b_exponent - FLOAT_BIAS;
	s32 common = MAX(exponent, c_exponent);
	u32 sign = (a ^ b) & FLOAT_SIGN, special = multiply_add_special(a, b, c);
	u32 product = multiply_sticky(significand_of(a), significand_of(b));
	s32 total = with_sign(shift_sticky(product, common - exponent), sign) +
		    with_sign(shift_sticky(significand_of(c) << GUARD_BITS, common - c_exponent),
			      c & FLOAT_SIGN);
	u32 result = (total & FLOAT_SIGN) | round_to_even(abs(total), common);

	result = choose(total, result, c & sign);
	result = choose(!product | (exponent < 0), choose(c_exponent, c, c & sign), result);
	return choose(MAX(common, MAX(a_exponent, b_exponent)) >= FLOAT_EXPONENT_MAX, special, result);
}

u32 arith_multiply_add(u32 a, u32 b, u32 c)
{
	return multiply_add(a, b, c);
}

/* The same in every lane, after flipping the bits of @a and @c that are given. */
VECTORISED void arith_multiply_add_lanes(u32 *restrict result, const u32 *a, const u32 *b,
					 const u32 *c, u32 a_sign, u32 c_sign)
{
	for (size_t i = 0; i < LANES; i++)
		result[i] = multiply_add(a[i] ^ a_sign, b[i], c[i] ^ c_sign);
}
