// SPDX-License-Identifier: GPL-2.0-only
/* ftt events: prints the driver's events, a line each, for people or as JSON. */
#include <json.h>
#include <time.h>

#include "family.h"

#define NS_PER_SECOND	1000000000ULL
/* Room for a reset that fails a job on every core of several cards; rmem_max may lower it. */
#define BUFFER_BYTES	(1 << 20)

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "json", KEY_JSON, .doc = "Print each event as one JSON object" },
		{}
	},
	.parser = parse_json,
	.doc = "Print timeouts, failures, quarantines, resets, evictions, and cards coming and going.\v"
	       "Other users' processes are named only with CAP_SYS_PTRACE.",
	.children = card_children,
};

static const char *const events[] = {
	[FOUNDRY_TT_EVENT_CARD_ADDED] = "card-added",
	[FOUNDRY_TT_EVENT_CARD_REMOVED] = "card-removed",
	[FOUNDRY_TT_EVENT_TIMEOUT] = "timeout",
	[FOUNDRY_TT_EVENT_FAILURE] = "failure",
	[FOUNDRY_TT_EVENT_QUARANTINE] = "quarantine",
	[FOUNDRY_TT_EVENT_RESET] = "reset",
	[FOUNDRY_TT_EVENT_EVICTION] = "eviction",
};

static const char *const causes[] = {
	[FOUNDRY_TT_CAUSE_TIMEOUT] = "timeout",
	[FOUNDRY_TT_CAUSE_KERNEL] = "kernel",
	[FOUNDRY_TT_CAUSE_STACK] = "stack",
	[FOUNDRY_TT_CAUSE_PROTOCOL] = "protocol",
	[FOUNDRY_TT_CAUSE_RESET] = "reset",
	[FOUNDRY_TT_CAUSE_REMOVED] = "removed",
	[FOUNDRY_TT_CAUSE_NO_BOOT] = "no-boot",
	[FOUNDRY_TT_CAUSE_MISCOMPUTES] = "miscomputes",
	[FOUNDRY_TT_CAUSE_REQUESTED] = "requested",
	[FOUNDRY_TT_CAUSE_UNRESPONSIVE] = "unresponsive",
	[FOUNDRY_TT_CAUSE_NO_CORES] = "no-cores",
};

/* The attributes that are passed on as they are. */
static const struct {
	const char *key;
	int type;
	bool is_text;
} fields[] = {
	{ "card", FOUNDRY_TT_A_CARD, false },
	{ "pci", FOUNDRY_TT_A_PCI, true },
	{ "pid", FOUNDRY_TT_A_PID, false },
	{ "uid", FOUNDRY_TT_A_UID, false },
	{ "comm", FOUNDRY_TT_A_COMM, true },
	{ "client", FOUNDRY_TT_A_CLIENT, false },
	{ "job", FOUNDRY_TT_A_JOB, false },
	{ "x", FOUNDRY_TT_A_X, false },
	{ "y", FOUNDRY_TT_A_Y, false },
	{ "error", FOUNDRY_TT_A_ERROR, false },
	{ "message", FOUNDRY_TT_A_MESSAGE, true },
};

struct stream {
	struct family family;
	bool json;
};

static char *name_of(const char *const *names, size_t count, const struct nlattr *attribute)
{
	u64 value = number_of(attribute);

	if (value < count && names[value])
		return format("%s", names[value]);
	return format("unknown-%llu", value);
}

/* Takes over @name. */
static json_object *new_event(char *name, time_t seconds)
{
	json_object *event = need(json_object_new_object());
	char time[sizeof("2000-01-01T00:00:00+0000")] = "";

	strftime(time, sizeof(time), "%FT%T%z", localtime(&seconds));
	add_text(event, "event", name);
	add_text(event, "time", format("%s", time));
	return event;
}

static void print_part(json_object *event, const char *before, const char *key, const char *after)
{
	json_object *value = json_object_object_get(event, key);

	if (value)
		printf("%s%s%s", before, json_object_get_string(value), after);
}

/* Takes over @event. */
static void print_event(json_object *event, bool json)
{
	if (json) {
		print_json(event, false);
	} else {
		print_part(event, "", "time", "");
		print_part(event, " accel", "card", "");
		print_part(event, " ", "event", "");
		print_part(event, " (", "cause", ")");
		print_part(event, " ", "comm", "");
		print_part(event, "[", "pid", "]");
		print_part(event, ": ", "message", "");
		putchar('\n');
		json_object_put(event);
	}
	if (fflush(stdout))
		die("cannot write to standard output: %m");
}

/* Once the family has gone, a socket hears nothing more, even if it comes back. */
static void check_unloaded(const struct stream *stream, struct nlmsghdr *header)
{
	struct nlattr *id = nlmsg_find_attr(header, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	if (genlmsg_hdr(header)->cmd == CTRL_CMD_DELFAMILY && id &&
	    nla_get_u16(id) == stream->family.id)
		die("the driver was unloaded");
}

static int receive(struct nl_msg *msg, void *arg)
{
	struct nlmsghdr *header = nlmsg_hdr(msg);
	const struct stream *stream = arg;
	struct attributes got;
	json_object *event;

	if (header->nlmsg_type == GENL_ID_CTRL) {
		check_unloaded(stream, header);
		return NL_OK;
	}
	if (genlmsg_hdr(header)->cmd != FOUNDRY_TT_CMD_EVENT_NTF || !family_parse(msg, &got))
		return NL_OK;
	event = new_event(name_of(events, ARRAY_SIZE(events), got.of[FOUNDRY_TT_A_EVENT]),
			  number_of(got.of[FOUNDRY_TT_A_TIME_NS]) / NS_PER_SECOND);
	if (got.of[FOUNDRY_TT_A_CAUSE])
		add_text(event, "cause",
			 name_of(causes, ARRAY_SIZE(causes), got.of[FOUNDRY_TT_A_CAUSE]));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const struct nlattr *attribute = got.of[fields[i].type];

		if (attribute && fields[i].is_text)
			add_text(event, fields[i].key, text_of(attribute));
		else if (attribute)
			add_number(event, fields[i].key, number_of(attribute));
	}
	print_event(event, stream->json);
	return NL_OK;
}

static void subscribe(struct stream *stream)
{
	struct nl_sock *socket = stream->family.socket;
	int ours = genl_ctrl_resolve_grp(socket, FOUNDRY_TT_FAMILY_NAME, FOUNDRY_TT_MCGRP_EVENTS);
	int families = genl_ctrl_resolve_grp(socket, "nlctrl", "notify");

	family_check(ours < 0 ? ours : families, "find the group of events");
	family_check(family_ask(&stream->family, FOUNDRY_TT_CMD_IDENTIFY, 0, receive, stream) ?:
		     nl_socket_set_buffer_size(socket, BUFFER_BYTES, 0) ?:
		     nl_socket_add_memberships(socket, families, ours, 0), "listen for events");
	nl_socket_disable_seq_check(socket);
}

int cmd_events(int argc, char **argv)
{
	struct stream stream = {};

	argp_parse(&argp, argc, argv, 0, NULL, &stream.json);
	family_open(&stream.family);
	subscribe(&stream);
	for (;;) {
		int err = nl_recvmsgs_default(stream.family.socket);
		json_object *event;

		/* libnl's name for ENOBUFS. */
		if (err != -NLE_NOMEM) {
			family_check(err, "receive events");
			continue;
		}
		event = new_event(format("dropped"), time(NULL));
		add_text(event, "message", format("some events were lost, since they were not read in time"));
		print_event(event, stream.json);
	}
}
