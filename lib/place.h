/* SPDX-License-Identifier: GPL-2.0-only */
/* Where in a core a parsed image may lie. */
#ifndef FTT_PLACE_H
#define FTT_PLACE_H

#include "elf.h"

const char *ftt_processor_name(u32 processor);
int ftt_slab_owner(u32 address);
int ftt_place_kernel(const struct ftt_elf *elf, u32 processor, struct ftt_reason *why);
int ftt_place_ops(const struct ftt_elf *elf, u32 processor, struct ftt_reason *why);
int ftt_place_firmware(const struct ftt_elf *elf, struct ftt_reason *why);

#endif
