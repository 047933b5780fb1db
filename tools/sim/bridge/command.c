// SPDX-License-Identifier: GPL-2.0-only
/* The commands that the bridge answers itself. The rest go to the chip library. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bridge.h"

#define MAX_DELAY_MS 3600000

/* What follows @words in @line, or NULL if it begins otherwise. */
static const char *after(const char *line, const char *words)
{
	size_t length = strlen(words);

	return !strncmp(line, words, length) && line[length] == ' ' ? line + length + 1 : NULL;
}

static int parse_delay(const char *text, char *reply, size_t size)
{
	char *end;
	unsigned long ms = strtoul(text, &end, 0);

	if (!*end && end != text && ms <= MAX_DELAY_MS)
		return ms;
	snprintf(reply, size, "expected milliseconds, at most %d", MAX_DELAY_MS);
	return -EINVAL;
}

int command_run(const char *line, char *reply, size_t size)
{
	int ms;

	if (!strcmp(line, "chip")) {
		snprintf(reply, size, "model=%d", library_is_model());
	} else if (!strcmp(line, "mmio")) {
		snprintf(reply, size, "reads=%lu read_bytes=%lu writes=%lu write_bytes=%lu",
			 card.reads, card.read_bytes, card.writes, card.write_bytes);
	} else if (!strcmp(line, "cpu")) {
		snprintf(reply, size, "microseconds=%ld", clock());
	} else if (!strcmp(line, "resets")) {
		snprintf(reply, size, "count=%u bus=%u", card.resets, card.bus_resets);
	} else if (!strcmp(line, "iommu-faults")) {
		snprintf(reply, size, "count=%u", card.iommu_faults);
	} else if (!strcmp(line, "expect-iommu-faults")) {
		card.expect_iommu_faults = true;
	} else if (!strcmp(line, "pause")) {
		card.paused = true;
	} else if (!strcmp(line, "resume")) {
		card.paused = false;
	} else if (!strcmp(line, "unplug")) {
		card.unplug_at = 0;
	} else if (after(line, "unplug")) {
		ms = parse_delay(after(line, "unplug"), reply, size);
		if (ms < 0)
			return ms;
		card.unplug_at = now_ns() + ms * NS_PER_MS;
	} else if (!strcmp(line, "eject")) {
		return tell_qemu("device_del", "card", "") ? 0 : -EOPNOTSUPP;
	} else if (!strcmp(line, "link-error")) {
		return pci_report_link_down() ? 0 : -EOPNOTSUPP;
	} else if (!strcmp(line, "fault surprise-down")) {
		card.surprise_down = true;
	} else if (!strcmp(line, "fault reset-needs-bus")) {
		card.reset_needs_bus = true;
	} else if (!strcmp(line, "fault power-loss")) {
		card.loses_power = true;
	} else if (!strcmp(line, "fault lose-writes")) {
		card.loses_writes = true;
	} else if (!strcmp(line, "fault reset-fails")) {
		card.reset_fails = true;
	} else if (after(line, "fault reset-slow")) {
		ms = parse_delay(after(line, "fault reset-slow"), reply, size);
		if (ms < 0)
			return ms;
		card.reset_extra_ms = ms;
	} else if (!strcmp(line, "clear")) {
		card.reset_fails = false;
		card.reset_extra_ms = 0;
		card.reset_needs_bus = false;
		card.surprise_down = false;
		card.loses_writes = false;
		card.loses_power = false;
		card.link_down_ms = RESET_MS;
		return library_is_model() ? library_command(line, reply, size) : 0;
	} else {
		return library_command(line, reply, size);
	}
	return 0;
}
