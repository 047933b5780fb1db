/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The skeleton of an op that needs statistics of whole rows: a norm, REDUCE or SOFTMAX.
 *
 * For each row of tiles, the op makes some passes over this core's part of it, and then writes
 * that part. A pass gathers two sums, or two maxima. It ends with those of the whole rows, on every
 * core that has a part of them. They are then *compact*: one register holds all 32 rows, with each
 * group of four in a lane of its own. So the op works out its factors once, and spreads them.
 *
 * In a folded op (see kernels/movers/fold.c) a tile's rows are pieces of one. Their statistics are
 * combined too, and then fill a register.
 *
 * As in flow.h, all three TRISCs make the same calls. No branch depends on data.
 */
#ifndef SWEEP_H
#define SWEEP_H

#include <foundry_tt/rows.h>

#include "across.h"

/* The inputs' tiles in Dst. */
#define SWEEP_A			DST_TILE(1)
#define SWEEP_B			DST_TILE(2)
#define SWEEP_C			DST_TILE(5)
/* Three pairs of values for each row. A pair's second lies in the odd columns. */
#define SWEEP_PAIR(n)		((n) < 2 ? DST_TILE(3) + (n) * TT_FACE_ROWS : DST_TILE(7))
#define SWEEP_SECOND		2
/* Compact values that the op keeps from one pass to another. */
#define SWEEP_SAVED(n)		(DST_TILE(6) + 4 + 2 * (n))

/* The cores that share this one's rows. */
struct pool {
	u32 size, own;
	u32 mailbox;
	u32 arrivals;		/* the address of their count */
	u32 rounds;
	u16 coords[FTT_PROCESSOR == FTT_TRISC2 ? FTT_MOST_SHARERS : 0]; /* this one first */
};

struct sweep {
	struct flow flow;
	const struct part *part;
	u32 flags;
	u32 rows;		/* a mask for ftt_for_each_place() */
	u32 backs;		/* all ones if SWEEP_B and SWEEP_C are one row */
	bool folded;
	bool apart;		/* each group of rows has its own statistics, and a lane */
	bool loaded;		/* the part's only tile is in Dst */
	struct pool pool;
};

/* Places in Dst count from @row until the next call. Whatever moves tiles needs it to be zero. */
ftt_inline u32 sweep_select_rows(u32 row)
{
	tt_push(TT_SETC16(TT_THREAD_DST, row));
	return row;
}

/*
 * Selects each group of four rows in turn, and the first again at the end. SWEEP_B and SWEEP_C then
 * lie @back before their usual place, which is not zero if they are one row.
 */
#define sweep_for_each_group(back, sweep)							\
	for (u32 rows_ = (sweep)->rows, backs_ = (sweep)->backs, row_ = 0, back = 0, more_ = 1;	\
	     more_; more_ = row_ = sweep_select_rows((row_ - rows_) & rows_), back = row_ & backs_)

/* Combines the first @columns of the rows that are selected into FIRST and SECOND. */
typedef void sweep_gather_fn(const struct sweep *sweep, u32 back, u32 columns);
/* Makes a tile of the result, with ftt_exact_store(), at the place @out. */
typedef void sweep_fill_fn(const struct sweep *sweep, u32 out);

/* A pass calls this for each quarter, in order, before combining. Overwrites registers 2 and 3. */
ftt_inline void sweep_skip_padding(u32 columns, u32 quarter)
{
	if (__builtin_expect(columns < FTT_TILE_DIM, 0))
		lanes_before(columns, quarter);
}

ftt_inline void sweep_load_pair(u32 first, u32 second, u32 place)
{
	tt_issue(TT_SFPLOAD(first, place));
	tt_issue(TT_SFPLOAD(second, place + SWEEP_SECOND));
}

/* Sets a register to one of the plan's words. */
ftt_inline void sweep_word(const struct sweep *sweep, u32 reg, enum ftt_sweep_word word)
{
	ftt_vector_set(reg, sweep->flow.op->words[word]);
}

void sweep_open(struct sweep *sweep, const struct ftt_op_plan *op, const struct part *part);
/* Leaves its two results in FIRST and SECOND, compact, and overwrites the other registers. */
void sweep_pass(struct sweep *sweep, enum combine how, sweep_gather_fn *gather);
/* Spreads FIRST and SECOND, which are compact, to a SWEEP_PAIR(). Overwrites every register. */
void sweep_spread(const struct sweep *sweep, u32 pair);
/* Ends a block, and outputs the tile that @fill makes. */
void sweep_emit(struct sweep *sweep, sweep_fill_fn *fill);
/* The last pass, which outputs a tile for each of the part's. */
void sweep_write(struct sweep *sweep, sweep_fill_fn *fill);

/* With a scale and a centre in SWEEP_PAIR(0), sums A * scale - centre, and its square. */
sweep_gather_fn sweep_deviations;
/* Finds the greatest of A, and of its magnitudes. NaN is greater than any number. */
sweep_gather_fn sweep_extremes;

/* pool.c */
void pool_open(struct pool *pool, const struct ftt_op_plan *op, const struct part *part);
/* Combines FIRST and SECOND with those of the other cores, in the same order on each. */
void pool_combine(struct pool *pool, struct flow *flow, enum combine how);

#endif
