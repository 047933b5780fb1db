// SPDX-License-Identifier: GPL-2.0-only
/* Conversions between the float formats on the card. */
#include "reference.h"

#define SIDE		256

static const enum ftt_tile_format all_formats[] = {
	FTT_TILE_FP32, FTT_TILE_FP16, FTT_TILE_BF16, FTT_TILE_BFP8, FTT_TILE_BFP4,
};

static int convert(const struct tt_group *group, const struct matrix *to, const struct matrix *from)
{
	struct drm_ftt_cb cbs[] = { { tile_bytes(from->format), 2 }, { tile_bytes(to->format), 2 } };
	struct drm_ftt_op op = tt_op_run(new_program(group->fd, "convert"),
					 ARGS(tt_arg_buffer(ON_ALL, tt_at(&from->buffer, 0)),
					      tt_arg_buffer(ON_ALL, tt_at(&to->buffer, 0)),
					      tt_arg(ON_ALL, to->rows * to->columns / TILE_DATUMS),
					      tt_arg(ON_ALL, from->format), tt_arg(ON_ALL, to->format)));

	op.cbs = TT_ARRAY(cbs, ARRAY_SIZE(cbs));
	return EXECUTE(group, op);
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
	struct tt_group group = new_group(open_card(), 1, 0);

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
		CHECK_EQ(convert(&group, &to, &from), -EREMOTEIO);
	}
}
