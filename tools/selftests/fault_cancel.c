// SPDX-License-Identifier: GPL-2.0-only
/* Work that is taken away while the card is at it: by a kill, a destroy or a timeout. */
#include "share.h"

#define KILLS		60
#define QUEUED_JOBS	8
#define PINNED_BYTES	(64 * KIB)
#define SIDE		256
#define MATRIX_BYTES	(SIDE * SIDE * 2)
#define REPEATS		1000
#define MAX_DELAY_US	20000

/* A list of built-in ops that outlasts any test. Its inputs are far from the next client's. */
static u32 long_list(const struct tt_group *group, enum drm_ftt_op_type type)
{
	struct tt_buffer in = new_buffer(group->fd, MATRIX_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer out = new_buffer(group->fd, MATRIX_BYTES, DRM_FTT_PLACE_DRAM, 0);
	struct drm_ftt_op op = tt_op_add(tt_at(&out, 0), tt_at(&in, 0), tt_at(&in, 0), SIDE, SIDE);
	static struct drm_ftt_op ops[REPEATS];
	const u32 hundreds = 0x42c842c8;
	u32 list;

	op.type = type;
	op.k = type == DRM_FTT_OP_MATMUL ? SIDE : 0;
	for (u32 i = 0; i < REPEATS; i++)
		ops[i] = op;
	OK(EXECUTE(group, tt_op_fill(tt_at(&in, 0), hundreds, MATRIX_BYTES), op));
	OK(tt_list_create(group, TT_ARRAY(ops, REPEATS), &list));
	return list;
}

/* Makes one of everything, and queues work that ends with a job that never does. */
static void live_until_killed(void *arg)
{
	static _Alignas(64) u8 own[PINNED_BYTES];
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, random_in(1, 4));
	struct tt_buffer dram = new_buffer(fd, PINNED_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0), pinned;
	struct drm_ftt_op ops[2];
	atomic_int *blocked = arg;
	uint64_t seqno;
	u32 list;

	OK(tt_buffer_pin(fd, &pinned, own, PINNED_BYTES));
	ops[0] = tt_op_matmul(tt_at(&dram, 0), tt_at(&pinned, 0), tt_at(&pinned, 0), 64, 64, 64,
			      DRM_FTT_FORMAT_BF16);
	ops[1] = tt_op_copy(tt_at(&pinned, 0), tt_at(&dram, 0), PINNED_BYTES);
	OK(tt_list_create(&culprit.group, TT_ARRAY(ops, 2), &list));
	for (u32 i = 0; i < QUEUED_JOBS; i++)
		OK(tt_submit(&culprit.group, list, NULL, &seqno));
	commit(&culprit, (struct misdeed_job){ AWAIT_CB, .options.flags = DRM_FTT_SUBMIT_EVENT });
	OK(tt_submit(&culprit.group, list, NULL, &seqno));
	EVENTUALLY(culprit.gate->reached);
	*blocked = true;
	tt_wait(&culprit.group, seqno, TT_FOREVER, NULL);
}

static void await_as_before(int fd, const struct drm_ftt_device_info *before, long long pinned)
{
	EVENTUALLY(card_info(fd).free_cores == before->free_cores);
	EVENTUALLY(card_info(fd).dram_free_bytes == before->dram_free_bytes);
	EVENTUALLY(pinned_pages() == pinned);
	CHECK_EQ(card_info(fd).resets, before->resets);
}

TEST(a_kill_at_any_moment_loses_nothing, .seconds = 300)
{
	struct bystander *bystander = bystander_start(0);
	atomic_int *blocked = shared_memory(sizeof(*blocked));
	int fd = open_card();
	struct drm_ftt_device_info before = card_info(fd);
	long long pinned = pinned_pages();
	s64 start = now_ms(), life_us;
	pid_t child = spawn(live_until_killed, blocked);

	set_parameter("stop_timeout_ms", PATIENT_MS);
	await_sleep(child, blocked);
	life_us = (now_ms() - start) * 1000;
	CHECK_OP(pinned_pages(), >, pinned);
	kill_and_reap(child);
	for (u32 i = 0; i < rounds(KILLS, 10 * KILLS); i++) {
		child = spawn(live_until_killed, blocked);
		usleep(random_in(0, life_us));
		kill_and_reap(child);
	}
	await_as_before(fd, &before, pinned);
	check_serves(0);
	bystander_finish(bystander);
}

TEST(exit_does_not_wait_for_the_card_and_the_memory_does, .needs = NEEDS_RIG)
{
	struct bystander *bystander = bystander_start(0);
	atomic_int *blocked = shared_memory(sizeof(*blocked));
	int fd = open_card();
	struct drm_ftt_device_info before = card_info(fd);
	long long pinned = pinned_pages();
	pid_t child = spawn(live_until_killed, blocked);

	set_parameter("stop_timeout_ms", 100 * PATIENT_MS);
	await_sleep(child, blocked);
	sim("pause");
	kill_and_reap(child);
	CHECK_OP(card_info(fd).free_cores, <, before.free_cores);
	CHECK_OP(card_info(fd).dram_free_bytes, <, before.dram_free_bytes);
	CHECK_OP(pinned_pages(), >, pinned);
	sim("resume");
	await_as_before(fd, &before, pinned);
	bystander_finish(bystander);
}

TEST(what_is_destroyed_mid_job_lives_until_the_card_is_done)
{
	static u8 sent[PINNED_BYTES], received[PINNED_BYTES];
	struct bystander *bystander = bystander_start(0);
	int fd = open_card();
	u64 free_bytes = card_info(fd).dram_free_bytes;
	long long pinned = pinned_pages();
	struct culprit culprit = new_culprit(fd, 2);
	struct tt_group other = new_group(fd, 1, 0);
	struct tt_buffer host = new_buffer(fd, PINNED_BYTES, DRM_FTT_PLACE_HOST, 0), user;
	struct tt_buffer dram = new_buffer(fd, PINNED_BYTES, DRM_FTT_PLACE_BANK, 0), heir;
	u32 program = new_program(fd, "exit"), list;
	struct drm_ftt_op ops[4];
	uint64_t seqno;

	random_bytes(sent, PINNED_BYTES);
	memcpy(host.data, sent, PINNED_BYTES / 2);
	upload(&other, tt_at(&dram, 0), sent, PINNED_BYTES);
	OK(tt_buffer_pin(fd, &user, received, PINNED_BYTES));
	ops[0] = tt_op_run(program, NO_ARGS);
	ops[1] = tt_op_copy(tt_at(&dram, 0), tt_at(&host, 0), PINNED_BYTES / 2);
	ops[2] = tt_op_copy(tt_at(&user, 0), tt_at(&dram, 0), PINNED_BYTES);
	ops[3] = ops[0];
	OK(tt_list_create(&culprit.group, TT_ARRAY(ops, 4), &list));
	block(&culprit);
	OK(tt_submit(&culprit.group, list, NULL, &seqno));

	OK(tt_destroy(fd, list));
	OK(tt_destroy(fd, program));
	OK(tt_destroy(fd, culprit.program));
	OK(tt_buffer_close(fd, &host));
	OK(tt_buffer_close(fd, &dram));
	OK(tt_buffer_close(fd, &user));
	CHECK_EQ(card_info(fd).dram_free_bytes, free_bytes - PINNED_BYTES);
	CHECK_OP(pinned_pages(), >, pinned);

	/* These would take over whatever had been freed. */
	heir = new_buffer(fd, PINNED_BYTES, DRM_FTT_PLACE_BANK, 0);
	host = new_buffer(fd, PINNED_BYTES, DRM_FTT_PLACE_HOST, 0);
	memset(host.data, 'h', PINNED_BYTES);
	new_program(fd, "misbehave");
	OK(EXECUTE(&other, tt_op_copy(tt_at(&heir, 0), tt_at(&host, 0), PINNED_BYTES)));

	culprit.gate->open = true;
	OK(tt_wait(&culprit.group, seqno, TT_FOREVER, NULL));
	CHECK_SAME(received, sent, PINNED_BYTES);
	CHECK_FILLED(download(&other, tt_at(&heir, 0), PINNED_BYTES), 'h', PINNED_BYTES);
	OK(tt_buffer_close(fd, &heir));
	CHECK_EQ(card_info(fd).dram_free_bytes, free_bytes);
	CHECK_EQ(pinned_pages(), pinned);
	bystander_finish(bystander);
}

TEST(a_built_in_op_stops_cleanly_at_any_moment, .seconds = 300)
{
	static const enum drm_ftt_op_type types[] = {
		DRM_FTT_OP_MATMUL, DRM_FTT_OP_RMS_NORM, DRM_FTT_OP_MATMUL, DRM_FTT_OP_MUL,
	};
	struct bystander *bystander = bystander_start(0);

	/* An op that did not stop would hold its cores for longer than the test waits. */
	set_parameter("stop_timeout_ms", PATIENT_MS);
	for (u32 i = 0; i < rounds(16, 400); i++) {
		int fd = open_card();
		u32 free_cores = card_info(fd).free_cores;
		struct culprit victim = { new_group(fd, random_in(1, 6), 0) };
		u32 list = long_list(&victim.group, types[i % ARRAY_SIZE(types)]);
		struct tt_options options = { .timeout_ms = random_in(0, 1) * random_in(1, 20) };
		struct tt_group group = victim.group;
		uint64_t seqno;

		OK(tt_submit(&group, list, &options, &seqno));
		if (options.timeout_ms)
			REFUSED(tt_wait(&group, seqno, TT_FOREVER, NULL), ETIMEDOUT, "timed out");
		else
			usleep(random_in(0, MAX_DELAY_US));
		OK(tt_group_destroy(&group));
		EVENTUALLY(card_info(fd).free_cores == free_cores);
		check_reusable(&victim);
		close(fd);
	}
	bystander_finish(bystander);
}

static bool has_no_group(struct drm_ftt_device_info info)
{
	return info.free_cores + info.quarantined_cores == info.cores;
}

/* With the chip paused, the cores miss their chance to stop and are reset wherever they are. */
TEST(a_reset_in_mid_sequence_never_poisons_the_next_client, .needs = NEEDS_MODEL)
{
	set_parameter("stop_timeout_ms", 1);
	for (u32 i = 0; i < rounds(1, 30); i++) {
		int fd = open_card();
		struct tt_group group = new_group(fd, 8, 0);
		u32 list = long_list(&group, i % 3 == 2 ? DRM_FTT_OP_RMS_NORM : DRM_FTT_OP_MATMUL);
		uint64_t seqno;

		OK(tt_submit(&group, list, NULL, &seqno));
		usleep(random_in(MAX_DELAY_US / 2, MAX_DELAY_US));
		sim("pause");
		OK(tt_group_destroy(&group));
		usleep(5 * MAX_DELAY_US);
		sim("resume");
		EVENTUALLY(has_no_group(card_info(fd)));

		/* One at a time, so that each of them computes. */
		for (u32 core = 0; core < 8; core++) {
			group = new_group(fd, 1, 0);
			check_matmul(&group);
			problem_solve(&group, &(struct problem){ DRM_FTT_OP_RMS_NORM, 32, 0, 64 });
		}
		CHECK_EQ(card_info(fd).quarantined_cores, 0);
		close(fd);
	}
}
