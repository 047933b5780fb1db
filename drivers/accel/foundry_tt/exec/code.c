// SPDX-License-Identifier: GPL-2.0-only
/* Turns parsed images into what the firmware fetches and launches. */
#include <linux/elf.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "exec/code.h"
#include "hw/boot.h"
#include "lib/place.h"

/* A read from the host must keep its place within 64 bytes. */
#define FETCH_ALIGN	64

MODULE_FIRMWARE(FTT_FIRMWARE_DIR "ops-brisc.elf");
MODULE_FIRMWARE(FTT_FIRMWARE_DIR "ops-ncrisc.elf");
MODULE_FIRMWARE(FTT_FIRMWARE_DIR "ops-trisc0.elf");
MODULE_FIRMWARE(FTT_FIRMWARE_DIR "ops-trisc1.elf");
MODULE_FIRMWARE(FTT_FIRMWARE_DIR "ops-trisc2.elf");

static u32 new_id(void)
{
	static atomic_t last;

	return atomic_inc_return(&last) ?: atomic_inc_return(&last);
}

static void describe(struct ftt_image_info *image, const struct ftt_elf *elf, u32 slab)
{
	u32 reload_start = U32_MAX, reload_end = 0;

	image->entry = elf->entry;
	image->data_end = FTT_PRIVATE_RAM;
	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *segment = &elf->segments[i];
		u32 memory_bytes = ALIGN(segment->memory_bytes, sizeof(u32));
		bool in_place = segment->address == segment->load_address;

		if (!memory_bytes)
			continue;
		image->data_end = max(image->data_end, segment->address + memory_bytes);
		if (!in_place || memory_bytes > segment->file_bytes)
			image->segment[image->nr_segments++] = (struct ftt_segment_info){
				segment->address, segment->load_address, segment->file_bytes,
				memory_bytes,
			};
		if (in_place && segment->file_bytes && (segment->flags & PF_W)) {
			reload_start = min(reload_start, segment->address - slab);
			reload_end = max(reload_end, segment->address - slab + segment->file_bytes);
		}
	}
	if (reload_end) {
		image->reload_offset = ALIGN_DOWN(reload_start, FETCH_ALIGN);
		image->reload_bytes = reload_end - image->reload_offset;
	}
}

/* Moves what there is into memory of @bytes. */
static int grow(struct ftt_code *code, struct ftt_hw *hw, u32 bytes)
{
	struct ftt_dma *dma = kzalloc(sizeof(*dma), GFP_KERNEL_ACCOUNT);
	int err = dma ? ftt_dma_alloc(dma, hw, bytes) : -ENOMEM;

	if (err) {
		kfree(dma);
		return err;
	}
	if (code->dma)
		memcpy(dma->cpu, code->dma->cpu, code->dma->bytes);
	ftt_code_release(code);
	code->dma = dma;
	return 0;
}

/**
 * ftt_code_add() - Check an image's placement and copy it in.
 * @code: Zeroed at first; for ftt_code_release(), also after a failure.
 * @hw: The chip.
 * @processor: Whose image it is; it has none yet.
 * @elf: The image.
 * @why: The reason for a refusal.
 *
 * Return: Zero or a negative errno.
 */
int ftt_code_add(struct ftt_code *code, struct ftt_hw *hw, u32 processor,
		 const struct ftt_elf *elf, struct ftt_reason *why)
{
	u32 offset = ALIGN(code->dma ? code->dma->bytes : sizeof(code->info), FETCH_ALIGN);
	struct ftt_image_info *image = &code->info.image[processor];
	u32 slab = FTT_L1_SLAB(processor);
	int err;

	err = ftt_place_kernel(elf, processor, why);
	if (err)
		return err;
	err = grow(code, hw, offset + elf->load_end - slab);
	if (err)
		return err;
	for (u32 i = 0; i < elf->count; i++)
		if (elf->segments[i].file_bytes)
			memcpy(code->dma->cpu + offset + (elf->segments[i].load_address - slab),
			       elf->segments[i].data, elf->segments[i].file_bytes);

	image->offset = offset;
	image->bytes = elf->load_end - slab;
	describe(image, elf, slab);
	code->info.reloads |= image->reload_bytes;
	memcpy(code->dma->cpu, &code->info, sizeof(code->info));
	code->id = code->id ?: new_id();
	code->processors |= BIT(processor);
	return 0;
}

/* Like ftt_code_add(), for one of the driver's own firmware files. */
int ftt_code_add_file(struct ftt_code *code, struct ftt_hw *hw, u32 processor, const char *name,
		      struct ftt_reason *why)
{
	const struct firmware *file = NULL;
	struct ftt_elf elf;
	int err;

	err = ftt_firmware_request(hw, name, &file, &elf, why) ?:
	      ftt_code_add(code, hw, processor, &elf, why);
	release_firmware(file);
	return err;
}

/* Loads the program of the built-in ops. */
int ftt_code_load_ops(struct ftt_code *code, struct ftt_hw *hw, struct ftt_reason *why)
{
	int err = 0;

	for (u32 processor = 0; !err && processor < FTT_PROCESSORS; processor++) {
		char name[48];

		snprintf(name, sizeof(name), FTT_FIRMWARE_DIR "ops-%s.elf",
			 ftt_processor_name(processor));
		err = ftt_code_add_file(code, hw, processor, name, why);
	}
	return err;
}

void ftt_code_release(struct ftt_code *code)
{
	if (code->dma)
		ftt_dma_release(code->dma);
	kfree(code->dma);
	code->dma = NULL;
}
