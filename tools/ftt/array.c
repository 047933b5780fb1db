// SPDX-License-Identifier: GPL-2.0-only
/* Carries arrays between .npy files and the card. */
#include <math.h>

#include "array.h"

/* A flat array pads its last row, which is at most this long. */
#define MAX_PADDING	(NPY_MAX_ELEMENTS / DRM_FTT_MAX_DIM)

static void read_values(struct array *array)
{
	struct ftt_reason why;

	array->values = need(calloc(array->header.count + MAX_PADDING, sizeof(float)));
	if (npy_read_data(array->input.file, &array->header, array->values, &why))
		die("%s: %s", array->input.name, why.text);
}

void read_array(struct input *input)
{
	struct array *array = container_of(input, struct array, input);
	struct ftt_reason why;

	if (npy_read_header(input->file, &array->header, &why))
		die("%s: %s", input->name, why.text);
	if (input->is_stream)
		read_values(array);
}

u64 length_of(const struct npy_shape *shape, u32 axis)
{
	return axis < shape->dims ? shape->length[shape->dims - 1 - axis] : 1;
}

void lay_out_array(struct array *array, u64 columns, u64 rows, u64 matrices, u64 batches)
{
	if (rows > DRM_FTT_MAX_DIM || columns > DRM_FTT_MAX_DIM)
		die("%s: too large: %llu x %llu, and the limit is %u each way", array->input.name,
		    rows, columns, DRM_FTT_MAX_DIM);
	if (matrices * batches > DRM_FTT_MAX_MATRICES)
		die("%s: too large: %llu matrices, and the limit is %u", array->input.name,
		    matrices * batches, DRM_FTT_MAX_MATRICES);
	array->bytes = tt_tensor_init(&array->tensor, array->format,
				      array->format == DRM_FTT_FORMAT_I32 ? DRM_FTT_LAYOUT_ROWS :
									    DRM_FTT_LAYOUT_TILES,
				      DRM_FTT_DIMS, (u32[]){ columns, rows, matrices, batches });
	if (array->bytes > DRM_FTT_MAX_HOST_BYTES)
		die("%s: too large: %llu bytes as tiles, and the limit is %llu", array->input.name,
		    array->bytes, DRM_FTT_MAX_HOST_BYTES);
}

void lay_out_flat(struct array *array, u64 count)
{
	u64 columns = TT_TILE_SIDE * DIV_ROUND_UP(count, (u64)TT_TILE_SIDE * DRM_FTT_MAX_DIM);

	lay_out_array(array, columns, DIV_ROUND_UP(count, columns), 1, 1);
}

void make_buffers(int fd, struct array *array)
{
	if (tt_buffer_create(fd, &array->card, array->bytes, DRM_FTT_PLACE_INTERLEAVED, 0) ||
	    tt_buffer_create(fd, &array->host, array->bytes, DRM_FTT_PLACE_HOST, 0))
		die("%s: cannot make a buffer for it: %s", array->input.name, tt_error());
	array->tensor.at = tt_at(&array->card, 0);
}

/* Fills @to with the values under @axes last axes, and moves both pointers past them. */
static void repeat(const struct array *array, u32 axes, float **to, const float **from)
{
	const float *first = *from;

	if (!axes) {
		*(*to)++ = *(*from)++;
		return;
	}
	for (u64 i = 0; i < length_of(&array->expanded, axes - 1); i++) {
		if (length_of(&array->header.shape, axes - 1) == 1)
			*from = first;
		repeat(array, axes - 1, to, from);
	}
}

static u64 count_in_tensor(const struct array *array)
{
	const u32 *size = array->tensor.size;

	return (u64)size[0] * size[1] * size[2] * size[3];
}

static void expand(struct array *array)
{
	float *values = need(calloc(count_in_tensor(array), sizeof(*values)));

	repeat(array, array->expanded.dims, &(float *){ values }, &(const float *){ array->values });
	free(array->values);
	array->values = values;
}

/* Floats hold every whole number up to this, and beyond it no index or position is valid. */
#define MOST_WHOLE	0x1p24f

static void stage_integers(const struct array *array)
{
	for (u64 i = 0; i < array->header.count; i++) {
		float value = array->values[i];

		if (value != truncf(value) || fabsf(value) >= MOST_WHOLE)
			die("%s: element %llu is %g, not a whole number of a magnitude below %.0f",
			    array->input.name, i, value, MOST_WHOLE);
		((s32 *)array->host.data)[i] = value;
	}
}

static void stage_tiles(const struct array *array)
{
	const u32 *size = array->tensor.size;
	u64 step = array->halved ? size[0] : (u64)size[0] * size[1];

	for (u64 i = 0; i < size[2] * size[3]; i++)
		if (tt_tilize(array->host.data + i * array->tensor.stride[2], array->format,
			      array->values + i * step, size[1], size[0], size[0] << array->halved))
			die("%s: %s%s", array->input.name,
			    size[2] * size[3] > 1 ? format("matrix %llu, ", i) : "", tt_error());
}

struct drm_ftt_op stage_array(struct array *array)
{
	if (!array->values)
		read_values(array);
	if (array->expanded.dims)
		expand(array);
	(array->format == DRM_FTT_FORMAT_I32 ? stage_integers : stage_tiles)(array);
	free(array->values);
	return tt_op_copy(tt_at(&array->card, 0), tt_at(&array->host, 0), array->bytes);
}

void fetch_array(const struct tt_group *group, const struct array *array)
{
	struct drm_ftt_op op = tt_op_copy(tt_at(&array->host, 0), tt_at(&array->card, 0), array->bytes);

	transfer(group, TT_ARRAY(&op, 1), "download");
}

void save_array(const struct array *array, const struct output *output)
{
	float *values = need(calloc(count_in_tensor(array), sizeof(*values)));
	const u32 *size = array->tensor.size;
	char header[NPY_TEXT_BYTES];

	for (u64 i = 0; i < size[2] * size[3]; i++)
		check(tt_untilize(values + i * size[0] * size[1], array->format,
				  array->host.data + i * array->tensor.stride[2], size[1], size[0],
				  size[0]), "convert from tiles");
	write_output(output, header, npy_format_header(header, &array->header.shape), values,
		     array->header.count * sizeof(*values));
	free(values);
}
