/* SPDX-License-Identifier: GPL-2.0-only */
/* What the planners of the ops on rows tell their kernels, in a plan's words. */
#ifndef FOUNDRY_TT_ROWS_H
#define FOUNDRY_TT_ROWS_H

#include <foundry_tt/ops.h>

/* Norms, REDUCE and SOFTMAX, which sweep along each row for its statistics. */
enum ftt_sweep_word {
	FTT_SWEEP_PARAMETER,	/* the op's own */
	FTT_SWEEP_RECIPROCAL,	/* a float: one over the length of a row */
	FTT_SWEEP_FLAGS,
	FTT_SWEEP_ARRIVALS = 4,	/* starts at zero; the cores that share a row add to it */
	/* SOFTMAX: a * scale + mask is (a * A_FACTOR + mask * MASK_FACTOR) * REST. */
	FTT_SWEEP_A_FACTOR,
	FTT_SWEEP_MASK_FACTOR,
	FTT_SWEEP_REST,
};

enum ftt_sweep_flag {
	FTT_SWEEP_HAS_B = 1 << 0,
	FTT_SWEEP_HAS_C = 1 << 1,
	FTT_SWEEP_B_IS_MASK = 1 << 2,	/* every pass reads it, and not only the one that writes */
	FTT_SWEEP_B_IS_ROW = 1 << 3,	/* its one row serves all, as C's always does */
	FTT_SWEEP_KEEPS = 1 << 4,	/* tiles come once and stay in L1, not once for each pass */
	FTT_SWEEP_ONE_TILE = 1 << 5,	/* a part is one tile, which stays in Dst instead */
};

/* The bits of 2^-80. With a smaller epsilon, RMS_NORM makes one more pass for tiny squares. */
#define FTT_LEAST_PLAIN_EPSILON	((127 - 80) << 23)

/* Cores that share a row send one another two statistics of 32 rows, into two sets of slots. */
#define FTT_CB_MAILBOX		4
#define FTT_MESSAGE_BYTES	(2 * FTT_TILE_DIM * 4)
#define FTT_MOST_SHARERS	64

enum ftt_rope_word { FTT_ROPE_PARTNERS, FTT_ROPE_COLUMNS };

/* Where ROPE finds an element's partner. */
enum ftt_partners {
	FTT_PARTNERS_BESIDE,	/* in the next column */
	FTT_PARTNERS_PAIRED,	/* at the same place in another tile; tiles come in such pairs */
	FTT_PARTNERS_SHIFTED,	/* anywhere; FTT_CB_PARTNERS brings the turned columns twice over */
};

#define FTT_CB_PARTNERS		4

/* DRM_FTT_MAX_POSITION, for the kernel. */
#define FTT_POSITION_LIMIT	(1 << 24)

#endif
