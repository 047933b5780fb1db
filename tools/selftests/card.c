// SPDX-License-Identifier: GPL-2.0-only
/* Makes the objects that tests take for granted, and moves their data. */
#include <limits.h>

#include "selftest.h"

/* The first card, in any state. TT_ANY_CARD would touch it, and pass over it if it is broken. */
int open_card(void)
{
	int fd = -ENOENT;

	for (int card = 0; card < TT_MAX_NODES && fd < 0; card++)
		fd = tt_open(card, 0);
	return OK(fd);
}

struct drm_ftt_device_info card_info(int fd)
{
	struct drm_ftt_device_info info;

	OK(tt_query(fd, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)));
	return info;
}

void wait_until_idle(int fd)
{
	struct drm_ftt_device_info info = card_info(fd);

	EVENTUALLY(card_info(fd).free_cores == info.cores);
	EVENTUALLY(card_info(fd).dram_free_bytes == info.dram_bytes);
}

struct tt_group new_group(int fd, u32 cores, u32 l1_bytes)
{
	struct tt_group group;

	OK(tt_group_create(fd, &group, cores, l1_bytes, 0));
	return group;
}

struct tt_buffer new_buffer(int fd, u64 size, enum drm_ftt_placement placement, u32 target)
{
	struct tt_buffer buffer;

	OK(tt_buffer_create(fd, &buffer, size, placement, target));
	return buffer;
}

void upload(const struct tt_group *group, struct drm_ftt_operand to, const void *from, u64 bytes)
{
	struct tt_buffer host = new_buffer(group->fd, bytes, DRM_FTT_PLACE_HOST, 0);

	memcpy(host.data, from, bytes);
	OK(EXECUTE(group, tt_op_copy(to, tt_at(&host, 0), bytes)));
	OK(tt_buffer_close(group->fd, &host));
}

void *download(const struct tt_group *group, struct drm_ftt_operand from, u64 bytes)
{
	struct tt_buffer host = new_buffer(group->fd, bytes, DRM_FTT_PLACE_HOST, 0);
	void *data = malloc(bytes);

	/* Otherwise a copy that moves nothing would pass for one of zeros. */
	memset(host.data, '?', bytes);
	OK(EXECUTE(group, tt_op_copy(tt_at(&host, 0), from, bytes)));
	memcpy(data, host.data, bytes);
	OK(tt_buffer_close(group->fd, &host));
	return data;
}

/* Images lie in the same build directory as this program. */
static const char *image_path(const char *name, enum drm_ftt_processor processor)
{
	static const char *const names[] = { "brisc", "ncrisc", "trisc0", "trisc1", "trisc2" };
	static char path[2 * PATH_MAX];
	char self[PATH_MAX];

	CHECK(realpath("/proc/self/exe", self));
	*strrchr(self, '/') = '\0';
	snprintf(path, sizeof(path), "%s/../kernels/tools/selftests/kernels/%s.%s.elf", self, name,
		 names[processor]);
	return path;
}

struct drm_ftt_image read_image(const char *name, enum drm_ftt_processor processor)
{
	size_t size;
	void *elf = read_file(image_path(name, processor), &size);

	return tt_image(processor, elf, size);
}

u32 new_program(int fd, const char *name)
{
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	u32 count = 0, program;

	for (int processor = 0; processor < DRM_FTT_PROCESSORS; processor++)
		if (!access(image_path(name, processor), F_OK))
			images[count++] = read_image(name, processor);
	if (!count)
		FAIL("there is no %s", image_path(name, DRM_FTT_BRISC));
	OK(tt_program_create(fd, TT_ARRAY(images, count), &program));
	return program;
}
