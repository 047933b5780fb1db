// SPDX-License-Identifier: GPL-2.0-only
/* Queues: following other groups' work, a full ring, events, threads and when a timeout starts. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>

#include "fault.h"

#define BYTES		(4 * KIB)
#define THREADS		4
#define MOMENT_MS	30

/* Submits one op that follows one job. */
static u64 follow(const struct tt_group *group, struct drm_ftt_op op, const struct tt_group *leader,
		  u64 seqno)
{
	struct drm_ftt_point point = { seqno, leader->handle };

	return submit_op(group, op, &(struct tt_options){ TT_ARRAY(&point, 1) });
}

TEST(a_job_follows_work_of_other_groups)
{
	int fd = open_card();
	struct culprit first = new_culprit(fd, 1);
	struct tt_group second = new_group(fd, 2, 0), third = new_group(fd, 1, 0);
	struct tt_buffer host = new_buffer(fd, 4 * BYTES, DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_op nop = tt_op_nop();
	struct drm_ftt_point future = { 100, first.group.handle };
	uint64_t seqno;

	block(&first);
	seqno = submit_op(&first.group, tt_op_fill(tt_at(&host, 0), UINT32_MAX, BYTES), NULL);
	seqno = follow(&second, tt_op_copy(tt_at(&host, BYTES), tt_at(&host, 0), BYTES),
		       &first.group, seqno);
	follow(&third, tt_op_copy(tt_at(&host, 2 * BYTES), tt_at(&host, BYTES), BYTES), &second, seqno);
	/* This follows nothing, but its queue is in order. */
	seqno = submit_op(&third, tt_op_copy(tt_at(&host, 3 * BYTES), tt_at(&host, 2 * BYTES), BYTES),
			  NULL);
	REFUSED(tt_wait(&third, seqno, tt_deadline(MOMENT_MS), NULL), ETIME, "deadline");
	first.gate->open = true;
	EVENTUALLY(tt_poll(&third, seqno) == 1);
	CHECK_FILLED(host.data, UINT8_MAX, 4 * BYTES);

	REFUSED(tt_submit_ops(&third, TT_ARRAY(&nop, 1), &(struct tt_options){ TT_ARRAY(&future, 1) },
			      &seqno), EINVAL, "has not been submitted");
}

TEST(following_failed_work_cancels_the_follower)
{
	int fd = open_card();
	struct culprit first = new_culprit(fd, 1);
	struct tt_group early = new_group(fd, 1, 0), late = new_group(fd, 1, 0);
	struct tt_group onward = new_group(fd, 1, 0), spared = new_group(fd, 1, 0);
	struct tt_buffer host = new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_op fill = tt_op_fill(tt_at(&host, 0), UINT32_MAX, BYTES);
	u64 failing, before, cancelled, chained;
	struct drm_ftt_fault fault;

	block(&first);
	failing = submit_op(&first.group, tt_op_run(new_program(fd, "exit"), ARGS(tt_arg(ON_ALL, 7))),
			    NULL);
	before = submit_op(&early, tt_op_nop(), NULL);
	cancelled = follow(&early, fill, &first.group, failing);
	chained = follow(&onward, fill, &early, cancelled);
	first.gate->open = true;

	REFUSED(tt_wait(&onward, chained, TT_FOREVER, NULL), ECANCELED, "followed failed");
	REFUSED(tt_wait(&early, cancelled, TT_FOREVER, &fault), ECANCELED, "followed failed");
	CHECK_EQ(fault.seqno, cancelled);
	CHECK_EQ(tt_poll(&early, before), 1);
	REFUSED(tt_wait(&late, follow(&late, fill, &first.group, failing), TT_FOREVER, NULL),
		ECANCELED, "followed failed");
	CHECK_FILLED(host.data, 0, BYTES);
	/* What the failed group did finish still counts. */
	OK(tt_wait(&spared, follow(&spared, fill, &first.group, first.seqno), TT_FOREVER, NULL));
}

TEST(following_a_destroyed_group_cancels_the_follower)
{
	int fd = open_card();
	struct culprit first = new_culprit(fd, 1);
	struct tt_group second = new_group(fd, 1, 0);
	u64 seqno;

	block(&first);
	seqno = follow(&second, tt_op_nop(), &first.group, first.seqno);
	OK(tt_group_destroy(&first.group));
	REFUSED(tt_wait(&second, seqno, TT_FOREVER, NULL), ECANCELED, "destroyed");
}

TEST(a_timeout_counts_from_when_the_job_starts)
{
	const u32 timeout_ms = 800;
	int fd = open_card();
	struct culprit first = new_culprit(fd, 1);
	struct tt_group second = new_group(fd, 1, 0);
	struct drm_ftt_point point = { 1, first.group.handle };
	struct tt_options options = { TT_ARRAY(&point, 1), .timeout_ms = timeout_ms };
	u64 following, behind;

	block(&first);
	following = submit_op(&second, tt_op_nop(), &options);
	behind = submit_op(&first.group, tt_op_nop(), &options);
	commit(&first, (struct misdeed_job){ AWAIT_CB, .options.timeout_ms = 1 });
	REFUSED(tt_wait(&second, following, tt_deadline(timeout_ms + 200), NULL), ETIME, "deadline");
	first.gate->open = true;
	OK(tt_wait(&second, following, TT_FOREVER, NULL));
	OK(tt_wait(&first.group, behind, TT_FOREVER, NULL));
	REFUSED(outcome(&first), ETIMEDOUT, "timed out");
}

/* A thread that makes one submit. */
struct submitter {
	pthread_t thread;
	const struct tt_group *group;
	u32 list;
	atomic_int id, result;
};

static void *submit_once(void *arg)
{
	struct submitter *self = arg;
	uint64_t seqno;

	self->id = gettid();
	self->result = tt_submit(self->group, self->list, NULL, &seqno);
	return NULL;
}

static void start_blocked(struct submitter *submitter)
{
	submitter->id = 0;
	CHECK(!pthread_create(&submitter->thread, NULL, submit_once, submitter));
	EVENTUALLY(submitter->id);
	await_sleep(submitter->id, &submitter->id);
}

static int result_of(struct submitter *submitter)
{
	CHECK(!pthread_join(submitter->thread, NULL));
	return submitter->result;
}

static void fill_ring(struct culprit *culprit, u32 list)
{
	uint64_t seqno;

	block(culprit);
	SYS(fcntl(culprit->group.fd, F_SETFL, O_NONBLOCK));
	for (u32 i = 1; i < DRM_FTT_QUEUE_JOBS; i++)
		OK(tt_submit(&culprit->group, list, NULL, &seqno));
	REFUSED(tt_submit(&culprit->group, list, NULL, &seqno), EAGAIN, "full");
	SYS(fcntl(culprit->group.fd, F_SETFL, 0));
}

TEST(a_full_ring_blocks_until_room_a_signal_or_a_failure)
{
	struct culprit culprit = new_culprit(open_card(), 1);
	struct submitter submitter = { .group = &culprit.group };
	struct drm_ftt_op nop = tt_op_nop();

	catch_signal();
	OK(tt_list_create(&culprit.group, TT_ARRAY(&nop, 1), &submitter.list));
	fill_ring(&culprit, submitter.list);
	start_blocked(&submitter);
	pthread_kill(submitter.thread, SIGUSR1);
	CHECK_EQ(result_of(&submitter), -EINTR);

	start_blocked(&submitter);
	culprit.gate->open = true;
	OK(result_of(&submitter));
	OK(tt_wait(&culprit.group, DRM_FTT_QUEUE_JOBS + 1, TT_FOREVER, NULL));

	fill_ring(&culprit, submitter.list);
	start_blocked(&submitter);
	OK(tt_destroy(culprit.group.fd, culprit.group.handle));
	CHECK_EQ(result_of(&submitter), -ECANCELED);
}

static void check_event(const struct tt_group *group, u64 seqno, u64 user_data, int error)
{
	struct drm_ftt_event event;

	OK(tt_read_event(group->fd, &event, sizeof(event)));
	CHECK_EQ(event.type, DRM_FTT_EVENT_JOB);
	CHECK_EQ(event.group, group->handle);
	CHECK_EQ(event.seqno, seqno);
	CHECK_EQ(event.user_data, user_data);
	CHECK_EQ(event.error, error);
}

TEST(poll_and_epoll_report_how_jobs_ended)
{
	int fd = OK(tt_open(0, O_NONBLOCK)), epoll = SYS(epoll_create1(0));
	struct tt_options options = { .flags = DRM_FTT_SUBMIT_EVENT, .user_data = 1 };
	struct culprit culprit = new_culprit(fd, 1);
	struct epoll_event ready = { EPOLLIN | EPOLLET };
	struct pollfd file = { fd, POLLIN };
	struct drm_ftt_event event;
	u64 seqno;

	SYS(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &ready));
	block(&culprit);
	seqno = submit_op(&culprit.group, tt_op_nop(), &options);
	CHECK_EQ(poll(&file, 1, MOMENT_MS), 0);
	CHECK_EQ(epoll_wait(epoll, &ready, 1, 0), 0);
	culprit.gate->open = true;
	CHECK_EQ(poll(&file, 1, PATIENT_MS), 1);
	CHECK_EQ(epoll_wait(epoll, &ready, 1, 0), 1);
	check_event(&culprit.group, seqno, 1, 0);
	CHECK_EQ(tt_read_event(fd, &event, sizeof(event)), -EAGAIN);

	block(&culprit);
	commit(&culprit, (struct misdeed_job){ AWAIT_CB, .options = { {}, options.flags, 1, 2 } });
	seqno = submit_op(&culprit.group, tt_op_nop(), &options);
	culprit.gate->open = true;
	CHECK_EQ(epoll_wait(epoll, &ready, 1, PATIENT_MS), 1);
	check_event(&culprit.group, culprit.seqno, 2, ETIMEDOUT);
	CHECK_EQ(poll(&file, 1, PATIENT_MS), 1);
	check_event(&culprit.group, seqno, 1, ETIMEDOUT);
	CHECK_EQ(poll(&file, 1, 0), 0);
}

/* Each round's bytes go through a group of the thread's own and then through the common one. */
static void *relay(void *arg)
{
	const struct tt_group *common = arg;
	struct tt_group own = new_group(common->fd, 1, 0);
	struct tt_buffer host = new_buffer(common->fd, BYTES, DRM_FTT_PLACE_HOST, 0);

	for (u32 i = 0; i < rounds(20, 1000); i++) {
		struct tt_buffer dram = new_buffer(common->fd, BYTES, DRM_FTT_PLACE_DRAM, 0);
		u8 byte = i * THREADS + own.handle;
		u64 seqno;

		seqno = submit_op(&own, tt_op_fill(tt_at(&dram, 0), byte * (UINT32_MAX / UINT8_MAX),
						   BYTES), NULL);
		seqno = follow(common, tt_op_copy(tt_at(&host, 0), tt_at(&dram, 0), BYTES), &own, seqno);
		OK(tt_buffer_close(common->fd, &dram));
		OK(tt_wait(common, seqno, TT_FOREVER, NULL));
		CHECK_FILLED(host.data, byte, BYTES);
	}
	return NULL;
}

TEST(threads_share_a_file_and_a_group)
{
	struct tt_group common = new_group(open_card(), 2, 0);
	pthread_t threads[THREADS];

	for (u32 i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, relay, &common));
	for (u32 i = 0; i < THREADS; i++)
		CHECK(!pthread_join(threads[i], NULL));
}
