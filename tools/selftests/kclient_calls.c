// SPDX-License-Identifier: GPL-2.0-only
/* In-kernel clients on a healthy card: the example, the operations, the ring and bad input. */
#include <foundry_tt/dispatch.h>

#include "kclient.h"

static void load_example(int fd, u32 count)
{
	u32 before = card_info(fd).free_cores;
	char line[64];

	context("count=%u", count);
	kernel_log();
	CHECK_EQ(shell("modprobe foundry_tt_example count=%u", count), 0);
	snprintf(line, sizeof(line), ": %u items completed", count);
	CHECK(strstr(kernel_log(), line));
	CHECK_EQ(card_info(fd).free_cores, before - 1);
	CHECK_EQ(shell("rmmod foundry_tt_example"), 0);
	CHECK_EQ(card_info(fd).free_cores, before);
}

TEST(the_example_adds_and_holds_a_core_until_it_is_unloaded)
{
	static const u32 counts[] = { 1, 1023, 1025, 3001 };
	int fd = open_card();

	for (u32 i = 0; i < ARRAY_SIZE(counts); i++)
		load_example(fd, counts[i]);
}

TEST(the_example_adds_while_a_process_multiplies)
{
	static const u32 counts[] = { 3001, 1025, 1023, 1 };
	struct bystander *bystander = bystander_start(0);
	int fd = open_card(), before = bystander->rounds;

	for (u32 i = 0; i < rounds(1, ARRAY_SIZE(counts)); i++)
		load_example(fd, counts[i]);
	CHECK_OP(bystander->rounds, >, before);
	bystander_finish(bystander);
}

TEST(the_example_says_why_it_does_not_load)
{
	kernel_log();
	CHECK_EQ(shell("modprobe foundry_tt_example count=0 2>/dev/null"), 1);
	CHECK(strstr(kernel_log(), "count is 0, expected 1 to"));
	CHECK_EQ(shell("modprobe foundry_tt_example card=63 2>&1 | grep -q 'No such device'"), 0);
	CHECK(strstr(kernel_log(), "cannot get a card"));
}

TEST(a_lone_nop_completes_and_moves_nothing, .needs = NEEDS_MODEL)
{
	struct client_item nop = add_item(KIB);
	int client = new_client(0);

	nop.op = FTT_CALL_NOP;
	sim("stats-reset");
	run_items(client, &nop, 1);
	check_right(&nop);
	CHECK_EQ(sim_value("stats", "host_read_bytes"), 0);
	CHECK_EQ(sim_value("stats", "host_write_bytes"), sizeof(u32));
}

TEST(add_writes_its_output_and_nothing_else, .needs = NEEDS_RIG)
{
	struct client_item items[40] = { add_item(FTT_CALL_MAX_BYTES), add_item(FTT_CALL_MAX_BYTES) };

	for (u32 i = 2; i < ARRAY_SIZE(items); i++)
		items[i] = add_item(random_in(1, 300) * FTT_CALL_INPUT_ALIGN);
	run_items(new_client(0), items, ARRAY_SIZE(items));
	for (u32 i = 0; i < ARRAY_SIZE(items); i++) {
		context("%u bytes", items[i].input_bytes);
		check_right(&items[i]);
	}
}

TEST(crc32c_equals_the_kernels, .needs = NEEDS_RIG)
{
	struct client_item items[60] = {
		crc_item(1, 0), crc_item(1, FTT_CALL_MAX_BYTES), crc_item(5, FTT_CALL_MAX_BYTES),
	};

	for (u32 i = 3; i < ARRAY_SIZE(items); i++) {
		items[i] = crc_item(random_in(1, 3), random_in(1, 40) * FTT_CALL_INPUT_ALIGN);
		items[i].params[1] = i % (FTT_CALL_INPUT_ALIGN + 1);
	}
	run_items(new_client(0), items, ARRAY_SIZE(items));
	for (u32 i = 0; i < ARRAY_SIZE(items); i++) {
		context("%u calls of %u bytes less %u", items[i].calls, items[i].input_bytes,
			items[i].params[1]);
		check_right(&items[i]);
	}
}

TEST(items_wait_in_a_list_while_the_ring_is_full, .needs = NEEDS_RIG)
{
	const u32 count = RING_SLOTS + 200;
	struct client_item *items = mixed_items(count);
	int client = new_client(0);

	sim("pause");
	queue_items(client, items, count);
	EVENTUALLY(state_of(client).calls > RING_SLOTS * 9 / 10);
	usleep(20000);
	CHECK_OP(state_of(client).calls, <=, RING_SLOTS);
	CHECK_EQ(state_of(client).completions, 0);
	sim("resume");
	collect_items(client, items, count);
	for (u32 i = 0; i < count; i++) {
		check_right(&items[i]);
		CHECK_EQ(items[i].prepares, 1);
	}
}

TEST(an_item_that_runs_out_of_slots_is_called_again_first, .needs = NEEDS_RIG)
{
	struct client_item items[] = {
		add_item(16), crc_item(RING_SLOTS + 100, 16), crc_item(2, 16), add_item(16),
	};

	run_items(new_client(0), items, ARRAY_SIZE(items));
	CHECK_OP(items[1].prepares, >=, 2);
	for (u32 i = 0; i < ARRAY_SIZE(items); i++)
		check_right(&items[i]);
}

TEST(a_queued_item_is_not_queued_twice_but_its_completion_may_queue_it, .needs = NEEDS_RIG)
{
	struct client_item items[] = { crc_item(2, 16), crc_item(2, 16) };
	int client = new_client(0);

	items[0].quirk = QUIRK_TWICE;
	items[1].quirk = QUIRK_REQUEUE;
	sim("pause");
	queue_items(client, items, ARRAY_SIZE(items));
	sim("resume");
	SYS(ioctl(client, CLIENT_COLLECT));
	for (u32 i = 0; i < ARRAY_SIZE(items); i++) {
		CHECK_EQ(items[i].accepted, i + 1);
		CHECK_EQ(items[i].completions, i + 1);
		check_right(&items[i]);
	}
}

TEST(a_prepare_that_sleeps_does_not_keep_earlier_calls_from_the_core, .needs = NEEDS_MODEL)
{
	struct client_item item = crc_item(2, 16);
	int client = new_client(0);

	item.quirk = QUIRK_GATED;
	sim("stats-reset");
	queue_items(client, &item, 1);
	EVENTUALLY(sim_value("stats", "host_write_bytes"));
	SYS(ioctl(client, CLIENT_OPEN_GATE));
	collect_items(client, &item, 1);
	check_right(&item);
}

TEST(a_bad_item_fails_and_later_ones_run, .needs = NEEDS_RIG)
{
	enum { ADD = FTT_CALL_ADD, CRC = FTT_CALL_CRC32C, TOO_LONG = FTT_CALL_MAX_BYTES + 16 };
	static const struct {
		const char *name;
		int error;
		struct client_item item;
	} rows[] = {
		{ "an operation that the core lacks", EOPNOTSUPP, { FTT_CALL_OPS - 1, 1, 64, 0, 64 } },
		{ "one that no core can have", EOPNOTSUPP, { FTT_CALL_OPS + ADD, 1, 16, 0, 16 } },
		{ "a misaligned input", EINVAL, { CRC, 1, 16, 8 } },
		{ "an input of an odd length", EINVAL, { CRC, 1, 24 } },
		{ "a long input", E2BIG, { CRC, 1, TOO_LONG } },
		{ "the same in each of many calls", E2BIG, { CRC, 2 * RING_SLOTS, TOO_LONG } },
		{ "a misaligned output", EINVAL, { ADD, 1, 16, 0, 16, 2 } },
		{ "a long output", E2BIG, { ADD, 1, 16, 0, TOO_LONG } },
		{ "an output that add refuses", EINVAL, { ADD, 1, 32, 0, 16 } },
		{ "more padding than input", EINVAL, { CRC, 2, 16, .params = { 0, 17 } } },
		{ "vmalloc() memory", EFAULT, { CRC, 1, 16, .quirk = QUIRK_VMALLOC } },
		{ "no output", EFAULT, { ADD, 1, 16, 0, 16, .quirk = QUIRK_NULL_OUTPUT } },
		{ "prepare's own error", ENOLINK, { CRC, 2, 16, .quirk = QUIRK_GIVES_UP } },
		{ "-EAGAIN without progress", EAGAIN, { CRC, 1, 16, .quirk = QUIRK_STALLS } },
		{ "two slots at a time", EINVAL, { CRC, 1, 16, .quirk = QUIRK_TAKES_TWICE } },
		{ "ready without a slot", EINVAL, { CRC, 1, 16, .quirk = QUIRK_READY_TWICE } },
		{ "a slot that is not made ready", EINVAL, { CRC, 1, 16, .quirk = QUIRK_NEVER_READY } },
		{ "no calls at all", 0, { CRC, 0 } },
	};
	struct client_item items[2 * ARRAY_SIZE(rows)];

	for (u32 i = 0; i < ARRAY_SIZE(rows); i++) {
		items[2 * i] = rows[i].item;
		items[2 * i + 1] = i % 2 ? add_item(64) : crc_item(2, 64);
	}
	run_items(new_client(0), items, ARRAY_SIZE(items));
	for (u32 i = 0; i < ARRAY_SIZE(rows); i++) {
		context("%s", rows[i].name);
		CHECK_EQ(items[2 * i].status, -rows[i].error);
		CHECK_EQ(items[2 * i].output, OUTPUT_UNTOUCHED);
		check_right(&items[2 * i + 1]);
	}
}

TEST(parameters_reach_the_function_and_its_answer_is_distrusted, .needs = NEEDS_RIG)
{
	struct client_item items[] = {
		{ TEST_RETURN, 1, .params = { FTT_CALL_UNANSWERED } },
		{ TEST_RETURN, 1, .params = { -ENOMEM } },
		{ TEST_RETURN, 1, .params = { FTT_CALL_DONE, 0xfedcba98, 0x12345678 } },
	};

	run_items(new_test_client(), items, ARRAY_SIZE(items));
	CHECK_EQ(items[0].status, -EPROTO);
	CHECK_EQ(items[1].status, -EPROTO);
	CHECK_EQ(items[2].status, 0);
	CHECK_EQ(items[2].value, 0xfedcba98 - 0x12345678);
}

TEST(the_next_input_arrives_while_a_function_runs, .needs = NEEDS_RIG)
{
	struct client_item items[6];
	int client = new_test_client();

	for (u32 i = 0; i < ARRAY_SIZE(items); i++)
		items[i] = (struct client_item){ TEST_PEEK, 1, KIB, i * KIB };
	sim("pause");
	queue_items(client, items, ARRAY_SIZE(items));
	EVENTUALLY(state_of(client).calls == ARRAY_SIZE(items));
	/* The doorbell follows. */
	usleep(50000);
	sim("resume");
	collect_items(client, items, ARRAY_SIZE(items));
	for (u32 i = 1; i < ARRAY_SIZE(items); i++)
		CHECK_EQ(items[i - 1].value, items[i].first_word);
}

TEST(overlays_alternate_and_are_fetched_only_when_they_change, .needs = NEEDS_RIG)
{
	static const u32 ops[] = {
		TEST_TRIPLE, TEST_INVERT, TEST_TRIPLE, TEST_INVERT, FTT_CALL_CRC32C, TEST_INVERT,
		TEST_TRIPLE, TEST_TRIPLE, FTT_CALL_ADD, TEST_TRIPLE,
	};
	const u32 table_bytes = TEST_TABLE_WORDS * sizeof(u32), large_fetches = 6;
	struct client_item items[ARRAY_SIZE(ops)];
	int client = new_test_client();

	CHECK_OP(2 * table_bytes, >, FTT_OVERLAY_BYTES);
	for (u32 i = 0; i < ARRAY_SIZE(ops); i++) {
		items[i] = ops[i] == FTT_CALL_ADD ? add_item(16) : crc_item(1, 16);
		items[i].op = ops[i];
		if (ops[i] >= TEST_TRIPLE)
			items[i].params[1] = TEST_TABLE_WORDS - 1 - i;
	}
	if (have(NEEDS_MODEL))
		sim("stats-reset");
	run_items(client, items, ARRAY_SIZE(items));
	for (u32 i = 0; i < ARRAY_SIZE(ops); i++) {
		context("item %u", i);
		if (ops[i] == TEST_TRIPLE)
			CHECK_EQ(items[i].value, 3 * items[i].params[0] + TRIPLE_WORD);
		else if (ops[i] == TEST_INVERT)
			CHECK_EQ(items[i].value, ~items[i].params[0] ^ INVERT_WORD);
		else
			check_right(&items[i]);
	}
	if (have(NEEDS_MODEL))
		CHECK_EQ(sim_value("stats", "host_read_bytes") / table_bytes, large_fetches);
}
