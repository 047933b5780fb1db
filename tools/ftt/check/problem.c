// SPDX-License-Identifier: GPL-2.0-only
/* Makes each problem's inputs, has the card solve it, and digests the result. */
#include <stdlib.h>

#include "problem.h"

#define BF16		DRM_FTT_FORMAT_BF16
#define FNV_BASIS	0xcbf29ce484222325
#define FNV_PRIME	0x100000001b3

const struct problem problems[] = {
	{ "add", PROBLEMS_EXACT, DRM_FTT_OP_ADD, 70, 100, 100, 127, BF16 },
	{ "mul", PROBLEMS_EXACT, DRM_FTT_OP_MUL, 70, 100, 100, 15, BF16 },
	{ "matmul", PROBLEMS_EXACT, DRM_FTT_OP_MATMUL, 70, 64, 100, 2, BF16 },
	{ "matmul of one row", PROBLEMS_EXACT, DRM_FTT_OP_MATMUL, 1, 250, 100, 1, BF16 },
	{ "matmul by bfp8", PROBLEMS_EXACT, DRM_FTT_OP_MATMUL, 40, 64, 70, 2, DRM_FTT_FORMAT_BFP8 },
	{ "matmul by bfp4", PROBLEMS_EXACT, DRM_FTT_OP_MATMUL, 40, 64, 70, 2, DRM_FTT_FORMAT_BFP4 },
	{ "rms_norm", PROBLEMS_EXACT, DRM_FTT_OP_RMS_NORM, 40, 128, 128, 255, BF16 },
	{ "rounded add", PROBLEMS_ROUNDED, DRM_FTT_OP_ADD, 70, 100, 100, 255, BF16 },
	{ "rounded mul", PROBLEMS_ROUNDED, DRM_FTT_OP_MUL, 70, 100, 100, 255, BF16 },
	{ "rounded matmul", PROBLEMS_ROUNDED, DRM_FTT_OP_MATMUL, 40, 96, 70, 255, BF16 },
	{ "rounded rms_norm", PROBLEMS_ROUNDED, DRM_FTT_OP_RMS_NORM, 40, 100, 100, 255, BF16 },
	{ "shared matmul", PROBLEMS_SHARED, DRM_FTT_OP_MATMUL, 128, 256, 256, 1, BF16 },
	{ "wide add", PROBLEMS_WIDE, DRM_FTT_OP_ADD, 320, 448, 448, 127, BF16 },
	{ "wide matmul", PROBLEMS_WIDE, DRM_FTT_OP_MATMUL, 320, 64, 448, 2, BF16 },
	{}
};

/* A linear congruential generator, whose upper half is the better one. */
u32 next_random(u32 *state)
{
	*state = *state * 1664525 + 1013904223;
	return *state >> 16;
}

const struct problem *problem_first(enum problem_set set)
{
	const struct problem *problem = problems;

	while (problem->set != set)
		problem++;
	return problem;
}

static u32 rows_of_b(const struct problem *problem)
{
	if (problem->type == DRM_FTT_OP_MATMUL)
		return problem->k;
	return problem->type == DRM_FTT_OP_RMS_NORM ? 1 : problem->m;
}

static void make_inputs(const struct solution *solution)
{
	const struct problem *p = solution->problem;
	bool exact_norm = p->type == DRM_FTT_OP_RMS_NORM && p->set != PROBLEMS_ROUNDED;
	u32 state = 1;

	for (u32 i = 0; i < p->m * p->k; i++) {
		u32 random = next_random(&state);

		/* A row whose magnitudes are one power of two has that as its root mean square. */
		if (exact_norm)
			solution->a[i] = (random % 2 ? 1 : -1) * (1 << i / p->k % 8);
		else
			solution->a[i] = (float)(random % (2 * p->range + 1)) - p->range;
	}
	for (u32 i = 0; i < rows_of_b(p) * p->n; i++)
		solution->b[i] = (float)(next_random(&state) % (2 * p->range + 1)) - p->range;
}

static struct drm_ftt_op make_op(const struct problem *p, struct drm_ftt_operand out,
				 struct drm_ftt_operand a, struct drm_ftt_operand b)
{
	switch (p->type) {
	case DRM_FTT_OP_ADD:
		return tt_op_add(out, a, b, p->m, p->n);
	case DRM_FTT_OP_MUL:
		return tt_op_mul(out, a, b, p->m, p->n);
	case DRM_FTT_OP_MATMUL:
		return tt_op_matmul(out, a, b, p->m, p->k, p->n, p->format);
	default:
		return tt_op_rms_norm(out, a, b, p->m, p->n, 0);
	}
}

/* Uploads the inputs to DRAM, runs the op and downloads its result, as one job. */
int solution_start(struct solution *solution, const struct problem *p,
		   const struct tt_group *group, u32 timeout_ms)
{
	/* Both buffers hold the result and then each input. */
	u64 a = tt_tiled_bytes(BF16, p->m, p->n), b = a + tt_tiled_bytes(BF16, p->m, p->k);
	u64 end = b + tt_tiled_bytes(p->format, rows_of_b(p), p->n);
	struct tt_buffer *host = &solution->host, *card = &solution->card;
	const struct tt_options options = { .timeout_ms = timeout_ms };
	struct drm_ftt_op ops[3];
	int err;

	*solution = (struct solution){
		.problem = p,
		.group = group,
		.a = calloc(p->m * p->k, sizeof(float)),
		.b = calloc(rows_of_b(p) * p->n, sizeof(float)),
		.out = calloc(p->m * p->n, sizeof(float)),
	};
	if (!solution->a || !solution->b || !solution->out)
		return -ENOMEM;
	make_inputs(solution);
	err = tt_buffer_create(group->fd, host, end, DRM_FTT_PLACE_HOST, 0) ?:
	      tt_buffer_create(group->fd, card, end, DRM_FTT_PLACE_INTERLEAVED, 0) ?:
	      tt_tilize(host->data + a, BF16, solution->a, p->m, p->k, p->k) ?:
	      tt_tilize(host->data + b, p->format, solution->b, rows_of_b(p), p->n, p->n);
	if (err)
		return err;
	ops[0] = tt_op_copy(tt_at(card, a), tt_at(host, a), end - a);
	ops[1] = make_op(p, tt_at(card, 0), tt_at(card, a), tt_at(card, b));
	ops[2] = tt_op_copy(tt_at(host, 0), tt_at(card, 0), a);
	return tt_submit_ops(group, TT_ARRAY(ops, ARRAY_SIZE(ops)), &options, &solution->seqno);
}

/* The digest is FNV-1a over the bytes of the result as little-endian floats, with -0 as 0. */
int solution_finish(struct solution *solution)
{
	const struct problem *p = solution->problem;
	int err = tt_wait(solution->group, solution->seqno, TT_FOREVER, NULL) ?:
		  tt_untilize(solution->out, BF16, solution->host.data, p->m, p->n, p->n);

	solution->digest = FNV_BASIS;
	for (u32 i = 0; i < p->m * p->n; i++) {
		u32 bits = 0;

		if (solution->out[i] != 0)
			memcpy(&bits, &solution->out[i], sizeof(bits));
		for (u32 byte = 0; byte < sizeof(bits); byte++)
			solution->digest = (solution->digest ^ (u8)(bits >> 8 * byte)) * FNV_PRIME;
	}
	return err;
}

void solution_free(struct solution *solution)
{
	tt_buffer_close(solution->group->fd, &solution->card);
	tt_buffer_close(solution->group->fd, &solution->host);
	free(solution->a);
	free(solution->b);
	free(solution->out);
}
