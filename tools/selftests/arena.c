// SPDX-License-Identifier: GPL-2.0-only
/* Bump arenas over DRAM and L1. */
#include <foundry_tt/l1.h>

#include "selftest.h"

#define MAX_LIVE	256

struct subject {
	int fd;
	struct tt_group group;
	struct tt_buffer buffer;
	struct tt_arena arena;
};

static struct subject make_arena(enum drm_ftt_placement placement, u64 bytes)
{
	struct subject s = { .fd = open_card() };
	bool l1 = placement == DRM_FTT_PLACE_L1;
	u32 target;

	s.group = new_group(s.fd, 2, l1 ? bytes + 64 : 0);
	target = l1 ? s.group.handle : 0;
	/* With this in front, an aligned address is not an aligned offset. */
	new_buffer(s.fd, 64, placement, target);
	s.buffer = new_buffer(s.fd, bytes, placement, target);
	OK(tt_arena_create(s.fd, &s.arena, &s.buffer));
	return s;
}

static void check_figures(struct subject *s, u64 used, u32 live)
{
	OK(tt_arena_query(s->fd, &s->arena));
	CHECK_EQ(s->arena.used_bytes, used);
	CHECK_EQ(s->arena.free_bytes, s->buffer.size - used);
	CHECK_EQ(s->arena.live, live);
}

static u64 round_up(u64 value, u64 unit)
{
	return (value + unit - 1) / unit * unit;
}

static void follow_a_reference(enum drm_ftt_placement placement, u64 unit)
{
	struct subject s = make_arena(placement, 64 * KIB);
	struct {
		uint64_t offset, size, cursor_before;
	} blocks[MAX_LIVE];
	u32 live = 0, shortfalls = 0;
	u64 cursor = 0;

	for (u32 step = 0; step < rounds(2000, 20000); step++) {
		u32 choice = random_in(0, 199), victim = live ? random_in(0, live - 1) : 0;
		u64 size = random_in(1, 1 << random_in(0, 13));
		u64 alignment = choice % 3 ? 0 : 1 << random_in(0, 12);
		u64 start = round_up(s.buffer.offset + cursor,
				     alignment > unit ? alignment : unit) -
			    s.buffer.offset;
		uint64_t offset = UINT64_MAX;

		context("step %u", step);
		if (!choice || live == MAX_LIVE) {
			OK(tt_arena_reset(s.fd, &s.arena));
			cursor = 0;
			live = 0;
		} else if (choice < 20 && victim + 1 < live) {
			REFUSED(tt_arena_free(s.fd, &s.arena, blocks[victim].offset,
					      blocks[victim].size),
				EINVAL, "out of order");
		} else if (choice < 70 && live) {
			cursor = blocks[--live].cursor_before;
			OK(tt_arena_free(s.fd, &s.arena, blocks[live].offset, blocks[live].size));
		} else if (start + round_up(size, unit) > s.buffer.size) {
			REFUSED(tt_arena_alloc(s.fd, &s.arena, size, alignment, &offset), ENOMEM,
				"short");
			CHECK(offset == UINT64_MAX);
			shortfalls++;
		} else {
			OK(tt_arena_alloc(s.fd, &s.arena, size, alignment, &offset));
			CHECK_EQ(offset, start);
			blocks[live++] = (typeof(*blocks)){ offset, size, cursor };
			cursor = start + round_up(size, unit);
		}
		check_figures(&s, cursor, live);
	}
	CHECK(shortfalls);
}

TEST(random_sequences_in_dram_agree_with_a_reference)
{
	follow_a_reference(DRM_FTT_PLACE_BANK, 64);
}

TEST(random_sequences_in_l1_agree_with_a_reference)
{
	follow_a_reference(DRM_FTT_PLACE_L1, 16);
}

TEST(bad_allocations_have_their_own_reasons)
{
	struct subject s = make_arena(DRM_FTT_PLACE_BANK, 1024);
	struct drm_ftt_arena args = { .action = DRM_FTT_ARENA_ALLOC, .handle = s.arena.handle,
				      .size = 65 };
	uint64_t offset;

	OK(tt_ioctl(s.fd, DRM_IOCTL_FTT_ARENA, &args));
	CHECK_EQ(args.reserved_bytes, 128);
	REFUSED(tt_arena_alloc(s.fd, &s.arena, 0, 0, &offset), EINVAL, "zero");
	REFUSED(tt_arena_alloc(s.fd, &s.arena, UINT64_MAX, 0, &offset), EINVAL, "wraps");
	REFUSED(tt_arena_alloc(s.fd, &s.arena, UINT64_MAX - 127, 0, &offset), EINVAL, "wraps");
	REFUSED(tt_arena_alloc(s.fd, &s.arena, 1, 48, &offset), EINVAL, "power of two");
	REFUSED(tt_arena_alloc(s.fd, &s.arena, 1, 1ULL << 63, &offset), ENOMEM, "short");
	REFUSED(tt_arena_alloc(s.fd, &s.arena, 897, 0, &offset), ENOMEM, "896 free: 64 short");
	args.action = DRM_FTT_ARENA_QUERY + 1;
	REFUSED(tt_ioctl(s.fd, DRM_IOCTL_FTT_ARENA, &args), EINVAL, "unknown");
	check_figures(&s, 128, 1);
	OK(tt_arena_alloc(s.fd, &s.arena, 896, 0, &offset));
	check_figures(&s, 1024, 2);
}

TEST(only_the_latest_block_can_be_freed)
{
	struct subject s = make_arena(DRM_FTT_PLACE_BANK, 1024);
	uint64_t first, second;

	REFUSED(tt_arena_free(s.fd, &s.arena, 0, 64), EINVAL, "empty");
	OK(tt_arena_alloc(s.fd, &s.arena, 100, 0, &first));
	OK(tt_arena_alloc(s.fd, &s.arena, 200, 0, &second));
	REFUSED(tt_arena_free(s.fd, &s.arena, first, 100), EINVAL,
		"expected the block at offset 128");
	REFUSED(tt_arena_free(s.fd, &s.arena, second, 256), EINVAL, "expected 200 bytes");
	/* Forged: both end at the cursor. */
	REFUSED(tt_arena_free(s.fd, &s.arena, second + 64, 192), EINVAL, "expected");
	REFUSED(tt_arena_free(s.fd, &s.arena, first, 384), EINVAL, "expected");
	check_figures(&s, 384, 2);
	OK(tt_arena_free(s.fd, &s.arena, second, 200));
	REFUSED(tt_arena_free(s.fd, &s.arena, second, 200), EINVAL,
		"expected the block at offset 0");
	OK(tt_arena_reset(s.fd, &s.arena));
	REFUSED(tt_arena_free(s.fd, &s.arena, first, 100), EINVAL, "empty");
	check_figures(&s, 0, 0);
}

TEST(its_buffer_lies_in_one_bank_or_in_l1)
{
	int fd = open_card();
	struct tt_buffer host = new_buffer(fd, 64 * KIB, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer striped = new_buffer(fd, 64 * KIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_arena arena;

	REFUSED(tt_arena_create(fd, &arena, &host), EINVAL, "one bank or in L1");
	REFUSED(tt_arena_create(fd, &arena, &striped), EINVAL, "one bank or in L1");
}

TEST(it_can_span_a_whole_bank_and_keeps_it_taken, .needs = NEEDS_MODEL)
{
	const u64 bank_bytes = 4080 * MIB;
	int fd = open_card();
	struct tt_buffer bank = new_buffer(fd, bank_bytes, DRM_FTT_PLACE_BANK, 3);
	struct tt_arena arena;
	uint64_t offset;

	OK(tt_arena_create(fd, &arena, &bank));
	OK(tt_buffer_close(fd, &bank));
	OK(tt_arena_alloc(fd, &arena, bank_bytes - 64, 0, &offset));
	OK(tt_arena_alloc(fd, &arena, 1, 0, &offset));
	CHECK_EQ(offset, bank_bytes - 64);
	REFUSED(tt_arena_alloc(fd, &arena, 1, 0, &offset), ENOMEM, "64 short");
	CHECK_EQ(card_info(fd).dram_bytes - card_info(fd).dram_free_bytes, bank_bytes);
	OK(tt_destroy(fd, arena.handle));
	wait_until_idle(fd);
}

TEST(ops_take_its_offsets_and_all_of_an_l1_arena_is_usable)
{
	struct subject s = make_arena(DRM_FTT_PLACE_L1, FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES - 64);
	u64 half = s.buffer.size / 2;
	uint64_t offsets[2];

	CHECK_OP(s.buffer.offset, >=, FTT_L1_CB_ARENA + s.group.cb_bytes);
	CHECK_OP(s.buffer.offset + s.buffer.size, <=, FTT_L1_QUEUE);
	for (int i = 0; i < 2; i++) {
		OK(tt_arena_alloc(s.fd, &s.arena, half, 0, &offsets[i]));
		OK(EXECUTE(&s.group,
			   tt_op_fill(tt_at_core(&s.buffer, DRM_FTT_EVERY_CORE, offsets[i]),
						REPEATED('a' + i), half)));
	}
	/* Neither the firmware nor the circular buffers share a byte with it. */
	check_matmul(&s.group);
	for (int i = 0; i < 2; i++)
		CHECK_FILLED(download(&s.group, tt_at_core(&s.buffer, i, offsets[i]), half),
			     'a' + i, half);
}

TEST(live_blocks_are_limited, .needs = NEEDS_LONG)
{
	struct subject s = make_arena(DRM_FTT_PLACE_BANK, 64 * (DRM_FTT_MAX_ARENA_BLOCKS + 1));
	uint64_t offset;

	while (s.arena.live < DRM_FTT_MAX_ARENA_BLOCKS)
		OK(tt_arena_alloc(s.fd, &s.arena, 1, 0, &offset));
	REFUSED(tt_arena_alloc(s.fd, &s.arena, 1, 0, &offset), E2BIG, "limit");
}
