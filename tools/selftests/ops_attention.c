// SPDX-License-Identifier: GPL-2.0-only
/* ATTENTION against doubles: shapes and masks of every kind, values out of range, and refusals. */
#include <float.h>

#include "values.h"

#define MOST_ATTENTION_ERROR	0.008
#define BF16			DRM_FTT_FORMAT_BF16
#define F32			DRM_FTT_FORMAT_F32
#define TILES			DRM_FTT_LAYOUT_TILES
#define ROWS			DRM_FTT_LAYOUT_ROWS
#define HIDDEN			(-INFINITY)
/* A group that takes this for buffers leaves the least that an op may have. */
#define MOST_L1_BYTES		(1351680 - 128 * KIB)

enum { OUT, Q, K, V, MASK, OPERANDS };

enum mask {
	NO_MASK,
	CAUSAL,		/* and the cache ends with unused rows */
	SEQUENCES,	/* each query has stretches of keys of its own, or none */
	BIASED,		/* any numbers, and some minus infinity */
	ONE_ROW,
	MASKS,
};

struct shape {
	u32 queries, keys, key_size, value_size;
	u32 heads, kv_heads, sequences;
	enum mask mask;
	bool tiled;		/* or any layouts */
};

struct attention {
	struct tensor t[OPERANDS];
	float scale;
};

static u32 random_divisor(u32 number)
{
	u32 divisor = random_in(1, number);

	while (number % divisor)
		divisor--;
	return divisor;
}

/* Only operands whose elements do not share memory can be given each its own value. */
static struct tensor operand(const struct shape *s, enum drm_ftt_format format, u32 columns,
			     u32 rows, u32 heads, u32 sequences)
{
	return RESULT(format, s->tiled ? TILES : random_layout(), columns, rows, heads, sequences);
}

static void fill_mask(struct tensor *mask, enum mask kind)
{
	const u32 *size = mask->view.size, used = random_in(1, size[0]);
	u32 owner = 0;

	for (u32 matrix = 0; matrix < size[2] * size[3]; matrix++) {
		for (u32 key = 0; key < size[0]; key++) {
			if (!random_in(0, 20))
				owner = random_in(0, size[1]);
			for (u32 query = 0; query < size[1]; query++) {
				double value = kind == BIASED ? 3 * random_normal() : 0;
				bool seen = kind == CAUSAL ? key + size[1] <= used + query :
					    kind == BIASED ? random_in(0, 4) : query == owner;

				set_value(mask, element_number(mask, key, query, matrix), seen ? value : HIDDEN);
			}
		}
	}
}

static struct attention new_attention(const struct shape *s)
{
	struct attention a = { .scale = 1 / sqrt(s->key_size) };
	u32 caches = s->tiled ? s->sequences : random_divisor(s->sequences);
	bool apart = !s->tiled && !random_in(0, 4);

	a.t[OUT] = operand(s, random_in(0, 1) ? BF16 : F32, s->value_size, s->queries, s->heads,
			   s->sequences);
	a.t[Q] = operand(s, BF16, s->key_size, s->queries, s->heads, s->sequences);
	a.t[K] = operand(s, BF16, s->key_size, s->keys, s->kv_heads, caches);
	a.t[V] = operand(s, BF16, s->value_size, s->keys,
			 apart ? random_divisor(s->heads) : s->kv_heads, caches);
	fill_normal(&a.t[Q], 0, random_in(1, 3));
	fill_normal(&a.t[K], 0, 1);
	fill_normal(&a.t[V], 0, 1);
	if (s->mask != NO_MASK) {
		a.t[MASK] = operand(s, random_format(), s->keys, s->mask == ONE_ROW ? 1 : s->queries,
				    apart ? random_divisor(s->heads) : 1, random_divisor(s->sequences));
		fill_mask(&a.t[MASK], s->mask);
	}
	return a;
}

/* An operand's matrix for each head in turn, as doubles. It lasts until that for the next. */
static const double *matrix_of(const struct attention *a, u32 operand, u32 matrix)
{
	static double *values[OPERANDS];
	const u32 *size = a->t[operand].view.size;

	if (matrix && size[2] * size[3] == 1)
		return values[operand];
	values[operand] = reallocarray(values[operand], (u64)size[0] * size[1], sizeof(double));
	for (u64 i = 0; i < (u64)size[0] * size[1]; i++)
		values[operand][i] = value_for(&a->t[operand], &a->t[OUT], i % size[0], i / size[0], matrix);
	return values[operand];
}

static void expect_head(const struct attention *a, u32 matrix, double *expected)
{
	const u32 *out = a->t[OUT].view.size, size = a->t[K].view.size[0], keys = a->t[K].view.size[1];
	const double *q = matrix_of(a, Q, matrix), *k = matrix_of(a, K, matrix);
	const double *v = matrix_of(a, V, matrix);
	const double *mask = a->t[MASK].memory ? matrix_of(a, MASK, matrix) : NULL;
	double *scores = calloc(keys, sizeof(double));

	for (u32 query = 0; query < out[1]; query++, expected += out[0]) {
		const u64 row = a->t[MASK].view.size[1] > 1 ? (u64)query * keys : 0;
		double peak = HIDDEN, total = 0;

		for (u32 key = 0; key < keys; key++) {
			double bias = mask ? mask[row + key] : 0, sum = 0;

			for (u32 i = 0; bias != HIDDEN && i < size; i++)
				sum += q[query * size + i] * k[(u64)key * size + i];
			scores[key] = sum * a->scale + bias;
			peak = fmax(peak, scores[key]);
		}
		for (u32 key = 0; key < keys; key++) {
			double weight = exp(scores[key] - peak);

			if (mask && mask[row + key] == HIDDEN)
				continue;
			total += weight;
			for (u32 i = 0; i < out[0]; i++)
				expected[i] += weight * v[(u64)key * out[0] + i];
		}
		for (u32 i = 0; total && i < out[0]; i++)
			expected[i] /= total;
	}
	free(scores);
}

static double *expect(const struct attention *a)
{
	const struct tensor *out = &a->t[OUT];
	double *expected = calloc(count_elements(out), sizeof(double));

	for (u32 matrix = 0; matrix < out->view.size[2] * out->view.size[3]; matrix++)
		expect_head(a, matrix, expected + element_number(out, 0, 0, matrix));
	return expected;
}

static int run(const struct tt_group *group, struct attention *a)
{
	return run_tensors(group, DRM_FTT_OP_ATTENTION, a->t, OPERANDS, PARAMS(float_param(a->scale)));
}

static double wild_value(void)
{
	static const double wild[] = { NAN, -NAN, INFINITY, -INFINITY, 0x1p54, -0x1p127 };

	return wild[random_in(0, ARRAY_SIZE(wild) - 1)];
}

/* Fills the rows of the cache that no query of any head attends to with values out of range. */
static void spoil_unused_rows(struct attention *a)
{
	const u32 keys = a->t[K].view.size[1];

	for (u32 key = 0; a->t[MASK].memory && key < keys; key++) {
		bool used = false;

		for (u64 i = key; !used && i < count_elements(&a->t[MASK]); i += keys)
			used = element_at(&a->t[MASK], i) != HIDDEN;
		for (struct tensor *t = &a->t[K]; !used && t <= &a->t[V]; t++)
			for (u32 matrix = 0; matrix < t->view.size[2] * t->view.size[3]; matrix++)
				for (u32 i = 0; i < t->view.size[0]; i++)
					set_value(t, element_number(t, i, key, matrix), wild_value());
	}
}

/* Returns the error. A query that is wholly masked must give exact zeros. */
static double check(const struct tt_group *group, struct attention *a)
{
	double *expected = expect(a), error;

	OK(run(group, a));
	error = relative_error(&a->t[OUT], expected);
	if (!(error <= MOST_ATTENTION_ERROR))
		FAIL("the error is %g", error);
	for (u64 i = 0; i < count_elements(&a->t[OUT]); i++)
		CHECK(expected[i] || !element_at(&a->t[OUT], i));
	free(expected);
	free_tensors(a->t, OPERANDS);
	return error;
}

static double check_shape(const struct tt_group *group, const struct shape *s)
{
	struct attention a = new_attention(s);

	spoil_unused_rows(&a);
	return check(group, &a);
}

static struct shape random_shape(u64 most_work)
{
	struct shape s;

	do {
		s = (struct shape){
			.queries = random_length(70),
			.keys = random_in(0, 2) ? random_in(1, 700) : random_length(64),
			.key_size = random_length(DRM_FTT_MAX_HEAD),
			.heads = random_in(1, random_in(0, 5) ? 8 : 40),
			.sequences = random_in(0, 3) ? 1 : random_in(2, 4),
			.mask = random_in(0, MASKS - 1),
			.tiled = random_in(0, 1),
		};
		s.value_size = random_in(0, 2) ? s.key_size : random_length(DRM_FTT_MAX_HEAD);
		s.kv_heads = random_divisor(s.heads);
	} while ((u64)s.sequences * s.keys * (s.key_size + s.value_size + 16) *
		 (s.heads * s.queries + 16 * s.kv_heads) > most_work);
	return s;
}

TEST(is_right_for_any_shape_mask_and_group, .seconds = 900)
{
	int fd = open_card();
	double worst = 0;

	for (u32 i = 0; i < rounds(6, 60); i++) {
		struct tt_group group = new_group(fd, i % 3 ? random_in(2, 12) : 1,
						  i % 2 ? MOST_L1_BYTES : TENSOR_L1_BYTES);

		for (u32 j = 0; j < 5; j++) {
			struct shape s = random_shape(j ? 1 << 20 : 1 << 23);

			worst = fmax(worst, check_shape(&group, &s));
		}
		OK(tt_group_destroy(&group));
	}
	note("the largest error is %.4f", worst);
	note_digest();
}

TEST(is_right_for_the_shapes_of_models, .seconds = 900)
{
	static const struct shape shapes[] = {
		{ 1, 256, 64, 64, 9, 3, 1, CAUSAL, true },
		{ 1, 1024, 128, 128, 4, 1, 1, NO_MASK, true },
		{ 16, 256, 64, 64, 4, 1, 1, SEQUENCES, true },
		{ 64, 64, 128, 128, 4, 1, 1, CAUSAL, true },
		{ 64, 96, 32, 32, 6, 6, 1, BIASED, true },
		{ 1, 256, 256, 256, 2, 1, 2, CAUSAL, true },
		{ 5, 40, 8, 8, 8, 4, 1, CAUSAL, false },
	};
	int fd = open_card();

	for (u32 cores = 1; cores <= 8; cores += 7) {
		struct tt_group group = new_group(fd, cores, TENSOR_L1_BYTES);

		for (u32 i = 0; i < ARRAY_SIZE(shapes); i++)
			check_shape(&group, &shapes[i]);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

/* Two cores split these keys, and their sums do not fit Dst together. */
TEST(merges_sums_that_are_wider_than_dst)
{
	struct tt_group group = new_group(open_card(), 2, TENSOR_L1_BYTES);

	check_shape(&group, &(struct shape){ 1, 3072, 32, 256, 16, 1, 1, NO_MASK, true });
	note_digest();
}

TEST(is_right_for_the_most_keys_and_cores, .needs = NEEDS_LONG | NEEDS_MODEL, .seconds = 900)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, card_info(fd).cores, TENSOR_L1_BYTES);

	check_shape(&group, &(struct shape){ 1, DRM_FTT_MAX_DIM, 2, 2, 1, 1, 1, ONE_ROW, true });
	check_shape(&group, &(struct shape){ 2, 4096, 32, 32, 16, 4, 1, CAUSAL, true });
}

/* Scores far from zero, and masks that are as low as a float can be, are numbers like others. */
TEST(takes_large_scores_and_finite_masks)
{
	struct tt_group group = new_group(open_card(), 2, TENSOR_L1_BYTES);
	const struct shape s = { 3, 300, 32, 32, 2, 1, 1, NO_MASK, true };
	struct attention a = new_attention(&s);

	a.scale = 4096;
	fill_normal(&a.t[Q], 0, 0x1p49);
	fill_normal(&a.t[K], 0, 0x1p49);
	fill_normal(&a.t[V], 0, 0x1p49);
	check(&group, &a);

	a = new_attention(&s);
	a.t[MASK] = RESULT(F32, ROWS, s.keys, s.queries);
	for (u32 i = 0; i < s.keys * s.queries; i++)
		set_value(&a.t[MASK], i, i < s.keys + 200 ? -FLT_MAX : -1000);
	check(&group, &a);
	note_digest();
}

/* Every output that is finite is right, and in other sequences all are. */
static void check_marked(const struct attention *a, u32 spoiled)
{
	const struct tensor *out = &a->t[OUT];
	u64 each = count_elements(out) / out->view.size[3];
	double *expected = expect(a), largest = 0;

	for (u64 i = 0; i < count_elements(&a->t[V]); i++)
		if (fabs(element_at(&a->t[V], i)) < 0x1p52)
			largest = fmax(largest, fabs(element_at(&a->t[V], i)));
	for (u64 i = 0; i < count_elements(out); i++) {
		double got = element_at(out, i);

		if ((isfinite(got) || i / each != spoiled) && !(fabs(got - expected[i]) <= largest / 32))
			FAIL("element %llu is %g, and should be %g", i, got, expected[i]);
	}
	free(expected);
}

TEST(shows_every_value_that_is_out_of_range, .seconds = 600)
{
	struct tt_group group = new_group(open_card(), 6, TENSOR_L1_BYTES);

	for (u32 i = 0; i < rounds(24, 400); i++) {
		const struct shape s = {
			random_length(34), random_in(1, i % 3 ? 70 : 400), random_length(64),
			random_length(64), random_in(1, 2), 1, 2, i % 8 < 4 ? BIASED : NO_MASK, true,
		};
		struct attention a = new_attention(&s);
		struct tensor *t = &a.t[Q + i % (a.t[MASK].memory ? 4 : 3)];
		u64 each = count_elements(t) / t->view.size[3];

		if (t->view.size[3] == 1) {
			free_tensors(t, 1);
			*t = RESULT(random_format(), TILES, s.keys, s.queries, 1, 2);
			fill_mask(t, BIASED);
		}
		set_value(t, each + random_in(0, each - 1), wild_value());
		OK(run(&group, &a));
		check_marked(&a, 1);
		free_tensors(a.t, OPERANDS);
	}
	note_digest();
}

/* The matrix unit alone would cancel these. */
TEST(shows_infinities_of_both_signs)
{
	struct tt_group group = new_group(open_card(), 1, TENSOR_L1_BYTES);

	for (u32 operand = Q; operand <= V; operand++) {
		struct attention a = new_attention(&(struct shape){ 1, 2, 2, 1, 1, 1, 1, NO_MASK, true });

		for (u32 i = Q; i <= V; i++)
			fill_normal(&a.t[i], 0x1p-100, 0);
		set_value(&a.t[operand], 0, INFINITY);
		set_value(&a.t[operand], 1, -INFINITY);
		OK(run(&group, &a));
		CHECK(!isfinite(element_at(&a.t[OUT], 0)));
	}
}

static void check_refused_op(const struct tt_group *group, struct attention *a, int error,
			     const char *word)
{
	REFUSED(run(group, a), error, word);
	for (u32 i = 0; i < OPERANDS; i++)
		tensor_free(group->fd, &a->t[i]);
}

static void check_refusal(const struct tt_group *group, u32 operand, u32 dim, u32 size, int error,
			  const char *word)
{
	struct attention a = new_attention(&(struct shape){ 3, 5, 8, 4, 6, 2, 1, CAUSAL, true });
	struct drm_ftt_tensor view = a.t[operand].view;

	view.size[dim] = size;
	a.t[operand] = new_tensor(view.format, view.layout, true, view.size);
	check_refused_op(group, &a, error, word);
}

TEST(refuses_what_it_cannot_take)
{
	static const float scales[] = { 0, -1, 4097, INFINITY, NAN };
	struct tt_group group = new_group(open_card(), 1, TENSOR_L1_BYTES);
	struct attention a;

	check_refusal(&group, Q, 0, 9, EINVAL, "q has sizes 9, 3");
	check_refusal(&group, Q, 2, 3, EINVAL, "q has sizes 8, 3, 3");
	check_refusal(&group, K, 2, 4, EINVAL, "k has 4 x 1 matrices");
	check_refusal(&group, V, 1, 6, EINVAL, "v has sizes 4, 6");
	check_refusal(&group, V, 0, 5, EINVAL, "v has sizes 5, 5");
	check_refusal(&group, MASK, 0, 4, EINVAL, "mask has sizes 4, 3");
	check_refusal(&group, MASK, 1, 2, EINVAL, "mask has sizes 5, 2");
	check_refusal(&group, MASK, 3, 2, EINVAL, "mask has 1 x 2 matrices");
	for (u32 i = 0; i < ARRAY_SIZE(scales); i++) {
		a = new_attention(&(struct shape){ 1, 1, 1, 1, 1, 1, 1, NO_MASK, true });
		a.scale = scales[i];
		check_refused_op(&group, &a, EINVAL, "scale of ATTENTION");
	}
	a = new_attention(&(struct shape){ 1, 1, DRM_FTT_MAX_HEAD + 1, 1, 1, 1, 1, NO_MASK, true });
	check_refused_op(&group, &a, E2BIG, "257 columns");
}
