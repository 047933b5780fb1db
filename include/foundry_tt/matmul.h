/* SPDX-License-Identifier: GPL-2.0-only */
/* What the planner of MATMUL tells its kernel, beside the division of the work. */
#ifndef FOUNDRY_TT_MATMUL_H
#define FOUNDRY_TT_MATMUL_H

#include <foundry_tt/ops.h>

/**
 * enum ftt_matmul_flag - The bits of the plan's first word.
 * @FTT_MATMUL_TRANSPOSED: B's tiles arrive as they are stored, transposed.
 * @FTT_MATMUL_BIAS: Each block has one tile of C, whose first row is added to all.
 * @FTT_MATMUL_RESIDUAL: Each block has a tile of C for each of its own.
 * @FTT_MATMUL_SCREENS_B_ONCE: Only the first panel screens B, and cores divide that work.
 * @FTT_MATMUL_SWAPPED: The transpose of the product is computed, which takes half the time.
 * @FTT_MATMUL_DIRECT: kernels/movers/product.c can move its operands: they are whole tiles of one
 *	matrix, in a grid.
 * @FTT_MATMUL_INT4: B is int4, which kernels/ops/product_int4.h expands.
 * @FTT_MATMUL_EXCHANGED: The plan is for the product's transpose: its A is the weights, in Bfp8_b,
 *	and each tile of its result is transposed again. It is direct, and has no bias. It keeps its
 *	panels, whose pages are counted k after k as ever but lie row after row.
 */
enum ftt_matmul_flag {
	FTT_MATMUL_TRANSPOSED = 1 << 0,
	FTT_MATMUL_BIAS = 1 << 1,
	FTT_MATMUL_RESIDUAL = 1 << 2,
	FTT_MATMUL_SCREENS_B_ONCE = 1 << 3,
	FTT_MATMUL_SWAPPED = 1 << 4,
	FTT_MATMUL_DIRECT = 1 << 5,
	FTT_MATMUL_INT4 = 1 << 6,
	FTT_MATMUL_EXCHANGED = 1 << 7,
};

/*
 * A direct product may keep fewer k's of A than there are. It then goes through a panel's columns
 * once for each such slice, and their sums wait in this circular buffer, as they were in Dst.
 */
#define FTT_CB_SUMS	4
#define FTT_SUM_BYTES	(FTT_TILE_DIM * FTT_TILE_DIM * 4)

/**
 * enum ftt_matmul_word - The plan's words.
 * @FTT_MATMUL_FLAGS: Bits of &enum ftt_matmul_flag.
 * @FTT_MATMUL_NOC0_ROWS: A bit for each row of cores in which NCRISC reads its input by NoC 0.
 * @FTT_MATMUL_B_BATCHES: How many batches of B a reader has in flight.
 */
enum ftt_matmul_word {
	FTT_MATMUL_FLAGS,
	FTT_MATMUL_NOC0_ROWS,
	FTT_MATMUL_B_BATCHES,
};

#endif
