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
#define TT_MVMUL(mode, dst)	TT_OP(0x26, (mode) << 14 | (dst))
#define TT_ELWMUL(mode, dst)	TT_OP(0x27, (mode) << 14 | (dst))
#define TT_ELWMUL_ROW(mode, dst) (TT_ELWMUL(mode, dst) | 2 << 19)	/* one row of SrcB for all */
#define TT_ELWADD(mode, dst)	TT_OP(0x28, (mode) << 14 | (dst))
/* Clears the row counters and the phase, and gives back the source banks named. */
#define TT_SETRWC(release)	TT_OP(0x37, (release) << 22 | 0xf)
#define TT_RELEASE_A		1
#define TT_RELEASE_B		2

/* Movement. */
#define TT_PACR(mode, last)	TT_OP(0x41, (mode) << 15 | (last))
#define TT_UNPACR(source)	TT_OP(0x42, (source) << 23 | 1 << 7 | 1 << 6 | 1)
#define TT_SRC_A		0
#define TT_SRC_B		1

/* Address counters: zero all four of X and Y, or of Z and W; set where X ends. */
#define TT_SETADCXY(units)	TT_OP(0x51, (units) << 21 | 0xf)
#define TT_SETADCZW(units)	TT_OP(0x54, (units) << 21 | 0xf)
#define TT_SETADCXX(units, end)	TT_OP(0x5e, (units) << 21 | (end) << 10)
#define TT_ADC_UNPACKERS	3
#define TT_ADC_PACKER		4

/* Configuration. @half counts the 16-bit halves of the scalar registers. */
#define TT_SETDMAREG(half, v)	TT_OP(0x45, (v) << 8 | (half))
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
#define TT_VECTOR		0x800

/*
 * Vector unit: eight registers of 32 lanes, and constants. A load or store covers four
 * rows of Dst from @row: their even columns, or with @row + 2 the odd ones.
 */
#define TT_SFP_FP32		(3 << 16 | TT_MODE_STAY << 13)
#define TT_SFPLOAD(reg, row)	TT_OP(0x70, (reg) << 20 | TT_SFP_FP32 | (row))
#define TT_SFPSTORE(reg, row)	TT_OP(0x72, (reg) << 20 | TT_SFP_FP32 | (row))
#define TT_SFPLOADI_HIGH(reg, v) TT_OP(0x71, (reg) << 20 | (v))		/* clears the low half */
#define TT_SFPLOADI_LOW(reg, v)	TT_OP(0x71, (reg) << 20 | 10 << 16 | (v))
#define TT_SFPIADD(d, c)	TT_OP(0x79, (c) << 8 | (d) << 4 | 4)	/* d += c, as integers */
#define TT_SFPISUB(d, c)	TT_OP(0x79, (c) << 8 | (d) << 4 | 6)	/* d = c - d */
#define TT_SFPSHFT(d, left)	TT_OP(0x7a, ((left) & 0xfff) << 12 | (d) << 4 | 1)
#define TT_SFPMOV(d, c)		TT_OP(0x7c, (c) << 8 | (d) << 4)
#define TT_SFPMAD(d, a, b, c)	TT_OP(0x84, (a) << 16 | (b) << 12 | (c) << 8 | (d) << 4)
#define TT_SFPMAD_MINUS(d, a, b, c) (TT_SFPMAD(d, a, b, c) | 1)		/* d = c - a * b */
#define TT_SFPNOP		TT_OP(0x8f, 0)
#define TT_SFPSWAP(min, max)	TT_OP(0x92, (max) << 8 | (min) << 4 | 1)
#define TT_SFPROTATE(d, c)	TT_OP(0x94, (c) << 8 | (d) << 4 | 3)	/* by one, in each row */
#define TT_SFPENCC_OFF		TT_OP(0x8a, 2 << 12 | 10)		/* every lane takes part */
#define TT_ZERO			9
#define TT_ONE			10
#define TT_TWICE_LANE		15	/* as an integer */

/* Configuration words that the threads share. */
#define TT_CFG_ALU		1
#define TT_CFG_PACK_STRIDES	12
#define TT_CFG_PACK_READ	18
#define TT_CFG_PACK_EDGE	24
#define TT_CFG_PACK_COUNTERS	28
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

/* Each thread's own words. */
#define TT_THREAD_BANK		0
#define TT_THREAD_DST		1
#define TT_THREAD_SRC_A_SET	5
#define TT_THREAD_SRC_MODE(m)	(12 + (m))
#define TT_THREAD_DST_MODE(m)	(28 + (m))
#define TT_THREAD_PACK_MODE(m)	(37 + (m))
#define TT_THREAD_CONTEXT	41

/* Address modes of the math thread. Modes 0 to 3 are set up for each operation. */
#define TT_MODE_NEXT_PHASE	4
#define TT_MODE_STAY		7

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
