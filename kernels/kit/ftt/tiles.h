/* SPDX-License-Identifier: MIT */
/* Moves many tiles of one buffer at a time, at a fraction of ftt_read()'s cost for each. */
#ifndef FTT_TILES_H
#define FTT_TILES_H

#include <ftt/buffer.h>

#define FTT_TILES_AT_ONCE	16

/* A bf16 tile is four faces of 16 x 16: top left, top right, bottom left, bottom right. */
#define FTT_FACE_DIM		16
#define FTT_FACE_ROW_BYTES	32
#define FTT_FACE_BYTES		512

/**
 * struct ftt_tiles - A buffer of tiles, with its banks' tables at hand in private RAM.
 * @buffer: The buffer.
 * @tile_bytes: The size of a tile.
 * @page_bytes: From a tile to the next in L1: the same, unless changed for thin tiles.
 * @thin_bytes: What is moved of each of its two upper faces, or zero for all of it.
 * @spans: Set it to let a read of thin tiles bring the first face's other rows too, which costs
 *	DRAM less than a second request.
 * @noc: The NoC that it is moved by.
 * @start: Its first tile's place in the stripes, in units of 64 bytes.
 * @banks: Stripes in a row of them; zero for a host buffer.
 * @reciprocal: 2^32 / @banks, rounded up.
 * @row_bytes: From a stripe to the next in its bank.
 * @spread: For ftt_stripe_bank().
 * @bank: Each one's address and coordinate.
 */
struct ftt_tiles {
	const struct ftt_buffer *buffer;
	u32 tile_bytes;
	u32 page_bytes;
	u32 thin_bytes;
	bool spans;
	u32 noc;
	u32 start;
	u32 banks;
	u32 reciprocal;
	u32 row_bytes;
	u32 spread;
	struct {
		u32 address, coord;
	} bank[FTT_MAX_BANKS];
};

/**
 * ftt_tiles_open() - Prepare to move a buffer's tiles.
 * @tiles: The state.
 * @buffer: The buffer, aligned as a matrix must be.
 * @tile_bytes: The size of a tile: a multiple of 64, at most 4096.
 * @rows: Zero to move whole tiles; or, with elements of 16 or 32 bits, how many of the first 16.
 */
void ftt_tiles_open(struct ftt_tiles *tiles, const struct ftt_buffer *buffer, u32 tile_bytes,
		    u32 rows);

/**
 * ftt_tiles_use_noc() - Move interleaved tiles by another NoC than this processor's own.
 * @tiles: The buffer, just opened. One of any other kind keeps its NoC.
 * @noc: The NoC. Ask ftt_niu_pending() about ``tiles->noc``, with ids that nobody else uses there.
 */
ftt_inline void ftt_tiles_use_noc(struct ftt_tiles *tiles, u32 noc)
{
	if (tiles->buffer->kind != FTT_BUFFER_INTERLEAVED)
		return;
	tiles->noc = noc;
	for (u32 i = 0; i < FTT_MAX_BANKS; i++)
		tiles->bank[i].coord = ftt_group->bank_coord[noc][i];
}

/**
 * ftt_tiles_move() - Start reading or writing some tiles, which lie side by side in L1.
 * @tiles: The buffer.
 * @control: FTT_NOC_READ or FTT_NOC_WRITE.
 * @numbers: Which tiles.
 * @count: How many; 1 to FTT_TILES_AT_ONCE.
 * @l1: The first one's address, a multiple of 64.
 * @id: For ftt_noc_done() and ftt_noc_wait(). At most three calls may be unfinished under it.
 */
void ftt_tiles_move(const struct ftt_tiles *tiles, u32 control, const u32 *numbers, u32 count,
		    u32 l1, u32 id);

/**
 * ftt_tiles_read_run() - Start reading whole tiles that follow one another, a stripe at a time.
 * @tiles: The buffer.
 * @first: The first tile.
 * @count: How many; 1 to FTT_TILES_AT_ONCE.
 * @l1: As for ftt_tiles_move().
 * @id: Likewise.
 */
void ftt_tiles_read_run(const struct ftt_tiles *tiles, u32 first, u32 count, u32 l1, u32 id);

#endif
