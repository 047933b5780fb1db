/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of tt-llama. Whatever fails ends the process with a message. */
#ifndef LLAMA_H
#define LLAMA_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <tt.h>

#include "kernels/shared.h"

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define MIB		1048576.0
#define EXIT_USAGE	2

/* Tokens that begin and end a text. */
#define TOKEN_BEGIN	1
#define TOKEN_END	2

static inline uint32_t tiles_of(uint32_t length)
{
	return (length + TILE_SIDE - 1) / TILE_SIDE;
}

/* text.c */
size_t put_escaped(FILE *to, const char *text, size_t length, const char *allowed, bool more);
__attribute__((format(printf, 2, 3))) _Noreturn void die(int status, const char *format, ...);
#define fail(...) die(EXIT_FAILURE, __VA_ARGS__)
void need(int result);
void *allocate(size_t count, size_t size);
const char *map_file(const char *path, uint64_t *size);

/* checkpoint.c */
enum tensor_id {
	EMBEDDING, ATTENTION_NORM, WQ, WK, WV, WO, FFN_NORM, W1, W2, W3, FINAL_NORM, OLD_ANGLES,
	CLASSIFIER, TENSORS
};

struct checkpoint {
	const char *path;
	uint32_t dim, hidden, layers, heads, kv_heads, vocabulary, context, head_size;
	const float *tensor[TENSORS];	/* each [layer][output][input] */
};

void checkpoint_open(struct checkpoint *c, const char *path);
const float *checkpoint_tensor(const struct checkpoint *c, enum tensor_id tensor, uint32_t layer);

/* tokenizer.c */
struct piece {
	const char *text;
	uint32_t length;
	uint32_t token;
	float score;
};

struct tokenizer {
	const char *path;
	uint32_t count, longest;
	struct piece *by_token, *by_text;
	uint32_t byte_token[UINT8_MAX + 1];	/* zero if there is none */
};

void tokenizer_open(struct tokenizer *t, const char *path, uint32_t vocabulary);
uint32_t *tokenize(const struct tokenizer *t, const char *text, uint32_t context, uint32_t *count);
size_t token_text(const struct tokenizer *t, uint32_t previous, uint32_t token, char *text);

/* layout.c */

/* One direction through a tensor: @runs of @length floats, each run padded to whole tiles. */
struct axis {
	uint32_t runs, length;
	size_t stride;
};

/* A matrix in DRAM, made of up to three tensors side by side. */
struct matrix {
	uint64_t offset, bytes;
	enum drm_ftt_format format;
	uint32_t k, n;			/* its rows and columns, as ops count them */
	struct axis rows;
	struct part {
		const float *data;
		struct axis columns;
	} part[3];
};

enum { M_EMBEDDING, M_ANGLES, M_FINAL_NORM, M_CLASSIFIER, MODEL_MATRICES };
enum { M_ATTENTION_NORM, M_QKV, M_OUT, M_FFN_NORM, M_GATE_UP, M_DOWN, LAYER_MATRICES };

/* Where everything lies in the one DRAM buffer. */
struct layout {
	const struct checkpoint *model;
	uint32_t positions, head_tiles, bundle;
	struct matrix *matrix;		/* the model's, then each layer's */
	uint32_t matrices;
	uint32_t head_bytes;		/* the keys, or the values, of one KV head in one layer */
	uint64_t cache, cache_bytes;
	uint64_t x, normed, qkv, queries, attended, gate_up, gated, delta;
	uint64_t bytes;
};

static inline uint32_t axis_tiles(const struct axis *axis)
{
	return axis->runs * tiles_of(axis->length);
}

static inline struct matrix *layer_matrices(const struct layout *l, uint32_t layer)
{
	return &l->matrix[MODEL_MATRICES + layer * LAYER_MATRICES];
}

struct layout lay_out(const struct checkpoint *c, enum drm_ftt_format format, uint32_t positions);

/* programs.c */
enum program_id { EMBED, ROPE, ATTENTION, SILU, PROGRAMS };

void load_programs(int card, uint32_t handles[PROGRAMS]);

/* llama.c */
struct options {
	int card;
	enum drm_ftt_format format;
	uint32_t cores;			/* or zero for as many as are of use, up to eight */
	uint32_t positions;
};

struct llama {
	struct layout layout;
	struct tt_group group;
	struct tt_buffer dram, zeros, host_step, step, host_logits;
	uint32_t programs[PROGRAMS], list;
	float *logits;
};

extern const char *const format_names[DRM_FTT_FORMAT_BFP4 + 1];

void llama_open(struct llama *llama, const struct checkpoint *c, const struct options *options);
const float *llama_step(struct llama *llama, uint32_t token, uint32_t position);

/* upload.c */
void upload(const struct llama *llama);

/* forward.c */
uint32_t prepare_forward(const struct llama *llama);

#endif
