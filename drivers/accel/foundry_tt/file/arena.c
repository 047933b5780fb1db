// SPDX-License-Identifier: GPL-2.0-only
/* Gives clients the arenas of lib/, and keeps the record of each live block for them. */
#include "file/arena.h"
#include "file/bo.h"

/**
 * struct ftt_client_arena - An arena.
 * @object: Its handle.
 * @bo: What it spans.
 * @lock: Protects the rest.
 * @cursor: Where the next block goes.
 * @blocks: The live blocks, oldest first.
 * @capacity: Room in @blocks.
 */
struct ftt_client_arena {
	struct ftt_object object;
	struct ftt_bo *bo;
	struct mutex lock;
	struct ftt_arena cursor;
	struct ftt_block *blocks;
	u32 capacity;
};

static void free_arena(struct ftt_object *object)
{
	struct ftt_client_arena *self = container_of(object, struct ftt_client_arena, object);

	ftt_bo_put(self->bo);
	kvfree(self->blocks);
	kfree(self);
}

static const struct ftt_object_type arena_type = { .name = "arena", .free = free_arena };

static void report(const struct ftt_arena *arena, struct drm_ftt_arena *args)
{
	args->free_bytes = ftt_arena_free_bytes(arena);
	args->used_bytes = ftt_arena_used_bytes(arena);
	args->live = arena->live;
}

static int span(struct ftt_device *fdev, struct ftt_arena *arena, const struct ftt_buffer *place,
		struct ftt_reason *why)
{
	u64 floor = place->address, ceiling = floor + place->bytes;

	if (place->kind == FTT_BUFFER_OWN_L1)
		return ftt_arena_init_l1(arena, 0, max(floor, ftt_l1_floor(fdev->hw.elf.load_end)),
					 ceiling, why);
	if (place->kind == FTT_BUFFER_BANK)
		return ftt_arena_init_dram(arena, &fdev->hw.grid.banks, place->where, floor, ceiling,
					   why);
	return ftt_refuse(why, -EINVAL, "an arena's buffer must lie in one bank or in L1");
}

static int create(struct ftt_client *client, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	struct ftt_bo *bo = ftt_bo_find(client, args->buffer, why);
	struct ftt_client_arena *self;
	int err;

	if (IS_ERR(bo))
		return PTR_ERR(bo);
	self = kzalloc(sizeof(*self), GFP_KERNEL_ACCOUNT);
	if (!self) {
		ftt_bo_put(bo);
		return -ENOMEM;
	}
	ftt_object_init(&self->object, &arena_type);
	mutex_init(&self->lock);
	self->bo = bo;
	err = span(client->fdev, &self->cursor, &bo->place, why);
	if (err) {
		ftt_object_put(&self->object);
		return err;
	}
	report(&self->cursor, args);
	return ftt_object_publish(client, &self->object, &args->handle, why);
}

static int allocate(struct ftt_client_arena *self, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	u32 live = self->cursor.live;
	struct ftt_block *blocks;
	int err;

	if (live == DRM_FTT_MAX_ARENA_BLOCKS)
		return ftt_refuse(why, -E2BIG, "the arena has %u live blocks, which is the limit",
				  live);
	if (live == self->capacity) {
		u32 capacity = 2 * live ?: 16;

		blocks = kvrealloc(self->blocks, capacity * sizeof(*blocks), GFP_KERNEL_ACCOUNT);
		if (!blocks)
			return -ENOMEM;
		self->blocks = blocks;
		self->capacity = capacity;
	}
	err = ftt_arena_alloc(&self->cursor, args->size, args->alignment, &self->blocks[live], why);
	if (err)
		return err;
	args->offset = self->blocks[live].address - self->cursor.floor;
	args->reserved_bytes = self->blocks[live].reserved_bytes;
	return 0;
}

static int act(struct ftt_client_arena *self, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	struct ftt_arena *arena = &self->cursor;
	int err = 0;

	guard(mutex)(&self->lock);
	if (args->action == DRM_FTT_ARENA_ALLOC) {
		err = allocate(self, args, why);
	} else if (args->action == DRM_FTT_ARENA_FREE) {
		const struct ftt_block *latest = arena->live ? &self->blocks[arena->live - 1] : NULL;

		err = ftt_arena_check_latest(arena, latest, args->offset, args->size, why) ?:
		      ftt_arena_free(arena, latest, why);
	} else if (args->action == DRM_FTT_ARENA_RESET) {
		ftt_arena_reset(arena);
	}
	report(arena, args);
	return err;
}

int ftt_arena_ioctl(struct ftt_client *client, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	bool sized = args->action == DRM_FTT_ARENA_ALLOC || args->action == DRM_FTT_ARENA_FREE;
	int err = ftt_check_flags(args->flags, 0, args->pad, why);
	struct ftt_client_arena *self;

	if (err)
		return err;
	if (args->action > DRM_FTT_ARENA_QUERY)
		return ftt_refuse(why, -EINVAL, "arena action %u is unknown", args->action);
	if ((args->buffer && args->action != DRM_FTT_ARENA_CREATE) || (args->size && !sized) ||
	    (args->alignment && args->action != DRM_FTT_ARENA_ALLOC))
		return ftt_refuse(why, -EINVAL, "a field that this action does not use is not zero");
	if (args->action == DRM_FTT_ARENA_CREATE)
		return create(client, args, why);
	self = ftt_object_find(client, args->handle, &arena_type, why);
	if (IS_ERR(self))
		return PTR_ERR(self);
	err = act(self, args, why);
	ftt_object_put(&self->object);
	return err;
}
