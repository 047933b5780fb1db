// SPDX-License-Identifier: GPL-2.0-only
/* RMS_NORM and LAYER_NORM with tensors, against doubles. */
#include "ops_rows.h"

#define ERROR		1e-5
#define SMALLEST_TERM	0x1p-100

enum { OUT, A, WEIGHT, BIAS, OPERANDS };

static const enum drm_ftt_op_type norms[] = { DRM_FTT_OP_RMS_NORM, DRM_FTT_OP_LAYER_NORM };

static void check_row(enum drm_ftt_op_type type, const struct tensor *t, float epsilon, u32 row,
		      u32 matrix, double *expected)
{
	const u64 first = element_number(&t[A], 0, row, matrix);
	const bool centred = type == DRM_FTT_OP_LAYER_NORM;
	const u32 n = t[A].view.size[0];
	double mean = 0, variance = 0, root;

	for (u32 i = 0; centred && i < n; i++)
		mean += element_at(&t[A], first + i);
	mean /= n;
	for (u32 i = 0; i < n; i++)
		variance += pow(element_at(&t[A], first + i) - mean, 2) / n;
	root = sqrt(variance + epsilon);
	for (u32 i = 0; i < n; i++) {
		double weight = t[WEIGHT].memory ? value_for(&t[WEIGHT], t, i, 0, matrix) : 1;
		double bias = t[BIAS].memory ? value_for(&t[BIAS], t, i, 0, matrix) : 0;
		double normal = (element_at(&t[A], first + i) - mean) / root;
		double spread = centred ? sqrt(variance) / root + SMALLEST_TERM / ERROR : 0;

		expected[first + i] = normal * weight + bias;
		/* Within its error of the mean, a value gives an infinite weight either sign. */
		if (isinf(weight) && fabs(normal) <= ERROR * spread)
			continue;
		check_element(t, first + i, expected[first + i],
			      ERROR * ((fabs(normal) + spread) * fabs(weight) + fabs(bias)) +
			      (t[BIAS].memory ? SMALLEST_TERM : 0));
	}
}

static void check_norm(const struct tt_group *group, enum drm_ftt_op_type type, struct tensor *t,
		       float epsilon, bool ordinary)
{
	double *expected = calloc(count_elements(t), sizeof(*expected));

	OK(run_tensors(group, type, t, OPERANDS, PARAMS(float_param(epsilon))));
	for_each_line(row, matrix, t)
		check_row(type, t, epsilon, row, matrix, expected);
	if (ordinary)
		check_overall(t, expected);
	free(expected);
	free_tensors(t, OPERANDS);
}

static void random_operands(struct tensor *t, u32 columns, u32 rows, bool in_f32)
{
	u32 size[DRM_FTT_DIMS];

	random_sizes(size, columns, rows);
	t[OUT] = random_tensor(size, in_f32);
	t[A] = random_tensor(size, in_f32);
	for (u32 i = WEIGHT; i <= BIAS; i++)
		t[i] = random_in(0, 2) ? random_shared_input(size[0], 1, size) : (struct tensor){};
}

TEST(random_norms_are_right_with_any_weight_and_bias)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(12, 300); round++) {
		struct tt_group group = new_group(fd, random_in(1, 8), TENSOR_L1_BYTES);
		struct tensor t[OPERANDS];

		random_operands(t, 400, 50, round % 3 == 0);
		fill_normal(&t[A], random_normal(), 2);
		check_norm(&group, norms[round % 2], t, 1e-5, true);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

TEST(norms_are_right_for_rows_of_any_scale_and_mean)
{
	static const float epsilons[] = { 1e-5, 0, 1e-30, 1e-12, 1e30 };
	struct tt_group group = new_group(open_card(), 4, TENSOR_L1_BYTES);

	for (u32 round = 0; round < rounds(10, 400); round++) {
		struct tensor t[OPERANDS];

		random_operands(t, round % 4 < 2 ? 40 : 200, 64, round % 3);
		fill_wildly(&t[A]);
		sprinkle(&t[WEIGHT]);
		sprinkle(&t[BIAS]);
		check_norm(&group, norms[round % 2], t, epsilons[round % ARRAY_SIZE(epsilons)],
			   false);
	}
	note_digest();
}

TEST(a_large_mean_costs_layer_norm_no_precision)
{
	struct tt_group group = new_group(open_card(), 2, TENSOR_L1_BYTES);

	for (double mean = 1e3; fabs(mean) < 1e10; mean *= -100) {
		struct tensor t[OPERANDS] = {
			RESULT(F32, TILES, 777, 3), RESULT(F32, TILES, 777, 3),
		};

		fill_normal(&t[A], mean, 1);
		check_norm(&group, DRM_FTT_OP_LAYER_NORM, t, 1e-5, true);
	}
	note_digest();
}

/* The first is folded, the second has many messages, and the last is read once for each pass. */
TEST(norms_are_right_on_many_cores_and_in_little_l1)
{
	static const struct {
		u32 cores, l1_bytes, columns, rows;
	} cases[] = {
		{ 16, TENSOR_L1_BYTES, 4096, 1 },
		{ 20, TENSOR_L1_BYTES, 630, 13 },
		{ 2, MOST_L1_BYTES, 2500, 5 },
	};
	int fd = open_card();

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct tt_group group = new_group(fd, cases[i].cores, cases[i].l1_bytes);
		const u32 n = cases[i].columns, m = cases[i].rows;

		for (u32 norm = 0; norm < ARRAY_SIZE(norms); norm++) {
			struct tensor t[OPERANDS] = {
				RESULT(norm ? F32 : BF16, TILES, n, m), RESULT(F32, TILES, n, m),
				RESULT(F32, TILES, n),
			};

			fill_normal(&t[A], 1, 1);
			fill_normal(&t[WEIGHT], 1, 1);
			check_norm(&group, norms[norm], t, 1e-5, true);
		}
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

TEST(a_norm_with_wrong_sizes_is_refused)
{
	struct tensor t[OPERANDS] = { RESULT(F32, TILES, 8, 2, 6), INPUT(F32, TILES, 8, 2, 6) };

	check_op_is_refused(DRM_FTT_OP_LAYER_NORM, t, 2, float_param(-1), EINVAL, "epsilon");
	t[WEIGHT] = INPUT(F32, TILES, 8, 1, 4);
	check_op_is_refused(DRM_FTT_OP_LAYER_NORM, t, 3, 0, EINVAL, "numbers that divide 6 x 1");
	t[WEIGHT] = INPUT(F32, TILES, 8, 1, 3);
	t[BIAS] = INPUT(F32, TILES, 8, 2);
	check_op_is_refused(DRM_FTT_OP_RMS_NORM, t, 4, 0, EINVAL, "bias has sizes 8, 2");
}
