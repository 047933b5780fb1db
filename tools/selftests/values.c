// SPDX-License-Identifier: GPL-2.0-only
/* Real numbers in tensors, and an op that runs on them. */
#include "values.h"

#undef ARRAY_SIZE
#include "../../lib/op.h"

static u64 digest;

enum drm_ftt_format random_format(void)
{
	static const u8 formats[] = { DRM_FTT_FORMAT_F32, DRM_FTT_FORMAT_F16, DRM_FTT_FORMAT_BF16 };

	return formats[random_in(0, ARRAY_SIZE(formats) - 1)];
}

enum drm_ftt_layout random_layout(void)
{
	return random_in(0, 3) ? random_in(0, FTT_LAYOUTS - 1) : DRM_FTT_LAYOUT_TILES;
}

u32 random_length(u32 most)
{
	u32 length = random_in(1, random_in(0, 3) ? most : min(most, FTT_THIN_ROWS + 1U));

	return length >= TT_TILE_SIDE && !random_in(0, 3) ? length - length % TT_TILE_SIDE : length;
}

double random_normal(void)
{
	double radius = sqrt(-2 * log(ldexp(random_in(1, UINT32_MAX), -32)));

	return radius * cos(2 * M_PI * ldexp(random_in(0, UINT32_MAX), -32));
}

struct tensor new_tensor(enum drm_ftt_format format, enum drm_ftt_layout layout, bool distinct,
			 const u32 size[DRM_FTT_DIMS])
{
	struct tensor tensor = { .view = { .format = format, .layout = layout } };

	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++)
		tensor.view.size[dim] = size[dim] ?: 1;
	tensor_scatter(&tensor, distinct);
	return tensor;
}

u64 count_elements(const struct tensor *tensor)
{
	return element_number(tensor, 0, 0, tensor->view.size[2] * tensor->view.size[3]);
}

u64 element_number(const struct tensor *tensor, u32 column, u32 row, u32 matrix)
{
	return ((u64)matrix * tensor->view.size[1] + row) * tensor->view.size[0] + column;
}

double value_for(const struct tensor *tensor, const struct tensor *out, u32 column, u32 row,
		 u32 matrix)
{
	const u32 *has = tensor->view.size, *all = out->view.size;
	u32 third = matrix % all[2] / (all[2] / has[2]), fourth = matrix / all[2] / (all[3] / has[3]);

	return element_at(tensor, element_number(tensor, has[0] > 1 ? column : 0, has[1] > 1 ? row : 0,
						 fourth * has[2] + third));
}

void fill_normal(struct tensor *tensor, double mean, double deviation)
{
	for (u64 cell = 0; cell < count_cells(&tensor->view); cell++) {
		float tile[TT_TILE_SIDE * TT_TILE_SIDE];

		if (!has_blocks(&tensor->view)) {
			set_value(tensor, cell, mean + deviation * random_normal());
			continue;
		}
		for (u32 i = 0; i < ARRAY_SIZE(tile); i++)
			tile[i] = mean + deviation * random_normal();
		OK(tt_tilize(cell_at(tensor, cell), tensor->view.format, tile, TT_TILE_SIDE,
			     TT_TILE_SIDE, TT_TILE_SIDE));
	}
}

u32 float_param(float value)
{
	u32 bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

int run_tensors(const struct tt_group *group, enum drm_ftt_op_type type, struct tensor *tensors,
		u32 count, struct drm_ftt_array params)
{
	struct drm_ftt_tensor views[FTT_OPERANDS] = {};
	struct drm_ftt_op op = tt_op_tensors(type, TT_ARRAY(views, count));
	char operands[1024] = "";
	int err;

	for (u32 i = 0; i < count; i++) {
		if (tensors[i].memory)
			tensor_place(group, &tensors[i], random_placement(&tensors[i]));
		views[i] = tensors[i].view;
		strcat(strcat(operands, "; "), views[i].size[0] ? describe_view(&views[i]) : "none");
	}
	context("%s on %u x %u cores%s", ftt_op_name(type), group->width, group->height, operands);
	op.params = params;
	err = EXECUTE(group, op);
	for (u32 i = 0; !err && i < count; i++) {
		if (!(ftt_op_find(type)->operand[i].use & FTT_WRITTEN))
			continue;
		tensor_fetch(group, &tensors[i], false);
		for (u64 element = 0; element < count_elements(&tensors[i]); element++)
			digest = digest * 1000003 + float_param(element_at(&tensors[i], element));
	}
	for (u32 i = 0; !err && i < count; i++) {
		u64 bytes = tensors[i].buffer.size;

		if (tensors[i].memory)
			OK(tt_buffer_close(group->fd, &tensors[i].buffer));
		tensors[i].buffer = (struct tt_buffer){ .size = bytes };
	}
	return err;
}

void free_tensors(struct tensor *tensors, u32 count)
{
	for (u32 i = 0; i < count; i++)
		free(tensors[i].memory);
}

double relative_error(const struct tensor *out, const double *expected)
{
	double error = 0, power = 0;

	for (u64 i = 0; i < count_elements(out); i++) {
		error += pow(element_at(out, i) - expected[i], 2);
		power += pow(expected[i], 2);
	}
	return error ? sqrt(error / power) : 0;
}

void note_digest(void)
{
	note("digest %016llx", digest);
}
