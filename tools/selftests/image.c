// SPDX-License-Identifier: GPL-2.0-only
/* Each rule for ELF images has a reason of its own, which reaches the caller. */
#include <elf.h>

#include <foundry_tt/l1.h>

#include "selftest.h"

#define SLAB		FTT_L1_SLAB(FTT_BRISC)
#define LI_A0_ZERO	0x00000513
#define RETURN		0x00008067

/* A whole image: text, data, room for more segments, and a .segments section. */
struct file {
	Elf32_Ehdr head;
	Elf32_Phdr segments[5];
	Elf32_Shdr sections[3];
	u32 records[2][3];
	char names[12];
	u32 text[2];
	u32 data;
};

#define AT(member)	offsetof(struct file, member)

static const struct file good = {
	.head = {
		.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC, .e_machine = EM_RISCV, .e_entry = SLAB,
		.e_phoff = AT(segments), .e_phentsize = sizeof(Elf32_Phdr), .e_phnum = 2,
		.e_shoff = AT(sections), .e_shentsize = sizeof(Elf32_Shdr), .e_shnum = 3,
		.e_shstrndx = 2,
	},
	.segments = {
		{ PT_LOAD, AT(text), SLAB, SLAB, 8, 8, PF_R | PF_X },
		{ PT_LOAD, AT(data), FTT_PRIVATE_RAM, SLAB + 8, 4, 16, PF_R | PF_W },
		{ PT_LOAD }, { PT_LOAD }, { PT_LOAD },
	},
	.sections = {
		[1] = { 1, SHT_PROGBITS, .sh_offset = AT(records),
			.sh_size = sizeof(good.records) },
		[2] = { 0, SHT_STRTAB, .sh_offset = AT(names), .sh_size = sizeof(good.names) },
	},
	.records = { { SLAB, SLAB, 8 }, { FTT_PRIVATE_RAM, FTT_PRIVATE_RAM, 16 } },
	.names = "\0.segments",
	.text = { LI_A0_ZERO, RETURN },
};

struct change {
	u32 offset, bytes, value;
};

#define SET(member, value)	{ AT(member), sizeof(good.member), value }
#define NO_SECTIONS		SET(head.e_shnum, 0)

static const struct {
	const char *reason;
	struct change changes[4];
} cases[] = {
	{ "not an ELF file", { SET(head.e_ident[EI_MAG1], 'e') } },
	{ "class 2, expected 32-bit", { SET(head.e_ident[EI_CLASS], ELFCLASS64) } },
	{ "little-endian", { SET(head.e_ident[EI_DATA], ELFDATA2MSB) } },
	{ "type 1, expected a linked executable", { SET(head.e_type, ET_REL) } },
	{ "machine 62, expected RISC-V", { SET(head.e_machine, EM_X86_64) } },
	{ "compressed", { SET(head.e_flags, EF_RISCV_RVC) } },
	{ "table is missing", { SET(head.e_phoff, 0) } },
	{ "table is at 54", { SET(head.e_phoff, 54) } },
	{ "program headers have 56 bytes", { SET(head.e_phentsize, 56) } },
	{ "program-header table has 3200 bytes", { SET(head.e_phnum, 100) } },
	{ "file offset 0x2", { SET(segments[1].p_offset, 2) } },
	{ "virtual address 0xffb00002", { SET(segments[1].p_vaddr, FTT_PRIVATE_RAM + 2) } },
	{ "physical address 0x15012", { SET(segments[1].p_paddr, SLAB + 18) } },
	{ "file size 0x3", { SET(segments[1].p_filesz, 3) } },
	{ "segment 1 has 8 bytes at offset", { SET(segments[1].p_filesz, 8) } },
	{ "fifth PT_LOAD", { SET(head.e_phnum, 5) } },
	{ "no PT_LOAD", { SET(segments[0].p_type, PT_NOTE), SET(segments[1].p_type, PT_NOTE) } },
	{ "entry point is 0x15004, expected 0x15000", { SET(head.e_entry, SLAB + 4) } },
	{ ".segments puts segment 1 at 0x4", { SET(records[1][0], 4) } },
	{ "takes 16 bytes, but .segments limits it to 12", { SET(records[1][2], 12) } },
	{ "above its memory size", { SET(segments[0].p_memsz, 4) } },
	{ "wraps", { SET(segments[1].p_memsz, -4) } },
	{ "overlap where they execute", { SET(segments[1].p_vaddr, SLAB + 4) } },
	{ "overlap where they load", { SET(segments[1].p_paddr, SLAB + 4) } },
	{ "section table has", { SET(head.e_shoff, sizeof(good)) } },
	{ "(trisc0 slab), expected the brisc slab",
	  { NO_SECTIONS, SET(head.e_entry, FTT_L1_SLAB(FTT_TRISC0)),
	    SET(segments[0].p_vaddr, FTT_L1_SLAB(FTT_TRISC0)) } },
	{ "in no slab", { NO_SECTIONS, SET(head.e_entry, FTT_L1_FIRMWARE),
			  SET(segments[0].p_vaddr, FTT_L1_FIRMWARE) } },
	{ "executes at 0x15000 but loads at 0x15100", { SET(segments[0].p_paddr, SLAB + 256) } },
	{ "segment 1 loads at 0x9f80", { SET(segments[1].p_paddr, FTT_L1_STAGING) } },
	{ "takes 12292 bytes of the slab; the limit is 12288",
	  { SET(segments[1].p_paddr, SLAB + FTT_SLAB_BYTES) } },
	{ "segment 1 executes at 0x26000",
	  { NO_SECTIONS, SET(segments[1].p_vaddr, FTT_L1_CB_ARENA) } },
	{ "8192 bytes of private RAM",
	  { NO_SECTIONS, SET(segments[1].p_memsz, FTT_MOVER_RAM_BYTES) } },
};

static int load(int fd, const void *file, u32 size, u32 *program)
{
	struct drm_ftt_image image = tt_image(DRM_FTT_BRISC, file, size);

	return tt_program_create(fd, TT_ARRAY(&image, 1), program);
}

static void check_runs(int fd, const void *file, u32 size)
{
	struct tt_group group = new_group(fd, 1, 0);
	u32 program;

	OK(load(fd, file, size, &program));
	OK(EXECUTE(&group, tt_op_run(program, NO_ARGS)));
}

TEST(each_broken_rule_is_named_and_nothing_reaches_the_card, .needs = NEEDS_RIG)
{
	long long writes = sim_value("mmio", "writes");
	int fd = open_card();
	u32 program;

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct file file = good;

		for (u32 j = 0; j < ARRAY_SIZE(cases->changes); j++) {
			const struct change *change = &cases[i].changes[j];

			memcpy((u8 *)&file + change->offset, &change->value, change->bytes);
		}
		REFUSED(load(fd, &file, sizeof(file), &program), EINVAL, cases[i].reason);
		CHECK(strstr(tt_error(), ": brisc: "));
	}
	CHECK_EQ(sim_value("mmio", "writes"), writes);
	check_runs(fd, &good, sizeof(good));
}

TEST(a_truncated_file_is_refused_at_every_length)
{
	int fd = open_card();
	u32 program;

	for (u32 size = 0; size < sizeof(good); size++)
		REFUSED(load(fd, &good, size, &program), EINVAL, "brisc: ");
}

TEST(a_file_may_be_large_and_unaligned_up_to_the_limit)
{
	u8 *blob = calloc(1, DRM_FTT_MAX_IMAGE_BYTES + 2) + 1;
	int fd = open_card();
	u32 program;

	memcpy(blob, &good, sizeof(good));
	check_runs(fd, blob, DRM_FTT_MAX_IMAGE_BYTES);
	REFUSED(load(fd, blob, DRM_FTT_MAX_IMAGE_BYTES + 1, &program), E2BIG,
		"4194305 bytes; the limit");
}

TEST(other_kinds_of_segment_are_skipped_and_the_file_is_copied)
{
	struct tt_group group = new_group(open_card(), 1, 0);
	struct file file = good;
	u32 program;

	file.head.e_phnum = 4;
	memmove(&file.segments[2], file.segments, 2 * sizeof(*file.segments));
	file.segments[0] = (Elf32_Phdr) { PT_GNU_STACK, 1, 1, 1, UINT32_MAX };
	file.segments[1].p_type = PT_NOTE;
	OK(load(group.fd, &file, sizeof(file), &program));
	memset(&file, 0, sizeof(file));
	OK(EXECUTE(&group, tt_op_run(program, NO_ARGS)));
}

TEST(a_program_has_one_to_five_images_for_different_processors)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS + 1];
	int fd = open_card();
	u32 program;

	for (u32 i = 0; i < ARRAY_SIZE(images); i++)
		images[i] = read_image("exit", i % DRM_FTT_PROCESSORS);
	REFUSED(tt_program_create(fd, TT_ARRAY(images, 0), &program), EINVAL, "empty");
	REFUSED(tt_program_create(fd, TT_ARRAY(images, 6), &program), E2BIG, "limit is 5");
	images[1] = images[0];
	REFUSED(tt_program_create(fd, TT_ARRAY(images, 2), &program), EINVAL, "brisc has two");
	images[1].processor = DRM_FTT_PROCESSORS;
	REFUSED(tt_program_create(fd, TT_ARRAY(images, 2), &program), EINVAL, "unknown");
	images[1].processor = DRM_FTT_NCRISC;
	REFUSED(tt_program_create(fd, TT_ARRAY(images, 2), &program), EINVAL,
		"ncrisc: linked at 0x15000");
}
