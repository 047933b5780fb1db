// SPDX-License-Identifier: GPL-2.0-only
/* The forward pass, as one list that takes a token and its position to logits. */
#include <math.h>

#include "llama.h"

#define EPSILON		1e-5f
#define ALL_PROCESSORS	((1 << DRM_FTT_PROCESSORS) - 1)
#define MODEL_OPS	4
#define LAYER_OPS	11

/* Ops only point at their arguments, which must last until the list is made. */
struct builder {
	const struct llama *llama;
	const struct layout *l;
	struct drm_ftt_op *ops;
	struct run {
		struct drm_ftt_arg args[ROPE_ARGS];
		struct drm_ftt_cb cbs[ATTENTION_CBS];
	} *runs;
	uint32_t count;
};

static struct drm_ftt_operand at(const struct builder *b, uint64_t offset)
{
	return tt_at(&b->llama->dram, offset);
}

static struct drm_ftt_arg word(uint32_t value)
{
	return tt_arg(ALL_PROCESSORS, value);
}

static struct drm_ftt_arg in_dram(const struct builder *b, uint64_t offset)
{
	return tt_arg_buffer(ALL_PROCESSORS, at(b, offset));
}

static struct drm_ftt_arg in_l1(const struct tt_buffer *buffer)
{
	return tt_arg_buffer(ALL_PROCESSORS, tt_at_core(buffer, DRM_FTT_EVERY_CORE, 0));
}

static struct drm_ftt_cb pages(uint32_t count, uint32_t tiles_each)
{
	return (struct drm_ftt_cb){ tiles_each * TILE_BYTES, count };
}

static struct run *add_run(struct builder *b, enum program_id program, uint32_t args, uint32_t cbs)
{
	struct run *run = &b->runs[b->count];
	struct drm_ftt_op op = tt_op_run(b->llama->programs[program], TT_ARRAY(run->args, args));

	op.cbs = TT_ARRAY(run->cbs, cbs);
	b->ops[b->count++] = op;
	return run;
}

static void embed(struct builder *b)
{
	const struct layout *l = b->l;
	struct run *run = add_run(b, EMBED, EMBED_ARGS, 1);

	run->args[EMBED_STEP] = in_l1(&b->llama->step);
	run->args[EMBED_TABLE] = in_dram(b, l->matrix[M_EMBEDDING].offset);
	run->args[EMBED_OUT] = in_dram(b, l->x);
	run->args[EMBED_TILES] = word(tiles_of(l->model->dim));
	run->args[EMBED_TOKENS] = word(l->model->vocabulary);
	run->args[EMBED_POSITIONS] = word(l->positions);
	for (int i = 0; i < EMBED_ARGS; i++)
		run->args[i].processors = 1 << DRM_FTT_BRISC;
	run->cbs[0] = pages(1, 1);
}

static struct run *pairs(struct builder *b, enum program_id program, uint32_t args, uint64_t out,
			 uint64_t in, uint32_t columns)
{
	struct run *run = add_run(b, program, args, PAIRS_CBS);

	run->args[PAIRS_COUNT] = word(tiles_of(columns));
	run->args[PAIRS_ZEROS] = in_l1(&b->llama->zeros);
	run->args[PAIRS_IN] = in_dram(b, in);
	run->args[PAIRS_OUT] = in_dram(b, out);
	run->cbs[CB_PAIRS] = pages(2 * PAIRS_BATCH, 2);
	run->cbs[CB_RESULTS] = pages(2 * PAIRS_BATCH, 1);
	return run;
}

static void name_cache(const struct builder *b, struct drm_ftt_arg *args, uint32_t layer)
{
	const struct layout *l = b->l;
	uint64_t bytes = l->cache_bytes / l->model->layers, keys = l->cache + layer * bytes;

	args[CACHE_STEP] = in_l1(&b->llama->step);
	args[CACHE_KEYS] = in_dram(b, keys);
	args[CACHE_VALUES] = in_dram(b, keys + bytes / 2);
	args[CACHE_HEAD_BYTES] = word(l->head_bytes);
	args[CACHE_HEAD_TILES] = word(l->head_tiles);
	args[CACHE_KV_HEADS] = word(l->model->kv_heads);
	args[CACHE_HEADS] = word(l->model->heads);
	args[CACHE_BUNDLE] = word(l->bundle);
}

static void rope(struct builder *b, uint32_t layer, uint32_t columns)
{
	struct run *run = pairs(b, ROPE, ROPE_ARGS, b->l->queries, b->l->qkv, columns);

	run->args[ROPE_ANGLES] = in_dram(b, b->l->matrix[M_ANGLES].offset);
	name_cache(b, run->args + ROPE_CACHE, layer);
}

static void attend(struct builder *b, uint32_t layer)
{
	const struct layout *l = b->l;
	struct run *run = add_run(b, ATTENTION, ATTENTION_ARGS, ATTENTION_CBS);
	union {
		float value;
		uint32_t bits;
	} scale = { M_LOG2E / sqrt(l->model->head_size) };

	name_cache(b, run->args, layer);
	run->args[ATTENTION_QUERIES] = in_dram(b, l->queries);
	run->args[ATTENTION_OUT] = in_dram(b, l->attended);
	run->args[ATTENTION_SCALE] = word(scale.bits);
	run->cbs[CB_QUERIES] = pages(2, l->head_tiles);
	run->cbs[CB_KEYS] = pages(2, SPAN_TILES * l->head_tiles);
	run->cbs[CB_VALUES] = pages(2, SPAN_TILES * l->head_tiles);
	run->cbs[CB_SHARES] = pages(1, SPAN_TILES);
	run->cbs[CB_OUTPUTS] = pages(1, l->head_tiles);
}

static void project(struct builder *b, struct drm_ftt_operand out, uint64_t in,
		    const struct matrix *m)
{
	b->ops[b->count++] = tt_op_matmul(out, at(b, in), at(b, m->offset), 1, m->k, m->n, m->format);
}

/* out = rms_norm(x) m */
static void branch_off(struct builder *b, struct drm_ftt_operand out, const struct matrix *gamma,
		       const struct matrix *m)
{
	b->ops[b->count++] = tt_op_rms_norm(at(b, b->l->normed), at(b, b->l->x),
					    at(b, gamma->offset), 1, gamma->n, EPSILON);
	project(b, out, b->l->normed, m);
}

/* x += in m */
static void rejoin(struct builder *b, uint64_t in, const struct matrix *m)
{
	struct drm_ftt_operand x = at(b, b->l->x), delta = at(b, b->l->delta);

	project(b, delta, in, m);
	b->ops[b->count++] = tt_op_add(x, x, delta, 1, m->n);
}

static void add_layer(struct builder *b, uint32_t layer)
{
	const struct layout *l = b->l;
	const struct matrix *m = layer_matrices(l, layer);

	branch_off(b, at(b, l->qkv), &m[M_ATTENTION_NORM], &m[M_QKV]);
	rope(b, layer, m[M_QKV].n);
	attend(b, layer);
	rejoin(b, l->attended, &m[M_OUT]);

	branch_off(b, at(b, l->gate_up), &m[M_FFN_NORM], &m[M_GATE_UP]);
	pairs(b, SILU, PAIRS_ARGS, l->gated, l->gate_up, l->model->hidden);
	rejoin(b, l->gated, &m[M_DOWN]);
}

uint32_t prepare_forward(const struct llama *llama)
{
	const struct layout *l = &llama->layout;
	uint32_t list, ops = MODEL_OPS + l->model->layers * LAYER_OPS;
	struct builder b = {
		.llama = llama,
		.l = l,
		.ops = allocate(ops, sizeof(*b.ops)),
		.runs = allocate(ops, sizeof(*b.runs)),
	};

	b.ops[b.count++] = tt_op_copy(tt_at_core(&llama->step, DRM_FTT_EVERY_CORE, 0),
				      tt_at(&llama->host_step, 0), sizeof(struct step));
	embed(&b);
	for (uint32_t layer = 0; layer < l->model->layers; layer++)
		add_layer(&b, layer);
	branch_off(&b, tt_at(&llama->host_logits, 0), &l->matrix[M_FINAL_NORM],
		   &l->matrix[M_CLASSIFIER]);

	need(tt_list_create(&llama->group, TT_ARRAY(b.ops, b.count), &list));
	free(b.ops);
	free(b.runs);
	return list;
}
