// SPDX-License-Identifier: GPL-2.0-only
/* The clock, suspend, shutdown, and the resets that the PCI core makes. */
#include <fcntl.h>
#include <limits.h>
#include <linux/pci_regs.h>

#include "share.h"

#define BYTES		(4 * KIB)

TEST(the_clock_is_fast_only_while_a_group_exists, .needs = NEEDS_MODEL)
{
	long long idle = sim_value("stats", "aiclk"), busy;
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct culprit culprit = new_culprit(fd, 1);

	busy = sim_value("stats", "aiclk");
	CHECK_OP(busy, >, idle);
	OK(tt_group_destroy(&group));
	CHECK_EQ(sim_value("stats", "aiclk"), busy);
	commit(&culprit, (struct misdeed_job){ AWAIT_CB, .options.timeout_ms = 1 });
	CHECK_EQ(outcome(&culprit), -ETIMEDOUT);
	CHECK_EQ(sim_value("stats", "aiclk"), idle);
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);

	/* A reset ends groups too. */
	new_group(fd, 1, 0);
	OK(tt_reset(fd));
	CHECK_EQ(sim_value("stats", "aiclk"), idle);
	new_group(open_card(), 1, 0);
	CHECK_EQ(sim_value("stats", "aiclk"), busy);
}

TEST(suspend_is_refused_while_a_group_exists, .needs = NEEDS_RIG)
{
	struct bystander *bystander;
	struct tt_buffer host;
	struct tt_group group;
	u32 program, resets;
	int fd;

	bystander = bystander_start(0);
	fd = open_card();
	kernel_log();
	CHECK_EQ(suspend(), -EBUSY);
	CHECK(strstr(kernel_log(), "not suspending"));
	bystander_finish(bystander);

	group = new_group(fd, 1, 0);
	CHECK_EQ(suspend(), -EBUSY);
	OK(tt_group_destroy(&group));

	/* What lies in host memory comes through, and so does the file. */
	host = new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	program = new_program(fd, "exit");
	resets = card_info(fd).resets;
	OK(suspend());
	CHECK_EQ(card_info(fd).resets, resets);
	group = new_group(fd, 2, 0);
	OK(EXECUTE(&group, tt_op_run(program, NO_ARGS), tt_op_fill(tt_at(&host, 0), ~0, BYTES)));
	CHECK_FILLED(host.data, UINT8_MAX, BYTES);
	check_matmul(&group);
}

/* As after hibernation, when another system may have had the card. */
TEST(resume_clears_what_other_software_left, .needs = NEEDS_MODEL)
{
	struct problem problem = { DRM_FTT_OP_MATMUL, 96, 256, 160,
				   .place_b = DRM_FTT_PLACE_INTERLEAVED };
	struct tt_group group;

	sim("dirty-chip");
	OK(suspend());
	group = new_group(open_card(), 6, 0);
	problem_solve(&group, &problem);
}

/* @cause has the PCI core reset the link, which alone would leave the cores running. */
static void check_link_reset(void (*cause)(void))
{
	struct bystander *bystander = bystander_start(0);
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, 1);
	u32 resets = card_info(fd).resets;

	block(&culprit);
	cause();
	REFUSED(outcome(&culprit), EIO, "reset");
	CHECK_EQ(bystander_error(bystander), EIO);
	EVENTUALLY(card_info(fd).resets == resets + 1 && card_info(fd).free_cores);
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
	check_serves(0);
}

static void write_reset(void)
{
	write_file(DEVICE "reset", "1");
}

TEST(a_pci_reset_ends_all_work_and_resets_the_chip, .needs = NEEDS_MODEL)
{
	if (access(DEVICE "reset", F_OK))
		skip("the card has no bridge to reset it");
	check_link_reset(write_reset);
}

/* At the port above the card, since the simulated card has no error registers. */
static void inject_fatal_error(void)
{
	struct {
		u8 bus, device, function;
		u32 uncorrectable, correctable, header[4], domain;
	} error = { .uncorrectable = PCI_ERR_UNC_DLP };
	int injector = SYS(open("/dev/aer_inject", O_WRONLY));
	char port[PATH_MAX];

	CHECK(realpath(DEVICE "..", port));
	if (sscanf(basename(port), "%x:%hhx:%hhx.%hhx", &error.domain, &error.bus, &error.device,
		   &error.function) != 4)
		FAIL("%s is not a PCI device", port);
	SYS(write(injector, &error, sizeof(error)));
}

TEST(a_fatal_pci_error_ends_all_work_and_resets_the_chip, .needs = NEEDS_MODEL)
{
	if (!getenv("FTT_DEBIAN"))
		skip("only Debian's kernels can inject PCI errors");
	CHECK_EQ(shell("modprobe -d \"$FTT_DEBIAN\" aer_inject"), 0);
	kernel_log();
	check_link_reset(inject_fatal_error);
	EVENTUALLY(strstr(kernel_log(), "recovery successful"));
}

static void spin_for_good(void *running)
{
	struct culprit culprit = new_culprit(open_card(), 2);

	/* Out of the runner's reach, and not holding its output open. */
	SYS(setsid());
	commit(&culprit, (struct misdeed_job){ SPIN });
	EVENTUALLY(culprit.gate->reached);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	*(atomic_int *)running = true;
	pause();
}

/* The suite looks at what the card is doing once the guest has powered off. */
TEST(a_job_is_left_running_for_the_shutdown, .needs = NEEDS_OWN_GUEST | NEEDS_MODEL)
{
	atomic_int *running = shared_memory(sizeof(*running));

	set_parameter("stop_timeout_ms", 20);
	spawn(spin_for_good, (void *)running);
	EVENTUALLY(*running);
	CHECK_EQ(sim_value("stats", "running_tiles"), 2);
}
