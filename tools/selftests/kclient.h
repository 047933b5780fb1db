/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of in-kernel clients share; kclient.c has it. */
#ifndef FTT_SELFTEST_KCLIENT_H
#define FTT_SELFTEST_KCLIENT_H

#include <sys/ioctl.h>

#include "fault.h"

#include "client/client.h"
#include "kernels/calls/ops.h"

#define RING_SLOTS	DRM_FTT_QUEUE_JOBS
#define ANY_CARD	(-1L)

/* Loads the test module, and opens a client that holds no card. */
int open_client(void);
/* Gives zero or a negative errno. The core runs the calls.elf under @firmware, if not NULL. */
int try_hold(int client, long card, const char *firmware);
/* A client of a card; and one of card 0 whose core also has the operations of ops.h. */
int new_client(int card);
int new_test_client(void);
struct client_state state_of(int client);

struct client_item add_item(u32 bytes);
struct client_item crc_item(u32 calls, u32 bytes);
/* From malloc(): adds, CRCs and NOPs of one call each, some queued from softirq context. */
struct client_item *mixed_items(u32 count);
void queue_items(int client, struct client_item *items, u32 count);
/* Waits for them. Each has completed once, in order, and in the one thread. */
void collect_items(int client, struct client_item *items, u32 count);
void run_items(int client, struct client_item *items, u32 count);
/* An item of a built-in operation succeeded, with the right result. */
void check_right(const struct client_item *item);
/* Some new items do. */
void check_works(int client);

#endif
