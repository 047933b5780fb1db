/* SPDX-License-Identifier: GPL-2.0-only */
/* What every kernel needs: its share of the work, the step, and moving one row of a tile. */
#ifndef LLAMA_ROWS_H
#define LLAMA_ROWS_H

#include <ftt/buffer.h>
#include <ftt/cb.h>

#include "shared.h"

#define for_each_own(item, count) \
	for (u32 item = ftt_core_index(); item < (count); item += ftt_group->cores)

ftt_inline const struct step *arg_step(u32 arg)
{
	return (const struct step *)ftt_buffer_l1(ftt_arg_buffer(arg));
}

/*
 * Reads the row at @offset, which is a row_offset() of side 0, into the same shape in L1.
 * Taking what lies between its sides too is quicker than a second read.
 */
static inline void read_row(u32 arg, u64 offset, u32 to)
{
	ftt_read(ftt_arg_buffer(arg), offset, to, FACE_BYTES + FACE_ROW_BYTES);
}

/* The opposite, with the row's right side @gap bytes after its left. */
static inline void write_row(u32 arg, u64 offset, u32 gap, u32 from)
{
	ftt_write(ftt_arg_buffer(arg), offset, from, FACE_ROW_BYTES);
	ftt_write(ftt_arg_buffer(arg), offset + gap, from + FACE_BYTES, FACE_ROW_BYTES);
}

#endif
