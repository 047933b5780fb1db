/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes ELF images for the suites. */
#ifndef FTT_IMAGE_H
#define FTT_IMAGE_H

#include <linux/elf.h>

#include "elf.h"
#include "suite.h"

/* One more than the parser takes. */
#define IMAGE_LOADS	(FTT_ELF_MAX_SEGMENTS + 1)
#define IMAGE_PROTOCOL	7

#define PRIVATE		0xffb00000
#define BRISC_SLAB	0x15000

enum { NO_SECTION, NAMES, RECORDS, PROTOCOL, SECTIONS };

/* A PT_LOAD, and its limit in .segments if that is not its own size. */
struct load {
	u32 address, load_address, file_bytes, memory_bytes, limit;
};

/* A whole file. As in the vendor's, program header 0 holds attributes. */
struct image {
	Elf32_Ehdr header;
	Elf32_Phdr attributes, loads[IMAGE_LOADS];
	Elf32_Shdr sections[SECTIONS];
	char names[40];
	u32 records[IMAGE_LOADS][3];
	u32 protocol;
	u8 bytes[0x8000];
};

/* @loads ends at the first that is all zeros, or after IMAGE_LOADS. */
struct image *ftt_test_image(struct kunit *test, const struct load *loads);

#endif
