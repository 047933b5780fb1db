// SPDX-License-Identifier: GPL-2.0-only
/* Checks a llama2.c checkpoint, of the original format or of version 1, and finds its tensors. */
#include <inttypes.h>

#include "llama.h"

/* They keep every size within 64 bits, and every op and list within the driver's limits. */
#define MAX_DIM		65536
#define MAX_HIDDEN	262144
#define MAX_LAYERS	1024
#define MAX_HEADS	1024
#define MAX_VOCABULARY	DRM_FTT_MAX_DIM
#define MAX_CONTEXT	1048576

/* In the original format this is the whole header, and a negative vocabulary means unshared. */
struct shape {
	int32_t dim, hidden, layers, heads, kv_heads, vocabulary, context;
};

#define MAGIC		"24ka"
#define HEADER_BYTES	256

struct header {
	char magic[4];
	int32_t version;
	struct shape shape;
	uint8_t shares_classifier;
};

static const enum tensor_id original_order[] = {
	EMBEDDING, ATTENTION_NORM, WQ, WK, WV, WO, FFN_NORM, W1, W2, W3, FINAL_NORM, OLD_ANGLES,
	CLASSIFIER,
};

static const enum tensor_id version_1_order[] = {
	ATTENTION_NORM, FFN_NORM, FINAL_NORM, EMBEDDING, WQ, WK, WV, WO, W1, W2, W3, CLASSIFIER,
};

/* In one layer, for those that each layer has. */
static uint64_t floats(const struct checkpoint *c, enum tensor_id tensor)
{
	uint32_t kv_dim = c->kv_heads * c->head_size;
	const uint32_t vectors[TENSORS] = {
		[EMBEDDING] = c->vocabulary, [CLASSIFIER] = c->vocabulary,
		[ATTENTION_NORM] = 1, [FFN_NORM] = 1, [FINAL_NORM] = 1,
		[WQ] = c->dim, [WK] = kv_dim, [WV] = kv_dim, [WO] = c->dim,
		[W1] = c->hidden, [W2] = c->hidden, [W3] = c->hidden,
	};

	if (tensor == OLD_ANGLES)
		return (uint64_t)c->context * c->head_size;
	return (uint64_t)vectors[tensor] * c->dim;
}

const float *checkpoint_tensor(const struct checkpoint *c, enum tensor_id tensor, uint32_t layer)
{
	return c->tensor[tensor] + layer * floats(c, tensor);
}

static uint32_t in_range(const struct checkpoint *c, const char *name, int64_t value, int least,
			 int most)
{
	if (value < least || value > most)
		fail("%s is not a usable llama2.c checkpoint: its %s is %" PRId64 ", not %d to %d",
		     c->path, name, value, least, most);
	return value;
}

static void take_shape(struct checkpoint *c, const struct shape *shape)
{
	c->dim = in_range(c, "dimension", shape->dim, 1, MAX_DIM);
	c->hidden = in_range(c, "hidden dimension", shape->hidden, 1, MAX_HIDDEN);
	c->layers = in_range(c, "number of layers", shape->layers, 1, MAX_LAYERS);
	c->heads = in_range(c, "number of heads", shape->heads, 1, MAX_HEADS);
	c->kv_heads = in_range(c, "number of KV heads", shape->kv_heads, 1, c->heads);
	c->vocabulary = in_range(c, "vocabulary", llabs(shape->vocabulary), TOKEN_END + 1,
				 MAX_VOCABULARY);
	c->context = in_range(c, "context", shape->context, 1, MAX_CONTEXT);
	if (c->dim % (2 * c->heads))
		fail("%s is inconsistent: dimension %u does not divide into %u heads of an even size",
		     c->path, c->dim, c->heads);
	if (c->heads % c->kv_heads)
		fail("%s is inconsistent: %u heads cannot share %u KV heads evenly",
		     c->path, c->heads, c->kv_heads);
	c->head_size = in_range(c, "head size", c->dim / c->heads, 2, DRM_FTT_MAX_HEAD);
}

void checkpoint_open(struct checkpoint *c, const char *path)
{
	uint64_t size, end, offsets[TENSORS] = {};
	const char *data = map_file(path, &size);
	const struct header *header = (const void *)data;
	bool original = size < sizeof(header->magic) || memcmp(data, MAGIC, sizeof(header->magic));
	const struct shape *shape = original ? (const void *)data : &header->shape;
	const enum tensor_id *next = original ? original_order : version_1_order;

	*c = (struct checkpoint){ .path = path };
	end = original ? sizeof(*shape) : HEADER_BYTES;
	if (size < end)
		fail("%s is truncated: it ends within its header", path);
	if (!original && header->version != 1)
		fail("%s is a version %d checkpoint; export it in float32, as version 0 or 1",
		     path, header->version);
	take_shape(c, shape);

	for (; *next != CLASSIFIER; next++) {
		bool layered = *next >= ATTENTION_NORM && *next <= W3;

		offsets[*next] = end;
		end += floats(c, *next) * (layered ? c->layers : 1) * sizeof(float);
	}
	offsets[CLASSIFIER] = offsets[EMBEDDING];
	if (original ? shape->vocabulary < 0 : !header->shares_classifier) {
		offsets[CLASSIFIER] = end;
		end += floats(c, CLASSIFIER) * sizeof(float);
	}
	if (size != end)
		fail("%s is %s: it has %" PRIu64 " bytes, and its header calls for %" PRIu64,
		     path, size < end ? "truncated" : "inconsistent", size, end);
	for (int i = 0; i < TENSORS; i++)
		c->tensor[i] = (const float *)(data + offsets[i]);
}
