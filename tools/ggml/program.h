/* SPDX-License-Identifier: MIT */
/* A list of ops in the making, and the scratch memory that they pass results through. */
#ifndef GGML_FTT_PROGRAM_H
#define GGML_FTT_PROGRAM_H

#include "store.h"

#define STEP_OPERANDS	5
#define STEP_PARAMS	3

/**
 * struct step - An op.
 * @type: An &enum drm_ftt_op_type.
 * @operands: The result first. Those that are left out are zeros. COPY and FILL use only places.
 * @params: Its parameters, or the word that FILL repeats.
 * @bytes: For COPY and FILL.
 * @node: What it is for.
 * @tensors: The operands, once they have their places.
 */
struct step {
	uint32_t type;
	struct operand operands[STEP_OPERANDS];
	uint32_t params[STEP_PARAMS];
	uint64_t bytes;
	const struct ggml_tensor *node;
	struct drm_ftt_tensor tensors[STEP_OPERANDS];
};

/* Start from all zeros. */
struct program {
	struct step *steps;
	uint32_t nr_steps;
	struct block *blocks;
	uint32_t nr_blocks;
};

uint32_t program_block(struct program *program, uint64_t bytes);
void program_add(struct program *program, const struct step *step);
uint64_t program_pack(struct program *program);
struct drm_ftt_op *program_ops(struct program *program, uint32_t scratch);
void program_free(struct program *program);

#endif
