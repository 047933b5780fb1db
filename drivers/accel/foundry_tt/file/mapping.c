// SPDX-License-Identifier: GPL-2.0-only
/*
 * A mapping holds the file that was mapped, so close() would release nothing while one exists.
 * Each is handed to an anonymous file instead, which keeps only the device and the module.
 */
#include <drm/drm_drv.h>
#include <drm/drm_gem.h>
#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>

#include "file/group.h"
#include "file/mapping.h"

static int mapping_release(struct inode *inode, struct file *filp)
{
	drm_dev_put(filp->private_data);
	return 0;
}

static const struct file_operations mapping_fops = {
	.owner = THIS_MODULE,
	.release = mapping_release,
};

/* Returns the file that stands in for a client's own, for fput(); or an ERR_PTR(). */
struct file *ftt_mapping_file(struct drm_device *drm)
{
	struct file *filp = anon_inode_getfile("[" KBUILD_MODNAME "]", &mapping_fops, drm, O_RDWR);

	if (!IS_ERR(filp))
		drm_dev_get(drm);
	return filp;
}

int ftt_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct drm_file *file = filp->private_data;
	struct ftt_client *client = file->driver_priv;
	int err;

	err = vma->vm_pgoff < FTT_STATUS_PAGES ? ftt_group_mmap(client, vma) : drm_gem_mmap(filp, vma);
	if (!err)
		vma_set_file(vma, client->mappings);
	return err && ftt_account_is_evicted(client->account) ? -ECONNABORTED : err;
}
