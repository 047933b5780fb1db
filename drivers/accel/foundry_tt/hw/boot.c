// SPDX-License-Identifier: GPL-2.0-only
/* Loads the firmware into cores, and takes them into and out of reset. */
#include <linux/module.h>

#include "hw/boot.h"
#include "hw/noc.h"
#include "lib/place.h"

static const char firmware_name[] = FTT_FIRMWARE_DIR FTT_FIRMWARE;
MODULE_FIRMWARE(FTT_FIRMWARE_DIR FTT_FIRMWARE);

/* jal zero, target; at address 0, for a target that is a multiple of 4 KiB. */
#define JUMP(target)	((target) | 0x6f)
static_assert(!(FTT_VECTOR_BOOT(FTT_BRISC) & ~GENMASK(19, 12)));

/**
 * ftt_firmware_request() - Read and parse one of the driver's own images.
 * @hw: The chip.
 * @name: The file.
 * @file: Its bytes, for the caller to release, also after a failure.
 * @elf: The same, parsed.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_firmware_request(struct ftt_hw *hw, const char *name, const struct firmware **file,
			 struct ftt_elf *elf, struct ftt_reason *why)
{
	struct ftt_reason inner;
	int err;

	err = firmware_request_nowarn(file, name, ftt_hw_dev(hw));
	if (err)
		return ftt_refuse(why, err, "cannot load %s; is the driver's firmware installed?",
				  name);
	err = ftt_elf_parse(elf, (*file)->data, (*file)->size, &inner);
	if (err)
		return ftt_refuse(why, err, "%s: %s", name, inner.text);
	if (ftt_elf_protocol(elf) != FTT_PROTOCOL)
		return ftt_refuse(why, -EPROTO,
				  "%s has protocol version %08x, and this driver needs version %08x",
				  name, ftt_elf_protocol(elf), FTT_PROTOCOL);
	return 0;
}

/**
 * ftt_firmware_image() - Parse and check one of the images of built-in ops that the firmware file holds.
 * @hw: The chip, whose firmware is loaded.
 * @processor: Whose image it is.
 * @elf: Receives it.
 * @why: The reason for a failure.
 *
 * Return: Zero or -EINVAL.
 */
int ftt_firmware_image(struct ftt_hw *hw, u32 processor, struct ftt_elf *elf, struct ftt_reason *why)
{
	struct ftt_reason inner;
	const void *data;
	char name[32];
	size_t bytes;
	int err;

	snprintf(name, sizeof(name), ".ops.%s", ftt_processor_name(processor));
	err = ftt_elf_section(hw->firmware->data, hw->firmware->size, name, &data, &bytes, &inner) ?:
	      ftt_elf_parse(elf, data, bytes, &inner) ?: ftt_place_ops(elf, processor, &inner);
	return err ? ftt_refuse(why, err, "%s, section %s: %s", firmware_name, name,
				inner.text) : 0;
}

int ftt_firmware_load(struct ftt_hw *hw, struct ftt_reason *why)
{
	return ftt_firmware_request(hw, firmware_name, &hw->firmware, &hw->elf, why) ?:
	       ftt_place_firmware(&hw->elf, why);
}

/**
 * ftt_cores_hold() - Put all five processors of some cores into reset.
 * @hw: The chip.
 * @rect: The cores.
 *
 * Return: Zero once they are, or -EIO.
 */
int ftt_cores_hold(struct ftt_hw *hw, const struct ftt_rect *rect)
{
	const struct ftt_write hold = FTT_WRITE_WORD(FTT_SOFT_RESET, FTT_SOFT_RESET_ALL);
	int err = ftt_noc_write_cores(hw, rect, &hold, 1);

	if (!err)
		ftt_noc_set_running(hw, rect, false);
	return err;
}

/* What the cores of a group need to know of one another, and of the banks. */
void ftt_cores_describe(const struct ftt_grid *grid, const struct ftt_rect *rect,
			struct ftt_group_info *group)
{
	*group = (struct ftt_group_info){
		.width = rect->width,
		.height = rect->height,
		.cores = rect->width * rect->height,
		.first_y = ftt_grid_core_xy(rect->x, rect->y) >> FTT_NOC_Y_SHIFT,
		.banks = grid->banks.count,
		.bank_reciprocal = U32_MAX / grid->banks.count + 1,
	};
	for (u32 i = 0; i < rect->width; i++)
		group->column_x[i] = ftt_grid_core_xy(rect->x + i, 0) % BIT(FTT_NOC_Y_SHIFT);
	for (u32 noc = 0; noc < FTT_NOCS; noc++)
		for (u32 bank = 0; bank < grid->banks.count; bank++)
			group->bank_coord[noc][bank] = ftt_grid_bank_xy(grid, bank, noc);
}

static int ftt_cores_load(struct ftt_hw *hw, const struct ftt_rect *rect,
			  const struct ftt_boot_info *info)
{
	struct ftt_group_info group;
	/* The nonce is new for each boot, so it comes last, to be read back. */
	const struct ftt_write rest[] = {
		FTT_WRITE_WORD(FTT_L1_BOOT, JUMP(FTT_VECTOR_BOOT(FTT_BRISC))),
		{ FTT_L1_MAILBOX, NULL, FTT_MAILBOX_BYTES },
		{ FTT_L1_QUEUE, NULL, sizeof(struct ftt_queue_control) },
		{ FTT_L1_GROUP, &group, sizeof(group) },
		{ FTT_L1_BOOT_INFO, info, offsetof(struct ftt_boot_info, nonce) },
		FTT_WRITE_WORD(FTT_L1_BOOT_INFO + offsetof(struct ftt_boot_info, nonce),
			       info->nonce),
	};
	struct ftt_write writes[FTT_ELF_MAX_SEGMENTS + ARRAY_SIZE(rest)];
	u32 count = 0;

	ftt_cores_describe(&hw->grid, rect, &group);
	for (u32 i = 0; i < hw->elf.count; i++) {
		const struct ftt_segment *segment = &hw->elf.segments[i];

		if (segment->file_bytes)
			writes[count++] = (struct ftt_write){ segment->load_address, segment->data,
							      segment->file_bytes };
	}
	memcpy(&writes[count], rest, sizeof(rest));
	return ftt_noc_broadcast(hw, rect, writes, count + ARRAY_SIZE(rest));
}

/**
 * ftt_cores_boot() - Load the firmware into some cores and release them as one group.
 * @hw: The chip.
 * @rect: The cores, which are held in reset.
 * @info: Where they report.
 *
 * Return: Zero once they run, or -EIO.
 */
int ftt_cores_boot(struct ftt_hw *hw, const struct ftt_rect *rect, const struct ftt_boot_info *info)
{
	const struct ftt_write release[] = {
		FTT_WRITE_WORD(FTT_NCRISC_RESET_PC, FTT_VECTOR_BOOT(FTT_NCRISC)),
		FTT_WRITE_WORD(FTT_NCRISC_PC_OVERRIDE, BIT(0)),
		FTT_WRITE_WORD(FTT_TRISC_RESET_PC(0), FTT_VECTOR_BOOT(FTT_TRISC0)),
		FTT_WRITE_WORD(FTT_TRISC_RESET_PC(1), FTT_VECTOR_BOOT(FTT_TRISC1)),
		FTT_WRITE_WORD(FTT_TRISC_RESET_PC(2), FTT_VECTOR_BOOT(FTT_TRISC2)),
		FTT_WRITE_WORD(FTT_TRISC_PC_OVERRIDE, GENMASK(2, 0)),
		FTT_WRITE_WORD(FTT_SOFT_RESET, 0),
	};

	ftt_noc_set_running(hw, rect, true);
	return ftt_cores_load(hw, rect, info) ?:
	       ftt_noc_broadcast(hw, rect, release, ARRAY_SIZE(release));
}

int ftt_core_ask_to_stop(struct ftt_hw *hw, u32 xy)
{
	u32 address = FTT_L1_MAILBOX + offsetof(struct ftt_mailbox, stop), stop = 1;

	return ftt_noc_write(hw, xy, address, &stop, 1, address);
}

int ftt_core_read_pc(struct ftt_hw *hw, u32 xy, u32 processor, u32 *pc)
{
	return ftt_noc_read(hw, xy, FTT_PC_SNAPSHOT(processor), pc, 1);
}

/**
 * ftt_core_read_mailbox() - Read which op a core is in and what its processors are doing.
 * @hw: The chip.
 * @xy: The core.
 * @mailbox: Gets ``op``, and each processor's ``state``, ``code`` and ``wait``.
 *
 * Return: Zero, or -EIO.
 */
int ftt_core_read_mailbox(struct ftt_hw *hw, u32 xy, struct ftt_mailbox *mailbox)
{
	int err = ftt_noc_read(hw, xy, FTT_L1_MAILBOX + offsetof(struct ftt_mailbox, op),
			       &mailbox->op, 1);

	for (u32 i = 0; !err && i < FTT_PROCESSORS; i++)
		err = ftt_noc_read(hw, xy, FTT_L1_PROCESSOR(i), (u32 *)&mailbox->processor[i],
				   offsetof(struct ftt_processor, done) / sizeof(u32));
	return err;
}
