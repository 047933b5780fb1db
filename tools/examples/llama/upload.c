// SPDX-License-Identifier: GPL-2.0-only
/* Turns every matrix into tiles, in one small host buffer while the card empties the other. */
#include <errno.h>
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "llama.h"

#define STAGE_BYTES	(2 << 20)
/* From here up, a float rounds to infinity in bf16. */
#define BF16_OVERFLOW	0x1.ffp127f
#define BAR		"##############################"

struct upload {
	const struct llama *llama;
	struct stage {
		struct tt_buffer buffer;
		uint64_t seqno;		/* the copy that last read it */
	} stage[2], *filling;
	uint64_t offset, used;		/* where what is staged belongs, and how much it is */
	uint64_t sent, total;
	int percent;
};

/* On a terminal the bar grows; a log gets only the full one. */
static void show_progress(struct upload *u, bool done)
{
	int percent = done ? 100 : MIN(100 * u->sent / u->total, 99), width = strlen(BAR);
	bool terminal = isatty(STDERR_FILENO);

	if (percent == u->percent || !(terminal || done))
		return;
	u->percent = percent;
	fprintf(stderr, "uploading %.1f MiB [%-*.*s] %3d%%%c", u->total / MIB, width,
		width * percent / 100, BAR, percent, done ? '\n' : '\r');
}

static void send(struct upload *u)
{
	const struct tt_group *group = &u->llama->group;
	struct drm_ftt_op copy = tt_op_copy(tt_at(&u->llama->dram, u->offset),
					    tt_at(&u->filling->buffer, 0), u->used);

	need(tt_submit_ops(group, TT_ARRAY(&copy, 1), NULL, &u->filling->seqno));
	u->offset += u->used;
	u->sent += u->used;
	u->used = 0;
	u->filling = &u->stage[u->filling == u->stage];
	need(tt_wait(group, u->filling->seqno, TT_FOREVER, NULL));
	show_progress(u, false);
}

/* Returns how many floats a tile has along an axis, and advances @data to the first. */
static uint32_t locate(const struct axis *axis, uint32_t tile, const float **data)
{
	uint32_t run = tile / tiles_of(axis->length);
	uint32_t within = tile % tiles_of(axis->length) * TILE_SIDE;

	*data += (run * axis->length + within) * axis->stride;
	return MIN(axis->length - within, TILE_SIDE);
}

static void stage_tile(struct upload *u, const struct matrix *m, const struct part *part,
		       uint32_t y, uint32_t x)
{
	const float *data = part->data;
	uint32_t rows = locate(&m->rows, y, &data), columns = locate(&part->columns, x, &data);
	uint64_t bytes = tt_tiled_bytes(m->format, 1, 1);
	float tile[TILE_SIDE][TILE_SIDE];
	bool finite = true;
	int err;

	for (uint32_t column = 0; column < columns; column++) {
		for (uint32_t row = 0; row < rows; row++) {
			tile[row][column] = data[row * m->rows.stride + column * part->columns.stride];
			finite &= fabsf(tile[row][column]) < BF16_OVERFLOW;
		}
	}
	if (u->used + bytes > STAGE_BYTES)
		send(u);
	err = tt_tilize((char *)u->filling->buffer.data + u->used, m->format, tile[0], rows, columns,
			TILE_SIDE);
	if (!finite || err == -ERANGE)
		fail("%s is damaged: a weight is infinite or not a number in %s",
		     u->llama->layout.model->path, format_names[m->format]);
	need(err);
	u->used += bytes;
}

static void upload_matrix(struct upload *u, const struct matrix *m)
{
	u->offset = m->offset;
	for (uint32_t y = 0; y < axis_tiles(&m->rows); y++)
		for (size_t i = 0; i < ARRAY_SIZE(m->part); i++)
			for (uint32_t x = 0; x < axis_tiles(&m->part[i].columns); x++)
				stage_tile(u, m, &m->part[i], y, x);
	send(u);
}

void upload(const struct llama *llama)
{
	const struct layout *l = &llama->layout;
	struct upload u = { .llama = llama, .filling = u.stage, .percent = -1 };
	int card = llama->group.fd;

	for (uint32_t i = 0; i < l->matrices; i++)
		u.total += l->matrix[i].bytes;
	for (size_t i = 0; i < ARRAY_SIZE(u.stage); i++)
		need(tt_buffer_create(card, &u.stage[i].buffer, STAGE_BYTES, DRM_FTT_PLACE_HOST, 0));
	show_progress(&u, false);
	for (uint32_t i = 0; i < l->matrices; i++)
		upload_matrix(&u, &l->matrix[i]);
	for (size_t i = 0; i < ARRAY_SIZE(u.stage); i++) {
		need(tt_wait(&llama->group, u.stage[i].seqno, TT_FOREVER, NULL));
		need(tt_buffer_close(card, &u.stage[i].buffer));
	}
	show_progress(&u, true);
}
