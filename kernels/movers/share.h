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

ftt_inline void receive(struct stream *s)
{
	struct sharing *sharing = &s->sharing;
	u32 delivered = sharing->words->delivered[0], popped = *s->theirs;

	if (delivered != s->finished)
		*s->ours = s->finished = delivered;
	if (popped != sharing->told && ftt_noc_done(FTT_ID_SIGNAL)) {
		sharing->told = popped;
		ftt_noc_store(sharing->coords[0], sharing->word, popped);
	}
}

/* The core at @place in this core's row, for NCRISC, or in its column. */
ftt_inline u32 core_in_line(u32 place)
{
	return FTT_NOC ? ftt_core_at(place, ftt_core->row) : ftt_core_at(ftt_core->column, place);
}

/* How many cores of this one's line of the grid have a part, if that line runs this mover's way. */
ftt_inline u32 line_length(const struct ftt_op_plan *op, const struct part *part)
{
	u32 first_j = part->j - (FTT_NOC ? ftt_core->column : ftt_core->row);

	return ftt_min(FTT_NOC ? ftt_group->width : ftt_group->height, op->tiles.parts_n - first_j);
}

ftt_inline volatile struct ftt_share_words *share_words(const struct ftt_op_plan *op)
{
	return (struct ftt_share_words *)&op->stream[op->nr_streams] + FTT_NOC;
}

/* Across the grid's lines, the cores of a band share; and along a line, all that have a part. */
ftt_inline void share(struct stream *s)
{
	const struct ftt_tile_plan *plan = &s->op->tiles;
	u32 own = FTT_NOC ? ftt_core->column : ftt_core->row, first = 0, length, sender;
	struct sharing *sharing = &s->sharing;

	if (plan->multicast == (FTT_NOC ? FTT_ROWS_ACROSS : FTT_ROWS_DOWN)) {
		first = own - s->part->i;
		length = plan->parts_m;
	} else {
		length = line_length(s->op, s->part);
	}
	sender = FTT_NOC ? first + length - 1 : first;
	sharing->words = share_words(s->op);
	sharing->told = 0;
	sharing->sent = 0;
	sharing->send_address = s->cb.base;
	if (own != sender) {
		s->role = RECEIVER;
		sharing->coords[0] = core_in_line(sender);
		sharing->word = (u32)&sharing->words->consumed[own - first - !FTT_NOC];
		s->cb.count = count_tiles(s);
		s->cursor.more = false;
		return;
	}
	start_batch(s, ftt_min(s->batch, FIRST_BATCH_TILES));
	if (FTT_NOC)
		ftt_multicast_open(&sharing->receivers, first, ftt_core->row, length, 1);
	else
		ftt_multicast_open(&sharing->receivers, ftt_core->column, first, 1, length);
	sharing->word = (u32)sharing->words->delivered;
	for (u32 n = 0; n < length - 1; n++) {
		sharing->coords[n] = core_in_line(first + n + !FTT_NOC);
		s->role = SENDER;
	}
}

#endif
