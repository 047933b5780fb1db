// SPDX-License-Identifier: GPL-2.0-only
/* REDUCE and SOFTMAX against doubles. */
#include "ops_rows.h"

#define SUM_ERROR	1e-5
#define SOFTMAX_ERROR	2e-5
#define SMALLEST_TERM	0x1p-100

enum { OUT, A, MASK, OPERANDS };

static void check_reduction(const struct tt_group *group, struct tensor *t,
			    enum drm_ftt_reduction how)
{
	const u32 n = t[A].view.size[0], divisor = how == DRM_FTT_REDUCE_MEAN ? n : 1;

	OK(run_tensors(group, DRM_FTT_OP_REDUCE, t, 2, PARAMS(how)));
	for (u64 row = 0; row < count_elements(t); row++) {
		double sum = 0, error = 0, greatest = -INFINITY;

		for (u32 i = 0; i < n; i++) {
			double x = element_at(&t[A], row * n + i);

			sum += x;
			error += SUM_ERROR * fabs(x) + SMALLEST_TERM;
			greatest = isnan(x) || x > greatest ? x : greatest;
		}
		if (how == DRM_FTT_REDUCE_MAX)
			check_element(t, row, greatest, 0);
		else
			check_element(t, row, sum / divisor, error / divisor);
	}
	free_tensors(t, 2);
}

TEST(random_reductions_are_right)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(12, 300); round++) {
		struct tt_group group = new_group(fd, random_in(1, 8), TENSOR_L1_BYTES);
		struct tensor t[2];
		u32 size[DRM_FTT_DIMS];

		random_sizes(size, 400, 50);
		t[A] = random_tensor(size, round % 2);
		t[OUT] = random_tensor((u32[]){ 1, size[1], size[2], size[3] }, round % 2);
		if (round % 2)
			fill_wildly(&t[A]);
		else
			fill_normal(&t[A], -5, 1);
		check_reduction(&group, t, round % 3);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

static void check_softmax_row(const struct tensor *t, float scale, u32 row, u32 matrix,
			      double *expected)
{
	const u64 first = element_number(t, 0, row, matrix);
	const u32 n = t->view.size[0];
	double greatest = -INFINITY, sum = 0, rounded = 0;

	expected += first;
	for (u32 i = 0; i < n; i++) {
		double x = element_at(&t[A], first + i) * scale;
		double mask = t[MASK].memory ? value_for(&t[MASK], t, i, row, matrix) : 0;

		expected[i] = x + mask;
		greatest = fmax(greatest, expected[i]);
		if (mask && isfinite(expected[i]))
			rounded = fmax(rounded, fabs(x) + fabs(mask));
	}
	for (u32 i = 0; i < n; i++)
		sum += exp(expected[i] - greatest);
	for (u32 i = 0; i < n; i++) {
		bool masked = expected[i] == -INFINITY;

		expected[i] = exp(expected[i] - greatest) / sum;
		check_element(t, first + i, expected[i],
			      expected[i] * (SOFTMAX_ERROR + 0x1p-22 * rounded));
		if (masked && !isnan(sum))
			CHECK(!element_at(t, first + i));
	}
}

static void check_softmax(const struct tt_group *group, struct tensor *t, float scale,
			  bool ordinary)
{
	double *expected = calloc(count_elements(t), sizeof(*expected));

	OK(run_tensors(group, DRM_FTT_OP_SOFTMAX, t, OPERANDS, PARAMS(float_param(scale))));
	for_each_line(row, matrix, t)
		check_softmax_row(t, scale, row, matrix, expected);
	if (ordinary)
		check_overall(t, expected);
	free(expected);
	free_tensors(t, OPERANDS);
}

static void random_softmax(const struct tt_group *group, bool ordinary)
{
	struct tensor t[OPERANDS] = {};
	u32 size[DRM_FTT_DIMS];
	float scale = exp(random_normal() * (ordinary ? 1 : 15));

	random_sizes(size, ordinary ? 300 : 100, 50);
	t[OUT] = random_tensor(size, !ordinary);
	t[A] = random_tensor(size, !ordinary);
	if (ordinary)
		fill_normal(&t[A], 3, 2);
	else
		fill_wildly(&t[A]);
	if (random_in(0, 3))
		t[MASK] = random_shared_input(size[0], random_in(0, 1) ? size[1] : 1, size);
	/* An ordinary row keeps its first column. */
	for (u64 i = 0; t[MASK].memory && i < count_elements(&t[MASK]); i++) {
		if (!random_in(0, 2) && (i % size[0] || !ordinary))
			set_value(&t[MASK], i, -INFINITY);
		else if (!ordinary)
			set_value(&t[MASK], i, 0);
	}
	check_softmax(group, t, scale, ordinary);
}

TEST(random_softmaxes_are_right_at_any_scale)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(10, 300); round++) {
		struct tt_group group = new_group(fd, random_in(1, 8), TENSOR_L1_BYTES);

		random_softmax(&group, round % 2);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

TEST(a_long_softmax_is_right_in_little_l1)
{
	struct tt_group group = new_group(open_card(), 2, MOST_L1_BYTES);
	struct tensor t[OPERANDS] = {
		RESULT(F32, TILES, 2500, 2), RESULT(F32, TILES, 2500, 2), RESULT(BF16, TILES, 2500),
	};

	fill_normal(&t[A], 0, 8);
	fill_normal(&t[MASK], 0, 1);
	check_softmax(&group, t, 0.3, true);
	note_digest();
}

TEST(a_reduction_with_wrong_sizes_or_parameters_is_refused)
{
	struct tensor t[] = {
		RESULT(F32, TILES, 8, 4), INPUT(F32, TILES, 8, 4), INPUT(F32, TILES, 8, 2),
	};

	check_op_is_refused(DRM_FTT_OP_REDUCE, t, 2, 0, EINVAL, "REDUCE needs 1, 4, 1, 1");
	check_op_is_refused(DRM_FTT_OP_REDUCE, t, 2, 3, EOPNOTSUPP, "no reduction 3");
	check_op_is_refused(DRM_FTT_OP_SOFTMAX, t, 2, 0, EINVAL, "scale");
	check_op_is_refused(DRM_FTT_OP_SOFTMAX, t, 2, float_param(-1), EINVAL, "scale");
	check_op_is_refused(DRM_FTT_OP_SOFTMAX, t, 3, float_param(1), EINVAL,
			    "mask has sizes 8, 2");
}
