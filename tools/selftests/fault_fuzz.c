// SPDX-License-Identifier: GPL-2.0-only
/* Threads throw ioctls at one file, valid but for a word or two, while signals rain on them. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fault.h"

#define THREADS		4
#define SLOTS		6
#define BYTES		(16 * KIB)
#define FENCES		(SLOTS + 1)
#define SIGNAL_US	3000
#define UNMAPPED	16
/* Sizes between these are legal, and would only make the test slow. */
#define MOST_BYTES	MIB
#define ABSURD_BYTES	(1024 * GIB)

enum kind { BUFFER, GROUP, PROGRAM, LIST, ARENA, KINDS };
enum call {
	MAKE_BUFFER, MAKE_GROUP, MAKE_PROGRAM, MAKE_LIST, USE_ARENA, SUBMIT, WAIT, QUERY, MAP, CALLS
};

static int fd;
static _Atomic u32 handles[KINDS][SLOTS], successes[CALLS], refusals[CALLS], running;
static struct drm_ftt_image image;
static u8 own[MOST_BYTES];
static __thread unsigned int seed;

static u32 below(u32 limit)
{
	return rand_r(&seed) % limit;
}

static u32 any(enum kind kind)
{
	return handles[kind][below(kind == GROUP ? 2 : SLOTS)];
}

/* Sometimes changes a word or two to values at which checks tend to be wrong. */
static void spoil(void *data, size_t bytes)
{
	static const u32 edges[] = {
		0, 1, 2, 3, 7, 16, 31, 32, 33, 2047, 4096, BYTES - 64, BYTES - 1, BYTES, BYTES + 1,
		DRM_FTT_MAX_DIM, INT32_MAX, 1U << 31, UINT32_MAX - 63, UINT32_MAX,
	};

	while (!below(3))
		((u32 *)data)[below(bytes / sizeof(u32))] =
			below(4) ? edges[below(ARRAY_SIZE(edges))] : any(below(KINDS));
}

/* The driver writes through ``error``, so that is never left to chance. */
static int throw(unsigned long request, void *args)
{
	struct drm_ftt_error error;

	*(u64 *)args = below(2) ? (uintptr_t)&error : below(2) * UNMAPPED;
	return ioctl(fd, request, args);
}

#define SPOIL_AND_THROW(name, args) (spoil(&(args), sizeof(args)), throw(DRM_IOCTL_FTT_##name, &(args)))

/* Puts a new object where other threads find it, and destroys one that they may be using. */
static int keep(int err, enum kind kind, const u32 *handle)
{
	u32 old;

	if (err)
		return err;
	old = __atomic_exchange_n(&handles[kind][below(kind == GROUP ? 2 : SLOTS)], *handle,
				  __ATOMIC_SEQ_CST);
	if (kind == BUFFER)
		tt_buffer_close(fd, &(struct tt_buffer){ old });
	else
		tt_destroy(fd, old);
	return 0;
}

static struct drm_ftt_operand any_operand(void)
{
	return (struct drm_ftt_operand){ any(BUFFER), 0, below(2) * below(BYTES / 64) * 64 };
}

static struct drm_ftt_op any_op(void)
{
	struct drm_ftt_operand out = any_operand(), a = any_operand(), b = any_operand();
	u32 m = 1 + below(64), k = 1 + below(64), n = 1 + below(64);
	/* Up to the end of the buffer, and now and then beyond. */
	u64 bytes = below(2) ? BYTES - out.offset + !below(4) : 1 + below(BYTES);
	struct drm_ftt_op ops[] = {
		tt_op_nop(), tt_op_copy(out, a, bytes), tt_op_fill(out, UINT32_MAX, bytes),
		tt_op_add(out, a, b, m, n), tt_op_mul(out, a, b, m, n),
		tt_op_matmul(out, a, b, m, k, n, below(3)), tt_op_rms_norm(out, a, b, m, n, 1),
		tt_op_run(any(PROGRAM), NO_ARGS),
	};
	struct drm_ftt_op op = ops[below(ARRAY_SIZE(ops))];

	spoil(&op, sizeof(op));
	return op;
}

static int make_buffer(void)
{
	struct drm_ftt_bo_create args = { .size = BYTES, .placement = below(DRM_FTT_PLACE_USER + 1) };

	if (args.placement == DRM_FTT_PLACE_LOCAL || args.placement == DRM_FTT_PLACE_L1)
		args.target = any(GROUP);
	spoil(&args, sizeof(args));
	if (args.size <= ABSURD_BYTES)
		args.size %= MOST_BYTES;
	/* The card writes through this one. */
	if (args.placement == DRM_FTT_PLACE_USER)
		args.address = below(4) ? (uintptr_t)own : UNMAPPED;
	return keep(throw(DRM_IOCTL_FTT_BO_CREATE, &args), BUFFER, &args.handle);
}

static int make_group(void)
{
	struct drm_ftt_group_create args = {
		.flags = below(2), .cores = 1 + below(4), .l1_bytes = 2 * BYTES,
	};

	return keep(SPOIL_AND_THROW(GROUP_CREATE, args), GROUP, &args.handle);
}

/* The file itself stays whole: a program that is loaded is trusted. */
static int make_program(void)
{
	struct drm_ftt_image spoiled = image;
	struct drm_ftt_program_create args = { .images = TT_ARRAY(&spoiled, 1) };

	spoil(&spoiled, sizeof(spoiled));
	return keep(SPOIL_AND_THROW(PROGRAM_CREATE, args), PROGRAM, &args.handle);
}

static int make_list(void)
{
	struct drm_ftt_op ops[] = { any_op(), any_op() };
	struct drm_ftt_list_create args = { .ops = TT_ARRAY(ops, 1 + below(2)), .group = any(GROUP) };

	return keep(SPOIL_AND_THROW(LIST_CREATE, args), LIST, &args.handle);
}

static int use_arena(void)
{
	struct drm_ftt_arena args = { .action = below(DRM_FTT_ARENA_QUERY + 1), .handle = any(ARENA) };
	int err;

	if (args.action == DRM_FTT_ARENA_CREATE)
		args.buffer = any(BUFFER);
	else if (args.action <= DRM_FTT_ARENA_FREE)
		args.size = KIB;
	err = SPOIL_AND_THROW(ARENA, args);
	return args.action == DRM_FTT_ARENA_CREATE ? keep(err, ARENA, &args.handle) : err;
}

static int submit(void)
{
	struct drm_ftt_point point = { below(4), any(GROUP) };
	struct drm_ftt_op op = any_op();
	struct drm_ftt_submit args = {
		.group = any(GROUP), .after = TT_ARRAY(&point, below(2)), .flags = below(2),
	};

	if (below(4))
		args.ops = TT_ARRAY(&op, 1);
	else
		args.list = any(LIST);
	spoil(&point, sizeof(point));
	return SPOIL_AND_THROW(SUBMIT, args);
}

static int wait_for_a_job(void)
{
	struct drm_ftt_wait args = { .group = any(GROUP), .seqno = below(16), .deadline_ns = TT_FOREVER };
	struct drm_ftt_event event;

	tt_read_event(fd, &event, sizeof(event));
	return SPOIL_AND_THROW(WAIT, args);
}

static int query(void)
{
	struct drm_ftt_query args = { .type = below(2), .size = below(DRM_FTT_MAX_STRIDE) };
	u8 answer[DRM_FTT_MAX_STRIDE];

	spoil(&args, sizeof(args));
	args.address = below(4) ? (uintptr_t)answer : UNMAPPED;
	return throw(DRM_IOCTL_FTT_QUERY, &args);
}

static int map_status(void)
{
	size_t page = getpagesize();
	volatile struct drm_ftt_status *status =
		mmap(NULL, page, PROT_READ, MAP_SHARED, fd, (off_t)any(below(2)) * page);

	if (status == MAP_FAILED)
		return -1;
	CHECK_EQ(status->pad, 0);
	return munmap((void *)status, page);
}

static bool has_done_enough(void)
{
	for (u32 call = 0; call < CALLS; call++)
		if (!successes[call] || !refusals[call])
			return false;
	return successes[SUBMIT] >= rounds(500, 20000);
}

static void *fuzz(void *first_seed)
{
	static int (*const calls[])(void) = {
		make_buffer, make_group, make_program, make_list, use_arena, submit, wait_for_a_job,
		query, map_status,
	};

	seed = (uintptr_t)first_seed;
	while (!has_done_enough()) {
		u32 call = below(2) ? SUBMIT : below(CALLS);

		/* A group should live long enough to be given work. */
		if (call == MAKE_GROUP && below(4))
			continue;
		(calls[call]() ? refusals : successes)[call]++;
	}
	running--;
	return NULL;
}

TEST(random_ioctls_touch_nothing_of_another_client, .needs = NEEDS_MODEL, .seconds = 300)
{
	struct bystander *bystander = bystander_start(0);
	struct tt_group group = new_group(open_card(), 1, 0);
	u64 fence_bytes = card_info(group.fd).dram_banks * DRM_FTT_STRIPE_BYTES;
	struct tt_buffer fences[FENCES];
	pthread_t threads[THREADS];

	/* Another client's memory lies on both sides of the holes that new buffers fit best. */
	fd = OK(tt_open(0, O_NONBLOCK));
	for (u32 i = 0; i < FENCES; i++) {
		fences[i] = new_buffer(group.fd, fence_bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
		OK(EXECUTE(&group, tt_op_fill(tt_at(&fences[i], 0), 'f' * 0x01010101, fence_bytes)));
		if (i < SLOTS)
			handles[BUFFER][i] = new_buffer(fd, fence_bytes / DRM_FTT_STRIPE_BYTES * BYTES,
							DRM_FTT_PLACE_INTERLEAVED, 0).handle;
	}
	image = read_image("exit", DRM_FTT_BRISC);
	set_parameter("stop_timeout_ms", PATIENT_MS);

	catch_signal();
	running = THREADS;
	for (u32 i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, fuzz, (void *)(uintptr_t)random_u64()));
	while (running) {
		pthread_kill(threads[random_in(0, THREADS - 1)], SIGUSR1);
		usleep(SIGNAL_US);
	}
	close(fd);

	for (u32 i = 0; i < FENCES; i++)
		CHECK_FILLED(download(&group, tt_at(&fences[i], 0), fence_bytes), 'f', fence_bytes);
	EVENTUALLY(card_info(group.fd).free_cores == card_info(group.fd).cores - BYSTANDER_CORES - 1);
	bystander_finish(bystander);
}
