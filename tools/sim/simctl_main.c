// SPDX-License-Identifier: GPL-2.0-only
/* The simctl command: sends its words to a simulated card and prints the reply. */

#include <argz.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"
#include "simctl.h"

#define USAGE "usage: simctl [--card N] WORDS..."

int main(int argc, char **argv)
{
	char reply[CHANNEL_TEXT_BYTES], *line, *end;
	unsigned long card = 0;
	size_t length;
	int ret;

	argv++;
	if (argc > 2 && !strcmp(argv[0], "--card")) {
		card = strtoul(argv[1], &end, 10);
		if (*end || end == argv[1] || card > UINT8_MAX)
			errx(2, USAGE);
		argv += 2;
	}
	if (!argv[0] || argv[0][0] == '-')
		errx(2, USAGE);
	if (argz_create(argv, &line, &length))
		errx(1, "out of memory");
	argz_stringify(line, length, ' ');

	ret = simctl(card, reply, sizeof(reply), "%s", line);
	if (ret == -ENODEV)
		errx(1, "there is no simulated card %lu; run as root under tools/vm/run", card);
	if (ret)
		errx(1, "%s: %s", line, *reply ? reply : strerror(-ret));
	if (*reply)
		puts(reply);
	free(line);
	return 0;
}
