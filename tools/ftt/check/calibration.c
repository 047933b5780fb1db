// SPDX-License-Identifier: GPL-2.0-only
/* The step that repeats published experiments. It reports their times and judges none. */
#include "../../calibration/calibration.h"
#include "check.h"

/* Returns false if this card cannot run the point. */
static bool measure(json_object *rows, const struct calibration_point *point, double *ratio)
{
	json_object *row = need(json_object_new_object());
	char name[CALIBRATION_NAME_BYTES];
	double clocks;
	int err;

	calibration_name(point, name);
	json_object_array_add(rows, row);
	add_text(row, "name", format("%s", name));
	add_text(row, "source", format("%s", point->experiment->source));
	add_text(row, "board", format("%s", point->experiment->board));
	add_number(row, "silicon", point->silicon);
	announce("%s", name);
	err = calibration_measure(subject.fd, point, &clocks);
	if (err == -EOPNOTSUPP || err == -EBUSY || err == -ENOSPC)
		return false;
	must(err, "run the experiment");
	add_real(row, "measured", clocks);
	*ratio = clocks / point->silicon;
	return true;
}

static void calibrate(void)
{
	double *ratios = need(calloc(calibration_count, sizeof(*ratios))), middle;
	json_object *rows = need(json_object_new_array());
	size_t count = 0;

	json_object_object_add(facts, "points", rows);
	for (size_t i = 0; i < calibration_count; i++)
		if (subject.every_point || calibration_points[i].flags & CALIBRATION_QUICK)
			count += measure(rows, &calibration_points[i], &ratios[count]);
	if (count) {
		middle = median(ratios, count);
		passed("%zu of %zu ran, in %.2f to %.2f times the published clocks; the median is %.2f",
		       count, json_object_array_length(rows), ratios[0], ratios[count - 1], middle);
	} else {
		skipped("too few cores are free");
	}
	free(ratios);
}

const struct step calibration_step = {
	.name = "calibration",
	.doing = "repeating published timings of the NoC, DRAM and PCIe",
	.run = calibrate,
	.assumption = "the NoC carries heavy traffic of any pattern without deadlock, and a core can read its wall clock",
	.remedy = "run 'sudo ftt dump', and report the experiment that was announced last; go on with --skip calibration",
};
