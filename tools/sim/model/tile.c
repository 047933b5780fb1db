// SPDX-License-Identifier: GPL-2.0-only
/* Makes the board's Tensix tiles, and holds and releases their cores. */
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tile.h"

#define THROTTLE_WORD		0x10
#define FEATURES_OFF		0xFFB12068
#define SOFT_RESET		0xFFB121B0
#define WALL_CLOCK		0xFFB121F0
#define WALL_CLOCK_LATCHED	0xFFB121F8
#define TRISC0_RESET_PC		0xFFB12228
#define TRISC2_RESET_PC		0xFFB12230
#define TRISC_OVERRIDE		0xFFB12234
#define NCRISC_RESET_PC		0xFFB12238
#define NCRISC_OVERRIDE		0xFFB1223C
#define DST_CLOCK_GATING	0xFFB12240
#define PC_SNAPSHOTS		0xFFB13138
#define NIU_BASE		0xFFB20000
#define NIU_STRIDE		0x10000
#define ALL_CORES_HELD		0x47800
#define BANKS_HELD(src)		BIT(15 + (src))
#define RESETS_KNOWN		(ALL_CORES_HELD | BANKS_HELD(SRC_A) | BANKS_HELD(SRC_B))

#define MAX_TILES		(TENSIX_COLUMNS * (GRID_HEIGHT - TENSIX_TOP))

static const struct {
	u32 reset_bit, default_pc;
} processors[CORES] = {
	[BRISC] = { BIT(11), 0 },
	[TRISC0] = { BIT(12), 24 * KIB },
	[TRISC1] = { BIT(13), 40 * KIB },
	[TRISC2] = { BIT(14), 56 * KIB },
	[NCRISC] = { BIT(18), 72 * KIB },
};

struct tile *tiles, *tiles_end;
struct tile *tile_by_coord[GRID_WIDTH][GRID_HEIGHT];
struct tile *tile_by_place[GRID_WIDTH][GRID_HEIGHT];

static void *map(size_t size, int flags, int file)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "the chip model cannot map its memory");
	return memory;
}

/* Every L1 is a private mapping of one file, so only the pages written cost memory. */
static int power_on_l1(void)
{
	int file = memfd_create("l1", MFD_CLOEXEC);

	if (file < 0 || ftruncate(file, L1_BYTES))
		err(EXIT_FAILURE, "the chip model cannot make L1");
	munmap(memset(map(L1_BYTES, MAP_SHARED, file), POWER_ON_BYTE, L1_BYTES), L1_BYTES);
	return file;
}

static void tile_init(struct tile *tile, struct place place, u32 x, int l1_file)
{
	tile->l1 = map(L1_BYTES, MAP_PRIVATE, l1_file);
	tile->coord = COORD(x, place.y);
	tile->place = place;
	tile->control.soft_reset = ALL_CORES_HELD;
	for (u32 noc = 0; noc < NOCS; noc++)
		tile->niu[noc] = (struct niu){ .tile = tile, .noc = noc };
	for (u32 id = 0; id < CORES; id++)
		core_init(&tile->core[id], tile, id);
	coproc_init(&tile->coproc, tile);
	tile_by_coord[x][place.y] = tile;
	tile_by_place[place.x][place.y] = tile;
}

/* The card's firmware writes every L1 a count of its changes of mind, which is odd to slow down. */
void tiles_throttle(bool slow)
{
	static u32 changes;

	changes += changes % 2 != slow;
	for_each_tile(tile) {
		memcpy(tile->l1 + THROTTLE_WORD, &changes, sizeof(changes));
		tile_changed(tile);
	}
}

void tiles_reset(void)
{
	int l1_file = power_on_l1();

	for_each_tile(tile)
		munmap(tile->l1, L1_BYTES);
	if (tiles)
		munmap(tiles, MAX_TILES * sizeof(*tiles));
	tiles = map(MAX_TILES * sizeof(*tiles), MAP_PRIVATE | MAP_ANONYMOUS, -1);
	tiles_end = tiles;
	memset(tile_by_coord, 0, sizeof(tile_by_coord));
	memset(tile_by_place, 0, sizeof(tile_by_place));
	for (u8 raw_x = 0; raw_x < GRID_WIDTH; raw_x++) {
		int x = board_translate_x(raw_x);

		for (u8 y = TENSIX_TOP; x >= 0 && y < GRID_HEIGHT; y++)
			tile_init(tiles_end++, (struct place){ raw_x, y }, x, l1_file);
	}
	close(l1_file);
	tiles_throttle(false);
}

/* Brings the counts and the trace up to the present. */
void tiles_end_spans(void)
{
	for_each_tile(tile)
		for (u32 id = 0; id < CORES; id++)
			core_set_mode(&tile->core[id], tile->core[id].mode, now);
}

/* Follows every change to something that the tile's cores can poll. */
void tile_changed(struct tile *tile)
{
	for (u32 left = tile->polling; left; left &= left - 1) {
		struct core *core = &tile->core[__builtin_ctz(left)];

		if (poll_is_disturbed(core))
			poll_wake(core);
	}
}

void tile_kill(struct tile *tile)
{
	tile->dead = true;
	for (u32 id = 0; id < CORES; id++)
		if (tile->core[id].mode != CORE_RESET)
			core_set_mode(&tile->core[id], CORE_PARKED, now);
}

bool tile_is_running(const struct tile *tile)
{
	return tile->control.soft_reset != ALL_CORES_HELD;
}

static u32 reset_pc(const struct tile *tile, u32 id)
{
	u32 overridden = (tile->control.trisc_override << TRISC0 & MASK(TRISC2, TRISC0)) |
			 (tile->control.ncrisc_override & 1) << NCRISC;

	return overridden & BIT(id) ? tile->control.reset_pc[id] : processors[id].default_pc;
}

static void hold(struct tile *tile, u32 id)
{
	core_set_mode(&tile->core[id], CORE_RESET, now);
	if (id - TRISC0 < THREADS)
		expand_abandon(&tile->coproc.thread[id - TRISC0]);
}

/* The coprocessor's units and the NIUs keep their state, and go on with what they were given. */
static void soft_reset(const struct origin *origin, struct tile *tile, u32 value)
{
	u32 changed = tile->control.soft_reset ^ value;

	if (value & ~RESETS_KNOWN)
		hazard(origin, "soft reset %#x of tile (%u,%u) touches more than cores and banks",
		       value, field(tile->coord, COORD_X), field(tile->coord, COORD_Y));
	tile->control.soft_reset = value & RESETS_KNOWN;
	for (u32 src = 0; src < SRCS; src++)
		if (changed & BANKS_HELD(src))
			unpacker_reset_banks(&tile->coproc.unpacker[src]);
	for (u32 id = 0; id < CORES; id++) {
		if (!(changed & processors[id].reset_bit))
			continue;
		if (value & processors[id].reset_bit)
			hold(tile, id);
		else if (!tile->dead)
			core_release(&tile->core[id], reset_pc(tile, id));
	}
}

static u32 *find_control(struct tile *tile, u32 address)
{
	switch (address) {
	case FEATURES_OFF:
		return &tile->control.features_off;
	case SOFT_RESET:
		return &tile->control.soft_reset;
	case TRISC0_RESET_PC ... TRISC2_RESET_PC:
		return &tile->control.reset_pc[TRISC0 + (address - TRISC0_RESET_PC) / sizeof(u32)];
	case TRISC_OVERRIDE:
		return &tile->control.trisc_override;
	case NCRISC_RESET_PC:
		return &tile->control.reset_pc[NCRISC];
	case NCRISC_OVERRIDE:
		return &tile->control.ncrisc_override;
	case DST_CLOCK_GATING:
		return &tile->control.dst_clock_gating;
	}
	return NULL;
}

static struct niu *find_niu(struct tile *tile, u32 address)
{
	u32 noc = (address - NIU_BASE) / NIU_STRIDE;

	return noc < NOCS ? &tile->niu[noc] : NULL;
}

/* @core is NULL for a read over the NoC. Returns NULL for an unknown register. */
const u32 *tile_read_register(struct tile *tile, struct core *core, u32 address)
{
	struct niu *niu = find_niu(tile, address);
	static const u8 snapshots[CORES] = { BRISC, NCRISC, TRISC0, TRISC1, TRISC2 };
	u32 snapshot = (address - PC_SNAPSHOTS) / sizeof(u32);
	static u32 wall_clock;

	if (snapshot < CORES)
		return &tile->core[snapshots[snapshot]].state.pc;
	if (address == WALL_CLOCK_LATCHED)
		return &tile->clock_high;
	if (address == WALL_CLOCK) {
		wall_clock = now;
		tile->clock_high = now >> 32;
		/* A loop that reads the time must not sleep. */
		if (core)
			poll_restart(core);
		return &wall_clock;
	}
	return niu ? niu_read(niu, core, address % NIU_STRIDE) : find_control(tile, address);
}

/* The registers that can be written over the NoC too. Returns false for any other. */
bool tile_write_control(const struct origin *origin, struct tile *tile, u32 address, u32 value)
{
	u32 *control = find_control(tile, address);

	tile->coproc.dirty |= address == FEATURES_OFF && value;
	if (address == SOFT_RESET)
		soft_reset(origin, tile, value);
	else if (control)
		*control = value;
	tile_changed(tile);
	return control;
}

bool tile_write_register(struct core *core, u32 address, u32 value)
{
	struct niu *niu = find_niu(core->tile, address);
	struct origin origin;

	if (niu)
		return niu_write(niu, core, address % NIU_STRIDE, value);
	origin = core_origin(core);
	return tile_write_control(&origin, core->tile, address, value);
}
