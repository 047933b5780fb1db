// SPDX-License-Identifier: MIT
/* Buffers, and arenas over them. */
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "internal.h"

static int create(int fd, struct tt_buffer *buffer, struct drm_ftt_bo_create args)
{
	void *data = (void *)(uintptr_t)args.address;
	int err = tt_ioctl(fd, DRM_IOCTL_FTT_BO_CREATE, &args);

	if (err)
		return err;
	if (args.placement == DRM_FTT_PLACE_HOST) {
		errno = ENOMEM;
		data = args.size > SIZE_MAX / 2 ? MAP_FAILED :
		       mmap(NULL, args.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, args.offset);
	}
	if (data == MAP_FAILED) {
		err = tt_fail_on(fd, -errno, "cannot map a host buffer of %llu bytes: %m", args.size);
		ioctl(fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ .handle = args.handle });
		return err;
	}
	*buffer = (struct tt_buffer){
		.handle = args.handle,
		.placement = args.placement,
		.size = args.size,
		.reserved_bytes = args.reserved_bytes,
		.offset = args.offset,
		.data = data,
		.bank = args.bank,
	};
	return 0;
}

int tt_buffer_create_aligned(int fd, struct tt_buffer *buffer, uint64_t size,
			     enum drm_ftt_placement placement, uint32_t target, uint64_t alignment,
			     uint32_t flags)
{
	return create(fd, buffer, (struct drm_ftt_bo_create){
		.size = size,
		.alignment = alignment,
		.placement = placement,
		.target = target,
		.flags = flags,
	});
}

int tt_buffer_create(int fd, struct tt_buffer *buffer, uint64_t size,
		     enum drm_ftt_placement placement, uint32_t target)
{
	return tt_buffer_create_aligned(fd, buffer, size, placement, target, 0, 0);
}

int tt_buffer_pin(int fd, struct tt_buffer *buffer, void *data, uint64_t size)
{
	return create(fd, buffer, (struct drm_ftt_bo_create){
		.size = size,
		.address = (uintptr_t)data,
		.placement = DRM_FTT_PLACE_USER,
	});
}

int tt_buffer_pin_read_only(int fd, struct tt_buffer *buffer, const void *data, uint64_t size)
{
	return create(fd, buffer, (struct drm_ftt_bo_create){
		.size = size,
		.address = (uintptr_t)data,
		.placement = DRM_FTT_PLACE_USER,
		.flags = DRM_FTT_BO_READ_ONLY,
	});
}

int tt_buffer_close(int fd, struct tt_buffer *buffer)
{
	struct drm_gem_close args = { .handle = buffer->handle };

	if (buffer->placement == DRM_FTT_PLACE_HOST)
		munmap(buffer->data, buffer->size);
	*buffer = (struct tt_buffer){};
	if (ioctl(fd, DRM_IOCTL_GEM_CLOSE, &args))
		return tt_fail_on(fd, -errno, "cannot close buffer %u: %m", args.handle);
	return 0;
}

static int act(int fd, struct tt_arena *arena, struct drm_ftt_arena *args)
{
	int err;

	if (args->action != DRM_FTT_ARENA_CREATE)
		args->handle = arena->handle;
	err = tt_ioctl(fd, DRM_IOCTL_FTT_ARENA, args);
	if (err)
		return err;
	*arena = (struct tt_arena){
		.handle = args->handle,
		.live = args->live,
		.free_bytes = args->free_bytes,
		.used_bytes = args->used_bytes,
	};
	return 0;
}

int tt_arena_create(int fd, struct tt_arena *arena, const struct tt_buffer *buffer)
{
	struct drm_ftt_arena args = { .action = DRM_FTT_ARENA_CREATE, .buffer = buffer->handle };

	return act(fd, arena, &args);
}

int tt_arena_alloc(int fd, struct tt_arena *arena, uint64_t size, uint64_t alignment,
		   uint64_t *offset)
{
	struct drm_ftt_arena args = {
		.action = DRM_FTT_ARENA_ALLOC, .size = size, .alignment = alignment,
	};
	int err = act(fd, arena, &args);

	if (!err)
		*offset = args.offset;
	return err;
}

int tt_arena_free(int fd, struct tt_arena *arena, uint64_t offset, uint64_t size)
{
	struct drm_ftt_arena args = { .action = DRM_FTT_ARENA_FREE, .offset = offset,
				      .size = size };

	return act(fd, arena, &args);
}

int tt_arena_reset(int fd, struct tt_arena *arena)
{
	return act(fd, arena, &(struct drm_ftt_arena){ .action = DRM_FTT_ARENA_RESET });
}

int tt_arena_query(int fd, struct tt_arena *arena)
{
	return act(fd, arena, &(struct drm_ftt_arena){ .action = DRM_FTT_ARENA_QUERY });
}
