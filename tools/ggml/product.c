// SPDX-License-Identifier: MIT
/*
 * Makes MATMULs of ggml's products. One takes over the ADD that follows it, and those that multiply
 * one input by different weights, as Q, K and V do, become a single wider one.
 */
#include "builder.h"

#define MAX_SIBLINGS	4

/* How many nodes ahead to look for them. */
#define HORIZON		32

/**
 * struct siblings - Products that have one input.
 * @count: How many.
 * @at: The index of each. They are in the order of their weights in the model, which puts keys
 *	beside queries.
 * @results: The node that each ends with, which is the ADD of its bias if they have such.
 * @weights: Their weights.
 * @biases: Their biases, or NULLs.
 */
struct siblings {
	int count;
	int at[MAX_SIBLINGS];
	const struct ggml_tensor *results[MAX_SIBLINGS];
	const struct ggml_tensor *weights[MAX_SIBLINGS];
	const struct ggml_tensor *biases[MAX_SIBLINGS];
};

static struct operand weights_operand(struct builder *b, const struct ggml_tensor *tensor)
{
	struct ref ref = ref_of(b, tensor);

	ref.view = view_swap(ref.view, 0, 1);
	return input(b, ref, NEED_WEIGHTS);
}

/* Whether a tensor is a whole matrix that is the same at any point in the graph. */
static bool is_constant(struct builder *b, const struct ggml_tensor *tensor)
{
	const struct value *value = graph_root(b->graph, tensor);
	const struct object *object;

	if (value->tensor != tensor || value->written || !ggml_is_matrix(tensor))
		return false;
	object = object_of(b, value);
	return object && !object->written && !object->stays_raw &&
	       !memcmp(object->ne, tensor->ne, sizeof(object->ne));
}

static void add_sibling(struct builder *b, struct siblings *s, int at)
{
	const struct ggml_tensor *node = b->graph->nodes[at], *weights = node->src[0];
	const struct ggml_tensor *sum = sole_reader(b, at, GGML_OP_ADD);
	const struct ggml_tensor *bias = sum ? other_source(sum, node) : NULL;
	int64_t columns = node->ne[0];
	int i;

	if (node->ne[0] % SIDE || is_fine_product(node) || !is_constant(b, weights) ||
	    graph_root(b->graph, sum ?: node)->written ||
	    (bias && !(is_row_for(bias, node) && is_constant(b, bias))))
		return;
	for (i = 0; i < s->count; i++) {
		columns += s->weights[i]->ne[1];
		if (weights->data == s->weights[i]->data ||
		    weights->buffer != s->weights[i]->buffer ||
		    ggml_is_quantized(weights->type) != ggml_is_quantized(s->weights[i]->type) ||
		    !bias != !s->biases[i] || (bias && bias->data == s->biases[i]->data) ||
		    columns > DRM_FTT_MAX_DIM)
			return;
	}
	for (i = s->count++; i && s->weights[i - 1]->data > weights->data; i--) {
		s->at[i] = s->at[i - 1];
		s->results[i] = s->results[i - 1];
		s->weights[i] = s->weights[i - 1];
		s->biases[i] = s->biases[i - 1];
	}
	s->at[i] = at;
	s->results[i] = sum ?: node;
	s->weights[i] = weights;
	s->biases[i] = bias;
}

/* Gives each tensor its form, and then lays them end to end. */
static bool join(struct builder *b, const struct ggml_tensor *const *tensors, int count,
		 enum form form)
{
	struct object *objects[MAX_SIBLINGS];
	uint64_t changes = b->card->changes;

	for (int i = 0; i < count; i++) {
		objects[i] = object_of(b, graph_root(b->graph, tensors[i]));
		if (!objects[i] || changes != b->card->changes ||
		    failed(b, object_reform(objects[i], form)))
			return false;
		changes = b->card->changes;
	}
	return objects_join(objects, count);
}

/* Views joined objects as one matrix, given the first. */
static struct operand joined(struct builder *b, const struct ggml_tensor *first, int64_t columns,
			     int64_t rows, bool transposed)
{
	const struct object *object = object_of(b, graph_root(b->graph, first));
	struct view view = view_dense((int64_t []){ columns, rows, 1, 1 });
	struct operand operand = {};
	struct store store;

	if (!object)
		return operand;
	form_store(object->form, object->type, view.size, &store);
	store.at = object->store.at;
	view = view_swap(view, 0, transposed);
	store_operand(&store, &view, false, &operand);
	return operand;
}

static bool lower_siblings(struct builder *b, const struct ggml_tensor *node)
{
	const struct ggml_tensor *x = node->src[1];
	struct step step = { DRM_FTT_OP_MATMUL };
	struct siblings s = {};
	struct store result;
	struct view view;

	if (b->asking || !ggml_is_matrix(x) || graph_root(b->graph, x)->written)
		return false;
	add_sibling(b, &s, b->at);
	for (int i = b->at + 1; i < MIN(b->at + HORIZON, b->graph->nr_nodes); i++) {
		const struct ggml_tensor *other = b->graph->nodes[i];

		if (s.count && s.count < MAX_SIBLINGS && !b->done[i] &&
		    other->op == GGML_OP_MUL_MAT &&
		    other->src[1] == x)
			add_sibling(b, &s, i);
	}
	if (s.count < 2 || !join(b, s.weights, s.count, FORM_WEIGHTS) ||
	    (s.biases[0] && !join(b, s.biases, s.count, FORM_VECTOR)))
		return false;

	step.operands[1] = input(b, ref_of(b, x), NEED_BF16);
	result = output_joined(b, s.results, s.count, x->ne[1]);
	view = view_dense((int64_t []){ result.columns, x->ne[1], 1, 1 });
	store_operand(&result, &view, true, &step.operands[0]);
	step.operands[2] = joined(b, s.weights[0], x->ne[0], result.columns, true);
	if (s.biases[0])
		step.operands[3] = joined(b, s.biases[0], result.columns, 1, false);
	emit(b, step);
	for (int i = 0; i < s.count; i++) {
		b->done[s.at[i]] = true;
		b->done[s.at[i] + !!s.biases[i]] = true;
	}
	return true;
}

/* Matrices that all meet the same weights are better taken as one, if they lie so. */
static struct view stack(struct view view)
{
	struct view stacked = { view.offset, { view.size[0], 1, 1, 1 }, { view.stride[0] } };

	for (int i = 1; i < DRM_FTT_DIMS; i++) {
		if (stacked.size[1] == 1)
			stacked.stride[1] = view.stride[i];
		else if (view.size[i] > 1 && view.stride[i] != stacked.size[1] * stacked.stride[1])
			return view;
		stacked.size[1] *= view.size[i];
	}
	return stacked.size[1] <= DRM_FTT_MAX_DIM ? stacked : view;
}

/* A value as the sum of two in bf16. */
struct halves {
	struct operand high, low;
};

static struct halves halve(struct builder *b, struct ref ref)
{
	const struct operand whole = input(b, ref, NEED_TILES);
	const struct halves halves = {
		temporary(b, DRM_FTT_FORMAT_BF16, ref.view.size),
		temporary(b, DRM_FTT_FORMAT_BF16, ref.view.size),
	};

	emit(b, conversion(halves.high, whole));
	emit(b, (struct step){ DRM_FTT_OP_SUB, { halves.low, whole, halves.high } });
	return halves;
}

static struct operand transposed(struct operand matrix)
{
	struct drm_ftt_tensor tensor = matrix.tensor;

	for (int i = 0; i < 2; i++) {
		matrix.tensor.size[i] = tensor.size[!i];
		matrix.tensor.stride[i] = tensor.stride[!i];
	}
	matrix.tensor.layout = DRM_FTT_LAYOUT_TRANSPOSED_TILES;
	return matrix;
}

/* Adds the two products that have a low half to the step's addend, and leaves it the third. */
static void emit_low_products(struct builder *b, struct step *step, struct ref x,
			      const struct ggml_tensor *weights, const int64_t *size)
{
	const struct halves rows = halve(b, x), columns = halve(b, ref_of(b, weights));
	const struct operand sum = temporary(b, DRM_FTT_FORMAT_F32, size);

	step->operands[1] = rows.high;
	step->operands[2] = transposed(columns.high);
	emit(b, (struct step){
		DRM_FTT_OP_MATMUL, { sum, rows.low, step->operands[2], step->operands[3] },
	});
	emit(b, (struct step){ DRM_FTT_OP_MATMUL, { sum, rows.high, transposed(columns.low), sum } });
	step->operands[3] = sum;
}

void lower_product(struct builder *b, const struct ggml_tensor *node)
{
	const struct ggml_tensor *sum = sole_reader(b, b->at, GGML_OP_ADD);
	const struct ggml_tensor *term = sum ? other_source(sum, node) : NULL, *result = node;
	struct step step = { DRM_FTT_OP_MATMUL };
	struct ref x = ref_of(b, node->src[1]);
	struct view out;

	if (lower_siblings(b, node))
		return;
	if (ggml_is_matrix(node->src[0]))
		x.view = stack(x.view);
	if (term && (is_row_for(term, node) ||
		     (ggml_are_same_shape(term, node) && x.view.size[1] == node->ne[1]))) {
		step.operands[3] = input(b, ref_of(b, term), NEED_TILES);
		b->done[b->at + 1] = true;
		result = sum;
	}
	out = x.view;
	out.size[0] = node->ne[0];
	if (is_fine_product(node)) {
		emit_low_products(b, &step, x, node->src[0], out.size);
	} else {
		step.operands[1] = input(b, x, NEED_BF16);
		step.operands[2] = weights_operand(b, node->src[0]);
	}
	step.operands[0] = output(b, result, out.size, false);
	emit(b, step);
}
