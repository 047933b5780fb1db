// SPDX-License-Identifier: GPL-2.0-only
/* Holds an image to the L1 map before any of it reaches the card. */
#include <foundry_tt/l1.h>

#include "place.h"

struct region {
	const char *name;
	u32 start;
	u32 bytes;
};

/**
 * ftt_processor_name() - Name a processor.
 * @processor: Any number.
 *
 * Return: Its name in lower case, or "unknown".
 */
const char *ftt_processor_name(u32 processor)
{
	static const char *const names[FTT_PROCESSORS] = {
		[FTT_BRISC] = "brisc",
		[FTT_NCRISC] = "ncrisc",
		[FTT_TRISC0] = "trisc0",
		[FTT_TRISC1] = "trisc1",
		[FTT_TRISC2] = "trisc2",
	};

	return processor < FTT_PROCESSORS ? names[processor] : "unknown";
}

/**
 * ftt_slab_owner() - Find whose kernel slab holds an address.
 * @address: In L1.
 *
 * Return: The processor, or -ENOENT.
 */
int ftt_slab_owner(u32 address)
{
	if (address < FTT_L1_SLAB(0) || address >= FTT_L1_SLAB(FTT_PROCESSORS))
		return -ENOENT;
	return (address - FTT_L1_SLAB(0)) / FTT_SLAB_BYTES;
}

static bool starts_in(const struct region *region, u32 address)
{
	return address - region->start < region->bytes;
}

static struct region private_ram(u32 processor)
{
	return (struct region){ "private RAM less the smallest stack", FTT_PRIVATE_RAM,
				FTT_PRIVATE_BYTES(processor) - FTT_MIN_STACK_BYTES };
}

static int check_range(const struct region *region, u32 index, const char *verb, u32 address,
		       u32 bytes, struct ftt_reason *why)
{
	if (!bytes)
		return 0;
	if (address - region->start > region->bytes)
		return ftt_refuse(why, -EINVAL, "segment %u %s at %#x, expected %s, %#x to %#x",
				  index, verb, address, region->name, region->start,
				  region->start + region->bytes - 1);
	if (address - region->start + bytes > region->bytes)
		return ftt_refuse(why, -EINVAL,
				  "too large: with segment %u the image takes %u bytes of %s; the limit is %u",
				  index, address - region->start + bytes, region->name,
				  region->bytes);
	return 0;
}

static int check_text(const struct ftt_elf *elf, const struct region *home, struct ftt_reason *why)
{
	const struct ftt_segment *text = ftt_elf_text(elf);

	if (!text->file_bytes)
		return ftt_refuse(why, -EINVAL, "the first segment is empty, expected the text");
	if (text->address != text->load_address)
		return ftt_refuse(why, -EINVAL,
				  "the text executes at %#x but loads at %#x, expected one address",
				  text->address, text->load_address);
	return check_range(home, 0, "loads", text->address, text->memory_bytes, why);
}

/* Every launch copies and zeroes data afresh, which must not harm what it copies from. */
static int check_sources(const struct ftt_elf *elf, u32 index, struct ftt_reason *why)
{
	const struct ftt_segment *seg = &elf->segments[index];

	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *other = &elf->segments[i];

		if (i == index && seg->address == seg->load_address)
			continue;
		if (ftt_elf_overlap(seg->address, seg->memory_bytes,
				    other->load_address, other->file_bytes))
			return ftt_refuse(why, -EINVAL,
					  "segment %u executes at %#x, over the bytes that segment %u loads at %#x",
					  index, seg->address, i, other->load_address);
	}
	return 0;
}

static int check_data(const struct ftt_elf *elf, const struct region *home,
		      const struct region *ram, struct ftt_reason *why)
{
	int err = check_sources(elf, 0, why);

	for (u32 i = 1; i < elf->count && !err; i++) {
		const struct ftt_segment *seg = &elf->segments[i];

		err = check_range(home, i, "loads", seg->load_address, seg->file_bytes, why) ?:
		      check_range(seg->address < FTT_L1_BYTES ? home : ram, i, "executes",
				  seg->address, seg->memory_bytes, why) ?:
		      check_sources(elf, i, why);
	}
	return err;
}

/**
 * ftt_place_kernel() - Check that a kernel stays within what one processor owns.
 * @elf: The image.
 * @processor: Which one is to run it.
 * @why: The reason for a refusal.
 *
 * The text runs where it loads, in the slab. Any other segment loads in the slab, if it
 * has file bytes, and executes there or in private RAM, clear of the smallest stack.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_place_kernel(const struct ftt_elf *elf, u32 processor, struct ftt_reason *why)
{
	const struct region slab = { "the slab", FTT_L1_SLAB(processor), FTT_SLAB_BYTES };
	const struct region ram = private_ram(processor);
	int owner = ftt_slab_owner(elf->entry);

	if (processor >= FTT_PROCESSORS)
		return ftt_refuse(why, -EINVAL, "there is no processor %u, expected 0 to %u",
				  processor, FTT_PROCESSORS - 1);
	if (!starts_in(&slab, elf->entry))
		return ftt_refuse(why, -EINVAL,
				  "linked at %#x (%s slab), expected the %s slab, %#x to %#x",
				  elf->entry, owner < 0 ? "in no" : ftt_processor_name(owner),
				  ftt_processor_name(processor), slab.start,
				  slab.start + slab.bytes - 1);
	return check_text(elf, &slab, why) ?: check_data(elf, &slab, &ram, why);
}

/**
 * ftt_place_ops() - Check that one processor's code for the built-in ops stays in its place.
 * @elf: The image.
 * @processor: Which one is to run it.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_place_ops(const struct ftt_elf *elf, u32 processor, struct ftt_reason *why)
{
	const struct region home = {
		"the ops' code", FTT_L1_OPS_CODE(processor), FTT_OPS_CODE_BYTES(processor)
	};
	const struct region ram = private_ram(processor);

	if (elf->entry != home.start)
		return ftt_refuse(why, -EINVAL, "linked at %#x, expected the ops of %s at %#x",
				  elf->entry, ftt_processor_name(processor), home.start);
	return check_text(elf, &home, why) ?: check_data(elf, &home, &ram, why);
}

/**
 * ftt_place_firmware() - Check that the resident firmware stays within its regions.
 * @elf: The image, which all five processors run.
 * @why: The reason for a refusal.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_place_firmware(const struct ftt_elf *elf, struct ftt_reason *why)
{
	static const struct region text = {
		"the firmware's text", FTT_L1_FIRMWARE, FTT_L1_STAGING - FTT_L1_FIRMWARE
	};
	static const struct region staging = {
		"the staging area", FTT_L1_STAGING, FTT_L1_BRISC_OPS - FTT_L1_STAGING
	};
	const struct region ram = private_ram(FTT_TRISC0);

	if (elf->entry != text.start)
		return ftt_refuse(why, -EINVAL, "linked at %#x, expected firmware at %#x",
				  elf->entry, text.start);
	return check_text(elf, &text, why) ?: check_data(elf, &staging, &ram, why);
}
