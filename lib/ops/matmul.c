// SPDX-License-Identifier: GPL-2.0-only
/* MATMUL: its checks, and the walks and circular buffers for the cut that is chosen. */
#include "matmul.h"

#define ADDEND		(FTT_B + 1)

/* What all readers of B together keep in flight. More makes DRAM's queues long and unfair. */
#define FLYING_BYTES	(768 * 1024)
#define BATCHES		4U
/* A batch begins and ends with part of a stripe, which costs DRAM a request each. */
#define LEAST_BATCH_BYTES 5120U
#define MOST_AT_ONCE	16U
#define MOST_B_TILES	256
#define MOST_COLUMNS_AHEAD 4

/**
 * ftt_matmul_depth() - The prefetch depth of a core that computes one output tile.
 * @kt: Tiles along the inner dimension.
 * @weight_tile_bytes: The size of one tile of weights.
 * @cb_bytes: L1 for circular buffers.
 *
 * Return: The largest divisor of @kt for which both inputs and the output fit twice.
 */
u32 ftt_matmul_depth(u32 kt, u32 weight_tile_bytes, u32 cb_bytes)
{
	u32 depth = (cb_bytes - 2 * FTT_TILE_BYTES) / (2 * (FTT_TILE_BYTES + weight_tile_bytes));

	while (kt % depth)
		depth--;
	return depth;
}

/* The unpacker transposes B, so the movers are given a view in which they take its tiles whole. */
static struct ftt_product matmul_describe(struct ftt_plan *plan)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	struct drm_ftt_tensor *tensor = plan->op->tensor, *b = &tensor[FTT_B];
	struct ftt_product product = {
		.shape = &plan->shape,
		.a_bytes = FTT_TILE_BYTES / (tiles->thin_rows ? 2 : 1),
		.b_bytes = ftt_tile_bytes(b->format),
		.out_bytes = ftt_tile_bytes(tensor[FTT_OUT].format),
		.one_b = b->size[2] * b->size[3] == 1,
		.short_b = b->format == DRM_FTT_FORMAT_BFP4,
	};

	product.room = plan->shape.cb_bytes - FTT_OUT_TILES * product.out_bytes;
	if (plan->op->bytes[ADDEND]) {
		product.room -= FTT_DST_TILES * ftt_tile_bytes(tensor[ADDEND].format);
		product.flags |= tensor[ADDEND].size[1] == tiles->m ? FTT_MATMUL_RESIDUAL :
								       FTT_MATMUL_BIAS;
	}
	if (b->layout == DRM_FTT_LAYOUT_TRANSPOSED_TILES) {
		b->layout = DRM_FTT_LAYOUT_TILES;
		product.flags |= FTT_MATMUL_TRANSPOSED;
		/* In SrcB, padding along k could not be kept out of the screen. */
		if (b->format == DRM_FTT_FORMAT_BFP8 && !tiles->thin_rows &&
		    !(tiles->k % FTT_TILE_DIM))
			product.flags |= FTT_MATMUL_SWAPPED;
	}
	if (b->format == DRM_FTT_FORMAT_INT4)
		product.flags |= FTT_MATMUL_INT4;
	if (tiles->matrix_mt > 1 && product.one_b)
		product.flags |= FTT_MATMUL_SCREENS_B_ONCE;
	product.b_in_runs = b->layout == DRM_FTT_LAYOUT_TILES && b->stride[1] == product.b_bytes;
	product.plain = tiles->mt == tiles->matrix_mt && !(tiles->k % FTT_TILE_DIM);
	for (u32 i = 0; i <= ADDEND; i++)
		product.plain &= !plan->op->bytes[i] || tensor[i].layout == DRM_FTT_LAYOUT_TILES;
	return product;
}

/* Turns a swapped product and its cut into those of its transpose, if that is faster. */
static void matmul_try_exchange(struct ftt_plan *plan, struct ftt_product *product,
				struct ftt_cut *cut)
{
	struct drm_ftt_tensor *tensor = plan->op->tensor;
	struct ftt_tile_plan work = plan->head.tiles;
	struct ftt_product other = *product;
	struct ftt_cut other_cut;

	if ((product->flags & (FTT_MATMUL_SWAPPED | FTT_MATMUL_BIAS)) != FTT_MATMUL_SWAPPED ||
	    !product->plain || work.mt == 1 || work.nt == 1)
		return;
	swap(work.m, work.n);
	swap(work.mt, work.nt);
	work.matrix_mt = work.mt;
	swap(other.a_bytes, other.b_bytes);
	other.b_in_runs = tensor[FTT_A].stride[0] == other.b_bytes;
	other.flags ^= FTT_MATMUL_SWAPPED | FTT_MATMUL_EXCHANGED;
	other_cut = ftt_cut_product(&other, &work);
	/* It reads more, which hurts by more than the estimate where DRAM is nearly the limit. */
	if (!ftt_is_direct(&other, &other_cut) || !other_cut.tiles.keep_a ||
	    other_cut.clocks >= cut->clocks - cut->clocks / (other.flags & FTT_MATMUL_RESIDUAL ? 8 : 64))
		return;
	*product = other;
	*cut = other_cut;
	for (u32 i = 0; i <= ADDEND; i++) {
		swap(tensor[i].size[0], tensor[i].size[1]);
		swap(tensor[i].stride[0], tensor[i].stride[1]);
	}
}

static void matmul_size_cbs(struct ftt_plan *plan, const struct ftt_product *product)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 room = product->room, a_bytes = product->a_bytes, b_bytes = product->b_bytes;
	struct drm_ftt_cb *cbs = plan->cbs;
	u32 a_tiles, b_tiles;

	cbs[FTT_CB_A].page_bytes = a_bytes;
	if (tiles->mt == 1 && tiles->nt == 1) {
		/* The depth allows for two of the output's pages in bf16. */
		room += (FTT_OUT_TILES - 2) * product->out_bytes + 2 * FTT_TILE_BYTES;
		cbs[FTT_CB_A].pages = 2 * ftt_matmul_depth(tiles->kt, b_bytes, room);
		cbs[FTT_CB_B].pages = cbs[FTT_CB_A].pages;
		cbs[FTT_CB_OUT].pages = 2;
		return;
	}
	if (ftt_waiting_sums(tiles)) {
		cbs[FTT_CB_SUMS] = (struct drm_ftt_cb){ FTT_SUM_BYTES, ftt_waiting_sums(tiles) };
		cbs[FTT_CB_A].pages = 2 * tiles->panel * tiles->keep_a;
		room -= ftt_cb_bytes(&cbs[FTT_CB_SUMS]) + ftt_cb_bytes(&cbs[FTT_CB_A]);
		/* B comes slowly while the next slice is read, so it needs many tiles in hand. */
		cbs[FTT_CB_B].pages = min_t(u32, (room - FTT_UNUSED_CB_BYTES) / b_bytes, MOST_B_TILES);
		plan->nr_cbs = FTT_CB_SUMS + 1;
		return;
	}
	/* B lasts longer the more rows use it. A fetches its next panel into whatever is left. */
	a_tiles = tiles->keep_a ? tiles->panel * tiles->kt :
				  min_t(u32, 4 * FTT_STREAM_TILES, room / 2 / a_bytes);
	b_tiles = min(MOST_B_TILES / tiles->panel, (room - a_tiles * a_bytes) / b_bytes);
	/* Weights that are read ahead lie at the top, out of the way of the ops before. */
	a_tiles = ftt_reads_ahead(product, tiles) ? FTT_CB_MAX_PAGES :
						    max(2 * a_tiles, (u32)FTT_STREAM_TILES);
	cbs[FTT_CB_A].pages = min(a_tiles, (room - b_tiles * b_bytes) / a_bytes);
	if (product->flags & FTT_MATMUL_EXCHANGED)
		cbs[FTT_CB_A].pages -= cbs[FTT_CB_A].pages % (tiles->panel * tiles->kt);
	cbs[FTT_CB_B].pages = b_tiles;
	if (ftt_reads_ahead(product, tiles))
		plan->ahead_tiles = min(b_tiles, MOST_COLUMNS_AHEAD * tiles->kt);
}

/* How many tiles of B a reader starts on at once, and how many such batches it has in flight. */
static void matmul_pace(struct ftt_plan *plan, const struct ftt_product *product,
			struct ftt_walk *walk)
{
	const struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 share = FLYING_BYTES / tiles->parts_n, bytes = max(share / BATCHES, LEAST_BATCH_BYTES);

	walk->at_once = MOST_AT_ONCE;
	plan->head.words[FTT_MATMUL_B_BATCHES] = BATCHES;
	/* A stream takes long over each batch, and a multicast wants a whole packet. */
	if (!(product->flags & FTT_MATMUL_DIRECT) || ftt_b_sharers(tiles) > 1)
		return;
	walk->at_once = min(DIV_ROUND_UP(bytes, product->b_bytes), MOST_AT_ONCE);
	plan->head.words[FTT_MATMUL_B_BATCHES] = min(DIV_ROUND_UP(share, bytes), BATCHES);
}

static void matmul_plan_addend(struct ftt_plan *plan, u32 flags, u32 mover)
{
	if (flags & FTT_MATMUL_RESIDUAL)
		ftt_plan_part(plan, ADDEND, FTT_CB_C, mover, 0);
	else
		ftt_walk_loop(ftt_plan_stream(plan, ADDEND, FTT_CB_C, mover, FTT_WALK_BY_COLUMN),
			      FTT_COUNT_COLUMNS, 0, plan->head.tiles.parts_n);
	plan->cbs[FTT_CB_C].pages = FTT_DST_TILES;
}

/* The movers of a direct product count on the order of the streams. */
static void matmul_plan(struct ftt_plan *plan)
{
	struct ftt_tile_plan *tiles = &plan->head.tiles;
	u32 a = FTT_A, b = FTT_B, a_mover, out_mover;
	struct ftt_product product;
	struct ftt_walk *walk;
	struct ftt_cut cut;

	ftt_plan_work(plan, FTT_OUT);
	tiles->k = plan->op->tensor[FTT_A].size[0];
	tiles->kt = ftt_tiles(tiles->k);
	product = matmul_describe(plan);
	cut = ftt_cut_product(&product, tiles);
	matmul_try_exchange(plan, &product, &cut);
	if (product.flags & FTT_MATMUL_EXCHANGED)
		swap(a, b);
	*tiles = cut.tiles;
	if (ftt_is_direct(&product, &cut))
		product.flags |= FTT_MATMUL_DIRECT;
	plan->head.words[FTT_MATMUL_FLAGS] = product.flags;
	plan->head.words[FTT_MATMUL_NOC0_ROWS] = ftt_noc0_rows(&product, &cut);
	/* In a grid, BRISC shares down the columns. Without, it takes the heavier stream. */
	if (tiles->multicast)
		a_mover = tiles->multicast == FTT_ROWS_ACROSS ? FTT_BRISC : FTT_NCRISC;
	else
		a_mover = tiles->keep_a || tiles->panel == 1 ? FTT_NCRISC : FTT_BRISC;
	out_mover = tiles->multicast ? FTT_NCRISC : a_mover;

	/* The matrix unit takes zero times anything, even NaN, as zero; so padding A is enough. */
	walk = ftt_plan_stream(plan, a, FTT_CB_A, a_mover,
			       FTT_WALK_BY_ROW | FTT_WALK_PAD_COLUMNS |
			       (cut.a_sharers > 1 ? FTT_WALK_SHARED : 0));
	ftt_walk_loop(walk, tiles->panel > 1 ? FTT_COUNT_PANEL : 1, 1, 0);
	ftt_walk_loop(walk, tiles->kt, 0, 1);
	ftt_walk_loop(walk, tiles->keep_a ? 1 : FTT_COUNT_COLUMNS, 0, 0);

	walk = ftt_plan_stream(plan, b, FTT_CB_B, !a_mover, FTT_WALK_BY_COLUMN |
			       (ftt_b_sharers(tiles) > 1 ? FTT_WALK_SHARED : 0));
	walk->thin_rows = 0;
	matmul_pace(plan, &product, walk);
	ftt_walk_loop(walk, tiles->kt, 1, 0);
	ftt_walk_loop(walk, FTT_COUNT_COLUMNS, 0, tiles->parts_n);

	if (plan->op->bytes[ADDEND])
		matmul_plan_addend(plan, product.flags,
				   product.flags & FTT_MATMUL_DIRECT ? a_mover : out_mover);
	ftt_plan_part(plan, FTT_OUT, FTT_CB_OUT, out_mover, 0);
	matmul_size_cbs(plan, &product);
}

/* An input may have fewer matrices than the result, each of which serves as many of those. */
static int matmul_check_input(const struct ftt_op *op, u32 operand, u32 columns, u32 rows,
			      struct ftt_reason *why)
{
	const u32 *out = op->tensor[FTT_OUT].size, *has = op->tensor[operand].size;
	u32 third = out[2] % has[2] ? out[2] : has[2], fourth = out[3] % has[3] ? out[3] : has[3];

	return ftt_check_shape(op, operand, FTT_SIZES(columns, rows, third, fourth), why);
}

static int matmul_check(const struct ftt_op *op, struct ftt_reason *why)
{
	const u32 *out = op->tensor[FTT_OUT].size, k = op->tensor[FTT_A].size[0];
	int err;

	err = matmul_check_input(op, FTT_A, k, out[1], why) ?:
	      matmul_check_input(op, FTT_B, out[0], k, why);
	if (err || !op->bytes[ADDEND])
		return err;
	return matmul_check_input(op, ADDEND, out[0], op->tensor[ADDEND].size[1] > 1 ? out[1] : 1,
				  why);
}

const struct ftt_op_def ftt_op_matmul = {
	.operand = {
		{ "out", FTT_FORMAT(BF16) | FTT_FORMAT(F32), FTT_WRITTEN },
		{ "a", FTT_FORMAT(BF16), FTT_BROADCAST | FTT_ALL_COLUMNS },
		{ "b", FTT_FORMAT(BF16) | FTT_BLOCK_FLOATS | FTT_FORMAT(INT4),
		  FTT_BROADCAST | FTT_TRANSPOSES | FTT_ALL_ROWS },
		{ "c", FTT_FORMAT(BF16) | FTT_FORMAT(F32),
		  FTT_BROADCAST | FTT_OPTIONAL | FTT_IN_PLACE },
	},
	.cut = { .clocks = 72, .products = true, .columns = true },
	.check = matmul_check,
	.plan = matmul_plan,
};
