/* SPDX-License-Identifier: GPL-2.0-only */
/* What the plan of an element-wise op tells its kernel. */
#ifndef FOUNDRY_TT_MAP_H
#define FOUNDRY_TT_MAP_H

/* Its words, of which the first three are the op's parameters. */
enum { FTT_MAP_FUNCTION, FTT_MAP_FACTOR, FTT_MAP_OFFSET, FTT_MAP_SPREADS };

/* That last word has these bits for each input, if its one row or column stands for all. */
enum { FTT_SPREAD_COLUMN = 1, FTT_SPREAD_ROW = 2, FTT_SPREAD_BITS = 2 };

/* As enum drm_ftt_function, which the card's code cannot include. */
enum ftt_function {
	FTT_FUNCTION_SCALE,
	FTT_FUNCTION_NEG,
	FTT_FUNCTION_ABS,
	FTT_FUNCTION_RELU,
	FTT_FUNCTION_SILU,
	FTT_FUNCTION_GELU,
	FTT_FUNCTION_GELU_TANH,
	FTT_FUNCTION_TANH,
	FTT_FUNCTION_SIGMOID,
	FTT_FUNCTION_EXP,
	FTT_FUNCTION_LOG,
	FTT_FUNCTION_SQRT,
	FTT_FUNCTION_RSQRT,
	FTT_FUNCTIONS,
};

#endif
