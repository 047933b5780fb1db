// SPDX-License-Identifier: GPL-2.0-only
/* Repeats the published experiments that were made on this kind of board. */
#include <err.h>
#include <errno.h>
#include <stdio.h>

#include "../calibration/calibration.h"
#include "bench.h"

/* Prints the lines that calibration.awk reads. */
static void calibrate(uint32_t wanted)
{
	struct drm_ftt_device_info info;

	must(tt_query(card, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)));
	for (size_t i = 0; i < calibration_count; i++) {
		const struct calibration_point *point = &calibration_points[i];
		const char *board = point->experiment->board;
		char name[CALIBRATION_NAME_BYTES];
		double clocks;
		int err;

		if ((point->flags & wanted) != wanted || strncmp(info.board, board, strlen(board)))
			continue;
		calibration_name(point, name);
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

void bench_calibration(void)
{
	calibrate(0);
}

void bench_quick_calibration(void)
{
	calibrate(CALIBRATION_QUICK);
}
