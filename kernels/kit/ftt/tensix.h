/* SPDX-License-Identifier: MIT */
/* The coprocessor's instructions and configuration words, and how a TRISC issues them. */
#ifndef FTT_TENSIX_H
#define FTT_TENSIX_H

#include <ftt/core.h>

#define TT_OP(opcode, fields)	((u32)(opcode) << 24 | (fields))

/* Front end. */
#define TT_MOP			TT_OP(0x01, 1 << 23)
#define TT_NOP			TT_OP(0x02, 0)
#define TT_REPLAY(start, n)	TT_OP(0x04, (start) << 14 | (n) << 4)
#define TT_RECORD(start, n)	(TT_REPLAY(start, n) | 1)

/* Matrix unit. @mode is an address mode; @dst a row of Dst. */
#define TT_ZEROACC_HALF(half)	TT_OP(0x10, 2 << 19 | (half))
#define TT_ZEROACC_ALL		TT_OP(0x10, 3 << 19)
/* Counted from the start of the half that is selected. */
#define TT_ZEROACC_FACE(face)	TT_ZEROACC_STEPPING(TT_MODE_STAY, face)
#define TT_ZEROACC_STEPPING(mode, face) TT_OP(0x10, 3 << 18 | (mode) << 14 | (face))
/* Eight rows from SrcA, or four to a source. Adding a step moves on in both registers. */
#define TT_MOVA2D(dst, src)	TT_OP(0x12, (src) << 17 | TT_MODE_STAY << 14 | 2 << 12 | (dst))
#define TT_MOVD2A(mode, src, dst) TT_OP(0x08, (src) << 17 | (mode) << 14 | 2 << 12 | (dst))
#define TT_MOVD2B(mode, src, dst) TT_OP(0x0a, (src) << 17 | (mode) << 14 | 2 << 12 | (dst))
#define TT_MOVE_STEP(rows)	((rows) << 17 | (rows))
#define TT_MVMUL(mode, dst)	TT_OP(0x26, (mode) << 14 | (dst))
#define TT_ELWMUL(mode, dst)	TT_OP(0x27, (mode) << 14 | (dst))
#define TT_ELWMUL_ROW(mode, dst) (TT_ELWMUL(mode, dst) | 2 << 19)	/* one row of SrcB for all */
#define TT_ELWADD(mode, dst)	TT_OP(0x28, (mode) << 14 | (dst))
#define TT_ELWSUB(mode, dst)	TT_OP(0x30, (mode) << 14 | (dst))
#define TT_ACCUMULATING		(1 << 21)	/* for those two, which otherwise overwrite Dst */
#define TT_TRNSPSRCB		TT_OP(0x16, 0)	/* transposes SrcB's second face */
#define TT_SETRWC_ADD_B(rows)	TT_OP(0x37, 2 << 18 | (rows) << 10 | 2)	/* to what was last set */
#define TT_SETRWC_A(row)	TT_OP(0x37, (row) << 6 | 1)		/* up to 15 */
/* Clears the row counters and the phase, and gives back the source banks named. */
#define TT_SETRWC(release)	TT_OP(0x37, TT_RELEASING(release) | 0xf)
#define TT_RELEASING(release)	((release) << 22)
#define TT_RELEASE_A		1
#define TT_RELEASE_B		2

/* Movement. */
#define TT_PACR(mode, last)	TT_OP(0x41, (mode) << 15 | (last))
#define TT_UNPACR(source)	TT_OP(0x42, (source) << 23 | 1 << 7 | 1 << 6 | 1)
#define TT_UNPACR_STEP(y, z)	((y) << 17 | (z) << 15)		/* then it adds these to Y and Z */
#define TT_UNPACR_ZEROS(source)	TT_OP(0x43, (source) << 23 | 1 << 8 | 1 << 5 | 1)
#define TT_UNPACR_TO_DST	TT_OP(0x42, 1 << 7 | 1)
#define TT_SRC_A		0
#define TT_SRC_B		1

/* Address counters: zero all four of X and Y, or of Z and W; set where X ends. */
#define TT_SETADCXY(units)	TT_OP(0x51, (units) << 21 | 0xf)
#define TT_SETADCZW(units)	TT_OP(0x54, (units) << 21 | 0xf)
#define TT_SETADCXX(units, end)	TT_OP(0x5e, (units) << 21 | (end) << 10)
#define TT_SETADC_RANGE(units, start, end) (TT_SETADCXX(units, end) | (start))
#define TT_SETADC_Y(units)	TT_OP(0x51, (units) << 21 | 2)	/* zeros the input's Y alone */
#define TT_ADC_UNPACKERS	3
#define TT_ADC_PACKER		4

/* Configuration. @half counts the 16-bit halves of the scalar registers. */
#define TT_SETDMAREG(half, v)	TT_OP(0x45, (v) << 8 | (half))
#define TT_ADDDMAREG(d, a, b)	TT_OP(0x58, (d) << 12 | (b) << 6 | (a))
#define TT_WRCFG(reg, word)	TT_OP(0xb0, (reg) << 16 | (word))
#define TT_SETC16(word, v)	TT_OP(0xb2, (word) << 16 | (v))

/* Synchronisation. Each wait holds back every unit of its thread. */
#define TT_BLOCK_ALL		(0x1ff << 15)
#define TT_STALLWAIT(units)	TT_OP(0xa2, TT_BLOCK_ALL | (units))
#define TT_SEMINIT(n, max)	TT_OP(0xa3, (max) << 20 | 4 << (n))
#define TT_SEMPOST(n)		TT_OP(0xa4, 4 << (n))
#define TT_SEMGET(n)		TT_OP(0xa5, 4 << (n))
#define TT_SEMWAIT(n, while_)	TT_OP(0xa6, TT_BLOCK_ALL | 4 << (n) | (while_))
#define TT_WHILE_ZERO		1
#define TT_WHILE_FULL		2
#define TT_SCALAR		0x001
#define TT_UNPACKER(source)	(0x002 << (source))
#define TT_PACKER		0x008
#define TT_MATRIX		0x010
#define TT_SOURCES		0x180	/* until the matrix unit has both */
#define TT_VECTOR		0x800

/*
 * Vector unit: eight registers of 32 lanes, and constants. A load or store covers four
 * rows of Dst from @row: their even columns, or with @row + 2 the odd ones.
 *
 * What multiplies or adds floats takes two clocks, and the next instruction waits if it needs the
 * result. But a swap or a rotation does not wait, nor a shift or an integer sum for its @d.
 */
#define TT_SFP_FP32		(3 << 16 | TT_MODE_STAY << 13)
#define TT_SFPLOAD(reg, row)	TT_OP(0x70, (reg) << 20 | TT_SFP_FP32 | (row))
#define TT_SFPSTORE(reg, row)	TT_OP(0x72, (reg) << 20 | TT_SFP_FP32 | (row))
/* Leaves the bits so that packing as TT_FORMAT_INT16 gives the upper 16. */
#define TT_SFPSTORE_RAW(reg, row) TT_OP(0x72, (reg) << 20 | 7 << 16 | TT_MODE_STAY << 13 | (row))
#define TT_SFPLOADI_INTEGER(reg, v) TT_OP(0x71, (reg) << 20 | 2 << 16 | (v))
#define TT_SFPLOADI_HIGH(reg, v) TT_OP(0x71, (reg) << 20 | (v))		/* clears the low half */
#define TT_SFPLOADI_FP16(reg, v) TT_OP(0x71, (reg) << 20 | 1 << 16 | (v))	/* normal numbers */
#define TT_SFPLOADI_LOW(reg, v)	TT_OP(0x71, (reg) << 20 | 10 << 16 | (v))
#define TT_SFPMULI(d, bf16)	TT_OP(0x74, (bf16) << 8 | (d) << 4)	/* and adds +0 */
#define TT_SFPADDI(d, bf16)	TT_OP(0x75, (bf16) << 8 | (d) << 4)
#define TT_SFPADDEXP(d, c, n)	TT_OP(0x76, ((n) & 0xfff) << 12 | (c) << 8 | (d) << 4 | 1)
#define TT_SFPEXEXP(d, c)	TT_OP(0x77, (c) << 8 | (d) << 4 | 1)	/* with its bias */
#define TT_SFPIADD_IF_NEGATIVE(d, c, n) TT_OP(0x79, ((n) & 0xfff) << 12 | (c) << 8 | (d) << 4 | 1)
#define TT_SFPIADDI(d, c, n)	(TT_SFPIADD_IF_NEGATIVE(d, c, n) | 4)	/* d = c + n */
#define TT_SFPIADD(d, c)	TT_OP(0x79, (c) << 8 | (d) << 4 | 4)	/* d += c, as integers */
#define TT_SFPISUB(d, c)	TT_OP(0x79, (c) << 8 | (d) << 4 | 6)	/* d = c - d */
#define TT_SFPSHFT(d, left)	TT_OP(0x7a, ((left) & 0xfff) << 12 | (d) << 4 | 1)
#define TT_SFPSHFT_FROM(d, c, left) (TT_SFPSHFT(d, left) | (c) << 8 | 4)
#define TT_SFPSHFT_BY(d, c)	TT_OP(0x7a, (c) << 8 | (d) << 4)	/* left, modulo 32 */
#define TT_SFPMOV(d, c)		TT_OP(0x7c, (c) << 8 | (d) << 4)
#define TT_SFPNEGATE(d, c)	(TT_SFPMOV(d, c) | 1)
#define TT_SFPAND(d, c)		TT_OP(0x7e, (c) << 8 | (d) << 4)
#define TT_SFPOR(d, c)		TT_OP(0x7f, (c) << 8 | (d) << 4)
#define TT_SFPNOT(d, c)		TT_OP(0x80, (c) << 8 | (d) << 4)
#define TT_SFPXOR(d, c)		TT_OP(0x8d, (c) << 8 | (d) << 4)
#define TT_SFPSETEXP(d, c, e)	TT_OP(0x82, (e) << 12 | (c) << 8 | (d) << 4 | 1)
#define TT_SFPKEEPEXP(d, c)	TT_OP(0x82, (c) << 8 | (d) << 4 | 2)	/* c with d's exponent */
#define TT_SFPCLEARMAN(d, c)	TT_OP(0x83, (c) << 8 | (d) << 4 | 1)
#define TT_SFPMAD(d, a, b, c)	TT_OP(0x84, (a) << 16 | (b) << 12 | (c) << 8 | (d) << 4)
#define TT_SFPMAD_MINUS(d, a, b, c) (TT_SFPMAD(d, a, b, c) | 1)		/* d = c - a * b */
#define TT_SFPMUL(d, a, b)	(TT_SFPMAD(d, a, b, TT_ZERO) | 2)	/* adds -0, to keep signs */
#define TT_SFPSETSGN(d, c, sign) TT_OP(0x89, (sign) << 12 | (c) << 8 | (d) << 4 | 1)
#define TT_SFPKEEPSGN(d, c)	TT_OP(0x89, (c) << 8 | (d) << 4)	/* c with d's sign */
/* In registers 0 to 3, and in 4 to 7, row j of the i'th trades places with row i of the j'th. */
#define TT_SFPTRANSP		TT_OP(0x8c, 0)
/* The integer that is nearest to the magnitude, with ties upwards, and at most 255. */
#define TT_SFPROUND_U8(d, c)	TT_OP(0x8e, (c) << 8 | (d) << 4 | 2)
/* The nearest bf16, with ties away from zero. NaN becomes infinity, and a denormal zero. */
#define TT_SFPROUND_BF16(d, c)	TT_OP(0x8e, (c) << 8 | (d) << 4 | 1)
#define TT_SFPNOP		TT_OP(0x8f, 0)
#define TT_SFPCAST(d, c)	TT_OP(0x90, (c) << 8 | (d) << 4)	/* sign and magnitude to float */
/* Within 0.6% of 1 / c. NaN, and all from 2^126, give zero. */
#define TT_SFPARECIP(d, c)	TT_OP(0x99, (c) << 8 | (d) << 4)
#define TT_SFPSWAP(min, max)	TT_OP(0x92, (max) << 8 | (min) << 4 | 1)
#define TT_SFPROTATE(d, c)	TT_OP(0x94, (c) << 8 | (d) << 4 | 3)	/* by one, in each row */
#define TT_SFPENCC_OFF		TT_OP(0x8a, 2 << 12 | 10)		/* every lane takes part */
#define TT_SFPENCC_ON		TT_OP(0x8a, 3 << 12 | 10)		/* until a condition is set */
#define TT_SFPSETCC_ZERO(c)	TT_OP(0x7b, (c) << 8 | 6)
#define TT_SFPSETCC_NONZERO(c)	TT_OP(0x7b, (c) << 8 | 2)
#define TT_SFPSETCC_NEGATIVE(c)	TT_OP(0x7b, (c) << 8)			/* by the sign bit */
#define TT_SFPSETCC_POSITIVE(c)	TT_OP(0x7b, (c) << 8 | 4)
#define TT_SFPLE(d, c)		TT_OP(0x96, (c) << 8 | (d) << 4 | 1)
#define TT_SFPGT(d, c)		TT_OP(0x97, (c) << 8 | (d) << 4 | 1)
#define TT_SFPGT_MASK(d, c)	TT_OP(0x97, (c) << 8 | (d) << 4 | 8)	/* d = d > c ? ~0 : 0 */
#define TT_SFPCOMPC		TT_OP(0x8b, 0)
#define TT_ZERO			9
#define TT_ONE			10
#define TT_TWICE_LANE		15	/* as an integer */

/* Configuration words that the threads share. */
#define TT_CFG_ALU		1
#define TT_CFG_ZEROS		2
#define TT_CFG_PACK_STRIDES	12
#define TT_CFG_PACK_READ	18
#define TT_CFG_PACK_EDGE	24
#define TT_CFG_PACK_COUNTERS	28
#define TT_CFG_SRC_A_EXPONENT	50
#define TT_CFG_PACK_SECTIONS	68
#define TT_CFG_PACK_ADDRESS	69
#define TT_CFG_PACK_FORMAT	70
#define TT_CFG_SRC_A_START	84
#define TT_CFG_SRC_A_X_DIM	86
#define TT_CFG_PACK_DST		180
#define TT_CFG_UNPACK(source, word)	((word) + 48 * (source))
#define TT_UNPACK_TILE		64
#define TT_UNPACK_DIMS		65
#define TT_UNPACK_FORMAT	72
#define TT_UNPACK_PLAIN		73
#define TT_UNPACK_ADDRESS	76

/* Their values. Formats are an enum ftt_tile_format or one of these two. */
#define TT_FORMAT_TF32		4
#define TT_FORMAT_INT16		9
#define TT_ALU(src_a, packed)	(3 << 29 | (packed) << 25 | (src_a) << 17)	/* with fp32 Dst */
#define TT_KEEP_DENORMALS	1
#define TT_PACK_FORMAT(from, to) ((from) << 8 | (to) << 4 | 1)
#define TT_UNPACK_TILE_OF(format) (TT_FACE_ROWS * TT_FACE_ROWS << 16 | 1 << 4 | (format))
#define TT_THROTTLE_X4		(2 << 4)
#define TT_UNPACK_TO_DST	(1 << 4)
#define TT_UNPACK_ONE_EXPONENT	(1 << 8)	/* block float has none, and takes the configured one */
#define TT_SRC_A_ROW_0		64

/* Each thread's own words. */
#define TT_THREAD_BANK		0
#define TT_THREAD_DST		1
#define TT_THREAD_SRC_A_GIVEN	2	/* its format comes from TT_CFG_ALU, not the unpacker */
#define TT_THREAD_SRC_A_SET	5
#define TT_ROW_FROM_ADDRESS	(1 << 2)
#define TT_THREAD_SRC_MODE(m)	(12 + (m))
#define TT_THREAD_DST_MODE(m)	(28 + (m))
#define TT_THREAD_PACK_MODE(m)	(37 + (m))
#define TT_THREAD_CONTEXT	41

/*
 * Address modes of the math thread. Modes 0 to 3 are set up for each operation, and 5
 * and 6 are free.
 */
#define TT_MODE_NEXT_PHASE	4
#define TT_MODE_STAY		7
#define TT_STEP(a, b)		((b) << 8 | (a))	/* rows of SrcA and SrcB */
#define TT_PHASE_STEP(n)	((n) << 13)
#define TT_DST_REWIND		(1 << 11)

/* In Dst, a tile is four faces of 16 rows, and the upper half starts at row 512. */
#define TT_FACE_ROWS		16
#define TT_TILE_ROWS		64
#define TT_HALF_ROWS		512

/**
 * tt_issue() - Issue an instruction that is a constant, waiting for room in the queue.
 * @instruction: A TT_* word.
 */
#define tt_issue(instruction) \
	asm volatile(".word %0" :: "i"((u32)(instruction) << 2 | (u32)(instruction) >> 30))

/**
 * tt_push() - Issue an instruction that is computed at run time.
 * @instruction: A TT_* word.
 */
ftt_inline void tt_push(u32 instruction)
{
	ftt_word(FTT_TENSIX_PUSH) = instruction;
}

ftt_inline void tt_wait_at(u32 address)
{
	ftt_word(address) = 0;
	ftt_consume(address);
}

/**
 * tt_drain() - Wait until all that this processor has issued is finished.
 */
ftt_inline void tt_drain(void)
{
	ftt_self->wait = FTT_WAIT_COPROCESSOR;
	tt_wait_at(FTT_TENSIX_THREAD_IDLE);
	ftt_self->wait = FTT_WAIT_NONE;
}

/**
 * tt_semaphore_take_all() - Wait until a semaphore is not zero, and take its whole count.
 * @n: The semaphore. This processor's thread goes on working meanwhile.
 *
 * Return: The count.
 */
ftt_inline u32 tt_semaphore_take_all(u32 n)
{
	u32 count;

	do {
		count = ftt_word(FTT_TENSIX_SEMAPHORE(n));
	} while (!count);
	for (u32 left = count; left; left--)
		ftt_word(FTT_TENSIX_SEMAPHORE(n)) = 1;
	return count;
}

/**
 * tt_configure() - Write a shared configuration word.
 * @word: A TT_CFG_* number.
 * @value: What it becomes.
 * @users: Units that may still be using the old value.
 */
ftt_inline void tt_configure(u32 word, u32 value, u32 users)
{
	tt_push(TT_SETDMAREG(0, value & UINT16_MAX));
	tt_push(TT_SETDMAREG(1, value >> 16));
	tt_push(TT_STALLWAIT(TT_SCALAR | users));
	tt_push(TT_WRCFG(0, word));
	/* The instruction after WRCFG must not use the new value. */
	tt_issue(TT_NOP);
}

/**
 * tt_set_mop() - Say what TT_MOP expands to.
 * @count: How many instructions come before @end, 1 to 64.
 * @body: All but the last of them.
 * @last: The last.
 * @end: One more, or TT_NOP.
 */
ftt_inline void tt_set_mop(u32 count, u32 body, u32 last, u32 end)
{
	volatile struct {
		u32 outer, inner, start, end[2], body[2], last[2];
	} *mop = (void *)FTT_TENSIX_MOP_CONFIG;

	tt_wait_at(FTT_TENSIX_MOP_IDLE);
	mop->outer = 1;
	mop->inner = count;
	mop->start = TT_NOP;
	mop->end[0] = end;
	mop->end[1] = TT_NOP;
	mop->body[0] = body;
	mop->body[1] = TT_NOP;
	mop->last[0] = last;
	mop->last[1] = last;
}

#endif
