/* SPDX-License-Identifier: GPL-2.0-only */
/* An array on its way from a .npy file to tiles in the card's DRAM, or back. */
#ifndef FTT_ARRAY_H
#define FTT_ARRAY_H

#include "ftt.h"
#include "npy.h"

struct array {
	struct input input;
	struct npy_header header;
	float *values;		/* in C order, once they have been read */
	/* If it has dimensions, the values are first repeated to this shape, as NumPy broadcasts. */
	struct npy_shape expanded;
	bool halved;		/* the halves of its rows are two matrices */
	enum drm_ftt_format format;
	struct drm_ftt_tensor tensor;
	u64 bytes;
	struct tt_buffer host, card;
};

/* For read_inputs(). */
void read_array(struct input *input);
/* Its length along an axis that is counted from the last, which is 0; or 1 if it has no such axis. */
u64 length_of(const struct npy_shape *shape, u32 axis);

/* Says how the card sees its values, which may not fill the last row. Exits if it is too large. */
void lay_out_array(struct array *array, u64 columns, u64 rows, u64 matrices, u64 batches);
/* Likewise, as a matrix of any shape that takes few tiles. */
void lay_out_flat(struct array *array, u64 count);

void make_buffers(int fd, struct array *array);
/* Puts an input in its host buffer, and returns the op that uploads it. */
struct drm_ftt_op stage_array(struct array *array);
/* Downloads a result. It can be saved after the cores have been given back. */
void fetch_array(const struct tt_group *group, const struct array *array);
void save_array(const struct array *array, const struct output *output);

#endif
