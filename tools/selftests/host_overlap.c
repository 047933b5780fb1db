// SPDX-License-Identifier: GPL-2.0-only
/* Whether two host buffers overlap depends on their memory, not on their addresses or handles. */
#include <sys/mman.h>

#include "share.h"

#define PAGES		8
#define BYTES		(PAGES * PAGE)
#define TILE_BYTES	2048
#define BF16_ONES	0x3f803f80
#define BF16_TWOS	0x40004000

static u8 *map_at(void *address, size_t bytes, int memory, off_t offset)
{
	return (u8 *)SYS(mmap(address, bytes, PROT_READ | PROT_WRITE,
			      MAP_SHARED | (address ? MAP_FIXED : 0), memory, offset));
}

static int new_memory(void)
{
	int memory = SYS(memfd_create("pages", 0));

	SYS(ftruncate(memory, BYTES));
	return memory;
}

/* @a and @b are the same bytes, which the caller sees at @data. */
static void check_aliases(const struct tt_group *group, const struct tt_buffer *a,
			  const struct tt_buffer *b, u8 *data)
{
	static const struct {
		u32 to, from, bytes;
		bool overlaps;
	} copies[] = {
		{ 0, 0, BYTES, true },
		{ 10000, 0, BYTES - 10000, true },
		{ 0, 10000, BYTES - 10000, true },
		{ 3 * PAGE - 1, 0, 3 * PAGE, true },
		{ 100, 199, 100, true },
		{ 3 * PAGE, 0, 3 * PAGE, false },
		/* These share a page, and no byte. */
		{ 100, 200, 100, false },
		{ 2 * PAGE + 7, 7, 2 * PAGE, false },
	};
	static u8 wanted[BYTES];

	for (u32 i = 0; i < 2 * ARRAY_SIZE(copies); i++) {
		u32 to = copies[i / 2].to, from = copies[i / 2].from, bytes = copies[i / 2].bytes;
		struct drm_ftt_op copy = tt_op_copy(tt_at(i % 2 ? a : b, to),
						    tt_at(i % 2 ? b : a, from), bytes);

		context("%u bytes from %u to %u", bytes, from, to);
		random_bytes(wanted, BYTES);
		memcpy(data, wanted, BYTES);
		if (copies[i / 2].overlaps) {
			REFUSED(EXECUTE(group, copy), EINVAL, "overlap");
		} else {
			OK(EXECUTE(group, copy));
			memcpy(wanted + to, wanted + from, bytes);
		}
		CHECK_SAME(data, wanted, BYTES);
	}
}

TEST(a_host_buffer_and_a_pin_of_it_are_one_memory)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer host = new_buffer(group.fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer pin = new_pin(group.fd, host.data, BYTES);

	check_aliases(&group, &host, &pin, host.data);
}

TEST(pins_of_two_mappings_are_one_memory)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	int memory = new_memory();
	struct tt_buffer a = new_pin(group.fd, map_at(NULL, BYTES, memory, 0), BYTES);
	struct tt_buffer b = new_pin(group.fd, map_at(NULL, BYTES, memory, 0), BYTES);

	check_aliases(&group, &a, &b, a.data);
}

struct childs_pin {
	int fd;
	void *data;
	struct tt_buffer buffer;
};

static void pin_in_child(void *arg)
{
	struct childs_pin *pin = arg;

	pin->buffer = new_pin(pin->fd, pin->data, BYTES);
}

TEST(pins_by_two_processes_are_one_memory)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer mine = new_pin(group.fd, shared_memory(BYTES), BYTES);
	struct childs_pin *childs = shared_memory(sizeof(*childs));

	*childs = (struct childs_pin){ group.fd, mine.data };
	join(spawn(pin_in_child, childs));
	check_aliases(&group, &mine, &childs->buffer, mine.data);
}

TEST(other_pages_at_a_reused_address_do_not_overlap)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	u8 *address = map_at(NULL, BYTES, new_memory(), 0);
	struct tt_buffer old = new_pin(group.fd, memset(address, 'o', BYTES), BYTES);
	struct tt_buffer new = new_pin(group.fd, map_at(address, BYTES, new_memory(), 0), BYTES);

	CHECK_FILLED(address, 0, BYTES);
	OK(EXECUTE(&group, tt_op_copy(tt_at(&new, 0), tt_at(&old, 0), BYTES)));
	CHECK_FILLED(address, 'o', BYTES);
}

TEST(random_copies_between_shuffled_pages_are_refused_just_if_they_share_a_byte)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	int memory = new_memory();
	u8 *data = map_at(NULL, BYTES, memory, 0), *view = map_at(NULL, BYTES, memory, 0);
	static u8 wanted[BYTES];
	u32 page_of[PAGES], refused = 0, tries = rounds(100, 5000);

	for (u32 i = 0; i < PAGES; i++) {
		u32 other = random_in(0, i);

		page_of[i] = page_of[other];
		page_of[other] = i;
	}
	for (u32 i = 0; i < PAGES; i++)
		map_at(view + i * PAGE, PAGE, memory, page_of[i] * PAGE);

	for (u32 i = 0; i < tries; i++) {
		u32 bytes = random_in(1, 3 * PAGE);
		u32 to = random_in(0, BYTES - bytes), from = random_in(0, BYTES - bytes);
		/* Each pin starts a little before its operand, at any alignment. */
		u32 to_lead = random_in(0, to), from_lead = random_in(0, from);
		struct tt_buffer out = new_pin(group.fd, view + to - to_lead, to_lead + bytes);
		struct tt_buffer in = new_pin(group.fd, data + from - from_lead, from_lead + bytes);
		struct drm_ftt_op copy = tt_op_copy(tt_at(&out, to_lead), tt_at(&in, from_lead), bytes);
		bool overlaps = false;

		context("%u bytes from %u to %u", bytes, from, to);
		random_bytes(data, BYTES);
		memcpy(wanted, data, BYTES);
		for (u32 n = 0; n < bytes; n++) {
			u32 at = page_of[(to + n) / PAGE] * PAGE + (to + n) % PAGE;

			overlaps |= at >= from && at < from + bytes;
			wanted[at] = data[from + n];
		}
		if (overlaps) {
			REFUSED(EXECUTE(&group, copy), EINVAL, "overlap");
		} else {
			OK(EXECUTE(&group, copy));
			CHECK_SAME(data, wanted, BYTES);
		}
		refused += overlaps;
		OK(tt_buffer_close(group.fd, &out));
		OK(tt_buffer_close(group.fd, &in));
	}
	CHECK(refused && refused < tries);
}

/* The driver sorts the pages of a buffer that is compared often, which must change no answer. */
TEST(buffers_that_are_compared_often_are_judged_alike)
{
	struct tt_group group = new_group(open_card(), 1, 0);
	int memory = new_memory();
	u8 *view = map_at(NULL, BYTES, memory, 0);
	u32 page_of[PAGES], refused = 0, tries = rounds(200, 5000);
	struct tt_buffer in, out = new_pin(group.fd, map_at(NULL, BYTES, memory, 0), BYTES);

	/* Some pages are there several times. */
	for (u32 i = 0; i < PAGES; i++) {
		page_of[i] = random_in(0, PAGES / 2);
		map_at(view + i * PAGE, PAGE, memory, page_of[i] * PAGE);
	}
	in = new_pin(group.fd, view, BYTES);
	for (u32 i = 0; i < tries; i++) {
		u32 bytes = random_in(1, random_in(1, 3 * PAGE));
		u32 to = random_in(0, BYTES - bytes), from = random_in(0, BYTES - bytes);
		bool overlaps = false;

		context("%u bytes from %u to %u", bytes, from, to);
		for (u32 n = from; n < from + bytes; n++)
			overlaps |= page_of[n / PAGE] * PAGE + n % PAGE - to < bytes;
		CHECK_EQ(EXECUTE(&group, tt_op_copy(tt_at(&out, to), tt_at(&in, from), bytes)),
			 overlaps ? -EINVAL : 0);
		refused += overlaps;
	}
	CHECK(refused && refused < tries);
	/* As a result, it still overlaps itself. */
	REFUSED(EXECUTE(&group, tt_op_fill(tt_at(&in, 0), 0, BYTES)), EINVAL, "itself");
}

TEST(arithmetic_through_an_alias_follows_the_rules_of_one_buffer)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer host = new_buffer(group.fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer pin = new_pin(group.fd, host.data + TILE_BYTES, BYTES - TILE_BYTES);
	struct drm_ftt_operand out = tt_at(&pin, 0), same = tt_at(&host, TILE_BYTES);
	struct drm_ftt_operand shifted = tt_at(&host, 0), apart = tt_at(&host, BYTES / 2);
	const u32 *sums = pin.data;

	OK(EXECUTE(&group, tt_op_fill(tt_at(&host, 0), BF16_ONES, BYTES)));
	REFUSED(EXECUTE(&group, tt_op_add(out, shifted, apart, 32, 64)), EINVAL, "overlap");
	REFUSED(EXECUTE(&group, tt_op_mul(out, apart, shifted, 32, 64)), EINVAL, "overlap");
	REFUSED(EXECUTE(&group, tt_op_matmul(out, apart, same, 32, 32, 32, DRM_FTT_FORMAT_BF16)),
		EINVAL, "overlap");
	REFUSED(EXECUTE(&group, tt_op_rms_norm(out, same, apart, 32, 32, 0)), EINVAL, "overlap");
	OK(EXECUTE(&group, tt_op_add(out, same, apart, 32, 64)));
	for (u32 i = 0; i < 2 * TILE_BYTES / sizeof(*sums); i++)
		CHECK_EQ(sums[i], BF16_TWOS);
}
