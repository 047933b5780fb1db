// SPDX-License-Identifier: GPL-2.0-only
/* tt-llama: reads the command line, and streams the prompt and its greedy continuation. */
#include <argp.h>
#include <limits.h>
#include <locale.h>
#include <sys/param.h>
#include <unistd.h>

#include "llama.h"

#define DEFAULT_TOKENS	256
#define NS_PER_SECOND	1e9

enum { KEY_WEIGHTS = UCHAR_MAX + 1, KEY_CORES, KEY_CARD };

struct request {
	const char *paths[2], *prompt;
	uint32_t tokens;		/* zero if not given */
	struct options options;
};

static uint32_t number(const char *option, const char *text, uint32_t least, uint32_t most)
{
	unsigned long long value = strtoull(text, NULL, 10);

	if (!*text || text[strspn(text, "0123456789")] || value < least || value > most)
		die(EXIT_USAGE, "%s takes a number from %u to %u, not '%s'", option, least, most,
		    text);
	return value;
}

static enum drm_ftt_format format_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(format_names); i++)
		if (!strcmp(name, format_names[i]))
			return i;
	die(EXIT_USAGE, "--weights takes bf16, bfp8 or bfp4, not '%s'", name);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == 'n')
		request->tokens = number("-n", arg, 1, INT32_MAX);
	else if (key == 'p')
		request->prompt = arg;
	else if (key == KEY_WEIGHTS)
		request->options.format = format_named(arg);
	else if (key == KEY_CORES)
		request->options.cores = number("--cores", arg, 1, INT32_MAX);
	else if (key == KEY_CARD)
		request->options.card = number("--card", arg, 0, TT_MAX_NODES - 1);
	else if (key == ARGP_KEY_ARG && state->arg_num < ARRAY_SIZE(request->paths))
		request->paths[state->arg_num] = arg;
	else if (key == ARGP_KEY_END && state->arg_num < ARRAY_SIZE(request->paths))
		argp_error(state, "a MODEL and its TOKENIZER are needed");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "tokens", 'n', "N",
		  .doc = "Generate N tokens (default 256, or all that the context has room for)" },
		{ "prompt", 'p', "PROMPT", .doc = "The text to continue (default none)" },
		{ "weights", KEY_WEIGHTS, "FORMAT",
		  .doc = "Keep the projections as bf16 (default), bfp8 or bfp4" },
		{ "cores", KEY_CORES, "N",
		  .doc = "Take N cores, rounded up to a rectangle (default as many as are of use)" },
		{ "card", KEY_CARD, "N", .doc = "Use /dev/accel/accelN" },
		{}
	},
	.parser = parse,
	.args_doc = "MODEL TOKENIZER",
	.doc = "Run a llama2.c language model on a Tenstorrent Blackhole card.\v"
	       "The text goes to standard output and figures to standard error. "
	       "Exit status: 0 success, 1 failure, 2 usage.",
};

/* A terminal gets escaped text, and a file or pipe the very bytes. Returns how many are left. */
static size_t show(const char *text, size_t length, bool more)
{
	size_t used = length;

	if (isatty(STDOUT_FILENO))
		used = put_escaped(stdout, text, length, "\n\t", more);
	else
		fwrite(text, 1, length, stdout);
	if (fflush(stdout) || ferror(stdout))
		fail("cannot write to standard output: %m");
	return length - used;
}

static uint32_t greatest(const float *logits, uint32_t count)
{
	uint32_t best = 0;

	for (uint32_t i = 1; i < count; i++)
		if (logits[i] > logits[best])
			best = i;
	return best;
}

/* Returns the logits after the prompt's last token. */
static const float *read_prompt(struct llama *llama, const uint32_t *prompt, uint32_t length)
{
	const float *logits = NULL;

	for (uint32_t at = 0; at < length; at += MAX_BATCH)
		logits = llama_step(llama, prompt + at, MIN(length - at, MAX_BATCH), at);
	return logits;
}

static void generate(struct llama *llama, const struct tokenizer *t, const uint32_t *prompt,
		     uint32_t position)
{
	/* A character may be split between tokens, and then its start waits here. */
	char *text = allocate((size_t)t->longest + MB_LEN_MAX, 1);
	const float *logits = read_prompt(llama, prompt, position);
	uint32_t token = prompt[position - 1];
	size_t waiting = 0;

	for (;; position++) {
		uint32_t next = greatest(logits, t->count);
		size_t length = waiting + token_text(t, token, next, text + waiting);

		waiting = show(text, length, true);
		memmove(text, text + length - waiting, waiting);
		if (position == llama->layout.positions)
			break;
		token = next;
		logits = llama_step(llama, &token, 1, position);
	}
	text[waiting] = '\n';
	show(text, waiting + 1, false);
	free(text);
}

static double seconds(void)
{
	return tt_deadline(0) / NS_PER_SECOND;
}

int main(int argc, char **argv)
{
	struct request request = { .prompt = "", .options.card = TT_ANY_CARD };
	uint32_t *prompt, length, room;
	struct tokenizer tokenizer;
	struct checkpoint model;
	struct llama llama;
	double start;

	setlocale(LC_CTYPE, "");
	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&argp, argc, argv, 0, NULL, &request);
	checkpoint_open(&model, request.paths[0]);
	tokenizer_open(&tokenizer, request.paths[1], model.vocabulary);
	prompt = tokenize(&tokenizer, request.prompt, model.context, &length);

	/* The last token is only printed, so it takes no position. */
	room = model.context - length + 1;
	if (request.tokens > room)
		fail("-n %u is beyond the model's context of %u tokens: after this prompt it can generate %u",
		     request.tokens, model.context, room);
	request.tokens = request.tokens ?: MIN(room, DEFAULT_TOKENS);
	request.options.positions = length + request.tokens - 1;
	request.options.batch = MIN(length, MAX_BATCH);
	llama_open(&llama, &model, &request.options);

	show(request.prompt, strlen(request.prompt), false);
	start = seconds();
	generate(&llama, &tokenizer, prompt, length);
	fprintf(stderr, "%u prompt and %u new tokens, %s weights, %u x %u cores: %.1f tokens/s\n",
		length, request.tokens, format_names[request.options.format], llama.group.width,
		llama.group.height, request.options.positions / (seconds() - start));
	free(prompt);
	return 0;
}
