// SPDX-License-Identifier: GPL-2.0-only
/* COPY and FILL, at any offset and length. BRISC and NCRISC each move a share. */
#include "stream.h"

#define STAGE		(FTT_L1_CB_ARENA + FTT_NOC * FTT_CB_MIN_BYTES / 2)
#define SLOTS		4
#define PIECE_BYTES	8192
/* A piece may land up to 63 bytes late, and then move down by up to 15. */
#define SLOT_LEAD	64
#define SLOT_BYTES	(SLOT_LEAD + 64 + PIECE_BYTES)
#define SEED_BYTES	64
#define READ_ID(slot)	(FTT_ID_USER + (slot))
#define WRITE_ID(slot)	(FTT_ID_USER + SLOTS + (slot))

_Static_assert(SLOTS * SLOT_BYTES <= FTT_CB_MIN_BYTES / 2, "the slots fit every group");

/* Returns the length of this processor's share, which ends where the shortest operand does. */
static u64 find_share(const struct ftt_op_plan *op, u64 *start)
{
	u64 bytes = op->move.share;

	*start = bytes * ((op->move.every_core ? 0 : 2 * ftt_core_index()) + FTT_NOC);
	for (u32 i = 0; i < op->nr_streams; i++) {
		u64 extent = op->stream[i].buffer.bytes;

		if (*start >= extent)
			return 0;
		if (bytes > extent - *start)
			bytes = extent - *start;
	}
	return bytes;
}

/* The NoC keeps every byte in its lane, so only a processor can change its alignment. */
static void move_down(u32 to, u32 from, u32 bytes)
{
	u32 *out = (u32 *)(to & ~3), *end = (u32 *)(to + bytes);
	u32 source = from - to % 4, shift = source % 4 * 8;
	const u32 *in = (const u32 *)(source & ~3);
	u32 low = *in++;

	for (; out < end; out++) {
		u32 high = *in++;

		*out = shift ? low >> shift | high << (32 - shift) : low;
		low = high;
	}
	ftt_flush_stores();
}

/* Fills at least @bytes of the stage with a word, by doubling. */
static void spread_word(u32 word, u32 bytes)
{
	struct ftt_buffer own_l1;

	own_l1.kind = FTT_BUFFER_OWN_L1;
	own_l1.address = 0;
	own_l1.offset = 0;
	for (u32 at = 0; at < SEED_BYTES; at += sizeof(word))
		ftt_word(STAGE + at) = word;
	ftt_flush_stores();
	for (u32 done = SEED_BYTES; done < bytes; done *= 2) {
		ftt_write_id(&own_l1, STAGE + done, STAGE, done, WRITE_ID(0));
		await_transfers(WRITE_ID(0));
	}
}

/* A FILL is a COPY that reads nothing, and writes each piece from the same place. */
compact void move_bytes(const struct ftt_op_plan *op)
{
	const struct ftt_buffer *out = &op->stream[0].buffer, *in = &op->stream[1].buffer;
	u64 start, bytes = find_share(op, &start);
	u32 pieces = (bytes + PIECE_BYTES - 1) / PIECE_BYTES, read = 0;
	u32 last_bytes = ((u32)bytes - 1) % PIECE_BYTES + 1, phase = ftt_buffer_phase(out, start);
	u32 landing = STAGE + phase, skew = 0, slot_bytes = 0;

	if (!pieces)
		return;
	if (op->nr_streams > 1) {
		landing = STAGE + SLOT_LEAD + ftt_buffer_phase(in, start);
		skew = (landing - phase) % 16;
		slot_bytes = SLOT_BYTES;
	} else {
		/* A share starts on a whole pattern, which must start at the landing. */
		spread_word(op->words[0] << phase % 4 * 8 | op->words[0] >> -(phase % 4 * 8) % 32,
			    phase + (pieces > 1 ? PIECE_BYTES : last_bytes));
		read = pieces;
	}
	for (u32 written = 0; written < pieces;) {
		/* One slot is left to the write before this one. */
		bool reads = read < pieces && read < written + SLOTS - 1;
		u32 piece = reads ? read++ : written++, slot = piece % SLOTS;
		u32 length = piece == pieces - 1 ? last_bytes : PIECE_BYTES;
		u32 address = landing + slot * slot_bytes;
		u64 at = start + (u64)piece * PIECE_BYTES;

		await_transfers(reads || !slot_bytes ? WRITE_ID(slot) : READ_ID(slot));
		if (reads) {
			ftt_read_id(in, at, address, length, READ_ID(slot));
			continue;
		}
		if (skew)
			move_down(address - skew, address, length);
		ftt_write_id(out, at, address - skew, length, WRITE_ID(slot));
	}
	for (u32 slot = 0; slot < ftt_min(pieces, SLOTS); slot++)
		await_transfers(WRITE_ID(slot));
}
