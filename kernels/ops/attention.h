/* SPDX-License-Identifier: GPL-2.0-only */
/* What the five kernels of ATTENTION share: which tasks and steps a core has. */
#ifndef ATTENTION_H
#define ATTENTION_H

#include <foundry_tt/attention.h>

#include "ops.h"

struct task {
	u32 matrix, heads;
	u32 query, queries;
};

ftt_inline struct ftt_attention *attention_of(const struct ftt_op_plan *op)
{
	return (struct ftt_attention *)op->words;
}

ftt_inline u32 tiles_for(u32 columns)
{
	return (columns + FTT_TILE_DIM - 1) / FTT_TILE_DIM;
}

/* One to 32 ones. */
ftt_inline u32 low_bits(u32 count)
{
	return UINT32_MAX >> (32 - count);
}

/* A core's tasks lie these two distances apart, in turn. */
struct tasks {
	s32 number;
	u32 step, both;
};

/*
 * Under a causal mask the last queries have the most live steps. So their tasks have the first
 * numbers, and are dealt to the cores forwards and backwards in turn, a panel at a time. A core
 * starts with its shortest, so that it does not need all its keys at once.
 */
static __attribute__((__noinline__, __unused__)) struct tasks last_task(const struct ftt_op_plan *op,
									 u32 first)
{
	const u32 panel = op->tiles.panel, both = 2 * op->tiles.parts_m, end = op->tiles.mt;
	const u32 back = 2 * (first - first % panel) + panel;
	const u32 number = end - 1 - (end - 1 - first) % both;

	return number + both - back < end ? (struct tasks){ number + both - back, both - back, both } :
					    (struct tasks){ number, back, both };
}

#define for_each_task(tasks, op, part) \
	for (struct tasks tasks = last_task(op, (part)->i); tasks.number >= 0; \
	     tasks.number -= tasks.step, tasks.step = tasks.both - tasks.step)

#define for_each_step(step, op, part) \
	for (u32 step = (part)->j; step < (op)->tiles.kt; step += (op)->tiles.parts_n)

static __attribute__((__noinline__, __unused__)) void find_task(const struct ftt_op_plan *op,
								 u32 number, struct task *task)
{
	const struct ftt_attention *shape = attention_of(op);
	u32 bundles = op->tiles.mt / op->tiles.matrix_mt, bundle = number % bundles;
	u32 in_group = (shape->group - 1) / shape->heads + 1;
	u32 head = bundle % in_group * shape->heads;

	task->matrix = bundle / in_group * shape->group + head;
	task->heads = ftt_min(shape->heads, shape->group - head);
	task->query = (op->tiles.matrix_mt - 1 - number / bundles) * shape->queries;
	task->queries = ftt_min(shape->queries, op->tiles.m - task->query);
}

/* The rows of Dst that a task's sums take. */
ftt_inline u32 sum_rows(const struct ftt_op_plan *op)
{
	return (1 + 2 * tiles_for(op->tiles.n)) * attention_of(op)->rows;
}

/* How many faces of another core's sums come to Dst together. Its statistics come first, and stay. */
ftt_inline u32 faces_to_merge(const struct ftt_op_plan *op, u32 merged)
{
	const struct ftt_attention *shape = attention_of(op);

	return ftt_min(1 + 2 * tiles_for(op->tiles.n) - merged,
		       (u32)(FTT_ATT_DST_ROWS - shape->mask_at) / shape->rows - !!merged);
}

/* attention_math.c: TRISC1's part. */
void attention_math(const struct ftt_op_plan *op, const struct part *part);

#endif
