// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the cards, and says what to do about one that cannot be used. The nodes are
 * enough to use a card; sysfs, where there is one, only improves the advice.
 */
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftt.h"

#define DRIVER		"foundry_tt"
#define BLACKHOLE_ALIAS	"pci:v00001E52d0000B140"

static struct card *add_card(struct card **cards, size_t *count)
{
	*cards = need(reallocarray(*cards, ++*count, sizeof(**cards)));
	return memset(&(*cards)[*count - 1], 0, sizeof(**cards));
}

static char *explain_access(const char *node)
{
	const mode_t group_access = S_IRGRP | S_IWGRP;
	const struct group *group;
	struct stat status;

	if (stat(node, &status) || !status.st_gid ||
	    (status.st_mode & group_access) != group_access)
		return format("permission denied: install the udev rule that gives the node to the render group, and join that group");
	group = getgrgid(status.st_gid);
	if (!group)
		return format("permission denied: join the group with id %u", status.st_gid);
	return format("permission denied: join the %s group (sudo usermod -aG %s $USER), then log in again",
		      group->gr_name, group->gr_name);
}

/* libtt's reason, less the card's name at its start. */
static char *last_reason(void)
{
	const char *reason = tt_error();

	if (!strncmp(reason, "accel", strlen("accel")))
		reason = strchr(reason, ' ') + 1;
	return format("%s", reason);
}

static void add_node(struct card **cards, size_t *count, int number, bool ping)
{
	int fd = tt_open(number, 0), err = fd;
	struct card *card;

	if (fd == -ENOENT || fd == -ENOTTY)
		return;
	card = add_card(cards, count);
	card->number = number;
	card->name = format(TT_NODE_FORMAT, number);
	if (fd >= 0) {
		err = ping ? tt_ping(fd, &card->info, sizeof(card->info)) :
			     tt_query(fd, DRM_FTT_QUERY_DEVICE, 0, &card->info, sizeof(card->info));
		close(fd);
	}
	if (err)
		card->problem = err == -EACCES ? explain_access(card->name) : last_reason();
}

static bool is_blackhole(const char *alias_path)
{
	char alias[sizeof(BLACKHOLE_ALIAS)];
	FILE *file = fopen(alias_path, "re");
	bool found = file && fgets(alias, sizeof(alias), file) && !strcmp(alias, BLACKHOLE_ALIAS);

	if (file)
		fclose(file);
	return found;
}

/* NULL if this driver holds the device and @any_node, since then a node stands for it. */
static char *explain_device(const char *device, bool any_node, bool *refused)
{
	char *link = format("%s/driver", device), target[PATH_MAX] = "";
	bool bound = readlink(link, target, sizeof(target) - 1) > 0;

	free(link);
	*refused = !bound && !access("/sys/module/" DRIVER, F_OK);
	if (*refused)
		return format(DRIVER " is loaded but does not hold it: see 'sudo dmesg | grep " DRIVER "'");
	if (!bound)
		return format("no driver holds it: run 'sudo modprobe " DRIVER "'");
	if (strcmp(basename(target), DRIVER))
		return format("held by the %s driver; to hand it over, unbind it there and bind it to " DRIVER,
			      basename(target));
	return any_node ? NULL : format("its node is not in /dev/accel: pass it into this container");
}

static void add_devices(struct card **cards, size_t *count)
{
	bool any_node = *count;
	glob_t found;

	if (glob("/sys/bus/pci/devices/*/modalias", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *device = found.gl_pathv[i], *problem;
		bool refused;

		if (!is_blackhole(device))
			continue;
		*strrchr(device, '/') = '\0';
		problem = explain_device(device, any_node, &refused);
		if (problem)
			*add_card(cards, count) = (struct card){
				.number = -1,
				.name = format("%s", basename(device)),
				.problem = problem,
				.refused = refused,
			};
	}
	globfree(&found);
}

/*
 * Lists the chosen card, or else every Blackhole, usable or not. Nodes come first. Without
 * @ping no card is touched, and one that is broken has no problem set.
 */
size_t find_cards(struct card **cards, bool ping)
{
	size_t count = 0;

	*cards = NULL;
	for (int number = 0; number < TT_MAX_NODES; number++)
		if (chosen_card == TT_ANY_CARD || chosen_card == number)
			add_node(cards, &count, number, ping);
	if (chosen_card == TT_ANY_CARD)
		add_devices(cards, &count);
	return count;
}

/* For when find_cards() has found none. */
char *explain_absence(void)
{
	if (chosen_card != TT_ANY_CARD)
		return format("there is no card %d (%s); 'ftt info' lists the cards", chosen_card,
			      tt_error());
	return format("no card found. Install a Blackhole and run 'sudo modprobe " DRIVER
		      "', or use a simulated one from the source tree: tools/vm/run -- ftt ...");
}

/* For when none of @cards can be used. */
void explain_no_card(const struct card *cards, size_t count)
{
	for (size_t i = 0; i < count; i++)
		say("%s: %s", cards[i].name, cards[i].problem);
	if (!count)
		say("%s", explain_absence());
}

/* For when the card that was wanted is not there. */
void die_without_card(void)
{
	struct card *cards;
	size_t count = find_cards(&cards, true);

	for (size_t i = 0; i < count; i++)
		if (!cards[i].problem)
			die("%s has only just appeared: try again", cards[i].name);
	explain_no_card(cards, count);
	exit(EXIT_FAILURE);
}

/* For a command that resets a chip, which must not guess among several. */
void choose_only_card(void)
{
	struct card *cards;
	size_t count = find_cards(&cards, false);

	if (count > 1 && cards[1].number >= 0) {
		say("there are several cards: say which with --card N");
		exit(EXIT_USAGE);
	}
	if (count && cards[0].number >= 0)
		chosen_card = cards[0].number;
}

/* Opens the chosen card, or else the first that works, or exits. A reset is waited out. */
int open_card(void)
{
	struct drm_ftt_device_info info;
	int fd = tt_open(chosen_card, 0);

	if (fd < 0 || (chosen_card != TT_ANY_CARD && tt_ping(fd, &info, sizeof(info)) == -EIO))
		die_without_card();
	return fd;
}
