// SPDX-License-Identifier: GPL-2.0-only
/* ftt: hands the command line to a subcommand. */
#include "ftt.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "info", cmd_info, "List the cards" },
	{ "check", cmd_check, "Check a card, step by step" },
	{ "op", cmd_op, "Run a built-in op on .npy files" },
	{ "elf", cmd_elf, "Check and describe a kernel image, without a card" },
	{ "run", cmd_run, "Run a program" },
	{ "top", cmd_top, "Watch the cards and who uses them" },
	{ "events", cmd_events, "Print failures and resets as they happen" },
	{ "dump", cmd_dump, "Decode a crash dump" },
	{ "limit", cmd_limit, "Set or list what each user may hold" },
	{ "evict", cmd_evict, "End some clients' work, and free what they hold" },
	{ "cdi", cmd_cdi, "Describe the cards to container runtimes" },
	{ "reset", cmd_reset, "Reset a chip, ending all its work" },
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	char **rest = &state->argv[state->next - 1];
	int *status = state->input;

	if (key == ARGP_KEY_NO_ARGS)
		argp_state_help(state, stderr, ARGP_HELP_STD_HELP | ARGP_HELP_EXIT_ERR);
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		char name[32];

		if (strcmp(arg, commands[i].name))
			continue;
		snprintf(name, sizeof(name), "ftt %s", arg);
		rest[0] = name;
		*status = commands[i].run(state->argc - state->next + 1, rest);
		rest[0] = arg;
		state->next = state->argc;
		return 0;
	}
	usage_error(state, "there is no command '%s'", arg);
	return EINVAL;
}

int main(int argc, char **argv)
{
	struct argp_option options[ARRAY_SIZE(commands) + 2] = { { .doc = "Commands:",
								   .group = 1 } };
	const struct argp argp = {
		.options = options,
		.parser = parse,
		.args_doc = "COMMAND [ARGUMENT...]",
		.doc = "Use Tenstorrent Blackhole cards through the foundry_tt driver.\v"
		       "Each command has its own --help. Exit status: 0 success, 1 failure, 2 usage.",
		.children = card_children,
	};
	int status = EXIT_USAGE;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		options[i + 1] = (struct argp_option){
			.name = commands[i].name,
			.flags = OPTION_DOC | OPTION_NO_USAGE,
			.doc = commands[i].summary,
		};

	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &status);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	return status;
}
