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
	int fd;

	argp_parse(&argp, argc, argv, 0, NULL, NULL);
	choose_only_card();
	fd = tt_open(chosen_card, 0);
	if (fd < 0)
		die_without_card();
	check(tt_reset(fd), "reset the chip");
	printf(TT_NODE_FORMAT ": reset\n", chosen_card);
	return EXIT_SUCCESS;
}
