// SPDX-License-Identifier: GPL-2.0-only
/* ftt op: runs one built-in op on arrays from .npy files. */
#include <math.h>

#include "ftt.h"
#include "npy.h"

#define DEFAULT_CORES	8
#define DEFAULT_EPSILON	1e-5f
/* An elementwise op pads its last row, which is at most this long. */
#define MAX_PADDING	(NPY_MAX_ELEMENTS / DRM_FTT_MAX_DIM)

enum { KEY_WEIGHTS = FIRST_LONG_KEY, KEY_EPS };

struct array {
	struct input input;
	struct npy_header header;
	float *values;
	/* How the card sees it. */
	u64 rows, columns;
	enum drm_ftt_format format;
	struct tt_buffer host, card;
};

struct request {
	const struct kind *kind;
	struct array a, b, out;
	const char *out_path, *weights, *eps;
	float epsilon;
};

static void shape_elementwise(struct request *r);
static void shape_matmul(struct request *r);
static void shape_rms_norm(struct request *r);

static const struct kind {
	const char *name;
	enum drm_ftt_op_type type;
	/* Checks the inputs' shapes against each other, and lays out all three arrays. */
	void (*shape)(struct request *r);
} kinds[] = {
	{ "add", DRM_FTT_OP_ADD, shape_elementwise },
	{ "mul", DRM_FTT_OP_MUL, shape_elementwise },
	{ "matmul", DRM_FTT_OP_MATMUL, shape_matmul },
	{ "rms_norm", DRM_FTT_OP_RMS_NORM, shape_rms_norm },
};

static const char *const format_names[] = {
	[DRM_FTT_FORMAT_BF16] = "bf16",
	[DRM_FTT_FORMAT_BFP8] = "bfp8",
	[DRM_FTT_FORMAT_BFP4] = "bfp4",
};

static void parse_word(struct request *r, const char *word, struct argp_state *state)
{
	if (state->arg_num == 1) {
		r->a.input.path = word;
	} else if (state->arg_num == 2) {
		r->b.input.path = word;
	} else if (state->arg_num) {
		usage_error(state, "'%s' is one file too many", word);
	} else {
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (!strcmp(word, kinds[i].name))
				r->kind = &kinds[i];
		if (!r->kind)
			usage_error(state, "there is no op '%s': use add, mul, matmul or rms_norm",
				    word);
	}
}

static enum drm_ftt_format parse_format(const char *name, struct argp_state *state)
{
	for (size_t i = 0; i < ARRAY_SIZE(format_names); i++)
		if (!strcmp(name, format_names[i]))
			return i;
	usage_error(state, "--weights takes bf16, bfp8 or bfp4, not '%s'", name);
	return DRM_FTT_FORMAT_BF16;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *r = state->input;
	char *end;

	switch (key) {
	case 'o':
		r->out_path = arg;
		return 0;
	case KEY_WEIGHTS:
		r->weights = arg;
		r->b.format = parse_format(arg, state);
		return 0;
	case KEY_EPS:
		r->eps = arg;
		r->epsilon = strtof(arg, &end);
		if (end == arg || *end || !isfinite(r->epsilon) || signbit(r->epsilon))
			usage_error(state, "--eps takes a finite number from 0 up, not '%s'", arg);
		return 0;
	case ARGP_KEY_ARG:
		parse_word(r, arg, state);
		return 0;
	case ARGP_KEY_END:
		if (!r->b.input.path || !r->out_path || !*r->out_path)
			usage_error(state, "expected an op, two .npy files and -o OUT.npy");
		else if (r->b.format != DRM_FTT_FORMAT_BF16 && r->kind->type != DRM_FTT_OP_MATMUL)
			usage_error(state, "--weights %s is only for matmul", r->weights);
		else if (r->eps && r->kind->type != DRM_FTT_OP_RMS_NORM)
			usage_error(state, "--eps is only for rms_norm");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "output", 'o', "OUT.npy", .doc = "Where the result goes, as float32" },
		{ "weights", KEY_WEIGHTS, "FORMAT",
		  .doc = "How matmul stores B: bf16 (the default), bfp8 or bfp4" },
		{ "eps", KEY_EPS, "E", .doc = "The epsilon of rms_norm (default 1e-5)" },
		{}
	},
	.parser = parse,
	.args_doc = "add|mul|matmul|rms_norm A.npy B.npy -o OUT.npy",
	.doc = "Run one op on the card, in bf16. For rms_norm, B is gamma.\v"
	       "Without --cores it takes as many as the work can use, up to 8. "
	       "The name - stands for standard input or output.",
	.children = job_children,
};

static void read_values(struct array *array)
{
	struct ftt_reason why;

	array->values = need(calloc(array->header.count + MAX_PADDING, sizeof(float)));
	if (npy_read_data(array->input.file, &array->header, array->values, &why))
		die("%s: %s", array->input.name, why.text);
}

/* The last axis gives the columns, and all the others together the rows. */
static void read_array(struct input *input)
{
	struct array *array = container_of(input, struct array, input);
	const struct npy_shape *shape = &array->header.shape;
	struct ftt_reason why;

	if (npy_read_header(input->file, &array->header, &why))
		die("%s: %s", input->name, why.text);
	array->columns = shape->dims ? shape->length[shape->dims - 1] : 1;
	array->rows = array->header.count / array->columns;
	if (input->is_stream)
		read_values(array);
}

static void mismatch(const struct request *r, const char *rule)
{
	char a[NPY_TEXT_BYTES], b[NPY_TEXT_BYTES];

	die("shape mismatch: %s is %s and %s is %s, but %s needs %s",
	    r->a.input.name, npy_format_shape(a, &r->a.header.shape),
	    r->b.input.name, npy_format_shape(b, &r->b.header.shape), r->kind->name, rule);
}

static void lay_out_like(struct array *array, const struct array *other)
{
	array->header = other->header;
	array->rows = other->rows;
	array->columns = other->columns;
}

static void shape_elementwise(struct request *r)
{
	const struct npy_shape *a = &r->a.header.shape, *b = &r->b.header.shape;
	u64 count = r->a.header.count;

	if (a->dims != b->dims || memcmp(a->length, b->length, a->dims * sizeof(*a->length)))
		mismatch(r, "the same shape twice");

	/* The shape does not matter here, so take the one that fills the fewest tiles. */
	r->a.columns = TT_TILE_SIDE * DIV_ROUND_UP(count, (u64)TT_TILE_SIDE * DRM_FTT_MAX_DIM);
	r->a.rows = DIV_ROUND_UP(count, r->a.columns);
	r->b.columns = r->a.columns;
	r->b.rows = r->a.rows;
	lay_out_like(&r->out, &r->a);
}

/* As numpy's @, for a B of one or two dimensions. */
static void shape_matmul(struct request *r)
{
	const struct npy_shape *b = &r->b.header.shape;
	struct npy_shape *out = &r->out.header.shape;

	if (!r->a.header.shape.dims || !b->dims || b->dims > 2 || b->length[0] != r->a.columns)
		mismatch(r, "(..., K) and (K, N) or (K,)");

	r->b.rows = b->length[0];
	r->b.columns = r->b.header.count / r->b.rows;
	lay_out_like(&r->out, &r->a);
	r->out.columns = r->b.columns;
	r->out.header.count = r->out.rows * r->out.columns;
	out->length[out->dims - 1] = r->out.columns;
	out->dims -= b->dims == 1;
}

static void shape_rms_norm(struct request *r)
{
	if (r->b.rows != 1 || r->b.columns != r->a.columns)
		mismatch(r, "(..., N) and (N,)");
	lay_out_like(&r->out, &r->a);
}

static u64 tiled_bytes(const struct array *array)
{
	u64 bytes = tt_tiled_bytes(array->format, array->rows, array->columns);

	if (array->rows > DRM_FTT_MAX_DIM || array->columns > DRM_FTT_MAX_DIM)
		die("%s: too large: %llu x %llu, and the limit is %u each way",
		    array->input.name, array->rows, array->columns, DRM_FTT_MAX_DIM);
	if (bytes > DRM_FTT_MAX_HOST_BYTES)
		die("%s: too large: %llu bytes as tiles, and the limit is %llu",
		    array->input.name, bytes, DRM_FTT_MAX_HOST_BYTES);
	return bytes;
}

static void make_buffers(int fd, struct array *array)
{
	u64 bytes = tiled_bytes(array);

	if (tt_buffer_create(fd, &array->card, bytes, DRM_FTT_PLACE_INTERLEAVED, 0) ||
	    tt_buffer_create(fd, &array->host, bytes, DRM_FTT_PLACE_HOST, 0))
		die("%s: cannot make a buffer for it: %s", array->input.name, tt_error());
}

/* Returns the op that finishes the upload. */
static struct drm_ftt_op stage_input(struct array *array)
{
	float *values;

	if (!array->values)
		read_values(array);
	values = array->values;
	for (u64 i = 0; array->format != DRM_FTT_FORMAT_BF16 && i < array->header.count; i++)
		if (!isfinite(values[i]))
			die("%s: element %llu is %f, which %s cannot hold",
			    array->input.name, i, values[i], format_names[array->format]);

	if (tt_tilize(array->host.data, array->format, values, array->rows, array->columns,
		      array->columns))
		die("%s: %s", array->input.name, tt_error());
	free(values);
	return tt_op_copy(tt_at(&array->card, 0), tt_at(&array->host, 0), array->host.size);
}

static void save_output(const struct array *array, const struct output *output)
{
	float *values = need(calloc(array->rows, array->columns * sizeof(float)));
	char header[NPY_TEXT_BYTES];

	check(tt_untilize(values, array->format, array->host.data, array->rows, array->columns,
			  array->columns), "convert from tiles");
	write_output(output, header, npy_format_header(header, &array->header.shape), values,
		     array->header.count * sizeof(*values));
	free(values);
}

static struct drm_ftt_op make_op(const struct request *r)
{
	struct drm_ftt_operand out = tt_at(&r->out.card, 0);
	struct drm_ftt_operand a = tt_at(&r->a.card, 0), b = tt_at(&r->b.card, 0);
	u32 m = r->out.rows, n = r->out.columns;

	switch (r->kind->type) {
	case DRM_FTT_OP_ADD:
		return tt_op_add(out, a, b, m, n);
	case DRM_FTT_OP_MUL:
		return tt_op_mul(out, a, b, m, n);
	case DRM_FTT_OP_MATMUL:
		return tt_op_matmul(out, a, b, m, r->a.columns, n, r->b.format);
	default:
		return tt_op_rms_norm(out, a, b, m, n, r->epsilon);
	}
}

/* Cores share out the output's tiles, but a norm keeps each row of tiles together. */
static u32 useful_cores(const struct request *r)
{
	u64 pieces = DIV_ROUND_UP(r->out.rows, TT_TILE_SIDE);

	if (r->kind->type != DRM_FTT_OP_RMS_NORM)
		pieces *= DIV_ROUND_UP(r->out.columns, TT_TILE_SIDE);
	return min(pieces, DEFAULT_CORES);
}

int cmd_op(int argc, char **argv)
{
	struct request r = { .epsilon = DEFAULT_EPSILON };
	struct array *arrays[] = { &r.a, &r.b, &r.out };
	struct drm_ftt_op uploads[2], op;
	struct tt_group group;
	struct output output;
	char *failure;
	int fd;

	argp_parse(&argp, argc, argv, 0, NULL, &r);
	prepare_output(&output, r.out_path);
	r.out.input.name = output.name;
	read_inputs((struct input *[]){ &r.a.input, &r.b.input }, 2, read_array);
	r.kind->shape(&r);
	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		tiled_bytes(arrays[i]);

	fd = open_card();
	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		make_buffers(fd, arrays[i]);
	uploads[0] = stage_input(&r.a);
	uploads[1] = stage_input(&r.b);

	/* Others may be waiting for cores, so they are held only while they work. */
	lease_cores(fd, &group, useful_cores(&r));
	check(tt_execute(&group, TT_ARRAY(uploads, ARRAY_SIZE(uploads))), "upload");
	op = make_op(&r);
	failure = run_op(&group, &op);
	if (failure)
		die("%s", failure);
	op = tt_op_copy(tt_at(&r.out.host, 0), tt_at(&r.out.card, 0), r.out.host.size);
	check(tt_execute(&group, TT_ARRAY(&op, 1)), "download");
	tt_group_destroy(&group);

	save_output(&r.out, &output);
	return EXIT_SUCCESS;
}
