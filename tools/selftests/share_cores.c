// SPDX-License-Identifier: GPL-2.0-only
/* Clients that want more cores than there are. */
#include <signal.h>

#include "share.h"

#define WAITERS		4

/* A process that waits for cores, and keeps them until it is told. */
struct waiter {
	pid_t pid;
	u32 cores;
	atomic_int asking, answered, result, leave;
};

static void wait_for_cores(void *arg)
{
	struct waiter *self = arg;
	struct tt_group group;
	int fd = open_card();

	catch_signal();
	self->asking = true;
	self->result = tt_group_create(fd, &group, self->cores, 0, DRM_FTT_GROUP_WAIT);
	self->answered = true;
	if (!self->result)
		check_matmul(&group);
	EVENTUALLY(self->leave);
	if (!self->result)
		OK(tt_group_destroy(&group));
}

static struct waiter *new_waiter(u32 cores)
{
	struct waiter *waiter = shared_memory(sizeof(*waiter));

	waiter->cores = cores;
	waiter->pid = spawn(wait_for_cores, waiter);
	await_sleep(waiter->pid, &waiter->asking);
	CHECK(!waiter->answered);
	return waiter;
}

static int dismiss(struct waiter *waiter)
{
	waiter->leave = true;
	join(waiter->pid);
	return waiter->result;
}

TEST(a_refusal_says_how_many_are_free_and_waiters_go_in_turn)
{
	int fd = crowd(3);
	struct waiter *waiters[WAITERS];
	struct tt_group group, last;

	REFUSED(tt_group_create(open_card(), &group, 4, 0, 0), EBUSY, "3 cores are free");
	CHECK_EQ(group.free_cores, 3);
	last = new_group(fd, 3, 0);
	REFUSED(tt_group_create(open_card(), &group, 1, 0, 0), EBUSY, "0 cores are free");
	CHECK_EQ(group.free_cores, 0);

	for (u32 i = 0; i < WAITERS; i++)
		waiters[i] = new_waiter(2);
	SYS(kill(waiters[1]->pid, SIGUSR1));
	CHECK_EQ(dismiss(waiters[1]), -EINTR);
	waiters[1] = NULL;

	/* Not even one who asks at the very moment when cores come free goes first. */
	OK(tt_group_destroy(&last));
	REFUSED(tt_group_create(fd, &group, 2, 0, 0), EBUSY, "1 cores are free");
	for (u32 i = 0; i < WAITERS; i++) {
		if (!waiters[i])
			continue;
		EVENTUALLY(waiters[i]->answered);
		for (u32 later = i + 1; later < WAITERS; later++)
			CHECK(!waiters[later] || !waiters[later]->answered);
		OK(dismiss(waiters[i]));
	}
}

TEST(a_waiter_learns_that_the_card_has_gone)
{
	int fd = crowd(1);
	struct waiter *waiter = new_waiter(2);

	unbind_card();
	CHECK_EQ(dismiss(waiter), -ENODEV);
	close(fd);
	OK(bind_card());
}
