// SPDX-License-Identifier: GPL-2.0-only
/* The ARC's telemetry and message queue. Every pointer and index that it gives is checked. */
#include <linux/bitfield.h>
#include <linux/sizes.h>

#include "hw/arc.h"
#include "hw/noc.h"

/* Fields of FTT_ARC_BOOT_STATUS. */
#define STATUS_QUEUE_READY	BIT(0)
#define STATUS_INIT		GENMASK(2, 1)
#define INIT_DONE		2
#define INIT_FAILED		3
#define STATUS_FIRMWARE		GENMASK(6, 3)
#define FIRMWARE_RECOVERY	1

/* A bit for each stage of the firmware's start that failed. */
#define INIT_ERRORS		0x80030410
#define INIT_ERROR_CABLE	BIT(1)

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

/* Gives all ones if the chip is hung or offline. */
static u32 ftt_arc_word(struct ftt_hw *hw, u32 address)
{
	u32 value;

	return ftt_noc_read(hw, FTT_NOC_ARC, address, &value, 1) ? U32_MAX : value;
}

static u32 read_index(struct ftt_hw *hw, u32 which)
{
	return ftt_arc_word(hw, hw->arc_queue + which * sizeof(u32));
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
 * Return: False if it is offline, or is hung or gone, which this may be the first to find.
 */
bool ftt_arc_alive(struct ftt_hw *hw)
{
	return ftt_arc_word(hw, FTT_ARC_BOOT_STATUS) != U32_MAX;
}

static int ftt_arc_find_queue(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 info = ftt_arc_word(hw, QUEUE_INFO);

	if (!in_ram(info, 2 * sizeof(u32)))
		return ftt_refuse(why, -EIO, "the ARC's queue pointer, %#x, is outside its RAM", info);
	hw->arc_queue = ftt_arc_word(hw, info);
	hw->arc_entries = FIELD_GET(QUEUE_ENTRIES, ftt_arc_word(hw, info + sizeof(u32)));
	if (!hw->arc_entries || !in_ram(hw->arc_queue, (1 + 2 * hw->arc_entries) * MESSAGE_BYTES))
		return ftt_refuse(why, -EIO, "the ARC's queue of %u at %#x is impossible",
				  hw->arc_entries, hw->arc_queue);
	return 0;
}

static int ftt_arc_find_telemetry(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 table, values, count;
	int err;

	/* The firmware reports that it is ready before it measures anything, and writes this last. */
	err = ftt_hw_wait(hw, table = ftt_arc_word(hw, TELEMETRY_TABLE), ftt_hw_timeout_ms);
	if (err)
		return ftt_refuse(why, err, "the ARC has booted, but publishes no telemetry");
	values = ftt_arc_word(hw, TELEMETRY_VALUES);
	count = in_ram(table, 2 * sizeof(u32)) ? ftt_arc_word(hw, table + sizeof(u32)) : U32_MAX;
	if (count > MAX_TAG_ENTRIES || !in_ram(table, (2 + count) * sizeof(u32)))
		return ftt_refuse(why, -EIO, "the telemetry table at %#x is impossible", table);
	for (u32 tag = 0; tag < FTT_TELEMETRY_TAGS; tag++)
		WRITE_ONCE(hw->tags[tag], 0);
	for (u32 i = 0; i < count; i++) {
		u32 entry = ftt_arc_word(hw, table + (2 + i) * sizeof(u32));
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

static bool has_booted(u32 status)
{
	return status & STATUS_QUEUE_READY && FIELD_GET(STATUS_INIT, status) >= INIT_DONE;
}

static int ftt_arc_await_boot(struct ftt_hw *hw, struct ftt_reason *why)
{
	u32 status, errors;
	int err;

	err = ftt_hw_wait(hw, has_booted(status = ftt_arc_word(hw, FTT_ARC_BOOT_STATUS)),
			  ftt_hw_timeout_ms);
	if (err)
		return ftt_refuse(why, err, "the ARC has not booted: its status is %#x", status);
	errors = ftt_arc_word(hw, INIT_ERRORS);
	if (errors & INIT_ERROR_CABLE)
		return ftt_refuse(why, -EIO,
				  "the card's 12V-2x6 power cable is missing or loose; switch off and seat it");
	if (FIELD_GET(STATUS_FIRMWARE, status) == FIRMWARE_RECOVERY)
		return ftt_refuse(why, -EIO, "the card runs its recovery firmware; flash it again");
	if (FIELD_GET(STATUS_INIT, status) == INIT_FAILED)
		return ftt_refuse(why, -EIO,
				  "the card's firmware could not set the chip up: its error status is %#x",
				  errors);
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
	guard(mutex)(&hw->arc_lock);
	return ftt_arc_await_boot(hw, why) ?: ftt_arc_find_queue(hw, why) ?:
	       ftt_arc_find_telemetry(hw, why);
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

	return address ? ftt_noc_read(hw, FTT_NOC_ARC, address, value, 1) : -ENODATA;
}

static int ftt_arc_exchange(struct ftt_hw *hw, const u32 request[MESSAGE_WORDS], u32 timeout_ms,
			    u32 *status)
{
	u32 entries = hw->arc_entries, slots = hw->arc_queue + MESSAGE_BYTES;
	u32 out = read_index(hw, REQUEST_WRITE), in, run = 0;
	int err;

	if (out >= 2 * entries)
		return -EIO;
	/* An earlier message may have timed out: let it finish, and drop its answer. */
	if (read_index(hw, REQUEST_READ) != out) {
		err = ftt_noc_write(hw, FTT_NOC_ARC, RUN_QUEUE, &run, 1, FTT_ARC_BOOT_STATUS) ?:
		      ftt_hw_wait(hw, read_index(hw, REQUEST_READ) == out, timeout_ms);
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
	      ftt_noc_write(hw, FTT_NOC_ARC, RUN_QUEUE, &run, 1, FTT_ARC_BOOT_STATUS) ?:
	      ftt_hw_wait(hw, read_index(hw, RESPONSE_WRITE) != in, timeout_ms);
	if (err)
		return err;
	*status = ftt_arc_word(hw, slots + (entries + in % entries) * MESSAGE_BYTES);
	return *status == U32_MAX ? -EIO : write_index(hw, RESPONSE_READ, (in + 1) % (2 * entries));
}

/**
 * ftt_arc_send() - Send a message and wait for its answer. The caller holds arc_lock.
 * @hw: The chip.
 * @message: The first word.
 * @argument: The second.
 * @timeout_ms: How long the ARC may take, after which it counts as silent until it answers.
 * @why: The reason for a failure.
 *
 * Return: Zero, -EOPNOTSUPP if the firmware does not know the message, or another errno.
 */
int ftt_arc_send(struct ftt_hw *hw, enum ftt_arc_message message, u32 argument, u32 timeout_ms,
		 struct ftt_reason *why)
{
	const u32 request[MESSAGE_WORDS] = { message, argument };
	u32 status;
	int err;

	lockdep_assert_held(&hw->arc_lock);
	err = ftt_arc_exchange(hw, request, timeout_ms, &status);
	if (err && !hw->arc_silent && ftt_hw_state(hw) == FTT_HW_ONLINE)
		dev_warn_ratelimited(ftt_hw_dev(hw), "the ARC does not answer message %#x\n",
				     (u8)message);
	WRITE_ONCE(hw->arc_silent, !!err);
	if (err)
		return ftt_refuse(why, err, "the ARC does not answer message %#x", (u8)message);
	if (status)
		return ftt_refuse(why, status == UNKNOWN_MESSAGE ? -EOPNOTSUPP : -EIO,
				  "the ARC refused message %#x with status %#x", (u8)message, status);
	return 0;
}
