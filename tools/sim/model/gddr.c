// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time that a DRAM bank takes. Reads and writes from both NoCs share its bus, in order.
 *
 * Its rows lie in turn in arrays that are refreshed one at a time. The controller hides that in an
 * array's idle time, so it costs only those who keep coming back to a few arrays.
 */
#include "timing.h"
#include "transfer.h"

#define TICKS(clocks)	((clocks) * TICKS_PER_CLOCK)
#define TICKS_PER_FLIT	(TICKS(FLIT_BYTES) * AICLK_BUSY_MHZ * 100 / \
			 (DRAM_MB_PER_SECOND * DRAM_EFFICIENCY_PERCENT))

/* Times are in ticks. */
static struct bank {
	u64 free;
	u64 last_stall;		/* the end of the last refresh that was not hidden */
	bool writing;
	struct array {
		u64 used, refreshed;
	} array[DRAM_ARRAYS];
} banks[DRAM_BANKS];

void gddr_reset(void)
{
	memset(banks, 0, sizeof(banks));
}

static void refresh_if_due(struct bank *bank, struct array *array)
{
	u64 idle = bank->free - array->used, needed = TICKS(CLOCKS_REFRESH);

	if (idle >= needed * (1 + (bank->last_stall > array->used))) {
		array->refreshed = bank->free;
	} else if (bank->free - array->refreshed >= TICKS(CLOCKS_REFRESH_INTERVAL)) {
		bank->free = later(bank->free, later(array->used, bank->last_stall) + needed);
		bank->last_stall = bank->free;
		array->refreshed = bank->free;
	}
}

static struct period use_bus(struct bank *bank, u64 address, u32 bytes, bool write)
{
	struct period period = {};

	if (bank->writing != write)
		bank->free += TICKS(CLOCKS_DRAM_TURN);
	bank->writing = write;
	bank->free = later(bank->free, TICKS(now));
	for (u32 part; bytes; address += part, bytes -= part) {
		struct array *array = &bank->array[address / DRAM_ROW_BYTES % DRAM_ARRAYS];

		part = MIN(bytes, DRAM_ROW_BYTES - address % DRAM_ROW_BYTES);
		refresh_if_due(bank, array);
		period.first = period.first ?: bank->free / TICKS_PER_CLOCK;
		bank->free += howmany(part, FLIT_BYTES) * TICKS_PER_FLIT;
		array->used = bank->free;
	}
	period.last = bank->free / TICKS_PER_CLOCK;
	return period;
}

struct period gddr_read(u32 bank, u64 address, u32 bytes)
{
	struct period bus = use_bus(&banks[bank], address, bytes, false);

	return (struct period){ bus.first + CLOCKS_DRAM_READ, bus.last + CLOCKS_DRAM_READ };
}

/* Returns when the controller's buffer has room for the bytes. */
u64 gddr_write(u32 bank, u64 address, u32 bytes)
{
	struct period bus = use_bus(&banks[bank], address - address % FLIT_BYTES, bytes, true);

	return later(bus.last, now + CLOCKS_DRAM_WRITE_BUFFER) - CLOCKS_DRAM_WRITE_BUFFER;
}
