// SPDX-License-Identifier: GPL-2.0-only
/* What the owner of a card sees of a fault through ftt: the error, the crash dump and the reset. */
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "fault.h"

#include "kernels/trap.h"

/* A shell command ends with this status, and some line of its output matches. */
#define SAYS(status, pattern, command, ...) do {					\
	int got = shell("cd $TMPDIR; " command " >said 2>&1", ##__VA_ARGS__);		\
											\
	if (got != (status) || shell("grep -Eq '%s' $TMPDIR/said", pattern))		\
		FAIL("%s: status %d, and %s", command, got, said());			\
} while (0)

static const char *in_scratch(const char *name)
{
	char *path;

	CHECK(asprintf(&path, "%s/%s", getenv("TMPDIR"), name) > 0);
	return path;
}

static const char *said(void)
{
	return read_file(in_scratch("said"), NULL);
}

static void save(const char *name, const void *data, size_t bytes)
{
	FILE *file = fopen(in_scratch(name), "w");

	CHECK(file && fwrite(data, bytes, 1, file) && !fclose(file));
}

static void save_kernel(const char *name)
{
	struct drm_ftt_image image = read_image(name, DRM_FTT_NCRISC);

	save("kernel.elf", (void *)(uintptr_t)image.address, image.size);
}

TEST(ftt_run_says_that_it_timed_out, .needs = NEEDS_RIG)
{
	struct bystander *bystander = bystander_start(0);
	int fd = open_card();
	u32 free_cores = card_info(fd).free_cores;

	set_parameter("stop_timeout_ms", 20);
	save_kernel("misbehave");
	SAYS(1, "timed out", "ftt run --card 0 --ncrisc kernel.elf --arg %d --timeout-ms 100", SPIN);
	CHECK_EQ(card_info(fd).free_cores, free_cores);
	bystander_finish(bystander);
}

static void check_dump(struct misdeed_job job, const char *processor_line)
{
	struct culprit culprit;
	char *line;

	discard_dumps();
	culprit = overrun(open_card(), 2, job);
	SAYS(0, "^cause +the job timed out", "ftt dump");
	CHECK(asprintf(&line, "process  ftt-selftest (pid %d)\njob      1\n", getpid()) > 0);
	CHECK(strstr(said(), line));
	CHECK(asprintf(&line, "core 1 (column %u, row %u): op %u, RUN\n",
		       culprit.group.x + culprit.group.width - 1,
		       culprit.group.y + culprit.group.height - 1, MISDEED_OP) > 0);
	if (!strstr(said(), line) || !strstr(said(), processor_line))
		FAIL("wanted %s and %s in %s", line, processor_line, said());
}

TEST(a_dump_says_which_op_core_and_processor_waited_for_what, .needs = NEEDS_MODEL)
{
	check_dump((struct misdeed_job){ AWAIT_CB, DRM_FTT_NCRISC },
		   "ncrisc  stopped when asked, waiting for data in circular buffer 1\n");
	set_parameter("stop_timeout_ms", 20);
	check_dump((struct misdeed_job){ AWAIT_SEMAPHORE, DRM_FTT_TRISC2 },
		   "trisc2  still running, waiting for the coprocessor\n");

	/* It can be kept as a file, and discarded. */
	CHECK_EQ(shell("cp /sys/class/devcoredump/devcd*/data $TMPDIR/dump"), 0);
	SAYS(0, "trisc2", "ftt dump --clear");
	EVENTUALLY(shell("ftt dump >/dev/null 2>&1") == 1);
	SAYS(0, "trisc2 +still running", "ftt dump dump");
}

static void check_line(u32 misdeed, const char *pattern)
{
	discard_dumps();
	SAYS(1, "timed out", "ftt run --card 0 --ncrisc kernel.elf --arg %u --timeout-ms 100", misdeed);
	SAYS(0, "^ +at 0x18[0-9a-f]+$", "ftt dump");
	SAYS(0, pattern, "ftt dump --elf kernel.elf");
}

TEST(a_dump_gives_the_line_of_a_wait_from_what_the_kernel_wrote, .needs = NEEDS_RIG)
{
	set_parameter("dump_pc", 0);
	save_kernel("misbehave");
	check_line(AWAIT_CB, "at 0x18.*ftt_cb_take at cb.h:[0-9]+.* at misbehave.c:[0-9]+");
}

TEST(a_dump_gives_the_line_of_a_loop_from_the_chip, .needs = NEEDS_MODEL)
{
	set_parameter("dump_pc", 1);
	set_parameter("stop_timeout_ms", 20);
	save_kernel("misbehave");
	check_line(SPIN, "at 0x18.* at misbehave.c:[0-9]+");
}

TEST(ftt_run_and_the_dump_give_the_address_of_a_trap, .needs = NEEDS_RIG)
{
	discard_dumps();
	save_kernel("trap");
	SAYS(1, "ncrisc, trapped at address 0x18", "ftt run --card 0 --ncrisc kernel.elf --arg %d",
	     TRAP_ASSERTION);
	SAYS(0, "ncrisc +trapped at 0x18", "ftt dump");
	SAYS(0, "at 0x18.* at trap.c:[0-9]+", "ftt dump --elf kernel.elf");
	SAYS(0, "^cause +a kernel trapped", "ftt dump");
}

TEST(cancelled_work_leaves_no_dump)
{
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, 1);

	discard_dumps();
	block(&culprit);
	OK(tt_group_destroy(&culprit.group));
	wait_until_idle(fd);
	CHECK_EQ(shell("ftt dump >/dev/null 2>&1"), 1);
}

TEST(ftt_reset_ends_all_work_and_the_card_serves_again, .needs = NEEDS_MODEL)
{
	struct bystander *bystander = bystander_start(0);
	int fd = open_card();
	struct culprit culprit = new_culprit(fd, 1);
	struct drm_ftt_device_info info = card_info(fd);
	struct drm_ftt_event event;

	commit(&culprit, (struct misdeed_job){ SPIN, .options.flags = DRM_FTT_SUBMIT_EVENT });
	EVENTUALLY(culprit.gate->reached);
	SAYS(0, "accel0: reset", "ftt reset --card 0");
	CHECK_EQ(tt_poll(&culprit.group, culprit.seqno), -EIO);
	OK(tt_read_event(fd, &event, sizeof(event)));
	CHECK_EQ(event.error, EIO);
	CHECK_EQ(bystander_error(bystander), EIO);
	CHECK_EQ(card_info(fd).resets, info.resets + 1);
	CHECK_EQ(card_info(fd).free_cores, info.cores);
	CHECK_EQ(sim_value("stats", "running_tiles"), 0);
	check_serves(0);

	set_parameter("hw_timeout_ms", 200);
	sim("fault reset-fails");
	SAYS(1, "did not come back from its reset", "ftt reset --card 0");
	sim("clear");
	set_parameter("hw_timeout_ms", PATIENT_MS);
	SAYS(0, "accel0: reset", "ftt reset --card 0");
}

/* Leaves this process with no privilege, a node that it may open, and ftt in its scratch. */
static void give_up_privilege(void)
{
	char scratch[] = "/run/tmp/nobody.XXXXXX";
	struct stat node;

	CHECK(mkdtemp(scratch));
	SYS(chown(scratch, NOBODY, NOBODY));
	setenv("TMPDIR", scratch, true);
	/* Others may not be allowed into the directory that holds the build. */
	CHECK_EQ(shell("install \"$(command -v ftt)\" $TMPDIR"), 0);
	save_kernel("exit");
	SYS(stat("/dev/accel/accel0", &node));
	SYS(unshare(CLONE_NEWNS));
	SYS(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	SYS(mount("tmpfs", "/dev/accel", "tmpfs", 0, NULL));
	SYS(mknod("/dev/accel/accel0", S_IFCHR | S_IRUSR | S_IWUSR, node.st_rdev));
	SYS(chown("/dev/accel/accel0", NOBODY, NOBODY));
	become_nobody();
}

TEST(an_unprivileged_user_can_add_but_not_run_or_reset, .needs = NEEDS_RIG)
{
	static const char layout[] = "{'descr': '<f4', 'fortran_order': False, 'shape': (4,), }";
	struct { char magic[8]; u16 length; char header[118]; float values[4]; } array = {
		"\x93NUMPY\1", sizeof(array.header), .values = { 1, -2, 3.5, 40 },
	};
	const float sums[] = { 2, -4, 7, 80 };
	size_t size;
	char *out;

	give_up_privilege();
	memset(array.header, ' ', sizeof(array.header));
	memcpy(array.header, layout, strlen(layout));
	array.header[sizeof(array.header) - 1] = '\n';
	save("a.npy", &array, sizeof(array));
	CHECK_EQ(shell("cd $TMPDIR && ./ftt op add a.npy a.npy -o sum.npy"), 0);
	out = read_file(in_scratch("sum.npy"), &size);
	CHECK_SAME(out + size - sizeof(sums), sums, sizeof(sums));

	SAYS(1, "CAP_SYS_RAWIO.*allow_user_programs", "./ftt run --ncrisc kernel.elf");
	SAYS(1, "CAP_SYS_ADMIN", "./ftt reset --card 0");
}

static void run_as_nobody(void *behind_iommu)
{
	give_up_privilege();
	if (behind_iommu)
		CHECK_EQ(shell("cd $TMPDIR && ./ftt run --ncrisc kernel.elf"), 0);
	else
		SAYS(1, "IOMMU, which this card is not behind", "./ftt run --ncrisc kernel.elf");
}

static void set_translation(const char *group, const char *type)
{
	unbind_card();
	write_file(group, "%s", type);
	OK(bind_card());
}

TEST(allow_user_programs_counts_only_behind_a_translating_iommu, .needs = NEEDS_RIG)
{
	char group[PATH_MAX];
	bool translated = realpath(DEVICE "iommu_group/type", group);

	set_parameter("allow_user_programs", true);
	join(spawn(run_as_nobody, translated ? group : NULL));
	if (!translated)
		return;
	set_translation(group, "identity");
	join(spawn(run_as_nobody, NULL));
	set_translation(group, "DMA");
}
