// SPDX-License-Identifier: GPL-2.0-only
/* ANGLES, which makes the cosines and sines of positions, and ROPE, which turns heads by them. */
#include "sweep.h"

enum { ANGLES_COS, ANGLES_SIN, POSITIONS, FREQUENCIES };
enum { COS = FTT_B, SIN };

#define FREQUENCY_ROWS	2
/* Beyond this many heads, sharing their cosines and sines saves little more. */
#define MOST_PANEL	6

_Static_assert(FTT_POSITION_LIMIT == DRM_FTT_MAX_POSITION, "the kernel checks the stated limit");

static int angles_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const struct drm_ftt_tensor *cos = &op->tensor[ANGLES_COS];
	const u32 *size = FTT_SIZES(cos->size[0], cos->size[1], 1, 1);
	int err;

	if (op->params[0] < FTT_FLOAT_SMALLEST || op->params[0] >= FTT_FLOAT_INFINITY)
		return ftt_refuse(why, -EINVAL,
				  "the factor %#x of ANGLES is not positive and finite",
				  op->params[0]);
	err = ftt_check_shape(op, ANGLES_COS, size, why) ?:
	      ftt_check_shape(op, ANGLES_SIN, size, why) ?:
	      ftt_check_shape(op, POSITIONS, FTT_SIZES(size[1], 1, 1, 1), why) ?:
	      ftt_check_shape(op, FREQUENCIES, FTT_SIZES(size[0], FREQUENCY_ROWS, 1, 1), why);
	if (!err && cos->format != op->tensor[ANGLES_SIN].format)
		return ftt_refuse(why, -EOPNOTSUPP, "ANGLES needs cos and sin in the same format");
	return err;
}

static void angles_plan(struct ftt_plan *plan)
{
	struct drm_ftt_tensor *positions = &plan->op->tensor[POSITIONS];
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	struct ftt_walk *walk;

	/* As a column, each position arrives in the row that it is for. */
	swap(positions->size[0], positions->size[1]);
	swap(positions->stride[0], positions->stride[1]);
	plan->head.words[0] = plan->op->params[0];
	ftt_plan_work(plan, ANGLES_COS);
	if (tiles->thin_rows == 1)
		tiles->thin_rows = FREQUENCY_ROWS;
	ftt_plan_spread(plan);
	ftt_plan_stream(plan, POSITIONS, FTT_CB_A, FTT_BRISC, FTT_WALK_BY_ROW);
	walk = ftt_plan_stream(plan, FREQUENCIES, FTT_CB_B, FTT_NCRISC, FTT_WALK_BY_COLUMN);
	ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, tiles->parts_n);
	ftt_plan_part(plan, ANGLES_COS, FTT_CB_OUT, FTT_BRISC, 0);
	ftt_plan_part(plan, ANGLES_SIN, FTT_CB_C, FTT_NCRISC, 0);
}

const struct ftt_op_def ftt_op_angles = {
	.operand = {
		{ "cos", FTT_FLOATS, FTT_WRITTEN },
		{ "sin", FTT_FLOATS, FTT_WRITTEN },
		{ "positions", FTT_FORMAT(I32), FTT_INDICES },
		{ "frequencies", FTT_FORMAT(F32), FTT_ALL_ROWS },
	},
	.nr_params = 1,
	.cut = { .clocks = 6000, .columns = true },
	.check = angles_check,
	.plan = angles_plan,
};

static int rope_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *size = op->tensor[FTT_OUT].size, turned = op->tensor[COS].size[0];

	if (op->params[0] > DRM_FTT_PAIR_HALVES)
		return ftt_refuse(why, -EOPNOTSUPP, "ROPE has no pairing %u", op->params[0]);
	if (turned % 2 || turned > size[0])
		return ftt_refuse(why, -EINVAL,
				  "cos has %u columns, and ROPE needs an even number, at most out's %u",
				  turned, size[0]);
	return ftt_check_shape(op, FTT_A, size, why) ?:
	       ftt_check_shared(op, COS, turned, size[1], why) ?:
	       ftt_check_shared(op, SIN, turned, size[1], why);
}

static enum ftt_partners rope_partners(const struct ftt_op *op)
{
	u32 turned = op->tensor[COS].size[0];

	if (op->params[0] == DRM_FTT_PAIR_NEIGHBOURS)
		return FTT_PARTNERS_BESIDE;
	/* A loop of a walk has one byte for its step. */
	if (turned == op->tensor[FTT_A].size[0] && !(turned % (2 * FTT_TILE_DIM)) &&
	    turned / (2 * FTT_TILE_DIM) <= 0xff)
		return FTT_PARTNERS_PAIRED;
	return FTT_PARTNERS_SHIFTED;
}

/* How many heads a core can turn by one reading of the angles, and still leave work for all. */
static u32 rope_choose_panel(const struct ftt_plan *plan)
{
	const struct drm_ftt_tensor *tensor = plan->op->tensor;
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 panel = MOST_PANEL;

	for (u32 i = FTT_OUT; i <= SIN; i++)
		if (tensor[i].layout != DRM_FTT_LAYOUT_TILES || (i >= COS && tensor[i].size[2] > 1))
			return 1;
	if (tiles->thin_rows)
		return 1;
	while (panel > 1 && (tiles->matrices % panel ||
			     (u64)tiles->mt / panel * tiles->nt < ftt_plan_cores(plan)))
		panel--;
	return panel;
}

/* Views each row of tiles as a matrix, with a row of tiles for each head. */
static void rope_stack_heads(struct drm_ftt_tensor *tensor)
{
	u32 heads = tensor->size[2];

	tensor->size[2] = ftt_tiles(tensor->size[1]);
	tensor->size[1] = heads * FTT_TILE_DIM;
	swap(tensor->stride[1], tensor->stride[2]);
}

/* @apart is how many tiles lie from the first of a pair to the second, or zero without pairs. */
static void rope_stream(struct ftt_plan *plan, u32 operand, u32 cb, u32 mover, u32 apart)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	bool serves_panel = tiles->panel > 1 && operand >= COS;
	struct ftt_walk *walk = ftt_plan_stream(plan, operand, cb, mover, FTT_WALK_BY_COLUMN |
						(serves_panel ? 0 : FTT_WALK_BY_ROW));

	if (apart)
		ftt_walk_loop(walk, 2, 0, apart);
	if (!serves_panel)
		ftt_walk_loop(walk, tiles->panel, 1, 0);
	if (tiles->per_n > 1)
		ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, tiles->parts_n);
}

static void rope_divide(struct ftt_plan *plan, u32 apart)
{
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 panel;

	tiles->nt -= apart;
	panel = rope_choose_panel(plan);
	if (panel > 1) {
		for (u32 i = FTT_OUT; i <= SIN; i++)
			rope_stack_heads(&plan->op->tensor[i]);
		ftt_plan_work(plan, FTT_OUT);
		tiles->nt -= apart;
	}
	tiles->mt /= panel;
	ftt_plan_spread(plan);
	tiles->mt *= panel;
	tiles->per_m *= panel;
	tiles->panel = panel;
}

static void rope_plan(struct ftt_plan *plan)
{
	const enum ftt_partners partners = rope_partners(plan->op);
	const u32 turned = plan->op->tensor[COS].size[0];
	const u32 apart = partners == FTT_PARTNERS_PAIRED ? turned / (2 * FTT_TILE_DIM) : 0;

	plan->head.words[FTT_ROPE_PARTNERS] = partners;
	plan->head.words[FTT_ROPE_COLUMNS] = turned;
	ftt_plan_work(plan, FTT_OUT);
	if (partners == FTT_PARTNERS_SHIFTED)
		ftt_divide(&plan->head.tiles, ftt_plan_cores(plan), 1);
	else
		rope_divide(plan, apart);
	rope_stream(plan, FTT_A, FTT_CB_A, FTT_BRISC, apart);
	rope_stream(plan, COS, FTT_CB_B, FTT_NCRISC, apart);
	rope_stream(plan, SIN, FTT_CB_C, FTT_BRISC, apart);
	if (partners == FTT_PARTNERS_SHIFTED) {
		struct ftt_walk *walk = ftt_plan_stream(plan, FTT_A, FTT_CB_PARTNERS, FTT_NCRISC,
							FTT_WALK_BY_ROW);

		ftt_walk_loop(walk, ftt_tiles(turned), 0, 1);
		ftt_walk_loop(walk, 2, 0, 0);
	}
	rope_stream(plan, FTT_OUT, FTT_CB_OUT, FTT_NCRISC, apart);
}

const struct ftt_op_def ftt_op_rope = {
	.operand = {
		{ "out", FTT_FLOATS, FTT_WRITTEN },
		{ "a", FTT_FLOATS },
		{ "cos", FTT_FLOATS },
		{ "sin", FTT_FLOATS },
	},
	.nr_params = 1,
	.cut = { .clocks = 900 },
	.check = rope_check,
	.plan = rope_plan,
};
