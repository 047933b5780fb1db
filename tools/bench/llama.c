// SPDX-License-Identifier: GPL-2.0-only
/* One token of tt-llama, on a synthetic model with its cache filled directly. */
#include "../examples/llama/llama.h"
#include "bench.h"

#define POSITION	128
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
static double weight_bytes(const struct checkpoint *c, enum drm_ftt_format format)
{
	return tt_tiled_bytes(format, c->dim,
			      c->layers * (4 * c->dim + 3 * c->hidden) + c->vocabulary);
}

struct token {
	struct reply stats;
	double submits, mmio_reads;
};

static struct token measure_token(const struct checkpoint *model, enum drm_ftt_format format,
				  uint32_t cores)
{
	struct reply start, before, after, stats;
	struct drm_ftt_op fill;
	struct llama llama;

	llama_open(&llama, model, &(struct options){ .format = format, .cores = cores,
						     .positions = model->context });
	fill = tt_op_fill(tt_at(&llama.dram, llama.layout.cache), CACHE_PATTERN,
			  llama.layout.cache_bytes);
	/* The first token also pays for zeroing the buffers in L1. */
	llama_step(&llama, TOKEN_BEGIN, 0);
	start_counting();
	/* This is one submit, so it also shows how many MMIO writes make one. */
	start = ask("mmio");
	must(tt_execute(&llama.group, TT_ARRAY(&fill, 1)));
	before = ask("mmio");
	start_counting();
	llama_step(&llama, TOKEN_BEGIN, POSITION);
	stats = ask("stats");
	after = ask("mmio");
	must(tt_group_destroy(&llama.group));
	return (struct token){
		stats,
		(value(&after, "writes") - value(&before, "writes")) /
		(value(&before, "writes") - value(&start, "writes")),
		value(&after, "reads") - value(&before, "reads"),
	};
}

static void report(const char *name, const struct reply *stats, double bytes)
{
	untargeted(name, microseconds(stats), "", "us, %.0f GB/s of weights",
		   bytes / microseconds(stats) / 1000);
}

void bench_llama(void)
{
	struct checkpoint model = synthetic_model();
	double bf16 = weight_bytes(&model, DRM_FTT_FORMAT_BF16);
	struct token token = measure_token(&model, DRM_FTT_FORMAT_BF16, 32);

	figure("Submits for a token", token.submits, "", "<=", 1, "counted", "");
	figure("MMIO reads for a token", token.mmio_reads, "", "<=", 0, "counted", "");
	report("A token, bf16, 32 cores", &token.stats, bf16);
	figure("That token over reading its weights once, at peak", 100 / dram_percent(&token.stats, bf16),
	       "times", "<=", 1.5, "modelled", "");
	token = measure_token(&model, DRM_FTT_FORMAT_BF16, 0);
	report("A token, bf16, on tt-llama's default cores", &token.stats, bf16);
	token = measure_token(&model, DRM_FTT_FORMAT_BFP8, 120);
	report("A token, Bfp8, 120 cores", &token.stats, weight_bytes(&model, DRM_FTT_FORMAT_BFP8));
}
