/* SPDX-License-Identifier: MIT */
/*
 * Computing on tiles. TRISC0 unpacks tiles from L1 into SrcA and SrcB, TRISC1 computes
 * from those into a half of Dst in fp32, and TRISC2 packs that half into L1 as bf16.
 * The matrix unit takes infinity and NaN for numbers, and the packer rounds ties away from
 * zero; exact.h has a way round both.
 *
 * Work comes in blocks, usually one to a half of Dst. A job that is stopped finishes the
 * blocks that TRISC0 has begun, with whatever data there is, so the coprocessor drains.
 */
#ifndef FTT_COMPUTE_H
#define FTT_COMPUTE_H

#include <ftt/tensix.h>

/* Counts the halves of Dst that are full. */
#define FTT_DST_SEMAPHORE	1

/**
 * ftt_block_begin() - Begin a block, on each of the three TRISCs, or end a stopped kernel.
 */
ftt_inline void ftt_block_begin(void)
{
	volatile struct ftt_processor *first = &ftt_core->processor[FTT_TRISC0];
	u32 begun = ftt_self->blocks;

	ftt_fence();
	if (FTT_PROCESSOR == FTT_TRISC0) {
		if (ftt_core->stop)
			ftt_stop_here();
	} else if (first->blocks == begun) {
		ftt_self->wait = FTT_WAIT_PROCESSOR | FTT_TRISC0 << FTT_WAIT_DETAIL_SHIFT;
		while (first->blocks == begun &&
		       !(ftt_core->stop && first->state != FTT_STATE_RUNNING))
			ftt_fence();
		ftt_fence();
		if (first->blocks == begun)
			ftt_stop_here();
		ftt_self->wait = FTT_WAIT_NONE;
	}
	ftt_self->blocks = begun + 1;
}

/* The unpackers and the packer count addresses in 16 bytes, from 16. */
ftt_inline u32 ftt_tile_address(u32 address)
{
	return address / 16 - 1;
}

/**
 * ftt_unpack_init() - Set up TRISC0.
 * @format_a: An enum ftt_tile_format for SrcA. SrcB is bf16.
 */
void ftt_unpack_init(u32 format_a);

/**
 * ftt_unpack_format() - Give a source another format, until ftt_unpack_init().
 * @source: TT_SRC_A or TT_SRC_B.
 * @format: FTT_TILE_BF16, FTT_TILE_BFP8 or FTT_TILE_BFP4.
 */
void ftt_unpack_format(u32 source, u32 format);

/**
 * ftt_unpack_transpose() - Choose whether SrcA's faces are transposed from now on.
 * @format_a: As given to ftt_unpack_init(), which turns this off.
 * @transpose: Whether they are. Each keeps its place, so to transpose a whole tile,
 *	store its second and third faces swapped.
 */
void ftt_unpack_transpose(u32 format_a, bool transpose);

/**
 * ftt_unpack_thin() - Unpack only the upper two faces from now on, until ftt_unpack_init().
 * @source: TT_SRC_A or TT_SRC_B, if thin math uses only its first eight rows: either source of
 *	an elementwise operation, and SrcB of a product.
 */
ftt_inline void ftt_unpack_thin(u32 source)
{
	tt_push(TT_SETADCXX(1 << source, 2 * TT_FACE_ROWS * TT_FACE_ROWS - 1));
}

/**
 * ftt_unpack() - Unpack a tile as soon as its source register has a free bank.
 * @source: TT_SRC_A or TT_SRC_B.
 * @address: The tile in L1, which is in use until tt_drain() returns.
 */
ftt_inline void ftt_unpack(u32 source, u32 address)
{
	tt_configure(TT_CFG_UNPACK(source, TT_UNPACK_ADDRESS), ftt_tile_address(address),
		     TT_UNPACKER(source));
	tt_push(TT_UNPACR(source));
}

/**
 * struct ftt_dst - TRISC1's or TRISC2's place in Dst.
 * @half: The half in use.
 * @toggle: One if the halves alternate; zero if only the lower one is packed.
 */
struct ftt_dst {
	u32 half;
	u32 toggle;
};

/**
 * ftt_math_init() - Set up TRISC1 and clear Dst.
 * @halves: Two, so that math and packing overlap; or one, to keep the upper half.
 *
 * Return: Its place in Dst.
 */
struct ftt_dst ftt_math_init(u32 halves);

/**
 * ftt_dst_acquire() - Wait for an empty half of Dst.
 */
ftt_inline void ftt_dst_acquire(void)
{
	tt_issue(TT_SEMWAIT(FTT_DST_SEMAPHORE, TT_WHILE_FULL));
}

/**
 * ftt_dst_select() - Choose the tile that math instructions count their rows from.
 * @half: The half of Dst.
 * @tile: 0 to 3.
 */
ftt_inline void ftt_dst_select(u32 half, u32 tile)
{
	tt_push(TT_SETC16(TT_THREAD_DST, half * TT_HALF_ROWS + tile * TT_TILE_ROWS));
}

/**
 * ftt_dst_commit() - Hand the half to TRISC2.
 * @dst: TRISC1's place.
 */
ftt_inline void ftt_dst_commit(struct ftt_dst *dst)
{
	tt_issue(TT_STALLWAIT(TT_MATRIX | TT_VECTOR));
	tt_issue(TT_SEMPOST(FTT_DST_SEMAPHORE));
	dst->half ^= dst->toggle;
}

/**
 * enum ftt_math_op - What ftt_math() does to the selected tile.
 * @FTT_MATH_ADD: Sets it to SrcA + SrcB.
 * @FTT_MATH_MUL: Adds SrcA * SrcB, elementwise.
 * @FTT_MATH_MUL_ROW: Adds SrcA times the first row of SrcB.
 * @FTT_MATH_MATMUL: Adds the matrix product SrcB x SrcA. It keeps SrcA for the next one,
 *	until ftt_release_a().
 * @FTT_MATH_MATMUL_BFP4: The same in half the time, when SrcA is Bfp4_b.
 * @FTT_MATH_MATMUL_SHORT_B: Likewise, when SrcB has seven significant bits at most, as block float.
 */
enum ftt_math_op {
	FTT_MATH_ADD,
	FTT_MATH_MUL,
	FTT_MATH_MUL_ROW,
	FTT_MATH_MATMUL,
	FTT_MATH_MATMUL_BFP4,
	FTT_MATH_MATMUL_SHORT_B,
};

/**
 * ftt_math_select() - Choose what ftt_math() does from now on.
 * @math: The operation.
 * @thin: Compute only the first eight rows of each tile.
 */
void ftt_math_select(enum ftt_math_op math, bool thin);

/**
 * ftt_math() - Compute one tile at full precision, and give back its sources.
 */
ftt_inline void ftt_math(void)
{
	tt_issue(TT_MOP);
}

/**
 * ftt_math_select_split() - Like ftt_math_select(), but leave the last instruction to the caller.
 * @math: The operation.
 * @thin: Compute only the first eight rows of each tile.
 *
 * Return: What to push after each ftt_math(). Add TT_RELEASING() to give back sources with it,
 * which saves a clock. After FTT_MATH_MATMUL_SHORT_B, TT_SETRWC() must follow it.
 */
u32 ftt_math_select_split(enum ftt_math_op math, bool thin);

/**
 * ftt_math_swap_faces() - Have products take SrcA's second and third faces for each other.
 * @thin: As given to ftt_math_select(), which undoes this.
 *
 * With ftt_unpack_transpose(), they then multiply by the transpose of the tile that is stored.
 */
ftt_inline void ftt_math_swap_faces(bool thin)
{
	tt_push(TT_SETC16(TT_THREAD_SRC_MODE(thin ? 0 : 2), TT_STEP(32, thin ? 0 : 24)));
	tt_push(TT_SETC16(TT_THREAD_SRC_MODE(thin ? 1 : 3), TT_STEP(48, thin ? 16 : 40)));
}

/**
 * ftt_throttle() - Rest the matrix unit, while the card's firmware asks for less power.
 * @products: How many whole tile products have been issued since the last call; a few at most.
 *
 * The rest is twice as long as they take. Any kernel that multiplies for long should call this.
 */
ftt_inline void ftt_throttle(u32 products)
{
	enum { UNROLLED = 16, REST_CLOCKS = 128 };

	ftt_fence();
	if (__builtin_expect(!(ftt_word(FTT_L1_THROTTLE) & 1), 1))
		return;
	for (u32 left = products * (REST_CLOCKS / UNROLLED); left; left--) {
#pragma GCC unroll 16
		for (u32 i = 0; i < UNROLLED; i++)
			tt_issue(TT_NOP);
	}
}

/**
 * ftt_release_a() - Give back the SrcA that matrix products have used.
 */
ftt_inline void ftt_release_a(void)
{
	tt_issue(TT_SETRWC(TT_RELEASE_A));
}

/**
 * ftt_vector_set() - Set every lane of a vector register.
 * @reg: 0 to 7.
 * @bits: The value.
 */
ftt_inline void ftt_vector_set(u32 reg, u32 bits)
{
	tt_push(TT_SFPLOADI_HIGH(reg, bits >> 16));
	tt_push(TT_SFPLOADI_LOW(reg, bits & UINT16_MAX));
}

/**
 * ftt_pack_init() - Set up TRISC2.
 * @halves: As given to ftt_math_init().
 *
 * Return: Its place in Dst.
 */
struct ftt_dst ftt_pack_init(u32 halves);

/**
 * ftt_pack_acquire() - Wait for a full half of Dst.
 */
ftt_inline void ftt_pack_acquire(void)
{
	tt_issue(TT_SEMWAIT(FTT_DST_SEMAPHORE, TT_WHILE_ZERO));
}

/**
 * ftt_pack_tile() - Pack any tile of Dst.
 * @tile: 0 to 7; the upper half starts at 4.
 * @address: Where it goes in L1.
 */
ftt_inline void ftt_pack_tile(u32 tile, u32 address)
{
	tt_configure(TT_CFG_PACK_ADDRESS, ftt_tile_address(address), TT_PACKER);
	tt_configure(TT_CFG_PACK_DST, tile * TT_TILE_ROWS, 0);
	tt_issue(TT_MOP);
}

/**
 * ftt_pack() - Pack a tile of that half.
 * @dst: TRISC2's place.
 * @tile: 0 to 3.
 * @address: Where it goes in L1.
 */
ftt_inline void ftt_pack(const struct ftt_dst *dst, u32 tile, u32 address)
{
	ftt_pack_tile(dst->half * (TT_HALF_ROWS / TT_TILE_ROWS) + tile, address);
}

/**
 * ftt_pack_release() - Clear the half, give it back, and wait until its tiles are in L1.
 * @dst: TRISC2's place.
 */
ftt_inline void ftt_pack_release(struct ftt_dst *dst)
{
	tt_issue(TT_STALLWAIT(TT_PACKER));
	tt_push(TT_ZEROACC_HALF(dst->half));
	tt_issue(TT_STALLWAIT(TT_MATRIX));
	tt_issue(TT_SEMGET(FTT_DST_SEMAPHORE));
	dst->half ^= dst->toggle;
	tt_drain();
}

#endif
