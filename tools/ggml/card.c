// SPDX-License-Identifier: MIT
/* Runs jobs on a card, and keeps what they share: its cores, and memory that no tensor owns. */
#include <unistd.h>

#include "card.h"
#include "lists.h"

#define MIN_CORES	2

/* ggml cannot hear of a failed transfer, so one that times out is given another, long chance. */
#define RETRY_MS	60000

struct constant {
	struct constant *next;
	struct tt_buffer buffer;
	size_t bytes;
	char data[];
};

static void close_buffer(struct card *card, struct tt_buffer *buffer)
{
	if (buffer->handle)
		tt_buffer_close(card->fd, buffer);
}

static void drop_group(struct card *card)
{
	lists_drop(card, NULL);
	if (card->group.handle)
		tt_group_destroy(&card->group);
}

/* Gives back whatever nobody needs any more. */
void card_release(struct card *card)
{
	if (card->buffers)
		return;
	while (card->constants) {
		struct constant *constant = card->constants;

		card->constants = constant->next;
		close_buffer(card, &constant->buffer);
		free(constant);
	}
	card->cores_wanted = 0;
	close_buffer(card, &card->scratch);
	if (card->backends)
		return;
	drop_group(card);
	close_buffer(card, &card->stage);
}

/* A file that has lived through a chip reset is of no more use, so an idle card gets a new one. */
static void reopen(struct card *card, uint32_t resets)
{
	int fd = tt_open(card->node, 0);

	if (fd < 0)
		return;
	drop_group(card);
	close_buffer(card, &card->stage);
	close(card->fd);
	card->fd = fd;
	card->resets = resets;
}

int card_memory(struct card *card, size_t *available, size_t *total)
{
	struct drm_ftt_device_info info = {};
	int err = tt_query(card->fd, DRM_FTT_QUERY_DEVICE, 0, &info, sizeof(info));

	if (!err && !card->buffers && info.resets != card->resets)
		reopen(card, info.resets);
	*available = info.dram_free_bytes;
	*total = info.dram_bytes;
	return err;
}

static int create_group(struct card *card, uint32_t flags)
{
	int err;

	do
		err = tt_group_create(card->fd, &card->group, card->cores_asked, 0,
				      DRM_FTT_GROUP_SHARED | DRM_FTT_GROUP_UP_TO | flags);
	while (err == -EINTR);
	return err;
}

/* Makes sure of a group that is large enough and has not failed. A new one drops all lists. */
int card_lease(struct card *card)
{
	uint32_t cores = settings.cores ?: MAX(card->cores_wanted, MIN_CORES);
	int err;

	if (card->group.handle && cores <= card->cores_asked && !card->group.status->error)
		return 0;
	drop_group(card);
	card->cores_asked = cores;
	err = create_group(card, 0);
	if (err != -EBUSY)
		return err;
	GGML_LOG_WARN("%s: waiting for cores: %s\n", card->name, tt_error());
	return create_group(card, DRM_FTT_GROUP_WAIT);
}

/* Waits for the job of a submit that has returned @err. */
static int finish(struct card *card, int err, uint64_t seqno)
{
	if (err)
		return err;
	card->submits++;
	do
		err = tt_wait(&card->group, seqno, TT_FOREVER, NULL);
	while (err == -EINTR);
	return err;
}

int card_run(struct card *card, uint32_t list)
{
	uint64_t seqno = 0;
	int err;

	do
		err = tt_submit(&card->group, list, NULL, &seqno);
	while (err == -EINTR);
	return finish(card, err, seqno);
}

static int try_transfer(struct card *card, struct drm_ftt_array ops, uint32_t timeout_ms)
{
	const struct tt_options options = { .timeout_ms = timeout_ms };
	int err = card_lease(card);
	uint64_t seqno = 0;

	if (err)
		return err;
	do
		err = tt_submit_ops(&card->group, ops, &options, &seqno);
	while (err == -EINTR);
	return finish(card, err, seqno);
}

/* Runs ops that do no harm if they run twice. */
int card_transfer(struct card *card, const struct drm_ftt_op *ops, uint32_t count)
{
	int err = try_transfer(card, TT_ARRAY(ops, count), 0);

	return err == -ETIMEDOUT ? try_transfer(card, TT_ARRAY(ops, count), RETRY_MS) : err;
}

/* Replaces a buffer that is too small. Lists that name the old one keep it. */
int card_reserve(struct card *card, struct tt_buffer *buffer, uint64_t bytes,
		 enum drm_ftt_placement placement)
{
	uint64_t old = buffer->size;

	if (bytes <= old)
		return 0;
	close_buffer(card, buffer);
	return tt_buffer_create(card->fd, buffer, MAX(bytes, old + old / 2), placement, 0);
}

/* Finds these bytes on the card, or puts them there for as long as it has buffers. */
int card_constant(struct card *card, const void *data, size_t bytes, struct drm_ftt_operand *at)
{
	struct constant *constant;
	struct tt_buffer buffer;
	struct drm_ftt_op copy;
	int err;

	for (constant = card->constants; constant; constant = constant->next) {
		*at = tt_at(&constant->buffer, 0);
		if (constant->bytes == bytes && !memcmp(constant->data, data, bytes))
			return 0;
	}
	err = card_reserve(card, &card->stage, bytes, DRM_FTT_PLACE_HOST) ?:
	      tt_buffer_create(card->fd, &buffer, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	if (err)
		return err;
	*at = tt_at(&buffer, 0);
	memcpy(card->stage.data, data, bytes);
	copy = tt_op_copy(*at, tt_at(&card->stage, 0), bytes);
	err = card_transfer(card, &copy, 1);
	if (err) {
		close_buffer(card, &buffer);
		return err;
	}
	constant = zeroed(1, sizeof(*constant) + bytes);
	*constant = (struct constant){ card->constants, buffer, bytes };
	memcpy(constant->data, data, bytes);
	card->constants = constant;
	return 0;
}
