// SPDX-License-Identifier: GPL-2.0-only
/* Turns arrays of any number of axes into tensors of four. Axes are counted from the last. */
#include "../../lib/op.h"
#include "shapes.h"

/* An array whose tiles are this much larger than its values is better flattened. */
#define MOST_WASTE	4

static u64 length_along(const struct array *array, u32 axis)
{
	return length_of(&array->header.shape, axis);
}

static void set_length(struct npy_shape *shape, u32 axis, u64 length)
{
	shape->length[shape->dims - 1 - axis] = length;
}

static void count_result(struct array *out)
{
	char text[NPY_TEXT_BYTES];

	out->header.count = 1;
	for (u32 axis = 0; axis < out->header.shape.dims; axis++) {
		if (length_along(out, axis) > NPY_MAX_ELEMENTS / out->header.count)
			die("%s: too large: over %llu elements in shape %s", out->input.name,
			    NPY_MAX_ELEMENTS, npy_format_shape(text, &out->header.shape));
		out->header.count *= length_along(out, axis);
	}
}

/* Gives the result the inputs' common shape, but for its @inner last axes. */
static bool broadcast(struct array *arrays, u32 count, u32 inner)
{
	struct npy_shape *shape = &arrays->header.shape;

	shape->dims = inner;
	for (u32 i = 1; i < count; i++)
		shape->dims = max(shape->dims, arrays[i].header.shape.dims);
	for (u32 axis = inner; axis < shape->dims; axis++) {
		u64 length = 1;

		for (u32 i = 1; i < count; i++)
			length = max(length, length_along(&arrays[i], axis));
		for (u32 i = 1; i < count; i++)
			if (length_along(&arrays[i], axis) != length && length_along(&arrays[i], axis) != 1)
				return false;
		set_length(shape, axis, length);
	}
	return true;
}

/*
 * Fills @size from dimension @inner on. Neighbouring axes become one if the same arrays repeat
 * along both. Returns false if more are left than a tensor has.
 */
static bool merge_axes(const struct array *arrays, u32 count, u32 inner, u64 size[][DRM_FTT_DIMS])
{
	u32 dim = inner - 1, before = ~0U;

	for (u32 i = 0; i < count; i++)
		for (u32 d = 0; d < DRM_FTT_DIMS; d++)
			size[i][d] = d < inner ? length_along(&arrays[i], d) : 1;
	for (u32 axis = inner; axis < arrays->header.shape.dims; axis++) {
		u32 repeating = 0;

		if (length_along(arrays, axis) == 1)
			continue;
		for (u32 i = 0; i < count; i++)
			repeating |= (length_along(&arrays[i], axis) == 1) << i;
		if (repeating != before && ++dim == DRM_FTT_DIMS)
			return false;
		before = repeating;
		for (u32 i = 0; i < count; i++)
			size[i][dim] *= length_along(&arrays[i], axis);
	}
	return true;
}

/* The result comes last, so that a message names the input that is too large. */
#define for_each_operand(i, count) \
	for (u32 turn = 1, i; i = turn % (count), turn <= (count); turn++)

static void lay_out_all(struct array *arrays, u32 count, u64 size[][DRM_FTT_DIMS])
{
	for_each_operand(i, count)
		lay_out_array(&arrays[i], size[i][0], size[i][1], size[i][2], size[i][3]);
}

/* The two last axes are matrices, and the others broadcast. */
static void lay_out_matrices(struct array *arrays, u32 count)
{
	u64 size[FTT_OPERANDS][DRM_FTT_DIMS];

	if (!merge_axes(arrays, count, 2, size)) {
		for (u32 i = 0; i < count; i++) {
			arrays[i].expanded = arrays->header.shape;
			set_length(&arrays[i].expanded, 0, size[i][0]);
			set_length(&arrays[i].expanded, 1, size[i][1]);
			size[i][2] = arrays->header.count / size[0][0] / size[0][1];
			size[i][3] = 1;
		}
	}
	lay_out_all(arrays, count, size);
}

/* All axes but the last give the rows. */
static void lay_out_rows(struct array *array)
{
	lay_out_array(array, length_along(array, 0), array->header.count / length_along(array, 0), 1, 1);
}

static bool fits_well(const u64 size[DRM_FTT_DIMS], u64 count)
{
	u64 matrices = size[2] * size[3];

	return max(size[0], size[1]) <= DRM_FTT_MAX_DIM && matrices <= DRM_FTT_MAX_MATRICES &&
	       matrices * ftt_tiles(size[0]) * ftt_tiles(size[1]) <=
	       MOST_WASTE * DIV_ROUND_UP(count, TT_TILE_SIDE * TT_TILE_SIDE);
}

bool shape_elementwise(struct array *arrays, u32 count)
{
	u64 size[FTT_OPERANDS][DRM_FTT_DIMS];

	if (!broadcast(arrays, count, 0))
		return false;
	count_result(arrays);
	if (merge_axes(arrays, count, 0, size) && fits_well(size[0], arrays->header.count)) {
		lay_out_all(arrays, count, size);
		return true;
	}
	for (u32 i = 0; i < count; i++) {
		if (arrays[i].header.count == 1) {
			lay_out_array(&arrays[i], 1, 1, 1, 1);
			continue;
		}
		if (i && arrays[i].header.count != arrays->header.count)
			arrays[i].expanded = arrays->header.shape;
		lay_out_flat(&arrays[i], arrays->header.count);
	}
	return true;
}

/* The last axis of the one input holds both operands. */
bool shape_halves(struct array *arrays, u32 count)
{
	if (length_along(&arrays[1], 0) % 2)
		return false;
	arrays->header = arrays[1].header;
	set_length(&arrays->header.shape, 0, length_along(&arrays[1], 0) / 2);
	count_result(arrays);
	lay_out_rows(arrays);
	arrays[1].halved = true;
	lay_out_array(&arrays[1], arrays->tensor.size[0], arrays->tensor.size[1], 2, 1);
	return true;
}

static void drop_axis(struct npy_shape *shape, u32 axis)
{
	u64 *at = &shape->length[--shape->dims - axis];

	memmove(at, at + 1, axis * sizeof(*at));
}

/* As NumPy's @. An addend is one row, or has the result's shape. */
bool shape_matmul(struct array *arrays, u32 count)
{
	struct npy_shape *out = &arrays->header.shape, *b = &arrays[2].header.shape, given = *b;
	struct array *a = &arrays[1], *c = &arrays[3];
	bool fits;

	if (b->dims == 1)
		b->length[b->dims++] = 1;
	fits = a->header.shape.dims && b->dims && length_along(a, 0) == length_of(b, 1) &&
	       broadcast(arrays, 3, 2);
	if (fits) {
		set_length(out, 0, length_of(b, 0));
		set_length(out, 1, length_along(a, 1));
		count_result(arrays);
		if (arrays[2].header.count == length_of(b, 0) * length_of(b, 1))
			for_each_operand(i, 3)
				lay_out_rows(&arrays[i]);
		else
			lay_out_matrices(arrays, 3);
		if (a->header.shape.dims == 1)
			drop_axis(out, 1);
		if (given.dims == 1)
			drop_axis(out, 0);
	}
	*b = given;
	if (!fits || count == 3)
		return fits;
	if (given.dims > 1 && c->header.count == length_of(out, 0) &&
	    length_along(c, 0) == c->header.count) {
		lay_out_rows(c);
		return true;
	}
	lay_out_array(c, arrays->tensor.size[0], arrays->tensor.size[1], arrays->tensor.size[2],
		      arrays->tensor.size[3]);
	return c->header.shape.dims == out->dims &&
	       !memcmp(c->header.shape.length, out->length, out->dims * sizeof(*out->length));
}

bool shape_norm(struct array *arrays, u32 count)
{
	arrays->header = arrays[1].header;
	for_each_operand(i, count)
		lay_out_rows(&arrays[i]);
	return true;
}

bool shape_reduction(struct array *arrays, u32 count)
{
	lay_out_rows(&arrays[1]);
	lay_out_array(arrays, 1, arrays[1].tensor.size[1], 1, 1);
	arrays->header = arrays[1].header;
	arrays->header.shape.dims -= !!arrays->header.shape.dims;
	count_result(arrays);
	return true;
}

bool shape_softmax(struct array *arrays, u32 count)
{
	if (count == 2 || arrays[2].header.count == length_along(&arrays[2], 0))
		return shape_norm(arrays, count);
	if (!broadcast(arrays, count, 2))
		return false;
	for (u32 axis = 2; axis < arrays->header.shape.dims; axis++)
		if (length_along(arrays, axis) != length_along(&arrays[1], axis))
			return false;
	arrays->header = arrays[1].header;
	lay_out_matrices(arrays, count);
	return true;
}

/* The result is like the first input, with the columns of the third if there is one. */
bool shape_heads(struct array *arrays, u32 count)
{
	arrays->header = arrays[1].header;
	if (count > 3 && arrays->header.shape.dims)
		set_length(&arrays->header.shape, 0, length_along(&arrays[3], 0));
	count_result(arrays);
	for_each_operand(i, count) {
		struct array *array = &arrays[i];

		if (array->header.shape.dims > DRM_FTT_DIMS)
			return false;
		lay_out_array(array, length_along(array, 0), length_along(array, 1),
			      length_along(array, 2), length_along(array, 3));
	}
	return true;
}

bool shape_gather(struct array *arrays, u32 count)
{
	struct npy_shape *out = &arrays->header.shape;

	*out = arrays[2].header.shape;
	if (arrays[1].header.shape.dims != 2 || out->dims == NPY_MAX_DIMS)
		return false;
	out->length[out->dims++] = length_along(&arrays[1], 0);
	count_result(arrays);
	lay_out_rows(arrays);
	lay_out_rows(&arrays[1]);
	lay_out_array(&arrays[2], arrays[2].header.count, 1, 1, 1);
	return true;
}
