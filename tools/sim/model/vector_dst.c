// SPDX-License-Identifier: GPL-2.0-only
/* SFPLOAD and SFPSTORE: the 32 lanes stand for every other column of four rows of Dst. */
#include "tile.h"
#include "vector.h"

#define MOVE_ADDRESS		MASK(9, 0)
#define MOVE_ODD_COLUMNS	BIT(1)
#define MOVE_MODE		MASK(15, 13)

#define ALU_SRCB_FORMAT		MASK(24, 21)
#define LIKE_BF16		(BIT(FORMAT_FP32) | MASK(FORMAT_BFP4, FORMAT_BF16) | BIT(FORMAT_INT16))

#define LOW_HALF		MASK(15, 0)
#define HIGH_HALF		MASK(31, 16)
#define HALF_FORMATS		(BIT(MOVE_BF16) | BIT(MOVE_UINT16) | BIT(MOVE_LOW_HALF) | \
				 BIT(MOVE_HIGH_HALF))

static __always_inline u32 flushed(u32 value)
{
	return choose(value & FLOAT_EXPONENT, value, value & FLOAT_SIGN);
}

/* @rows is four rows of Dst, and @odd says which of their columns. */
static VECTORISED void move_words(u32 *restrict rows, u32 odd, u32 *restrict lreg,
				  const struct operation *op, u32 format)
{
	const u32 lanes = op->lanes;
	const bool is_raw = format == MOVE_RAW || format == MOVE_RAW_SWAPPED;
	u32 words[LANES];

	if (op->opcode == SFPLOAD) {
		for_each_lane(i) {
			u32 left = rows[2 * i], right = rows[2 * i + 1];

			lreg[i] = choose(has_lane(lanes, i), choose(odd, right, left), lreg[i]);
		}
		return;
	}
	for_each_lane(i) {
		u32 value = choose(format == MOVE_RAW_SWAPPED, lreg[i] << 16 | lreg[i] >> 16, lreg[i]);

		value = choose(format == MOVE_FP32, flushed(value), value);
		words[i] = choose(is_raw, dst_from_stored(value), value);
	}
	for_each_lane(i) {
		u32 left = rows[2 * i], right = rows[2 * i + 1];

		rows[2 * i] = choose(has_lane(lanes, i) & !odd, words[i], left);
		rows[2 * i + 1] = choose(has_lane(lanes, i) & odd, words[i], right);
	}
}

static u32 load_half(u32 format, u32 half, u32 old)
{
	switch (format) {
	case MOVE_BF16:
		return dst_from_stored(half << 16);
	case MOVE_LOW_HALF:
		return (old & HIGH_HALF) | half;
	case MOVE_HIGH_HALF:
		return half << 16 | (old & LOW_HALF);
	}
	return half;
}

static u32 half_to_store(u32 format, u32 value)
{
	if (format == MOVE_BF16)
		value = dst_to_stored(flushed(value));
	return field(value, format == MOVE_BF16 || format == MOVE_HIGH_HALF ? HIGH_HALF : LOW_HALF);
}

/* @half is where a row of 16 bits lies in the stored form of a row of 32. */
static void move_halves(u32 *columns, u32 half, u32 *lreg, const struct operation *op, u32 format)
{
	for_each_lane(i) {
		u32 stored = dst_to_stored(columns[2 * i]);

		if (!has_lane(op->lanes, i))
			continue;
		if (op->opcode == SFPLOAD) {
			lreg[i] = load_half(format, field(stored, half), lreg[i]);
			continue;
		}
		stored = (stored & ~half) | half_to_store(format, lreg[i]) << __builtin_ctz(half);
		columns[2 * i] = dst_from_stored(stored);
	}
}

/* A store to a cleared row leaves its other columns undefined, which shows as garbage. */
static u32 *use_rows(struct thread *thread, u32 row, bool loads)
{
	struct dst_block *block = dst_use(thread, UNIT_VECTOR, row);
	u8 *cleared = &thread->coproc->cleared[row / BLOCK_ROWS];
	u32 first = row % BLOCK_ROWS;

	for (u32 i = first; *cleared && i < first + LANE_ROWS; i++) {
		if (!(*cleared & BIT(i)))
			continue;
		if (loads)
			issue_refuse(thread, "a vector load from cleared rows of Dst is undefined");
		memset(block->row[i], POWER_ON_BYTE, sizeof(block->row[i]));
		*cleared &= ~BIT(i);
	}
	return (u32 *)block->row + first * COLUMNS;
}

static u32 configured_format(struct thread *thread)
{
	u32 alu = config_for(thread, UNIT_VECTOR)[CONFIG_ALU];

	if (alu & ALU_VECTOR_FP32)
		return MOVE_FP32;
	if (!(BIT(field(alu, ALU_SRCB_FORMAT)) & LIKE_BF16))
		issue_refuse(thread, "a vector load or store of fp16 is not modelled");
	return MOVE_BF16;
}

void vector_move(struct thread *thread, const struct operation *op)
{
	u32 address = field(op->word, MOVE_ADDRESS) + thread->dst_row.at + thread->word[THREAD_DST];
	u32 row = (address - address % LANE_ROWS) % DST_ADDRESSES;
	u32 odd = field(address, MOVE_ODD_COLUMNS), format = op->mode, ignored[LANES];
	u32 *lreg = thread->coproc->vector.lreg[op->vd];
	bool loads = op->opcode == SFPLOAD;

	if (address % 2)
		issue_refuse(thread, "a vector load or store at an odd address is not modelled");
	if (format == MOVE_CONFIGURED)
		format = configured_format(thread);
	if (loads && op->vd >= WRITABLE_LREGS)
		lreg = memcpy(ignored, lreg, sizeof(ignored));
	/* Eight rows of 32 bits are sixteen of 16 bits: their upper halves, and then their lower. */
	if (BIT(format) & HALF_FORMATS)
		move_halves(use_rows(thread, row / 2 - row / 2 % BLOCK_ROWS + row % BLOCK_ROWS, loads) +
			    odd, row & BLOCK_ROWS ? LOW_HALF : HIGH_HALF, lreg, op, format);
	else
		move_words(use_rows(thread, dst_locate(row), loads), odd, lreg, op, format);
	matrix_step_rows(thread, field(op->word, MOVE_MODE));
}
