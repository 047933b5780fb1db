// SPDX-License-Identifier: MIT
/*
 * Makes ops of ggml's rotary embeddings: one ANGLES for all nodes that turn alike, and one ROPE for
 * queries and keys that lie side by side.
 */
#include "builder.h"

/* How many nodes ahead to look for the keys. */
#define HORIZON		8

/* The node's parameters, as ggml_rope_ext() lays them out. */
struct rope {
	int32_t unused, dims, mode, context, original_context;
	float base, scale, extrapolation, magnitude, beta_fast, beta_slow;
	int32_t sections[4], offset;
};

_Static_assert(sizeof(struct rope) <= GGML_MAX_OP_PARAMS, "the parameters are ggml's");

struct angles {
	const struct ggml_tensor *node;
	struct operand cos, sin;
};

static bool turn_alike(const struct ggml_tensor *x, const struct ggml_tensor *y)
{
	return x->src[1] == y->src[1] && x->src[2] == y->src[2] &&
	       !memcmp(x->op_params, y->op_params, sizeof(struct rope));
}

/* The divisors of the frequencies are a model's constants, so the table is made with them. */
static const float *factors_of(struct builder *b, const struct ggml_tensor *tensor)
{
	const struct value *value = graph_root(b->graph, tensor);
	struct object *object = object_of(b, value);

	if (tensor->op != GGML_OP_NONE || tensor->view_src || value->written ||
	    (object && object->written))
		refuse(b, "the factors of the frequencies are not constant");
	if (b->asking || b->err)
		return NULL;
	if (object)
		return failed(b, object_know(object)) ? NULL : object->known;
	b->single_use = true;
	return tensor->data;
}

/* The turns for each position of a pair of columns, with YaRN's blend of two scales. */
static double frequency(const struct rope *rope, const float *factors, int pair)
{
	double radians = pow(powf(rope->base, -2.0f / rope->dims), pair), blend = 0;
	float ramp[2];

	if (factors)
		radians /= factors[pair];
	if (rope->extrapolation) {
		ggml_rope_yarn_corr_dims(rope->dims, rope->original_context, rope->base,
					 rope->beta_fast, rope->beta_slow, ramp);
		blend = (pair - ramp[0]) / fmax(0.001, ramp[1] - ramp[0]);
		blend = (1 - fmin(1, fmax(0, blend))) * rope->extrapolation;
	}
	return radians * (rope->scale * (1 - blend) + blend) / (2 * M_PI);
}

static struct operand frequencies(struct builder *b, const struct ggml_tensor *node,
				  const struct rope *rope)
{
	const float *factors = node->src[2] ? factors_of(b, node->src[2]) : NULL;
	float *table = resize(NULL, 2 * rope->dims, sizeof(*table)), *rest = table + rope->dims;
	bool halves = rope->mode == GGML_ROPE_TYPE_NEOX;
	struct operand operand = {};

	for (int i = 0, pairs = rope->dims / 2; i < rope->dims; i++) {
		double turns = frequency(rope, factors, halves ? i % pairs : i / 2);

		if (halves ? i < pairs : i % 2 == 0)
			turns = -turns;
		table[i] = turns;
		rest[i] = turns - table[i];
	}
	tt_tensor_init(&operand.tensor, DRM_FTT_FORMAT_F32, DRM_FTT_LAYOUT_ROWS, 2,
		       (uint32_t []){ rope->dims, 2 });
	if (!b->asking && !b->err)
		failed(b, card_constant(b->card, table, 2 * rope->dims * sizeof(*table),
					&operand.tensor.at));
	free(table);
	return operand;
}

static struct angles angles_for(struct builder *b, const struct ggml_tensor *node,
				const struct rope *rope)
{
	const int64_t size[] = { rope->dims, node->ne[2], 1, 1 };
	float magnitude = rope->magnitude;
	struct angles angles = { node };
	struct step step;

	for (int i = 0; i < b->nr_angles; i++)
		if (turn_alike(b->angles[i].node, node))
			return b->angles[i];
	if (rope->extrapolation)
		magnitude *= 1 + 0.1f * logf(1 / rope->scale);
	angles.cos = temporary(b, DRM_FTT_FORMAT_F32, size);
	angles.sin = temporary(b, DRM_FTT_FORMAT_F32, size);
	step = (struct step){ DRM_FTT_OP_ANGLES, { angles.cos, angles.sin } };
	step.params[0] = float_bits(magnitude);
	step.operands[2] = input(b, ref_of(b, node->src[1]), NEED_ANY);
	step.operands[3] = frequencies(b, node, rope);
	emit(b, step);
	b->angles = grow(b->angles, b->nr_angles, sizeof(*b->angles));
	b->angles[b->nr_angles++] = angles;
	return angles;
}

/* Whether a node's source is ready, in whole tiles, and nothing will write it or the result. */
static bool can_join(struct builder *b, const struct ggml_tensor *node, struct operand *source)
{
	struct ref ref = ref_heads(ref_of(b, node->src[0]), true);
	const struct place *place = &b->places[ref.value - b->graph->values];

	return !node->view_src && node->type == GGML_TYPE_F32 && node->ne[3] == 1 &&
	       !(node->ne[0] % SIDE) && !graph_root(b->graph, node)->written &&
	       !graph_root(b->graph, node->src[1])->written && place->ready &&
	       store_operand(&place->store, &ref.view, false, source) &&
	       source->tensor.layout == DRM_FTT_LAYOUT_TILES &&
	       (node->ne[1] == 1 || ref.view.stride[2] == node->ne[0]);
}

/* Looks for a later node whose heads continue those of @node, and completes one op for both. */
static bool join_keys(struct builder *b, const struct ggml_tensor *node, struct step *step)
{
	struct drm_ftt_tensor *queries = &step->operands[1].tensor;
	uint64_t head_bytes = node->ne[0] / SIDE * queries->stride[0];
	struct operand keys;

	if (!can_join(b, node, &keys))
		return false;
	for (int i = b->at + 1; i < MIN(b->at + HORIZON, b->graph->nr_nodes); i++) {
		const struct ggml_tensor *both[] = { node, b->graph->nodes[i] };
		int64_t heads = node->ne[1] + both[1]->ne[1];
		struct store store;
		struct view view;

		if (b->done[i] || both[1]->op != GGML_OP_ROPE || !turn_alike(node, both[1]) ||
		    both[1]->ne[0] != node->ne[0] || heads > DRM_FTT_MAX_MATRICES ||
		    !can_join(b, both[1], &keys) || keys.block != step->operands[1].block ||
		    keys.tensor.at.offset != queries->at.offset + node->ne[1] * head_bytes)
			continue;
		queries->size[2] = heads;
		queries->stride[2] = head_bytes;
		store = output_joined(b, both, ARRAY_SIZE(both), node->ne[2]);
		view = view_dense((int64_t []){ node->ne[0], heads, node->ne[2], 1 });
		view = view_swap(view, 1, 2);
		store_operand(&store, &view, true, &step->operands[0]);
		b->done[i] = true;
		return true;
	}
	return false;
}

void lower_rope(struct builder *b, const struct ggml_tensor *node)
{
	struct ref x = ref_heads(ref_of(b, node->src[0]), true);
	struct step step = { DRM_FTT_OP_CONVERT };
	struct angles angles;
	struct rope rope;

	memcpy(&rope, node->op_params, sizeof(rope));
	if ((rope.mode != GGML_ROPE_TYPE_NEOX && rope.mode) || rope.offset || rope.dims < 0 ||
	    rope.dims % 2 || rope.dims > node->ne[0]) {
		refuse(b, "the card turns only the first columns, by one position");
		return;
	}
	step.operands[1] = input(b, x, NEED_ANY);
	/* llama.cpp decides where the factors go by asking about a node that turns nothing. */
	if (rope.dims) {
		angles = angles_for(b, node, &rope);
		step.type = DRM_FTT_OP_ROPE;
		step.params[0] = rope.mode ? DRM_FTT_PAIR_HALVES : DRM_FTT_PAIR_NEIGHBOURS;
		step.operands[2] = angles.cos;
		step.operands[3] = angles.sin;
	}
	if (!join_keys(b, node, &step))
		step.operands[0] = output(b, node, x.view.size, true);
	emit(b, step);
}
