/* SPDX-License-Identifier: GPL-2.0-only */
/* The skeleton of an element-wise op, which then is only its arithmetic. */
#ifndef MAP_H
#define MAP_H

#include "flow.h"

/* The vector registers that hold the inputs, in fp32. The result goes in X. */
enum { X, Y };

/*
 * Makes X odd if it is off by @error, a register from 1 to 5. Rounding it to a narrower format then
 * gives what rounding the exact result would have. Overwrites registers 6 and 7.
 */
ftt_inline void map_round_to_odd(u32 error)
{
	enum { SIZE = 6, BITS };

	ftt_vector_abs(SIZE, error);
	ftt_vector_constant(BITS, __builtin_inff());
	ftt_vector_if_less(SIZE, BITS);
	ftt_vector_if_less(TT_ZERO, SIZE);
	/* First towards zero, by one place if X lies beyond the exact result. */
	tt_issue(TT_SFPMOV(BITS, X));
	tt_issue(TT_SFPKEEPSGN(BITS, TT_ONE));
	ftt_vector_mul(BITS, BITS, error);
	tt_issue(TT_SFPSHFT(BITS, -31));
	tt_issue(TT_SFPISUB(BITS, X));
	tt_issue(TT_SFPSHFT(BITS, -1));
	tt_issue(TT_SFPSHFT(BITS, 1));
	tt_issue(TT_SFPLOADI_INTEGER(X, 1));
	tt_issue(TT_SFPIADD(X, BITS));
	ftt_vector_end_if();
}

/*
 * @function may overwrite any vector register. It is told whether its result will be rounded again,
 * to a format that is not the inputs'.
 */
ftt_inline u32 map(const struct ftt_op_plan *op, const struct part *part, u32 inputs,
		   void (*function)(bool narrows))
{
	const u8 *format = op->format;
	bool narrows = format[FTT_CB_OUT] != FTT_TILE_FP32 &&
		       (format[FTT_CB_A] != format[FTT_CB_OUT] ||
			(inputs > 1 && format[FTT_CB_B] != format[FTT_CB_OUT]));
	struct flow flow;

	flow_open(&flow, op);
	for (u32 left = part->rows * part->columns; left; left--) {
		flow_begin(&flow);
		flow_load(&flow, FTT_CB_A, flow.tile);
		if (inputs > 1)
			flow_load(&flow, FTT_CB_B, flow.tile + 1);
		if (ON_MATH) {
			const struct ftt_exact exact = flow.exact;
			u32 first = flow.tile * TT_TILE_ROWS;

			ftt_for_each_place(place, exact.places) {
				ftt_vector_load(X, first + place);
				if (inputs > 1)
					ftt_vector_load(Y, first + place + TT_TILE_ROWS);
				function(narrows);
				ftt_exact_store(&exact, first + place);
			}
		}
		flow_emit(&flow);
	}
	return flow_close(&flow);
}

/* Defines the op @name of one or two @inputs. The function body that follows is its arithmetic. */
#define MAP_OP(name, inputs)							\
	ftt_inline void name##_lanes(bool narrows);				\
	u32 op_##name(const struct ftt_op_plan *op, const struct part *part)	\
	{									\
		return map(op, part, inputs, name##_lanes);			\
	}									\
	ftt_inline void name##_lanes(bool narrows)

#endif
