// SPDX-License-Identifier: GPL-2.0-only
/* The steps that go wrong on purpose, up the recovery ladder to a reset of the chip. */
#include <unistd.h>

#include "check.h"
#include "kernels/misbehave.h"

#define VICTIM_CORES	2
#define OVERRUN_MS	200
#define FAILURE_CODE	0xc0de

/* The same cores are the first to be leased again, and must then compute. */
static void misbehave(enum misdeed misdeed, const char *doing)
{
	const struct drm_ftt_arg args[] = {
		tt_arg(BIT(DRM_FTT_TRISC1), misdeed), tt_arg(BIT(DRM_FTT_TRISC1), FAILURE_CODE),
	};
	bool returns = misdeed == RETURN_CODE;
	struct tt_options options = { .timeout_ms = returns ? job_options.timeout_ms : OVERRUN_MS };
	struct drm_ftt_op op = tt_op_run(load_program(PROGRAM_MISBEHAVE),
					 TT_ARRAY(args, ARRAY_SIZE(args)));
	const struct tt_group *group;
	struct drm_ftt_fault fault;
	uint64_t seqno;
	int err;

	announce("%s", doing);
	group = take_cores(VICTIM_CORES);
	must(tt_submit_ops(group, TT_ARRAY(&op, 1), &options, &seqno), "start the kernel");
	err = tt_wait(group, seqno, TT_FOREVER, &fault);
	if (!err)
		failed("%s, but its job succeeded", doing);
	if (err != (returns ? -EREMOTEIO : -ETIMEDOUT))
		must(err, "stop the kernel");
	if (returns && (fault.code != FAILURE_CODE || fault.processor != DRM_FTT_TRISC1))
		failed("expected %#x from trisc1, but got: %s", FAILURE_CODE, tt_error());
	give_back();

	solve_all(take_cores(VICTIM_CORES), PROBLEMS_SHARED);
	give_back();
	/* The kernel keeps one dump for a card, and this one would hide the next real one. */
	discard_own_dumps();
}

static void recover_processors(void)
{
	misbehave(RETURN_CODE, "a kernel fails");
	misbehave(SPIN, "a kernel spins, and ignores the request to stop");
	passed("each job ended with the right error, and its cores computed again");
}

const struct step recovery_step = {
	.name = "recovery",
	.doing = "stopping kernels that fail or hang",
	.run = recover_processors,
	.assumption = "a running core can be reset and booted again, and its transfers land before that boot is reported",
	.remedy = "run 'sudo ftt dump', then 'sudo ftt reset'; try a longer stop_timeout_ms",
};

static void recover_coprocessor(void)
{
	misbehave(AWAIT_SEMAPHORE, "the coprocessor waits for a semaphore");
	misbehave(AWAIT_OPERANDS, "it waits for operands that nobody unpacks");
	passed("it was freed, and its cores computed again");
}

const struct step coprocessor_recovery_step = {
	.name = "coprocessor-recovery",
	.doing = "stopping kernels that leave the coprocessor blocked",
	.run = recover_coprocessor,
	.assumption = "a core's reset leaves the coprocessor's waits, semaphores and operands, and the firmware can clear them all",
	.remedy = "run 'sudo ftt reset' to bring the cores back. Only kernels that hang are affected, so go on with --skip coprocessor-recovery",
};

static void compare_link(const char *name, const char *before)
{
	const char *now = link_attribute(name);

	if (before && now && atof(now) < atof(before))
		failed("the chip is back, but %s has fallen from %s to %s", name, before, now);
}

static void reset_chip(void)
{
	const char *speed = link_attribute("current_link_speed");
	const char *width = link_attribute("current_link_width");
	struct drm_ftt_device_info *info = &subject.card.info, before = *info;
	double start = seconds(), taken;

	must(tt_reset(subject.fd), "reset the chip");
	taken = seconds() - start;
	close(subject.fd);
	subject.fd = tt_open(subject.card.number, 0);
	must(subject.fd, "open the card again");
	must(tt_ping(subject.fd, info, sizeof(*info)), "use the card again");
	if (info->resets != before.resets + 1)
		failed("one request caused %u resets", info->resets - before.resets);
	compare_link("current_link_speed", speed);
	compare_link("current_link_width", width);
	passed("the chip served again after %.1f s", taken);
}

const struct step reset_step = {
	.name = "reset",
	.doing = "resetting the chip, which ends every client's work",
	.run = reset_chip,
	.assumption = "the timer in config space resets the chip, the link returns at its old speed, and the firmware has set up the NoC settle_ms later",
	.remedy = "read 'sudo dmesg | grep foundry_tt'; try 'sudo ftt reset' with a longer settle_ms and hw_timeout_ms; if that fails, power-cycle the machine",
};

static void work_after_reset(void)
{
	const struct tt_group *group = take_cores(subject.card.info.cores);

	check_banks(group);
	solve_all(group, PROBLEMS_WIDE);
	passed("%u cores and %u banks work", cores_in(group), subject.card.info.dram_banks);
}

const struct step after_reset_step = {
	.name = "after-reset",
	.doing = "using every core and bank again",
	.run = work_after_reset,
	.assumption = "restoring config space and powering the cores up is all that a chip needs after a reset",
	.remedy = "power-cycle the machine, and avoid 'ftt reset' on this card",
};
