// SPDX-License-Identifier: GPL-2.0-only
/* BRISC and NCRISC: read each op's tiles in the order in which TRISC0 unpacks them. */
#include "stream.h"

DECLARE_PROTOCOL;

static struct stream stream;
static struct sink sink;

static u32 tile_column(const struct ftt_tile_plan *plan, const struct part *part, u32 column)
{
	return ftt_min(part->j + column * plan->parts_n, plan->nt - 1);
}

static void read_columns(const struct ftt_tile_plan *plan, const struct part *part, u32 first)
{
	for (u32 column = 0; column < part->columns; column++)
		stream_tile(&stream, first + tile_column(plan, part, column), false);
}

static void read_norm(const struct ftt_tile_plan *plan, const struct part *part, u32 operand)
{
	for (u32 row = part->first_row; row < part->first_row + part->rows; row++) {
		u32 first = operand == FTT_CB_A ? row * plan->nt : 0;

		/* The whole row for its mean, then this core's part of it to scale. */
		if (operand == FTT_CB_A)
			for (u32 n = 0; n < plan->nt; n++)
				stream_tile(&stream, first + n, n == plan->nt - 1);
		read_columns(plan, part, first);
	}
}

static void read_panel(const struct ftt_tile_plan *plan, u32 first_row, u32 rows)
{
	u32 kt = plan->kt, last_row = plan->mt - 1;

	if (stream_skips(&stream, rows * kt))
		return;
	for_each_block(at, count, rows)
		for (u32 k = 0; k < kt; k++)
			for (u32 row = first_row + at; row < first_row + at + count; row++)
				stream_tile(&stream, ftt_min(row, last_row) * kt + k, k == kt - 1);
}

static void read_weights(const struct ftt_tile_plan *plan, u32 column)
{
	u32 kt = plan->kt, nt = plan->nt;

	if (!stream_skips(&stream, kt))
		for (u32 k = 0; k < kt; k++)
			stream_tile(&stream, k * nt + column, false);
}

static void read_matmul(const struct ftt_tile_plan *plan, const struct part *part, u32 operand)
{
	for_each_panel(at, rows, plan, part) {
		for (u32 column = 0; column < part->columns; column++) {
			if (operand == FTT_CB_B)
				read_weights(plan, tile_column(plan, part, column));
			else if (!column || !plan->keep_a)
				read_panel(plan, part->first_row + at, rows);
		}
	}
}

static void read_tiles(const struct ftt_op_plan *op)
{
	const struct ftt_tile_plan *plan = &op->tiles;
	u32 operand = FTT_NOC;
	struct part part;

	if (!find_part(plan, &part))
		return;
	/* Neighbours swap roles, so that the larger operand travels on both NoCs. */
	if (!plan->multicast)
		operand ^= (ftt_core->column + ftt_core->row) % 2;
	if (operand == FTT_CB_A)
		sink_open(&sink, op, &part);
	stream_open(&stream, op, &part, operand, operand == FTT_CB_A ? &sink : NULL);
	if (op->kernel == FTT_KERNEL_MATMUL)
		read_matmul(plan, &part, operand);
	else if (op->kernel == FTT_KERNEL_RMS_NORM)
		read_norm(plan, &part, operand);
	else
		read_columns(plan, &part, 0);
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
