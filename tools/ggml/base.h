/* SPDX-License-Identifier: MIT */
/* What every file of the backend needs: ggml's private headers, libtt and small helpers. */
#ifndef GGML_FTT_BASE_H
#define GGML_FTT_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <ggml-backend-impl.h>
#include <ggml-impl.h>
#include <tt.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define SIDE			TT_TILE_SIDE
#define MIB			(1024.0 * 1024)

/**
 * struct settings - What the environment asks for.
 * @cores: GGML_FTT_CORES, or zero for as many as the model can use.
 * @int4: GGML_FTT_WEIGHTS is "int4".
 * @stats: GGML_FTT_STATS, a file that gets a line for each graph; or NULL.
 * @profile: GGML_FTT_PROFILE, a file that gets a line for each op; or NULL.
 */
struct settings {
	uint32_t cores;
	bool int4;
	FILE *stats;
	FILE *profile;
};

extern struct settings settings;

static inline int64_t tiles_along(int64_t elements)
{
	return (elements + SIDE - 1) / SIDE;
}

/* Like ggml itself, the backend ends the process if the heap is exhausted. */
static inline void *resize(void *memory, size_t count, size_t bytes)
{
	memory = reallocarray(memory, count ?: 1, bytes);
	GGML_ASSERT(memory);
	return memory;
}

static inline void *zeroed(size_t count, size_t bytes)
{
	return memset(resize(NULL, count, bytes), 0, count * bytes);
}

/* Makes room for one more element in an array that only ever grows this way. */
static inline void *grow(void *array, size_t count, size_t bytes)
{
	return count & (count - 1) ? array : resize(array, 2 * count, bytes);
}

#endif
