// SPDX-License-Identifier: GPL-2.0-only
/* The cost of a submit in MMIO, and of going from one op to the next in clocks. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define OPS		1000
#define LONGER_OPS	100
#define ROW		2048
#define EPSILON		1e-5f
#define SUBMITS		100
#define IMAGE_BYTES	(256 << 10)

/* A list in which the two ops take turns. */
static uint32_t repeated(const struct tt_group *group, struct drm_ftt_op even, struct drm_ftt_op odd,
			 int count)
{
	static struct drm_ftt_op ops[OPS];

	for (int i = 0; i < count; i++)
		ops[i] = i % 2 ? odd : even;
	return list_of(group, ops, count);
}

static void submit_mmio(void)
{
	struct tt_group group = group_of(8, 5);
	uint32_t list = repeated(&group, tt_op_nop(), tt_op_nop(), OPS);
	struct reply before = ask("mmio"), after;

	for (int i = 0; i < SUBMITS; i++)
		run_list(&group, list);
	after = ask("mmio");
	figure("MMIO written per submit of 1,000 ops, 40 cores",
	       (value(&after, "write_bytes") - value(&before, "write_bytes")) / SUBMITS, "B", "<=",
	       40, "counted", "Foundry: 32 B per op, for each core");
	figure("MMIO reads per submit", (value(&after, "reads") - value(&before, "reads")) / SUBMITS,
	       "", "<=", 0, "counted", "Foundry: 5, for each core");
	must(tt_group_destroy(&group));
}

/* The whole job over its length, so fetching the commands and the program is included. */
static double clocks_per_op(uint32_t side, struct drm_ftt_op even, struct drm_ftt_op odd, int count)
{
	struct tt_group group = group_of(side, side);
	uint32_t list = repeated(&group, even, odd, count);
	struct reply stats = measure(&group, list);

	must(tt_destroy(card, list));
	must(tt_group_destroy(&group));
	return value(&stats, "clocks") / count;
}

/* Each op reads what the one before it wrote. */
static void small_ops(void)
{
	uint64_t bytes = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, 1, ROW);
	struct tt_buffer memory = buffer_of(3 * bytes, DRM_FTT_PLACE_INTERLEAVED);
	struct drm_ftt_operand a = tt_at(&memory, 0), b = tt_at(&memory, bytes);
	struct drm_ftt_operand c = tt_at(&memory, 2 * bytes);

	figure("Dependent ADD of 1 x 2048, 100 cores",
	       clocks_per_op(10, tt_op_add(b, a, c, 1, ROW), tt_op_add(a, b, c, 1, ROW), LONGER_OPS),
	       "clocks", "<=", 1500, "modelled", "");
	figure("Dependent RMS norm of 1 x 2048, 100 cores",
	       clocks_per_op(10, tt_op_rms_norm(b, a, c, 1, ROW, EPSILON),
			     tt_op_rms_norm(a, b, c, 1, ROW, EPSILON), LONGER_OPS),
	       "clocks", "<=", 2500, "modelled", "");
}

static uint32_t empty_program(void)
{
	static const char * const names[] = { "brisc", "ncrisc", "trisc0", "trisc1", "trisc2" };
	static char files[DRM_FTT_PROCESSORS][IMAGE_BYTES];
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	uint32_t program;

	for (int i = 0; i < DRM_FTT_PROCESSORS; i++) {
		char path[4096];
		FILE *file;

		snprintf(path, sizeof(path), "%s/build/kernels/tools/bench/kernels/empty.%s.elf",
			 getenv("FTT_TOP") ?: ".", names[i]);
		file = fopen(path, "rb");
		if (!file)
			err(1, "%s", path);
		images[i] = tt_image(i, files[i], fread(files[i], 1, IMAGE_BYTES, file));
		fclose(file);
	}
	must(tt_program_create(card, TT_ARRAY(images, DRM_FTT_PROCESSORS), &program));
	return program;
}

void bench_launch(void)
{
	struct drm_ftt_arg arg = tt_arg((1 << DRM_FTT_PROCESSORS) - 1, 0);
	struct drm_ftt_op nop = tt_op_nop(), one = tt_op_run(empty_program(), TT_ARRAY(&arg, 1));
	struct drm_ftt_op other = tt_op_run(empty_program(), TT_ARRAY(&arg, 1));

	submit_mmio();
	untargeted("A job of one NOP, one core", clocks_per_op(1, nop, nop, 1), "", "clocks");
	figure("NOP to NOP in a list, one core", clocks_per_op(1, nop, nop, OPS), "clocks", "<=", 100,
	       "modelled", "Foundry: 313");
	figure("Between runs of one empty program, 100 cores", clocks_per_op(10, one, one, OPS),
	       "clocks", "<=", 800, "modelled", "");
	figure("Between two different empty programs, 100 cores",
	       clocks_per_op(10, one, other, LONGER_OPS), "clocks", "<=", 1500, "modelled",
	       "tt-metal: 3,121 clocks");
	small_ops();
}
