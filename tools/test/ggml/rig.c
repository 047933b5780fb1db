// SPDX-License-Identifier: GPL-2.0-only
/* Runs the tests of the ggml backend as TAP: all, or those whose names hold an argument. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

#define MAX_TENSORS	2048
#define TEST(name, ...)	{ #name, name, __VA_ARGS__ }

static const struct {
	const char *name;
	void (*run)(void);
	bool is_long;
} tests[] = {
	TEST(random_graphs_agree_with_the_cpu),
	TEST(a_decoder_agrees_with_the_cpu),
	TEST(a_token_takes_few_host_instructions, .is_long = true),
	TEST(any_range_of_a_cache_reads_as_written),
	TEST(weights_may_arrive_in_any_pieces),
	TEST(tensors_may_overlap),
	TEST(weights_that_are_not_finite_fail_their_graph),
	TEST(a_reset_fails_graphs_until_the_model_is_loaded_again),
};

char last_errors[4096];
static FILE *stats_file;

int rounds(int short_form, int long_form)
{
	return strcmp(getenv("FTT_LONG") ?: "", "1") ? short_form : long_form;
}

static unsigned short random_state[3];

void seed(unsigned int value)
{
	random_state[0] = atoi(getenv("FTT_SEED") ?: "1");
	random_state[1] = value;
	random_state[2] = value * 2654435761U >> 16;
}

int pick(int count)
{
	return erand48(random_state) * count;
}

struct stats read_stats(void)
{
	struct stats sum = {}, line;

	clearerr(stats_file);
	while (fscanf(stats_file, "%*s nodes=%d ops=%d %*s %*s %*s new_list=%d submits=%d ",
		      &line.nodes,
		      &line.ops, &line.new_lists, &line.submits) == 4) {
		sum.graphs++;
		sum.nodes += line.nodes;
		sum.ops += line.ops;
		sum.new_lists += line.new_lists;
		sum.submits += line.submits;
	}
	return sum;
}

static struct ggml_context *new_context(void)
{
	size_t bytes = ggml_graph_overhead() + ggml_tensor_overhead() * MAX_TENSORS;

	return ggml_init((struct ggml_init_params){ .mem_size = bytes, .no_alloc = true });
}

void rig_open(struct rig *rig, bool on_card)
{
	*rig = (struct rig){ .weights = new_context(), .state = new_context() };
	if (on_card) {
		rig->backends[rig->nr_backends++] = ggml_backend_init_by_name("FTT0", NULL);
		CHECK(rig->backends[0], "there is no FTT0");
	}
	rig->backends[rig->nr_backends++] = ggml_backend_init_by_name("CPU", NULL);
	rig->sched = ggml_backend_sched_new(rig->backends, NULL, rig->nr_backends,
					    GGML_DEFAULT_GRAPH_SIZE, false, false);
	rig_new_graph(rig);
}

/* Allocates the weights and the state, as llama.cpp does. */
void rig_load(struct rig *rig)
{
	rig->buffers[0] = ggml_backend_alloc_ctx_tensors(rig->weights, rig->backends[0]);
	rig->buffers[1] = ggml_backend_alloc_ctx_tensors(rig->state, rig->backends[0]);
	if (rig->buffers[0])
		ggml_backend_buffer_set_usage(rig->buffers[0], GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
	if (rig->buffers[1])
		ggml_backend_buffer_clear(rig->buffers[1], 0);
}

void rig_new_graph(struct rig *rig)
{
	ggml_backend_sched_reset(rig->sched);
	ggml_free(rig->nodes);
	rig->nodes = new_context();
	rig->graph = ggml_new_graph(rig->nodes);
}

void rig_close(struct rig *rig)
{
	ggml_backend_sched_free(rig->sched);
	for (int i = 0; i < 2; i++) {
		ggml_backend_buffer_free(rig->buffers[i]);
		ggml_backend_free(rig->backends[i]);
	}
	ggml_free(rig->weights);
	ggml_free(rig->state);
	ggml_free(rig->nodes);
}

/* The values are uniform, with a root mean square of @scale. */
void randomise(struct ggml_tensor *tensor, float scale)
{
	float *floats = malloc(ggml_nelements(tensor) * sizeof(*floats));
	void *bytes = malloc(ggml_nbytes(tensor));

	for (int64_t i = 0; i < ggml_nelements(tensor); i++)
		floats[i] = (2 * erand48(random_state) - 1) * sqrt(3) * scale;
	ggml_quantize_chunk(tensor->type, floats, bytes, 0, ggml_nrows(tensor), tensor->ne[0],
			    NULL);
	ggml_backend_tensor_set(tensor, bytes, 0, ggml_nbytes(tensor));
	free(floats);
	free(bytes);
}

/* Products with them keep the size of their inputs. */
void randomise_weights(struct rig *rig)
{
	struct ggml_tensor *tensor = ggml_get_first_tensor(rig->weights);

	for (; tensor; tensor = ggml_get_next_tensor(rig->weights, tensor))
		randomise(tensor, tensor->ne[1] > 1 ? 1 / sqrt(tensor->ne[0]) : 1);
}

/* Reads a tensor that has no gaps. The caller frees the result. */
float *floats_of(const struct ggml_tensor *tensor)
{
	void *bytes = malloc(ggml_nbytes(tensor));
	float *floats;

	ggml_backend_tensor_get(tensor, bytes, 0, ggml_nbytes(tensor));
	if (tensor->type == GGML_TYPE_F32)
		return bytes;
	floats = malloc(ggml_nelements(tensor) * sizeof(*floats));
	ggml_get_type_traits(tensor->type)->to_float(bytes, floats, ggml_nelements(tensor));
	free(bytes);
	return floats;
}

double nmse(const float *expected, const float *actual, size_t count)
{
	double error = 0, size = 1e-30;

	for (size_t i = 0; i < count; i++) {
		error += pow(expected[i] - actual[i], 2);
		size += pow(expected[i], 2);
	}
	return error / size;
}

static void keep_errors(enum ggml_log_level level, const char *text, void *unused)
{
	size_t used = strlen(last_errors);

	if (level != GGML_LOG_LEVEL_ERROR)
		return;
	printf("# %s", text);
	snprintf(last_errors + used, sizeof(last_errors) - used, "%s", text);
}

static void run_test(void (*run)(void))
{
	char path[32];

	stats_file = fdopen(memfd_create("stats", 0), "r");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(stats_file));
	setenv("GGML_FTT_STATS", path, 1);
	ggml_log_set(keep_errors, NULL);
	ggml_backend_load_all();
	seed(0);
	run();
	exit(0);
}

int main(int argc, char **argv)
{
	int count = 0, failures = 0;

	setlinebuf(stdout);
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		bool chosen = argc == 1;
		int status = -1;

		for (int j = 1; j < argc; j++)
			chosen |= !!strstr(tests[i].name, argv[j]);
		if (!chosen)
			continue;
		if (tests[i].is_long && rounds(true, false)) {
			printf("ok %d %s # SKIP left to make soak\n", ++count, tests[i].name);
			continue;
		}
		if (!fork())
			run_test(tests[i].run);
		wait(&status);
		failures += !!status;
		printf("%s %d %s\n", status ? "not ok" : "ok", ++count, tests[i].name);
	}
	return failures || !count;
}
