// SPDX-License-Identifier: GPL-2.0-only
/* BRISC: checks the step, and copies its token's row of the embedding to the activations. */
#include "rows.h"

u32 entry(const u32 *args)
{
	const struct step *step = arg_step(args[EMBED_STEP]);
	u32 tiles = args[EMBED_TILES];
	u32 scratch = ftt_cb_open(0).base + step->token * FACE_ROW_BYTES % READ_ALIGNMENT;

	if (step->token >= args[EMBED_TOKENS])
		return BAD_TOKEN;
	if (step->position >= args[EMBED_POSITIONS])
		return BAD_POSITION;
	for_each_own(tile, tiles) {
		read_row(args[EMBED_TABLE], row_offset(step->token, tile, 0, tiles), scratch);
		ftt_read_wait();
		write_row(args[EMBED_OUT], tile * TILE_BYTES, FACE_BYTES, scratch);
		ftt_write_wait();
	}
	return 0;
}
