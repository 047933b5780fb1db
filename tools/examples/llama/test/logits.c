// SPDX-License-Identifier: GPL-2.0-only
/* llama-logits: feeds a model the tokens that a test chooses, and writes each step's logits. */
#include "../llama.h"

enum { ARG_MODEL = 1, ARG_FORMAT, ARG_CORES, ARG_POSITIONS, ARG_BATCH, ARG_TOKENS };

int main(int argc, char **argv)
{
	uint32_t *tokens = allocate(argc, sizeof(*tokens)), count = 0, batch;
	struct checkpoint model;
	struct llama llama;

	if (argc <= ARG_TOKENS)
		die(EXIT_USAGE, "usage: llama-logits MODEL FORMAT-NUMBER CORES POSITIONS BATCH TOKEN...");
	batch = atoi(argv[ARG_BATCH]);
	checkpoint_open(&model, argv[ARG_MODEL]);
	llama_open(&llama, &model, &(struct options){
		.format = atoi(argv[ARG_FORMAT]),
		.cores = atoi(argv[ARG_CORES]),
		.positions = atoi(argv[ARG_POSITIONS]),
		.batch = batch,
	});
	for (int i = ARG_TOKENS; i < argc; i++)
		tokens[count++] = atoi(argv[i]);
	/* The first step has a batch, and the others a token each. */
	for (uint32_t at = 0; at < count; at += batch, batch = 1)
		fwrite(llama_step(&llama, tokens + at, batch, at), sizeof(float), model.vocabulary, stdout);
	return 0;
}
