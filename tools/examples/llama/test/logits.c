// SPDX-License-Identifier: GPL-2.0-only
/* llama-logits: feeds a model the tokens that a test chooses, and writes each step's logits. */
#include "../llama.h"

enum { ARG_MODEL = 1, ARG_FORMAT, ARG_CORES, ARG_POSITIONS, ARG_TOKENS };

int main(int argc, char **argv)
{
	struct checkpoint model;
	struct llama llama;

	if (argc <= ARG_TOKENS)
		die(EXIT_USAGE, "usage: llama-logits MODEL FORMAT-NUMBER CORES POSITIONS TOKEN...");
	checkpoint_open(&model, argv[ARG_MODEL]);
	llama_open(&llama, &model, &(struct options){
		.format = atoi(argv[ARG_FORMAT]),
		.cores = atoi(argv[ARG_CORES]),
		.positions = atoi(argv[ARG_POSITIONS]),
	});
	for (int i = ARG_TOKENS; i < argc; i++)
		fwrite(llama_step(&llama, atoi(argv[i]), i - ARG_TOKENS), sizeof(float),
		       model.vocabulary, stdout);
	return 0;
}
