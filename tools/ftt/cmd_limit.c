// SPDX-License-Identifier: GPL-2.0-only
/* ftt limit: sets users' limits, lists them with what is in use, and saves them for later boots. */
#include <json.h>
#include <pwd.h>

#include "family.h"

#define RESOURCES	(FOUNDRY_TT_RESOURCE_TIMEOUT + 1)
#define UNLIMITED	UINT64_MAX
#define SAVED_FILE	"/etc/modprobe.d/foundry_tt-limits.conf"
/* As many as the module's parameter takes. */
#define MAX_SAVED	1024
#define SIZE_UNITS	"KMGT"

/* The key of a resource's option is KEY_RESOURCE plus its number. */
enum { KEY_USER = KEY_JSON + 1, KEY_SAVE, KEY_RESOURCE };

static const struct {
	const char *name;	/* of the option, and in the module's parameter */
	const char *json;
	bool is_size;
} resources[RESOURCES] = {
	[FOUNDRY_TT_RESOURCE_CORES] = { "cores", "cores", false },
	[FOUNDRY_TT_RESOURCE_DRAM] = { "dram", "dram_bytes", true },
	[FOUNDRY_TT_RESOURCE_HOST] = { "host", "host_bytes", true },
	[FOUNDRY_TT_RESOURCE_TIMEOUT] = { "timeout-ms", "timeout_ms", false },
};

struct limit {
	u64 value;
	u64 used;
	bool inherited;
};

/* One user's limits, or the default ones. */
struct row {
	bool has_user;
	u32 uid;
	struct limit of[RESOURCES];
};

struct table {
	struct row *rows;
	size_t count;
};

struct request {
	struct row row;
	u32 changed;		/* a bit for each resource */
	bool json;
	const char *save;
};

static u64 parse_size(struct argp_state *state, const char *option, const char *text)
{
	size_t digits = strspn(text, "0123456789.");
	const char letter[] = { text[digits], '\0' };
	const char *unit = *letter ? strcasestr(SIZE_UNITS, letter) : NULL;
	const char *rest = text + digits + !!unit;
	char *end;

	/* A double would round sizes above 2^53. */
	long double bytes = strtold(text, &end);

	for (size_t i = unit ? strlen(unit) : sizeof(SIZE_UNITS); i < sizeof(SIZE_UNITS); i++)
		bytes *= 1024;
	if (!digits || end != text + digits || (*rest && (!unit || strcmp(rest, "iB"))) ||
	    bytes > INT64_MAX || (!unit && bytes != (u64)bytes))
		usage_error(state, "%s takes a size such as 512M or 1.5G, not '%s'", option, text);
	return bytes;
}

static void parse_limit(struct argp_state *state, u32 resource, const char *text)
{
	struct request *request = state->input;
	struct limit *limit = &request->row.of[resource];
	char *option = format("--%s", resources[resource].name);

	request->changed |= BIT(resource);
	limit->inherited = !strcmp(text, "default");
	if (limit->inherited || !strcmp(text, "none"))
		limit->value = UNLIMITED;
	else if (resources[resource].is_size)
		limit->value = parse_size(state, option, text);
	else
		limit->value = parse_u32(state, option, text,
					 resource == FOUNDRY_TT_RESOURCE_TIMEOUT, UINT32_MAX);
	free(option);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case KEY_JSON:
		request->json = true;
		return 0;
	case KEY_USER:
		request->row.has_user = true;
		request->row.uid = parse_user(state, arg);
		return 0;
	case KEY_SAVE:
		request->save = arg ?: SAVED_FILE;
		return 0;
	case KEY_RESOURCE ... KEY_RESOURCE + RESOURCES - 1:
		parse_limit(state, key - KEY_RESOURCE, arg);
		return 0;
	case ARGP_KEY_END:
		if (chosen_card != TT_ANY_CARD)
			usage_error(state, "a limit is for all cards together: leave --card out");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "user", KEY_USER, "U", .doc = "A name or an id; otherwise the default for all" },
		{ "cores", KEY_RESOURCE + FOUNDRY_TT_RESOURCE_CORES, "N",
		  .doc = "Cores in exclusive groups" },
		{ "dram", KEY_RESOURCE + FOUNDRY_TT_RESOURCE_DRAM, "SIZE",
		  .doc = "The cards' DRAM" },
		{ "host", KEY_RESOURCE + FOUNDRY_TT_RESOURCE_HOST, "SIZE",
		  .doc = "Host memory that the driver holds or pins" },
		{ "timeout-ms", KEY_RESOURCE + FOUNDRY_TT_RESOURCE_TIMEOUT, "T",
		  .doc = "The longest timeout of a job" },
		{ "save", KEY_SAVE, "FILE", OPTION_ARG_OPTIONAL,
		  .doc = "Then keep all limits for later boots, in " SAVED_FILE },
		{ "json", KEY_JSON, .doc = "List them as one JSON object" },
		{}
	},
	.parser = parse,
	.doc = "Set what a user may hold of all cards together, or list the limits and their use.\v"
	       "A SIZE may end in K, M, G or T. Any limit may be 'none', or 'default' to take a "
	       "user's own away. Setting one needs CAP_SYS_ADMIN, and destroys nothing.",
};

static void set_limits(struct family *family, const struct request *request)
{
	struct nl_msg *msg = family_request(family, FOUNDRY_TT_CMD_LIMIT_SET);
	int err = request->row.has_user ? nla_put_u32(msg, FOUNDRY_TT_A_UID, request->row.uid) : 0;

	for (u32 i = 0; i < RESOURCES; i++) {
		const struct limit *limit = &request->row.of[i];
		struct nlattr *nest;

		if (!(request->changed & BIT(i)))
			continue;
		nest = need(nla_nest_start(msg, FOUNDRY_TT_A_LIMIT | NLA_F_NESTED));
		err = err ?: nla_put_u32(msg, FOUNDRY_TT_A_LIMIT_RESOURCE, i);
		if (!limit->inherited)
			err = err ?: nla_put_u64(msg, FOUNDRY_TT_A_LIMIT_VALUE, limit->value);
		nla_nest_end(msg, nest);
	}
	family_check(err ?: family_do(family, msg, NULL, NULL), "set limits");
}

static int add_row(struct nl_msg *msg, void *arg)
{
	struct nlattr *nest, *of[FOUNDRY_TT_A_LIMIT_MAX + 1];
	struct table *table = arg;
	struct attributes got;
	struct row row = {};
	int left;

	family_parse(msg, &got);
	row.has_user = got.of[FOUNDRY_TT_A_UID];
	row.uid = number_of(got.of[FOUNDRY_TT_A_UID]);
	nlmsg_for_each_attr(nest, nlmsg_hdr(msg), GENL_HDRLEN, left) {
		if (nla_type(nest) != FOUNDRY_TT_A_LIMIT ||
		    nla_parse_nested(of, FOUNDRY_TT_A_LIMIT_MAX, nest, NULL) ||
		    number_of(of[FOUNDRY_TT_A_LIMIT_RESOURCE]) >= RESOURCES)
			continue;
		row.of[number_of(of[FOUNDRY_TT_A_LIMIT_RESOURCE])] = (struct limit){
			.value = number_of(of[FOUNDRY_TT_A_LIMIT_VALUE]),
			.used = number_of(of[FOUNDRY_TT_A_LIMIT_USED]),
			.inherited = of[FOUNDRY_TT_A_LIMIT_INHERITED],
		};
	}
	table->rows = need(reallocarray(table->rows, table->count + 1, sizeof(row)));
	table->rows[table->count++] = row;
	return NL_OK;
}

static bool has_use(const struct row *row, u32 resource)
{
	return row->has_user && resource != FOUNDRY_TT_RESOURCE_TIMEOUT;
}

static char *amount_text(u32 resource, u64 amount)
{
	const char *unit = SIZE_UNITS;
	double value = amount / 1024.0;

	if (amount == UNLIMITED)
		return format("none");
	if (!resources[resource].is_size || value < 1)
		return format("%llu", amount);
	for (; value >= 1024 && unit[1]; unit++)
		value /= 1024;
	return format("%.4g%c", value, *unit);
}

static void print_row(const struct row *row)
{
	const struct passwd *user = row->has_user ? getpwuid(row->uid) : NULL;
	char *name = user ? printable(user->pw_name, strlen(user->pw_name)) :
			    format("%u", row->uid);

	printf("%-12s", row->has_user ? name : "(default)");
	for (u32 i = 0; i < RESOURCES; i++) {
		char *used = amount_text(i, row->of[i].used);
		char *value = amount_text(i, row->of[i].value);
		char *cell = has_use(row, i) ? format("%s / %s", used, value) : format("%s", value);

		printf(" %16s", cell);
		free(cell);
		free(value);
		free(used);
	}
	putchar('\n');
	free(name);
}

static json_object *row_json(const struct row *row)
{
	json_object *object = need(json_object_new_object());

	if (row->has_user)
		add_number(object, "uid", row->uid);
	for (u32 i = 0; i < RESOURCES; i++) {
		json_object *limit = need(json_object_new_object());

		if (row->of[i].value == UNLIMITED)
			json_object_object_add(limit, "limit", NULL);
		else
			add_number(limit, "limit", row->of[i].value);
		if (has_use(row, i))
			add_number(limit, "used", row->of[i].used);
		if (row->has_user)
			json_object_object_add(limit, "inherited",
					       need(json_object_new_boolean(row->of[i].inherited)));
		json_object_object_add(object, resources[i].json, limit);
	}
	return object;
}

/* The driver lists the default first. */
static void list(const struct table *table, const struct request *request)
{
	json_object *root = need(json_object_new_object()), *users = need(json_object_new_array());

	json_object_object_add(root, "default", row_json(table->rows));
	json_object_object_add(root, "users", users);
	if (!request->json) {
		printf("%-12s %16s %16s %16s %16s\n", "USER", "CORES", "DRAM", "HOST",
		       "TIMEOUT-MS");
		print_row(table->rows);
	}
	for (const struct row *row = table->rows + 1; row < table->rows + table->count; row++) {
		if (request->row.has_user && row->uid != request->row.uid)
			continue;
		json_object_array_add(users, row_json(row));
		if (!request->json)
			print_row(row);
	}
	if (request->json)
		print_json(root, true);
	else
		json_object_put(root);
}

/* As the module's parameter "limits", so that they hold before any card has a node. */
static void save(const struct table *table, const struct output *output)
{
	static const char header[] = "# Written by 'ftt limit --save'.\n";
	size_t bytes, entries = 0;
	char *text;
	FILE *file = need(open_memstream(&text, &bytes));

	for (const struct row *row = table->rows; row < table->rows + table->count; row++) {
		bool begun = false;

		for (u32 i = 0; i < RESOURCES; i++) {
			u64 value = row->of[i].value;

			if (row->has_user ? row->of[i].inherited : value == UNLIMITED)
				continue;
			fputs(begun ? ":" : entries++ ? "," : "options foundry_tt limits=", file);
			if (!begun && row->has_user)
				fprintf(file, "user=%u:", row->uid);
			fprintf(file, value == UNLIMITED ? "%s=none" : "%s=%llu",
				resources[i].name, value);
			begun = true;
		}
	}
	fputc('\n', file);
	need(fclose(file) ? NULL : text);
	if (entries > MAX_SAVED)
		die("cannot save the limits of %zu users; the most is %u", entries, MAX_SAVED);
	write_output(output, header, strlen(header), text, bytes);
	free(text);
}

int cmd_limit(int argc, char **argv)
{
	struct request request = {};
	struct table table = {};
	struct output output;
	struct family family;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	family_open(&family);
	if (request.save)
		prepare_output(&output, request.save);
	/* With nothing to change this still checks the right to see, and so to save, every user. */
	if (request.changed || request.save)
		set_limits(&family, &request);
	family_check(family_ask(&family, FOUNDRY_TT_CMD_LIMIT_GET, NLM_F_DUMP, add_row, &table),
		     "list the limits");
	if (request.save)
		save(&table, &output);
	if (request.json || !(request.changed || request.save))
		list(&table, &request);
	free(table.rows);
	return EXIT_SUCCESS;
}
