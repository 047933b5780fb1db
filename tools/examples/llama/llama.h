/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of tt-llama. Whatever fails ends the process with a message. */
#ifndef LLAMA_H
#define LLAMA_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <tt.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define TILE_SIDE	TT_TILE_SIDE
#define MIB		1048576.0
#define EXIT_USAGE	2

/* A longer prompt is cut into batches, since its mask would grow with its square. */
#define MAX_BATCH	4096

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

enum { M_EMBEDDING, M_FINAL_NORM, M_CLASSIFIER, MODEL_MATRICES };
enum { M_ATTENTION_NORM, M_QKV, M_OUT, M_FFN_NORM, M_GATE_UP, M_DOWN, LAYER_MATRICES };

/* Where everything lies in the one DRAM buffer. */
struct layout {
	const struct checkpoint *model;
	uint32_t positions;
	uint32_t head_width;		/* in whole tiles */
	struct matrix *matrix;		/* the model's, then each layer's */
	uint32_t matrices;
	uint64_t cache, cache_bytes;	/* for each layer, a matrix of keys and one of values */
	uint64_t step, mask, cos, sin;
	uint64_t x, normed, qkv, rotated, attended, gate_up, gated, last;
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

/* What the host tells a list, beside the mask. */
struct step {
	float frequencies[2 * DRM_FTT_MAX_HEAD];	/* two rows of a head's size, for ANGLES */
	int32_t last_row;
	int32_t rows[];					/* the tokens, and then their positions */
};

static inline uint64_t step_bytes(uint32_t tokens)
{
	return offsetof(struct step, rows[2 * tokens]);
}

struct options {
	int card;
	enum drm_ftt_format format;
	uint32_t cores;			/* or zero for as many as are of use */
	uint32_t positions;
	uint32_t batch;			/* the most tokens in a step */
};

struct layout lay_out(const struct checkpoint *c, const struct options *options);

/* llama.c */
struct llama {
	struct layout layout;
	struct tt_group group;
	struct tt_buffer dram, step, mask, logits;
	uint32_t one_token;		/* the list for that */
};

extern const char *const format_names[DRM_FTT_FORMAT_BFP4 + 1];

void llama_open(struct llama *llama, const struct checkpoint *c, const struct options *options);
const float *llama_step(struct llama *llama, const uint32_t *tokens, uint32_t count,
			uint32_t position);

/* upload.c */
void upload(const struct llama *llama);

/* forward.c */
uint32_t prepare_forward(const struct llama *llama, uint32_t rows, uint32_t keys);

#endif
