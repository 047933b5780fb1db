// SPDX-License-Identifier: GPL-2.0-only
/* ftt run: loads a program, runs it on a group, and prints what its kernels logged. */
#include "ftt.h"

enum {
	KEY_IMAGE = FIRST_LONG_KEY,	/* one for each processor */
	KEY_ARG = KEY_IMAGE + DRM_FTT_PROCESSORS,
	KEY_CB,
	KEY_SEMAPHORES,
};

struct request {
	const char *paths[DRM_FTT_PROCESSORS];
	u32 processors;
	struct drm_ftt_arg args[DRM_FTT_MAX_ARGS];
	u32 arg_count;
	struct drm_ftt_cb cbs[DRM_FTT_MAX_CBS];
	u32 cb_count;
	u32 semaphores;
};

static struct drm_ftt_cb parse_cb(char *text, struct argp_state *state)
{
	char *first = strsep(&text, ":");

	return (struct drm_ftt_cb){
		.page_bytes = parse_u32(state, "--cb BYTES", first, 1, UINT32_MAX),
		.pages = parse_u32(state, "--cb BYTES:PAGES", text ?: "", 1, UINT32_MAX),
	};
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;

	switch (key) {
	case KEY_IMAGE ... KEY_ARG - 1:
		if (r->paths[key - KEY_IMAGE])
			usage_error(state, "--%s is given twice",
				    ftt_processor_name(key - KEY_IMAGE));
		r->paths[key - KEY_IMAGE] = arg;
		r->processors |= BIT(key - KEY_IMAGE);
		return 0;
	case KEY_ARG:
		if (r->arg_count == ARRAY_SIZE(r->args))
			usage_error(state, "too many --arg: the limit is %u", DRM_FTT_MAX_ARGS);
		r->args[r->arg_count++].value = parse_u32(state, "--arg", arg, 0, UINT32_MAX);
		return 0;
	case KEY_CB:
		if (r->cb_count == ARRAY_SIZE(r->cbs))
			usage_error(state, "too many --cb: the limit is %u", DRM_FTT_MAX_CBS);
		r->cbs[r->cb_count++] = parse_cb(arg, state);
		return 0;
	case KEY_SEMAPHORES:
		r->semaphores = parse_u32(state, "--semaphores", arg, 0, DRM_FTT_MAX_SEMAPHORES);
		return 0;
	case ARGP_KEY_END:
		if (!r->processors)
			usage_error(state, "expected an image, such as --brisc FILE");
		for (u32 i = 0; i < r->arg_count; i++)
			r->args[i].processors = r->processors;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "brisc", KEY_IMAGE + DRM_FTT_BRISC, "FILE", .doc = "The image for BRISC" },
		{ "ncrisc", KEY_IMAGE + DRM_FTT_NCRISC, "FILE", .doc = "The image for NCRISC" },
		{ "trisc0", KEY_IMAGE + DRM_FTT_TRISC0, "FILE", .doc = "The image for TRISC0" },
		{ "trisc1", KEY_IMAGE + DRM_FTT_TRISC1, "FILE", .doc = "The image for TRISC1" },
		{ "trisc2", KEY_IMAGE + DRM_FTT_TRISC2, "FILE", .doc = "The image for TRISC2" },
		{ "arg", KEY_ARG, "N", .doc = "Give every image one more word, decimal or 0x hex" },
		{ "cb", KEY_CB, "BYTES:PAGES", .doc = "Make one more circular buffer" },
		{ "semaphores", KEY_SEMAPHORES, "N", .doc = "Give each core N semaphores" },
		{}
	},
	.parser = parse,
	.doc = "Run a program, on one core unless --cores says otherwise. Needs CAP_SYS_RAWIO.\v"
	       "A FILE may be -, for standard input. "
	       "What the kernels log in the last run goes to standard output.",
	.children = job_children,
};

static void print_log(const struct drm_ftt_log *shared, u32 core, u32 processor)
{
	struct drm_ftt_log log = *shared;
	const char *at = log.text, *end = at + min(log.length, sizeof(log.text));

	while (at < end) {
		const char *stop = memchr(at, '\n', end - at) ?: end;
		char *line = printable(at, stop - at);

		printf("core %u %s: %s\n", core, ftt_processor_name(processor), line);
		free(line);
		at = stop + 1;
	}
	if (log.length > sizeof(log.text))
		say("core %u %s: the last %zu bytes of its log were lost", core,
		    ftt_processor_name(processor), log.length - sizeof(log.text));
}

static u32 read_images(const struct request *r, struct drm_ftt_image *images)
{
	struct input *inputs[DRM_FTT_PROCESSORS];
	struct image files[DRM_FTT_PROCESSORS];
	u32 count = 0;

	for (int i = 0; i < DRM_FTT_PROCESSORS; i++) {
		if (!r->paths[i])
			continue;
		files[count] = (struct image){ .input.path = r->paths[i], .processor = i };
		inputs[count] = &files[count].input;
		count++;
	}
	read_inputs(inputs, count, read_image);
	for (u32 i = 0; i < count; i++)
		images[i] = tt_image(files[i].processor, files[i].blob, files[i].size);
	return count;
}

int cmd_run(int argc, char **argv)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	const struct drm_ftt_log *logs;
	u32 count, program, slots;
	struct request r = {};
	struct tt_buffer log;
	struct tt_group group;
	struct drm_ftt_op op;
	char *failure;
	int fd;

	argp_parse(&argp, argc, argv, 0, NULL, &r);
	count = read_images(&r, images);

	fd = open_card();
	check(tt_program_create(fd, TT_ARRAY(images, count), &program), "load the program");
	lease_cores(fd, &group, 1);
	slots = group.width * group.height * DRM_FTT_PROCESSORS;
	check(tt_buffer_create(fd, &log, slots * sizeof(*logs), DRM_FTT_PLACE_HOST, 0),
	      "make a buffer for the log");

	op = tt_op_run(program, TT_ARRAY(r.args, r.arg_count));
	op.cbs = TT_ARRAY(r.cbs, r.cb_count);
	op.semaphores = r.semaphores;
	op.out = tt_at(&log, 0);
	failure = run_op(&group, &op);
	tt_group_destroy(&group);

	logs = log.data;
	for (u32 i = 0; i < slots; i++)
		print_log(&logs[i], i / DRM_FTT_PROCESSORS, i % DRM_FTT_PROCESSORS);
	if (failure)
		die("%s", failure);
	return EXIT_SUCCESS;
}
