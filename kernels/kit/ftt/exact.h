/* SPDX-License-Identifier: MIT */
/*
 * Takes tiles of any float format into Dst as fp32, and results back out, for the vector unit.
 * NaN, infinity and the sign of zero survive both ways, and results round to nearest even.
 * The matrix unit's arithmetic and the packer's own rounding do neither.
 *
 * Here Dst is eight tiles, of which 0 to 3 are its lower half. It is never cleared, so a tile
 * that is not packed keeps its values. Matrix arithmetic must wait for ftt_exact_close().
 */
#ifndef FTT_EXACT_H
#define FTT_EXACT_H

#include <ftt/vector.h>

/* TRISC1 lets TRISC0 write a tile of Dst through the first, and hears back through the second. */
#define FTT_GRANT_SEMAPHORE	2
#define FTT_LOADED_SEMAPHORE	3

/* The bits of a place in a tile that choose its four rows, and its quarter of those. */
#define FTT_PLACE_ROWS		0x2c
#define FTT_PLACE_QUARTERS	0x12

/* Steps @place through every combination of the bits in @mask. */
#define ftt_for_each_place(place, mask) \
	for (u32 place = 0, place##_more = 1; place##_more; \
	     place##_more = (place = (place - (mask)) & (mask)))

/**
 * struct ftt_exact - One TRISC's state.
 * @format: The enum ftt_tile_format of the results.
 * @places: A mask for ftt_for_each_place() that covers the rows in use.
 * @unpacking: The format that the unpacker is set up for.
 * @round: The instruction that turns register 0 into a result.
 * @store: The instruction that stores it.
 */
struct ftt_exact {
	u32 format;
	u32 places;
	u32 unpacking;
	u32 round;
	u32 store;
};

/**
 * ftt_exact_open() - Set up any of the three TRISCs, in place of its ``ftt_*_init()``.
 * @exact: Its state.
 * @format: An enum ftt_tile_format for the results.
 * @rows: How many rows of each tile matter. With eight or fewer, the rest may not be packed.
 */
void ftt_exact_open(struct ftt_exact *exact, u32 format, u32 rows);

/**
 * ftt_exact_expect() - Set TRISC0 up for its next tile early, which ftt_exact_load() would do late.
 * @exact: The state.
 * @format: That tile's enum ftt_tile_format.
 */
void ftt_exact_expect(struct ftt_exact *exact, u32 format);

/**
 * ftt_exact_load() - Bring a tile into Dst; for TRISC0 and TRISC1 alike.
 * @exact: The state.
 * @format: An enum ftt_tile_format.
 * @address: For TRISC0, the tile in L1, which is in use until tt_drain() returns.
 * @tile: Where it goes: a tile of Dst that the packer is not reading.
 *
 * Overwrites vector registers 0 to 2.
 */
void ftt_exact_load(struct ftt_exact *exact, u32 format, u32 address, u32 tile);

/**
 * ftt_exact_spread_row() - Copy a tile's first row to the others. Overwrites every register.
 * @exact: TRISC1's state.
 * @tile: The tile of Dst.
 */
void ftt_exact_spread_row(const struct ftt_exact *exact, u32 tile);

/**
 * ftt_exact_spread_column() - Copy its first column to the others. Overwrites registers 0 and 1.
 * @exact: TRISC1's state.
 * @tile: The tile of Dst.
 */
void ftt_exact_spread_column(const struct ftt_exact *exact, u32 tile);

/**
 * ftt_exact_store() - Round register 0 and store it for packing. Overwrites registers 0 to 3.
 * @exact: TRISC1's state.
 * @place: From ftt_vector_place(). Only the packer can make sense of it afterwards.
 */
ftt_inline void ftt_exact_store(const struct ftt_exact *exact, u32 place)
{
	/* This makes every NaN the one that rounding cannot carry out of. */
	tt_issue(TT_SFPMUL(0, 0, TT_ONE));
	tt_push(exact->round);
	tt_push(exact->store + place);
}

/**
 * ftt_exact_round_blocks() - Round a stored tile, if results are block float.
 * @exact: TRISC1's state.
 * @tile: The tile of Dst. Its padding shares exponents with the rest, so must be zero.
 *
 * Overwrites every vector register.
 */
void ftt_exact_round_blocks(const struct ftt_exact *exact, u32 tile);

/**
 * ftt_exact_pack() - Wait for ftt_dst_commit(), pack one tile, and wait until it is in L1.
 * @tile: The tile of Dst.
 * @address: Where it goes.
 */
ftt_inline void ftt_exact_pack(u32 tile, u32 address)
{
	ftt_pack_acquire();
	ftt_pack_tile(tile, address);
	tt_issue(TT_STALLWAIT(TT_PACKER));
	tt_issue(TT_SEMGET(FTT_DST_SEMAPHORE));
	tt_drain();
}

/**
 * ftt_exact_is_in_range() - Tell whether a packed tile's format could hold all its values.
 * @exact: TRISC2's state.
 * @address: The tile in L1.
 *
 * Return: False if it is block float, and a value was or rounded to infinity, or was NaN.
 */
bool ftt_exact_is_in_range(const struct ftt_exact *exact, u32 address);

/**
 * ftt_exact_close() - Leave the coprocessor as other kernels expect it; for all three TRISCs.
 * @exact: The state.
 */
void ftt_exact_close(const struct ftt_exact *exact);

#endif
