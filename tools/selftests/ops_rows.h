/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of the ops on rows share. */
#ifndef FTT_SELFTEST_OPS_ROWS_H
#define FTT_SELFTEST_OPS_ROWS_H

#include <foundry_tt/l1.h>

#include "values.h"

#define F32		DRM_FTT_FORMAT_F32
#define BF16		DRM_FTT_FORMAT_BF16
#define TILES		DRM_FTT_LAYOUT_TILES
/* A group that keeps this much for buffers leaves its ops the least that they may have. */
#define MOST_L1_BYTES	(FTT_CB_ARENA_BYTES - FTT_CB_MIN_BYTES)

/* Steps through every row of every matrix of a tensor. */
#define for_each_line(row, matrix, tensor) \
	for (u32 matrix = 0; matrix < (tensor)->view.size[2] * (tensor)->view.size[3]; matrix++) \
		for (u32 row = 0; row < (tensor)->view.size[1]; row++)

/* How many matrices an input may have along a dimension where the result has @all. */
static inline u32 random_divisor(u32 all)
{
	u32 divisor = random_in(1, all);

	return all % divisor ? 1 : divisor;
}

/* Random sizes within these, with a few matrices half of the time. */
void random_sizes(u32 size[DRM_FTT_DIMS], u32 columns, u32 rows);
/* In any layout, with elements that share no memory. */
struct tensor random_tensor(const u32 size[DRM_FTT_DIMS], bool in_f32);
/* Normal values in any format and layout, for @size's matrices or fewer. */
struct tensor random_shared_input(u32 columns, u32 rows, const u32 size[DRM_FTT_DIMS]);
/* Replaces some values by special ones, and by any that f32 has. */
void sprinkle(struct tensor *tensor);
/* Gives each row a scale of its own, from all that f32 has, and some rows special values. */
void fill_wildly(struct tensor *tensor);

/*
 * Fails unless an element is @exact, give or take @error, and then rounded. Where @exact is NaN or
 * infinite, it must be the same.
 */
void check_element(const struct tensor *out, u64 element, double exact, double error);
/* Fails if the relative RMS error is above the limit for the result's format. */
void check_overall(const struct tensor *out, const double *expected);
/* Fails unless the driver refuses the op with that errno and those words. */
void check_op_is_refused(enum drm_ftt_op_type type, const struct tensor *tensors, u32 count,
			 u32 parameter, int error, const char *words);

#endif
