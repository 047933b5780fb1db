// SPDX-License-Identifier: GPL-2.0-only
/* MATMUL with tensors, against doubles: batches, transposed weights, addends and f32 results. */
#include "values.h"

#define F32		DRM_FTT_FORMAT_F32
#define BF16		DRM_FTT_FORMAT_BF16
#define BFP8		DRM_FTT_FORMAT_BFP8
#define INT4		DRM_FTT_FORMAT_INT4
#define TILES		DRM_FTT_LAYOUT_TILES
#define TRANSPOSED	DRM_FTT_LAYOUT_TRANSPOSED_TILES

/* The matrix unit adds each eight terms with ten bits below the largest. */
#define MOST_SUM_ERROR	0.001
#define PRODUCT_LIMIT	0x1p53

enum { OUT, A, B, C, TENSORS };

struct sizes {
	u32 m, k, n, third, fourth;
};

static struct tt_group group_of(int fd, u32 width, u32 height)
{
	struct tt_group group;

	OK(tt_group_create_shape(fd, &group, width, height, TENSOR_L1_BYTES, DRM_FTT_GROUP_WAIT));
	return group;
}

static u32 random_divisor(u32 number)
{
	u32 divisor = random_in(1, number + 1);

	while (number % divisor)
		divisor--;
	return divisor;
}

static struct tensor random_input(u32 format, u32 layout, u32 columns, u32 rows, struct sizes s)
{
	struct tensor tensor = RESULT(format, layout, columns, rows, random_divisor(s.third),
				      random_divisor(s.fourth));

	fill_normal(&tensor, 0, 1);
	return tensor;
}

/* Simulating other layouts is slow, so only small products have them. */
static u32 layout_for(struct sizes s)
{
	return s.m * s.k * s.n < 1 << 17 ? random_layout() : TILES;
}

static void make_product(struct tensor *t, struct sizes s, u32 format, u32 layout)
{
	t[OUT] = RESULT(random_in(0, 1) ? F32 : BF16, layout_for(s), s.n, s.m, s.third, s.fourth);
	t[A] = random_input(BF16, layout_for(s), s.k, s.m, s);
	t[B] = random_input(format, layout, s.n, s.k, s);
	t[C] = (struct tensor){};
	if (random_in(0, 2))
		t[C] = random_input(random_in(0, 1) ? F32 : BF16, layout_for(s), s.n,
				    random_in(0, 1) ? s.m : 1, s);
}

static void make_any_product(struct tensor *t, struct sizes s)
{
	u32 format = random_in(BF16, DRM_FTT_FORMAT_BFP4);
	u32 layout = format == BF16 ? layout_for(s) : TILES;

	make_product(t, s, format, random_in(0, 1) ? TRANSPOSED : layout);
}

/* An operand's matrix for one of the result's, with NaN for the values that are out of range. */
static double *screened(const struct tensor *t, u32 operand, u32 matrix)
{
	const u32 *size = t[operand].view.size;
	double *values = calloc(size[0] * size[1], sizeof(*values));

	for (u32 i = 0; i < size[0] * size[1]; i++) {
		values[i] = value_for(&t[operand], &t[OUT], i % size[0], i / size[0], matrix);
		if (!(fabs(values[i]) < PRODUCT_LIMIT))
			values[i] = NAN;
	}
	return values;
}

static double *expect(const struct tensor *t)
{
	const u32 *size = t[OUT].view.size, k = t[A].view.size[0], n = size[0];
	double *expected = calloc(count_elements(&t[OUT]), sizeof(*expected)), *sums = expected;

	for (u32 matrix = 0; matrix < size[2] * size[3]; matrix++) {
		double *a = screened(t, A, matrix), *b = screened(t, B, matrix);

		for (u32 row = 0; row < size[1]; row++, sums += n) {
			for (u32 column = 0; t[C].memory && column < n; column++)
				sums[column] = value_for(&t[C], &t[OUT], column, row, matrix);
			for (u32 i = 0; i < k; i++)
				for (u32 column = 0; column < n; column++)
					sums[column] += a[row * k + i] * b[i * n + column];
		}
		free(a);
		free(b);
	}
	return expected;
}

/* Exactly those results are not finite that should not be. The others are held to the limit. */
static void check_result(struct tensor *t, double *expected)
{
	double error, limit = t[OUT].view.format == F32 ? MOST_SUM_ERROR : MOST_ERROR;

	for (u64 i = 0; i < count_elements(&t[OUT]); i++) {
		double got = element_at(&t[OUT], i);

		if (!isfinite(got) != !isfinite(expected[i]) ||
		    (isinf(expected[i]) && got != expected[i]))
			FAIL("element %llu is %g, not %g", i, got, expected[i]);
		if (!isfinite(got)) {
			set_value(&t[OUT], i, 0);
			expected[i] = 0;
		}
	}
	error = relative_error(&t[OUT], expected);
	/* A few sums may all nearly cancel. */
	if (!(error <= limit * (count_elements(&t[OUT]) < TT_TILE_SIDE ? 10 : 1)))
		FAIL("the relative error is %g", error);
	free(expected);
	free_tensors(t, TENSORS);
}

static void check(const struct tt_group *group, struct tensor *t)
{
	double *expected = expect(t);

	OK(run_tensors(group, DRM_FTT_OP_MATMUL, t, TENSORS, (struct drm_ftt_array){}));
	check_result(t, expected);
}

TEST(random_products_are_right)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(8, 200); round++) {
		struct tt_group group = group_of(fd, random_in(1, 4), random_in(1, 3));

		for (u32 i = 0; i < 5; i++) {
			struct sizes s = { random_length(170), random_length(130),
					   random_length(130), i % 2 ? random_in(1, 4) : 1, i == 3 ? 2 : 1 };
			struct tensor t[TENSORS];

			make_any_product(t, s);
			check(&group, t);
		}
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

/* These are direct products. Transposed Bfp8 takes two phases, with the sources swapped. */
TEST(weights_of_whole_tiles_are_right_on_any_grid)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(15, 300); round++) {
		struct tt_group group = group_of(fd, random_in(1, 6), random_in(1, 6));
		struct sizes s = { random_length(round % 2 ? 200 : 40),
				   TT_TILE_SIDE * random_in(1, 24),
				   random_in(1, 500), round % 6 ? 1 : 2, 1 };
		struct tensor t[TENSORS];

		if (round % 3 == 1)
			make_any_product(t, s);
		else
			make_product(t, s, BFP8, TRANSPOSED);
		check(&group, t);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

/* With so many rows the transpose is planned, and a core keeps one panel of weights or two. */
TEST(many_rows_by_bfp8_are_right)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(4, 60); round++) {
		struct tt_group group = group_of(fd, random_in(2, 3), random_in(1, 2));
		struct sizes s = { random_in(260, 420), TT_TILE_SIDE * random_in(4, round % 2 ? 40 : 12),
				   random_in(200, 600), 1, 1 };
		struct tensor t[TENSORS];

		make_product(t, s, BFP8, TRANSPOSED);
		check(&group, t);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

/* Its L1 buffers leave no room for a whole panel of long rows, so it takes them in slices. */
static struct tt_group cramped_group(int fd, u32 width, u32 height)
{
	struct tt_group group;

	OK(tt_group_create_shape(fd, &group, width, height, 832 * KIB, DRM_FTT_GROUP_WAIT));
	return group;
}

static void make_long_rows(struct tensor *t, u32 round)
{
	static const u32 formats[] = { BFP8, BF16, INT4, DRM_FTT_FORMAT_BFP4 };
	const u32 format = formats[round % ARRAY_SIZE(formats)];
	struct sizes s = { random_in(100, round % 3 ? 128 : 280), TT_TILE_SIDE * random_in(115, 140),
			   random_in(360, 400), 1, 1 };

	make_product(t, s, format, format == INT4 || round % 8 > 4 ? TILES : TRANSPOSED);
}

TEST(slices_of_long_rows_change_no_bit)
{
	int fd = open_card();
	struct tt_group one = group_of(fd, 1, 1);

	for (u32 round = 0; round < rounds(4, 48); round++) {
		struct tt_group group = cramped_group(fd, 2, 2 - round / 8 % 2);
		struct tensor t[TENSORS];
		double *whole;

		make_long_rows(t, round);
		OK(run_tensors(&one, DRM_FTT_OP_MATMUL, t, TENSORS, (struct drm_ftt_array){}));
		whole = calloc(count_elements(&t[OUT]), sizeof(*whole));
		for (u64 i = 0; i < count_elements(&t[OUT]); i++) {
			whole[i] = element_at(&t[OUT], i);
			set_value(&t[OUT], i, 0);
		}
		OK(run_tensors(&group, DRM_FTT_OP_MATMUL, t, TENSORS, (struct drm_ftt_array){}));
		CHECK(!relative_error(&t[OUT], whole));
		free(whole);
		check_result(t, expect(t));
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

TEST(int4_weights_are_right_on_any_grid)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(12, 300); round++) {
		struct tt_group group = group_of(fd, random_in(1, 4), random_in(1, 3));
		struct sizes s = { round % 3 ? random_length(200) : random_in(1, 8),
				   round % 2 ? random_length(300) : TT_TILE_SIDE * random_in(1, 20),
				   random_in(1, 300), round % 5 ? 1 : 2, 1 };
		struct tensor t[TENSORS];

		make_product(t, s, INT4, TILES);
		check(&group, t);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

/* Multiplying by the identity shows each weight: any codes, under scales of any size. */
TEST(int4_is_expanded_bit_for_bit)
{
	struct tt_group group = group_of(open_card(), 2, 1);
	struct tensor t[] = {
		RESULT(F32, TILES, 256, TT_TILE_SIDE), RESULT(BF16, TILES, TT_TILE_SIDE, TT_TILE_SIDE),
		RESULT(INT4, TILES, 256, TT_TILE_SIDE),
	};

	for (u32 i = 0; i < TT_TILE_SIDE * TT_TILE_SIDE; i++)
		set_value(&t[A], i, i % TT_TILE_SIDE == i / TT_TILE_SIDE);
	for (u32 i = 0; i < 256; i++)
		((u16 *)cell_at(&t[B], i / TT_TILE_SIDE))[i % TT_TILE_SIDE] =
			random_in(0, 1) << 15 | random_in(40 << 7, 170 << 7);
	OK(run_tensors(&group, DRM_FTT_OP_MATMUL, t, C, (struct drm_ftt_array){}));
	for (u64 i = 0; i < count_elements(&t[OUT]); i++)
		if (element_at(&t[OUT], i) != element_at(&t[B], i))
			FAIL("weight %llu is %a, not %a", i, element_at(&t[OUT], i),
			     element_at(&t[B], i));
}

static void spoil(struct tensor *tensor)
{
	static const double bad[] = { NAN, INFINITY, -INFINITY, 0x1p53 };
	u8 *cell = cell_at(tensor, random_in(0, count_cells(&tensor->view) - 1));

	/* A tile of block float starts with its exponents, some of which are its padding's. */
	if (tensor->view.format == INT4)
		((u16 *)cell)[random_in(0, TT_TILE_SIDE - 1)] = random_in(185 << 7, INT16_MAX);
	else if (has_blocks(&tensor->view))
		cell[random_in(0, 2 * TT_TILE_SIDE - 1)] = random_in(190, 254);
	else
		set_value(tensor, random_in(0, count_elements(tensor) - 1),
			  bad[random_in(0, ARRAY_SIZE(bad) - 1)]);
}

TEST(a_bad_value_marks_only_what_it_reaches_in_its_own_matrix)
{
	struct tt_group group = group_of(open_card(), 2, 2);

	for (u32 round = 0; round < rounds(24, 600); round++) {
		struct sizes s = { random_length(32), random_length(70), random_length(70), 4, 2 };
		struct tensor t[TENSORS];

		if (round % 3 == 2)
			s.k = 2 * TT_TILE_SIDE;
		make_product(t, s, round % 3 == 2 ? BFP8 : round % 6 ? BF16 : INT4,
			     round % 3 ? TRANSPOSED : TILES);
		for (u32 i = A; i < TENSORS; i++)
			if (t[i].memory)
				spoil(&t[i]);
		check(&group, t);
	}
	note_digest();
}

/*
 * Spoils an operand. Other results may be marked too, or the job may fail if cores divide that
 * operand's screening. Returns whether it ran to its end.
 */
static bool check_spoiled(const struct tt_group *group, struct tensor *t, u32 operand)
{
	double *expected;
	int err;

	spoil(&t[operand]);
	expected = expect(t);
	err = run_tensors(group, DRM_FTT_OP_MATMUL, t, C, (struct drm_ftt_array){});
	CHECK(!err || err == -EREMOTEIO);
	for (u64 i = 0; !err && i < count_elements(&t[OUT]); i++)
		if (isnan(expected[i]) && !isnan(element_at(&t[OUT], i)))
			FAIL("element %llu is %g, not NaN", i, element_at(&t[OUT], i));
	free(expected);
	free_tensors(t, TENSORS);
	return !err;
}

TEST(a_bad_value_shows_among_many_rows_by_bfp8)
{
	int fd = open_card();
	u32 marked = 0;

	for (u32 round = 0; round < rounds(4, 40); round++) {
		struct tt_group group = group_of(fd, 1 + round / 2 % 2, 2 - round / 2 % 2);
		struct tensor t[TENSORS];

		make_product(t, (struct sizes){ 300, 8 * TT_TILE_SIDE, 256, 1, 1 }, BFP8, TRANSPOSED);
		marked += check_spoiled(&group, t, A + round % 2);
		OK(tt_group_destroy(&group));
	}
	CHECK(marked);
}

TEST(a_bad_value_shows_from_any_slice)
{
	int fd = open_card();
	u32 marked = 0;

	for (u32 round = 0; round < rounds(4, 24); round++) {
		struct tt_group group = cramped_group(fd, 2, 1);
		struct sizes s = { round % 2 ? 128 : 256, 4096, round % 2 ? 256 : 160, 1, 1 };
		struct tensor t[TENSORS];

		make_product(t, s, DRM_FTT_FORMAT_BFP4, TRANSPOSED);
		marked += check_spoiled(&group, t, A + round % 2);
		OK(tt_group_destroy(&group));
	}
	CHECK(marked);
}

TEST(a_residual_is_added_in_fp32_and_may_be_the_result)
{
	struct tt_group group = group_of(open_card(), 2, 1);

	for (u32 m = 1; m < 200; m += 140) {
		struct sizes s = { m, 64, 100, 1, 1 };
		struct drm_ftt_tensor views[TENSORS];
		struct tensor t[TENSORS] = {
			random_input(F32, TILES, s.n, m, s), random_input(BF16, TILES, s.k, m, s),
			random_input(BFP8, TRANSPOSED, s.n, s.k, s),
		};
		double *expected;

		/* The products of whole numbers are exact, and the sums need all of fp32's bits. */
		tensor_fill(&t[A]);
		tensor_fill(&t[B]);
		for (u64 i = 0; i < count_elements(&t[A]); i++)
			if (i % s.k < 8)
				set_value(&t[A], i, ldexp(element_at(&t[A], i), 14));
		for (u64 i = 0; i < count_elements(&t[OUT]); i++)
			set_value(&t[OUT], i, random_in(0, 1 << 23));
		for (u32 i = 0; i < C; i++) {
			tensor_place(&group, &t[i], DRM_FTT_PLACE_INTERLEAVED);
			views[i] = t[i].view;
		}
		t[C] = t[OUT];
		views[C] = views[OUT];
		expected = expect(t);
		OK(EXECUTE(&group, tt_op_tensors(DRM_FTT_OP_MATMUL, TT_ARRAY(views, TENSORS))));
		tensor_fetch(&group, &t[OUT], false);
		CHECK(!relative_error(&t[OUT], expected));
	}
}
