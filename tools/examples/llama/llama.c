// SPDX-License-Identifier: GPL-2.0-only
/* Puts a model on a card, and runs it on a batch of tokens or on one. */
#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "llama.h"

#define ROPE_BASE	10000
#define BF16_MINUS_INFINITY 0xff80

const char *const format_names[] = {
	[DRM_FTT_FORMAT_BF16] = "bf16",
	[DRM_FTT_FORMAT_BFP8] = "bfp8",
	[DRM_FTT_FORMAT_BFP4] = "bfp4",
};

static void check_room(int card, const struct layout *l, struct options options)
{
	struct drm_ftt_device_info info;
	char advice[BUFSIZ] = "";

	need(tt_query(card, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info)));
	if (l->bytes <= info.dram_free_bytes)
		return;
	while (!*advice && ++options.format < ARRAY_SIZE(format_names))
		if (lay_out(l->model, &options).bytes <= info.dram_free_bytes)
			sprintf(advice, "; it would fit with --weights %s", format_names[options.format]);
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
	return widest;
}

/* It takes turns with other clients. Unless the user has named a number, fewer cores will do. */
static void lease(struct llama *llama, int card, uint32_t asked)
{
	uint32_t flags = DRM_FTT_GROUP_SHARED | (asked ? 0 : DRM_FTT_GROUP_UP_TO);
	uint32_t cores = asked ?: useful_cores(&llama->layout);
	int err = tt_group_create(card, &llama->group, cores, 0, flags);

	if (err == -EBUSY) {
		fprintf(stderr, "waiting for cores that other clients have to themselves\n");
		err = tt_group_create(card, &llama->group, cores, 0, flags | DRM_FTT_GROUP_WAIT);
	}
	need(err);
}

/* Each pair of a head's columns turns at its own rate, the first backwards. */
static void set_frequencies(float *frequencies, uint32_t head_size)
{
	for (uint32_t i = 0; i < head_size; i++) {
		double turns = (i % 2 ? 1 : -1) / (2 * M_PI * pow(ROPE_BASE, (i & ~1) / (double)head_size));

		frequencies[i] = turns;
		frequencies[head_size + i] = turns - frequencies[i];
	}
}

void llama_open(struct llama *llama, const struct checkpoint *c, const struct options *options)
{
	uint64_t mask_bytes = sizeof(uint16_t) * options->batch * options->positions;
	int card = tt_open(options->card, 0);

	need(card);
	llama->layout = lay_out(c, options);
	check_room(card, &llama->layout, *options);
	lease(llama, card, options->cores);

	need(tt_buffer_create(card, &llama->dram, llama->layout.bytes, DRM_FTT_PLACE_INTERLEAVED, 0));
	need(tt_buffer_create(card, &llama->step, step_bytes(options->batch), DRM_FTT_PLACE_HOST, 0));
	need(tt_buffer_create(card, &llama->mask, mask_bytes, DRM_FTT_PLACE_HOST, 0));
	need(tt_buffer_create(card, &llama->logits, c->vocabulary * sizeof(float), DRM_FTT_PLACE_HOST,
			      0));
	set_frequencies(((struct step *)llama->step.data)->frequencies, c->head_size);
	llama->one_token = prepare_forward(llama, 1, options->positions);
	upload(llama);
}

/* Every earlier position must have had its step. Returns the next token's logits, all finite. */
const float *llama_step(struct llama *llama, const uint32_t *tokens, uint32_t count,
			uint32_t position)
{
	uint32_t keys = count > 1 ? position + count : llama->layout.positions;
	uint32_t list = count > 1 ? prepare_forward(llama, count, keys) : llama->one_token;
	const float *logits = llama->logits.data;
	struct step *step = llama->step.data;
	uint16_t *mask = llama->mask.data;
	uint64_t seqno;

	step->last_row = count - 1;
	for (uint32_t row = 0; row < count; row++) {
		step->rows[row] = tokens[row];
		step->rows[count + row] = position + row;
		for (uint32_t key = 0; key < keys; key++)
			*mask++ = key > position + row ? BF16_MINUS_INFINITY : 0;
	}
	need(tt_submit(&llama->group, list, NULL, &seqno));
	need(tt_wait(&llama->group, seqno, TT_FOREVER, NULL));
	if (count > 1)
		need(tt_destroy(llama->group.fd, list));

	for (uint32_t i = 0; i < llama->layout.model->vocabulary; i++)
		if (!isfinite(logits[i]))
			fail("%s has diverged: its logits at position %u are not finite",
			     llama->layout.model->path, position + count - 1);
	return logits;
}
