// SPDX-License-Identifier: GPL-2.0-only
/* In-kernel clients whose function hangs or overflows, or whose core or card goes. */
#include "kclient.h"

/* A full ring, an item that has run out of slots, and more in the list. */
#define BACKLOG		(RING_SLOTS + 20)
#define HANG_MS		300

/* Queues them behind one that is given, with the chip's clock stopped. */
static struct client_item *queue_backlog(int client, int card, struct client_item first)
{
	struct client_item *items = mixed_items(BACKLOG);
	char reply[64];

	items[0] = first;
	items[RING_SLOTS / 2] = crc_item(RING_SLOTS, 16);
	CHECK(!simctl(card, reply, sizeof(reply), "pause"));
	queue_items(client, items, BACKLOG);
	EVENTUALLY(state_of(client).calls == RING_SLOTS || state_of(client).completions);
	return items;
}

static void check_all_failed(int client, struct client_item *items, u32 count, int error)
{
	collect_items(client, items, count);
	for (u32 i = 0; i < count; i++) {
		context("item %u", i);
		CHECK_EQ(items[i].status, -error);
	}
}

static void check_gone(int client)
{
	struct client_item *items = mixed_items(3);

	queue_items(client, items, 3);
	check_all_failed(client, items, 3, ENODEV);
}

TEST(a_hung_function_fails_every_outstanding_item_and_new_ones_work, .needs = NEEDS_RIG)
{
	struct bystander *bystander = bystander_start(0);
	struct client_item *items = mixed_items(BACKLOG);
	int client = new_test_client();

	discard_dumps();
	set_parameter("stop_timeout_ms", 20);
	items[0] = (struct client_item){ TEST_HANG, 1, .timeout_ms = HANG_MS, .quirk = QUIRK_GATED };
	items[RING_SLOTS / 2] = crc_item(RING_SLOTS, 16);
	queue_items(client, items, BACKLOG);
	SYS(ioctl(client, CLIENT_OPEN_GATE));
	check_all_failed(client, items, BACKLOG, ETIMEDOUT);
	CHECK_EQ(items[BACKLOG - 1].prepares, 0);
	check_works(client);
	CHECK_EQ(shell("ftt dump | grep -q 'op %u,'", TEST_HANG), 0);
	discard_dumps();
	bystander_finish(bystander);
}

TEST(a_stack_overflow_is_reported_and_new_items_work, .needs = NEEDS_RIG)
{
	static const struct client_item overflows[] = {
		{ TEST_RECURSE, 1, .params = { 64 * KIB }, .quirk = QUIRK_GATED },
		{ TEST_OVERREACH, 1, .params = { 16 }, .quirk = QUIRK_GATED },
	};
	int client = new_test_client();

	for (u32 i = 0; i < ARRAY_SIZE(overflows); i++) {
		struct client_item items[] = {
			{ TEST_RECURSE, 1, .params = { 7 * KIB } }, overflows[i], add_item(16),
		};

		context("overflow %u", i);
		discard_dumps();
		queue_items(client, items, ARRAY_SIZE(items));
		SYS(ioctl(client, CLIENT_OPEN_GATE));
		collect_items(client, items, ARRAY_SIZE(items));
		CHECK_EQ(items[0].status, 0);
		CHECK_EQ(items[1].status, -EREMOTEIO);
		CHECK_EQ(items[2].status, -EREMOTEIO);
		CHECK_EQ(shell("ftt dump | grep -q '^cause.*stack'"), 0);
		check_works(client);
	}
	discard_dumps();
}

TEST(a_chip_reset_fails_every_outstanding_item_and_new_ones_work, .needs = NEEDS_RIG)
{
	int client = new_client(0);
	struct client_item *items = queue_backlog(client, 0, add_item(16));
	struct client_item *later = mixed_items(3);
	int other = new_client(0);

	OK(tt_reset(open_card()));
	queue_items(other, later, 3);
	sim("resume");
	check_all_failed(client, items, BACKLOG, EIO);
	collect_items(other, later, 3);
	for (u32 i = 0; i < 3; i++)
		check_right(&later[i]);
	check_works(client);
}

TEST(an_idle_client_has_a_core_again_after_a_reset, .needs = NEEDS_RIG)
{
	int client = new_client(0), fd;

	check_works(client);
	OK(tt_reset(open_card()));
	fd = open_card();
	EVENTUALLY(card_info(fd).free_cores == card_info(fd).cores - 1);
	check_works(client);
}

/* Otherwise its last call would go on from a value that was lost with the core. */
TEST(a_reset_between_two_calls_fails_their_item, .needs = NEEDS_MODEL)
{
	struct client_item item = crc_item(2, 16);
	int client = new_client(0);

	item.quirk = QUIRK_GATED;
	sim("stats-reset");
	queue_items(client, &item, 1);
	EVENTUALLY(sim_value("stats", "host_write_bytes") > 8);
	OK(tt_reset(open_card()));
	SYS(ioctl(client, CLIENT_OPEN_GATE));
	check_all_failed(client, &item, 1, EIO);
	check_works(client);
}

TEST(unbinding_fails_every_item_and_a_client_is_told_when_the_card_is_back, .needs = NEEDS_RIG)
{
	int client = new_test_client(), early = open_client();
	struct client_item *items = queue_backlog(client, 0, (struct client_item){ TEST_HANG, 1 });

	SYS(ioctl(early, CLIENT_WATCH));
	set_parameter("stop_timeout_ms", 20);
	sim("resume");
	unbind_card();
	check_all_failed(client, items, BACKLOG, ENODEV);
	check_gone(client);
	CHECK_EQ(state_of(early).removed, 1);
	CHECK_EQ(try_hold(early, 0, NULL), -ENODEV);
	SYS(close(client));

	OK(bind_card());
	CHECK_EQ(state_of(early).added, 1);
	check_works(early);
}

TEST(unbinding_does_not_wait_for_a_prepare_that_sleeps, .needs = NEEDS_RIG)
{
	struct client_item items[] = { crc_item(2, 16), add_item(16) };
	int client = new_client(0);

	items[0].quirk = QUIRK_GATED;
	queue_items(client, items, ARRAY_SIZE(items));
	EVENTUALLY(state_of(client).gated);
	unbind_card();
	SYS(ioctl(client, CLIENT_OPEN_GATE));
	check_all_failed(client, items, ARRAY_SIZE(items), ENODEV);
	SYS(close(client));
	OK(bind_card());
}

/* It loses the third card for good. */
TEST(unplugging_fails_every_item, .needs = NEEDS_OWN_GUEST)
{
	int elsewhere = new_client(0), client = new_client(2);
	struct client_item *items = queue_backlog(client, 2, add_item(16));
	char reply[64];

	CHECK(!simctl(2, reply, sizeof(reply), "unplug 10"));
	check_all_failed(client, items, BACKLOG, ENODEV);
	check_gone(client);
	check_works(elsewhere);
}

TEST(clients_share_one_core_of_the_pool, .needs = NEEDS_RIG)
{
	int fd = open_card(), first = new_client(0), second = open_client();
	u32 cores = card_info(fd).cores;
	struct tt_group all;

	CHECK_EQ(try_hold(second, ANY_CARD, NULL), 0);
	CHECK_EQ(card_info(fd).free_cores, cores - 1);
	CHECK_EQ(tt_group_create(fd, &all, cores, 0, 0), -EBUSY);
	SYS(close(first));
	check_works(second);
	SYS(close(second));
	CHECK_EQ(card_info(fd).free_cores, cores);
}

struct rival {
	_Atomic int asks, has, may_end;
};

static void take_every_core(void *arg)
{
	struct rival *rival = arg;
	int fd = open_card();
	u32 cores = card_info(fd).cores;
	struct tt_group all;

	rival->asks = true;
	OK(tt_group_create(fd, &all, cores, 0, DRM_FTT_GROUP_WAIT));
	rival->has = true;
	EVENTUALLY(rival->may_end);
}

TEST(without_a_free_core_items_fail_until_there_is_one, .needs = NEEDS_MODEL)
{
	struct client_item item = { TEST_RECURSE, 1, .params = { 64 * KIB } };
	struct rival *rival = shared_memory(sizeof(*rival));
	int client = new_test_client();
	pid_t child = spawn(take_every_core, rival);

	await_sleep(child, &rival->asks);
	run_items(client, &item, 1);
	EVENTUALLY(rival->has);
	item = add_item(16);
	run_items(client, &item, 1);
	CHECK_EQ(item.status, -EBUSY);
	rival->may_end = true;
	join(child);
	EVENTUALLY(card_info(open_card()).free_cores);
	check_works(client);
	discard_dumps();
}

TEST(a_card_without_a_free_core_is_refused, .needs = NEEDS_MODEL)
{
	int fd = open_card(), client = open_client();
	struct tt_group all = new_group(fd, card_info(fd).cores, 0);

	CHECK_EQ(try_hold(client, 0, NULL), -EBUSY);
	OK(tt_group_destroy(&all));
	CHECK_EQ(try_hold(client, 0, NULL), 0);
	check_works(client);
}

TEST(a_bad_image_is_refused_with_its_reason, .needs = NEEDS_RIG)
{
	static const struct {
		const char *command, *says;
	} rows[] = {
		{ "head -c 20 $good >calls.elf", "calls.elf: " },
		{ "head -c 12292 $good >big; $copy --update-section .overlay1=big $good calls.elf",
		  ".overlay1 has 12292 bytes; the limit is 12288" },
	};
	int client = open_client();

	for (u32 i = 0; i < ARRAY_SIZE(rows); i++) {
		context("%s", rows[i].command);
		CHECK_EQ(shell("good=/lib/firmware/foundry_tt/calls.elf copy=riscv64-unknown-elf-objcopy;"
			       "mkdir -p $TMPDIR/foundry_tt; cd $TMPDIR/foundry_tt; %s",
			       rows[i].command), 0);
		kernel_log();
		CHECK_EQ(try_hold(client, 0, getenv("TMPDIR")), -EINVAL);
		CHECK(strstr(kernel_log(), rows[i].says));
	}
	CHECK_EQ(try_hold(client, 0, NULL), 0);
}
