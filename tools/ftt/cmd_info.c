// SPDX-License-Identifier: GPL-2.0-only
/* ftt info: lists the cards, for people or as JSON. */
#include <json.h>

#include "ftt.h"

#define GIB	((double)(1 << 30))

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "json", KEY_JSON, .doc = "Print one JSON object" },
		{}
	},
	.parser = parse_json,
	.doc = "List the cards, and any that cannot be used, with the reason.",
	.children = card_children,
};

char *firmware_version(u32 version)
{
	return format("%u.%u.%u.%u", version >> 24, (u8)(version >> 16), (u8)(version >> 8),
		      (u8)version);
}

const char *state_name(u32 state)
{
	static const char *const names[] = {
		[DRM_FTT_STATE_READY] = "ready",
		[DRM_FTT_STATE_RESETTING] = "resetting",
		[DRM_FTT_STATE_ARC_SILENT] = "arc-silent",
		[DRM_FTT_STATE_OUT_OF_SERVICE] = "out-of-service",
	};

	return state < ARRAY_SIZE(names) ? names[state] : "unknown";
}

json_object *card_json(const struct card *card)
{
	const struct drm_ftt_device_info *info = &card->info;
	json_object *object = need(json_object_new_object());

	add_text(object, card->number < 0 ? "pci" : "node", format("%s", card->name));
	if (card->number >= 0)
		add_number(object, "card", card->number);
	if (card->problem)
		add_text(object, "error", format("%s", card->problem));
	if (!info->cores)
		return object;
	add_text(object, "state", format("%s", state_name(info->state)));
	add_text(object, "board", PRINTABLE(info->board));
	add_text(object, "pci", PRINTABLE(info->pci));
	add_text(object, "serial", format("%016llx", info->serial));
	add_text(object, "firmware_version", firmware_version(info->firmware_version));
	add_number(object, "grid_width", info->grid_width);
	add_number(object, "grid_height", info->grid_height);
	add_number(object, "cores", info->cores);
	add_number(object, "free_cores", info->free_cores);
	add_number(object, "quarantined_cores", info->quarantined_cores);
	add_number(object, "dram_banks", info->dram_banks);
	add_number(object, "dram_bytes", info->dram_bytes);
	add_number(object, "dram_free_bytes", info->dram_free_bytes);
	add_number(object, "resets", info->resets);
	return object;
}

static void print_cards(const struct card *cards, size_t count)
{
	json_object *root = need(json_object_new_object());
	json_object *usable = need(json_object_new_array());
	json_object *unusable = need(json_object_new_array());

	json_object_object_add(root, "cards", usable);
	json_object_object_add(root, "unusable", unusable);
	for (size_t i = 0; i < count; i++)
		json_object_array_add(cards[i].problem ? unusable : usable, card_json(&cards[i]));
	print_json(root, true);
}

static void print_card(const struct card *card)
{
	const struct drm_ftt_device_info *info = &card->info;
	char *board = PRINTABLE(info->board), *pci = PRINTABLE(info->pci);
	char *version = firmware_version(info->firmware_version);

	printf("%s: %s at %s\n", card->name, board, pci);
	printf("  cores     %u (%u x %u), %u free", info->cores, info->grid_width,
	       info->grid_height,
	       info->free_cores);
	if (info->quarantined_cores)
		printf(", %u quarantined until 'ftt reset'", info->quarantined_cores);
	printf("\n  DRAM      %.2f GiB in %u banks, %.2f GiB free\n", info->dram_bytes / GIB,
	       info->dram_banks, info->dram_free_bytes / GIB);
	printf("  firmware  %s\n  serial    %016llx\n", version, info->serial);
	if (info->resets)
		printf("  resets    %u\n", info->resets);
	free(version);
	free(pci);
	free(board);
}

static void print_problem(const struct card *card)
{
	char *problem = printable(card->problem, strlen(card->problem));

	printf("%s: %s\n", card->name, problem);
	free(problem);
}

int cmd_info(int argc, char **argv)
{
	bool json = false, any = false;
	struct card *cards;
	size_t count;

	argp_parse(&argp, argc, argv, 0, NULL, &json);
	count = find_cards(&cards, true);
	for (size_t i = 0; i < count; i++)
		any |= !cards[i].problem;

	if (json)
		print_cards(cards, count);
	if (!any) {
		explain_no_card(cards, count);
		return EXIT_FAILURE;
	}
	for (size_t i = 0; i < count && !json; i++) {
		if (cards[i].problem)
			print_problem(&cards[i]);
		else
			print_card(&cards[i]);
	}
	return EXIT_SUCCESS;
}
