// SPDX-License-Identifier: GPL-2.0-only
/*
 * The contract of Documentation/numbers.rst for ADD, MUL, RMS_NORM and MATMUL. Padding always
 * holds arbitrary patterns.
 */
#include "reference.h"

#define NORM_ERROR	1e-5
#define PRODUCT_ERROR	0x1p-7
#define SMALLEST_TERM	0x1p-100

struct sum {
	enum drm_ftt_op_type type;
	float epsilon;
	struct matrix out, a, b;
};

/* Each digit of @mix, in base three, picks an operand's format. Zero is all bf16. */
#define MIXES		27

static struct sum new_mixed_sum(int fd, enum drm_ftt_op_type type, u32 m, u32 k, u32 n, u32 mix)
{
	static const enum ftt_tile_format floats[] = { FTT_TILE_BF16, FTT_TILE_FP32, FTT_TILE_FP16 };
	bool product = type == DRM_FTT_OP_MATMUL;
	struct sum sum = {
		.type = type,
		.out = new_matrix(fd, m, n, floats[mix % 3]),
		.a = new_matrix(fd, m, product ? k : n, floats[mix / 3 % 3]),
		.b = new_matrix(fd, product ? k : type == DRM_FTT_OP_RMS_NORM ? 1 : m, n,
				floats[mix / 9 % 3]),
	};

	fill_with_patterns(&sum.a);
	fill_with_patterns(&sum.b);
	return sum;
}

static struct sum new_sum(int fd, enum drm_ftt_op_type type, u32 m, u32 k, u32 n)
{
	return new_mixed_sum(fd, type, m, k, n, 0);
}

static void free_sum(int fd, struct sum *sum)
{
	free_matrix(fd, &sum->out);
	free_matrix(fd, &sum->a);
	free_matrix(fd, &sum->b);
}

static int run(const struct tt_group *group, const struct sum *s, struct drm_ftt_fault *fault)
{
	struct drm_ftt_tensor tensors[] = { tensor_of(&s->out), tensor_of(&s->a), tensor_of(&s->b) };
	struct drm_ftt_op op = tt_op_tensors(s->type, TT_ARRAY(tensors, ARRAY_SIZE(tensors)));
	uint64_t seqno;

	op.params = TT_ARRAY(&s->epsilon, s->type == DRM_FTT_OP_RMS_NORM);
	OK(tt_submit_ops(group, TT_ARRAY(&op, 1), NULL, &seqno));
	return tt_wait(group, seqno, TT_FOREVER, fault);
}

#define for_each_element(row, column, matrix) \
	for (u32 row = 0; row < (matrix)->rows; row++) \
		for (u32 column = 0; column < (matrix)->columns; column++)

/* A double cannot hold every sum. One that is rounded to odd still rounds as the exact one does. */
static double sum_of(double a, double b)
{
	double sum = a + b, lost = fabs(a) > fabs(b) ? b - (sum - a) : a - (sum - b);
	u64 bits;

	memcpy(&bits, &sum, sizeof(bits));
	return isfinite(sum) && lost && !(bits & 1) ? nextafter(sum, lost * INFINITY) : sum;
}

static void check_elementwise(const struct sum *s)
{
	for_each_element(row, column, &s->out) {
		double a = value_at(&s->a, row, column), b = value_at(&s->b, row, column);
		double got = value_at(&s->out, row, column);
		double exact = s->type == DRM_FTT_OP_ADD ? sum_of(a, b) : a * b;
		bool lax = (s->a.format != s->out.format || s->b.format != s->out.format) &&
			   fmin(fabs(exact), fmin(fabs(a), fabs(b))) < SMALLEST_TERM;

		if (!is_rounded(s->out.format, got, exact) &&
		    !(lax && is_rounded(s->out.format, got, (float)exact)))
			FAIL("(%u, %u): %a and %a gave %a, not %a", row, column, a, b, got, exact);
	}
}

/* @got is something within NORM_ERROR of @exact, rounded. */
static bool is_near(enum ftt_tile_format format, double got, double exact)
{
	double least = fabs(exact) * (1 - NORM_ERROR), most = fabs(exact) * (1 + NORM_ERROR);

	if (isnan(exact))
		return isnan(got);
	return !signbit(got) == !signbit(exact) && fabs(got) <= round_to(format, most) &&
	       (least < SMALLEST_NORMAL || fabs(got) >= round_to(format, least));
}

static void check_norm(const struct sum *s)
{
	double squares = 0;

	for_each_element(row, column, &s->out) {
		double x = value_at(&s->a, row, column), weight = value_at(&s->b, 0, column);
		double got = value_at(&s->out, row, column), exact;

		for (u32 i = 0; !column && i < s->a.columns; i++)
			squares = (i ? squares : 0) + pow(value_at(&s->a, row, i), 2);
		exact = x / sqrt(squares / s->a.columns + s->epsilon) * weight;
		if (!is_near(s->out.format, got, exact))
			FAIL("(%u, %u): %a by %a, with squares of %a and epsilon %a, gave %a, not %a",
			     row, column, x, weight, squares, s->epsilon, got, exact);
	}
}

static double *values_of(const struct matrix *matrix, bool *in_range)
{
	double *values = calloc((size_t)matrix->rows * matrix->columns, sizeof(*values)), *at = values;

	for_each_element(row, column, matrix) {
		*at = value_at(matrix, row, column);
		*in_range &= fabs(*at++) < PRODUCT_LIMIT;
	}
	return values;
}

/*
 * An output is NaN if a value out of range reaches it. With more than one row of tiles, others may
 * be NaN too, or the job may fail. Returns false if it did, and so the group is gone.
 */
static bool check_product(const struct tt_group *group, const struct sum *s)
{
	u32 k = s->a.columns, n = s->out.columns;
	bool in_range = true, small = s->out.rows <= TT_TILE_SIDE;
	double *a = values_of(&s->a, &in_range), *b = values_of(&s->b, &in_range);
	struct drm_ftt_fault fault;
	int err = run(group, s, &fault);

	if (err) {
		REFUSED(err, EREMOTEIO, "out of range in MATMUL");
		CHECK_EQ(fault.code, OUT_OF_RANGE);
		CHECK(!in_range && !small && group->width * group->height > 1);
	}
	for (u32 i = 0; !err && i < s->out.rows * n; i++) {
		double got = value_at(&s->out, i / n, i % n), exact = 0, magnitudes = 0;
		bool reached = false;

		for (u32 j = 0; j < k; j++) {
			double x = a[i / n * k + j], y = b[j * n + i % n];

			exact += x * y;
			magnitudes += fabs(x * y);
			reached |= !(fabs(x) < PRODUCT_LIMIT && fabs(y) < PRODUCT_LIMIT);
		}
		if (isnan(got) ? !reached && (in_range || small) :
		    reached || !(fabs(got - exact) <= PRODUCT_ERROR * magnitudes + k * SMALLEST_TERM))
			FAIL("(%u, %u) is %a, not %a", i / n, i % n, got, reached ? NAN : exact);
	}
	free(a);
	free(b);
	return !err;
}

static void check(const struct tt_group *group, const struct sum *s)
{
	if (s->type == DRM_FTT_OP_MATMUL) {
		CHECK(check_product(group, s));
		return;
	}
	OK(run(group, s, NULL));
	(s->type == DRM_FTT_OP_RMS_NORM ? check_norm : check_elementwise)(s);
}

TEST(known_hard_cases_are_right)
{
#define CASE(type, m, k, n) DRM_FTT_OP_##type, m, k, n
	static const struct {
		enum drm_ftt_op_type type;
		u32 m, k, n;
		double a[4], b[4], out[4];
		float epsilon;
	} cases[] = {
		{ CASE(MUL, 1, 0, 2), { 1e25, -INFINITY }, { 1e25, -INFINITY },
		  { INFINITY, INFINITY } },
		{ CASE(MUL, 1, 0, 2), { NAN, -INFINITY }, { 0.5, 0.125 }, { NAN, -INFINITY } },
		{ CASE(MUL, 1, 0, 1), { 0x1.fep-60 }, { 0x1.06p-61 }, { 0x1.04p-120 } },
		{ CASE(ADD, 1, 0, 3), { INFINITY, 256, 1 }, { -INFINITY, 1, 7 / 2048.0 },
		  { NAN, 256, 1 } },
		{ CASE(MATMUL, 1, 2, 2), { NAN, 1 }, { 0.5, 0, 1, 1 }, { NAN, NAN } },
		{ CASE(MATMUL, 1, 1, 1), { 1e30 }, { 1e20 }, { NAN } },
		{ CASE(MATMUL, 1, 2, 2), { 1, 1 }, { INFINITY, 2, -INFINITY, 3 }, { NAN, 5 } },
		{ CASE(MATMUL, 1, 1, 2), { 0x1.fep52 }, { 0x1p52, 0x1p53 }, { 0x1.fep104, NAN } },
		{ CASE(RMS_NORM, 2, 0, 2), { 3e18, 3e18, 1e25, 1e25 }, { 1, 1 }, { 1, 1, 1, 1 },
		  1e-5 },
		{ CASE(RMS_NORM, 1, 0, 4), { NAN, 1, 1, 1 }, { 1, 1, 1, 1 }, { NAN, NAN, NAN, NAN },
		  1e-5 },
		{ CASE(RMS_NORM, 2, 0, 2), { 1e-19, 1e-19, 0, 0 }, { 1, 1 }, { 1, 1, NAN, NAN } },
		{ CASE(RMS_NORM, 1, 0, 4), { 0x1p127, 0x1p-100, 0, 0 }, { 1, 0x1p127, 1, 1 },
		  { 2, 0x1p-99, 0, 0 } },
	};
	struct tt_group group = new_group(open_card(), 2, 0);

	for (const typeof(*cases) *c = cases; c < cases + ARRAY_SIZE(cases); c++) {
		struct sum s = new_sum(group.fd, c->type, c->m, c->k, c->n);

		context("case %td", c - cases);
		s.epsilon = c->epsilon;
		for_each_element(row, column, &s.a)
			set_at(&s.a, row, column, c->a[row * s.a.columns + column]);
		for_each_element(row, column, &s.b)
			set_at(&s.b, row, column, c->b[row * c->n + column]);
		check(&group, &s);
		for_each_element(row, column, &s.out)
			CHECK(is_same(value_at(&s.out, row, column), c->out[row * c->n + column]));
	}
}

/* Often thin, and often just short of or past a face or a tile. */
static u32 random_length(u32 most)
{
	u32 kind = random_in(0, 2);

	return !kind ? random_in(1, 9) :
	       kind == 1 ? random_in(1, most / 16) * 16 + random_in(0, 2) - 1 : random_in(1, most);
}

/* Each round pairs every pattern with another, which is close to it in every second round. */
TEST(sums_and_products_of_all_patterns_round_once_to_nearest_even)
{
	struct tt_group group = new_group(open_card(), 3, 0);

	for (u32 round = 0; round < rounds(4, 400); round++) {
		struct sum s = new_sum(group.fd, round / 2 % 2 ? DRM_FTT_OP_MUL : DRM_FTT_OP_ADD,
				       256, 0, 256);

		for (u32 i = 0, first = random_u64(); i <= UINT16_MAX; i++) {
			set_bits(&s.a, i, first + i);
			if (round % 2)
				set_bits(&s.b, i, (first + i + random_in(0, 2560) - 1280) ^
						  random_in(0, 1) << 15);
		}
		check(&group, &s);
		free_sum(group.fd, &s);
	}
}

TEST(elementwise_ops_of_any_shape_and_format_keep_special_values)
{
	struct tt_group group = new_group(open_card(), 2, 0);

	for (u32 round = 0; round < rounds(4, 100) * MIXES; round++) {
		struct sum s = new_mixed_sum(group.fd, round % 2 ? DRM_FTT_OP_MUL : DRM_FTT_OP_ADD,
					     random_length(70), 0, random_length(100), round % MIXES);

		context("op %u, mix %u", s.type, round % MIXES);
		check(&group, &s);
		free_sum(group.fd, &s);
	}
}

TEST(norms_are_right_at_every_scale)
{
	struct tt_group group = new_group(open_card(), 3, 0);

	for (u32 round = 0; round < rounds(3, 60) * MIXES; round++) {
		u32 mix = round % 3 ? random_in(0, MIXES - 1) : 0;
		struct sum s = new_mixed_sum(group.fd, DRM_FTT_OP_RMS_NORM, random_length(70), 0,
					     random_length(200), mix);
		int range = s.a.format == FTT_TILE_FP16 ? 15 : 127;

		context("mix %u", mix);
		s.epsilon = round % 2 ? fabs(random_value(-126, 127)) : round % 4 ? 1e-5 : 0;
		/* A quarter of the rows keep their arbitrary patterns. */
		for (u32 row = 0; row < s.a.rows; row++) {
			int most = range - (int)random_in(0, 2 * range - 1), kind = random_in(0, 3);
			int least = kind == 1 ? -130 : most - 3;

			for (u32 column = 0; kind && column < s.a.columns; column++)
				set_at(&s.a, row, column, random_value(least, most));
			if (kind == 3)
				set_bits(&s.a, datum_at(&s.a, row, random_in(0, s.a.columns - 1)),
					 random_pattern(s.a.format));
		}
		check(&group, &s);
		free_sum(group.fd, &s);
	}
}

/* Equal terms round the same way each time, so their errors add up. */
TEST(a_long_row_keeps_the_precision_of_f32)
{
	struct tt_group group = new_group(open_card(), 1, 0);
	struct sum s = new_mixed_sum(group.fd, DRM_FTT_OP_RMS_NORM, 1, 0, 32768, MIXES / 2);

	for (u32 round = 0; round < rounds(3, 30); round++) {
		double value = random_value(0, 0);

		for_each_element(row, column, &s.a)
			set_at(&s.a, row, column, value);
		check(&group, &s);
	}
}

/* In fp32 each result is a tie of bf16's, though the exact one is not. */
TEST(a_result_for_a_narrower_format_is_still_rounded_once)
{
	static const double cases[][3] = {
		{ 0x1.01p0, 0x1p-40, 0x1.02p0 }, { -0x1.03p0, 0x1p-40, -0x1.02p0 },
		{ 0x1.00fffep0, 0x1.000002p0, 0x1.02p0 }, { 0x1.030002p0, 0x1.fffffcp-1, 0x1.02p0 },
	};
	struct tt_group group = new_group(open_card(), 1, 0);

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sum s = new_mixed_sum(group.fd, i < 2 ? DRM_FTT_OP_ADD : DRM_FTT_OP_MUL, 1, 0,
					     1, MIXES / 2 - 1);

		set_at(&s.a, 0, 0, cases[i][0]);
		set_at(&s.b, 0, 0, cases[i][1]);
		check(&group, &s);
		CHECK(value_at(&s.out, 0, 0) == cases[i][2]);
	}
}

static void fill_in_range(struct matrix *matrix)
{
	int most = random_in(0, 2) ? 51 : (int)random_in(0, 151) - 100;
	int least = random_in(0, 2) ? most - 4 : -130;

	for_each_element(row, column, matrix)
		set_at(matrix, row, column, random_value(least, most));
}

static u32 random_out_of_range(void)
{
	static const u16 usual[] = { 0x7f80, 0x7fc0, 0x7fff, 0x5a00 };
	u32 kind = random_in(0, ARRAY_SIZE(usual));

	return (kind < ARRAY_SIZE(usual) ? usual[kind] : random_in(0x5a00, 0x7fff)) |
	       random_in(0, 1) << 15;
}

/* A bad value marks only its own row or column, so one product tries a place in half of them. */
TEST(a_product_finds_a_bad_value_at_every_place_and_none_in_padding)
{
	static const u32 shapes[][3] = { { 32, 32, 32 }, { 8, 32, 32 }, { 19, 21, 23 }, { 3, 7, 9 } };
	struct tt_group group = new_group(open_card(), 1, 0);

	for (u32 shape = 0; shape < ARRAY_SIZE(shapes); shape++) {
		const u32 *size = shapes[shape];
		struct sum s = new_sum(group.fd, DRM_FTT_OP_MATMUL, size[0], size[1], size[2]);

		for (u32 round = 0; round < 2 * TT_TILE_SIDE; round++) {
			context("shape %u, round %u", shape, round);
			fill_in_range(&s.a);
			fill_in_range(&s.b);
			for (u32 i = round % 2; i < TT_TILE_SIDE; i += 2) {
				u32 inner = (i + round / 2) % TT_TILE_SIDE;

				set_bits(&s.a, datum_at(&s.a, i, inner), random_out_of_range());
				set_bits(&s.b, datum_at(&s.b, inner, i), random_out_of_range());
			}
			check(&group, &s);
		}
	}
}

static void spoil(struct matrix *matrix)
{
	size_t datum = datum_at(matrix, random_in(0, matrix->rows - 1),
				random_in(0, matrix->columns - 1));
	u8 *tile = matrix->buffer.data + datum / TILE_DATUMS * tile_bytes(matrix->format);
	u32 at = datum % TILE_DATUMS;

	if (matrix->format == FTT_TILE_BF16) {
		set_bits(matrix, datum, random_out_of_range());
		return;
	}
	tile[at / BLOCK_DATUMS] = random_in(190, 254);
}

/* Their padding rows are huge, and their padding columns that have blocks to themselves. */
static void make_weights_block_float(int fd, struct sum *s, enum ftt_tile_format format)
{
	u32 height = in_whole_tiles(s->b.rows), width = in_whole_tiles(s->b.columns);
	float *values = calloc(height * width, sizeof(*values));
	struct matrix old = s->b;

	for (u32 i = 0; i < height * width; i++) {
		u32 row = i / width, column = i % width;

		if (row >= old.rows || column / BLOCK_DATUMS * BLOCK_DATUMS >= old.columns)
			values[i] = random_value(60, 126);
		else if (column < old.columns)
			values[i] = value_at(&old, row, column);
	}
	s->b = new_matrix(fd, old.rows, old.columns, format);
	OK(tt_tilize(s->b.buffer.data, format - FTT_TILE_BF16, values, height, width, width));
	free_matrix(fd, &old);
	free(values);
}

/* Returns whether the job failed. */
static bool try_product(int fd, u32 width, u32 height, u32 m, u32 k, u32 n, u32 spoiled)
{
	struct sum s = new_sum(fd, DRM_FTT_OP_MATMUL, m, k, n);
	enum ftt_tile_format format = random_in(FTT_TILE_BF16, FTT_TILE_BFP4);
	struct tt_group group;
	bool succeeded;

	context("%u x %u x %u in format %u on %u x %u cores, operand %u spoiled", m, k, n, format,
		width, height, spoiled);
	fill_in_range(&s.a);
	fill_in_range(&s.b);
	if (format != FTT_TILE_BF16)
		make_weights_block_float(fd, &s, format);
	if (spoiled)
		spoil(spoiled == 1 ? &s.a : &s.b);
	OK(tt_group_create_shape(fd, &group, width, height, 0, DRM_FTT_GROUP_WAIT));
	succeeded = check_product(&group, &s);
	OK(tt_group_destroy(&group));
	free_sum(fd, &s);
	return !succeeded;
}

TEST(a_product_on_any_group_marks_or_fails_for_one_bad_value)
{
	u32 failures = 0, tries = rounds(60, 1500);
	int fd = open_card();

	for (u32 round = 0; round < tries; round++)
		failures += try_product(fd, random_in(1, 3), random_in(1, 2), random_length(200),
					random_length(130), random_length(100), round % 3);
	/* Both outcomes must have been seen. */
	CHECK(failures && failures < tries * 2 / 3);
}

/* The planner has these cores multicast their operands, and gives some only stand-ins. */
TEST(cores_that_divide_the_screening_miss_nothing)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(5, 90); round++)
		CHECK_EQ(try_product(fd, 8, 5, 130, 500, 220, round % 3), round % 3 != 0);
}
