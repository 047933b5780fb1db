/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves any rectangle of an operand's elements, in any layout, to or from faces in L1. */
#ifndef RUNS_H
#define RUNS_H

#include "stream.h"

/* The part of a mover's stage that runs pass through. */
#define RUNS_STAGE_BYTES	(FTT_STAGE_SLOTS * FTT_STAGE_SLOT_BYTES)

/* An id's count has eight bits, so up to three times this many more packets may follow. */
#define MOST_PENDING		64

/* A rectangle of one matrix. Pairs are in the order of a walk's axes: columns, then rows. */
struct patch {
	u32 origin;		/* where the matrix starts, in elements */
	u32 first[2];		/* the column is a multiple of 32 */
	u32 size[2];
	u32 page, page_row;	/* the faces in L1, and the row of them that it starts in */
};

/* Elements that lie side by side in a slot of the stage, and along an axis of the page. */
struct run {
	u32 slot;
	u32 line;		/* the address of that axis's position zero */
	const struct ftt_axis *axis;
	u16 first, elements;
	u16 rows;		/* each 16 elements stand for this many rows of a face, */
	u16 gap;		/* and this many bytes follow them in the slot */
};

/* The transfers that one mover has in flight for one operand. They share a NoC id. */
struct runs {
	const struct ftt_stream *plan;
	/* These are the plan's, at hand in private RAM. */
	struct ftt_axis axis[2];
	u32 size, last, writes;
	bool has_faces;		/* it is in tiles on the card, whose banks are in @tiles */
	bool has_rows;		/* likewise, in rows that all start alike in 64 bytes */
	struct ftt_tiles tiles;
	struct ftt_axis page_axis[2];
	u32 id;
	u32 stage, used;
	u32 count;
	struct run run[FTT_STAGE_SLOTS];
};

/*
 * Pages are rows of tiles if @face_rows is zero, and otherwise rows of faces that are that high.
 * A mover has one stage, so it must finish one operand's runs before it starts another's.
 */
void open_runs(struct runs *runs, const struct ftt_op_plan *op, const struct ftt_stream *plan,
	       u32 face_rows, u32 id);
void start_patch(struct runs *runs, const struct patch *patch);
void finish_runs(struct runs *runs);
void pad_page(const struct ftt_walk *walk, u32 page, u32 bytes, u32 columns, u32 rows);

#endif
