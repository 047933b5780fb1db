// SPDX-License-Identifier: GPL-2.0-only
/* A client that is stuck in a call, or has very many objects, slows nobody else. */
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "share.h"

#define CGROUPS		"/sys/fs/cgroup/"
#define CGROUP		CGROUPS "ftt-throttled/"
/* Past this, the kernel lets a process take 256 KiB or so every two seconds. */
#define HIGH_BYTES	MIB
#define SLOW_BYTES	(64 * MIB)
#define FRESH_BUFFERS	8000
#define FEW_BUFFERS	2000
#define MANY_BUFFERS	32000
#define SAMPLES		200

/* A process whose cgroup's memory.high holds it up for minutes, in one call. */
struct laggard {
	pid_t pid;
	void (*call)(struct laggard *self);
	struct tt_group group;
	/* Zeros that nobody has touched, so that reading them is charged. */
	void *slow;
	atomic_int calling, returned;
};

static void throttle(struct laggard *self)
{
	write_file(CGROUP "cgroup.procs", "0");
	self->calling = true;
}

static void read_ops(struct laggard *self)
{
	u32 list;

	throttle(self);
	tt_list_create(&self->group, tt_array(self->slow, SLOW_BYTES / PAGE, PAGE), &list);
}

static void read_images(struct laggard *self)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	u32 program;

	/* Each is a real image with a long tail, in case they are parsed one by one. */
	for (u32 i = 0; i < DRM_FTT_PROCESSORS; i++) {
		struct drm_ftt_image real = read_image("exit", i);
		void *copy = self->slow + i * DRM_FTT_MAX_IMAGE_BYTES;

		memcpy(copy, (void *)(uintptr_t)real.address, real.size);
		images[i] = tt_image(i, copy, DRM_FTT_MAX_IMAGE_BYTES);
	}
	throttle(self);
	tt_program_create(self->group.fd, TT_ARRAY(images, DRM_FTT_PROCESSORS), &program);
}

static void allocate(struct laggard *self)
{
	struct tt_buffer buffer;

	throttle(self);
	tt_buffer_create(self->group.fd, &buffer, SLOW_BYTES, DRM_FTT_PLACE_HOST, 0);
}

static void pin(struct laggard *self)
{
	struct tt_buffer buffer;

	throttle(self);
	tt_buffer_pin(self->group.fd, &buffer, self->slow, SLOW_BYTES);
}

static void submit_fresh_buffers(struct laggard *self)
{
	static struct drm_ftt_op ops[FRESH_BUFFERS];
	uint64_t seqno;
	u32 list;

	for (u32 i = 0; i < FRESH_BUFFERS; i++) {
		struct tt_buffer buffer = new_buffer(self->group.fd, 1, DRM_FTT_PLACE_INTERLEAVED, 0);

		ops[i] = tt_op_fill(tt_at(&buffer, 0), 0, 1);
	}
	OK(tt_list_create(&self->group, TT_ARRAY(ops, FRESH_BUFFERS), &list));
	throttle(self);
	tt_submit(&self->group, list, NULL, &seqno);
}

static void lag(void *arg)
{
	struct laggard *self = arg;

	self->group = new_group(open_card(), 1, 0);
	self->slow = shared_memory(SLOW_BYTES);
	self->call(self);
	self->returned = true;
	pause();
}

static bool is_held_up(const struct laggard *laggard)
{
	return laggard->calling && figure_in(CGROUP "memory.events", "high") &&
	       process_state(laggard->pid) == 'D';
}

/* Makes and ends one of everything, resets the chip and unbinds the driver. */
static void go_about_business(void *done)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	struct tt_buffer large = new_buffer(fd, BACKGROUND_BYTES, DRM_FTT_PLACE_DRAM, 0);
	struct tt_buffer own = new_pin(fd, shared_memory(PAGE), PAGE);
	u32 program = new_program(fd, "exit");

	OK(tt_buffer_close(fd, &large));
	OK(tt_buffer_close(fd, &own));
	OK(EXECUTE(&group, tt_op_run(program, NO_ARGS)));
	check_matmul(&group);
	CHECK_EQ(usage_of(fd).cores, 2);
	CHECK_EQ(usage_of_all().cores, 3);
	OK(tt_group_destroy(&group));
	OK(tt_reset(fd));
	SYS(close(fd));
	unbind_card();
	*(atomic_int *)done = true;
	/* A file of the old card would give the new one another number. */
	EVENTUALLY(!*(atomic_int *)done);
	OK(bind_card());
}

/* With @must_lag false, a call that takes too little memory to be held up passes too. */
static void check_holds_up_nobody(void (*call)(struct laggard *self), bool must_lag)
{
	struct laggard *laggard = shared_memory(sizeof(*laggard));
	atomic_int *done = shared_memory(sizeof(*done));
	pid_t other;

	write_file(CGROUPS "cgroup.subtree_control", "+memory");
	rmdir(CGROUP);
	SYS(mkdir(CGROUP, 0755));
	write_file(CGROUP "memory.high", "%llu", HIGH_BYTES);
	laggard->call = call;
	laggard->pid = spawn(lag, laggard);
	EVENTUALLY(is_held_up(laggard) || laggard->returned);
	other = spawn(go_about_business, (void *)done);
	EVENTUALLY(*done);
	CHECK(!must_lag || !laggard->returned);
	kill_and_reap(laggard->pid);
	*done = false;
	join(other);
	SYS(rmdir(CGROUP));
}

TEST(a_slow_copy_of_ops_holds_up_no_client_reset_or_unbind, .needs = NEEDS_RIG)
{
	check_holds_up_nobody(read_ops, true);
}

TEST(nor_does_a_slow_copy_of_images, .needs = NEEDS_RIG)
{
	check_holds_up_nobody(read_images, true);
}

TEST(nor_does_a_throttled_allocation, .needs = NEEDS_RIG)
{
	check_holds_up_nobody(allocate, true);
}

TEST(nor_does_a_throttled_pin, .needs = NEEDS_RIG)
{
	check_holds_up_nobody(pin, true);
}

TEST(nor_does_a_throttled_first_use_of_many_buffers, .needs = NEEDS_RIG)
{
	check_holds_up_nobody(submit_fresh_buffers, false);
}

TEST(a_queue_holds_as_many_jobs_with_new_buffers_as_without)
{
	int fd = OK(tt_open(0, O_NONBLOCK));
	struct culprit culprit = new_culprit(fd, 1);
	struct tt_buffer host = new_buffer(fd, DRM_FTT_QUEUE_JOBS * 64, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer dram = soiled_buffer(&culprit.group, host.size);
	uint64_t seqno = 0, refused;

	OK(tt_buffer_close(fd, &dram));
	memset(host.data, '?', host.size);
	block(&culprit);
	for (u32 job = 1; job <= DRM_FTT_QUEUE_JOBS; job++) {
		struct drm_ftt_op copy;

		context("job %u", job);
		dram = new_buffer(fd, 64, DRM_FTT_PLACE_BANK, 0);
		copy = tt_op_copy(tt_at(&host, (job - 1) * 64), tt_at(&dram, 0), 64);
		if (job < DRM_FTT_QUEUE_JOBS)
			seqno = submit_op(&culprit.group, copy, NULL);
		else
			REFUSED(tt_submit_ops(&culprit.group, TT_ARRAY(&copy, 1), NULL, &refused),
				EAGAIN, "full");
	}
	culprit.gate->open = true;
	OK(tt_wait(&culprit.group, seqno, TT_FOREVER, NULL));
	CHECK_FILLED(host.data, 0, host.size - 64);
	CHECK_FILLED(host.data + host.size - 64, '?', 64);
	check_reads(&culprit.group, tt_at(&dram, 0), 0, 64);
}

struct shape {
	u64 size, alignment;
	u32 flags;
};

static struct tt_buffer new_shaped(int fd, u32 bank, const struct shape *shape)
{
	struct tt_buffer buffer;

	OK(tt_buffer_create_aligned(fd, &buffer, shape->size, DRM_FTT_PLACE_BANK, bank,
				    shape->alignment, shape->flags));
	return buffer;
}

static s64 allocation_ns(int fd, u32 bank, const struct shape *shape)
{
	struct timespec start, end;
	struct tt_buffer buffer;

	clock_gettime(CLOCK_MONOTONIC, &start);
	buffer = new_shaped(fd, bank, shape);
	clock_gettime(CLOCK_MONOTONIC, &end);
	OK(tt_buffer_close(fd, &buffer));
	return (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec;
}

/* The two banks take turns, and each one's fastest call counts, which load does not change. */
TEST(an_aligned_allocation_takes_no_longer_among_many_buffers, .seconds = 300)
{
	/* Each of the first leaves a hole behind it that is large enough for any, but misaligned. */
	static const struct shape shapes[] = {
		{ 64, 256 }, { 128, 4096 }, { 192, 128 }, { 129, 0, DRM_FTT_BO_POWER_OF_TWO },
	};
	int owner = open_card(), other = open_card();

	for (u32 i = 0; i < FEW_BUFFERS + MANY_BUFFERS; i++)
		new_shaped(owner, i >= FEW_BUFFERS, &shapes[0]);
	for (u32 i = 0; i < 2 * ARRAY_SIZE(shapes); i++) {
		const struct shape *shape = &shapes[i / 2];
		s64 fastest[2] = { INT64_MAX, INT64_MAX };

		context("%llu bytes aligned to %llu", shape->size, shape->alignment);
		for (u32 n = 0; n < 2 * SAMPLES; n++) {
			s64 ns = allocation_ns(i % 2 ? other : owner, n % 2, shape);

			if (ns < fastest[n % 2])
				fastest[n % 2] = ns;
		}
		CHECK_OP(fastest[1], <=, 2 * fastest[0]);
	}
}
