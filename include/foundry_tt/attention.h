/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The plan of ATTENTION, for the driver and for all five kernels.
 *
 * A task is a few queries of a few heads that have their keys, values and mask in common. Those
 * are its rows, at most 32, one head after another. A task goes through the keys a tile at a time,
 * and each such tile is a step. Steps whose keys are all masked are dead, and read nothing.
 *
 * The plan's ``tiles`` have a row for each task, and a column for each core that splits a task.
 * Those cores take its steps in turn, and send what they have summed to the first, which merges
 * it in their order. Of the other fields, ``m`` counts queries, ``k`` and ``n`` the columns of a
 * key and a value, ``kt`` the steps, and ``matrix_mt`` the tasks that one head's queries are in.
 *
 * If all the tasks of each core have the same heads, the core keeps its first steps' keys and values
 * in L1 from one task to the next. ``panel`` tasks in a row then have the same queries.
 */
#ifndef FOUNDRY_TT_ATTENTION_H
#define FOUNDRY_TT_ATTENTION_H

#include <foundry_tt/ops.h>

/* The operands, and their streams. */
enum { FTT_ATT_OUT, FTT_ATT_Q, FTT_ATT_K, FTT_ATT_V, FTT_ATT_MASK };

enum ftt_attention_cb {
	FTT_ATT_CB_QUERIES,	/* a page is a task's tiles */
	FTT_ATT_CB_KEYS,	/* a live step's tiles of keys, and then of values */
	FTT_ATT_CB_KEPT,	/* likewise; such a step takes a page of the other too, and leaves it empty */
	FTT_ATT_CB_OUT,		/* a task's result, or this core's sums for it */
	FTT_ATT_CB_STEPS,	/* a struct ftt_attention_step */
	FTT_ATT_CB_SUMS,	/* the sums of one of the other cores */
	FTT_ATT_CBS,
};

/*
 * Dst, a task's result and its mask are all made of faces. Such a face is 16 columns of all the
 * task's rows, rounded up to the eight that the matrix unit takes at once. The vector unit takes
 * a quad: four rows.
 */
#define FTT_ATT_BLOCK_ROWS	8
#define FTT_ATT_QUAD_ROWS	4
#define FTT_ATT_FACE_COLUMNS	16

/* The rows of Dst. A task's sums are a face of statistics and then the faces of its result. */
#define FTT_ATT_DST_SCREEN	0
#define FTT_ATT_DST_PROBE	16
#define FTT_ATT_DST_SUMS	24
#define FTT_ATT_DST_ROWS	512

/* The most live steps whose scores are in Dst together. */
#define FTT_ATT_MAX_SPAN	8
#define FTT_ATT_MAX_KEPT	255
/* How many steps' masks are read together. */
#define FTT_ATT_SCOUTED		4

/* The plan's ``words``. The first three start at zero, and the cores count in them. */
struct ftt_attention {
	u32 arrived;		/* cores whose sums are here */
	u32 steps_read;		/* steps that BRISC has looked at */
	u32 steps_computed;	/* and TRISC1 */
	u32 scale;		/* a float: the op's, times half of log2(e) */
	u32 group;		/* consecutive heads that can be in one task */
	u16 mask_at;		/* the row of Dst for a step's mask, or another core's sums */
	u16 scores_at;
	u8 heads, queries;	/* of a task, at most */
	u8 quads;
	u8 rows;		/* in a face */
	u8 mask_period;		/* the mask repeats after this many of a task's rows */
	u8 mask_rows;		/* in one of its faces */
	u8 span;
	u8 kept;		/* steps */
};

_Static_assert(sizeof(struct ftt_attention) <= FTT_OP_WORDS * sizeof(u32) &&
	       offsetof(struct ftt_op_plan, words) % FTT_SEMAPHORE_BYTES == 0,
	       "it fits the words, and an atomic can reach the first");

struct ftt_attention_step {
	u32 live;		/* a bit for each key that some row attends to */
	u32 biased;		/* the mask is not zero for some of those, so it must be added */
	u32 reserved[14];
	u8 mask[];		/* two faces */
};

#endif
