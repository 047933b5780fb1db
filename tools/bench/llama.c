// SPDX-License-Identifier: GPL-2.0-only
/* One token of tt-llama, on a synthetic model with its cache filled directly. */
#include "../examples/llama/llama.h"
#include "bench.h"

#define POSITION	128
#define CORES		32
/* A half and minus a half, in bf16. */
#define CACHE_PATTERN	0xbf003f00

/* All tensors start at the same random numbers, of which there are enough for the largest. */
static struct checkpoint synthetic_model(void)
{
	struct checkpoint c = {
		.path = "the synthetic model", .dim = 2048, .hidden = 5632, .layers = 2,
		.heads = 32, .kv_heads = 32, .head_size = 64, .vocabulary = 8192,
		.context = POSITION + 1,
	};
	size_t count = (size_t)c.layers * c.hidden * c.dim;
	float *values = allocate(count, sizeof(*values));

	for (size_t i = 0; i < count; i++)
		values[i] = ((float)random() / RAND_MAX - 0.5f) / 16;
	for (int i = 0; i < TENSORS; i++)
		c.tensor[i] = values;
	return c;
}

/* Everything but the embedding, of which a token needs one row, and the norms. */
static double weight_bytes(const struct checkpoint *c)
{
	return sizeof(uint16_t) * (double)c->dim *
	       (c->layers * (4 * c->dim + 3 * c->hidden) + c->vocabulary);
}

void bench_llama(void)
{
	struct checkpoint model = synthetic_model();
	struct reply start, before, after, stats;
	struct drm_ftt_op fill;
	struct llama llama;

	llama_open(&llama, &model, &(struct options){ .cores = CORES, .positions = model.context });
	fill = tt_op_fill(tt_at(&llama.dram, llama.layout.cache), CACHE_PATTERN,
			  llama.layout.cache_bytes);
	/* The first token also pays for zeroing the buffers in L1. */
	llama_step(&llama, TOKEN_BEGIN, 0);
	/* This is one submit, so it also shows how many MMIO writes make one. */
	start = ask("mmio");
	must(tt_execute(&llama.group, TT_ARRAY(&fill, 1)));
	before = ask("mmio");
	ask("stats-reset");
	llama_step(&llama, TOKEN_BEGIN, POSITION);
	stats = ask("stats");
	after = ask("mmio");

	figure("tt-llama: submits per token", (value(&after, "writes") - value(&before, "writes")) /
	       (value(&before, "writes") - value(&start, "writes")), "", "<=", 1, "counted", "");
	figure("tt-llama: MMIO reads per token", value(&after, "reads") - value(&before, "reads"),
	       "", "<=", 0, "counted", "");
	figure("tt-llama: a token on 32 cores, over streaming its weights",
	       100 / dram_percent(&stats, weight_bytes(&model)), "times", "<=", 1.5, "modelled", "");
}
