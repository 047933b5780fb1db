// SPDX-License-Identifier: MIT
/* Places objects in the card's memory, and moves them when graphs want them otherwise. */
#include "band.h"
#include "lists.h"
#include "object.h"

/* An object changes its form in pieces of about this size. */
#define PIECE_BYTES	(4 << 20)

struct memory {
	struct tt_buffer buffer;
	unsigned int users;
	bool joined;
};

/* Describes the store of a tensor in a form, and returns its bytes. */
uint64_t form_store(enum form form, enum ggml_type type, const int64_t *ne, struct store *store)
{
	uint32_t format = format_of(type), layout = DRM_FTT_LAYOUT_TILES;

	if (form == FORM_RAW) {
		*store = (struct store){ .format = format, .layout = DRM_FTT_LAYOUT_ROWS };
		return ggml_row_size(type, ne[0]) * ne[1] * ne[2] * ne[3];
	}
	if (form != FORM_VECTOR)
		format = DRM_FTT_FORMAT_BF16;
	if (form == FORM_WEIGHTS && ggml_is_quantized(type))
		format = settings.int4 && type_suits_int4(type) ? DRM_FTT_FORMAT_INT4 :
								  DRM_FTT_FORMAT_BFP8;
	/* ggml's rows are MATMUL's columns, and int4 has its scales for those. */
	if (format == DRM_FTT_FORMAT_INT4)
		layout = DRM_FTT_LAYOUT_TRANSPOSED_TILES;
	return store_init(store, format, layout, ne[0], ne[1], ne[2] * ne[3]);
}

static uint64_t stored_bytes(const struct object *object)
{
	struct store store;

	return form_store(object->form, object->type, object->ne, &store);
}

/* All objects get their memory here. */
static int memory_create(struct card *card, uint64_t bytes, struct memory **memory)
{
	struct tt_buffer buffer;
	int err = tt_buffer_create(card->fd, &buffer, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);

	if (err)
		return err;
	*memory = zeroed(1, sizeof(**memory));
	(*memory)->buffer = buffer;
	return 0;
}

static void memory_put(struct card *card, struct memory *memory)
{
	if (!memory || --memory->users)
		return;
	tt_buffer_close(card->fd, &memory->buffer);
	free(memory);
}

/* Lists name an object's memory, so they go when it does. */
static void outdate(struct object *object)
{
	object->card->changes++;
	lists_drop(object->card, object);
}

static void move_into(struct object *object, struct memory *memory, uint64_t offset)
{
	if (object->memory)
		outdate(object);
	memory_put(object->card, object->memory);
	memory->users++;
	object->memory = memory;
	object->store.at = tt_at(&memory->buffer, offset);
}

/* Gives an object new memory, which is blank. */
int object_place(struct object *object, enum form form)
{
	struct memory *memory;
	struct store store;
	int err = memory_create(object->card, form_store(form, object->type, object->ne, &store),
				&memory);

	if (err)
		return err;
	object->form = form;
	object->store = store;
	object->blank = true;
	move_into(object, memory, 0);
	return 0;
}

/* Says that the object's bytes are about to change. */
int object_forget(struct object *object)
{
	int err = 0;

	if (!object->known)
		return 0;
	if (object->form == FORM_WEIGHTS)
		err = object_reform(object, FORM_RAW);
	free(object->known);
	object->known = NULL;
	outdate(object);
	return err;
}

/* Fills in ``known``. */
int object_know(struct object *object)
{
	void *bytes;
	int err;

	if (object->known)
		return 0;
	bytes = resize(NULL, 1, object->bytes);
	err = object_read(object, bytes, 0, object->bytes);
	if (err)
		free(bytes);
	else
		object->known = bytes;
	return err;
}

void object_destroy(struct object *object)
{
	outdate(object);
	memory_put(object->card, object->memory);
	free(object->known);
	free(object);
}

static int copy_through_host(struct object *to, struct object *from)
{
	size_t band = ggml_row_size(from->type, from->ne[0]) * SIDE;
	size_t piece = MIN((PIECE_BYTES / band + 1) * band, from->bytes);
	void *bytes = resize(NULL, 1, piece);
	int err = 0;

	for (size_t at = 0; !err && at < from->bytes; at += piece) {
		size_t count = MIN(piece, from->bytes - at);

		err = object_read(from, bytes, at, count) ?: object_write(to, bytes, at, count);
	}
	free(bytes);
	return err;
}

/* Changes an object's form and keeps its values, as nearly as that form can; or changes nothing. */
int object_reform(struct object *object, enum form form)
{
	const int64_t *ne = object->ne;
	struct object fresh = *object;
	int err = 0;

	if (form == object->form)
		return 0;
	fresh.memory = NULL;
	fresh.known = NULL;
	if (form == FORM_WEIGHTS && !object->blank && ne[0] * ne[1] * ne[2] * ne[3] < MIN_WEIGHTS)
		err = object_know(object);
	err = err ?: object_place(&fresh, form);
	if (!err && !object->blank)
		err = copy_through_host(&fresh, object);
	if (!err) {
		object->form = form;
		object->store = fresh.store;
		move_into(object, fresh.memory, 0);
	}
	memory_put(object->card, fresh.memory);
	return err;
}

/**
 * objects_join() - Put objects one after another in memory, so that an op can take them as one.
 * @objects: Different ones.
 * @count: How many.
 *
 * An object is joined only once, so that two graphs cannot keep moving it.
 *
 * Return: Whether they now lie so.
 */
bool objects_join(struct object *const *objects, int count)
{
	const struct object *first = objects[0];
	bool adjacent = true, movable = true;
	struct drm_ftt_op copies[count];
	struct memory *memory;
	uint64_t bytes = 0;
	int err;

	for (int i = 0; i < count; i++) {
		adjacent &= objects[i]->memory == first->memory &&
			    objects[i]->store.at.offset == first->store.at.offset + bytes;
		movable &= !objects[i]->memory->joined;
		copies[i] = tt_op_copy((struct drm_ftt_operand){ .offset = bytes },
				       objects[i]->store.at, stored_bytes(objects[i]));
		bytes += copies[i].bytes;
	}
	if (adjacent || !movable || memory_create(first->card, bytes, &memory))
		return adjacent;

	memory->joined = true;
	memory->users = 1;
	for (int i = 0; i < count; i++)
		copies[i].out.buffer = memory->buffer.handle;
	err = card_transfer(first->card, copies, count);
	for (int i = 0; !err && i < count; i++)
		move_into(objects[i], memory, copies[i].out.offset);
	memory_put(first->card, memory);
	return !err;
}
