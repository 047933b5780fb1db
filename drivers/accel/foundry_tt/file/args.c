// SPDX-License-Identifier: GPL-2.0-only
/* The checks that every ioctl's arguments share. */
#include <linux/uaccess.h>

#include "file/args.h"

int ftt_check_flags(u32 flags, u32 known, u32 pad, struct ftt_reason *why)
{
	if (flags & ~known)
		return ftt_refuse(why, -EINVAL, "flags %#x are unknown", flags & ~known);
	return pad ? ftt_refuse(why, -EINVAL, "padding is not zero") : 0;
}

int ftt_array_check(const struct drm_ftt_array *array, const char *name, u32 least, u32 most,
		    struct ftt_reason *why)
{
	if (array->count < least)
		return ftt_refuse(why, -EINVAL, "%s is empty", name);
	if (array->count > most)
		return ftt_refuse(why, -E2BIG, "%s has %u elements; the limit is %u", name,
				  array->count, most);
	if (array->count && (!array->stride || array->stride > DRM_FTT_MAX_STRIDE))
		return ftt_refuse(why, array->stride ? -E2BIG : -EINVAL,
				  "%s has a stride of %u, not 1 to %u", name, array->stride,
				  DRM_FTT_MAX_STRIDE);
	return 0;
}

int ftt_array_read(const struct drm_ftt_array *array, const char *name, u32 index, void *element,
		   size_t size, struct ftt_reason *why)
{
	u64 address = array->address + (u64)index * array->stride;
	int err = copy_struct_from_user(element, size, u64_to_user_ptr(address), array->stride);

	if (err == -E2BIG)
		return ftt_refuse(why, err, "%s[%u] sets fields that this driver does not know", name,
				  index);
	return err ? ftt_refuse(why, err, "%s[%u] cannot be read", name, index) : 0;
}
