/* SPDX-License-Identifier: MIT */
/* Makes a graph into ops. */
#ifndef GGML_FTT_BUILDER_H
#define GGML_FTT_BUILDER_H

#include "graph.h"
#include "program.h"

/**
 * DOC: From a graph to a list
 *
 * graph.c finds who uses each tensor. builder.c then takes the nodes in order, and has nodes.c,
 * product.c or rope.c add the ops for each, perhaps for some later nodes too. Those ask operands.c
 * for their tensors, and it adds whatever conversions that takes.
 *
 * A result lives in scratch memory, as tiles where it can. A head of attention is a range of
 * columns there, so most of ggml's reshaping moves nothing. A view that cuts through tiles is taken
 * of a copy in rows. The list fetches its inputs from host memory, and ends by putting there
 * whatever may be read afterwards.
 *
 * All this is done at least twice. The first pass gives objects their forms and notes how each
 * result is read, so that the last can have its producer write just that.
 *
 * A failure is noted in the builder, and the node that met it carries on with harmless operands.
 */

/**
 * enum need - What an op wants of an input.
 * @NEED_ANY: Whatever there is.
 * @NEED_TILES: Tiles, since few cores would read many rows, or many the same ones.
 * @NEED_BF16: Tiles of bf16.
 * @NEED_QUERIES: bf16 in any layout.
 * @NEED_CACHE: Likewise, and an object had best stay so.
 * @NEED_WEIGHTS: The second operand of MATMUL.
 */
enum need {
	NEED_ANY,
	NEED_TILES,
	NEED_BF16,
	NEED_QUERIES,
	NEED_CACHE,
	NEED_WEIGHTS,
};

/* Some elements of a root. */
struct ref {
	struct value *value;
	struct view view;
};

/**
 * struct place - Where a value is, at the present point of a pass.
 * @object: The object that it is, if it is one and has been used.
 * @store: Otherwise its own store, if @ready.
 * @ready: Whether it has one.
 * @rows: A copy in rows, if that has a block.
 * @view: The view of it that was last converted.
 * @converted: The result of that, if it has a block.
 * @tiles_read: An op has read its tiles as they are. This lasts from pass to pass.
 */
struct place {
	const struct object *object;
	struct store store;
	bool ready;
	struct store rows;
	struct view view;
	struct operand converted;
	bool tiles_read;
};

/**
 * struct builder - The state of the making of one list.
 * @card: For which card.
 * @graph: Of what.
 * @asking: The ops will only be checked, so nothing on the card is touched.
 * @pass: Counts from zero.
 * @program: The ops so far.
 * @places: One for each of the graph's values.
 * @done: For each node, whether it has its ops.
 * @at: The index of the present node.
 * @pending: A CONVERT that is to follow that node's ops, if it has a type.
 * @angles: The results of ANGLES so far.
 * @nr_angles: How many.
 * @single_use: The ops depend on data that may change unseen, so they must not be kept.
 * @err: Zero or a negative errno.
 * @why: The reason for it.
 */
struct builder {
	struct card *card;
	const struct graph *graph;
	bool asking;
	int pass;
	struct program program;
	struct place *places;
	bool *done;
	int at;
	struct step pending;
	struct angles *angles;
	int nr_angles;
	bool single_use;
	int err;
	char why[400];
};

int builder_run(struct builder *b, struct card *card, const struct graph *graph, bool asking);
void builder_free(struct builder *b);
void refuse(struct builder *b, const char *why);
bool failed(struct builder *b, int err);
void emit(struct builder *b, struct step step);
const struct ggml_tensor *sole_reader(struct builder *b, int at, enum ggml_op op);
const struct ggml_tensor *other_source(const struct ggml_tensor *node,
				       const struct ggml_tensor *one);
bool is_row_for(const struct ggml_tensor *row, const struct ggml_tensor *matrix);

struct ref ref_of(struct builder *b, const struct ggml_tensor *tensor);
struct ref ref_heads(struct ref ref, bool heads);
bool has_heads(struct builder *b, struct ref ref);
struct object *object_of(struct builder *b, const struct value *value);
struct store scratch(struct builder *b, uint32_t format, uint32_t layout, int64_t columns,
		     int64_t rows,
		     int64_t matrices);
struct operand temporary(struct builder *b, uint32_t format, const int64_t *size);
struct operand input(struct builder *b, struct ref source, enum need need);
struct operand destination(struct builder *b, struct ref ref);
struct operand output(struct builder *b, const struct ggml_tensor *node, const int64_t *size,
		      bool heads);
struct store output_rows(struct builder *b, const struct ggml_tensor *node);
struct store output_joined(struct builder *b, const struct ggml_tensor *const *nodes, int count,
			   int64_t rows);
void forget_copies(struct builder *b, const struct value *value);
void write_back(struct builder *b, struct value *value);

void lower_node(struct builder *b, const struct ggml_tensor *node);
void lower_product(struct builder *b, const struct ggml_tensor *node);
void lower_rope(struct builder *b, const struct ggml_tensor *node);

static inline struct step conversion(struct operand to, struct operand from)
{
	return (struct step){ DRM_FTT_OP_CONVERT, { to, from } };
}

static inline uint32_t float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

#endif
