/* SPDX-License-Identifier: GPL-2.0-only */
/* Bump arenas over L1 and DRAM, and the geometry that bounds them. */
#ifndef FTT_ARENA_H
#define FTT_ARENA_H

#include <foundry_tt/kernel_abi.h>

#include "reason.h"

#define FTT_L1_ALIGN		16
#define FTT_DRAM_ALIGN		64

/**
 * struct ftt_arch - The DRAM of a chip generation.
 * @name: For messages.
 * @banks: How many it has with none fused off.
 * @bank_bytes: How much of each can be allocated.
 */
struct ftt_arch {
	const char *name;
	u32 banks;
	u64 bank_bytes;
};

extern const struct ftt_arch ftt_blackhole;

/**
 * struct ftt_banks - The DRAM of one card. All zeros until telemetry has been read.
 * @count: Enabled banks.
 * @bytes: In each.
 */
struct ftt_banks {
	u32 count;
	u64 bytes;
};

enum ftt_space {
	FTT_SPACE_L1,
	FTT_SPACE_DRAM,
};

/**
 * struct ftt_arena - A cursor that moves between two addresses.
 * @space: Which memory.
 * @bank: Which bank; zero in L1.
 * @floor: The lowest address.
 * @ceiling: One past the highest.
 * @cursor: One past the latest live block.
 * @live: How many blocks are live.
 */
struct ftt_arena {
	enum ftt_space space;
	u32 bank;
	u64 floor;
	u64 ceiling;
	u64 cursor;
	u32 live;
};

/**
 * struct ftt_block - An allocation. Its owner keeps it, to free it with.
 * @space: Which memory.
 * @bank: Which bank.
 * @address: On the card.
 * @bytes: What was asked for.
 * @reserved_bytes: The same after rounding.
 * @previous: Where the cursor stood, which extra alignment may have left behind.
 * @index: How many blocks were live before it.
 * @seal: A checksum of the rest, which shows a record that was altered or made up.
 */
struct ftt_block {
	enum ftt_space space;
	u32 bank;
	u64 address;
	u64 bytes;
	u64 reserved_bytes;
	u64 previous;
	u32 index;
	u32 seal;
};

int ftt_banks_init(struct ftt_banks *banks, const struct ftt_arch *arch, u32 live,
		   struct ftt_reason *why);
int ftt_banks_check(const struct ftt_banks *banks, u32 bank, struct ftt_reason *why);

int ftt_arena_init_l1(struct ftt_arena *arena, u32 bank, u64 floor, u64 ceiling,
		      struct ftt_reason *why);
int ftt_arena_init_dram(struct ftt_arena *arena, const struct ftt_banks *banks, u32 bank,
			u64 floor, u64 ceiling, struct ftt_reason *why);
int ftt_arena_alloc(struct ftt_arena *arena, u64 bytes, u64 alignment, struct ftt_block *block,
		    struct ftt_reason *why);
int ftt_arena_check_latest(const struct ftt_arena *arena, const struct ftt_block *latest,
			   u64 offset, u64 bytes, struct ftt_reason *why);
int ftt_arena_free(struct ftt_arena *arena, const struct ftt_block *block, struct ftt_reason *why);

static inline void ftt_arena_reset(struct ftt_arena *arena)
{
	arena->cursor = arena->floor;
	arena->live = 0;
}

static inline u64 ftt_arena_free_bytes(const struct ftt_arena *arena)
{
	return arena->ceiling - arena->cursor;
}

static inline u64 ftt_arena_used_bytes(const struct ftt_arena *arena)
{
	return arena->cursor - arena->floor;
}

#endif
