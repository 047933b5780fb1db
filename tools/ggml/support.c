// SPDX-License-Identifier: MIT
/* Says whether a card takes a node, by making its ops and asking the driver about them. */
#include "builder.h"
#include "support.h"

#define FNV_BASIS	0xcbf29ce484222325ULL
#define FNV_PRIME	0x100000001b3ULL

static const struct ggml_tensor *root_of(const struct ggml_tensor *tensor)
{
	return tensor->view_src ?: tensor;
}

/* Whether the scheduler will leave a tensor where it is, rather than hand over a copy. */
static bool will_be_here(const struct card *card, const struct ggml_tensor *tensor)
{
	const struct ggml_tensor *root = root_of(tensor);
	ggml_backend_dev_t device;

	if (!root->buffer)
		return root->op == GGML_OP_NONE && !(root->flags & GGML_TENSOR_FLAG_INPUT);
	/* A meta device gives each of its cards a slice of the tensor. */
	device = root->buffer->buft->device;
	return device == &card->device ||
	       (device && ggml_backend_dev_type(device) == GGML_BACKEND_DEVICE_TYPE_META);
}

/* Whether the scheduler can be expected to have the card compute a node. */
static bool will_be_made_here(struct card *card, const struct ggml_tensor *node)
{
	for (int i = 0; i < GGML_MAX_SRC; i++)
		if (node->src[i] && root_of(node->src[i])->buffer &&
		    !will_be_here(card, node->src[i]))
			return false;
	return op_computes(node->op) && card_supports(card, node);
}

static bool has_its_tensors(struct card *card, const struct ggml_tensor *node)
{
	/* The scheduler does not see to it that a node runs where the tensor that it writes is. */
	if (node->view_src && !will_be_here(card, node) && !will_be_made_here(card, node->view_src))
		return false;
	/*
	 * The card would keep more bits than a quantised result has, so it makes one only where the
	 * CPU cannot: in a cache that is on the card already.
	 */
	if (ggml_is_quantized(node->type) && !(node->view_src && node->view_src->buffer))
		return false;
	/* These the host converts, which is worth it only once. */
	for (int i = 0; i < GGML_MAX_SRC; i++)
		if (node->src[i] && !will_be_here(card, node->src[i]) &&
		    (ggml_is_quantized(node->src[i]->type) || (node->op == GGML_OP_ROPE && i == 2 &&
							       !node->view_src)))
			return false;
	return true;
}

static uint64_t mix(uint64_t hash, const void *data, size_t bytes)
{
	for (size_t i = 0; i < bytes; i += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, data + i, sizeof(word));
		hash = (hash ^ word) * FNV_PRIME;
		hash ^= hash >> 32;
	}
	return hash;
}

static uint64_t mix_tensor(uint64_t hash, const struct ggml_tensor *tensor)
{
	const uint64_t traits[] = {
		tensor->type, tensor->op, tensor->view_offs, !tensor->view_src,
	};

	hash = mix(hash, traits, sizeof(traits));
	hash = mix(hash, tensor->ne, sizeof(tensor->ne));
	hash = mix(hash, tensor->nb, sizeof(tensor->nb));
	return mix(hash, root_of(tensor)->ne, sizeof(tensor->ne));
}

static uint64_t hash_of(const struct ggml_tensor *node)
{
	uint64_t hash = mix(mix_tensor(FNV_BASIS, node), node->op_params, sizeof(node->op_params));

	for (int i = 0; i < GGML_MAX_SRC; i++)
		if (node->src[i])
			hash = mix_tensor(mix(hash, &i, sizeof(i)), node->src[i]);
	return hash;
}

static bool ask_driver(struct card *card, const struct ggml_tensor *node)
{
	struct drm_ftt_op *ops;
	struct builder b;
	struct graph graph;
	int err;

	graph_init_node(&graph, node);
	err = builder_run(&b, card, &graph, true);
	if (!err && b.program.nr_steps) {
		ops = program_ops(&b.program, 1);
		err = tt_check(card->fd, TT_ARRAY(ops, b.program.nr_steps));
		/* A lost card must fail the graph with that cause, not have it moved away. */
		if (err != -EOPNOTSUPP && err != -E2BIG && err != -EINVAL)
			err = 0;
		failed(&b, err);
		free(ops);
	}
	/* ggml is about to end the process, without this reason. */
	if (err && node->view_src && node->view_src->buffer)
		card_log(card, "cannot write %s; try --flash-attn on, or --no-kv-offload", b.why);
	else if (err)
		GGML_LOG_DEBUG("%s: leaving to the CPU %s\n", card->name, b.why);
	builder_free(&b);
	graph_free(&graph);
	return !err;
}

bool card_supports(struct card *card, const struct ggml_tensor *node)
{
	uint64_t hash, *verdict;

	if (!op_computes(node->op))
		return true;
	if (!has_its_tensors(card, node))
		return false;
	if (has_no_elements(node))
		return true;
	/* The scheduler asks several times about each node. The low bit is the answer. */
	hash = hash_of(node) | 1;
	verdict = &card->verdicts[hash / 2 % CARD_VERDICTS];
	if ((*verdict | 1) != hash)
		*verdict = hash - !ask_driver(card, node);
	return *verdict & 1;
}
