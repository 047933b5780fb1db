// SPDX-License-Identifier: GPL-2.0-only
/* Sets up a card's memory. */
#include <drm/drm_managed.h>

#include "mem/memory.h"

static void ftt_memory_release(struct drm_device *drm, void *data)
{
	struct ftt_memory *memory = data;

	for (u32 bank = 0; bank < FTT_MAX_BANKS; bank++)
		ftt_heap_fini(&memory->banks[bank]);
}

/* What this makes lasts as long as the accel device. Returns zero or -ENOMEM. */
int ftt_memory_init(struct ftt_device *fdev)
{
	struct ftt_memory *memory = drmm_kzalloc(&fdev->drm, sizeof(*memory), GFP_KERNEL);

	if (!memory)
		return -ENOMEM;
	for (u32 bank = 0; bank < FTT_MAX_BANKS; bank++) {
		char name[sizeof(memory->banks->name)];

		snprintf(name, sizeof(name), "bank %u", bank);
		ftt_heap_init(&memory->banks[bank], name, 0, ftt_blackhole.bank_bytes, &fdev->epoch);
	}
	ftt_scrub_init(&memory->scrub, fdev);
	INIT_LIST_HEAD(&memory->evicted);
	fdev->memory = memory;
	return drmm_add_action_or_reset(&fdev->drm, ftt_memory_release, memory);
}
