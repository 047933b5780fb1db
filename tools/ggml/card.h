/* SPDX-License-Identifier: MIT */
/* A card, which is one of ggml's devices. */
#ifndef GGML_FTT_CARD_H
#define GGML_FTT_CARD_H

#include <pthread.h>
#include <stdatomic.h>

#include "base.h"

#define CARD_VERDICTS	1024

/**
 * struct card - An open card.
 * @lock: Held by every call from ggml that touches the card, its buffers or its lists.
 * @device: As ggml knows it.
 * @buffer_type: Likewise.
 * @name: "FTT0" and so on.
 * @description: The board.
 * @pci: Its address.
 * @node: The N of /dev/accel/accelN.
 * @fd: That node.
 * @resets: How often its chip had been reset when @fd was opened.
 * @buffers: How many ggml buffers exist.
 * @backends: How many ggml backends do.
 * @group: Runs all transfers and graphs. It is shared, and made on demand.
 * @cores_wanted: What the tensors on the card could keep busy.
 * @cores_asked: What was wanted when @group was made.
 * @could_shrink: ggml has asked about weights that int4 would hold in less memory.
 * @stage: Host memory that transfers pass through.
 * @scratch: Holds the intermediate results of whichever list is running.
 * @constants: Small tables that lists read.
 * @lists: The graphs that have been seen, the latest first.
 * @changes: Counts the times that a tensor has moved, which outdates ops that name it.
 * @submits: Jobs since the last line of statistics.
 * @verdicts: Remembers which nodes the driver has accepted or refused.
 */
struct card {
	pthread_mutex_t lock;
	struct ggml_backend_device device;
	struct ggml_backend_buffer_type buffer_type;
	char name[16];
	char description[48];
	char pci[24];
	int node;
	int fd;
	uint32_t resets;
	unsigned int buffers;
	unsigned int backends;
	struct tt_group group;
	uint32_t cores_wanted;
	uint32_t cores_asked;
	atomic_bool could_shrink;
	struct tt_buffer stage;
	struct tt_buffer scratch;
	struct constant *constants;
	struct list *lists;
	uint64_t changes;
	unsigned int submits;
	uint64_t verdicts[CARD_VERDICTS];
};

#define card_log(card, format, ...) GGML_LOG_ERROR("%s: " format "\n", (card)->name, ##__VA_ARGS__)

/* Functions that return int give zero or a negative errno, and leave the reason in tt_error(). */
int card_memory(struct card *card, size_t *available, size_t *total);
void card_release(struct card *card);
int card_lease(struct card *card);
int card_run(struct card *card, uint32_t list);
int card_transfer(struct card *card, const struct drm_ftt_op *ops, uint32_t count);
int card_reserve(struct card *card, struct tt_buffer *buffer, uint64_t bytes,
		 enum drm_ftt_placement placement);
int card_constant(struct card *card, const void *data, size_t bytes, struct drm_ftt_operand *at);

#endif
