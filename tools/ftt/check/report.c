// SPDX-License-Identifier: GPL-2.0-only
/* Tells of each step as it begins and ends, and gathers the JSON. */
#include <signal.h>
#include <unistd.h>

#include "check.h"

#define NS_PER_SECOND	1e9

json_object *facts;

static const struct step *current;
static json_object *steps;
static double started;
static bool as_json;
static sig_atomic_t interrupted;

double seconds(void)
{
	return tt_deadline(0) / NS_PER_SECOND;
}

static int compare_doubles(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Leaves @values sorted. */
double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return values[count / 2];
}

static void note_signal(int signal)
{
	interrupted = true;
}

void begin_report(bool json)
{
	/* The first signal ends the wait that a hung step is in, and so leaves a report. */
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESETHAND };

	as_json = json;
	steps = need(json_object_new_array());
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

/* The line reaches the disk, if it is going there, in case the host dies of what follows. */
static __printf(1, 2) void tell(const char *fmt, ...)
{
	FILE *to = as_json ? stderr : stdout;
	char *text = FORMAT_REST(fmt), *safe = printable(text, strlen(text));

	fprintf(to, "%s\n", safe);
	fflush(to);
	fdatasync(fileno(to));
	free(safe);
	free(text);
}

static void stop_if_interrupted(void)
{
	if (interrupted)
		hindered("if it had hung here, report that; --skip leaves a step out", "interrupted");
}

/* For each part of a step that could hang by itself. */
void announce(const char *fmt, ...)
{
	char *text = FORMAT_REST(fmt);

	stop_if_interrupted();
	tell("    %s", text);
	free(text);
}

void begin_step(const struct step *step)
{
	current = step;
	facts = need(json_object_new_object());
	json_object_array_add(steps, facts);
	add_text(facts, "name", format("%s", step->name));
	/* These keep their places ahead of what the step adds. */
	json_object_object_add(facts, "result", NULL);
	json_object_object_add(facts, "detail", NULL);
	tell("%s: %s", step->name, step->doing);
	stop_if_interrupted();
	started = seconds();
}

/* Takes over @detail. */
static void conclude(const char *result, char *detail)
{
	add_text(facts, "result", format("%s", result));
	add_text(facts, "detail", detail);
}

static const char *fact(const char *key)
{
	return json_object_get_string(json_object_object_get(facts, key));
}

void end_step(void)
{
	add_real(facts, "seconds", seconds() - started);
	tell("  %s: %s", fact("result"), fact("detail"));
}

void end_report(bool ok, const char *last_words)
{
	json_object *root = need(json_object_new_object());

	tell("%s", last_words);
	json_object_object_add(root, "ok", need(json_object_new_boolean(ok)));
	json_object_object_add(root, "card", subject.card.name ? card_json(&subject.card) : NULL);
	json_object_object_add(root, "steps", steps);
	if (as_json)
		print_json(root, true);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}

void passed(const char *fmt, ...)
{
	conclude("pass", FORMAT_REST(fmt));
}

void skipped(const char *fmt, ...)
{
	conclude("skip", FORMAT_REST(fmt));
}

static _Noreturn void stop(const char *assumption, const char *remedy, char *detail)
{
	conclude("fail", detail);
	end_step();
	if (assumption) {
		add_text(facts, "assumption", format("%s", assumption));
		tell("  assumption: %s", assumption);
	}
	add_text(facts, "try", format("%s", remedy));
	tell("  try: %s", remedy);
	end_report(false, format("%s: stopped at step '%s'.%s", subject.card.name ?: "No card",
				 current->name,
				 as_json ? "" : " With --json this gives a report to attach to a bug."));
}

/* The card or the driver did not do as the step assumes. */
void failed(const char *fmt, ...)
{
	stop(current->assumption, current->remedy, FORMAT_REST(fmt));
}

/* The step could not be carried out, through no fault of the card's. */
void hindered(const char *remedy, const char *fmt, ...)
{
	stop(NULL, remedy, FORMAT_REST(fmt));
}

/* Ends the check if a call of libtt's failed. */
void must(int err, const char *what)
{
	char *detail;

	stop_if_interrupted();
	if (err >= 0)
		return;
	detail = format("cannot %s: %s", what, tt_error());
	if (err == -EPERM)
		stop(NULL, "run 'sudo ftt check --all'", detail);
	if (err == -ENOMEM)
		stop(NULL, "run it when memory is free; 'ftt top' shows who holds the card's", detail);
	if (err == -ENODEV)
		stop("the card stays on the bus",
		     "read 'sudo dmesg' for PCI errors, and check the slot and the power cable", detail);
	stop(current->assumption, current->remedy, detail);
}
