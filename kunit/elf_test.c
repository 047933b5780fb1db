// SPDX-License-Identifier: GPL-2.0-only
/* The ELF parser. */
#include "image.h"

static const struct load text_and_data[] = {
	{ BRISC_SLAB, BRISC_SLAB, 256, 256 }, { PRIVATE, BRISC_SLAB + 256, 16, 64 }, {},
};

#define FIELD(field)	{ offsetof(struct image, field), sizeof_field(struct image, field) }

/* Each row changes one field of a good image. */
static const struct {
	const char *name;
	struct {
		size_t offset, size;
	} field;
	u32 value;
	const char *says;
} one_field_rows[] = {
	{ "not ELF", FIELD(header.e_ident[EI_MAG3]), 'X', "not an ELF file" },
	{ "64-bit", FIELD(header.e_ident[EI_CLASS]), ELFCLASS64, "class 2, expected 32-bit" },
	{ "big-endian", FIELD(header.e_ident[EI_DATA]), ELFDATA2MSB, "expected little-endian" },
	{ "an object file", FIELD(header.e_type), ET_REL, "type 1, expected" },
	{ "position-independent", FIELD(header.e_type), ET_DYN, "type 3, expected" },
	{ "another machine", FIELD(header.e_machine), EM_ARM, "machine 40, expected RISC-V" },
	{ "compressed", FIELD(header.e_flags), 1, "compressed" },
	{ "no header table", FIELD(header.e_phoff), 0, "table is missing" },
	{ "an empty header table", FIELD(header.e_phnum), 0, "table is missing" },
	{ "a misaligned header table", FIELD(header.e_phoff), 54, "table is at 54" },
	{ "a header table outside", FIELD(header.e_phoff), U32_MAX - 3,
	  "program-header table has" },
	{ "a header table too long", FIELD(header.e_phnum), U16_MAX, "program-header table has" },
	{ "headers of another size", FIELD(header.e_phentsize), 56, "have 56 bytes, expected 32" },
	{ "no PT_LOAD", FIELD(header.e_phnum), 1, "no PT_LOAD" },
	{ "a misaligned offset", FIELD(loads[1].p_offset), 2, "segment 1 has file offset 0x2" },
	{ "a misaligned address", FIELD(loads[1].p_vaddr), PRIVATE + 1, "virtual address" },
	{ "a misaligned load address", FIELD(loads[1].p_paddr), 3, "physical address" },
	{ "a ragged file size", FIELD(loads[1].p_filesz), 14, "file size 0xe" },
	{ "bytes that end the file", FIELD(loads[1].p_offset), sizeof(struct image) - 16 },
	{ "bytes past the file", FIELD(loads[1].p_offset), sizeof(struct image) - 12, "file ends" },
	{ "an offset that wraps", FIELD(loads[1].p_offset), U32_MAX - 3, "file ends" },
	{ "file size above memory size", FIELD(loads[1].p_memsz), 12, "above its memory size 12" },
	{ "memory that wraps", FIELD(loads[1].p_memsz), -PRIVATE, "wraps" },
	{ "a load that wraps", FIELD(loads[1].p_paddr), U32_MAX - 3, "wraps" },
	{ "overlap in execution", FIELD(loads[1].p_vaddr), BRISC_SLAB - 60, "where they execute" },
	{ "overlap in loading", FIELD(loads[1].p_paddr), BRISC_SLAB + 252, "where they load" },
	{ "entry inside the text", FIELD(header.e_entry), BRISC_SLAB + 4,
	  "0x15004, expected 0x15000" },
	{ "entry at the data", FIELD(header.e_entry), PRIVATE, "entry point" },
	{ "a record's address", FIELD(records[1][0]), 64, "puts segment 1 at 0x40" },
	{ "a record's load address", FIELD(records[1][1]), BRISC_SLAB + 256, "at 0x15100" },
	{ "text over its limit", FIELD(records[0][2]), 255,
	  "takes 256 bytes, but .segments limits" },
	{ "data over its limit", FIELD(loads[1].p_memsz), 65, "limits it to 64" },
	{ "a partial record", FIELD(sections[RECORDS].sh_size), 28, ".segments has 28 bytes" },
	{ "too few records", FIELD(sections[RECORDS].sh_size), 12, ".segments has 12 bytes" },
	{ "further records", FIELD(sections[RECORDS].sh_size), 36 },
	{ "no records", FIELD(sections[RECORDS].sh_size), 0 },
	{ "records outside", FIELD(sections[RECORDS].sh_offset), U32_MAX, "section .segments has" },
	{ "no .segments", FIELD(sections[RECORDS].sh_name), 0 },
	{ "a name outside its table", FIELD(sections[RECORDS].sh_name), U32_MAX },
	{ "no section table", FIELD(header.e_shnum), 0 },
	{ "no section names", FIELD(header.e_shstrndx), SHN_UNDEF },
	{ "a section table outside", FIELD(header.e_shoff), U32_MAX - 3, "the section table has" },
	{ "sections of another size", FIELD(header.e_shentsize), 64, "have 64 bytes, expected 40" },
	{ "names in no section", FIELD(header.e_shstrndx), SECTIONS, "names are in section 4" },
	{ "names outside", FIELD(sections[NAMES].sh_size), U32_MAX, "section .shstrtab has" },
};

TEST_ROWS(one_field)
{
	struct image *image = ftt_test_image(test, text_and_data);
	struct ftt_elf elf = {};
	struct ftt_reason why;

	memcpy((u8 *)image + row->field.offset, &row->value, row->field.size);
	expect_outcome(test, ftt_elf_parse(&elf, image, sizeof(*image), &why), &why, 0, row->says);
	KUNIT_EXPECT_EQ(test, elf.count, row->says ? 0 : 2);
}

static const struct {
	const char *name;
	u32 count, file_bytes, load_start, load_end;
	struct load loads[IMAGE_LOADS];
	const char *says;
} extent_rows[] = {
	{ "text alone", 1, 8, 400, 408, { { 400, 400, 8, 8 } } },
	{ "data below the text", 2, 12, 100, 408, { { 400, 400, 8, 8 }, { PRIVATE, 100, 4, 9 } } },
	{ "bss does not count", 2, 8, 400, 408,
	  { { 400, 400, 8, 8 }, { PRIVATE, PRIVATE, 0, 64 } } },
	{ "empty text does not count", 2, 4, 800, 804, { { 400, 400, 0, 8 }, { 800, 800, 4, 4 } } },
	{ "no bytes at all", 2, 0, 500, 500, { { 400, 500, 0, 8 }, { 100, 100, 0, 4 } } },
	{ "four that touch", 4, 16, 4, 20,
	  { { 4, 4, 4, 4 }, { 16, 16, 4, 4 }, { 8, 8, 4, 4 }, { 12, 12, 4, 4 } } },
	{ "five", .loads = { { 4, 4 }, { 8, 8 }, { 12, 12 }, { 16, 16 }, { 20, 20 } },
	  "at most 4" },
};

TEST_ROWS(extent)
{
	struct image *image = ftt_test_image(test, row->loads);
	struct ftt_elf elf = {};
	struct ftt_reason why;

	expect_outcome(test, ftt_elf_parse(&elf, image, sizeof(*image), &why), &why, 0, row->says);
	KUNIT_ASSERT_EQ(test, elf.count, row->count);
	KUNIT_EXPECT_EQ(test, elf.file_bytes, row->file_bytes);
	KUNIT_EXPECT_EQ(test, elf.load_start, row->load_start);
	KUNIT_EXPECT_EQ(test, elf.load_end, row->load_end);
	for (u32 i = 0; i < elf.count; i++)
		KUNIT_EXPECT_EQ(test, elf.segments[i].address, row->loads[i].address);
}

static void segments_point_into_an_unaligned_blob(struct kunit *test)
{
	struct image *image = ftt_test_image(test, text_and_data);
	u8 *blob = kunit_kmalloc(test, sizeof(*image) + 1, GFP_KERNEL);
	const struct ftt_segment *data;
	struct ftt_reason why;
	struct ftt_elf elf;

	KUNIT_ASSERT_NOT_NULL(test, blob);
	memcpy(++blob, image, sizeof(*image));
	KUNIT_ASSERT_EQ(test, ftt_elf_parse(&elf, blob, sizeof(*image), &why), 0);
	data = &elf.segments[1];
	KUNIT_EXPECT_EQ(test, elf.entry, BRISC_SLAB);
	KUNIT_EXPECT_EQ(test, ftt_elf_text(&elf)->flags, PF_R | PF_X);
	KUNIT_EXPECT_PTR_EQ(test, data->data, blob + image->loads[1].p_offset);
	KUNIT_EXPECT_EQ(test, data->address, PRIVATE);
	KUNIT_EXPECT_EQ(test, data->load_address, BRISC_SLAB + 256);
	KUNIT_EXPECT_EQ(test, data->file_bytes, 16);
	KUNIT_EXPECT_EQ(test, data->memory_bytes, 64);
	KUNIT_EXPECT_EQ(test, data->flags, PF_R | PF_W);
}

static void every_truncation_is_refused(struct kunit *test)
{
	struct image *image = ftt_test_image(test, text_and_data);
	size_t whole = offsetof(struct image, bytes) + 256;
	struct ftt_reason why;
	struct ftt_elf elf;

	for (size_t size = 0; size <= whole; size++)
		KUNIT_ASSERT_EQ_MSG(test, ftt_elf_parse(&elf, image, size, &why),
				    size < whole ? -EINVAL : 0, "with %zu bytes", size);
}

static void the_protocol_is_optional(struct kunit *test)
{
	struct image *image = ftt_test_image(test, text_and_data);
	struct ftt_reason why;
	struct ftt_elf elf;

	KUNIT_ASSERT_EQ(test, ftt_elf_parse(&elf, image, sizeof(*image), &why), 0);
	KUNIT_EXPECT_EQ(test, ftt_elf_protocol(&elf), IMAGE_PROTOCOL);
	image->header.e_shnum = PROTOCOL;
	KUNIT_ASSERT_EQ(test, ftt_elf_parse(&elf, image, sizeof(*image), &why), 0);
	KUNIT_EXPECT_EQ(test, ftt_elf_protocol(&elf), 0);
}

static struct kunit_case cases[] = {
	ROWS(one_field),
	ROWS(extent),
	KUNIT_CASE(segments_point_into_an_unaligned_blob),
	KUNIT_CASE(every_truncation_is_refused),
	KUNIT_CASE(the_protocol_is_optional),
	{}
};

SUITE(elf, cases);
