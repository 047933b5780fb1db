// SPDX-License-Identifier: MIT
/* Turns ggml's views into the card's tensors. This is arithmetic alone: no data moves here. */
#include "store.h"

uint32_t format_of(enum ggml_type type)
{
	switch (type) {
	case GGML_TYPE_F32:
		return DRM_FTT_FORMAT_F32;
	case GGML_TYPE_F16:
		return DRM_FTT_FORMAT_F16;
	case GGML_TYPE_BF16:
		return DRM_FTT_FORMAT_BF16;
	case GGML_TYPE_I32:
		return DRM_FTT_FORMAT_I32;
	case GGML_TYPE_I64:
		return DRM_FTT_FORMAT_I64;
	default:
		return NO_FORMAT;
	}
}

/* Whether the elements of a tile share exponents or scales. */
bool is_packed(uint32_t format)
{
	return format == DRM_FTT_FORMAT_BFP8 || format == DRM_FTT_FORMAT_INT4;
}

/* The bytes of an element in rows, or else of a tile. */
uint64_t unit_bytes(uint32_t format, uint32_t layout)
{
	struct drm_ftt_tensor unit;

	return tt_tensor_init(&unit, format, layout, 0, NULL);
}

/* Fails if the tensor starts or steps inside an element, or a block of a quantised type. */
bool view_of(struct view *view, const struct ggml_tensor *tensor)
{
	size_t bytes = ggml_type_size(tensor->type), block = ggml_blck_size(tensor->type);
	size_t offset = tensor->view_src ? tensor->view_offs : 0;
	bool whole = !(offset % bytes);

	view->offset = offset / bytes * block;
	for (int i = 0; i < DRM_FTT_DIMS; i++) {
		view->size[i] = tensor->ne[i];
		view->stride[i] = tensor->ne[i] > 1 ? tensor->nb[i] / bytes * block : 0;
		whole &= tensor->ne[i] == 1 || !(tensor->nb[i] % bytes);
	}
	if (block > 1) {
		whole &= tensor->nb[0] == bytes && !(tensor->ne[0] % block);
		view->stride[0] = 1;
	}
	return whole;
}

struct view view_dense(const int64_t size[DRM_FTT_DIMS])
{
	struct view view = {};
	int64_t stride = 1;

	for (int i = 0; i < DRM_FTT_DIMS; i++) {
		view.size[i] = size[i];
		view.stride[i] = size[i] > 1 ? stride : 0;
		stride *= size[i];
	}
	return view;
}

struct view view_swap(struct view view, int first, int second)
{
	struct view swapped = view;

	swapped.size[first] = view.size[second];
	swapped.size[second] = view.size[first];
	swapped.stride[first] = view.stride[second];
	swapped.stride[second] = view.stride[first];
	return swapped;
}

bool view_is_dense(const struct view *view)
{
	struct view dense = view_dense(view->size);

	return !memcmp(view->stride, dense.stride, sizeof(dense.stride));
}

/* Describes a store without gaps, and returns its bytes. */
uint64_t store_init(struct store *store, uint32_t format, uint32_t layout, int64_t columns,
		    int64_t rows, int64_t matrices)
{
	uint64_t unit = unit_bytes(format, layout);

	/* Matrices that have no padding between them are one, which more views can be taken of. */
	if (!(rows % SIDE)) {
		rows *= matrices;
		matrices = 1;
	}
	*store = (struct store){
		.format = format,
		.layout = layout,
		.columns = columns,
		.rows = rows,
		.band_bytes = tiles_along(columns) * unit,
	};
	if (layout == DRM_FTT_LAYOUT_ROWS)
		return columns * rows * matrices * unit;
	return store->band_bytes * tiles_along(rows) * matrices;
}

/* A distance within a store of tiles, and how far a view reaches in it. */
struct reach {
	int64_t columns;
	int64_t rows;
	bool whole_tiles;
};

/* Returns the bytes from a tile to that @elements on, and adds @times that distance to @reach. */
static uint64_t step(const struct store *store, int64_t elements, int64_t times,
		     struct reach *reach)
{
	int64_t columns = elements % store->columns, rows = elements / store->columns % store->rows;
	int64_t matrices = elements / store->columns / store->rows;

	reach->columns += columns * times;
	reach->rows += rows * times;
	reach->whole_tiles &= !(columns % SIDE) && !(rows % SIDE);
	return columns / SIDE * unit_bytes(store->format, store->layout) +
	       (rows / SIDE + matrices * tiles_along(store->rows)) * store->band_bytes;
}

/* @along is the dimension of the view that runs along the store's rows. */
static bool view_tiles(const struct store *store, const struct view *view, int along, bool written,
		       struct drm_ftt_tensor *tensor)
{
	int64_t columns = view->size[along], rows = view->size[!along];
	struct reach reach = { columns, rows, true };

	if ((columns > 1 && view->stride[along] != 1) ||
	    (rows > 1 && view->stride[!along] != store->columns))
		return false;
	tensor->at.offset = store->at.offset + step(store, view->offset, 1, &reach);
	/* An op may write the padding of its edge tiles, so that must hold nothing else. */
	if (written && ((columns % SIDE && reach.columns != store->columns) ||
			(rows % SIDE && reach.rows != store->rows)))
		return false;
	tensor->stride[along] = unit_bytes(store->format, store->layout);
	tensor->stride[!along] = store->band_bytes;
	for (int i = 2; i < DRM_FTT_DIMS; i++)
		tensor->stride[i] = step(store, view->stride[i], view->size[i] - 1, &reach);
	tensor->layout = along == (store->layout == DRM_FTT_LAYOUT_TRANSPOSED_TILES) ?
			 DRM_FTT_LAYOUT_TILES : DRM_FTT_LAYOUT_TRANSPOSED_TILES;
	return reach.whole_tiles && reach.columns <= store->columns && reach.rows <= store->rows;
}

/* Fails if the view cuts through tiles. Every view can be taken of rows. */
bool store_operand(const struct store *store, const struct view *view, bool written,
		   struct operand *operand)
{
	int along = store->layout == DRM_FTT_LAYOUT_TRANSPOSED_TILES;
	struct drm_ftt_tensor *tensor = &operand->tensor;
	uint64_t unit;

	*operand = (struct operand){ { store->at, store->format, store->layout }, store->block };
	for (int i = 0; i < DRM_FTT_DIMS; i++)
		tensor->size[i] = MIN(view->size[i], (int64_t)UINT32_MAX);
	if (store->layout != DRM_FTT_LAYOUT_ROWS)
		return view_tiles(store, view, along, written, tensor) ||
		       view_tiles(store, view, !along, written, tensor);

	unit = unit_bytes(store->format, store->layout);
	tensor->at.offset += view->offset * unit;
	for (int i = 0; i < DRM_FTT_DIMS; i++)
		tensor->stride[i] = view->stride[i] * unit;
	return true;
}
