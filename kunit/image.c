// SPDX-License-Identifier: GPL-2.0-only
/* Makes ELF images for the suites, in the host's byte order, which must be the card's. */
#include <linux/module.h>

#include "image.h"

#define RISCV_ATTRIBUTES	(PT_LOPROC + 3)

static void add_section(struct image *image, u32 index, const char *name, u32 offset, u32 size)
{
	const Elf32_Shdr *before = &image->sections[index - 1];
	u32 at = before->sh_name + strlen(image->names + before->sh_name) + 1;

	strscpy(image->names + at, name, sizeof(image->names) - at);
	image->sections[index] = (Elf32_Shdr) {
		.sh_name = at,
		.sh_type = index == NAMES ? SHT_STRTAB : SHT_PROGBITS,
		.sh_offset = offset,
		.sh_size = size,
	};
}

struct image *ftt_test_image(struct kunit *test, const struct load *loads)
{
	struct image *image = kunit_kzalloc(test, sizeof(*image), GFP_KERNEL);
	u32 count;

	KUNIT_ASSERT_NOT_NULL(test, image);
	for (count = 0; count < IMAGE_LOADS; count++) {
		const struct load *load = &loads[count];

		if (!memchr_inv(load, 0, sizeof(*load)))
			break;
		image->loads[count] = (Elf32_Phdr) {
			.p_type = PT_LOAD,
			.p_offset = offsetof(struct image, bytes) + 4 * count,
			.p_vaddr = load->address,
			.p_paddr = load->load_address,
			.p_filesz = load->file_bytes,
			.p_memsz = load->memory_bytes,
			.p_flags = PF_R | (count ? PF_W : PF_X),
		};
		image->records[count][0] = load->address;
		image->records[count][1] = load->address;
		image->records[count][2] = load->limit ?: ALIGN(load->memory_bytes, 4);
	}
	/* It breaks every rule of a PT_LOAD, to show that it is skipped. */
	image->attributes = (Elf32_Phdr) { RISCV_ATTRIBUTES, U32_MAX, 1, 1, U32_MAX };
	image->protocol = IMAGE_PROTOCOL;
	add_section(image, NAMES, ".shstrtab", offsetof(struct image, names), sizeof(image->names));
	add_section(image, RECORDS, ".segments", offsetof(struct image, records),
		    count * sizeof(image->records[0]));
	add_section(image, PROTOCOL, ".ftt_protocol", offsetof(struct image, protocol),
		    sizeof(u32));

	image->header = (Elf32_Ehdr) {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = EM_RISCV,
		.e_entry = loads[0].address,
		.e_phoff = offsetof(struct image, attributes),
		.e_phentsize = sizeof(Elf32_Phdr),
		.e_phnum = 1 + count,
		.e_shoff = offsetof(struct image, sections),
		.e_shentsize = sizeof(Elf32_Shdr),
		.e_shnum = SECTIONS,
		.e_shstrndx = NAMES,
	};
	return image;
}

MODULE_DESCRIPTION("KUnit tests for the logic of foundry_tt");
MODULE_LICENSE("GPL");
