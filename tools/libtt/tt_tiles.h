/* SPDX-License-Identifier: MIT */
/* libtt: conversions to and from tiles, which need no card. tt.h includes this. */
#ifndef TT_TILES_H
#define TT_TILES_H

#include <stddef.h>
#include <stdint.h>

#include <drm/foundry_tt_accel.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TT_TILE_SIDE	32

/**
 * tt_tiled_bytes() - Measure a matrix as the card stores it, in whole tiles.
 * @format: Of the tiles: f32, bf16, bfp8, bfp4 or int4.
 * @rows: Up to %DRM_FTT_MAX_DIM.
 * @columns: Likewise.
 *
 * Return: Bytes; zero for an unknown format, an empty matrix or one past the limit.
 */
uint64_t tt_tiled_bytes(enum drm_ftt_format format, uint32_t rows, uint32_t columns);

/**
 * tt_tilize() - Convert row-major floats to tiles, padding the edges with zeros.
 * @tiles: Receives tt_tiled_bytes(), at any alignment.
 * @format: Of the tiles.
 * @matrix: The floats.
 * @rows: How many rows.
 * @columns: How many columns.
 * @stride: Floats from one row to the next; at least @columns.
 *
 * bf16 rounds to nearest even. It keeps zeros and infinities with their signs, turns a
 * denormal into a zero of its sign, as the card would, and every NaN into a quiet one.
 *
 * In block float, 16 neighbours in a row share the exponent of the largest, after rounding, and
 * each rounds to nearest even. Whatever is then below 2^-126 becomes +0.
 *
 * Return: Zero or -EINVAL. For block float, -ERANGE if a value is NaN or infinite, or rounds to
 * infinity; tt_error() says which, and @tiles is incomplete.
 */
int tt_tilize(void *tiles, enum drm_ftt_format format, const float *matrix, uint32_t rows,
	      uint32_t columns, size_t stride);

/**
 * tt_untilize() - Convert tiles to row-major floats, exactly, dropping the padding.
 * @matrix: Receives the floats. What lies between its rows is left alone.
 * @format: Of the tiles.
 * @tiles: At any alignment.
 * @rows: How many rows.
 * @columns: How many columns.
 * @stride: Floats from one row to the next; at least @columns.
 *
 * Return: Zero or -EINVAL.
 */
int tt_untilize(float *matrix, enum drm_ftt_format format, const void *tiles, uint32_t rows,
		uint32_t columns, size_t stride);

#ifdef __cplusplus
}
#endif

#endif
