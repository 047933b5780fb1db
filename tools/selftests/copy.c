// SPDX-License-Identifier: GPL-2.0-only
/* COPY and FILL between every kind of memory, against memcpy(). */
#include <sys/mman.h>

#include "selftest.h"

#define PAGE		4096
#define REGION_BYTES	(96 * KIB + 5)

enum { HOST, USER, BANK, STRIPED, L1, REGIONS = L1 + 2 };

/* Memory on the card's side, and what it ought to hold. */
struct region {
	struct drm_ftt_operand start;
	u8 *shadow;
};

/* Memory whose neighbouring pages are not neighbours on the bus. */
static u8 *scattered_pages(size_t bytes)
{
	size_t count = bytes / PAGE + 2;
	u8 *pages = (u8 *)SYS(mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	for (size_t first = 0; first < 3; first++)
		for (size_t page = first; page < count; page += 3)
			pages[page * PAGE] = 1;
	return pages;
}

static struct drm_ftt_operand into(const struct region *region, u64 offset)
{
	struct drm_ftt_operand operand = region->start;

	operand.offset = offset;
	return operand;
}

/* The last two are the L1 of the group's first and last core. */
static void make_regions(const struct tt_group *group, struct region regions[REGIONS])
{
	struct tt_buffer buffers[] = {
		[HOST] = new_buffer(group->fd, REGION_BYTES, DRM_FTT_PLACE_HOST, 0),
		[BANK] = new_buffer(group->fd, REGION_BYTES, DRM_FTT_PLACE_DRAM, 0),
		[STRIPED] = new_buffer(group->fd, REGION_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0),
		[L1] = new_buffer(group->fd, REGION_BYTES, DRM_FTT_PLACE_L1, group->handle),
		[L1 + 1] = new_buffer(group->fd, REGION_BYTES, DRM_FTT_PLACE_L1, group->handle),
	};

	OK(tt_buffer_pin(group->fd, &buffers[USER],
			 scattered_pages(REGION_BYTES) + random_in(1, PAGE - 1), REGION_BYTES));
	for (u32 i = 0; i < REGIONS; i++) {
		u32 core = i > L1 ? group->width * group->height - 1 : 0;

		regions[i] = (struct region){ tt_at_core(&buffers[i], core, 0),
					      malloc(REGION_BYTES) };
		random_bytes(regions[i].shadow, REGION_BYTES);
		upload(group, regions[i].start, regions[i].shadow, REGION_BYTES);
	}
}

static void check_regions(const struct tt_group *group, const struct region regions[REGIONS])
{
	for (u32 i = 0; i < REGIONS; i++) {
		u8 *got = download(group, regions[i].start, REGION_BYTES);

		context("region %u on %u x %u cores", i, group->width, group->height);
		CHECK_SAME(got, regions[i].shadow, REGION_BYTES);
		free(got);
	}
}

static void fill_shadow(u8 *to, u32 value, u64 bytes)
{
	for (u64 at = 0; at < bytes; at++)
		to[at] = value >> at % 4 * 8;
}

/* From a region, or from none for a FILL. The two ranges lie in different halves. */
static struct drm_ftt_op random_move(struct region *to, const struct region *from)
{
	const u64 half = REGION_BYTES / 2;
	u64 bytes = random_in(1, half >> random_in(0, 2) * random_in(0, 6)), upper = random_in(0,
											       1);
	u64 at = random_in(0, half - bytes) + upper * (REGION_BYTES - half);
	u64 source = random_in(0, half - bytes) + !upper * (REGION_BYTES - half);
	u32 value = random_u64();

	if (!from) {
		fill_shadow(to->shadow + at, value, bytes);
		return tt_op_fill(into(to, at), value, bytes);
	}
	memcpy(to->shadow + at, from->shadow + source, bytes);
	return tt_op_copy(into(to, at), into(from, source), bytes);
}

static void move_at_random(u32 cores)
{
	struct tt_group group = new_group(open_card(), cores, 2 * REGION_BYTES + 128);
	struct drm_ftt_op ops[REGIONS * (REGIONS + 1)];
	struct region regions[REGIONS];

	make_regions(&group, regions);
	for (u32 round = 0; round < rounds(3, 100); round++) {
		for (u32 i = 0; i < ARRAY_SIZE(ops); i++)
			ops[i] = random_move(&regions[i % REGIONS],
					     i / REGIONS < REGIONS ? &regions[i / REGIONS] : NULL);
		OK(tt_execute(&group, TT_ARRAY(ops, ARRAY_SIZE(ops))));
		check_regions(&group, regions);
	}
}

TEST(random_moves_on_one_core_match_memcpy)
{
	move_at_random(1);
}

TEST(random_moves_on_six_cores_match_memcpy)
{
	move_at_random(6);
}

TEST(every_pair_of_alignments_matches_memcpy)
{
	static struct drm_ftt_op ops[64 * 16];
	struct tt_group group = new_group(open_card(), 1, 2 * REGION_BYTES + 128);
	struct region regions[REGIONS];

	make_regions(&group, regions);
	for (u32 i = 0; i < ARRAY_SIZE(ops); i++) {
		u32 from = PAGE - 64 + i % 64, to = i * 80 + i / 64, bytes = random_in(1, 64);

		memcpy(regions[STRIPED].shadow + to, regions[HOST].shadow + from, bytes);
		ops[i] = tt_op_copy(into(&regions[STRIPED], to), into(&regions[HOST], from), bytes);
	}
	OK(tt_execute(&group, TT_ARRAY(ops, ARRAY_SIZE(ops))));
	check_regions(&group, regions);
}

TEST(every_core_gets_its_own_copy)
{
	const u32 bytes = 20001;
	int fd = open_card();
	struct tt_group group = new_group(fd, 6, 64 * KIB);
	struct tt_buffer l1 = new_buffer(fd, 64 * KIB, DRM_FTT_PLACE_L1, group.handle);
	u8 *expected = calloc(1, l1.size);

	random_bytes(expected + 3, bytes);
	upload(&group, tt_at_core(&l1, DRM_FTT_EVERY_CORE, 3), expected + 3, bytes);
	memcpy(expected + 2 * bytes, expected + 3, bytes);
	fill_shadow(expected + bytes + 5, 123456789, 9999);
	OK(EXECUTE(&group, tt_op_copy(tt_at_core(&l1, DRM_FTT_EVERY_CORE, 2 * bytes),
				      tt_at_core(&l1, 4, 3), bytes),
		   tt_op_fill(tt_at_core(&l1, DRM_FTT_EVERY_CORE, bytes + 5), 123456789, 9999),
		   tt_op_fill(tt_at_core(&l1, 2, 0), 'x', 1)));
	for (u32 core = 0; core < 6; core++) {
		expected[0] = core == 2 ? 'x' : 0;
		CHECK_SAME(download(&group, tt_at_core(&l1, core, 0), l1.size), expected, l1.size);
	}
}

/* One page of a table lists 2 MiB. */
TEST(scattered_pages_behind_two_levels_of_tables_are_reached)
{
	const u64 bytes = 4 * MIB + 12345;
	int fd = open_card();
	struct tt_group group = new_group(fd, 3, 0);
	struct tt_buffer dram = new_buffer(fd, bytes + 7, DRM_FTT_PLACE_INTERLEAVED, 0), from, to;
	u8 *source = scattered_pages(bytes) + 7, *target = scattered_pages(bytes) + PAGE - 9;

	random_bytes(source, bytes);
	target[-1] = '<';
	target[bytes] = '>';
	OK(tt_buffer_pin(fd, &from, source, bytes));
	OK(tt_buffer_pin(fd, &to, target, bytes));
	OK(EXECUTE(&group, tt_op_copy(tt_at(&dram, 7), tt_at(&from, 0), bytes),
		   tt_op_copy(tt_at(&to, 0), tt_at(&dram, 7), bytes)));
	CHECK_SAME(target, source, bytes);
	CHECK(target[-1] == '<' && target[bytes] == '>');
	/* Here each mover walks two tables at once. */
	OK(EXECUTE(&group, tt_op_copy(tt_at(&to, 0), tt_at(&from, MIB + 16), 3 * MIB)));
	CHECK_SAME(target, source + MIB + 16, 3 * MIB);
}

TEST(overlapping_ranges_are_refused)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, KIB);
	struct tt_buffer dram = new_buffer(fd, KIB, DRM_FTT_PLACE_DRAM, 0), first, second;
	struct tt_buffer l1 = new_buffer(fd, KIB, DRM_FTT_PLACE_L1, group.handle);
	u8 *pages = scattered_pages(PAGE);

	REFUSED(EXECUTE(&group, tt_op_copy(tt_at(&dram, 99), tt_at(&dram, 0), 100)), EINVAL,
		"overlaps");
	REFUSED(EXECUTE(&group, tt_op_copy(tt_at(&dram, 0), tt_at(&dram, 99), 100)), EINVAL,
		"overlaps");
	OK(EXECUTE(&group, tt_op_copy(tt_at(&dram, 100), tt_at(&dram, 0), 100)));
	OK(EXECUTE(&group, tt_op_copy(tt_at_core(&l1, 1, 0), tt_at(&l1, 0), 100)));
	REFUSED(EXECUTE(&group,
			tt_op_copy(tt_at_core(&l1, DRM_FTT_EVERY_CORE, 0), tt_at(&l1, 9), 10)),
		EINVAL, "overlaps");
	OK(tt_buffer_pin(fd, &first, pages, 200));
	OK(tt_buffer_pin(fd, &second, pages + 99, 200));
	REFUSED(EXECUTE(&group, tt_op_copy(tt_at(&first, 0), tt_at(&second, 0), 100)), EINVAL,
		"overlaps");
}

static long long mmio_bytes_to_copy(const struct tt_group *group, u64 bytes)
{
	struct tt_buffer host = new_buffer(group->fd, bytes, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer dram = new_buffer(group->fd, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	long long before = sim_value("mmio", "write_bytes") + sim_value("mmio", "read_bytes");

	OK(EXECUTE(group, tt_op_copy(tt_at(&dram, 0), tt_at(&host, 0), bytes),
		   tt_op_copy(tt_at(&host, 0), tt_at(&dram, 0), bytes)));
	return sim_value("mmio", "write_bytes") + sim_value("mmio", "read_bytes") - before;
}

TEST(the_host_moves_no_data_by_mmio, .needs = NEEDS_RIG)
{
	struct tt_group group = new_group(open_card(), 4, 0);

	mmio_bytes_to_copy(&group, 1);
	CHECK_EQ(mmio_bytes_to_copy(&group, 2 * MIB), mmio_bytes_to_copy(&group, MIB / 2));
}

TEST(the_whole_group_moves_data_with_several_transfers_in_flight, .needs = NEEDS_MODEL)
{
	struct tt_group group = new_group(open_card(), 8, 0);
	struct tt_buffer host = new_buffer(group.fd, MIB, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer dram = new_buffer(group.fd, MIB, DRM_FTT_PLACE_INTERLEAVED, 0);

	for (int i = 0; i < 2; i++) {
		sim("stats-reset");
		OK(EXECUTE(&group, tt_op_copy(tt_at(&host, 0), tt_at(&dram, 0), MIB)));
	}
	CHECK_EQ(sim_value("stats", "tiles_moving"), 8);
	CHECK_OP(sim_value("stats", "max_in_flight"), >=, 4);
	CHECK_EQ(sim_value("stats", "dram_read_bytes"), MIB);
}
