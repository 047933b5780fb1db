// SPDX-License-Identifier: MIT
/* Works out who reads and writes each tensor of a graph, and how precisely. */
#include "graph.h"

bool op_computes(enum ggml_op op)
{
	return op != GGML_OP_NONE && op != GGML_OP_VIEW && op != GGML_OP_RESHAPE &&
	       op != GGML_OP_PERMUTE && op != GGML_OP_TRANSPOSE;
}

bool has_no_elements(const struct ggml_tensor *node)
{
	return ggml_is_empty(node->op == GGML_OP_SET_ROWS ? node->src[0] : node);
}

bool is_fine_product(const struct ggml_tensor *node)
{
	return node->src[0]->op == GGML_OP_NONE && is_fine_matrix(node->src[0]);
}

static struct value **slot_of(const struct graph *graph, const struct ggml_tensor *tensor)
{
	size_t mask = graph->nr_slots - 1, i = ggml_hash(tensor) & mask;

	while (graph->slots[i] && graph->slots[i]->tensor != tensor)
		i = (i + 1) & mask;
	return &graph->slots[i];
}

struct value *graph_root(const struct graph *graph, const struct ggml_tensor *tensor)
{
	return (*slot_of(graph, tensor))->root;
}

static struct value *add_value(struct graph *graph, const struct ggml_tensor *tensor)
{
	struct value **slot = slot_of(graph, tensor), *value = *slot;

	if (value)
		return value;
	value = &graph->values[graph->nr_values++];
	*value = (struct value){ tensor, value };
	*slot = value;
	if (tensor->view_src)
		value->root = add_value(graph, tensor->view_src)->root;
	return value;
}

static void add_node(struct graph *graph, const struct ggml_tensor *node, bool computes)
{
	struct value *value = add_value(graph, node);

	for (int i = 0; i < GGML_MAX_SRC; i++) {
		struct value *source;

		/* A cast names itself. */
		if (!node->src[i] || node->src[i] == node)
			continue;
		source = add_value(graph, node->src[i]);
		source->uses++;
		source->root->readers += computes;
	}
	if (!computes)
		return;
	graph->nodes[graph->nr_nodes++] = node;
	if (node->view_src)
		value->root->written = true;
	else
		value->produced = true;
}

static void allocate(struct graph *graph, const struct ggml_tensor *const *nodes, int count)
{
	size_t tensors = count;

	for (int i = 0; i < count; i++)
		for (int j = 0; j < GGML_MAX_SRC; j++)
			tensors += !!nodes[i]->src[j];
	/* Each may bring a root. */
	tensors *= 2;
	*graph = (struct graph){ .nr_slots = 1 };
	while (graph->nr_slots <= tensors)
		graph->nr_slots *= 2;
	graph->nodes = resize(NULL, count, sizeof(*graph->nodes));
	graph->values = resize(NULL, tensors, sizeof(*graph->values));
	graph->slots = zeroed(graph->nr_slots, sizeof(*graph->slots));
}

/* The scheduler hands over a part of a graph, but with the counts of uses in the whole. */
static bool is_used_only_here(const struct ggml_cgraph *ggml, const struct value *value)
{
	const struct ggml_hash_set *set = &ggml->visited_hash_set;
	const struct ggml_tensor *node = value->tensor;
	size_t i = set->size && ggml->use_counts ? ggml_hash_find(set, node) : GGML_HASHSET_FULL;

	return value->uses && i != GGML_HASHSET_FULL && ggml_bitset_get(set->used, i) &&
	       ggml->use_counts[i] == value->uses + (node->src[1] == node);
}

static void escape(struct value *value)
{
	value->root->escapes = value->root->produced;
}

static void find_escapes(struct graph *graph, const struct ggml_cgraph *ggml)
{
	const struct ggml_tensor *last;

	for (int i = 0; i < graph->nr_values; i++) {
		struct value *value = &graph->values[i];
		const struct buffer *buffer = value->root->buffer;

		if (value->root->produced &&
		    (value->tensor->flags & GGML_TENSOR_FLAG_OUTPUT || !buffer ||
		     !buffer_is_for_graphs(buffer) || !is_used_only_here(ggml, value)))
			escape(value);
	}
	/* A graph without a uid may end at a node whose sources the user's callback will read. */
	if (ggml->uid || !ggml->n_nodes)
		return;
	last = ggml->nodes[ggml->n_nodes - 1];
	escape(graph_root(graph, last));
	for (int i = 0; i < GGML_MAX_SRC; i++)
		if (last->src[i])
			escape(graph_root(graph, last->src[i]));
}

/*
 * Most products, attention and caches round their inputs to bf16 anyway, and what only leads to them
 * through a few ops that keep a relative error small may be rounded too. Sums need it all.
 */
static bool needs_exact_sources(const struct ggml_tensor *node, const struct value *result)
{
	switch (node->op) {
	case GGML_OP_MUL_MAT:
		return is_fine_product(node);
	case GGML_OP_FLASH_ATTN_EXT:
		return false;
	case GGML_OP_SET_ROWS:
		return node->type == GGML_TYPE_F32;
	case GGML_OP_UNARY:
		if (ggml_get_unary_op(node) == GGML_UNARY_OP_EXP)
			return true;
		/* fall through */
	case GGML_OP_RMS_NORM:
	case GGML_OP_MUL:
	case GGML_OP_ROPE:
	case GGML_OP_GLU:
	case GGML_OP_CPY:
	case GGML_OP_CONT:
	case GGML_OP_PAD:
		return result->exact;
	default:
		return true;
	}
}

static void find_precision(struct graph *graph)
{
	for (int i = 0; i < graph->nr_values; i++)
		graph->values[i].exact = graph->values[i].escapes || graph->values[i].written;
	for (int i = graph->nr_nodes - 1; i >= 0; i--) {
		const struct ggml_tensor *node = graph->nodes[i];
		bool exact = needs_exact_sources(node, graph_root(graph, node));

		for (int j = 0; exact && j < GGML_MAX_SRC; j++)
			if (node->src[j])
				graph_root(graph, node->src[j])->exact = true;
		/* A mask is added to the scores. */
		if (node->op == GGML_OP_FLASH_ATTN_EXT && node->src[3])
			graph_root(graph, node->src[3])->exact = true;
	}
}

void graph_init(struct graph *graph, const struct card *card, const struct ggml_cgraph *ggml)
{
	allocate(graph, (const struct ggml_tensor *const *)ggml->nodes, ggml->n_nodes);
	for (int i = 0; i < ggml->n_nodes; i++) {
		const struct ggml_tensor *node = ggml->nodes[i];

		add_node(graph, node, op_computes(node->op) && !has_no_elements(node) &&
			 node->flags & GGML_TENSOR_FLAG_COMPUTE);
	}
	for (int i = 0; i < graph->nr_values; i++)
		graph->values[i].buffer = buffer_of(card, graph->values[i].tensor);
	find_escapes(graph, ggml);
	find_precision(graph);
}

/* Makes a graph of one node, whose tensors need not have been allocated. */
void graph_init_node(struct graph *graph, const struct ggml_tensor *node)
{
	allocate(graph, &node, 1);
	add_node(graph, node, true);
	graph_root(graph, node)->exact = true;
}

void graph_free(struct graph *graph)
{
	free(graph->nodes);
	free(graph->values);
	free(graph->slots);
}

static uint32_t index_of(const struct graph *graph, const struct ggml_tensor *tensor)
{
	return *slot_of(graph, tensor) - graph->values;
}

static void sign(struct signature *signature, const void *data, size_t bytes)
{
	memcpy(signature->words + signature->count, data, bytes);
	signature->count += bytes / sizeof(*signature->words);
}

/* It holds no pointer to a tensor, since llama.cpp builds the same graph again elsewhere. */
struct signature graph_signature(const struct graph *graph)
{
	struct value_words {
		uint64_t type, root, offset, data, buffer;
		int64_t ne[GGML_MAX_DIMS];
		uint64_t nb[GGML_MAX_DIMS];
	};
	struct node_words {
		uint32_t op, value, sources[(GGML_MAX_SRC + 1) / 2 * 2];
		uint8_t params[GGML_MAX_OP_PARAMS];
	};
	struct signature signature = {
		resize(NULL, 1, sizeof(uint64_t) + graph->nr_values * sizeof(struct value_words) +
		       graph->nr_nodes * sizeof(struct node_words)),
	};

	sign(&signature, &(uint64_t){ graph->nr_values }, sizeof(uint64_t));
	for (int i = 0; i < graph->nr_values; i++) {
		const struct value *value = &graph->values[i];
		const struct ggml_tensor *tensor = value->tensor;
		bool has_address = value->root == value && (!value->produced || value->escapes);
		struct value_words words = {
			tensor->type, value->root - graph->values, tensor->view_offs,
			has_address ? (uintptr_t)tensor->data : 0, (uintptr_t)value->buffer,
		};

		for (int j = 0; j < GGML_MAX_DIMS; j++) {
			words.ne[j] = tensor->ne[j];
			words.nb[j] = tensor->nb[j];
		}
		sign(&signature, &words, sizeof(words));
	}
	for (int i = 0; i < graph->nr_nodes; i++) {
		const struct ggml_tensor *node = graph->nodes[i];
		struct node_words words = { node->op, index_of(graph, node) };

		for (int j = 0; j < GGML_MAX_SRC; j++)
			if (node->src[j])
				words.sources[j] = index_of(graph, node->src[j]) + 1;
		memcpy(words.params, node->op_params, sizeof(words.params));
		sign(&signature, &words, sizeof(words));
	}
	return signature;
}
