// SPDX-License-Identifier: GPL-2.0-only
/* Prints a file's usage in the keys of the kernel's Documentation/gpu/drm-usage-stats.rst. */
#include "file/client.h"
#include "monitor/fdinfo.h"
#include "monitor/usage.h"

/* Always in bytes, which drm_print_memory_stats() would turn into larger units. */
static void fdinfo_print_region(struct drm_printer *p, const char *name, u64 bytes)
{
	drm_printf(p, "drm-total-%s:\t%llu\n", name, bytes);
	drm_printf(p, "drm-resident-%s:\t%llu\n", name, bytes);
}

void ftt_show_fdinfo(struct drm_printer *p, struct drm_file *file)
{
	struct ftt_client *client = file->driver_priv;
	struct ftt_device *fdev = client->fdev;
	int down = READ_ONCE(fdev->down);
	struct ftt_usage usage;

	/* Reading fdinfo cannot fail, so the error takes the place of the figures. */
	if (down) {
		drm_printf(p, KBUILD_MODNAME "-error:\t%d\n", -down);
		return;
	}
	ftt_usage_read(fdev, client->account, &usage);
	drm_printf(p, "drm-engine-tensix:\t%llu ns\n", usage.busy_ns);
	drm_printf(p, "drm-engine-capacity-tensix:\t%u\n", fdev->hw.grid.width * fdev->hw.grid.height);
	fdinfo_print_region(p, "dram", usage.bytes[FTT_REGION_DRAM]);
	fdinfo_print_region(p, "l1", usage.l1_bytes);
	fdinfo_print_region(p, "memory", usage.bytes[FTT_REGION_HOST]);
	drm_printf(p, KBUILD_MODNAME "-overhead:\t%llu\n", usage.bytes[FTT_REGION_OVERHEAD]);
	drm_printf(p, KBUILD_MODNAME "-cores:\t%u\n", usage.nr_cores);
	drm_printf(p, KBUILD_MODNAME "-shared-groups:\t%u\n", usage.shared_groups);
	drm_printf(p, KBUILD_MODNAME "-waiting-groups:\t%u\n", usage.waiting_groups);
	drm_printf(p, KBUILD_MODNAME "-waiting-cores:\t%u\n", usage.waiting_cores);
	drm_printf(p, KBUILD_MODNAME "-wait:\t%llu ns\n", usage.wait_ns);
}
