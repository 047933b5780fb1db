// SPDX-License-Identifier: GPL-2.0-only
/* ftt-bench: picks a benchmark, and gives it the card and the chip library's counters. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "../sim/simctl.h"
#include "bench.h"

#define QUIET_LOOKS		3
#define QUIET_MICROSECONDS	30000

int card;

void must(int err)
{
	if (err < 0)
		errx(1, "%s", tt_error());
}

double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

struct reply ask(const char *command)
{
	struct reply reply = {};

	if (simctl(0, reply.text, sizeof(reply.text), "%s", command))
		errx(1, "%s needs the chip model: %s", command, reply.text);
	return reply;
}

double value(const struct reply *reply, const char *key)
{
	long long number = simctl_value(reply->text, key);

	if (number < 0)
		errx(1, "no %s in \"%s\"", key, reply->text);
	return number;
}

struct tt_group group_of(uint32_t width, uint32_t height)
{
	struct tt_group group;

	must(tt_group_create_shape(card, &group, width, height, 0, 0));
	return group;
}

struct tt_buffer buffer_of(uint64_t size, enum drm_ftt_placement placement)
{
	struct tt_buffer buffer;

	must(tt_buffer_create(card, &buffer, size, placement, 0));
	return buffer;
}

uint32_t list_of(const struct tt_group *group, const struct drm_ftt_op *ops, uint32_t count)
{
	uint32_t list;

	must(tt_list_create(group, TT_ARRAY(ops, count), &list));
	return list;
}

void run_list(const struct tt_group *group, uint32_t list)
{
	uint64_t seqno;

	must(tt_submit(group, list, NULL, &seqno));
	must(tt_wait(group, seqno, TT_FOREVER, NULL));
}

/*
 * The driver zeroes memory in the background, and the model counts that like any other work. Its
 * clock stands still when the card is idle.
 */
void start_counting(void)
{
	for (int quiet = 0; quiet < QUIET_LOOKS;) {
		struct reply stats;

		ask("stats-reset");
		usleep(QUIET_MICROSECONDS);
		stats = ask("stats");
		quiet = value(&stats, "clocks") ? 0 : quiet + 1;
	}
}

/* The model's counts from the doorbell to the completion, and the CPU time that it took. */
struct reply measure(const struct tt_group *group, uint32_t list)
{
	struct reply before, after, stats;
	size_t length;

	start_counting();
	before = ask("cpu");
	run_list(group, list);
	after = ask("cpu");
	stats = ask("stats");
	length = strlen(stats.text);
	snprintf(stats.text + length, sizeof(stats.text) - length, " cpu_microseconds=%.0f",
		 value(&after, "microseconds") - value(&before, "microseconds"));
	return stats;
}

double microseconds(const struct reply *stats)
{
	return value(stats, "clocks") / CLOCKS_PER_MICROSECOND;
}

double dram_percent(const struct reply *stats, double bytes)
{
	return 100 * bytes / value(stats, "clocks") /
	       (value(stats, "dram_millibytes_per_clock") / 1000);
}

void figure(const char *name, double result, const char *unit, const char *comparison,
	    double target, const char *kind, const char *reference)
{
	printf("%s\t%g\t%s\t%s\t%g\t%s\t%s\n", name, result, unit, comparison, target, kind,
	       reference);
	fflush(stdout);
}

/* A modelled figure that has no target. Its unit may go on to say more. */
void untargeted(const char *name, double result, const char *reference, const char *unit, ...)
{
	char text[128];
	va_list args;

	va_start(args, unit);
	vsnprintf(text, sizeof(text), unit, args);
	va_end(args);
	figure(name, result, text, "", 0, "modelled", reference);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} benchmarks[] = {
		{ "launch", bench_launch },
		{ "sharing", bench_sharing },
		{ "memory", bench_memory },
		{ "matmul", bench_matmul },
		{ "shapes", bench_shapes },
		{ "llama", bench_llama },
		{ "attention", bench_attention },
		{ "rows", bench_rows },
		{ "calls", bench_calls },
		{ "seconds", bench_seconds },
	};

	card = tt_open(0, 0);
	must(card);
	if ((argc == 7 || argc == 8) && !strcmp(argv[1], "shape")) {
		bench_shape(argc - 2, argv + 2);
		return 0;
	}
	if ((argc == 2 || argc == 3) && !strcmp(argv[1], "calibration")) {
		bench_calibration(argv[2] ?: "");
		return 0;
	}
	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(benchmarks); i++) {
		if (!strcmp(argv[1], benchmarks[i].name)) {
			benchmarks[i].run();
			return 0;
		}
	}
	errx(2, "usage: ftt-bench launch|sharing|memory|matmul|shapes|llama|attention|rows|calls|seconds\n"
	     "       ftt-bench calibration [quick|WORDS]\n"
	     "       ftt-bench shape M K N WIDTH HEIGHT [bf16|bfp8|bfp4]");
}
