/* SPDX-License-Identifier: MIT */
/* How a ggml tensor's elements lie on the card, and how a view of them becomes an op's operand. */
#ifndef GGML_FTT_STORE_H
#define GGML_FTT_STORE_H

#include "base.h"

/* The format of a type that the card cannot hold as it is. */
#define NO_FORMAT	UINT32_MAX

/**
 * struct view - Some of the elements of a tensor, numbered as they lie in ggml's memory.
 * @offset: The first.
 * @size: How many there are along each dimension.
 * @stride: Elements for a step along each.
 */
struct view {
	int64_t offset;
	int64_t size[DRM_FTT_DIMS];
	int64_t stride[DRM_FTT_DIMS];
};

/**
 * struct store - Where those elements are.
 * @at: The first.
 * @block: Zero, or the block of scratch memory that @at is an offset into.
 * @format: An &enum drm_ftt_format.
 * @layout: An &enum drm_ftt_layout. With ROWS the elements lie as in ggml, and the rest is unused.
 * @columns: Otherwise they are cut into rows of this length,
 * @rows: and those into matrices of this many, each of which is padded to whole tiles.
 * @band_bytes: From one band, which is a row of tiles, to the next.
 */
struct store {
	struct drm_ftt_operand at;
	uint32_t block;
	uint32_t format;
	uint32_t layout;
	int64_t columns;
	int64_t rows;
	uint64_t band_bytes;
};

/* A tensor of an op, whose place is not final while @block is set. */
struct operand {
	struct drm_ftt_tensor tensor;
	uint32_t block;
};

uint32_t format_of(enum ggml_type type);
bool is_packed(uint32_t format);
uint64_t unit_bytes(uint32_t format, uint32_t layout);

bool view_of(struct view *view, const struct ggml_tensor *tensor);
struct view view_dense(const int64_t size[DRM_FTT_DIMS]);
struct view view_swap(struct view view, int first, int second);
bool view_is_dense(const struct view *view);

uint64_t store_init(struct store *store, uint32_t format, uint32_t layout, int64_t columns,
		    int64_t rows, int64_t matrices);
bool store_operand(const struct store *store, const struct view *view, bool written,
		   struct operand *operand);

#endif
