// SPDX-License-Identifier: GPL-2.0-only
/* ftt dump: decodes a saved crash dump, or those that the kernel holds. */
#include <drm/foundry_tt_dump.h>
#include <endian.h>
#include <foundry_tt/l1.h>
#include <glob.h>
#include <unistd.h>

#include "dump.h"
#include "program.h"

#define HELD_DUMPS	"/sys/class/devcoredump/devcd*/data"
#define MAX_DUMP_BYTES	(16 << 20)

enum { KEY_CLEAR = FIRST_LONG_KEY, KEY_ELF };

static struct program programs[DRM_FTT_PROCESSORS];
static u32 program_count;

struct request {
	const char *path;
	bool clear;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;

	if (key == KEY_CLEAR)
		r->clear = true;
	else if (key == KEY_ELF && program_count == ARRAY_SIZE(programs))
		usage_error(state, "too many --elf: a program has %u images", DRM_FTT_PROCESSORS);
	else if (key == KEY_ELF)
		programs[program_count++] = (struct program){ .input.path = arg, .processor = -1 };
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
		{ "elf", KEY_ELF, "FILE",
		  .doc = "Give source lines from this program file or image; may be repeated" },
		{}
	},
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Decode a crash dump. Without FILE, those in /sys/class/devcoredump, which needs root.\v"
	       "FILE may be -, for standard input.",
};

/* Many cores are in the same place, so each address is looked up once. */
static const char *locate(u32 address)
{
	static char *known[FTT_L1_SLAB(DRM_FTT_PROCESSORS) / sizeof(u32)];
	size_t word = address / sizeof(u32);

	if (word >= ARRAY_SIZE(known))
		return NULL;
	for (u32 i = 0; i < program_count && !known[word]; i++)
		known[word] = find_line(&programs[i], word * sizeof(u32));
	return known[word];
}

static void decode(const char *path)
{
	struct input input = { .path = path };
	struct ftt_reason why;
	size_t size;
	void *data = read_whole(&input, MAX_DUMP_BYTES, "a dump", &size);

	if (dump_print(stdout, data, size, locate, &why))
		die("%s: %s", input.name, why.text);
	fclose(input.file);
	free(data);
}

/* Returns zero for another driver's dump, which lies in the same place, and -1 on failure. */
static int read_header(const char *path, struct drm_ftt_dump *header)
{
	FILE *file = fopen(path, "re");
	bool ours;

	if (!file)
		return -1;
	ours = fread(header, sizeof(*header), 1, file) && dump_has_magic(header, sizeof(*header));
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

/* Those that this process's jobs left, if it may read them. */
void discard_own_dumps(void)
{
	struct drm_ftt_dump header;
	glob_t held = {};

	glob(HELD_DUMPS, 0, NULL, &held);
	for (size_t i = 0; i < held.gl_pathc; i++)
		if (read_header(held.gl_pathv[i], &header) > 0 && le32toh(header.pid) == (u32)getpid())
			discard(held.gl_pathv[i]);
	globfree(&held);
}

int cmd_dump(int argc, char **argv)
{
	struct request r = {};
	glob_t held = {};
	size_t found = 0;

	argp_parse(&argp, argc, argv, 0, NULL, &r);
	for (u32 i = 0; i < program_count; i++)
		read_program(&programs[i].input);
	if (r.path) {
		decode(r.path);
		return EXIT_SUCCESS;
	}

	glob(HELD_DUMPS, 0, NULL, &held);
	for (size_t i = 0; i < held.gl_pathc; i++) {
		struct drm_ftt_dump header;
		int ours = read_header(held.gl_pathv[i], &header);

		if (ours < 0)
			die("%s: %m", held.gl_pathv[i]);
		if (!ours)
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
