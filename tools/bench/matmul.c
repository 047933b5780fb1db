// SPDX-License-Identifier: GPL-2.0-only
/* Matrix products from interleaved DRAM to interleaved DRAM, on random data. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench.h"

/* A matrix repeats this many random tiles. */
#define RANDOM_TILES	256
#define TILE_VALUES	(TT_TILE_SIDE * TT_TILE_SIDE)

/* Cores meet at DRAM differently each time, so one op alone varies by about 1%. */
#define FURTHER_OPS	8

struct matmul {
	struct tt_group group;
	struct tt_buffer out, a, b;
	uint32_t list;
};

static struct tt_buffer random_matrix(const struct tt_group *group, enum drm_ftt_format format,
				      uint32_t rows, uint32_t columns)
{
	static float values[RANDOM_TILES * TILE_VALUES];
	uint64_t bytes = tt_tiled_bytes(format, rows, columns);
	struct tt_buffer dram = buffer_of(bytes, DRM_FTT_PLACE_INTERLEAVED);
	struct tt_buffer host = buffer_of(tt_tiled_bytes(format, RANDOM_TILES * TT_TILE_SIDE,
							 TT_TILE_SIDE), DRM_FTT_PLACE_HOST);

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		values[i] = 2.0f * random() / RAND_MAX - 1;
	must(tt_tilize(host.data, format, values, RANDOM_TILES * TT_TILE_SIDE, TT_TILE_SIDE,
		       TT_TILE_SIDE));
	for (uint64_t at = 0; at < bytes; at += host.size) {
		struct drm_ftt_op op = tt_op_copy(tt_at(&dram, at), tt_at(&host, 0),
						  MIN(host.size, bytes - at));

		must(tt_execute(group, TT_ARRAY(&op, 1)));
	}
	must(tt_buffer_close(card, &host));
	return dram;
}

static struct matmul prepare(struct shape s, uint32_t times)
{
	struct matmul job = { .group = group_of(s.width, s.height) };
	struct drm_ftt_op ops[times];

	/* The result's buffer is written too, so that no zeroing of it is left for the job. */
	job.out = random_matrix(&job.group, DRM_FTT_FORMAT_BF16, s.m, s.n);
	job.a = random_matrix(&job.group, DRM_FTT_FORMAT_BF16, s.m, s.k);
	job.b = random_matrix(&job.group, s.format, s.k, s.n);
	for (uint32_t i = 0; i < times; i++)
		ops[i] = tt_op_matmul(tt_at(&job.out, 0), tt_at(&job.a, 0), tt_at(&job.b, 0), s.m, s.k,
				      s.n, s.format);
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

/* The counts for a job that does the product @times over. */
struct reply measure_products(struct shape shape, uint32_t times)
{
	return finish(prepare(shape, times));
}

static struct shape cube(uint32_t side, uint32_t width, uint32_t height)
{
	return (struct shape){ side, side, side, DRM_FTT_FORMAT_BF16, width, height };
}

double busy_percent(const struct reply *stats, struct shape shape)
{
	return 100 * value(stats, "matrix_busy") / (shape.width * shape.height) /
	       value(stats, "clocks");
}

/* What each further product adds to a list, given the counts for a list of one. */
static double one_more(const struct reply *one, struct shape shape)
{
	struct reply many = measure_products(shape, 1 + FURTHER_OPS);

	return (value(&many, "clocks") - value(one, "clocks")) / FURTHER_OPS;
}

void bench_matmul(void)
{
	const struct shape alone = cube(512, 1, 1), shared = cube(512, 4, 2), large = cube(2048, 8, 8);
	const struct shape row = { 1, 4096, 4096, DRM_FTT_FORMAT_BF16, 8, 4 };
	double weights = tt_tiled_bytes(row.format, row.k, row.n);
	struct reply one = measure_products(alone, 1), stats;

	figure("Matrix unit busy, 512^3 on one core", busy_percent(&one, alone), "%", ">=", 85,
	       "modelled", "Foundry: 38.5%");
	stats = measure_products(large, 1);
	figure("Matrix units busy, 2048^3 on 64 cores", busy_percent(&stats, large), "%", ">=", 85,
	       "modelled", "tt-metal: 90 to 95%, larger products");
	stats = measure_products(shared, 1);
	figure("512^3 on 8 cores over one, as an op in a list",
	       one_more(&one, alone) / one_more(&stats, shared), "times", ">=", 7, "modelled",
	       "Foundry: 2.07");
	untargeted("The same, as a job of its own", value(&one, "clocks") / value(&stats, "clocks"), "",
		   "times");
	stats = measure_products(row, 1);
	figure("1 x 4096 x 4096 on 32 cores, of peak DRAM bandwidth", dram_percent(&stats, weights),
	       "%", ">=", 80, "modelled", "");
	figure("Its DRAM reads over the size of its weights", value(&stats, "dram_read_bytes") / weights,
	       "times", "<=", 1.02, "counted", "");
}

/* On any chip library: the CPU time that it takes over the job, which load does not inflate. */
void bench_seconds(void)
{
	struct matmul job = prepare(cube(512, 1, 1), 1);
	struct reply before = ask("cpu"), after;

	run_list(&job.group, job.list);
	after = ask("cpu");
	printf("%f\n", (value(&after, "microseconds") - value(&before, "microseconds")) / 1e6);
}
