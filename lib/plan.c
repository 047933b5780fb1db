// SPDX-License-Identifier: GPL-2.0-only
/* What the ops' planners are made of: parts, walks and circular buffers. */
#include "plan.h"

#define FACE_DIM	(FTT_TILE_DIM / 2)
#define FACE_ELEMENTS	(FACE_DIM * FACE_DIM)
#define STAGE_PAGES	2
/* For more tiles than this, streams are faster. */
#define BRIEF_TILES	4U
/* For all cores together. */
#define READ_AHEAD_BYTES (2U << 20)

/**
 * ftt_plan_work() - Take one operand's tiles as the work that is divided among the cores.
 * @plan: The plan.
 * @operand: Which.
 */
void ftt_plan_work(struct ftt_plan *plan, u32 operand)
{
	const u32 *size = plan->op->tensor[operand].size;
	struct ftt_tile_plan *tiles = &plan->head.tiles;

	plan->work = size;
	tiles->m = size[1];
	tiles->n = size[0];
	tiles->nt = ftt_tiles(size[0]);
	tiles->matrix_mt = ftt_tiles(size[1]);
	tiles->matrices = size[2];
	tiles->mt = tiles->matrix_mt * size[2] * size[3];
	tiles->panel = 1;
	tiles->thin_rows = size[1] <= FTT_THIN_ROWS ? size[1] : 0;
}

/**
 * ftt_divide() - Cut the work into parts, leaving out those that would be empty.
 * @tiles: The work.
 * @parts_m: At most this many parts down it.
 * @parts_n: At most this many across.
 */
void ftt_divide(struct ftt_tile_plan *tiles, u32 parts_m, u32 parts_n)
{
	tiles->per_m = DIV_ROUND_UP(tiles->mt, parts_m);
	tiles->per_n = DIV_ROUND_UP(tiles->nt, parts_n);
	tiles->parts_m = DIV_ROUND_UP(tiles->mt, tiles->per_m);
	tiles->parts_n = DIV_ROUND_UP(tiles->nt, tiles->per_n);
}

/**
 * ftt_plan_spread() - Divide work whose tiles are independent, so that the largest part is small.
 * @plan: The plan.
 */
void ftt_plan_spread(struct ftt_plan *plan)
{
	struct ftt_tile_plan trial = plan->head.tiles;
	u32 cores = ftt_plan_cores(plan);
	u64 best = ~0ULL;

	for (u32 parts_m = 1; parts_m <= min(cores, trial.mt); parts_m++) {
		u64 cost;

		ftt_divide(&trial, parts_m, cores / parts_m);
		/* Starting a row costs a mover about as much as a tile. */
		cost = (u64)trial.per_m * (trial.per_n + 1);
		if (cost < best) {
			best = cost;
			plan->head.tiles = trial;
		}
	}
}

/* The steps along one of a matrix's axes, in elements. */
static void plan_axis_in_elements(struct ftt_axis *axis, const struct drm_ftt_tensor *tensor,
				  u32 dim)
{
	u32 step = div_u64(tensor->stride[dim], ftt_element_bytes(tensor->format));
	bool along_faces = (dim == FTT_AXIS_COLUMNS) == (tensor->layout == DRM_FTT_LAYOUT_TILES);

	if (tensor->layout == DRM_FTT_LAYOUT_ROWS) {
		axis->step[0] = FTT_TILE_DIM * step;
		axis->step[1] = FACE_DIM * step;
		axis->step[2] = step;
	} else {
		axis->step[0] = step;
		axis->step[1] = along_faces ? FACE_ELEMENTS : 2 * FACE_ELEMENTS;
		axis->step[2] = along_faces ? 1 : FACE_DIM;
	}
}

/* Chooses the direction in which elements lie side by side, and how many of them do. */
static void plan_runs(struct ftt_walk *walk)
{
	const struct ftt_axis *along = &walk->axis[FTT_AXIS_COLUMNS];

	if (!(walk->flags & FTT_WALK_INDEXED) && walk->axis[FTT_AXIS_ROWS].step[2] == 1 &&
	    (along->step[2] != 1 || along->size == 1)) {
		walk->flags |= FTT_WALK_DOWN;
		along = &walk->axis[FTT_AXIS_ROWS];
	}
	walk->run = along->step[2] != 1 ? 1 : along->step[1] == FACE_DIM ? FTT_TILE_DIM : FACE_DIM;
}

static struct ftt_walk *plan_add_walk(struct ftt_plan *plan, u32 operand,
				      const struct drm_ftt_tensor *tensor, u32 flags)
{
	bool whole = tensor->layout == DRM_FTT_LAYOUT_TILES && !(flags & FTT_WALK_INDEXED);
	struct ftt_walk *walk = &plan->walk[plan->head.nr_streams];

	plan->operand[plan->head.nr_streams++] = operand;
	walk->flags = flags;
	walk->unit_bytes = whole ? ftt_tile_bytes(tensor->format) : ftt_element_bytes(tensor->format);
	for (u32 i = 0; i < 2; i++) {
		walk->axis[i].size = tensor->size[i];
		if (whole)
			walk->axis[i].step[0] = div_u64(tensor->stride[i], walk->unit_bytes);
		else
			plan_axis_in_elements(&walk->axis[i], tensor, i);
		walk->batch[i].step = div_u64(tensor->stride[2 + i], walk->unit_bytes);
		walk->batch[i].repeats = plan->work[2 + i] / tensor->size[2 + i];
	}
	for (u32 i = 0; i < FTT_WALK_LOOPS; i++)
		walk->loop[i].count = 1;
	if (!whole)
		plan_runs(walk);
	return walk;
}

/**
 * ftt_plan_stream() - Have a mover carry an operand into a circular buffer, or out of one.
 * @plan: The plan, whose work is known.
 * @operand: Which.
 * @cb: The circular buffer. Unless the planner sets its ``pages``, it gets a share of L1.
 * @mover: FTT_BRISC or FTT_NCRISC. Each serves at most FTT_MOVER_STREAMS.
 * @flags: Bits of &enum ftt_walk_flag.
 *
 * Return: The walk, which has one tile for each panel until it is given loops.
 */
struct ftt_walk *ftt_plan_stream(struct ftt_plan *plan, u32 operand, u32 cb, u32 mover, u32 flags)
{
	const struct drm_ftt_tensor *tensor = &plan->op->tensor[operand];
	struct ftt_walk *walk = plan_add_walk(plan, operand, tensor, flags);

	walk->cb = cb;
	walk->mover = mover;
	if ((BIT(tensor->format) & FTT_FLOATS) && tensor->size[1] <= FTT_THIN_ROWS &&
	    !(flags & (FTT_WALK_PAD_ROWS | FTT_WALK_INDEXED)))
		walk->thin_rows = tensor->size[1];
	plan->cbs[cb].page_bytes = ftt_tile_bytes(tensor->format);
	plan->head.format[cb] = ftt_tile_format(tensor->format);
	plan->nr_cbs = max(plan->nr_cbs, cb + 1);
	return walk;
}

/**
 * ftt_walk_loop() - Put a loop around those that a walk has.
 * @walk: It has fewer than FTT_WALK_LOOPS.
 * @count: How often it runs: up to 32768, FTT_COUNT_PANEL or FTT_COUNT_COLUMNS.
 * @rows: Tile rows in each step.
 * @columns: Tile columns in each step.
 */
void ftt_walk_loop(struct ftt_walk *walk, u32 count, u32 rows, u32 columns)
{
	struct ftt_loop *loop = walk->loop;

	/* A loop that runs once gives up its place, since movers are fastest in the innermost. */
	while (loop->count != 1)
		loop++;
	*loop = (struct ftt_loop){ count, rows, columns };
}

/**
 * ftt_plan_part() - Like ftt_plan_stream(), with a walk through each core's own part of the work.
 * @plan: The plan, whose work is divided.
 * @operand: Which.
 * @cb: The circular buffer.
 * @mover: FTT_BRISC or FTT_NCRISC.
 * @flags: More bits of &enum ftt_walk_flag.
 *
 * Return: The walk, which goes through a panel column by column.
 */
struct ftt_walk *ftt_plan_part(struct ftt_plan *plan, u32 operand, u32 cb, u32 mover, u32 flags)
{
	struct ftt_walk *walk = ftt_plan_stream(plan, operand, cb, mover,
						FTT_WALK_BY_ROW | FTT_WALK_BY_COLUMN | flags);

	ftt_walk_loop(walk, plan->head.tiles.panel > 1 ? FTT_COUNT_PANEL : 1, 1, 0);
	ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, plan->head.tiles.parts_n);
	return walk;
}

/**
 * ftt_plan_indices() - Name the row numbers for a walk that is FTT_WALK_INDEXED.
 * @plan: The plan, which gets no stream after this one.
 * @operand: It has a row of them for each matrix of the work.
 */
void ftt_plan_indices(struct ftt_plan *plan, u32 operand)
{
	struct drm_ftt_tensor view = plan->op->tensor[operand];

	for (u32 dim = DRM_FTT_DIMS - 1; dim > 1; dim--) {
		view.size[dim] = view.size[dim - 1];
		view.stride[dim] = view.stride[dim - 1];
	}
	view.size[1] = 1;
	view.stride[1] = 0;
	plan_add_walk(plan, operand, &view, 0)->mover = FTT_NO_MOVER;
}

/* How far readers may run ahead. Those that DRAM favours must not keep the rest from computing. */
static u32 plan_depth(const struct ftt_plan *plan, u32 round_bytes)
{
	u32 pages = READ_AHEAD_BYTES / ftt_plan_cores(plan) / round_bytes;

	return plan->movers_only ? 2 * FTT_STREAM_TILES :
				   clamp(pages, BRIEF_TILES, 2U * FTT_STREAM_TILES);
}

/* The output gets what two halves of Dst hold, and the inputs share what is left. */
static void plan_size_cbs(struct ftt_plan *plan)
{
	u32 room = plan->shape.cb_bytes, round_bytes = 0;

	for (u32 i = 0; i < plan->nr_cbs; i++) {
		struct drm_ftt_cb *cb = &plan->cbs[i];

		if (!cb->page_bytes)
			*cb = (struct drm_ftt_cb){ FTT_UNUSED_CB_BYTES, 1 };
		if (i == FTT_CB_OUT && !cb->pages)
			cb->pages = FTT_OUT_TILES;
		room -= cb->pages * cb->page_bytes;
		round_bytes += cb->pages ? 0 : cb->page_bytes;
	}
	for (u32 i = 0; i < plan->nr_cbs; i++)
		if (!plan->cbs[i].pages)
			plan->cbs[i].pages = min(room / round_bytes, plan_depth(plan, round_bytes));
}

static u32 plan_most_rounds(const struct ftt_tile_plan *tiles, const struct ftt_loop *loop)
{
	return loop->count == FTT_COUNT_COLUMNS ? tiles->per_n : loop->count;
}

/* Whether the movers can do without streams, as kernels/movers/brief.c does. */
static bool plan_is_brief(const struct ftt_plan *plan)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	bool written = false;

	if (tiles->per_m != 1 || tiles->multicast)
		return false;
	for (u32 i = 0; i < plan->head.nr_streams; i++) {
		const struct ftt_walk *walk = &plan->walk[i];
		const struct ftt_loop *loop = walk->loop;
		bool writes = plan->op->def->operand[plan->operand[i]].use & FTT_WRITTEN;

		if (walk->run || (walk->flags & ~(FTT_WALK_BY_ROW | FTT_WALK_BY_COLUMN)) ||
		    loop->rows || plan_most_rounds(tiles, loop + 1) != 1 || loop[2].count != 1 ||
		    (written && !writes) ||
		    plan_most_rounds(tiles, loop) > min(plan->cbs[walk->cb].pages, BRIEF_TILES))
			return false;
		written |= writes;
	}
	return written;
}

/**
 * ftt_plan() - Plan a built-in op other than NOP.
 * @plan: Receives the plan, whose circular buffers fit the group.
 * @op: It has passed both checks. Its tensors may be replaced by other views of the same memory.
 * @shape: The group.
 */
void ftt_plan(struct ftt_plan *plan, struct ftt_op *op, const struct ftt_shape *shape)
{
	memset(plan, 0, sizeof(*plan));
	plan->op = op;
	plan->shape = *shape;
	plan->head.kernel = op->kernel;
	if (op->has_runs)
		plan->shape.cb_bytes -= STAGE_PAGES * FTT_STAGE_BYTES;
	op->def->plan(plan);
	plan_size_cbs(plan);
	plan->head.brief = plan->head.brief && plan_is_brief(plan);
	if (op->has_runs) {
		plan->head.stage_cb = plan->nr_cbs;
		plan->cbs[plan->nr_cbs++] = (struct drm_ftt_cb){ FTT_STAGE_BYTES, STAGE_PAGES };
	}
}

/**
 * ftt_plan_bytes() - How much room a plan takes on the card.
 * @plan: The plan.
 *
 * Return: A multiple of 16.
 */
u32 ftt_plan_bytes(const struct ftt_plan *plan)
{
	bool shares = plan->nr_cbs && plan->head.tiles.multicast;

	return sizeof(plan->head) + plan->head.nr_streams * sizeof(struct ftt_stream) +
	       (shares ? FTT_NOCS * sizeof(struct ftt_share_words) : 0);
}

/**
 * ftt_plan_bind() - Join a plan's walks to the memory that they may touch.
 * @plan: The plan.
 * @places: Each operand, with its checked extent as its ``bytes``.
 * @to: Receives what the card reads; ftt_plan_bytes() of zeros. It is never read here.
 */
void ftt_plan_bind(const struct ftt_plan *plan, const struct ftt_buffer *places,
		   struct ftt_op_plan *to)
{
	*to = plan->head;
	for (u32 i = 0; i < plan->head.nr_streams; i++) {
		u32 operand = plan->operand[i];

		to->stream[i] = (struct ftt_stream){
			.buffer = places[operand],
			.last = div_u64(places[operand].bytes, plan->walk[i].unit_bytes ?: 1) - 1,
			.writes = !!(plan->op->def->operand[operand].use & FTT_WRITTEN),
			.walk = plan->walk[i],
		};
	}
}

/**
 * ftt_place_cbs() - Lay circular buffers out from the bottom of their arena.
 * @cbs: Their sizes.
 * @count: How many there are.
 * @cb_bytes: The arena's size.
 * @states: Their descriptors, empty.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EINVAL, or -ENOMEM if they do not fit.
 */
int ftt_place_cbs(const struct drm_ftt_cb *cbs, u32 count, u32 cb_bytes,
		  struct ftt_cb_state *states, struct ftt_reason *why)
{
	u64 used = 0;

	for (u32 i = 0; i < count; i++) {
		if (!cbs[i].page_bytes || cbs[i].page_bytes % 16)
			return ftt_refuse(why, -EINVAL,
					  "circular buffer %u has pages of %u bytes, not a positive multiple of 16",
					  i, cbs[i].page_bytes);
		if (!cbs[i].pages || cbs[i].pages > FTT_CB_MAX_PAGES)
			return ftt_refuse(why, -EINVAL, "circular buffer %u has %u pages, not 1 to %u",
					  i, cbs[i].pages, FTT_CB_MAX_PAGES);
		states[i] = (struct ftt_cb_state){
			.address = FTT_L1_CB_ARENA + used,
			.bytes_pages = cbs[i].page_bytes / 16 | cbs[i].pages << FTT_CB_PAGES_SHIFT,
		};
		used += ftt_cb_bytes(&cbs[i]);
	}
	if (used > cb_bytes)
		return ftt_refuse(why, -ENOMEM,
				  "the circular buffers need %llu bytes of L1, and the group has %u",
				  used, cb_bytes);
	return 0;
}
