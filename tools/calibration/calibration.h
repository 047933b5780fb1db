/* SPDX-License-Identifier: GPL-2.0-only */
/* Experiments that others have published from real cards, to be repeated on the model or a card. */
#ifndef CALIBRATION_H
#define CALIBRATION_H

#include <stdbool.h>
#include <stddef.h>

#include "experiment.h"

/* Whose time is the experiment's, when several processors send. */
enum calibration_statistic { CALIBRATION_SLOWEST, CALIBRATION_MEDIAN, CALIBRATION_FASTEST };

struct calibration_experiment {
	const char *name;
	const char *source;
	/* The board that silicon was: "p100a" or "p150". */
	const char *board;
	struct calibration_traffic traffic;
	enum calibration_statistic statistic;
};

/* A cost of the model was chosen with this point in view. All others are held out. */
#define CALIBRATION_FITTED	(1 << 0)
/* The model has to come within limits here, and not only on average. */
#define CALIBRATION_KEY		(1 << 1)
/* The limits are narrow, because a product's speed follows from this point. */
#define CALIBRATION_TIGHT	(1 << 2)
/* One of a few that cover every mechanism in little time. */
#define CALIBRATION_QUICK	(1 << 3)

struct calibration_point {
	const struct calibration_experiment *experiment;
	uint32_t count, bytes;
	/* The published time, in clocks. */
	uint32_t silicon;
	uint32_t flags;
};

extern const struct calibration_point calibration_points[];
extern const size_t calibration_count;

#define CALIBRATION_NAME_BYTES 96

void calibration_name(const struct calibration_point *point, char name[CALIBRATION_NAME_BYTES]);

/**
 * calibration_measure() - Repeat a point on an otherwise idle card.
 * @fd: The card, which must let the caller create programs.
 * @point: The point.
 * @clocks: Out: the time, by the cores' own clock.
 *
 * Return: Zero; -EOPNOTSUPP if the card has too few cores or banks, or the host gave no pages that
 * follow one another; or another negative errno, which tt_error() explains.
 */
int calibration_measure(int fd, const struct calibration_point *point, double *clocks);

#endif
