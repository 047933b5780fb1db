// SPDX-License-Identifier: GPL-2.0-only
/* Bump arenas over L1 and DRAM: arithmetic on storage that the caller owns. */
#include <foundry_tt/l1.h>

#include "arena.h"

#define BLACKHOLE_BANKS		8
/* A bank decodes 4 GiB, but no known software uses the last 16 MiB. */
#define BLACKHOLE_BANK_BYTES	0xff000000ULL

#define SEAL_MULTIPLIER		0x9e3779b97f4a7c15ULL

const struct ftt_arch ftt_blackhole = {
	.name = "Blackhole",
	.banks = BLACKHOLE_BANKS,
	.bank_bytes = BLACKHOLE_BANK_BYTES,
};

/**
 * ftt_banks_init() - Accept the bank count that telemetry reports.
 * @banks: Written on success.
 * @arch: The chip's generation.
 * @live: The count.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_banks_init(struct ftt_banks *banks, const struct ftt_arch *arch, u32 live,
		   struct ftt_reason *why)
{
	if (arch->banks > FTT_MAX_BANKS)
		return ftt_refuse(why, -EINVAL,
				  "the table for %s has %u DRAM banks; the driver's capacity is %u",
				  arch->name, arch->banks, FTT_MAX_BANKS);
	if (live > FTT_MAX_BANKS)
		return ftt_refuse(why, -EINVAL,
				  "telemetry reports %u DRAM banks; the driver's capacity is %u",
				  live, FTT_MAX_BANKS);
	if (live > arch->banks)
		return ftt_refuse(why, -EINVAL, "telemetry reports %u DRAM banks; %s has only %u",
				  live, arch->name, arch->banks);
	if (!live)
		return ftt_refuse(why, -EINVAL, "telemetry reports no DRAM bank");

	*banks = (struct ftt_banks){ .count = live, .bytes = arch->bank_bytes };
	return 0;
}

/**
 * ftt_banks_check() - Check that a bank exists on this card.
 * @banks: The card's.
 * @bank: An index.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_banks_check(const struct ftt_banks *banks, u32 bank, struct ftt_reason *why)
{
	if (!banks->count)
		return ftt_refuse(why, -EINVAL, "the bank count has not been read from telemetry");
	if (bank >= banks->count)
		return ftt_refuse(why, -EINVAL, "there is no bank %u; this card has banks 0 to %u",
				  bank, banks->count - 1);
	return 0;
}

static u64 granule(enum ftt_space space)
{
	return space == FTT_SPACE_L1 ? FTT_L1_ALIGN : FTT_DRAM_ALIGN;
}

static int init(struct ftt_arena *arena, struct ftt_arena want, u64 top, struct ftt_reason *why)
{
	if (want.ceiling > top)
		return ftt_refuse(why, -EINVAL, "ceiling %#llx is above the memory's top, %#llx",
				  want.ceiling, top);
	/* The first test keeps the second from wrapping. */
	if (want.floor >= want.ceiling || ALIGN(want.floor, granule(want.space)) >= want.ceiling)
		return ftt_refuse(why, -EINVAL, "floor %#llx leaves nothing below ceiling %#llx",
				  want.floor, want.ceiling);

	want.floor = ALIGN(want.floor, granule(want.space));
	ftt_arena_reset(&want);
	*arena = want;
	return 0;
}

/**
 * ftt_arena_init_l1() - Make an empty arena over the same addresses of every core.
 * @arena: Written on success.
 * @bank: Zero.
 * @floor: The lowest address, rounded up to 16, and above every loaded image.
 * @ceiling: One past the highest.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_arena_init_l1(struct ftt_arena *arena, u32 bank, u64 floor, u64 ceiling,
		      struct ftt_reason *why)
{
	struct ftt_arena want = { .space = FTT_SPACE_L1, .floor = floor, .ceiling = ceiling };

	if (bank)
		return ftt_refuse(why, -EINVAL, "L1 has only bank 0, not bank %u", bank);
	if (floor < FTT_L1_STAGING)
		return ftt_refuse(why, -EINVAL, "floor %#llx is in the firmware, which ends at %#x",
				  floor, FTT_L1_STAGING);
	return init(arena, want, FTT_L1_BYTES, why);
}

/**
 * ftt_arena_init_dram() - Make an empty arena over part or all of a bank.
 * @arena: Written on success.
 * @banks: The card's.
 * @bank: Which one.
 * @floor: The lowest address, rounded up to 64.
 * @ceiling: One past the highest.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_arena_init_dram(struct ftt_arena *arena, const struct ftt_banks *banks, u32 bank,
			u64 floor, u64 ceiling, struct ftt_reason *why)
{
	struct ftt_arena want = {
		.space = FTT_SPACE_DRAM, .bank = bank, .floor = floor, .ceiling = ceiling,
	};

	return ftt_banks_check(banks, bank, why) ?: init(arena, want, banks->bytes, why);
}

static u32 seal(const struct ftt_block *block)
{
	const u64 words[] = { block->address, block->bytes, block->reserved_bytes,
			      block->previous, block->index };
	u64 sum = SEAL_MULTIPLIER;

	for (u32 i = 0; i < ARRAY_SIZE(words); i++)
		sum = (sum ^ sum >> 32 ^ words[i]) * SEAL_MULTIPLIER;
	return sum >> 32;
}

/**
 * ftt_arena_alloc() - Take a block from the cursor.
 * @arena: Unchanged on failure.
 * @bytes: More than zero.
 * @alignment: Zero, or a power of two that the card address is to be a multiple of.
 * @block: Written on success.
 * @why: The reason for a refusal, with the shortfall if there is no room.
 *
 * Return: Zero, -EINVAL or -ENOMEM.
 */
int ftt_arena_alloc(struct ftt_arena *arena, u64 bytes, u64 alignment, struct ftt_block *block,
		    struct ftt_reason *why)
{
	u64 unit = granule(arena->space), address, reserved, end;

	if (!bytes)
		return ftt_refuse(why, -EINVAL, "the size is zero");
	if (alignment & (alignment - 1))
		return ftt_refuse(why, -EINVAL, "alignment %llu is not a power of two", alignment);

	/* Addresses are far below 2^63, the largest alignment, so this one cannot wrap. */
	address = ALIGN(arena->cursor, max(alignment, unit));
	reserved = ALIGN(bytes, unit);
	if (reserved < bytes || check_add_overflow(address, reserved, &end))
		return ftt_refuse(why, -EINVAL, "size %llu wraps around", bytes);
	if (end > arena->ceiling)
		return ftt_refuse(why, -ENOMEM,
				  "asked for %llu bytes, but the arena has %llu free: %llu short",
				  bytes, ftt_arena_free_bytes(arena), end - arena->ceiling);

	*block = (struct ftt_block){
		.space = arena->space,
		.bank = arena->bank,
		.address = address,
		.bytes = bytes,
		.reserved_bytes = reserved,
		.previous = arena->cursor,
		.index = arena->live,
	};
	block->seal = seal(block);
	arena->cursor = end;
	arena->live++;
	return 0;
}

static int refuse_empty(struct ftt_reason *why)
{
	return ftt_refuse(why, -EINVAL, "the arena is empty: expected a live block");
}

/**
 * ftt_arena_check_latest() - Check that a client has named the latest live block.
 * @arena: The arena.
 * @latest: The top of the caller's stack of records; not read if the arena is empty.
 * @offset: The client's offset from the floor.
 * @bytes: The size that it says it asked for.
 * @why: The reason for a refusal.
 *
 * Return: Zero, after which ftt_arena_free() takes @latest, or -EINVAL.
 */
int ftt_arena_check_latest(const struct ftt_arena *arena, const struct ftt_block *latest,
			   u64 offset, u64 bytes, struct ftt_reason *why)
{
	u64 expected;

	if (!arena->live)
		return refuse_empty(why);
	expected = latest->address - arena->floor;
	if (offset != expected)
		return ftt_refuse(why, -EINVAL,
				  "freed out of order: expected the block at offset %llu, not %llu",
				  expected, offset);
	if (bytes != latest->bytes)
		return ftt_refuse(why, -EINVAL,
				  "no such block: expected %llu bytes at offset %llu, not %llu",
				  latest->bytes, offset, bytes);
	return 0;
}

/**
 * ftt_arena_free() - Give back the latest live block, and any gap that aligned it.
 * @arena: Unchanged on failure.
 * @block: As ftt_arena_alloc() wrote it.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_arena_free(struct ftt_arena *arena, const struct ftt_block *block, struct ftt_reason *why)
{
	u64 end = block->address + block->reserved_bytes;

	if (!arena->live)
		return refuse_empty(why);
	if (block->space != arena->space || block->bank != arena->bank)
		return ftt_refuse(why, -EINVAL, "a foreign block: expected one in %s bank %u",
				  arena->space == FTT_SPACE_L1 ? "L1" : "DRAM", arena->bank);
	if (block->seal != seal(block) || block->previous < arena->floor)
		return ftt_refuse(why, -EINVAL, "a forged block: expected one from this arena");
	if (block->index != arena->live - 1 || end != arena->cursor)
		return ftt_refuse(why, -EINVAL,
				  "%s: expected the block that ends at %#llx, not at %#llx",
				  block->index < arena->live ? "freed out of order" : "freed twice",
				  arena->cursor, end);

	arena->cursor = block->previous;
	arena->live--;
	return 0;
}
