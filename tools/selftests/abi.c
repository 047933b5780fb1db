// SPDX-License-Identifier: GPL-2.0-only
/* The rules that every ioctl shares: flags, padding, pointers, handles and growth. */
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "selftest.h"

#define UNKNOWN_FLAG	(1U << 31)

/* Calls of the DRM core, spelled out so that this needs no libdrm. */
#define GEM_FLINK		_IOWR('d', 10, u32[2])	/* handle; out: name */
#define GEM_OPEN		_IOWR('d', 11, u32[4])	/* name */
#define PRIME_HANDLE_TO_FD	_IOWR('d', 45, u32[3])	/* handle */

/* One object of each kind. */
struct objects {
	int fd;
	struct tt_group group;
	struct tt_buffer buffer;
	struct tt_arena arena;
	u32 program, list;
};

static struct objects make_objects(void)
{
	struct drm_ftt_op nop = tt_op_nop();
	struct objects o = { .fd = open_card() };

	o.group = new_group(o.fd, 1, 4 * KIB);
	o.buffer = new_buffer(o.fd, 4 * KIB, DRM_FTT_PLACE_DRAM, 0);
	o.program = new_program(o.fd, "exit");
	OK(tt_arena_create(o.fd, &o.arena, &o.buffer));
	OK(tt_list_create(&o.group, TT_ARRAY(&nop, 1), &o.list));
	return o;
}

static void *unreadable(void)
{
	return (void *)SYS(mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
				0));
}

/* Only the field makes the call fail: it leaves no trace, and without it the call succeeds. */
static void check_spoiled(int fd, unsigned long request, void *args, u32 *field, const char *word)
{
	struct drm_ftt_device_info before = card_info(fd), after;
	u8 copy[_IOC_SIZE(request)], restartable[_IOC_SIZE(request)];

	context("ioctl %#lx, %s", request, word);
	memcpy(copy, args, sizeof(copy));
	*field = UNKNOWN_FLAG;
	memcpy(restartable, args, sizeof(copy));
	REFUSED(tt_ioctl(fd, request, args), EINVAL, word);
	CHECK_SAME(args, restartable, sizeof(copy));
	after = card_info(fd);
	CHECK_SAME(&after, &before, sizeof(before));
	*field = 0;
	OK(tt_ioctl(fd, request, args));
	memcpy(args, copy, sizeof(copy));
}

TEST(unknown_flags_and_padding_are_refused_and_change_nothing)
{
	struct objects o = make_objects();
	struct drm_ftt_image image = read_image("exit", DRM_FTT_BRISC);
	struct drm_ftt_point point = { .group = o.group.handle };
	struct drm_ftt_op op = tt_op_nop();
	struct drm_ftt_query query = {};
	struct drm_ftt_bo_create bo = { .size = 1 };
	struct drm_ftt_arena arena = { .action = DRM_FTT_ARENA_QUERY, .handle = o.arena.handle };
	struct drm_ftt_group_create group = { .cores = 1 };
	struct drm_ftt_program_create program = { .images = TT_ARRAY(&image, 1) };
	struct drm_ftt_list_create list = { .ops = TT_ARRAY(&op, 1), .group = o.group.handle };
	struct drm_ftt_submit submit = {
		.group = o.group.handle, .ops = list.ops, .after = TT_ARRAY(&point, 1),
	};
	struct drm_ftt_wait wait = { .group = o.group.handle };
	struct drm_ftt_destroy destroy = { .handle = o.list };
	struct drm_ftt_reset reset = {};

	check_spoiled(o.fd, DRM_IOCTL_FTT_QUERY, &query, &query.pad, "padding");
	check_spoiled(o.fd, DRM_IOCTL_FTT_BO_CREATE, &bo, &bo.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_BO_CREATE, &bo, &bo.pad, "padding");
	check_spoiled(o.fd, DRM_IOCTL_FTT_BO_CREATE, &bo, &bo.placement, "placement");
	check_spoiled(o.fd, DRM_IOCTL_FTT_BO_CREATE, &bo, &bo.target, "no target");
	check_spoiled(o.fd, DRM_IOCTL_FTT_ARENA, &arena, &arena.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_ARENA, &arena, &arena.pad, "padding");
	check_spoiled(o.fd, DRM_IOCTL_FTT_ARENA, &arena, &arena.buffer, "does not use");
	check_spoiled(o.fd, DRM_IOCTL_FTT_GROUP_CREATE, &group, &group.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_PROGRAM_CREATE, &program, &program.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_LIST_CREATE, &list, &list.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_LIST_CREATE, &list, &list.pad, "padding");
	check_spoiled(o.fd, DRM_IOCTL_FTT_LIST_CREATE, &list, &op.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_LIST_CREATE, &list, &op.pad, "pad");
	check_spoiled(o.fd, DRM_IOCTL_FTT_LIST_CREATE, &list, &op.type, "type");
	check_spoiled(o.fd, DRM_IOCTL_FTT_SUBMIT, &submit, &submit.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_SUBMIT, &submit, &point.pad, "padding");
	check_spoiled(o.fd, DRM_IOCTL_FTT_WAIT, &wait, &wait.flags, "flags");
	check_spoiled(o.fd, DRM_IOCTL_FTT_DESTROY, &destroy, &destroy.pad, "padding");
	check_spoiled(o.fd, DRM_IOCTL_FTT_RESET, &reset, &reset.flags, "flags");
	check_spoiled(open_card(), DRM_IOCTL_FTT_RESET, &reset, &reset.pad, "padding");
}

TEST(bad_pointers_give_efault)
{
	struct objects o = make_objects();
	struct drm_ftt_array nowhere = tt_array(unreadable(), 1, 64);
	struct drm_ftt_image image = tt_image(DRM_FTT_BRISC, unreadable(), 256);
	struct drm_ftt_op run = tt_op_run(o.program, NO_ARGS);
	u64 kernel_address = -64ULL;
	uint64_t seqno;
	u32 handle;

	for (int nr = DRM_FTT_QUERY; nr <= DRM_FTT_RESET; nr++) {
		CHECK_EQ(ioctl(o.fd, DRM_FTT_IOWR(nr, struct drm_ftt_reset), unreadable()), -1);
		CHECK_EQ(errno, EFAULT);
	}
	REFUSED(tt_query(o.fd, DRM_FTT_QUERY_DEVICE, 0, unreadable(), 8), EFAULT, "answer");
	REFUSED(tt_list_create(&o.group, nowhere, &handle), EFAULT, "ops[0]");
	REFUSED(tt_execute(&o.group, nowhere), EFAULT, "ops[0]");
	REFUSED(tt_execute(&o.group, (struct drm_ftt_array){ kernel_address, 1, 64 }), EFAULT,
		"ops");
	REFUSED(tt_submit(&o.group, o.list, &(struct tt_options){ nowhere }, &seqno), EFAULT,
		"after");
	REFUSED(tt_program_create(o.fd, nowhere, &handle), EFAULT, "images[0]");
	REFUSED(tt_program_create(o.fd, TT_ARRAY(&image, 1), &handle), EFAULT, "file");
	REFUSED(EXECUTE(&o.group, tt_op_run(o.program, nowhere)), EFAULT, "args[0]");
	run.cbs = nowhere;
	REFUSED(EXECUTE(&o.group, run), EFAULT, "cbs[0]");
	CHECK_EQ(o.group.status->completed, 0);
}

TEST(a_refusal_keeps_its_errno_without_room_for_the_reason)
{
	struct drm_ftt_bo_create args = {};
	int fd = open_card();

	for (int i = 0; i < 2; i++, args.error = (uintptr_t)unreadable()) {
		CHECK_EQ(ioctl(fd, DRM_IOCTL_FTT_BO_CREATE, &args), -1);
		CHECK_EQ(errno, EINVAL);
	}
}

TEST(handles_of_another_file_are_unknown)
{
	struct objects o = make_objects();
	struct tt_group stolen = o.group, own;
	int fd = open_card();
	struct tt_buffer buffer;
	struct tt_arena arena;
	uint64_t seqno;
	u32 list;

	stolen.fd = fd;
	REFUSED(EXECUTE(&stolen, tt_op_nop()), ENOENT, "not a group");
	REFUSED(tt_submit(&stolen, o.list, NULL, &seqno), ENOENT, "not a list");
	REFUSED(tt_wait(&stolen, 1, 0, NULL), ENOENT, "not a group");
	REFUSED(tt_buffer_create(fd, &buffer, 64, DRM_FTT_PLACE_L1, stolen.handle), ENOENT,
		"group");
	REFUSED(tt_arena_create(fd, &arena, &o.buffer), ENOENT, "not a buffer");
	REFUSED(tt_arena_reset(fd, &o.arena), ENOENT, "arena");
	REFUSED(tt_destroy(fd, o.program), ENOENT, "not an object");
	own = new_group(fd, 1, 0);
	REFUSED(EXECUTE(&own, tt_op_fill(tt_at(&o.buffer, 0), 1, 1)), ENOENT, "not a buffer");
	REFUSED(EXECUTE(&own, tt_op_run(o.program, NO_ARGS)), ENOENT, "not a program");
	REFUSED(tt_list_create(&own, tt_array(NULL, 0, 0), &list), EINVAL, "empty");
	OK(tt_submit(&o.group, o.list, NULL, &seqno));
}

TEST(handles_of_the_wrong_kind_or_destroyed_are_unknown)
{
	struct objects o = make_objects();
	struct tt_buffer closed = o.buffer;
	uint64_t seqno;

	REFUSED(tt_submit(&o.group, o.program, NULL, &seqno), ENOENT, "not a list");
	REFUSED(EXECUTE(&o.group, tt_op_run(o.list, NO_ARGS)), ENOENT, "not a program");
	REFUSED(tt_arena_reset(o.fd, &(struct tt_arena){ o.group.handle }), ENOENT, "arena");
	REFUSED(tt_destroy(o.fd, 0), ENOENT, "handle 0");
	OK(tt_destroy(o.fd, o.list));
	REFUSED(tt_destroy(o.fd, o.list), ENOENT, "not an object");
	REFUSED(tt_submit(&o.group, o.list, NULL, &seqno), ENOENT, "not a list");
	OK(tt_buffer_close(o.fd, &o.buffer));
	REFUSED(EXECUTE(&o.group, tt_op_fill(tt_at(&closed, 0), 1, 1)), ENOENT, "not a buffer");
}

TEST(array_elements_may_be_shorter_or_longer)
{
	struct objects o = make_objects();
	struct tt_buffer host = new_buffer(o.fd, 2, DRM_FTT_PLACE_HOST, 0);
	struct {
		struct drm_ftt_op op;
		u64 later;
	} ops[] = { { tt_op_fill(tt_at(&host, 0), 'a', 1) },
		    { tt_op_fill(tt_at(&host, 1), 'b', 1) } };

	OK(tt_execute(&o.group, TT_ARRAY(ops, 2)));
	CHECK_SAME(host.data, "ab", 2);
	ops[1].later = 1;
	REFUSED(tt_execute(&o.group, TT_ARRAY(ops, 2)), E2BIG, "ops[1]");
	/* Cut before its value, a FILL writes zeros. */
	OK(tt_execute(&o.group, tt_array(ops, 1, offsetof(struct drm_ftt_op, value))));
	CHECK_SAME(host.data, "\0b", 2);
	REFUSED(tt_execute(&o.group, tt_array(ops, 1, 0)), EINVAL, "stride");
	REFUSED(tt_execute(&o.group, tt_array(ops, 1, DRM_FTT_MAX_STRIDE + 1)), E2BIG, "stride");
}

TEST(an_ioctls_struct_may_be_shorter_or_longer)
{
	struct {
		struct drm_ftt_bo_create known;
		u64 later;
	} args = { { .size = 1 }, 1 };
	u8 shorter[offsetof(struct drm_ftt_bo_create, offset)];
	int fd = open_card();

	OK(tt_ioctl(fd, DRM_FTT_IOWR(DRM_FTT_BO_CREATE, args), &args));
	CHECK_EQ(args.known.reserved_bytes, 64);
	args.known = (struct drm_ftt_bo_create){ .size = 1, .reserved_bytes = 7, .pad = 7 };
	OK(tt_ioctl(fd, DRM_FTT_IOWR(DRM_FTT_BO_CREATE, shorter), &args));
	CHECK_EQ(args.known.handle, 2);
	CHECK_EQ(args.known.reserved_bytes, 7);
}

TEST(a_query_writes_only_the_room_given)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	u8 room[sizeof(info) + 32];

	for (u32 size = 0; size < sizeof(room); size += 4) {
		struct drm_ftt_query args = { .address = (uintptr_t)room, .size = size };
		u32 known = size < sizeof(info) ? size : sizeof(info);

		memset(room, '?', sizeof(room));
		OK(tt_ioctl(fd, DRM_IOCTL_FTT_QUERY, &args));
		CHECK_EQ(args.size, sizeof(info));
		CHECK_SAME(room, &info, known);
		CHECK_FILLED(room + known, 0, size - known);
		CHECK_FILLED(room + size, '?', sizeof(room) - size);
	}
	REFUSED(tt_query(fd, DRM_FTT_QUERY_DEVICE, 1, room, 8), EINVAL, "unknown");
	REFUSED(tt_query(fd, UNKNOWN_FLAG, 0, room, 8), EINVAL, "unknown");
	REFUSED(tt_query(fd, DRM_FTT_QUERY_BANK, info.dram_banks, room, 8), EINVAL, "no bank");
}

TEST(buffers_cannot_be_shared_by_prime_or_flink)
{
	int fd = open_card(), other = open_card();
	struct tt_buffer host = new_buffer(fd, 4 * KIB, DRM_FTT_PLACE_HOST, 0);
	u32 flink[2] = { host.handle }, prime[3] = { host.handle }, by_name[4] = {};

	CHECK_EQ(ioctl(fd, PRIME_HANDLE_TO_FD, prime), -1);
	CHECK_EQ(errno, EOPNOTSUPP);
	/* The DRM core gives root a name without asking the driver, but it opens nothing. */
	ioctl(fd, GEM_FLINK, flink);
	by_name[0] = flink[1];
	CHECK_EQ(ioctl(other, GEM_OPEN, by_name), -1);
	CHECK(mmap(NULL, host.size, PROT_READ, MAP_SHARED, other, host.offset) == MAP_FAILED);
	CHECK_EQ(errno, EACCES);
}

TEST(the_status_page_is_read_only_and_holds_nothing_else)
{
	struct drm_ftt_group_create args = { .cores = 1 };
	int fd = open_card(), page = getpagesize();
	struct tt_group group = { .fd = fd };

	OK(tt_ioctl(fd, DRM_IOCTL_FTT_GROUP_CREATE, &args));
	CHECK(mmap(NULL, page, PROT_WRITE, MAP_SHARED, fd, args.status_offset) == MAP_FAILED);
	CHECK(mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, fd, args.status_offset) == MAP_FAILED);
	CHECK(mmap(NULL, page, PROT_READ, MAP_SHARED, open_card(),
		   args.status_offset) == MAP_FAILED);
	group.handle = args.handle;
	group.status = (void *)SYS(mmap(NULL, page, PROT_READ, MAP_SHARED, fd, args.status_offset));
	CHECK_EQ(mprotect((void *)group.status, page, PROT_READ | PROT_WRITE), -1);
	CHECK(mremap((void *)group.status, page, 2 * page, MREMAP_MAYMOVE) == MAP_FAILED);
	OK(EXECUTE(&group, tt_op_nop()));
	/* The mapping outlives the group. */
	OK(tt_destroy(fd, group.handle));
	CHECK_EQ(group.status->completed, 1);
	CHECK_FILLED(group.status + 1, 0, page - sizeof(*group.status));
}

TEST(a_group_that_cannot_exist_is_refused)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct drm_ftt_group_create both = { .cores = 1, .width = 1, .height = 1 };
	struct tt_group group;

	REFUSED(tt_group_create(fd, &group, 0, 0, 0), EINVAL, "either");
	REFUSED(tt_ioctl(fd, DRM_IOCTL_FTT_GROUP_CREATE, &both), EINVAL, "either");
	REFUSED(tt_group_create(fd, &group, info.cores + 1, 0, 0), EINVAL, "the card has");
	REFUSED(tt_group_create_shape(fd, &group, info.grid_width + 1, 1, 0, 0), EINVAL, "fit");
	REFUSED(tt_group_create_shape(fd, &group, 1 << 16, 1 << 16, 0, 0), EINVAL, "fit");
	REFUSED(tt_group_create(fd, &group, 1, UINT32_MAX, 0), E2BIG, "limit");
	CHECK_EQ(card_info(fd).free_cores, info.cores);
}
