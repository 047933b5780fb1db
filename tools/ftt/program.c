// SPDX-License-Identifier: GPL-2.0-only
/* Reads kernels, and finds their source lines with the toolchain that built them. */
#include <sys/mman.h>
#include <unistd.h>

#include "program.h"

#define ADDR2LINE	"riscv64-unknown-elf-addr2line"
/* Room for an archive's headers too. */
#define MAX_FILE_BYTES	(DRM_FTT_PROCESSORS * DRM_FTT_MAX_IMAGE_BYTES + 4096)
#define MAX_LINE_BYTES	1024

static void check_image(struct program *program, u32 i)
{
	struct drm_ftt_image *image = &program->images[i];
	int processor = image->processor;
	const char *name = program->is_single ? program->input.name :
			   format("%s: %s", program->input.name, ftt_processor_name(processor));
	struct ftt_reason why;

	if (image->size > DRM_FTT_MAX_IMAGE_BYTES)
		die("%s: too large: the limit for an image is %u bytes", name, DRM_FTT_MAX_IMAGE_BYTES);
	if (ftt_elf_parse(&program->elf[i], (void *)(uintptr_t)image->address, image->size, &why) ||
	    (processor >= 0 && ftt_place_kernel(&program->elf[i], processor, &why)))
		die("%s: %s", name, why.text);
}

void read_program(struct input *input)
{
	struct program *program = container_of(input, struct program, input);
	char *what = format("an image is %u bytes, and for a program file", DRM_FTT_MAX_IMAGE_BYTES);
	size_t size;
	int count;

	program->blob = read_whole(input, MAX_FILE_BYTES, what, &size);
	free(what);
	count = tt_kernel_parse(program->images, &program->inputs, program->blob, size);
	program->is_single = count == -ENOEXEC;
	if (program->is_single)
		program->images[0] = tt_image(program->processor, program->blob, size);
	else if (count < 0)
		die("%s: %s", input->name, tt_error());
	else if (program->processor >= 0)
		die("%s: a program file, not one processor's image", input->name);
	program->count = program->is_single ? 1 : count;
	for (u32 i = 0; i < program->count; i++)
		check_image(program, i);
}

/* Each further line of the answer names a function that the one before was inlined into. */
static char *ask_addr2line(const struct drm_ftt_image *image, u32 address)
{
	int copy = memfd_create("image", 0);
	char *command, text[MAX_LINE_BYTES];
	size_t length;
	FILE *answer;

	if (copy < 0 || write(copy, (void *)(uintptr_t)image->address, image->size) != image->size)
		die("cannot copy an image: %m");
	command = format(ADDR2LINE " -pfis -e /proc/self/fd/%d %#x 2>/dev/null", copy, address);
	answer = need(popen(command, "re"));
	length = fread(text, 1, sizeof(text), answer);
	if (pclose(answer) && !length)
		die("cannot run " ADDR2LINE ", which comes with the kit's compiler");
	close(copy);
	free(command);
	for (size_t i = 0; i < length; i++)
		text[i] = text[i] == '\n' ? ',' : text[i];
	return printable(text, length ? length - 1 : 0);
}

char *find_line(const struct program *program, u32 address)
{
	for (u32 i = 0; i < program->count; i++) {
		const struct ftt_segment *text = program->elf[i].segments;

		if (address - text->address < text->file_bytes)
			return ask_addr2line(&program->images[i], address);
	}
	return NULL;
}
