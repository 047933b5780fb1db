// SPDX-License-Identifier: GPL-2.0-only
/* The bystander and the culprit that fault.h declares, and what tests watch them with. */
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <sys/mman.h>

#include "fault.h"

#define FIRST_X		1
#define FIRST_Y		2
#define WEST_COLUMNS	7
#define GAP_COLUMNS	2

#define SIDE		64
#define MATRIX_BYTES	(SIDE * SIDE * 2)
#define KEPT_BYTES	(16 * KIB)
#define REST_US		10000
#define FIRST_TIMEOUT_MS 100

void *shared_memory(size_t bytes)
{
	return (void *)SYS(mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

static bool is_asleep(pid_t id)
{
	char path[64], *text;
	bool asleep;

	snprintf(path, sizeof(path), "/proc/%d/stat", id);
	text = read_file(path, NULL);
	asleep = !strncmp(strrchr(text, ')'), ") S", 3);
	free(text);
	return asleep;
}

void await_sleep(pid_t id, const atomic_int *flag)
{
	EVENTUALLY(*flag && is_asleep(id));
}

static void ignore(int number)
{
}

void catch_signal(void)
{
	SYS(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL));
}

void become_nobody(void)
{
	SYS(setgroups(0, NULL));
	SYS(setgid(NOBODY));
	SYS(setuid(NOBODY));
}

static long long vm_count(const char *counts, const char *name)
{
	CHECK(strstr(counts, name));
	return atoll(strstr(counts, name) + strlen(name));
}

long long pinned_pages(void)
{
	const char *refresh = "/proc/sys/vm/stat_refresh", *counts;

	/* With several CPUs, each keeps a part of the counts to itself. */
	if (!access(refresh, F_OK))
		write_file(refresh, "1");
	counts = read_file("/proc/vmstat", NULL);
	return vm_count(counts, "nr_foll_pin_acquired") - vm_count(counts, "nr_foll_pin_released");
}

/* The operand is uploaded once, and so is a pattern that travels through DRAM and L1. */
static void stand_by(void *arg)
{
	static float matrix[SIDE * SIDE], square[SIDE * SIDE], got[SIDE * SIDE];
	static u8 tiles[MATRIX_BYTES], kept[KEPT_BYTES];
	struct bystander *self = arg;
	int fd = OK(tt_open(self->card, 0));
	struct tt_group group = new_group(fd, BYSTANDER_CORES, KEPT_BYTES);
	struct tt_buffer a = new_buffer(fd, MATRIX_BYTES, DRM_FTT_PLACE_DRAM, 0);
	struct tt_buffer dram = new_buffer(fd, KEPT_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer l1 = new_buffer(fd, KEPT_BYTES, DRM_FTT_PLACE_L1, group.handle);
	struct tt_buffer out = new_buffer(fd, MATRIX_BYTES + 2 * KEPT_BYTES, DRM_FTT_PLACE_HOST, 0);

	/* Small integers, so that the product is exact. */
	for (u32 i = 0; i < SIDE * SIDE; i++)
		matrix[i] = (int)random_in(0, 2) - 1;
	for (u32 i = 0; i < SIDE * SIDE; i++)
		for (u32 k = 0; k < SIDE; k++)
			square[i] += matrix[i - i % SIDE + k] * matrix[k * SIDE + i % SIDE];
	OK(tt_tilize(tiles, DRM_FTT_FORMAT_BF16, matrix, SIDE, SIDE, SIDE));
	random_bytes(kept, KEPT_BYTES);
	upload(&group, tt_at(&a, 0), tiles, MATRIX_BYTES);
	upload(&group, tt_at(&dram, 0), kept, KEPT_BYTES);
	upload(&group, tt_at(&l1, 0), kept, KEPT_BYTES);

	for (; !self->stop; self->rounds++) {
		memset(out.data, '?', out.size);
		self->error = -EXECUTE(&group,
			tt_op_matmul(tt_at(&out, 0), tt_at(&a, 0), tt_at(&a, 0), SIDE, SIDE, SIDE,
				     DRM_FTT_FORMAT_BF16),
			tt_op_copy(tt_at(&out, MATRIX_BYTES), tt_at(&dram, 0), KEPT_BYTES),
			tt_op_copy(tt_at(&out, MATRIX_BYTES + KEPT_BYTES), tt_at(&l1, 0), KEPT_BYTES));
		if (self->error)
			return;
		OK(tt_untilize(got, DRM_FTT_FORMAT_BF16, out.data, SIDE, SIDE, SIDE));
		for (u32 i = 0; i < SIDE * SIDE; i++)
			CHECK(got[i] == square[i]);
		CHECK_SAME(out.data + MATRIX_BYTES, kept, KEPT_BYTES);
		CHECK_SAME(out.data + MATRIX_BYTES + KEPT_BYTES, kept, KEPT_BYTES);
		usleep(REST_US);
	}
}

static void await_rounds(struct bystander *bystander, int more)
{
	int goal = bystander->rounds + more;

	EVENTUALLY(bystander->rounds >= goal || bystander->error);
	CHECK_EQ(bystander->error, 0);
}

struct bystander *bystander_start(int card)
{
	struct bystander *bystander = shared_memory(sizeof(*bystander));

	bystander->card = card;
	bystander->pid = spawn(stand_by, bystander);
	await_rounds(bystander, 1);
	return bystander;
}

void bystander_finish(struct bystander *bystander)
{
	/* The round that is under way may have begun before the fault. */
	await_rounds(bystander, 2);
	bystander->stop = true;
	CHECK_EQ(bystander_error(bystander), 0);
}

int bystander_error(struct bystander *bystander)
{
	join(bystander->pid);
	return bystander->error;
}

struct culprit new_culprit(int fd, u32 cores)
{
	struct culprit culprit = {
		.group = new_group(fd, cores, 0),
		.program = new_program(fd, "misbehave"),
		.page = new_buffer(fd, sizeof(struct gate), DRM_FTT_PLACE_HOST, 0),
	};

	culprit.gate = culprit.page.data;
	return culprit;
}

void commit(struct culprit *culprit, struct misdeed_job job)
{
	const struct drm_ftt_cb cbs[AWAITED_CB + 1] = { [0 ... AWAITED_CB] = { 2 * KIB, 1 } };
	struct drm_ftt_arg args[] = {
		tt_arg(1 << job.processor, job.misdeed),
		tt_arg(ON_ALL & ~(1 << job.processor), BEHAVE),
		tt_arg(ON_ALL, job.word),
		tt_arg_buffer(ON(BRISC), tt_at(&culprit->page, 0)),
	};
	struct drm_ftt_op ops[] = {
		[MISDEED_OP] = tt_op_run(culprit->program, TT_ARRAY(args, ARRAY_SIZE(args))),
	};

	ops[MISDEED_OP].cbs = TT_ARRAY(cbs, ARRAY_SIZE(cbs));
	OK(tt_submit_ops(&culprit->group, TT_ARRAY(ops, ARRAY_SIZE(ops)), &job.options,
			 &culprit->seqno));
}

void block(struct culprit *culprit)
{
	*culprit->gate = (struct gate){};
	commit(culprit, (struct misdeed_job){ AWAIT_GATE, .options.timeout_ms = 10 * PATIENT_MS });
	EVENTUALLY(culprit->gate->reached);
}

int outcome(struct culprit *culprit)
{
	return tt_wait(&culprit->group, culprit->seqno, TT_FOREVER, &culprit->fault);
}

/* One that has been discarded takes a moment to go, and until then hides any other. */
void discard_dumps(void)
{
	glob_t held;

	while (!glob("/sys/class/devcoredump/devcd*/data", 0, NULL, &held)) {
		int fd = open(held.gl_pathv[0], O_WRONLY);

		if (write(fd, "1", 1) > 0)
			usleep(REST_US);
		close(fd);
		globfree(&held);
	}
}

/* On a busy machine a job can time out before it has run at all, which shows nothing. */
struct culprit overrun(int fd, u32 cores, struct misdeed_job job)
{
	for (job.options.timeout_ms = FIRST_TIMEOUT_MS; ; job.options.timeout_ms *= 2) {
		struct culprit culprit = new_culprit(fd, cores);
		s64 start = now_ms();
		bool in_time;

		commit(&culprit, job);
		EVENTUALLY(culprit.gate->reached || tt_poll(&culprit.group, culprit.seqno));
		in_time = now_ms() - start < job.options.timeout_ms / 2;
		REFUSED(outcome(&culprit), ETIMEDOUT, "timed out");
		CHECK_OP(now_ms() - start, >=, job.options.timeout_ms);
		CHECK_EQ(culprit.fault.cause, DRM_FTT_CAUSE_TIMEOUT);
		CHECK_EQ(culprit.fault.seqno, culprit.seqno);
		if (in_time)
			return culprit;
		discard_dumps();
	}
}

void check_reusable(const struct culprit *culprit)
{
	const struct tt_group *old = &culprit->group;
	int fd = open_card();
	struct tt_group group;

	CHECK_EQ(card_info(fd).quarantined_cores, 0);
	OK(tt_group_create_shape(fd, &group, old->width, old->height, 0, 0));
	CHECK(group.x == old->x && group.y == old->y);
	check_matmul(&group);
	OK(tt_group_destroy(&group));
	CHECK_EQ(card_info(fd).quarantined_cores, 0);
	close(fd);
}

void check_serves(int card)
{
	int fd = OK(tt_open(card, 0));
	struct tt_group group = new_group(fd, 2, 0);

	check_matmul(&group);
	OK(tt_group_destroy(&group));
	close(fd);
}

u64 submit_op(const struct tt_group *group, struct drm_ftt_op op, const struct tt_options *options)
{
	uint64_t seqno;

	OK(tt_submit_ops(group, TT_ARRAY(&op, 1), options, &seqno));
	return seqno;
}

u32 noc_x(const struct tt_group *group)
{
	return FIRST_X + group->x + (group->x < WEST_COLUMNS ? 0 : GAP_COLUMNS);
}

u32 noc_y(const struct tt_group *group)
{
	return FIRST_Y + group->y;
}
