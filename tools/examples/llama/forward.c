// SPDX-License-Identifier: GPL-2.0-only
/* The forward pass, as one list that takes some tokens to the logits of the next. */
#include <math.h>

#include "llama.h"

#define EPSILON		1e-5f
#define MODEL_OPS	7
#define LAYER_OPS	11

#define BF16		DRM_FTT_FORMAT_BF16
#define F32		DRM_FTT_FORMAT_F32
#define I32		DRM_FTT_FORMAT_I32

/* Ops only point at their tensors and parameters, which must last until the list is made. */
struct builder {
	const struct llama *llama;
	const struct layout *l;
	uint32_t rows, keys;
	struct drm_ftt_op *ops;
	struct operands {
		struct drm_ftt_tensor tensors[5];
		uint32_t param;
	} *operands;
	uint32_t count;
};

static void add_op(struct builder *b, enum drm_ftt_op_type type, const struct operands *operands)
{
	struct operands *kept = memcpy(&b->operands[b->count], operands, sizeof(*operands));
	uint32_t tensors = ARRAY_SIZE(kept->tensors);

	while (!kept->tensors[tensors - 1].size[0])
		tensors--;
	b->ops[b->count] = tt_op_tensors(type, TT_ARRAY(kept->tensors, tensors));
	b->ops[b->count++].params = TT_ARRAY(&kept->param, 1);
}

/* OP(b, TYPE, parameter, result, input...) */
#define OP(b, type, param, ...) \
	add_op(b, DRM_FTT_OP_##type, &(struct operands){ { __VA_ARGS__ }, param })

static uint32_t bits_of(float number)
{
	uint32_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

static struct drm_ftt_tensor view(struct drm_ftt_operand at, enum drm_ftt_format format,
				  enum drm_ftt_layout layout, uint32_t rows, uint32_t columns)
{
	struct drm_ftt_tensor tensor;

	tt_tensor_init(&tensor, format, layout, 2, (uint32_t[]){ columns, rows });
	tensor.at = at;
	return tensor;
}

static struct drm_ftt_tensor tiles(const struct builder *b, uint64_t offset,
				   enum drm_ftt_format format, uint32_t rows, uint32_t columns)
{
	return view(tt_at(&b->llama->dram, offset), format, DRM_FTT_LAYOUT_TILES, rows, columns);
}

static struct drm_ftt_tensor weights(const struct builder *b, const struct matrix *m)
{
	return tiles(b, m->offset, m->format, m->k, m->n);
}

/* Part of the card's copy of the struct step. */
#define STEP(b, field, format, rows, columns)						\
	view(tt_at(&(b)->llama->dram, (b)->l->step + offsetof(struct step, field)), format,	\
	     DRM_FTT_LAYOUT_ROWS, rows, columns)

/* @count columns of a matrix, from the start of a tile. */
static struct drm_ftt_tensor columns(struct drm_ftt_tensor matrix, uint32_t first, uint32_t count)
{
	matrix.at.offset += tiles_of(first) * matrix.stride[0];
	matrix.size[0] = count;
	return matrix;
}

/* Each head of a matrix, as a matrix of its own. */
static struct drm_ftt_tensor heads(const struct builder *b, struct drm_ftt_tensor matrix)
{
	matrix.size[2] = matrix.size[0] / b->l->head_width;
	matrix.size[0] = b->l->head_width;
	matrix.stride[2] = tiles_of(b->l->head_width) * matrix.stride[0];
	return matrix;
}

/* out = rms_norm(x) m */
static void branch_off(struct builder *b, struct drm_ftt_tensor out, struct drm_ftt_tensor x,
		       const struct matrix *gamma, const struct matrix *m)
{
	struct drm_ftt_tensor normed = tiles(b, b->l->normed, BF16, x.size[1], x.size[0]);

	OP(b, RMS_NORM, bits_of(EPSILON), normed, x, weights(b, gamma));
	OP(b, MATMUL, 0, out, normed, weights(b, m));
}

/* What every layer uses. */
struct context {
	struct drm_ftt_tensor x, positions, cos, sin, mask;
};

static void attend(struct builder *b, const struct context *c, uint32_t layer)
{
	const struct layout *l = b->l;
	const struct matrix *m = layer_matrices(l, layer);
	uint32_t q_width = m[M_OUT].k, kv_width = l->model->kv_heads * l->head_width;
	uint64_t bytes = l->cache_bytes / l->model->layers, cache = l->cache + layer * bytes;
	struct drm_ftt_tensor qkv = tiles(b, l->qkv, BF16, b->rows, m[M_QKV].n);
	struct drm_ftt_tensor rotated = tiles(b, l->rotated, BF16, b->rows, q_width + kv_width);
	struct drm_ftt_tensor attended = tiles(b, l->attended, BF16, b->rows, q_width);
	struct drm_ftt_tensor keys = tiles(b, cache, BF16, b->keys, kv_width);
	struct drm_ftt_tensor values = tiles(b, cache + bytes / 2, BF16, b->keys, kv_width);

	branch_off(b, qkv, c->x, &m[M_ATTENTION_NORM], &m[M_QKV]);
	OP(b, ROPE, DRM_FTT_PAIR_NEIGHBOURS, heads(b, rotated),
	   heads(b, columns(qkv, 0, q_width + kv_width)), c->cos, c->sin);
	OP(b, SCATTER, 0, keys, columns(rotated, q_width, kv_width), c->positions);
	OP(b, SCATTER, 0, values, columns(qkv, q_width + kv_width, kv_width), c->positions);
	OP(b, ATTENTION, bits_of(1 / sqrt(l->model->head_size)), heads(b, attended),
	   heads(b, columns(rotated, 0, q_width)), heads(b, keys), heads(b, values), c->mask);
	OP(b, MATMUL, 0, c->x, attended, weights(b, &m[M_OUT]), c->x);
}

static void feed_forward(struct builder *b, const struct context *c, uint32_t layer)
{
	const struct matrix *m = layer_matrices(b->l, layer);
	uint32_t hidden = b->l->model->hidden;
	struct drm_ftt_tensor gate_up = tiles(b, b->l->gate_up, BF16, b->rows, m[M_GATE_UP].n);
	struct drm_ftt_tensor gated = tiles(b, b->l->gated, BF16, b->rows, hidden);

	branch_off(b, gate_up, c->x, &m[M_FFN_NORM], &m[M_GATE_UP]);
	OP(b, GATED, DRM_FTT_FUNCTION_SILU, gated, columns(gate_up, 0, hidden),
	   columns(gate_up, hidden, hidden));
	OP(b, MATMUL, 0, c->x, gated, weights(b, &m[M_DOWN]), c->x);
}

static void add_model(struct builder *b)
{
	const struct llama *llama = b->llama;
	const struct layout *l = b->l;
	const struct checkpoint *model = l->model;
	const struct context c = {
		.x = tiles(b, l->x, F32, b->rows, model->dim),
		.positions = STEP(b, rows[b->rows], I32, 1, b->rows),
		.cos = tiles(b, l->cos, F32, b->rows, model->head_size),
		.sin = tiles(b, l->sin, F32, b->rows, model->head_size),
		.mask = tiles(b, l->mask, BF16, b->rows, b->keys),
	};
	struct drm_ftt_tensor last = c.x;

	b->ops[b->count++] = tt_op_copy(tt_at(&llama->dram, l->step), tt_at(&llama->step, 0),
					step_bytes(b->rows));
	OP(b, CONVERT, 0, c.mask,
	   view(tt_at(&llama->mask, 0), BF16, DRM_FTT_LAYOUT_ROWS, b->rows, b->keys));
	OP(b, GATHER, 0, c.x, weights(b, &l->matrix[M_EMBEDDING]), STEP(b, rows, I32, 1, b->rows));
	OP(b, ANGLES, bits_of(1), c.cos, c.sin, c.positions,
	   STEP(b, frequencies, F32, 2, model->head_size));
	for (uint32_t layer = 0; layer < model->layers; layer++) {
		attend(b, &c, layer);
		feed_forward(b, &c, layer);
	}
	if (b->rows > 1) {
		last = tiles(b, l->last, F32, 1, model->dim);
		OP(b, GATHER, 0, last, c.x, STEP(b, last_row, I32, 1, 1));
	}
	branch_off(b, view(tt_at(&llama->logits, 0), F32, DRM_FTT_LAYOUT_ROWS, 1, model->vocabulary),
		   last, &l->matrix[M_FINAL_NORM], &l->matrix[M_CLASSIFIER]);
}

/* Returns a list for @rows tokens, which attend to the first @keys rows of the cache. */
uint32_t prepare_forward(const struct llama *llama, uint32_t rows, uint32_t keys)
{
	uint32_t list, ops = MODEL_OPS + llama->layout.model->layers * LAYER_OPS;
	struct builder b = {
		.llama = llama,
		.l = &llama->layout,
		.rows = rows,
		.keys = keys,
		.ops = allocate(ops, sizeof(*b.ops)),
		.operands = allocate(ops, sizeof(*b.operands)),
	};

	add_model(&b);
	need(tt_list_create(&llama->group, TT_ARRAY(b.ops, b.count), &list));
	free(b.ops);
	free(b.operands);
	return list;
}
