// SPDX-License-Identifier: GPL-2.0-only
/* Tensors on the host, addressed as the uAPI header says and with no help from the driver's code. */
#include "reference.h"
#include "tensor.h"

#define SIDE		TT_TILE_SIDE
#define FACE		(SIDE / 2)
/* Around each extent; more than a tile of any format. */
#define MARGIN		(9 * KIB)
#define MOST_IN_L1	(80 * KIB)

static u32 element_bytes(const struct drm_ftt_tensor *view)
{
	switch (view->format) {
	case DRM_FTT_FORMAT_BF16:
	case DRM_FTT_FORMAT_F16:
		return 2;
	case DRM_FTT_FORMAT_F32:
	case DRM_FTT_FORMAT_I32:
		return 4;
	case DRM_FTT_FORMAT_I64:
		return 8;
	}
	return 0;
}

bool has_blocks(const struct drm_ftt_tensor *view)
{
	return !element_bytes(view);
}

u32 cell_bytes(const struct drm_ftt_tensor *view)
{
	return element_bytes(view) ?: tt_tiled_bytes(view->format, 1, 1);
}

/* What one stride steps over: an element or a tile. */
static u32 unit_bytes(const struct drm_ftt_tensor *view)
{
	return cell_bytes(view) * (view->layout == DRM_FTT_LAYOUT_ROWS || has_blocks(view) ?
				   1 : SIDE * SIDE);
}

static u32 steps(const struct drm_ftt_tensor *view, u32 dim, bool in_tiles)
{
	return in_tiles && dim < 2 ? (view->size[dim] + SIDE - 1) / SIDE : view->size[dim];
}

static u64 count_steps(const struct drm_ftt_tensor *view, bool in_tiles)
{
	return (u64)steps(view, 0, in_tiles) * steps(view, 1, in_tiles) * view->size[2] * view->size[3];
}

u64 count_cells(const struct drm_ftt_tensor *view)
{
	return count_steps(view, has_blocks(view));
}

/* The offset in the buffer of a tile, by its number. */
static u64 find_tile(const struct drm_ftt_tensor *view, u64 tile)
{
	u64 offset = view->at.offset;

	for (u32 dim = 0; dim < DRM_FTT_DIMS; tile /= steps(view, dim++, true))
		offset += tile % steps(view, dim, true) * view->stride[dim];
	return offset;
}

/* The offset of an element, or of its tile; and its row and column in that tile as stored. */
static u64 find_element(const struct drm_ftt_tensor *view, u64 element, u32 *row, u32 *column)
{
	bool tiled = view->layout != DRM_FTT_LAYOUT_ROWS;
	u64 offset = view->at.offset;

	*row = 0;
	*column = 0;
	for (u32 dim = 0; dim < DRM_FTT_DIMS; element /= view->size[dim++]) {
		u32 at = element % view->size[dim];

		if (tiled && dim < 2) {
			*(!dim == (view->layout == DRM_FTT_LAYOUT_TILES) ? column : row) = at % SIDE;
			at /= SIDE;
		}
		offset += at * view->stride[dim];
	}
	return offset;
}

u8 *cell_at(const struct tensor *tensor, u64 cell)
{
	const struct drm_ftt_tensor *view = &tensor->view;
	u32 row, column;
	u64 offset;

	if (has_blocks(view))
		return tensor->memory + find_tile(view, cell);
	offset = find_element(view, cell, &row, &column);
	return tensor->memory + offset + element_bytes(view) *
	       ((row / FACE * 2 + column / FACE) * FACE * FACE + row % FACE * FACE + column % FACE);
}

/* One float, seen as the first datum of a matrix. */
static struct matrix cell_matrix(const struct tensor *tensor, u64 cell)
{
	u32 format = tensor->view.format;

	return (struct matrix){
		1, 1,
		format == DRM_FTT_FORMAT_F32 ? FTT_TILE_FP32 :
		format == DRM_FTT_FORMAT_F16 ? FTT_TILE_FP16 : FTT_TILE_BF16,
		{ .data = cell_at(tensor, cell) },
	};
}

static bool has_integers(const struct drm_ftt_tensor *view)
{
	return view->format == DRM_FTT_FORMAT_I64 || view->format == DRM_FTT_FORMAT_I32;
}

double element_at(const struct tensor *tensor, u64 element)
{
	const struct drm_ftt_tensor *view = &tensor->view;
	struct matrix matrix;

	if (has_blocks(view)) {
		static float tile[SIDE][SIDE];
		static u8 decoded[1 + 2 * SIDE * SIDE];
		u32 row, column;
		const u8 *stored = tensor->memory + find_element(view, element, &row, &column);

		if (decoded[0] != view->format || memcmp(decoded + 1, stored, cell_bytes(view))) {
			decoded[0] = view->format;
			memcpy(decoded + 1, stored, cell_bytes(view));
			OK(tt_untilize(tile[0], view->format, stored, SIDE, SIDE, SIDE));
		}
		return tile[row][column];
	}
	if (has_integers(view))
		return view->format == DRM_FTT_FORMAT_I64 ? *(s64 *)cell_at(tensor, element) :
							    *(s32 *)cell_at(tensor, element);
	matrix = cell_matrix(tensor, element);
	return datum_value(&matrix, 0);
}

void set_value(struct tensor *tensor, u64 element, double value)
{
	struct matrix matrix = cell_matrix(tensor, element);

	set_at(&matrix, 0, 0, value);
}

void set_element(struct tensor *tensor, u64 cell, s64 number)
{
	if (has_integers(&tensor->view))
		memcpy(cell_at(tensor, cell), &number, element_bytes(&tensor->view));
	else
		set_value(tensor, cell, number);
}

static s64 small_number(void)
{
	return (s64)random_in(0, 14) - 7;
}

void tensor_fill(struct tensor *tensor)
{
	for (u64 cell = 0; cell < count_cells(&tensor->view); cell++) {
		float tile[SIDE * SIDE];

		if (!has_blocks(&tensor->view)) {
			set_element(tensor, cell, small_number());
			continue;
		}
		for (u32 i = 0; i < ARRAY_SIZE(tile); i++)
			tile[i] = small_number();
		OK(tt_tilize(cell_at(tensor, cell), tensor->view.format, tile, SIDE, SIDE, SIDE));
	}
}

/*
 * The dimensions nest in any order, with gaps. In an input, some strides are instead zero or so
 * short that cells are shared.
 */
void tensor_scatter(struct tensor *tensor, bool written)
{
	struct drm_ftt_tensor *view = &tensor->view;
	bool tiled = view->layout != DRM_FTT_LAYOUT_ROWS, gaps = random_in(0, 2);
	u32 order[DRM_FTT_DIMS] = { 0, 1, 2, 3 }, unit = unit_bytes(view);

	for (u32 swaps = random_in(0, 1) * random_in(1, 3); swaps; swaps--) {
		u32 i = random_in(0, 2), kept = order[i];

		order[i] = order[i + 1];
		order[i + 1] = kept;
	}
	tensor->extent = unit;
	for (u32 i = 0; i < DRM_FTT_DIMS; i++) {
		u64 stride = tensor->extent + (gaps && !random_in(0, i ? 1 : 5)) * random_in(1, 3) * unit;

		if (!written && !random_in(0, 11))
			stride = random_in(0, 2) * unit;
		view->stride[order[i]] = stride;
		tensor->extent += stride * (steps(view, order[i], tiled) - 1);
	}
	view->at.offset = MARGIN + random_in(0, 100) * (tiled ? 64 : unit);
	tensor->buffer.size = view->at.offset + tensor->extent + MARGIN;
	tensor->memory = malloc(tensor->buffer.size);
	random_bytes(tensor->memory, tensor->buffer.size);
}

enum drm_ftt_placement random_placement(const struct tensor *tensor)
{
	static const enum drm_ftt_placement placements[] = {
		DRM_FTT_PLACE_L1, DRM_FTT_PLACE_DRAM, DRM_FTT_PLACE_INTERLEAVED, DRM_FTT_PLACE_HOST,
	};

	return placements[random_in(tensor->buffer.size > MOST_IN_L1, ARRAY_SIZE(placements) - 1)];
}

void tensor_place(const struct tt_group *group, struct tensor *tensor,
		  enum drm_ftt_placement placement)
{
	bool l1 = placement == DRM_FTT_PLACE_L1;
	u64 bytes = tensor->buffer.size;
	struct drm_ftt_operand *at = &tensor->view.at;

	tensor->buffer = new_buffer(group->fd, bytes, placement, l1 ? group->handle : 0);
	at->buffer = tensor->buffer.handle;
	at->core = l1 ? random_in(0, group->width * group->height - 1) : 0;
	if (tensor->buffer.data)
		memcpy(tensor->buffer.data, tensor->memory, bytes);
	else
		upload(group, tt_at_core(&tensor->buffer, at->core, 0), tensor->memory, bytes);
}

void tensor_fetch(const struct tt_group *group, struct tensor *tensor, bool whole_extent)
{
	const struct drm_ftt_tensor *view = &tensor->view;
	bool tiled = view->layout != DRM_FTT_LAYOUT_ROWS;
	u8 *now = download(group, tt_at_core(&tensor->buffer, view->at.core, 0), tensor->buffer.size);

	if (whole_extent)
		memcpy(tensor->memory + view->at.offset, now + view->at.offset, tensor->extent);
	for (u64 i = 0; i < count_steps(view, tiled); i++) {
		u64 offset = tiled ? find_tile(view, i) : (u64)(cell_at(tensor, i) - tensor->memory);

		memcpy(tensor->memory + offset, now + offset, unit_bytes(view));
	}
	CHECK_SAME(now, tensor->memory, tensor->buffer.size);
	free(now);
}

void tensor_free(int fd, struct tensor *tensor)
{
	if (tensor->buffer.handle)
		OK(tt_buffer_close(fd, &tensor->buffer));
	free(tensor->memory);
}

const char *describe_view(const struct drm_ftt_tensor *view)
{
	static char texts[8][128];
	static u32 next;
	char *text = texts[next++ % ARRAY_SIZE(texts)];

	snprintf(text, sizeof(*texts), "format %u layout %u [%u %u %u %u] by [%llu %llu %llu %llu] at %llu",
		 view->format, view->layout, view->size[0], view->size[1], view->size[2], view->size[3],
		 view->stride[0], view->stride[1], view->stride[2], view->stride[3], view->at.offset);
	return text;
}
