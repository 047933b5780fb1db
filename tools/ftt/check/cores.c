// SPDX-License-Identifier: GPL-2.0-only
/* The steps that boot cores and give them jobs: one core, two groups, and the whole card. */
#include "check.h"

#define MAX_LAUNCHES		1000
#define LAUNCH_SECONDS		0.2
#define US_PER_SECOND		1e6
#define CORES_PER_GROUP		4

static void boot_one_core(void)
{
	const struct tt_group *group = take_cores(1);

	passed("the core in column %u, row %u is healthy", group->x, group->y);
}

const struct step boot_step = {
	.name = "boot",
	.doing = "raising the clock, and booting one core",
	.run = boot_one_core,
	.assumption = "the power and clock messages ungate the cores, L1 takes the host's wide writes, and a core can compute and then write to host memory",
	.remedy = "read 'sudo dmesg' for the core and for IOMMU faults; run 'sudo ftt reset' and check again; then load the module with cautious=Y",
};

static void time_launches(void)
{
	const struct tt_options options = { .timeout_ms = job_options.timeout_ms };
	const struct tt_group *group = take_cores(1);
	const struct drm_ftt_op nop = tt_op_nop();
	double times[MAX_LAUNCHES], spent = 0, latency;
	u32 list, count;

	must(tt_list_create(group, TT_ARRAY(&nop, 1), &list), "make a list");
	for (count = 0; count < MAX_LAUNCHES && spent < LAUNCH_SECONDS; count++) {
		double start = seconds();
		uint64_t seqno;

		must(tt_submit(group, list, &options, &seqno) ?:
		     tt_wait(group, seqno, TT_FOREVER, NULL), "run an empty job");
		times[count] = seconds() - start;
		spent += times[count];
	}
	must(tt_destroy(subject.fd, list), "destroy the list");
	latency = median(times, count) * US_PER_SECOND;
	add_real(facts, "latency_us", latency);
	passed("%.1f us from submit to the end of the wait, as the median of %u", latency, count);
}

const struct step launch_step = {
	.name = "launch",
	.doing = "running empty jobs, and timing them",
	.run = time_launches,
	.assumption = "a strictly ordered window delivers a slot before its doorbell, and a core can read its commands from host memory by bus address",
	.remedy = "run 'sudo ftt dump', and read 'sudo dmesg' for IOMMU faults; load the module with cautious=Y",
};

static void run_two_groups(void)
{
	const struct problem *problem = problem_first(PROBLEMS_SHARED);
	struct solution solutions[2];
	struct tt_group *groups[2];

	groups[0] = take_cores(CORES_PER_GROUP);
	groups[1] = take_cores(CORES_PER_GROUP);
	if (!groups[1]) {
		skipped("other clients hold all the other cores");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		must(solution_start(&solutions[i], problem, groups[i], job_options.timeout_ms),
		     "start a product");
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		check_solution(&solutions[i]);
	passed("groups of %u and %u cores gave the model's result", cores_in(groups[0]),
	       cores_in(groups[1]));
}

const struct step groups_step = {
	.name = "groups",
	.doing = "multiplying on two groups at once",
	.run = run_two_groups,
	.assumption = "multicasts of different groups do not block one another",
	.remedy = "run 'sudo ftt dump'; until it is mended, let one process use the card at a time",
};

static void use_every_core(void)
{
	const struct drm_ftt_device_info *info = &subject.card.info;
	const struct tt_group *group;

	if (info->quarantined_cores)
		failed("%u of the cores are in quarantine from before", info->quarantined_cores);
	group = take_cores(info->cores);
	add_number(facts, "cores", cores_in(group));
	solve_all(group, PROBLEMS_WIDE);
	passed("%u of %u cores booted and gave the model's results%s", cores_in(group), info->cores,
	       cores_in(group) < info->cores ? "; the rest are left to other clients" : "");
}

const struct step cores_step = {
	.name = "cores",
	.doing = "booting every core that can be spared, and computing on them all",
	.run = use_every_core,
	.assumption = "the first translated columns are the enabled ones, every core in them works, and multicasts cross the whole grid",
	.remedy = "'ftt top' marks cores in quarantine with '!'; run 'sudo ftt reset' and check again. If the same ones fail, the driver works without them: go on with --skip cores",
};
