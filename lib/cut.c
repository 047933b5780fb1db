// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cuts a long op along the dimensions of its result. Each piece passes the op's own checks and lies
 * within the extents of the whole, so a mistake here cannot lead into other memory.
 *
 * The estimates only decide where to cut. They are meant to be too high rather than too low.
 */
#include "cut.h"

/* COPY and FILL are cut at multiples of this, which keeps their alignment and a pattern's phase. */
#define BLOCK_BYTES		4096

#define LAUNCH_CLOCKS		2000
/* What a mover needs for a whole tile, and for each run of a tile that it puts together. */
#define TILE_CLOCKS		80
#define RUN_CLOCKS		70
/* What it copies in a clock, and how long it takes for a byte that must change its alignment. */
#define MOVER_BYTES		16
#define SKEWED_BYTE_CLOCKS	4

#define MATRIX_DIMS		2
#define TILE_ELEMENTS		(FTT_TILE_DIM * FTT_TILE_DIM)

/* How long a memory takes for some bytes, however many cores ask for them. */
static u64 memory_clocks(const struct ftt_buffer *place, u64 bytes)
{
	static const u16 bytes_a_clock[] = {
		[FTT_BUFFER_BANK] = 40, [FTT_BUFFER_INTERLEAVED] = 280, [FTT_BUFFER_L1] = 40,
		[FTT_BUFFER_OWN_L1] = 4000, [FTT_BUFFER_HOST] = 10,
	};

	return div_u64(bytes, bytes_a_clock[place->kind]);
}

static u64 estimate_bytes(const struct ftt_piece *piece, const struct ftt_plan *plan)
{
	const struct ftt_buffer *out = &piece->places[FTT_OUT], *in = &piece->places[FTT_A];
	u64 bytes = out->bytes * (plan->head.move.every_core ? ftt_plan_cores(plan) : 1);
	u64 share = plan->head.move.share, own = share / MOVER_BYTES;
	u64 memory = memory_clocks(out, bytes);

	if (in->bytes) {
		memory += memory_clocks(in, bytes);
		if ((out->offset ^ in->offset) % 16)
			own = share * SKEWED_BYTE_CLOCKS;
	}
	return max(own, memory);
}

/* How many tiles a walk has on the busiest core. */
static u64 walk_tiles(const struct ftt_tile_plan *tiles, const struct ftt_walk *walk)
{
	u64 panels = DIV_ROUND_UP(tiles->per_m, tiles->panel), count = 1;

	for (const struct ftt_loop *loop = walk->loop; loop < walk->loop + FTT_WALK_LOOPS; loop++) {
		if (loop->count == FTT_COUNT_PANEL)
			panels = tiles->per_m;
		else
			count *= loop->count == FTT_COUNT_COLUMNS ? tiles->per_n : loop->count;
	}
	return panels * count;
}

static u64 estimate_tiles(const struct ftt_piece *piece, const struct ftt_plan *plan)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	const struct ftt_op_def *def = piece->op.def;
	u64 moving = 0, memory = 0, inputs = 0;

	for (u32 i = 0; i < plan->head.nr_streams; i++) {
		const struct ftt_walk *walk = &plan->walk[i];
		u32 operand = plan->operand[i], cores = tiles->parts_m * tiles->parts_n;
		u64 count = walk->mover == FTT_NO_MOVER ? plan->own_tiles[i] :
			    walk_tiles(tiles, walk);

		/* Only some of a product's cores read a shared operand, for all. */
		if (walk->flags & FTT_WALK_SHARED)
			cores = operand == FTT_A ? DIV_ROUND_UP(cores, plan->shape.height) :
				tiles->parts_n;
		moving += count * (walk->run ? TILE_ELEMENTS / walk->run * RUN_CLOCKS : TILE_CLOCKS);
		memory += memory_clocks(&piece->places[operand], count * cores *
					ftt_tile_bytes(piece->op.tensor[operand].format));
		if (!(def->operand[operand].use & FTT_WRITTEN))
			inputs += count;
	}
	if (def->cut.products)
		inputs = (u64)tiles->per_m * tiles->per_n * tiles->kt;
	return max(max(moving, memory), plan->movers_only ? 0 : inputs * def->cut.clocks);
}

/**
 * ftt_piece_plan() - Plan an op or a piece, as ftt_plan() does.
 * @piece: It has passed both checks.
 * @shape: The group.
 * @planned: Receives the plan.
 *
 * Return: About how many clocks it will take.
 */
u64 ftt_piece_plan(const struct ftt_piece *piece, const struct ftt_shape *shape,
		   struct ftt_planned *planned)
{
	struct ftt_plan *plan = &planned->plan;

	planned->op = piece->op;
	planned->op.on_card = true;
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		planned->op.on_card &= !piece->op.bytes[i] || piece->places[i].kind != FTT_BUFFER_HOST;
	ftt_plan(plan, &planned->op, shape);
	if (plan->head.bytes_only)
		return LAUNCH_CLOCKS + estimate_bytes(piece, plan);
	return LAUNCH_CLOCKS + estimate_tiles(piece, plan);
}

static bool is_bytes(const struct ftt_op *op)
{
	return !op->def->operand[FTT_OUT].formats;
}

/* The last few rows stay with those before: alone they would be thin, and add in another order. */
static u32 count_steps(const struct ftt_cut *cut, u32 dim)
{
	u32 size = cut->size[dim];

	if (dim == FTT_AXIS_ROWS && size > FTT_THIN_ROWS)
		size -= FTT_THIN_ROWS;
	return DIV_ROUND_UP(size, cut->step[dim]);
}

/* The operand's dimension that is cut with one of the work's, or else DRM_FTT_DIMS. */
static u32 following_dim(const struct ftt_cut *cut, u32 operand, u32 dim)
{
	static const u16 needed_whole[DRM_FTT_DIMS] = { FTT_ALL_COLUMNS, FTT_ALL_ROWS };
	const struct ftt_op *op = &cut->whole->op;
	u32 use = op->def->operand[operand].use, own = use & FTT_INDICES ? dim - 1 : dim, size;

	if (!op->bytes[operand] || (use & needed_whole[dim]) || ((use & FTT_INDICES) && !dim))
		return DRM_FTT_DIMS;
	size = op->tensor[operand].size[own];
	return size == cut->size[dim] || (dim >= MATRIX_DIMS && size > 1 && size < cut->size[dim]) ?
	       own : DRM_FTT_DIMS;
}

/* Narrows the operands to a range of one of the work's dimensions. */
static void narrow_tensors(const struct ftt_cut *cut, u32 dim, u32 start, u32 count,
			   struct ftt_piece *piece)
{
	for (u32 i = 0; i < FTT_OPERANDS; i++) {
		struct drm_ftt_tensor *tensor = &piece->op.tensor[i];
		u32 own = following_dim(cut, i, dim), repeats, first;

		if (own == DRM_FTT_DIMS)
			continue;
		repeats = cut->size[dim] / tensor->size[own];
		first = start / repeats;
		tensor->size[own] = DIV_ROUND_UP(count, repeats);
		if (own < MATRIX_DIMS && tensor->layout != DRM_FTT_LAYOUT_ROWS)
			first /= FTT_TILE_DIM;
		piece->places[i].offset += first * tensor->stride[own];
	}
}

static void narrow_bytes(u64 start, u64 bytes, struct ftt_piece *piece)
{
	for (u32 i = 0; piece->op.bytes[i]; i++) {
		piece->places[i].offset += start;
		piece->op.bytes[i] = min(bytes, piece->op.bytes[i] - start);
	}
}

/**
 * ftt_cut_piece() - Make one piece of an op. They are to run in order.
 * @cut: How the op is cut.
 * @number: Which piece.
 * @piece: Receives it.
 * @why: The reason for a failure.
 *
 * Return: Zero, or a negative errno if the op's row is wrong about how it can be cut.
 */
int ftt_cut_piece(const struct ftt_cut *cut, u32 number, struct ftt_piece *piece,
		  struct ftt_reason *why)
{
	const struct ftt_piece *whole = cut->whole;
	int err;

	*piece = *whole;
	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++) {
		u32 step = cut->step[dim], steps = count_steps(cut, dim);
		u32 start = number % steps * step;
		u32 count = number % steps == steps - 1 ? cut->size[dim] - start : step;

		number /= steps;
		if (steps == 1)
			continue;
		if (is_bytes(&whole->op))
			narrow_bytes((u64)start * BLOCK_BYTES, (u64)count * BLOCK_BYTES, piece);
		else
			narrow_tensors(cut, dim, start, count, piece);
	}
	err = ftt_op_check(&piece->op, why);
	for (u32 i = 0; !err && i < FTT_OPERANDS; i++) {
		u64 skipped = piece->places[i].offset - whole->places[i].offset;

		piece->places[i].bytes = piece->op.bytes[i];
		if (skipped > whole->op.bytes[i] ||
		    piece->op.bytes[i] > whole->op.bytes[i] - skipped)
			err = ftt_refuse(why, -EINVAL,
					 "the driver's cut of %s led outside an operand",
					 whole->op.name);
	}
	return err;
}

/* A piece's matrices must share one of an operand's, or use each of several equally often. */
static bool suits_repeats(const struct ftt_cut *cut, u32 dim, u32 step)
{
	const struct ftt_op *op = &cut->whole->op;

	for (u32 i = 0; i < FTT_OPERANDS; i++) {
		u32 own = following_dim(cut, i, dim);
		u32 repeats = own == DRM_FTT_DIMS ? 1 : cut->size[dim] / op->tensor[i].size[own];

		if (step % repeats && repeats % step)
			return false;
	}
	return true;
}

/* About half of a step, or all of it if it cannot be cut. @parts cores divide that dimension. */
static u32 smaller_step(const struct ftt_cut *cut, u32 dim, u32 parts)
{
	const struct ftt_op *op = &cut->whole->op;
	u32 step = cut->step[dim], half = DIV_ROUND_UP(step, 2), even = FTT_TILE_DIM * parts;

	if (is_bytes(op))
		return half;
	if (dim >= MATRIX_DIMS) {
		while (!suits_repeats(cut, dim, half))
			half--;
		return half;
	}
	if (!op->def->cut.clocks || (!dim && !op->def->cut.columns))
		return step;
	/* Where it can, a piece gives all cores as many tiles. */
	even *= DIV_ROUND_UP(half, even);
	return min(step, even <= step - step / 4 ? even : (u32)ALIGN(half, FTT_TILE_DIM));
}

/**
 * ftt_cut() - Decide how to cut an op.
 * @cut: Receives the decision.
 * @whole: The op, which has passed both checks.
 * @shape: The group.
 * @most_clocks: How long a piece may take. It takes longer if no cut makes it shorter.
 * @piece: Scratch memory.
 * @planned: Likewise.
 */
void ftt_cut(struct ftt_cut *cut, const struct ftt_piece *whole, const struct ftt_shape *shape,
	     u64 most_clocks, struct ftt_piece *piece, struct ftt_planned *planned)
{
	const struct ftt_op *op = &whole->op;
	u32 parts[DRM_FTT_DIMS] = {}, stuck = 0;
	struct ftt_reason why;
	u64 clocks;

	cut->whole = whole;
	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++)
		cut->size[dim] = is_bytes(op) ? 1 : op->tensor[op->def->cut.work].size[dim];
	if (is_bytes(op))
		cut->size[0] = DIV_ROUND_UP(op->bytes[FTT_OUT], BLOCK_BYTES);
	memcpy(cut->step, cut->size, sizeof(cut->step));
	clocks = ftt_piece_plan(whole, shape, planned);
	parts[0] = planned->plan.head.tiles.parts_n;
	parts[1] = planned->plan.head.tiles.parts_m;

	/* Matrices come apart first. Then pieces stay square, so that products reuse inputs. */
	while (clocks > most_clocks && stuck != GENMASK(DRM_FTT_DIMS - 1, 0)) {
		u32 dim = DRM_FTT_DIMS - 1, step;
		u64 shorter = clocks;

		while (stuck & BIT(dim))
			dim--;
		if (dim == 1 && !(stuck & BIT(0)) && cut->step[0] > cut->step[1])
			dim = 0;
		step = cut->step[dim];
		cut->step[dim] = smaller_step(cut, dim, parts[dim]);
		if (cut->step[dim] != step && !ftt_cut_piece(cut, 0, piece, &why))
			shorter = ftt_piece_plan(piece, shape, planned);
		/* A cut that only leaves cores idle is undone. */
		if (shorter > clocks - clocks / 8) {
			cut->step[dim] = step;
			stuck |= BIT(dim);
		} else {
			clocks = shorter;
		}
	}
	cut->pieces = 1;
	for (u32 dim = 0; dim < DRM_FTT_DIMS; dim++)
		cut->pieces *= count_steps(cut, dim);
}
