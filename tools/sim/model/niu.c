// SPDX-License-Identifier: GPL-2.0-only
/* A Tensix's interface to one NoC: command slots, the rules for a command, and counters. */
#include <inttypes.h>

#include "tile.h"
#include "timing.h"

#define SLOT_STRIDE		0x800
#define NIU_CLEAR_IDS		0x060
#define NIU_OWN_COORD		0x148
#define NIU_ATOMIC_RESPONSES	0x200
#define NIU_WRITE_ACKS		0x204
#define NIU_READ_RESPONSES	0x208
#define NIU_OUTSTANDING		0x240

/* The words of a slot. Each end of a command has the first three. */
enum {
	LOW, HIGH, WHERE,
	TARGET = 0, RETURN = 3, TAG = 6, CONTROL = 7, LENGTH = 8, OPERAND = 10, ISSUE = 16,
};

#define SLOT_WRITABLE		(MASK(LENGTH, TARGET) | BIT(OPERAND) | BIT(ISSUE))
#define TAG_ID			MASK(13, 10)
#define WHERE_END		MASK(11, 0)
#define WHERE_START		MASK(23, 12)
#define WHERE_SPENT		(~0U)
#define CONTROL_KIND		MASK(1, 0)
#define CONTROL_INLINE		BIT(3)
#define CONTROL_ACKNOWLEDGE	BIT(4)
#define CONTROL_MULTICAST	BIT(5)
#define CONTROL_LINKED		BIT(6)
#define CONTROL_STATIC_VC	BIT(7)
#define CONTROL_RESERVE_PATH	BIT(8)
#define CONTROL_VC_BUDDY	BIT(13)
#define CONTROL_VC_CLASS	MASK(15, 14)
#define CONTROL_INCLUDE_SELF	BIT(17)
#define CONTROL_KNOWN		(CONTROL_KIND | CONTROL_ACKNOWLEDGE | CONTROL_MULTICAST | \
				 CONTROL_STATIC_VC | CONTROL_RESERVE_PATH | CONTROL_VC_BUDDY | \
				 CONTROL_VC_CLASS | CONTROL_INCLUDE_SELF)
#define VC_CLASS_MULTICAST	2
#define ATOMIC_ADD		0x107C

#define L1_ALIGN		16
#define FAR_READ_ALIGN		64
#define SAFE_DRAM_READ_BYTES	(2 * KIB)
#define DATA_BYTES		KIB

static bool decode_control(struct request *r, const u32 *slot)
{
	u32 control = slot[CONTROL], class = field(control, CONTROL_VC_CLASS);

	r->kind = field(control, CONTROL_KIND);
	r->acknowledged = r->kind == TRANSFER_READ || control & CONTROL_ACKNOWLEDGE;
	r->multicast = control & CONTROL_MULTICAST;
	r->include_self = control & CONTROL_INCLUDE_SELF;
	r->reserve_path = r->multicast && control & CONTROL_RESERVE_PATH;
	r->any_buddy = !(control & CONTROL_STATIC_VC);
	r->channel = r->any_buddy ? 0 : field(control, CONTROL_VC_CLASS | CONTROL_VC_BUDDY);
	r->id = field(slot[TAG], TAG_ID);
	if (control & (CONTROL_INLINE | CONTROL_LINKED))
		return noc_hazard(&r->origin, "inline or linked NoC command %#x", control);
	if (control & ~CONTROL_KNOWN || r->kind > TRANSFER_WRITE || slot[TAG] & ~TAG_ID ||
	    (r->multicast && r->kind != TRANSFER_WRITE))
		return noc_hazard(&r->origin, "unknown NoC command %#x with tag %#x", control,
				  slot[TAG]);
	if (control & CONTROL_STATIC_VC &&
	    (r->multicast ? class != VC_CLASS_MULTICAST : class >= VC_CLASS_MULTICAST))
		return noc_hazard(&r->origin, "NoC command %#x names the wrong class of channel",
				  control);
	return true;
}

static bool decode_ends(struct request *r, const u32 *slot)
{
	const u32 *local = slot + (r->kind == TRANSFER_WRITE ? TARGET : RETURN);
	const u32 *remote = slot + (r->kind == TRANSFER_WRITE ? RETURN : TARGET);
	u32 end = field(remote[WHERE], WHERE_END);
	struct node corners[2];

	r->size = r->kind == TRANSFER_ATOMIC ? sizeof(u32) : slot[LENGTH];
	r->local_address = local[LOW];
	r->remote_address = (u64)remote[HIGH] << 32 | remote[LOW];
	if (local[WHERE] == WHERE_SPENT || remote[WHERE] == WHERE_SPENT)
		return noc_hazard(&r->origin, "a coordinate is not rewritten for this command");
	if (local[WHERE] != r->niu->tile->coord)
		return noc_hazard(&r->origin, "the local end of a NoC command is another tile");
	if (!r->size || r->size > NOC_MAX_BYTES)
		return noc_hazard(&r->origin, "a NoC transfer of %u bytes", r->size);
	if (local[HIGH] || !within(local[LOW], r->size, 0, L1_BYTES))
		return noc_hazard(&r->origin, "the local end of a NoC command lies outside L1");
	if (!r->multicast) {
		if (remote[WHERE] != end)
			return noc_hazard(&r->origin, "a unicast command names a rectangle");
		return node_reach(&r->origin, r->niu->noc, end, &r->remote);
	}
	if (!node_reach_rectangle(&r->origin, r->niu->noc, field(remote[WHERE], WHERE_START), end,
				  corners))
		return false;
	r->remote = corners[0];
	r->last = corners[1].place;
	return true;
}

static bool check_atomic(struct request *r, const u32 *slot)
{
	r->addend = slot[OPERAND];
	if (slot[LENGTH] != ATOMIC_ADD)
		return noc_hazard(&r->origin, "unknown atomic opcode %#x", slot[LENGTH]);
	if (!r->remote.tile || r->remote_address >= L1_BYTES)
		return noc_hazard(&r->origin, "the target of an atomic is not L1");
	if (r->remote_address % L1_ALIGN || r->local_address % sizeof(u32))
		return noc_hazard(&r->origin, "misaligned atomic");
	return true;
}

static bool check_copy(const struct request *r)
{
	bool far_read = r->kind == TRANSFER_READ && !r->remote.tile;
	u32 align = far_read ? FAR_READ_ALIGN : L1_ALIGN;

	if ((r->remote_address ^ r->local_address) % align)
		return noc_hazard(&r->origin,
				  "misaligned NoC transfer: %#x and %#" PRIx64 " differ modulo %u",
				  r->local_address, r->remote_address, align);
	if (far_read && r->remote.kind == NODE_DRAM && r->size > SAFE_DRAM_READ_BYTES &&
	    r->niu->dram_writes)
		return noc_hazard(&r->origin, "a DRAM read of %u bytes amid DRAM writes", r->size);
	return node_holds(&r->origin, &r->remote, r->remote_address, r->size);
}

static bool is_acknowledged_dram_write(const struct request *r)
{
	return r->kind == TRANSFER_WRITE && r->acknowledged && r->remote.kind == NODE_DRAM;
}

static void issue(struct niu *niu, struct core *core, u32 *slot)
{
	struct request r = { .origin = core_origin(core), .niu = niu, .busy = &slot[ISSUE] };

	/* On a wedged NoC the command is never taken. */
	slot[ISSUE] = 1;
	if (chip.wedged || !decode_control(&r, slot) || !decode_ends(&r, slot) ||
	    !(r.kind == TRANSFER_ATOMIC ? check_atomic(&r, slot) : check_copy(&r)))
		return;
	if (r.kind == TRANSFER_WRITE && memory_store_unseen(core, r.local_address, r.size))
		hazard(&r.origin, "the NIU may overtake a store to its source at %#x; load it back",
		       r.local_address);

	slot[TARGET + WHERE] = WHERE_SPENT;
	slot[RETURN + WHERE] = WHERE_SPENT;
	if (r.acknowledged) {
		core->command.count_before = niu->outstanding[r.id];
		niu->outstanding[r.id] = (u8)(niu->outstanding[r.id] + 1);
		core->command.counter = &niu->outstanding[r.id];
		core->command.issue = r.busy;
		core->command.seen = now + CLOCKS_COMMAND_UNSEEN;
	}
	niu->dram_writes += is_acknowledged_dram_write(&r);
	niu->tile->moved_data |= r.size >= DATA_BYTES;
	noc_send(&r);
}

void niu_respond(const struct request *r)
{
	struct niu *niu = r->niu;

	niu->responses[r->kind]++;
	niu->outstanding[r->id] = (u8)(niu->outstanding[r->id] - 1);
	niu->dram_writes -= is_acknowledged_dram_write(r);
	tile_changed(niu->tile);
}

/* Returns the slot that holds the register, and which word of it that is. */
static u32 *find_slot(struct niu *niu, u32 offset, u32 *word)
{
	*word = offset % SLOT_STRIDE / sizeof(u32);
	if (offset / SLOT_STRIDE >= NIU_SLOTS || *word > ISSUE || !(SLOT_WRITABLE & BIT(*word)))
		return NULL;
	return niu->slot[offset / SLOT_STRIDE];
}

static const u32 *find_register(struct niu *niu, u32 offset)
{
	u32 word, *slot = find_slot(niu, offset, &word);

	if (slot)
		return &slot[word];
	switch (offset) {
	case NIU_OWN_COORD:
		return &niu->tile->coord;
	case NIU_ATOMIC_RESPONSES:
		return &niu->responses[TRANSFER_ATOMIC];
	case NIU_WRITE_ACKS:
		return &niu->responses[TRANSFER_WRITE];
	case NIU_READ_RESPONSES:
		return &niu->responses[TRANSFER_READ];
	}
	if (within(offset, sizeof(u32), NIU_OUTSTANDING, sizeof(niu->outstanding)))
		return &niu->outstanding[(offset - NIU_OUTSTANDING) / sizeof(u32)];
	return NULL;
}

/* @core is NULL for a read over the NoC. Returns NULL for an unknown register. */
const u32 *niu_read(struct niu *niu, struct core *core, u32 offset)
{
	const u32 *reg = find_register(niu, offset);

	if (!core || now >= core->command.seen)
		return reg;
	if (reg == core->command.issue)
		core->command.seen = 0;
	if (reg != core->command.counter)
		return reg;
	/* The load overtakes the store that issued the command. */
	poll_restart(core);
	return &core->command.count_before;
}

bool niu_write(struct niu *niu, struct core *core, u32 offset, u32 value)
{
	u32 word, *slot = find_slot(niu, offset, &word);

	if (offset == NIU_CLEAR_IDS) {
		for (u32 id = 0; id < NIU_IDS; id++)
			if (value & BIT(id))
				niu->outstanding[id] = 0;
	} else if (!slot) {
		return false;
	} else if (slot[ISSUE]) {
		if (!chip.wedged)
			core_hazard(core, "a write to an NIU slot that is still busy");
	} else if (word != ISSUE) {
		slot[word] = value;
		return true;
	} else if (value & 1) {
		issue(niu, core, slot);
	}
	tile_changed(niu->tile);
	return true;
}
