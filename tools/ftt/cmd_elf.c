// SPDX-License-Identifier: GPL-2.0-only
/* ftt elf: checks an image, or those of a program file, with the driver's own parser. */
#include <foundry_tt/l1.h>
#include <linux/elf.h>

#include "program.h"

enum { KEY_AS = FIRST_LONG_KEY };

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct program *r = state->input;

	switch (key) {
	case KEY_AS:
		for (r->processor = 0; r->processor < FTT_PROCESSORS; r->processor++)
			if (!strcasecmp(arg, ftt_processor_name(r->processor)))
				return 0;
		usage_error(state, "--as takes brisc, ncrisc, trisc0, trisc1 or trisc2, not '%s'",
			    arg);
		return EINVAL;
	case ARGP_KEY_ARG:
		if (r->input.path)
			return ARGP_ERR_UNKNOWN;
		r->input.path = arg;
		return 0;
	case ARGP_KEY_NO_ARGS:
		usage_error(state, "expected an ELF file");
		return EINVAL;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "as", KEY_AS, "PROCESSOR",
		  .doc = "Also check its placement for brisc, ncrisc, trisc0, trisc1 or trisc2" },
		{}
	},
	.parser = parse,
	.args_doc = "FILE",
	.doc = "Check and describe a kernel image or a program file, without a card.\v"
	       "FILE may be -, for standard input.",
};

/* One past the highest byte that the image loads or uses within a region. */
static u32 top_within(const struct ftt_elf *elf, u32 start, u32 bytes)
{
	u32 top = start;

	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *seg = &elf->segments[i];

		if (ftt_elf_overlap(start, bytes, seg->load_address, seg->file_bytes))
			top = max(top, seg->load_address + seg->file_bytes);
		if (ftt_elf_overlap(start, bytes, seg->address, seg->memory_bytes))
			top = max(top, seg->address + seg->memory_bytes);
	}
	return top;
}

static void print_room(const struct ftt_elf *elf)
{
	int owner = ftt_slab_owner(elf->entry);
	struct ftt_reason why;
	u32 slab, ram;

	if (owner < 0) {
		puts("slab         none: this is not linked as a kernel");
		return;
	}
	if (ftt_place_kernel(elf, owner, &why)) {
		printf("slab         %s, but it cannot run there: %s\n", ftt_processor_name(owner),
		       why.text);
		return;
	}
	slab = top_within(elf, FTT_L1_SLAB(owner), FTT_SLAB_BYTES) - FTT_L1_SLAB(owner);
	ram = top_within(elf, FTT_PRIVATE_RAM, FTT_PRIVATE_BYTES(owner)) - FTT_PRIVATE_RAM;
	printf("slab         %s: %u of %u bytes used, %u left\n", ftt_processor_name(owner), slab,
	       FTT_SLAB_BYTES, FTT_SLAB_BYTES - slab);
	printf("private RAM  %u of %u bytes used, %u left for the stack\n", ram,
	       FTT_PRIVATE_BYTES(owner), FTT_PRIVATE_BYTES(owner) - ram);
}

static void print_image(const struct ftt_elf *elf)
{
	printf("entry        %#x\n", elf->entry);
	for (u32 i = 0; i < elf->count; i++) {
		const struct ftt_segment *seg = &elf->segments[i];

		printf("segment %u    %c%c%c executes at %#x, loads at %#x, %u bytes in the file, %u in memory\n",
		       i, seg->flags & PF_R ? 'r' : '-', seg->flags & PF_W ? 'w' : '-',
		       seg->flags & PF_X ? 'x' : '-', seg->address, seg->load_address,
		       seg->file_bytes, seg->memory_bytes);
	}
	printf("load extent  %#x to %#x, holding %u bytes\n", elf->load_start, elf->load_end,
	       elf->file_bytes);
	if (ftt_elf_protocol(elf))
		printf("protocol     %u\n", ftt_elf_protocol(elf));
	print_room(elf);
}

int cmd_elf(int argc, char **argv)
{
	struct program program = { .processor = -1 };

	argp_parse(&argp, argc, argv, 0, NULL, &program);
	read_program(&program.input);
	if (program.inputs)
		printf("element-wise, with %u input%s\n\n", program.inputs, program.inputs > 1 ? "s" : "");
	for (u32 i = 0; i < program.count; i++) {
		if (i)
			putchar('\n');
		print_image(&program.elf[i]);
	}
	free(program.blob);
	return EXIT_SUCCESS;
}
