// SPDX-License-Identifier: GPL-2.0-only
/* Turns parsed images into what the firmware fetches and launches. */
#include <linux/elf.h>
#include <linux/slab.h>

#include "exec/code.h"
#include "hw/boot.h"
#include "lib/place.h"

static u32 code_new_id(void)
{
	static atomic_t last;
	u32 id;

	do {
		id = atomic_inc_return(&last);
	} while (id <= FTT_OPS_PROGRAM);
	return id;
}

static void code_describe_image(struct ftt_image_info *image, const struct ftt_elf *elf, u32 slab)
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
		image->reload_offset = ALIGN_DOWN(reload_start, FTT_FETCH_ALIGN);
		image->reload_bytes = reload_end - image->reload_offset;
	}
}

/* Moves what there is into memory of @bytes. */
static int code_grow(struct ftt_code *code, struct ftt_hw *hw, u32 bytes)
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

/* @slab is where the image's place in L1 starts. */
static int code_append(struct ftt_code *code, struct ftt_hw *hw, u32 processor,
		       const struct ftt_elf *elf, u32 slab)
{
	u32 offset = ALIGN(code->dma ? code->dma->bytes : sizeof(code->info), FTT_FETCH_ALIGN);
	struct ftt_image_info *image = &code->info.image[processor];
	int err;

	err = code_grow(code, hw, offset + elf->load_end - slab);
	if (err)
		return err;
	for (u32 i = 0; i < elf->count; i++)
		if (elf->segments[i].file_bytes)
			memcpy(code->dma->cpu + offset + (elf->segments[i].load_address - slab),
			       elf->segments[i].data, elf->segments[i].file_bytes);

	image->offset = offset;
	image->bytes = elf->load_end - slab;
	code_describe_image(image, elf, slab);
	code->info.address = code->dma->bus;
	code->info.reloads |= image->reload_bytes;
	memcpy(code->dma->cpu, &code->info, sizeof(code->info));
	code->id = code->id ?: code_new_id();
	code->processors |= BIT(processor);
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
	return ftt_place_kernel(elf, processor, why) ?:
	       code_append(code, hw, processor, elf, FTT_L1_SLAB(processor));
}

/**
 * ftt_code_load_ops() - Make the program of the built-in ops, from the firmware file.
 * @code: Zeroed at first; for ftt_code_release(), also after a failure.
 * @hw: The chip.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_code_load_ops(struct ftt_code *code, struct ftt_hw *hw, struct ftt_reason *why)
{
	int err = 0;

	code->id = FTT_OPS_PROGRAM;
	for (u32 processor = 0; !err && processor < FTT_PROCESSORS; processor++) {
		struct ftt_elf elf;

		err = ftt_firmware_image(hw, processor, &elf, why) ?:
		      code_append(code, hw, processor, &elf, FTT_L1_OPS_CODE(processor));
	}
	return err;
}

/**
 * ftt_code_place() - Say what the leader must fetch of a program.
 * @code: The program.
 * @most: Leave out every image that ends past this many bytes.
 *
 * Return: The place.
 */
struct ftt_program_place ftt_code_place(const struct ftt_code *code, u32 most)
{
	struct ftt_program_place place = { code->dma->bus, code->dma->bytes };

	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		const struct ftt_image_info *image = &code->info.image[processor];

		if (ALIGN(image->offset + image->bytes, FTT_FETCH_ALIGN) > most)
			place.bytes = min(place.bytes, image->offset);
	}
	return place;
}

/**
 * ftt_code_cache_find() - Look for a program in the cores' cache.
 * @cache: What that holds.
 * @code: The program.
 *
 * Return: Its L1 address, or zero.
 */
u32 ftt_code_cache_find(const struct ftt_code_cache *cache, const struct ftt_code *code)
{
	for (u32 i = 0; i < cache->count; i++)
		if (cache->entry[i].code == code)
			return cache->entry[i].at;
	return 0;
}

/**
 * ftt_code_cache_add() - Give a program its place, in place of all others if there is no room.
 * @cache: The cache. It does not keep a program that is larger than itself.
 * @code: The program.
 *
 * Return: Its L1 address, which is FTT_L1_NEXT_PROGRAM if no other is left.
 */
u32 ftt_code_cache_add(struct ftt_code_cache *cache, const struct ftt_code *code)
{
	u32 bytes = ALIGN(code->dma->bytes, FTT_FETCH_ALIGN), at;

	if (cache->count == ARRAY_SIZE(cache->entry) || cache->used + bytes > FTT_CACHE_BYTES)
		*cache = (struct ftt_code_cache){};
	at = FTT_L1_NEXT_PROGRAM + cache->used;
	if (bytes <= FTT_CACHE_BYTES) {
		cache->entry[cache->count].code = code;
		cache->entry[cache->count++].at = at;
		cache->used += bytes;
	}
	return at;
}

void ftt_code_release(struct ftt_code *code)
{
	if (code->dma)
		ftt_dma_release(code->dma);
	kfree(code->dma);
	code->dma = NULL;
}
