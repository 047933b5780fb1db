/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tensors with random layouts and strides, in buffers that are otherwise random bytes. A cell is
 * an element, or a whole tile of block float. Cells are numbered with the first dimension fastest.
 */
#ifndef FTT_SELFTEST_TENSOR_H
#define FTT_SELFTEST_TENSOR_H

#include "selftest.h"

struct tensor {
	struct drm_ftt_tensor view;
	u64 extent;
	struct tt_buffer buffer;
	u8 *memory;		/* the host's copy of the whole buffer */
};

bool has_blocks(const struct drm_ftt_tensor *view);
u32 cell_bytes(const struct drm_ftt_tensor *view);
u64 count_cells(const struct drm_ftt_tensor *view);
u8 *cell_at(const struct tensor *tensor, u64 cell);
/* The value of any format's element, numbered like cells. */
double element_at(const struct tensor *tensor, u64 element);

/* Gives a view whose format, layout and sizes are set some strides, and its memory. */
void tensor_scatter(struct tensor *tensor, bool written);
/* Sets every element to a whole number from -7 to 7, which all formats hold exactly. */
void tensor_fill(struct tensor *tensor);
void set_element(struct tensor *tensor, u64 cell, s64 number);
/* Rounds to the tensor's format, which is a float but not block float. */
void set_value(struct tensor *tensor, u64 element, double value);
/* Makes its buffer and uploads the memory. */
void tensor_place(const struct tt_group *group, struct tensor *tensor,
		  enum drm_ftt_placement placement);
enum drm_ftt_placement random_placement(const struct tensor *tensor);
/* Downloads the memory, and fails if any byte has changed that is not its own, or its extent's. */
void tensor_fetch(const struct tt_group *group, struct tensor *tensor, bool whole_extent);
void tensor_free(int fd, struct tensor *tensor);
/* For context(); the text lasts for a few calls. */
const char *describe_view(const struct drm_ftt_tensor *view);

/* What a group needs for random_placement(). */
#define TENSOR_L1_BYTES	(512 * KIB)

#endif
