// SPDX-License-Identifier: GPL-2.0-only
/* Repeats the published experiments that were made on this kind of board. */
#include <err.h>
#include <errno.h>
#include <stdio.h>

#include "../calibration/calibration.h"
#include "bench.h"

/* Prints what calibration.awk reads, for the quick points or those with @words in their name. */
void bench_calibration(const char *words)
{
	bool quick = !strcmp(words, "quick");
	struct drm_ftt_device_info info;

	must(tt_query(card, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)));
	for (size_t i = 0; i < calibration_count; i++) {
		const struct calibration_point *point = &calibration_points[i];
		const char *board = point->experiment->board;
		char name[CALIBRATION_NAME_BYTES];
		double clocks;
		int err;

		calibration_name(point, name);
		if (strncmp(info.board, board, strlen(board)) ||
		    (quick ? !(point->flags & CALIBRATION_QUICK) : !strstr(name, words)))
			continue;
		err = calibration_measure(card, point, &clocks);
		if (err == -EOPNOTSUPP)
			errx(1, "%s: this machine cannot repeat it", name);
		must(err);
		printf("%s\t%u\t%.0f\t%s\t%s\t%s\n", name, point->silicon, clocks,
		       point->flags & CALIBRATION_FITTED ? "fitted" : "held out",
		       point->flags & CALIBRATION_TIGHT ? "tight" :
		       point->flags & CALIBRATION_KEY ? "key" : "", point->experiment->source);
		fflush(stdout);
	}
}
