// SPDX-License-Identifier: MIT
/* Describes tensors, and asks the driver which ops it can run. */
#include <stdbool.h>

#include "internal.h"

/* The bytes of an element in rows, or else of a tile; zero if there is no such thing. */
static uint64_t unit_bytes(enum drm_ftt_format format, enum drm_ftt_layout layout)
{
	static const uint8_t element_bytes[] = {
		[DRM_FTT_FORMAT_BF16] = 2, [DRM_FTT_FORMAT_F16] = 2, [DRM_FTT_FORMAT_F32] = 4,
		[DRM_FTT_FORMAT_I32] = 4, [DRM_FTT_FORMAT_I64] = 8, [DRM_FTT_FORMAT_INT4] = 0,
	};

	if (format >= sizeof(element_bytes) || layout > DRM_FTT_LAYOUT_TRANSPOSED_TILES)
		return 0;
	if (layout == DRM_FTT_LAYOUT_ROWS)
		return element_bytes[format];
	return element_bytes[format] ? element_bytes[format] * TT_TILE_SIDE * TT_TILE_SIDE :
				       tt_tiled_bytes(format, 1, 1);
}

uint64_t tt_tensor_init(struct drm_ftt_tensor *tensor, enum drm_ftt_format format,
			enum drm_ftt_layout layout, uint32_t dims, const uint32_t *size)
{
	uint64_t bytes = dims > DRM_FTT_DIMS ? 0 : unit_bytes(format, layout);

	*tensor = (struct drm_ftt_tensor){ .format = format, .layout = layout };
	for (uint32_t i = 0; i < DRM_FTT_DIMS; i++) {
		bool tiled = i < 2 && layout != DRM_FTT_LAYOUT_ROWS;
		uint32_t dim = i < 2 && layout == DRM_FTT_LAYOUT_TRANSPOSED_TILES ? 1 - i : i;
		uint64_t count = dim < dims ? size[dim] : 1;

		tensor->size[dim] = count;
		tensor->stride[dim] = bytes;
		if (tiled)
			count = (count + TT_TILE_SIDE - 1) / TT_TILE_SIDE;
		if (__builtin_mul_overflow(bytes, count, &bytes))
			bytes = 0;
	}
	if (bytes)
		return bytes;
	*tensor = (struct drm_ftt_tensor){};
	tt_fail(-EINVAL, "no tensor has format %u, layout %u and these %u sizes", format, layout, dims);
	return 0;
}

int tt_check(int fd, struct drm_ftt_array ops)
{
	struct drm_ftt_list_create args = { .ops = ops, .flags = DRM_FTT_LIST_CHECK };

	return tt_ioctl(fd, DRM_IOCTL_FTT_LIST_CREATE, &args);
}
