/* SPDX-License-Identifier: GPL-2.0-only */
/* The skeleton of an element-wise op, which then is only its arithmetic. */
#ifndef MAP_H
#define MAP_H

#include <foundry_tt/map.h>

#include "flow.h"

/* The vector registers that hold the inputs, in fp32, and SCALE's two parameters. */
enum { X, Y = 5, FACTOR, OFFSET };

/* Turns X, and Y if there is one, into a result in X. Its name must end in _lanes. */
typedef void map_function(void);

enum map_flag {
	MAP_TWO_INPUTS = 1 << 0,
	MAP_TIMES_Y = 1 << 1,		/* the function keeps Y, which then multiplies its result */
	MAP_SCALES = 1 << 2,		/* it needs FACTOR and OFFSET, and keeps them */
};

u32 map_tiles(const struct ftt_op_plan *op, const struct part *part, u32 flags,
	      map_function *function);

/* Only TRISC1 has the function's code. */
#define map(op, part, flags, function) map_tiles(op, part, flags, ON_MATH ? (function) : NULL)

#endif
