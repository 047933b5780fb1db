/* SPDX-License-Identifier: GPL-2.0-only */
/* The skeleton of an element-wise op, which then is only its arithmetic. */
#ifndef MAP_H
#define MAP_H

#include "flow.h"

/* The vector registers that hold the inputs, in fp32. The result goes in X. */
enum { X, Y };

/* @function may overwrite any vector register. */
ftt_inline u32 map(const struct ftt_op_plan *op, const struct part *part, u32 inputs,
		   void (*function)(void))
{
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
				function();
				ftt_exact_store(&exact, first + place);
			}
		}
		flow_emit(&flow);
	}
	return flow_close(&flow);
}

/* Defines the op @name of one or two @inputs. The function body that follows is its arithmetic. */
#define MAP_OP(name, inputs)							\
	ftt_inline void name##_lanes(void);					\
	u32 op_##name(const struct ftt_op_plan *op, const struct part *part)	\
	{									\
		return map(op, part, inputs, name##_lanes);			\
	}									\
	ftt_inline void name##_lanes(void)

#endif
