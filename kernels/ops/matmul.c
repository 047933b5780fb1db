// SPDX-License-Identifier: GPL-2.0-only
/*
 * MATMUL: the matrix product.
 *
 * A block is one column of a panel. The weights go to SrcA, where each serves all the block's rows.
 * Dst is a ring of eight tiles, from which a block takes one for each operand that it screens and
 * then one for each row.
 *
 * A core screens a panel of A in its first column, and B in its first panel. If it screens all that
 * it multiplies, it turns the rows and columns that a bad value reaches into NaN. Cores that have
 * an operand in common divide its screening instead, and one that finds a bad value fails the job.
 */
#include "ops.h"
#include "screen.h"

#define RING_TILES	(2 * FTT_DST_TILES)
/* Counts the tiles of the ring that TRISC2 has packed and TRISC1 has not yet noted. */
#define FREED_SEMAPHORE	4
#define NEVER		UINT32_MAX
#define BF16_NAN	0x7fc0

/* A block screens an operand at every @step'th k from @first, which may be NEVER. */
struct duty {
	u32 first, step;
};

struct block {
	u32 row, rows;		/* of tiles; those from the plan's mt on are stand-ins */
	u32 column;
	u32 ring;		/* the next tile of Dst, counted without wrapping */
	struct duty a, b;
	bool first_column, last_column;
};

struct unpacking {
	struct ftt_cb a, b;
	struct ftt_cb panel;	/* where A's panel starts */
	bool pop_a;		/* this is the last use of A's pages */
};

struct math {
	u32 free;		/* tiles of the ring that are known to be packed */
	u32 last;		/* the instruction that ends a product */
};

struct packing {
	struct ftt_cb out;
	u32 bad_rows;		/* a bit for each row of a tile, in this panel */
	u32 bad_columns;	/* likewise, in any column so far */
	u32 failure;
};

/* How many of a length's elements lie in its last tile. */
ftt_inline u32 edge_of(u32 length)
{
	return (length - 1) % FTT_TILE_DIM + 1;
}

/* Gives back what has been unpacked, but for the last @kept pages of B. */
ftt_inline void pop(struct unpacking *in, u32 kept)
{
	tt_drain();
	if (in->pop_a)
		ftt_cb_pop(&in->a);
	in->b.state->popped = in->b.count - kept;
}

/* The mover may be waiting for the pages that this thread is done with. */
ftt_inline u32 take(struct unpacking *in, struct ftt_cb *cb, u32 kept)
{
	if (!ftt_cb_below_limit(cb)) {
		ftt_fence();
		if (!ftt_cb_has_data(cb))
			pop(in, kept);
	}
	return ftt_cb_take(cb);
}

/* Screening A overwrites the weights, so they are unpacked again for whatever follows it. */
ftt_inline void unpack_block(struct unpacking *in, const struct ftt_tile_plan *plan,
			     const struct block *block)
{
	u32 kt = plan->kt, next_a = block->a.first;

	if (block->first_column) {
		in->panel = in->a;
	} else if (plan->keep_a) {
		in->a.address = in->panel.address;
		in->a.count = in->panel.count;
	}
	in->pop_a = !plan->keep_a || block->last_column;
	for (u32 k = 0; k < kt; k++) {
		u32 weights = take(in, &in->b, 0);

		ftt_unpack(TT_SRC_A, weights);
		if (__builtin_expect(k != next_a, 1) || plan->thin_rows) {
			for (u32 row = 0; row < block->rows; row++)
				ftt_unpack(TT_SRC_B, take(in, &in->a, 0));
		} else {
			for (u32 row = 1; row <= block->rows; row++) {
				ftt_unpack(TT_SRC_B, take(in, &in->a, 1));
				if (row < block->rows || k % block->b.step == block->b.first)
					ftt_unpack(TT_SRC_A, weights);
			}
			next_a += block->a.step;
		}
		/* Not at the end of a block, where the thread has other work to hide. */
		if (in->b.count % POP_INTERVAL == POP_INTERVAL / 2)
			pop(in, 0);
	}
	if (block->last_column)
		pop(in, 0);
}

ftt_inline void select(u32 ring)
{
	ftt_dst_select(0, ring % RING_TILES);
}

/*
 * Selects a tile of the ring once it has been packed. The processor does the waiting, since its
 * thread could take a semaphore only with the matrix unit idle. TRISC2 finishes every block that
 * was begun, so the wait ends even in a job that is stopped.
 */
ftt_inline void claim(struct math *math, u32 ring)
{
	if (!math->free) {
		ftt_self->wait = FTT_WAIT_PROCESSOR | FTT_TRISC2 << FTT_WAIT_DETAIL_SHIFT;
		math->free = tt_semaphore_take_all(FREED_SEMAPHORE);
		ftt_self->wait = FTT_WAIT_NONE;
	}
	math->free--;
	select(ring);
}

ftt_inline void claim_cleared(struct math *math, u32 ring, bool thin)
{
	claim(math, ring);
	for (u32 face = 0; face < (thin ? 2 : 4); face++)
		tt_push(TT_ZEROACC_FACE(ring % FTT_DST_TILES * 4) + face);
}

ftt_inline u32 weights_probe(const struct ftt_tile_plan *plan, u32 k)
{
	return k == plan->k / FTT_TILE_DIM ? SCREEN_EDGE_PROBE : SCREEN_INNER_PROBE;
}

/* A thin A, whose product uses so little of SrcB that both screens fit in after it. */
ftt_inline void multiply_thin(struct math *math, const struct ftt_tile_plan *plan, u32 ring_a, u32 ring_b,
			      u32 ring, bool screens_a)
{
	claim_cleared(math, ring, true);
	for (u32 k = 0, kt = plan->kt; k < kt; k++) {
		select(ring);
		ftt_math();
		tt_push(math->last);
		select(ring_b);
		screen_weights(weights_probe(plan, k));
		if (screens_a) {
			tt_issue(TT_SETRWC(0));
			select(ring_a);
			screen_activations(SCREEN_EDGE_PROBE, true);
		}
		tt_issue(TT_SETRWC(TT_RELEASE_A | TT_RELEASE_B));
	}
}

/* One k of a block. Each product or screen gives back the sources that nothing after it needs. */
ftt_inline void multiply_step(struct math *math, const struct ftt_tile_plan *plan,
			      const struct block *block, u32 ring_a, u32 ring, bool first,
			      bool screens_a, bool screens_b)
{
	for (u32 row = 0; row < block->rows; row++) {
		u32 release = screens_a ? TT_RELEASE_A : 0;

		if (row < block->rows - 1)
			release |= TT_RELEASE_B;
		else if (!screens_b)
			release = TT_RELEASE_A | TT_RELEASE_B;
		if (first)
			claim_cleared(math, ring + row, false);
		else
			select(ring + row);
		ftt_math();
		if (!screens_a || block->row + row >= plan->mt) {
			tt_push(math->last | TT_RELEASING(release));
			continue;
		}
		tt_push(math->last);
		select(ring_a);
		screen_activations(block->row + row == plan->mt - 1 ? SCREEN_EDGE_PROBE :
								      SCREEN_INNER_PROBE, false);
		tt_push(TT_SETRWC(release));
	}
}

ftt_inline void multiply_whole(struct math *math, const struct ftt_tile_plan *plan,
			       const struct block *block, u32 ring_a, u32 ring_b, u32 ring)
{
	u32 next_a = block->a.first, next_b = block->b.first;

	for (u32 k = 0; k < plan->kt; k++) {
		multiply_step(math, plan, block, ring_a, ring, !k, k == next_a, k == next_b);
		if (k == next_a)
			next_a += block->a.step;
		if (k == next_b) {
			select(ring_b);
			screen_weights(weights_probe(plan, k));
			tt_issue(TT_SETRWC(TT_RELEASE_A | TT_RELEASE_B));
			next_b += block->b.step;
		}
		ftt_throttle(block->rows);
	}
}

ftt_inline void multiply_block(struct math *math, const struct ftt_tile_plan *plan,
			       const struct block *block)
{
	u32 ring_b = block->ring, ring_a = ring_b + (block->b.first != NEVER);
	u32 ring = ring_a + (block->a.first != NEVER);

	if (ring_a != ring_b) {
		claim(math, ring_b);
		screen_open_weights(edge_of(plan->k));
	}
	if (ring != ring_a) {
		claim(math, ring_a);
		screen_open_activations(plan->thin_rows);
	}
	if (plan->thin_rows)
		multiply_thin(math, plan, ring_a, ring_b, ring, ring != ring_a);
	else
		multiply_whole(math, plan, block, ring_a, ring_b, ring);
	ftt_dst_commit(&(struct ftt_dst){});
}

static void pack(u32 ring, u32 address)
{
	ftt_pack_tile(ring % RING_TILES, address);
	tt_issue(TT_STALLWAIT(TT_PACKER));
	tt_issue(TT_SEMPOST(FREED_SEMAPHORE));
}

static void mark(u32 page, u32 bad_rows, u32 bad_columns)
{
	volatile u16 *datum = (u16 *)page;

	tt_drain();
	for (u32 at = 0; at < TT_TILE_ROWS; at++, datum += TT_FACE_ROWS) {
		u32 face = at / TT_FACE_ROWS, row = face / 2 * TT_FACE_ROWS + at % TT_FACE_ROWS;
		u16 bad = bad_rows >> row & 1 ? UINT16_MAX : bad_columns >> face % 2 * TT_FACE_ROWS;

		for (; bad; bad &= bad - 1)
			datum[__builtin_ctz(bad)] = BF16_NAN;
	}
	ftt_flush_stores();
}

/* Only their sums matter, so the second screen's tile may overwrite the first's probes. */
#define B_SUMS	FTT_L1_SCRATCH
#define A_SUMS	(B_SUMS + SCREEN_SUM_BYTES)

_Static_assert(SCREEN_SUM_BYTES + FTT_TILE_BYTES <= FTT_SCRATCH_BYTES, "both screens fit");

/*
 * Notes what a block's screens found, and returns the columns to mark in it. A failure waits for
 * the op's end, since the other two TRISCs cannot finish their blocks without this one.
 */
ftt_inline u32 judge(struct packing *out, const struct ftt_tile_plan *plan,
		     const struct block *block)
{
	u32 bad;

	ftt_fence();
	if (block->a.first != NEVER) {
		out->bad_rows = screen_bad_rows(A_SUMS, plan->thin_rows ?: FTT_TILE_DIM,
						edge_of(plan->m));
		if (out->bad_rows && block->a.step > 1)
			out->failure = FTT_FAIL_RANGE;
	}
	if (block->b.first == NEVER)
		return out->bad_columns;
	bad = screen_bad_columns(B_SUMS, block->column < plan->nt - 1 ? FTT_TILE_DIM :
									 edge_of(plan->n));
	if (bad && block->b.step > 1)
		out->failure = FTT_FAIL_RANGE;
	out->bad_columns |= bad;
	return bad;
}

ftt_inline void pack_block(struct packing *out, const struct ftt_tile_plan *plan,
			   const struct block *block)
{
	u32 ring = block->ring, bad_columns = 0;

	ftt_pack_acquire();
	tt_issue(TT_SEMGET(FTT_DST_SEMAPHORE));
	if (block->b.first != NEVER)
		pack(ring++, B_SUMS);
	if (block->a.first != NEVER)
		pack(ring++, A_SUMS);
	if (ring != block->ring)
		tt_drain();
	for (u32 row = 0; row < block->rows; row++) {
		u32 page = ftt_cb_reserve(&out->out);

		pack(ring + row, page);
		if (!row)
			bad_columns = judge(out, plan, block);
		if (__builtin_expect(out->bad_rows | bad_columns, 0))
			mark(page, out->bad_rows, bad_columns);
		/* The mover starts on the first tile while the others are packed. */
		if (!row || row == block->rows - 1) {
			tt_drain();
			ftt_cb_push(&out->out);
		}
	}
}

ftt_inline void open_coprocessor(const struct ftt_op_plan *op, struct math *math)
{
	bool thin = op->tiles.thin_rows;

	if (FTT_PROCESSOR == FTT_TRISC0) {
		ftt_unpack_init(op->format[FTT_CB_B]);
		if (thin)
			ftt_unpack_thin(TT_SRC_B);
	} else if (FTT_PROCESSOR == FTT_TRISC1) {
		ftt_math_init(2);
		tt_issue(TT_SEMINIT(FTT_DST_SEMAPHORE, RING_TILES));
		tt_issue(TT_SEMINIT(FREED_SEMAPHORE, RING_TILES));
		math->free = RING_TILES;
		math->last = ftt_math_select_split(op->format[FTT_CB_B] == FTT_TILE_BFP4 ?
						   FTT_MATH_MATMUL_BFP4 : FTT_MATH_MATMUL, thin);
		screen_init(thin);
		/* The processor must not see what an earlier op left in the semaphore. */
		tt_drain();
	} else {
		ftt_pack_init(2);
	}
}

/* Core @index of @cores that have an operand in common screens it, if this block is the first. */
ftt_inline struct duty duty_of(bool first, u32 index, u32 cores, u32 kt)
{
	return (struct duty){ first && index < kt ? index : NEVER, cores };
}

u32 op_matmul(const struct ftt_op_plan *op, const struct part *part)
{
	/* Private memory is four times as near as L1, and no fence empties it. */
	const struct ftt_tile_plan own_plan = op->tiles, *plan = &own_plan;
	struct unpacking in = { .a = ftt_cb_open(FTT_CB_A), .b = ftt_cb_open(FTT_CB_B) };
	struct packing out = { .out = ftt_cb_open(FTT_CB_OUT) };
	/* One row of tiles is so little to screen that every core does, and none has to fail. */
	u32 a_cores = plan->mt > 1 ? plan->parts_n : 1, a_index = plan->mt > 1 ? part->j : 0;
	struct math math;
	u32 ring = 0;

	open_coprocessor(op, &math);
	for_each_panel(at, rows, plan, part) {
		for (u32 column = 0; column < part->columns; column++) {
			const struct block block = {
				.row = part->first_row + at,
				.rows = rows,
				.column = part->j + column * plan->parts_n,
				.ring = ring,
				.a = duty_of(!column, a_index, a_cores, plan->kt),
				.b = duty_of(!at, part->i, plan->parts_m, plan->kt),
				.first_column = !column,
				.last_column = column == part->columns - 1,
			};

			ftt_block_begin();
			if (FTT_PROCESSOR == FTT_TRISC0)
				unpack_block(&in, plan, &block);
			else if (FTT_PROCESSOR == FTT_TRISC1)
				multiply_block(&math, plan, &block);
			else
				pack_block(&out, plan, &block);
			ring += (block.a.first != NEVER) + (block.b.first != NEVER) + rows;
		}
	}
	return out.failure;
}
