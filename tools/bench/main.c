// SPDX-License-Identifier: GPL-2.0-only
/* ftt-bench: picks a benchmark, and gives it the card and the chip library's counters. */
#include <err.h>
#include <stdio.h>
#include <time.h>

#include "../sim/simctl.h"
#include "bench.h"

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

/* The model's counts from the doorbell to the completion. */
struct reply measure(const struct tt_group *group, uint32_t list)
{
	ask("stats-reset");
	run_list(group, list);
	return ask("stats");
}

void figure(const char *name, double result, const char *unit, const char *comparison,
	    double target, const char *kind, const char *reference)
{
	printf("%s\t%.4g\t%s\t%s\t%g\t%s\t%s\n", name, result, unit, comparison, target, kind,
	       reference);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} benchmarks[] = {
		{ "launch", bench_launch },
		{ "memory", bench_memory },
		{ "matmul", bench_matmul },
		{ "llama", bench_llama },
		{ "calls", bench_calls },
		{ "calibration", bench_calibration },
		{ "quick-calibration", bench_quick_calibration },
		{ "seconds", bench_seconds },
	};

	card = tt_open(0, 0);
	must(card);
	if (argc == 7 && !strcmp(argv[1], "shape")) {
		bench_shape(argv + 2);
		return 0;
	}
	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(benchmarks); i++) {
		if (!strcmp(argv[1], benchmarks[i].name)) {
			benchmarks[i].run();
			return 0;
		}
	}
	errx(2, "usage: ftt-bench launch|memory|matmul|llama|calls|seconds, or shape M K N WIDTH HEIGHT");
}
