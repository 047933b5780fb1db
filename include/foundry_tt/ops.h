/* SPDX-License-Identifier: GPL-2.0-only */
/* The plan of a built-in op: the driver writes it, and it is each kernel's one argument. */
#ifndef FOUNDRY_TT_OPS_H
#define FOUNDRY_TT_OPS_H

#include <foundry_tt/kernel_abi.h>

/* The lines of ops.def. */
enum ftt_kernel {
#define FTT_OP(TYPE, name, BUNDLE) FTT_KERNEL_##TYPE,
#include <foundry_tt/ops.def>
#undef FTT_OP
	FTT_KERNELS,
};

/* The TRISCs' code comes in bundles. kernels/build.mk reads their names from ops.def. */
enum ftt_bundle {
	FTT_BUNDLE_DECODE,
	FTT_BUNDLES,
	FTT_BUNDLE_BYTES = FTT_BUNDLES,
	FTT_BUNDLE_BORROWED,
};

enum ftt_op_cb {
	FTT_CB_A,
	FTT_CB_B,
	FTT_CB_OUT,
	FTT_OP_CBS,
	FTT_CB_C = FTT_OP_CBS,
};

/* The code with which an op fails its job when a value was out of range. */
#define FTT_FAIL_RANGE		2

/* Tiles in a half of Dst, which is how many outputs are computed together. */
#define FTT_DST_TILES		4
/* A matrix with at most this many rows is thin: only those rows are moved and computed. */
#define FTT_THIN_ROWS		8

/* COPY and FILL: BRISC and NCRISC of each core take @share bytes each, in order. */
struct ftt_move_plan {
	u64 bytes;
	u64 share;
	u32 value;
	u32 every_core;		/* each core does the whole, to its own L1 */
};

/*
 * The ops on tiles. The output is cut into @parts_m x @parts_n parts, one to a core.
 * Part (i, j) has @per_m tile rows from i * @per_m, and every @parts_n'th tile column
 * from j. An elementwise op is one long row.
 *
 * A core goes through its rows a panel at a time, and through a panel column by column.
 * One column of a panel is computed together, in a half of Dst.
 */
struct ftt_tile_plan {
	u32 mt, nt, kt;		/* in tiles */
	u32 parts_m, parts_n;
	u32 per_m, per_n;
	u32 panel;
	u32 keep_a;		/* a panel of A stays in L1 for all its columns */
	u32 multicast;		/* a bit for each shared operand; core (x, y) then has part (x, y) */
	u32 thin_rows;		/* zero unless the matrix is thin */
	u32 tail_columns;	/* real columns in A's last tile column; zero if all are */
	u32 m, n, k;		/* in elements */
	u32 pressing;		/* the enum ftt_op_cb of the operand that gets the better NoC */
};

/* Words that the cores sharing an operand write to one another; they start at zero. */
struct ftt_share_words {
	u32 delivered[4];		/* on a receiver: tiles that the sender has sent */
	u32 consumed[FTT_MAX_COLUMNS];	/* on the sender: tiles that each receiver is done with */
};

struct ftt_op_plan {
	u32 kernel;		/* an enum ftt_kernel */
	u32 reserved;
	u8 format[8];		/* an enum ftt_tile_format for each circular buffer */
	u32 words[4];		/* for the kernel */
	struct ftt_buffer out, a, b;
	union {
		struct ftt_move_plan move;
		struct ftt_tile_plan tiles;
	};
	struct ftt_share_words share[];	/* for A and B, with multicast */
};

_Static_assert(sizeof(struct ftt_op_plan) % 16 == 0, "the shared words must be aligned");

#endif
