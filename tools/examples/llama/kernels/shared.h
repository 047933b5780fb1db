/* SPDX-License-Identifier: GPL-2.0-only */
/* What the host and the kernels agree on: arguments, circular buffers and where a row lies. */
#ifndef LLAMA_SHARED_H
#define LLAMA_SHARED_H

#include <stdint.h>

#define TILE_SIDE	32
#define TILE_BYTES	2048
#define FACE_SIDE	16
#define FACE_BYTES	512
#define FACE_ROW_BYTES	32

/* Reads from DRAM keep their address modulo this. */
#define READ_ALIGNMENT	64

/* Half of Dst holds four tiles: a head's output, or the scores of 128 positions. */
#define MAX_HEAD_TILES	4
#define SPAN_TILES	4

/* Heads that share keys are attended together as a bundle, one to a row of the vector unit. */
#define MAX_BUNDLE	4

/* The angles of a position lie in every other row, so that each can be read into row 0. */
#define ROWS_PER_ANGLE	(READ_ALIGNMENT / FACE_ROW_BYTES)

/* All that changes from one token to the next. Every core has a copy in L1. */
struct step {
	uint32_t token;
	uint32_t position;
};

enum embed_arg {
	EMBED_STEP, EMBED_TABLE, EMBED_OUT, EMBED_TILES, EMBED_TOKENS, EMBED_POSITIONS, EMBED_ARGS
};

/* How embed fails, before anything has used the step as an index. */
enum { BAD_TOKEN = 1, BAD_POSITION };

/* Programs made with pairs.h start with these. */
enum pairs_arg { PAIRS_COUNT, PAIRS_ZEROS, PAIRS_IN, PAIRS_OUT, PAIRS_ARGS };
enum pairs_cb { CB_PAIRS, CB_RESULTS, PAIRS_CBS };

/* Pairs that travel together; their circular buffers hold two such batches. */
#define PAIRS_BATCH	4

/* The cache: for each KV head, a matrix of a row for each position. These two take it alike. */
enum cache_arg {
	CACHE_STEP, CACHE_KEYS, CACHE_VALUES, CACHE_HEAD_BYTES, CACHE_HEAD_TILES, CACHE_KV_HEADS,
	CACHE_HEADS, CACHE_BUNDLE, CACHE_ARGS
};

enum rope_arg { ROPE_ANGLES = PAIRS_ARGS, ROPE_CACHE, ROPE_ARGS = ROPE_CACHE + CACHE_ARGS };

enum attention_arg { ATTENTION_QUERIES = CACHE_ARGS, ATTENTION_OUT, ATTENTION_SCALE, ATTENTION_ARGS };
enum attention_cb { CB_QUERIES, CB_KEYS, CB_VALUES, CB_SHARES, CB_OUTPUTS, ATTENTION_CBS };

/* Where 16 columns of a row start in a bf16 matrix that is @width tiles wide; @side is 0 or 1. */
static inline uint64_t row_offset(uint32_t row, uint32_t tile, uint32_t side, uint32_t width)
{
	uint32_t face = row % TILE_SIDE / FACE_SIDE * 2 + side;

	return (uint64_t)(row / TILE_SIDE * width + tile) * TILE_BYTES + face * FACE_BYTES +
	       row % FACE_SIDE * FACE_ROW_BYTES;
}

#endif
