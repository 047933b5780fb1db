// SPDX-License-Identifier: GPL-2.0-only
/* ftt cdi: prints a Container Device Interface spec for the machine's cards. */
#include <json.h>
#include <sys/stat.h>

#include "family.h"

/* The oldest that lets a name start with a digit, so that the most runtimes take it. */
#define CDI_VERSION	"0.5.0"
#define CDI_KIND	"foundry-tt/card"

struct spec {
	json_object *devices;
	json_object *all_nodes;
};

static const struct argp argp = {
	.doc = "Print a Container Device Interface spec, for Podman, Docker and Kubernetes.\v"
	       "Keep it in /etc/cdi/foundry_tt.json. A container then asks for " CDI_KIND "=N or "
	       CDI_KIND "=all.",
	.children = card_children,
};

/* Takes over @name and @nodes. */
static void add_device(struct spec *spec, char *name, json_object *nodes)
{
	json_object *device = need(json_object_new_object());
	json_object *edits = need(json_object_new_object());

	add_text(device, "name", name);
	json_object_object_add(edits, "deviceNodes", nodes);
	json_object_object_add(device, "containerEdits", edits);
	json_object_array_add(spec->devices, device);
}

static int add_card(struct nl_msg *msg, void *arg)
{
	struct spec *spec = arg;
	json_object *node, *nodes;
	struct attributes got;
	int number;

	if (!family_parse(msg, &got))
		return NL_OK;
	number = number_of(got.of[FOUNDRY_TT_A_CARD]);
	node = need(json_object_new_object());
	add_text(node, "path", format(TT_NODE_FORMAT, number));
	add_text(node, "permissions", format("rw"));
	/* Whoever runs in the container is in no group of the host's. */
	add_number(node, "fileMode", DEFFILEMODE);
	nodes = need(json_object_new_array());
	json_object_array_add(nodes, node);
	json_object_array_add(spec->all_nodes, json_object_get(node));
	add_device(spec, format("%d", number), nodes);
	return NL_OK;
}

int cmd_cdi(int argc, char **argv)
{
	struct spec spec = { need(json_object_new_array()), need(json_object_new_array()) };
	json_object *root = need(json_object_new_object());
	struct family family;

	argp_parse(&argp, argc, argv, 0, NULL, NULL);
	family_open(&family);
	family_check(family_ask(&family, FOUNDRY_TT_CMD_CARD_GET, NLM_F_DUMP, add_card, &spec),
		     "list the cards");
	if (!json_object_array_length(spec.all_nodes))
		die_without_card();
	add_device(&spec, format("all"), spec.all_nodes);
	add_text(root, "cdiVersion", format(CDI_VERSION));
	add_text(root, "kind", format(CDI_KIND));
	json_object_object_add(root, "devices", spec.devices);
	print_json(root, true);
	return EXIT_SUCCESS;
}
