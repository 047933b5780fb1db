// SPDX-License-Identifier: GPL-2.0-only
/* Prints a sample for ftt top --json. What the user may not see is left out. */
#include <json.h>

#include "sample.h"
#include "sensors.h"

static json_object *client_json(const struct client *client)
{
	json_object *object = need(json_object_new_object());
	const char *awaited = awaited_by(client);

	add_number(object, "client", client->id);
	if (client->pid) {
		add_number(object, "pid", client->pid);
		add_number(object, "uid", client->uid);
		/* The name is printable already, and must not be escaped twice. */
		json_object_object_add(object, "comm", need(json_object_new_string(client->name)));
	}
	add_number(object, "cores", client->cores);
	add_number(object, "shared_cores", client->shared_cores);
	add_number(object, "shared_groups", client->shared_groups);
	json_object_object_add(object, "waits_for",
			       awaited ? need(json_object_new_string(awaited)) : NULL);
	add_number(object, "waiting_groups", client->waiting_groups);
	add_number(object, "waiting_cores", client->waiting_cores);
	if (!client->visible)
		return object;
	add_real(object, "share", client->share);
	add_number(object, "busy_ns", client->busy_ns);
	add_number(object, "wait_ns", client->wait_ns);
	add_number(object, "dram_bytes", client->dram_bytes);
	add_number(object, "l1_bytes", client->l1_bytes);
	add_number(object, "host_bytes", client->host_bytes);
	return object;
}

static json_object *card_sample_json(const struct sample *sample, const struct card_sample *card)
{
	json_object *object = need(json_object_new_object());
	json_object *clients = need(json_object_new_array());
	u64 dram_bytes = 0, dram_used = 0, quarantined = 0;

	for (u32 bank = 0; bank < card->banks; bank++) {
		dram_bytes += card->bank_bytes[bank];
		dram_used += card->bank_used[bank];
	}
	for (u32 core = 0; core < card->width * card->height; core++)
		quarantined += card->marks[core] == MARK_QUARANTINED;
	add_number(object, "card", card->number);
	add_text(object, "pci", format("%s", card->pci));
	add_text(object, "board", format("%s", card->board));
	add_text(object, "state", format("%s", state_name(card->state)));
	add_number(object, "cores", card->width * card->height);
	add_number(object, "quarantined_cores", quarantined);
	add_number(object, "dram_bytes", dram_bytes);
	add_number(object, "dram_free_bytes", dram_bytes - dram_used);
	for (const struct sensor *sensor = sensors; sensor->file; sensor++) {
		double value;

		if (!read_sensor(card->pci, sensor, &value))
			add_real(object, sensor->key, value);
	}
	for (size_t i = 0; i < sample->nr_clients; i++)
		if (sample->clients[i].card == card->number)
			json_object_array_add(clients, client_json(&sample->clients[i]));
	json_object_object_add(object, "clients", clients);
	return object;
}

void print_sample_json(const struct sample *sample)
{
	json_object *object = need(json_object_new_object());
	json_object *cards = need(json_object_new_array());

	for (size_t i = 0; i < sample->nr_cards; i++)
		json_object_array_add(cards, card_sample_json(sample, &sample->cards[i]));
	json_object_object_add(object, "cards", cards);
	print_json(object, true);
}
