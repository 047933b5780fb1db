/* SPDX-License-Identifier: GPL-2.0-only */
/* A card's sensors, as hwmon shows them. */
#ifndef FTT_SENSORS_H
#define FTT_SENSORS_H

struct sensor {
	const char *file;
	const char *key;	/* in JSON */
	const char *unit;
	double per_unit;
	int decimals;
	double least, most;	/* that a working card can read */
};

/* The last has no file. */
extern const struct sensor sensors[];

int read_sensor(const char *pci, const struct sensor *sensor, double *value);
char *read_sensors(const char *pci);

#endif
