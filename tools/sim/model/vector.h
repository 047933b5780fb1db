/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the vector unit share: an instruction, taken apart. */
#ifndef MODEL_VECTOR_H
#define MODEL_VECTOR_H

#include "coproc.h"

#define WRITABLE_LREGS		8
#define LREG_ZERO		9
#define LREG_ONE		10
#define LREG_MINUS_ONE		11
#define LREG_LANE_NUMBERS	15
#define ROW_LANES		8
#define LANE_ROWS		(LANES / ROW_LANES)
#define ALL_LANES		(~0U)

/* The fields of SFPLOAD to SFPLUT, */
#define MOVE_IMMEDIATE		MASK(15, 0)
#define MOVE_FORMAT		MASK(19, 16)
#define MOVE_REGISTER		MASK(23, 20)
/* and of the others. */
#define MODE			MASK(3, 0)
#define VD			MASK(7, 4)
#define VC			MASK(11, 8)
#define VB			MASK(15, 12)
#define VA			MASK(19, 16)
#define IMMEDIATE		MASK(23, 12)
#define WIDE_IMMEDIATE		MASK(23, 8)

enum {
	LOADI_BF16 = 0, LOADI_FP16 = 1, LOADI_UNSIGNED = 2, LOADI_SIGNED = 4, LOADI_HIGH = 8,
	LOADI_LOW = 10,
};

enum { LUT_KEEP_SIGN = 4, LUTFP32_SIX_HALVES = 2 };
enum { DIVP2_ADD = 1 };
enum { EXEXP_BIASED = 1, EXEXP_SETS_FLAGS = 2, EXMAN_NO_HIDDEN_BIT = 1 };
enum { IADD_IMMEDIATE = 1, IADD_SUBTRACT = 2, IADD_KEEP_FLAGS = 4 };
/* In SFPEXEXP and SFPIADD. */
enum { FLAG_IF_POSITIVE = 8 };
enum { SHFT_IMMEDIATE = 1, SHFT_ARITHMETIC = 2, SHFT_FROM_VC = 4 };
enum { SETCC_NONZERO = 2, SETCC_INVERT = 4 };
enum { MOV_NEGATE = 1, MOV_ALL_LANES = 2, MOV_RANDOM = 8 };
enum { ABS_FLOAT = 1 };
enum { LOGIC_FROM_VB = 1 };
enum { LZ_SETS_FLAGS = 2, LZ_WITHOUT_SIGN = 4 };
enum { SET_FROM_VD = 0, SET_FROM_IMMEDIATE = 1, SET_FROM_EXPONENT = 2 };
enum { MAD_NEGATE_A = 1, MAD_NEGATE_C = 2 };
enum { ROUND_BF16 = 1, ROUND_U8 = 2, ROUND_S8 = 3, ROUND_U16 = 6, ROUND_S16 = 7 };
enum { CAST_TO_FLOAT = 0, CAST_COMPLEMENT = 3 };
enum {
	SWAP_ALWAYS = 0, SWAP_MIN_TO_VD = 1, SWAP_MIN_IN_UPPER_ROWS = 2, SWAP_MIN_IN_EVEN_ROWS = 3,
	SWAP_MAX_TO_VD = 9,
};

enum { SHFT2_ROTATE = 3, SHFT2_SHIFT_LANES = 4, SHFT2_SHIFT_BITS = 5 };
enum { COMPARE_SETS_FLAGS = 1, COMPARE_SETS_VD = 8 };
enum { MUL24_UPPER = 1 };

/* Bits of a lane's configuration. */
#define LANES_TRACK_INDICES	BIT(2)
#define LANES_REVERSE_SWAP	BIT(8)

struct operation {
	u32 word, opcode, mode, vd, vc, vb, va;
	u32 lanes;		/* those that are enabled */
};

#define for_each_lane(lane)	for (u32 lane = 0; lane < LANES; lane++)

static __always_inline bool has_lane(u32 lanes, u32 lane)
{
	return lanes >> lane & 1;
}

/* lanes.c */
void lanes_compute(struct vector_unit *v, const struct operation *op);
void lanes_swap(struct vector_unit *v, const struct operation *op);
void lanes_transpose(struct vector_unit *v, const struct operation *op);

/* vector_dst.c */
enum {
	MOVE_CONFIGURED = 0, MOVE_BF16 = 2, MOVE_FP32 = 3, MOVE_INT32 = 4, MOVE_UINT16 = 6,
	MOVE_RAW = 7, MOVE_RAW_SWAPPED = 9, MOVE_INT32_COMPLEMENT = 12, MOVE_LOW_HALF = 14,
	MOVE_HIGH_HALF = 15,
};

void vector_move(struct thread *thread, const struct operation *op);

#endif
