// SPDX-License-Identifier: GPL-2.0-only
/* Reads a card's sensors. */
#include <glob.h>

#include "ftt.h"
#include "sensors.h"

const struct sensor sensors[] = {
	{ "temp1_input", "celsius", "C", 1e3, 1, -20, 110 },
	{ "in0_input", "core_volts", "V", 1e3, 2, 0.4, 1.3 },
	{ "curr1_input", "core_amperes", "A", 1e3, 0, 0, 1000 },
	{ "power1_input", "core_watts", "W", 1e6, 0, 0, 1000 },
	{ "power2_input", "board_watts", "W board", 1e6, 0, 0, 1000 },
	{}
};

/* Returns zero or a negative errno, which is -ENOENT if the card has no such sensor. */
int read_sensor(const char *pci, const struct sensor *sensor, double *value)
{
	char *pattern = format("/sys/bus/pci/devices/%s/hwmon/*/%s", pci, sensor->file), *line;
	int err = -ENOENT;
	glob_t found;

	if (!glob(pattern, 0, NULL, &found)) {
		line = read_line("%s", found.gl_pathv[0]);
		err = line ? 0 : -errno;
		if (line)
			*value = atof(line) / sensor->per_unit;
		free(line);
		globfree(&found);
	}
	free(pattern);
	return err;
}

/* An allocated line of those that can be read, each after two spaces. */
char *read_sensors(const char *pci)
{
	size_t length;
	char *text;
	FILE *line = need(open_memstream(&text, &length));
	double value;

	for (const struct sensor *sensor = sensors; sensor->file; sensor++)
		if (!read_sensor(pci, sensor, &value))
			fprintf(line, "  %.*f %s", sensor->decimals, value, sensor->unit);
	return need(fclose(line) ? NULL : text);
}
