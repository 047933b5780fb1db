// SPDX-License-Identifier: GPL-2.0-only
/* ftt evict: ends the work of one client, a process or a user. */
#include "sample.h"

enum { KEY_PID = FIRST_LONG_KEY, KEY_USER };

struct eviction {
	int key;		/* the option that names the target, or ARGP_KEY_ARG */
	u32 targets;
	u32 target;
	u32 evicted;
	u64 host_bytes;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct eviction *eviction = state->input;

	if (key == ARGP_KEY_END && eviction->targets != 1)
		usage_error(state, "name one client, one --pid or one --user");
	if (key != KEY_PID && key != KEY_USER && key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	eviction->targets++;
	eviction->key = key;
	eviction->target = key == KEY_USER ? parse_user(state, arg) :
			   parse_u32(state, key == KEY_PID ? "--pid" : "CLIENT", arg, 1,
				     UINT32_MAX);
	return 0;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "pid", KEY_PID, "P", .doc = "Evict the clients of process P, as in 'ftt top'" },
		{ "user", KEY_USER, "U", .doc = "Evict all clients of a user, by name or id" },
		{}
	},
	.parser = parse,
	.args_doc = "CLIENT\n--pid P\n--user U",
	.doc = "End some clients' work and free what they hold. Needs CAP_SYS_ADMIN.\v"
	       "CLIENT is a number that 'ftt top' shows. The processes live on, and are told why.",
	.children = card_children,
};

static int add_outcome(struct nl_msg *msg, void *arg)
{
	struct eviction *eviction = arg;
	struct attributes got;

	family_parse(msg, &got);
	eviction->evicted += number_of(got.of[FOUNDRY_TT_A_EVICTED]);
	eviction->host_bytes += number_of(got.of[FOUNDRY_TT_A_HOST_BYTES]);
	return NL_OK;
}

/* Returns whether there was such a client. @type says whether @value is its id or its user's. */
static bool evict(struct family *family, struct eviction *eviction, int type, u32 value)
{
	struct nl_msg *msg = family_request(family, FOUNDRY_TT_CMD_EVICT);
	int err = nla_put_u32(msg, type, value);

	if (chosen_card != TT_ANY_CARD)
		err = err ?: nla_put_u32(msg, FOUNDRY_TT_A_CARD, chosen_card);
	err = err ?: family_do(family, msg, add_outcome, eviction);
	if (err != -NLE_OBJ_NOTFOUND)
		family_check(err, "evict");
	return !err;
}

static bool evict_process(struct family *family, struct eviction *eviction)
{
	struct sample sample = {};
	bool found = false;

	/* No client has this id, so this only checks the caller's right. */
	evict(family, eviction, FOUNDRY_TT_A_CLIENT, 0);
	family_check(sample_update(&sample, family), "list the clients");
	for (size_t i = 0; i < sample.nr_clients; i++)
		if (sample.clients[i].pid == eviction->target)
			found |= evict(family, eviction, FOUNDRY_TT_A_CLIENT, sample.clients[i].id);
	return found;
}

int cmd_evict(int argc, char **argv)
{
	struct eviction eviction = {};
	struct family family;

	argp_parse(&argp, argc, argv, 0, NULL, &eviction);
	family_open(&family);
	if (eviction.key == KEY_PID && !evict_process(&family, &eviction))
		die("process %u has no client; 'ftt top' lists them", eviction.target);
	if (eviction.key == KEY_USER &&
	    !evict(&family, &eviction, FOUNDRY_TT_A_UID, eviction.target))
		die("user %u has no client; 'ftt top' lists them", eviction.target);
	if (eviction.key == ARGP_KEY_ARG &&
	    !evict(&family, &eviction, FOUNDRY_TT_A_CLIENT, eviction.target))
		die("there is no client %u; 'ftt top' lists them", eviction.target);

	printf("evicted %u client%s\n", eviction.evicted, eviction.evicted == 1 ? "" : "s");
	if (eviction.host_bytes)
		printf("%llu bytes of host memory are still mapped, until their process unmaps them or ends\n",
		       eviction.host_bytes);
	return EXIT_SUCCESS;
}
