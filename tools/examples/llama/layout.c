// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arranges a model in DRAM. Projections of one input become one matrix, and each head is
 * padded with zeros to whole tiles, so that no tile belongs to two.
 */
#include "llama.h"

static uint64_t reserve(struct layout *l, uint64_t bytes)
{
	uint64_t offset = l->bytes;

	/* A bf16 tile then lies in one bank. */
	l->bytes += (bytes + DRM_FTT_STRIPE_BYTES - 1) / DRM_FTT_STRIPE_BYTES * DRM_FTT_STRIPE_BYTES;
	return offset;
}

static uint64_t reserve_tiles(struct layout *l, enum drm_ftt_format format, uint32_t rows,
			      uint32_t columns)
{
	struct drm_ftt_tensor tensor;

	return reserve(l, tt_tensor_init(&tensor, format, DRM_FTT_LAYOUT_TILES, 2,
					 (uint32_t[]){ columns, rows }));
}

/* The padding of the last run is left out, since ops deal with ragged edges themselves. */
static uint32_t without_edge(uint32_t tiles, const struct axis *last)
{
	return (tiles - tiles_of(last->length)) * TILE_SIDE + last->length;
}

static struct matrix place(struct layout *l, struct matrix m)
{
	uint32_t width = 0;

	for (size_t i = 0; i < ARRAY_SIZE(m.part) && m.part[i].columns.runs; i++) {
		width += axis_tiles(&m.part[i].columns);
		m.n = without_edge(width, &m.part[i].columns);
	}
	m.k = without_edge(axis_tiles(&m.rows), &m.rows);
	m.bytes = tt_tiled_bytes(m.format, 1, m.n) * axis_tiles(&m.rows);
	m.offset = reserve(l, m.bytes);
	return m;
}

/* A row-major array, as it is. */
static struct matrix table(struct layout *l, const float *data, uint32_t rows, uint32_t columns)
{
	return place(l, (struct matrix){
		.format = DRM_FTT_FORMAT_BF16,
		.rows = { 1, rows, columns },
		.part = { { data, { 1, columns, 1 } } },
	});
}

/* A checkpoint has a row for each output, and the card wants a column. */
static struct part outputs(const struct checkpoint *c, enum tensor_id tensor, uint32_t layer,
			   uint32_t runs, uint32_t length)
{
	return (struct part){ checkpoint_tensor(c, tensor, layer),
			      { runs, length, tensor == W2 ? c->hidden : c->dim } };
}

static void lay_out_layer(struct layout *l, enum drm_ftt_format format, uint32_t layer)
{
	const struct checkpoint *c = l->model;
	struct matrix *m = layer_matrices(l, layer);

	m[M_ATTENTION_NORM] = table(l, checkpoint_tensor(c, ATTENTION_NORM, layer), 1, c->dim);
	m[M_QKV] = place(l, (struct matrix){
		.format = format,
		.rows = { 1, c->dim, 1 },
		.part = { outputs(c, WQ, layer, c->heads, c->head_size),
			  outputs(c, WK, layer, c->kv_heads, c->head_size),
			  outputs(c, WV, layer, c->kv_heads, c->head_size) },
	});
	m[M_OUT] = place(l, (struct matrix){
		.format = format,
		.rows = { c->heads, c->head_size, 1 },
		.part = { outputs(c, WO, layer, 1, c->dim) },
	});
	/* Attention takes a head's zeros along, the last head's too. */
	m[M_QKV].n = tiles_of(m[M_QKV].n) * TILE_SIDE;
	m[M_OUT].k = c->heads * l->head_width;
	m[M_FFN_NORM] = table(l, checkpoint_tensor(c, FFN_NORM, layer), 1, c->dim);
	m[M_GATE_UP] = place(l, (struct matrix){
		.format = format,
		.rows = { 1, c->dim, 1 },
		.part = { outputs(c, W1, layer, 1, c->hidden), outputs(c, W3, layer, 1, c->hidden) },
	});
	m[M_DOWN] = place(l, (struct matrix){
		.format = format,
		.rows = { 1, c->hidden, 1 },
		.part = { outputs(c, W2, layer, 1, c->dim) },
	});
}

static void lay_out_activations(struct layout *l, uint32_t rows)
{
	const struct checkpoint *c = l->model;
	const struct matrix *m = layer_matrices(l, 0);

	l->step = reserve(l, step_bytes(rows));
	l->mask = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, l->positions);
	l->cos = reserve_tiles(l, DRM_FTT_FORMAT_F32, rows, c->head_size);
	l->sin = reserve_tiles(l, DRM_FTT_FORMAT_F32, rows, c->head_size);
	l->x = reserve_tiles(l, DRM_FTT_FORMAT_F32, rows, c->dim);
	l->normed = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, c->dim);
	l->qkv = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, m[M_QKV].n);
	l->rotated = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, m[M_QKV].n);
	l->attended = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, m[M_OUT].k);
	l->gate_up = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, m[M_GATE_UP].n);
	l->gated = reserve_tiles(l, DRM_FTT_FORMAT_BF16, rows, c->hidden);
	l->last = reserve_tiles(l, DRM_FTT_FORMAT_F32, 1, c->dim);
}

struct layout lay_out(const struct checkpoint *c, const struct options *options)
{
	struct layout l = {
		.model = c,
		.positions = options->positions,
		.head_width = tiles_of(c->head_size) * TILE_SIDE,
		.matrices = MODEL_MATRICES + c->layers * LAYER_MATRICES,
	};

	l.matrix = allocate(l.matrices, sizeof(*l.matrix));
	l.matrix[M_EMBEDDING] = table(&l, c->tensor[EMBEDDING], c->vocabulary, c->dim);
	l.matrix[M_FINAL_NORM] = table(&l, c->tensor[FINAL_NORM], 1, c->dim);
	l.matrix[M_CLASSIFIER] = place(&l, (struct matrix){
		.format = options->format,
		.rows = { 1, c->dim, 1 },
		.part = { outputs(c, CLASSIFIER, 0, 1, c->vocabulary) },
	});
	for (uint32_t layer = 0; layer < c->layers; layer++)
		lay_out_layer(&l, options->format, layer);

	l.cache_bytes = 2 * c->layers * tt_tiled_bytes(DRM_FTT_FORMAT_BF16, l.positions,
						       c->kv_heads * l.head_width);
	l.cache = reserve(&l, l.cache_bytes);
	lay_out_activations(&l, options->batch);
	return l;
}
