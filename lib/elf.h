/* SPDX-License-Identifier: GPL-2.0-only */
/* The parser for firmware and kernel images. */
#ifndef FTT_ELF_H
#define FTT_ELF_H

#include "reason.h"

#define FTT_ELF_MAX_SEGMENTS	4

/**
 * struct ftt_segment - A PT_LOAD.
 * @data: Its file bytes, inside the caller's blob.
 * @address: Where it executes.
 * @load_address: Where its file bytes are put.
 * @file_bytes: How many there are.
 * @memory_bytes: Its size where it executes; the excess is zeroed.
 * @flags: PF_R, PF_W and PF_X.
 */
struct ftt_segment {
	const u8 *data;
	u32 address;
	u32 load_address;
	u32 file_bytes;
	u32 memory_bytes;
	u32 flags;
};

/**
 * struct ftt_elf - A parsed image. It is valid for as long as its blob is.
 * @entry: The start of the text.
 * @count: How many segments there are.
 * @segments: In header order; the first is the text.
 * @file_bytes: The sum over the segments.
 * @load_start: The lowest load address among segments with file bytes, or else the text's.
 * @load_end: The highest end among them, or else @load_start.
 * @protocol: See ftt_elf_protocol().
 */
struct ftt_elf {
	u32 entry;
	u32 count;
	struct ftt_segment segments[FTT_ELF_MAX_SEGMENTS];
	u32 file_bytes;
	u32 load_start;
	u32 load_end;
	u32 protocol;
};

int ftt_elf_parse(struct ftt_elf *elf, const void *blob, size_t size, struct ftt_reason *why);
int ftt_elf_section(const void *blob, size_t size, const char *name, const void **data,
		    size_t *bytes, struct ftt_reason *why);

static inline const struct ftt_segment *ftt_elf_text(const struct ftt_elf *elf)
{
	return &elf->segments[0];
}

/* The word in the image's .ftt_protocol section, or zero if it has none. */
static inline u32 ftt_elf_protocol(const struct ftt_elf *elf)
{
	return elf->protocol;
}

/* Whether two ranges share a byte. The parser has shown that neither wraps. */
static inline bool ftt_elf_overlap(u32 a, u32 a_bytes, u32 b, u32 b_bytes)
{
	return a_bytes && b_bytes && a < b + b_bytes && b < a + a_bytes;
}

#endif
