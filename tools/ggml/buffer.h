/* SPDX-License-Identifier: MIT */
/* ggml's buffers. */
#ifndef GGML_FTT_BUFFER_H
#define GGML_FTT_BUFFER_H

#include "object.h"

/**
 * struct buffer - A range of addresses in which ggml places tensors.
 * @card: Its card.
 * @ggml: As ggml knows it.
 * @base: The first address.
 * @objects: Its tensors that are on the card, in order of address.
 * @nr_objects: How many.
 * @plain: Host memory at @base, once it is needed. It holds whatever no object does, as ggml's
 *	bytes: above all the inputs and outputs of graphs, which their lists move.
 * @fill: What all of it was last cleared to.
 * @scheduled: It has been given a tensor of ggml's scheduler.
 * @overlaid: Its tensors have overlapped, so it makes no more objects.
 * @damage: Empty, or why its contents cannot be trusted until it is cleared.
 */
struct buffer {
	struct card *card;
	ggml_backend_buffer_t ggml;
	char *base;
	struct object **objects;
	size_t nr_objects;
	struct tt_buffer plain;
	uint8_t fill;
	bool scheduled;
	bool overlaid;
	char damage[400];
};

extern const struct ggml_backend_buffer_type_i buffer_type_interface;

struct buffer *buffer_of(const struct card *card, const struct ggml_tensor *tensor);
bool buffer_is_for_graphs(const struct buffer *buffer);
int buffer_locate(struct buffer *buffer, const struct ggml_tensor *root, struct object **object);
void buffer_damage(struct buffer *buffer, const char *action, const char *name);

#endif
