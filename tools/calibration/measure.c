// SPDX-License-Identifier: GPL-2.0-only
/* Runs one point of the calibration as an ordinary program, on cores of its own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <tt.h>

#include "calibration.h"

#define NOCS		2
#define PAGE_BYTES	4096
#define ARG_WORDS	(sizeof(struct calibration_args) / sizeof(uint32_t))

asm(".pushsection .rodata\n"
	"traffic_brisc: .incbin \"traffic.brisc.elf\"\n"
	"traffic_ncrisc: .incbin \"traffic.ncrisc.elf\"\n"
	"traffic_end: .popsection");
extern const char traffic_brisc[], traffic_ncrisc[], traffic_end[];

/* Whatever has a handle is released at the end. */
struct run {
	int fd;
	const struct calibration_point *point;
	const struct calibration_traffic *traffic;
	struct tt_group group;
	struct tt_buffer memory, results;
	uint32_t program, processors;
};

void calibration_name(const struct calibration_point *point, char name[CALIBRATION_NAME_BYTES])
{
	snprintf(name, CALIBRATION_NAME_BYTES, "%s: %u x %u B", point->experiment->name,
		 point->count, point->bytes);
}

/*
 * A multicast from anywhere but its first corner goes round the torus, where it must not meet
 * another client's, so it takes the whole card.
 */
static bool needs_whole_card(const struct calibration_traffic *t)
{
	return t->action[0] == CALIBRATION_MULTICAST &&
	       (t->senders.column != t->targets.column || t->senders.row != t->targets.row);
}

/* How far into each bank the kernel goes. */
static uint64_t bank_bytes(const struct run *run)
{
	const struct calibration_traffic *t = run->traffic;
	uint32_t turns = t->far_end == CALIBRATION_OWN_BANK ?
			 howmany(t->senders.width * t->senders.height, t->banks) : 1;

	if (!t->sequential)
		return CALIBRATION_MAX_BYTES;
	return roundup((uint64_t)turns * NOCS * run->point->count * run->point->bytes,
		       DRM_FTT_STRIPE_BYTES);
}

static int create_buffers(struct run *run, uint32_t banks)
{
	uint32_t processors = run->group.width * run->group.height * NOCS;
	bool dram = run->traffic->banks;

	return tt_buffer_create(run->fd, &run->memory,
				dram ? banks * bank_bytes(run) : CALIBRATION_HOST_PAGES * PAGE_BYTES,
				dram ? DRM_FTT_PLACE_INTERLEAVED : DRM_FTT_PLACE_HOST, 0) ?:
	       tt_buffer_create(run->fd, &run->results, processors * sizeof(struct calibration_result),
				DRM_FTT_PLACE_HOST, 0);
}

static int lease(struct run *run)
{
	const struct calibration_traffic *t = run->traffic;
	uint32_t width = MAX(t->senders.column + t->senders.width, t->targets.column + t->targets.width);
	uint32_t height = MAX(t->senders.row + t->senders.height, t->targets.row + t->targets.height);
	struct drm_ftt_device_info card;
	int err = tt_query(run->fd, DRM_FTT_QUERY_DEVICE, 0, &card, sizeof(card));

	if (err < 0)
		return err;
	if (t->far_end == CALIBRATION_NEAREST_BANK)
		width = card.grid_width;
	if (width > card.grid_width || height > card.grid_height || t->banks > card.dram_banks)
		return -EOPNOTSUPP;
	if (needs_whole_card(t)) {
		width = card.grid_width;
		height = card.grid_height;
	}
	return tt_group_create_shape(run->fd, &run->group, width, height, 0, 0) ?:
	       create_buffers(run, card.dram_banks);
}

static int create_program(struct run *run)
{
	const char *const starts[] = { traffic_brisc, traffic_ncrisc, traffic_end };
	struct drm_ftt_image images[NOCS];
	uint32_t count = 0;

	for (uint32_t noc = 0; noc < NOCS; noc++) {
		if (run->traffic->action[noc] == CALIBRATION_IDLE)
			continue;
		images[count++] = tt_image(DRM_FTT_BRISC + noc, starts[noc],
					   starts[noc + 1] - starts[noc]);
		run->processors |= 1 << (DRM_FTT_BRISC + noc);
	}
	return tt_program_create(run->fd, TT_ARRAY(images, count), &run->program);
}

static int execute(const struct run *run)
{
	const struct drm_ftt_cb cbs[] = {
		{ CALIBRATION_SCRATCH_BYTES, 1 }, { sizeof(struct calibration_result), NOCS },
	};
	const union {
		struct calibration_args args;
		uint32_t word[ARG_WORDS];
	} given = { .args = { 0, 0, run->point->count, run->point->bytes, *run->traffic } };
	struct drm_ftt_arg args[ARG_WORDS];
	struct drm_ftt_op op = tt_op_run(run->program, TT_ARRAY(args, ARG_WORDS));

	for (size_t i = 0; i < ARG_WORDS; i++)
		args[i] = tt_arg(run->processors, given.word[i]);
	args[0] = tt_arg_buffer(run->processors, tt_at(&run->memory, 0));
	args[1] = tt_arg_buffer(run->processors, tt_at(&run->results, 0));
	op.cbs = TT_ARRAY(cbs, sizeof(cbs) / sizeof(*cbs));
	return tt_execute(&run->group, TT_ARRAY(&op, 1));
}

static int slowest_first(const void *a, const void *b)
{
	const struct calibration_result *x = a, *y = b;

	return (x->clocks < y->clocks) - (x->clocks > y->clocks);
}

static int summarise(const struct run *run, double *clocks)
{
	struct calibration_result *result = run->results.data;
	size_t count = run->results.size / sizeof(*result);

	qsort(result, count, sizeof(*result), slowest_first);
	while (count && !result[count - 1].clocks)
		count--;
	if (!count)
		return -EOPNOTSUPP;
	if (run->point->experiment->statistic == CALIBRATION_MEDIAN)
		*clocks = ((double)result[count / 2].clocks + result[(count - 1) / 2].clocks) / 2;
	else if (run->point->experiment->statistic == CALIBRATION_FASTEST)
		*clocks = result[count - 1].clocks;
	else
		*clocks = result[0].clocks;
	return 0;
}

int calibration_measure(int fd, const struct calibration_point *point, double *clocks)
{
	struct run run = { .fd = fd, .point = point, .traffic = &point->experiment->traffic };
	int err = lease(&run) ?: create_program(&run) ?: execute(&run) ?: summarise(&run, clocks);

	if (run.program)
		tt_destroy(fd, run.program);
	if (run.results.handle)
		tt_buffer_close(fd, &run.results);
	if (run.memory.handle)
		tt_buffer_close(fd, &run.memory);
	if (run.group.handle)
		tt_group_destroy(&run.group);
	return err;
}
