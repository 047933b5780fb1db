/* SPDX-License-Identifier: GPL-2.0-only */
/* NumPy's rules for the shapes of each family of ops, and how such arrays become tensors. */
#ifndef FTT_SHAPES_H
#define FTT_SHAPES_H

#include "array.h"

/*
 * Each of these is given the result and then the inputs. It works out the result's shape and lays
 * all of them out, or returns false if the inputs do not go together.
 */
bool shape_elementwise(struct array *arrays, u32 count);
bool shape_halves(struct array *arrays, u32 count);
bool shape_matmul(struct array *arrays, u32 count);
bool shape_norm(struct array *arrays, u32 count);
bool shape_reduction(struct array *arrays, u32 count);
bool shape_softmax(struct array *arrays, u32 count);
bool shape_heads(struct array *arrays, u32 count);
bool shape_gather(struct array *arrays, u32 count);

#endif
