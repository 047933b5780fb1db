// SPDX-License-Identifier: GPL-2.0-only
/* The element-wise ops against doubles: every function over its whole range, and broadcasting. */
#include <float.h>

#include "reference.h"
#include "values.h"

#define F32	DRM_FTT_FORMAT_F32
#define F16	DRM_FTT_FORMAT_F16
#define BF16	DRM_FTT_FORMAT_BF16
#define TILES	DRM_FTT_LAYOUT_TILES

/* Each result's relative error before it is rounded, as Documentation/numbers.rst has it. */
#define COARSE_ERROR	4e-4
#define FINE_ERROR	1e-6
#define DIV_ERROR	0x1p-23

static double sigmoid(double x)
{
	return 1 / (1 + exp(-x));
}

static double function_of(u32 function, double x, double factor, double offset)
{
	switch (function) {
	case DRM_FTT_FUNCTION_SCALE:
		return x * factor + offset;
	case DRM_FTT_FUNCTION_NEG:
		return -x;
	case DRM_FTT_FUNCTION_ABS:
		return fabs(x);
	case DRM_FTT_FUNCTION_RELU:
		return x < 0 ? 0 : x;
	case DRM_FTT_FUNCTION_SILU:
		return x * sigmoid(x);
	case DRM_FTT_FUNCTION_GELU:
		return x * erfc(-x / M_SQRT2) / 2;
	case DRM_FTT_FUNCTION_GELU_TANH:
		return x * sigmoid(2 * sqrt(M_2_PI) * (x + 0.044715 * x * x * x));
	case DRM_FTT_FUNCTION_TANH:
		return tanh(x);
	case DRM_FTT_FUNCTION_SIGMOID:
		return sigmoid(x);
	case DRM_FTT_FUNCTION_EXP:
		return exp(x);
	case DRM_FTT_FUNCTION_LOG:
		return log(x);
	case DRM_FTT_FUNCTION_SQRT:
		return sqrt(x);
	}
	return 1 / sqrt(x);
}

static double error_of(u32 function, u32 format)
{
	if (function <= DRM_FTT_FUNCTION_RELU)
		return function == DRM_FTT_FUNCTION_SCALE ? FINE_ERROR : 0;
	if (format == BF16)
		return COARSE_ERROR;
	return function == DRM_FTT_FUNCTION_GELU || function == DRM_FTT_FUNCTION_GELU_TANH ?
	       MOST_F32_ERROR : FINE_ERROR;
}

static enum ftt_tile_format tile_format(u32 format)
{
	return format == F32 ? FTT_TILE_FP32 : format == F16 ? FTT_TILE_FP16 : FTT_TILE_BF16;
}

/* @got is what some number within @slack of @exact rounds to. */
static bool is_near(u32 format, double got, double exact, double slack)
{
	enum ftt_tile_format to = tile_format(format);

	if (!isfinite(exact) || !slack)
		return is_rounded(to, got, exact) || (!got && !exact);
	if (!got && fabs(exact) - slack < SMALLEST_NORMAL)
		return true;
	if (isinf(got) && format == F32)
		return got == round_to(to, exact);
	return got >= round_to(to, exact - slack) && got <= round_to(to, exact + slack);
}

static double random_between(double low, double high)
{
	return low + (high - low) * ldexp(random_in(0, UINT32_MAX), -32);
}

/* The first few are fixed; the rest are any bits, or lie where some function is hard to get right. */
static double hard_value(u64 i)
{
	static const float edges[] = {
		0, 1, 2, 4, INFINITY, NAN, FLT_MIN, FLT_MAX, 0x1p126f, 0x1.fffffep125f, 1 - 0x1p-24f,
		1 + 0x1p-23f, 0x1.62e42ep6f, 0x1.62e43p6f, 0x1.5d589ep6f, 0x1.5d58ap6f, 91.8f, 13.1f,
	};
	u32 bits = random_pattern(FTT_TILE_FP32);
	float any;

	if (i < 2 * ARRAY_SIZE(edges))
		return i % 2 ? -edges[i / 2] : edges[i / 2];
	memcpy(&any, &bits, sizeof(any));
	switch (random_in(0, 5)) {
	case 0:
		return any;
	case 1:
		return random_value(-126, 127);
	case 2:
		return random_in(0, 1) + random_value(-24, -1);
	case 3:
		return random_between(-95, 95);
	case 4:
		return random_between(-14, 14);
	}
	return random_normal();
}

static struct tensor hard_input(u32 rows)
{
	struct tensor input = RESULT(F32, TILES, 4 * TT_TILE_SIDE, rows);

	for (u64 i = 0; i < count_elements(&input); i++)
		set_value(&input, i, hard_value(i));
	return input;
}

static void check_function(const struct tt_group *group, u32 function, u32 format, float factor,
			   float offset)
{
	struct tensor t[] = { RESULT(format, TILES, 4 * TT_TILE_SIDE, rounds(32, 2048)), {} };
	double worst = 0;

	t[1] = hard_input(t[0].view.size[1]);
	OK(run_tensors(group, DRM_FTT_OP_UNARY, t, 2,
		       PARAMS(function, float_param(factor), float_param(offset))));
	for (u64 i = 0; i < count_elements(t); i++) {
		double x = element_at(&t[1], i), got = element_at(t, i);
		double exact = function_of(function, x, factor, offset);
		double size = offset ? fabs(x * factor) + fabs(offset) : fabs(exact);

		if (!is_near(format, got, exact, size * error_of(function, format)))
			FAIL("function %u of %a (%g) is %a, not %a", function, x, x, got, exact);
		if (isnormal(got))
			worst = fmax(worst, fabs(got - exact) / size);
	}
	if (format == F32)
		note("function %u: the worst relative error in f32 is %.2g", function, worst);
	free_tensors(t, 2);
}

TEST(functions_meet_their_errors_over_the_whole_range)
{
	struct tt_group group = new_group(open_card(), 2, TENSOR_L1_BYTES);

	for (u32 function = DRM_FTT_FUNCTION_NEG; function <= DRM_FTT_FUNCTION_RSQRT; function++) {
		check_function(&group, function, F32, 0, 0);
		check_function(&group, function, BF16, 0, 0);
	}
	check_function(&group, DRM_FTT_FUNCTION_SCALE, F32, -0.3f, 0);
	check_function(&group, DRM_FTT_FUNCTION_SCALE, F32, 2, -FLT_MAX);
	check_function(&group, DRM_FTT_FUNCTION_SCALE, F16, 0.7f, 3);
	note_digest();
}

static double binary_of(u32 type, double a, double b)
{
	return type == DRM_FTT_OP_ADD ? a + b : type == DRM_FTT_OP_SUB ? a - b :
	       type == DRM_FTT_OP_MUL ? a * b : a / b;
}

TEST(quotients_are_within_a_place_and_exact_where_they_can_be)
{
	struct tt_group group = new_group(open_card(), 2, TENSOR_L1_BYTES);
	const u32 rows = rounds(96, 4096), edges = 36;
	struct tensor t[] = {
		RESULT(F32, TILES, 4 * TT_TILE_SIDE, rows), hard_input(rows), hard_input(rows),
	};

	for (u64 i = 0; i < count_elements(t); i++) {
		if (i < edges * edges) {
			set_value(&t[1], i, hard_value(i % edges));
			set_value(&t[2], i, hard_value(i / edges));
		} else if (i % 4 == 0) {
			set_value(&t[2], i, random_in(1, 4095));
			set_value(&t[1], i, element_at(&t[2], i) * random_in(1, 4095));
		}
	}
	OK(run_tensors(&group, DRM_FTT_OP_DIV, t, 3, NO_ARGS));
	for (u64 i = 0; i < count_elements(t); i++) {
		double a = element_at(&t[1], i), b = element_at(&t[2], i), got = element_at(t, i);

		if (!is_near(F32, got, a / b, (float)(a / b) == a / b ? 0 : fabs(a / b) * DIV_ERROR / 2) ||
		    (!isnan(got) && signbit(got) != signbit(a / b)))
			FAIL("%a / %a is %a, not %a", a, b, got, a / b);
	}
	note_digest();
}

static struct tensor broadcast_input(const struct tensor *out)
{
	struct tensor input;
	u32 size[DRM_FTT_DIMS];

	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++)
		size[dim] = random_in(0, 2) ? out->view.size[dim] : 1;
	input = new_tensor(random_format(), random_layout(), false, size);
	fill_normal(&input, 0, 2);
	return input;
}

static void check_broadcast(const struct tt_group *group, u32 type)
{
	bool applies = type == DRM_FTT_OP_UNARY || type == DRM_FTT_OP_GATED;
	u32 function = applies ? random_in(DRM_FTT_FUNCTION_NEG, DRM_FTT_FUNCTION_RSQRT) : 0;
	struct tensor t[3] = {
		RESULT(random_format(), random_layout(), random_length(100), random_length(70),
		       random_in(1, 3), random_in(1, 2)),
	};
	const u32 *size = t->view.size, format = t->view.format;

	t[1] = broadcast_input(t);
	t[2] = broadcast_input(t);
	OK(run_tensors(group, type, t, type == DRM_FTT_OP_UNARY ? 2 : 3, PARAMS(function)));
	for (u64 i = 0; i < count_elements(t); i++) {
		u32 column = i % size[0], row = i / size[0] % size[1], matrix = i / size[0] / size[1];
		double a = value_for(&t[1], t, column, row, matrix), got = element_at(t, i);
		double b = type == DRM_FTT_OP_UNARY ? 1 : value_for(&t[2], t, column, row, matrix);
		double exact = applies ? function_of(function, a, 0, 0) * b : binary_of(type, a, b);
		double error = applies ? error_of(function, format) + FLT_EPSILON :
			       type == DRM_FTT_OP_DIV ? DIV_ERROR : 0;

		if (!is_near(format, got, exact, fabs(exact) * error))
			FAIL("column %u, row %u, matrix %u, function %u: %a and %a give %a, not %a",
			     column, row, matrix, function, a, b, got, exact);
	}
	free_tensors(t, 3);
}

TEST(inputs_broadcast_along_every_dimension)
{
	static const u32 types[] = {
		DRM_FTT_OP_ADD, DRM_FTT_OP_SUB, DRM_FTT_OP_MUL, DRM_FTT_OP_DIV, DRM_FTT_OP_UNARY,
		DRM_FTT_OP_GATED,
	};
	int fd = open_card();

	for (u32 round = 0; round < rounds(6, 100); round++) {
		struct tt_group group = new_group(fd, random_in(1, 6), TENSOR_L1_BYTES);

		for (u32 i = 0; i < ARRAY_SIZE(types); i++)
			check_broadcast(&group, types[i]);
		OK(tt_group_destroy(&group));
	}
	note_digest();
}

TEST(refusals_name_the_op_and_the_rule)
{
	struct tt_group group = new_group(open_card(), 1, TENSOR_L1_BYTES);
	struct tensor t[] = {
		RESULT(F32, TILES, 6, 4), INPUT(F32, TILES, 6, 4), INPUT(F32, TILES, 3, 4),
	};

	REFUSED(run_tensors(&group, DRM_FTT_OP_DIV, t, 3, NO_ARGS), EINVAL,
		"DIV needs 6, 4, 1, 1, or 1 for any");
	REFUSED(run_tensors(&group, DRM_FTT_OP_GATED, t, 2, NO_ARGS), EINVAL, "the tensor up");
	REFUSED(run_tensors(&group, DRM_FTT_OP_UNARY, t, 2, PARAMS(DRM_FTT_FUNCTION_RSQRT + 1)),
		EOPNOTSUPP, "UNARY has no function");
	REFUSED(run_tensors(&group, DRM_FTT_OP_UNARY, t, 2, PARAMS(DRM_FTT_FUNCTION_EXP, 1)),
		EOPNOTSUPP, "no parameters");
}
