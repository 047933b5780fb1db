// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the ELF parser and placement. */
#include <foundry_tt/l1.h>

#include "../../lib/place.h"
#include "fuzz.h"

static bool within(u64 address, u64 bytes, u64 start, u64 end)
{
	return !bytes || (address >= start && address + bytes <= end);
}

static void check_placed(const struct ftt_segment *seg, u32 start, u32 end, u32 processor)
{
	u64 ram_end = FTT_PRIVATE_RAM + FTT_PRIVATE_BYTES(processor) - FTT_MIN_STACK_BYTES;

	assert(within(seg->load_address, seg->file_bytes, start, end));
	assert(within(seg->address, seg->memory_bytes, start, end) ||
	       within(seg->address, seg->memory_bytes, FTT_PRIVATE_RAM, ram_end));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct ftt_reason why = {};
	struct ftt_elf elf;

	if (refused(ftt_elf_parse(&elf, data, size, &why), &why))
		return 0;
	assert(elf.count && elf.count <= FTT_ELF_MAX_SEGMENTS);

	for (u32 i = 0; i < elf.count; i++) {
		const struct ftt_segment *seg = &elf.segments[i];

		assert(within(seg->data - data, seg->file_bytes, 0, size));
		assert(within(seg->load_address, seg->file_bytes, elf.load_start, elf.load_end));
		assert(seg->file_bytes <= seg->memory_bytes);
		for (u32 p = 0; p < FTT_PROCESSORS; p++)
			if (!refused(ftt_place_kernel(&elf, p, &why), &why))
				check_placed(seg, FTT_L1_SLAB(p), FTT_L1_SLAB(p + 1), p);
		if (!refused(ftt_place_firmware(&elf, &why), &why))
			check_placed(seg, FTT_L1_FIRMWARE, FTT_L1_GROUP, FTT_TRISC0);
	}
	return 0;
}
