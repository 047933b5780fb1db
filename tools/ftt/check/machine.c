// SPDX-License-Identifier: GPL-2.0-only
/* The steps that run nothing on the cores: the host, the driver, the link and the firmware. */
#include <glob.h>
#include <sys/utsname.h>

#include "../sensors.h"
#include "check.h"

#define MODULE	"/sys/module/foundry_tt"

static void describe_host(void)
{
	char *source = read_line(MODULE "/srcversion");
	json_object *parameters = need(json_object_new_object());
	struct utsname host;
	glob_t found = {};

	uname(&host);
	add_text(facts, "kernel", format("%s", host.release));
	add_text(facts, "machine", format("%s", host.machine));
	if (source)
		add_text(facts, "module_srcversion", source);
	glob(MODULE "/parameters/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *value = read_line("%s", found.gl_pathv[i]);

		if (value)
			add_text(parameters, basename(found.gl_pathv[i]), value);
	}
	globfree(&found);
	json_object_object_add(facts, "module_parameters", parameters);
	passed("Linux %s on %s", host.release, host.machine);
}

const struct step host_step = {
	.name = "host",
	.doing = "describing the kernel and the module",
	.run = describe_host,
};

/* A card that is broken is the one to check, so none is passed over. */
static void open_subject(void)
{
	const struct drm_ftt_device_info *info = &subject.card.info;
	struct card *cards;
	size_t count = find_cards(&cards, false);

	if (!count)
		hindered("'lspci -d 1e52:' lists the cards, and 'ftt info' those of the driver",
			 "%s", explain_absence());
	subject.card = cards[0];
	if (subject.card.refused)
		failed("%s: %s", subject.card.name, subject.card.problem);
	if (subject.card.problem)
		hindered(subject.card.problem, "%s cannot be opened", subject.card.name);
	subject.fd = tt_open(subject.card.number, 0);
	must(subject.fd, "open the card");
	subject.take_all |= info->free_cores + info->quarantined_cores == info->cores &&
			    info->dram_free_bytes == info->dram_bytes;
	passed("%s: %s at %s, with %u cores and %u banks%s", subject.card.name,
	       PRINTABLE(info->board), PRINTABLE(info->pci), info->cores, info->dram_banks,
	       count > 1 ? "; --card N checks another" : "");
}

const struct step driver_step = {
	.name = "driver",
	.doing = "finding the card and opening its node",
	.run = open_subject,
	.assumption = "the driver's probe can reset the chip, and understands its windows, its firmware's boot status, and the telemetry that says which columns and banks are enabled",
	.remedy = "read 'sudo dmesg | grep foundry_tt'; if the chip did not come back from its reset, load the module with reset_at_probe=N or a longer settle_ms",
};

/* NULL if the card has no such file in sysfs. */
char *link_attribute(const char *name)
{
	const char *pci = subject.card.info.pci;

	return read_line("/sys/bus/pci/devices/%.*s/%s", (int)sizeof(subject.card.info.pci), pci,
			 name);
}

static const char *note_attribute(const char *key, const char *name, const char *otherwise)
{
	const char *value = link_attribute(name) ?: otherwise;

	add_text(facts, key, format("%s", value));
	return value;
}

static void describe_link(void)
{
	bool has_sysfs = link_attribute("vendor");
	const char *iommu = note_attribute("iommu", "iommu_group/type", has_sysfs ? "none" : "unknown");
	const char *speed = note_attribute("link_speed", "current_link_speed", "unknown");
	const char *width = note_attribute("link_width", "current_link_width", "unknown");
	const char *top_speed = note_attribute("max_link_speed", "max_link_speed", "unknown");
	const char *top_width = note_attribute("max_link_width", "max_link_width", "unknown");

	if (has_sysfs)
		passed("speed %s (at most %s), lanes %s (at most %s), IOMMU %s", speed, top_speed,
		       width, top_width, iommu);
	else
		skipped("sysfs does not show the card here");
}

const struct step link_step = {
	.name = "link",
	.doing = "reading the link's speed and the IOMMU's mode",
	.run = describe_link,
};

static void ping_firmware(void)
{
	struct drm_ftt_device_info *info = &subject.card.info;
	int err = tt_ping(subject.fd, info, sizeof(*info));
	char *version = firmware_version(info->firmware_version);

	add_text(facts, "firmware_version", format("%s", version));
	must(err, "use the card");
	passed("firmware %s answers", version);
}

const struct step firmware_step = {
	.name = "firmware",
	.doing = "asking the card's firmware for a sign of life",
	.run = ping_firmware,
	.assumption = "the chip is in service, its NoC delivers the host's reads, and the ARC answers messages",
	.remedy = "read 'sudo dmesg | grep foundry_tt', run 'sudo ftt reset' and check again; if that fails, power-cycle the machine",
};

static void check_sensors(void)
{
	char *pci = PRINTABLE(subject.card.info.pci), *line;

	for (const struct sensor *sensor = sensors; sensor->file; sensor++) {
		double value;
		int err = read_sensor(pci, sensor, &value);

		if (err == -ENOENT || err == -ENODATA)
			continue;
		if (err)
			failed("cannot read hwmon's %s: %s", sensor->file, strerror(-err));
		add_real(facts, sensor->key, value);
		if (value < sensor->least || value > sensor->most)
			failed("hwmon's %s is %g %s, expected %g to %g", sensor->file, value,
			       sensor->unit, sensor->least, sensor->most);
	}
	line = read_sensors(pci);
	if (*line)
		passed("%s", line + strspn(line, " "));
	else
		skipped("hwmon shows no sensor of the card");
}

const struct step sensors_step = {
	.name = "sensors",
	.doing = "reading temperature, voltage, current and power",
	.run = check_sensors,
	.assumption = "telemetry gives degrees in 16.16 fixed point, millivolts, amperes and watts",
	.remedy = "if the card is really this hot, stop and see to its cooling; otherwise compare with the vendor's tt-smi, and go on with --skip sensors",
};
