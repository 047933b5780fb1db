// SPDX-License-Identifier: MIT
/* ftt_printf()'s conversions of doubles, in integer arithmetic alone. */
#include "printf.h"

#define FRACTION_BITS		52
#define EXPONENT_ALL_ONES	0x7ff
#define BIAS			1023
#define DEFAULT_PRECISION	6
/* Enough for every float exactly. A double's later digits are dropped. */
#define DIGITS			120

/* 0.d[0]d[1]... times the base to the power of @point. Its first and last digits are not zero. */
struct number {
	s32 base, count, point;
	u8 digit[DIGITS];
};

static u32 digit_at(const struct number *n, s32 place)
{
	return place >= 0 && place < n->count ? n->digit[place] : 0;
}

/* Multiplies the first @count digits by a factor below the base, adds @carry, and drops the rest. */
static void multiply(struct number *n, s32 count, u32 factor, u32 carry)
{
	for (s32 i = count - 1; i >= 0; i--) {
		carry += digit_at(n, i) * factor;
		n->digit[i] = carry % n->base;
		carry /= n->base;
	}
	if (carry) {
		count = ftt_min(count + 1, DIGITS);
		for (s32 i = count - 1; i; i--)
			n->digit[i] = n->digit[i - 1];
		n->digit[0] = carry;
		n->point++;
	}
	while (count && !n->digit[count - 1])
		count--;
	n->count = count;
}

/* Makes @n the integer @significand times two to the power of @exponent. */
static void expand(struct number *n, u64 significand, s32 exponent)
{
	for (; significand && !(significand & 1); significand >>= 1)
		exponent++;
	for (u32 bit = 0; bit < 64; bit++, significand <<= 1)
		multiply(n, n->point, 2, significand >> 63);
	for (; exponent > 0; exponent--)
		multiply(n, n->count, 2, 0);
	for (; n->count && exponent < 0; exponent++, n->point--)
		multiply(n, n->count, n->base / 2, 0);
	if (!n->count)
		n->point = 1;
}

/* Ties go to even. */
static void round_to(struct number *n, s32 count)
{
	u32 twice = 2 * digit_at(n, count) + (n->count > count + 1 || digit_at(n, count - 1) % 2);

	if (count < 0)
		n->count = 0;
	else if (count < n->count)
		multiply(n, count, 1, twice > (u32)n->base);
}

static void put_exponent(const struct conversion *conversion, char letter, s32 exponent, s32 digits)
{
	ftt_log_put(in_case(conversion, letter), 1);
	ftt_log_integer(&(struct conversion){ PLUS | PRECISE, 0, digits, 0, 'd' }, exponent);
}

/* @style is a, e or f. The first two show one digit before the point, and @exponent. */
static void put_digits(const struct conversion *conversion, const char *prefix,
		       const struct number *n, char style, s32 exponent)
{
	s32 point = style == 'f' ? n->point : 1, first = point > 0 ? 0 : point - 1;
	s32 end = point + conversion->precision, exponent_digits = 1, spaces;
	bool dot = conversion->precision || conversion->flags & ALTERNATE;

	for (s32 left = exponent / 10; left; left /= 10)
		exponent_digits++;
	exponent_digits += style == 'e' && exponent_digits == 1;
	spaces = ftt_log_open(conversion, prefix,
			      end - first + dot + (style == 'f' ? 0 : 2 + exponent_digits));
	for (s32 place = first; place < end; place++) {
		ftt_log_put(in_case(conversion, "0123456789abcdef"[digit_at(n, place)]), 1);
		ftt_log_put('.', dot && place == point - 1);
	}
	if (style != 'f')
		put_exponent(conversion, style == 'a' ? 'p' : 'e', exponent, exponent_digits);
	ftt_log_put(' ', spaces);
}

static void put_decimal(struct conversion *conversion, const char *sign, u64 significand,
			s32 exponent)
{
	s32 precision = conversion->flags & PRECISE ? conversion->precision : DEFAULT_PRECISION;
	char style = conversion->letter | ' ';
	struct number n;

	n.base = 10;
	n.count = 0;
	n.point = 0;
	expand(&n, significand, exponent - FRACTION_BITS);
	if (style == 'g') {
		s32 digits = precision ?: 1;

		round_to(&n, digits);
		style = n.point > -4 && n.point <= digits ? 'f' : 'e';
		precision = (conversion->flags & ALTERNATE ? digits : n.count) -
			    (style == 'f' ? n.point : 1);
	} else {
		round_to(&n, precision + (style == 'f' ? n.point : 1));
	}
	conversion->precision = precision < 0 ? 0 : precision;
	put_digits(conversion, sign, &n, style, n.point - 1);
}

static void put_hexadecimal(struct conversion *conversion, const char *sign, u64 significand,
			    s32 exponent)
{
	char prefix[] = { *sign, '0', in_case(conversion, 'x'), 0 };
	struct number n;

	for (; significand && !(significand >> FRACTION_BITS); significand <<= 1)
		exponent--;
	n.base = 16;
	n.count = 0;
	n.point = 0;
	expand(&n, significand, -FRACTION_BITS);
	if (conversion->flags & PRECISE)
		round_to(&n, conversion->precision + 1);
	else
		conversion->precision = n.count ? n.count - 1 : 0;
	put_digits(conversion, prefix + !*sign, &n, 'a', significand ? exponent : 0);
}

void ftt_log_double(struct conversion *conversion, u64 bits)
{
	const char *sign = sign_of(conversion, bits >> 63);
	s32 exponent = bits >> FRACTION_BITS & EXPONENT_ALL_ONES, spaces;
	u64 significand = bits & ((1ULL << FRACTION_BITS) - 1);

	if (exponent == EXPONENT_ALL_ONES) {
		conversion->flags &= ~ZEROS;
		spaces = ftt_log_open(conversion, sign, 3);
		for (const char *at = significand ? "nan" : "inf"; *at; at++)
			ftt_log_put(in_case(conversion, *at), 1);
		ftt_log_put(' ', spaces);
		return;
	}
	significand |= exponent ? 1ULL << FRACTION_BITS : 0;
	exponent = (exponent ?: 1) - BIAS;
	if ((conversion->letter | ' ') == 'a')
		put_hexadecimal(conversion, sign, significand, exponent);
	else
		put_decimal(conversion, sign, significand, exponent);
}
