// SPDX-License-Identifier: GPL-2.0-only
/* The number formats by their definitions. Nothing here uses libtt's conversions. */
#include <sys/param.h>

#include "reference.h"

#define BLOCKS		(TILE_DATUMS / BLOCK_DATUMS)
#define BLOCK_BIAS	127

/* For block float, @fraction is the bits of magnitude below the top one. */
static const struct {
	u32 bits, fraction;
	int bias;
	enum drm_ftt_format name;
} formats[] = {
	[FTT_TILE_FP32] = { 32, 23, 127, DRM_FTT_FORMAT_F32 },
	[FTT_TILE_FP16] = { 16, 10, 15, DRM_FTT_FORMAT_F16 },
	[FTT_TILE_BF16] = { 16, 7, 127, DRM_FTT_FORMAT_BF16 },
	[FTT_TILE_BFP8] = { 8, 6, BLOCK_BIAS, DRM_FTT_FORMAT_BFP8 },
	[FTT_TILE_BFP4] = { 4, 2, BLOCK_BIAS, DRM_FTT_FORMAT_BFP4 },
};

bool is_block_float(enum ftt_tile_format format)
{
	return formats[format].bits <= 8;
}

u32 tile_bytes(enum ftt_tile_format format)
{
	return TILE_DATUMS * formats[format].bits / 8 + (is_block_float(format) ? BLOCKS : 0);
}

u32 in_whole_tiles(u32 length)
{
	return roundup(length, TT_TILE_SIDE);
}

static size_t datums_of(const struct matrix *matrix)
{
	return (size_t)in_whole_tiles(matrix->rows) * in_whole_tiles(matrix->columns);
}

struct matrix new_matrix(int fd, u32 rows, u32 columns, enum ftt_tile_format format)
{
	struct matrix matrix = { rows, columns, format };

	matrix.buffer = new_buffer(fd, datums_of(&matrix) / TILE_DATUMS * tile_bytes(format),
				   DRM_FTT_PLACE_HOST, 0);
	return matrix;
}

void free_matrix(int fd, struct matrix *matrix)
{
	OK(tt_buffer_close(fd, &matrix->buffer));
}

struct drm_ftt_tensor tensor_of(const struct matrix *matrix)
{
	struct drm_ftt_tensor tensor;

	CHECK(tt_tensor_init(&tensor, formats[matrix->format].name, DRM_FTT_LAYOUT_TILES, 2,
			     (u32[]){ matrix->columns, matrix->rows }));
	tensor.at = tt_at(&matrix->buffer, 0);
	return tensor;
}

size_t datum_at(const struct matrix *matrix, u32 row, u32 column)
{
	size_t tile = row / 32 * (in_whole_tiles(matrix->columns) / 32) + column / 32;
	u32 face = row % 32 / 16 * 2 + column % 32 / 16;

	return tile * TILE_DATUMS + face * 256 + row % 16 * 16 + column % 16;
}

/* Block float has no negative zero and no denormals. The card reads those codes as huge or zero. */
static double block_value(const struct matrix *matrix, size_t datum)
{
	const u8 *tile = matrix->buffer.data + datum / TILE_DATUMS * tile_bytes(matrix->format);
	u32 bits = formats[matrix->format].bits, at = datum % TILE_DATUMS;
	u32 code = tile[BLOCKS + at * bits / 8] >> at * bits % 8 & ((1 << bits) - 1);
	u32 magnitude = code & ((1 << (bits - 1)) - 1);
	double value = ldexp(magnitude, tile[at / BLOCK_DATUMS] - BLOCK_BIAS - (bits - 2));

	if (code && value < SMALLEST_NORMAL)
		FAIL("block float holds code %#x with exponent %u", code, tile[at / BLOCK_DATUMS]);
	return code == magnitude ? value : -value;
}

double datum_value(const struct matrix *matrix, size_t datum)
{
	u32 width = formats[matrix->format].bits, fraction = formats[matrix->format].fraction;
	int bias = formats[matrix->format].bias, exponent;
	u32 bits = 0, low;
	double value;

	if (is_block_float(matrix->format))
		return block_value(matrix, datum);
	memcpy(&bits, matrix->buffer.data + datum * width / 8, width / 8);
	exponent = bits >> fraction & (2 * bias + 1);
	low = bits & ((1 << fraction) - 1);
	if (exponent > 2 * bias)
		value = low ? NAN : INFINITY;
	else
		value = ldexp(low + (!!exponent << fraction), MAX(exponent, 1) - bias - fraction);
	return copysign(value < SMALLEST_NORMAL ? 0 : value, bits >> (width - 1) ? -1 : 1);
}

double value_at(const struct matrix *matrix, u32 row, u32 column)
{
	return datum_value(matrix, datum_at(matrix, row, column));
}

void set_bits(struct matrix *matrix, size_t datum, u32 bits)
{
	u32 bytes = formats[matrix->format].bits / 8;

	memcpy(matrix->buffer.data + datum * bytes, &bits, bytes);
}

void set_at(struct matrix *matrix, u32 row, u32 column, double value)
{
	u32 width = formats[matrix->format].bits, fraction = formats[matrix->format].fraction, bits;
	double magnitude = fabs(round_to(matrix->format, value));
	int bias = formats[matrix->format].bias, exponent = MAX(ilogb(magnitude), 1 - bias);

	if (isfinite(magnitude))
		bits = ((exponent + bias - 1) << fraction) + ldexp(magnitude, fraction - exponent);
	else
		bits = ((2 * bias + 1) << fraction) + !!isnan(magnitude);
	set_bits(matrix, datum_at(matrix, row, column), bits | (u32)!!signbit(value) << (width - 1));
}

static double round_at(double value, int last_place)
{
	return ldexp(rint(ldexp(value, -last_place)), last_place);
}

double round_to(enum ftt_tile_format format, double value)
{
	int bias = formats[format].bias;

	if (!isfinite(value) || !value)
		return value;
	value = round_at(value, MAX(ilogb(value), 1 - bias) - formats[format].fraction);
	return fabs(value) < ldexp(2, bias) ? value : copysign(INFINITY, value);
}

bool round_block(enum ftt_tile_format format, double *values)
{
	int fraction = formats[format].fraction, exponent;
	double largest = SMALLEST_NORMAL;

	for (u32 i = 0; i < BLOCK_DATUMS; i++) {
		if (!isfinite(values[i]))
			return false;
		largest = fmax(largest, fabs(values[i]));
	}
	exponent = ilogb(round_at(largest, ilogb(largest) - fraction));
	for (u32 i = 0; i < BLOCK_DATUMS; i++) {
		values[i] = round_at(values[i], exponent - fraction);
		if (fabs(values[i]) < SMALLEST_NORMAL)
			values[i] = 0;
	}
	return exponent <= BLOCK_BIAS;
}

bool is_same(double a, double b)
{
	return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

bool is_rounded(enum ftt_tile_format format, double got, double exact)
{
	return is_same(got, round_to(format, exact)) ||
	       (fabs(exact) < SMALLEST_NORMAL && is_same(got, copysign(0, exact)));
}

u32 random_pattern(enum ftt_tile_format format)
{
	u32 width = formats[format].bits, fraction = formats[format].fraction;
	u32 bias = formats[format].bias, top = 2 * bias + 1;
	u32 bits = random_u64() >> (64 - width), low = (1 << random_in(0, fraction)) - 1;
	const u32 exponents[] = { 0, 1, top - 1, top, bias - 1, bias, bias + 1 };

	if (!random_in(0, 2))
		bits = (bits & ~(top << fraction)) |
		       exponents[random_in(0, ARRAY_SIZE(exponents) - 1)] << fraction;
	switch (random_in(0, 5)) {
	case 0:
		return bits >> fraction << fraction;
	case 1:
		return bits & ~low;
	case 2:
		return bits | low;
	default:
		return bits;
	}
}

double random_value(int least_exponent, int most_exponent)
{
	int exponent = least_exponent + (int)random_in(0, most_exponent - least_exponent);

	return ldexp(random_in(1 << 23, (1 << 24) - 1), exponent - 23) * (random_in(0, 1) ? -1 : 1);
}

void fill_with_patterns(struct matrix *matrix)
{
	for (size_t datum = 0; datum < datums_of(matrix); datum++)
		set_bits(matrix, datum, random_pattern(matrix->format));
}
