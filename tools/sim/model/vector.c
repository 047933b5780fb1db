// SPDX-License-Identifier: GPL-2.0-only
/*
 * The vector unit's instructions: which forms exist, when each may issue, and its stack of flags.
 * The forms are those that the vendor's simulator runs.
 */
#include <stdio.h>

#include "tile.h"
#include "timing.h"
#include "vector.h"

enum { ENCC_KEEP = 0, ENCC_IMMEDIATE = 10, ENCC_USE = 1, ENCC_FLAGS = 2 };
enum { SFPCONFIG_IMMEDIATE = 1 };
enum { SFPCONFIG_SEQUENCES = 4, SFPCONFIG_MISC = 8, SFPCONFIG_LANES = 15 };

#define VECTOR_EFFORT		2

enum trait {
	/* Which registers the interlock takes it to read, in most modes. */
	READS_VD = BIT(0), READS_VC = BIT(1), READS_VB_VA = BIT(2), READS_ALL = BIT(3),
	/* Its result takes two clocks. */
	SLOW = BIT(4),
	MULTIPLIES = READS_VC | READS_VB_VA | SLOW,
};

#define LOAD_FORMATS	(BIT(MOVE_CONFIGURED) | MASK(MOVE_INT32, MOVE_BF16) | BIT(MOVE_UINT16) | \
			 BIT(MOVE_INT32_COMPLEMENT) | BIT(MOVE_LOW_HALF) | BIT(MOVE_HIGH_HALF))
#define FORM(opcode, ...) \
	[opcode - SFPLOAD] = { #opcode, __VA_ARGS__ }
#define UP_TO_MINUS_ONE		(LREG_MINUS_ONE + 1)

static const struct form {
	const char *name;
	u16 modes;		/* a bit for each that is modelled */
	u8 registers;		/* VD is below this */
	u8 traits;
} forms[] = {
	FORM(SFPLOAD, LOAD_FORMATS, UP_TO_MINUS_ONE, 0),
	FORM(SFPLOADI, MASK(LOADI_UNSIGNED, LOADI_BF16) | BIT(LOADI_SIGNED) | BIT(LOADI_HIGH) |
		       BIT(LOADI_LOW), WRITABLE_LREGS, 0),
	FORM(SFPSTORE, LOAD_FORMATS | BIT(MOVE_RAW) | BIT(MOVE_RAW_SWAPPED), UP_TO_MINUS_ONE,
	     READS_VD),
	FORM(SFPLUT, BIT(LUT_KEEP_SIGN), WRITABLE_LREGS, READS_ALL | SLOW),
	FORM(SFPMULI, BIT(0), WRITABLE_LREGS, READS_VD | SLOW),
	FORM(SFPADDI, BIT(0), WRITABLE_LREGS, READS_VD | SLOW),
	FORM(SFPDIVP2, MASK(DIVP2_ADD, 0), WRITABLE_LREGS, READS_VC),
	FORM(SFPEXEXP, MASK(EXEXP_SETS_FLAGS, 0) | BIT(EXEXP_SETS_FLAGS | FLAG_IF_POSITIVE),
	     WRITABLE_LREGS, READS_VC),
	FORM(SFPEXMAN, MASK(EXMAN_NO_HIDDEN_BIT, 0), WRITABLE_LREGS, READS_VC),
	FORM(SFPIADD, MASK(2, 0) | MASK(6, 4) | MASK(10, 8), WRITABLE_LREGS, READS_VC),
	FORM(SFPSHFT, MASK(3, 0) | BIT(5) | BIT(7), WRITABLE_LREGS, READS_VC),
	FORM(SFPSETCC, BIT(0) | BIT(SETCC_NONZERO) | BIT(SETCC_INVERT) |
		       BIT(SETCC_NONZERO | SETCC_INVERT), 1, READS_VC),
	FORM(SFPMOV, MASK(MOV_ALL_LANES, 0) | BIT(MOV_RANDOM), WRITABLE_LREGS, READS_VC),
	FORM(SFPABS, MASK(ABS_FLOAT, 0), WRITABLE_LREGS, READS_VC),
	FORM(SFPAND, MASK(LOGIC_FROM_VB, 0), WRITABLE_LREGS, READS_VC | READS_VD),
	FORM(SFPOR, MASK(LOGIC_FROM_VB, 0), WRITABLE_LREGS, READS_VC | READS_VD),
	FORM(SFPNOT, BIT(0), WRITABLE_LREGS, READS_VC),
	FORM(SFPLZ, BIT(0) | BIT(LZ_SETS_FLAGS) | BIT(LZ_WITHOUT_SIGN), WRITABLE_LREGS, READS_VC),
	FORM(SFPSETEXP, MASK(SET_FROM_EXPONENT, 0), WRITABLE_LREGS, READS_VC),
	FORM(SFPSETMAN, MASK(SET_FROM_IMMEDIATE, 0), WRITABLE_LREGS, READS_VC),
	FORM(SFPMAD, MASK(MAD_NEGATE_A | MAD_NEGATE_C, 0), WRITABLE_LREGS, MULTIPLIES),
	FORM(SFPADD, MASK(MAD_NEGATE_A | MAD_NEGATE_C, 0), WRITABLE_LREGS, MULTIPLIES),
	FORM(SFPMUL, MASK(MAD_NEGATE_A, 0), WRITABLE_LREGS, MULTIPLIES),
	FORM(SFPPUSHC, BIT(0), 1, 0),
	FORM(SFPPOPC, BIT(0), 1, 0),
	FORM(SFPSETSGN, MASK(SET_FROM_IMMEDIATE, 0), WRITABLE_LREGS, READS_VC),
	FORM(SFPENCC, BIT(ENCC_KEEP) | BIT(ENCC_IMMEDIATE), 1, 0),
	FORM(SFPCOMPC, BIT(0), 1, 0),
	FORM(SFPTRANSP, BIT(0), 1, READS_ALL),
	FORM(SFPXOR, BIT(0), WRITABLE_LREGS, READS_VC | READS_VD),
	FORM(SFPSTOCHRND, MASK(ROUND_S8, ROUND_BF16) | MASK(ROUND_S16, ROUND_U16), WRITABLE_LREGS,
	     READS_VC),
	FORM(SFPNOP, BIT(0), 1, 0),
	FORM(SFPCAST, BIT(CAST_TO_FLOAT) | BIT(CAST_COMPLEMENT), WRITABLE_LREGS, READS_VC),
	FORM(SFPCONFIG, MASK(SFPCONFIG_IMMEDIATE, 0), LREGS, 0),
	FORM(SFPSWAP, MASK(SWAP_MIN_IN_EVEN_ROWS, 0) | BIT(SWAP_MAX_TO_VD), UP_TO_MINUS_ONE, 0),
	FORM(SFPLOADMACRO, 0, 0, 0),
	FORM(SFPSHFT2, MASK(SHFT2_SHIFT_BITS, SHFT2_ROTATE), WRITABLE_LREGS, 0),
	FORM(SFPLUTFP32, BIT(LUTFP32_SIX_HALVES), WRITABLE_LREGS, READS_ALL | SLOW),
	FORM(SFPLE, BIT(COMPARE_SETS_FLAGS) | BIT(COMPARE_SETS_VD), WRITABLE_LREGS,
	     READS_VC | READS_VD),
	FORM(SFPGT, BIT(COMPARE_SETS_FLAGS) | BIT(COMPARE_SETS_VD), WRITABLE_LREGS,
	     READS_VC | READS_VD),
	FORM(SFPMUL24, MASK(MUL24_UPPER, 0), WRITABLE_LREGS, MULTIPLIES),
	FORM(SFPARECIP, BIT(0), WRITABLE_LREGS, READS_VC),
};

/* Bits that must be zero: they are in no field, or in one that is not modelled. */
static const u32 unused_bits[] = {
	[SFPLOAD] = MASK(12, 10), [SFPSTORE] = MASK(12, 10), [SFPLUT] = MOVE_IMMEDIATE,
	[SFPEXEXP ... SFPEXMAN] = IMMEDIATE, [SFPMOV ... SFPABS] = IMMEDIATE, [SFPLZ] = IMMEDIATE,
	[SFPCAST] = IMMEDIATE, [SFPSWAP] = IMMEDIATE, [SFPLE ... SFPGT] = IMMEDIATE,
	[SFPNOT] = IMMEDIATE, [SFPXOR] = IMMEDIATE, [SFPARECIP] = IMMEDIATE, [SFPSETMAN] = IMMEDIATE,
	[SFPSETCC] = IMMEDIATE, [SFPSETSGN] = MASK(23, 13), [SFPAND ... SFPOR] = MASK(23, 16),
	[SFPSETEXP] = MASK(23, 20), [SFPMAD ... SFPMUL] = MASK(23, 20), [SFPMUL24] = MASK(23, 20),
	[SFPPUSHC ... SFPPOPC] = WIDE_IMMEDIATE, [SFPCOMPC ... SFPTRANSP] = WIDE_IMMEDIATE,
	[SFPLUTFP32] = WIDE_IMMEDIATE, [SFPNOP] = WIDE_IMMEDIATE, [SFPENCC] = MASK(23, 14) | VC,
	[SFPSTOCHRND] = MASK(23, 16),
};

void vector_power_on(struct vector_unit *v)
{
	static const float constants[] = {
		0.8373f, 0, 1, -1, 1.0f / 512, -0.67487759f, -0.34484843f,
	};

	memset(v->lreg, POWER_ON_BYTE, sizeof(v->lreg));
	for_each_lane(lane) {
		for (u32 i = 0; i < ARRAY_SIZE(constants); i++)
			memcpy(&v->lreg[WRITABLE_LREGS + i][lane], &constants[i], sizeof(u32));
		v->lreg[LREG_LANE_NUMBERS][lane] = 2 * lane;
	}
	v->flags = ALL_LANES;
	v->use_flags = true;
}

static u32 lane_config_of(const struct vector_unit *v, const struct operation *op)
{
	return op->mode == SFPCONFIG_IMMEDIATE ? field(op->word, WIDE_IMMEDIATE) : v->lreg[0][0];
}

/* Targets below the constant registers set up SFPLOADMACRO, and so have no effect here. */
static bool is_known_config(const struct vector_unit *v, const struct operation *op)
{
	u32 immediate = field(op->word, WIDE_IMMEDIATE);
	bool given = op->mode == SFPCONFIG_IMMEDIATE;

	if (op->lanes != ALL_LANES ||
	    (!given && (immediate || memcmp(v->lreg[0], v->lreg[0] + 1, (LANES - 1) * sizeof(u32)))))
		return false;
	switch (op->vd) {
	case SFPCONFIG_SEQUENCES ... SFPCONFIG_MISC - 1:
		return true;
	case SFPCONFIG_MISC:
		return given && immediate <= MASK(11, 0);
	case LREG_ZERO ... LREG_ONE:
		return false;
	case LREG_MINUS_ONE:
		return !immediate;
	case SFPCONFIG_LANES:
		return !(lane_config_of(v, op) & ~(LANES_TRACK_INDICES | LANES_REVERSE_SWAP));
	}
	return !given;
}

/* Whether its other fields, and the unit's state, are modelled with a mode that is. */
static bool is_known(const struct vector_unit *v, const struct operation *op)
{
	u32 immediate = field(op->word, IMMEDIATE), mode = op->mode;

	if (op->word & unused_bits[op->opcode])
		return false;
	/* While swaps track indices in registers 4 to 7, silicon corrupts other results there. */
	if (v->lane_config & LANES_TRACK_INDICES && op->opcode >= SFPLUT && op->opcode != SFPCONFIG &&
	    op->vd >= LANE_ROWS)
		return false;
	switch (op->opcode) {
	case SFPDIVP2:
		return signed_field(op->word, IMMEDIATE) == (int8_t)immediate;
	case SFPSHFT:
		return mode & SHFT_IMMEDIATE || !immediate;
	case SFPSETCC:
		return v->use_flags;
	case SFPMOV:
		return mode != MOV_RANDOM || op->vc == LREG_ZERO;
	case SFPAND:
	case SFPOR:
		return mode & LOGIC_FROM_VB || !immediate;
	case SFPSETEXP:
	case SFPSETSGN:
		return mode == SET_FROM_IMMEDIATE || !immediate;
	case SFPADD:
		return op->va == LREG_ONE || op->vb == LREG_ONE;
	case SFPMUL:
	case SFPMUL24:
		return op->vc == LREG_ZERO;
	case SFPPUSHC:
		return v->depth < FLAG_STACK;
	case SFPPOPC:
		return v->depth;
	case SFPENCC:
		return mode == ENCC_IMMEDIATE || !immediate;
	case SFPCOMPC:
		return v->use_flags && (!v->depth || v->stack[v->depth - 1].use_flags);
	case SFPCONFIG:
		return is_known_config(v, op);
	case SFPSWAP:
		return !(v->lane_config & LANES_TRACK_INDICES) || op->vc < LANE_ROWS;
	case SFPSHFT2:
		return immediate < (mode == SHFT2_SHIFT_BITS ? LREGS : 1);
	}
	return true;
}

static bool refuse(struct thread *thread, const struct form *form, const struct operation *op)
{
	char why[96];

	if (!form->modes)
		snprintf(why, sizeof(why), "%s is not modelled", form->name);
	else
		snprintf(why, sizeof(why), "%s in mode %u is not modelled%s", form->name, op->mode,
			 !(form->modes & BIT(op->mode)) ? "" :
			 op->vd >= form->registers ? " with that register as VD" :
						     " with those operands or flags");
	return issue_refuse(thread, why);
}

/* The registers read, split by whether the interlock after a slow instruction notices the read. */
static void find_reads(const struct operation *op, u32 traits, u32 *noticed, u32 *missed)
{
	u32 vd = BIT(op->vd), vc = BIT(op->vc), vb = BIT(op->vb);

	*noticed = (traits & READS_VD ? vd : 0) | (traits & READS_VC ? vc : 0) |
		   (traits & READS_VB_VA ? vb | BIT(op->va) : 0) | (traits & READS_ALL ? ~0U : 0);
	*missed = 0;
	switch (op->opcode) {
	case SFPLOAD:
		*noticed = op->mode >= MOVE_LOW_HALF ? vd : 0;
		break;
	case SFPLOADI:
		*noticed = op->mode >= LOADI_HIGH ? vd : 0;
		break;
	case SFPIADD:
		*missed = op->mode & IADD_IMMEDIATE ? 0 : vd;
		break;
	case SFPSHFT:
		*noticed = op->mode & SHFT_IMMEDIATE && !(op->mode & SHFT_FROM_VC) ? 0 : vc;
		*missed = op->mode & SHFT_FROM_VC ? 0 : vd;
		break;
	case SFPSETEXP:
	case SFPSETMAN:
	case SFPSETSGN:
		*noticed |= op->mode == SET_FROM_IMMEDIATE ? 0 : vd;
		break;
	case SFPAND:
	case SFPOR:
		*missed = op->mode & LOGIC_FROM_VB ? vb : 0;
		break;
	case SFPCONFIG:
		*missed = op->mode == SFPCONFIG_IMMEDIATE ? 0 : BIT(0);
		break;
	case SFPSWAP:
		*(op->mode == SWAP_ALWAYS ? noticed : missed) = vc | vd;
		break;
	case SFPSHFT2:
		*noticed = op->mode == SHFT2_SHIFT_BITS ? vc | vd : 0;
		*missed = op->mode == SHFT2_SHIFT_BITS ? vb : vc;
		break;
	}
}

static void configure(struct vector_unit *v, const struct operation *op)
{
	u32 minus_one = FLOAT_SIGN | FLOAT_BIAS << FLOAT_FRACTION_BITS;

	if (op->vd == SFPCONFIG_LANES)
		v->lane_config = lane_config_of(v, op);
	else if (op->vd >= LREG_MINUS_ONE)
		for_each_lane(i)
			v->lreg[op->vd][i] = op->mode == SFPCONFIG_IMMEDIATE ? minus_one : v->lreg[0][0];
}

static void operate(struct thread *thread, const struct operation *op)
{
	struct vector_unit *v = &thread->coproc->vector;
	u32 immediate = field(op->word, IMMEDIATE);

	switch (op->opcode) {
	case SFPNOP:
		break;
	case SFPLOAD:
	case SFPSTORE:
		vector_move(thread, op);
		break;
	case SFPSWAP:
		lanes_swap(v, op);
		break;
	case SFPTRANSP:
		lanes_transpose(v, op);
		break;
	case SFPCONFIG:
		configure(v, op);
		break;
	case SFPENCC:
		v->flags = op->mode == ENCC_KEEP || immediate & ENCC_FLAGS ? ALL_LANES : 0;
		if (op->mode == ENCC_IMMEDIATE)
			v->use_flags = immediate & ENCC_USE;
		break;
	case SFPCOMPC:
		v->flags = ~v->flags & (v->depth ? v->stack[v->depth - 1].flags : ALL_LANES);
		break;
	case SFPPUSHC:
		v->stack[v->depth].flags = v->flags;
		v->stack[v->depth++].use_flags = v->use_flags;
		break;
	case SFPPOPC:
		v->flags = v->stack[--v->depth].flags;
		v->use_flags = v->stack[v->depth].use_flags;
		break;
	default:
		lanes_compute(v, op);
	}
}

static struct operation decode_operation(const struct vector_unit *v, u32 word)
{
	bool moves = field(word, OPCODE) <= SFPLUT;
	struct operation op = {
		.word = word,
		.opcode = field(word, OPCODE),
		.mode = moves ? field(word, MOVE_FORMAT) : field(word, MODE),
		.vd = moves ? field(word, MOVE_REGISTER) : field(word, VD),
		.vc = field(word, VC),
		.vb = field(word, VB),
		.va = field(word, VA),
		.lanes = v->use_flags ? v->flags : ALL_LANES,
	};

	if (op.opcode == SFPMOV && op.mode == MOV_ALL_LANES)
		op.lanes = ALL_LANES;
	return op;
}

/* It only stores itself for SFPLOADMACRO, and so has no effect here. */
static bool is_template(const struct operation *op)
{
	return op->vd >= UP_TO_MINUS_ONE && op->lanes == ALL_LANES && op->opcode > SFPLUT &&
	       op->opcode != SFPCONFIG && op->opcode != SFPLOADMACRO;
}

bool execute_vector(struct thread *thread, u32 word)
{
	struct vector_unit *v = &thread->coproc->vector;
	const struct operation op = decode_operation(v, word);
	const struct form *form = &forms[op.opcode - SFPLOAD];
	bool holds_unit = op.opcode == SFPSWAP ||
			  (op.opcode == SFPSHFT2 && op.mode != SHFT2_SHIFT_BITS);
	u32 noticed = 0, missed = 0;

	if (issue_must_wait(thread, v->free))
		return false;
	if (v->slow_result)
		find_reads(&op, form->traits, &noticed, &missed);
	if (noticed & v->slow_result && issue_must_wait(thread, v->slow_done))
		return false;
	if (is_template(&op))
		return true;
	if (!(form->modes & BIT(op.mode)) || op.vd >= form->registers || !is_known(v, &op))
		return refuse(thread, form, &op);
	if (missed & v->slow_result && thread->previous == v->slow_opcode)
		issue_refuse(thread, "it misses the result of the multiply-add before it; SFPNOP");
	operate(thread, &op);

	v->free = thread->time + (holds_unit ? CLOCKS_VECTOR : 1);
	v->slow_result = form->traits & SLOW ? BIT(op.vd) : 0;
	v->slow_opcode = op.opcode;
	v->slow_done = thread->time + CLOCKS_VECTOR;
	issue_occupy(thread, UNIT_VECTOR, v->free, thread->time + CLOCKS_VECTOR);
	effort += VECTOR_EFFORT;
	return true;
}
