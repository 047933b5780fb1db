// SPDX-License-Identifier: MIT
/* Converts, on the host, between ggml's rows, floats and a band of tiles. */
#include <limits.h>

#include "band.h"

#define FACE_SIDE	(SIDE / 2)
#define F16_MAX		65504.0f

bool type_has_floats(enum ggml_type type)
{
	return type == GGML_TYPE_F32 || ggml_get_type_traits(type)->to_float;
}

/* Tensors that the file's maker has given more than five bits a weight need them. */
bool type_suits_int4(enum ggml_type type)
{
	return ggml_type_size(type) * CHAR_BIT <= 5 * (size_t)ggml_blck_size(type);
}

void type_to_floats(enum ggml_type type, const void *data, float *floats, int64_t count)
{
	if (type == GGML_TYPE_F32)
		memcpy(floats, data, count * sizeof(*floats));
	else
		ggml_get_type_traits(type)->to_float(data, floats, count);
}

/* Converts one row, and may change @floats. */
void type_from_floats(enum ggml_type type, void *data, float *floats, int64_t count)
{
	float *importance = NULL;

	/* bf16 rounds the largest f16 values up, and they must not come back as infinite. */
	for (int64_t i = 0; type == GGML_TYPE_F16 && i < count; i++)
		if (isfinite(floats[i]) && fabsf(floats[i]) > F16_MAX)
			floats[i] = copysignf(F16_MAX, floats[i]);
	if (ggml_quantize_requires_imatrix(type)) {
		importance = resize(NULL, count, sizeof(*importance));
		for (int64_t i = 0; i < count; i++)
			importance[i] = 1;
	}
	ggml_quantize_chunk(type, floats, data, 0, 1, count, importance);
	free(importance);
}

/* libtt has no tiles of f32. Only single rows are kept so, and this is where a column lies. */
static int64_t place_in_first_row(int64_t column)
{
	return column / SIDE * SIDE * SIDE + column % SIDE / FACE_SIDE * FACE_SIDE * FACE_SIDE +
	       column % FACE_SIDE;
}

static void transpose(float *to, int64_t to_stride, const float *from, int64_t from_stride,
		      int64_t rows, int64_t columns)
{
	for (int64_t row = 0; row < rows; row++)
		for (int64_t column = 0; column < columns; column++)
			to[column * to_stride + row] = from[row * from_stride + column];
}

/* Makes a band of up to 32 rows of floats. Fails as tt_tilize() does. */
int band_encode(const struct store *store, void *tiles, const float *floats, int64_t rows)
{
	uint64_t tile_bytes = unit_bytes(store->format, store->layout);
	int64_t columns = store->columns;
	float tile[SIDE * SIDE];
	int err = 0;

	if (store->format == DRM_FTT_FORMAT_F32) {
		memset(tiles, 0, store->band_bytes);
		for (int64_t i = 0; i < columns; i++)
			((float *)tiles)[place_in_first_row(i)] = floats[i];
		return 0;
	}
	if (store->layout == DRM_FTT_LAYOUT_TILES)
		return tt_tilize(tiles, store->format, floats, rows, columns, columns);
	for (int64_t i = 0; !err && i < columns; i += SIDE, tiles += tile_bytes) {
		int64_t width = MIN(columns - i, SIDE);

		transpose(tile, SIDE, floats + i, columns, rows, width);
		err = tt_tilize(tiles, store->format, tile, width, rows, SIDE);
	}
	return err;
}

void band_decode(const struct store *store, const void *tiles, float *floats, int64_t rows)
{
	uint64_t tile_bytes = unit_bytes(store->format, store->layout);
	int64_t columns = store->columns;
	float tile[SIDE * SIDE];

	if (store->format == DRM_FTT_FORMAT_F32) {
		for (int64_t i = 0; i < columns; i++)
			floats[i] = ((const float *)tiles)[place_in_first_row(i)];
		return;
	}
	if (store->layout == DRM_FTT_LAYOUT_TILES) {
		tt_untilize(floats, store->format, tiles, rows, columns, columns);
		return;
	}
	for (int64_t i = 0; i < columns; i += SIDE, tiles += tile_bytes) {
		int64_t width = MIN(columns - i, SIDE);

		tt_untilize(tile, store->format, tiles, width, rows, SIDE);
		transpose(floats + i, columns, tile, SIDE, width, rows);
	}
}
