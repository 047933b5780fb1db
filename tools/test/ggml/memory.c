// SPDX-License-Identifier: GPL-2.0-only
/* Tensors keep their values whatever form the card gives them, or else graphs fail and say why. */
#include "rig.h"

#define WIDTH	256
#define ROWS	288

/* Multiplies @weights by the same input every time. Returns NULL if the graph fails. */
static float *multiply(struct rig *rig, struct ggml_tensor *weights)
{
	struct ggml_tensor *x, *y;

	rig_new_graph(rig);
	x = ggml_new_tensor_1d(rig->nodes, GGML_TYPE_F32, weights->ne[0]);
	y = ggml_mul_mat(rig->nodes, weights, x);
	ggml_set_input(x);
	ggml_build_forward_expand(rig->graph, y);
	CHECK(ggml_backend_sched_alloc_graph(rig->sched, rig->graph), "no memory");
	for (int i = 0; i < x->ne[0]; i++)
		((float *)x->data)[i] = i % 7 - 3;
	if (ggml_backend_sched_graph_compute(rig->sched, rig->graph))
		return NULL;
	CHECK(read_stats().graphs == 1, "the card did not compute the product");
	return floats_of(y);
}

static void check_product(struct rig *rig, struct ggml_tensor *weights, const float *values)
{
	float *actual = multiply(rig, weights), expected[ROWS] = {};

	for (int i = 0; i < ggml_nelements(weights); i++)
		expected[i / weights->ne[0]] += values[i] * (i % weights->ne[0] % 7 - 3);
	CHECK(actual && nmse(expected, actual, weights->ne[1]) < 2e-4, "the product is wrong");
}

static void attend_to(struct rig *rig, struct ggml_tensor *cache, int64_t head)
{
	struct ggml_tensor *q, *k;

	rig_new_graph(rig);
	q = ggml_new_tensor_3d(rig->nodes, GGML_TYPE_F32, head, 1, 2);
	k = ggml_view_3d(rig->nodes, cache, head, 32, 2, cache->nb[1], head * cache->nb[0], 0);
	q = ggml_flash_attn_ext(rig->nodes, q, k, k, NULL, 1, 0, 0);
	ggml_build_forward_expand(rig->graph, q);
	ggml_backend_sched_set_tensor_backend(rig->sched, q, rig->backends[0]);
	CHECK(!ggml_backend_sched_graph_compute(rig->sched, rig->graph), "attention failed");
}

/* Small whole numbers are exact in bf16, and are left so by a write that ends inside one. */
static void write_and_read(struct ggml_tensor *cache, ggml_fp16_t *expected, int unit)
{
	size_t bytes = ggml_nbytes(cache), start = pick(bytes / unit) * unit;
	size_t count = (1 + pick((bytes - start) / unit / (1 + pick(40)))) * unit;
	ggml_fp16_t fresh[bytes / 2], actual[bytes / 2];

	for (size_t i = 0; i < bytes / 2; i++)
		fresh[i] = ggml_fp32_to_fp16(1 + pick(7));
	ggml_backend_tensor_set(cache, (char *)fresh + start, start, count);
	memcpy((char *)expected + start, (char *)fresh + start, count);
	start = pick(start + 1);
	count = 1 + pick(bytes - start);
	ggml_backend_tensor_get(cache, actual, start, count);
	CHECK(!memcmp(actual, (char *)expected + start, count), "%zu bytes at %zu differ", count,
	      start);
}

/* Heads of 32 make it tiles, a write of half an element undoes that, and so do heads of 8. */
void any_range_of_a_cache_reads_as_written(void)
{
	static ggml_fp16_t expected[72 * 40 * 3];
	struct ggml_tensor *cache;
	struct rig rig;

	rig_open(&rig, true);
	cache = ggml_new_tensor_3d(rig.state, GGML_TYPE_F16, 72, 40, 3);
	rig_load(&rig);
	for (int stage = 0; stage < 5; stage++) {
		for (int i = 0; i < rounds(8, 100); i++)
			write_and_read(cache, expected, stage == 2 ? 1 : 2);
		attend_to(&rig, cache, stage < 3 ? 32 : 8);
		if (stage == 2) {
			ggml_backend_buffer_clear(rig.buffers[1], 0);
			memset(expected, 0, sizeof(expected));
		}
	}
}

void weights_may_arrive_in_any_pieces(void)
{
	struct ggml_tensor *source, *weights;
	struct rig rig;
	size_t bytes;
	char *data;

	rig_open(&rig, true);
	source = ggml_new_tensor_2d(rig.state, GGML_TYPE_Q4_K, WIDTH, ROWS);
	weights = ggml_dup_tensor(rig.weights, source);
	rig_load(&rig);
	bytes = ggml_nbytes(source);
	data = malloc(bytes);
	/* Whole into new memory, and then in pieces over weights that a graph has used. */
	for (size_t piece = bytes; piece > 1000; piece /= 7) {
		randomise(source, 1);
		ggml_backend_tensor_get(source, data, 0, bytes);
		for (size_t at = 0; at < bytes; at += piece)
			ggml_backend_tensor_set(weights, data + at, at,
						bytes - at < piece ? bytes - at : piece);
		check_product(&rig, weights, floats_of(source));
	}
	CHECK(nmse(floats_of(source), floats_of(weights), WIDTH * ROWS) < 1e-2,
	      "they read back wrongly");
}

void tensors_may_overlap(void)
{
	struct ggml_tensor *first, *second;
	ggml_backend_buffer_t buffer;
	struct rig rig;
	float *values;
	char *base;

	rig_open(&rig, true);
	first = ggml_new_tensor_2d(rig.state, GGML_TYPE_BF16, 64, 64);
	second = ggml_new_tensor_2d(rig.state, GGML_TYPE_BF16, 32, 128);
	buffer = ggml_backend_alloc_buffer(rig.backends[0], 2 * ggml_nbytes(first));
	base = ggml_backend_buffer_get_base(buffer);
	ggml_backend_tensor_alloc(buffer, first, base);
	randomise(first, 1);
	values = realloc(floats_of(first), 2 * 64 * 64 * sizeof(*values));
	check_product(&rig, first, values);

	ggml_backend_tensor_alloc(buffer, second, base + ggml_nbytes(first) / 2);
	memset(values + 64 * 64, 0, 64 * 64 * sizeof(*values));
	check_product(&rig, second, values + 64 * 32);
	randomise(second, 1);
	memcpy(values + 64 * 32, floats_of(second), 64 * 64 * sizeof(*values));
	check_product(&rig, first, values);
}

void weights_that_are_not_finite_fail_their_graph(void)
{
	static char data[WIDTH * ROWS / 32 * 34];
	struct ggml_tensor *weights;
	struct rig rig;

	rig_open(&rig, true);
	weights = ggml_new_tensor_2d(rig.weights, GGML_TYPE_Q8_0, WIDTH, ROWS);
	ggml_set_name(weights, "spoilt.weight");
	rig_load(&rig);
	/* The scale of a block becomes NaN. */
	memset(data + 100 * 34, 0xff, 34);
	ggml_backend_tensor_set(weights, data, 0, sizeof(data));
	last_errors[0] = '\0';
	CHECK(!multiply(&rig, weights), "the graph succeeded");
	CHECK(strstr(last_errors, "spoilt.weight") &&
	      strstr(last_errors, "nan"), "no cause was given");
}

void a_reset_fails_graphs_until_the_model_is_loaded_again(void)
{
	for (int load = 0; load < 2; load++) {
		struct ggml_tensor *weights;
		struct rig rig;

		rig_open(&rig, true);
		weights = ggml_new_tensor_2d(rig.weights, GGML_TYPE_F16, WIDTH, ROWS);
		rig_load(&rig);
		randomise(weights, 1);
		check_product(&rig, weights, floats_of(weights));
		if (!load) {
			CHECK(!system("ftt reset >/dev/null"), "cannot reset the card");
			for (int i = 0; i < 2; i++) {
				last_errors[0] = '\0';
				CHECK(!multiply(&rig, weights) && strstr(last_errors, "reset"),
				      "a graph did not fail with the cause");
			}
			CHECK(isnan(floats_of(weights)[0]), "lost weights read as numbers");
		}
		rig_close(&rig);
	}
}
