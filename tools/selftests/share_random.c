// SPDX-License-Identifier: GPL-2.0-only
/* Steps clients that make random calls, limits, evicts and resets them, and audits the accounts. */
#include <sys/socket.h>

#include "admin.h"
#include "random.h"

#define MAX_CLIENTS	(2 * MAX_USERS)
/* Some step in this many ends with a chip reset. */
#define RESET_STEPS	250
#define EVICT_STEPS	100
#define SQUEEZE_STEPS	50

enum order { CALL, GRAB, LET_GO, SURVIVE_EVICTION, SURVIVE_RESET, FINISH };

static void (*const deeds[])(void) = {
	[CALL] = client_call,
	[GRAB] = client_grab,
	[LET_GO] = client_let_go,
	[SURVIVE_EVICTION] = client_survive_eviction,
	[SURVIVE_RESET] = client_survive_reset,
	[FINISH] = client_finish,
};

/* A client forks and exits, so it is known by a socket, which closes when a check fails. */
struct seat {
	u32 number;
	int sockets[2];
};

static void obey(void *arg)
{
	const struct seat *seat = arg;
	char order, name[16];

	snprintf(name, sizeof(name), "client %u", seat->number);
	seed_random(name);
	act_as(FIRST_USER + seat->number / 2);
	client_open();
	do {
		CHECK_EQ(read(seat->sockets[1], &order, 1), 1);
		deeds[(u8)order]();
		if (order != FINISH)
			client_check_account();
		SYS(write(seat->sockets[1], &order, 1));
	} while (order != FINISH);
}

/* The clients carry an order out at the same time. */
static void tell_all(const struct seat *seats, u32 clients, char order)
{
	for (u32 i = 0; i < clients; i++)
		SYS(write(seats[i].sockets[0], &order, 1));
	for (u32 i = 0; i < clients; i++)
		if (read(seats[i].sockets[0], &order, 1) != 1)
			FAIL("client %u failed", seats[i].number);
}

/* The others go on with their work, in which nothing may fail for it. */
static void evict_a_user(const struct seat *seats, u32 clients)
{
	u32 user = random_in(0, clients - 1) / 2, victims = 2 * user + 1 < clients ? 2 : 1;

	CHECK_EQ(evict_user(FIRST_USER + user), victims);
	CHECK_EQ(held_by(FIRST_USER + user, CORES), 0);
	EVENTUALLY(!held_by(FIRST_USER + user, DRAM_BYTES));
	tell_all(seats + 2 * user, victims, SURVIVE_EVICTION);
}

static void squeeze_all(int fd, const struct seat *seats, u32 clients)
{
	u32 users = (clients + 1) / 2;

	squeeze(users);
	tell_all(seats, clients, GRAB);
	check_squeeze(users);
	EVENTUALLY(users_add_up(fd, users));
	tell_all(seats, clients, LET_GO);
}

static void run_clients(u32 clients, u32 steps)
{
	struct seat seats[MAX_CLIENTS];
	long long pinned = pinned_pages();
	int fd = open_card();
	u32 resets = card_info(fd).resets, asked = 0;

	/* A slow machine must not have cores reset in mid-op, which may quarantine them. */
	set_parameter("stop_timeout_ms", PATIENT_MS);
	/* Shared groups switch whenever they can, also within a job. */
	set_parameter("slice_ms", 1);
	set_parameter("piece_us", 5);
	tally = shared_memory(sizeof(*tally));
	for (u32 i = 0; i < clients; i++) {
		seats[i].number = i;
		SYS(socketpair(AF_UNIX, SOCK_STREAM, 0, seats[i].sockets));
		spawn(obey, &seats[i]);
		SYS(close(seats[i].sockets[1]));
	}
	for (u32 step = 1; step <= steps; step++) {
		context("step %u of seed %s", step, getenv("FTT_SEED") ?: "1");
		tell_all(seats, clients, CALL);
		EVENTUALLY(accounts_add_up(fd));
		if (step == steps / 4 || random_in(1, SQUEEZE_STEPS) == 1)
			squeeze_all(fd, seats, clients);
		if (step == steps / 3 || random_in(1, EVICT_STEPS) == 1)
			evict_a_user(seats, clients);
		if (step != steps / 2 && random_in(1, RESET_STEPS) > 1)
			continue;
		OK(tt_reset(fd));
		asked++;
		CHECK_EQ(card_info(fd).dram_free_bytes, card_info(fd).dram_bytes);
		tell_all(seats, clients, SURVIVE_RESET);
	}
	tell_all(seats, clients, FINISH);
	wait_until_idle(fd);
	EVENTUALLY(!usage_of_all().host && pinned_pages() == pinned);
	CHECK_EQ(card_info(fd).resets, resets + asked);

	note("%ld jobs succeeded, %ld failed and %ld followed others, through %u resets",
	     tally->succeeded, tally->failed, tally->followed, asked);
	note("%ld bytes were checked, of which a stopped job had left %ld in doubt",
	     tally->checked_bytes, tally->doubtful_bytes);
	note("%ld requests met a limit, and evictions met %ld jobs", tally->refused, tally->evicted);
	note("%ld were given to shared groups", tally->shared);
	CHECK(tally->shared);
	CHECK(tally->succeeded && tally->failed && tally->followed && tally->refused);
	CHECK_OP(tally->checked_bytes, >, 10 * tally->doubtful_bytes);
}

TEST(calls_agree_with_a_model_and_the_accounts_add_up, .needs = NEEDS_RIG, .seconds = 600)
{
	run_clients(3, rounds(500, 3000));
}

TEST(so_they_do_with_more_clients_than_the_cores_suffice_for, .needs = NEEDS_RIG | NEEDS_LONG)
{
	run_clients(MAX_CLIENTS, 100);
}
