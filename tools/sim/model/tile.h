/* SPDX-License-Identifier: GPL-2.0-only */
/* A Tensix tile: L1, five processors, two NIUs and the coprocessor. */
#ifndef MODEL_TILE_H
#define MODEL_TILE_H

#include "coproc.h"
#include "core.h"
#include "noc.h"

#define L1_BYTES (1536 * KIB)

struct tile {
	u8 *l1;
	u32 coord;
	struct place place;
	u32 polling;		/* a bit for each core that sleeps in a poll loop */
	u32 clock_high;		/* as it was when the low half was last read */
	bool dead;
	bool moved_data;
	struct {
		u32 soft_reset;
		u32 reset_pc[CORES];
		u32 trisc_override, ncrisc_override;
		u32 dst_clock_gating;
		u32 features_off;
	} control;
	struct niu niu[NOCS];
	struct coproc coproc;
	struct core core[CORES];
};

extern struct tile *tiles, *tiles_end;
extern struct tile *tile_by_coord[GRID_WIDTH][GRID_HEIGHT];
extern struct tile *tile_by_place[GRID_WIDTH][GRID_HEIGHT];

#define for_each_tile(t) for (struct tile *t = tiles; t < tiles_end; t++)

void tiles_reset(void);
void tiles_throttle(bool slow);
void tiles_end_spans(void);
void tile_changed(struct tile *tile);
void tile_kill(struct tile *tile);
bool tile_is_running(const struct tile *tile);
const u32 *tile_read_register(struct tile *tile, struct core *core, u32 address);
bool tile_write_register(struct core *core, u32 address, u32 value);
bool tile_write_control(const struct origin *origin, struct tile *tile, u32 address, u32 value);

#endif
