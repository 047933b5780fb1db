/* SPDX-License-Identifier: GPL-2.0-only */
/* The number formats by their definitions, in doubles, and values that are hard to get right. */
#ifndef FTT_REFERENCE_H
#define FTT_REFERENCE_H

#include <math.h>

#include <foundry_tt/kernel_abi.h>

#include "selftest.h"

#define TILE_DATUMS	(TT_TILE_SIDE * TT_TILE_SIDE)
#define BLOCK_DATUMS	16
#define SMALLEST_NORMAL	0x1p-126
/* A product's operand is out of range from here up. */
#define PRODUCT_LIMIT	0x1p53
#define OUT_OF_RANGE	2	/* the code with which such an op fails */

/* A matrix as tiles in host memory, padding included. */
struct matrix {
	u32 rows, columns;
	enum ftt_tile_format format;
	struct tt_buffer buffer;
};

u32 tile_bytes(enum ftt_tile_format format);
bool is_block_float(enum ftt_tile_format format);
struct matrix new_matrix(int fd, u32 rows, u32 columns, enum ftt_tile_format format);
void free_matrix(int fd, struct matrix *matrix);
struct drm_ftt_tensor tensor_of(const struct matrix *matrix);
/* Rounds a length up to whole tiles. */
u32 in_whole_tiles(u32 length);
/* An element's number in the order that they are stored. */
size_t datum_at(const struct matrix *matrix, u32 row, u32 column);
/* The value of a datum. A denormal of bf16 or f32 is a zero of its sign, as on the card. */
double datum_value(const struct matrix *matrix, size_t datum);
double value_at(const struct matrix *matrix, u32 row, u32 column);
/* These are not for block float. The value is rounded. */
void set_bits(struct matrix *matrix, size_t datum, u32 bits);
void set_at(struct matrix *matrix, u32 row, u32 column, double value);

/* To nearest even; not for block float. Denormals are kept. */
double round_to(enum ftt_tile_format format, double value);
/* Rounds BLOCK_DATUMS values in place. Returns false if the format cannot hold them. */
bool round_block(enum ftt_tile_format format, double *values);
/* Equal bit for bit, or both NaN. */
bool is_same(double a, double b);
/* @got is @exact rounded to @format, or zero where @exact is below SMALLEST_NORMAL. */
bool is_rounded(enum ftt_tile_format format, double got, double exact);

/* Any pattern, but often a special value, an extreme, or one that ends in zeros or ones. */
u32 random_pattern(enum ftt_tile_format format);
/* A value of either sign whose exponent lies in this range. */
double random_value(int least_exponent, int most_exponent);
/* Fills every datum, padding too, with random_pattern(). */
void fill_with_patterns(struct matrix *matrix);

#endif
