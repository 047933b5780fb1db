// SPDX-License-Identifier: GPL-2.0-only
/* Users are held to their limits, however they spread their use. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "admin.h"

#define ALICE		1000
#define BOB		1001
#define SUBORDINATE	100000
#define CGROUPS		"/sys/fs/cgroup"

static int open_as(uid_t user)
{
	act_as(user);
	return open_card();
}

static int try_buffer(int fd, u64 bytes, enum drm_ftt_placement placement)
{
	return tt_buffer_create(fd, &(struct tt_buffer){}, bytes, placement, 0);
}

static int try_group(int fd, u32 cores, u32 flags)
{
	return tt_group_create(fd, &(struct tt_group){}, cores, 0, flags);
}

TEST(a_refusal_names_the_limit_the_use_and_the_request)
{
	int fd = open_as(ALICE);

	set_limit(ALICE, CORES, 6);
	set_limit(ALICE, DRAM_BYTES, 3 * MIB);
	set_limit(ALICE, HOST_BYTES, MIB);
	new_group(fd, 4, 0);
	REFUSED(try_group(fd, 3, DRM_FTT_GROUP_WAIT), EDQUOT,
		"user 1000 has a limit of 6 exclusive cores, holds 4 and asks for 3 more");
	new_group(fd, 2, 0);
	new_buffer(fd, 2 * MIB, DRM_FTT_PLACE_DRAM, 0);
	REFUSED(try_buffer(fd, MIB + 1, DRM_FTT_PLACE_DRAM), ENOMEM,
		"limit of 3145728 bytes of DRAM, holds 2097152 and asks for 1048640 more");
	REFUSED(try_buffer(fd, 64 * GIB, DRM_FTT_PLACE_INTERLEAVED), ENOMEM, "limit of 3145728");
	new_buffer(fd, MIB, DRM_FTT_PLACE_BANK, 1);
	REFUSED(try_buffer(fd, MIB, DRM_FTT_PLACE_HOST), ENOMEM, "1048576 bytes of host memory");
	REFUSED(tt_buffer_pin(fd, &(struct tt_buffer){}, shared_memory(MIB), MIB), ENOMEM,
		"1048576 bytes of host memory");
	CHECK_EQ(held_by(ALICE, CORES), 6);
	CHECK_EQ(held_by(ALICE, DRAM_BYTES), 3 * MIB);
	CHECK_OP(held_by(ALICE, HOST_BYTES), >=, usage_of(fd).host);
}

TEST(the_default_holds_for_each_user_without_a_limit_of_their_own)
{
	int alice = open_as(ALICE), bob = open_as(BOB);

	set_limit(EVERYONE, DRAM_BYTES, MIB);
	new_buffer(bob, MIB, DRM_FTT_PLACE_DRAM, 0);
	REFUSED(try_buffer(bob, 1, DRM_FTT_PLACE_DRAM), ENOMEM, "user 1001");
	act_as(ALICE);
	new_buffer(alice, MIB, DRM_FTT_PLACE_DRAM, 0);
	set_limit(ALICE, DRAM_BYTES, UNLIMITED);
	new_buffer(alice, MIB, DRM_FTT_PLACE_DRAM, 0);
	set_limit(ALICE, DRAM_BYTES, INHERIT);
	REFUSED(try_buffer(alice, 1, DRM_FTT_PLACE_DRAM), ENOMEM, "holds 2097152");
}

TEST(what_rounding_adds_counts_too)
{
	int fd = open_as(ALICE);

	/* No rectangle has 13 cores. */
	set_limit(ALICE, CORES, 13);
	if (card_info(fd).grid_width < 13)
		REFUSED(try_group(fd, 13, 0), EDQUOT, "asks for 14");
	set_limit(ALICE, DRAM_BYTES, 3 * MIB);
	REFUSED(tt_buffer_create_aligned(fd, &(struct tt_buffer){}, 3 * MIB, DRM_FTT_PLACE_DRAM,
					 0, 0, DRM_FTT_BO_POWER_OF_TWO), ENOMEM, "asks for 4194304");
}

static void grab_and_stay(void *taken)
{
	int fd = open_card();

	for (u32 i = 0; i < 8; i++) {
		atomic_fetch_add((atomic_int *)taken, !try_buffer(fd, MIB, DRM_FTT_PLACE_DRAM));
		atomic_fetch_add((atomic_int *)taken + 1, !try_group(fd, 1, 0));
	}
	atomic_fetch_add((atomic_int *)taken + 2, 1);
	pause();
}

TEST(processes_that_race_share_one_limit)
{
	atomic_int *taken = shared_memory(3 * sizeof(*taken));

	act_as(ALICE);
	set_limit(ALICE, DRAM_BYTES, 9 * MIB);
	set_limit(ALICE, CORES, 5);
	for (u32 i = 0; i < 4; i++)
		spawn(grab_and_stay, taken);
	EVENTUALLY(taken[2] == 4);
	CHECK_EQ(taken[0], 9);
	CHECK_EQ(taken[1], 5);
}

TEST(cards_share_one_limit, .needs = NEEDS_TWO_CARDS)
{
	int fd = open_as(ALICE), other = OK(tt_open(1, 0));

	set_limit(ALICE, DRAM_BYTES, MIB);
	set_limit(ALICE, CORES, 1);
	new_buffer(fd, MIB, DRM_FTT_PLACE_DRAM, 0);
	new_group(fd, 1, 0);
	REFUSED(try_buffer(other, 1, DRM_FTT_PLACE_DRAM), ENOMEM, "holds 1048576");
	REFUSED(try_group(other, 1, 0), EDQUOT, "holds 1");
}

TEST(a_passed_descriptor_counts_against_its_opener_and_its_user)
{
	int roots = open_card(), alices = open_as(ALICE);
	struct tt_options slow = { .timeout_ms = 2 * PATIENT_MS };
	struct drm_ftt_op nop = { DRM_FTT_OP_NOP };
	struct tt_group group;
	uint64_t seqno;

	set_limit(ALICE, DRAM_BYTES, MIB);
	set_limit(ALICE, HOST_BYTES, MIB);
	set_limit(ALICE, CORES, 1);
	set_limit(ALICE, TIMEOUT_MS, PATIENT_MS);
	new_buffer(roots, MIB, DRM_FTT_PLACE_DRAM, 0);
	group = new_group(roots, 1, 0);
	for (u32 i = 0; i < 2; i++) {
		int fd = i ? alices : roots;

		act_as(i ? BOB : ALICE);
		REFUSED(try_buffer(fd, 1, DRM_FTT_PLACE_DRAM), ENOMEM, "user 1000");
		REFUSED(try_buffer(fd, MIB, DRM_FTT_PLACE_HOST), ENOMEM, "user 1000");
		REFUSED(try_group(fd, 1, 0), EDQUOT, "user 1000");
	}
	act_as(ALICE);
	REFUSED(tt_submit_ops(&group, TT_ARRAY(&nop, 1), &slow, &seqno), EDQUOT, "user 1000");
	CHECK_EQ(held_by(0, DRAM_BYTES), MIB);
	CHECK_EQ(held_by(BOB, HOST_BYTES), 0);
	OK(tt_group_destroy(&group));
	SYS(close(roots));
	EVENTUALLY(!held_by(ALICE, DRAM_BYTES) && !held_by(ALICE, HOST_BYTES) &&
		   !held_by(ALICE, CORES));
}

static void use_a_subordinate_id(void *entered)
{
	act_as(ALICE);
	SYS(unshare(CLONE_NEWUSER));
	*(atomic_int *)entered = 1;
	EVENTUALLY(*(atomic_int *)entered == 2);
	SYS(setresuid(1, 1, 1));
	REFUSED(try_buffer(open_card(), 2 * MIB, DRM_FTT_PLACE_DRAM), ENOMEM, "user 1000");
}

TEST(the_ids_of_a_rootless_container_count_as_its_owner)
{
	atomic_int *entered = shared_memory(sizeof(*entered));
	struct stat node;
	char path[64];
	pid_t child;

	SYS(stat("/dev/accel/accel0", &node));
	SYS(chmod("/dev/accel/accel0", DEFFILEMODE));
	set_limit(ALICE, DRAM_BYTES, MIB);
	child = spawn(use_a_subordinate_id, entered);
	EVENTUALLY(*entered);
	snprintf(path, sizeof(path), "/proc/%d/uid_map", child);
	write_file(path, "1 %u 1", SUBORDINATE);
	*entered = 2;
	join(child);
	SYS(chmod("/dev/accel/accel0", node.st_mode));
}

TEST(what_outlives_its_handle_or_its_file_still_counts)
{
	int fd = open_as(ALICE);
	struct tt_group group = new_group(fd, 1, 0);
	struct tt_buffer card = new_buffer(fd, MIB, DRM_FTT_PLACE_DRAM, 0);
	struct tt_buffer host = new_buffer(fd, MIB, DRM_FTT_PLACE_HOST, 0);

	set_limit(ALICE, DRAM_BYTES, MIB);
	set_limit(ALICE, HOST_BYTES, 3 * MIB / 2);
	new_list(&group, tt_op_fill(tt_at(&card, 0), 0, MIB));
	OK(tt_buffer_close(fd, &card));
	REFUSED(try_buffer(fd, 1, DRM_FTT_PLACE_DRAM), ENOMEM, "holds 1048576");
	SYS(close(fd));
	fd = open_card();
	REFUSED(try_buffer(fd, MIB, DRM_FTT_PLACE_HOST), ENOMEM, "host memory");
	SYS(munmap(host.data, MIB));
	new_buffer(fd, MIB, DRM_FTT_PLACE_HOST, 0);
	new_buffer(fd, MIB, DRM_FTT_PLACE_DRAM, 0);
}

static void wait_for_two_cores(void *asking)
{
	int fd = open_as(ALICE);

	*(atomic_int *)asking = 1;
	OK(try_group(fd, 2, DRM_FTT_GROUP_WAIT));
}

TEST(cores_count_while_they_are_waited_for_and_not_once_they_are_given_up)
{
	atomic_int *asking = shared_memory(sizeof(*asking));
	int others = crowd(1), fd = open_as(ALICE);
	struct culprit culprit;
	pid_t waiter;

	set_limit(ALICE, CORES, 2);
	waiter = spawn(wait_for_two_cores, asking);
	EVENTUALLY(held_by(ALICE, CORES) == 2);
	REFUSED(try_group(fd, 1, 0), EDQUOT, "holds 2");
	kill_and_reap(waiter);
	SYS(close(others));
	culprit = new_culprit(fd, 2);
	block(&culprit);
	OK(tt_group_destroy(&culprit.group));
	OK(try_group(fd, 2, DRM_FTT_GROUP_WAIT));
}

TEST(a_timeout_is_refused_past_the_limit_and_an_open_one_is_cut_to_it)
{
	static const u32 open_ended[] = { 0, UINT32_MAX };
	struct tt_options options = { .timeout_ms = UINT32_MAX };
	struct drm_ftt_op nop = { DRM_FTT_OP_NOP };
	int fd = open_as(ALICE);
	struct tt_group group = new_group(fd, 1, 0);
	uint64_t seqno;

	OK(await_job(&group, submit_op(&group, nop, &options)));
	set_limit(ALICE, TIMEOUT_MS, 20);
	options.timeout_ms = 21;
	REFUSED(tt_submit_ops(&group, TT_ARRAY(&nop, 1), &options, &seqno), EDQUOT,
		"limit of 20 ms for a job's timeout, and asks for 21");
	for (u32 i = 0; i < ARRAY_SIZE(open_ended); i++) {
		struct culprit culprit = new_culprit(fd, 1);

		options.timeout_ms = open_ended[i];
		commit(&culprit, (struct misdeed_job){ AWAIT_CB, .options = options });
		CHECK_EQ(await_job(&culprit.group, culprit.seqno), -ETIMEDOUT);
	}
	discard_dumps();
}

TEST(lowering_a_limit_destroys_nothing_and_leaves_results_readable)
{
	int fd = open_as(ALICE);
	struct tt_group group = new_group(fd, 2, 0);
	struct tt_buffer card = new_buffer(fd, PAGE, DRM_FTT_PLACE_DRAM, 0);
	struct tt_buffer host = new_buffer(fd, PAGE, DRM_FTT_PLACE_HOST, 0);

	OK(EXECUTE(&group, tt_op_fill(tt_at(&card, 0), REPEATED(DIRT), PAGE)));
	for (u32 resource = 0; resource < TIMEOUT_MS; resource++)
		set_limit(ALICE, resource, 0);
	OK(EXECUTE(&group, tt_op_copy(tt_at(&host, 0), tt_at(&card, 0), PAGE)));
	CHECK_FILLED(host.data, DIRT, PAGE);
	REFUSED(try_buffer(fd, 1, DRM_FTT_PLACE_HOST), ENOMEM, "limit of 0");
}

TEST(a_chip_reset_gives_dram_back_once, .needs = NEEDS_RIG)
{
	int lost = open_as(ALICE), fd = open_card();

	set_limit(ALICE, DRAM_BYTES, MIB);
	new_buffer(lost, MIB, DRM_FTT_PLACE_DRAM, 0);
	OK(tt_reset(fd));
	new_buffer(fd, MIB, DRM_FTT_PLACE_DRAM, 0);
	SYS(close(lost));
	REFUSED(try_buffer(fd, 1, DRM_FTT_PLACE_DRAM), ENOMEM, "holds 1048576");
}

TEST(dram_is_charged_to_the_dmem_cgroup, .needs = NEEDS_RIG)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct tt_buffer buffer;
	char region[64];

	if (system("grep -qw dmem " CGROUPS "/cgroup.controllers"))
		skip("this kernel has no dmem controller");
	/* The root's own files may show only after this. */
	write_file(CGROUPS "/cgroup.subtree_control", "+dmem");
	snprintf(region, sizeof(region), "drm/%s/dram ", info.pci);
	CHECK_EQ(figure_in(CGROUPS "/dmem.capacity", region), info.dram_bytes);
	SYS(mkdir(CGROUPS "/limited", S_IRWXU));
	write_file(CGROUPS "/limited/dmem.max", "%s%llu", region, 3 * MIB);
	write_file(CGROUPS "/limited/cgroup.procs", "0");

	buffer = new_buffer(fd, 2 * MIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	CHECK_EQ(figure_in(CGROUPS "/limited/dmem.current", region), buffer.reserved_bytes);
	REFUSED(try_buffer(fd, 2 * MIB, DRM_FTT_PLACE_DRAM), ENOMEM, "dmem.max");
	CHECK_EQ(held_by(0, DRAM_BYTES), buffer.reserved_bytes);
	OK(tt_buffer_close(fd, &buffer));
	new_buffer(fd, 3 * MIB, DRM_FTT_PLACE_DRAM, 0);

	/* The charge stays with the cgroup that took it. */
	write_file(CGROUPS "/cgroup.procs", "0");
	new_buffer(fd, 4 * MIB, DRM_FTT_PLACE_DRAM, 0);
	CHECK_EQ(figure_in(CGROUPS "/limited/dmem.current", region), 3 * MIB);
	CHECK_EQ(evict_file(fd), 1);
	CHECK_EQ(figure_in(CGROUPS "/limited/dmem.current", region), 0);
	SYS(rmdir(CGROUPS "/limited"));
}
