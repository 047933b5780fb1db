// SPDX-License-Identifier: GPL-2.0-only
/*
 * MATMUL: goes through this core's blocks, of which each TRISC does its share.
 *
 * A core screens a panel of A in its first column. It screens B in each panel, or only in the first
 * if all are of one large product. If it screens all that it multiplies, it turns the rows and
 * columns that a bad value reaches into NaN. Cores that have an operand of a large product in
 * common divide its screening instead, and one that finds a bad value fails the job.
 */
#include "product_math.h"
#include "product_pack.h"
#include "product_unpack.h"

/* Core @index of @cores that have an operand in common screens it, if this block is the first. */
ftt_inline struct duty duty_of(bool first, u32 index, u32 cores, u32 kt)
{
	return (struct duty){ first && index < kt ? index : NEVER, cores };
}

/* Narrows the product to the slice of @kt from @first_k. Sums that are to wait are packed as fp32. */
ftt_inline void begin_slice(struct product *p, struct math *math, const struct ftt_op_plan *op,
			    u32 first_k, u32 kt)
{
	u32 format;

	p->tiles.kt = kt;
	p->tiles.k = ftt_min(kt * FTT_TILE_DIM, op->tiles.k - first_k * FTT_TILE_DIM);
	p->resumes = first_k;
	p->ends = first_k + kt == op->tiles.kt;
	format = p->ends ? op->format[FTT_CB_OUT] : FTT_TILE_FP32;
	if (format == p->out_format)
		return;
	p->out_format = format;
	if (FTT_PROCESSOR == FTT_TRISC1)
		change_packed_format(math, format);
	else if (FTT_PROCESSOR == FTT_TRISC2)
		set_packer(p);
}

/* One column of the panel that starts @at rows into the part. Its tiles of Dst start at @ring. */
ftt_inline struct block block_of(const struct product *p, const struct part *part, u32 at, u32 rows,
				 u32 column, u32 ring)
{
	const struct ftt_tile_plan *plan = &p->tiles;
	/* One row of tiles is so little to screen that every core does, and none has to fail. */
	const bool divides_a = plan->matrix_mt > 1, divides_b = p->flags & FTT_MATMUL_SCREENS_B_ONCE;
	const u32 row = part->first_row + at;
	const u32 rows_left = row < plan->mt ? plan->matrix_mt - row % plan->matrix_mt : 0;
	struct block block = {
		.rows = rows,
		.edge_row = rows_left - 1,
		.column = part->j + column * plan->parts_n,
		.ring_b = ring,
		.a = divides_a ? duty_of(!column, part->j, plan->parts_n, plan->kt) :
				 duty_of(!column, 0, 1, plan->kt),
		.b = divides_b ? duty_of(!at, part->i, plan->parts_m, plan->kt) :
				 duty_of(true, 0, 1, plan->kt),
		.first_column = !column,
		.last_column = column == part->columns - 1,
	};

	block.ring_a = block.ring_b + (block.b.first != NEVER);
	block.ring = block.ring_a + (block.a.first != NEVER);
	block.result = block.ring + transposes(p);
	block.spare = block.ring + (transposes(p) ? 0 : rows);
	return block;
}

u32 op_matmul(const struct ftt_op_plan *op, const struct part *part)
{
	struct product product = {
		.tiles = op->tiles,
		.flags = op->words[FTT_MATMUL_FLAGS],
		.b_format = op->format[FTT_CB_B],
		.c_format = op->format[FTT_CB_C],
		.out_format = op->format[FTT_CB_OUT],
	};
	const u32 kt = product.tiles.kt, slice = product.tiles.keep_a ?: kt;
	struct unpacking in = {
		.a = ftt_cb_open(FTT_CB_A), .b = ftt_cb_open(FTT_CB_B), .c = ftt_cb_open(FTT_CB_C),
	};
	struct packing out = { .out = ftt_cb_open(FTT_CB_OUT) };
	struct math math;
	u32 ring = 0;

	if (slice < kt)
		in.sums = out.sums = ftt_cb_open(FTT_CB_SUMS);
	if (FTT_PROCESSOR == FTT_TRISC0)
		open_unpacking(&in, &product);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		open_math(&math, &product);
	else
		open_packer(&product);
	for_each_panel(at, rows, &product.tiles, part) {
		for_each_piece(first_k, length, kt, slice) {
			begin_slice(&product, &math, op, first_k, length);
			for (u32 column = 0; column < part->columns; column++) {
				const struct block block = block_of(&product, part, at, rows, column, ring);

				ring = block.ring + rows + has_spare(&product);
				ftt_block_begin();
				if (FTT_PROCESSOR == FTT_TRISC0)
					unpack_block(&in, &product, &block);
				else if (FTT_PROCESSOR == FTT_TRISC1)
					multiply_block(&math, &product, &block);
				else
					pack_block(&out, &product, &block);
			}
		}
	}
	return out.failure;
}
