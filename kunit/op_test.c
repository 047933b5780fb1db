// SPDX-License-Identifier: GPL-2.0-only
/* The checks that keep an op inside its buffers. */
#include "op.h"
#include "suite.h"

#define TILE		2048
#define CORES		4
#define EVERY		DRM_FTT_EVERY_CORE
#define FLOAT_ONE	0x3f800000
#define FLOAT_INFINITE	0x7f800000

enum { NONE, X, Y, Z, L1, PINNED, PINNED_AGAIN, ODD };

static const char spaces[5];

/* The two pinned buffers are the same pages of a process, a tile apart. */
static const struct ftt_extent buffers[] = {
	[X] = { &spaces[0], 0, 64 * TILE },
	[Y] = { &spaces[1], 0, 64 * TILE },
	[Z] = { &spaces[1], 64 * TILE, 64 * TILE },
	[L1] = { &spaces[2], 0, 64 * TILE, true },
	[PINNED] = { &spaces[3], 0, 2 * TILE },
	[PINNED_AGAIN] = { &spaces[3], TILE, 2 * TILE },
	[ODD] = { &spaces[4], 8, 4000 },
};

/* The place from which a buffer has just @bytes left. */
#define LAST(buffer, bytes)	{ buffer, 0, 64 * TILE - (bytes) }

#define OP(kind, ...)		{ .type = DRM_FTT_OP_##kind, __VA_ARGS__ }
#define COPY(n, ...)		OP(COPY, .bytes = n, .out = __VA_ARGS__)
#define SQUARE(kind, ...)	OP(kind, .m = 33, .n = 33, .out = __VA_ARGS__)
#define MATMUL(kind, ...)	OP(MATMUL, .m = 1, .k = 65, .n = 33, \
				   .format = DRM_FTT_FORMAT_##kind, .out = __VA_ARGS__)

static const struct {
	const char *name;
	struct drm_ftt_op op;
	const char *says;
	int err;
} check_rows[] = {
	{ "NOP", OP(NOP) },
	{ "an unknown type", { .type = DRM_FTT_OP_RUN + 1 }, "unknown" },
	{ "a flag", OP(NOP, .flags = 1), "flags" },
	{ "padding", OP(NOP, .pad = 1), "pad" },
	{ "an unused operand", OP(NOP, .b.offset = 64), "does not use b" },
	{ "an unused dimension", SQUARE(ADD, { X }, { Y }, { Z }, .k = 1), "does not use k" },
	{ "a format on ADD", SQUARE(ADD, { X }, { Y }, { Z }, .format = 1), "does not use format" },
	{ "a missing operand", SQUARE(MUL, { X }, { Y }), "needs b" },
	{ "an offset in no buffer", COPY(1, { X }, { NONE, 0, 64 }), "a names no buffer" },
	{ "no bytes", COPY(0, { X }, { Y }), "needs bytes" },
	{ "too many rows", OP(ADD, .out = { X }, { Y }, { Z }, .m = DRM_FTT_MAX_DIM + 1, .n = 1),
	  "limit", -E2BIG },
	{ "the largest matrix", OP(ADD, .out = { X }, { Y }, { Z }, .m = DRM_FTT_MAX_DIM,
				   .n = DRM_FTT_MAX_DIM), "needs 2199023255552 bytes" },
	{ "a copy to the last byte", COPY(3, LAST(X, 3), { ODD, 0, 3997 }) },
	{ "a byte past the output", COPY(4, LAST(X, 3), { Y }), "out needs 4 bytes" },
	{ "real bytes, not pages", COPY(4001, { X }, { ODD }), "buffer of 4000" },
	{ "an offset that wraps", COPY(2, { X, 0, U64_MAX }, { Y }), "outside" },
	{ "a length that wraps", COPY(U64_MAX, { X, 0, 1 }, { Y }), "outside" },
	{ "a copy onto itself", COPY(9, { X, 0, 8 }, { X }), "overlaps" },
	{ "a copy beside itself", COPY(8, { X, 0, 8 }, { X }) },
	{ "a copy between aliases", COPY(TILE + 1, { PINNED }, { PINNED_AGAIN }), "overlaps" },
	{ "a copy between cores", COPY(8, { L1, 3 }, { L1, 2 }) },
	{ "a copy over its source on every core", COPY(8, { L1, EVERY }, { L1, 2 }), "overlaps" },
	{ "a copy from every core", COPY(8, { X }, { L1, EVERY }), "on one core" },
	{ "a core outside the group", COPY(8, { L1, CORES }, { X }), "core 4 of a group of 4" },
	{ "a core in DRAM", COPY(8, { X, 1 }, { Y }), "not in L1" },
	{ "a fill of every core", OP(FILL, .out = { L1, EVERY, 1 }, .bytes = 7, .value = 1) },
	{ "whole tiles fit", SQUARE(ADD, LAST(X, 4 * TILE), LAST(Y, 4 * TILE), LAST(Z, 4 * TILE)) },
	{ "padding counts", SQUARE(ADD, { X }, { Y }, LAST(Z, 4 * TILE - 64)), "b needs 8192" },
	{ "in place", SQUARE(MUL, { X }, { X }, { X }) },
	{ "nearly in place", SQUARE(ADD, { X }, { Y }, { X, 0, TILE }), "overlaps b" },
	{ "tiles off 64 in DRAM", SQUARE(ADD, { X }, { Y, 0, 16 }, { Z }), "aligned to 64" },
	{ "tiles on 16 in L1", SQUARE(ADD, { X }, { L1, 0, 16 }, { Z }) },
	{ "tiles off 16 in L1", SQUARE(ADD, { X }, { L1, 0, 8 }, { Z }), "aligned to 16" },
	{ "the address decides", OP(ADD, .out = { ODD }, { Y }, { Z }, .m = 1, .n = 1), "aligned" },
	{ "tiles on every core", SQUARE(ADD, { L1, EVERY }, { Y }, { Z }), "on one core" },
	{ "matmul fits", MATMUL(BF16, LAST(X, 2 * TILE), LAST(Y, 3 * TILE), LAST(Z, 6 * TILE)) },
	{ "short activations", MATMUL(BF16, { X }, LAST(Y, 2 * TILE), { Z }), "a needs 6144" },
	{ "short bf16 weights", MATMUL(BF16, { X }, { Y }, LAST(Z, 64)), "b needs 12288" },
	{ "short Bfp8_b weights", MATMUL(BFP8, { X }, { Y }, LAST(Z, 64)), "b needs 6528" },
	{ "short Bfp4_b weights", MATMUL(BFP4, { X }, { Y }, LAST(Z, 64)), "b needs 3456" },
	{ "an unknown format", MATMUL(BFP4 + 1, { X }, { Y }, { Z }), "format 3" },
	{ "matmul in place", MATMUL(BF16, { X }, { X }, { Z }), "overlaps a" },
	{ "gamma is one row",
	  SQUARE(RMS_NORM, { X }, { Y }, LAST(Z, 2 * TILE), .value = FLOAT_ONE) },
	{ "short gamma", SQUARE(RMS_NORM, { X }, { Y }, LAST(Z, TILE)), "b needs 4096" },
	{ "a norm in place", SQUARE(RMS_NORM, { X }, { X }, { Z }), "overlaps a" },
	{ "infinite epsilon", SQUARE(RMS_NORM, { X }, { Y }, { Z }, .value = FLOAT_INFINITE),
	  "epsilon" },
	{ "negative epsilon", SQUARE(RMS_NORM, { X }, { Y }, { Z }, .value = BIT(31) | FLOAT_ONE),
	  "epsilon" },
	{ "RUN", OP(RUN, .program = 1, .semaphores = DRM_FTT_MAX_SEMAPHORES) },
	{ "RUN without a program", OP(RUN), "needs program" },
	{ "too many semaphores", OP(RUN, .program = 1, .semaphores = DRM_FTT_MAX_SEMAPHORES + 1),
	  "limit", -E2BIG },
	{ "a short log", OP(RUN, .program = 1, .out = LAST(X, TILE)), "out needs 20480" },
};

TEST_ROWS(check)
{
	const struct drm_ftt_op *op = &row->op;
	const struct ftt_extent extents[] = {
		buffers[op->out.buffer], buffers[op->a.buffer], buffers[op->b.buffer],
	};
	struct ftt_reason why;

	expect_outcome(test, ftt_op_check_fields(op, &why) ?:
		       ftt_op_check(op, extents, CORES, &why),
		       &why, row->err, row->says);
}

static const struct {
	const char *name;
	struct drm_ftt_arg arg;
	const char *says;
} argument_rows[] = {
	{ "a word for all five", { BIT(5) - 1, U32_MAX } },
	{ "for none", { 0, 1 }, "processors" },
	{ "for a sixth", { BIT(5), 1 }, "processors" },
	{ "a buffer's last byte", { 1, 0, LAST(X, 1) } },
	{ "a buffer's end", { 1, 0, LAST(X, 0) }, "outside" },
	{ "each core's own L1", { 1, 0, { L1, EVERY } } },
	{ "a word and a buffer", { 1, 1, { X } }, "both" },
};

TEST_ROWS(argument)
{
	struct ftt_reason why;

	expect_outcome(test,
		       ftt_arg_check(&row->arg, &buffers[row->arg.operand.buffer], CORES, &why),
		       &why, 0, row->says);
}

static struct kunit_case cases[] = {
	ROWS(check),
	ROWS(argument),
	{}
};

SUITE(op, cases);
