/* SPDX-License-Identifier: GPL-2.0-only */
/* The grid, the tiles that are not Tensix, and the two networks that join them all. */
#ifndef MODEL_NOC_H
#define MODEL_NOC_H

#include "model.h"

#define NOCS		2
#define GRID_WIDTH	17
#define GRID_HEIGHT	12
#define TENSIX_COLUMNS	14
#define TENSIX_TOP	2
#define DRAM_BANKS	8
#define DRAM_BANK_BYTES	(1ULL << 32)
#define NOC_MAX_BYTES	(16 * KIB)

#define COORD_X		MASK(5, 0)
#define COORD_Y		MASK(11, 6)
#define COORD(x, y)	((x) | (y) << 6)

struct core;
struct tile;

/* A place on the die, as NoC 0 numbers it before translation. */
struct place {
	u8 x, y;
};

/* board.c */

struct board {
	const char *name;
	u32 type;
	u32 fused_columns;	/* numbered as in telemetry */
	int fused_gddr;		/* or -1 */
	u8 pcie_x;
};

struct node {
	enum { NODE_TENSIX, NODE_DRAM, NODE_PCIE, NODE_ARC } kind;
	struct place place;
	struct tile *tile;
	u8 bank, bank_tile;
	u8 firmware_tile;
};

/* The board that is running, and the one that the next reset brings. */
extern struct board board, next_board;

bool board_select(const char *name);
bool board_set_ports(u64 nibbles);
void board_reset(void);
u32 board_banks(void);
u32 board_firmware_ports(void);
int board_translate_x(u32 raw_x);
const char *board_find(u32 coord, struct node *node);

/* node.c */

void node_reset(void);
bool node_reach(const struct origin *origin, u32 noc, u32 coord, struct node *node);
bool node_reach_rectangle(const struct origin *origin, u32 noc, u32 start, u32 end,
			  struct node corners[2]);
bool node_holds(const struct origin *origin, const struct node *node, u64 address, u32 size);
void node_read(const struct origin *origin, const struct node *node, u64 address, void *data,
	       u32 size);
void node_write(const struct origin *origin, const struct node *node, u64 address,
		const void *data, u32 size);

/* Silicon answers these by hanging the NoC. Evaluates to false. */
#define noc_hazard(...) (hazard(__VA_ARGS__), chip.wedged = true, false)

/* arc_boot.c */

struct firmware {
	const char *name;
	u32 bundle;
	bool has_watchdog;
	bool has_power;
	bool flag_holds_clock;	/* the power message's flag overrules the idle message */
	bool chooses_ports;	/* and reports them; before that it uses port 0 of each GDDR */
};

enum boot_stage { BOOT_NOC, BOOT_STATUS, BOOT_TELEMETRY, BOOT_STAGES };

extern const struct firmware *firmware;

u64 wall_ms(void);
bool firmware_select(const char *name);
void boot_begin(void);
void boot_finish(void);
bool boot_reached(enum boot_stage stage);

/* arc.c */

#define ARC_TAGS 128

struct arc_faults {
	bool silent;
	bool recovery;
	u32 init_errors;
	u32 late_ms[BOOT_STAGES];
	enum { TAG_TRUE, TAG_FORGED, TAG_ABSENT } tag[ARC_TAGS];
	u32 forged[ARC_TAGS];
};

extern struct arc_faults arc_faults;

void arc_reset(void);
void arc_power_everything(void);
bool arc_read(u64 address, void *data, u32 size);
bool arc_write(u64 address, const void *data, u32 size);

/* dram.c */

void dram_reset(void);
void dram_read(u32 bank, u64 address, void *data, u32 size);
void dram_write(u32 bank, u64 address, const void *data, u32 size);

/* fence.c */

int fence_allow(u32 bank, u64 address, u64 size);
void fence_check(u32 bank, u64 address, u32 size);
u64 fence_lift(void);

/* niu.c */

#define NIU_SLOTS	4
#define NIU_SLOT_WORDS	17
#define NIU_IDS		16

enum transfer_kind { TRANSFER_READ, TRANSFER_ATOMIC, TRANSFER_WRITE };

struct niu {
	struct tile *tile;
	u32 noc;
	u32 slot[NIU_SLOTS][NIU_SLOT_WORDS];
	u32 responses[TRANSFER_WRITE + 1];
	u32 outstanding[NIU_IDS];
	u32 in_flight;
	u32 dram_writes;
	u32 writes;		/* that still wait for an acknowledgement */
};

/* One command of an NIU, checked and decoded. */
struct request {
	struct origin origin;
	struct niu *niu;
	u32 *busy;
	enum transfer_kind kind;
	struct node remote;	/* of a multicast, the first corner */
	struct place last;	/* of a multicast, the other corner */
	u64 remote_address;
	u32 local_address;
	u32 size;
	u32 addend;
	u32 id;
	u8 channel;
	bool any_buddy, acknowledged, multicast, include_self, reserve_path;
};

const u32 *niu_read(struct niu *niu, struct core *core, u32 offset);
bool niu_write(struct niu *niu, struct core *core, u32 offset, u32 value);
void niu_respond(const struct request *request);

/* noc.c */

void noc_reset(void);
void noc_send(const struct request *request);

#endif
