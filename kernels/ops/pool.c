// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pools the statistics of cores that share rows. Each packs its own into its slot of the mailbox,
 * writes that slot to all the others and, once the writes are acknowledged, adds one to each core's
 * count of arrivals. A core whose count is full combines every slot.
 *
 * A count may include arrivals of the next round, but those come from a core that has heard from
 * everyone, so all this round's slots have landed. No core can be two rounds ahead, and so two sets
 * of slots are enough.
 *
 * TRISC2 sends, since it is the first to know, and the movers are busy with what comes next.
 */
#include <ftt/noc.h>

#include "sweep.h"

#define MESSAGE_ROWS	4
#define MESSAGE_DATUMS	(MESSAGE_ROWS * TT_FACE_ROWS)
#define TILE_MESSAGES	(TT_TILE_ROWS / MESSAGE_ROWS)

/* In these ops each mover keeps to its own NoC, so its command slot on the other is free. */
#define slot_on(noc)	((volatile struct ftt_niu_command *)(FTT_NIU(noc) + FTT_NIU_SLOT(!(noc))))

_Static_assert(offsetof(struct ftt_op_plan, words[FTT_SWEEP_ARRIVALS]) % 16 == 0,
	       "an atomic needs an aligned word");

void pool_open(struct pool *pool, const struct ftt_op_plan *op, const struct part *part)
{
	const u32 size = op->tiles.parts_n;

	pool->size = size;
	if (ON_MATH || size == 1)
		return;
	pool->own = part->j;
	pool->mailbox = ftt_cb_open(FTT_CB_MAILBOX).base;
	pool->arrivals = (u32)&op->words[FTT_SWEEP_ARRIVALS];
	pool->rounds = 0;
	if (FTT_PROCESSOR == FTT_TRISC2) {
		const u32 width = ftt_group->width, first = part->i * size;
		u32 column = first % width, row = first / width, at = size - part->j;

		/* Each starts with the core after it, so that they do not all go to one at once. */
		for (u32 left = size; left; left--, at++) {
			pool->coords[at < size ? at : at - size] = ftt_core_at(column, row);
			if (++column == width) {
				column = 0;
				row++;
			}
		}
	}
}

static void prepare(u32 control, u32 id, u32 target, u32 ret, u32 bytes)
{
	for (u32 noc = 0; noc < FTT_NOCS; noc++) {
		while (slot_on(noc)->busy)
			;
		slot_on(noc)->target.low = target;
		slot_on(noc)->target.high = 0;
		slot_on(noc)->ret.low = ret;
		slot_on(noc)->ret.high = 0;
		slot_on(noc)->tag = id << FTT_NIU_ID_SHIFT;
		slot_on(noc)->control = control;
		slot_on(noc)->bytes = bytes;
		slot_on(noc)->operand = 1;
	}
}

ftt_inline void issue(u32 noc, u32 busy, u32 target, u32 ret)
{
	while (__builtin_expect(busy, 0))
		busy = slot_on(noc)->busy;
	slot_on(noc)->target.coord = target;
	slot_on(noc)->ret.coord = ret;
	slot_on(noc)->busy = 1;
}

/*
 * Repeats the slots' command for all the other cores, the furthest first. Those after this one are
 * nearer on NoC 0, and those before it on NoC 1. Each slot frees itself while the other is used.
 */
ftt_inline void issue_to_others(const struct pool *pool, bool writes)
{
	const u16 *own = pool->coords, *after = own + pool->size / 2, *end = own + pool->size;
	const u32 here = *own;

	for (const u16 *before = after + 1; after != own; after--, before++) {
		u32 busy = slot_on(0)->busy, there = *after;

		issue(0, busy, writes ? here : there, writes ? there : here);
		if (before == end)
			break;
		busy = slot_on(1)->busy;
		there = *before;
		issue(1, busy, writes ? here : there, writes ? there : here);
	}
}

ftt_inline bool is_acknowledged(void)
{
	return !((ftt_word(FTT_NIU(0) + FTT_NIU_PENDING(FTT_ID_WRITE)) |
		  ftt_word(FTT_NIU(1) + FTT_NIU_PENDING(FTT_ID_WRITE))) & UINT8_MAX);
}

static void set_packer(u32 format)
{
	tt_configure(TT_CFG_ALU, TT_ALU(TT_FORMAT_TF32, format), TT_PACKER);
	tt_configure(TT_CFG_PACK_FORMAT, TT_PACK_FORMAT(format, format), 0);
}

ftt_inline void send(const struct pool *pool, const struct flow *flow, u32 slot)
{
	prepare(FTT_NOC_WRITE, FTT_ID_WRITE, slot, slot, FTT_MESSAGE_BYTES);
	tt_configure(TT_CFG_PACK_ADDRESS, ftt_tile_address(slot), TT_PACKER);
	tt_configure(TT_CFG_PACK_DST, DST_TILE(flow->tile), 0);
	ftt_pack_acquire();
	set_packer(FTT_TILE_FP32);
	tt_issue(TT_PACR(1, 1));
	set_packer(flow->exact.format == FTT_TILE_FP32 ? FTT_TILE_FP32 : TT_FORMAT_INT16);
	tt_issue(TT_SEMGET(FTT_DST_SEMAPHORE));
	tt_drain();

	issue_to_others(pool, true);
	prepare(FTT_NOC_ATOMIC, FTT_ID_SIGNAL, pool->arrivals, (u32)&ftt_core->discard,
		FTT_NIU_ATOMIC_ADD);
	ftt_wait(is_acknowledged(), FTT_WAIT_NOC, FTT_ID_WRITE);
	issue_to_others(pool, false);
	issue(1, true, pool->coords[0], pool->coords[0]);
}

ftt_inline void receive(const struct pool *pool, struct flow *flow, u32 slots)
{
	ftt_wait((s32)(ftt_word(pool->arrivals) - pool->rounds * pool->size) >= 0,
		 FTT_WAIT_SEMAPHORE, 0);
	for_each_piece(at, count, pool->size, TILE_MESSAGES) {
		tt_push(TT_SETADCXX(1 << TT_SRC_A, count * MESSAGE_DATUMS - 1));
		ftt_exact_load(&flow->exact, FTT_TILE_FP32, slots + at * FTT_MESSAGE_BYTES,
			       flow->tile);
	}
	tt_push(TT_SETADCXX(1 << TT_SRC_A, ((flow->exact.places | 31) + 1) * TT_FACE_ROWS - 1));
}

ftt_inline void combine_messages(enum combine how, u32 first, u32 count)
{
	for (u32 row = first; row != first + count * MESSAGE_ROWS; row += MESSAGE_ROWS) {
		ftt_vector_load(0, row);
		ftt_vector_load(1, row + SWEEP_SECOND);
		lanes_combine(how);
	}
}

ftt_inline void add_up(const struct pool *pool, struct flow *flow, enum combine how)
{
	const u32 first = DST_TILE(flow->tile);

	ftt_dst_acquire();
	ftt_vector_set(FIRST, lanes_neutral(how));
	ftt_vector_move(SECOND, FIRST);
	for_each_piece(at, count, pool->size, TILE_MESSAGES) {
		ftt_exact_load(&flow->exact, FTT_TILE_FP32, 0, flow->tile);
		if (how == BY_MAX)
			combine_messages(BY_MAX, first, count);
		else
			combine_messages(BY_SUM, first, count);
	}
	tt_issue(TT_SFPNOP);
}

/* A core's own message leaves like a result, and all arrive where the next would be made. */
void pool_combine(struct pool *pool, struct flow *flow, enum combine how)
{
	const u32 slots = ON_MATH ? 0 :
			  pool->mailbox + pool->rounds++ % 2 * pool->size * FTT_MESSAGE_BYTES;

	if (ON_MATH) {
		ftt_vector_store(FIRST, DST_TILE(flow->tile));
		ftt_vector_store(SECOND, DST_TILE(flow->tile) + SWEEP_SECOND);
		ftt_dst_commit(&(struct ftt_dst){});
	} else if (FTT_PROCESSOR == FTT_TRISC2) {
		send(pool, flow, slots + pool->own * FTT_MESSAGE_BYTES);
	}
	flow->tile ^= FTT_DST_TILES;
	if (ON_MATH)
		add_up(pool, flow, how);
	else if (FTT_PROCESSOR == FTT_TRISC0)
		receive(pool, flow, slots);
}
