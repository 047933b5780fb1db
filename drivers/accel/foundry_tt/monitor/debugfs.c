// SPDX-License-Identifier: GPL-2.0-only
/* Shows a card's windows, heaps and groups in debugfs. None of it touches MMIO. */
#include <drm/drm_debugfs.h>
#include <linux/seq_file.h>

#include "exec/partition.h"
#include "mem/memory.h"
#include "monitor/debugfs.h"

static void show_windows(struct seq_file *m, struct ftt_device *fdev)
{
	struct ftt_hw *hw = &fdev->hw;

	seq_puts(m, "window holder registers\n");
	guard(mutex)(&hw->window_lock);
	for (const struct ftt_window *window = hw->windows; window < hw->windows + FTT_WINDOWS;
	     window++) {
		if (!window->aimed)
			continue;
		seq_printf(m, "%6u %-6s", window->number, list_empty(&window->link) ? "queue" : "spare");
		for (u32 i = 0; i < FTT_TLB_WORDS; i++)
			seq_printf(m, " %08x", window->aim.words[i]);
		seq_putc(m, '\n');
	}
}

/* Only totals: listing a million blocks would hold up every allocation. */
static void show_heaps(struct seq_file *m, struct ftt_device *fdev)
{
	const struct ftt_banks *banks = &fdev->hw.grid.banks;

	seq_puts(m, "bank       used       free    largest\n");
	for (u32 bank = 0; bank < banks->count; bank++) {
		u64 free = ftt_heap_free_bytes(&fdev->memory->banks[bank]);

		seq_printf(m, "%4u %10llu %10llu %10llu\n", bank, banks->bytes - free, free,
			   ftt_heap_largest(&fdev->memory->banks[bank]));
	}
}

static void show_groups(struct seq_file *m, struct ftt_device *fdev)
{
	struct ftt_partition *part;

	seq_puts(m,
		 " x  y width height client submitted completed      busy_ns cause  turns stage\n");
	guard(mutex)(&fdev->partitions_lock);
	list_for_each_entry(part, &fdev->partitions, link) {
		const struct ftt_shared *shared = part->shared;
		struct ftt_queue *queue = &part->queue;

		seq_printf(m, "%2u %2u %5u %6u %6llu %9llu %9llu %12llu %5u %6llu %s\n",
			   part->rect.x,
			   part->rect.y, part->rect.width, part->rect.height, part->owner.client,
			   READ_ONCE(queue->submitted), READ_ONCE(queue->completed),
			   ftt_queue_busy_ns(queue), READ_ONCE(queue->cause),
			   shared ? READ_ONCE(shared->turns) : 0,
			   shared ? ftt_stage_name(READ_ONCE(shared->stage)) : "exclusive");
	}
}

static const struct view {
	const char *name;
	void (*show)(struct seq_file *m, struct ftt_device *fdev);
} views[] = {
	{ "windows", show_windows },
	{ "heaps", show_heaps },
	{ "groups", show_groups },
};

static int show_view(struct seq_file *m, void *unused)
{
	const struct drm_debugfs_entry *entry = m->private;
	struct ftt_device *fdev = to_ftt(entry->dev);
	const struct view *view = entry->file.data;
	int down = READ_ONCE(fdev->down);

	if (!down)
		view->show(m, fdev);
	return down;
}

void ftt_debugfs_add(struct ftt_device *fdev)
{
	for (u32 i = 0; i < ARRAY_SIZE(views); i++)
		drm_debugfs_add_file(&fdev->drm, views[i].name, show_view, (void *)&views[i]);
}
