// SPDX-License-Identifier: GPL-2.0-only
/* ANGLES and ROPE against doubles. */
#include "ops_rows.h"

#define ANGLE_ERROR	2e-6
#define ROPE_ERROR	0x1p-22
#define SMALLEST_TERM	0x1p-100

enum { COSINES, SINES, POSITIONS, FREQUENCIES, OPERANDS };
enum { OUT, A, COS, SIN };

/* Those of a base of 500,000; or with @wild, anything. */
static void new_angles(struct tensor *t, enum drm_ftt_format format, u32 n, u32 rows, bool wild)
{
	t[COSINES] = RESULT(format, random_layout(), n, rows);
	t[SINES] = RESULT(format, random_layout(), n, rows);
	t[POSITIONS] = RESULT(DRM_FTT_FORMAT_I32, DRM_FTT_LAYOUT_ROWS, rows);
	t[FREQUENCIES] = RESULT(F32, random_layout(), n, 2);
	for (u32 i = 0; i < n; i++) {
		double turns = pow(500000, -1.0 * i / n) / (i % 2 ? 2 * M_PI : -2 * M_PI);

		set_value(&t[FREQUENCIES], i, turns);
		set_value(&t[FREQUENCIES], n + i, turns - (float)turns);
	}
	if (wild)
		sprinkle(&t[FREQUENCIES]);
	for (u32 i = 0; i < rows; i++) {
		const s64 most = DRM_FTT_MAX_POSITION - 1, any = random_in(0, 2 * most) - most;
		const s64 positions[] = { 0, 131072, most, -most, any, any, any / 128, any / 4096 };

		set_element(&t[POSITIONS], i, positions[random_in(0, ARRAY_SIZE(positions) - 1)]);
	}
}

static void check_angles(const struct tensor *t, float factor)
{
	const u32 n = t->view.size[0];

	for (u64 i = 0; i < count_elements(t); i++) {
		double position = element_at(&t[POSITIONS], i / n);
		/* Each product is exact in a double. */
		double high = position * element_at(&t[FREQUENCIES], i % n);
		double low = position * element_at(&t[FREQUENCIES], n + i % n);
		double angle = 2 * M_PI * (fmod(high, 1) + fmod(low, 1));
		double error = position ? ANGLE_ERROR * factor : 0;

		check_element(&t[COSINES], i, factor * cos(angle), error);
		check_element(&t[SINES], i, factor * sin(angle), error);
	}
}

TEST(angles_are_right_at_any_position)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(8, 200); round++) {
		struct tt_group group = new_group(fd, random_in(1, 6), TENSOR_L1_BYTES);
		u32 n = random_length(130), rows = round ? random_length(50) : 1;
		float factor = round % 3 ? 1 : 1.2;
		struct tensor t[OPERANDS];

		new_angles(t, round % 2 ? random_format() : F32, n, rows, round % 4 == 2);
		OK(run_tensors(&group, DRM_FTT_OP_ANGLES, t, OPERANDS,
			       PARAMS(float_param(factor))));
		check_angles(t, factor);
		free_tensors(t, OPERANDS);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

TEST(a_position_out_of_range_fails_the_job_and_is_named)
{
	static const struct {
		s32 position;
		const char *words;
	} cases[] = {
		{ DRM_FTT_MAX_POSITION, "ANGLES has the position 16777216" },
		{ -DRM_FTT_MAX_POSITION, "ANGLES has the position -16777216" },
		{ INT32_MIN, "ANGLES has the position -1073741824" },
	};
	int fd = open_card();

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct tt_group group = new_group(fd, 1, TENSOR_L1_BYTES);
		struct tensor t[OPERANDS];

		new_angles(t, F32, 4, 50, false);
		set_element(&t[POSITIONS], 49 - 20 * i, cases[i].position);
		REFUSED(run_tensors(&group, DRM_FTT_OP_ANGLES, t, OPERANDS, PARAMS(float_param(1))),
			EREMOTEIO, cases[i].words);
		OK(tt_group_destroy(&group));
	}
}

static void check_rope(const struct tt_group *group, struct tensor *t, enum drm_ftt_pairing pairing)
{
	const u32 n = t[COS].view.size[0];

	OK(run_tensors(group, DRM_FTT_OP_ROPE, t, OPERANDS, PARAMS(pairing)));
	for_each_line(row, matrix, t) {
		u64 first = element_number(t, 0, row, matrix);

		for (u32 i = 0; i < t->view.size[0]; i++) {
			u32 partner = pairing == DRM_FTT_PAIR_HALVES ? (i + n / 2) % n : i ^ 1;
			double own = element_at(&t[A], first + i), other;

			if (i >= n) {
				check_element(t, first + i, own, 0);
				continue;
			}
			own *= value_for(&t[COS], t, i, row, matrix);
			other = element_at(&t[A], first + partner) *
				value_for(&t[SIN], t, i, row, matrix);
			check_element(t, first + i, own + other,
				      ROPE_ERROR * (fabs(own) + fabs(other)) + SMALLEST_TERM);
		}
	}
	free_tensors(t, OPERANDS);
}

TEST(random_ropes_are_right_over_any_part_of_a_head)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(16, 400); round++) {
		struct tt_group group = new_group(fd, random_in(1, 6), TENSOR_L1_BYTES);
		struct tensor t[OPERANDS];
		u32 size[DRM_FTT_DIMS], turned;

		random_sizes(size, 200, 40);
		size[0] = round % 8 == 1 ? 64 * random_in(1, 2) : size[0] + 1;
		turned = round % 8 < 4 ? size[0] / 2 * 2 : 2 * random_in(1, size[0] / 2);
		t[OUT] = random_tensor(size, false);
		t[A] = random_tensor(size, false);
		fill_normal(&t[A], 0, 1);
		t[COS] = random_shared_input(turned, size[1], size);
		t[SIN] = random_shared_input(turned, size[1], size);
		for (u32 i = A; round % 3 == 2 && i <= SIN; i++)
			sprinkle(&t[i]);
		check_rope(&group, t, round % 2);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

/* Here a core turns several heads by one reading of the angles. */
TEST(rope_is_right_on_the_heads_of_a_prompt)
{
	struct tt_group group = new_group(open_card(), 3, MOST_L1_BYTES);

	for (u32 pairing = 0; pairing <= DRM_FTT_PAIR_HALVES; pairing++) {
		struct tensor t[OPERANDS] = {
			RESULT(BF16, TILES, 64, 40, 8), RESULT(F32, TILES, 64, 40, 8),
			RESULT(F32, TILES, pairing ? 64 : 20, 40),
			RESULT(BF16, TILES, pairing ? 64 : 20, 40),
		};

		for (u32 i = A; i <= SIN; i++)
			fill_normal(&t[i], 0, 1);
		check_rope(&group, t, pairing);
	}
	note_digest();
}

TEST(rope_and_angles_with_wrong_sizes_or_parameters_are_refused)
{
	struct tensor t[OPERANDS] = {
		RESULT(F32, TILES, 8, 3), INPUT(F32, TILES, 8, 3), INPUT(F32, TILES, 7, 3),
		INPUT(F32, TILES, 6, 3),
	};

	check_op_is_refused(DRM_FTT_OP_ROPE, t, OPERANDS, 0, EINVAL, "an even number");
	t[COS] = INPUT(F32, TILES, 10, 3);
	check_op_is_refused(DRM_FTT_OP_ROPE, t, OPERANDS, 0, EINVAL, "at most out's 8");
	t[COS] = INPUT(F32, TILES, 8, 3);
	check_op_is_refused(DRM_FTT_OP_ROPE, t, OPERANDS, 0, EINVAL, "sin has sizes 6, 3");
	check_op_is_refused(DRM_FTT_OP_ROPE, t, OPERANDS, 2, EOPNOTSUPP, "no pairing 2");

	new_angles(t, F32, 8, 3, false);
	check_op_is_refused(DRM_FTT_OP_ANGLES, t, OPERANDS, 0, EINVAL, "not positive");
	t[SINES] = RESULT(BF16, TILES, 8, 3);
	check_op_is_refused(DRM_FTT_OP_ANGLES, t, OPERANDS, float_param(1), EOPNOTSUPP,
			    "same format");
	t[FREQUENCIES] = INPUT(F32, TILES, 8, 1);
	check_op_is_refused(DRM_FTT_OP_ANGLES, t, OPERANDS, float_param(1), EINVAL, "needs 8, 2");
}
