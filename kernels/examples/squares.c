// SPDX-License-Identifier: MIT
/*
 * Computes a * a + b * b on bf16 tiles, with all five processors of every core.
 *
 * Arguments, for all five: a, b, the result, and the count of tiles. The buffers start at a
 * multiple of 64. It needs three circular buffers with pages of a tile; two pages each let
 * the five overlap.
 */
#include <ftt/buffer.h>
#include <ftt/cb.h>
#include <ftt/compute.h>

/* Each buffer's argument and its circular buffer have the same number. */
enum { A, B, OUT, TILES };

/* The cores take tiles in turn. */
#define for_each_tile(tile, args) \
	for (u32 tile = ftt_core_index(); tile < (args)[TILES]; tile += ftt_group->cores)

static void read_tiles(const u32 *args)
{
	struct ftt_cb in[] = { ftt_cb_open(A), ftt_cb_open(B) };

	for_each_tile(tile, args) {
		for (u32 i = A; i <= B; i++)
			ftt_read(ftt_arg_buffer(args[i]), (u64)tile * FTT_TILE_BYTES,
				 ftt_cb_reserve(&in[i]), FTT_TILE_BYTES);
		ftt_read_wait();
		ftt_cb_push(&in[A]);
		ftt_cb_push(&in[B]);
	}
}

static void unpack_tiles(const u32 *args)
{
	struct ftt_cb in[] = { ftt_cb_open(A), ftt_cb_open(B) };

	ftt_unpack_init(FTT_TILE_BF16);
	for_each_tile(tile, args) {
		ftt_block_begin();
		for (u32 i = A; i <= B; i++) {
			u32 page = ftt_cb_take(&in[i]);

			ftt_unpack(TT_SRC_A, page);
			ftt_unpack(TT_SRC_B, page);
		}
		tt_drain();
		ftt_cb_pop(&in[A]);
		ftt_cb_pop(&in[B]);
	}
}

/* Products accumulate in Dst, so the addition costs nothing. */
static void multiply_tiles(const u32 *args)
{
	struct ftt_dst dst = ftt_math_init(2);

	ftt_math_select(FTT_MATH_MUL, false);
	for_each_tile(tile, args) {
		ftt_block_begin();
		ftt_dst_acquire();
		ftt_dst_select(dst.half, 0);
		ftt_math();
		ftt_math();
		ftt_dst_commit(&dst);
	}
}

static void pack_tiles(const u32 *args)
{
	struct ftt_dst dst = ftt_pack_init(2);
	struct ftt_cb out = ftt_cb_open(OUT);

	for_each_tile(tile, args) {
		ftt_block_begin();
		ftt_pack_acquire();
		ftt_pack(&dst, 0, ftt_cb_reserve(&out));
		ftt_pack_release(&dst);
		ftt_cb_push(&out);
	}
}

static void write_tiles(const u32 *args)
{
	struct ftt_cb out = ftt_cb_open(OUT);

	for_each_tile(tile, args) {
		ftt_write(ftt_arg_buffer(args[OUT]), (u64)tile * FTT_TILE_BYTES, ftt_cb_take(&out),
			  FTT_TILE_BYTES);
		ftt_write_wait();
		ftt_cb_pop(&out);
	}
}

/* FTT_PROCESSOR is a constant, so each image holds only its own part. */
u32 entry(const u32 *args)
{
	if (FTT_PROCESSOR == FTT_BRISC)
		read_tiles(args);
	else if (FTT_PROCESSOR == FTT_TRISC0)
		unpack_tiles(args);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		multiply_tiles(args);
	else if (FTT_PROCESSOR == FTT_TRISC2)
		pack_tiles(args);
	else
		write_tiles(args);
	return 0;
}
