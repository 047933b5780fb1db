// SPDX-License-Identifier: GPL-2.0-only
/* The bridge's options, and the loop that shares its time between the guest and the chip. */

#include <err.h>
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "bridge.h"

#define MIB		(1ull << 20)

/* Accesses come in bursts, so the chip waits a moment for the next, but is never starved. */
#define BURST_GAP_NS	(50 * NS_PER_US)
#define MAX_BURST_NS	(500 * NS_PER_US)

#define USAGE \
	"usage: ftt-bridge [--card N] [--board NAME] [--fuse-bank N] [--fuse-columns MASK]\n" \
	"                  [--bar4 BYTES] [--qemu MONITOR] LIBRARY SOCKET\n" \
	"Prints \"ready\" once SOCKET listens, \"unplugged\" on request, and MMIO totals last."

struct card card = {
	.board.name = "p150",
	.bar_bytes = { [0] = 512 * MIB, [2] = MIB, [4] = 32768 * MIB },
	.unplug_at = NEVER,
	.watchdog_at = NEVER,
};

static const char *qemu_monitor;
static FILE *report;

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "card", required_argument, NULL, 'n' },
		{ "board", required_argument, NULL, 'b' },
		{ "fuse-bank", required_argument, NULL, 'k' },
		{ "fuse-columns", required_argument, NULL, 'c' },
		{ "bar4", required_argument, NULL, '4' },
		{ "qemu", required_argument, NULL, 'q' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'n':
			card.index = strtoul(optarg, NULL, 0);
			break;
		case 'b':
			card.board.name = optarg;
			break;
		case 'k':
			card.board.fuse_bank = optarg;
			break;
		case 'c':
			card.board.fuse_columns = optarg;
			break;
		case '4':
			card.bar_bytes[4] = strtoull(optarg, NULL, 0);
			break;
		case 'q':
			qemu_monitor = optarg;
			break;
		default:
			errx(2, USAGE);
		}
	}
	if (argc - optind != 2)
		errx(2, USAGE);
}

static int accept_guest(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0), guest;

	if (strlen(path) >= sizeof(address.sun_path))
		errx(1, "%s: too long for a socket", path);
	memcpy(address.sun_path, path, strlen(path));
	if (bind(listener, &address, sizeof(address)) || listen(listener, 1))
		err(1, "%s", path);
	fputs("ready\n", report);
	guest = accept(listener, NULL, NULL);
	if (guest < 0)
		err(1, "%s", path);
	close(listener);
	return guest;
}

static bool readable_within(int fd, uint64_t ns)
{
	struct timespec timeout = { ns / NS_PER_S, ns % NS_PER_S };

	return ppoll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, &timeout, NULL) > 0;
}

bool tell_qemu(const char *command, const char *device, const char *arguments)
{
	FILE *monitor;

	if (!qemu_monitor)
		return false;
	monitor = fopen(qemu_monitor, "w");
	if (!monitor || fprintf(monitor, "%s %s%u %s\n", command, device, card.index, arguments) < 0 ||
	    fclose(monitor))
		err(1, "%s", qemu_monitor);
	return true;
}

static void serve(int guest)
{
	uint64_t clocked_at = 0, gap = 0;

	for (;;) {
		/* A chip that has never been written to has no core out of reset. */
		bool idle = !card.writes || card.paused || card.unplugged || library_idle();
		uint64_t now = now_ns();

		if (now >= card.unplug_at) {
			fputs("unplugged\n", report);
			if (!qemu_monitor)
				return;
			card.unplugged = true;
			card.unplug_at = NEVER;
			/* The card falls silent first, and then its slot tells the guest. */
			tell_qemu("device_del", "card", "");
		} else if ((idle || now - clocked_at < MAX_BURST_NS) &&
			   readable_within(guest, idle ? card.unplug_at - now : gap)) {
			if (!(qemu_monitor ? vfio_user_serve : vhost_user_serve)(guest))
				return;
			gap = BURST_GAP_NS;
		} else if (!idle) {
			library_run_slice();
			clocked_at = now_ns();
			gap = 0;
		}
	}
}

int main(int argc, char **argv)
{
	char totals[128];

	parse(argc, argv);
	/* A library may print its refusals on either stream. */
	report = fdopen(dup(STDOUT_FILENO), "w");
	if (!report || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		err(1, "standard output");
	setlinebuf(report);
	setlinebuf(stdout);
	prctl(PR_SET_TIMERSLACK, 1);

	library_start(argv[optind]);
	pci_power_on();
	serve(accept_guest(argv[optind + 1]));
	library_stop();

	command_run("mmio", totals, sizeof(totals));
	fprintf(report, "%s bus_master=%d\n", totals, pci_is_master());
	return 0;
}
