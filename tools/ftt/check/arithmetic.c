// SPDX-License-Identifier: GPL-2.0-only
/* The steps that compare the built-in ops' results with the model's. */
#include "check.h"

#define MULTICAST_CORES	8

static const struct {
	const char *name;
	u64 digest;
} digests[] = {
#include "digests.h"
};

/* Waits for the result, and frees it. */
void check_solution(struct solution *solution)
{
	const char *name = solution->problem->name;
	u64 expected = 0;

	must(solution_finish(solution), format("run %s", name));
	for (size_t i = 0; i < ARRAY_SIZE(digests); i++)
		if (!strcmp(digests[i].name, name))
			expected = digests[i].digest;
	if (solution->digest != expected)
		failed("%s on %u x %u cores gave the digest %016llx, and the model %016llx", name,
		       solution->group->width, solution->group->height,
		       (unsigned long long)solution->digest, (unsigned long long)expected);
	solution_free(solution);
}

void solve_all(const struct tt_group *group, enum problem_set set)
{
	for (const struct problem *problem = problems; problem->name; problem++) {
		struct solution solution;

		if (problem->set != set)
			continue;
		announce("%s", problem->name);
		must(solution_start(&solution, problem, group, job_options.timeout_ms), "start it");
		check_solution(&solution);
	}
}

static void check_arithmetic(void)
{
	solve_all(take_cores(1), PROBLEMS_EXACT);
	passed("every result has the model's digest");
}

const struct step arithmetic_step = {
	.name = "arithmetic",
	.doing = "running each op on one core, on inputs whose results are exact",
	.run = check_arithmetic,
	.assumption = "a core's boot leaves the coprocessor in a known state, and the waits between its unpackers, matrix unit, vector unit and packer suffice",
	.remedy = "run 'sudo ftt reset' and check again. A digest that changes from run to run points to a missing wait; trust no result from this card meanwhile",
};

static void check_rounding(void)
{
	solve_all(take_cores(1), PROBLEMS_ROUNDED);
	passed("every result has the model's digest");
}

const struct step rounding_step = {
	.name = "rounding",
	.doing = "running each op on one core, on inputs that use every bit",
	.run = check_rounding,
	.assumption = "the matrix unit, the vector unit and the packer round as the model's do",
	.remedy = "make sure that ftt and the firmware in /lib/firmware are of one release; see how far 'ftt op' is from numpy, and go on with --skip rounding",
};

static void check_multicast(void)
{
	const struct tt_group *group = take_cores(MULTICAST_CORES);

	if (cores_in(group) == 1) {
		skipped("other clients leave only one core to spare");
		return;
	}
	solve_all(group, PROBLEMS_SHARED);
	passed("%u x %u cores gave the model's result", group->width, group->height);
}

const struct step multicast_step = {
	.name = "multicast",
	.doing = "multiplying on a few cores that share their operands",
	.run = check_multicast,
	.assumption = "an NIU counts a multicast once for each receiver, and a multicast does not deadlock with other transfers",
	.remedy = "run 'sudo ftt dump'; until it is mended, use groups of one core",
};
