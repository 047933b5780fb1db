// SPDX-License-Identifier: GPL-2.0-only
/* COPY and FILL, at any offset and length. BRISC and NCRISC each move a share. */
#include <ftt/buffer.h>

#include "ops.h"

#define STAGE		(FTT_L1_CB_ARENA + FTT_NOC * FTT_CB_MIN_BYTES / 2)
#define SLOTS		4
#define PIECE_BYTES	8192
/* A piece may land up to 63 bytes late, and then move down by up to 15. */
#define SLOT_LEAD	64
#define SLOT_BYTES	(SLOT_LEAD + 64 + PIECE_BYTES)
#define READ_ID(slot)	(FTT_ID_USER + (slot))
#define WRITE_ID(slot)	(FTT_ID_USER + SLOTS + (slot))

_Static_assert(SLOTS * SLOT_BYTES <= FTT_CB_MIN_BYTES / 2, "the slots fit every group");

/* Returns the length of this processor's share. */
static u64 find_share(const struct ftt_move_plan *plan, u64 *start)
{
	*start = plan->share * ((plan->every_core ? 0 : 2 * ftt_core_index()) + FTT_NOC);
	if (*start >= plan->bytes)
		return 0;
	return plan->bytes - *start < plan->share ? plan->bytes - *start : plan->share;
}

static u32 piece_bytes(u64 left, u32 most)
{
	return left < most ? left : most;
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

void copy(const struct ftt_op_plan *op)
{
	u64 start, bytes = find_share(&op->move, &start);
	u32 pieces = (bytes + PIECE_BYTES - 1) / PIECE_BYTES, read = 0;
	u32 landing = STAGE + SLOT_LEAD + ftt_buffer_phase(&op->a, start);
	u32 skew = (landing - ftt_buffer_phase(&op->out, start)) % 16;

	for (u32 written = 0; written < pieces; written++) {
		u32 slot, length, address;
		u64 at;

		/* One slot is left to the write before this one. */
		for (; read < pieces && read < written + SLOTS - 1; read++) {
			at = (u64)read * PIECE_BYTES;
			slot = read % SLOTS;
			ftt_noc_wait(WRITE_ID(slot));
			ftt_read_id(&op->a, start + at, landing + slot * SLOT_BYTES,
				    piece_bytes(bytes - at, PIECE_BYTES), READ_ID(slot));
		}
		at = (u64)written * PIECE_BYTES;
		slot = written % SLOTS;
		length = piece_bytes(bytes - at, PIECE_BYTES);
		address = landing + slot * SLOT_BYTES;
		ftt_noc_wait(READ_ID(slot));
		if (skew)
			move_down(address - skew, address, length);
		ftt_write_id(&op->out, start + at, address - skew, length, WRITE_ID(slot));
	}
	for (u32 slot = 0; slot < ftt_min(pieces, SLOTS); slot++)
		ftt_noc_wait(WRITE_ID(slot));
}

void fill(const struct ftt_op_plan *op)
{
	u64 start, bytes = find_share(&op->move, &start);
	u32 phase = ftt_buffer_phase(&op->out, start), turn = phase % 4 * 8;
	u32 value = op->move.value;

	if (!bytes)
		return;
	/* A share starts on a whole pattern, which must start at STAGE + phase. */
	ftt_l1_fill(STAGE, value << turn | value >> (-turn % 32),
		    64 + piece_bytes(bytes, FTT_NIU_MAX_BYTES));
	for (u64 at = 0; at < bytes; at += FTT_NIU_MAX_BYTES) {
		/* Writes that finish at once never wait, and a large fill must still stop. */
		ftt_fence();
		ftt_gives_up();
		ftt_write(&op->out, start + at, STAGE + phase,
			  piece_bytes(bytes - at, FTT_NIU_MAX_BYTES));
	}
}
