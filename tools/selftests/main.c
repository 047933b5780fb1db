// SPDX-License-Identifier: GPL-2.0-only
/* ftt-selftest: picks tests by name, runs each in a child with a time limit, and prints TAP. */
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "admin.h"

#define DEFAULT_SECONDS	90
#define LONG_FACTOR	10
#define MAX_PARAMETERS	16

extern const struct test *const __start_tests[], *const __stop_tests[];

/* In the order of enum need. */
static const char *const lacking[] = {
	"needs a simulated card", "needs the model", "needs the debug kernel", "needs an IOMMU",
	"needs two cards", "left to make soak",
};

static glob_t parameters;
static char *parameter_values[MAX_PARAMETERS];

static const char *full_name(const struct test *test)
{
	const char *file = basename(test->file);
	static char name[256];

	snprintf(name, sizeof(name), "%.*s.%s", (int)strcspn(file, "."), file, test->name);
	return name;
}

static bool is_picked(const struct test *test, char **words)
{
	bool any = false, wanted = false, named = false;
	const char *name = full_name(test);

	for (; *words; words++) {
		if (**words == '-') {
			if (strstr(name, *words + 1))
				return false;
			continue;
		}
		any = true;
		wanted |= !!strstr(name, *words);
		named |= !strcmp(name, *words);
	}
	return test->needs & NEEDS_OWN_GUEST ? named : wanted || !any;
}

/* Gives the child's exit status, and leaves none of its descendants. */
static int run_limited(void (*function)(void), unsigned int seconds)
{
	pid_t child = SYS(fork());
	struct pollfd ended = { .events = POLLIN };
	bool in_time;
	int status;

	if (!child) {
		setpgid(0, 0);
		function();
		_exit(EXIT_SUCCESS);
	}
	ended.fd = SYS(pidfd_open(child, 0));
	in_time = SYS(poll(&ended, 1, seconds * 1000));
	kill(-child, SIGKILL);
	SYS(waitpid(child, &status, 0));
	close(ended.fd);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	if (in_time)
		note("%s", strsignal(WTERMSIG(status)));
	else
		note("still running after %u s", seconds);
	return EXIT_FAILURE;
}

static void save_parameters(void)
{
	glob("/sys/module/foundry_tt/parameters/*", 0, NULL, &parameters);
	CHECK(parameters.gl_pathc <= MAX_PARAMETERS);
	for (size_t i = 0; i < parameters.gl_pathc; i++)
		parameter_values[i] = read_file(parameters.gl_pathv[i], NULL);
}

static void clear_faults(void)
{
	if (!have(NEEDS_RIG))
		return;
	sim("clear");
	sim("resume");
}

static void restore(void)
{
	int fd;

	clear_faults();
	if (!glob("/sys/module/foundry_tt/holders/*", 0, NULL, &(glob_t){}))
		CHECK_EQ(shell("rmmod $(ls /sys/module/foundry_tt/holders)"), 0);
	for (size_t i = 0; i < parameters.gl_pathc; i++)
		write_file(parameters.gl_pathv[i], "%s", parameter_values[i]);
	clear_limits();
	/* A card that came back under another number would mislead the tests after it. */
	fd = OK(tt_open(0, 0));
	if (card_info(fd).quarantined_cores)
		OK(tt_reset(fd));
	wait_until_idle(open_card());
	if (have(NEEDS_MODEL))
		sim("lenient off");
}

/* So that one failure does not become many. */
static void start_afresh(void)
{
	clear_faults();
	shell("modprobe -r foundry_tt");
	if (have(NEEDS_MODEL))
		sim("power-cycle");
	shell("modprobe foundry_tt");
}

static bool run_test(const struct test *test, unsigned int number)
{
	unsigned int seconds = (test->seconds ?: DEFAULT_SECONDS) * rounds(1, LONG_FACTOR);
	const char *name = full_name(test);
	s64 start = now_ms();
	int status;

	for (unsigned int i = 0; i < ARRAY_SIZE(lacking); i++) {
		if (test->needs & 1 << i && !have(1 << i)) {
			printf("ok %u %s # SKIP %s\n", number, name, lacking[i]);
			return true;
		}
	}
	seed_random(name);
	status = run_limited(test->run, seconds);
	if (!(test->needs & NEEDS_OWN_GUEST) && run_limited(restore, DEFAULT_SECONDS)) {
		note("the card did not come back idle");
		run_limited(start_afresh, DEFAULT_SECONDS);
		status = EXIT_FAILURE;
	}
	if (status == SKIP_STATUS)
		printf("ok %u %s # SKIP as noted above\n", number, name);
	else
		printf("%sok %u %s # %lld ms\n", status ? "not " : "", number, name,
		       now_ms() - start);
	return !status || status == SKIP_STATUS;
}

int main(int argc, char **argv)
{
	bool list = argc > 1 && !strcmp(argv[1], "--list"), passed = true;
	const struct test *const *test;
	char **words = argv + 1 + list;
	unsigned int count = 0;

	setlinebuf(stdout);
	for (test = __start_tests; test < __stop_tests; test++) {
		if (!is_picked(*test, words))
			continue;
		count++;
		if (list)
			puts(full_name(*test));
	}
	if (!count || (*words && !strncmp(*words, "--", 2))) {
		fputs("usage: ftt-selftest [--list] [WORD...] [-WORD...]\n"
		      "Runs the tests whose names hold a WORD and no -WORD; there must be one.\n"
		      "They reset the card and reload its driver.\n", stderr);
		return 2;
	}
	if (list)
		return EXIT_SUCCESS;

	save_parameters();
	printf("1..%u\n", count);
	count = 0;
	for (test = __start_tests; test < __stop_tests; test++)
		if (is_picked(*test, words))
			passed &= run_test(*test, ++count);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
