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

u32 op_matmul(const struct ftt_op_plan *op, const struct part *part)
{
	const struct product product = {
		op->tiles, op->words[FTT_MATMUL_FLAGS], op->format[FTT_CB_B], op->format[FTT_CB_C],
		op->format[FTT_CB_OUT],
	};
	const struct ftt_tile_plan *plan = &product.tiles;
	struct unpacking in = {
		.a = ftt_cb_open(FTT_CB_A), .b = ftt_cb_open(FTT_CB_B), .c = ftt_cb_open(FTT_CB_C),
	};
	struct packing out = { .out = ftt_cb_open(FTT_CB_OUT) };
	/* One row of tiles is so little to screen that every core does, and none has to fail. */
	bool divides_a = plan->matrix_mt > 1, divides_b = product.flags & FTT_MATMUL_SCREENS_B_ONCE;
	u32 ring = 0, a_cores = divides_a ? plan->parts_n : 1;
	struct math math;

	if (FTT_PROCESSOR == FTT_TRISC0)
		open_unpacking(&in, &product);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		open_math(&math, &product);
	else
		open_packer(&product);
	for_each_panel(at, rows, plan, part) {
		u32 row = part->first_row + at;
		u32 rows_left = row < plan->mt ? plan->matrix_mt - row % plan->matrix_mt : 0;

		for (u32 column = 0; column < part->columns; column++) {
			struct block block = {
				.rows = rows,
				.edge_row = rows_left - 1,
				.column = part->j + column * plan->parts_n,
				.ring_b = ring,
				.a = duty_of(!column, divides_a ? part->j : 0, a_cores, plan->kt),
				.b = divides_b ? duty_of(!at, part->i, plan->parts_m, plan->kt) :
						 duty_of(true, 0, 1, plan->kt),
				.first_column = !column,
				.last_column = column == part->columns - 1,
			};

			block.ring_a = block.ring_b + (block.b.first != NEVER);
			block.ring = block.ring_a + (block.a.first != NEVER);
			block.result = block.ring + has_weights_in_b(&product);
			block.spare = block.ring + (has_weights_in_b(&product) ? 0 : rows);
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
	return out.failure;
}
