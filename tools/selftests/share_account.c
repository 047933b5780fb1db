// SPDX-License-Identifier: GPL-2.0-only
/* Memory is charged from its allocation until it is really freed, by a close or a reset too. */
#include <sys/mman.h>

#include "share.h"

#define BYTES		MIB
#define L1_BYTES	(16 * KIB)
#define CORES		2
#define RACERS		3

/* fdinfo and netlink both show this much of the card, which agrees. Nobody else holds any. */
static void check_charged(int fd, u64 dram, u64 l1)
{
	struct usage own = usage_of(fd), all = usage_of_all();

	CHECK_EQ(own.dram, dram);
	CHECK_EQ(own.l1, l1);
	CHECK_EQ(all.dram, dram);
	CHECK_EQ(all.l1, l1);
	CHECK_EQ(all.host, own.host);
	CHECK(accounts_add_up(fd));
}

TEST(what_a_list_or_a_job_keeps_stays_charged)
{
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, 1);
	struct tt_group group = new_group(fd, CORES, L1_BYTES);
	u64 base = usage_of(fd).host;

	for (u32 i = 0; i < 2 * (DRM_FTT_PLACE_USER + 1); i++) {
		enum drm_ftt_placement place = i / 2;
		bool l1 = place == DRM_FTT_PLACE_L1, host = place >= DRM_FTT_PLACE_HOST;
		struct tt_buffer buffer = place == DRM_FTT_PLACE_USER ?
			new_pin(fd, shared_memory(BYTES), BYTES) :
			new_buffer(fd, l1 ? L1_BYTES : BYTES, place,
				   l1 || place == DRM_FTT_PLACE_LOCAL ? group.handle : 0);
		u32 list = new_list(&group, tt_op_fill(tt_at(&buffer, 0), 0, 1));
		struct drm_ftt_point gate = { .group = culprit.group.handle };
		u64 reserved = buffer.reserved_bytes;
		uint64_t seqno;

		context("placement %u, kept by a %s", place, i % 2 ? "job" : "list");
		OK(tt_buffer_close(fd, &buffer));
		if (i % 2) {
			block(&culprit);
			gate.seqno = culprit.seqno;
			OK(tt_submit(&group, list, &(struct tt_options){ TT_ARRAY(&gate, 1) }, &seqno));
			OK(tt_destroy(fd, list));
		}
		check_charged(fd, l1 || host ? 0 : reserved, l1 * CORES * reserved);
		CHECK_OP(usage_of(fd).host, >=, base + host * reserved);
		if (i % 2) {
			culprit.gate->open = true;
			OK(await_job(&group, seqno));
		} else {
			OK(tt_destroy(fd, list));
		}
		EVENTUALLY(!usage_of(fd).dram && !usage_of(fd).l1 && usage_of(fd).host < base + BYTES);
		check_charged(fd, 0, 0);
	}
}

TEST(what_an_arena_or_a_mapping_keeps_stays_charged)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, CORES, L1_BYTES);
	u64 base = usage_of(fd).host;
	struct tt_buffer dram = new_buffer(fd, BYTES, DRM_FTT_PLACE_DRAM, 0);
	struct tt_buffer l1 = new_buffer(fd, L1_BYTES, DRM_FTT_PLACE_L1, group.handle);
	struct tt_buffer host = new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	void *mapping = (void *)SYS(mmap(NULL, BYTES, PROT_READ, MAP_SHARED, fd, host.offset));
	struct tt_arena in_dram, in_l1;

	OK(tt_arena_create(fd, &in_dram, &dram));
	OK(tt_arena_create(fd, &in_l1, &l1));
	OK(tt_buffer_close(fd, &dram));
	OK(tt_buffer_close(fd, &l1));
	OK(tt_buffer_close(fd, &host));
	check_charged(fd, BYTES, CORES * L1_BYTES);
	OK(tt_destroy(fd, in_dram.handle));
	OK(tt_destroy(fd, in_l1.handle));
	check_charged(fd, 0, 0);
	CHECK_OP(usage_of(fd).host, >=, base + BYTES);
	SYS(munmap(mapping, BYTES));
	CHECK_EQ(usage_of(fd).host, base);
}

TEST(lists_and_programs_count_as_host_memory)
{
	static struct drm_ftt_op ops[4096];
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct tt_buffer dram = new_buffer(fd, PAGE, DRM_FTT_PLACE_DRAM, 0);
	u64 base = usage_of(fd).host, with_program;
	u32 program = new_program(fd, "large"), list;

	with_program = usage_of(fd).host;
	CHECK_OP(with_program, >=, base + 8 * KIB);
	for (u32 i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = i ? tt_op_fill(tt_at(&dram, 0), i, 1) : tt_op_run(program, NO_ARGS);
	OK(tt_list_create(&group, TT_ARRAY(ops, ARRAY_SIZE(ops)), &list));
	CHECK_OP(usage_of(fd).host, >=, with_program + 64 * ARRAY_SIZE(ops));
	with_program = usage_of(fd).host;
	OK(tt_destroy(fd, program));
	CHECK_EQ(usage_of(fd).host, with_program);
	OK(tt_destroy(fd, list));
	/* A group may keep a few pages for its next list. */
	OK(tt_group_destroy(&group));
	CHECK_OP(usage_of(fd).host, <=, base);
}

/* One of everything, with the mappings that libtt makes. */
struct holdings {
	struct culprit culprit;
	struct tt_group idle;
	struct tt_buffer host, dram;
};

static struct holdings hold_everything(int fd)
{
	struct holdings held = {
		new_culprit(fd, 1), new_group(fd, CORES, L1_BYTES),
		new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0),
		new_buffer(fd, BYTES, DRM_FTT_PLACE_BANK, 0),
	};
	struct tt_buffer listed = new_buffer(fd, BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer spanned = new_buffer(fd, BYTES, DRM_FTT_PLACE_DRAM, 0);
	struct tt_arena arena;

	new_buffer(fd, L1_BYTES, DRM_FTT_PLACE_L1, held.idle.handle);
	new_pin(fd, shared_memory(BYTES), BYTES);
	new_list(&held.idle, tt_op_copy(tt_at(&listed, 0), tt_at(&held.host, 0), 1));
	OK(tt_arena_create(fd, &arena, &spanned));
	OK(tt_buffer_close(fd, &listed));
	OK(tt_buffer_close(fd, &spanned));
	memset(held.host.data, 'h', BYTES);
	block(&held.culprit);
	return held;
}

static void check_released(const struct holdings *held, long long pinned)
{
	wait_until_idle(open_card());
	EVENTUALLY(pinned_pages() == pinned);
	EVENTUALLY(tt_poll(&held->culprit.group, held->culprit.seqno) == -ECANCELED);
	CHECK_FILLED(held->host.data, 'h', BYTES);
	/* The pages are still there when the mapping has to find them again. */
	SYS(madvise(held->host.data, BYTES, MADV_DONTNEED));
	CHECK_FILLED(held->host.data, 'h', BYTES);
	memset(held->host.data, 'i', BYTES);
	check_serves(0);
	CHECK_FILLED(held->host.data, 'i', BYTES);
}

TEST(the_last_close_gives_everything_back_and_mappings_stay_valid)
{
	long long pinned = pinned_pages();
	int fd = open_card();
	struct holdings held = hold_everything(fd);

	SYS(close(fd));
	check_released(&held, pinned);
}

static void close_and_stay(void *arg)
{
	atomic_int *fd = arg;

	SYS(close(*fd));
	*fd = -1;
	pause();
}

static void exit_at_once(void *unused)
{
}

TEST(only_the_last_close_does)
{
	atomic_int *childs = shared_memory(sizeof(*childs));
	long long pinned = pinned_pages();
	int fd = open_card(), copy;
	struct holdings held = hold_everything(fd);
	struct usage before = usage_of(fd);

	*childs = fd;
	spawn(close_and_stay, (void *)childs);
	EVENTUALLY(*childs < 0);
	join(spawn(exit_at_once, NULL));
	CHECK_EQ(shell("true"), 0);
	copy = SYS(dup(fd));
	SYS(close(fd));
	held.idle.fd = copy;
	CHECK_EQ(usage_of(copy).dram, before.dram);
	CHECK_EQ(usage_of(copy).cores, before.cores);
	check_matmul(&held.idle);
	CHECK_EQ(tt_poll(&held.culprit.group, held.culprit.seqno), 0);

	/* The first child still has every mapping. */
	SYS(close(copy));
	check_released(&held, pinned);
}

TEST(a_reset_frees_all_dram_at_once, .needs = NEEDS_MODEL)
{
	int stale = open_card(), fd = open_card();
	struct holdings held = hold_everything(stale);
	struct drm_ftt_device_info info = card_info(fd);
	struct tt_buffer heir, refused;
	struct tt_group group;

	new_buffer(stale, info.dram_free_bytes - GIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	OK(tt_reset(fd));
	CHECK_EQ(card_info(fd).dram_free_bytes, info.dram_bytes);
	CHECK_EQ(card_info(fd).free_cores, info.cores);
	CHECK_EQ(usage_of(stale).dram, 0);
	CHECK_EQ(usage_of(stale).l1, 0);
	CHECK(accounts_add_up(fd));
	heir = new_buffer(fd, info.dram_bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	OK(tt_buffer_close(fd, &heir));
	wait_until_idle(fd);

	/* What the stale file lets go of later is no longer the memory that it once was. */
	group = new_group(fd, CORES, 0);
	heir = new_buffer(fd, BYTES, DRM_FTT_PLACE_BANK, 0);
	CHECK_EQ(heir.offset, held.dram.offset);
	check_reads(&group, tt_at(&heir, 0), 0, BYTES);
	OK(EXECUTE(&group, tt_op_fill(tt_at(&heir, 0), REPEATED('x'), BYTES)));
	REFUSED(tt_buffer_create(stale, &refused, 1, DRM_FTT_PLACE_DRAM, 0), EIO, "reset");
	CHECK_EQ(EXECUTE(&held.idle, tt_op_fill(tt_at(&held.dram, 0), 0, BYTES)), -EIO);
	OK(tt_buffer_close(stale, &held.dram));
	CHECK_FILLED(held.host.data, 'h', BYTES);
	SYS(close(stale));
	CHECK_EQ(card_info(fd).dram_free_bytes, info.dram_bytes - BYTES);
	CHECK_OP(new_buffer(fd, BYTES, DRM_FTT_PLACE_BANK, 0).offset, !=, heir.offset);
	check_reads(&group, tt_at(&heir, 0), 'x', BYTES);
}

static void wait_through_reset(void *arg)
{
	atomic_int *asking = arg;
	int fd = open_card();
	u32 cores = card_info(fd).cores;
	struct tt_group group;

	*asking = true;
	OK(tt_group_create(fd, &group, cores, 0, DRM_FTT_GROUP_WAIT));
	check_matmul(&group);
}

TEST(only_a_file_that_held_something_at_the_reset_is_stale, .needs = NEEDS_RIG)
{
	int refused = open_card(), emptied = open_card(), has_host = open_card();
	int has_program = open_card(), has_group = open_card();
	const int stale[] = { has_host, has_program, has_group }, fresh[] = { refused, emptied };
	struct tt_group group = new_group(emptied, 1, 0);
	atomic_int *asking = shared_memory(sizeof(*asking));
	struct tt_buffer buffer;
	pid_t waiter;

	check_matmul(&group);
	OK(tt_group_destroy(&group));
	new_buffer(has_host, PAGE, DRM_FTT_PLACE_HOST, 0);
	new_program(has_program, "exit");
	new_group(has_group, 1, 0);
	CHECK_EQ(tt_group_create(refused, &group, card_info(refused).cores, 0, 0), -EBUSY);
	CHECK_EQ(tt_buffer_create(refused, &buffer, 0, DRM_FTT_PLACE_DRAM, 0), -EINVAL);
	waiter = spawn(wait_through_reset, (void *)asking);
	await_sleep(waiter, asking);

	OK(tt_reset(refused));
	join(waiter);
	wait_until_idle(refused);
	for (u32 i = 0; i < ARRAY_SIZE(fresh); i++) {
		context("fresh file %u", i);
		group = new_group(fresh[i], 1, 0);
		check_matmul(&group);
	}
	for (u32 i = 0; i < ARRAY_SIZE(stale); i++) {
		context("stale file %u", i);
		REFUSED(tt_group_create(stale[i], &group, 1, 0, 0), EIO, "open the device again");
	}
}

struct race {
	atomic_int stop, laps;
};

/* Gives zero or EIO. Bytes that came back without an error are right. */
static int run_lap(int fd, u8 byte)
{
	struct tt_buffer dram, host = {};
	struct tt_group group = {};
	int err;

	err = tt_buffer_create(fd, &dram, 2 * PAGE, DRM_FTT_PLACE_BANK, 0) ?:
	      tt_buffer_create(fd, &host, 2 * PAGE, DRM_FTT_PLACE_HOST, 0) ?:
	      tt_group_create(fd, &group, 1, 0, DRM_FTT_GROUP_WAIT) ?:
	      EXECUTE(&group, tt_op_fill(tt_at(&dram, 0), REPEATED(byte), PAGE)) ?:
	      EXECUTE(&group, tt_op_copy(tt_at(&host, 0), tt_at(&dram, 0), 2 * PAGE));
	if (!err) {
		CHECK_FILLED(host.data, byte, PAGE);
		CHECK_FILLED(host.data + PAGE, 0, PAGE);
	}
	if (host.handle)
		OK(tt_buffer_close(fd, &host));
	if (group.handle)
		OK(tt_group_destroy(&group));
	return err;
}

static void race_resets(void *arg)
{
	struct race *race = arg;

	while (!race->stop) {
		int fd = open_card(), err = run_lap(fd, getpid() | 1);

		if (err)
			REFUSED(err, EIO, "");
		race->laps += !err;
		SYS(close(fd));
	}
}

TEST(calls_that_race_with_resets_give_right_bytes_or_eio, .needs = NEEDS_MODEL)
{
	struct race *race = shared_memory(sizeof(*race));
	pid_t racers[RACERS];
	int fd = open_card();

	for (u32 i = 0; i < RACERS; i++)
		racers[i] = spawn(race_resets, race);
	for (u32 i = 0; i < rounds(4, 100); i++) {
		int laps = race->laps;

		EVENTUALLY(race->laps > laps);
		usleep(random_in(0, 20000));
		OK(tt_reset(fd));
	}
	race->stop = true;
	for (u32 i = 0; i < RACERS; i++)
		join(racers[i]);
	wait_until_idle(fd);
	EVENTUALLY(!usage_of_all().host);
}
