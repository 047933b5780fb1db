// SPDX-License-Identifier: GPL-2.0-only
/* Weights can be read early if no op before them writes them, or uses their place in L1. */
#include "interlude.h"

/* What all cores together keep in flight. With more, the ops meanwhile wait longer for DRAM. */
#define REQUESTS	112
#define MOST_AT_ONCE	4U

/* The L1 that a plan's first @count circular buffers take. */
static u32 cb_bytes(const struct ftt_plan *plan, u32 count)
{
	u32 bytes = 0;

	for (u32 i = 0; i < count; i++)
		bytes += ftt_cb_bytes(&plan->cbs[i]);
	return bytes;
}

static u32 find_written(const struct ftt_interlude *interlude, const struct ftt_buffer *place)
{
	u32 i = 0;

	while (i < interlude->nr_written && interlude->written[i].buffer != place->bank_address[0])
		i++;
	return i;
}

static void note_written(struct ftt_interlude *interlude, const struct ftt_buffer *place)
{
	u32 i = find_written(interlude, place);
	struct ftt_written *written = &interlude->written[i];

	if (i == ARRAY_SIZE(interlude->written)) {
		interlude->ahead = NULL;
		return;
	}
	if (i == interlude->nr_written) {
		*written = (struct ftt_written){ place->bank_address[0], place->offset };
		interlude->nr_written++;
	}
	written->start = min(written->start, place->offset);
	written->end = max(written->end, place->offset + place->bytes);
}

static void note_results(struct ftt_interlude *interlude, const struct ftt_op *op,
			 const struct ftt_buffer *places)
{
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		if ((op->def->operand[i].use & FTT_WRITTEN) &&
		    places[i].kind == FTT_BUFFER_INTERLEAVED)
			note_written(interlude, &places[i]);
}

/**
 * ftt_interlude_begin() - Start with a product.
 * @interlude: The state.
 * @ahead: Zeros in its command, which are never read here.
 * @plan: Its plan.
 * @places: Its operands, with their checked extents as their ``bytes``.
 */
void ftt_interlude_begin(struct ftt_interlude *interlude, struct ftt_ahead *ahead,
			 const struct ftt_plan *plan, const struct ftt_buffer *places)
{
	*interlude = (struct ftt_interlude){ ahead };
	note_results(interlude, plan->op, places);
}

/**
 * ftt_interlude_add() - Go on with another op.
 * @interlude: The state, which is zeros before the first product.
 * @plan: As for ftt_interlude_begin().
 * @places: Likewise.
 */
void ftt_interlude_add(struct ftt_interlude *interlude, const struct ftt_plan *plan,
		       const struct ftt_buffer *places)
{
	u32 bytes = plan->head.bytes_only ? FTT_CB_MIN_BYTES : cb_bytes(plan, plan->nr_cbs);

	interlude->cb_bytes = max(interlude->cb_bytes, bytes);
	note_results(interlude, plan->op, places);
}

/**
 * ftt_interlude_end() - Have the next product's weights read ahead, if they can be.
 * @interlude: The state.
 * @plan: As for ftt_interlude_begin().
 * @places: Likewise.
 */
void ftt_interlude_end(const struct ftt_interlude *interlude, const struct ftt_plan *plan,
		       const struct ftt_buffer *places)
{
	const struct ftt_buffer *weights = &places[FTT_B];
	const u64 stride = plan->op->tensor[FTT_B].stride[FTT_AXIS_COLUMNS];
	const u32 at = cb_bytes(plan, FTT_CB_B), cores = plan->head.tiles.parts_n;
	const u32 i = find_written(interlude, weights);

	if (!interlude->ahead || !plan->ahead_tiles || weights->kind != FTT_BUFFER_INTERLEAVED ||
	    at < interlude->cb_bytes || stride > U32_MAX)
		return;
	if (i < interlude->nr_written && interlude->written[i].end > weights->offset &&
	    interlude->written[i].start < weights->offset + weights->bytes)
		return;
	*interlude->ahead = (struct ftt_ahead){
		.weights = *weights,
		.stride = stride,
		.column_bytes = plan->head.tiles.kt * plan->cbs[FTT_CB_B].page_bytes,
		.bytes = plan->ahead_tiles * plan->cbs[FTT_CB_B].page_bytes,
		.to = (FTT_L1_CB_ARENA + at) / FTT_FETCH_ALIGN,
		.cores = cores,
		.at_once = clamp((REQUESTS + cores / 2) / cores, 1U, MOST_AT_ONCE),
	};
}
