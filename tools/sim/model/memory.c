// SPDX-License-Identifier: GPL-2.0-only
/* A core's loads and stores: private RAM, the incoherent L0 cache, the store queue, registers. */
#include "tile.h"
#include "timing.h"

#define PRIVATE_RAM		0xFFB00000
#define TRISC_RAM_BYTES		(4 * KIB)
#define HASH_MULTIPLIER		0x9E3779B97F4A7C15ULL

static u8 *private_ram(struct core *core, u32 address)
{
	u32 bytes = core->id == BRISC || core->id == NCRISC ? PRIVATE_RAM_BYTES : TRISC_RAM_BYTES;

	return address - PRIVATE_RAM < bytes ? &core->private_ram[address - PRIVATE_RAM] : NULL;
}

static u32 get(const void *where, u32 size)
{
	return size == 4 ? *(const u32 *)where :
	       size == 2 ? *(const u16 *)where : *(const u8 *)where;
}

static void put(void *where, u32 size, u32 value)
{
	if (size == 4)
		*(u32 *)where = value;
	else if (size == 2)
		*(u16 *)where = value;
	else
		*(u8 *)where = value;
}

static bool is_aligned(struct core *core, u32 address, u32 size)
{
	if (address & (size - 1) ||
	    (size != sizeof(u32) && address >= L1_BYTES && !private_ram(core, address)))
		return core_fault(core, "misaligned or partial access of %u bytes at %#x", size,
				  address);
	return true;
}

static int l0_find(const struct core *core, u32 line)
{
	for (int way = 0; way < L0_LINES; way++)
		if (core->state.l0.tag[way] == line + 1)
			return way;
	return -1;
}

/*
 * L1 serves a core in order, so a load proves that the stores which left the
 * queue before it have landed: those up to one it overlaps, or up to a fence.
 */
static void order_load(struct core *core, u32 address)
{
	bool landed = false;

	for (u32 age = 0; age < RECENT_STORES; age++) {
		u32 number = core->stores - age;
		typeof(*core->store) *store = &core->store[number % RECENT_STORES];

		if (store->seen <= core->time)
			break;
		if (!landed && store->address == address) {
			core->time = later(core->time, core->stores_done);
			landed = true;
		}
		landed |= number == core->stores_fenced;
		if (landed)
			store->seen = MIN(store->seen, core->time + CLOCKS_LOAD_L1);
	}
}

bool memory_store_unseen(const struct core *core, u32 address, u32 size)
{
	for (u32 i = 0; i < RECENT_STORES; i++)
		if (core->store[i].seen > now && core->store[i].address < address + size &&
		    core->store[i].address + sizeof(u32) > address)
			return true;
	return false;
}

static bool load_l1(struct core *core, u32 address, u32 size, u32 *value, u64 *ready)
{
	typeof(core->state.l0) *l0 = &core->state.l0;
	u32 offset = address % LINE_BYTES, line = address - offset;
	int way = l0_find(core, line);
	const u8 *data;

	if (way >= 0) {
		*value = get(l0->data[way] + offset, size);
		*ready = core->time + CLOCKS_LOAD_NEAR;
		return true;
	}
	if (core->time > now)
		return false;
	data = poll_read(core, core->tile->l1 + line, LINE_BYTES);
	if (!(core->state.cfg0 & CFG0_NO_L0)) {
		l0->tag[l0->filled] = line + 1;
		memcpy(l0->data[l0->filled], data, LINE_BYTES);
		l0->filled = (l0->filled + 1) % L0_LINES;
	}
	order_load(core, address - address % sizeof(u32));
	*value = get(data + offset, size);
	*ready = core->time + CLOCKS_LOAD_L1;
	return true;
}

static bool load_register(struct core *core, u32 address, u32 *value, u64 *ready)
{
	bool coproc = address >= COPROC_REGISTERS;
	const u32 *reg;

	if (core->time > now)
		return false;
	reg = coproc ? coproc_read(core, address) : tile_read_register(core->tile, core, address);
	if (core->mode == CORE_BLOCKED)
		return false;
	if (!reg)
		return core_fault(core, "load from unknown register %#x", address);
	*value = *(const u32 *)poll_read(core, reg, sizeof(*reg));
	*ready = core->time + (coproc ? CLOCKS_LOAD_SYNC : CLOCKS_LOAD_REGISTER);
	return true;
}

bool memory_load(struct core *core, u32 address, u32 size, u32 *value, u64 *ready)
{
	const u8 *own = private_ram(core, address);

	if (!is_aligned(core, address, size))
		return false;
	if (own) {
		*value = get(own, size);
		*ready = core->time + CLOCKS_LOAD_NEAR;
	} else if (address < L1_BYTES ? !load_l1(core, address, size, value, ready) :
					!load_register(core, address, value, ready)) {
		return false;
	}
	core->loads_done = later(core->loads_done, *ready);
	return true;
}

/* A sum that returns to its old value when the RAM does, as it may in a loop with calls. */
static void store_private(struct core *core, u8 *own, u32 address, u32 size, u32 value)
{
	u64 weight = address * HASH_MULTIPLIER;

	weight = (weight ^ weight >> 32) * HASH_MULTIPLIER | 1;
	core->state.private_ram_hash -= weight * get(own, size);
	put(own, size, value);
	core->state.private_ram_hash += weight * get(own, size);
}

/* Neighbouring stores to one line merge; any other takes a turn of its own. */
static void queue_store(struct core *core, u32 word)
{
	typeof(*core->store) *store = &core->store[core->stores % RECENT_STORES];
	bool merges = core->stores_done > core->time && (store->address ^ word) < LINE_BYTES &&
		      word - store->address + sizeof(u32) <= 2 * sizeof(u32);

	if (!merges)
		core->stores_done = later(core->stores_done, core->time) + CLOCKS_STORE_L1;
	if (core->stores_done > core->time + CLOCKS_STORE_QUEUE)
		core->time = core->stores_done - CLOCKS_STORE_QUEUE;
	store = &core->store[++core->stores % RECENT_STORES];
	store->address = word;
	store->seen = core->time + CLOCKS_STORE_UNSEEN;
}

/* Storing what is already there is no change, so a loop that does it can still sleep. */
static void store_l1(struct core *core, u32 address, u32 size, u32 value)
{
	u32 offset = address % LINE_BYTES, line = address - offset;
	const u8 *old = poll_read(core, core->tile->l1 + line, LINE_BYTES);
	int way = l0_find(core, line);

	if (way >= 0)
		core->state.l0.tag[way] = 0;
	if (get(old + offset, size) != get(&value, size)) {
		put(core->tile->l1 + address, size, value);
		poll_restart(core);
		tile_changed(core->tile);
	}
	queue_store(core, address - address % sizeof(u32));
}

static bool store_register(struct core *core, u32 address, u32 value)
{
	poll_restart(core);
	if (address >= COPROC_REGISTERS || within(address, sizeof(value), MOP_WORDS_BASE, KIB) ?
	    !coproc_write(core, address, value) : !tile_write_register(core, address, value))
		return core_fault(core, "store to unknown register %#x", address);
	return core->mode == CORE_RUNNING;
}

bool memory_store(struct core *core, u32 address, u32 size, u32 value)
{
	u8 *own = private_ram(core, address);

	if (!is_aligned(core, address, size))
		return false;
	if (own)
		store_private(core, own, address, size, value);
	else if (core->time > now)
		return false;
	else if (address < L1_BYTES)
		store_l1(core, address, size, value);
	else
		return store_register(core, address, value);
	return true;
}

bool memory_push(struct core *core, u32 instruction)
{
	if (core->time > now)
		return false;
	poll_restart(core);
	coproc_push_inline(core, instruction);
	return core->mode == CORE_RUNNING;
}

void memory_fence(struct core *core)
{
	core->time = later(core->time, later(core->loads_done, core->stores_done));
	core->stores_fenced = core->stores;
	memset(&core->state.l0, 0, sizeof(core->state.l0));
}
