// SPDX-License-Identifier: GPL-2.0-only
/* A decoder with the graph of llama.cpp's Llama: what it computes, and what a token costs. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

#define HEAD		32
#define HEADS		2
#define WIDTH		(HEADS * HEAD)
#define CELLS		256
#define MAX_LAYERS	32
#define MAX_TOKENS	5

/* Two norms, four products, one ROPE, two SCATTERs, attention and the gate. */
#define OPS_A_LAYER	11
#define OTHER_OPS	10

/* Llama 3's, whose logits take most of the instructions. */
#define VOCABULARY	128256
#define MAX_INSTRUCTIONS 100000

struct layer {
	struct ggml_tensor *norms[2], *q, *k, *v, *out, *gate, *down, *up, *keys, *values;
};

struct decoder {
	struct rig rig;
	int nr_layers;
	struct layer layers[MAX_LAYERS];
	struct ggml_tensor *factors, *classifier;
	struct ggml_tensor *embeddings, *positions, *cells, *mask, *logits;
	int position;
};

static struct ggml_tensor *matrix(struct decoder *d, int64_t inputs, int64_t outputs)
{
	return ggml_new_tensor_2d(d->rig.weights, GGML_TYPE_F16, inputs, outputs);
}

static void set_factors(struct decoder *d, float last)
{
	float factors[HEAD / 2];

	for (int i = 0; i < HEAD / 2; i++)
		factors[i] = i < 2 ? 1 : last;
	ggml_backend_tensor_set(d->factors, factors, 0, sizeof(factors));
}

static void load(struct decoder *d, bool on_card, int layers, int vocabulary, enum ggml_type cache)
{
	struct ggml_context *weights;

	*d = (struct decoder){ .nr_layers = layers };
	seed(1);
	rig_open(&d->rig, on_card);
	weights = d->rig.weights;
	for (struct layer *l = d->layers; l < d->layers + layers; l++) {
		for (int i = 0; i < 2; i++)
			l->norms[i] = ggml_new_tensor_1d(weights, GGML_TYPE_F32, WIDTH);
		l->q = matrix(d, WIDTH, WIDTH);
		l->k = matrix(d, WIDTH, HEAD);
		l->v = matrix(d, WIDTH, HEAD);
		l->out = matrix(d, WIDTH, WIDTH);
		l->gate = matrix(d, WIDTH, WIDTH);
		l->down = matrix(d, WIDTH, WIDTH);
		l->up = matrix(d, WIDTH, WIDTH);
		l->keys = ggml_new_tensor_2d(d->rig.state, cache, HEAD, CELLS);
		l->values = ggml_new_tensor_2d(d->rig.state, cache, HEAD, CELLS);
	}
	d->classifier = matrix(d, WIDTH, vocabulary);
	d->factors = ggml_new_tensor_1d(weights, GGML_TYPE_F32, HEAD / 2);
	rig_load(&d->rig);
	randomise_weights(&d->rig);
	set_factors(d, 8);
}

static struct ggml_tensor *rotate(struct decoder *d, struct ggml_tensor *x, bool in_place)
{
	typeof(ggml_rope_ext) *rope = in_place ? ggml_rope_ext_inplace : ggml_rope_ext;

	return rope(d->rig.nodes, x, d->positions, d->factors, HEAD, 0, CELLS, 100, 1, 0, 1, 32, 1);
}

static struct ggml_tensor *heads_of(struct decoder *d, struct ggml_tensor *x)
{
	return ggml_reshape_3d(d->rig.nodes, x, HEAD, x->ne[0] / HEAD, x->ne[1]);
}

static struct ggml_tensor *attend(struct decoder *d, struct layer *l, struct ggml_tensor *x)
{
	struct ggml_context *ctx = d->rig.nodes;
	struct ggml_tensor *q = rotate(d, heads_of(d, ggml_mul_mat(ctx, l->q, x)), false);
	struct ggml_tensor *k = rotate(d, heads_of(d, ggml_mul_mat(ctx, l->k, x)), false);
	struct ggml_tensor *v = ggml_mul_mat(ctx, l->v, x);

	ggml_build_forward_expand(d->rig.graph, q);
	ggml_build_forward_expand(d->rig.graph, v);
	k = ggml_reshape_2d(ctx, k, HEAD, x->ne[1]);
	ggml_build_forward_expand(d->rig.graph, ggml_set_rows(ctx, l->keys, k, d->cells));
	ggml_build_forward_expand(d->rig.graph, ggml_set_rows(ctx, l->values, v, d->cells));
	x = ggml_flash_attn_ext(ctx, ggml_permute(ctx, q, 0, 2, 1, 3), l->keys, l->values, d->mask,
				1 / sqrt(HEAD), 0, 0);
	return ggml_mul_mat(ctx, l->out, ggml_reshape_2d(ctx, x, WIDTH, x->ne[2]));
}

static struct ggml_tensor *input(struct decoder *d, enum ggml_type type, int64_t columns,
				 int64_t rows)
{
	struct ggml_tensor *tensor = ggml_new_tensor_2d(d->rig.nodes, type, columns, rows);

	ggml_set_input(tensor);
	return tensor;
}

static void build(struct decoder *d, int tokens)
{
	struct ggml_context *ctx;
	struct ggml_tensor *x, *y;

	rig_new_graph(&d->rig);
	ctx = d->rig.nodes;
	d->embeddings = input(d, GGML_TYPE_F32, WIDTH, tokens);
	d->positions = input(d, GGML_TYPE_I32, tokens, 1);
	d->cells = input(d, GGML_TYPE_I64, tokens, 1);
	d->mask = input(d, GGML_TYPE_F16, CELLS, tokens);
	x = d->embeddings;
	for (struct layer *l = d->layers; l < d->layers + d->nr_layers; l++) {
		y = ggml_mul(ctx, ggml_rms_norm(ctx, x, 1e-5), l->norms[0]);
		x = ggml_add(ctx, attend(d, l, y), x);
		y = ggml_mul(ctx, ggml_rms_norm(ctx, x, 1e-5), l->norms[1]);
		y = ggml_swiglu_split(ctx, ggml_mul_mat(ctx, l->gate, y),
				      ggml_mul_mat(ctx, l->up, y));
		x = ggml_add(ctx, ggml_mul_mat(ctx, l->down, y), x);
	}
	d->logits = ggml_mul_mat(ctx, d->classifier, x);
	ggml_set_output(d->logits);
	ggml_build_forward_expand(d->rig.graph, d->logits);
	CHECK(ggml_backend_sched_alloc_graph(d->rig.sched, d->rig.graph), "no memory");
}

static void set_inputs(struct decoder *d)
{
	randomise(d->embeddings, 1);
	for (int i = 0; i < d->positions->ne[0]; i++, d->position++) {
		((int32_t *)d->positions->data)[i] = d->position;
		((int64_t *)d->cells->data)[i] = d->position;
		for (int cell = 0; cell < CELLS; cell++)
			((ggml_fp16_t *)d->mask->data)[i * CELLS + cell] =
				ggml_fp32_to_fp16(cell <= d->position ? 0 : -INFINITY);
	}
}

static void compute(struct decoder *d)
{
	CHECK(!ggml_backend_sched_graph_compute(d->rig.sched, d->rig.graph), "a graph failed");
}

/* Turns all keys as llama.cpp does when it shifts its context. */
static void shift(struct decoder *d)
{
	struct ggml_context *ctx;

	rig_new_graph(&d->rig);
	ctx = d->rig.nodes;
	d->positions = input(d, GGML_TYPE_I32, CELLS, 1);
	for (struct layer *l = d->layers; l < d->layers + d->nr_layers; l++) {
		struct ggml_tensor *keys = heads_of(d, l->keys);
		struct ggml_tensor *floats = ggml_cast(ctx, keys, GGML_TYPE_F32);

		if (ggml_is_quantized(keys->type))
			keys = ggml_cpy(ctx, rotate(d, floats, false), keys);
		else
			keys = rotate(d, keys, true);
		ggml_build_forward_expand(d->rig.graph, keys);
	}
	CHECK(ggml_backend_sched_alloc_graph(d->rig.sched, d->rig.graph), "no memory");
	for (int i = 0; i < CELLS; i++)
		((int32_t *)d->positions->data)[i] = -3;
	compute(d);
	/* It then has the allocator plan for its largest graph again. */
	build(d, MAX_TOKENS);
}

/* Returns the logits of a prompt, a few tokens, another prompt, and tokens after two changes. */
static float *converse(bool on_card, enum ggml_type cache, size_t *count)
{
	static const struct {
		int tokens;
		bool rebuilt, seen;
	} steps[] = {
		{ MAX_TOKENS, true }, { 1, true }, { 1, false, true }, { 1, true, true },
		{ MAX_TOKENS, true, true }, { 1, true, true }, { 1, true, true }, { 1 },
	};
	const size_t nr_steps = ARRAY_SIZE(steps), layers = 2;
	float *all = malloc(nr_steps * MAX_TOKENS * WIDTH * sizeof(*all));
	struct decoder d;

	load(&d, on_card, layers, WIDTH, cache);
	/* The allocator then has a buffer that is large enough for every graph. */
	shift(&d);
	*count = 0;
	for (size_t i = 0; i < nr_steps; i++) {
		struct stats stats;

		if (i == nr_steps - 2)
			shift(&d);
		if (i == nr_steps - 1)
			set_factors(&d, 0.25);
		read_stats();
		if (steps[i].rebuilt)
			build(&d, steps[i].tokens);
		set_inputs(&d);
		compute(&d);
		ggml_backend_tensor_get(d.logits, all + *count, 0, ggml_nbytes(d.logits));
		*count += ggml_nelements(d.logits);
		stats = read_stats();
		CHECK(!on_card ||
		      (stats.graphs == 1 && stats.ops <= (int)layers * OPS_A_LAYER + OTHER_OPS),
		      "step %zu took %d graphs and %d ops", i, stats.graphs, stats.ops);
		CHECK(!on_card || !steps[i].seen || (stats.submits == 1 && !stats.new_lists),
		      "step %zu took %d submits and %d new lists", i, stats.submits,
		      stats.new_lists);
	}
	rig_close(&d.rig);
	return all;
}

void a_decoder_agrees_with_the_cpu(void)
{
	static const enum ggml_type caches[] = { GGML_TYPE_F16, GGML_TYPE_Q8_0 };

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		size_t count;
		float *cpu = converse(false, caches[i], &count);
		float *card = converse(true, caches[i], &count);

		for (size_t at = 0; at < count; at += WIDTH)
			CHECK(nmse(cpu + at, card + at, WIDTH) < 1e-3,
			      "token %zu has an NMSE of %g",
			      at / WIDTH, nmse(cpu + at, card + at, WIDTH));
	}
}

/* Stops just before and just after a token whose list exists. */
static void traced_token(void)
{
	static float logits[VOCABULARY];
	struct decoder d;

	load(&d, true, MAX_LAYERS, VOCABULARY, GGML_TYPE_F16);
	build(&d, 1);
	for (int i = 0; i < 2; i++) {
		set_inputs(&d);
		read_stats();
		if (i) {
			CHECK(!ptrace(PTRACE_TRACEME, 0, 0, 0), "cannot be traced");
			raise(SIGSTOP);
		}
		compute(&d);
		ggml_backend_tensor_get(d.logits, logits, 0, ggml_nbytes(d.logits));
	}
	raise(SIGSTOP);
	CHECK(read_stats().submits == 1, "the card did not compute the token");
	exit(0);
}

/* It steps through all of the token in user space, so ggml's scheduler is counted too. */
void a_token_takes_few_host_instructions(void)
{
	pid_t child = fork();
	int status, count = 0;

	if (!child)
		traced_token();
	waitpid(child, &status, 0);
	do {
		CHECK(!ptrace(PTRACE_SINGLESTEP, child, 0, 0), "the token did not run");
		waitpid(child, &status, 0);
	} while (WSTOPSIG(status) == SIGTRAP && ++count <= MAX_INSTRUCTIONS);
	ptrace(PTRACE_DETACH, child, 0, 0);
	waitpid(child, &status, 0);
	printf("# %d instructions\n", count);
	CHECK(!status && count <= MAX_INSTRUCTIONS, "too many, or the token failed");
}
