// SPDX-License-Identifier: GPL-2.0-only
/*
 * The movers of a direct product, whose operands are whole tiles and whose A stays in L1. The
 * products of language models are such, and often so short that serving streams would set their
 * pace.
 *
 * NCRISC first spreads A along its row of cores, as share.h describes but with no page to wait for.
 * Then it moves the addend and the result, block by block. BRISC reads weights that no core shares.
 */
#include <foundry_tt/matmul.h>

#include "share.h"

enum { A_STREAM, B_STREAM, C_STREAM };

ftt_inline u32 tile_at(const struct ftt_stream *plan, u32 row, u32 column)
{
	const struct ftt_axis *axis = plan->walk.axis;

	return ftt_min(row * axis[FTT_AXIS_ROWS].step[0] + column * axis[FTT_AXIS_COLUMNS].step[0],
		       plan->last);
}

ftt_inline u32 batch_id(u32 batch)
{
	return FTT_ID_USER + batch % MAX_BATCHES;
}

/* The batches of weights that are in flight, and the count of pages at the end of each. */
struct flight {
	u32 oldest, next;
	u32 end[MAX_BATCHES];
};

ftt_inline bool has_landed(struct flight *flight, const struct ftt_cb *cb, u32 most_left)
{
	while (flight->oldest != flight->next && ftt_noc_done(batch_id(flight->oldest)))
		cb->state->pushed = flight->end[flight->oldest++ % MAX_BATCHES];
	return flight->next - flight->oldest <= most_left;
}

ftt_inline void read_weights(const struct ftt_op_plan *op, const struct part *part)
{
	const struct ftt_stream *plan = &op->stream[B_STREAM];
	const u32 kt = op->tiles.kt, at_once = plan->walk.at_once, last = plan->last;
	const u32 step = plan->walk.axis[FTT_AXIS_ROWS].step[0];
	struct ftt_cb cb = ftt_cb_open(FTT_CB_B);
	u32 list[FTT_TILES_AT_ONCE], page = 0;
	struct flight flight;
	struct ftt_tiles tiles;

	flight.oldest = 0;
	flight.next = 0;
	ftt_tiles_open(&tiles, &plan->buffer, cb.page_bytes, 0);
	for (u32 column = 0; column < part->columns; column++) {
		u32 tile = tile_at(plan, 0, part->j + column * op->tiles.parts_n);

		for (u32 left = kt, count; left; left -= count, tile += count * step) {
			u32 address = cb.base + page * cb.page_bytes, id = batch_id(flight.next);

			count = ftt_min(ftt_min(left, at_once), cb.pages - page);
			cb.count += count;
			page = page + count == cb.pages ? 0 : page + count;
			ftt_wait(has_landed(&flight, &cb, MAX_BATCHES - 1) &&
				 cb.count - cb.state->popped <= cb.pages, FTT_WAIT_CB_SPACE,
				 FTT_CB_B);
			flight.end[flight.next++ % MAX_BATCHES] = cb.count;
			if (step == 1 && tile <= last && count - 1 <= last - tile) {
				ftt_tiles_read_run(&tiles, tile, count, address, id);
			} else {
				for (u32 i = 0; i < count; i++)
					list[i] = ftt_min(tile + i * step, last);
				ftt_tiles_move(&tiles, FTT_NOC_READ, list, count, address, id);
			}
			ftt_gives_up();
		}
	}
	ftt_wait(has_landed(&flight, &cb, 0), FTT_WAIT_NOC, FTT_ID_USER);
}

/* Each round starts reading one packet of A, multicasts the one before and announces the third. */
ftt_inline void send_a(const struct ftt_op_plan *op, const struct part *part, u32 length)
{
	const struct ftt_stream *plan = &op->stream[A_STREAM];
	const struct ftt_cb cb = ftt_cb_open(FTT_CB_A);
	const u32 total = part->rows * op->tiles.kt, most = FTT_NIU_MAX_BYTES / cb.page_bytes;
	const u32 down = plan->walk.axis[FTT_AXIS_ROWS].step[0], rows = part->rows;
	const u32 last = plan->last;
	const u32 across = plan->walk.axis[FTT_AXIS_COLUMNS].step[0];
	u32 list[FTT_TILES_AT_ONCE], read = 0, sent = 0, told = 0, row = 0;
	u32 top = part->first_row * down;
	struct ftt_multicaster receivers;
	u16 coords[FTT_MAX_COLUMNS];
	struct ftt_tiles tiles;

	ftt_tiles_open(&tiles, &plan->buffer, FTT_TILE_BYTES, plan->walk.thin_rows);
	tiles.page_bytes = cb.page_bytes;
	tiles.spans = true;
	for (u32 round = 0; told != total; round++) {
		u32 count = ftt_min(total - read, round ? most : FIRST_BATCH_TILES);
		u32 address = cb.base + sent * cb.page_bytes;

		for (u32 i = 0; i < count; i++) {
			list[i] = ftt_min(top + row * down, last);
			if (++row == rows) {
				row = 0;
				top += across;
			}
		}
		if (count)
			ftt_tiles_move(&tiles, FTT_NOC_READ, list, count,
				       cb.base + read * cb.page_bytes, batch_id(round));
		if (!round) {
			ftt_multicast_open(&receivers, 0, ftt_core->row, length, 1);
			for (u32 i = 0; i < length - 1; i++)
				coords[i] = core_in_line(i);
		}
		await_transfers(batch_id(round - 1));
		cb.state->pushed = read;
		ftt_multicast_wait(&receivers);
		if (read != sent)
			ftt_multicast(&receivers, address, address, (read - sent) * cb.page_bytes);
		if (sent != told)
			ftt_atomic_add(FTT_NOC, coords, length - 1, (u32)share_words(op)->delivered,
				       sent - told);
		told = sent;
		sent = read;
		read += count;
	}
}

ftt_inline void receive_a(const struct ftt_op_plan *op, u32 total)
{
	volatile struct ftt_cb_state *state = ftt_cb_open(FTT_CB_A).state;

	for (u32 seen = 0, delivered; seen != total; state->pushed = seen = delivered)
		ftt_wait((delivered = share_words(op)->delivered[0]) != seen, FTT_WAIT_CB_SPACE,
			 FTT_CB_A);
}

/* Starts moving the addend's or the result's tiles of a block. Stand-ins are not written. */
static compact void move_block(const struct ftt_op_plan *op, const struct part *part,
			       const struct ftt_stream *plan, struct ftt_cb *cb, u32 block)
{
	const bool bias = !(plan->walk.flags & FTT_WALK_BY_ROW);
	const u32 face = cb->page_bytes / 4, thin = plan->walk.thin_rows * face / FTT_FACE_DIM;

	for (u32 i = 0; i < (bias ? 1 : part->rows); i++) {
		u32 row = part->first_row + i, page;
		u64 offset = (u64)tile_at(plan, row, part->j + block * op->tiles.parts_n) *
			     cb->page_bytes;

		if (!plan->writes) {
			ftt_read(&plan->buffer, offset, ftt_cb_reserve(cb),
				 thin ? face + thin : cb->page_bytes);
			continue;
		}
		page = ftt_cb_take(cb);
		if (row >= op->tiles.mt)
			continue;
		ftt_write_id(&plan->buffer, offset, page, thin ?: cb->page_bytes, FTT_ID_WRITE);
		if (thin)
			ftt_write_id(&plan->buffer, offset + face, page + face, thin, FTT_ID_WRITE);
	}
}

/* The end of the kernel waits for the last block's writes. */
ftt_inline void move_all_but_weights(const struct ftt_op_plan *op, const struct part *part)
{
	const struct ftt_stream *addend = &op->stream[C_STREAM];
	const struct ftt_stream *result = &op->stream[op->nr_streams - 1];
	struct ftt_cb c = ftt_cb_open(FTT_CB_C), out = ftt_cb_open(FTT_CB_OUT);
	u32 length = line_length(op, part);

	if (addend != result)
		move_block(op, part, addend, &c, 0);
	if (ftt_core->column == length - 1)
		send_a(op, part, length);
	else
		receive_a(op, part->rows * op->tiles.kt);
	for (u32 block = 0; block < part->columns; block++) {
		if (addend != result) {
			await_transfers(FTT_ID_READ);
			ftt_cb_push(&c);
		}
		await_transfers(FTT_ID_WRITE);
		ftt_cb_pop(&out);
		move_block(op, part, result, &out, block);
		if (addend != result && block + 1 < part->columns)
			move_block(op, part, addend, &c, block + 1);
	}
}

/* Returns false if this mover has a stream to serve instead. */
bool move_product(const struct ftt_op_plan *op, const struct part *part)
{
	if (!(op->words[0] & FTT_MATMUL_DIRECT) || (!FTT_NOC && op->tiles.parts_m > 1))
		return false;
	if (FTT_NOC)
		move_all_but_weights(op, part);
	else
		read_weights(op, part);
	return true;
}
