/* SPDX-License-Identifier: GPL-2.0-only */
/* The plan of a built-in op: the driver writes it, and it is each kernel's one argument. */
#ifndef FOUNDRY_TT_OPS_H
#define FOUNDRY_TT_OPS_H

#include <foundry_tt/kernel_abi.h>

/* The lines of ops.def. */
enum ftt_kernel {
#define FTT_OP(TYPE, name, KERNEL) FTT_KERNEL_##TYPE,
#include <foundry_tt/ops.def>
#undef FTT_OP
	FTT_KERNELS,
};

/* A circular buffer holds whole tiles in its operand's format, whatever that operand's layout. */
enum ftt_op_cb {
	FTT_CB_A,
	FTT_CB_B,
	FTT_CB_OUT,
	FTT_CB_C,
	FTT_OP_CBS = 8,
};

/* The codes with which a built-in op fails its job. */
#define FTT_FAIL_EXTENT		1		/* its plan led outside an operand */
#define FTT_FAIL_RANGE		2		/* a value was out of range */
#define FTT_FAIL_INDEX		0x80000000	/* the bits below are the index, signed and saturated */

/* Tiles in a half of Dst, which is how many outputs are computed together. */
#define FTT_DST_TILES		4
/* A matrix with at most this many rows is thin: only those rows are moved and computed. */
#define FTT_THIN_ROWS		8

/* COPY and FILL: BRISC and NCRISC of each core take @share bytes each, in order. */
struct ftt_move_plan {
	u64 share;
	u32 every_core;		/* each core does the whole, to its own L1 */
};

/*
 * Where parts lie if cores share what they read. One axis of the group is cut into bands, each with
 * a line of cores for every i. Along those lines, and on from one band to the next, j counts up.
 */
enum ftt_part_grid {
	FTT_NO_GRID,		/* no stream is shared, and j counts up through the group's cores */
	FTT_ROWS_ACROSS,	/* the lines are columns of cores */
	FTT_ROWS_DOWN,		/* they are rows of cores */
};

/*
 * The ops on tiles. The work is a grid of @mt x @nt tiles, in which a tensor's matrices lie one
 * below another. It is cut into @parts_m x @parts_n parts, one to a core. Part (i, j) has @per_m
 * tile rows from i * @per_m, and every @parts_n'th tile column from j.
 *
 * A core goes through its rows a panel at a time, and a panel never spans two matrices.
 */
struct ftt_tile_plan {
	u32 mt, nt, kt;		/* in tiles */
	u32 parts_m, parts_n;
	u32 per_m, per_n;
	u32 panel;
	u32 keep_a;		/* the k's of a panel of A that stay in L1 for all its columns; or zero */
	u32 multicast;		/* an enum ftt_part_grid */
	u32 m, n, k;		/* the elements of one matrix */
	u32 thin_rows;		/* zero unless the matrix is thin */
	u32 matrix_mt;		/* tile rows in one matrix */
	u32 matrices;		/* how many there are along the third dimension */
};

/* Counts of a loop that depend on the core: the rows of its panel, and the columns of its part. */
#define FTT_COUNT_PANEL		0xfffe
#define FTT_COUNT_COLUMNS	0xffff
#define FTT_WALK_LOOPS		3

struct ftt_loop {
	u16 count;
	u8 rows, columns;	/* the step, in tiles */
};

/*
 * Where position n lies along the rows or the columns of a matrix, in its walk's units:
 * n / 32 * step[0] + n / 16 % 2 * step[1] + n % 16 * step[2]. Every layout has this form.
 */
struct ftt_axis {
	u32 size;		/* in elements */
	u32 step[3];
};

enum { FTT_AXIS_COLUMNS, FTT_AXIS_ROWS };

enum ftt_walk_flag {
	FTT_WALK_BY_ROW = 1 << 0,	/* it starts at the panel's first row, not at row 0 */
	FTT_WALK_BY_COLUMN = 1 << 1,	/* it starts at the part's first column, not at column 0 */
	FTT_WALK_PAD_COLUMNS = 1 << 2,	/* columns past the edge read as @pad */
	FTT_WALK_PAD_ROWS = 1 << 3,	/* rows past the edge read as @pad */
	FTT_WALK_SHARED = 1 << 4,	/* one core reads for a column (BRISC) or a row (NCRISC) */
	FTT_WALK_INDEXED = 1 << 5,	/* the op's own mover picks its rows, so it has runs */
	FTT_WALK_DOWN = 1 << 6,		/* elements lie side by side down a column, not along a row */
};

/* A stream that no mover serves: the indices, or an operand of COPY or FILL. */
#define FTT_NO_MOVER		2
#define FTT_MOVER_STREAMS	4
#define FTT_OP_STREAMS		8

/*
 * The order in which an operand's tiles pass through a circular buffer, and where they lie. For
 * each panel, the loops run one inside another, with the first innermost.
 *
 * With a @run of zero, tiles are moved whole and a unit is a tile. Otherwise a unit is an element,
 * and a mover puts each tile together, or takes it apart, @run elements at a time.
 */
struct ftt_walk {
	u8 cb;
	u8 mover;		/* BRISC or NCRISC; without multicast, some cores swap the two */
	u8 flags;
	u8 run;
	u16 unit_bytes;
	u8 thin_rows;		/* of whole tiles, only this many rows are moved; or zero */
	u8 at_once;		/* the most tiles in a mover's batch; or zero */
	struct ftt_loop loop[FTT_WALK_LOOPS];
	u32 pad;
	struct ftt_axis axis[2];
	struct {
		u32 step;
		u32 repeats;	/* how many of the work's matrices use each of the operand's */
	} batch[2];
};

/*
 * An op's planner writes only @walk. The rest comes from the operand's checked extent, and the
 * movers hold every access to it, so no walk can lead into other memory.
 */
struct ftt_stream {
	struct ftt_buffer buffer;	/* its ``bytes`` are the operand's extent */
	u32 last;			/* the last whole unit in that extent */
	u32 writes;
	struct ftt_walk walk;
};

/* Words that the cores sharing an operand write to one another; they start at zero. */
struct ftt_share_words {
	u32 delivered[4];		/* on a receiver: tiles that the sender has sent */
	u32 consumed[FTT_MAX_COLUMNS];	/* on the sender: tiles that each receiver is done with */
};

/* A mover's page of the stage: slots for runs at any alignment, and then some indices. */
#define FTT_STAGE_SLOTS		32
/* Aligned rows of up to this many bytes move much faster than others, if they are on the card. */
#define FTT_SHORT_ROW_BYTES	(FTT_TILE_DIM * 8)
#define FTT_STAGE_SLOT_BYTES	(64 + FTT_SHORT_ROW_BYTES)
#define FTT_STAGE_BYTES		(FTT_STAGE_SLOTS * FTT_STAGE_SLOT_BYTES + 2304)

#define FTT_OP_WORDS		8

/* With multicast, a struct ftt_share_words for each mover follows the streams. */
struct ftt_op_plan {
	u8 kernel;		/* an enum ftt_kernel */
	u8 nr_streams;
	u8 stage_cb;		/* scratch memory for walks that have runs */
	u8 bytes_only;		/* it has @move, not @tiles */
	u8 brief;		/* a planner sets it to allow kernels/movers/brief.c */
	u8 folded;		/* kernels/movers/fold.c moves it; @thin_rows tiles make one */
	u8 strip;		/* if not zero, kernels/movers/strips.c moves this many tiles at once */
	u8 reserved;
	u8 format[FTT_OP_CBS];	/* an enum ftt_tile_format for each circular buffer */
	u32 words[FTT_OP_WORDS];	/* for the kernel */
	union {
		struct ftt_move_plan move;
		struct ftt_tile_plan tiles;
		u32 room[16];
	};
	struct ftt_stream stream[];
};

_Static_assert(sizeof(struct ftt_op_plan) % 16 == 0 && sizeof(struct ftt_stream) % 16 == 0,
	       "the shared words must be aligned");

#endif
