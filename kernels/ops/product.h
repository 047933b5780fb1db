/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the three TRISCs agree on in MATMUL: the product, and its blocks.
 *
 * A block is one column of a panel. Each tile of weights stays in SrcA for all the block's rows,
 * which pass through SrcB. But SrcB takes seven bits in one phase where SrcA needs two, so if the
 * weights are Bfp8_b and stored transposed, the sources swap roles. The unpacker then transposes A,
 * and TRISC1 the result. Unpacking four tiles of bf16 takes longer than those two phases, so a large
 * product is planned as its transpose instead, which has the same sources and a panel of weights.
 *
 * If a panel of A is kept in slices, a block is one slice of a column. The next slice's block resumes
 * with the same bits in Dst, so the result does not depend on the slices.
 *
 * Dst is a ring of eight tiles, from which a block takes one for each operand that it screens, one
 * for each row, and a spare one if it has an addend, is transposed or has int4 weights.
 */
#ifndef PRODUCT_H
#define PRODUCT_H

#include <foundry_tt/matmul.h>

#include "ops.h"
#include "screen.h"

#define RING_TILES	(2 * FTT_DST_TILES)
/* Counts the tiles of the ring that TRISC2 has packed and TRISC1 has not yet noted. */
#define FREED_SEMAPHORE	4
#define NEVER		UINT32_MAX

/*
 * A copy of the plan, in which the slice at hand gives ``k``, ``kt`` and the format that is packed.
 * Private memory is four times as near as L1, and no fence empties it.
 */
struct product {
	struct ftt_tile_plan tiles;
	u32 flags;		/* bits of enum ftt_matmul_flag */
	u32 b_format, c_format, out_format;
	bool resumes, ends;	/* a slice comes before this one; none comes after it */
};

/* A block screens an operand at every @step'th k from @first, which may be NEVER. */
struct duty {
	u32 first, step;
};

struct block {
	u32 rows;		/* of tiles */
	s32 edge_row;		/* the one that ends its matrix; any after it are stand-ins */
	u32 column;
	u32 ring_b, ring_a;	/* its tiles of Dst, counted without wrapping: for the screens, */
	u32 ring;		/* for its first row's sums, */
	u32 result, spare;	/* and at its end, for that row and for none */
	struct duty a, b;
	bool first_column, last_column;
};

ftt_inline bool has_addend(const struct product *p)
{
	return p->ends && (p->flags & (FTT_MATMUL_BIAS | FTT_MATMUL_RESIDUAL));
}

ftt_inline bool is_swapped(const struct product *p)
{
	return p->flags & FTT_MATMUL_SWAPPED;
}

ftt_inline bool is_exchanged(const struct product *p)
{
	return p->flags & FTT_MATMUL_EXCHANGED;
}

/* SrcB has the weights, so two phases are enough, and Dst has the result's transpose. */
ftt_inline bool has_weights_in_b(const struct product *p)
{
	return p->flags & (FTT_MATMUL_SWAPPED | FTT_MATMUL_EXCHANGED);
}

ftt_inline bool transposes(const struct product *p)
{
	return p->ends && has_weights_in_b(p);
}

ftt_inline bool is_int4(const struct product *p)
{
	return p->flags & FTT_MATMUL_INT4;
}

ftt_inline bool has_spare(const struct product *p)
{
	return has_addend(p) || transposes(p) || is_int4(p);
}

/* How many of a length's elements lie in its last tile. */
ftt_inline u32 edge_of(u32 length)
{
	return (length - 1) % FTT_TILE_DIM + 1;
}

#endif
