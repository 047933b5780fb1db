// SPDX-License-Identifier: GPL-2.0-only
/* Chooses among ways to cut a product, by a rough model of their costs. */
#include "matmul.h"

/* Clocks of the coprocessor: for a pair of tiles, and more for each tile of B or of the result. */
#define THIN_CLOCKS		30
#define TWO_PHASE_CLOCKS	35
#define FOUR_PHASE_CLOCKS	65
#define UNPACK_B_CLOCKS		18
#define EXPAND_B_CLOCKS		100
#define TRANSPOSE_CLOCKS	200
#define RESUME_CLOCKS		170
#define SCREEN_A_CLOCKS		60
#define SCREEN_B_CLOCKS		25

/*
 * Clocks of BRISC, to read a tile by itself or in a run. A direct product's movers take half of
 * that, and otherwise NCRISC, with its small cache of code, takes twice. Then those that a
 * direct product's sender spends on a packet besides, and those of a whole multicast.
 */
#define READ_CLOCKS		80
#define RUN_CLOCKS		60
#define PASS_ON_CLOCKS		420
#define PACKET_CLOCKS		400
#define PACKET_HOP_CLOCKS	25
#define PACKET_BYTES		16384
#define FIRST_PACKET_CLOCKS	600

/* Bytes a clock: from all of DRAM, from it by NoC 1, and into one column or row of cores. */
#define DRAM_RATE		350
#define NOC1_RATE		170
#define LINK_RATE		48
/* What is usually read ahead, during the ops since the last product. */
#define AHEAD_BYTES		(6U << 20)
/* A bank takes a request in 16 clocks at best. */
#define THIN_TILE_BYTES		700
/* The least of L1 that slices leave for B. */
#define SLICED_B_BYTES		(128U << 10)

struct search {
	const struct ftt_product *product;
	struct ftt_cut trial, best;
};

/* What bringing one operand to the cores takes. */
struct supply {
	u64 tiles;		/* to each core */
	u32 bytes;		/* of DRAM's time, for each of them */
	u32 readers;
	u32 clocks;		/* of a reader, for each tile */
	u32 rate;		/* at which the NoC takes bytes to the readers */
};

static u64 supply_bytes(const struct supply *supply)
{
	return supply->tiles * supply->bytes * supply->readers;
}

static u64 supply_clocks(const struct supply *supply)
{
	return max(supply->tiles * supply->clocks, div_u64(supply_bytes(supply), supply->rate));
}

static u32 tile_clocks(u32 reading, u32 page_bytes, u32 sharers, bool direct, bool ncrisc)
{
	u32 sending = (PACKET_CLOCKS + sharers * PACKET_HOP_CLOCKS) * page_bytes / PACKET_BYTES;

	if (!direct)
		reading *= ncrisc ? 2 : 1;
	else if (sharers > 1)
		reading = reading / 2 + PASS_ON_CLOCKS * (ncrisc ? 3 : 2) / 2 * page_bytes / PACKET_BYTES;
	else
		reading /= 2;
	return sharers > 1 ? max(reading, sending) : reading;
}

/* NoC 0 brings data down the readers' columns, and NoC 1 along their rows. */
static u32 noc_rate(bool noc1, u32 links)
{
	return min_t(u32, links * LINK_RATE, noc1 ? NOC1_RATE : DRAM_RATE);
}

/**
 * ftt_noc0_rows() - Choose the rows of cores whose NCRISC reads by NoC 0.
 * @product: The product.
 * @cut: How it is cut.
 *
 * NoC 1 brings only half of DRAM's rate. NoC 0 can add a column's worth for each column of readers,
 * but not on a core whose BRISC multicasts, since that may hang the NoC.
 *
 * Return: A bit for each row.
 */
u32 ftt_noc0_rows(const struct ftt_product *product, const struct ftt_cut *cut)
{
	const struct ftt_tile_plan *t = &cut->tiles;
	const bool across = t->multicast == FTT_ROWS_ACROSS;
	u32 height = product->shape->height, rows = 0;
	u32 columns = across ? DIV_ROUND_UP(t->parts_n, height) : 1;

	if (!ftt_is_direct(product, cut) || (!across && t->parts_m == 1))
		return 0;
	for (u32 row = 1; row < height; row += 5 - min(columns, 3U))
		if (across || row % t->parts_m)
			rows |= BIT(row);
	return rows;
}

static void find_supplies(const struct ftt_product *product, const struct ftt_cut *cut,
			  struct supply *a, struct supply *b)
{
	const struct ftt_tile_plan *t = &cut->tiles;
	bool across = t->multicast == FTT_ROWS_ACROSS;
	u32 length = across ? product->shape->height : product->shape->width;
	u32 cores = t->parts_m * t->parts_n;
	bool direct = ftt_is_direct(product, cut);
	/* Tiles of block float lie across stripes. */
	u32 a_clocks = product->flags & FTT_MATMUL_EXCHANGED ? RUN_CLOCKS : READ_CLOCKS;
	u32 b_clocks = product->b_in_runs ? RUN_CLOCKS :
		       READ_CLOCKS * (product->b_bytes < FTT_STRIPE_BYTES ? 3 : 1);

	*a = (struct supply){
		.tiles = (u64)t->per_m * t->kt * (t->keep_a ? 1 : t->per_n),
		.bytes = t->thin_rows ? THIN_TILE_BYTES : product->a_bytes,
		.readers = t->parts_m * DIV_ROUND_UP(t->parts_n, cut->a_sharers),
		.clocks = tile_clocks(a_clocks, product->a_bytes, cut->a_sharers, direct, !across),
		.rate = noc_rate(!across, t->parts_m * DIV_ROUND_UP(t->parts_n, length)),
	};
	*b = (struct supply){
		.tiles = (u64)t->per_n * t->kt * DIV_ROUND_UP(t->per_m, t->panel),
		.bytes = product->b_bytes,
		.readers = cores / ftt_b_sharers(t),
		.clocks = tile_clocks(b_clocks, product->b_bytes, ftt_b_sharers(t), direct, across),
		.rate = noc_rate(across, min(t->parts_n, length)),
	};
	if (ftt_noc0_rows(product, cut)) {
		struct supply *by_ncrisc = across ? b : a;
		u32 columns = across ? DIV_ROUND_UP(t->parts_n, length) : 1;

		by_ncrisc->rate = min(by_ncrisc->rate + columns * LINK_RATE, (u32)DRAM_RATE);
	}
	/* Without a grid, the heavier operand comes by NoC 0. */
	if (!t->multicast) {
		bool heavy_a = !t->keep_a && t->panel > 1;
		u32 by_noc0 = noc_rate(false, min(cores, length));
		u32 by_noc1 = noc_rate(true, DIV_ROUND_UP(cores, length));

		a->rate = heavy_a ? by_noc0 : by_noc1;
		b->rate = heavy_a ? by_noc1 : by_noc0;
	}
}

/* The coprocessor's clocks for one k of @rows tile rows, which are in @panels panels. */
static u64 step_clocks(const struct ftt_product *product, const struct ftt_tile_plan *t, u32 rows,
		       u32 panels)
{
	u64 expanding = product->flags & FTT_MATMUL_INT4 ? (u64)panels * EXPAND_B_CLOCKS : 0;

	if (t->thin_rows)
		return (u64)rows * THIN_CLOCKS + expanding;
	if (product->flags & FTT_MATMUL_EXCHANGED)
		return max((u64)rows * TWO_PHASE_CLOCKS,
			   (u64)(rows + 2 * panels) * UNPACK_B_CLOCKS);
	if (product->short_b || (product->flags & FTT_MATMUL_SWAPPED))
		return (u64)rows * TWO_PHASE_CLOCKS + (u64)panels * UNPACK_B_CLOCKS;
	return (u64)rows * FOUR_PHASE_CLOCKS + expanding;
}

static u32 slices_of(const struct ftt_tile_plan *t)
{
	return t->keep_a ? DIV_ROUND_UP(t->kt, t->keep_a) : 1;
}

static u64 compute_clocks(const struct ftt_product *product, const struct ftt_tile_plan *t)
{
	u32 panels = DIV_ROUND_UP(t->per_m, t->panel);
	u32 transposing = product->flags & (FTT_MATMUL_SWAPPED | FTT_MATMUL_EXCHANGED) ?
			  TRANSPOSE_CLOCKS : 0;
	u64 a_screens = (u64)t->per_m * t->kt * SCREEN_A_CLOCKS;
	u64 b_screens = (u64)t->per_n * t->kt * SCREEN_B_CLOCKS;

	return step_clocks(product, t, t->per_m, panels) * t->per_n * t->kt +
	       div_u64(a_screens, t->thin_rows ? 2 : t->matrix_mt > 1 ? t->parts_n : 1) +
	       (product->flags & FTT_MATMUL_SCREENS_B_ONCE ? div_u64(b_screens, t->parts_m) :
							      b_screens * panels) +
	       (u64)t->per_m * t->per_n * (transposing + (slices_of(t) - 1) * RESUME_CLOCKS);
}

static u64 cut_clocks(const struct ftt_product *product, const struct ftt_cut *cut)
{
	const struct ftt_tile_plan *t = &cut->tiles;
	u64 out_bytes = t->thin_rows ? 0 : (u64)t->mt * t->nt * product->out_bytes;
	u64 computing = compute_clocks(product, t);
	u64 first = div_u64(div_u64(computing, slices_of(t)),
			    DIV_ROUND_UP(t->per_m, t->panel) * t->per_n);
	/* Cores that could read less ahead than others catch up only as fast as they compute. */
	u64 lag = t->mt == 1 ? computing / 2 : 0;
	u64 dram, a_clocks, b_clocks;
	struct supply a, b;
	u32 ahead = 0;

	find_supplies(product, cut, &a, &b);
	if (ftt_reads_ahead(product, t))
		ahead = min(t->kt, AHEAD_BYTES / b.bytes / b.readers);
	b.tiles -= ahead;
	dram = div_u64(supply_bytes(&a) + supply_bytes(&b) + out_bytes, DRAM_RATE);
	a_clocks = supply_clocks(&a);
	b_clocks = supply_clocks(&b);
	/* The first block waits for all its operands; later ones overlap with their reads. */
	a.tiles = t->panel * (t->keep_a ?: t->kt);
	b.tiles = (t->keep_a ?: t->kt) - ahead;
	computing += max(max(supply_clocks(&a), supply_clocks(&b)), first) - first;
	/* So does each later panel's, for what has no room beside the panel before. */
	if (t->keep_a && 2 * a.tiles > product->room / product->a_bytes) {
		if (!(product->flags & FTT_MATMUL_EXCHANGED))
			a.tiles = 2 * a.tiles - product->room / product->a_bytes;
		computing += (max(supply_clocks(&a), first) - first) * ((t->per_m - 1) / t->panel);
	}
	/* Nothing overlaps perfectly, so what is not slowest counts a little too. */
	return max(max(computing, dram), max(a_clocks, b_clocks)) + (computing + dram) / 8 +
	       (a_clocks + b_clocks) / 16 + (t->multicast ? FIRST_PACKET_CLOCKS : 0) + lag;
}

static void try_panel(struct search *search, u32 rows, u32 keep_a)
{
	struct ftt_tile_plan *t = &search->trial.tiles;
	u64 clocks;

	t->keep_a = keep_a;
	t->panel = DIV_ROUND_UP(t->per_m, DIV_ROUND_UP(t->per_m, rows));
	/* It must not span two matrices. */
	while (t->mt != t->matrix_mt && (t->per_m % t->panel || t->matrix_mt % t->panel))
		t->panel--;
	clocks = cut_clocks(search->product, &search->trial);
	if (!search->best.clocks || clocks < search->best.clocks) {
		search->best = search->trial;
		search->best.clocks = clocks;
	}
}

/* Two slices must fit, so that one is read while the other is used. A short one starts sooner. */
static void try_slices(struct search *search, u32 rows)
{
	const struct ftt_product *product = search->product;
	const struct ftt_tile_plan *t = &search->trial.tiles;
	u64 taken = (u64)rows * t->per_n * FTT_SUM_BYTES + SLICED_B_BYTES + FTT_UNUSED_CB_BYTES;
	u32 longest, slices;

	if (!ftt_is_direct(product, &search->trial) || min(min(t->mt, t->kt), t->per_n) == 1 ||
	    (product->flags & FTT_MATMUL_EXCHANGED) || taken >= product->room)
		return;
	longest = (product->room - (u32)taken) / (2 * rows * product->a_bytes);
	if (!longest)
		return;
	slices = max(DIV_ROUND_UP(t->kt, longest), 2U);
	try_panel(search, rows, DIV_ROUND_UP(t->kt, slices));
	try_panel(search, rows, DIV_ROUND_UP(t->kt, 2 * slices));
}

/* A panel is as many rows as Dst holds, or fewer if only then they can stay in L1. */
static void try_cut(struct search *search, u32 a_sharers)
{
	const struct ftt_product *product = search->product;
	const struct ftt_tile_plan *t = &search->trial.tiles;
	u32 fit = (product->room - FTT_MIN_STREAM_TILES * product->b_bytes) / product->a_bytes /
		  t->kt;
	u32 rows = min_t(u32, t->per_m, FTT_DST_TILES);

	search->trial.a_sharers = a_sharers;
	if (!t->multicast && t->per_n == 1)
		fit = 0;
	if (fit)
		try_panel(search, min(rows, fit), t->kt);
	if (fit < rows)
		try_panel(search, rows, 0);
	try_slices(search, rows);
}

/* The grid has @lines lines of @length cores. */
static void try_grid(struct search *search, enum ftt_part_grid grid, u32 lines, u32 length)
{
	struct ftt_tile_plan *t = &search->trial.tiles;
	u32 most_m = search->product->one_b ? min(lines, t->mt) : 1;

	t->multicast = grid;
	for (u32 parts_m = 1; parts_m <= most_m; parts_m++) {
		for (u32 bands = 1; bands <= lines / parts_m; bands++) {
			ftt_divide(t, parts_m, bands * length);
			if (min(t->parts_n, length) > 1)
				try_cut(search, min(t->parts_n, length));
			if (t->parts_m > 1)
				try_cut(search, 1);
		}
	}
}

/**
 * ftt_cut_product() - Choose how to divide a product among a group's cores.
 * @product: The product.
 * @work: Its tiles.
 *
 * Return: The cut that should be fastest.
 */
struct ftt_cut ftt_cut_product(const struct ftt_product *product, const struct ftt_tile_plan *work)
{
	u32 width = product->shape->width, height = product->shape->height, cores = width * height;
	struct search search = { .product = product, .trial.tiles = *work };

	for (u32 parts_m = 1; parts_m <= min(cores, work->mt); parts_m++) {
		ftt_divide(&search.trial.tiles, parts_m, cores / parts_m);
		try_cut(&search, 1);
	}
	try_grid(&search, FTT_ROWS_DOWN, height, width);
	try_grid(&search, FTT_ROWS_ACROSS, width, height);
	return search.best;
}
