// SPDX-License-Identifier: GPL-2.0-only
/* ftt dump: decodes a saved crash dump, or those that the kernel holds. */
#include <glob.h>

#include "dump.h"
#include "ftt.h"

#define HELD_DUMPS	"/sys/class/devcoredump/devcd*/data"
#define MAX_DUMP_BYTES	(16 << 20)

enum { KEY_CLEAR = FIRST_LONG_KEY };

struct request {
	const char *path;
	bool clear;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;

	if (key == KEY_CLEAR)
		r->clear = true;
	else if (key == ARGP_KEY_ARG && !r->path)
		r->path = arg;
	else if (key == ARGP_KEY_END && r->clear && r->path)
		usage_error(state, "--clear is for the kernel's dumps, not for a file");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "clear", KEY_CLEAR, .doc = "Then discard them, which makes room for the next" },
		{}
	},
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Decode a crash dump. Without FILE, those in /sys/class/devcoredump, which needs root.\v"
	       "FILE may be -, for standard input.",
};

static void decode(const char *path)
{
	struct input input = { .path = path };
	struct ftt_reason why;
	size_t size;
	void *data = read_whole(&input, MAX_DUMP_BYTES, "a dump", &size);

	if (dump_print(stdout, data, size, &why))
		die("%s: %s", input.name, why.text);
	fclose(input.file);
	free(data);
}

/* Other drivers leave their dumps in the same place. */
static bool is_ours(const char *path)
{
	FILE *file = fopen(path, "re");
	char start[16];
	bool ours;

	if (!file)
		die("%s: %m", path);
	ours = dump_has_magic(start, fread(start, 1, sizeof(start), file));
	fclose(file);
	return ours;
}

/* Any write discards a dump, so it must first have reached its reader. */
static void discard(const char *path)
{
	FILE *file = fflush(stdout) ? NULL : fopen(path, "we");

	if (!file || fputc('1', file) < 0 || fclose(file))
		die("cannot discard %s: %m", path);
}

int cmd_dump(int argc, char **argv)
{
	struct request r = {};
	glob_t held = {};
	size_t found = 0;

	argp_parse(&argp, argc, argv, 0, NULL, &r);
	if (r.path) {
		decode(r.path);
		return EXIT_SUCCESS;
	}

	glob(HELD_DUMPS, 0, NULL, &held);
	for (size_t i = 0; i < held.gl_pathc; i++) {
		if (!is_ours(held.gl_pathv[i]))
			continue;
		printf("%sdump     %s\n", found++ ? "\n" : "", held.gl_pathv[i]);
		decode(held.gl_pathv[i]);
		if (r.clear)
			discard(held.gl_pathv[i]);
	}
	globfree(&held);
	if (!found)
		die("the kernel holds no crash dump of foundry_tt; it keeps one for five minutes");
	return EXIT_SUCCESS;
}
