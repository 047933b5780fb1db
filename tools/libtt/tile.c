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
#define BF16_BITS	8
/* int4 is a sign and three bits, in which minus zero stands for this. */
#define INT4_LEAST	(-8)

/* Adding this to a float below 2^22 rounds it to a whole number, in the sum's low bits. */
#define ROUNDER		0x1.8p23f

static const uint32_t tile_bytes[] = {
	[DRM_FTT_FORMAT_BF16] = 2 * DATUMS,
	[DRM_FTT_FORMAT_BFP8] = BLOCKS + DATUMS,
	[DRM_FTT_FORMAT_BFP4] = BLOCKS + DATUMS / 2,
	[DRM_FTT_FORMAT_F32] = 4 * DATUMS,
	[DRM_FTT_FORMAT_INT4] = 2 * TT_TILE_SIDE + DATUMS / 2,
};

/* A tile's floats: four faces, each row by row. */
union datums {
	float value[DATUMS];
	int32_t bits[DATUMS];
};

/* A tile as stored. Bfp4_b and int4 use only the first half of @codes. */
union stored {
	union datums f32;
	uint16_t bf16[DATUMS];
	struct {
		union {
			uint8_t exponents[BLOCKS];
			uint16_t scales[TT_TILE_SIDE];
		};
		uint8_t codes[DATUMS];
	};
};

static float as_float(int32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static int32_t as_bits(float value)
{
	int32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline uint16_t round_to_bf16(uint32_t bits)
{
	int32_t magnitude = bits & MAGNITUDE;
	uint32_t rounded = bits + (1 << (BF16_SHIFT - 1)) - 1 + (bits >> BF16_SHIFT & 1);

	rounded = magnitude < EXPONENT(1) ? bits & SIGN : rounded;
	rounded = magnitude > INFINITE ? bits | QUIET : rounded;
	return rounded >> BF16_SHIFT;
}

static void encode_bf16(union stored *tile, const union datums *in)
{
#pragma omp simd
	for (int i = 0; i < DATUMS; i++)
		tile->bf16[i] = round_to_bf16(in->bits[i]);
}

static void decode_bf16(union datums *out, const union stored *tile)
{
#pragma omp simd
	for (int i = 0; i < DATUMS; i++)
		out->bits[i] = (uint32_t)tile->bf16[i] << BF16_SHIFT;
}

/* The exponent field of a magnitude once it is rounded to @width bits. A tie always carries. */
static inline uint32_t rounded_exponent(int32_t magnitude, int width)
{
	return ((uint32_t)magnitude + (1 << (FRACTION_BITS - width))) >> FRACTION_BITS;
}

/*
 * Returns the shared exponent, which is above 2 * BIAS if the block is out of range. Each code is a
 * sign above @width bits of magnitude.
 */
static inline int encode_block(uint8_t *restrict codes, const int32_t *restrict bits, int width)
{
	int32_t magnitudes[FACE_SIDE], largest = 0, exponent, scale, least;

#pragma omp simd reduction(max : largest)
	for (int i = 0; i < FACE_SIDE; i++) {
		int32_t magnitude = bits[i] & MAGNITUDE;

		magnitudes[i] = magnitude < EXPONENT(1) ? 0 : magnitude;
		largest = magnitudes[i] > largest ? magnitudes[i] : largest;
	}
	exponent = rounded_exponent(largest, width);
	if (!exponent || exponent > 2 * BIAS) {
		memset(codes, 0, FACE_SIDE);
		return exponent;
	}
	/* The unpacker would read a code that stands for less than 2^-126 as a huge number. */
	least = exponent < width ? 1 << (width - exponent) : 1;

	/* Scaling by the exponent field is exact. */
	scale = EXPONENT(BIAS + width - 1 - exponent);
#pragma omp simd
	for (int i = 0; i < FACE_SIDE; i++) {
		int32_t scaled = magnitudes[i] + scale;
		int32_t kept = -((magnitudes[i] > 0) & (scaled > 0));
		int32_t code = as_bits(as_float(scaled & kept) + ROUNDER) - as_bits(ROUNDER);

		/* A sign without a magnitude would read as minus infinity. */
		codes[i] = (code | (bits[i] < 0) << width) & -(code >= least);
	}
	return exponent;
}

static inline bool encode_blocks(union stored *tile, uint8_t *codes, const union datums *in,
				 int width)
{
	bool in_range = true;

	for (int i = 0; i < BLOCKS; i++) {
		int exponent = encode_block(codes + i * FACE_SIDE, in->bits + i * FACE_SIDE, width);

		tile->exponents[i] = exponent;
		in_range &= exponent <= 2 * BIAS;
	}
	return in_range;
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

/* The column of the tile at which the @block'th row of a face starts. */
static inline int first_column(int block)
{
	return block / FACE_SIDE % 2 * FACE_SIDE;
}

/* Rounds to integers by scales that are bf16, and adds each column's squared error to @errors. */
static void round_to_int4(uint8_t *restrict codes, float *restrict errors, const union datums *in,
			  const float *scales)
{
	for (int block = 0; block < BLOCKS; block++) {
#pragma omp simd
		for (int i = 0; i < FACE_SIDE; i++) {
			int at = block * FACE_SIDE + i, column = first_column(block) + i;
			float exact = in->value[at] / scales[column];
			int32_t integer = as_bits(exact + ROUNDER) - as_bits(ROUNDER);

			integer = integer < INT4_LEAST ? INT4_LEAST : integer;
			integer = integer > ~INT4_LEAST ? ~INT4_LEAST : integer;
			codes[at] = integer < 0 ? -INT4_LEAST | -integer : integer;
			errors[column] += (exact - integer) * (exact - integer);
		}
	}
}

/* Gives the scale that takes @peak to @integer, or 1 for one that would vanish. */
static inline float int4_scale(float peak, int integer)
{
	return as_float((uint32_t)round_to_bf16(as_bits(peak / integer)) << BF16_SHIFT) ?: 1;
}

/* Each column's largest value becomes -8 or -7, whichever suits it, as in ggml's Q4_0. */
static bool encode_int4(union stored *tile, uint8_t *codes, const union datums *in)
{
	float scales[2][TT_TILE_SIDE], errors[2][TT_TILE_SIDE] = {};
	int32_t peaks[TT_TILE_SIDE] = {};

	for (int block = 0; block < BLOCKS; block++) {
		int32_t *peak = peaks + first_column(block);
		const int32_t *bits = in->bits + block * FACE_SIDE;

#pragma omp simd
		for (int i = 0; i < FACE_SIDE; i++)
			peak[i] = (bits[i] & MAGNITUDE) > (peak[i] & MAGNITUDE) ? bits[i] : peak[i];
	}
	for (int i = 0; i < TT_TILE_SIDE; i++) {
		if (rounded_exponent(peaks[i] & MAGNITUDE, BFP4_BITS) > 2 * BIAS)
			return false;
		scales[0][i] = int4_scale(as_float(peaks[i]), INT4_LEAST);
		scales[1][i] = int4_scale(as_float(peaks[i]), INT4_LEAST + 1);
	}
	round_to_int4(codes, errors[0], in, scales[0]);
	round_to_int4(codes, errors[1], in, scales[1]);
	for (int i = 0; i < TT_TILE_SIDE; i++) {
		float ratio = scales[1][i] / scales[0][i];

		if (errors[1][i] * ratio * ratio < errors[0][i])
			scales[0][i] = scales[1][i];
		tile->scales[i] = (uint32_t)as_bits(scales[0][i]) >> BF16_SHIFT;
	}
	round_to_int4(codes, errors[0], in, scales[0]);
	return true;
}

/* The card cuts each product to bf16. */
static void decode_int4(union datums *out, const union stored *tile, const uint8_t *codes)
{
	for (int at = 0; at < DATUMS; at++) {
		uint32_t scale = tile->scales[first_column(at / FACE_SIDE) + at % FACE_SIDE];
		int magnitude = codes[at] & ~INT4_LEAST;
		int integer = codes[at] == magnitude ? magnitude : -magnitude ?: INT4_LEAST;

		out->value[at] = integer ? integer * as_float(scale << BF16_SHIFT) : 0;
		out->bits[at] &= -(1 << BF16_SHIFT);
	}
}

/* Returns false if the format cannot hold some value. */
static bool encode(union stored *tile, const union datums *in, enum drm_ftt_format format)
{
	uint8_t codes[DATUMS];

	if (format == DRM_FTT_FORMAT_F32) {
		tile->f32 = *in;
		return true;
	}
	if (format == DRM_FTT_FORMAT_BF16) {
		encode_bf16(tile, in);
		return true;
	}
	if (format == DRM_FTT_FORMAT_BFP8)
		return encode_blocks(tile, tile->codes, in, BFP8_BITS);
	if (format == DRM_FTT_FORMAT_INT4 ? !encode_int4(tile, codes, in) :
					    !encode_blocks(tile, codes, in, BFP4_BITS))
		return false;
#pragma omp simd
	for (int i = 0; i < DATUMS / 2; i++)
		tile->codes[i] = codes[2 * i] | codes[2 * i + 1] << NIBBLE;
	return true;
}

/* Names a value that encode() could not take, in the tile whose corner is at (@y, @x). */
static int refuse(const union datums *in, enum drm_ftt_format format, uint32_t y, uint32_t x)
{
	bool narrow = format != DRM_FTT_FORMAT_BFP8;
	uint32_t at = 0, face;

	while (rounded_exponent(in->bits[at] & MAGNITUDE, narrow ? BFP4_BITS : BFP8_BITS) <= 2 * BIAS)
		at++;
	face = at / FACE_SIDE / FACE_SIDE;
	return tt_fail(-ERANGE, "row %u, column %u is %g, which %s cannot hold",
		       y + face / 2 * FACE_SIDE + at / FACE_SIDE % FACE_SIDE,
		       x + face % 2 * FACE_SIDE + at % FACE_SIDE, in->value[at],
		       format == DRM_FTT_FORMAT_INT4 ? "int4" : narrow ? "bfp4" : "bfp8");
}

static void decode(union datums *out, const union stored *tile, enum drm_ftt_format format)
{
	uint8_t codes[DATUMS];

	if (format == DRM_FTT_FORMAT_F32) {
		*out = tile->f32;
	} else if (format == DRM_FTT_FORMAT_BF16) {
		decode_bf16(out, tile);
	} else if (format == DRM_FTT_FORMAT_BFP8) {
		decode_blocks(out, tile, tile->codes, BFP8_BITS);
	} else {
#pragma omp simd
		for (int i = 0; i < DATUMS / 2; i++) {
			codes[2 * i] = tile->codes[i] & ((1 << NIBBLE) - 1);
			codes[2 * i + 1] = tile->codes[i] >> NIBBLE;
		}
		if (format == DRM_FTT_FORMAT_INT4)
			decode_int4(out, tile, codes);
		else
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
	if ((uint32_t)format > DRM_FTT_FORMAT_INT4 || rows > DRM_FTT_MAX_DIM ||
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
			if (!encode(&tile, &datums, format))
				return refuse(&datums, format, y, x);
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
