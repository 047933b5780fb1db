// SPDX-License-Identifier: GPL-2.0-only
/* The checks that keep an op inside its buffers. */
#include "op.h"
#include "suite.h"

#define TILE		2048
#define CORES		4
#define EVERY		DRM_FTT_EVERY_CORE
#define FLOAT_ONE	0x3f800000
#define FLOAT_INFINITE	0x7f800000

enum { NONE, X, Y, Z, L1, PINNED, PINNED_AGAIN, ODD, READ_ONLY, REPEATS, HUGE };

static const char spaces[HUGE + 1];

/* The two pinned buffers are the same pages, a tile apart. REPEATS has one tile's pages twice. */
static int compare_pinned(const struct ftt_span *a, const struct ftt_span *b)
{
	u64 start = a->offset + (a->space == &spaces[PINNED_AGAIN]) * TILE, other;

	if (!b)
		return a->space == &spaces[REPEATS] && a->bytes > TILE ? FTT_OVERLAP : FTT_APART;
	other = b->offset + (b->space == &spaces[PINNED_AGAIN]) * TILE;
	if (start == other && a->bytes == b->bytes)
		return FTT_SAME;
	return start < other + b->bytes && other < start + a->bytes ? FTT_OVERLAP : FTT_APART;
}

static const struct ftt_extent buffers[] = {
	[X] = { &spaces[X], 0, 64 * TILE },
	[Y] = { &spaces[Y], 0, 64 * TILE },
	[Z] = { &spaces[Z], 0, 64 * TILE },
	[L1] = { &spaces[L1], 0, 64 * TILE, true },
	[PINNED] = { &spaces[PINNED], 0, 2 * TILE, .compare = compare_pinned },
	[PINNED_AGAIN] = { &spaces[PINNED_AGAIN], 0, 2 * TILE, .compare = compare_pinned },
	[ODD] = { &spaces[ODD], 8, 4000 },
	[READ_ONLY] = { &spaces[READ_ONLY], 0, 64 * TILE, .read_only = true },
	[REPEATS] = { &spaces[REPEATS], 0, 2 * TILE, .compare = compare_pinned },
	[HUGE] = { &spaces[HUGE], 0, 1ULL << 35 },
};

/* All three steps, as the driver takes them. */
static int check_op(struct kunit *test, const struct drm_ftt_op *given,
		    const struct drm_ftt_tensor *tensors, const u32 *params, struct ftt_reason *why)
{
	struct ftt_op *op = kunit_kzalloc(test, sizeof(*op), GFP_KERNEL);
	struct ftt_extent extents[FTT_OPERANDS];
	int err;

	KUNIT_ASSERT_NOT_NULL(test, op);
	err = ftt_op_begin(op, given, why);
	if (err)
		return err;
	if (op->type == DRM_FTT_OP_RUN)
		return ftt_log_check(&given->out, &buffers[given->out.buffer], CORES, why);
	for (u32 i = 0; i < op->nr_tensors; i++)
		op->tensor[i] = tensors[i];
	for (u32 i = 0; i < op->nr_params; i++)
		op->params[i] = params[i];
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		extents[i] = buffers[op->tensor[i].at.buffer];
	return ftt_op_check(op, why) ?: ftt_op_check_extents(op, extents, CORES, why);
}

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
	{ "an unknown type", { .type = 1000 }, "unknown" },
	{ "a later type", { .type = 1000, .tensors.count = 2 }, "unknown", -EOPNOTSUPP },
	{ "no tensors", OP(CONVERT), "needs args or tensors" },
	{ "too many tensors", OP(CONVERT, .tensors.count = 3), "3 tensors", -EOPNOTSUPP },
	{ "both forms", OP(ADD, .m = 1, .tensors.count = 3), "with tensors does not use m" },
	{ "tensors on COPY", COPY(1, { X }, { Y }, .tensors.count = 2), "does not use args" },
	{ "too many parameters",
	  OP(ADD, .tensors.count = 3, .params.count = DRM_FTT_MAX_PARAMS + 1), "limit", -E2BIG },
	{ "a flag", OP(NOP, .flags = 1), "flags" },
	{ "padding", OP(NOP, .pad = 1), "pad" },
	{ "an unused operand", OP(NOP, .b.offset = 64), "does not use b" },
	{ "an unused dimension", SQUARE(ADD, { X }, { Y }, { Z }, .k = 1), "does not use k" },
	{ "a format on ADD", SQUARE(ADD, { X }, { Y }, { Z }, .format = 1), "does not use format" },
	{ "a missing operand", SQUARE(MUL, { X }, { Y }), "b names no buffer" },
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
	{ "in place through an alias",
	  OP(ADD, .m = 1, .n = 1, .out = { PINNED, 0, TILE }, { PINNED_AGAIN }, { X }) },
	{ "a result in pages that repeat", COPY(TILE + 1, { REPEATS }, { X }), "overlaps itself" },
	{ "a copy from read-only memory", COPY(1, { X }, { READ_ONLY }) },
	{ "a copy to it", COPY(1, { READ_ONLY }, { X }), "read-only", -EACCES },
	{ "a log in it", OP(RUN, .program = 1, .out = { READ_ONLY }), "read-only", -EACCES },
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
	struct ftt_reason why;

	expect_outcome(test, check_op(test, &row->op, NULL, NULL, &why), &why, row->err, row->says);
}

#define VIEW(layout_, format_, buffer, offset_, ...) {					\
	.at = { buffer, 0, offset_ }, .format = DRM_FTT_FORMAT_##format_,		\
	.layout = DRM_FTT_LAYOUT_##layout_, __VA_ARGS__					\
}
/* Five rows of ten, with the given strides. */
#define F32(buffer, offset, ...) VIEW(ROWS, F32, buffer, offset, { 10, 5, 1, 1 }, { __VA_ARGS__ })
#define DENSE(buffer)		F32(buffer, 0, 4, 40)
#define TILED(layout, format, buffer, ...) \
	VIEW(layout, format, buffer, 0, { 33, 33, 1, 1 }, { __VA_ARGS__ })
#define BF16(buffer, ...)	VIEW(TILES, BF16, buffer, 0, { __VA_ARGS__ }, { 0, 0, TILE })
#define INDICES(format, count)	VIEW(ROWS, format, Z, 0, { count, 1, 1, 1 }, { 8 })
#define WITH(kind, ...)		.type = DRM_FTT_OP_##kind, { __VA_ARGS__ }

static const struct {
	const char *name;
	u32 type;
	struct drm_ftt_tensor tensors[3];
	const char *says;
	int err;
	u32 params[2];
} tensors_rows[] = {
	{ "rows to rows", WITH(CONVERT, DENSE(X), DENSE(Y)) },
	{ "a missing tensor", WITH(CONVERT, DENSE(X)), "needs the tensor a" },
	{ "up to the last byte", WITH(CONVERT, DENSE(X), F32(Y, 64 * TILE - 440, 4, 100)) },
	{ "an element past it", WITH(CONVERT, DENSE(X), F32(Y, 64 * TILE - 436, 4, 100)),
	  "a needs 440 bytes" },
	{ "a stride that wraps", WITH(CONVERT, DENSE(X), F32(Y, 0, 4, 1ULL << 62)), "outside" },
	{ "a negative stride", WITH(CONVERT, DENSE(X), F32(Y, 400, 4, -40)), "outside" },
	{ "strides that are not stepped", WITH(CONVERT, F32(X, 0, 4, 40, 3, -1), DENSE(Y)) },
	{ "a stride between elements", WITH(CONVERT, DENSE(X), F32(Y, 0, 4, 42)), "multiple of 4" },
	{ "a start between elements", WITH(CONVERT, DENSE(X), F32(Y, 2, 4, 40)), "aligned to 4" },
	{ "an input that repeats", WITH(CONVERT, DENSE(X), F32(Y, 0, 0, 0)) },
	{ "a result that repeats", WITH(CONVERT, F32(X, 0, 4, 0), DENSE(Y)), "overlaps itself" },
	{ "a result's rows overlap", WITH(CONVERT, F32(X, 0, 4, 36), DENSE(Y)), "at least 40" },
	{ "equal strides in a result", WITH(CONVERT, F32(X, 0, 40, 40), DENSE(Y)), "overlaps itself" },
	{ "a transposed result", WITH(CONVERT, F32(X, 0, 20, 4), DENSE(Y)) },
	{ "a transpose in place", WITH(CONVERT, F32(X, 0, 20, 4), DENSE(X)), "overlaps a" },
	{ "a size of zero", WITH(CONVERT, VIEW(ROWS, F32, X, 0, { 1, 1, 0, 1 }), DENSE(Y)),
	  "size[2] of out" },
	{ "too many matrices", WITH(CONVERT, VIEW(ROWS, F32, X, 0, { 1, 1, 65536, 65536 }), DENSE(Y)),
	  "limit", -E2BIG },
	{ "the longest span", WITH(CONVERT, DENSE(X), F32(HUGE, 0, 4, (1ULL << 32) - 12)) },
	{ "a longer one", WITH(CONVERT, DENSE(X), F32(HUGE, 0, 4, (1ULL << 32) - 8)), "spans", -E2BIG },
	{ "a later format", WITH(CONVERT, DENSE(X), VIEW(ROWS, INT4 + 1, Y, 0)), "unknown",
	  -EOPNOTSUPP },
	{ "a later layout", WITH(CONVERT, DENSE(X), VIEW(TRANSPOSED_TILES + 1, F32, Y, 0)), "unknown",
	  -EOPNOTSUPP },
	{ "a later parameter", WITH(CONVERT, DENSE(X), DENSE(Y)), "parameter 1", -EOPNOTSUPP, { 0, 1 } },
	{ "rows of block float", WITH(CONVERT, DENSE(X), VIEW(ROWS, BFP8, Y, 0)), "only as tiles" },
	{ "a stride between tiles",
	  WITH(CONVERT, TILED(TILES, BFP8, X, 1088, 2176), TILED(TILES, BFP8, Y, 1088, TILE)),
	  "multiple of 1088" },
	{ "block float transposed into itself",
	  WITH(CONVERT, TILED(TILES, BFP4, X, 576, 1152), TILED(TRANSPOSED_TILES, BFP4, Y, 1152, 576)),
	  "transpose", -EOPNOTSUPP },
	{ "other shapes", WITH(CONVERT, BF16(X, 3, 4, 1, 1), BF16(Y, 4, 3, 1, 1)), "a has sizes 4, 3" },
	{ "in place", WITH(ADD, BF16(X, 3, 4, 2, 1), BF16(X, 3, 4, 2, 1), BF16(Y, 3, 4, 1, 1)) },
	{ "in place but transposed",
	  WITH(ADD, TILED(TILES, BF16, X, TILE, 2 * TILE), TILED(TILES, BF16, X, 2 * TILE, TILE),
	       TILED(TILES, BF16, Y, 0, 0)), "overlaps a" },
	{ "rows that do not broadcast",
	  WITH(ADD, BF16(X, 3, 4, 1, 1), BF16(Y, 3, 4, 1, 1), BF16(Z, 3, 2, 1, 1)), "b has sizes" },
	{ "a sum of integers", WITH(ADD, INDICES(I32, 1), INDICES(I32, 1), INDICES(I32, 1)),
	  "does not take out in i32", -EOPNOTSUPP },
	{ "a product", WITH(MATMUL, BF16(X, 3, 4, 1, 1), BF16(Y, 5, 4, 1, 1), BF16(Z, 3, 5, 1, 1)) },
	{ "inner sizes differ",
	  WITH(MATMUL, BF16(X, 3, 4, 1, 1), BF16(Y, 5, 4, 1, 1), BF16(Z, 3, 1, 1, 1)), "b has sizes" },
	{ "several products",
	  WITH(MATMUL, BF16(X, 3, 4, 2, 1), BF16(Y, 5, 4, 2, 1), BF16(Z, 3, 5, 1, 1)) },
	{ "a gather", WITH(GATHER, BF16(X, 3, 4, 1, 1), BF16(Y, 3, 9, 1, 1), INDICES(I64, 4)) },
	{ "too few indices", WITH(GATHER, BF16(X, 3, 4, 1, 1), BF16(Y, 3, 9, 1, 1), INDICES(I32, 1)),
	  "indices has sizes" },
	{ "indices in float", WITH(GATHER, BF16(X, 3, 4, 1, 1), BF16(Y, 3, 9, 1, 1), INDICES(F32, 4)),
	  "indices in f32", -EOPNOTSUPP },
	{ "a scatter over its indices",
	  WITH(SCATTER, BF16(Z, 3, 9, 1, 1), BF16(Y, 3, 4, 1, 1), INDICES(I32, 4)), "overlaps indices" },
	{ "a scatter of two matrices into one",
	  WITH(SCATTER, BF16(X, 3, 9, 1, 1), BF16(Y, 3, 4, 2, 1), INDICES(I32, 4)), "table has sizes" },
};

TEST_ROWS(tensors)
{
	const struct drm_ftt_op op = {
		.type = row->type, .tensors.count = row->type == DRM_FTT_OP_CONVERT ? 2 : 3,
		.params.count = ARRAY_SIZE(row->params),
	};
	struct ftt_reason why;

	expect_outcome(test, check_op(test, &op, row->tensors, row->params, &why), &why, row->err,
		       row->says);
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
	ROWS(tensors),
	ROWS(argument),
	{}
};

SUITE(op, cases);
