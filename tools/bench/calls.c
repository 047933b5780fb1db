// SPDX-License-Identifier: GPL-2.0-only
/* In-kernel clients: what a full ring costs in MMIO, and how long the core waits. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <foundry_tt/l1.h>

#include "../selftests/client/client.h"
#include "bench.h"

#define REFILLS		1024
#define LARGE_ITEMS	64
#define DOORBELL_BYTES	4

static int client;

static void tell(unsigned long command, void *arg)
{
	if (ioctl(client, command, arg))
		err(1, "%s", CLIENT_FILE);
}

/* Queues CRCs of one call each with the chip's clock stopped, until the ring takes no more. */
static struct client_item *preload(uint32_t count)
{
	struct client_item *items = calloc(count, sizeof(*items));
	struct client_state state = {};

	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct client_item){
			.op = FTT_CALL_CRC32C, .calls = 1, .input_bytes = FTT_CALL_MAX_BYTES,
		};
	ask("pause");
	tell(CLIENT_QUEUE, &(struct client_batch){ (uintptr_t)items, count });
	while (state.calls < count && state.calls < FTT_RING_SLOTS) {
		usleep(100000);
		tell(CLIENT_STATE, &state);
	}
	usleep(100000);
	return items;
}

static void finish(struct client_item *items, uint32_t count)
{
	ask("resume");
	tell(CLIENT_COLLECT, NULL);
	for (uint32_t i = 0; i < count; i++)
		if (items[i].status || items[i].value != items[i].crc)
			errx(1, "item %u has status %d, or the wrong CRC", i, items[i].status);
	free(items);
}

/* Writes count from when the ring is full. All that are not slots are doorbells. */
static void full_ring(void)
{
	struct reply empty = ask("mmio");
	struct client_item *items = preload(FTT_RING_SLOTS + REFILLS);
	struct reply before = ask("mmio"), after;
	double bytes;

	finish(items, FTT_RING_SLOTS + REFILLS);
	after = ask("mmio");
	bytes = value(&after, "write_bytes") - value(&before, "write_bytes");
	if (bytes <= REFILLS * FTT_SLOT_BYTES)
		errx(1, "%g bytes are too few for the slots", bytes);
	figure("In-kernel items per doorbell, with a full ring",
	       REFILLS / ((bytes - REFILLS * FTT_SLOT_BYTES) / DOORBELL_BYTES), "", ">=", 16,
	       "counted", "");
	figure("MMIO reads for 2,048 in-kernel items",
	       value(&after, "reads") - value(&empty, "reads"), "", "<=", 0, "counted", "");
}

/* The model counts every wait, so those for the overlay and for acknowledgements are in it. */
static void waiting(void)
{
	struct client_item *items = preload(LARGE_ITEMS);
	struct reply stats;

	ask("stats-reset");
	finish(items, LARGE_ITEMS);
	stats = ask("stats");
	figure("A core's time spent waiting, on 16 KiB CRC32C items",
	       100 * value(&stats, "brisc_wait") / value(&stats, "clocks"), "%", "<=", 10, "modelled",
	       "");
}

void bench_calls(void)
{
	client = open(CLIENT_FILE, O_RDWR);
	if (client < 0)
		err(1, "%s", CLIENT_FILE);
	tell(CLIENT_HOLD, NULL);
	waiting();
	full_ring();
}
