/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of ops, and the checks that isolate clients. An op takes three steps:
 *
 * 1. ftt_op_begin() finds its row and checks its fields. A short form becomes tensors here;
 *    otherwise the caller then copies in the tensors and the parameters.
 * 2. ftt_op_check() judges formats, strides and shapes, and works out each operand's extent.
 * 3. ftt_op_check_extents() holds those extents against the buffers and against one another.
 */
#ifndef FTT_OP_H
#define FTT_OP_H

#include <drm/foundry_tt_accel.h>
#include <foundry_tt/ops.h>

#include "reason.h"
#include "span.h"

enum ftt_operand { FTT_OUT, FTT_A, FTT_B, FTT_OPERANDS = 6 };

#define FTT_FORMAT(name)	BIT(DRM_FTT_FORMAT_##name)
#define FTT_FLOATS		(FTT_FORMAT(F32) | FTT_FORMAT(F16) | FTT_FORMAT(BF16))
#define FTT_BLOCK_FLOATS	(FTT_FORMAT(BFP8) | FTT_FORMAT(BFP4))
#define FTT_FORMATS		(DRM_FTT_FORMAT_INT4 + 1)
#define FTT_LAYOUTS		(DRM_FTT_LAYOUT_TRANSPOSED_TILES + 1)

/**
 * enum ftt_use - How an op uses an operand.
 * @FTT_WRITTEN: It is a result, so it may overlap no other.
 * @FTT_IN_PLACE: It may be exactly the result all the same.
 * @FTT_OPTIONAL: It may be left out, or be all zeros.
 * @FTT_BROADCAST: A size of 1 stands for any, as far as ftt_check_shape() supports that.
 * @FTT_INDICES: It holds row numbers, as plain rows.
 * @FTT_TRANSPOSES: It may be block float in transposed tiles, which no mover can take apart.
 * @FTT_EVERY_CORE: It may be each core's own copy of an L1 buffer.
 * @FTT_ALL_ROWS: Each piece of the op needs all its rows, even if the result has as many.
 * @FTT_ALL_COLUMNS: Likewise, all its columns.
 */
enum ftt_use {
	FTT_WRITTEN = 1 << 0,
	FTT_IN_PLACE = 1 << 1,
	FTT_OPTIONAL = 1 << 2,
	FTT_BROADCAST = 1 << 3,
	FTT_INDICES = 1 << 4,
	FTT_TRANSPOSES = 1 << 5,
	FTT_EVERY_CORE = 1 << 6,
	FTT_ALL_ROWS = 1 << 14,
	FTT_ALL_COLUMNS = 1 << 15,
};

/**
 * struct ftt_operand_def - An operand in the table.
 * @name: For messages; NULL after the op's last.
 * @formats: A bit for each &enum drm_ftt_format that it may have; none for a range of bytes.
 * @use: Bits of &enum ftt_use.
 */
struct ftt_operand_def {
	const char *name;
	u16 formats;
	u16 use;
};

/**
 * struct ftt_cut_def - How a long op is cut into pieces, each with some of its matrices or rows.
 * @clocks: About what the TRISCs need for a tile of input. With zero, only matrices come apart.
 * @products: @clocks are for a product of two tiles instead, of which each result has ``kt``.
 * @columns: A piece may also have only some of the columns.
 * @work: The operand whose dimensions are cut, if that is not the first.
 */
struct ftt_cut_def {
	u16 clocks;
	bool products;
	bool columns;
	u8 work;
};

struct ftt_op;
struct ftt_plan;

/**
 * struct ftt_op_def - A row of the table.
 * @operand: The operands, in the order of its tensors.
 * @nr_params: How many parameters it has; at most FTT_OP_WORDS.
 * @has_runs: It moves elements in runs, whatever the layouts.
 * @cut: How it is cut if it is long.
 * @check: Judges shapes and parameters, once each tensor has been found sound by itself.
 * @plan: Divides the work and gives each operand a walk.
 */
struct ftt_op_def {
	struct ftt_operand_def operand[FTT_OPERANDS];
	u32 nr_params;
	bool has_runs;
	struct ftt_cut_def cut;
	int (*check)(const struct ftt_op *op, struct ftt_reason *why);
	void (*plan)(struct ftt_plan *plan);
};

#define FTT_OP(TYPE, name, KERNEL) extern const struct ftt_op_def ftt_op_##name;
#include <foundry_tt/ops.def>
#undef FTT_OP

/**
 * struct ftt_op - An op of either form.
 * @def: Its row.
 * @name: For messages.
 * @type: An &enum drm_ftt_op_type.
 * @kernel: Its &enum ftt_kernel.
 * @nr_tensors: How many tensors the caller has to copy in.
 * @nr_params: Likewise for parameters.
 * @has_runs: Some operand is not moved in whole tiles.
 * @on_card: Every operand is known to lie on the card. Only its speed may depend on this.
 * @tensor: The operands. Of a range of bytes, only ``at`` is set.
 * @bytes: The extent of each; zero for one that is absent.
 * @params: The parameters.
 */
struct ftt_op {
	const struct ftt_op_def *def;
	const char *name;
	u32 type;
	u32 kernel;
	u32 nr_tensors;
	u32 nr_params;
	bool has_runs;
	bool on_card;
	struct drm_ftt_tensor tensor[FTT_OPERANDS];
	u64 bytes[FTT_OPERANDS];
	u32 params[DRM_FTT_MAX_PARAMS];
};

/**
 * struct ftt_extent - The buffer that an operand names.
 * @space: Identifies the buffer. NULL if the operand names none.
 * @base: Equal to the buffer's card address modulo 64.
 * @bytes: Its real size.
 * @l1: Whether every core of the group has a copy.
 * @read_only: Whether the card must not write it.
 * @compare: Set for host memory, where other buffers, or other offsets, can be the same bytes.
 *	Returns the &enum ftt_relation of two such spans, or a negative errno. Without a second,
 *	it says whether the first overlaps itself.
 */
struct ftt_extent {
	const void *space;
	u64 base;
	u64 bytes;
	bool l1;
	bool read_only;
	int (*compare)(const struct ftt_span *a, const struct ftt_span *b);
};

/* table.c */
const char *ftt_op_name(u32 type);
const struct ftt_op_def *ftt_op_find(u32 type);
int ftt_op_begin(struct ftt_op *op, const struct drm_ftt_op *given, struct ftt_reason *why);
int ftt_op_explain(u32 type, u32 code, int err, struct ftt_reason *why);

/* fields.c */
int ftt_op_read_fields(struct ftt_op *op, const struct drm_ftt_op *given, struct ftt_reason *why);

/* format.c */
const char *ftt_format_name(u32 format);
u32 ftt_element_bytes(u32 format);
u32 ftt_tile_bytes(u32 format);
enum ftt_tile_format ftt_tile_format(u32 format);

static inline bool ftt_is_block_float(const struct drm_ftt_tensor *tensor)
{
	return !ftt_element_bytes(tensor->format);
}

static inline u32 ftt_tiles(u32 elements)
{
	return DIV_ROUND_UP(elements, FTT_TILE_DIM);
}

/* tensor.c */
#define FTT_SIZES(...)	((const u32[DRM_FTT_DIMS]) { __VA_ARGS__ })

int ftt_op_check(struct ftt_op *op, struct ftt_reason *why);
int ftt_check_shape(const struct ftt_op *op, u32 operand, const u32 size[DRM_FTT_DIMS],
		    struct ftt_reason *why);

/* map.c */
int ftt_check_map(const struct ftt_op *op, struct ftt_reason *why);

/* extent.c */
int ftt_op_check_extents(const struct ftt_op *op, const struct ftt_extent extents[FTT_OPERANDS],
			 u32 cores, struct ftt_reason *why);
int ftt_arg_check(const struct drm_ftt_arg *arg, const struct ftt_extent *extent, u32 cores,
		  struct ftt_reason *why);
int ftt_log_check(const struct drm_ftt_operand *log, const struct ftt_extent *extent, u32 cores,
		  struct ftt_reason *why);
int ftt_times_check(const struct drm_ftt_operand *times, const struct ftt_extent *extent, u32 ops,
		    u32 cores, struct ftt_reason *why);

static inline bool ftt_operand_is_set(const struct drm_ftt_operand *operand)
{
	return operand->buffer || operand->core || operand->offset;
}

#endif
