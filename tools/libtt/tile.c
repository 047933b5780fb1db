// SPDX-License-Identifier: MIT
/*
 * Converts between row-major floats and the card's tiles. One tile at a time is put in
 * the card's order, so that the arithmetic is straight loops without branches, which the
 * compiler turns into the vector instructions of whatever the host is.
 */
#include <stdbool.h>

#include "internal.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tiles are little-endian");

#define FACE_SIDE	16
#define DATUMS		(TT_TILE_SIDE * TT_TILE_SIDE)
#define BLOCKS		(DATUMS / FACE_SIDE)

#define FRACTION_BITS	23
#define BIAS		127
#define EXPONENT(e)	((e) * (1 << FRACTION_BITS))
#define MAGNITUDE	INT32_MAX
#define SIGN		INT32_MIN
#define INFINITE	EXPONENT(2 * BIAS + 1)
#define QUIET		(1 << (FRACTION_BITS - 1))
#define BF16_SHIFT	16

/* Bits of magnitude in a block float. There is no hidden one. */
#define BFP8_BITS	7
#define BFP4_BITS	3
#define NIBBLE		4

/* Below this, the unpacker's normalising shift wraps the exponent round to a huge one. */
#define MIN_SHARED_EXPONENT 6

static const uint32_t tile_bytes[] = {
	[DRM_FTT_FORMAT_BF16] = 2 * DATUMS,
	[DRM_FTT_FORMAT_BFP8] = BLOCKS + DATUMS,
	[DRM_FTT_FORMAT_BFP4] = BLOCKS + DATUMS / 2,
};

/* A tile's floats: four faces, each row by row. */
union datums {
	float value[DATUMS];
	int32_t bits[DATUMS];
};

/* A tile as stored. Bfp4_b uses only the first half of @codes. */
union stored {
	uint16_t bf16[DATUMS];
	struct {
		uint8_t exponents[BLOCKS];
		uint8_t codes[DATUMS];
	};
};

static float as_float(int32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static void encode_bf16(union stored *tile, const union datums *in)
{
#pragma omp simd
	for (int i = 0; i < DATUMS; i++) {
		uint32_t bits = in->bits[i];
		int32_t magnitude = bits & MAGNITUDE;
		uint32_t rounded = bits + (1 << (BF16_SHIFT - 1)) - 1 + (bits >> BF16_SHIFT & 1);

		rounded = magnitude < EXPONENT(1) ? bits & SIGN : rounded;
		rounded = magnitude > INFINITE ? bits | QUIET : rounded;
		tile->bf16[i] = rounded >> BF16_SHIFT;
	}
}

static void decode_bf16(union datums *out, const union stored *tile)
{
#pragma omp simd
	for (int i = 0; i < DATUMS; i++)
		out->bits[i] = (uint32_t)tile->bf16[i] << BF16_SHIFT;
}

/* Returns the shared exponent. Each code is a sign above @width bits of magnitude. */
static inline int encode_block(uint8_t *restrict codes, const int32_t *restrict bits, int width)
{
	int32_t magnitudes[FACE_SIDE], largest = 0, exponent, scale;
	const int32_t limit = (1 << width) - 1;

#pragma omp simd reduction(max : largest)
	for (int i = 0; i < FACE_SIDE; i++) {
		int32_t magnitude = bits[i] & MAGNITUDE;

		magnitude = magnitude < EXPONENT(1) || magnitude > INFINITE ? 0 : magnitude;
		magnitudes[i] = magnitude - (magnitude == INFINITE);
		largest = magnitudes[i] > largest ? magnitudes[i] : largest;
	}
	exponent = largest >> FRACTION_BITS;
	if (exponent < MIN_SHARED_EXPONENT) {
		memset(codes, 0, FACE_SIDE);
		return 0;
	}

	/* Scaling by the exponent field is exact, and one extra bit does the rounding. */
	scale = EXPONENT(BIAS + width - exponent);
#pragma omp simd
	for (int i = 0; i < FACE_SIDE; i++) {
		int32_t scaled = magnitudes[i] + scale;
		int32_t kept = -((magnitudes[i] > 0) & (scaled > 0));
		int32_t code = ((int32_t)as_float(scaled & kept) + 1) >> 1;

		code -= code > limit;
		/* A sign without a magnitude would read as minus infinity. */
		codes[i] = code | ((bits[i] < 0) & (code > 0)) << width;
	}
	return exponent;
}

static inline void encode_blocks(union stored *tile, uint8_t *codes, const union datums *in,
				 int width)
{
	for (int i = 0; i < BLOCKS; i++)
		tile->exponents[i] = encode_block(codes + i * FACE_SIDE, in->bits + i * FACE_SIDE,
						  width);
}

static inline void decode_blocks(union datums *out, const union stored *tile, const uint8_t *codes,
				 int width)
{
	const float unit = as_float(EXPONENT(BIAS + 1 - width));

	for (int block = 0; block < BLOCKS; block++) {
		float scale = as_float(EXPONENT(tile->exponents[block]));

#pragma omp simd
		for (int i = 0; i < FACE_SIDE; i++) {
			int32_t code = codes[block * FACE_SIDE + i], negative = -(code >> width);
			int32_t value = ((code & ((1 << width) - 1)) ^ negative) - negative;

			out->value[block * FACE_SIDE + i] = value * unit * scale;
		}
	}
}

static void encode(union stored *tile, const union datums *in, enum drm_ftt_format format)
{
	uint8_t codes[DATUMS];

	if (format == DRM_FTT_FORMAT_BF16) {
		encode_bf16(tile, in);
	} else if (format == DRM_FTT_FORMAT_BFP8) {
		encode_blocks(tile, tile->codes, in, BFP8_BITS);
	} else {
		encode_blocks(tile, codes, in, BFP4_BITS);
#pragma omp simd
		for (int i = 0; i < DATUMS / 2; i++)
			tile->codes[i] = codes[2 * i] | codes[2 * i + 1] << NIBBLE;
	}
}

static void decode(union datums *out, const union stored *tile, enum drm_ftt_format format)
{
	uint8_t codes[DATUMS];

	if (format == DRM_FTT_FORMAT_BF16) {
		decode_bf16(out, tile);
	} else if (format == DRM_FTT_FORMAT_BFP8) {
		decode_blocks(out, tile, tile->codes, BFP8_BITS);
	} else {
#pragma omp simd
		for (int i = 0; i < DATUMS / 2; i++) {
			codes[2 * i] = tile->codes[i] & ((1 << NIBBLE) - 1);
			codes[2 * i + 1] = tile->codes[i] >> NIBBLE;
		}
		decode_blocks(out, tile, codes, BFP4_BITS);
	}
}

/* Copies the tile whose corner is at @matrix, as far as the @rows and @columns left reach. */
static inline void reorder(union datums *datums, float *matrix, uint32_t rows, uint32_t columns,
			   size_t stride, bool to_matrix)
{
	for (uint32_t row = 0; row < rows && row < TT_TILE_SIDE; row++) {
		for (uint32_t left = 0; left < columns && left < TT_TILE_SIDE; left += FACE_SIDE) {
			uint32_t face = row / FACE_SIDE * 2 + left / FACE_SIDE;
			uint32_t block = face * FACE_SIDE + row % FACE_SIDE;
			float *tiled = &datums->value[block * FACE_SIDE];
			float *flat = matrix + row * stride + left;
			float *to = to_matrix ? flat : tiled, *from = to_matrix ? tiled : flat;

			/* A constant length lets the usual case be a few vector moves. */
			if (columns - left >= FACE_SIDE)
				memcpy(to, from, FACE_SIDE * sizeof(*to));
			else
				memcpy(to, from, (columns - left) * sizeof(*to));
		}
	}
}

static uint64_t tiles_along(uint32_t length)
{
	return (length + TT_TILE_SIDE - 1) / TT_TILE_SIDE;
}

uint64_t tt_tiled_bytes(enum drm_ftt_format format, uint32_t rows, uint32_t columns)
{
	if ((uint32_t)format > DRM_FTT_FORMAT_BFP4 || rows > DRM_FTT_MAX_DIM ||
	    columns > DRM_FTT_MAX_DIM)
		return 0;
	return tiles_along(rows) * tiles_along(columns) * tile_bytes[format];
}

static int check(enum drm_ftt_format format, uint32_t rows, uint32_t columns, size_t stride)
{
	if (!tt_tiled_bytes(format, 1, 1))
		return tt_fail(-EINVAL, "unknown tile format %u", format);
	if (!tt_tiled_bytes(format, rows, columns))
		return tt_fail(-EINVAL, "a %u x %u matrix, expected 1 to %u each way",
			       rows, columns, DRM_FTT_MAX_DIM);
	if (stride < columns)
		return tt_fail(-EINVAL, "stride %zu is less than the %u columns", stride, columns);
	return 0;
}

/* Walks the tiles in the order that they are stored. Only one of the two sides is written. */
static int convert(uint8_t *tiles, enum drm_ftt_format format, float *matrix, uint32_t rows,
		   uint32_t columns, size_t stride, bool to_matrix)
{
	int err = check(format, rows, columns, stride);
	union datums datums;
	union stored tile;

	for (uint32_t y = 0; !err && y < rows; y += TT_TILE_SIDE) {
		for (uint32_t x = 0; x < columns; x += TT_TILE_SIDE, tiles += tile_bytes[format]) {
			float *corner = matrix + y * stride + x;

			if (to_matrix) {
				memcpy(&tile, tiles, tile_bytes[format]);
				decode(&datums, &tile, format);
				reorder(&datums, corner, rows - y, columns - x, stride, true);
				continue;
			}
			if (rows - y < TT_TILE_SIDE || columns - x < TT_TILE_SIDE)
				memset(&datums, 0, sizeof(datums));
			reorder(&datums, corner, rows - y, columns - x, stride, false);
			encode(&tile, &datums, format);
			memcpy(tiles, &tile, tile_bytes[format]);
		}
	}
	return err;
}

int tt_tilize(void *tiles, enum drm_ftt_format format, const float *matrix, uint32_t rows,
	      uint32_t columns, size_t stride)
{
	return convert(tiles, format, (float *)matrix, rows, columns, stride, false);
}

int tt_untilize(float *matrix, enum drm_ftt_format format, const void *tiles, uint32_t rows,
		uint32_t columns, size_t stride)
{
	return convert((uint8_t *)tiles, format, matrix, rows, columns, stride, true);
}
