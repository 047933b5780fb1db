// SPDX-License-Identifier: GPL-2.0-only
/* The MMIO for one token of tt-llama, on a synthetic model with its cache filled directly. */
#include "../examples/llama/llama.h"
#include "bench.h"

#define POSITION	128
/* A half and minus a half, in bf16. */
#define CACHE_PATTERN	0xbf003f00

/* All tensors start at the same random numbers, of which there are enough for the largest. */
static struct checkpoint synthetic_model(void)
{
	struct checkpoint c = {
		.path = "the synthetic model", .dim = 512, .hidden = 1408, .layers = 2,
		.heads = 8, .kv_heads = 8, .head_size = 64, .vocabulary = 2048,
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

void bench_llama(void)
{
	struct checkpoint model = synthetic_model();
	struct reply start, before, after;
	const uint32_t token = TOKEN_BEGIN;
	struct drm_ftt_op fill;
	struct llama llama;

	llama_open(&llama, &model, &(struct options){ .format = BFP8, .cores = 32,
						      .positions = model.context, .batch = 1 });
	fill = tt_op_fill(tt_at(&llama.dram, llama.layout.cache), CACHE_PATTERN,
			  llama.layout.cache_bytes);
	llama_step(&llama, &token, 1, 0);
	start_counting();
	/* This is one submit, so it also shows how many MMIO writes make one. */
	start = ask("mmio");
	must(tt_execute(&llama.group, TT_ARRAY(&fill, 1)));
	before = ask("mmio");
	llama_step(&llama, &token, 1, POSITION);
	after = ask("mmio");
	must(tt_group_destroy(&llama.group));
	figure("Submits for a token of tt-llama",
	       (value(&after, "writes") - value(&before, "writes")) /
	       (value(&before, "writes") - value(&start, "writes")), "", "<=", 1, "counted", "");
	figure("MMIO reads for that token", value(&after, "reads") - value(&before, "reads"), "",
	       "<=", 0, "counted", "");
}
