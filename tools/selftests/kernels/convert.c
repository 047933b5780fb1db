// SPDX-License-Identifier: GPL-2.0-only
/* Converts tiles from one format to another with the kit's exact.h, on one core. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <ftt/buffer.h>
#include <ftt/cb.h>
#include <ftt/exact.h>

enum { IN, OUT, TILES, FROM, TO };

static void move(const u32 *args, u32 which)
{
	struct ftt_cb cb = ftt_cb_open(which);

	for (u32 at = 0; cb.count < args[TILES]; at += cb.page_bytes) {
		if (which == IN) {
			ftt_read(ftt_arg_buffer(args[IN]), at, ftt_cb_reserve(&cb), cb.page_bytes);
			ftt_read_wait();
			ftt_cb_push(&cb);
		} else {
			ftt_write(ftt_arg_buffer(args[OUT]), at, ftt_cb_take(&cb), cb.page_bytes);
			ftt_write_wait();
			ftt_cb_pop(&cb);
		}
	}
}

static u32 convert(const u32 *args)
{
	struct ftt_cb in = ftt_cb_open(IN), out = ftt_cb_open(OUT);
	struct ftt_exact exact;
	struct ftt_dst dst = {};
	bool in_range = true;

	ftt_exact_open(&exact, args[TO], FTT_TILE_DIM);
	for (u32 i = 0; i < args[TILES]; i++) {
		u32 tile = i % 8, page;

		ftt_block_begin();
		if (FTT_PROCESSOR == FTT_TRISC0) {
			ftt_exact_load(&exact, args[FROM], ftt_cb_take(&in), tile);
			tt_drain();
			ftt_cb_pop(&in);
		} else if (FTT_PROCESSOR == FTT_TRISC1) {
			ftt_dst_acquire();
			ftt_exact_load(&exact, args[FROM], 0, tile);
			ftt_for_each_place(place, exact.places) {
				ftt_vector_load(0, tile * TT_TILE_ROWS + place);
				ftt_exact_store(&exact, tile * TT_TILE_ROWS + place);
			}
			ftt_exact_round_blocks(&exact, tile);
			ftt_dst_commit(&dst);
		} else {
			page = ftt_cb_reserve(&out);
			ftt_exact_pack(tile, page);
			in_range &= ftt_exact_is_in_range(&exact, page);
			ftt_cb_push(&out);
		}
	}
	ftt_exact_close(&exact);
	return in_range ? 0 : 2;
}

u32 entry(const u32 *args)
{
	if (FTT_PROCESSOR >= FTT_TRISC0)
		return convert(args);
	move(args, FTT_PROCESSOR == FTT_BRISC ? IN : OUT);
	return 0;
}
