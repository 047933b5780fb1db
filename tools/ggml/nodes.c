// SPDX-License-Identifier: MIT
/* Makes ops of ggml's nodes, other than products and rotations, or says why there are none. */
#include "builder.h"

static void lower_binary(struct builder *b, const struct ggml_tensor *node, uint32_t type,
			 const struct ggml_tensor *second)
{
	struct ref x = ref_of(b, node->src[0]), y = ref_of(b, second);
	bool heads = has_heads(b, x);
	struct step step = { type };

	for (int i = 0; i < GGML_MAX_DIMS; i++)
		if (second->ne[i] != 1 && second->ne[i] != node->ne[i])
			refuse(b, "the card repeats only along sizes of 1");
	x = ref_heads(x, heads);
	step.operands[1] = input(b, x, NEED_ANY);
	step.operands[2] = input(b, ref_heads(y, heads), NEED_ANY);
	step.operands[0] = output(b, node, x.view.size, heads);
	emit(b, step);
}

/* Completes an op that takes its first source row by row, and whose result has that shape. */
static void emit_map(struct builder *b, const struct ggml_tensor *node,
		     const struct ggml_tensor *result,
		     struct step step, enum need need)
{
	struct ref x = ref_of(b, node->src[0]);
	bool heads = has_heads(b, x);

	x = ref_heads(x, heads);
	step.operands[1] = input(b, x, need);
	step.operands[0] = output(b, result, x.view.size, heads);
	emit(b, step);
}

static uint32_t unary_function(struct builder *b, const struct ggml_tensor *node)
{
	switch (ggml_get_unary_op(node)) {
	case GGML_UNARY_OP_NEG:
		return DRM_FTT_FUNCTION_NEG;
	case GGML_UNARY_OP_ABS:
		return DRM_FTT_FUNCTION_ABS;
	case GGML_UNARY_OP_RELU:
		return DRM_FTT_FUNCTION_RELU;
	case GGML_UNARY_OP_SILU:
		return DRM_FTT_FUNCTION_SILU;
	case GGML_UNARY_OP_GELU:
		return DRM_FTT_FUNCTION_GELU_TANH;
	case GGML_UNARY_OP_GELU_ERF:
		return DRM_FTT_FUNCTION_GELU;
	case GGML_UNARY_OP_TANH:
		return DRM_FTT_FUNCTION_TANH;
	case GGML_UNARY_OP_SIGMOID:
		return DRM_FTT_FUNCTION_SIGMOID;
	case GGML_UNARY_OP_EXP:
		return DRM_FTT_FUNCTION_EXP;
	default:
		refuse(b, "the card lacks this function");
		return 0;
	}
}

static void lower_unary(struct builder *b, const struct ggml_tensor *node, uint32_t function)
{
	struct step step = { DRM_FTT_OP_UNARY, .params = { function } };

	if (node->op == GGML_OP_SCALE)
		memcpy(&step.params[1], node->op_params, 2 * sizeof(float));
	emit_map(b, node, node, step, NEED_ANY);
}

static uint32_t gate_function(struct builder *b, const struct ggml_tensor *node)
{
	switch (ggml_get_glu_op(node)) {
	case GGML_GLU_OP_REGLU:
		return DRM_FTT_FUNCTION_RELU;
	case GGML_GLU_OP_GEGLU:
		return DRM_FTT_FUNCTION_GELU_TANH;
	case GGML_GLU_OP_GEGLU_ERF:
		return DRM_FTT_FUNCTION_GELU;
	case GGML_GLU_OP_SWIGLU:
		return DRM_FTT_FUNCTION_SILU;
	default:
		refuse(b, "the card lacks this gate");
		return 0;
	}
}

static void lower_gated(struct builder *b, const struct ggml_tensor *node)
{
	struct ref gate = ref_of(b, node->src[0]);
	struct ref up = node->src[1] ? ref_of(b, node->src[1]) : gate;
	struct step step = { DRM_FTT_OP_GATED, .params = { gate_function(b, node) } };

	/* A single source has the two as halves of its rows. */
	if (!node->src[1]) {
		bool swapped = ggml_get_op_params_i32(node, 1);

		gate.view.size[0] = node->ne[0];
		up.view.size[0] = node->ne[0];
		(swapped ? &gate : &up)->view.offset += node->ne[0];
	}
	step.operands[1] = input(b, gate, NEED_ANY);
	step.operands[2] = input(b, up, NEED_ANY);
	step.operands[0] = output(b, node, node->ne, false);
	emit(b, step);
}

/* A norm takes over a MUL by a weight that follows it, and then an ADD of a bias. */
static void lower_norm(struct builder *b, const struct ggml_tensor *node, uint32_t type)
{
	static const enum ggml_op followers[] = { GGML_OP_MUL, GGML_OP_ADD };
	struct step step = { type, .params = { node->op_params[0] } };
	const struct ggml_tensor *result = node;

	for (int i = 0; i < (int)ARRAY_SIZE(followers); i++) {
		const struct ggml_tensor *next = sole_reader(b, b->at + i, followers[i]);

		if (!next || !is_row_for(other_source(next, result), node))
			break;
		step.operands[2 + i] = input(b, ref_of(b, other_source(next, result)), NEED_TILES);
		b->done[b->at + i + 1] = true;
		result = next;
	}
	emit_map(b, node, result, step, NEED_TILES);
}

static void lower_reduce(struct builder *b, const struct ggml_tensor *node, uint32_t reduction)
{
	struct step step = { DRM_FTT_OP_REDUCE, .params = { reduction } };

	step.operands[1] = input(b, ref_of(b, node->src[0]), NEED_TILES);
	step.operands[0] = output(b, node, node->ne, false);
	emit(b, step);
}

/* Where ggml has fewer of something it goes round them, and the card repeats each. */
static void check_repeats(struct builder *b, const int64_t *fewer, const int64_t *all)
{
	for (int i = 0; i < 2; i++)
		if (fewer[i] != 1 && fewer[i] != all[i])
			refuse(b, "the card does not cycle through matrices");
}

static struct operand mask_for(struct builder *b, const struct ggml_tensor *mask,
			       const struct ggml_tensor *rows)
{
	struct ref ref;

	if (!mask)
		return (struct operand){};
	ref = ref_of(b, mask);
	check_repeats(b, mask->ne + 2, rows->ne + 2);
	if (mask->ne[1] < rows->ne[1])
		refuse(b, "the mask has too few rows");
	ref.view.size[1] = rows->ne[1];
	return input(b, ref, NEED_TILES);
}

static void lower_softmax(struct builder *b, const struct ggml_tensor *node)
{
	struct step step = { DRM_FTT_OP_SOFTMAX, .params = { node->op_params[0] } };

	if (ggml_get_op_params_f32(node, 1) || node->src[2])
		refuse(b, "the card has neither ALiBi nor sinks");
	step.operands[1] = input(b, ref_of(b, node->src[0]), NEED_TILES);
	step.operands[2] = mask_for(b, node->src[1], node);
	step.operands[0] = output(b, node, node->ne, false);
	emit(b, step);
}

static void lower_attention(struct builder *b, const struct ggml_tensor *node)
{
	struct step step = { DRM_FTT_OP_ATTENTION, .params = { node->op_params[0] } };
	const int64_t *ne = node->ne;

	if (ggml_get_op_params_f32(node, 1) || ggml_get_op_params_f32(node, 2) || node->src[4])
		refuse(b, "the card has no ALiBi, soft cap or sinks");
	step.operands[1] = input(b, ref_of(b, node->src[0]), NEED_QUERIES);
	step.operands[2] = input(b, ref_of(b, node->src[1]), NEED_CACHE);
	step.operands[3] = input(b, ref_of(b, node->src[2]), NEED_CACHE);
	step.operands[4] = mask_for(b, node->src[3], node->src[0]);
	step.operands[0] = output(b, node, (int64_t []){ ne[0], ne[2], ne[1], ne[3] }, true);
	emit(b, step);
}

static void lower_get_rows(struct builder *b, const struct ggml_tensor *node)
{
	struct step step = { DRM_FTT_OP_GATHER };

	step.operands[1] = input(b, ref_of(b, node->src[0]), NEED_ANY);
	step.operands[2] = input(b, ref_of(b, node->src[1]), NEED_ANY);
	step.operands[0] = output(b, node, node->ne, false);
	emit(b, step);
}

/* Returns a source that an op can read while it writes @to. */
static struct operand apart_from(struct builder *b, struct ref from, struct ref to)
{
	struct operand operand = input(b, from, NEED_ANY), copy;

	if (from.value != to.value)
		return operand;
	copy = temporary(b, operand.tensor.format, from.view.size);
	emit(b, conversion(copy, operand));
	return copy;
}

static void lower_set_rows(struct builder *b, const struct ggml_tensor *node)
{
	/* ggml leaves rows that have the same index undefined. */
	struct step step = { DRM_FTT_OP_SCATTER, .params = { DRM_FTT_ORDER_ANY } };
	struct ref table = ref_of(b, node);

	check_repeats(b, node->src[1]->ne + 1, node->ne + 2);
	step.operands[1] = apart_from(b, ref_of(b, node->src[0]), table);
	step.operands[2] = input(b, ref_of(b, node->src[1]), NEED_ANY);
	step.operands[0] = destination(b, table);
	emit(b, step);
}

static struct view reshape(struct view dense, const int64_t *size)
{
	struct view view = view_dense(size);

	view.offset = dense.offset;
	return view;
}

static void lower_copy(struct builder *b, const struct ggml_tensor *node)
{
	struct ref from = ref_of(b, node->src[0]), to = ref_of(b, node);
	struct step step = { DRM_FTT_OP_CONVERT };
	bool heads;

	if (!node->view_src) {
		emit_map(b, node, node, step, NEED_ANY);
		return;
	}
	if (view_is_dense(&from.view) &&
	    (!view_is_dense(&to.view) || ggml_is_quantized(node->type)))
		from.view = reshape(from.view, to.view.size);
	else if (view_is_dense(&to.view))
		to.view = reshape(to.view, from.view.size);
	if (memcmp(from.view.size, to.view.size, sizeof(to.view.size)))
		refuse(b, "both sides have gaps, and their shapes differ");
	heads = has_heads(b, to) || has_heads(b, from);
	step.operands[1] = apart_from(b, ref_heads(from, heads), to);
	step.operands[0] = destination(b, ref_heads(to, heads));
	emit(b, step);
}

/* Copies a source into the part of a result in rows that starts at the index @start. */
static void copy_into(struct builder *b, const struct ggml_tensor *node, const struct store *store,
		      const struct ggml_tensor *source, const int64_t *start)
{
	struct step step = { DRM_FTT_OP_CONVERT };
	struct view view = view_dense(node->ne);

	for (int i = 0; i < GGML_MAX_DIMS; i++) {
		view.offset += start[i] * view.stride[i];
		view.size[i] = source->ne[i];
	}
	step.operands[1] = input(b, ref_of(b, source), NEED_ANY);
	store_operand(store, &view, true, &step.operands[0]);
	emit(b, step);
}

static void lower_concat(struct builder *b, const struct ggml_tensor *node)
{
	uint32_t dim = node->op_params[0] & (GGML_MAX_DIMS - 1);
	struct store store = output_rows(b, node);
	int64_t start[GGML_MAX_DIMS] = {};

	copy_into(b, node, &store, node->src[0], start);
	start[dim] = node->src[0]->ne[dim];
	copy_into(b, node, &store, node->src[1], start);
}

static void fill(struct builder *b, const struct store *store, int64_t elements, uint32_t word)
{
	emit(b, (struct step){
		DRM_FTT_OP_FILL, { { { store->at }, store->block } }, { word },
		elements * unit_bytes(store->format, store->layout),
	});
}

/* The value goes to one element, which the whole result then repeats. */
static void lower_fill(struct builder *b, const struct ggml_tensor *node)
{
	struct store element = scratch(b, DRM_FTT_FORMAT_F32, DRM_FTT_LAYOUT_ROWS, 1, 1, 1);
	struct step step = {
		DRM_FTT_OP_UNARY, .params = { DRM_FTT_FUNCTION_SCALE, float_bits(1) },
	};

	fill(b, &element, 1, node->op_params[0]);
	store_operand(&element, &(struct view){ .size = { 1, 1, 1, 1 } }, false, &step.operands[1]);
	step.operands[0] = output(b, node, node->ne, false);
	emit(b, step);
}

static void lower_pad(struct builder *b, const struct ggml_tensor *node)
{
	const int32_t *params = node->op_params;
	const int64_t start[] = { params[0], params[2], params[4], params[6] };
	struct store store = output_rows(b, node);

	for (int i = 0; i < 2 * GGML_MAX_DIMS; i++)
		if (params[i] < 0 || params[2 * GGML_MAX_DIMS])
			refuse(b, "the card only adds zeros");
	fill(b, &store, ggml_nelements(node), 0);
	copy_into(b, node, &store, node->src[0], start);
}

void lower_node(struct builder *b, const struct ggml_tensor *node)
{
	switch (node->op) {
	case GGML_OP_ADD:
		return lower_binary(b, node, DRM_FTT_OP_ADD, node->src[1]);
	case GGML_OP_SUB:
		return lower_binary(b, node, DRM_FTT_OP_SUB, node->src[1]);
	case GGML_OP_MUL:
		return lower_binary(b, node, DRM_FTT_OP_MUL, node->src[1]);
	case GGML_OP_DIV:
		return lower_binary(b, node, DRM_FTT_OP_DIV, node->src[1]);
	case GGML_OP_SQR:
		return lower_binary(b, node, DRM_FTT_OP_MUL, node->src[0]);
	case GGML_OP_SCALE:
		return lower_unary(b, node, DRM_FTT_FUNCTION_SCALE);
	case GGML_OP_SQRT:
		return lower_unary(b, node, DRM_FTT_FUNCTION_SQRT);
	case GGML_OP_LOG:
		return lower_unary(b, node, DRM_FTT_FUNCTION_LOG);
	case GGML_OP_UNARY:
		return lower_unary(b, node, unary_function(b, node));
	case GGML_OP_GLU:
		return lower_gated(b, node);
	case GGML_OP_RMS_NORM:
		return lower_norm(b, node, DRM_FTT_OP_RMS_NORM);
	case GGML_OP_NORM:
		return lower_norm(b, node, DRM_FTT_OP_LAYER_NORM);
	case GGML_OP_SUM_ROWS:
		return lower_reduce(b, node, DRM_FTT_REDUCE_SUM);
	case GGML_OP_MEAN:
		return lower_reduce(b, node, DRM_FTT_REDUCE_MEAN);
	case GGML_OP_SOFT_MAX:
		return lower_softmax(b, node);
	case GGML_OP_FLASH_ATTN_EXT:
		return lower_attention(b, node);
	case GGML_OP_MUL_MAT:
		return lower_product(b, node);
	case GGML_OP_ROPE:
		return lower_rope(b, node);
	case GGML_OP_GET_ROWS:
		return lower_get_rows(b, node);
	case GGML_OP_SET_ROWS:
		return lower_set_rows(b, node);
	case GGML_OP_CPY:
	case GGML_OP_CONT:
	case GGML_OP_DUP:
		return lower_copy(b, node);
	case GGML_OP_CONCAT:
		return lower_concat(b, node);
	case GGML_OP_FILL:
		return lower_fill(b, node);
	case GGML_OP_PAD:
		return lower_pad(b, node);
	default:
		refuse(b, "the card lacks this op");
	}
}
