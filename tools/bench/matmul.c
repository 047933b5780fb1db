// SPDX-License-Identifier: GPL-2.0-only
/* Matrix products from interleaved DRAM to interleaved DRAM, on random data. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench.h"

/* A matrix repeats this many random tiles. */
#define RANDOM_TILES	256
#define TILE_VALUES	(TT_TILE_SIDE * TT_TILE_SIDE)

struct matmul {
	struct tt_group group;
	struct tt_buffer out, a, b, times;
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

static struct drm_ftt_tensor tiles_of(const struct tt_buffer *buffer, enum drm_ftt_format format,
				      uint32_t rows, uint32_t columns)
{
	struct drm_ftt_tensor tensor;

	tt_tensor_init(&tensor, format, DRM_FTT_LAYOUT_TILES, 2, (uint32_t[]){ columns, rows });
	tensor.at = tt_at(buffer, 0);
	return tensor;
}

static struct matmul prepare(struct shape s)
{
	struct matmul job = { .group = group_of(s.width, s.height) };
	struct drm_ftt_tensor tensors[3];
	struct drm_ftt_op op = tt_op_tensors(DRM_FTT_OP_MATMUL,
					     TT_ARRAY(tensors, ARRAY_SIZE(tensors)));

	/* The result's buffer is written too, so that no zeroing of it is left for the job. */
	job.out = random_matrix(&job.group, BF16, s.m, s.n);
	job.a = random_matrix(&job.group, BF16, s.m, s.k);
	job.b = random_matrix(&job.group, s.format, s.k, s.n);
	job.times = buffer_of(sizeof(uint64_t), DRM_FTT_PLACE_HOST);
	tensors[0] = tiles_of(&job.out, BF16, s.m, s.n);
	tensors[1] = tiles_of(&job.a, BF16, s.m, s.k);
	tensors[2] = tiles_of(&job.b, s.format, s.k, s.n);
	if (!s.by_rows) {
		if (s.format != INT4)
			tensors[2].layout = DRM_FTT_LAYOUT_TRANSPOSED_TILES;
		tensors[2].stride[0] = tt_tiled_bytes(s.format, 1, s.k);
		tensors[2].stride[1] = tt_tiled_bytes(s.format, 1, 1);
	}
	must(tt_list_create_timed(&job.group, TT_ARRAY(&op, 1), tt_at(&job.times, 0), &job.list));
	return job;
}

struct product measure_product(struct shape shape)
{
	struct matmul job = prepare(shape);
	struct product product = { .shape = shape, .stats = measure(&job.group, job.list) };

	product.clocks = *(uint64_t *)job.times.data;
	must(tt_destroy(card, job.list));
	must(tt_buffer_close(card, &job.out));
	must(tt_buffer_close(card, &job.a));
	must(tt_buffer_close(card, &job.b));
	must(tt_buffer_close(card, &job.times));
	must(tt_group_destroy(&job.group));
	return product;
}

double size_of_weights(struct shape s)
{
	return tt_tiled_bytes(s.format, s.k, s.n);
}

double busy_percent(const struct product *p)
{
	return 100 * value(&p->stats, "matrix_busy") / (p->shape.width * p->shape.height) /
	       p->clocks;
}

/* Only the weights count. */
double peak_percent(const struct product *p)
{
	return dram_percent(&p->stats, size_of_weights(p->shape)) * value(&p->stats, "clocks") /
	       p->clocks;
}

double teraflops(const struct product *p)
{
	return 2.0 * p->shape.m * p->shape.k * p->shape.n / p->clocks * CLOCKS_PER_MICROSECOND /
	       1e6;
}

static struct product measure_cube(uint32_t side, enum drm_ftt_format format, uint32_t width,
				   uint32_t height)
{
	return measure_product((struct shape){ side, side, side, format, width, height, false });
}

static void bench_one_row(enum drm_ftt_format format, const char *name, const char *reference)
{
	struct product row = measure_product((struct shape){ 1, 4096, 14336, format, 12, 10,
							     false });

	figure(name, peak_percent(&row), "%", ">=", 88, "modelled", reference);
	if (format == BF16)
		figure("Its DRAM reads over the size of its weights",
		       value(&row.stats, "dram_read_bytes") / size_of_weights(row.shape), "times",
		       "<=", 1.02, "counted", "");
}

void bench_matmul(void)
{
	struct product one = measure_cube(512, BF16, 1, 1), many = measure_cube(512, BF16, 4, 2);

	figure("Matrix unit busy, 512^3 on one core", busy_percent(&one), "%", ">=", 85, "modelled",
	       "Foundry: 38.5%");
	figure("512^3 on 8 cores over one", one.clocks / many.clocks, "times", ">=", 7, "modelled",
	       "Foundry: 2.07");
	bench_one_row(BF16, "1 x 4096 x 14336, bf16, of peak DRAM bandwidth", "blackhole-py: 91%");
	bench_one_row(BFP8, "1 x 4096 x 14336, Bfp8, of peak DRAM bandwidth", "");
	bench_one_row(BFP4, "1 x 4096 x 14336, Bfp4, of peak DRAM bandwidth", "");
	bench_one_row(INT4, "1 x 4096 x 14336, int4, of peak DRAM bandwidth", "");
	many = measure_cube(3840, BF16, 12, 10);
	figure("Matrix units busy, 3840^3, bf16", busy_percent(&many), "%", ">=", 93, "modelled",
	       "tt-metal: 90 to 95%");
	many = measure_cube(3840, BFP8, 12, 10);
	figure("3840^3 with Bfp8 weights, at full precision", teraflops(&many), "TFLOPS", ">=", 260,
	       "modelled", "tt-metal: 232 and 437, both less exact, on 130 cores");
}

/* On any chip library: the CPU time that it takes over the job, which load does not inflate. */
void bench_seconds(void)
{
	struct matmul job = prepare((struct shape){ 512, 512, 512, BF16, 1, 1, true });
	struct reply before = ask("cpu"), after;

	run_list(&job.group, job.list);
	after = ask("cpu");
	printf("%f\n", (value(&after, "microseconds") - value(&before, "microseconds")) / 1e6);
}
