// SPDX-License-Identifier: GPL-2.0-only
/* No client takes more of the host's memory than host_limit_mb or its user's RLIMIT_MEMLOCK. */
#include <sys/resource.h>

#include "share.h"

#define LIMIT_MB	4
#define LIMIT		(LIMIT_MB * MIB)
#define ROOMY_LIMIT_MB	64
#define CHUNK		(256 * KIB)
#define LIST_OPS	512
#define LOCKABLE	(16 * PAGE)
#define SOMEBODY	1000

/* What a hog needs before it can begin. */
static struct {
	int fd;
	struct culprit culprit;
	struct tt_buffer dram;
	struct tt_arena arena;
	struct drm_ftt_image image;
	struct drm_ftt_op ops[LIST_OPS];
} hog;

static void prepare_hog(void)
{
	hog.fd = open_card();
	hog.culprit = new_culprit(hog.fd, 1);
	hog.dram = new_buffer(hog.fd, BACKGROUND_BYTES / 2, DRM_FTT_PLACE_DRAM, 0);
	hog.image = read_image("large", DRM_FTT_BRISC);
	OK(tt_arena_create(hog.fd, &hog.arena, &hog.dram));
	for (u32 i = 0; i < LIST_OPS; i++)
		hog.ops[i] = tt_op_fill(tt_at(&hog.dram, 0), i, 1);
	/* Jobs queue behind this one, which unlike a gate costs the model no time. */
	commit(&hog.culprit, (struct misdeed_job){ AWAIT_CB, .options.timeout_ms = 10 * PATIENT_MS });
}

/* Each of these takes some more of the host's memory, and gives zero or a negative errno. */
static int take_host_buffer(void)
{
	struct drm_ftt_bo_create args = { .size = CHUNK, .placement = DRM_FTT_PLACE_HOST };

	return tt_ioctl(hog.fd, DRM_IOCTL_FTT_BO_CREATE, &args);
}

static int take_mapping(void)
{
	int fd = open_card();
	struct tt_buffer host;
	int err = tt_buffer_create(fd, &host, CHUNK, DRM_FTT_PLACE_HOST, 0);

	SYS(close(fd));
	return err;
}

static int take_list(void)
{
	u32 list;

	return tt_list_create(&hog.culprit.group, TT_ARRAY(hog.ops, LIST_OPS), &list);
}

static int take_small_list(void)
{
	u32 list;

	return tt_list_create(&hog.culprit.group, TT_ARRAY(hog.ops, 1), &list);
}

static int take_job(void)
{
	uint64_t seqno;

	return tt_submit_ops(&hog.culprit.group, TT_ARRAY(hog.ops, LIST_OPS), NULL, &seqno);
}

static int take_program(void)
{
	u32 program;

	return tt_program_create(hog.fd, TT_ARRAY(&hog.image, 1), &program);
}

static int take_dram_buffer(void)
{
	struct tt_buffer dram;

	return tt_buffer_create(hog.fd, &dram, 1, DRM_FTT_PLACE_INTERLEAVED, 0);
}

static int take_pin(void)
{
	struct tt_buffer pin;

	return tt_buffer_pin(hog.fd, &pin, hog.ops, sizeof(hog.ops));
}

static int take_arena(void)
{
	struct tt_arena arena;

	return tt_arena_create(hog.fd, &arena, &hog.dram);
}

static int take_block(void)
{
	uint64_t offset;

	return tt_arena_alloc(hog.fd, &hog.arena, 1, 0, &offset);
}

static const struct way {
	const char *name;
	int (*take)(void);
	u32 least_bytes;	/* that one call takes */
} ways[] = {
	{ "host buffers", take_host_buffer, CHUNK },
	{ "mappings of closed files", take_mapping, CHUNK },
	{ "lists", take_list, 64 * LIST_OPS },
	{ "small lists", take_small_list, 256 },
	{ "queued jobs", take_job, 64 * LIST_OPS },
	{ "programs", take_program, 8 * KIB },
	{ "the records of DRAM buffers", take_dram_buffer, 512 },
	{ "pins", take_pin, sizeof(hog.ops) },
	{ "arenas", take_arena, 32 },
	{ "arenas' blocks", take_block, 16 },
};

static void take_until_refused(const struct way *way, u64 room)
{
	u64 calls = 0;
	int err;

	while (!(err = way->take()))
		CHECK_OP(++calls * way->least_bytes, <=, room);
	REFUSED(err, ENOMEM, "host_limit_mb");
	CHECK_OP(calls, >, 0);
}

static void be_a_hog(void *arg)
{
	const struct way *way = arg;
	struct tt_buffer buffer;
	/* Where each call takes little, most of the limit is used up beforehand. */
	u64 room = way->least_bytes < KIB ? 3 * CHUNK : LIMIT;

	prepare_hog();
	if (room < LIMIT)
		new_buffer(hog.fd, LIMIT - room, DRM_FTT_PLACE_HOST, 0);
	take_until_refused(way, room);
	CHECK_OP(usage_of_all().host, <=, LIMIT);
	/* The limit is the whole machine's. */
	REFUSED(tt_buffer_create(open_card(), &buffer, LIMIT / 2, DRM_FTT_PLACE_HOST, 0), ENOMEM,
		"host_limit_mb");
}

/* Most of the limit can be had. */
static bool has_room(int fd)
{
	struct tt_buffer buffer;

	return !tt_buffer_create(fd, &buffer, LIMIT - 2 * CHUNK, DRM_FTT_PLACE_HOST, 0) &&
	       !tt_buffer_close(fd, &buffer);
}

TEST(every_way_to_take_host_memory_meets_the_limit_and_gives_it_back)
{
	int fd = open_card();

	set_parameter("host_limit_mb", LIMIT_MB);
	for (u32 i = 0; i < ARRAY_SIZE(ways); i++) {
		context("%s", ways[i].name);
		join(spawn(be_a_hog, (void *)&ways[i]));
		wait_until_idle(fd);
		EVENTUALLY(has_room(fd));
	}
}

TEST(a_hog_at_the_limit_leaves_room_for_others_to_work)
{
	struct bystander *bystander = bystander_start(0);

	set_parameter("host_limit_mb", ROOMY_LIMIT_MB);
	prepare_hog();
	take_until_refused(&(struct way){ "", take_host_buffer, CHUNK }, ROOMY_LIMIT_MB * MIB);
	while (!take_small_list())
		;
	check_serves(0);
	bystander_finish(bystander);
}

TEST(a_lower_limit_destroys_nothing)
{
	struct tt_group group = new_group(open_card(), 1, 0);
	struct tt_buffer host = new_buffer(group.fd, 2 * LIMIT, DRM_FTT_PLACE_HOST, 0), more;
	u32 list = new_list(&group, tt_op_fill(tt_at(&host, 0), REPEATED('x'), PAGE));
	uint64_t seqno;

	set_parameter("host_limit_mb", LIMIT_MB);
	REFUSED(tt_buffer_create(group.fd, &more, 1, DRM_FTT_PLACE_HOST, 0), ENOMEM, "host_limit_mb");
	set_parameter("host_limit_mb", 4 * LIMIT_MB);
	OK(tt_submit(&group, list, NULL, &seqno));
	OK(await_job(&group, seqno));
	CHECK_FILLED(host.data, 'x', PAGE);
}

static u64 ram_bytes(void)
{
	return figure_in("/proc/meminfo", "MemTotal:") * KIB;
}

TEST(the_default_limit_is_half_of_ram, .needs = NEEDS_RIG)
{
	struct tt_buffer host;

	REFUSED(tt_buffer_create(open_card(), &host, ram_bytes() / 2 + MIB, DRM_FTT_PLACE_HOST, 0),
		ENOMEM, "host_limit_mb");
}

static void hog_as_nobody(void *arg)
{
	long long available = figure_in("/proc/meminfo", "MemAvailable:"), taken;

	prepare_hog();
	become_nobody();
	take_until_refused(arg, ram_bytes() / 2);
	taken = (available - figure_in("/proc/meminfo", "MemAvailable:")) * KIB;
	note("%s took %lld of %llu MiB", ((const struct way *)arg)->name, taken / (s64)MIB,
	     ram_bytes() / MIB);
	CHECK_OP(taken, >, ram_bytes() / 3);
	CHECK_OP(taken, <, ram_bytes() * 2 / 3);
}

TEST(a_hog_is_refused_before_anyone_is_killed, .needs = NEEDS_RIG | NEEDS_LONG)
{
	struct bystander *bystander = bystander_start(0);

	kernel_log();
	for (u32 i = 0; i < ARRAY_SIZE(ways); i++) {
		if (ways[i].take != take_host_buffer && ways[i].take != take_list)
			continue;
		context("%s", ways[i].name);
		join(spawn(hog_as_nobody, (void *)&ways[i]));
		EVENTUALLY(usage_of_all().host < LIMIT);
	}
	CHECK(!strstr(kernel_log(), "Killed process"));
	bystander_finish(bystander);
}

/* A process of its own that pins some pages and exits. */
struct pinner {
	int fd;
	uid_t user;
	u64 bytes;
	int error;
	struct tt_buffer buffer;
};

static void pin_and_exit(void *arg)
{
	struct pinner *self = arg;

	SYS(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ LOCKABLE, LOCKABLE }));
	SYS(setuid(self->user));
	self->error = -tt_buffer_pin(self->fd, &self->buffer, shared_memory(self->bytes),
				     self->bytes);
	if (self->error)
		REFUSED(-self->error, ENOMEM, "RLIMIT_MEMLOCK");
}

static struct pinner *pin_as(uid_t user, int fd, u64 bytes)
{
	struct pinner *pinner = shared_memory(sizeof(*pinner));

	*pinner = (struct pinner){ fd, user, bytes };
	join(spawn(pin_and_exit, pinner));
	return pinner;
}

TEST(pins_are_charged_to_the_user_whichever_process_or_file_made_them)
{
	int fd = open_card(), other = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	struct pinner *first = pin_as(NOBODY, fd, LOCKABLE / 2);
	u32 list;

	CHECK_EQ(first->error, 0);
	CHECK_EQ(pin_as(NOBODY, other, LOCKABLE / 2)->error, 0);
	CHECK_EQ(pin_as(NOBODY, fd, 1)->error, ENOMEM);
	CHECK_EQ(pin_as(NOBODY, open_card(), 1)->error, ENOMEM);
	CHECK_EQ(pin_as(SOMEBODY, fd, LOCKABLE)->error, 0);
	CHECK_EQ(pin_as(0, fd, 2 * LOCKABLE)->error, 0);

	/* The charge goes with the pages, and back to the user who pinned, whoever frees them. */
	list = new_list(&group, tt_op_fill(tt_at(&first->buffer, 0), 0, 1));
	OK(tt_buffer_close(fd, &first->buffer));
	CHECK_EQ(pin_as(NOBODY, fd, 1)->error, ENOMEM);
	OK(tt_destroy(fd, list));
	CHECK_EQ(pin_as(NOBODY, fd, LOCKABLE / 2 + 1)->error, ENOMEM);
	SYS(close(other));
	CHECK_EQ(pin_as(NOBODY, fd, LOCKABLE)->error, 0);
	CHECK_EQ(pin_as(SOMEBODY, fd, 1)->error, ENOMEM);
}
