// SPDX-License-Identifier: GPL-2.0-only
/* Gives clients the arenas of lib/, and keeps the record of each live block for them. */
#include "file/arena.h"
#include "file/bo.h"

/**
 * struct ftt_bump - An arena.
 * @object: Its handle.
 * @bo: What it spans.
 * @lock: Protects the rest.
 * @arena: The cursor.
 * @blocks: The live blocks, oldest first.
 * @capacity: Room in @blocks.
 */
struct ftt_bump {
	struct ftt_object object;
	struct ftt_bo *bo;
	struct mutex lock;
	struct ftt_arena arena;
	struct ftt_block *blocks;
	u32 capacity;
};

static void free_bump(struct ftt_object *object)
{
	struct ftt_bump *bump = container_of(object, struct ftt_bump, object);

	ftt_bo_put(bump->bo);
	kvfree(bump->blocks);
	kfree(bump);
}

static const struct ftt_object_type bump_type = { .name = "arena", .free = free_bump };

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
	struct ftt_bump *bump;
	int err;

	if (IS_ERR(bo))
		return PTR_ERR(bo);
	bump = kzalloc(sizeof(*bump), GFP_KERNEL_ACCOUNT);
	if (!bump) {
		ftt_bo_put(bo);
		return -ENOMEM;
	}
	ftt_object_init(&bump->object, &bump_type);
	mutex_init(&bump->lock);
	bump->bo = bo;
	err = span(client->fdev, &bump->arena, &bo->place, why);
	if (err) {
		ftt_object_put(&bump->object);
		return err;
	}
	report(&bump->arena, args);
	return ftt_object_publish(client, &bump->object, &args->handle, why);
}

static int allocate(struct ftt_bump *bump, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	u32 live = bump->arena.live;
	struct ftt_block *blocks;
	int err;

	if (live == DRM_FTT_MAX_ARENA_BLOCKS)
		return ftt_refuse(why, -E2BIG, "the arena has %u live blocks, which is the limit",
				  live);
	if (live == bump->capacity) {
		u32 capacity = 2 * live ?: 16;

		blocks = kvrealloc(bump->blocks, capacity * sizeof(*blocks), GFP_KERNEL_ACCOUNT);
		if (!blocks)
			return -ENOMEM;
		bump->blocks = blocks;
		bump->capacity = capacity;
	}
	err = ftt_arena_alloc(&bump->arena, args->size, args->alignment, &bump->blocks[live], why);
	if (err)
		return err;
	args->offset = bump->blocks[live].address - bump->arena.floor;
	args->reserved_bytes = bump->blocks[live].reserved_bytes;
	return 0;
}

static int act(struct ftt_bump *bump, struct drm_ftt_arena *args, struct ftt_reason *why)
{
	struct ftt_arena *arena = &bump->arena;
	int err = 0;

	guard(mutex)(&bump->lock);
	if (args->action == DRM_FTT_ARENA_ALLOC) {
		err = allocate(bump, args, why);
	} else if (args->action == DRM_FTT_ARENA_FREE) {
		const struct ftt_block *latest = arena->live ? &bump->blocks[arena->live - 1] : NULL;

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
	struct ftt_bump *bump;

	if (err)
		return err;
	if (args->action > DRM_FTT_ARENA_QUERY)
		return ftt_refuse(why, -EINVAL, "arena action %u is unknown", args->action);
	if ((args->buffer && args->action != DRM_FTT_ARENA_CREATE) || (args->size && !sized) ||
	    (args->alignment && args->action != DRM_FTT_ARENA_ALLOC))
		return ftt_refuse(why, -EINVAL, "a field that this action does not use is not zero");
	if (args->action == DRM_FTT_ARENA_CREATE)
		return create(client, args, why);
	bump = ftt_object_find(client, args->handle, &bump_type, why);
	if (IS_ERR(bump))
		return PTR_ERR(bump);
	err = act(bump, args, why);
	ftt_object_put(&bump->object);
	return err;
}
