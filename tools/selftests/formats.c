// SPDX-License-Identifier: GPL-2.0-only
/* CONVERT's rounding, between every two float formats. */
#include "reference.h"

#define SIDE		256

static const enum ftt_tile_format all_formats[] = {
	FTT_TILE_FP32, FTT_TILE_FP16, FTT_TILE_BF16, FTT_TILE_BFP8, FTT_TILE_BFP4,
};

static int convert(const struct tt_group *group, const struct matrix *to, const struct matrix *from)
{
	struct drm_ftt_tensor tensors[] = { tensor_of(to), tensor_of(from) };

	return EXECUTE(group, tt_op_tensors(DRM_FTT_OP_CONVERT, TT_ARRAY(tensors, 2)));
}

static bool round_block_at(const struct matrix *matrix, size_t first, enum ftt_tile_format format,
			   double *values)
{
	for (u32 i = 0; i < BLOCK_DATUMS; i++)
		values[i] = datum_value(matrix, first + i);
	return round_block(format, values);
}

/* Any pattern, or all of them in order. Those for block float are in range and often alike. */
static void fill(struct matrix *from, enum ftt_tile_format to)
{
	static float floats[SIDE * SIDE];
	double values[BLOCK_DATUMS];

	if (is_block_float(from->format)) {
		for (u32 i = 0; i < SIDE * SIDE; i++)
			floats[i] = random_value(i / SIDE * 250 / SIDE - 128, i / SIDE * 250 / SIDE - 124);
		OK(tt_tilize(from->buffer.data, from->format - FTT_TILE_BF16, floats, SIDE, SIDE, SIDE));
		return;
	}
	for (u32 i = 0; i < SIDE * SIDE; i++) {
		u32 bits = random_pattern(from->format);

		/* Many of f32's have exponents that f16 has, or that it just has not. */
		if (from->format == FTT_TILE_FP32 && i / TILE_DATUMS % 2)
			bits = (bits & 0x807fffff) | (100 + i / BLOCK_DATUMS % 44 + i % 3) << 23;
		set_bits(from, i, from->format == FTT_TILE_FP32 ? bits : i);
	}
	for (u32 i = 0; is_block_float(to) && i < SIDE * SIDE; i++)
		if (!round_block_at(from, i - i % BLOCK_DATUMS, to, values))
			set_bits(from, i, 0);
}

static void check(const struct matrix *to, const struct matrix *from)
{
	double block[BLOCK_DATUMS];

	for (u32 i = 0; i < SIDE * SIDE; i++) {
		double given = datum_value(from, i), got = datum_value(to, i);

		if (is_block_float(to->format) && !(i % BLOCK_DATUMS))
			CHECK(round_block_at(from, i, to->format, block));
		if (is_block_float(to->format) ? got != block[i % BLOCK_DATUMS] :
						 !is_rounded(to->format, got, given))
			FAIL("datum %u, %a, became %a", i, given, got);
	}
}

TEST(every_format_converts_to_every_other_to_nearest_even)
{
	struct tt_group group = new_group(open_card(), 3, 0);

	for (u32 pair = 0; pair < rounds(1, 20) * 25; pair++) {
		struct matrix from = new_matrix(group.fd, SIDE, SIDE, all_formats[pair % 5]);
		struct matrix to = new_matrix(group.fd, SIDE, SIDE, all_formats[pair / 5 % 5]);

		context("format %u to %u", from.format, to.format);
		fill(&from, to.format);
		OK(convert(&group, &to, &from));
		check(&to, &from);
		free_matrix(group.fd, &from);
		free_matrix(group.fd, &to);
	}
	/* The coprocessor has been left as the matrix unit needs it. */
	check_matmul(&group);
}

TEST(what_block_float_cannot_hold_fails_the_job)
{
	static const double values[] = { INFINITY, -INFINITY, NAN, -0x1.fep127 };
	int fd = open_card();

	for (u32 i = 0; i < 2 * ARRAY_SIZE(values); i++) {
		struct tt_group group = new_group(fd, 1, 0);
		struct matrix from = new_matrix(fd, 64, 32, FTT_TILE_FP32);
		struct matrix to = new_matrix(fd, 64, 32, FTT_TILE_BFP8 + i % 2);

		set_at(&from, random_in(0, 63), random_in(0, 31), values[i / 2]);
		REFUSED(convert(&group, &to, &from), EREMOTEIO, "out of range in CONVERT");
	}
}

TEST(padding_neither_fails_a_conversion_to_block_float_nor_shares_its_exponents)
{
	struct tt_group group = new_group(open_card(), 2, 0);

	for (u32 round = 0; round < rounds(18, 300); round++) {
		u32 rows = random_in(1, round % 2 ? 8 : 70), columns = random_in(1, 70);
		struct matrix from = new_matrix(group.fd, rows, columns, all_formats[round % 3]);
		struct matrix to = new_matrix(group.fd, rows, columns, random_in(FTT_TILE_BFP8,
										 FTT_TILE_BFP4));

		context("%u x %u, format %u to %u", rows, columns, from.format, to.format);
		fill_with_patterns(&from);
		for (u32 i = 0; i < rows * columns; i++)
			set_at(&from, i / columns, i % columns, i % 7 + 1);
		OK(convert(&group, &to, &from));
		for (u32 i = 0; i < rows * columns; i++)
			CHECK(value_at(&to, i / columns, i % columns) == i % 7 + 1);
		free_matrix(group.fd, &from);
		free_matrix(group.fd, &to);
	}
}
