// SPDX-License-Identifier: GPL-2.0-only
/* Every row of the table of ops is taken away at any moment, and leaves its cores fit for use. */
#include "share.h"
#include "trial.h"

#define REPEATS		1000
#define JOBS		200
#define MAX_DELAY_US	8000

enum ending { TIMEOUT, CANCEL, KILL, RESET };

struct victim {
	struct trial *trial;
	enum ending ending;
	atomic_int started;
	struct culprit culprit;
};

/* Starts jobs of one op that outlast the test, and ends them unless the parent does. */
static void start_and_end(void *arg)
{
	static struct drm_ftt_op ops[REPEATS];
	struct victim *v = arg;
	struct tt_options options = { .timeout_ms = v->ending == TIMEOUT ? random_in(1, 8) : 0 };
	struct tt_group group = new_group(open_card(), random_in(1, 6), 0);
	struct tensor tensors[FTT_OPERANDS];
	uint64_t seqno = 0;
	u32 list;

	v->culprit.group = group;
	ops[0] = working_op(v->trial, &group, tensors);
	for (u32 i = 1; i < REPEATS; i++)
		ops[i] = ops[0];
	OK(tt_list_create(&group, TT_ARRAY(ops, REPEATS), &list));
	for (u32 i = 0; i < JOBS && !tt_submit(&group, list, &options, &seqno); i++)
		;
	if (v->ending == TIMEOUT) {
		REFUSED(tt_wait(&group, seqno, TT_FOREVER, NULL), ETIMEDOUT, "timed out");
		return;
	}
	usleep(random_in(0, MAX_DELAY_US));
	CHECK_EQ(tt_wait(&group, seqno, 0, NULL), -ETIME);
	v->started = true;
	if (v->ending == KILL)
		pause();
	/* With the chip paused, the cores miss their chance to stop and are reset wherever they are. */
	if (v->ending == RESET)
		sim("pause");
	OK(tt_group_destroy(&group));
	if (v->ending == RESET) {
		usleep(5 * MAX_DELAY_US);
		sim("resume");
	}
}

static void end_every_row(enum ending ending)
{
	struct victim *v = shared_memory(sizeof(*v));
	int fd = open_card();
	const struct drm_ftt_device_info before = card_info(fd);

	/* Otherwise, an op that did not stop would hold its cores for longer than the test waits. */
	set_parameter("stop_timeout_ms", ending == RESET ? 1 : PATIENT_MS);
	for_each_row(t) {
		for (u32 i = 0; i < rounds(1, 8); i++) {
			char seed[32];
			pid_t child;

			/* A child's draws do not advance its parent's. */
			snprintf(seed, sizeof(seed), "%llu", random_u64());
			seed_random(seed);
			context("%s", ftt_op_name(t.type));
			*v = (struct victim){ &t, ending };
			child = spawn(start_and_end, v);
			if (ending == KILL) {
				await_sleep(child, &v->started);
				kill_and_reap(child);
			} else {
				join(child);
			}
			EVENTUALLY(card_info(fd).free_cores == before.free_cores);
			v->culprit.group.fd = fd;
			check_reusable(&v->culprit);
		}
	}
	CHECK_EQ(card_info(fd).quarantined_cores, 0);
	CHECK_EQ(card_info(fd).resets, before.resets);
}

TEST(every_op_stops_when_its_job_times_out, .seconds = 300)
{
	end_every_row(TIMEOUT);
}

TEST(every_op_stops_when_it_is_cancelled, .seconds = 300)
{
	end_every_row(CANCEL);
}

TEST(every_op_stops_when_its_client_is_killed, .seconds = 300)
{
	end_every_row(KILL);
}

TEST(every_op_that_hangs_is_reset_and_costs_no_core, .needs = NEEDS_MODEL, .seconds = 300)
{
	end_every_row(RESET);
}

/* Between slices the TRISCs wait for one another's sums, which a job that stops may never make. */
TEST(a_product_in_slices_stops_anywhere, .seconds = 300)
{
	enum { M = 128, K = 4096, N = 256 };
	static struct drm_ftt_op ops[REPEATS];
	int fd = open_card();
	const struct drm_ftt_device_info before = card_info(fd);
	struct tt_buffer in = new_buffer(fd, 2 * K * N, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer out = new_buffer(fd, 2 * M * N, DRM_FTT_PLACE_INTERLEAVED, 0);

	set_parameter("stop_timeout_ms", PATIENT_MS);
	for (u32 i = 0; i < REPEATS; i++)
		ops[i] = tt_op_matmul(tt_at(&out, 0), tt_at(&in, 0), tt_at(&in, 0), M, K, N,
				      DRM_FTT_FORMAT_BFP4);
	for (u32 round = 0; round < rounds(8, 100); round++) {
		struct tt_options options = { .timeout_ms = random_in(1, 300) };
		struct culprit culprit = {};
		struct tt_group group;
		uint64_t seqno;
		u32 list;

		OK(tt_group_create_shape(fd, &group, 2, 2, 832 * KIB, 0));
		culprit.group = group;
		OK(tt_list_create(&group, TT_ARRAY(ops, REPEATS), &list));
		OK(tt_submit(&group, list, &options, &seqno));
		REFUSED(tt_wait(&group, seqno, TT_FOREVER, NULL), ETIMEDOUT, "timed out");
		OK(tt_destroy(fd, list));
		OK(tt_group_destroy(&group));
		EVENTUALLY(card_info(fd).free_cores == before.free_cores);
		check_reusable(&culprit);
	}
	CHECK_EQ(card_info(fd).quarantined_cores, 0);
}
