/* SPDX-License-Identifier: MIT */
/* What must be known of a ggml graph before it can be made into ops. */
#ifndef GGML_FTT_GRAPH_H
#define GGML_FTT_GRAPH_H

#include "buffer.h"

/**
 * struct value - A tensor that a graph names. All but the first three fields are a root's alone.
 * @tensor: As ggml knows it.
 * @root: The value that it is a view of, or itself.
 * @uses: How often this graph's nodes name it.
 * @buffer: NULL if it is not in a buffer of the card's.
 * @readers: How often nodes that compute take it, or a view of it, as a source.
 * @produced: This graph computes it.
 * @written: This graph writes into it through a view.
 * @escapes: It is produced, and someone may read it once the graph has run.
 * @exact: Something needs more of it than bf16 would keep.
 */
struct value {
	const struct ggml_tensor *tensor;
	struct value *root;
	int uses;
	struct buffer *buffer;
	int readers;
	bool produced;
	bool written;
	bool escapes;
	bool exact;
};

/**
 * struct graph - A ggml graph, or the part of one that the card is to compute.
 * @nodes: Those that compute something, in order.
 * @nr_nodes: How many.
 * @values: Every tensor that is named.
 * @nr_values: How many.
 * @slots: A hash table of @values.
 * @nr_slots: Its size, a power of two.
 */
struct graph {
	const struct ggml_tensor **nodes;
	int nr_nodes;
	struct value *values;
	int nr_values;
	struct value **slots;
	size_t nr_slots;
};

/* Words that are equal for two graphs only if one list serves both. */
struct signature {
	uint64_t *words;
	size_t count;
};

bool op_computes(enum ggml_op op);
bool has_no_elements(const struct ggml_tensor *node);
bool is_fine_product(const struct ggml_tensor *node);
void graph_init(struct graph *graph, const struct card *card, const struct ggml_cgraph *ggml);
void graph_init_node(struct graph *graph, const struct ggml_tensor *node);
void graph_free(struct graph *graph);
struct value *graph_root(const struct graph *graph, const struct ggml_tensor *tensor);
struct signature graph_signature(const struct graph *graph);

#endif
