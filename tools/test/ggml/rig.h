/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of the ggml backend share. They use ggml's public interface alone. */
#ifndef GGML_TEST_RIG_H
#define GGML_TEST_RIG_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ggml-alloc.h>
#include <ggml-backend.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

/* Ends the test, which has a process of its own. */
#define CHECK(condition, format, ...) do {						\
	if (!(condition)) {								\
		printf("# %s:%d: " format "\n", __FILE__, __LINE__, ##__VA_ARGS__);	\
		exit(1);								\
	}										\
} while (0)

/**
 * struct rig - A model's worth of ggml objects, on the card or on the CPU alone.
 * @backends: That device, and then the CPU unless it is the same.
 * @nr_backends: One or two.
 * @weights: Holds the tensors that are set once.
 * @state: Holds those that graphs write and keep.
 * @nodes: Holds a graph.
 * @graph: That graph.
 * @buffers: Of @weights and of @state.
 * @sched: ggml's scheduler.
 */
struct rig {
	ggml_backend_t backends[2];
	int nr_backends;
	struct ggml_context *weights;
	struct ggml_context *state;
	struct ggml_context *nodes;
	struct ggml_cgraph *graph;
	ggml_backend_buffer_t buffers[2];
	ggml_backend_sched_t sched;
};

/* Sums over the lines that the backend has added to its statistics since the last look. */
struct stats {
	int graphs, nodes, ops, new_lists, submits;
};

extern char last_errors[4096];

int rounds(int short_form, int long_form);
void seed(unsigned int value);
int pick(int count);
struct stats read_stats(void);

void rig_open(struct rig *rig, bool on_card);
void rig_load(struct rig *rig);
void rig_new_graph(struct rig *rig);
void rig_close(struct rig *rig);

void randomise(struct ggml_tensor *tensor, float scale);
void randomise_weights(struct rig *rig);
float *floats_of(const struct ggml_tensor *tensor);
double nmse(const float *expected, const float *actual, size_t count);

void random_graphs_agree_with_the_cpu(void);
void a_decoder_agrees_with_the_cpu(void);
void a_token_takes_few_host_instructions(void);
void any_range_of_a_cache_reads_as_written(void);
void weights_may_arrive_in_any_pieces(void);
void tensors_may_overlap(void);
void weights_that_are_not_finite_fail_their_graph(void);
void a_reset_fails_graphs_until_the_model_is_loaded_again(void);

#endif
