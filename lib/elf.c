// SPDX-License-Identifier: GPL-2.0-only
/* Checks an ELF image and finds its segments, copying nothing and trusting nothing. */
#include <linux/elf.h>

#include "elf.h"

#define RISCV_COMPRESSED	BIT(0)
#define WORD			4

/* The blob has any alignment, so fields are read by offset and never through a struct. */
#define HALF(at, type, field)	get_unaligned_le16((at) + offsetof(type, field))
#define FULL(at, type, field)	get_unaligned_le32((at) + offsetof(type, field))

/* One record of the .segments section, in the vendor's layout. */
struct segment_record {
	u32 address;
	u32 address_again;
	u32 limit;
};

struct span {
	const u8 *at;
	size_t size;
};

static bool holds(struct span blob, u32 offset, u64 bytes)
{
	return offset + bytes <= blob.size;
}

static int check_header(struct span blob, struct ftt_reason *why)
{
	const u8 *head = blob.at;

	if (blob.size < SELFMAG || memcmp(head, ELFMAG, SELFMAG))
		return ftt_refuse(why, -EINVAL,
				  "not an ELF file: expected it to start 7f 'E' 'L' 'F'");
	if (blob.size < sizeof(Elf32_Ehdr))
		return ftt_refuse(why, -EINVAL,
				  "the file ends after %zu bytes; an ELF header has %zu",
				  blob.size, sizeof(Elf32_Ehdr));
	if (head[EI_CLASS] != ELFCLASS32)
		return ftt_refuse(why, -EINVAL,
				  "ELF class %u, expected 32-bit (1): use -march=rv32im -mabi=ilp32",
				  head[EI_CLASS]);
	if (head[EI_DATA] != ELFDATA2LSB)
		return ftt_refuse(why, -EINVAL, "ELF byte order %u, expected little-endian (1)",
				  head[EI_DATA]);
	if (HALF(head, Elf32_Ehdr, e_type) != ET_EXEC)
		return ftt_refuse(why, -EINVAL,
				  "ELF type %u, expected a linked executable, ET_EXEC (2)",
				  HALF(head, Elf32_Ehdr, e_type));
	if (HALF(head, Elf32_Ehdr, e_machine) != EM_RISCV)
		return ftt_refuse(why, -EINVAL, "ELF machine %u, expected RISC-V (%u)",
				  HALF(head, Elf32_Ehdr, e_machine), EM_RISCV);
	/* These cores take a compressed encoding as an instruction for the coprocessor. */
	if (FULL(head, Elf32_Ehdr, e_flags) & RISCV_COMPRESSED)
		return ftt_refuse(why, -EINVAL,
				  "built with compressed instructions, expected -march=rv32im");
	return 0;
}

static int check_words(const u8 *phdr, u32 index, struct ftt_reason *why)
{
	static const struct {
		const char *name;
		size_t offset;
	} fields[] = {
		{ "file offset", offsetof(Elf32_Phdr, p_offset) },
		{ "virtual address", offsetof(Elf32_Phdr, p_vaddr) },
		{ "physical address", offsetof(Elf32_Phdr, p_paddr) },
		{ "file size", offsetof(Elf32_Phdr, p_filesz) },
	};

	for (u32 i = 0; i < ARRAY_SIZE(fields); i++) {
		u32 value = get_unaligned_le32(phdr + fields[i].offset);

		if (value % WORD)
			return ftt_refuse(why, -EINVAL,
					  "segment %u has %s %#x, expected a multiple of 4",
					  index, fields[i].name, value);
	}
	return 0;
}

static int check_apart(const struct ftt_elf *elf, const struct ftt_segment *next,
		       struct ftt_reason *why)
{
	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *seg = &elf->segments[i];

		if (ftt_elf_overlap(seg->address, seg->memory_bytes,
				    next->address, next->memory_bytes))
			return ftt_refuse(why, -EINVAL,
					  "segments %u and %u overlap where they execute, %#x and %#x",
					  i, elf->count, seg->address, next->address);
		if (ftt_elf_overlap(seg->load_address, seg->file_bytes,
				    next->load_address, next->file_bytes))
			return ftt_refuse(why, -EINVAL,
					  "segments %u and %u overlap where they load, %#x and %#x",
					  i, elf->count, seg->load_address, next->load_address);
	}
	return 0;
}

static int add_segment(struct ftt_elf *elf, struct span blob, const u8 *phdr,
		       struct ftt_reason *why)
{
	u32 offset = FULL(phdr, Elf32_Phdr, p_offset), end;
	struct ftt_segment seg = {
		.address = FULL(phdr, Elf32_Phdr, p_vaddr),
		.load_address = FULL(phdr, Elf32_Phdr, p_paddr),
		.file_bytes = FULL(phdr, Elf32_Phdr, p_filesz),
		.memory_bytes = FULL(phdr, Elf32_Phdr, p_memsz),
		.flags = FULL(phdr, Elf32_Phdr, p_flags),
	};
	int err;

	if (elf->count == FTT_ELF_MAX_SEGMENTS)
		return ftt_refuse(why, -EINVAL, "a fifth PT_LOAD segment, expected at most %u",
				  FTT_ELF_MAX_SEGMENTS);
	err = check_words(phdr, elf->count, why);
	if (err)
		return err;
	/* A linker may leave the offset of a segment without bytes past the end. */
	if (!seg.file_bytes)
		offset = 0;
	if (!holds(blob, offset, seg.file_bytes))
		return ftt_refuse(why, -EINVAL,
				  "segment %u has %u bytes at offset %u, but the file ends at %zu",
				  elf->count, seg.file_bytes, offset, blob.size);
	if (seg.file_bytes > seg.memory_bytes)
		return ftt_refuse(why, -EINVAL,
				  "segment %u has file size %u, above its memory size %u",
				  elf->count, seg.file_bytes, seg.memory_bytes);
	if (check_add_overflow(seg.address, seg.memory_bytes, &end) ||
	    check_add_overflow(seg.load_address, seg.file_bytes, &end))
		return ftt_refuse(why, -EINVAL,
				  "segment %u, at %#x and loaded at %#x, wraps past 4 GiB",
				  elf->count, seg.address, seg.load_address);
	err = check_apart(elf, &seg, why);
	if (err)
		return err;

	/* Until a segment has bytes, the extent is empty and at the text's load address. */
	if (!elf->count || (seg.file_bytes && !elf->file_bytes)) {
		elf->load_start = seg.load_address;
		elf->load_end = end;
	} else if (seg.file_bytes) {
		elf->load_start = min(elf->load_start, seg.load_address);
		elf->load_end = max(elf->load_end, end);
	}
	seg.data = blob.at + offset;
	elf->file_bytes += seg.file_bytes;
	elf->segments[elf->count++] = seg;
	return 0;
}

static int read_segments(struct ftt_elf *elf, struct span blob, struct ftt_reason *why)
{
	u32 offset = FULL(blob.at, Elf32_Ehdr, e_phoff);
	u32 count = HALF(blob.at, Elf32_Ehdr, e_phnum);
	u32 stride = HALF(blob.at, Elf32_Ehdr, e_phentsize);

	if (!offset || !count)
		return ftt_refuse(why, -EINVAL, "the program-header table is missing");
	if (offset % WORD)
		return ftt_refuse(why, -EINVAL,
				  "the program-header table is at %u, expected a multiple of 4",
				  offset);
	if (stride != sizeof(Elf32_Phdr))
		return ftt_refuse(why, -EINVAL, "program headers have %u bytes, expected %zu",
				  stride, sizeof(Elf32_Phdr));
	if (!holds(blob, offset, count * stride))
		return ftt_refuse(why, -EINVAL,
				  "the program-header table has %u bytes at %u, but the file ends at %zu",
				  count * stride, offset, blob.size);

	for (u32 i = 0; i < count; i++) {
		const u8 *phdr = blob.at + offset + i * stride;
		int err;

		if (FULL(phdr, Elf32_Phdr, p_type) != PT_LOAD)
			continue;
		err = add_segment(elf, blob, phdr, why);
		if (err)
			return err;
	}
	if (!elf->count)
		return ftt_refuse(why, -EINVAL, "no PT_LOAD segment, expected 1 to %u",
				  FTT_ELF_MAX_SEGMENTS);

	elf->entry = FULL(blob.at, Elf32_Ehdr, e_entry);
	if (elf->entry != ftt_elf_text(elf)->address)
		return ftt_refuse(why, -EINVAL,
				  "the entry point is %#x, expected %#x, where the first segment starts",
				  elf->entry, ftt_elf_text(elf)->address);
	return 0;
}

/* Records pair with the segments in order. Newer vendor scripts add further ones. */
static int check_records(const struct ftt_elf *elf, struct span records, struct ftt_reason *why)
{
	const size_t each = sizeof(struct segment_record);

	if (!records.size)
		return 0;
	if (records.size % each || records.size < elf->count * each)
		return ftt_refuse(why, -EINVAL,
				  ".segments has %zu bytes, expected %zu for each of %u segments",
				  records.size, each, elf->count);

	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *seg = &elf->segments[i];
		const u8 *record = records.at + i * each;
		u32 address = FULL(record, struct segment_record, address);
		u32 limit = FULL(record, struct segment_record, limit);

		if (address == seg->address)
			address = FULL(record, struct segment_record, address_again);
		if (address != seg->address)
			return ftt_refuse(why, -EINVAL,
					  ".segments puts segment %u at %#x, but it executes at %#x",
					  i, address, seg->address);
		if (ALIGN((u64)seg->memory_bytes, WORD) > limit)
			return ftt_refuse(why, -EINVAL,
					  "segment %u takes %u bytes, but .segments limits it to %u",
					  i, seg->memory_bytes, limit);
	}
	return 0;
}

static int section_bytes(struct span blob, const u8 *shdr, const char *name, struct span *bytes,
			 struct ftt_reason *why)
{
	u32 offset = FULL(shdr, Elf32_Shdr, sh_offset);
	u32 size = FULL(shdr, Elf32_Shdr, sh_size);

	if (!size || FULL(shdr, Elf32_Shdr, sh_type) == SHT_NOBITS)
		return 0;
	if (!holds(blob, offset, size))
		return ftt_refuse(why, -EINVAL,
				  "section %s has %u bytes at offset %u, but the file ends at %zu",
				  name, size, offset, blob.size);
	*bytes = (struct span){ blob.at + offset, size };
	return 0;
}

/* Leaves @found alone if there is no such section, as in a stripped image. */
static int find_section(struct span blob, const char *name, struct span *found,
			struct ftt_reason *why)
{
	u32 offset = FULL(blob.at, Elf32_Ehdr, e_shoff);
	u32 count = HALF(blob.at, Elf32_Ehdr, e_shnum);
	u32 stride = HALF(blob.at, Elf32_Ehdr, e_shentsize);
	u32 names_index = HALF(blob.at, Elf32_Ehdr, e_shstrndx);
	size_t length = strlen(name) + 1;
	struct span names = {};
	int err;

	if (!holds(blob, offset, (u64)count * stride))
		return ftt_refuse(why, -EINVAL,
				  "the section table has %u bytes at %u, but the file ends at %zu",
				  count * stride, offset, blob.size);
	if (!offset || !count)
		return 0;
	if (stride != sizeof(Elf32_Shdr))
		return ftt_refuse(why, -EINVAL, "section headers have %u bytes, expected %zu",
				  stride, sizeof(Elf32_Shdr));
	if (names_index >= count)
		return ftt_refuse(why, -EINVAL, "section names are in section %u, but there are %u",
				  names_index, count);
	err = section_bytes(blob, blob.at + offset + names_index * stride, ".shstrtab", &names,
			    why);
	if (err)
		return err;

	for (u32 i = 0; i < count; i++) {
		const u8 *shdr = blob.at + offset + i * stride;
		u32 at = FULL(shdr, Elf32_Shdr, sh_name);

		if (holds(names, at, length) && !memcmp(names.at + at, name, length))
			return section_bytes(blob, shdr, name, found, why);
	}
	return 0;
}

/**
 * ftt_elf_parse() - Check an image and describe it.
 * @elf: Written on success.
 * @blob: The file, at any alignment. It must not change while @elf is in use.
 * @size: Its length.
 * @why: The reason for a refusal.
 *
 * Where the image may go is a second question, for ftt_place_kernel().
 *
 * Return: Zero or -EINVAL.
 */
int ftt_elf_parse(struct ftt_elf *elf, const void *blob, size_t size, struct ftt_reason *why)
{
	struct span file = { blob, size }, records = {}, protocol = {};
	struct ftt_elf parsed = {};
	int err;

	err = check_header(file, why) ?:
	      read_segments(&parsed, file, why) ?:
	      find_section(file, ".segments", &records, why) ?:
	      check_records(&parsed, records, why) ?:
	      find_section(file, ".ftt_protocol", &protocol, why);
	if (err)
		return err;

	if (protocol.size >= WORD)
		parsed.protocol = get_unaligned_le32(protocol.at);
	*elf = parsed;
	return 0;
}

/**
 * ftt_elf_section() - Find a section by its name.
 * @blob: A file that ftt_elf_parse() has accepted.
 * @size: Its length.
 * @name: The section's.
 * @data: Its bytes, inside @blob.
 * @bytes: How many; zero if there is no such section.
 * @why: The reason for a refusal.
 *
 * Return: Zero, or -EINVAL if the section leaves the file.
 */
int ftt_elf_section(const void *blob, size_t size, const char *name, const void **data,
		    size_t *bytes, struct ftt_reason *why)
{
	struct span found = {};
	int err = find_section((struct span){ blob, size }, name, &found, why);

	*data = found.at;
	*bytes = found.size;
	return err;
}
