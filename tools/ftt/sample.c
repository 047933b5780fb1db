// SPDX-License-Identifier: GPL-2.0-only
/* Asks netlink and hwmon what the cards are doing. It opens no card, so it is no client. */
#include <limits.h>
#include <sys/param.h>
#include <time.h>

#include "sample.h"
#include "sensors.h"

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

struct update {
	struct sample *now;
	const struct sample *before;
};

/* Gives a mark to the cores that an attribute names, and counts them. */
static u32 mark_cores(struct card_sample *card, const struct nlattr *cores, char mark)
{
	const u8 *bits = cores ? nla_data(cores) : NULL;
	u32 count = 0;

	for (int i = 0; bits && i < MAX_CORES && i < nla_len(cores) * CHAR_BIT; i++) {
		if (bits[i / CHAR_BIT] & BIT(i % CHAR_BIT)) {
			card->marks[i] = mark;
			count++;
		}
	}
	return count;
}

static void add_banks(struct card_sample *card, struct nlmsghdr *header)
{
	struct nlattr *bank, *of[FOUNDRY_TT_A_BANK_MAX + 1];
	int left;

	nlmsg_for_each_attr(bank, header, GENL_HDRLEN, left) {
		if (nla_type(bank) != FOUNDRY_TT_A_BANK || card->banks == MAX_BANKS ||
		    nla_parse_nested(of, FOUNDRY_TT_A_BANK_MAX, bank, NULL))
			continue;
		card->bank_bytes[card->banks] = number_of(of[FOUNDRY_TT_A_BANK_BYTES]);
		card->bank_used[card->banks++] = number_of(of[FOUNDRY_TT_A_BANK_BYTES]) -
						 number_of(of[FOUNDRY_TT_A_BANK_FREE_BYTES]);
	}
}

static int add_card(struct nl_msg *msg, void *arg)
{
	struct sample *now = ((struct update *)arg)->now;
	struct card_sample *card;
	struct attributes got;

	if (!family_parse(msg, &got))
		return NL_OK;
	now->cards = need(reallocarray(now->cards, now->nr_cards + 1, sizeof(*card)));
	card = &now->cards[now->nr_cards++];
	*card = (struct card_sample){
		.number = number_of(got.of[FOUNDRY_TT_A_CARD]),
		.pci = text_of(got.of[FOUNDRY_TT_A_PCI]),
		.board = text_of(got.of[FOUNDRY_TT_A_BOARD]),
		.state = number_of(got.of[FOUNDRY_TT_A_STATE]),
		.width = number_of(got.of[FOUNDRY_TT_A_GRID_WIDTH]),
		.height = number_of(got.of[FOUNDRY_TT_A_GRID_HEIGHT]),
	};
	if (card->width * card->height > MAX_CORES)
		die("card %u has over %u cores, which needs a later ftt", card->number, MAX_CORES);
	card->sensors = read_sensors(card->pci);
	memset(card->marks, MARK_FREE, sizeof(card->marks));
	mark_cores(card, got.of[FOUNDRY_TT_A_CORES], MARK_CHANGING);
	mark_cores(card, got.of[FOUNDRY_TT_A_QUARANTINED], MARK_QUARANTINED);
	add_banks(card, nlmsg_hdr(msg));
	return NL_OK;
}

static const struct client *find_client(const struct sample *sample, u64 id, u32 card)
{
	for (size_t i = 0; i < sample->nr_clients; i++)
		if (sample->clients[i].id == id && sample->clients[i].card == card)
			return &sample->clients[i];
	return NULL;
}

static bool has_mark(const struct sample *sample, u32 card, char mark)
{
	for (size_t i = 0; i < sample->nr_clients; i++)
		if (sample->clients[i].card == card && sample->clients[i].mark == mark)
			return true;
	return false;
}

/* A letter that nobody has now or had last time, so that each client keeps its own. */
static char new_mark(const struct update *update, const struct client *client)
{
	if (!client->id)
		return MARK_KERNEL;
	for (const char *letter = letters; *letter; letter++)
		if (!has_mark(update->now, client->card, *letter) &&
		    !has_mark(update->before, client->card, *letter))
			return *letter;
	return MARK_OTHERS;
}

static int add_client(struct nl_msg *msg, void *arg)
{
	const struct update *update = arg;
	struct sample *now = update->now;
	struct card_sample *card = now->cards;
	const struct client *before;
	struct attributes got;
	struct client client;
	char mark;

	family_parse(msg, &got);
	client = (struct client){
		.card = number_of(got.of[FOUNDRY_TT_A_CARD]),
		.id = number_of(got.of[FOUNDRY_TT_A_CLIENT]),
		.visible = got.of[FOUNDRY_TT_A_BUSY_NS],
		.pid = number_of(got.of[FOUNDRY_TT_A_PID]),
		.uid = number_of(got.of[FOUNDRY_TT_A_UID]),
		.dram_bytes = number_of(got.of[FOUNDRY_TT_A_DRAM_BYTES]),
		.l1_bytes = number_of(got.of[FOUNDRY_TT_A_L1_BYTES]),
		.host_bytes = number_of(got.of[FOUNDRY_TT_A_HOST_BYTES]),
		.busy_ns = number_of(got.of[FOUNDRY_TT_A_BUSY_NS]),
		.wait_ns = number_of(got.of[FOUNDRY_TT_A_WAIT_NS]),
		.shared_groups = number_of(got.of[FOUNDRY_TT_A_SHARED_GROUPS]),
		.waiting_groups = number_of(got.of[FOUNDRY_TT_A_WAITING_GROUPS]),
		.waiting_cores = number_of(got.of[FOUNDRY_TT_A_WAITING_CORES]),
	};
	while (card < now->cards + now->nr_cards && card->number != client.card)
		card++;
	if (card == now->cards + now->nr_cards)
		return NL_OK;

	before = find_client(update->before, client.id, client.card);
	mark = before && before->mark ? before->mark : new_mark(update, &client);
	client.cores = mark_cores(card, got.of[FOUNDRY_TT_A_CORES], mark);
	client.shared_cores = mark_cores(card, got.of[FOUNDRY_TT_A_SHARED_CORES], mark);
	client.mark = client.cores || client.shared_groups ? mark : '\0';
	client.name = text_of(got.of[FOUNDRY_TT_A_COMM]);
	if (before && client.busy_ns > before->busy_ns) {
		double busy_cores = (client.busy_ns - before->busy_ns) / 1e9 /
				    (now->seconds - update->before->seconds);
		u32 cores = client.cores + client.shared_cores;

		client.busy = cores ? busy_cores / cores : 0;
		client.share = MIN(busy_cores / (card->width * card->height), 1);
	}
	now->clients = need(reallocarray(now->clients, now->nr_clients + 1, sizeof(client)));
	now->clients[now->nr_clients++] = client;
	return NL_OK;
}

const char *awaited_by(const struct client *client)
{
	return client->waiting_cores ? "cores" : client->waiting_groups ? "turn" : NULL;
}

static void release(struct sample *sample)
{
	for (size_t i = 0; i < sample->nr_cards; i++) {
		free(sample->cards[i].pci);
		free(sample->cards[i].board);
		free(sample->cards[i].sensors);
	}
	for (size_t i = 0; i < sample->nr_clients; i++)
		free(sample->clients[i].name);
	free(sample->cards);
	free(sample->clients);
}

/* Replaces a sample, which is all zeros at first. Returns zero or one of libnl's errors. */
int sample_update(struct sample *sample, struct family *family)
{
	struct sample now = {};
	struct update update = { &now, sample };
	struct timespec time;
	int err;

	err = family_ask(family, FOUNDRY_TT_CMD_CARD_GET, NLM_F_DUMP, add_card, &update);
	clock_gettime(CLOCK_MONOTONIC, &time);
	now.seconds = time.tv_sec + time.tv_nsec / 1e9;
	err = err ?: family_ask(family, FOUNDRY_TT_CMD_CLIENT_GET, NLM_F_DUMP, add_client, &update);
	find_holders(&now);
	release(sample);
	*sample = now;
	return err;
}
