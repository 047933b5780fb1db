// SPDX-License-Identifier: MIT
/* Takes a graph's nodes in order until they have all become ops; builder.h has the overview. */
#include "builder.h"

/* Each object changes its form at most twice, so a graph that needs more passes never settles. */
#define MAX_PASSES	8

static void note_failure(struct builder *b, int err, const char *why)
{
	const struct ggml_tensor *node = b->graph->nodes[b->at];

	if (b->err)
		return;
	b->err = err;
	snprintf(b->why, sizeof(b->why), "%s (%s): %s", node->name, ggml_op_desc(node), why);
}

void refuse(struct builder *b, const char *why)
{
	note_failure(b, -EOPNOTSUPP, why);
}

/* Notes a failure of libtt's. */
bool failed(struct builder *b, int err)
{
	if (err)
		note_failure(b, err, tt_error());
	return err;
}

void emit(struct builder *b, struct step step)
{
	step.node = b->graph->nodes[b->at];
	program_add(&b->program, &step);
}

/* Returns the node after the one at index @at, if it is an @op and that one's only reader. */
const struct ggml_tensor *sole_reader(struct builder *b, int at, enum ggml_op op)
{
	const struct ggml_tensor *node = b->graph->nodes[at], *next;
	const struct value *value = graph_root(b->graph, node);

	if (at + 1 == b->graph->nr_nodes || node->view_src || value->readers != 1 ||
	    value->escapes ||
	    value->written)
		return NULL;
	next = b->graph->nodes[at + 1];
	if (next->op != op || next->view_src || (next->src[0] != node && next->src[1] != node) ||
	    !ggml_are_same_shape(next, node) || next->type != GGML_TYPE_F32 ||
	    other_source(next, node)->type != GGML_TYPE_F32)
		return NULL;
	return next;
}

const struct ggml_tensor *other_source(const struct ggml_tensor *node,
				       const struct ggml_tensor *one)
{
	return node->src[node->src[0] == one];
}

bool is_row_for(const struct ggml_tensor *row, const struct ggml_tensor *matrix)
{
	return row->ne[0] == matrix->ne[0] && ggml_nrows(row) == 1;
}

static void build_node(struct builder *b)
{
	const struct ggml_tensor *node = b->graph->nodes[b->at];

	lower_node(b, node);
	if (b->pending.type)
		emit(b, b->pending);
	b->pending.type = DRM_FTT_OP_NOP;
	if (node->view_src)
		forget_copies(b, graph_root(b->graph, node));
}

static void build_pass(struct builder *b)
{
	const struct graph *graph = b->graph;

	program_free(&b->program);
	b->nr_angles = 0;
	memset(b->done, 0, graph->nr_nodes * sizeof(*b->done));
	for (int i = 0; i < graph->nr_values; i++)
		b->places[i] = (struct place){ .tiles_read = b->places[i].tiles_read };
	for (int i = 0; !b->err && i < graph->nr_nodes; i++) {
		b->at = i;
		if (!b->done[i])
			build_node(b);
	}
	if (b->asking)
		return;
	/* Of tensors that ggml has given one address, the last to be made must be written last. */
	for (int i = 0; !b->err && i < graph->nr_values; i++)
		if (graph->values[i].written && !graph->values[i].produced)
			write_back(b, &graph->values[i]);
	for (int i = 0; !b->err && i < graph->nr_nodes; i++) {
		struct value *value = graph_root(graph, graph->nodes[i]);

		b->at = i;
		if (value->tensor == graph->nodes[i] && value->escapes)
			write_back(b, value);
	}
}

/* Fills in ``program``, or else ``why``. Call builder_free() either way. */
int builder_run(struct builder *b, struct card *card, const struct graph *graph, bool asking)
{
	uint64_t changes;

	*b = (struct builder){
		.card = card,
		.graph = graph,
		.asking = asking,
		.places = zeroed(graph->nr_values, sizeof(*b->places)),
		.done = zeroed(graph->nr_nodes, sizeof(*b->done)),
	};
	do {
		changes = card->changes;
		build_pass(b);
		if (++b->pass == MAX_PASSES)
			refuse(b,
			       "the graph's tensors overlap in a way that the card cannot follow");
	} while (!b->err && !asking && (b->pass == 1 || changes != card->changes));
	return b->err;
}

void builder_free(struct builder *b)
{
	program_free(&b->program);
	free(b->places);
	free(b->done);
	free(b->angles);
}
