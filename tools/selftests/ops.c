// SPDX-License-Identifier: GPL-2.0-only
/*
 * ADD, MUL, MATMUL and RMS_NORM against doubles. Each test prints a digest of its results,
 * which is the same on every chip library.
 */
#include <math.h>

#include <foundry_tt/l1.h>

#include "selftest.h"

#define MOST_L1_BYTES	(FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES)
/* ttsim has this many, and so has the smallest board. */
#define MOST_CORES	120

#define MATMUL(rows, inner, columns, weights) \
	{ DRM_FTT_OP_MATMUL, rows, inner, columns, DRM_FTT_FORMAT_##weights }
#define OTHER(type, rows, columns) { DRM_FTT_OP_##type, rows, 0, columns }

static u64 digest;

static void solve(const struct tt_group *group, struct problem problem)
{
	problem.nan_padding = true;
	digest = digest * 31 + problem_solve(group, &problem);
}

static void solve_interleaved(const struct tt_group *group, struct problem problem)
{
	problem.place_out = DRM_FTT_PLACE_INTERLEAVED;
	problem.place_a = DRM_FTT_PLACE_INTERLEAVED;
	problem.place_b = DRM_FTT_PLACE_INTERLEAVED;
	solve(group, problem);
}

static void solve_on(u32 width, u32 height, u32 l1_bytes, const struct problem *problems, u32 count)
{
	struct tt_group group;

	OK(tt_group_create_shape(open_card(), &group, width, height, l1_bytes, 0));
	for (u32 i = 0; i < count; i++)
		solve_interleaved(&group, problems[i]);
	OK(tt_group_destroy(&group));
	note("digest %016llx", digest);
}

#define SOLVE_ON(width, height, l1_bytes, ...) do {				\
	static const struct problem problems[] = { __VA_ARGS__ };		\
										\
	solve_on(width, height, l1_bytes, problems, ARRAY_SIZE(problems));	\
} while (0)

/* Often a few, often near a multiple of a tile or a face. */
static u32 random_length(u32 most)
{
	switch (random_in(0, 3)) {
	case 0:
		return random_in(1, 10);
	case 1:
		return random_in(1, most / 16) * 16 + random_in(0, 2) - 1;
	default:
		return random_in(1, most);
	}
}

static struct problem random_problem(enum drm_ftt_op_type type, u32 most)
{
	bool matmul = type == DRM_FTT_OP_MATMUL;
	struct problem problem = { .type = type };

	problem.m = random_length(most);
	problem.n = random_length(most);
	problem.k = matmul ? random_length(most) : 0;
	problem.format = matmul ? random_in(DRM_FTT_FORMAT_BF16, DRM_FTT_FORMAT_BFP4) : 0;
	problem.epsilon = type == DRM_FTT_OP_RMS_NORM ? 1.0f / (1 << random_in(0, 20)) : 0;
	problem.place_out = random_in(0, DRM_FTT_PLACE_USER);
	problem.place_a = random_in(0, DRM_FTT_PLACE_USER);
	problem.place_b = random_in(0, DRM_FTT_PLACE_USER);
	return problem;
}

static void solve_at_random(enum drm_ftt_op_type type, u32 groups)
{
	int fd = open_card();

	for (u32 i = 0; i < groups; i++) {
		u32 width = random_in(1, i % 4 == 3 ? 12 : 4);
		u32 height = random_in(1, i % 8 == 3 ? 10 : 3);
		struct tt_group group;

		OK(tt_group_create_shape(fd, &group, width, height,
					 i % 2 ? MOST_L1_BYTES : 640 * KIB, 0));
		for (u32 j = 0; j < 6; j++)
			solve(&group, random_problem(type, 288));
		OK(tt_group_destroy(&group));
	}
	note("digest %016llx", digest);
}

TEST(random_sums_are_right)
{
	solve_at_random(DRM_FTT_OP_ADD, rounds(3, 60));
}

TEST(random_elementwise_products_are_right)
{
	solve_at_random(DRM_FTT_OP_MUL, rounds(3, 60));
}

TEST(random_norms_are_right)
{
	solve_at_random(DRM_FTT_OP_RMS_NORM, rounds(4, 60));
}

TEST(random_matrix_products_are_right)
{
	solve_at_random(DRM_FTT_OP_MATMUL, rounds(8, 200));
}

TEST(one_row_is_right)
{
	SOLVE_ON(3, 2, 0, MATMUL(1, 520, 1030, BF16), MATMUL(1, 520, 1030, BFP8),
		 MATMUL(1, 520, 1030, BFP4), MATMUL(8, 33, 600, BF16), MATMUL(9, 33, 600, BF16),
		 MATMUL(1, 1, 1, BF16), OTHER(ADD, 1, 4097), OTHER(MUL, 1, 4097),
		 OTHER(RMS_NORM, 1, 4097), OTHER(RMS_NORM, 1, 1));
}

/* 4608 is 144 tiles, which fit twice over; 9600 is 300, which do not. */
TEST(long_inner_dimensions_are_right)
{
	SOLVE_ON(1, 1, 0, MATMUL(32, 4608, 32, BF16), MATMUL(32, 9600, 32, BF16),
		 MATMUL(32, 9600, 32, BFP4), MATMUL(32, 32 * 331, 32, BFP8),
		 MATMUL(65, 4608, 33, BF16),
		 OTHER(RMS_NORM, 33, 9600));
	SOLVE_ON(2, 2, 0, MATMUL(1, 9600, 200, BFP8), MATMUL(100, 9599, 65, BF16));
}

TEST(the_least_l1_is_enough)
{
	SOLVE_ON(1, 1, MOST_L1_BYTES, MATMUL(32, 4608, 32, BF16), MATMUL(200, 200, 70, BF16),
		 MATMUL(170, 1300, 40, BFP4), MATMUL(1, 1500, 100, BFP8), OTHER(ADD, 200, 400),
		 OTHER(RMS_NORM, 40, 3000));
	SOLVE_ON(2, 2, MOST_L1_BYTES, MATMUL(330, 260, 130, BF16), MATMUL(130, 1300, 130, BFP8));
}

/* Only the model counts them. */
static long long multicasts_to_solve(const struct tt_group *group, struct problem problem)
{
	if (have(NEEDS_MODEL))
		sim("stats-reset");
	solve_interleaved(group, problem);
	return have(NEEDS_MODEL) ? sim_value("stats", "multicasts") : 0;
}

/* The last row and column of cores get less than the others, or nothing. */
TEST(shared_operands_with_ragged_edges_are_right)
{
	static const struct {
		u32 width, height;
		struct problem problem;
	} cases[] = {
		{ 4, 4, MATMUL(100, 900, 97, BF16) }, { 6, 6, MATMUL(170, 1300, 340, BFP8) },
		{ 7, 5, MATMUL(129, 700, 417, BFP4) }, { 9, 3, MATMUL(225, 290, 770, BF16) },
		{ 8, 5, MATMUL(130, 500, 220, BF16) }, { 8, 8, MATMUL(400, 330, 400, BF16) },
	};
	int fd = open_card();
	u32 sharing = 0;

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct tt_group group;
		long long launching;

		OK(tt_group_create_shape(fd, &group, cases[i].width, cases[i].height,
					 i % 2 * MOST_L1_BYTES, 0));
		/* The first has the program loaded, and the second counts what launching takes. */
		multicasts_to_solve(&group, (struct problem)MATMUL(1, 1, 1, BF16));
		launching = multicasts_to_solve(&group, (struct problem)MATMUL(1, 1, 1, BF16));
		sharing += multicasts_to_solve(&group, cases[i].problem) > launching;
		OK(tt_group_destroy(&group));
	}
	/* The planner is free to choose, but this test is worth nothing unless it often shares. */
	if (have(NEEDS_MODEL))
		CHECK_OP(sharing, >=, ARRAY_SIZE(cases) / 2);
	note("digest %016llx", digest);
}

TEST(the_whole_card_is_right_with_more_cores_than_tiles_or_fewer)
{
	SOLVE_ON(MOST_CORES / 10, 10, 0, MATMUL(1, 64, 33, BF16), OTHER(ADD, 32, 32),
		 OTHER(RMS_NORM, 70, 500), OTHER(MUL, 400, 400), MATMUL(620, 190, 750, BF16),
		 MATMUL(1, 128, 4000, BFP8));
}

/* Small whole numbers are exact in bf16. */
TEST(ops_see_each_others_results_and_may_work_in_place)
{
	enum { M = 70, N = 100 };
	static float x[M * N], got[M * N];
	u64 bytes = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, M, N);
	struct tt_group group = new_group(open_card(), 6, 0);
	struct tt_buffer host = new_buffer(group.fd, bytes, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer dram = new_buffer(group.fd, 2 * bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct drm_ftt_operand a = tt_at(&dram, 0), b = tt_at(&dram, bytes);

	for (u32 i = 0; i < M * N; i++)
		x[i] = random_in(0, 8);
	OK(tt_tilize(host.data, DRM_FTT_FORMAT_BF16, x, M, N, N));
	OK(EXECUTE(&group, tt_op_copy(a, tt_at(&host, 0), bytes), tt_op_add(b, a, a, M, N),
		   tt_op_mul(b, b, a, M, N), tt_op_add(a, b, a, M, N),
		   tt_op_copy(tt_at(&host, 0), a, bytes)));
	OK(tt_untilize(got, DRM_FTT_FORMAT_BF16, host.data, M, N, N));
	for (u32 i = 0; i < M * N; i++)
		CHECK_EQ(got[i], 2 * x[i] * x[i] + x[i]);
}

TEST(an_op_writes_nothing_beyond_its_output)
{
	struct tt_group group = new_group(open_card(), 6, 0);

	for (u32 round = 0; round < rounds(12, 200); round++) {
		struct problem problem = random_problem(DRM_FTT_OP_ADD + round % 4, 128);
		struct tt_buffer wide;

		problem.place_out = DRM_FTT_PLACE_DRAM;
		problem.place_a = DRM_FTT_PLACE_DRAM;
		problem.place_b = DRM_FTT_PLACE_INTERLEAVED;
		problem_prepare(&group, &problem);
		/* This offset also makes each tile straddle two stripes. */
		wide = new_buffer(group.fd, 64 + problem.out.size + 8 * KIB,
				  DRM_FTT_PLACE_INTERLEAVED, 0);
		problem.op.out = tt_at(&wide, 64);
		OK(EXECUTE(&group, tt_op_fill(tt_at(&wide, 0), REPEATED('x'), wide.size),
			   problem.op,
			   tt_op_copy(tt_at(&problem.out, 0), problem.op.out, problem.out.size)));
		CHECK_FILLED(download(&group, tt_at(&wide, 0), 64), 'x', 64);
		CHECK_FILLED(download(&group, tt_at(&wide, wide.size - 8 * KIB), 8 * KIB), 'x',
			     8 * KIB);
		problem_check(&group, &problem);
	}
}

TEST(inputs_may_start_anywhere_that_is_aligned)
{
	struct tt_group group = new_group(open_card(), 4, 512 * KIB);

	for (u32 round = 0; round < rounds(16, 200); round++) {
		struct problem problem = random_problem(DRM_FTT_OP_ADD + round % 4, 128);
		struct drm_ftt_operand *operands[] = { &problem.op.a, &problem.op.b,
						       &problem.op.out };
		const struct tt_buffer *from[] = { &problem.a, &problem.b, &problem.out };
		bool l1 = round / 4 % 2;
		struct tt_buffer all = new_buffer(group.fd, 3 * 64 * KIB,
						  l1 ? DRM_FTT_PLACE_L1 : DRM_FTT_PLACE_INTERLEAVED,
						  l1 ? group.handle : 0);

		problem_prepare(&group, &problem);
		for (u32 i = 0; i < ARRAY_SIZE(operands); i++) {
			*operands[i] = tt_at_core(&all, l1 ? random_in(0, 3) : 0,
						  i * 64 * KIB + random_in(1, 31) * (l1 ? 16 : 64));
			OK(EXECUTE(&group,
				   tt_op_copy(*operands[i], tt_at(from[i], 0), from[i]->size)));
		}
		OK(EXECUTE(&group, problem.op,
			   tt_op_copy(tt_at(&problem.out, 0), problem.op.out, problem.out.size)));
		problem_check(&group, &problem);
		OK(tt_buffer_close(group.fd, &all));
	}
}

TEST(a_norm_keeps_rows_apart_whatever_their_scale)
{
	enum { M = 6, N = 40 };
	static const float scales[M] = { 0, 1e-12f, 1, 1e12f, NAN, 3 };
	struct tt_group group = new_group(open_card(), 1, 0);
	u64 bytes = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, M, N);
	struct tt_buffer host = new_buffer(group.fd, 3 * bytes, DRM_FTT_PLACE_HOST, 0);
	float x[M][N], gamma[N];

	for (u32 i = 0; i < M * N; i++) {
		x[i / N][i % N] = scales[i / N];
		gamma[i % N] = 2;
	}
	OK(tt_tilize(host.data + bytes, DRM_FTT_FORMAT_BF16, *x, M, N, N));
	OK(tt_tilize(host.data + 2 * bytes, DRM_FTT_FORMAT_BF16, gamma, 1, N, N));
	OK(EXECUTE(&group,
		   tt_op_rms_norm(tt_at(&host, 0), tt_at(&host, bytes), tt_at(&host, 2 * bytes),
					  M, N, 1e-30f)));
	OK(tt_untilize(*x, DRM_FTT_FORMAT_BF16, host.data, M, N, N));
	for (u32 i = 0; i < M * N; i++) {
		context("row %u", i / N);
		if (!isnan(scales[i / N]))
			CHECK(x[i / N][i % N] == (scales[i / N] ? 2 : 0));
	}
}
