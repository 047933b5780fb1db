// SPDX-License-Identifier: GPL-2.0-only
/* Products of the shapes that language models use, or of any other, in users' units. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

static const char *const formats[] = {
	[BF16] = "bf16", [BFP8] = "Bfp8", [BFP4] = "Bfp4", [INT4] = "int4",
};

static double gigabytes_per_second(const struct product *p)
{
	return size_of_weights(p->shape) / p->clocks * CLOCKS_PER_MICROSECOND / 1e3;
}

/* Up to a tile of rows is bound by reading the weights, and more also by arithmetic. */
static void report(struct shape s, const char *reference)
{
	struct product p = measure_product(s);
	double time = p.clocks / CLOCKS_PER_MICROSECOND;
	char name[64];

	snprintf(name, sizeof(name), "%u x %u x %u, %s%s", s.m, s.k, s.n, formats[s.format],
		 s.by_rows ? ", not transposed" : "");
	if (s.m <= TT_TILE_SIDE)
		untargeted(name, time, reference, "us, %.0f GB/s (%.0f%% of peak)",
			   gigabytes_per_second(&p), peak_percent(&p));
	else
		untargeted(name, time, reference, "us, %.0f GB/s, %.0f TFLOPS",
			   gigabytes_per_second(&p),
			   teraflops(&p));
}

void bench_shapes(void)
{
	static const struct {
		uint32_t m, k, n;
		enum drm_ftt_format format;
		bool by_rows;
		const char *reference;
	} typical[] = {
		{ 1, 576, 1536, BF16, false, "" },
		{ 1, 2048, 2048, BF16, false, "blackhole-py: 27.2 us" },
		{ 1, 2048, 16384, BF16, false, "blackhole-py: 143.5 us" },
		{ 1, 2048, 2048, BFP8, false, "" },
		{ 1, 4096, 1024, BFP8, false, "" },
		{ 1, 4096, 4096, BFP8, false, "" },
		{ 1, 4096, 4096, BFP8, true, "" },
		{ 1, 14336, 4096, BFP8, false, "" },
		{ 32, 4096, 14336, BFP8, false, "" },
		{ 128, 2048, 2048, BF16, false, "" },
		{ 128, 4096, 14336, BFP8, false, "" },
		{ 512, 2048, 2048, BF16, false, "" },
		{ 512, 4096, 4096, BFP8, false, "" },
	};

	for (const typeof(*typical) *t = typical; t < typical + ARRAY_SIZE(typical); t++)
		report((struct shape){ t->m, t->k, t->n, t->format, 12, 10, t->by_rows },
		       t->reference);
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
	errx(2, "the weights are bf16, bfp8, bfp4 or int4, not \"%s\"", word);
}

/* For tuning: any shape on any group. */
void bench_shape(int count, char **words)
{
	struct shape s = {
		number(words[0]), number(words[1]), number(words[2]),
		count > 5 ? format_named(words[5]) : BF16, number(words[3]), number(words[4]),
		false,
	};
	struct product p = measure_product(s);

	printf("%.0f clocks, %.1f us, %.1f TFLOPS, matrix units %.1f%% busy (modelled)\n", p.clocks,
	       p.clocks / CLOCKS_PER_MICROSECOND, teraflops(&p), busy_percent(&p));
	printf("weights at %.0f GB/s, %.1f%% of peak; all DRAM reads are %.2f times the weights\n",
	       gigabytes_per_second(&p), peak_percent(&p),
	       value(&p.stats, "dram_read_bytes") / size_of_weights(s));
	printf("simulated in %.3f s\n", value(&p.stats, "cpu_microseconds") / 1e6);
}
