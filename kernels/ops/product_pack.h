/* SPDX-License-Identifier: GPL-2.0-only */
/* TRISC2 in MATMUL: packs a block, and acts on what its screens found. */
#ifndef PRODUCT_PACK_H
#define PRODUCT_PACK_H

#include "product.h"

#define BF16_NAN	0x7fc0

/* The packer's address modes: its usual two, and one that skips every other four rows. */
enum { PACK_NEXT, PACK_REWIND, PACK_SKIP };

#define COLUMN_SUMS	FTT_L1_SCRATCH
#define ROW_SUMS	(COLUMN_SUMS + SCREEN_SUM_ROWS / 2 * TT_FACE_ROWS * sizeof(float))

_Static_assert(ROW_SUMS + SCREEN_SUM_ROWS * TT_FACE_ROWS * sizeof(float) <=
	       FTT_L1_SCRATCH + FTT_SCRATCH_BYTES, "both screens fit");

struct packing {
	struct ftt_cb out, sums;
	u32 bad_rows;		/* a bit for each row of a tile, in this panel */
	u32 bad_columns;	/* likewise, in any column so far */
	u32 failure;
};

ftt_inline u32 out_bytes(const struct product *p)
{
	return p->out_format == FTT_TILE_FP32 ? sizeof(float) : sizeof(u16);
}

static void set_packer(const struct product *p)
{
	tt_configure(TT_CFG_PACK_FORMAT, TT_PACK_FORMAT(p->out_format, p->out_format), TT_PACKER);
	tt_configure(TT_CFG_PACK_STRIDES, TT_FACE_ROWS * out_bytes(p) << 16, 0);
}

ftt_inline void open_packer(const struct product *p)
{
	ftt_pack_init(2);
	tt_issue(TT_SETC16(TT_THREAD_PACK_MODE(PACK_SKIP), SCREEN_BLOCK_ROWS));
	if (p->out_format == FTT_TILE_FP32)
		set_packer(p);
}

/* Packs @fours groups of four rows from a tile of the ring, and frees it. */
static void pack(u32 ring, u32 address, u32 fours, u32 mode)
{
	tt_configure(TT_CFG_PACK_ADDRESS, ftt_tile_address(address), TT_PACKER);
	tt_configure(TT_CFG_PACK_DST, ring % RING_TILES * TT_TILE_ROWS, 0);
	while (--fours)
		tt_push(TT_PACR(mode, 0));
	tt_issue(TT_PACR(PACK_REWIND, 1));
	tt_issue(TT_STALLWAIT(TT_PACKER));
	tt_issue(TT_SEMPOST(FREED_SEMAPHORE));
}

static void pack_sums(const struct product *p, u32 ring, bool of_columns)
{
	if (of_columns)
		pack(ring, COLUMN_SUMS, SCREEN_SUM_ROWS / SCREEN_BLOCK_ROWS, PACK_SKIP);
	else
		pack(ring, ROW_SUMS, (p->tiles.thin_rows ? SCREEN_BLOCK_ROWS : SCREEN_SUM_ROWS) / 4,
		     PACK_NEXT);
}

ftt_inline u32 bad_rows_of_a(const struct product *p)
{
	u32 bytes = out_bytes(p), edge = edge_of(p->tiles.m);

	if (!is_swapped(p))
		return screen_bad_rows(ROW_SUMS, bytes, p->tiles.thin_rows ?: FTT_TILE_DIM, edge);
	return screen_bad_columns(COLUMN_SUMS, bytes, true, FTT_TILE_DIM) |
	       screen_bad_columns(COLUMN_SUMS + 2 * TT_FACE_ROWS * bytes, bytes, true, edge);
}

ftt_inline u32 bad_columns_of_b(const struct product *p, u32 columns)
{
	if (is_swapped(p))
		return screen_bad_rows(ROW_SUMS, out_bytes(p), columns, 0);
	return screen_bad_columns(COLUMN_SUMS, out_bytes(p), p->flags & FTT_MATMUL_TRANSPOSED,
				  columns);
}

static void mark(u32 page, u32 bytes, u32 bad_rows, u32 bad_columns)
{
	/* The upper half alone makes a float NaN. */
	u32 upper = page + bytes - sizeof(u16);

	tt_drain();
	for (u32 at = 0; at < TT_TILE_ROWS; at++, upper += TT_FACE_ROWS * bytes) {
		u32 face = at / TT_FACE_ROWS, row = face / 2 * TT_FACE_ROWS + at % TT_FACE_ROWS;
		u16 bad = bad_rows >> row & 1 ? UINT16_MAX : bad_columns >> face % 2 * TT_FACE_ROWS;

		for (; bad; bad &= bad - 1)
			*(volatile u16 *)(upper + __builtin_ctz(bad) * bytes) = BF16_NAN;
	}
	ftt_flush_stores();
}

/*
 * Notes what a block's screens found, and returns the columns to mark in it. A failure waits for
 * the op's end, since the other two TRISCs cannot finish their blocks without this one.
 */
ftt_inline u32 judge(struct packing *out, const struct product *p, const struct block *block)
{
	const struct ftt_tile_plan *plan = &p->tiles;
	u32 bad;

	ftt_fence();
	if (block->a.first != NEVER) {
		out->bad_rows = bad_rows_of_a(p) | (p->resumes ? out->bad_rows : 0);
		if (out->bad_rows && block->a.step > 1)
			out->failure = FTT_FAIL_RANGE;
	}
	if (block->b.first == NEVER)
		return out->bad_columns;
	bad = bad_columns_of_b(p, block->column < plan->nt - 1 ? FTT_TILE_DIM : edge_of(plan->n));
	if (bad && block->b.step > 1)
		out->failure = FTT_FAIL_RANGE;
	out->bad_columns |= bad;
	return p->resumes ? out->bad_columns : bad;
}

ftt_inline void pack_block(struct packing *out, const struct product *p, const struct block *block)
{
	u32 rows = p->tiles.thin_rows ? TT_FACE_ROWS + FTT_THIN_ROWS : TT_TILE_ROWS;
	struct ftt_cb *to = p->ends ? &out->out : &out->sums;
	u32 bad_columns = 0;

	ftt_pack_acquire();
	tt_issue(TT_SEMGET(FTT_DST_SEMAPHORE));
	if (block->b.first != NEVER)
		pack_sums(p, block->ring_b, !is_swapped(p));
	if (block->a.first != NEVER)
		pack_sums(p, block->ring_a, is_swapped(p));
	if (transposes(p))
		tt_issue(TT_SEMPOST(FREED_SEMAPHORE));
	if (block->ring != block->ring_b)
		tt_drain();
	for (u32 row = 0; row < block->rows; row++) {
		u32 page = ftt_cb_reserve(to);

		pack(block->result + row, page, rows / 4, PACK_NEXT);
		if (!row)
			bad_columns = judge(out, p, block);
		if (__builtin_expect(out->bad_rows | bad_columns, 0) && p->ends)
			mark(page, out_bytes(p), is_exchanged(p) ? bad_columns : out->bad_rows,
			     is_exchanged(p) ? out->bad_rows : bad_columns);
		/* The mover starts on the first tile while the others are packed. */
		if (!row || row == block->rows - 1) {
			tt_drain();
			ftt_cb_push(to);
		}
	}
	if (has_spare(p) && !transposes(p))
		tt_issue(TT_SEMPOST(FREED_SEMAPHORE));
}

#endif
