// SPDX-License-Identifier: MIT
/*
 * Reads and writes any range of an object as ggml's bytes, whatever its form. Data passes through
 * the card's stage a piece at a time, so a model of any size needs little of the host's memory.
 */
#include "band.h"
#include "object.h"

#define STAGE_BYTES	(8 << 20)
#define PARALLEL_BYTES	(1 << 20)

/**
 * struct transfer - One read or write.
 * @object: Of what.
 * @data: The caller's bytes.
 * @start: Where they belong in the object.
 * @end: Where they end there.
 * @row_bytes: The size of a row in ggml.
 */
struct transfer {
	struct object *object;
	char *data;
	size_t start;
	size_t end;
	size_t row_bytes;
};

static int reserve_stage(struct object *object, size_t bytes)
{
	return card_reserve(object->card, &object->card->stage, bytes, DRM_FTT_PLACE_HOST);
}

/* Copies between the start of the stage and a range of the store. */
static int copy_stage(struct object *object, uint64_t offset, uint64_t bytes, bool to_card)
{
	struct drm_ftt_operand stage = tt_at(&object->card->stage, 0), at = object->store.at;
	struct drm_ftt_op op;

	if (object->blank && !to_card) {
		memset(object->card->stage.data, 0, bytes);
		return 0;
	}
	at.offset += offset;
	op = to_card ? tt_op_copy(at, stage, bytes) : tt_op_copy(stage, at, bytes);
	object->blank = false;
	return card_transfer(object->card, &op, 1);
}

static int move_raw(struct object *object, char *data, size_t offset, size_t bytes, bool to_card)
{
	int err = reserve_stage(object, MIN(bytes, STAGE_BYTES));
	void *stage = object->card->stage.data;

	for (size_t done = 0; !err && done < bytes; done += STAGE_BYTES) {
		size_t count = MIN(bytes - done, STAGE_BYTES);

		if (to_card)
			memcpy(stage, data + done, count);
		err = copy_stage(object, offset + done, count, to_card);
		if (!to_card)
			memcpy(data + done, stage, count);
	}
	return err;
}

static int64_t band_of(const struct transfer *t, size_t offset)
{
	int64_t row = offset / t->row_bytes, rows = t->object->store.rows;

	return row / rows * tiles_along(rows) + row % rows / SIDE;
}

/* Where a band starts in ggml's bytes. */
static size_t band_start(const struct transfer *t, int64_t band)
{
	int64_t rows = t->object->store.rows;

	return (band / tiles_along(rows) * rows + band % tiles_along(rows) * SIDE) * t->row_bytes;
}

static bool covers(const struct transfer *t, int64_t first_band, int64_t bands)
{
	return t->start <= band_start(t, first_band) && t->end >= band_start(t, first_band + bands);
}

static int write_band(const struct transfer *t, int64_t band, void *tiles, float *floats)
{
	size_t first = band_start(t, band), last = band_start(t, band + 1);
	size_t from = MAX(first, t->start), to = MIN(last, t->end);
	enum ggml_type type = t->object->type;
	size_t block_bytes = ggml_type_size(type), block = ggml_blck_size(type);
	int64_t rows = (last - first) / t->row_bytes;

	if (!covers(t, band, 1))
		band_decode(&t->object->store, tiles, floats, rows);
	type_to_floats(type, t->data + (from - t->start),
		       floats + (from - first) / block_bytes * block,
		       (to - from) / block_bytes * block);
	return band_encode(&t->object->store, tiles, floats, rows);
}

static void read_band(const struct transfer *t, int64_t band, const void *tiles, float *floats)
{
	size_t first = band_start(t, band), last = band_start(t, band + 1);
	int64_t columns = t->object->store.columns;
	char *row = resize(NULL, 1, t->row_bytes);

	band_decode(&t->object->store, tiles, floats, (last - first) / t->row_bytes);
	for (size_t at = first; at < last; at += t->row_bytes, floats += columns) {
		size_t from = MAX(at, t->start), to = MIN(at + t->row_bytes, t->end);

		if (from >= to)
			continue;
		type_from_floats(t->object->type, row, floats, columns);
		memcpy(t->data + (from - t->start), row + (from - at), to - from);
	}
	free(row);
}

/* Converts the band at index @i of the stage, whose first is @first. */
static int convert_band(const struct transfer *t, int64_t first, int64_t i, bool to_card)
{
	const struct store *store = &t->object->store;
	float *floats = resize(NULL, MIN(store->rows, SIDE) * store->columns, sizeof(*floats));
	void *tiles = t->object->card->stage.data + i * store->band_bytes;
	int err = 0;

	if (to_card)
		err = write_band(t, first + i, tiles, floats);
	else
		read_band(t, first + i, tiles, floats);
	free(floats);
	return err;
}

/* This is most of the time that loading a model takes, so all of the host's processors share it. */
static int convert_bands(const struct transfer *t, int64_t first, int64_t count, bool to_card)
{
	int64_t bad = count;

#pragma omp parallel for reduction(min : bad) if (count * t->row_bytes * SIDE >= PARALLEL_BYTES)
	for (int64_t i = 0; i < count; i++)
		if (convert_band(t, first, i, to_card))
			bad = MIN(bad, i);
	/* The reason for a failure stays with the thread that met it. */
	return bad < count ? convert_band(t, first, bad, to_card) : 0;
}

static int move_bands(const struct transfer *t, int64_t first, int64_t count, bool to_card)
{
	uint64_t band_bytes = t->object->store.band_bytes;
	int err = reserve_stage(t->object, count * band_bytes);

	if (!err && !(to_card && covers(t, first, count)))
		err = copy_stage(t->object, first * band_bytes, count * band_bytes, false);
	err = err ?: convert_bands(t, first, count, to_card);
	if (!err && to_card)
		err = copy_stage(t->object, first * band_bytes, count * band_bytes, true);
	return err;
}

static int move(struct object *object, void *data, size_t offset, size_t bytes, bool to_card)
{
	struct transfer t = {
		object, data, offset, offset + bytes, ggml_row_size(object->type, object->ne[0]),
	};
	int64_t at_once, end;
	int err = 0;

	if (object->form == FORM_RAW)
		return move_raw(object, data, offset, bytes, to_card);
	at_once = STAGE_BYTES / object->store.band_bytes ?: 1;
	end = band_of(&t, t.end - 1) + 1;
	for (int64_t band = band_of(&t, offset); !err && band < end; band += at_once)
		err = move_bands(&t, band, MIN(at_once, end - band), to_card);
	return err;
}

int object_read(struct object *object, void *data, size_t offset, size_t bytes)
{
	if (!object->known)
		return move(object, data, offset, bytes, false);
	memcpy(data, object->known + offset, bytes);
	return 0;
}

int object_write(struct object *object, const void *data, size_t offset, size_t bytes)
{
	size_t unit = ggml_type_size(object->type);
	int err = object_forget(object);

	/* Part of a block means nothing yet, and block float must not round neighbours twice. */
	if (is_packed(object->store.format))
		unit = ggml_row_size(object->type, object->ne[0]) * SIDE;
	if (!err && (offset % unit || (bytes % unit && offset + bytes != object->bytes)))
		err = object_reform(object, FORM_RAW);
	return err ?: move(object, (void *)data, offset, bytes, true);
}

int object_fill(struct object *object, uint8_t value)
{
	int err = object_forget(object);
	struct drm_ftt_op op;
	struct store store;

	if (err || (!value && object->blank))
		return err;
	if (value && object->form != FORM_RAW)
		err = object_place(object, FORM_RAW);
	op = tt_op_fill(object->store.at, value * 0x01010101U,
			form_store(object->form, object->type, object->ne, &store));
	err = err ?: card_transfer(object->card, &op, 1);
	/* A list that writes the object may run again at any time. */
	object->blank = !err && !value && !object->written;
	return err;
}
