// SPDX-License-Identifier: GPL-2.0-only
/* Sparse DRAM, in which neither untouched nor zeroed memory takes any of the host's. */
#include "noc.h"

#define CHUNK_BYTES	(64 * KIB)
#define GRAIN_BYTES	(CHUNK_BYTES / 64)
#define BANK_CHUNKS	(DRAM_BANK_BYTES / CHUNK_BYTES)

/* Without @data, a grain reads as zero if its bit is set and as at power-on if not. */
struct chunk {
	u8 *data;
	u64 zeroed;
};

static struct chunk *chunks;

void dram_reset(void)
{
	for (u32 i = 0; chunks && i < DRAM_BANKS * BANK_CHUNKS; i++)
		free(chunks[i].data);
	free(chunks);
	chunks = must_have(calloc(DRAM_BANKS * BANK_CHUNKS, sizeof(*chunks)));
}

static bool all_zero(const u8 *data, u32 size)
{
	return !data[size - 1] && !memcmp(data, data + 1, size - 1);
}

static void chunk_read(const struct chunk *chunk, u32 offset, u8 *data, u32 size)
{
	if (chunk->data) {
		memcpy(data, chunk->data + offset, size);
		return;
	}
	for (u32 part; size; offset += part, data += part, size -= part) {
		part = MIN(size, GRAIN_BYTES - offset % GRAIN_BYTES);
		memset(data, chunk->zeroed >> offset / GRAIN_BYTES & 1 ? 0 : POWER_ON_BYTE, part);
	}
}

static void chunk_write(struct chunk *chunk, u32 offset, const u8 *data, u32 size)
{
	u32 first = offset / GRAIN_BYTES, last = (offset + size - 1) / GRAIN_BYTES;
	u64 grains = (~0ULL << first) & (~0ULL >> (63 - last));
	bool zero = all_zero(data, size);

	if (!chunk->data) {
		u8 *filled;

		if (zero && !((offset | size) % GRAIN_BYTES))
			chunk->zeroed |= grains;
		if (zero && (chunk->zeroed & grains) == grains)
			return;
		filled = must_have(malloc(CHUNK_BYTES));
		chunk_read(chunk, 0, filled, CHUNK_BYTES);
		chunk->data = filled;
	}
	memcpy(chunk->data + offset, data, size);
	if (zero && all_zero(chunk->data, CHUNK_BYTES)) {
		free(chunk->data);
		*chunk = (struct chunk){ .zeroed = ~0ULL };
	}
}

static struct chunk *chunk_at(u32 bank, u64 address)
{
	return &chunks[bank * BANK_CHUNKS + address / CHUNK_BYTES];
}

void dram_read(u32 bank, u64 address, void *data, u32 size)
{
	for (u32 part; size; address += part, data += part, size -= part) {
		part = MIN(size, CHUNK_BYTES - address % CHUNK_BYTES);
		chunk_read(chunk_at(bank, address), address % CHUNK_BYTES, data, part);
	}
}

void dram_write(u32 bank, u64 address, const void *data, u32 size)
{
	for (u32 part; size; address += part, data += part, size -= part) {
		part = MIN(size, CHUNK_BYTES - address % CHUNK_BYTES);
		chunk_write(chunk_at(bank, address), address % CHUNK_BYTES, data, part);
	}
}
