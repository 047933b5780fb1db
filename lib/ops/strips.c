// SPDX-License-Identifier: GPL-2.0-only
/* Chooses how wide the strips of kernels/movers/strips.c are, by a rough model of their costs. */
#include "../plan.h"

#define MAX_STRIP	64U
/* Narrow strips are moved a few at a time, while the other end works on as many. */
#define MIN_PAGES	8

/* Rough costs in clocks, only for choosing among plans. */
#define STRIP_CLOCKS	500
#define TILE_CLOCKS	80
#define RUN_CLOCKS	500
#define SHORT_RUN_CLOCKS 70
#define FACE_CLOCKS	35
#define PACKET_CLOCKS	200
#define DRAM_PACKET_CLOCKS 2

/* The bytes in a row of a tile, if a stream has long runs along its rows; otherwise zero. */
static u32 long_row_bytes(const struct ftt_walk *walk)
{
	return walk->run == FTT_TILE_DIM && !(walk->flags & FTT_WALK_DOWN) ?
	       FTT_TILE_DIM * walk->unit_bytes : 0;
}

/* What a mover spends on a row of a strip, beside its faces. */
static u32 run_clocks(const struct ftt_plan *plan, u32 width)
{
	for (const struct ftt_walk *walk = plan->walk; walk < plan->walk + 2; walk++)
		if (long_row_bytes(walk) &&
		    (!plan->op->on_card || (walk->flags & FTT_WALK_INDEXED) ||
		     width * long_row_bytes(walk) > FTT_SHORT_ROW_BYTES ||
		     walk->axis[FTT_AXIS_ROWS].step[2] * walk->unit_bytes % 64))
			return RUN_CLOCKS;
	return plan->head.tiles.m > FTT_THIN_ROWS ? SHORT_RUN_CLOCKS : RUN_CLOCKS;
}

/* If any operand is in host memory, it is taken to be the one that has plain rows. */
static u64 strips_clocks(const struct ftt_plan *plan, const struct ftt_tile_plan *tiles, u32 width)
{
	u32 row_bytes = long_row_bytes(&plan->walk[0]) + long_row_bytes(&plan->walk[1]);
	u32 rows = min_t(u32, tiles->m, FTT_TILE_DIM);
	u32 strip = STRIP_CLOCKS + width * TILE_CLOCKS +
		    rows * (row_bytes ? run_clocks(plan, width) + 2 * width * FACE_CLOCKS : width * FACE_CLOCKS);
	/* A run that crosses from one page to the next is two packets. */
	u32 packet = plan->op->on_card ? DRAM_PACKET_CLOCKS : PACKET_CLOCKS;
	u32 run = row_bytes ? packet + packet * width * row_bytes / FTT_PAGE_BYTES : 0;

	return (u64)tiles->per_m * (tiles->per_n / width) * strip +
	       (u64)tiles->mt * rows * DIV_ROUND_UP(tiles->nt, width) * run;
}

/* A strip must not wrap round the end of a circular buffer. */
static u32 strips_pages(u32 width)
{
	return width * DIV_ROUND_UP(MIN_PAGES, min(width, MIN_PAGES / 2U));
}

/**
 * ftt_plan_strips() - Divide an op that moves strips, and size its circular buffers.
 * @plan: The plan, whose work is known. Its first stream is read and its second written.
 * @most_down: Into how many parts the work's rows may be cut.
 */
void ftt_plan_strips(struct ftt_plan *plan, u32 most_down)
{
	struct ftt_tile_plan *tiles = &plan->head.tiles, trial = *tiles;
	u32 cores = ftt_plan_cores(plan), bytes = 0;
	u64 least = ~0ULL;

	for (u32 cb = 0; cb < plan->nr_cbs; cb++)
		bytes += plan->cbs[cb].page_bytes ?: FTT_UNUSED_CB_BYTES;
	for (u32 most = 1; most <= MAX_STRIP && most < 2 * trial.nt; most *= 2) {
		u32 width = min(most, trial.nt), strips = DIV_ROUND_UP(trial.nt, width);
		u64 clocks;

		if (strips_pages(width) * bytes > plan->shape.cb_bytes)
			break;
		trial.per_n = DIV_ROUND_UP(strips, cores) * width;
		trial.parts_n = DIV_ROUND_UP(trial.nt, trial.per_n);
		trial.per_m = DIV_ROUND_UP(trial.mt, min(most_down, cores / trial.parts_n));
		trial.parts_m = DIV_ROUND_UP(trial.mt, trial.per_m);
		clocks = strips_clocks(plan, &trial, width);
		if (clocks < least) {
			least = clocks;
			*tiles = trial;
			plan->head.strip = width;
		}
	}
	tiles->nt = tiles->parts_n * tiles->per_n;
	for (u32 cb = 0; cb < plan->nr_cbs; cb++)
		plan->cbs[cb].pages = strips_pages(plan->head.strip);
}
