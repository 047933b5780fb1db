// SPDX-License-Identifier: GPL-2.0-only
/* ftt run: loads a program, runs it on a group, and prints what its kernels logged. */
#include <math.h>

#include "program.h"
#include "shapes.h"

enum {
	KEY_IMAGE = FIRST_LONG_KEY,	/* one for each processor */
	KEY_ARG = KEY_IMAGE + DRM_FTT_PROCESSORS,
	KEY_CB,
	KEY_SEMAPHORES,
	KEY_IN,
	KEY_PARAM,
};

struct request {
	/* Each processor's image, or last of all a program file. */
	struct program files[DRM_FTT_PROCESSORS + 1];
	struct drm_ftt_arg args[DRM_FTT_MAX_ARGS];
	u32 arg_count;
	struct drm_ftt_cb cbs[DRM_FTT_MAX_CBS];
	u32 cb_count;
	u32 semaphores;
	/* For an element-wise program: the result and the inputs. */
	const char *out_path;
	struct array arrays[1 + TT_KERNEL_INPUTS];
	u32 inputs;
	float params[TT_KERNEL_PARAMS];
	u32 param_count;
};

#define PROGRAM_FILE		DRM_FTT_PROCESSORS
/* Fewer take less time than a launch does. */
#define ELEMENTS_PER_CORE	2048

static struct drm_ftt_cb parse_cb(char *text, struct argp_state *state)
{
	char *first = strsep(&text, ":");

	return (struct drm_ftt_cb){
		.page_bytes = parse_u32(state, "--cb BYTES", first, 1, UINT32_MAX),
		.pages = parse_u32(state, "--cb BYTES:PAGES", text ?: "", 1, UINT32_MAX),
	};
}

static float parse_param(const char *text, struct argp_state *state)
{
	char *end;
	float value;

	errno = 0;
	value = strtof(text, &end);
	if (end == text || *end || (errno && isinf(value)))
		usage_error(state, "--param takes a number that fits a float, not '%s'", text);
	return value;
}

static void check_request(const struct request *r, struct argp_state *state)
{
	bool has_file = r->files[PROGRAM_FILE].input.path, has_image = false;

	for (u32 i = 0; i < DRM_FTT_PROCESSORS; i++)
		has_image |= !!r->files[i].input.path;
	if (has_file == has_image)
		usage_error(state, "expected either a program file or an image, such as --brisc FILE");
	if ((r->inputs || r->out_path || r->param_count) && !(r->inputs && r->out_path && has_file))
		usage_error(state, "expected FILE --in A.npy --out C.npy");
	if (r->inputs && (r->arg_count || r->cb_count || r->semaphores))
		usage_error(state, "--arg, --cb and --semaphores do not go with --in");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;

	switch (key) {
	case KEY_IMAGE ... KEY_ARG - 1:
		if (r->files[key - KEY_IMAGE].input.path)
			usage_error(state, "--%s is given twice",
				    ftt_processor_name(key - KEY_IMAGE));
		r->files[key - KEY_IMAGE].input.path = arg;
		return 0;
	case ARGP_KEY_ARG:
		if (r->files[PROGRAM_FILE].input.path)
			return ARGP_ERR_UNKNOWN;
		r->files[PROGRAM_FILE].input.path = arg;
		return 0;
	case KEY_IN:
		if (r->inputs == TT_KERNEL_INPUTS)
			usage_error(state, "too many --in: the limit is %u", TT_KERNEL_INPUTS);
		r->arrays[++r->inputs].input.path = arg;
		return 0;
	case 'o':
		if (r->out_path)
			usage_error(state, "--out is given twice");
		r->out_path = arg;
		return 0;
	case KEY_PARAM:
		if (r->param_count == TT_KERNEL_PARAMS)
			usage_error(state, "too many --param: the limit is %u", TT_KERNEL_PARAMS);
		r->params[r->param_count++] = parse_param(arg, state);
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
		check_request(r, state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "in", KEY_IN, "A.npy", .doc = "One more input of an element-wise program" },
		{ "out", 'o', "C.npy", .doc = "Where its result goes" },
		{ "param", KEY_PARAM, "X", .doc = "Give it one more number" },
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
	.args_doc = "FILE --in A.npy... --out C.npy\nFILE [--arg N]...\n--brisc FILE... [--arg N]...",
	.doc = "Run a program file, or up to five images. Needs CAP_SYS_RAWIO.\v"
	       "An element-wise program takes the cores that its arrays can use, and any other takes "
	       "one, unless --cores says otherwise. A FILE may be -, for standard input. "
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

static struct request request;

static void read_any(struct input *input)
{
	for (u32 i = 1; i <= request.inputs; i++) {
		if (input == &request.arrays[i].input) {
			read_array(input);
			return;
		}
	}
	read_program(input);
}

/* Returns how many images the files hold. */
static u32 read_files(struct request *r, struct drm_ftt_image *images)
{
	struct input *inputs[DRM_FTT_PROCESSORS + TT_KERNEL_INPUTS];
	const struct program *file = &r->files[PROGRAM_FILE];
	u32 count = 0;

	for (u32 i = 0; i <= PROGRAM_FILE; i++) {
		r->files[i].processor = i == PROGRAM_FILE ? -1 : (int)i;
		if (r->files[i].input.path)
			inputs[count++] = &r->files[i].input;
	}
	for (u32 i = 1; i <= r->inputs; i++)
		inputs[count++] = &r->arrays[i].input;
	read_inputs(inputs, count, read_any);
	if (file->is_single)
		die("%s: one image, not a program file; name its processor, as in --brisc FILE",
		    file->input.name);
	if (file->inputs != r->inputs && !file->inputs)
		die("%s: not element-wise, so it takes no --in", file->input.name);
	if (file->inputs != r->inputs)
		die("%s: expected %u --in and an --out", file->input.name, file->inputs);

	count = 0;
	for (u32 i = 0; i <= PROGRAM_FILE; i++)
		for (u32 j = 0; j < r->files[i].count; j++)
			images[count++] = r->files[i].images[j];
	return count;
}

/* Prints the log even of a run that fails, and then exits. */
static void run(const struct tt_group *group, struct drm_ftt_op op)
{
	u32 slots = group->width * group->height * DRM_FTT_PROCESSORS;
	const struct drm_ftt_log *logs;
	struct tt_buffer log;
	char *failure;

	check(tt_buffer_create(group->fd, &log, slots * sizeof(*logs), DRM_FTT_PLACE_HOST, 0),
	      "make a buffer for the log");
	op.out = tt_at(&log, 0);
	failure = run_op(group, &op);
	logs = log.data;
	for (u32 i = 0; i < slots; i++)
		print_log(&logs[i], i / DRM_FTT_PROCESSORS, i % DRM_FTT_PROCESSORS);
	if (failure)
		die("%s", failure);
}

/* The program knows no shapes, so inputs are broadcast here and all become flat. */
static void lay_out(struct array *arrays, u32 count)
{
	char first[NPY_TEXT_BYTES], other[NPY_TEXT_BYTES];

	for (u32 i = 0; i < count; i++)
		arrays[i].format = DRM_FTT_FORMAT_F32;
	for (u32 i = 1; i < count; i++) {
		npy_format_shape(first, &arrays->header.shape);
		if (!shape_elementwise(arrays, i + 1))
			die("%s has the shape %s, which does not broadcast with %s",
			    arrays[i].input.name, npy_format_shape(other, &arrays[i].header.shape), first);
	}
	for (u32 i = 0; i < count; i++) {
		if (arrays[i].header.count != arrays->header.count)
			arrays[i].expanded = arrays->header.shape;
		lay_out_flat(&arrays[i], arrays->header.count);
	}
}

static void run_elementwise(int fd, u32 program, struct request *r, const struct output *output)
{
	const struct tt_kernel kernel = { .program = program, .inputs = r->inputs };
	struct drm_ftt_tensor tensors[1 + TT_KERNEL_INPUTS];
	struct drm_ftt_op uploads[TT_KERNEL_INPUTS];
	struct tt_launch launch;
	struct tt_group group;

	for (u32 i = 0; i <= r->inputs; i++) {
		make_buffers(fd, &r->arrays[i]);
		tensors[i] = r->arrays[i].tensor;
		if (i)
			uploads[i - 1] = stage_array(&r->arrays[i]);
	}
	check(tt_kernel_launch(&launch, &kernel, TT_ARRAY(tensors, 1 + r->inputs),
			       TT_ARRAY(r->params, r->param_count)), "launch the program");
	lease_most_cores(fd, &group, DIV_ROUND_UP(r->arrays->header.count, ELEMENTS_PER_CORE));
	check(tt_execute(&group, TT_ARRAY(uploads, r->inputs)), "upload");
	run(&group, launch.op);
	fetch_array(&group, r->arrays);
	tt_group_destroy(&group);
	save_array(r->arrays, output);
}

int cmd_run(int argc, char **argv)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	struct request *r = &request;
	u32 count, program, processors = 0;
	struct tt_group group;
	struct output output;
	struct drm_ftt_op op;
	int fd;

	argp_parse(&argp, argc, argv, 0, NULL, r);
	if (r->inputs) {
		prepare_output(&output, r->out_path);
		r->arrays->input.name = output.name;
	}
	count = read_files(r, images);
	if (r->inputs)
		lay_out(r->arrays, 1 + r->inputs);

	fd = open_card();
	check(tt_program_create(fd, TT_ARRAY(images, count), &program), "load the program");
	if (r->inputs) {
		run_elementwise(fd, program, r, &output);
		return EXIT_SUCCESS;
	}
	for (u32 i = 0; i < count; i++)
		processors |= BIT(images[i].processor);
	for (u32 i = 0; i < r->arg_count; i++)
		r->args[i].processors = processors;
	op = tt_op_run(program, TT_ARRAY(r->args, r->arg_count));
	op.cbs = TT_ARRAY(r->cbs, r->cb_count);
	op.semaphores = r->semaphores;
	lease_cores(fd, &group, 1);
	run(&group, op);
	return EXIT_SUCCESS;
}
