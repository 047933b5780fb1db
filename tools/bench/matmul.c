// SPDX-License-Identifier: GPL-2.0-only
/* Matrix products from interleaved DRAM to interleaved DRAM, on random bf16 data. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

/* Values from 1/2 to 2 of either sign: the sign, the lowest bit of the exponent, the fraction. */
#define BF16_HALF	0x3f00
#define BF16_RANDOM	0x80ff

/* Cores meet at DRAM differently each time, so one op alone varies by about 1%. */
#define FURTHER_OPS	8

struct matmul {
	struct tt_group group;
	struct tt_buffer out, a, b;
	uint32_t list;
};

static struct tt_buffer random_matrix(const struct tt_group *group, uint32_t rows, uint32_t columns)
{
	uint64_t bytes = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, rows, columns);
	struct tt_buffer host = buffer_of(bytes, DRM_FTT_PLACE_HOST);
	struct tt_buffer dram = buffer_of(bytes, DRM_FTT_PLACE_INTERLEAVED);
	struct drm_ftt_op op = tt_op_copy(tt_at(&dram, 0), tt_at(&host, 0), bytes);
	uint16_t *values = host.data;

	for (uint64_t i = 0; i < bytes / sizeof(*values); i++)
		values[i] = BF16_HALF | (random() & BF16_RANDOM);
	must(tt_execute(group, TT_ARRAY(&op, 1)));
	must(tt_buffer_close(card, &host));
	return dram;
}

static struct matmul prepare(uint32_t m, uint32_t k, uint32_t n, uint32_t width, uint32_t height,
			     uint32_t times)
{
	struct matmul job = { .group = group_of(width, height) };
	struct drm_ftt_op ops[times];

	job.out = random_matrix(&job.group, m, n);
	job.a = random_matrix(&job.group, m, k);
	job.b = random_matrix(&job.group, k, n);
	for (uint32_t i = 0; i < times; i++)
		ops[i] = tt_op_matmul(tt_at(&job.out, 0), tt_at(&job.a, 0), tt_at(&job.b, 0), m, k, n,
				      DRM_FTT_FORMAT_BF16);
	job.list = list_of(&job.group, ops, times);
	return job;
}

static struct reply finish(struct matmul job)
{
	struct reply stats = measure(&job.group, job.list);

	must(tt_destroy(card, job.list));
	must(tt_buffer_close(card, &job.out));
	must(tt_buffer_close(card, &job.a));
	must(tt_buffer_close(card, &job.b));
	must(tt_group_destroy(&job.group));
	return stats;
}

static struct reply stats_of(uint32_t m, uint32_t k, uint32_t n, uint32_t width, uint32_t height,
			     uint32_t times)
{
	return finish(prepare(m, k, n, width, height, times));
}

/* The clocks of a 512^3 product's second submit. */
static double resubmitted(uint32_t width, uint32_t height)
{
	struct matmul job = prepare(512, 512, 512, width, height, 1);
	struct reply stats;

	run_list(&job.group, job.list);
	stats = finish(job);
	return value(&stats, "clocks");
}

static double busy_percent(const struct reply *stats, uint32_t cores)
{
	return 100 * value(stats, "matrix_busy") / cores / value(stats, "clocks");
}

double dram_percent(const struct reply *stats, double bytes)
{
	return 100 * bytes / value(stats, "clocks") /
	       (value(stats, "dram_millibytes_per_clock") / 1000);
}

/* What each further 512^3 product adds to a list, given the counts for a list of one. */
static double one_more(const struct reply *one, uint32_t width, uint32_t height)
{
	struct reply many = stats_of(512, 512, 512, width, height, 1 + FURTHER_OPS);

	return (value(&many, "clocks") - value(one, "clocks")) / FURTHER_OPS;
}

void bench_matmul(void)
{
	double weights = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, 4096, 4096);
	struct reply one = stats_of(512, 512, 512, 1, 1, 1), stats;

	figure("Matrix unit busy, 512^3 on one core", busy_percent(&one, 1), "%", ">=", 85, "modelled",
	       "tt-metal: 80%; Foundry: 38.5%");
	stats = stats_of(512, 512, 512, 4, 2, 1);
	figure("512^3 on 8 cores over one, as an op in a list", one_more(&one, 1, 1) /
	       one_more(&stats, 4, 2), "times", ">=", 7, "modelled", "Foundry: 2.07");
	printf("  as a job of its own, with its trips over PCIe: %.2f times, or %.2f when resubmitted\n",
	       value(&one, "clocks") / value(&stats, "clocks"), resubmitted(1, 1) / resubmitted(4, 2));
	stats = stats_of(1, 4096, 4096, 8, 4, 1);
	figure("1 x 4096 x 4096 on 32 cores, of peak DRAM bandwidth", dram_percent(&stats, weights),
	       "%", ">=", 80, "modelled", "");
	figure("The same: all DRAM reads over the weights", value(&stats, "dram_read_bytes") / weights,
	       "times", "<=", 1.02, "counted", "");
	stats = stats_of(2048, 2048, 2048, 8, 8, 1);
	figure("Matrix units busy, 2048^3 on 64 cores", busy_percent(&stats, 64), "%", ">=", 85,
	       "modelled", "tt-metal: 80%");
}

/* On any chip library: how long the host takes over the job. */
void bench_seconds(void)
{
	struct matmul job = prepare(512, 512, 512, 1, 1, 1);
	double start = seconds();

	run_list(&job.group, job.list);
	printf("%f\n", seconds() - start);
}

/* For tuning: any shape on any group. */
void bench_shape(char **words)
{
	uint32_t n[5];
	struct reply stats;

	for (size_t i = 0; i < ARRAY_SIZE(n); i++)
		n[i] = strtoul(words[i], NULL, 10);
	stats = stats_of(n[0], n[1], n[2], n[3], n[4], 1);
	printf("%.0f clocks, matrix units %.1f%% busy, DRAM reads at %.1f%% of peak (modelled)\n",
	       value(&stats, "clocks"), busy_percent(&stats, n[3] * n[4]),
	       dram_percent(&stats, value(&stats, "dram_read_bytes")));
}
