/* SPDX-License-Identifier: MIT */
/* Prints numbers from a tile, for finding faults. It takes 5 KiB of the slab. */
#ifndef FTT_PRINT_H
#define FTT_PRINT_H

#include <ftt/core.h>

ftt_inline float ftt_bits_float(u32 bits)
{
	float value;

	__builtin_memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline float ftt_fp16_float(u32 half)
{
	u32 sign = half >> 15 << 31, exponent = half >> 10 & 31, fraction = half & 1023;

	if (!exponent)
		return ftt_bits_float(sign | (127 - 24) << 23) * fraction;
	return ftt_bits_float(sign | (exponent == 31 ? 255 : exponent + 127 - 15) << 23 |
			      fraction << 13);
}

/**
 * ftt_tile_element() - Read one number of a tile, slowly.
 * @tile: Its address in L1.
 * @format: An enum ftt_tile_format.
 * @row: 0 to 31.
 * @column: Likewise.
 *
 * Return: The number.
 */
static inline float ftt_tile_element(u32 tile, u32 format, u32 row, u32 column)
{
	u32 datum = (row / 16 * 2 + column / 16) * 256 + row % 16 * 16 + column % 16, code;
	const u8 *exponents = (const u8 *)tile, *codes = exponents + 64;

	ftt_fence();
	if (format == FTT_TILE_FP32)
		return ((const float *)tile)[datum];
	if (format == FTT_TILE_BF16)
		return ftt_bits_float((u32)((const u16 *)tile)[datum] << 16);
	if (format == FTT_TILE_FP16)
		return ftt_fp16_float(((const u16 *)tile)[datum]);
	code = format == FTT_TILE_BFP8 ? codes[datum] : (codes[datum / 2] >> datum % 2 * 4) % 16 << 4;
	return code % 128 / 64.0f * ftt_bits_float(code / 128 << 31 | exponents[datum / 16] << 23);
}

/**
 * ftt_print_tile() - Add a rectangle of a tile to this processor's log, which holds some 100 numbers.
 * @tile: Its address in L1.
 * @format: An enum ftt_tile_format.
 * @row: The first row.
 * @rows: How many.
 * @column: The first column.
 * @columns: How many.
 */
static inline void ftt_print_tile(u32 tile, u32 format, u32 row, u32 rows, u32 column, u32 columns)
{
	for (u32 i = row; i < ftt_min(row + rows, FTT_TILE_DIM); i++) {
		ftt_printf("%2u:", i);
		for (u32 j = column; j < ftt_min(column + columns, FTT_TILE_DIM); j++)
			ftt_printf(" %.4g", ftt_tile_element(tile, format, i, j));
		ftt_printf("\n");
	}
}

#endif
