/* SPDX-License-Identifier: GPL-2.0-only */
/* Firmware files, and starting and stopping cores. */
#ifndef FTT_HW_BOOT_H
#define FTT_HW_BOOT_H

#include <foundry_tt/queue.h>

#include "hw/hw.h"

#define FTT_FIRMWARE_DIR	"foundry_tt/"

int ftt_firmware_request(struct ftt_hw *hw, const char *name, const struct firmware **file,
			 struct ftt_elf *elf, struct ftt_reason *why);
int ftt_firmware_image(struct ftt_hw *hw, u32 processor, struct ftt_elf *elf, struct ftt_reason *why);
int ftt_firmware_load(struct ftt_hw *hw, struct ftt_reason *why);
void ftt_cores_describe(const struct ftt_grid *grid, const struct ftt_rect *rect,
			struct ftt_group_info *group);
int ftt_cores_hold(struct ftt_hw *hw, const struct ftt_rect *rect);
int ftt_cores_boot(struct ftt_hw *hw, const struct ftt_rect *rect,
		   const struct ftt_boot_info *info);
int ftt_core_ask_to_stop(struct ftt_hw *hw, u32 xy);
int ftt_core_read_pc(struct ftt_hw *hw, u32 xy, u32 processor, u32 *pc);
int ftt_core_read_mailbox(struct ftt_hw *hw, u32 xy, struct ftt_mailbox *mailbox);

#endif
