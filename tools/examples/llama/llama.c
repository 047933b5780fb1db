// SPDX-License-Identifier: GPL-2.0-only
/* Puts a model on a card, and runs it a token at a time. */
#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "llama.h"

#define DEFAULT_CORES	8
#define L1_BYTES	(2 * TILE_BYTES)
#define BF16_SHIFT	16

const char *const format_names[] = {
	[DRM_FTT_FORMAT_BF16] = "bf16",
	[DRM_FTT_FORMAT_BFP8] = "bfp8",
	[DRM_FTT_FORMAT_BFP4] = "bfp4",
};

static void check_room(int card, const struct layout *l, enum drm_ftt_format format)
{
	struct drm_ftt_device_info info;
	char advice[BUFSIZ] = "";

	need(tt_query(card, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)));
	if (l->bytes <= info.dram_free_bytes)
		return;
	while (!*advice && ++format < ARRAY_SIZE(format_names))
		if (lay_out(l->model, format, l->positions).bytes <= info.dram_free_bytes)
			sprintf(advice, "; it would fit with --weights %s", format_names[format]);
	fail("%s is too large for the card: it needs %.0f MiB of DRAM, %.0f of them to cache %u positions, and %.0f are free%s",
	     l->model->path, l->bytes / MIB, l->cache_bytes / MIB, l->positions,
	     info.dram_free_bytes / MIB, advice);
}

/* A matmul of one row gives each core whole columns of tiles. */
static uint32_t useful_cores(const struct layout *l)
{
	uint32_t widest = 0;

	for (uint32_t i = 0; i < l->matrices; i++)
		widest = MAX(widest, tiles_of(l->matrix[i].n));
	return MIN(widest, DEFAULT_CORES);
}

static void lease(struct tt_group *group, int card, uint32_t cores)
{
	int err = tt_group_create(card, group, cores, L1_BYTES, 0);

	if (err == -EBUSY) {
		fprintf(stderr, "waiting for %u cores\n", cores);
		err = tt_group_create(card, group, cores, L1_BYTES, DRM_FTT_GROUP_WAIT);
	}
	need(err);
}

void llama_open(struct llama *llama, const struct checkpoint *c, const struct options *options)
{
	const struct tt_group *group = &llama->group;
	int card = tt_open(options->card, 0);

	need(card);
	llama->layout = lay_out(c, options->format, options->positions);
	llama->logits = allocate(c->vocabulary, sizeof(*llama->logits));
	check_room(card, &llama->layout, options->format);
	load_programs(card, llama->programs);
	lease(&llama->group, card, options->cores ?: useful_cores(&llama->layout));

	need(tt_buffer_create(card, &llama->dram, llama->layout.bytes, DRM_FTT_PLACE_INTERLEAVED, 0));
	need(tt_buffer_create(card, &llama->zeros, TILE_BYTES, DRM_FTT_PLACE_L1, group->handle));
	need(tt_buffer_create(card, &llama->step, sizeof(struct step), DRM_FTT_PLACE_L1,
			      group->handle));
	need(tt_buffer_create(card, &llama->host_step, sizeof(struct step), DRM_FTT_PLACE_HOST, 0));
	need(tt_buffer_create(card, &llama->host_logits,
			      tt_tiled_bytes(DRM_FTT_FORMAT_BF16, 1, c->vocabulary),
			      DRM_FTT_PLACE_HOST, 0));
	llama->list = prepare_forward(llama);
	upload(llama);
}

/* Every earlier position must have had its step. Returns the next token's logits, all finite. */
const float *llama_step(struct llama *llama, uint32_t token, uint32_t position)
{
	const uint16_t *tiles = llama->host_logits.data;
	uint64_t seqno;

	*(struct step *)llama->host_step.data = (struct step){ token, position };
	need(tt_submit(&llama->group, llama->list, NULL, &seqno));
	need(tt_wait(&llama->group, seqno, TT_FOREVER, NULL));

	/* tt_untilize() would decode 32 rows for this one. */
	for (uint32_t i = 0; i < llama->layout.model->vocabulary; i++) {
		uint64_t side = row_offset(0, i / TILE_SIDE, i / FACE_SIDE % 2, 0) / sizeof(*tiles);
		uint32_t bits = (uint32_t)tiles[side + i % FACE_SIDE] << BF16_SHIFT;

		memcpy(&llama->logits[i], &bits, sizeof(bits));
		if (!isfinite(llama->logits[i]))
			fail("%s has diverged: its logits at position %u are not finite",
			     llama->layout.model->path, position);
	}
	return llama->logits;
}
