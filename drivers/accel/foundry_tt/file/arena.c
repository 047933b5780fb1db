// SPDX-License-Identifier: GPL-2.0-only
/* Gives clients the arenas of lib/, and keeps the record of each live block for them. */
#include "file/arena.h"
#include "file/bo.h"

/**
 * struct ftt_client_arena - An arena.
 * @object: Its handle.
 * @bo: What it spans.
 * @lock: Protects the fields below, and the charge of @object.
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

static void arena_release(struct ftt_object *object)
{
	struct ftt_client_arena *self = container_of(object, struct ftt_client_arena, object);

	if (self->bo)
		ftt_bo_put(self->bo);
	kvfree(self->blocks);
}

static const struct ftt_object_type arena_type = {
	.name = "arena",
	.size = sizeof(struct ftt_client_arena),
	.release = arena_release,
};

static void arena_report(const struct ftt_arena *arena, struct drm_ftt_arena *args)
{
	args->free_bytes = ftt_arena_free_bytes(arena);
	args->used_bytes = ftt_arena_used_bytes(arena);
	args->live = arena->live;
}

static int arena_span(struct ftt_device *fdev, struct ftt_arena *arena, const struct ftt_buffer *place,
		      struct ftt_reason *why)
{
	u64 floor = place->address, ceiling = floor + place->bytes;

	if (place->kind == FTT_BUFFER_OWN_L1)
		return ftt_arena_init_l1(arena, 0, floor, ceiling, why);
	if (place->kind == FTT_BUFFER_BANK)
		return ftt_arena_init_dram(arena, &fdev->hw.grid.banks, place->where, floor, ceiling,
					   why);
	return ftt_refuse(why, -EINVAL, "an arena's buffer must lie in one bank or in L1");
}

static int arena_create(struct ftt_client *client, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	struct ftt_client_arena *self = ftt_object_create(client, &arena_type, why);
	struct ftt_bo *bo;
	int err;

	if (IS_ERR(self))
		return PTR_ERR(self);
	mutex_init(&self->lock);
	bo = ftt_bo_find(client, args->buffer, why);
	if (!IS_ERR(bo))
		self->bo = bo;
	err = PTR_ERR_OR_ZERO(bo) ?: arena_span(client->fdev, &self->cursor, &bo->place, why);
	if (err) {
		ftt_object_put(&self->object);
		return err;
	}
	arena_report(&self->cursor, args);
	return ftt_object_publish(client, &self->object, &args->handle, why);
}

static int arena_grow(struct ftt_client_arena *self, struct ftt_reason *why)
{
	u32 more = self->capacity ?: 16;
	struct ftt_block *blocks;

	if (ftt_charge_add(&self->object.charge, FTT_REGION_OVERHEAD, more * sizeof(*blocks), why))
		return -ENOMEM;
	blocks = kvrealloc(self->blocks, (self->capacity + more) * sizeof(*blocks), GFP_KERNEL_ACCOUNT);
	if (!blocks) {
		ftt_charge_sub(&self->object.charge, FTT_REGION_OVERHEAD, more * sizeof(*blocks));
		return -ENOMEM;
	}
	self->blocks = blocks;
	self->capacity += more;
	return 0;
}

static int arena_allocate(struct ftt_client_arena *self, struct drm_ftt_arena *args,
			  struct ftt_reason *why)
{
	u32 live = self->cursor.live;
	int err;

	if (live == DRM_FTT_MAX_ARENA_BLOCKS)
		return ftt_refuse(why, -E2BIG, "the arena has %u live blocks, which is the limit",
				  live);
	if (live == self->capacity && arena_grow(self, why))
		return -ENOMEM;
	err = ftt_arena_alloc(&self->cursor, args->size, args->alignment, &self->blocks[live], why);
	if (err)
		return err;
	args->offset = self->blocks[live].address - self->cursor.floor;
	args->reserved_bytes = self->blocks[live].reserved_bytes;
	return 0;
}

static int arena_act(struct ftt_client_arena *self, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	struct ftt_arena *arena = &self->cursor;
	int err = 0;

	guard(mutex)(&self->lock);
	if (args->action == DRM_FTT_ARENA_ALLOC) {
		err = arena_allocate(self, args, why);
	} else if (args->action == DRM_FTT_ARENA_FREE) {
		const struct ftt_block *latest = arena->live ? &self->blocks[arena->live - 1] : NULL;

		err = ftt_arena_check_latest(arena, latest, args->offset, args->size, why) ?:
		      ftt_arena_free(arena, latest, why);
	} else if (args->action == DRM_FTT_ARENA_RESET) {
		ftt_arena_reset(arena);
	}
	arena_report(arena, args);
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
		return arena_create(client, args, why);
	self = ftt_object_find(client, args->handle, &arena_type, why);
	if (IS_ERR(self))
		return PTR_ERR(self);
	err = arena_act(self, args, why);
	ftt_object_put(&self->object);
	return err;
}
