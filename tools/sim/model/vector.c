// SPDX-License-Identifier: GPL-2.0-only
/* The vector unit: 32 lanes, which stand for every other column of four rows of Dst. */
#include "tile.h"
#include "timing.h"

/* Loads and stores. */
#define MOVE_ADDRESS		MASK(9, 0)
#define MOVE_ODD_COLUMNS	BIT(1)
#define MOVE_MODE		MASK(15, 13)
#define MOVE_IMMEDIATE		MASK(15, 0)
#define MOVE_FORMAT		MASK(19, 16)
#define MOVE_REGISTER		MASK(23, 20)

/* Everything else. */
#define MODIFIER		MASK(3, 0)
#define VD			MASK(7, 4)
#define VC			MASK(11, 8)
#define VB			MASK(15, 12)
#define VA			MASK(19, 16)
#define IMMEDIATE		MASK(23, 12)

enum { MOVE_CONFIGURED = 0, MOVE_FP32 = 3, MOVE_INT32 = 4, MOVE_RAW = 7 };
enum { LOADI_BF16 = 0, LOADI_UNSIGNED = 2, LOADI_SIGNED = 4, LOADI_HIGH = 8, LOADI_LOW = 10 };
enum { IADD_IMMEDIATE = 1, IADD_SUBTRACT = 2, IADD_KEEP_FLAGS = 4, IADD_FLAG_IF_POSITIVE = 8 };
enum { SHFT_IMMEDIATE = 1, SHFT_ARITHMETIC = 2, SHFT_FROM_VC = 4 };
enum { MAD_NEGATE_A = 1, MAD_NEGATE_C = 2 };
enum { MOV_NEGATE = 1, MOV_ALL_LANES = 2 };
enum { AND_FROM_VB = 1 };
enum { SWAP_ALWAYS = 0, SWAP_MIN_TO_VD = 1, SWAP_MAX_TO_VD = 9 };
enum { ENCC_KEEP = 0, ENCC_IMMEDIATE = 10, ENCC_USE = 1, ENCC_FLAGS = 2 };
enum { SHFT2_ROTATE = 3 };
enum { DIVP2_ADD = 1 };
enum { SET_FROM_VD = 0, SET_FROM_IMMEDIATE = 1 };
enum { SETCC_NEGATIVE = 0, SETCC_ZERO = 6 };
enum { GT_SETS_FLAGS = 1 };
enum { SFPCONFIG_IMMEDIATE = 1, SFPCONFIG_MINUS_ONE = 11, SFPCONFIG_LANES = 15 };

#define WRITABLE_LREGS		8
#define LREG_LANE_NUMBERS	15
#define ROW_LANES		8
#define LANE_ROWS		(LANES / ROW_LANES)
#define ALL_LANES		(~0U)
#define VECTOR_EFFORT		6

/* The modifiers or formats that are modelled, as a bit for each value. */
static const u16 known_modifiers[256] = {
	[SFPLOAD] = BIT(MOVE_CONFIGURED) | BIT(MOVE_FP32) | BIT(MOVE_INT32),
	[SFPSTORE] = BIT(MOVE_CONFIGURED) | BIT(MOVE_FP32) | BIT(MOVE_INT32) | BIT(MOVE_RAW),
	[SFPLOADI] = BIT(LOADI_BF16) | BIT(LOADI_UNSIGNED) | BIT(LOADI_SIGNED) | BIT(LOADI_HIGH) |
		     BIT(LOADI_LOW),
	[SFPIADD] = MASK(2, 0) | MASK(6, 4) | MASK(10, 8),
	[SFPSHFT] = MASK(3, 0) | BIT(5) | BIT(7),
	[SFPMOV] = MASK(MOV_ALL_LANES, 0),
	[SFPAND] = MASK(AND_FROM_VB, 0),
	[SFPMAD] = MASK(MAD_NEGATE_A | MAD_NEGATE_C, 0),
	[SFPENCC] = BIT(ENCC_KEEP) | BIT(ENCC_IMMEDIATE),
	[SFPTRANSP] = BIT(0),
	[SFPNOP] = BIT(0),
	[SFPSWAP] = BIT(SWAP_ALWAYS) | BIT(SWAP_MIN_TO_VD) | BIT(SWAP_MAX_TO_VD),
	[SFPSHFT2] = BIT(SHFT2_ROTATE),
	[SFPDIVP2] = BIT(DIVP2_ADD),
	[SFPSETEXP] = BIT(SET_FROM_IMMEDIATE),
	[SFPSETMAN] = BIT(SET_FROM_IMMEDIATE),
	[SFPSETSGN] = BIT(SET_FROM_VD) | BIT(SET_FROM_IMMEDIATE),
	[SFPSETCC] = BIT(SETCC_NEGATIVE) | BIT(SETCC_ZERO),
	[SFPGT] = BIT(GT_SETS_FLAGS),
	[SFPCOMPC] = BIT(0),
};

struct operation {
	u32 word, opcode, modifier, vd, vc;
	u32 lanes;
};

#define for_each_lane(lane, op) \
	for (u32 left_ = (op)->lanes, lane; left_ && (lane = __builtin_ctz(left_), true); \
	     left_ &= left_ - 1)

void vector_power_on(struct vector_unit *v)
{
	static const float constants[] = {
		0.8373f, 0, 1, -1, 1.0f / 512, -0.67487759f, -0.34484843f,
	};

	memset(v->lreg, POWER_ON_BYTE, sizeof(v->lreg));
	for (u32 lane = 0; lane < LANES; lane++) {
		for (u32 i = 0; i < ARRAY_SIZE(constants); i++)
			memcpy(&v->lreg[WRITABLE_LREGS + i][lane], &constants[i], sizeof(u32));
		v->lreg[LREG_LANE_NUMBERS][lane] = 2 * lane;
	}
	v->use_flags = true;
	v->flags = ALL_LANES;
}

/* The registers read, split by whether the interlock after an SFPMAD notices the read. */
static void find_reads(const struct operation *op, u32 *noticed, u32 *missed)
{
	u32 vd = BIT(op->vd), vc = BIT(op->vc), vb = BIT(field(op->word, VB));

	*noticed = 0;
	*missed = 0;
	switch (op->opcode) {
	case SFPLOADI:
		*noticed = op->modifier >= LOADI_HIGH ? vd : 0;
		break;
	case SFPSTORE:
		*noticed = vd;
		break;
	case SFPIADD:
		*noticed = vc;
		*missed = op->modifier & IADD_IMMEDIATE ? 0 : vd;
		break;
	case SFPSHFT:
		*noticed = op->modifier & SHFT_IMMEDIATE && !(op->modifier & SHFT_FROM_VC) ? 0 : vc;
		*missed = op->modifier & SHFT_FROM_VC ? 0 : vd;
		break;
	case SFPMOV:
	case SFPDIVP2:
	case SFPSETEXP:
	case SFPSETMAN:
	case SFPSETCC:
		*noticed = vc;
		break;
	case SFPSETSGN:
		*noticed = op->modifier == SET_FROM_VD ? vc | vd : vc;
		break;
	case SFPGT:
		*noticed = vc | vd;
		break;
	case SFPAND:
		*noticed = vc | vd;
		*missed = op->modifier & AND_FROM_VB ? vb : 0;
		break;
	case SFPMAD:
		*noticed = BIT(field(op->word, VA)) | vb | vc;
		break;
	case SFPTRANSP:
		*noticed = MASK(WRITABLE_LREGS - 1, 0);
		break;
	case SFPSWAP:
		*(op->modifier == SWAP_ALWAYS ? noticed : missed) = vc | vd;
		break;
	case SFPSHFT2:
		*missed = vc;
		break;
	}
}

/* A store to a cleared row leaves its other columns undefined, which shows as garbage. */
static void move(struct thread *thread, const struct operation *op)
{
	u32 address = field(op->word, MOVE_ADDRESS) + thread->dst_row.at + thread->word[THREAD_DST];
	u32 row = dst_locate(address - address % LANE_ROWS), first = row % BLOCK_ROWS;
	struct dst_block *block = dst_use(thread, UNIT_VECTOR, row);
	u8 *cleared = &thread->coproc->cleared[row / BLOCK_ROWS];
	u32 *lreg = thread->coproc->vector.lreg[op->vd];

	if (op->modifier == MOVE_CONFIGURED &&
	    !(config_for(thread, UNIT_VECTOR)[CONFIG_ALU] & ALU_VECTOR_FP32))
		issue_refuse(thread, "only a 32-bit Dst is modelled");
	for (u32 i = first; i < first + LANE_ROWS; i++) {
		if (!(*cleared & BIT(i)))
			continue;
		if (op->opcode == SFPLOAD)
			issue_refuse(thread, "a vector load from cleared rows of Dst is undefined");
		memset(block->row[i], POWER_ON_BYTE, sizeof(block->row[i]));
		*cleared &= ~BIT(i);
	}
	for_each_lane(lane, op) {
		u32 *datum = &block->row[first + lane / ROW_LANES]
					[2 * (lane % ROW_LANES) + field(address, MOVE_ODD_COLUMNS)];

		if (op->opcode == SFPLOAD)
			lreg[lane] = *datum;
		else if (op->modifier == MOVE_RAW)
			*datum = dst_from_stored(lreg[lane]);
		else if (op->modifier == MOVE_INT32 || lreg[lane] & FLOAT_EXPONENT)
			*datum = lreg[lane];
		else
			*datum = lreg[lane] & FLOAT_SIGN;
	}
	matrix_step_rows(thread, field(op->word, MOVE_MODE));
}

static u32 load_immediate(u32 modifier, u32 immediate, u32 old)
{
	switch (modifier) {
	case LOADI_BF16:
		return immediate << 16;
	case LOADI_SIGNED:
		return (s16)immediate;
	case LOADI_HIGH:
		return immediate << 16 | (old & MASK(15, 0));
	case LOADI_LOW:
		return immediate | (old & MASK(31, 16));
	}
	return immediate;
}

static u32 shift(u32 value, s32 left, bool arithmetic)
{
	u32 right = -(u32)left % 32;

	if (left >= 0)
		return value << left % 32;
	return arithmetic ? (u32)((s32)value >> right) : value >> right;
}

static u32 with_exponent(u32 value, u8 exponent)
{
	return (value & ~FLOAT_EXPONENT) | exponent << FLOAT_FRACTION_BITS;
}

static u32 lane_result(const struct vector_unit *v, const struct operation *op, u32 lane)
{
	u32 d = v->lreg[op->vd][lane], c = v->lreg[op->vc][lane];
	u32 b = v->lreg[field(op->word, VB)][lane], a = v->lreg[field(op->word, VA)][lane];
	u32 immediate = signed_field(op->word, IMMEDIATE), mod = op->modifier;

	switch (op->opcode) {
	case SFPLOADI:
		return load_immediate(mod, field(op->word, MOVE_IMMEDIATE), d);
	case SFPIADD:
		return c + (mod & IADD_IMMEDIATE ? immediate : mod & IADD_SUBTRACT ? -d : d);
	case SFPSHFT:
		return shift(mod & SHFT_FROM_VC ? c : d, mod & SHFT_IMMEDIATE ? immediate : c,
			     mod & SHFT_ARITHMETIC);
	case SFPMOV:
		return mod & MOV_NEGATE ? c ^ FLOAT_SIGN : c;
	case SFPAND:
		return c & (mod & AND_FROM_VB ? b : d);
	case SFPDIVP2:
		return (c & FLOAT_EXPONENT) == FLOAT_EXPONENT ? c :
		       with_exponent(c, field(c, FLOAT_EXPONENT) + immediate);
	case SFPSETEXP:
		return with_exponent(c, immediate);
	case SFPSETMAN:
		return (c & ~FLOAT_FRACTION) | field(op->word, IMMEDIATE) << 11;
	case SFPSETSGN:
		return (c & ~FLOAT_SIGN) | (mod == SET_FROM_VD ? d & FLOAT_SIGN : immediate << 31);
	case SFPMAD:
		return arith_multiply_add(mod & MAD_NEGATE_A ? a ^ FLOAT_SIGN : a, b,
					  mod & MAD_NEGATE_C ? c ^ FLOAT_SIGN : c);
	}
	return v->lreg[op->vc][lane % ROW_LANES ? lane - 1 : lane + ROW_LANES - 1];
}

static void lanewise(struct vector_unit *v, const struct operation *op)
{
	u32 result[LANES], negative = 0;

	for_each_lane(lane, op)
		result[lane] = lane_result(v, op, lane);
	for_each_lane(lane, op) {
		v->lreg[op->vd][lane] = result[lane];
		negative |= result[lane] >> 31 << lane;
	}
	if (op->opcode == SFPIADD && !(op->modifier & IADD_KEEP_FLAGS))
		v->flags = (v->flags & ~op->lanes) |
			   (op->modifier & IADD_FLAG_IF_POSITIVE ? op->lanes ^ negative : negative);
}

/* Orders floats, NaNs and both zeros by sign and magnitude. */
static s32 rank(u32 value)
{
	return value & FLOAT_SIGN ? value ^ ~FLOAT_SIGN : value;
}

/* Lanes that are off stay off, except that SFPCOMPC exchanges the two sets. */
static void test(struct thread *thread, const struct operation *op)
{
	struct vector_unit *v = &thread->coproc->vector;

	if (!v->use_flags)
		issue_refuse(thread, "setting the lanes' flags while they are unused is not modelled");
	if (op->opcode == SFPCOMPC) {
		v->flags = ~v->flags;
		return;
	}
	for_each_lane(lane, op) {
		u32 c = v->lreg[op->vc][lane];
		bool holds = op->opcode == SFPGT ? rank(v->lreg[op->vd][lane]) > rank(c) :
			     op->modifier == SETCC_ZERO ? !c : c >> 31;

		if (!holds)
			v->flags &= ~BIT(lane);
	}
}

static void swap(struct vector_unit *v, const struct operation *op)
{
	for_each_lane(lane, op) {
		u32 c = v->lreg[op->vc][lane], d = v->lreg[op->vd][lane];

		if (op->modifier != SWAP_ALWAYS &&
		    (rank(c) < rank(d)) != (op->modifier == SWAP_MIN_TO_VD))
			continue;
		if (op->vc < WRITABLE_LREGS)
			v->lreg[op->vc][lane] = d;
		if (op->vd < WRITABLE_LREGS)
			v->lreg[op->vd][lane] = c;
	}
}

/* In each group of four registers, row j of register i trades places with row i of register j. */
static void transpose(struct vector_unit *v, const struct operation *op)
{
	u32 old[WRITABLE_LREGS][LANES];

	memcpy(old, v->lreg, sizeof(old));
	for (u32 reg = 0; reg < WRITABLE_LREGS; reg++)
		for_each_lane(lane, op)
			v->lreg[reg][lane] = old[reg - reg % LANE_ROWS + lane / ROW_LANES]
						[reg % LANE_ROWS * ROW_LANES + lane % ROW_LANES];
}

static void enable_lanes(struct vector_unit *v, const struct operation *op)
{
	u32 immediate = field(op->word, IMMEDIATE);

	v->flags = op->modifier == ENCC_KEEP || immediate & ENCC_FLAGS ? ALL_LANES : 0;
	if (op->modifier == ENCC_IMMEDIATE)
		v->use_flags = immediate & ENCC_USE;
}

static struct operation decode_operation(const struct vector_unit *v, u32 word)
{
	bool moves = field(word, OPCODE) <= SFPSTORE;
	struct operation op = {
		.word = word,
		.opcode = field(word, OPCODE),
		.modifier = moves ? field(word, MOVE_FORMAT) : field(word, MODIFIER),
		.vd = moves ? field(word, MOVE_REGISTER) : field(word, VD),
		.vc = field(word, VC),
		.lanes = v->use_flags ? v->flags : ALL_LANES,
	};

	if (op.opcode == SFPMOV && op.modifier == MOV_ALL_LANES)
		op.lanes = ALL_LANES;
	return op;
}

bool execute_vector(struct thread *thread, u32 word)
{
	struct vector_unit *v = &thread->coproc->vector;
	struct operation op = decode_operation(v, word);
	u32 noticed, missed;

	if (!(known_modifiers[op.opcode] & BIT(op.modifier)))
		return issue_refuse(thread, "its modifier is not modelled");
	if (op.vd >= WRITABLE_LREGS && op.opcode != SFPSTORE && op.opcode != SFPSWAP)
		return issue_refuse(thread, "it writes a constant register");
	find_reads(&op, &noticed, &missed);
	if (issue_must_wait(thread, v->free) ||
	    (noticed & v->mad_result && issue_must_wait(thread, v->mad_done)))
		return false;
	if (missed & v->mad_result && thread->previous == SFPMAD)
		issue_refuse(thread, "it misses the result of the SFPMAD before it; SFPNOP");

	if (op.opcode == SFPLOAD || op.opcode == SFPSTORE)
		move(thread, &op);
	else if (op.opcode == SFPSWAP)
		swap(v, &op);
	else if (op.opcode == SFPTRANSP)
		transpose(v, &op);
	else if (op.opcode == SFPENCC)
		enable_lanes(v, &op);
	else if (op.opcode == SFPSETCC || op.opcode == SFPGT || op.opcode == SFPCOMPC)
		test(thread, &op);
	else if (op.opcode != SFPNOP)
		lanewise(v, &op);

	v->free = thread->time +
		  (op.opcode == SFPSWAP || op.opcode == SFPSHFT2 ? CLOCKS_VECTOR : 1);
	v->mad_result = op.opcode == SFPMAD ? BIT(op.vd) : 0;
	v->mad_done = thread->time + CLOCKS_VECTOR;
	issue_occupy(thread, UNIT_VECTOR, v->free, thread->time + CLOCKS_VECTOR);
	effort += VECTOR_EFFORT;
	return true;
}

/* Only the two forms that restore what a chip reset leaves. They reach enabled lanes alone. */
bool execute_sfpconfig(struct thread *thread, u32 word)
{
	struct vector_unit *v = &thread->coproc->vector;
	u32 vd = field(word, VD);

	if ((word & ~(OPCODE | VD)) != SFPCONFIG_IMMEDIATE ||
	    (v->use_flags && v->flags != ALL_LANES) ||
	    (vd != SFPCONFIG_MINUS_ONE && vd != SFPCONFIG_LANES))
		return issue_refuse(thread, "that form of SFPCONFIG is not modelled");
	if (vd == SFPCONFIG_LANES)
		v->lane_config = 0;
	for (u32 lane = 0; vd == SFPCONFIG_MINUS_ONE && lane < LANES; lane++)
		v->lreg[vd][lane] = FLOAT_SIGN | FLOAT_BIAS << FLOAT_FRACTION_BITS;
	return true;
}
