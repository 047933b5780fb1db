// SPDX-License-Identifier: GPL-2.0-only
/* What a layer spends on its cache, and a token on getting into the card and out of it. */
#include <stdio.h>
#include <string.h>

#include "bench.h"

#define BF16		DRM_FTT_FORMAT_BF16
#define F16		DRM_FTT_FORMAT_F16
#define F32		DRM_FTT_FORMAT_F32
#define TILES		DRM_FTT_LAYOUT_TILES
#define ROWS		DRM_FTT_LAYOUT_ROWS
#define F16_HIDDEN	0xfc00
/* llama.cpp gives attention whole multiples of this many keys, and masks the rest. */
#define KEY_PADDING	256
#define MOST_BUFFERS	8

struct heads {
	const char *model;
	uint32_t size, count, kv_count;
};

static const struct heads llama_8b = { "8B", 128, 32, 8 }, llama_1b = { "1B", 64, 32, 8 };

static struct tt_group group;
static struct tt_buffer buffers[MOST_BUFFERS];
static uint32_t nr_buffers;

/* Tiles lie in DRAM, and rows in host memory. Both start as zeros. */
static struct drm_ftt_tensor new_matrices(enum drm_ftt_format format, enum drm_ftt_layout layout,
					  uint32_t columns, uint32_t rows, uint32_t sequences)
{
	const uint32_t size[] = { columns, rows, 1, sequences };
	struct drm_ftt_tensor tensor;

	buffers[nr_buffers] = buffer_of(tt_tensor_init(&tensor, format, layout, ARRAY_SIZE(size), size),
					layout == ROWS ? DRM_FTT_PLACE_HOST : DRM_FTT_PLACE_INTERLEAVED);
	tensor.at = tt_at(&buffers[nr_buffers++], 0);
	return tensor;
}

static void *newest_data(void)
{
	return buffers[nr_buffers - 1].data;
}

/* Each head is a range of a matrix's columns. */
static struct drm_ftt_tensor new_heads(uint32_t size, uint32_t heads, uint32_t rows,
				       uint32_t sequences)
{
	struct drm_ftt_tensor tensor = new_matrices(BF16, TILES, size * heads, rows, sequences);

	tensor.size[0] = size;
	tensor.size[2] = heads;
	tensor.stride[2] = tt_tiled_bytes(BF16, 1, size);
	return tensor;
}

/* Reports an op's time in a list, without the job's way over PCIe, and frees every buffer. */
static void report(const char *name, struct drm_ftt_op op)
{
	struct tt_buffer times = buffer_of(sizeof(uint64_t), DRM_FTT_PLACE_HOST);
	uint32_t list;

	must(tt_list_create_timed(&group, TT_ARRAY(&op, 1), tt_at(&times, 0), &list));
	measure(&group, list);
	untargeted(name, (double)*(uint64_t *)times.data / CLOCKS_PER_MICROSECOND, "", "us");
	must(tt_destroy(card, list));
	must(tt_buffer_close(card, &times));
	while (nr_buffers)
		must(tt_buffer_close(card, &buffers[--nr_buffers]));
}

/*
 * Each of @sequences has @queries, the last of which is at @position. They have a cache each, or
 * with @unified one stretch each of a single cache.
 */
static void bench_heads(const char *what, const struct heads *heads, uint32_t queries,
			uint32_t position, uint32_t sequences, bool unified)
{
	const uint32_t caches = unified ? 1 : sequences, sharing = sequences / caches;
	const uint32_t rows = queries * sharing;
	const uint32_t keys = (position * sharing + KEY_PADDING - 1) / KEY_PADDING * KEY_PADDING;
	struct drm_ftt_tensor mask[] = {
		new_matrices(F16, TILES, keys, rows, caches), new_matrices(F16, ROWS, keys, rows, caches),
	};
	struct drm_ftt_op op = tt_op_tensors(DRM_FTT_OP_CONVERT, TT_ARRAY(mask, ARRAY_SIZE(mask)));
	uint16_t *bias = newest_data();
	const struct drm_ftt_tensor tensors[] = {
		new_heads(heads->size, heads->count, rows, caches),
		new_heads(heads->size, heads->count, rows, caches),
		new_heads(heads->size, heads->kv_count, keys, caches),
		new_heads(heads->size, heads->kv_count, keys, caches),
		mask[0],
	};
	const float scale = 0.1f;
	char name[80];

	for (uint32_t row = 0; row < rows * caches; row++) {
		uint32_t first = row % rows / queries * position;
		uint32_t last = first + position - queries + row % queries;

		for (uint32_t key = 0; key < keys; key++)
			*bias++ = key < first || key > last ? F16_HIDDEN : 0;
	}
	must(tt_execute(&group, TT_ARRAY(&op, 1)));
	op = tt_op_tensors(DRM_FTT_OP_ATTENTION, TT_ARRAY(tensors, ARRAY_SIZE(tensors)));
	op.params = tt_array(&scale, 1, sizeof(scale));
	snprintf(name, sizeof(name), "Attention, %s, %s", heads->model, what);
	report(name, op);
}

/* Consecutive rows of the 8B's keys go to the cache, or come from it. */
static void bench_indexed(const char *name, enum drm_ftt_op_type type, uint32_t rows)
{
	enum { COLUMNS = 1024, CELLS = 1024, FIRST = 101 };
	const uint32_t order = DRM_FTT_ORDER_ANY;
	struct drm_ftt_tensor tensors[3];
	struct drm_ftt_op op = tt_op_tensors(type, TT_ARRAY(tensors, ARRAY_SIZE(tensors)));
	int64_t *index;

	tensors[type == DRM_FTT_OP_GATHER] = new_matrices(BF16, TILES, COLUMNS, CELLS, 1);
	tensors[type != DRM_FTT_OP_GATHER] = new_matrices(BF16, TILES, COLUMNS, rows, 1);
	tensors[2] = new_matrices(DRM_FTT_FORMAT_I64, ROWS, rows, 1, 1);
	index = newest_data();
	for (uint32_t row = 0; row < rows; row++)
		index[row] = FIRST + row;
	/* Every layer reads the indices, so they are copied to the card first. */
	buffers[nr_buffers] = buffer_of(rows * sizeof(*index), DRM_FTT_PLACE_INTERLEAVED);
	must(tt_execute(&group, TT_ARRAY(((struct drm_ftt_op[]){
		tt_op_copy(tt_at(&buffers[nr_buffers], 0), tensors[2].at, rows * sizeof(*index)) }), 1)));
	tensors[2].at = tt_at(&buffers[nr_buffers++], 0);
	op.params = TT_ARRAY(&order, type == DRM_FTT_OP_SCATTER);
	report(name, op);
}

static void bench_convert(const char *name, enum drm_ftt_format format, enum drm_ftt_layout to,
			  uint32_t columns, uint32_t rows)
{
	const struct drm_ftt_tensor tensors[] = {
		new_matrices(format, to, columns, rows, 1),
		new_matrices(format, to == ROWS ? TILES : ROWS, columns, rows, 1),
	};

	report(name, tt_op_tensors(DRM_FTT_OP_CONVERT, TT_ARRAY(tensors, ARRAY_SIZE(tensors))));
}

void bench_attention(void)
{
	group = group_of(12, 10);
	bench_heads("a token at position 128", &llama_1b, 1, 128, 1, false);
	bench_heads("a token at position 128", &llama_8b, 1, 128, 1, false);
	bench_heads("a token at position 4,096", &llama_8b, 1, 4096, 1, false);
	bench_heads("32 sequences at 128, a cache each", &llama_8b, 1, 128, 32, false);
	bench_heads("32 sequences at 128, one cache", &llama_8b, 1, 128, 32, true);
	bench_heads("a prompt of 128", &llama_8b, 128, 128, 1, false);
	bench_heads("a prompt of 512", &llama_8b, 512, 512, 1, false);
}

void bench_rows(void)
{
	group = group_of(12, 10);
	bench_indexed("SCATTER of 1 x 1024 into a cache", DRM_FTT_OP_SCATTER, 1);
	bench_indexed("SCATTER of 512 x 1024 into a cache", DRM_FTT_OP_SCATTER, 512);
	bench_indexed("GATHER of 1 x 1024 from a cache", DRM_FTT_OP_GATHER, 1);
	bench_indexed("GATHER of 512 x 1024 from a cache", DRM_FTT_OP_GATHER, 512);
	bench_convert("An embedding from the host, 1 x 4096 f32", F32, TILES, 4096, 1);
	bench_convert("Embeddings from the host, 128 x 4096 f32", F32, TILES, 4096, 128);
	bench_convert("A mask from the host, 1 x 4096 f16", F16, TILES, 4096, 1);
	bench_convert("A mask from the host, 512 x 512 f16", F16, TILES, 512, 512);
	bench_convert("Logits to the host, 1 x 128,256 f32", F32, ROWS, 128256, 1);
}
