// SPDX-License-Identifier: GPL-2.0-only
/* The options that several subcommands take. */
#include <pwd.h>

#include "ftt.h"

enum { KEY_CARD = FIRST_LONG_KEY, KEY_CORES, KEY_REPEAT, KEY_TIMEOUT };

int chosen_card = TT_ANY_CARD;
struct job_options job_options = { .repeat = 1 };

/* Decimal, or hexadecimal after 0x. A leading zero does not mean octal. */
u32 parse_u32(struct argp_state *state, const char *option, const char *text, u32 least, u32 most)
{
	bool hex = !strncasecmp(text, "0x", 2);
	const char *digits = hex ? text + 2 : text;
	unsigned long long value = strtoull(digits, NULL, hex ? 16 : 10);

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")] ||
	    value < least || value > most)
		usage_error(state, "%s takes a number from %u to %u, not '%s'",
			    option, least, most, text);
	return value;
}

/* The argument of --user: a name, or else an id. */
u32 parse_user(struct argp_state *state, const char *text)
{
	const struct passwd *user = getpwnam(text);

	if (!user && text[strspn(text, "0123456789")])
		usage_error(state, "there is no user '%s'", text);
	return user ? user->pw_uid : parse_u32(state, "--user", text, 0, UINT32_MAX - 1);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case KEY_CARD:
		chosen_card = parse_u32(state, "--card", arg, 0, TT_MAX_NODES - 1);
		return 0;
	case KEY_CORES:
		job_options.cores = parse_u32(state, "--cores", arg, 1, UINT32_MAX);
		return 0;
	case KEY_REPEAT:
		job_options.repeat = parse_u32(state, "--repeat", arg, 1, UINT32_MAX);
		job_options.timed = true;
		return 0;
	case KEY_TIMEOUT:
		job_options.timeout_ms = parse_u32(state, "--timeout-ms", arg, 1, UINT32_MAX);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp card_argp = {
	.options = (const struct argp_option[]){
		{ "card", KEY_CARD, "N", .doc = "Use /dev/accel/accelN" },
		{}
	},
	.parser = parse,
};

static const struct argp timeout_argp = {
	.options = (const struct argp_option[]){
		{ "timeout-ms", KEY_TIMEOUT, "T", .doc = "Stop a job that runs for over T ms" },
		{}
	},
	.parser = parse,
};

static const struct argp job_argp = {
	.options = (const struct argp_option[]){
		{ "cores", KEY_CORES, "N", .doc = "Take N cores, rounded up to a rectangle" },
		{ "repeat", KEY_REPEAT, "N", .doc = "Submit the job N times, and print the last one's time" },
		{}
	},
	.parser = parse,
};

const struct argp_child card_children[] = { { .argp = &card_argp }, {} };
const struct argp_child timeout_children[] = { { .argp = &card_argp }, { .argp = &timeout_argp }, {} };
const struct argp_child job_children[] = {
	{ .argp = &card_argp }, { .argp = &job_argp }, { .argp = &timeout_argp }, {}
};
