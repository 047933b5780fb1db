// SPDX-License-Identifier: MIT
/*
 * ggml's buffers. A tensor is known by its address alone, since ggml's RPC server keeps nothing
 * else between calls and does not always call init_tensor.
 */
#include <sys/mman.h>

#include "band.h"
#include "buffer.h"
#include "lists.h"

#define ALIGNMENT	64

/* A core is worth having if it gets this many tiles of a matrix of the model's width squared. */
#define TILES_A_CORE	8

/* Returns NULL unless the tensor is in one of this card's buffers. */
struct buffer *buffer_of(const struct card *card, const struct ggml_tensor *tensor)
{
	ggml_backend_buffer_t buffer = (tensor->view_src ?: tensor)->buffer;

	return buffer && buffer->buft == &card->buffer_type ? buffer->context : NULL;
}

/* In such a buffer ggml's allocator reuses addresses, and promises to keep only outputs. */
bool buffer_is_for_graphs(const struct buffer *buffer)
{
	return buffer->scheduled || buffer->ggml->usage == GGML_BACKEND_BUFFER_USAGE_COMPUTE;
}

/* ggml cannot be told that a transfer has failed, so every graph that needs the buffer will. */
void buffer_damage(struct buffer *buffer, const char *action, const char *name)
{
	if (buffer->damage[0])
		return;
	snprintf(buffer->damage, sizeof(buffer->damage), "cannot %s %s: %s", action, name,
		 tt_error());
	card_log(buffer->card, "%s", buffer->damage);
}

/*
 * The addresses become real ones, as ggml's scheduler may have the CPU work in place on a result
 * of the card's.
 */
static int make_plain(struct buffer *buffer)
{
	size_t size = buffer->ggml->size;
	int fd = buffer->card->fd, err;

	if (buffer->plain.handle)
		return 0;
	err = tt_buffer_create(fd, &buffer->plain, size, DRM_FTT_PLACE_HOST, 0);
	if (err)
		return err;
	GGML_ASSERT(mremap(buffer->plain.data, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
			   buffer->base) == buffer->base);
	buffer->plain.data = buffer->base;
	if (buffer->fill)
		memset(buffer->base, buffer->fill, size);
	return 0;
}

/* The index of the first object that ends after @offset. */
static size_t search(const struct buffer *buffer, size_t offset)
{
	size_t low = 0, high = buffer->nr_objects;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (buffer->objects[middle]->start + buffer->objects[middle]->bytes > offset)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Turns the objects from index @i on that start before @end into plain memory. */
static int dissolve(struct buffer *buffer, size_t i, size_t end)
{
	while (i < buffer->nr_objects && buffer->objects[i]->start < end) {
		struct object *object = buffer->objects[i];
		int err = make_plain(buffer) ?:
			  object_read(object, buffer->base + object->start, 0, object->bytes);

		if (err)
			return err;
		object_destroy(object);
		memmove(buffer->objects + i, buffer->objects + i + 1,
			(--buffer->nr_objects - i) * sizeof(*buffer->objects));
		buffer->overlaid = true;
	}
	return 0;
}

static bool deserves_object(const struct buffer *buffer, const struct ggml_tensor *tensor)
{
	if (tensor->op != GGML_OP_NONE || tensor->view_src || !ggml_is_contiguous(tensor))
		return false;
	/* The card cannot read a quantised type as it is. */
	return ggml_is_quantized(tensor->type) ||
	       !(buffer_is_for_graphs(buffer) || buffer->overlaid ||
		 tensor->flags & GGML_TENSOR_FLAG_INPUT);
}

static bool can_be_weights(const struct ggml_tensor *tensor)
{
	return type_has_floats(tensor->type) && tensor->ne[0] >= SIDE && tensor->ne[1] >= SIDE &&
	       ggml_nelements(tensor) >= MIN_WEIGHTS && !is_fine_matrix(tensor);
}

static bool is_zero(const char *data, size_t bytes)
{
	return !data[0] && !memcmp(data, data + 1, bytes - 1);
}

static int add_object(struct buffer *buffer, size_t i, const struct ggml_tensor *tensor)
{
	struct object *object = zeroed(1, sizeof(*object));
	bool weights = ggml_is_quantized(tensor->type) && can_be_weights(tensor);
	int64_t width = tiles_along(MIN(tensor->ne[0], tensor->ne[1]));
	struct card *card = buffer->card;
	int err;

	*object = (struct object){
		.card = card,
		.buffer = buffer,
		.start = (char *)tensor->data - buffer->base,
		.bytes = ggml_nbytes(tensor),
		.type = tensor->type,
	};
	memcpy(object->ne, tensor->ne, sizeof(object->ne));
	memcpy(object->name, tensor->name, sizeof(object->name) - 1);
	card->cores_wanted = MAX(card->cores_wanted, MIN(width * width / TILES_A_CORE, UINT16_MAX));

	/* Taking the memory that weights will need makes a model that does not fit fail now. */
	err = object_place(object, weights ? FORM_WEIGHTS : FORM_RAW);
	if (!err && buffer->plain.handle && !is_zero(tensor->data, object->bytes))
		err = object_write(object, tensor->data, 0, object->bytes);
	else if (!err && !buffer->plain.handle && buffer->fill)
		err = object_fill(object, buffer->fill);
	if (err) {
		object_destroy(object);
		return err;
	}
	/* Lists may have taken these addresses for plain memory. */
	if (buffer->plain.handle)
		lists_drop(card, buffer);
	buffer->objects = grow(buffer->objects, buffer->nr_objects, sizeof(*buffer->objects));
	memmove(buffer->objects + i + 1, buffer->objects + i,
		(buffer->nr_objects++ - i) * sizeof(*buffer->objects));
	buffer->objects[i] = object;
	return 0;
}

/* With @any_part, an object that merely contains the tensor will do. */
static int locate(struct buffer *buffer, const struct ggml_tensor *tensor, bool any_part,
		  struct object **found)
{
	size_t start = (char *)tensor->data - buffer->base, end = start + ggml_nbytes(tensor);
	size_t i = search(buffer, start);
	struct object *object = i < buffer->nr_objects ? buffer->objects[i] : NULL;
	int err;

	*found = object;
	if (object && object->start <= start && end <= object->start + object->bytes &&
	    (any_part || (object->bytes == end - start && object->type == tensor->type)))
		return 0;

	*found = NULL;
	/* Over RPC, only its name of "backend#tensor#copy" tells an input from a weight. */
	if (!buffer_is_for_graphs(buffer) &&
	    strchr(tensor->name, '#') != strrchr(tensor->name, '#'))
		buffer->scheduled = true;
	err = dissolve(buffer, i, end);
	if (err || !deserves_object(buffer, tensor))
		return err ?: make_plain(buffer);
	err = add_object(buffer, i, tensor);
	if (!err)
		*found = buffer->objects[i];
	return err;
}

/* Finds or makes the object of a tensor that is no view, or gives NULL if it is in plain memory. */
int buffer_locate(struct buffer *buffer, const struct ggml_tensor *root, struct object **object)
{
	return locate(buffer, root, false, object);
}

static size_t offset_in(const struct object *object, const struct ggml_tensor *tensor)
{
	return (char *)tensor->data - object->buffer->base - object->start;
}

/* For a buffer of @size that has not fitted, where at most @room was to be had. */
static void suggest_int4(struct card *card, size_t size, size_t room)
{
	size_t least = size / tt_tiled_bytes(DRM_FTT_FORMAT_BFP8, 1, 1) *
		       tt_tiled_bytes(DRM_FTT_FORMAT_INT4, 1, 1);

	if (card->could_shrink && least <= room)
		card_log(card, "with GGML_FTT_WEIGHTS=int4 it may fit, in as little as %.1f MiB",
			 least / MIB);
}

static enum ggml_status init_tensor(ggml_backend_buffer_t ggml, struct ggml_tensor *tensor)
{
	struct buffer *buffer = ggml->context;
	struct card *card = buffer->card;
	struct object *object;
	size_t available, total;
	int err = 0;

	if (tensor->view_src || ggml_is_empty(tensor))
		return GGML_STATUS_SUCCESS;
	pthread_mutex_lock(&card->lock);
	err = locate(buffer, tensor, false, &object);
	if (err) {
		card_log(card, "cannot place %s: %s", tensor->name, tt_error());
		card_memory(card, &available, &total);
		card_log(card,
			 "its buffer needs %.1f MiB, and %.1f MiB of the card's %.1f are free",
			 ggml->size / MIB, available / MIB, total / MIB);
		suggest_int4(card, ggml->size, available + ((char *)tensor->data - buffer->base));
	}
	pthread_mutex_unlock(&card->lock);
	return err ? GGML_STATUS_ALLOC_FAILED : GGML_STATUS_SUCCESS;
}

static int write_object(struct object *object, const struct ggml_tensor *tensor, const void *data,
			size_t offset, size_t bytes)
{
	enum form form = object->form;

	/* Weights take their form as they arrive. Others stay exact until a graph uses them. */
	if (object->blank && !object->written && !object->stays_raw)
		form = object->buffer->ggml->usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS &&
		       bytes == object->bytes && can_be_weights(tensor) ? FORM_WEIGHTS : FORM_RAW;
	return object_reform(object, form) ?:
	       object_write(object, data, offset_in(object, tensor) + offset, bytes);
}

static void set_tensor(ggml_backend_buffer_t ggml, struct ggml_tensor *tensor, const void *data,
		       size_t offset, size_t bytes)
{
	struct buffer *buffer = ggml->context;
	struct object *object;
	int err;

	pthread_mutex_lock(&buffer->card->lock);
	err = locate(buffer, tensor, true, &object);
	if (!err && object)
		err = write_object(object, tensor, data, offset, bytes);
	else if (!err)
		memcpy(tensor->data + offset, data, bytes);
	if (err)
		buffer_damage(buffer, "write", tensor->name);
	pthread_mutex_unlock(&buffer->card->lock);
}

static void get_tensor(ggml_backend_buffer_t ggml, const struct ggml_tensor *tensor, void *data,
		       size_t offset, size_t bytes)
{
	struct buffer *buffer = ggml->context;
	struct object *object;
	int err;

	pthread_mutex_lock(&buffer->card->lock);
	err = locate(buffer, tensor, true, &object);
	if (!err && object)
		err = object_read(object, data, offset_in(object, tensor) + offset, bytes);
	else if (!err)
		memcpy(data, tensor->data + offset, bytes);
	if (err)
		buffer_damage(buffer, "read", tensor->name);
	/* That is NaN in every type, which nobody will take for data. */
	if (buffer->damage[0])
		memset(data, 0xff, bytes);
	pthread_mutex_unlock(&buffer->card->lock);
}

static void memset_tensor(ggml_backend_buffer_t ggml, struct ggml_tensor *tensor, uint8_t value,
			  size_t offset, size_t bytes)
{
	void *data = memset(resize(NULL, 1, bytes), value, bytes);

	set_tensor(ggml, tensor, data, offset, bytes);
	free(data);
}

static void clear(ggml_backend_buffer_t ggml, uint8_t value)
{
	struct buffer *buffer = ggml->context;

	pthread_mutex_lock(&buffer->card->lock);
	buffer->damage[0] = '\0';
	buffer->fill = value;
	if (buffer->plain.handle)
		memset(buffer->base, value, ggml->size);
	for (size_t i = 0; i < buffer->nr_objects; i++)
		if (object_fill(buffer->objects[i], value))
			buffer_damage(buffer, "clear", buffer->objects[i]->name);
	pthread_mutex_unlock(&buffer->card->lock);
}

static void *get_base(ggml_backend_buffer_t ggml)
{
	return ((struct buffer *)ggml->context)->base;
}

static void free_buffer(ggml_backend_buffer_t ggml)
{
	struct buffer *buffer = ggml->context;
	struct card *card = buffer->card;

	pthread_mutex_lock(&card->lock);
	lists_drop(card, buffer);
	for (size_t i = 0; i < buffer->nr_objects; i++)
		object_destroy(buffer->objects[i]);
	if (buffer->plain.handle)
		tt_buffer_close(card->fd, &buffer->plain);
	else
		munmap(buffer->base, ggml->size);
	card->buffers--;
	card_release(card);
	pthread_mutex_unlock(&card->lock);
	free(buffer->objects);
	free(buffer);
}

static const struct ggml_backend_buffer_i buffer_interface = {
	.free_buffer = free_buffer,
	.get_base = get_base,
	.init_tensor = init_tensor,
	.memset_tensor = memset_tensor,
	.set_tensor = set_tensor,
	.get_tensor = get_tensor,
	.clear = clear,
};

static void *reserve_addresses(struct card *card, size_t size)
{
	size_t available, total;
	void *base;

	if (card_memory(card, &available, &total)) {
		card_log(card, "%s", tt_error());
		return NULL;
	}
	if (size > available) {
		card_log(card, "cannot allocate %.1f MiB: %.1f MiB of the card's %.1f are free",
			 size / MIB, available / MIB, total / MIB);
		suggest_int4(card, size, available);
		return NULL;
	}
	base = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (base != MAP_FAILED)
		return base;
	card_log(card, "cannot reserve %.1f MiB of addresses: %s", size / MIB, strerror(errno));
	return NULL;
}

static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t size)
{
	struct card *card = type->context;
	struct buffer *buffer;
	void *base;

	pthread_mutex_lock(&card->lock);
	base = reserve_addresses(card, size);
	card->buffers += !!base;
	pthread_mutex_unlock(&card->lock);
	if (!base)
		return NULL;
	buffer = zeroed(1, sizeof(*buffer));
	buffer->card = card;
	buffer->base = base;
	buffer->ggml = ggml_backend_buffer_init(type, buffer_interface, buffer, size);
	return buffer->ggml;
}

static const char *get_name(ggml_backend_buffer_type_t type)
{
	return ((struct card *)type->context)->name;
}

static size_t get_alignment(ggml_backend_buffer_type_t type)
{
	return ALIGNMENT;
}

/* llama.cpp adds these up to see how much of a model fits. */
static size_t get_alloc_size(ggml_backend_buffer_type_t type, const struct ggml_tensor *tensor)
{
	struct store store;

	if (!ggml_is_quantized(tensor->type) || !can_be_weights(tensor))
		return ggml_nbytes(tensor);
	if (!settings.int4 && type_suits_int4(tensor->type))
		((struct card *)type->context)->could_shrink = true;
	return MAX(ggml_nbytes(tensor), form_store(FORM_WEIGHTS, tensor->type, tensor->ne, &store));
}

const struct ggml_backend_buffer_type_i buffer_type_interface = {
	.get_name = get_name,
	.alloc_buffer = alloc_buffer,
	.get_alignment = get_alignment,
	.get_alloc_size = get_alloc_size,
};
