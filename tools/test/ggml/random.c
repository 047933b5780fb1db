// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded random graphs, full of what could mislead the backend: views that cut through tiles,
 * shared results, writes in place, nodes that only the CPU has, and callbacks that look on.
 */
#include "rig.h"

#define MOVES		14
#define RUNS		2
#define MAX_POOL	(4 * MOVES)
#define MAX_NMSE	1e-2

struct maker {
	struct rig rig;
	struct ggml_tensor *pool[MAX_POOL];
	int count;
	struct ggml_tensor *input;
	struct ggml_tensor *positions;
	int64_t rows;
};

/* All that a run has let its user see, in order. */
struct record {
	int count;
	struct {
		char name[GGML_MAX_NAME];
		float *floats;
		size_t count;
	} seen[4096];
	unsigned int every;
};

static int64_t any_width(void)
{
	static const int64_t widths[] = { 32, 64, 64, 96, 128, 40 };

	return widths[pick(ARRAY_SIZE(widths))];
}

static struct ggml_tensor *keep(struct maker *m, struct ggml_tensor *tensor)
{
	ggml_build_forward_expand(m->rig.graph, tensor);
	m->pool[m->count++] = tensor;
	return tensor;
}

/* Recent results are likelier, which makes the chains that get fused. */
static struct ggml_tensor *any(struct maker *m)
{
	return m->pool[pick(2) ? m->count - 1 : pick(m->count)];
}

static struct ggml_tensor *like(struct maker *m, struct ggml_tensor *x)
{
	for (int i = 0, first = pick(m->count); i < m->count; i++)
		if (ggml_are_same_shape(m->pool[(first + i) % m->count], x))
			return m->pool[(first + i) % m->count];
	return x;
}

static struct ggml_tensor *dense(struct maker *m, struct ggml_tensor *x)
{
	return ggml_is_contiguous(x) ? x : ggml_cont(m->rig.nodes, x);
}

static struct ggml_tensor *row(struct maker *m, int64_t width)
{
	return ggml_new_tensor_1d(m->rig.weights, GGML_TYPE_F32, width);
}

static void products(struct maker *m, struct ggml_tensor *x)
{
	static const enum ggml_type types[] = { GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_Q8_0 };
	enum ggml_type type = types[pick(x->ne[0] % 32 ? 2 : 3)];
	struct ggml_context *ctx = m->rig.nodes;
	int addend = pick(4);

	for (int count = 1 + pick(3); count; count--) {
		struct ggml_tensor *w = ggml_new_tensor_2d(m->rig.weights, type, x->ne[0],
							   any_width());
		struct ggml_tensor *y = ggml_mul_mat(ctx, w, x);

		if (addend == 1)
			y = ggml_add(ctx, y, row(m, y->ne[0]));
		else if (addend == 2)
			y = ggml_add(ctx, like(m, y), y);
		keep(m, y);
	}
}

static void norm(struct maker *m, struct ggml_tensor *x)
{
	struct ggml_context *ctx = m->rig.nodes;

	x = (pick(2) ? ggml_rms_norm : ggml_norm)(ctx, x, 1e-2);
	if (!pick(3))
		keep(m, x);
	x = ggml_mul(ctx, x, pick(4) ? row(m, x->ne[0]) : like(m, x));
	keep(m, pick(2) ? ggml_add(ctx, x, row(m, x->ne[0])) : x);
}

static void heads(struct maker *m, struct ggml_tensor *x)
{
	int64_t size = x->ne[0] % 32 || !pick(4) ? 8 : 32;
	struct ggml_context *ctx = m->rig.nodes;
	struct ggml_tensor *y;

	y = ggml_view_3d(ctx, x, size, x->ne[0] / size, m->rows, size * sizeof(float), x->nb[1], 0);
	if (pick(2))
		y = ggml_mul(ctx, ggml_rms_norm(ctx, y, 1e-2), row(m, size));
	y = ggml_rope(ctx, y, m->positions, pick(3) ? size : size / 2,
		      pick(2) ? GGML_ROPE_TYPE_NEOX : 0);
	keep(m, ggml_reshape_2d(ctx, y, x->ne[0], m->rows));
}

static void columns(struct maker *m, struct ggml_tensor *x)
{
	int64_t unit = x->ne[0] > 32 && pick(2) ? 32 : 8, first = pick(x->ne[0] / unit) * unit;
	int64_t width = (1 + pick((x->ne[0] - first) / unit)) * unit;

	keep(m, ggml_view_2d(m->rig.nodes, x, width, m->rows, x->nb[1], first * sizeof(float)));
}

static void mixed_rows(struct maker *m, struct ggml_tensor *x)
{
	struct ggml_context *ctx = m->rig.nodes;
	struct ggml_tensor *weights = ggml_soft_max_ext(ctx, ggml_mul_mat(ctx, x, like(m, x)), NULL,
							0.1f / x->ne[0], 0);

	keep(m, ggml_mul_mat(ctx, ggml_cont(ctx, ggml_transpose(ctx, x)), weights));
}

static void elementwise(struct maker *m, struct ggml_tensor *x)
{
	struct ggml_context *ctx = m->rig.nodes;
	struct ggml_tensor *first_row = ggml_view_1d(ctx, like(m, x), x->ne[0], 0);

	switch (pick(5)) {
	case 0:
		keep(m, ggml_add(ctx, x, pick(2) ? like(m, x) : first_row));
		break;
	case 1:
		keep(m, ggml_swiglu_split(ctx, x, like(m, x)));
		break;
	case 2:
		keep(m, ggml_cast(ctx, ggml_cast(ctx, x, GGML_TYPE_F16), GGML_TYPE_F32));
		break;
	case 3:
		keep(m, ggml_concat(ctx, x, ggml_tanh(ctx, dense(m, x)), 0));
		break;
	default:
		keep(m, ggml_get_rows(ctx, x, m->positions));
	}
}

/* The card has no sine and no clamp, and the CPU does the latter in place. */
static void on_the_cpu(struct maker *m, struct ggml_tensor *x)
{
	struct ggml_context *ctx = m->rig.nodes;

	x = ggml_scale(ctx, ggml_rms_norm(ctx, x, 1), 2);
	keep(m, pick(3) ? ggml_sin(ctx, x) : pick(2) ? ggml_clamp(ctx, x, -1, 1) :
						       ggml_scale_inplace(ctx, x, 2));
}

/* Reads a tensor that lasts from run to run, changes part of it, and reads it again. */
static void state(struct maker *m, struct ggml_tensor *x)
{
	struct ggml_tensor *kept = ggml_new_tensor_2d(m->rig.state, GGML_TYPE_F32, x->ne[0],
						      m->rows + 1);
	struct ggml_context *ctx = m->rig.nodes;
	struct ggml_tensor *head = ggml_view_2d(ctx, kept, x->ne[0], m->rows, kept->nb[1], 0);
	struct ggml_tensor *tail = ggml_view_2d(ctx, kept, x->ne[0], m->rows, kept->nb[1],
						kept->nb[1]);

	keep(m, ggml_add(ctx, x, ggml_rms_norm(ctx, head, 1)));
	ggml_build_forward_expand(m->rig.graph, pick(2) ? ggml_cpy(ctx, x, tail) :
				  ggml_add_inplace(ctx, tail, x));
	keep(m, ggml_add(ctx, x, ggml_rms_norm(ctx, head, 1)));
}

static void make_graph(struct maker *m)
{
	static void (*const moves[])(struct maker *, struct ggml_tensor *) = {
		products, products, products, norm, norm, heads, heads, columns, mixed_rows,
		elementwise, elementwise, on_the_cpu, state,
	};
	static const int64_t rows[] = { 1, 1, 3, 32, 35 };

	m->rows = rows[pick(ARRAY_SIZE(rows))];
	m->input = ggml_new_tensor_2d(m->rig.nodes, GGML_TYPE_F32, any_width(), m->rows);
	m->positions = ggml_new_tensor_1d(m->rig.nodes, GGML_TYPE_I32, m->rows);
	ggml_set_input(m->input);
	ggml_set_input(m->positions);
	products(m, m->input);
	for (int i = 0; i < MOVES; i++)
		moves[pick(ARRAY_SIZE(moves))](m, any(m));
	for (int i = 0; i < m->count; i++)
		if (!m->pool[i]->view_src && (!pick(4) || i >= m->count - 2))
			ggml_set_output(m->pool[i]);
}

static void look(struct record *record, const struct ggml_tensor *tensor)
{
	/* The few sums of a tiny product may all cancel, which makes any error look large. */
	if (!ggml_is_contiguous(tensor) || ggml_nelements(tensor) < 8)
		return;
	snprintf(record->seen[record->count].name, GGML_MAX_NAME, "%s of %.40s",
		 ggml_op_desc(tensor),
		 tensor->name);
	record->seen[record->count].floats = floats_of(tensor);
	record->seen[record->count++].count = ggml_nelements(tensor);
}

/* As llama-imatrix does, it reads the input of a product after the product. */
static bool look_on(struct ggml_tensor *node, bool asking, void *data)
{
	struct record *record = data;

	if (asking)
		return node->op == GGML_OP_MUL_MAT ? node->ne[0] % 3 :
		       !node->view_src && (node->op + node->ne[0] / 8) % record->every == 0;
	look(record, node);
	if (node->op == GGML_OP_MUL_MAT)
		look(record, node->src[1]);
	return true;
}

static void run_graph(struct maker *m, struct record *record)
{
	int32_t positions[m->rows];

	for (int i = 0; i < m->rows; i++)
		positions[i] = pick(m->rows);
	if (m->positions->buffer)
		ggml_backend_tensor_set(m->positions, positions, 0, sizeof(positions));
	randomise(m->input, 1);
	CHECK(!ggml_backend_sched_graph_compute(m->rig.sched, m->rig.graph), "a graph failed");
	for (int i = 0; i < m->count; i++)
		if (m->pool[i]->flags & GGML_TENSOR_FLAG_OUTPUT)
			look(record, m->pool[i]);
}

static void run_round(int round, bool on_card, struct record *record)
{
	struct maker m = {};

	seed(round);
	rig_open(&m.rig, on_card);
	make_graph(&m);
	rig_load(&m.rig);
	randomise_weights(&m.rig);
	record->count = 0;
	record->every = 1 + round / 3 % 5;
	if (round % 3 == 2)
		ggml_backend_sched_set_eval_callback(m.rig.sched, look_on, record);
	CHECK(ggml_backend_sched_alloc_graph(m.rig.sched, m.rig.graph), "no memory");
	for (int run = 0; run < RUNS; run++) {
		struct stats stats;

		run_graph(&m, record);
		stats = read_stats();
		CHECK(!on_card || stats.nodes > MOVES, "round %d: the card did too little", round);
		CHECK(run < RUNS - 1 || !stats.new_lists, "round %d: a list was made twice", round);
	}
	rig_close(&m.rig);
}

void random_graphs_agree_with_the_cpu(void)
{
	static struct record cpu, card;

	for (int round = 0; round < rounds(6, 60); round++) {
		run_round(round, false, &cpu);
		run_round(round, true, &card);
		CHECK(cpu.count == card.count, "round %d: other tensors were seen", round);
		for (int i = 0; i < cpu.count; i++) {
			double error = nmse(cpu.seen[i].floats, card.seen[i].floats,
					    cpu.seen[i].count);

			CHECK(error < MAX_NMSE, "round %d: %s has an NMSE of %g", round,
			      cpu.seen[i].name,
			      error);
			free(cpu.seen[i].floats);
			free(card.seen[i].floats);
		}
	}
}
