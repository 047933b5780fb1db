// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the vector unit's instructions do to its registers and flags, bit for bit.
 *
 * An instruction is one loop over all lanes, which the compiler turns into the host's own vector
 * instructions. Only then are the lanes that are disabled left out.
 */
#include "vector.h"

#define HIDDEN_BIT		BIT(FLOAT_FRACTION_BITS)
#define FP16_FRACTION_BITS	10
#define FP16_EXPONENT		MASK(14, 10)
#define FP16_BIAS		15
#define RANDOM_TAPS		(BIT(31) | BIT(21) | BIT(1) | BIT(0))

/* Gives every lane of @to a value, which may depend on the lane i. */
#define SET(to, value)		({ for_each_lane(i) (to)[i] = (value); })
/* A bit for each lane i where the condition holds. */
#define WHERE(condition) ({							\
	u32 lanes_ = 0;								\
										\
	for (u32 i = 0; i < LANES; i++)						\
		lanes_ |= (u32)!!(condition) << i;				\
	lanes_;									\
})

union float_bits {
	u32 bits;
	float number;
};

/* Orders floats, NaNs and both zeros by sign and magnitude. */
static __always_inline s32 rank(u32 value)
{
	return value & FLOAT_SIGN ? value ^ ~FLOAT_SIGN : value;
}

static __always_inline u32 with_exponent(u32 value, u32 exponent)
{
	return (value & ~FLOAT_EXPONENT) | (exponent << FLOAT_FRACTION_BITS & FLOAT_EXPONENT);
}

static __always_inline u32 with_sign_of(u32 value, u32 other)
{
	return (value & ~FLOAT_SIGN) | (other & FLOAT_SIGN);
}

static __always_inline u32 shift(u32 value, s32 left, bool arithmetic)
{
	u32 right = -(u32)left % 32;

	if (left >= 0)
		return value << (u32)left % 32;
	return arithmetic ? (u32)((s32)value >> right) : value >> right;
}

/* Every exponent is a number's, even the least and the greatest. */
static __always_inline u32 widen_fp16(u32 half)
{
	u32 magnitude = (half & MASK(14, 0)) + ((FLOAT_BIAS - FP16_BIAS) << FP16_FRACTION_BITS);

	return with_sign_of(magnitude << (FLOAT_FRACTION_BITS - FP16_FRACTION_BITS), half << 16);
}

static __always_inline u32 immediate_of(u32 mode, u32 half)
{
	if (mode == LOADI_BF16 || mode == LOADI_HIGH)
		return half << 16;
	return mode == LOADI_FP16 ? widen_fp16(half) : mode == LOADI_SIGNED ? (u32)(s16)half : half;
}

/* Ties go away from zero. NaN becomes infinity, and a denormal plus zero. */
static __always_inline u32 round_to_bf16(u32 value)
{
	u32 rounded = MIN(value & ~FLOAT_SIGN, FLOAT_EXPONENT) + BIT(15);

	return value & FLOAT_EXPONENT ? with_sign_of(rounded & MASK(31, 16), value) : 0;
}

/* Gives a sign and a magnitude, in which ties go away from zero and NaN is the greatest. */
static __always_inline u32 round_to_integer(u32 value, u32 most, u32 sign)
{
	union float_bits size = { MIN(value & ~FLOAT_SIGN, (FLOAT_BIAS + 16) << FLOAT_FRACTION_BITS) };
	u32 halves = (s32)(size.number * 2), magnitude = MIN((halves + 1) / 2, most);

	return magnitude ? magnitude | (value & sign) : 0;
}

static __always_inline u32 integer_to_float(u32 value)
{
	union float_bits size = { .number = (s32)(value & ~FLOAT_SIGN) };

	return with_sign_of(size.bits, value);
}

/* The unit's table has the reciprocal of the middle of each 128th of a binade, to eight bits. */
static __always_inline u32 rough_reciprocal(u32 value)
{
	u32 exponent = field(value, FLOAT_EXPONENT);
	u32 significand = (s32)(65536.0f / (s32)(257 + 2 * field(value, MASK(22, 16))) + 0.5f);
	u32 size = with_exponent(significand << 16, 2 * FLOAT_BIAS - 1 - exponent);

	return with_sign_of(!exponent ? FLOAT_EXPONENT : exponent < 2 * FLOAT_BIAS - 1 ? size : 0,
			    value);
}

static __always_inline void step_random(struct vector_unit *v, u32 lanes)
{
	for_each_lane(i) {
		u32 state = v->random[i], taps = state & RANDOM_TAPS;
		u32 parity = taps >> 31 ^ taps >> 21 ^ taps >> 1 ^ taps;

		v->random[i] = choose(has_lane(lanes, i), ~parity << 31 | state >> 1, state);
	}
}

/* A coefficient of SFPLUT: a sign, three bits of negative exponent and four of fraction. */
static u32 widen_coefficient(u8 byte)
{
	return byte == UINT8_MAX ? 0 :
	       with_sign_of(with_exponent(byte << 19, FLOAT_BIAS - field(byte, MASK(6, 4))),
			    (u32)byte << 24);
}

static u32 widen_half_coefficient(u16 half)
{
	return (half & FP16_EXPONENT) == FP16_EXPONENT ? with_exponent(widen_fp16(half), 0) :
							 widen_fp16(half);
}

/* SFPLUT and SFPLUTFP32: the magnitude of register 3 picks a line, and is put into it. */
static void look_up(const struct vector_unit *v, const struct operation *op, u32 *result)
{
	static const union float_bits bounds[] = {
		{ .number = 0.5f }, { .number = 1 }, { .number = 1.5f }, { .number = 2 },
		{ .number = 3 },
	};
	u32 slope[LANES], size[LANES], offset[LANES];

	for_each_lane(i) {
		u32 piece = 0, first;

		size[i] = v->lreg[3][i] & ~FLOAT_SIGN;
		while (piece < ARRAY_SIZE(bounds) && size[i] >= bounds[piece].bits)
			piece++;
		first = v->lreg[piece / 2][i];
		if (op->opcode == SFPLUT) {
			slope[i] = widen_coefficient(first >> NBBY);
			offset[i] = widen_coefficient(first);
		} else {
			slope[i] = widen_half_coefficient(first >> piece % 2 * 16);
			offset[i] = widen_half_coefficient(v->lreg[4 + piece / 2][i] >> piece % 2 * 16);
		}
	}
	arith_multiply_add_lanes(result, slope, size, offset, 0, 0);
	if (op->opcode == SFPLUT)
		SET(result, with_sign_of(result[i], v->lreg[3][i]));
}

/* Returns false if the instruction is not one of those that treat a register as floats. */
static __always_inline bool compute_floats(struct vector_unit *v, const struct operation *op,
					   u32 *restrict r)
{
	const u32 *a = v->lreg[op->va], *b = v->lreg[op->vb];
	const u32 *c = v->lreg[op->vc], *d = v->lreg[op->vd];
	const u32 mode = op->mode, immediate = field(op->word, IMMEDIATE);
	const u32 most = (mode >= ROUND_U16 ? UINT16_MAX : UINT8_MAX) >> mode % 2;
	u32 given[LANES];

	switch (op->opcode) {
	case SFPMAD ... SFPMUL:
		arith_multiply_add_lanes(r, a, b, c, mode & MAD_NEGATE_A ? FLOAT_SIGN : 0,
					 mode & MAD_NEGATE_C ? FLOAT_SIGN : 0);
		return true;
	case SFPMULI:
		SET(given, field(op->word, WIDE_IMMEDIATE) << 16);
		arith_multiply_add_lanes(r, given, d, v->lreg[LREG_ZERO], 0, 0);
		return true;
	case SFPADDI:
		SET(given, field(op->word, WIDE_IMMEDIATE) << 16);
		arith_multiply_add_lanes(r, given, v->lreg[LREG_ONE], d, 0, 0);
		return true;
	case SFPLUT:
	case SFPLUTFP32:
		look_up(v, op, r);
		return true;
	case SFPDIVP2:
		SET(r, !(mode & DIVP2_ADD) ? with_exponent(c[i], immediate) :
		       (c[i] & FLOAT_EXPONENT) == FLOAT_EXPONENT ? c[i] :
		       with_exponent(c[i], field(c[i], FLOAT_EXPONENT) + immediate));
		return true;
	case SFPEXEXP:
		SET(r, field(c[i], FLOAT_EXPONENT) - (mode & EXEXP_BIASED ? 0 : FLOAT_BIAS));
		return true;
	case SFPEXMAN:
		SET(r, (c[i] & FLOAT_FRACTION) | (mode & EXMAN_NO_HIDDEN_BIT ? 0 : HIDDEN_BIT));
		return true;
	case SFPSETEXP:
		SET(given, d[i] >> (mode == SET_FROM_EXPONENT ? FLOAT_FRACTION_BITS : 0));
		SET(r, with_exponent(c[i], mode == SET_FROM_IMMEDIATE ? immediate : given[i]));
		return true;
	case SFPSETMAN:
		SET(r, (c[i] & ~FLOAT_FRACTION) | (d[i] & (mode == SET_FROM_VD ? FLOAT_FRACTION : 0)));
		return true;
	case SFPSETSGN:
		SET(given, d[i]);
		SET(r, with_sign_of(c[i], mode == SET_FROM_VD ? given[i] : immediate << 31));
		return true;
	case SFPSTOCHRND:
		step_random(v, op->lanes);
		if (mode == ROUND_BF16)
			SET(r, round_to_bf16(c[i]));
		else
			SET(r, round_to_integer(c[i], most, mode % 2 << 31));
		return true;
	case SFPARECIP:
		SET(r, rough_reciprocal(c[i]));
		return true;
	}
	return false;
}

static __always_inline void compute_bits(struct vector_unit *v, const struct operation *op,
					 u32 *restrict r)
{
	const u32 *a = v->lreg[op->va], *b = v->lreg[op->vb];
	const u32 *c = v->lreg[op->vc], *d = v->lreg[op->vd], *from;
	const u32 mode = op->mode, immediate = signed_field(op->word, IMMEDIATE);
	u32 word, mask;

	switch (op->opcode) {
	case SFPLOADI:
		word = immediate_of(mode, field(op->word, MOVE_IMMEDIATE));
		mask = mode == LOADI_HIGH ? MASK(15, 0) : mode == LOADI_LOW ? MASK(31, 16) : 0;
		SET(r, word | (d[i] & mask));
		break;
	case SFPIADD:
		if (mode & IADD_IMMEDIATE)
			SET(r, c[i] + immediate);
		else
			SET(r, c[i] + (mode & IADD_SUBTRACT ? -d[i] : d[i]));
		break;
	case SFPSHFT:
		from = mode & SHFT_FROM_VC ? c : d;
		if (mode & SHFT_IMMEDIATE)
			SET(r, shift(from[i], immediate, mode & SHFT_ARITHMETIC));
		else
			SET(r, shift(from[i], c[i], mode & SHFT_ARITHMETIC));
		break;
	case SFPMOV:
		from = mode == MOV_RANDOM ? v->random : c;
		SET(r, from[i] ^ (mode & MOV_NEGATE) << 31);
		if (mode == MOV_RANDOM)
			step_random(v, op->lanes);
		break;
	case SFPABS:
		if (mode & ABS_FLOAT)
			SET(r, c[i] > (FLOAT_SIGN | FLOAT_EXPONENT) ? c[i] : c[i] & ~FLOAT_SIGN);
		else
			SET(r, c[i] & FLOAT_SIGN ? -c[i] : c[i]);
		break;
	case SFPAND:
	case SFPOR:
		from = mode & LOGIC_FROM_VB ? b : d;
		word = op->opcode;
		SET(r, word == SFPAND ? from[i] & c[i] : from[i] | c[i]);
		break;
	case SFPXOR:
		SET(r, d[i] ^ c[i]);
		break;
	case SFPNOT:
		SET(r, ~c[i]);
		break;
	case SFPLZ:
		mask = mode & LZ_WITHOUT_SIGN ? ~FLOAT_SIGN : ~0U;
		SET(r, c[i] & mask ? __builtin_clz(c[i] & mask) : 32);
		break;
	case SFPCAST:
		if (mode == CAST_TO_FLOAT)
			SET(r, integer_to_float(c[i]));
		else
			SET(r, c[i] & FLOAT_SIGN ? FLOAT_SIGN | -c[i] : c[i]);
		break;
	case SFPSHFT2:
		if (mode == SHFT2_SHIFT_BITS) {
			SET(r, shift(b[i], c[i], false));
			break;
		}
		memcpy(r + 1, c, (LANES - 1) * sizeof(*r));
		for (u32 i = 0; i < LANES; i += ROW_LANES)
			r[i] = mode == SHFT2_ROTATE ? c[i + ROW_LANES - 1] : 0;
		break;
	case SFPMUL24:
		word = mode & MUL24_UPPER ? FLOAT_FRACTION_BITS : 0;
		SET(r, (u64)(a[i] & FLOAT_FRACTION) * (b[i] & FLOAT_FRACTION) >> word & FLOAT_FRACTION);
		break;
	case SFPSETCC:
		word = mode & SETCC_NONZERO ? ~0U : FLOAT_SIGN;
		mask = mode & SETCC_INVERT ? ~0U : 0;
		SET(r, c[i] & word ? ~mask : mask);
		break;
	default:
		mask = op->opcode == SFPLE ? ~0U : 0;
		SET(r, rank(d[i]) > rank(c[i]) ? ~mask : mask);
	}
}

/* Any instruction that gives each lane a result, a flag or both. Lanes that are off stay off. */
VECTORISED void lanes_compute(struct vector_unit *v, const struct operation *op)
{
	const u32 opcode = op->opcode, mode = op->mode, lanes = op->lanes;
	bool tests = opcode == SFPSETCC ||
		     ((opcode == SFPGT || opcode == SFPLE) && mode == COMPARE_SETS_FLAGS);
	u32 r[LANES], *d = v->lreg[op->vd], flags = v->flags;

	if (!compute_floats(v, op, r))
		compute_bits(v, op, r);
	if (tests)
		flags = WHERE(r[i]);
	else if ((opcode == SFPIADD && !(mode & IADD_KEEP_FLAGS)) ||
		 (opcode == SFPEXEXP && mode & EXEXP_SETS_FLAGS))
		flags = WHERE(r[i] & FLOAT_SIGN) ^ (mode & FLAG_IF_POSITIVE ? ALL_LANES : 0);
	else if (opcode == SFPLZ && mode & LZ_SETS_FLAGS)
		flags = WHERE(r[i] != 32);
	v->flags = (v->flags & ~lanes) | (flags & lanes);
	if (!tests)
		SET(d, choose(has_lane(lanes, i), r[i], d[i]));
}

static __always_inline void exchange(struct vector_unit *v, u32 first, u32 second, u32 lanes)
{
	u32 *c = v->lreg[first], *d = v->lreg[second], old_c[LANES], old_d[LANES];

	memcpy(old_c, c, sizeof(old_c));
	memcpy(old_d, d, sizeof(old_d));
	if (first < WRITABLE_LREGS)
		SET(c, choose(has_lane(lanes, i), old_d[i], old_c[i]));
	if (second < WRITABLE_LREGS)
		SET(d, choose(has_lane(lanes, i), old_c[i], old_d[i]));
}

VECTORISED void lanes_swap(struct vector_unit *v, const struct operation *op)
{
	static const u32 max_to_vd[] = {
		[SWAP_MIN_IN_UPPER_ROWS] = MASK(31, 16),
		[SWAP_MIN_IN_EVEN_ROWS] = MASK(31, 24) | MASK(15, 8),
		[SWAP_MAX_TO_VD] = ALL_LANES,
	};
	const u32 *c = v->lreg[op->vc], *d = v->lreg[op->vd];
	u32 lanes = op->lanes;

	if (op->mode != SWAP_ALWAYS)
		lanes &= WHERE(rank(c[i]) < rank(d[i])) ^ max_to_vd[op->mode] ^
			 (v->lane_config & LANES_REVERSE_SWAP ? ALL_LANES : 0);
	exchange(v, op->vc, op->vd, lanes);
	if (v->lane_config & LANES_TRACK_INDICES)
		exchange(v, op->vc + LANE_ROWS, op->vd + LANE_ROWS, lanes);
}

/* In each group of four registers, row j of register i trades places with row i of register j. */
VECTORISED void lanes_transpose(struct vector_unit *v, const struct operation *op)
{
	u32 moved[WRITABLE_LREGS][LANES], lanes = op->lanes;

	for (u32 reg = 0; reg < WRITABLE_LREGS; reg++)
		for (u32 row = 0; row < LANE_ROWS; row++)
			memcpy(&moved[reg][row * ROW_LANES],
			       &v->lreg[reg - reg % LANE_ROWS + row][reg % LANE_ROWS * ROW_LANES],
			       ROW_LANES * sizeof(u32));
	for (u32 reg = 0; reg < WRITABLE_LREGS; reg++)
		SET(v->lreg[reg], choose(has_lane(lanes, i), moved[reg][i], v->lreg[reg][i]));
}
