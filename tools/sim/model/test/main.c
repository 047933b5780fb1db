// SPDX-License-Identifier: GPL-2.0-only
/* Runs each test of the model in a process of its own, since many end it, and prints TAP. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

/* Not the status with which the model stops. */
#define EXIT_UNEXPECTED	3
#define TEST_SECONDS	60

void expect_at(bool holds, const char *condition, int line)
{
	if (!holds)
		errx(EXIT_UNEXPECTED, "line %d: expected %s", line, condition);
}

static void run_child(const struct test *test, FILE *log)
{
	dup2(fileno(log), STDERR_FILENO);
	alarm(TEST_SECONDS);
	libttsim_init();
	power_up();
	test->run();
	_exit(EXIT_SUCCESS);
}

static bool passes(const struct test *test)
{
	FILE *log = tmpfile();
	char said[512] = "";
	pid_t child = log ? fork() : -1;
	bool passed;
	int status;

	if (!child)
		run_child(test, log);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot run a test");
	rewind(log);
	passed = !fgets(said, sizeof(said), log) ? !test->message && !status :
		 test->message && status == W_EXITCODE(EXIT_FAILURE, 0) &&
		 strstr(said, test->message);
	fclose(log);
	if (!passed)
		printf("# status %#x: %.*s\n", status, (int)strcspn(said, "\n"), said);
	return passed;
}

int main(void)
{
	const struct test *suites[] = { chip_tests, core_tests, noc_tests, coproc_tests, NULL };
	int count = 0, failures = 0;

	setlinebuf(stdout);
	for (const struct test **suite = suites; *suite; suite++) {
		for (const struct test *test = *suite; test->name; test++) {
			bool passed = passes(test);

			printf("%sok %d %s\n", passed ? "" : "not ", ++count, test->name);
			failures += !passed;
		}
	}
	printf("1..%d\n", count);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
