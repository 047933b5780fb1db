/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Streams that one core reads, and multicasts to the others of its line. The sender adds to each
 * receiver's count of delivered tiles once a packet is acknowledged, and each receiver tells it
 * how many it has consumed, so that the sender reuses a page only when everyone is done with it.
 *
 * BRISC multicasts down a column on NoC 0 and NCRISC along a row on NoC 1, so no two multicasts
 * meet. The senders' own reads then end on links that they do not share: NoC 0 goes along a row
 * and then down a column, and NoC 1 the other way round.
 */
#ifndef SHARE_H
#define SHARE_H

#include <ftt/sync.h>

#include "stream.h"

/* The least that any receiver has consumed, or @slowest if that is less. */
ftt_inline u32 slowest_receiver(const struct sharing *sharing, u32 slowest)
{
	for (u32 i = 0; i < sharing->receivers.receivers; i++) {
		u32 consumed = sharing->words->consumed[i];

		if ((s32)(consumed - slowest) < 0)
			slowest = consumed;
	}
	return slowest;
}

/* Multicasts the next packet, and announces the last while a path is reserved for that. */
static out_of_line __attribute__((__unused__)) void send(struct stream *s, bool writing)
{
	struct sharing *sharing = &s->sharing;
	u32 address = sharing->send_address, arrived = sharing->sent - sharing->told;
	u32 tiles = s->finished - sharing->sent, bytes = tiles * s->cb.page_bytes;
	u32 most = ftt_min(FTT_NIU_MAX_BYTES, s->cb.end - address);

	sharing->told = sharing->sent;
	if (bytes > most) {
		tiles = most / s->cb.page_bytes;
		bytes = tiles * s->cb.page_bytes;
	}
	if (tiles && !writing) {
		ftt_multicast(&sharing->receivers, address, address, bytes);
		sharing->sent += tiles;
		sharing->send_address = address + bytes == s->cb.end ? s->cb.base : address + bytes;
	}
	if (arrived)
		ftt_atomic_add(FTT_NOC, sharing->coords, sharing->receivers.receivers,
			       sharing->word, arrived);
}

ftt_inline void tell_sender(struct sharing *sharing, u32 popped)
{
	if (popped != sharing->told && ftt_noc_done(FTT_ID_SIGNAL)) {
		sharing->told = popped;
		ftt_noc_store(sharing->coords[0], sharing->word, popped);
	}
}

ftt_inline void receive(struct stream *s)
{
	u32 delivered = s->sharing.words->delivered[0], popped = *s->theirs;

	if (delivered != s->finished)
		*s->ours = s->finished = delivered;
	tell_sender(&s->sharing, popped);
}

/* The core at @place in this core's row, for NCRISC, or in its column. */
ftt_inline u32 core_in_line(u32 place)
{
	return FTT_NOC ? ftt_core_at(place, ftt_core->row) : ftt_core_at(ftt_core->column, place);
}

ftt_inline u32 own_place(void)
{
	return FTT_NOC ? ftt_core->column : ftt_core->row;
}

/* How many cores of this one's line of the grid have a part, if that line runs this mover's way. */
ftt_inline u32 line_length(const struct ftt_op_plan *op, const struct part *part)
{
	u32 first_j = part->j - own_place();

	return ftt_min(FTT_NOC ? ftt_group->width : ftt_group->height, op->tiles.parts_n - first_j);
}

ftt_inline volatile struct ftt_share_words *share_words(const struct ftt_op_plan *op)
{
	return (struct ftt_share_words *)&op->stream[op->nr_streams] + FTT_NOC;
}

/* The cores that have an operand in common with this one, as places in its row or column. */
struct line {
	u32 first, length;
	u32 own, sender;
};

/* Across the grid's lines, the cores of a band share; and along a line, all that have a part. */
ftt_inline struct line find_line(const struct ftt_op_plan *op, const struct part *part)
{
	struct line line = { .own = own_place() };

	if (op->tiles.multicast == (FTT_NOC ? FTT_ROWS_ACROSS : FTT_ROWS_DOWN)) {
		line.first = line.own - part->i;
		line.length = op->tiles.parts_m;
	} else {
		line.length = line_length(op, part);
	}
	line.sender = FTT_NOC ? line.first + line.length - 1 : line.first;
	return line;
}

ftt_inline void open_receiver(struct sharing *sharing, const struct ftt_op_plan *op,
			      struct line line)
{
	sharing->words = share_words(op);
	sharing->told = 0;
	sharing->coords[0] = core_in_line(line.sender);
	sharing->word = (u32)&sharing->words->consumed[line.own - line.first - !FTT_NOC];
}

ftt_inline void open_sender(struct sharing *sharing, const struct ftt_op_plan *op, struct line line)
{
	sharing->words = share_words(op);
	sharing->told = 0;
	sharing->sent = 0;
	if (FTT_NOC)
		ftt_multicast_open(&sharing->receivers, line.first, ftt_core->row, line.length, 1);
	else
		ftt_multicast_open(&sharing->receivers, ftt_core->column, line.first, 1,
				   line.length);
	sharing->word = (u32)sharing->words->delivered;
	for (u32 n = 0; n < line.length - 1; n++)
		sharing->coords[n] = core_in_line(line.first + n + !FTT_NOC);
}

ftt_inline void share(struct stream *s)
{
	const struct line line = find_line(s->op, s->part);

	if (line.own != line.sender) {
		s->role = RECEIVER;
		open_receiver(&s->sharing, s->op, line);
		s->cb.count = count_tiles(s);
		s->cursor.more = false;
		return;
	}
	s->sharing.send_address = s->cb.base;
	start_batch(s, ftt_min(s->batch, FIRST_BATCH_TILES));
	open_sender(&s->sharing, s->op, line);
	if (line.length > 1)
		s->role = SENDER;
}

#endif
