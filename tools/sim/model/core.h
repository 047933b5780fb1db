/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One RISC-V processor of a Tensix.
 *
 * A core runs ahead of the chip's clock while it touches only what is its own,
 * and waits for the clock to catch up before any access that others can see.
 */
#ifndef MODEL_CORE_H
#define MODEL_CORE_H

#include "model.h"

enum { BRISC, TRISC0, TRISC1, TRISC2, NCRISC, CORES };

#define REGISTERS		32
#define PRIVATE_RAM_BYTES	(8 * KIB)
#define LINE_BYTES		16
#define L0_LINES		4
#define DECODED_INSTRUCTIONS	4096
#define FETCH_LINES		128
#define RECENT_STORES		32
#define WATCHES			32

#define CFG0_NO_PREDICTION	BIT(1)
#define CFG0_NO_L0		BIT(3)
#define CFG0_NO_FUSION		BIT(18)

/* An immediate form is the register form with x0 as rs2: the operand is their sum. */
enum op {
	OP_ILLEGAL,
	OP_ADD, OP_SUB, OP_SLL, OP_SRL, OP_SRA, OP_SLT, OP_SLTU, OP_XOR, OP_OR, OP_AND,
	OP_SH1ADD, OP_SH2ADD, OP_SH3ADD, OP_ANDN, OP_ORN, OP_XNOR, OP_MIN, OP_MINU, OP_MAX, OP_MAXU,
	OP_ROL, OP_ROR, OP_CLZ, OP_CTZ, OP_CPOP, OP_SEXT_B, OP_SEXT_H, OP_ZEXT_H, OP_ORC_B, OP_REV8,
	OP_SWAP, OP_MUL, OP_MULH, OP_MULHSU, OP_MULHU, OP_DIV, OP_DIVU, OP_REM, OP_REMU,
	OP_BEQ, OP_BNE, OP_BLT, OP_BGE, OP_BLTU, OP_BGEU, OP_JAL, OP_JALR,
	OP_LB, OP_LH, OP_LW, OP_LBU, OP_LHU, OP_SB, OP_SH, OP_SW,
	OP_AMO, OP_FENCE, OP_CSRRW, OP_CSRRS, OP_CSRRC, OP_PAUSE, OP_PUSH,
};

struct instruction {
	u32 tag;
	u8 op, rd, rs1, rs2;	/* rd is REGISTERS for x0 */
	u32 imm;		/* of an AMO, its operation; of a CSR access, the bits in place */
	u32 predicted;
};

/* All that decides what a core does next, besides what it loads from outside. */
struct core_state {
	u32 x[REGISTERS];
	u64 private_ram_hash;
	u32 pc;
	u32 cfg0;
	struct {
		u32 filled;
		u32 tag[L0_LINES];	/* a line's address plus one, or zero */
		u8 data[L0_LINES][LINE_BYTES];
		u32 unused;
	} l0;
};

struct watch {
	const void *where;
	u32 size;
	u32 seen[LINE_BYTES / sizeof(u32)];
};

struct poll {
	struct core_state start;
	u64 since, lap_since, period;
	u32 jumps, patience, laps;
	bool valid;
	u32 watches;
	struct watch watch[WATCHES];
};

struct core {
	struct event event;
	enum { CORE_RESET, CORE_RUNNING, CORE_POLLING, CORE_BLOCKED, CORE_PARKED } mode;
	struct tile *tile;
	u32 id;
	u64 time;
	u64 mode_since;
	struct core_state state;
	u64 ready[REGISTERS + 1];
	u64 loads_done, stores_done;
	u32 stores, stores_fenced;
	struct {
		u32 address;
		u64 seen;
	} store[RECENT_STORES];
	/* The last NoC command, until the NIU has surely seen it. */
	struct {
		const u32 *issue, *counter;
		u32 count_before;
		u64 seen;
	} command;
	struct track track;
	struct poll poll;
	u32 generation;
	u32 fetched_line[FETCH_LINES];
	u8 private_ram[PRIVATE_RAM_BYTES];
	struct instruction decoded[DECODED_INSTRUCTIONS];
};

/* core.c */

void core_init(struct core *core, struct tile *tile, u32 id);
void core_release(struct core *core, u32 pc);
void core_set_mode(struct core *core, int mode, u64 time);
void core_unblock(struct core *core);
void core_forget_code(struct core *core);
struct origin core_origin(const struct core *core);

#define core_hazard(core, ...) hazard((struct origin[]){ core_origin(core) }, __VA_ARGS__)
/* What silicon leaves undefined parks the core. Evaluates to false. */
#define core_fault(core, ...) \
	(core_hazard(core, __VA_ARGS__), core_set_mode(core, CORE_PARKED, (core)->time), false)

/* decode.c */

struct instruction decode(u32 word, u32 pc);

/* memory.c: each returns false if the access has not happened and the core must stop for now. */

bool memory_load(struct core *core, u32 address, u32 size, u32 *value, u64 *ready);
bool memory_store(struct core *core, u32 address, u32 size, u32 value);
bool memory_push(struct core *core, u32 instruction);
void memory_fence(struct core *core);
bool memory_store_unseen(const struct core *core, u32 address, u32 size);

/* poll.c */

const void *poll_read(struct core *core, const void *where, u32 size);
void poll_jumped_back(struct core *core);
bool poll_is_disturbed(const struct core *core);
void poll_wake(struct core *core);

/* The core has changed something outside itself, so it is not polling. */
static inline void poll_restart(struct core *core)
{
	core->poll.valid = false;
	core->poll.patience = 1;
}

#endif
