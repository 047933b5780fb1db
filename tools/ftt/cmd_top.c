// SPDX-License-Identifier: GPL-2.0-only
/* ftt top: draws samples on a terminal, or prints one as plain text or JSON. */
#define NCURSES_NOMACROS
#include <ctype.h>
#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "sample.h"

/* The first picture waits this long for a second sample, which utilisation needs. */
#define FIRST_INTERVAL_MS	200
#define INTERVAL_MS		1000
#define MAX_INTERVAL_MS		3600000
#define BAR_COLUMNS		20
/* More than the longest line has, so that none wraps. */
#define PAGE_COLUMNS		256
#define MAX_PAGE_LINES		10000

enum { KEY_INTERVAL = KEY_JSON + 1 };

struct top_options {
	bool json;
	u32 interval_ms;
};

static const short colours[] = {
	COLOR_GREEN, COLOR_CYAN, COLOR_YELLOW, COLOR_MAGENTA, COLOR_BLUE, COLOR_RED,
};

/* The whole picture, of which the terminal shows a part; NULL for plain text. */
static WINDOW *page;
static bool coloured;

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct top_options *options = state->input;

	if (key == KEY_INTERVAL)
		options->interval_ms = parse_u32(state, "--interval-ms", arg, 1, MAX_INTERVAL_MS);
	else if (key == KEY_JSON)
		options->json = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "interval-ms", KEY_INTERVAL, "T", .doc = "Refresh every T ms (default 1000)" },
		{ "json", KEY_JSON,
		  .doc = "Print one snapshot as JSON, with shares of T ms if that is given" },
		{}
	},
	.parser = parse,
	.doc = "Show each card's sensors, cores and banks, and the processes that use them or wait for them.\v"
	       "The arrow and page keys scroll, and q quits. NO_COLOR turns colour off. If the output is not a terminal, one snapshot is printed.",
	.children = card_children,
};

static __printf(2, 3) void draw(attr_t style, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (page) {
		wattrset(page, style);
		vw_printw(page, fmt, args);
	} else {
		vprintf(fmt, args);
	}
	va_end(args);
}

static attr_t style_of(char mark)
{
	if (!isalnum(mark))
		return mark && mark != MARK_FREE ? A_BOLD : A_NORMAL;
	return A_REVERSE | (coloured ? COLOR_PAIR(1 + abs(mark - 'A') % ARRAY_SIZE(colours)) : 0);
}

static void draw_bytes(u64 bytes)
{
	const char *unit = "BKMGT";
	double value = bytes;

	for (; value >= 1000 && unit[1]; unit++)
		value /= 1024;
	draw(A_NORMAL, " %5.*f%c", *unit != 'B', value, *unit);
}

static void draw_bank(const struct card_sample *card, u32 bank)
{
	u32 used = howmany(card->bank_used[bank] * BAR_COLUMNS, card->bank_bytes[bank]);

	draw(A_NORMAL, "  bank %u [", bank);
	for (u32 i = 0; i < BAR_COLUMNS; i++)
		draw(A_BOLD, "%c", i < used ? '|' : ' ');
	draw(A_NORMAL, "]");
	draw_bytes(card->bank_used[bank]);
	draw(A_NORMAL, " of");
	draw_bytes(card->bank_bytes[bank]);
}

static void draw_client(const struct client *client)
{
	const struct passwd *user = client->pid ? getpwuid(client->uid) : NULL;

	draw(style_of(client->mark), "%c ", client->mark ?: ' ');
	if (!client->pid)
		draw(A_NORMAL, " %7s %-10s", "-", "-");
	else if (user)
		draw(A_NORMAL, " %7u %-10.10s", client->pid, user->pw_name);
	else
		draw(A_NORMAL, " %7u %-10u", client->pid, client->uid);
	draw(A_NORMAL, " %5u", client->cores + client->shared_cores);
	if (client->visible) {
		draw(A_NORMAL, " %4.0f%%", 100 * MIN(client->busy, 1));
		draw_bytes(client->dram_bytes);
		draw_bytes(client->l1_bytes);
		draw_bytes(client->host_bytes);
		draw(A_NORMAL, " %4.0f%%", 100 * client->share);
	} else {
		draw(A_NORMAL, " %5s %6s %6s %6s %5s", "-", "-", "-", "-", "-");
	}
	draw(A_BOLD, " %5s", awaited_by(client) ?: "-");
	draw(A_NORMAL, " %6llu", client->id);
	draw(A_NORMAL, "  %s\n", client->pid ? client->name : client->id ? "(hidden)" : "(kernel)");
}

static void draw_card(const struct sample *sample, const struct card_sample *card)
{
	draw(A_BOLD, "accel%u", card->number);
	draw(A_NORMAL, "  %s  %s%s", card->board, card->pci, card->sensors);
	if (card->state == FOUNDRY_TT_STATE_RESETTING)
		draw(A_BOLD, "  being reset");
	else if (card->state != FOUNDRY_TT_STATE_READY)
		draw(A_BOLD, "  %s: run 'sudo ftt reset --card %u'",
		     card->state == FOUNDRY_TT_STATE_ARC_SILENT ? "the ARC does not answer" :
								  "out of service", card->number);
	draw(A_NORMAL, "\n");
	for (u32 y = 0; y < MAX(card->height, card->banks); y++) {
		for (u32 x = 0; x < card->width; x++) {
			char mark = y < card->height ? card->marks[y * card->width + x] : '\0';

			draw(style_of(mark), "%c ", mark ?: ' ');
		}
		if (y < card->banks)
			draw_bank(card, y);
		draw(A_NORMAL, "\n");
	}
	draw(A_BOLD, "%10s %-10s %5s %5s %6s %6s %6s %5s %5s %6s  COMMAND\n", "PID", "USER",
	     "CORES",
	     "BUSY", "DRAM", "L1", "HOST", "SHARE", "WAITS", "CLIENT");
	for (size_t i = 0; i < sample->nr_clients; i++)
		if (sample->clients[i].card == card->number)
			draw_client(&sample->clients[i]);
}

static void draw_sample(const struct sample *sample)
{
	if (!sample->nr_cards)
		draw(A_NORMAL, "The card has gone.\n");
	for (size_t i = 0; i < sample->nr_cards; i++) {
		if (i)
			draw(A_NORMAL, "\n");
		draw_card(sample, &sample->cards[i]);
	}
}

/* Shows the picture from line @top, or as near as fills the terminal. Returns that line. */
static int show(const struct sample *sample, int top)
{
	size_t height = LINES + sample->nr_clients;

	for (size_t i = 0; i < sample->nr_cards; i++)
		height += MAX(sample->cards[i].height, sample->cards[i].banks) + 3;
	page = need(newpad(MIN(height, MAX_PAGE_LINES), MAX(COLS, PAGE_COLUMNS)));
	draw_sample(sample);
	top = MAX(0, MIN(top, getcury(page) - LINES));
	/* The standard screen is blank, and getch() would paint it if it were out of date. */
	wnoutrefresh(stdscr);
	prefresh(page, top, 0, 0, 0, LINES - 1, COLS - 1);
	delwin(page);
	return top;
}

static int lines_scrolled(int key)
{
	switch (key) {
	case KEY_DOWN:
		return 1;
	case KEY_UP:
		return -1;
	case KEY_NPAGE:
		return LINES;
	case KEY_PPAGE:
		return -LINES;
	default:
		return 0;
	}
}

/* Returns ERR if there was none in time. Signals outside @mask end the wait. */
static int next_key(u32 ms, const sigset_t *mask)
{
	struct pollfd keys = { isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0 };
	struct timespec patience = { ms / 1000, ms % 1000 * 1000000 };
	int key = keys.fd < 0 ? ERR : getch();

	if (key == ERR && ppoll(&keys, 1, &patience, mask) && keys.fd >= 0)
		key = getch();
	return key;
}

/* Returns zero or one of libnl's errors. */
static int watch(struct sample *sample, struct family *family, u32 interval_ms)
{
	const char *no_color = getenv("NO_COLOR");
	sigset_t resize, usual;
	int err = 0, top = 0;

	/* getch() would sleep through a resize that came just before it. */
	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	sigprocmask(SIG_BLOCK, &resize, &usual);
	coloured = !(no_color && *no_color) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (size_t i = 0; coloured && i < ARRAY_SIZE(colours); i++)
		init_pair(1 + i, colours[i], -1);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	while (!err) {
		int key;

		top = show(sample, top);
		key = next_key(interval_ms, &usual);
		/* After a hangup that was ignored, there is no terminal any more. */
		if (key == 'q' || !isatty(STDOUT_FILENO))
			break;
		top += lines_scrolled(key);
		if (key == ERR)
			err = sample_update(sample, family);
	}
	endwin();
	return err;
}

static void check_sample(int err)
{
	if (err == -NLE_OBJ_NOTFOUND)
		die("the driver was unloaded");
	family_check(err, "list the cards");
}

int cmd_top(int argc, char **argv)
{
	struct sample sample = {};
	struct top_options options = {};
	struct family family;

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	family_open(&family);
	check_sample(sample_update(&sample, &family));
	if (!sample.nr_cards)
		die_without_card();
	poll(NULL, 0, options.json && options.interval_ms ? options.interval_ms :
							    FIRST_INTERVAL_MS);
	check_sample(sample_update(&sample, &family));

	setlocale(LC_CTYPE, "");
	if (options.json)
		print_sample_json(&sample);
	else if (isatty(STDOUT_FILENO) && newterm(NULL, stdout, stdin))
		check_sample(watch(&sample, &family, options.interval_ms ?: INTERVAL_MS));
	else
		draw_sample(&sample);
	return EXIT_SUCCESS;
}
