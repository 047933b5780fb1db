/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs an op on tensors of real numbers, in any layout, to compare its result with doubles. */
#ifndef FTT_SELFTEST_VALUES_H
#define FTT_SELFTEST_VALUES_H

#include <math.h>

#include "tensor.h"

/* The relative RMS errors that an op may have: in general, and with f32 in and out. */
#define MOST_ERROR	0.004
#define MOST_F32_ERROR	1e-5

/* f32, f16 or bf16. */
enum drm_ftt_format random_format(void);
/* Tiles half of the time. */
enum drm_ftt_layout random_layout(void);
/* From 1 to @most; often thin, or whole tiles. */
u32 random_length(u32 most);
/* A normally distributed number. */
double random_normal(void);

/*
 * A tensor with random strides, whose elements, padding and surroundings are random bytes. Sizes
 * that are zero count as 1. An input's elements may share memory; a result's do not.
 */
struct tensor new_tensor(enum drm_ftt_format format, enum drm_ftt_layout layout, bool distinct,
			 const u32 size[DRM_FTT_DIMS]);
#define INPUT(format, layout, ...) \
	new_tensor(format, layout, false, (u32[DRM_FTT_DIMS]) { __VA_ARGS__ })
#define RESULT(format, layout, ...) \
	new_tensor(format, layout, true, (u32[DRM_FTT_DIMS]) { __VA_ARGS__ })

u64 count_elements(const struct tensor *tensor);
/* The number of an element, for element_at() and set_value(). @matrix counts both dimensions. */
u64 element_number(const struct tensor *tensor, u32 column, u32 row, u32 matrix);
/* What an input holds for a place in @out: it may have one column, one row or fewer matrices. */
double value_for(const struct tensor *tensor, const struct tensor *out, u32 column, u32 row,
		 u32 matrix);
/* In any float format, block float too. */
void fill_normal(struct tensor *tensor, double mean, double deviation);

u32 float_param(float value);
/* Parameters for run_tensors(), alive until the end of the block. */
#define PARAMS(...)	tt_array((u32[]){ __VA_ARGS__ }, ARRAY_SIZE(((u32[]){ __VA_ARGS__ })), \
				 sizeof(u32))

/*
 * Places the tensors anywhere, runs the op, fetches its results and frees the buffers. A tensor
 * that is all zeros is absent. The group needs TENSOR_L1_BYTES. Fails if a result's buffer has
 * changed outside the result. Returns zero or a negative errno.
 */
int run_tensors(const struct tt_group *group, enum drm_ftt_op_type type, struct tensor *tensors,
		u32 count, struct drm_ftt_array params);
void free_tensors(struct tensor *tensors, u32 count);

/* The RMS of a result's error over that of @expected, which has its elements in order. */
double relative_error(const struct tensor *out, const double *expected);
/* Prints a digest of every result so far, which must be the same on every chip library. */
void note_digest(void);

#endif
