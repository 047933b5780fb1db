// SPDX-License-Identifier: GPL-2.0-only
/* Takes cores and memory for one step, leaving room for other clients, and runs its ops. */
#include <assert.h>

#include "check.h"

#define MAX_GROUPS	2
#define MAX_BUFFERS	32
#define L1_BYTES	(64 << 10)

static struct tt_group groups[MAX_GROUPS];
static struct tt_buffer buffers[MAX_BUFFERS];
static u32 nr_groups, nr_buffers;

/* The driver hides a bad core by taking another, and mends a hung chip by resetting it. */
void check_card_unharmed(void)
{
	struct drm_ftt_device_info *info = &subject.card.info, before = *info;

	must(tt_query(subject.fd, DRM_FTT_QUERY_DEVICE, 0, info, sizeof(*info)), "query the card");
	if (info->resets != before.resets)
		failed("the chip was reset meanwhile");
	if (info->quarantined_cores > before.quarantined_cores)
		failed("%u of the cores did not boot or failed the health check, and went into quarantine",
		       info->quarantined_cores - before.quarantined_cores);
}

/* The most cores that make a rectangle of the grid, up to @cores. */
static u32 round_down_to_rectangle(u32 cores)
{
	const struct drm_ftt_device_info *info = &subject.card.info;
	u32 best = 1;

	for (u32 height = 1; height <= info->grid_height; height++)
		best = max(best, height * min(cores / height, info->grid_width));
	return best;
}

/*
 * Gives @wanted cores, or fewer if they are not free; beside other clients, at most half of
 * those that are. A step's first group waits for one core if it must, and a second is NULL.
 */
struct tt_group *take_cores(u32 wanted)
{
	struct tt_group *group = &groups[nr_groups];
	u32 cores;
	int err;

	assert(nr_groups < MAX_GROUPS);
	check_card_unharmed();
	cores = subject.take_all ? wanted : min(wanted, subject.card.info.free_cores / 2);
	do {
		cores = round_down_to_rectangle(cores);
		err = tt_group_create(subject.fd, group, cores, L1_BYTES, 0);
		cores /= 2;
	} while ((err == -EBUSY || err == -ENOSPC) && cores);
	if (err == -EBUSY && nr_groups)
		return NULL;
	if (err == -EBUSY) {
		announce("waiting for a core: other clients hold them all");
		err = tt_group_create(subject.fd, group, 1, L1_BYTES, DRM_FTT_GROUP_WAIT);
	}
	must(err, "get cores");
	nr_groups++;
	check_card_unharmed();
	return group;
}

struct tt_buffer *take_buffer(u64 bytes, enum drm_ftt_placement placement, u32 target)
{
	assert(nr_buffers < MAX_BUFFERS);
	must(tt_buffer_create(subject.fd, &buffers[nr_buffers], bytes, placement, target),
	     "make a buffer");
	return &buffers[nr_buffers++];
}

void give_back(void)
{
	while (nr_buffers)
		must(tt_buffer_close(subject.fd, &buffers[--nr_buffers]), "close a buffer");
	while (nr_groups)
		must(tt_group_destroy(&groups[--nr_groups]), "give the cores back");
}

void execute(const struct tt_group *group, const char *what, struct drm_ftt_array ops)
{
	const struct tt_options options = { .timeout_ms = job_options.timeout_ms };
	uint64_t seqno;

	must(tt_submit_ops(group, ops, &options, &seqno) ?: tt_wait(group, seqno, TT_FOREVER, NULL),
	     what);
}
