// SPDX-License-Identifier: GPL-2.0-only
/* The ARC's telemetry and message queue. Every pointer and index that it gives is checked. */
#include <linux/bitfield.h>
#include <linux/sizes.h>

#include "hw/arc.h"
#include "hw/noc.h"

#define BOOT_STATUS		0x80030408
#define BOOT_STATUS_MASK	GENMASK(2, 0)
#define BOOT_STATUS_READY	5
#define QUEUE_INFO		0x8003042c
#define TELEMETRY_VALUES	0x80030430
#define TELEMETRY_TABLE		0x80030434
#define RUN_QUEUE		0x800b0000
#define RAM			0x10000000
#define RAM_BYTES		SZ_512K

#define QUEUE_ENTRIES		GENMASK(7, 0)
#define ENTRY_TAG		GENMASK(15, 0)
#define ENTRY_INDEX		GENMASK(31, 16)
#define MAX_TAG_ENTRIES		1024
#define MESSAGE_WORDS		8
#define MESSAGE_BYTES		(MESSAGE_WORDS * sizeof(u32))
#define UNKNOWN_MESSAGE		0xff

/* The queue's header, which is as long as a message. Indices wrap at twice its length. */
enum { REQUEST_WRITE, RESPONSE_READ, REQUEST_READ = 4, RESPONSE_WRITE };

/* All ones if the chip is offline, like a chip that does not answer. */
static u32 read_word(struct ftt_hw *hw, u32 address)
{
	u32 value;

	return ftt_noc_read(hw, FTT_NOC_ARC, address, &value, 1) ? U32_MAX : value;
}

static u32 read_index(struct ftt_hw *hw, u32 which)
{
	return read_word(hw, hw->arc_queue + which * sizeof(u32));
}

static int write_index(struct ftt_hw *hw, u32 which, u32 value)
{
	return ftt_noc_write(hw, FTT_NOC_ARC, hw->arc_queue + which * sizeof(u32), &value, 1,
			     hw->arc_queue);
}

static bool in_ram(u32 address, u32 bytes)
{
	return address >= RAM && IS_ALIGNED(address, sizeof(u32)) &&
	       (u64)address + bytes <= RAM + RAM_BYTES;
}

/**
 * ftt_arc_alive() - Whether the NoC still answers the host.
 * @hw: The chip.
 *
 * Return: False if it is wedged, offline or gone.
 */
bool ftt_arc_alive(struct ftt_hw *hw)
{
	return read_word(hw, BOOT_STATUS) != U32_MAX;
}

static int find_queue(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 info = read_word(hw, QUEUE_INFO);

	if (!in_ram(info, 2 * sizeof(u32)))
		return ftt_refuse(why, -EIO, "the ARC's queue pointer, %#x, is outside its RAM", info);
	hw->arc_queue = read_word(hw, info);
	hw->arc_entries = FIELD_GET(QUEUE_ENTRIES, read_word(hw, info + sizeof(u32)));
	if (!hw->arc_entries || !in_ram(hw->arc_queue, (1 + 2 * hw->arc_entries) * MESSAGE_BYTES))
		return ftt_refuse(why, -EIO, "the ARC's queue of %u at %#x is impossible",
				  hw->arc_entries, hw->arc_queue);
	return 0;
}

static int find_telemetry(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 table = read_word(hw, TELEMETRY_TABLE), values = read_word(hw, TELEMETRY_VALUES);
	u32 count = in_ram(table, 2 * sizeof(u32)) ? read_word(hw, table + sizeof(u32)) : U32_MAX;

	if (count > MAX_TAG_ENTRIES || !in_ram(table, (2 + count) * sizeof(u32)))
		return ftt_refuse(why, -EIO, "the telemetry table at %#x is impossible", table);
	for (u32 tag = 0; tag < FTT_TELEMETRY_TAGS; tag++)
		WRITE_ONCE(hw->tags[tag], 0);
	for (u32 i = 0; i < count; i++) {
		u32 entry = read_word(hw, table + (2 + i) * sizeof(u32));
		u32 tag = FIELD_GET(ENTRY_TAG, entry);
		u32 offset = FIELD_GET(ENTRY_INDEX, entry) * sizeof(u32);

		if (!in_ram(values, offset + sizeof(u32)))
			return ftt_refuse(why, -EIO, "telemetry tag %u lies outside the ARC's RAM",
					  tag);
		if (tag < FTT_TELEMETRY_TAGS)
			WRITE_ONCE(hw->tags[tag], values + offset);
	}
	return 0;
}

/**
 * ftt_arc_start() - Wait for the ARC to boot, and find its queue and its telemetry.
 * @hw: The chip.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_arc_start(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 status;
	int err;

	guard(mutex)(&hw->arc_lock);
	err = ftt_hw_wait(hw, ((status = read_word(hw, BOOT_STATUS)) & BOOT_STATUS_MASK) ==
			      BOOT_STATUS_READY, ftt_hw_timeout_ms);
	if (err)
		return ftt_refuse(why, err, "the ARC has not booted: its status is %#x", status);
	return find_queue(hw, why) ?: find_telemetry(hw, why);
}

/**
 * ftt_arc_read_tag() - Read a telemetry value.
 * @hw: The chip.
 * @tag: Which.
 * @value: Where it goes.
 *
 * Return: Zero, -ENODATA if the firmware lacks it, or -EIO if the chip does not answer.
 */
int ftt_arc_read_tag(struct ftt_hw *hw, u32 tag, u32 *value)
{
	u32 address = READ_ONCE(hw->tags[tag]);

	if (!address)
		return -ENODATA;
	*value = read_word(hw, address);
	return *value == U32_MAX && !ftt_arc_alive(hw) ? -EIO : 0;
}

static int exchange(struct ftt_hw *hw, const u32 request[MESSAGE_WORDS], u32 *status)
{
	u32 entries = hw->arc_entries, slots = hw->arc_queue + MESSAGE_BYTES;
	u32 out = read_index(hw, REQUEST_WRITE), in, run = 0;
	int err;

	if (out >= 2 * entries)
		return -EIO;
	/* An earlier message may have timed out: let it finish, and drop its answer. */
	if (read_index(hw, REQUEST_READ) != out) {
		err = ftt_noc_write(hw, FTT_NOC_ARC, RUN_QUEUE, &run, 1, BOOT_STATUS) ?:
		      ftt_hw_wait(hw, read_index(hw, REQUEST_READ) == out, ftt_hw_timeout_ms);
		if (err)
			return err;
	}
	in = read_index(hw, RESPONSE_WRITE);
	if (in >= 2 * entries)
		return -EIO;

	err = write_index(hw, RESPONSE_READ, in) ?:
	      ftt_noc_write(hw, FTT_NOC_ARC, slots + out % entries * MESSAGE_BYTES, request,
			    MESSAGE_WORDS, hw->arc_queue) ?:
	      write_index(hw, REQUEST_WRITE, (out + 1) % (2 * entries)) ?:
	      ftt_noc_write(hw, FTT_NOC_ARC, RUN_QUEUE, &run, 1, BOOT_STATUS) ?:
	      ftt_hw_wait(hw, read_index(hw, RESPONSE_WRITE) != in, ftt_hw_timeout_ms);
	if (err)
		return err;
	*status = read_word(hw, slots + (entries + in % entries) * MESSAGE_BYTES);
	return *status == U32_MAX ? -EIO : write_index(hw, RESPONSE_READ, (in + 1) % (2 * entries));
}

/**
 * ftt_arc_send() - Send a message and wait for its answer. The caller holds arc_lock.
 * @hw: The chip.
 * @message: The first word.
 * @argument: The second.
 * @why: The reason for a failure.
 *
 * Return: Zero, -EOPNOTSUPP if the firmware does not know the message, or another errno.
 */
int ftt_arc_send(struct ftt_hw *hw, enum ftt_arc_message message, u32 argument,
		 struct ftt_reason *why)
{
	const u32 request[MESSAGE_WORDS] = { message, argument };
	u32 status;
	int err;

	lockdep_assert_held(&hw->arc_lock);
	err = exchange(hw, request, &status);
	if (err)
		return ftt_refuse(why, err, "the ARC does not answer message %#x", (u8)message);
	if (status)
		return ftt_refuse(why, status == UNKNOWN_MESSAGE ? -EOPNOTSUPP : -EIO,
				  "the ARC refused message %#x with status %#x", (u8)message, status);
	return 0;
}
