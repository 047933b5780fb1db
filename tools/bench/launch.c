// SPDX-License-Identifier: GPL-2.0-only
/* The cost of a submit in MMIO, and of going from one op to the next in clocks. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define OPS		1000
#define SUBMITS		100
#define IMAGE_BYTES	(256 << 10)

static uint32_t repeated(const struct tt_group *group, struct drm_ftt_op op)
{
	static struct drm_ftt_op ops[OPS];

	for (int i = 0; i < OPS; i++)
		ops[i] = op;
	return list_of(group, ops, OPS);
}

static void submit_mmio(void)
{
	struct tt_group group = group_of(8, 5);
	uint32_t list = repeated(&group, tt_op_nop());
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
static double clocks_per_op(uint32_t side, struct drm_ftt_op op)
{
	struct tt_group group = group_of(side, side);
	struct reply stats = measure(&group, repeated(&group, op));

	must(tt_group_destroy(&group));
	return value(&stats, "clocks") / OPS;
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

	submit_mmio();
	figure("NOP to NOP in a list, one core", clocks_per_op(1, tt_op_nop()), "clocks", "<=", 100,
	       "modelled", "Foundry: 313");
	figure("Between dependent ops, 100 cores of five processors",
	       clocks_per_op(10, tt_op_run(empty_program(), TT_ARRAY(&arg, 1))), "clocks", "<=", 800,
	       "modelled", "tt-metal: about 2,500");
}
