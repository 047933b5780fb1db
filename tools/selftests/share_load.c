// SPDX-License-Identifier: GPL-2.0-only
/* Many clients at once, with groups of every kind, who want more cores than the card has. */
#include "fault.h"

#define CLIENTS		32
#define MOST_CORES	12
#define MOST_SIDE	96

struct client {
	s64 end;
	u32 number, turns, ops;
	s64 longest_wait_ms;
};

static void solve_any(const struct tt_group *group)
{
	static const enum drm_ftt_placement places[] = {
		DRM_FTT_PLACE_DRAM, DRM_FTT_PLACE_INTERLEAVED, DRM_FTT_PLACE_HOST,
	};
	struct problem problem = {
		.type = random_in(DRM_FTT_OP_ADD, DRM_FTT_OP_RMS_NORM),
		.m = random_in(1, MOST_SIDE),
		.n = random_in(1, MOST_SIDE),
		.place_out = places[random_in(0, ARRAY_SIZE(places) - 1)],
		.place_a = places[random_in(0, ARRAY_SIZE(places) - 1)],
	};

	if (problem.type == DRM_FTT_OP_MATMUL) {
		problem.k = random_in(1, MOST_SIDE);
		problem.format = random_in(DRM_FTT_FORMAT_BF16, DRM_FTT_FORMAT_BFP4);
	}
	problem_solve(group, &problem);
}

/* Half are exclusive. Of the others, some are elastic and some have L1 to save. */
static struct tt_group any_group(int fd)
{
	u32 flags = DRM_FTT_GROUP_WAIT, most = MOST_CORES, l1_bytes = 0;
	struct tt_group group;

	if (random_in(0, 1)) {
		flags |= DRM_FTT_GROUP_SHARED | (random_in(0, 1) ? DRM_FTT_GROUP_UP_TO : 0);
		l1_bytes = random_in(0, 1) * 16 * KIB;
		most *= 2;
	}
	OK(tt_group_create(fd, &group, random_in(1, most), l1_bytes, flags));
	return group;
}

static void work(void *arg)
{
	struct client *self = arg;
	int fd = open_card();
	char name[16];

	snprintf(name, sizeof(name), "client %u", self->number);
	seed_random(name);
	do {
		s64 waited = now_ms();
		struct tt_group group = any_group(fd);

		waited = now_ms() - waited;
		if (waited > self->longest_wait_ms)
			self->longest_wait_ms = waited;
		for (u32 left = random_in(1, 4); left; left--, self->ops++)
			solve_any(&group);
		OK(tt_group_destroy(&group));
		self->turns++;
	} while (now_ms() < self->end);
}

TEST(thirty_two_clients_get_right_answers_and_their_turn, .seconds = 200)
{
	struct client *clients = shared_memory(CLIENTS * sizeof(*clients));
	/* Time is best spent where CPUs can race. */
	u32 seconds = rounds(2, sysconf(_SC_NPROCESSORS_ONLN) > 1 ? 600 : 60);
	s64 end = now_ms() + seconds * 1000, longest_wait_ms = 0;
	u32 turns = 0, ops = 0, fewest = UINT32_MAX;
	int fd = open_card();
	struct drm_ftt_device_info before = card_info(fd);
	pid_t pids[CLIENTS];

	set_parameter("slice_ms", 5);
	set_parameter("piece_us", 5);
	for (u32 i = 0; i < CLIENTS; i++) {
		clients[i] = (struct client){ end, i };
		pids[i] = spawn(work, &clients[i]);
	}
	for (u32 i = 0; i < CLIENTS; i++) {
		join(pids[i]);
		turns += clients[i].turns;
		ops += clients[i].ops;
		if (clients[i].turns < fewest)
			fewest = clients[i].turns;
		if (clients[i].longest_wait_ms > longest_wait_ms)
			longest_wait_ms = clients[i].longest_wait_ms;
	}
	note("%u ops in %u groups; no client had fewer than %u, or waited over %lld ms", ops, turns,
	     fewest, longest_wait_ms);
	CHECK_OP(fewest, >=, turns / CLIENTS / 4);
	CHECK_EQ(card_info(fd).free_cores, before.free_cores);
	CHECK_EQ(card_info(fd).dram_free_bytes, before.dram_free_bytes);
	CHECK_EQ(card_info(fd).resets, before.resets);
}
