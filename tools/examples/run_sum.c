// SPDX-License-Identifier: MIT
/* Launches the kit's example sum.c, to add up the numbers from 1 to 10,000 on eight cores. */
#include <err.h>
#include <stdio.h>
#include <tt.h>

enum { COUNT = 10000, CORES = 8, BRISC = 1 << DRM_FTT_BRISC };

static int must(int result)
{
	if (result < 0)
		errx(1, "%s", tt_error());
	return result;
}

static uint32_t load(int card, const char *path)
{
	static char elf[DRM_FTT_MAX_IMAGE_BYTES];
	FILE *file = fopen(path, "rb");
	struct drm_ftt_image image;
	uint32_t program;

	if (!file)
		err(1, "%s", path);
	image = tt_image(DRM_FTT_BRISC, elf, fread(elf, 1, sizeof(elf), file));
	fclose(file);
	must(tt_program_create(card, TT_ARRAY(&image, 1), &program));
	return program;
}

int main(void)
{
	int card = must(tt_open(TT_ANY_CARD, 0));
	struct drm_ftt_cb cbs[] = { { 4096, 1 }, { 16, CORES } };
	struct drm_ftt_arg args[3];
	struct tt_buffer words, total;
	struct tt_group group;
	struct drm_ftt_op op;

	must(tt_group_create_shape(card, &group, CORES / 2, 2, 0, DRM_FTT_GROUP_WAIT));
	must(tt_buffer_create(card, &words, COUNT * sizeof(uint32_t), DRM_FTT_PLACE_HOST, 0));
	must(tt_buffer_create(card, &total, sizeof(uint32_t), DRM_FTT_PLACE_HOST, 0));
	for (uint32_t i = 0; i < COUNT; i++)
		((uint32_t *)words.data)[i] = i + 1;

	args[0] = tt_arg_buffer(BRISC, tt_at(&words, 0));
	args[1] = tt_arg(BRISC, COUNT);
	args[2] = tt_arg_buffer(BRISC, tt_at(&total, 0));
	op = tt_op_run(load(card, "sum.brisc.elf"), TT_ARRAY(args, 3));
	op.cbs = TT_ARRAY(cbs, 2);
	op.semaphores = 1;
	must(tt_execute(&group, TT_ARRAY(&op, 1)));
	printf("%u\n", *(uint32_t *)total.data);
	return 0;
}
