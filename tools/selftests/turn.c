// SPDX-License-Identifier: GPL-2.0-only
/* Shared groups take turns, keep what is theirs, and see nothing of one another's. */
#include <foundry_tt/l1.h>

#include "admin.h"
#include "turn.h"

#define SECRET		0x45ec45ec
#define ENOUGH_TURNS	rounds(8, 100)

TEST(requests_that_make_no_sense_are_refused)
{
	int fd = open_card();
	struct tt_group group;

	REFUSED(tt_group_create(fd, &group, 4, 0, DRM_FTT_GROUP_UP_TO), EINVAL, "shared");
	REFUSED(tt_group_create_shape(fd, &group, 2, 2, 0, ELASTIC), EINVAL, "up to");
	REFUSED(tt_group_create(fd, &group, UINT32_MAX, 0, SHARED), EINVAL, "the card has");
	group = new_shared(fd, 1, 1, 0);
	REFUSED(EXECUTE(&group, tt_op_run(new_program(fd, "variables"), NO_ARGS)), EINVAL,
		"exclusive");
}

TEST(a_user_may_have_only_so_many)
{
	int fds[] = { fence(1, 1), open_card() };
	struct tt_group group;

	set_parameter("host_limit_mb", 1024);
	for (u32 i = 0; i < DRM_FTT_MAX_SHARED_GROUPS; i++)
		group = new_shared(fds[i % 2], 1, 1, 0);
	REFUSED(tt_group_create(fds[0], &(struct tt_group){}, 1, 0, SHARED), EMFILE, "limit");
	OK(tt_group_destroy(&group));
	group = new_shared(fds[0], 1, 1, 0);
	check_matmul(&group);
}

TEST(groups_of_any_shapes_take_turns_and_keep_their_lists_and_l1)
{
	static const u32 shapes[][2] = { { 3, 2 }, { 1, 2 }, { 2, 1 }, { 2, 2 }, { 1, 1 } };
	struct counter counters[ARRAY_SIZE(shapes)];
	bool moved = false;

	fence(3, 2);
	switch_constantly();
	for (u32 i = 0; i < ARRAY_SIZE(shapes); i++)
		counters[i] = new_counter(new_shared(open_card(), shapes[i][0], shapes[i][1],
						     COUNTER_BYTES), 3, true);
	while (!moved || sight(counters->group.fd).turns < ENOUGH_TURNS) {
		for (u32 i = 0; i < ARRAY_SIZE(shapes); i++)
			count(&counters[i], random_in(1, 2));
		for (const struct counter *c = counters; c < counters + ARRAY_SIZE(shapes); c++) {
			struct tt_group place;

			check_count(c);
			place = sight(c->group.fd).place;
			moved |= place.x != c->group.x || place.y != c->group.y;
		}
	}
}

TEST(a_long_queue_and_a_long_list_go_on_where_they_stopped)
{
	struct counter many_jobs, many_ops;

	fence(1, 1);
	set_parameter("slice_ms", 1);
	many_jobs = new_counter(new_shared(open_card(), 1, 1, 0), 1, false);
	many_ops = new_counter(new_shared(open_card(), 1, 1, 0), 40, false);
	do {
		count(&many_ops, 2);
		count(&many_jobs, 80);
		check_count(&many_jobs);
		check_count(&many_ops);
	} while (sight(many_ops.group.fd).turns < ENOUGH_TURNS / 2);
}

TEST(groups_that_fit_side_by_side_run_at_once)
{
	struct counter hog, other;

	fence(4, 1);
	set_parameter("slice_ms", LONG_SLICE_MS);
	hog = new_hog(new_shared(open_card(), 2, 1, 0), false);
	other = new_counter(new_shared(open_card(), 2, 1, 0), 2, false);
	count(&other, 2);
	check_count(&other);
	CHECK_EQ(sight(hog.group.fd).turns, 1);
	CHECK_EQ(sight(other.group.fd).turns, 1);
}

TEST(an_idle_group_holds_no_cores)
{
	struct counter a, b;
	u32 free_cores = card_info(fence(2, 1)).free_cores;

	set_parameter("slice_ms", LONG_SLICE_MS);
	a = new_counter(new_shared(open_card(), 2, 1, 0), 1, false);
	b = new_counter(new_shared(open_card(), 2, 1, 0), 1, false);
	for (u32 i = 0; i < 4; i++) {
		count(i % 2 ? &a : &b, 1);
		check_count(i % 2 ? &a : &b);
	}
	CHECK_EQ(card_info(a.group.fd).free_cores, free_cores);
}

TEST(a_switch_reads_no_mmio_and_a_submit_writes_as_much_as_ever, .needs = NEEDS_RIG)
{
	int fd = open_card();
	struct tt_group groups[] = {
		new_group(fd, 1, 0), new_shared(fd, card_info(fd).grid_width - 1, 1, 0), {}, {}
	};
	long long writes[2], reads;

	for (u32 i = 0; i < 2; i++) {
		OK(EXECUTE(&groups[i], tt_op_nop()));
		writes[i] = -sim_value("mmio", "writes");
		OK(EXECUTE(&groups[i], tt_op_nop()));
		writes[i] += sim_value("mmio", "writes");
		OK(tt_group_destroy(&groups[i]));
	}
	CHECK_EQ(writes[1], writes[0]);

	fence(2, 2);
	groups[2] = new_shared(fd, 2, 2, KIB);
	groups[3] = new_shared(fd, 1, 2, 0);
	reads = sim_value("mmio", "reads");
	for (u32 i = 0; i < 6; i++)
		OK(EXECUTE(&groups[2 + i % 2], tt_op_nop()));
	CHECK_EQ(sim_value("mmio", "reads"), reads);
	CHECK_EQ(sight(fd).turns, 3);
}

/* Leaves the secret in every circular buffer, the L1 buffers, the sources and Dst. */
static void handle_secrets(const struct tt_group *group)
{
	const u32 side = 192, bytes = 2 * side * side;
	struct tt_buffer in = new_buffer(group->fd, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer out = new_buffer(group->fd, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer zeros = new_buffer(group->fd, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer l1 = new_buffer(group->fd, COUNTER_BYTES, DRM_FTT_PLACE_L1, group->handle);

	OK(EXECUTE(group, tt_op_fill(tt_at(&in, 0), SECRET, bytes),
		   tt_op_fill(tt_at_core(&l1, DRM_FTT_EVERY_CORE, 0), SECRET, COUNTER_BYTES),
		   tt_op_matmul(tt_at(&out, 0), tt_at(&in, 0), tt_at(&in, 0), side, side, side,
				DRM_FTT_FORMAT_BF16),
		   tt_op_add(tt_at(&out, 0), tt_at(&in, 0), tt_at(&zeros, 0), side, side)));
}

TEST(the_padding_of_results_shows_nothing_of_the_turn_before)
{
	struct tt_group owner, spy;
	struct tt_buffer zeros, out;

	fence(1, 1);
	owner = new_shared(open_card(), 1, 1, COUNTER_BYTES);
	spy = new_shared(open_card(), 1, 1, 0);
	zeros = new_buffer(spy.fd, 8 * KIB, DRM_FTT_PLACE_DRAM, 0);
	out = new_buffer(spy.fd, 8 * KIB, DRM_FTT_PLACE_HOST, 0);
	OK(EXECUTE(&spy, tt_op_fill(tt_at(&zeros, 0), 0, zeros.size)));
	for (u32 rows = 1; rows <= 9; rows += 8) {
		const struct drm_ftt_op ops[] = {
			tt_op_add(tt_at(&out, 0), tt_at(&zeros, 0), tt_at(&zeros, 0), rows, 100),
			tt_op_matmul(tt_at(&out, 0), tt_at(&zeros, 0), tt_at(&zeros, 0), rows, 100,
				     1, DRM_FTT_FORMAT_BF16),
		};

		for (u32 i = 0; i < ARRAY_SIZE(ops); i++) {
			context("op %u on %u rows", i, rows);
			handle_secrets(&owner);
			OK(tt_destroy(owner.fd, owner.handle));
			owner = new_shared(owner.fd, 1, 1, COUNTER_BYTES);
			OK(EXECUTE(&spy, ops[i]));
			CHECK_FILLED(out.data, 0, out.size);
		}
	}
}

static u32 secrets_in_l1(const struct tt_group *place)
{
	u32 found = 0;

	for (u32 at = FTT_L1_SCRATCH; at < FTT_L1_BYTES; at += 5 * KIB) {
		char command[64];

		snprintf(command, sizeof(command), "l1-peek %u %u %u", noc_x(place), noc_y(place),
			 at);
		found += sim_value(command, "value") == SECRET;
	}
	return found;
}

TEST(nothing_of_a_turn_stays_in_l1, .needs = NEEDS_MODEL)
{
	struct tt_group owner, next;

	fence(1, 1);
	owner = new_shared(open_card(), 1, 1, COUNTER_BYTES);
	next = new_shared(open_card(), 1, 1, 0);
	handle_secrets(&owner);
	CHECK_OP(secrets_in_l1(&owner), >, 20);
	OK(EXECUTE(&next, tt_op_nop()));
	CHECK_EQ(secrets_in_l1(&owner), 0);
}

TEST(a_timeout_counts_only_while_the_job_runs)
{
	const struct tt_options brief = { .timeout_ms = 300 };
	struct counter hog, waiter;
	struct drm_ftt_fault fault;

	fence(1, 1);
	set_parameter("slice_ms", LONG_SLICE_MS);
	hog = new_hog(new_shared(open_card(), 1, 1, 0), false);
	EVENTUALLY(is_at(hog.group.fd, "running") && tt_poll(&hog.group, 1) > 0);
	waiter = new_counter(new_shared(open_card(), 1, 1, 0), 10000, false);
	OK(tt_submit(&waiter.group, waiter.list, &brief, &waiter.seqno));
	REFUSED(tt_wait(&waiter.group, waiter.seqno, tt_deadline(2 * brief.timeout_ms), NULL),
		ETIME, "waiting for its turn");
	CHECK(waiter.group.status->waiting && !hog.group.status->waiting);
	CHECK_EQ(fdinfo_figure(waiter.group.fd, "foundry_tt-waiting-groups:"), 1);
	CHECK_OP(fdinfo_figure(waiter.group.fd, "foundry_tt-wait:"), >=,
		 brief.timeout_ms * 1000000LL);

	/* No turn is as long as the timeout, so only their sum can end the job. */
	set_parameter("slice_ms", 5);
	REFUSED(tt_wait(&waiter.group, waiter.seqno, TT_FOREVER, &fault), ETIMEDOUT, "timed out");
	CHECK_EQ(fault.seqno, waiter.seqno);
	CHECK_OP(fdinfo_figure(waiter.group.fd, "drm-engine-tensix:"), >=,
		 brief.timeout_ms * 1000000LL);
	CHECK(!hog.group.status->error);
}

TEST(more_groups_buy_a_user_no_more_time)
{
	u64 busy[2] = {};
	int fds[2];

	fence(1, 1);
	set_parameter("slice_ms", 10);
	for (u32 user = 0; user < 2; user++) {
		act_as(1000 + user);
		fds[user] = open_card();
		act_as(0);
		for (u32 groups = user ? 8 : 1; groups; groups--) {
			struct counter hog = new_counter(new_shared(fds[user], 1, 1, 0), 100,
							 false);

			count(&hog, 100);
		}
	}
	for (u32 user = 0; user < 2; user++)
		busy[user] -= fdinfo_figure(fds[user], "drm-engine-tensix:");
	for (u32 end = sight(fds[0]).turns + rounds(12, 300); sight(fds[0]).turns < end;)
		usleep(20000);
	for (u32 user = 0; user < 2; user++)
		busy[user] += fdinfo_figure(fds[user], "drm-engine-tensix:");
	note("the user with eight groups had %.1f%% of the time",
	     100.0 * busy[1] / (busy[0] + busy[1]));
	/* By group it would be eight times as much. ftt-bench has the exact figure. */
	CHECK_OP(busy[1], <, 2 * busy[0]);
	CHECK_OP(busy[0], <, 2 * busy[1]);
}

TEST(saved_l1_is_charged_as_dram_until_the_group_ends)
{
	int fd = open_card();
	struct tt_group group = new_shared(fd, 2, 2, 64 * KIB);

	CHECK_EQ(usage_of(fd).dram, 4 * 64 * KIB);
	CHECK_EQ(usage_of(fd).cores, 0);
	OK(tt_destroy(fd, group.handle));
	CHECK_EQ(usage_of(fd).dram, 0);
	set_limit(0, DRAM_BYTES, 64 * KIB);
	REFUSED(tt_group_create(fd, &group, 4, 64 * KIB, SHARED), ENOMEM, "L1 buffers in DRAM");
	CHECK_EQ(fdinfo_figure(fd, "foundry_tt-shared-groups:"), 0);
}
