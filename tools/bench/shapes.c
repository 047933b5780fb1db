// SPDX-License-Identifier: GPL-2.0-only
/* Products of the shapes that language models use, or of any other, in users' units. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define BF16	DRM_FTT_FORMAT_BF16
#define BFP8	DRM_FTT_FORMAT_BFP8
#define BFP4	DRM_FTT_FORMAT_BFP4

static const char *const formats[] = { [BF16] = "bf16", [BFP8] = "Bfp8", [BFP4] = "Bfp4" };

static double weight_bytes(struct shape s)
{
	return tt_tiled_bytes(s.format, s.k, s.n);
}

static double gigabytes_per_second(const struct reply *stats, struct shape s)
{
	return weight_bytes(s) / microseconds(stats) / 1e3;
}

static double teraflops(const struct reply *stats, struct shape s)
{
	return 2.0 * s.m * s.k * s.n / microseconds(stats) / 1e6;
}

/* Up to a tile of rows is bound by reading the weights, and more should be bound by arithmetic. */
static void report(struct shape s, const char *reference)
{
	struct reply stats = measure_products(s, 1);
	char name[64];

	snprintf(name, sizeof(name), "%u x %u x %u, %s, %u cores", s.m, s.k, s.n, formats[s.format],
		 s.width * s.height);
	if (s.m <= TT_TILE_SIDE)
		untargeted(name, microseconds(&stats), reference, "us, %.0f GB/s (%.0f%% of peak)",
			   gigabytes_per_second(&stats, s), dram_percent(&stats, weight_bytes(s)));
	else
		untargeted(name, microseconds(&stats), reference, "us, %.0f TFLOPS (%.0f%% busy)",
			   teraflops(&stats, s), busy_percent(&stats, s));
}

void bench_shapes(void)
{
	static const struct {
		struct shape shape;
		const char *reference;
	} typical[] = {
		{ { 1, 576, 1536, BF16, 12, 10 }, "" },
		{ { 1, 2048, 2048, BF16, 12, 10 }, "blackhole-py: 27.2 us" },
		{ { 1, 2048, 16384, BF16, 12, 10 }, "blackhole-py: 143.5 us" },
		{ { 1, 4096, 14336, BF16, 12, 10 }, "" },
		{ { 1, 4096, 14336, BFP8, 12, 10 }, "" },
		{ { 1, 4096, 14336, BFP4, 12, 10 }, "" },
		{ { 1, 4096, 14336, BF16, 8, 4 }, "" },
		{ { 1, 4096, 14336, BFP8, 8, 4 }, "" },
		{ { 1, 4096, 14336, BFP4, 8, 4 }, "" },
		{ { 32, 4096, 14336, BFP8, 12, 10 }, "" },
		{ { 128, 2048, 2048, BF16, 12, 10 }, "" },
		{ { 128, 4096, 14336, BFP8, 12, 10 }, "" },
		{ { 512, 2048, 2048, BF16, 12, 10 }, "" },
		{ { 2048, 2048, 2048, BF16, 12, 10 }, "tt-metal: 144 TFLOPS, 4160^3 on 130 cores" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(typical); i++)
		report(typical[i].shape, typical[i].reference);
}

static uint32_t number(const char *word)
{
	char *end;
	unsigned long result = strtoul(word, &end, 10);

	if (*end || !result || result > INT32_MAX)
		errx(2, "\"%s\" is not a size", word);
	return result;
}

static enum drm_ftt_format format_named(const char *word)
{
	for (size_t format = 0; format < ARRAY_SIZE(formats); format++)
		if (formats[format] && !strcasecmp(word, formats[format]))
			return format;
	errx(2, "the weights are bf16, bfp8 or bfp4, not \"%s\"", word);
}

/* For tuning: any shape on any group. */
void bench_shape(int count, char **words)
{
	struct shape s = {
		number(words[0]), number(words[1]), number(words[2]),
		count > 5 ? format_named(words[5]) : BF16, number(words[3]), number(words[4]),
	};
	struct reply stats = measure_products(s, 1);

	printf("%.0f clocks, %.1f us, %.1f TFLOPS, matrix units %.1f%% busy (modelled)\n",
	       value(&stats, "clocks"), microseconds(&stats), teraflops(&stats, s),
	       busy_percent(&stats, s));
	printf("weights at %.0f GB/s, %.1f%% of peak; all DRAM reads are %.2f times the weights\n",
	       gigabytes_per_second(&stats, s), dram_percent(&stats, weight_bytes(s)),
	       value(&stats, "dram_read_bytes") / weight_bytes(s));
}
