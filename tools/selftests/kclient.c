// SPDX-License-Identifier: GPL-2.0-only
/* Steers the test module, as kclient.h declares. */
#include <fcntl.h>
#include <limits.h>

#include "kclient.h"

#define FIRMWARE_PATH	"/sys/module/firmware_class/parameters/path"

int open_client(void)
{
	if (access(CLIENT_FILE, F_OK))
		CHECK_EQ(shell("modprobe foundry_tt_test"), 0);
	return SYS(open(CLIENT_FILE, O_RDWR | O_CLOEXEC));
}

int try_hold(int client, long card, const char *firmware)
{
	int error;

	if (firmware)
		write_file(FIRMWARE_PATH, "%s", firmware);
	error = ioctl(client, CLIENT_HOLD, card) ? -errno : 0;
	if (firmware)
		write_file(FIRMWARE_PATH, "\n");
	return error;
}

int new_client(int card)
{
	int client = open_client();

	CHECK_EQ(try_hold(client, card, NULL), 0);
	return client;
}

int new_test_client(void)
{
	int client = open_client();
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/build/kernels/tools/selftests/kernels", getenv("FTT_TOP"));
	CHECK_EQ(try_hold(client, 0, path), 0);
	return client;
}

struct client_state state_of(int client)
{
	struct client_state state;

	SYS(ioctl(client, CLIENT_STATE, &state));
	return state;
}

struct client_item add_item(u32 bytes)
{
	return (struct client_item){
		FTT_CALL_ADD, 1, bytes, random_in(0, 999) * FTT_CALL_INPUT_ALIGN,
		bytes, random_in(0, 31) * FTT_CALL_OUTPUT_ALIGN, .params = { random_u64() },
	};
}

struct client_item crc_item(u32 calls, u32 bytes)
{
	return (struct client_item){
		FTT_CALL_CRC32C, calls, bytes, random_in(0, 999) * FTT_CALL_INPUT_ALIGN,
		.params = { random_u64() },
	};
}

struct client_item *mixed_items(u32 count)
{
	struct client_item *items = calloc(count, sizeof(*items));

	for (u32 i = 0; i < count; i++) {
		items[i] = i % 3 ? add_item(32) : crc_item(1, 48);
		if (i % 5 == 4)
			items[i].op = FTT_CALL_NOP;
		if (i % 64 == 1)
			items[i].quirk = QUIRK_SOFTIRQ;
	}
	return items;
}

void queue_items(int client, struct client_item *items, u32 count)
{
	struct client_batch batch = { (uintptr_t)items, count };

	SYS(ioctl(client, CLIENT_QUEUE, &batch));
}

void collect_items(int client, struct client_item *items, u32 count)
{
	SYS(ioctl(client, CLIENT_COLLECT));
	CHECK_EQ(state_of(client).broken_promises, 0);
	for (u32 i = 0; i < count; i++) {
		CHECK_EQ(items[i].accepted, 1);
		CHECK_EQ(items[i].completions, 1);
		CHECK_EQ(items[i].turn, i);
	}
}

void run_items(int client, struct client_item *items, u32 count)
{
	queue_items(client, items, count);
	collect_items(client, items, count);
}

void check_right(const struct client_item *item)
{
	CHECK_EQ(item->status, 0);
	CHECK_EQ(item->value, item->op == FTT_CALL_CRC32C ? item->crc : 0);
	CHECK_EQ(item->output, item->op == FTT_CALL_ADD ? OUTPUT_SUMS : OUTPUT_UNTOUCHED);
}

void check_works(int client)
{
	struct client_item *items = mixed_items(10);

	run_items(client, items, 10);
	for (u32 i = 0; i < 10; i++)
		check_right(&items[i]);
}
