// SPDX-License-Identifier: GPL-2.0-only
/* BRISC and NCRISC: read each op's tiles in the order in which TRISC0 unpacks them. */
#include "stream.h"

DECLARE_PROTOCOL;

static void read_norm(struct stream *s, const struct ftt_tile_plan *plan, const struct part *part,
		      u32 operand)
{
	for (u32 row = part->first_row; row < part->first_row + part->rows; row++) {
		u32 first = operand == FTT_CB_A ? row * plan->nt : 0;

		/* The whole row for its mean, then this core's part of it to scale. */
		if (operand == FTT_CB_A)
			stream_block(s, first, 0, 1, plan->nt, true);
		stream_tiles(s, first + part->j, plan->parts_n, part->columns);
	}
}

/* Columns beyond the matrix's edge repeat its last. */
static void read_matmul(struct stream *s, const struct ftt_tile_plan *plan, const struct part *part,
			u32 operand)
{
	u32 nt = plan->nt, kt = plan->kt;
	u32 passes = operand == FTT_CB_A && plan->keep_a ? 1 : part->columns;

	for_each_panel(at, rows, plan, part) {
		for (u32 column = 0; column < passes; column++) {
			if (stream_skips(s, (passes - column) * kt * (operand == FTT_CB_A ? rows : 1)))
				break;
			if (operand == FTT_CB_A)
				stream_block(s, (part->first_row + at) * kt, kt, rows, kt, true);
			else
				stream_tiles(s, ftt_min(part->j + column * plan->parts_n, nt - 1), nt, kt);
		}
	}
}

static void read_tiles(const struct ftt_op_plan *op)
{
	const struct ftt_tile_plan *plan = &op->tiles;
	u32 operand = FTT_NOC;
	struct stream stream;
	struct sink sink;
	struct part part;

	if (!find_part(plan, &part))
		return;
	/*
	 * Most cores read the pressing operand on NoC 0. NoC 1 can take a quarter of it, and no
	 * more, since four banks share each of its first links.
	 */
	if (!plan->multicast)
		operand ^= plan->pressing ^ ((ftt_core->column + ftt_core->row) % 4 == 1);
	if (operand == FTT_CB_A)
		sink_open(&sink, op, &part);
	stream_open(&stream, op, &part, operand, operand == FTT_CB_A ? &sink : NULL);
	if (op->kernel == FTT_KERNEL_MATMUL)
		read_matmul(&stream, plan, &part, operand);
	else if (op->kernel == FTT_KERNEL_RMS_NORM)
		read_norm(&stream, plan, &part, operand);
	else
		stream_tiles(&stream, part.j, plan->parts_n, part.columns);
	stream_close(&stream);
}

u32 entry(const u32 *args)
{
	const struct ftt_op_plan *op = (const struct ftt_op_plan *)args[0];

	if (op->kernel == FTT_KERNEL_COPY)
		copy(op);
	else if (op->kernel == FTT_KERNEL_FILL)
		fill(op);
	else
		read_tiles(op);
	return 0;
}
