// SPDX-License-Identifier: GPL-2.0-only
/* An evicted client loses its work and all that it holds, is told why, and is alone in that. */
#include <sys/mman.h>

#include "admin.h"

#define VICTIM		1000
#define RACERS		3

static void check_holds_nothing(void)
{
	CHECK_EQ(held_by(VICTIM, CORES), 0);
	CHECK_EQ(held_by(VICTIM, DRAM_BYTES), 0);
}

TEST(ends_the_work_frees_what_is_held_and_says_why)
{
	struct bystander *bystander = bystander_start(0);
	long long pinned = pinned_pages();
	struct tt_buffer host, card;
	struct culprit culprit;
	struct tt_group idle;
	u64 queued;
	int fd;

	act_as(VICTIM);
	fd = open_card();
	culprit = new_culprit(fd, 4);
	idle = new_group(fd, 2, PAGE);
	card = new_buffer(fd, MIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	host = new_buffer(fd, PAGE, DRM_FTT_PLACE_HOST, 0);
	memset(host.data, DIRT, PAGE);
	new_buffer(fd, PAGE, DRM_FTT_PLACE_L1, idle.handle);
	new_pin(fd, shared_memory(MIB), MIB);
	new_list(&idle, tt_op_fill(tt_at(&card, 0), 0, MIB));
	OK(tt_arena_create(fd, &(struct tt_arena){},
			   (struct tt_buffer[]){ new_buffer(fd, MIB, DRM_FTT_PLACE_DRAM, 0) }));
	block(&culprit);
	queued = submit_op(&culprit.group, tt_op_fill(tt_at(&host, 0), 0, PAGE), NULL);

	CHECK_EQ(evict_file(fd), 1);
	check_holds_nothing();
	CHECK_EQ(idle.status->error, ECONNABORTED);
	REFUSED(await_job(&culprit.group, queued), ECONNABORTED, "evicted");
	REFUSED(tt_buffer_create(fd, &card, 1, DRM_FTT_PLACE_DRAM, 0), ECONNABORTED, "evicted");
	CHECK_EQ(evict_file(fd), 0);
	bystander_finish(bystander);
	act_as(0);
	EVENTUALLY(pinned_pages() <= pinned);

	/* Mappings stay as they were, and are all that is left. */
	CHECK_FILLED(host.data, DIRT, PAGE);
	SYS(munmap(host.data, PAGE));
	SYS(munmap(culprit.page.data, PAGE));
	SYS(munmap((void *)idle.status, PAGE));
	SYS(munmap((void *)culprit.group.status, PAGE));
	CHECK_EQ(held_by(VICTIM, HOST_BYTES), 0);
	check_serves(0);
}

static void wait_for_cores(void *asking)
{
	int fd = open_card();

	*(atomic_int *)asking = 1;
	REFUSED(tt_group_create(fd, &(struct tt_group){}, 4, 0, DRM_FTT_GROUP_WAIT), ECONNABORTED,
		"evicted");
}

static void wait_for_a_job(void *asking)
{
	struct culprit culprit = new_culprit(open_card(), 1);

	block(&culprit);
	*(atomic_int *)asking = 1;
	REFUSED(tt_wait(&culprit.group, culprit.seqno, TT_FOREVER, &culprit.fault), ECONNABORTED,
		"evicted");
	CHECK_EQ(culprit.fault.cause, DRM_FTT_CAUSE_EVICTED);
}

TEST(wakes_all_of_a_user_s_waiters_and_nobody_else_s)
{
	atomic_int *asking = shared_memory(2 * sizeof(*asking));
	int others = crowd(1);
	pid_t waiters[2];

	act_as(VICTIM);
	for (u32 i = 0; i < 2; i++) {
		waiters[i] = spawn(i ? wait_for_cores : wait_for_a_job, &asking[i]);
		await_sleep(waiters[i], &asking[i]);
	}
	act_as(0);
	CHECK_EQ(evict_user(VICTIM), 2);
	join(waiters[0]);
	join(waiters[1]);
	check_holds_nothing();
	CHECK_EQ(card_info(others).free_cores, 1);
}

struct race {
	int fd;
	atomic_int calls;
};

static void make_things_until_evicted(void *arg)
{
	struct race *race = arg;
	int err = 0;

	for (u32 i = getpid(); !err; i++, race->calls++) {
		struct tt_buffer buffer;
		struct tt_group group;

		if (i % 4)
			err = tt_buffer_create(race->fd, &buffer, PAGE, DRM_FTT_PLACE_DRAM, 0);
		else
			err = tt_group_create(race->fd, &group, 1, 0, DRM_FTT_GROUP_WAIT);
	}
	CHECK_EQ(err, -ECONNABORTED);
}

TEST(calls_that_it_overtakes_leave_nothing_behind)
{
	struct race *race = shared_memory(sizeof(*race));

	act_as(VICTIM);
	for (u32 round = 0; round < rounds(8, 200); round++) {
		int calls = random_in(1, 12);
		pid_t racers[RACERS];

		*race = (struct race){ open_card() };
		for (u32 i = 0; i < RACERS; i++)
			racers[i] = spawn(make_things_until_evicted, race);
		EVENTUALLY(race->calls >= calls);
		CHECK_EQ(evict_file(race->fd), 1);
		for (u32 i = 0; i < RACERS; i++)
			join(racers[i]);
		check_holds_nothing();
		EVENTUALLY(!held_by(VICTIM, HOST_BYTES));
		SYS(close(race->fd));
	}
}
