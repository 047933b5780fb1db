// SPDX-License-Identifier: GPL-2.0-only
/* Inputs for the tests of the ops on rows, and checks of their results. */
#include <float.h>

#include "ops_rows.h"

void random_sizes(u32 size[DRM_FTT_DIMS], u32 columns, u32 rows)
{
	bool batched = random_in(0, 1);

	size[0] = random_length(batched ? columns / 2 : columns);
	size[1] = random_length(batched ? rows / 2 : rows);
	/* A single row of whole tiles may be folded. */
	if (!random_in(0, 3)) {
		size[0] = 4 * TT_TILE_SIDE * random_in(1, batched ? 2 : 8);
		size[1] = 1;
	}
	size[2] = batched ? random_in(1, 4) : 1;
	size[3] = batched ? random_in(1, 2) : 1;
}

struct tensor random_tensor(const u32 size[DRM_FTT_DIMS], bool in_f32)
{
	enum drm_ftt_format format = in_f32 ? F32 : random_format();

	return new_tensor(format, random_layout(), true, size);
}

struct tensor random_shared_input(u32 columns, u32 rows, const u32 size[DRM_FTT_DIMS])
{
	u32 third = random_divisor(size[2]), fourth = random_divisor(size[3]);
	struct tensor tensor = random_tensor((u32[]){ columns, rows, third, fourth }, false);

	fill_normal(&tensor, 0, 1);
	return tensor;
}

static double random_power(void)
{
	return ldexp(1, (int)random_in(0, 250) - 124);
}

static double random_special(void)
{
	static const double values[] = {
		NAN, -NAN, INFINITY, -INFINITY, 0, -0.0, FLT_MAX, -FLT_MAX,
	};
	double normal = random_normal();

	return random_in(0, 1) ? values[random_in(0, ARRAY_SIZE(values) - 1)] :
	       normal * random_power();
}

/* The card takes denormals for zeros. */
static void set_flushed(struct tensor *tensor, u64 element, double value)
{
	set_value(tensor, element, fabs(value) < FLT_MIN ? 0 : value);
}

void sprinkle(struct tensor *tensor)
{
	for (u64 i = 0; tensor->memory && i < count_elements(tensor); i++)
		if (!random_in(0, 3))
			set_flushed(tensor, i, random_special());
}

void fill_wildly(struct tensor *tensor)
{
	const u32 columns = tensor->view.size[0];

	for_each_line(row, matrix, tensor) {
		u64 first = element_number(tensor, 0, row, matrix), odd = random_in(0, 2 * columns);
		double scale = random_power(), mean = random_in(0, 1) ? random_normal() : 0;
		double deviation = ldexp(1, -(int)random_in(0, mean ? 30 : 0));

		for (u32 i = 0; i < columns; i++)
			set_flushed(tensor, first + i, i == odd ? random_special() :
				    scale * (mean + deviation * random_normal()));
	}
}

void check_element(const struct tensor *out, u64 element, double exact, double error)
{
	const u32 format = out->view.format;
	const bool is_half = format == DRM_FTT_FORMAT_F16;
	const double rounding = format == F32 ? 0x1p-24 : is_half ? 0x1p-11 : 0x1p-8;
	const double largest = is_half ? 65504 : format == F32 ? FLT_MAX : 0x1.fep127;
	double got = element_at(out, element);
	bool right;

	if (!isfinite(exact))
		right = isnan(exact) ? isnan(got) : got == exact;
	else if (isinf(got))
		right = copysign(1, got) * exact + error > largest;
	else
		right = fabs(got - exact) <= error + (fabs(exact) + error) * rounding +
					     (is_half ? 0x1p-25 : FLT_MIN);
	if (!right)
		FAIL("element %llu is %a, not %a within %a", element, got, exact, error);
}

void check_overall(const struct tensor *out, const double *expected)
{
	double error = relative_error(out, expected);

	if (!(error <= (out->view.format == F32 ? MOST_F32_ERROR : MOST_ERROR)))
		FAIL("the relative RMS error is %g", error);
}

void check_op_is_refused(enum drm_ftt_op_type type, const struct tensor *tensors, u32 count,
			 u32 parameter, int error, const char *words)
{
	struct drm_ftt_tensor views[count];
	struct drm_ftt_op op = tt_op_tensors(type, TT_ARRAY(views, count));
	int fd = open_card();

	for (u32 i = 0; i < count; i++)
		views[i] = tensors[i].view;
	op.params = PARAMS(parameter);
	REFUSED(tt_check(fd, TT_ARRAY(&op, 1)), error, words);
	close(fd);
}
