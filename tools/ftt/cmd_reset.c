// SPDX-License-Identifier: GPL-2.0-only
/* ftt reset: resets one chip. */
#include "ftt.h"

static const struct argp argp = {
	.doc = "Reset a chip, which ends every client's work. Needs CAP_SYS_ADMIN.\v"
	       "With several cards, --card must say which.",
	.children = card_children,
};

int cmd_reset(int argc, char **argv)
{
	struct card *cards;
	size_t count;

	argp_parse(&argp, argc, argv, 0, NULL, NULL);

	/* The first card that answers may be the wrong one: this is for those that do not. */
	count = find_cards(&cards);
	if (count > 1 && cards[1].number >= 0) {
		say("there are several cards: say which with --card N");
		return EXIT_USAGE;
	}
	if (count && cards[0].number >= 0)
		chosen_card = cards[0].number;

	check(tt_reset(open_card()), "reset the chip");
	printf(TT_NODE_FORMAT ": reset\n", chosen_card);
	return EXIT_SUCCESS;
}
