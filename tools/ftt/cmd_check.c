// SPDX-License-Identifier: GPL-2.0-only
/* ftt check: tries a card one step at a time, from the harmless to the risky. */
#include "check/check.h"

enum { KEY_ALL = KEY_JSON + 1, KEY_LONG, KEY_SKIP };

static const struct step *const steps[] = {
	&host_step, &driver_step, &link_step, &firmware_step, &sensors_step, &boot_step,
	&launch_step, &host_memory_step, &dram_step, &arithmetic_step, &rounding_step,
	&multicast_step, &groups_step, &cores_step, &bandwidth_step,
	/* From here on they need --all. */
	&programs_step, &semaphores_step, &calibration_step, &recovery_step,
	&coprocessor_recovery_step, &reset_step, &after_reset_step,
};

struct subject subject = { .fd = -1 };

struct request {
	bool json, all;
	bool skip[ARRAY_SIZE(steps)];
};

static void parse_skip(struct request *r, char *names, struct argp_state *state)
{
	for (const char *name; (name = strsep(&names, ","));) {
		size_t i = 0;

		while (i < ARRAY_SIZE(steps) && strcmp(name, steps[i]->name))
			i++;
		if (i == ARRAY_SIZE(steps))
			usage_error(state, "there is no step '%s'", name);
		else if (steps[i] == &driver_step)
			usage_error(state, "every later step needs 'driver', so it cannot be skipped");
		else
			r->skip[i] = true;
	}
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;

	if (key == KEY_JSON)
		r->json = true;
	else if (key == KEY_ALL)
		r->all = true;
	else if (key == KEY_LONG)
		subject.every_point = true;
	else if (key == KEY_SKIP)
		parse_skip(r, arg, state);
	else if (key == ARGP_KEY_END && subject.every_point && !r->all)
		usage_error(state, "--long is for the calibration, which needs --all");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

/* Ends the help with the names of the steps. */
static char *list_steps(int key, const char *text, void *input)
{
	size_t length;
	char *list;
	FILE *to;

	if (key != ARGP_KEY_HELP_EXTRA)
		return (char *)text;
	to = need(open_memstream(&list, &length));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		fprintf(to, "%s%s", !i ? "Steps: " : steps[i] == &programs_step ? "; with --all, " : ", ",
			steps[i]->name);
	fputs(".\n", to);
	return need(fclose(to) ? NULL : list);
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "json", KEY_JSON,
		  .doc = "Print a report as one JSON object, and the progress on standard error" },
		{ "all", KEY_ALL,
		  .doc = "Also run programs, hang kernels and reset the chip. This needs root, and ends every client's work" },
		{ "long", KEY_LONG, .doc = "With --all, repeat every published timing, not just a few" },
		{ "skip", KEY_SKIP, "STEP,...", .doc = "Leave these steps out" },
		{}
	},
	.parser = parse,
	.doc = "Check a card, step by step from the harmless to the risky.\v"
	       "Each step is announced before it starts. The first that fails ends the check, with the assumption that is in doubt and what to try. "
	       "Without --all it needs no privilege and leaves room for other clients. Without --card it takes the first card, even a broken one.",
	.children = timeout_children,
	.help_filter = list_steps,
};

int cmd_check(int argc, char **argv)
{
	struct request r = {};

	argp_parse(&argp, argc, argv, 0, NULL, &r);
	if (r.all)
		choose_only_card();
	subject.take_all = r.all;
	begin_report(r.json);
	for (size_t i = 0; i < ARRAY_SIZE(steps) && (r.all || steps[i] != &programs_step); i++) {
		begin_step(steps[i]);
		if (r.skip[i])
			skipped("left out by --skip");
		else
			steps[i]->run();
		give_back();
		/* Only a step that exercises the card can be blamed for what befalls it. */
		if (steps[i]->assumption && !r.skip[i])
			check_card_unharmed();
		end_step();
	}
	end_report(true, format("%s: no step failed.%s", subject.card.name, r.all ? "" :
				" 'sudo ftt check --all' adds programs, recovery and a chip reset."));
}
