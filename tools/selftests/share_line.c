// SPDX-License-Identifier: GPL-2.0-only
/* The line for cores: nobody who fits waits long, nobody starves, and nobody loses a place. */
#include <signal.h>
#include <sys/stat.h>

#include "share.h"

#define SERVED_MS	5000
#define SHORT_JOB_MS	200
#define NEWCOMERS	20
#define FROZEN		"/sys/fs/cgroup/ftt-frozen/"

/* A process that asks for cores, asks again after EINTR, and keeps them until it is killed. */
struct asker {
	pid_t pid;
	u32 cores, flags;
	atomic_int asking, served, signals;
};

static struct asker *this_asker;

static void count_signal(int number)
{
	this_asker->signals++;
}

static void ask(void *arg)
{
	struct sigaction action = { .sa_handler = count_signal };
	struct asker *self = arg;
	struct tt_group group;
	int fd = open_card(), err;

	this_asker = self;
	SYS(sigaction(SIGUSR1, &action, NULL));
	action.sa_flags = SA_RESTART;
	SYS(sigaction(SIGUSR2, &action, NULL));
	self->asking = true;
	do {
		err = tt_group_create(fd, &group, self->cores, 0, self->flags);
	} while (err == -EINTR);
	OK(err);
	self->served = true;
	for (;;)
		pause();
}

/* Returns once it is in the line, or has its cores. */
static struct asker *new_asker(u32 cores, u32 flags)
{
	struct asker *asker = shared_memory(sizeof(*asker));

	*asker = (struct asker){ .cores = cores, .flags = flags };
	asker->pid = spawn(ask, asker);
	await_sleep(asker->pid, &asker->asking);
	return asker;
}

/* Only a look that began too late can fail this, so a busy machine does not. */
static void check_served_in_time(int fd, u32 flags)
{
	u32 free_cores = card_info(fd).free_cores;
	struct asker *newcomer = new_asker(1, flags);
	s64 start = now_ms(), look = start;

	while (card_info(fd).free_cores == free_cores) {
		CHECK_OP(look - start, <, SERVED_MS);
		usleep(10000);
		look = now_ms();
	}
	EVENTUALLY(newcomer->served);
	kill_and_reap(newcomer->pid);
	EVENTUALLY(card_info(fd).free_cores == free_cores);
}

/* Two processes whose short jobs overlap, unless the driver holds the next one back. */
struct stream {
	int fd;			/* that both use, or -1 for a file each */
	bool failed_group;	/* each keeps the handle of one */
	pid_t signalled;	/* before each job, unless it is zero */
	atomic_int ready, go, turns, stop;
	pid_t pids[2];
};

static void run_short_jobs(void *arg)
{
	struct stream *stream = arg;
	int fd = stream->fd < 0 ? open_card() : stream->fd, place;

	if (stream->failed_group) {
		struct tt_group group = new_group(fd, 1, 0);

		CHECK_EQ(EXECUTE(&group, tt_op_run(new_program(fd, "exit"), ARGS(tt_arg(ON_ALL, 1)))),
			 -EREMOTEIO);
	}
	place = stream->ready++;
	EVENTUALLY(!place || stream->go);
	while (!stream->stop) {
		struct tt_group group;
		int turn;

		if (stream->signalled)
			SYS(kill(stream->signalled, SIGUSR2));
		OK(tt_group_create(fd, &group, 1, 0, DRM_FTT_GROUP_WAIT));
		turn = ++stream->turns;
		EVENTUALLY(stream->go);
		for (u32 ms = 0; ms < SHORT_JOB_MS && stream->turns == turn; ms += 2)
			usleep(2000);
		OK(tt_group_destroy(&group));
	}
}

/* Returns once the first job has its core, which it keeps until check_not_starved(). */
static struct stream *new_stream(int fd, bool failed_group)
{
	struct stream *stream = shared_memory(sizeof(*stream));

	*stream = (struct stream){ fd, failed_group };
	for (u32 i = 0; i < ARRAY_SIZE(stream->pids); i++)
		stream->pids[i] = spawn(run_short_jobs, stream);
	EVENTUALLY(stream->turns && stream->ready == ARRAY_SIZE(stream->pids));
	return stream;
}

static void check_not_starved(struct stream *stream, struct asker *large)
{
	stream->go = true;
	EVENTUALLY(large->served);
	note("it was served after %d short jobs", stream->turns);
	stream->stop = true;
	SYS(kill(large->pid, SIGKILL));
	for (u32 i = 0; i < ARRAY_SIZE(stream->pids); i++)
		join(stream->pids[i]);
}

static struct asker *ask_for_the_card(int fd)
{
	return new_asker(card_info(fd).cores, DRM_FTT_GROUP_WAIT);
}

TEST(a_request_that_fits_is_served_within_five_seconds_whatever_waits)
{
	int fd = open_card();
	struct tt_group server = new_group(fd, 1, 0);
	struct asker *large = ask_for_the_card(fd), *later[NEWCOMERS];
	struct stream *stream;
	u32 count = 0;

	for (u32 i = 0; i < rounds(NEWCOMERS, 2 * NEWCOMERS); i++) {
		context("newcomer %u", i);
		check_served_in_time(fd, i % 2 ? 0 : DRM_FTT_GROUP_WAIT);
		if (i % 3 == 2)
			later[count++] = ask_for_the_card(fd);
	}
	while (count)
		kill_and_reap(later[--count]->pid);

	/* Having let so many by, it still gets its turn when the server has gone. */
	CHECK(!large->served);
	stream = new_stream(-1, false);
	OK(tt_group_destroy(&server));
	check_not_starved(stream, large);
}

TEST(a_file_that_always_has_cores_cannot_starve_a_waiter)
{
	struct stream *stream = new_stream(open_card(), false);

	check_not_starved(stream, ask_for_the_card(stream->fd));
}

TEST(nor_can_files_that_keep_a_failed_group)
{
	struct stream *stream = new_stream(-1, true);

	check_not_starved(stream, ask_for_the_card(open_card()));
}

TEST(nor_can_a_signal_before_every_short_job)
{
	struct stream *stream = new_stream(-1, false);
	struct asker *large = ask_for_the_card(open_card());

	stream->signalled = large->pid;
	check_not_starved(stream, large);
}

static void interrupt_with(struct asker *asker, int number)
{
	SYS(kill(asker->pid, number));
	EVENTUALLY(asker->signals);
}

static void interrupt(struct asker *asker)
{
	interrupt_with(asker, SIGUSR1);
}

static void restart(struct asker *asker)
{
	interrupt_with(asker, SIGUSR2);
}

static void stop_and_continue(struct asker *asker)
{
	SYS(kill(asker->pid, SIGSTOP));
	EVENTUALLY(process_state(asker->pid) == 'T');
	SYS(kill(asker->pid, SIGCONT));
}

static void freeze_and_thaw(struct asker *asker)
{
	CHECK(!mkdir(FROZEN, 0755) || errno == EEXIST);
	write_file(FROZEN "cgroup.procs", "%d", asker->pid);
	write_file(FROZEN "cgroup.freeze", "1");
	EVENTUALLY(figure_in(FROZEN "cgroup.events", "frozen"));
	write_file(FROZEN "../cgroup.procs", "%d", asker->pid);
	SYS(rmdir(FROZEN));
}

TEST(a_waiter_keeps_its_place_through_a_signal_a_stop_or_a_freeze)
{
	static void (*const upsets[])(struct asker *) = {
		restart, interrupt, stop_and_continue, freeze_and_thaw,
	};
	int fd = crowd(1);

	for (u32 i = 0; i < ARRAY_SIZE(upsets); i++) {
		struct tt_group last = new_group(fd, 1, 0);
		struct asker *first = new_asker(1, DRM_FTT_GROUP_WAIT);
		struct asker *second = new_asker(1, DRM_FTT_GROUP_WAIT);

		context("upset %u", i);
		upsets[i](first);
		await_sleep(first->pid, &first->asking);
		OK(tt_group_destroy(&last));
		EVENTUALLY(first->served || second->served);
		CHECK(!second->served);
		kill_and_reap(first->pid);
		EVENTUALLY(second->served);
		kill_and_reap(second->pid);
		EVENTUALLY(card_info(fd).free_cores == 1);
	}
}

TEST(a_waiter_that_is_stopped_keeps_nobody_waiting)
{
	int fd = crowd(1);
	struct tt_group last = new_group(fd, 1, 0);
	struct asker *stopped = new_asker(1, DRM_FTT_GROUP_WAIT), *next;

	SYS(kill(stopped->pid, SIGSTOP));
	EVENTUALLY(process_state(stopped->pid) == 'T');
	next = new_asker(1, DRM_FTT_GROUP_WAIT);
	OK(tt_group_destroy(&last));
	EVENTUALLY(next->served);
	SYS(kill(stopped->pid, SIGCONT));
	kill_and_reap(next->pid);
	EVENTUALLY(stopped->served);
}

/* Fills the card with equal groups. With @late, the zeroing starts once the first is there. */
static void check_tiling(u32 across, u32 down, bool late)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct tt_group group;

	context("%u x %u groups", across, down);
	for (u32 i = 0; i < across * down; i++) {
		if (i == late) {
			soil(0, 0, PAGE);
			new_buffer(fd, 8 * GIB, DRM_FTT_PLACE_INTERLEAVED, 0);
			EVENTUALLY(!peek(0, 0));
		}
		OK(tt_group_create_shape(fd, &group, info.grid_width / across, info.grid_height / down,
					 0, 0));
	}
	SYS(close(fd));
	wait_until_idle(open_card());
}

TEST(zeroing_never_takes_the_room_that_groups_need, .needs = NEEDS_MODEL)
{
	static const u8 tilings[][2] = { { 4, 2 }, { 2, 2 }, { 2, 1 }, { 1, 2 }, { 3, 1 }, { 4, 1 } };

	check_tiling(4, 2, false);
	for (u32 i = 1; i < rounds(0, 2 * ARRAY_SIZE(tilings)); i++)
		check_tiling(tilings[i / 2][0], tilings[i / 2][1], i % 2);
}
