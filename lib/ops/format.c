// SPDX-License-Identifier: GPL-2.0-only
/* The formats of elements. Each function takes any number, and gives zero for an unknown one. */
#include "../op.h"

#define TILE_ELEMENTS	(FTT_TILE_DIM * FTT_TILE_DIM)

static const struct format {
	const char *name;
	u8 element_bytes;	/* zero for block float */
	u8 on_card;		/* an enum ftt_tile_format, if the coprocessor handles it */
	u16 block_tile_bytes;
} formats[FTT_FORMATS + 1] = {
	[DRM_FTT_FORMAT_BF16] = { "bf16", 2, FTT_TILE_BF16 },
	[DRM_FTT_FORMAT_BFP8] = { "bfp8", 0, FTT_TILE_BFP8, 1088 },
	[DRM_FTT_FORMAT_BFP4] = { "bfp4", 0, FTT_TILE_BFP4, 576 },
	[DRM_FTT_FORMAT_F32] = { "f32", 4, FTT_TILE_FP32 },
	[DRM_FTT_FORMAT_F16] = { "f16", 2, FTT_TILE_FP16 },
	[DRM_FTT_FORMAT_I32] = { "i32", 4 },
	[DRM_FTT_FORMAT_I64] = { "i64", 8 },
	[DRM_FTT_FORMAT_INT4] = { "int4", 0, FTT_TILE_BFP4, 576 },
};

static const struct format *format_row(u32 format)
{
	return &formats[array_index_nospec(min_t(u32, format, FTT_FORMATS), ARRAY_SIZE(formats))];
}

const char *ftt_format_name(u32 format)
{
	return format_row(format)->name;
}

/* It is zero for block float too. */
u32 ftt_element_bytes(u32 format)
{
	return format_row(format)->element_bytes;
}

u32 ftt_tile_bytes(u32 format)
{
	return format_row(format)->block_tile_bytes ?: ftt_element_bytes(format) * TILE_ELEMENTS;
}

enum ftt_tile_format ftt_tile_format(u32 format)
{
	return format_row(format)->on_card;
}
