// SPDX-License-Identifier: GPL-2.0-only
/* SiLU(gate) * up, from one row that holds all the gate's tiles and then all of up's. */
#include "pairs.h"

enum vector_register { X, GATE = 4, UP, MINUS_LOG2_E };

static void read_pair(const u32 *args, u32 pair, u32 first, u32 second)
{
	read_row(args[PAIRS_IN], pair * TILE_BYTES, first);
	read_row(args[PAIRS_IN], (args[PAIRS_COUNT] + pair) * TILE_BYTES, second);
}

static void combine(void)
{
	ftt_vector_constant(MINUS_LOG2_E, -FTT_LOG2_E);
	for (u32 quarter = 0; quarter < FTT_VECTOR_QUARTERS; quarter++) {
		ftt_vector_load(GATE, ftt_vector_place(0, 0, quarter));
		ftt_vector_load(UP, ftt_vector_place(1, 0, quarter));
		ftt_vector_mad(X, GATE, MINUS_LOG2_E, TT_ZERO);
		ftt_vector_exp2();
		ftt_vector_mad(X, X, TT_ONE, TT_ONE);
		ftt_vector_reciprocal();
		ftt_vector_mad(X, X, GATE, TT_ZERO);
		ftt_vector_mad(X, X, UP, TT_ZERO);
		ftt_vector_store(X, ftt_vector_place(0, 0, quarter));
	}
}

static void write_result(const u32 *args, u32 pair, u32 tile)
{
	write_row(args[PAIRS_OUT], pair * TILE_BYTES, FACE_BYTES, tile);
}
