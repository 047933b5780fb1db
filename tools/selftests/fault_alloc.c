// SPDX-License-Identifier: GPL-2.0-only
/* Makes each of the kernel's allocations fail in turn. The rig looks for leaks afterwards. */
#include <fcntl.h>
#include <sys/mman.h>

#include "kclient.h"

#define KNOBS		"/sys/kernel/debug/"
#define BYTES		(32 * KIB)
#define PLENTY		1000000
#define SAMPLES		40
#define LIST_OPS	30

static int fd, countdown;
static struct culprit culprit;
static struct tt_group other;
static struct tt_buffer dram;
static struct drm_ftt_image image;
static struct drm_ftt_op ops[LIST_OPS];
static u8 own[BYTES];

/* UML allocates for each write to a card, which a real machine does not, and cannot do without. */
static void spare_the_rig(const char *knobs)
{
	CHECK_EQ(shell("cd %s && set -- $(grep -A1 ' um_pci_send_cmd$' /proc/kallsyms) && "
		       "echo 0x$1 >reject-start && echo 0x$4 >reject-end", knobs), 0);
}

/* Only this thread's countdown fails anything, so the knobs can stay as they are. */
static void allow_failures(void)
{
	write_file(KNOBS "failslab/ignore-gfp-wait", "N");
	write_file(KNOBS "failslab/verbose", "0");
	write_file(KNOBS "fail_page_alloc/ignore-gfp-wait", "N");
	write_file(KNOBS "fail_page_alloc/ignore-gfp-highmem", "N");
	write_file(KNOBS "fail_page_alloc/min-order", "0");
	write_file(KNOBS "fail_page_alloc/verbose", "0");
	spare_the_rig(KNOBS "failslab");
	spare_the_rig(KNOBS "fail_page_alloc");
	countdown = SYS(open("/proc/thread-self/fail-nth", O_RDWR));
}

static void fail_nth(u32 n)
{
	char text[16];

	SYS(pwrite(countdown, text, sprintf(text, "%u", n), 0));
}

/* Gives what was left of it: zero if an allocation has failed. */
static u32 end_countdown(void)
{
	char text[16] = "";

	SYS(pread(countdown, text, sizeof(text) - 1, 0));
	fail_nth(0);
	return atoi(text);
}

/* Each of these undoes a success, and gives zero or a negative errno. */
static int try_open(u32 unused)
{
	int file = tt_open(0, 0);

	return file < 0 ? file : close(file);
}

static int try_buffer(u32 placement)
{
	bool by_group = placement == DRM_FTT_PLACE_LOCAL || placement == DRM_FTT_PLACE_L1;
	struct tt_buffer buffer;

	return (placement == DRM_FTT_PLACE_USER ? tt_buffer_pin(fd, &buffer, own, BYTES) :
		tt_buffer_create(fd, &buffer, BYTES, placement, by_group ? other.handle : 0)) ?:
	       tt_buffer_close(fd, &buffer);
}

static int try_arena(u32 unused)
{
	struct tt_arena arena;
	uint64_t offset;
	int err = tt_arena_create(fd, &arena, &dram);

	if (err)
		return err;
	err = tt_arena_alloc(fd, &arena, KIB, 0, &offset);
	OK(tt_destroy(fd, arena.handle));
	return err;
}

static int try_group(u32 cores)
{
	struct tt_group group;

	return tt_group_create(fd, &group, cores, KIB, 0) ?: tt_group_destroy(&group);
}

static int try_program(u32 unused)
{
	u32 program;

	return tt_program_create(fd, TT_ARRAY(&image, 1), &program) ?: tt_destroy(fd, program);
}

static int try_list(u32 unused)
{
	u32 list;

	return tt_list_create(&other, TT_ARRAY(ops, LIST_OPS), &list) ?: tt_destroy(fd, list);
}

/* With a buffer that is still to be zeroed, earlier work to follow and an event. */
static int try_submit(u32 unused)
{
	struct drm_ftt_point point = { culprit.seqno, culprit.group.handle };
	struct tt_options options = { TT_ARRAY(&point, 1), DRM_FTT_SUBMIT_EVENT };
	struct tt_buffer fresh;
	struct drm_ftt_op op;
	uint64_t seqno;
	int err = tt_buffer_create(fd, &fresh, BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);

	if (err)
		return err;
	op = tt_op_copy(tt_at(&dram, 0), tt_at(&fresh, 0), BYTES);
	err = tt_submit_ops(&other, TT_ARRAY(&op, 1), &options, &seqno) ?:
	      tt_wait(&other, seqno, TT_FOREVER, NULL);
	OK(tt_buffer_close(fd, &fresh));
	return err;
}

static void try_each_failure(const char *name, int (*try)(u32 arg), u32 arg)
{
	struct drm_ftt_device_info before = card_info(fd);
	long long pinned = pinned_pages();
	u32 refusals = 0;
	int err;

	for (u32 n = 1; ; n++) {
		context("%s %u, allocation %u", name, arg, n);
		fail_nth(n);
		err = try(arg);
		if (end_countdown())
			break;
		if (err)
			REFUSED(err, ENOMEM, "");
		refusals += !!err;
	}
	OK(err);
	CHECK_OP(refusals, >, 0);
	CHECK_EQ(card_info(fd).free_cores, before.free_cores);
	CHECK_EQ(card_info(fd).dram_free_bytes, before.dram_free_bytes);
	CHECK_EQ(pinned_pages(), pinned);
}

TEST(every_ioctl_survives_each_failed_allocation, .needs = NEEDS_DEBUG, .seconds = 300)
{
	struct bystander *bystander = bystander_start(0);

	fd = open_card();
	culprit = new_culprit(fd, 1);
	commit(&culprit, (struct misdeed_job){ BEHAVE });
	other = new_group(fd, 1, BYTES);
	dram = new_buffer(fd, BYTES, DRM_FTT_PLACE_DRAM, 0);
	image = read_image("exit", DRM_FTT_BRISC);
	/* More than one chunk of commands. */
	for (u32 i = 0; i < LIST_OPS; i++)
		ops[i] = tt_op_fill(tt_at(&dram, 0), i, BYTES);
	ops[0] = tt_op_run(new_program(fd, "exit"), NO_ARGS);

	allow_failures();
	try_each_failure("open", try_open, 0);
	for (u32 placement = 0; placement <= DRM_FTT_PLACE_USER; placement++)
		try_each_failure("placement", try_buffer, placement);
	try_each_failure("arena", try_arena, 0);
	try_each_failure("group", try_group, 2);
	try_each_failure("program", try_program, 0);
	try_each_failure("list", try_list, 0);
	try_each_failure("submit", try_submit, 0);
	check_matmul(&other);
	bystander_finish(bystander);
}

TEST(getting_a_card_in_the_kernel_survives_each_failed_allocation, .needs = NEEDS_DEBUG)
{
	int client = open_client(), err;
	u32 refusals = 0, left = 0;

	fd = open_card();
	allow_failures();
	for (u32 n = 1; !left; n++) {
		context("allocation %u", n);
		fail_nth(n);
		err = try_hold(client, 0, NULL);
		left = end_countdown();
		refusals += !!err;
		if (!err) {
			check_works(client);
			close(client);
			client = open_client();
		}
		CHECK_EQ(card_info(fd).free_cores, card_info(fd).cores);
	}
	CHECK_EQ(err, 0);
	CHECK_OP(refusals, >, 5);
}

/*
 * From the last allocation back to the driver's first ones, and no further: the DRM core of
 * Linux 6.12 crashes if it cannot allocate a minor's device, which comes just before those.
 * The short form samples, and so must keep further away.
 */
TEST(probe_survives_each_failed_allocation, .needs = NEEDS_DEBUG, .seconds = 600)
{
	struct bystander *elsewhere = have(NEEDS_TWO_CARDS) ? bystander_start(1) : NULL;
	u32 refusals = 0, tries = 0, total, stride;

	allow_failures();
	unbind_card();
	fail_nth(PLENTY);
	OK(bind_card());
	total = PLENTY - end_countdown();
	unbind_card();
	kernel_log();
	stride = rounds(total / SAMPLES, 1);
	for (u32 n = total; n > rounds(total / 4, 0); n -= stride, tries++) {
		int err;

		if (strstr(kernel_log(), "work queues"))
			break;
		context("allocation %u", n);
		fail_nth(n);
		err = bind_card();
		end_countdown();
		if (!err)
			unbind_card();
		refusals += !!err;
	}
	note("%u of %u allocations failed in turn, and so did %u probes", tries, total, refusals);
	OK(bind_card());
	check_serves(0);
	if (elsewhere)
		bystander_finish(elsewhere);
}
