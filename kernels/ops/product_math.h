/* SPDX-License-Identifier: GPL-2.0-only */
/* TRISC1 in MATMUL: multiplies and screens a block. */
#ifndef PRODUCT_MATH_H
#define PRODUCT_MATH_H

#include "product_int4.h"
#include "product_transpose.h"

#define RELEASE_BOTH	(TT_RELEASE_A | TT_RELEASE_B)

struct math {
	u32 free;		/* tiles of the ring that are known to be packed */
	u32 last;		/* the instruction that ends a product */
};

/* The sources in which the operands lie, named as for TT_RELEASING(). */
ftt_inline u32 source_of_a(bool swapped)
{
	return swapped ? TT_RELEASE_A : TT_RELEASE_B;
}

ftt_inline u32 source_of_b(bool swapped)
{
	return source_of_a(!swapped);
}

ftt_inline bool is_bfp4(const struct product *p)
{
	return p->b_format == FTT_TILE_BFP4 && !is_int4(p);
}

/*
 * A sum must rest for five clocks, and a thin product has only two blocks of them. So the lower
 * faces of the weights get sums of their own, eight rows further down, which are added at the end.
 */
ftt_inline void split_thin_sums(const struct product *p)
{
	u32 phase_step = is_bfp4(p) ? 2 : 1;

	tt_issue(TT_SETC16(TT_THREAD_DST_MODE(1), FTT_THIN_ROWS));
	tt_push(TT_SETC16(TT_THREAD_DST_MODE(TT_MODE_NEXT_PHASE),
			  TT_PHASE_STEP(phase_step) | TT_DST_REWIND));
}

ftt_inline void open_math(struct math *math, const struct product *p)
{
	bool thin = p->tiles.thin_rows;

	ftt_math_init(2);
	tt_configure(TT_CFG_ALU, TT_ALU(TT_FORMAT_TF32, p->out_format), 0);
	tt_issue(TT_SEMINIT(FTT_DST_SEMAPHORE, RING_TILES));
	tt_issue(TT_SEMINIT(FREED_SEMAPHORE, RING_TILES));
	tt_issue(TT_SEMINIT(FTT_GRANT_SEMAPHORE, 1));
	tt_issue(TT_SEMINIT(FTT_LOADED_SEMAPHORE, 1));
	math->free = RING_TILES;
	math->last = ftt_math_select_split(has_weights_in_b(p) ? FTT_MATH_MATMUL_SHORT_B :
					   is_bfp4(p) ? FTT_MATH_MATMUL_BFP4 : FTT_MATH_MATMUL,
					   thin);
	if (p->flags & FTT_MATMUL_TRANSPOSED)
		ftt_math_swap_faces(thin);
	if (thin)
		split_thin_sums(p);
	if (is_int4(p))
		int4_record();
	screen_init(thin);
	/* The processor must not see what an earlier op left in the semaphore. */
	tt_drain();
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

static __attribute__((__noinline__)) void claim_resumed(struct math *math, u32 ring, u32 rows)
{
	for (u32 row = 0; row < rows; row++) {
		claim(math, ring + row);
		load_tile(FTT_TILE_FP32, 0, ring + row, false);
	}
}

/* The packer shares a word of configuration with the matrix unit, so both must be idle. */
static inline void change_packed_format(struct math *math, u32 format)
{
	ftt_self->wait = FTT_WAIT_PROCESSOR | FTT_TRISC2 << FTT_WAIT_DETAIL_SHIFT;
	while (math->free != RING_TILES)
		math->free += tt_semaphore_take_all(FREED_SEMAPHORE);
	ftt_self->wait = FTT_WAIT_NONE;
	tt_configure(TT_CFG_ALU, TT_ALU(TT_FORMAT_TF32, format), TT_MATRIX | TT_VECTOR);
}

ftt_inline u32 probe_for(bool edge)
{
	return edge ? SCREEN_EDGE_PROBE : SCREEN_INNER_PROBE;
}

ftt_inline void join_thin_sums(const struct ftt_tile_plan *plan, u32 ring)
{
	tt_issue(TT_STALLWAIT(TT_MATRIX));
	add_rows(ring_place(ring), ring_place(ring) + FTT_THIN_ROWS, plan->thin_rows);
}

/* A thin A, whose product uses so little of SrcB that both screens fit in after it. */
ftt_inline void multiply_thin(struct math *math, const struct ftt_tile_plan *plan,
			      const struct block *block)
{
	u32 ring = block->ring, edge = plan->k / FTT_TILE_DIM;

	claim_cleared(math, ring, true);
	for (u32 k = 0, kt = plan->kt; k < kt; k++) {
		select(ring);
		ftt_math();
		tt_push(math->last);
		select(block->ring_b);
		screen_columns(probe_for(k == edge));
		if (ring != block->ring_a) {
			tt_issue(TT_SETRWC(0));
			select(block->ring_a);
			screen_rows(SCREEN_EDGE_PROBE, true);
		}
		tt_issue(TT_SETRWC(RELEASE_BOTH));
	}
	join_thin_sums(plan, ring);
}

/* One row of a k, with int4 weights in SrcA. Screening A overwrites those. */
ftt_inline void multiply_expanded(u32 last, const struct block *block, u32 row, bool thin,
				  bool screens_a)
{
	select(block->ring + row);
	ftt_math();
	tt_push(last);
	if (screens_a && (s32)row <= block->edge_row) {
		tt_issue(TT_SETRWC(0));
		select(block->ring_a);
		if (thin)
			screen_rows(SCREEN_EDGE_PROBE, true);
		else
			screen_rows(probe_for((s32)row == block->edge_row), false);
	}
	tt_push(TT_SETRWC(screens_a || row == block->rows - 1 ? RELEASE_BOTH : TT_RELEASE_B));
}

/* It needs the spare tile from the start. */
static __attribute__((__noinline__)) void multiply_int4(struct math *math, const struct product *p,
							const struct block *given)
{
	const struct ftt_tile_plan *plan = &p->tiles;
	const u32 kt = plan->kt, edge = plan->k / FTT_TILE_DIM, last = math->last;
	const struct block copy = *given, *block = &copy;
	const bool thin = plan->thin_rows;

	for (u32 row = 0; row < block->rows && !p->resumes; row++)
		claim_cleared(math, block->ring + row, thin);
	claim(math, block->spare);
	for (u32 k = 0, next_a = block->a.first, next_b = block->b.first; k < kt; k++) {
		for (u32 row = 0; row < block->rows; row++) {
			if (!row || k == next_a) {
				select(block->spare);
				int4_expand(block->spare % FTT_DST_TILES);
				if (k == next_b) {
					select(block->ring_b);
					screen_columns(probe_for(k == edge));
					next_b += block->b.step;
				}
				tt_issue(TT_SETRWC(TT_RELEASE_B));
			}
			multiply_expanded(last, block, row, thin, k == next_a);
		}
		next_a += k == next_a ? block->a.step : 0;
		if (!thin)
			ftt_throttle(block->rows);
	}
	if (thin)
		join_thin_sums(plan, block->ring);
}

/* What the steps of a block need, in a form that stays in registers. */
struct steps {
	bool swapped, short_b;	/* constants */
	u32 last;		/* as in struct math */
	u32 rows, ring, ring_a, ring_b;
	s32 edge_row;
};

/* Multiplies into the selected tile, and gives back some sources. */
ftt_inline void multiply(const struct steps *s, u32 release)
{
	ftt_math();
	tt_push(s->last | TT_RELEASING(release));
	if (s->short_b)
		tt_issue(TT_SETRWC(0));
}

/* Screens a source, with the sums at @ring, and then gives back some. */
ftt_inline void screen(u32 source, u32 ring, bool edge, u32 release)
{
	select(ring);
	if (source == TT_RELEASE_A)
		screen_columns(probe_for(edge));
	else
		screen_rows(probe_for(edge), false);
	tt_push(TT_SETRWC(release));
}

ftt_inline void end_step(const struct steps *s, bool screens_b, bool edge)
{
	if (screens_b)
		screen(source_of_b(s->swapped), s->ring_b, edge, RELEASE_BOTH);
	ftt_throttle((s->rows + s->short_b) >> s->short_b);
}

/* One k of a block. Each product or screen gives back the sources that nothing after it needs. */
ftt_inline void multiply_step(struct math *math, const struct steps *s, bool first, bool screens_a,
			      bool screens_b)
{
	for (u32 row = 0; row < s->rows; row++) {
		u32 release = screens_a ? source_of_b(s->swapped) : 0;

		if (row < s->rows - 1)
			release |= source_of_a(s->swapped);
		else if (!screens_b)
			release = RELEASE_BOTH;
		if (__builtin_expect(first, 0))
			claim_cleared(math, s->ring + row, false);
		else
			select(s->ring + row);
		if (!screens_a || (s32)row > s->edge_row) {
			multiply(s, release);
			continue;
		}
		multiply(s, 0);
		screen(source_of_a(s->swapped), s->ring_a, (s32)row == s->edge_row, release);
	}
}

/* Steps that do not screen A, and are neither the first nor at B's edge. This loop stays cached. */
ftt_inline void multiply_plain(const struct steps *s, u32 count, bool screens_b)
{
	for (u32 last = s->ring + s->rows - 1; count; count--) {
		for (u32 at = s->ring; at != last; at++) {
			select(at);
			multiply(s, source_of_a(s->swapped));
		}
		select(last);
		multiply(s, screens_b ? 0 : RELEASE_BOTH);
		end_step(s, screens_b, false);
	}
}

ftt_inline void multiply_whole(struct math *math, const struct product *p,
			       const struct block *block, bool swapped, bool short_b)
{
	const struct steps s = {
		swapped, short_b, math->last, block->rows, block->ring, block->ring_a,
		block->ring_b, block->edge_row,
	};
	const struct duty a = block->a, b = block->b;
	const u32 kt = p->tiles.kt, edge = p->tiles.k / FTT_TILE_DIM;
	const bool always_b = !b.first && b.step == 1;

	for (u32 k = 0, next_a = a.first, next_b = b.first, end; k < kt;) {
		bool screens_b = always_b || k == next_b;

		multiply_step(math, &s, !k && !p->resumes, k == next_a, screens_b);
		end_step(&s, screens_b, k == edge);
		next_a += k == next_a ? a.step : 0;
		next_b += k == next_b ? b.step : 0;
		end = ftt_min(ftt_min(next_a, edge), always_b ? NEVER : next_b);
		if (++k >= end)
			continue;
		multiply_plain(&s, end - k, always_b);
		k = end;
	}
}

ftt_inline void add_to_block(const struct product *p, const struct block *block)
{
	bool bias = p->flags & FTT_MATMUL_BIAS;

	for (u32 row = 0; row < block->rows; row++) {
		if (!row || !bias)
			load_tile(p->c_format, 0, block->spare, false);
		if (!row && bias)
			spread_bias(block->spare);
		add_rows(ring_place(block->result + row), bias ? NEVER : ring_place(block->spare),
			 p->tiles.thin_rows ?: FTT_TILE_DIM);
	}
}

static inline void open_screen(const struct product *p, u32 source)
{
	if (source == TT_RELEASE_B) {
		screen_open_rows(p->tiles.thin_rows);
		return;
	}
	screen_open_columns(edge_of(p->tiles.k));
	if (is_swapped(p))
		screen_separate_edge();
}

ftt_inline void multiply_block(struct math *math, const struct product *p,
			       const struct block *block)
{
	if (block->b.first != NEVER) {
		claim(math, block->ring_b);
		open_screen(p, source_of_b(is_swapped(p)));
	}
	if (block->a.first != NEVER) {
		claim(math, block->ring_a);
		open_screen(p, source_of_a(is_swapped(p)));
	}
	if (p->resumes)
		claim_resumed(math, block->ring, block->rows);
	if (is_int4(p))
		multiply_int4(math, p, block);
	else if (p->tiles.thin_rows)
		multiply_thin(math, &p->tiles, block);
	else if (is_swapped(p))
		multiply_whole(math, p, block, true, true);
	else if (is_exchanged(p))
		multiply_whole(math, p, block, false, true);
	else
		multiply_whole(math, p, block, false, false);
	if (has_spare(p) && !is_int4(p))
		claim(math, block->ring + block->rows);
	if (transposes(p))
		transpose_tiles(block->ring, block->rows,
				p->out_format == FTT_TILE_BF16 && !has_addend(p) ? 2 : 3);
	if (has_addend(p))
		add_to_block(p, block);
	ftt_dst_commit(&(struct ftt_dst){});
}

#endif
