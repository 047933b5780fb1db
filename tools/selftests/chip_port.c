// SPDX-License-Identifier: GPL-2.0-only
/* A chip reset drops the link, under a PCIe port that has error reporting and hot-plug. */
#include <fcntl.h>
#include <linux/pci_regs.h>

#include "fault.h"

#define PORT		DEVICE "../"
/* Where QEMU's root port has its error registers. */
#define PORT_AER	0x100
/* QEMU refuses to press a slot's button twice within five seconds, which pciehp waits too. */
#define BUTTON_SECONDS	6

static void need_port(void)
{
	if (access(PORT "aer_rootport_total_err_fatal", F_OK))
		skip("the card has no PCIe port with error reporting above it");
}

static bool surprise_down_in(u32 offset)
{
	int config = SYS(open(PORT "config", O_RDONLY));
	u32 value;

	SYS(pread(config, &value, sizeof(value), PORT_AER + offset));
	close(config);
	return value & PCI_ERR_UNC_SURPDN;
}

static int fatal_errors(void)
{
	return atoi(read_file(PORT "aer_rootport_total_err_fatal", NULL));
}

static void reset(void *unused)
{
	OK(tt_reset(open_card()));
}

/* Returns once the link is down, which it stays until the faults are cleared. */
static pid_t drop_link(void (*cause)(void *))
{
	long long seen = sim_value("resets", "count");
	pid_t child;

	sim("fault reset-slow %u", PATIENT_MS);
	child = spawn(cause, NULL);
	EVENTUALLY(sim_value("resets", "count") > seen);
	return child;
}

/* @cause leads to a chip reset, and to @errors fatal errors besides the reset's own. */
static void check_one_reset(void (*cause)(void *), int errors)
{
	long long seen = sim_value("resets", "count");
	int fd = open_card();
	pid_t child;

	errors += fatal_errors();
	CHECK(surprise_down_in(PCI_ERR_UNCOR_SEVER));
	check_serves(0);
	sim("fault surprise-down");
	child = drop_link(cause);
	EVENTUALLY(surprise_down_in(PCI_ERR_UNCOR_STATUS) || fatal_errors() > errors);
	sim("clear");
	join(child);
	EVENTUALLY(card_info(fd).state == DRM_FTT_STATE_READY);
	check_serves(0);
	CHECK_EQ(fatal_errors(), errors);
	CHECK_EQ(sim_value("resets", "count"), seen + 1);
	CHECK(!surprise_down_in(PCI_ERR_UNCOR_MASK) && !surprise_down_in(PCI_ERR_UNCOR_STATUS));
}

TEST(a_reset_is_no_fatal_surprise_down, .needs = NEEDS_RIG)
{
	need_port();
	check_one_reset(reset, 0);
}

static void lose_link(void *unused)
{
	sim("link-error");
}

TEST(recovery_from_surprise_down_does_not_loop, .needs = NEEDS_RIG)
{
	need_port();
	check_one_reset(lose_link, 1);
}

TEST(an_error_that_follows_a_reset_brings_no_second_reset, .needs = NEEDS_RIG)
{
	int fd = open_card();
	long long seen;

	need_port();
	OK(tt_reset(fd));
	seen = sim_value("resets", "count");
	kernel_log();
	lose_link(NULL);
	EVENTUALLY(strstr(kernel_log(), "recovery successful"));
	CHECK_EQ(sim_value("resets", "count"), seen);
	check_serves(0);
}

TEST(a_chip_that_ignores_its_reset_gets_a_bus_reset, .needs = NEEDS_RIG)
{
	long long chip = sim_value("resets", "count"), bus = sim_value("resets", "bus");

	need_port();
	set_parameter("hw_timeout_ms", SHORT_HW_TIMEOUT_MS);
	sim("fault reset-needs-bus");
	reset(NULL);
	CHECK_OP(sim_value("resets", "bus"), >, bus);
	CHECK_EQ(sim_value("resets", "count"), chip + 1);
	set_parameter("hw_timeout_ms", PATIENT_MS);
	check_serves(0);
}

/*
 * QEMU's ports report no link events, so the slot's button stands in for the one that a reset
 * causes: both take the same path in pciehp. It needs "tools/vm/run --pciehp".
 */
TEST(a_hot_plug_slot_keeps_the_card_in_a_reset_and_gives_it_up_later, .needs = NEEDS_OWN_GUEST)
{
	struct culprit culprit;
	pid_t child;

	CHECK_EQ(shell("ls " PORT "*:pcie0*/driver -dl | grep -q pciehp"), 0);
	kernel_log();
	child = drop_link(reset);
	sim("eject");
	sleep(BUTTON_SECONDS);
	sim("clear");
	join(child);
	CHECK(!strstr(kernel_log(), "pciehp"));
	check_serves(0);

	culprit = new_culprit(open_card(), 2);
	block(&culprit);
	sim("unplug");
	CHECK_EQ(outcome(&culprit), -ENODEV);
	EVENTUALLY(tt_open(0, 0) == -ENOENT);
	CHECK(strstr(kernel_log(), "pciehp"));
}
