// SPDX-License-Identifier: GPL-2.0-only
/* The card goes while clients use it: unbound or unplugged, in mid-job or in mid-reset. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "fault.h"

#define BYTES		(16 * KIB)
#define SLOW_RESET_MS	300
#define DISCARDERS	4
#define TABLES		512
#define TABLE_SPAN	(2 * MIB)

/* A client with one of everything, and a job running that uses it. */
struct stranded {
	int card;
	struct bystander *bystander;
	struct culprit culprit;
	struct tt_buffer host;
	long long pinned;
	bool was_reset;
};

static struct stranded get_busy(int card)
{
	struct stranded self = { card, bystander_start(card), .pinned = pinned_pages() };
	int fd = OK(tt_open(card, 0));
	struct tt_buffer dram = new_buffer(fd, BYTES, DRM_FTT_PLACE_DRAM, 0), user;
	struct tt_options options = { .flags = DRM_FTT_SUBMIT_EVENT };
	static u8 own[BYTES];

	self.culprit = new_culprit(fd, 2);
	self.host = new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	memset(self.host.data, 'h', BYTES);
	OK(tt_buffer_pin(fd, &user, own, BYTES));
	block(&self.culprit);
	submit_op(&self.culprit.group, tt_op_copy(tt_at(&user, 0), tt_at(&dram, 0), BYTES), &options);
	return self;
}

static void check_stranded(struct stranded *self)
{
	struct tt_group *group = &self->culprit.group, another;
	struct drm_ftt_device_info info;
	struct drm_ftt_event event;
	struct tt_buffer buffer;
	int fd = group->fd, error = bystander_error(self->bystander);

	OK(tt_read_event(fd, &event, sizeof(event)));
	/* A submit that meets the reset does not wait to see how that ends. */
	CHECK(error == ENODEV || (error == EIO && self->was_reset));
	CHECK_EQ(event.error, ENODEV);
	CHECK_EQ(tt_poll(group, self->culprit.seqno), -ENODEV);
	EVENTUALLY(tt_open(self->card, 0) == -ENOENT);

	CHECK_EQ(outcome(&self->culprit), -ENODEV);
	CHECK_EQ(EXECUTE(group, tt_op_nop()), -ENODEV);
	CHECK_EQ(tt_group_create(fd, &another, 1, 0, DRM_FTT_GROUP_WAIT), -ENODEV);
	CHECK_EQ(tt_buffer_create(fd, &buffer, BYTES, DRM_FTT_PLACE_HOST, 0), -ENODEV);
	CHECK_EQ(tt_query(fd, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)), -ENODEV);
	CHECK_EQ(tt_reset(fd), -ENODEV);
	CHECK_FILLED(self->host.data, 'h', BYTES);
}

/* Mappings outlast even the file, and the last of them takes everything with it. */
static void let_go(struct stranded *self)
{
	SYS(close(self->culprit.group.fd));
	memset(self->host.data, 'i', BYTES);
	CHECK_FILLED(self->host.data, 'i', BYTES);
	CHECK(self->culprit.group.status->error);
	SYS(munmap(self->host.data, BYTES));
	SYS(munmap(self->culprit.page.data, sizeof(struct gate)));
	SYS(munmap((void *)self->culprit.group.status, sizeof(struct drm_ftt_status)));
	EVENTUALLY(pinned_pages() == self->pinned);
}

static void reset_in_vain(void *card)
{
	CHECK_EQ(tt_reset(OK(tt_open(*(int *)card, 0))), -ENODEV);
}

/* A command for any card. */
static long long tell(int card, const char *command, unsigned int number)
{
	char reply[64];

	CHECK(!simctl(card, reply, sizeof(reply), number ? "%s %u" : "%s", command, number));
	return simctl_value(reply, "count");
}

/* Returns once the link is down, which it stays until the fault is cleared. */
static pid_t begin_reset(struct stranded *self, unsigned int timeout_ms)
{
	long long resets = tell(self->card, "resets", 0);
	pid_t child;

	set_parameter("hw_timeout_ms", timeout_ms);
	tell(self->card, "fault reset-slow", PATIENT_MS);
	self->was_reset = true;
	child = spawn(reset_in_vain, &self->card);
	EVENTUALLY(tell(self->card, "resets", 0) > resets);
	return child;
}

TEST(unbinding_mid_job_gives_enodev_and_the_card_binds_again, .needs = NEEDS_RIG)
{
	struct stranded client = get_busy(0);
	int spare = have(NEEDS_TWO_CARDS) + 1;

	unbind_card();
	if (have(NEEDS_MODEL))
		CHECK_EQ(sim_value("stats", "running_tiles"), 0);
	check_stranded(&client);

	/* The open file keeps its node's number, so the card gets the next. */
	OK(bind_card());
	check_serves(spare);
	CHECK_EQ(outcome(&client.culprit), -ENODEV);
	let_go(&client);
	check_serves(spare);
	unbind_card();
	OK(bind_card());
	check_serves(0);
}

struct discarders {
	atomic_int ready, stop;
};

/* Has so many page tables that it is mostly walking them when it is preempted. */
static void discard_pages(void *shared)
{
	int fd = OK(tt_open(0, 0));
	struct tt_buffer host = new_buffer(fd, BYTES, DRM_FTT_PLACE_HOST, 0);
	u8 *sparse = mmap(NULL, TABLES * TABLE_SPAN, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct discarders *all = shared;

	CHECK(sparse != MAP_FAILED);
	for (size_t table = 0; table < TABLES; table++)
		CHECK_EQ(sparse[table * TABLE_SPAN], 0);
	memset(host.data, 'h', BYTES);
	all->ready++;
	while (!all->stop)
		SYS(madvise(sparse, TABLES * TABLE_SPAN, MADV_DONTNEED));
	CHECK_FILLED(host.data, 'h', BYTES);
}

/* Removal empties their mappings of the card while they are flushing others. */
TEST(unbinding_keeps_the_data_of_clients_that_are_discarding_memory, .needs = NEEDS_RIG)
{
	struct discarders *all = shared_memory(sizeof(*all));
	pid_t children[DISCARDERS];

	for (int i = 0; i < DISCARDERS; i++)
		children[i] = spawn(discard_pages, all);
	EVENTUALLY(all->ready == DISCARDERS);
	unbind_card();
	all->stop = 1;
	for (int i = 0; i < DISCARDERS; i++)
		join(children[i]);
	OK(bind_card());
	check_serves(0);
}

static void end_reset_during_unbind(void *unused)
{
	char path[64];

	/* It shows as a sleep that no signal can end. */
	snprintf(path, sizeof(path), "/proc/%d/stat", getppid());
	EVENTUALLY(strstr(read_file(path, NULL), ") D"));
	usleep(SLOW_RESET_MS * 1000);
	sim("clear");
}

TEST(unbinding_mid_reset_gives_enodev_and_the_card_binds_again, .needs = NEEDS_MODEL)
{
	struct stranded client = get_busy(0);
	pid_t resetter = begin_reset(&client, PATIENT_MS);
	pid_t ender = spawn(end_reset_during_unbind, NULL);

	unbind_card();
	join(ender);
	join(resetter);
	check_stranded(&client);
	let_go(&client);
	OK(bind_card());
	check_serves(0);
}

/* These two share a guest, in this order: each loses a card for good. */
TEST(unplugging_mid_job_gives_enodev, .needs = NEEDS_OWN_GUEST | NEEDS_TWO_CARDS)
{
	struct bystander *elsewhere = bystander_start(0);
	struct stranded client = get_busy(1);

	tell(1, "unplug", 10);
	check_stranded(&client);
	let_go(&client);
	bystander_finish(elsewhere);
}

TEST(unplugging_mid_reset_gives_enodev, .needs = NEEDS_OWN_GUEST | NEEDS_MODEL)
{
	struct stranded client = get_busy(0);
	/* The rig does not mark the device as disconnected, so the reset waits this out. */
	pid_t resetter = begin_reset(&client, 3 * SHORT_HW_TIMEOUT_MS);

	tell(0, "unplug", 10);
	join(resetter);
	check_stranded(&client);
	let_go(&client);
}
