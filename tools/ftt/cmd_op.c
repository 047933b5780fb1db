// SPDX-License-Identifier: GPL-2.0-only
/* ftt op: runs one built-in op on arrays from .npy files. */
#include <float.h>
#include <math.h>

#include "kinds.h"

#define DEFAULT_EPSILON	1e-5f
#define DEFAULT_BASE	10000

enum { KEY_WEIGHTS = FIRST_LONG_KEY, KEY_FORMAT, KEY_EPS, KEY_SCALE, KEY_BIAS, KEY_BASE, KEY_HALVES };

struct request {
	struct kind kind;
	struct array arrays[FTT_OPERANDS];	/* the result, and then the inputs */
	u32 count;
	const char *out_path;
	u32 given;				/* a bit for each option, from KEY_WEIGHTS on */
	enum drm_ftt_format format, weights;
	float epsilon, scale, bias, base;
	/* For rope, what ANGLES takes and gives. */
	struct array cos, sin, frequencies;
};

#define OPTION(key)	BIT((key) - KEY_WEIGHTS)

static void parse_word(struct request *r, const char *word, struct argp_state *state)
{
	if (!state->arg_num && !find_kind(&r->kind, word))
		usage_error(state, "there is no op '%s'; --help lists them", word);
	else if (state->arg_num > r->kind.most_inputs)
		usage_error(state, "'%s' is one file too many", word);
	else if (state->arg_num)
		r->arrays[state->arg_num].input.path = word;
	r->count = state->arg_num + 1;
}

static enum drm_ftt_format parse_format(struct argp_state *state, const char *name, u32 formats,
					const char *rule)
{
	for (u32 format = 0; format < FTT_FORMATS; format++)
		if ((formats & BIT(format)) && !strcmp(name, ftt_format_name(format)))
			return format;
	usage_error(state, "%s, not '%s'", rule, name);
	return DRM_FTT_FORMAT_BF16;
}

static float parse_float(struct argp_state *state, const char *text, bool is_signed, const char *rule)
{
	char *end;
	float value = strtof(text, &end);

	if (end == text || *end || !isfinite(value) || (signbit(value) && !is_signed))
		usage_error(state, "%s, not '%s'", rule, text);
	return value;
}

static bool is_function(const struct kind *kind, enum drm_ftt_function function)
{
	return kind->type == DRM_FTT_OP_UNARY && kind->choice == function;
}

static void check_words(const struct request *r, struct argp_state *state)
{
	u32 type = r->kind.type;
	bool affine = is_function(&r->kind, DRM_FTT_FUNCTION_SCALE);

	if (!r->count)
		usage_error(state, "expected an op, its .npy files and -o OUT.npy");
	else if (r->count <= r->kind.least_inputs || !r->out_path || !*r->out_path)
		usage_error(state, "expected %s %s -o OUT.npy", r->kind.name, r->kind.inputs);
	else if (r->weights != DRM_FTT_FORMAT_BF16 && type != DRM_FTT_OP_MATMUL)
		usage_error(state, "--weights %s is only for matmul", ftt_format_name(r->weights));
	else if (r->given & OPTION(KEY_EPS) && type != DRM_FTT_OP_RMS_NORM &&
		 type != DRM_FTT_OP_LAYER_NORM)
		usage_error(state, "--eps is only for rms_norm and layer_norm");
	else if (r->given & OPTION(KEY_SCALE) && !affine && type != DRM_FTT_OP_SOFTMAX &&
		 type != DRM_FTT_OP_ATTENTION)
		usage_error(state, "--scale is only for scale, softmax and attention");
	else if (!affine && r->scale < FLT_MIN)
		usage_error(state, "%s takes a positive --scale", r->kind.name);
	else if (r->given & OPTION(KEY_BIAS) && !affine)
		usage_error(state, "--bias is only for scale");
	else if (r->given & (OPTION(KEY_BASE) | OPTION(KEY_HALVES)) && type != DRM_FTT_OP_ROPE)
		usage_error(state, "--base and --halves are only for rope");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;

	if (key >= KEY_WEIGHTS && key <= KEY_HALVES)
		r->given |= OPTION(key);
	switch (key) {
	case 'o':
		r->out_path = arg;
		return 0;
	case KEY_WEIGHTS:
		r->weights = parse_format(state, arg, FTT_FORMAT(BF16) | FTT_BLOCK_FLOATS |
					  FTT_FORMAT(INT4), "--weights takes bf16, bfp8, bfp4 or int4");
		return 0;
	case KEY_FORMAT:
		r->format = parse_format(state, arg, FTT_FORMAT(BF16) | FTT_FORMAT(F32),
					 "--format takes bf16 or f32");
		return 0;
	case KEY_EPS:
		r->epsilon = parse_float(state, arg, false, "--eps takes a finite number from 0 up");
		return 0;
	case KEY_SCALE:
		r->scale = parse_float(state, arg, true, "--scale takes a finite number");
		return 0;
	case KEY_BIAS:
		r->bias = parse_float(state, arg, true, "--bias takes a finite number");
		return 0;
	case KEY_BASE:
		r->base = parse_float(state, arg, false, "--base takes a finite number from 1 up");
		if (r->base < 1)
			usage_error(state, "--base takes a finite number from 1 up, not '%s'", arg);
		return 0;
	case KEY_HALVES:
		return 0;
	case ARGP_KEY_ARG:
		parse_word(r, arg, state);
		return 0;
	case ARGP_KEY_END:
		check_words(r, state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static char *add_kinds(int key, const char *text, void *input)
{
	return key == ARGP_KEY_HELP_POST_DOC ? format("Ops:\n%s\n%s", list_kinds(), text) : (char *)text;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "output", 'o', "OUT.npy", .doc = "Where the result goes, as float32" },
		{ "format", KEY_FORMAT, "FORMAT",
		  .doc = "How the card stores arrays: bf16 or f32. The default is f32, but bf16 for "
			 "add, mul, matmul and rms_norm. What a product multiplies is never f32" },
		{ "weights", KEY_WEIGHTS, "FORMAT",
		  .doc = "How matmul stores B: bf16 (the default), bfp8, bfp4 or int4" },
		{ "eps", KEY_EPS, "E", .doc = "The epsilon of a norm (default 1e-5)" },
		{ "scale", KEY_SCALE, "S",
		  .doc = "The factor of scale and softmax (default 1), or of attention's scores "
			 "(default one over the root of the head's size)" },
		{ "bias", KEY_BIAS, "B", .doc = "What scale adds (default 0)" },
		{ "base", KEY_BASE, "B", .doc = "The base of rope's frequencies (default 10000)" },
		{ "halves", KEY_HALVES, .doc = "Have rope pair a head's halves, not neighbours" },
		{}
	},
	.parser = parse,
	.args_doc = "NAME INPUT.npy... -o OUT.npy",
	.doc = "Run one built-in op on the card.\v"
	       "Without --cores it takes as many as the work can use. "
	       "With --repeat it says how long the op took on the card. "
	       "The name - stands for standard input or output.",
	.children = job_children,
	.help_filter = add_kinds,
};

static _Noreturn void mismatch(const struct request *r)
{
	char *shapes = "", text[NPY_TEXT_BYTES];

	for (u32 i = 1; i < r->count; i++)
		shapes = format("%s%s%s is %s", shapes, i == 1 ? "" : i < r->count - 1 ? ", " : " and ",
				r->arrays[i].input.name,
				npy_format_shape(text, &r->arrays[i].header.shape));
	die("shape mismatch: %s, but %s needs %s", shapes, r->kind.name, r->kind.rule);
}

/* Each array takes the format that was asked for, if its operand can have that. */
static void choose_formats(struct request *r)
{
	const struct ftt_operand_def *operand = ftt_op_find(r->kind.type)->operand;

	if (!(r->given & OPTION(KEY_FORMAT)))
		r->format = r->kind.type <= DRM_FTT_OP_RMS_NORM ? DRM_FTT_FORMAT_BF16 :
								  DRM_FTT_FORMAT_F32;
	for (u32 i = 0; i < r->count; i++) {
		struct array *array = &r->arrays[i];

		if (operand[i].use & FTT_INDICES || (r->kind.type == DRM_FTT_OP_ROPE && i == FTT_B))
			array->format = DRM_FTT_FORMAT_I32;
		else if (r->kind.type == DRM_FTT_OP_MATMUL && i == FTT_B)
			array->format = r->weights;
		else
			array->format = operand[i].formats & BIT(r->format) ? r->format :
									      DRM_FTT_FORMAT_BF16;
		/* Some programs mask where a boolean is true, and others where it is false. */
		if (array->header.kind == 'b' && !strcmp(operand[i].name, "mask"))
			die("%s: a mask is added to the scores, so it cannot be boolean; save "
			    "numpy.where(keep, 0, -numpy.inf)", array->input.name);
	}
}

static void make_up(struct array *array, const char *name, u32 columns, u32 rows)
{
	array->input.name = name;
	array->header.count = (u64)rows * columns;
	array->values = need(calloc(array->header.count, sizeof(*array->values)));
	lay_out_array(array, columns, rows, 1, 1);
}

/* Lays out what ANGLES takes and gives. Without a file of positions, they count from zero. */
static void prepare_angles(struct request *r)
{
	const u32 size = r->arrays[FTT_A].tensor.size[0], rows = r->arrays[FTT_A].tensor.size[1];
	struct array *positions = &r->arrays[FTT_B];
	float *frequency;

	if (size % 2 || (r->count > FTT_B && (positions->header.count != rows ||
					      positions->tensor.size[0] != rows)))
		mismatch(r);
	if (r->count == FTT_B) {
		positions->format = DRM_FTT_FORMAT_I32;
		make_up(positions, "the positions", rows, 1);
		for (u32 i = 0; i < rows; i++)
			positions->values[i] = i;
	}
	r->count = FTT_B + 1;
	r->cos.format = DRM_FTT_FORMAT_F32;
	r->cos.input.name = "the angles";
	lay_out_array(&r->cos, size, rows, 1, 1);
	r->sin = r->cos;
	r->frequencies.format = DRM_FTT_FORMAT_F32;
	make_up(&r->frequencies, "the frequencies", size, 2);
	frequency = r->frequencies.values;
	for (u32 i = 0; i < size; i++) {
		bool halves = r->given & OPTION(KEY_HALVES), second = halves ? i >= size / 2 : i % 2;
		u32 pair = halves ? i % (size / 2) : i / 2;
		double turns = (second ? 1 : -1) / (2 * M_PI * pow(r->base, 2.0 * pair / size));

		frequency[i] = turns;
		frequency[size + i] = turns - frequency[i];
	}
}

struct call {
	struct drm_ftt_op op;
	struct drm_ftt_tensor tensors[FTT_OPERANDS];
	union {
		u32 word;
		float number;
	} params[3];
};

static void describe_call(struct call *call, const struct request *r)
{
	u32 type = r->kind.type, count = r->count;

	*call = (struct call){ .params = { { r->kind.choice } } };
	for (u32 i = 0; i < count; i++)
		call->tensors[i] = r->arrays[i].tensor;
	if (r->arrays[FTT_A].halved) {
		call->tensors[FTT_A].size[2] = 1;
		call->tensors[count++] = call->tensors[FTT_A];
		call->tensors[FTT_B].at.offset += call->tensors[FTT_A].stride[2];
	}
	if (type == DRM_FTT_OP_RMS_NORM || type == DRM_FTT_OP_LAYER_NORM) {
		call->params[0].number = r->epsilon;
	} else if (type == DRM_FTT_OP_SOFTMAX || type == DRM_FTT_OP_ATTENTION) {
		call->params[0].number = type == DRM_FTT_OP_SOFTMAX || r->given & OPTION(KEY_SCALE) ?
					 r->scale : 1 / sqrt(call->tensors[FTT_A].size[0]);
	} else if (is_function(&r->kind, DRM_FTT_FUNCTION_SCALE)) {
		call->params[1].number = r->scale;
		call->params[2].number = r->bias;
	} else if (type == DRM_FTT_OP_ROPE) {
		call->params[0].word = r->given & OPTION(KEY_HALVES) ? DRM_FTT_PAIR_HALVES :
								       DRM_FTT_PAIR_NEIGHBOURS;
		call->tensors[FTT_B] = r->cos.tensor;
		call->tensors[count++] = r->sin.tensor;
	}
	call->op = tt_op_tensors(type, TT_ARRAY(call->tensors, count));
	call->op.params = TT_ARRAY(call->params, ARRAY_SIZE(call->params));
}

/* The driver's own check, so that a mistake is named before a card is needed or a file is read. */
static void check_call(const struct request *r)
{
	struct ftt_reason why;
	struct call call;
	struct ftt_op op;
	int err;

	describe_call(&call, r);
	err = ftt_op_begin(&op, &call.op, &why);
	memcpy(op.tensor, call.tensors, sizeof(call.tensors));
	memcpy(op.params, call.params, sizeof(call.params));
	err = err ?: ftt_op_check(&op, &why);
	if (err == -EINVAL)
		mismatch(r);
	if (err)
		die("%s: %s", r->kind.name, why.text);
}

static void find_angles(const struct tt_group *group, struct request *r)
{
	const struct drm_ftt_tensor tensors[] = {
		r->cos.tensor, r->sin.tensor, r->arrays[FTT_B].tensor, r->frequencies.tensor,
	};
	struct drm_ftt_op ops[] = {
		stage_array(&r->frequencies),
		tt_op_tensors(DRM_FTT_OP_ANGLES, TT_ARRAY(tensors, ARRAY_SIZE(tensors))),
	};
	const float magnitude = 1;

	ops[1].params = TT_ARRAY(&magnitude, 1);
	check(tt_execute(group, TT_ARRAY(ops, ARRAY_SIZE(ops))), "find the angles");
}

/* Cores share out the result's tiles. Unless each takes a product, several cost no more than one. */
static u32 useful_cores(const struct request *r)
{
	bool multiplies = r->kind.type == DRM_FTT_OP_MATMUL || r->kind.type == DRM_FTT_OP_ATTENTION;
	const u32 *size = r->arrays[r->kind.type == DRM_FTT_OP_REDUCE ? FTT_A : FTT_OUT].tensor.size;

	return DIV_ROUND_UP(ftt_tiles(size[0]) * ftt_tiles(size[1]) * size[2] * size[3],
			    multiplies ? 1 : FTT_DST_TILES);
}

int cmd_op(int argc, char **argv)
{
	struct request r = { .epsilon = DEFAULT_EPSILON, .scale = 1, .base = DEFAULT_BASE };
	struct drm_ftt_op uploads[FTT_OPERANDS];
	struct input *inputs[FTT_OPERANDS];
	struct tt_group group;
	struct output output;
	struct call call;
	char *failure;
	bool rotates;
	int fd;

	argp_parse(&argp, argc, argv, 0, NULL, &r);
	rotates = r.kind.type == DRM_FTT_OP_ROPE;
	prepare_output(&output, r.out_path);
	r.arrays[FTT_OUT].input.name = output.name;
	for (u32 i = 1; i < r.count; i++)
		inputs[i - 1] = &r.arrays[i].input;
	read_inputs(inputs, r.count - 1, read_array);
	choose_formats(&r);
	if (!r.kind.shape(r.arrays, r.count))
		mismatch(&r);
	if (rotates)
		prepare_angles(&r);
	check_call(&r);

	fd = open_card();
	for (u32 i = 0; i < r.count; i++)
		make_buffers(fd, &r.arrays[i]);
	if (rotates) {
		make_buffers(fd, &r.cos);
		make_buffers(fd, &r.sin);
		make_buffers(fd, &r.frequencies);
	}
	for (u32 i = 1; i < r.count; i++)
		uploads[i - 1] = stage_array(&r.arrays[i]);

	/* Others may be waiting for cores, so they are held only while they work. */
	lease_shared_cores(fd, &group, useful_cores(&r));
	transfer(&group, TT_ARRAY(uploads, r.count - 1), "upload");
	if (rotates)
		find_angles(&group, &r);
	describe_call(&call, &r);
	failure = run_op(&group, &call.op);
	if (failure)
		die("%s", failure);
	fetch_array(&group, &r.arrays[FTT_OUT]);
	tt_group_destroy(&group);

	save_array(&r.arrays[FTT_OUT], &output);
	return EXIT_SUCCESS;
}
