// SPDX-License-Identifier: GPL-2.0-only
/* A group hangs, is killed, is evicted or loses the chip at each stage of a switch. */
#include <signal.h>

#include "admin.h"
#include "turn.h"

#define BIG_L1_BYTES	(1024 * KIB)

enum ending { KILL, EVICT, HANG, RESET };

static const char * const stages[] = { "off", "entering", "running", "yielding", "leaving" };

/**
 * struct scene - Two groups that keep switching on two cores.
 * @fenced: The file that has all other cores.
 * @victim: Has both cores, and so much L1 that entering and leaving take a while.
 * @bystander: Has the first, and sums in its L1.
 */
struct scene {
	int fenced;
	struct counter victim, bystander;
};

/* Lets the chip run in short steps. It is paused on return, with the victim at that stage. */
static void hold_at(struct scene *scene, const char *stage)
{
	int fd = scene->victim.group.fd;

	scene->victim = new_hog(scene->victim.group, true);
	set_parameter("slice_ms", 1);
	for (s64 end = now_ms() + EVENTUALLY_MS;; sim("resume")) {
		sim("pause");
		CHECK_OP(now_ms(), <, end);
		if (tt_poll(&scene->bystander.group, scene->bystander.seqno) > 0)
			count(&scene->bystander, 2);
		/* A slice ends by the host's clock, which does not pause. */
		if (!strcmp(stage, "running") && sight(fd).turns > 1 && is_at(fd, "entering"))
			set_parameter("slice_ms", LONG_SLICE_MS);
		usleep(2500);
		if (sight(fd).turns > 1 && is_at(fd, stage))
			return;
	}
}

static void hold_file(void *unused)
{
	pause();
}

static void evict(void *fd)
{
	CHECK_EQ(evict_file(*(int *)fd), 1);
}

static void reset(void *unused)
{
	OK(tt_reset(open_card()));
}

/* The victim's file is left to a child, whose death closes it. */
static void kill_victim(struct scene *scene)
{
	pid_t child = spawn(hold_file, NULL);

	SYS(close(scene->victim.group.fd));
	kill_and_reap(child);
	sim("resume");
	EVENTUALLY(scene->victim.group.status->error == ECANCELED);
}

static void evict_victim(struct scene *scene)
{
	const struct tt_group *group = &scene->victim.group;
	pid_t child = spawn(evict, (void *)&group->fd);

	EVENTUALLY(group->status->error || sight(group->fd).cause);
	sim("resume");
	join(child);
	CHECK_EQ(group->status->error, ECONNABORTED);
}

/* The core that dies is the one that the bystander can do without. */
static void hang_victim(struct scene *scene)
{
	struct tt_group core = scene->victim.group;

	core.x += scene->bystander.group.x == core.x;
	sim("fault core-dead %u %u", noc_x(&core), noc_y(&core));
	sim("resume");
	set_parameter("hw_timeout_ms", SHORT_HW_TIMEOUT_MS);
	set_parameter("job_timeout_ms", SHORT_HW_TIMEOUT_MS);
	set_parameter("stop_timeout_ms", SHORT_HW_TIMEOUT_MS / 4);
	set_parameter("slice_ms", 1);
	EVENTUALLY(scene->victim.group.status->error);
	set_parameter("job_timeout_ms", PATIENT_MS);
	set_parameter("hw_timeout_ms", PATIENT_MS);
	CHECK_EQ(scene->victim.group.status->error, ETIMEDOUT);
	CHECK_EQ(card_info(core.fd).quarantined_cores, 1);
	discard_dumps();
}

static void reset_chip(struct scene *scene)
{
	pid_t child = spawn(reset, NULL);

	EVENTUALLY(scene->victim.group.status->error ||
		   card_info(scene->fenced).state == DRM_FTT_STATE_RESETTING);
	sim("resume");
	join(child);
	CHECK_EQ(scene->victim.group.status->error, EIO);
	CHECK_EQ(scene->bystander.group.status->error, EIO);
	wait_until_idle(scene->fenced);
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
}

static void end_at(const char *stage, enum ending ending, int fenced)
{
	static void (*const endings[])(struct scene *) = {
		kill_victim, evict_victim, hang_victim, reset_chip,
	};
	struct scene scene = { .fenced = fenced };
	u32 resets = card_info(fenced).resets;

	context("at the stage '%s'", stage);
	set_parameter("stop_timeout_ms", PATIENT_MS);
	set_parameter("piece_us", 20);
	scene.bystander = new_counter(new_shared(open_card(), 1, 1, COUNTER_BYTES), 2, true);
	scene.victim.group = new_shared(open_card(), 2, 1, BIG_L1_BYTES);
	hold_at(&scene, stage);
	endings[ending](&scene);
	if (ending != RESET) {
		count(&scene.bystander, 1);
		check_count(&scene.bystander);
		CHECK_EQ(card_info(fenced).resets, resets);
		CHECK_EQ(card_info(fenced).quarantined_cores, ending == HANG);
	}
	if (ending != KILL)
		SYS(close(scene.victim.group.fd));
	SYS(close(scene.bystander.group.fd));
}

/* The short form tries one stage. */
static void end_at_every_stage(enum ending ending)
{
	u32 first = random_in(0, ARRAY_SIZE(stages) - 1);
	int fenced = -1;

	for (u32 i = 0; i < rounds(1, ARRAY_SIZE(stages)); i++) {
		if (fenced < 0)
			fenced = fence(2, 1);
		end_at(stages[(first + i) % ARRAY_SIZE(stages)], ending, fenced);
		if (ending == HANG)
			OK(tt_reset(fenced));
		if (ending == HANG || ending == RESET) {
			SYS(close(fenced));
			fenced = -1;
		}
	}
}

TEST(a_kill_at_any_stage_costs_no_other_client_anything, .needs = NEEDS_MODEL)
{
	end_at_every_stage(KILL);
}

TEST(nor_does_an_eviction, .needs = NEEDS_MODEL)
{
	end_at_every_stage(EVICT);
}

TEST(nor_does_a_hang, .needs = NEEDS_MODEL)
{
	end_at_every_stage(HANG);
}

TEST(a_chip_reset_at_any_stage_gives_eio_and_leaks_nothing, .needs = NEEDS_MODEL)
{
	end_at_every_stage(RESET);
}

TEST(a_group_that_quarantine_leaves_no_room_is_told_so, .needs = NEEDS_MODEL)
{
	int fd = fence(2, 1);
	struct tt_group wide = new_shared(open_card(), 2, 1, 0);
	struct tt_group narrow = new_shared(open_card(), 1, 1, 0), elastic;

	OK(tt_group_create(open_card(), &elastic, 2, 0, ELASTIC));
	OK(EXECUTE(&wide, tt_op_nop()));
	/* The health check at the end of its turn finds this. */
	sim("fault core-config %u %u 71 %u", noc_x(&wide), noc_y(&wide), 1 << 19);
	check_matmul(&narrow);
	REFUSED(EXECUTE(&wide, tt_op_nop()), ENOSPC, "quarantined");
	check_matmul(&elastic);
	CHECK_EQ(elastic.status->cores, 1);
	OK(tt_reset(fd));
}
