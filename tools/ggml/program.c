// SPDX-License-Identifier: MIT
/*
 * Collects ops, and then packs their intermediate results into scratch memory. ggml's own addresses
 * will not do for those: tiles are padded, and fused ops may not write over their inputs.
 */
#include "program.h"

/**
 * struct block - Scratch memory for one result.
 * @bytes: Its size.
 * @last: The last step that names it.
 * @placed: Whether it has an offset yet.
 * @offset: Where it lies.
 * @next: While it is live, the live block that follows it in memory.
 */
struct block {
	uint64_t bytes;
	uint32_t last;
	bool placed;
	uint64_t offset;
	struct block *next;
};

/* Returns a new block's number, which is never zero. */
uint32_t program_block(struct program *program, uint64_t bytes)
{
	program->blocks = grow(program->blocks, program->nr_blocks, sizeof(*program->blocks));
	/* A tile that straddles two stripes takes two requests. */
	program->blocks[program->nr_blocks++] = (struct block){
		GGML_PAD(bytes, (uint64_t)DRM_FTT_STRIPE_BYTES),
	};
	return program->nr_blocks;
}

static struct block *block_of(const struct program *program, const struct operand *operand)
{
	return operand->block ? &program->blocks[operand->block - 1] : NULL;
}

void program_add(struct program *program, const struct step *step)
{
	for (int i = 0; i < STEP_OPERANDS; i++)
		if (step->operands[i].block)
			block_of(program, &step->operands[i])->last = program->nr_steps;
	program->steps = grow(program->steps, program->nr_steps, sizeof(*program->steps));
	program->steps[program->nr_steps++] = *step;
}

/* Puts a block in the first gap that it fits, dropping those that @step and its successors lack. */
static void place(struct block **link, struct block *block, uint32_t step)
{
	while (*link) {
		if ((*link)->last < step) {
			*link = (*link)->next;
			continue;
		}
		if (block->offset + block->bytes <= (*link)->offset)
			break;
		block->offset = (*link)->offset + (*link)->bytes;
		link = &(*link)->next;
	}
	block->placed = true;
	block->next = *link;
	*link = block;
}

/* Gives every block its offset, and returns the bytes that they need together. */
uint64_t program_pack(struct program *program)
{
	struct block *live = NULL;
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < program->nr_steps; i++) {
		for (int j = 0; j < STEP_OPERANDS; j++) {
			struct block *block = block_of(program, &program->steps[i].operands[j]);

			if (!block || block->placed)
				continue;
			place(&live, block, i);
			bytes = MAX(bytes, block->offset + block->bytes);
		}
	}
	return bytes;
}

static struct drm_ftt_op step_op(const struct program *program, struct step *step, uint32_t scratch)
{
	struct drm_ftt_tensor *tensors = step->tensors;
	struct drm_ftt_op op;
	uint32_t count = 0;

	for (uint32_t i = 0; i < STEP_OPERANDS; i++) {
		const struct block *block = block_of(program, &step->operands[i]);

		tensors[i] = step->operands[i].tensor;
		if (block) {
			tensors[i].at.buffer = scratch;
			tensors[i].at.offset += block->offset;
		}
		if (tensors[i].size[0])
			count = i + 1;
	}
	if (step->type == DRM_FTT_OP_COPY)
		return tt_op_copy(tensors[0].at, tensors[1].at, step->bytes);
	if (step->type == DRM_FTT_OP_FILL)
		return tt_op_fill(tensors[0].at, step->params[0], step->bytes);
	op = tt_op_tensors(step->type, TT_ARRAY(tensors, count));
	op.params = TT_ARRAY(step->params, STEP_PARAMS);
	return op;
}

/* Returns an op for each step, which point into the program. The caller frees them. */
struct drm_ftt_op *program_ops(struct program *program, uint32_t scratch)
{
	struct drm_ftt_op *ops = resize(NULL, program->nr_steps, sizeof(*ops));

	for (uint32_t i = 0; i < program->nr_steps; i++)
		ops[i] = step_op(program, &program->steps[i], scratch);
	return ops;
}

void program_free(struct program *program)
{
	free(program->steps);
	free(program->blocks);
	*program = (struct program){};
}
