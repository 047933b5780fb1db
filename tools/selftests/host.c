// SPDX-License-Identifier: GPL-2.0-only
/* Host memory: the driver's pages and the caller's own, and who is charged for them. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "selftest.h"

#define PAGE		4096
#define NOBODY		65534
#define CGROUPS		"/sys/fs/cgroup/"
#define CGROUP		CGROUPS "ftt-selftest/"

static u8 *map_pages(size_t bytes, int protection)
{
	return (u8 *)SYS(mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static u64 pinned_bytes(void)
{
	return atoll(strstr(read_file("/proc/self/status", NULL),
			    "VmPin:") + strlen("VmPin:")) * KIB;
}

TEST(a_mapping_is_shared_zeroed_and_outlives_the_handle)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct tt_buffer host = new_buffer(fd, PAGE + 1, DRM_FTT_PLACE_HOST, 0);
	u8 *again = (u8 *)SYS(mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, fd, host.offset));

	CHECK_FILLED(again, 0, 2 * PAGE);
	CHECK(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, host.offset) == MAP_FAILED);
	CHECK(mmap(NULL, 3 * PAGE, PROT_READ, MAP_SHARED, fd, host.offset) == MAP_FAILED);
	/* Its bounds are its bytes, not its pages. */
	REFUSED(EXECUTE(&group, tt_op_fill(tt_at(&host, 0), 0, PAGE + 2)), EINVAL, "outside");
	OK(EXECUTE(&group, tt_op_fill(tt_at(&host, 0), REPEATED('x'), PAGE + 1)));
	OK(tt_buffer_close(fd, &host));
	close(fd);
	CHECK_FILLED(again, 'x', PAGE + 1);
	CHECK_FILLED(again + PAGE + 1, 0, PAGE - 1);
}

TEST(only_the_drivers_pages_can_be_mapped)
{
	int fd = open_card();
	struct tt_buffer dram = new_buffer(fd, PAGE, DRM_FTT_PLACE_DRAM, 0), own;
	struct tt_buffer host = new_buffer(fd, PAGE, DRM_FTT_PLACE_HOST, 0);

	OK(tt_buffer_pin(fd, &own, map_pages(PAGE, PROT_READ | PROT_WRITE), PAGE));
	CHECK(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, dram.offset) == MAP_FAILED);
	CHECK(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, own.offset) == MAP_FAILED);
	CHECK(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, host.offset + PAGE) == MAP_FAILED);
}

TEST(memory_that_cannot_be_pinned_is_refused_and_not_charged)
{
	u8 *pages = map_pages(3 * PAGE, PROT_READ | PROT_WRITE);
	int fd = open_card();
	struct tt_buffer own;

	SYS(munmap(pages + 2 * PAGE, PAGE));
	REFUSED(tt_buffer_pin(fd, &own, pages, 2 * PAGE + 1), EFAULT, "writable memory");
	REFUSED(tt_buffer_pin(fd, &own, map_pages(PAGE, PROT_READ), 1), EFAULT, "writable memory");
	REFUSED(tt_buffer_pin(fd, &own, NULL, 1), EFAULT, "writable memory");
	REFUSED(tt_buffer_pin(fd, &own, (void *)-PAGE, 2 * PAGE), EFAULT, "writable memory");
	REFUSED(tt_buffer_pin(fd, &own, pages, 0), EINVAL, "zero");
	CHECK_EQ(pinned_bytes(), 0);
}

TEST(pinned_pages_are_charged_to_rlimit_memlock)
{
	u8 *pages = map_pages(32 * PAGE, PROT_READ | PROT_WRITE);
	int fd = open_card(), other = open_card();
	struct tt_buffer first, second;

	SYS(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 16 * PAGE, 16 * PAGE }));
	SYS(setuid(NOBODY));
	OK(tt_buffer_pin(fd, &first, pages + PAGE - 1, 8 * PAGE + 2));
	CHECK_EQ(pinned_bytes(), 10 * PAGE);
	REFUSED(tt_buffer_pin(other, &second, pages, 6 * PAGE + 1), ENOMEM,
		"RLIMIT_MEMLOCK is 65536");
	OK(tt_buffer_pin(other, &second, pages, 6 * PAGE));
	OK(tt_buffer_close(fd, &first));
	close(other);
	CHECK_EQ(pinned_bytes(), 0);
}

static void fill_in_the_child(void *arg)
{
	struct {
		struct tt_group group;
		struct tt_buffer host;
	} *shared = arg;

	OK(EXECUTE(&shared->group, tt_op_fill(tt_at(&shared->host, 0), REPEATED('c'), PAGE)));
	CHECK_FILLED(shared->host.data, 'c', PAGE);
}

static void stay(void *unused)
{
	pause();
}

TEST(buffers_work_after_fork)
{
	u8 *pages = map_pages(4 * PAGE, PROT_READ | PROT_WRITE);
	int fd = open_card();
	struct {
		struct tt_group group;
		struct tt_buffer host;
	} shared = { new_group(fd, 1, 0), new_buffer(fd, PAGE, DRM_FTT_PLACE_HOST, 0) };
	struct tt_buffer own;

	OK(tt_buffer_pin(fd, &own, pages, 4 * PAGE));
	join(spawn(fill_in_the_child, &shared));
	CHECK_FILLED(shared.host.data, 'c', PAGE);
	/* Were the pages copied on this write, the card would be left with the child's. */
	spawn(stay, NULL);
	memset(pages, 'p', 4 * PAGE);
	CHECK_FILLED(download(&shared.group, tt_at(&own, 0), 4 * PAGE), 'p', 4 * PAGE);
	OK(EXECUTE(&shared.group, tt_op_fill(tt_at(&own, 0), REPEATED('q'), 4 * PAGE)));
	CHECK_FILLED(pages, 'q', 4 * PAGE);
}

TEST(buffers_may_be_unmapped_and_closed_mid_job, .needs = NEEDS_RIG)
{
	const size_t bytes = 64 * PAGE;
	u8 *pages = map_pages(bytes, PROT_READ | PROT_WRITE), *reused;
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 0);
	struct tt_buffer host = new_buffer(fd, bytes, DRM_FTT_PLACE_HOST, 0), own;
	struct tt_buffer result = new_buffer(fd, bytes, DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_op ops[3];
	uint64_t seqno;

	memset(pages, 'u', bytes);
	OK(tt_buffer_pin(fd, &own, pages, bytes));
	ops[0] = tt_op_copy(tt_at(&host, 0), tt_at(&own, 0), bytes);
	ops[1] = tt_op_fill(tt_at(&own, 0), REPEATED('x'), bytes);
	ops[2] = tt_op_copy(tt_at(&result, 0), tt_at(&host, 0), bytes);
	sim("pause");
	OK(tt_submit_ops(&group, TT_ARRAY(ops, 3), NULL, &seqno));
	OK(tt_buffer_close(fd, &own));
	OK(tt_buffer_close(fd, &host));
	SYS(munmap(pages, bytes));
	/* Pages that had been freed would most likely come back here. */
	reused = memset(map_pages(4 * bytes, PROT_READ | PROT_WRITE), 'r', 4 * bytes);
	CHECK_EQ(pinned_bytes(), bytes);
	sim("resume");
	OK(tt_wait(&group, seqno, TT_FOREVER, NULL));
	CHECK_FILLED(result.data, 'u', bytes);
	CHECK_FILLED(reused, 'r', 4 * bytes);
	EVENTUALLY(!pinned_bytes());
}

static long long charged_bytes(void)
{
	return atoll(read_file(CGROUP "memory.current", NULL));
}

/* The kernel charges in batches, so the figure is good to this much. */
#define CHARGE_SLACK	(512 * KIB)

#define CHARGES(bytes, times, call) do {					\
	long long before = charged_bytes();					\
										\
	for (u32 i_ = 0; i_ < (times); i_++)					\
		call;								\
	CHECK_OP(charged_bytes() - before, >=, (times) * (bytes) - CHARGE_SLACK); \
} while (0)

static void be_charged(void *unused)
{
	static struct drm_ftt_op ops[8192];
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct tt_buffer dram = new_buffer(fd, 4 * MIB, DRM_FTT_PLACE_DRAM, 0);
	struct drm_ftt_image image = read_image("large", DRM_FTT_BRISC);
	struct tt_arena arena;
	uint64_t offset;
	u32 handle;

	for (u32 i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = tt_op_fill(tt_at(&dram, i), 0, 1);
	OK(tt_arena_create(fd, &arena, &dram));
	write_file(CGROUP "cgroup.procs", "0");
	CHARGES(4 * MIB, 1, new_buffer(fd, 4 * MIB, DRM_FTT_PLACE_HOST, 0));
	CHARGES(400, 4096, new_buffer(fd, 1, DRM_FTT_PLACE_DRAM, 0));
	CHARGES(32, 32768, OK(tt_arena_alloc(fd, &arena, 1, 0, &offset)));
	CHARGES(sizeof(ops), 1,
		OK(tt_list_create(&group, TT_ARRAY(ops, ARRAY_SIZE(ops)), &handle)));
	CHARGES(12 * KIB, 128, OK(tt_program_create(fd, TT_ARRAY(&image, 1), &handle)));
}

TEST(kernel_memory_is_charged_to_the_clients_cgroup)
{
	write_file(CGROUPS "cgroup.subtree_control", "+memory");
	CHECK(!mkdir(CGROUP, 0755) || errno == EEXIST);
	join(spawn(be_charged, NULL));
	EVENTUALLY(charged_bytes() < (long long)(2 * CHARGE_SLACK));
	SYS(rmdir(CGROUP));
}

TEST(more_than_the_host_has_is_refused_at_once)
{
	u64 bytes = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize();
	struct tt_buffer host;

	if (bytes > DRM_FTT_MAX_HOST_BYTES)
		skip("this machine has more than one buffer can");
	REFUSED(tt_buffer_create(open_card(), &host, bytes, DRM_FTT_PLACE_HOST, 0), ENOMEM,
		"host_limit_mb");
	set_parameter("host_limit_mb", 2 * bytes / MIB);
	REFUSED(tt_buffer_create(open_card(), &host, bytes, DRM_FTT_PLACE_HOST, 0), ENOMEM,
		"spare");
}
