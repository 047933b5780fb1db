// SPDX-License-Identifier: MIT
/*
 * Computes graphs, each with one submit of a list. A list is found by its graph's uid while ggml
 * reuses that graph, and otherwise by the graph's content.
 */
#include "builder.h"
#include "lists.h"

/* Past either of these, the lists that have gone unused for longest are dropped. */
#define MAX_LISTS	2048
#define MAX_KEPT_OPS	65536

#define LABEL_BYTES	(GGML_MAX_NAME + 96)

/**
 * struct list - What it takes to compute a graph again.
 * @next: The list that was used before it.
 * @uid: Of the last graph that it served, or zero.
 * @signature: Of them all.
 * @handle: The driver's list.
 * @buffers: Those that it names.
 * @nr_buffers: How many.
 * @objects: The objects that it was made from.
 * @nr_objects: How many.
 * @rotated: NULL, or one of them that a failure would leave partly rotated.
 * @single_use: It must not run twice.
 * @nodes: For the statistics, how many nodes compute.
 * @products: How many of them are products.
 * @attentions: How many are attention.
 * @ops: How many ops they became.
 * @times: For the profile, each op's clocks.
 * @labels: For the profile, what each op is.
 */
struct list {
	struct list *next;
	uint64_t uid;
	struct signature signature;
	uint32_t handle;
	struct buffer **buffers;
	size_t nr_buffers;
	const struct object **objects;
	size_t nr_objects;
	struct buffer *rotated;
	bool single_use;
	uint32_t nodes;
	uint32_t products;
	uint32_t attentions;
	uint32_t ops;
	struct tt_buffer times;
	char (*labels)[LABEL_BYTES];
};

static bool names(const struct list *list, const void *named)
{
	for (size_t i = 0; i < list->nr_buffers; i++)
		if (list->buffers[i] == named)
			return true;
	for (size_t i = 0; i < list->nr_objects; i++)
		if (list->objects[i] == named)
			return true;
	return false;
}

static void destroy(struct card *card, struct list **link)
{
	struct list *list = *link;

	*link = list->next;
	if (list->handle)
		tt_destroy(card->fd, list->handle);
	if (list->times.handle)
		tt_buffer_close(card->fd, &list->times);
	free(list->signature.words);
	free(list->buffers);
	free(list->objects);
	free(list->labels);
	free(list);
}

/* Drops the lists that name a buffer or an object, or all if that is NULL. */
void lists_drop(struct card *card, const void *named)
{
	for (struct list **link = &card->lists; *link;) {
		if (!named || names(*link, named))
			destroy(card, link);
		else
			link = &(*link)->next;
	}
}

static void trim(struct card *card)
{
	struct list **link = &card->lists;

	for (uint32_t i = 0, ops = 0; *link && i < MAX_LISTS && ops < MAX_KEPT_OPS; i++) {
		ops += (*link)->ops;
		link = &(*link)->next;
	}
	while (*link)
		destroy(card, link);
}

/* Moves the list with this signature, or without one with this uid, to the front. */
static bool recall(struct card *card, uint64_t uid, const struct signature *signature)
{
	for (struct list **link = &card->lists, *list; (list = *link); link = &list->next) {
		if (!signature ? list->uid != uid :
		    list->signature.count != signature->count ||
		    memcmp(list->signature.words, signature->words,
			   signature->count * sizeof(uint64_t)))
			continue;
		*link = list->next;
		list->next = card->lists;
		list->uid = uid;
		card->lists = list;
		return true;
	}
	return false;
}

static void describe(struct list *list, const struct builder *b)
{
	const struct graph *graph = b->graph;

	for (int i = 0; i < graph->nr_values; i++) {
		struct buffer *buffer = graph->values[i].buffer;

		if (!buffer || names(list, buffer))
			continue;
		list->buffers = grow(list->buffers, list->nr_buffers, sizeof(*list->buffers));
		list->buffers[list->nr_buffers++] = buffer;
	}
	for (int i = 0; i < graph->nr_values; i++) {
		if (!b->places[i].object)
			continue;
		list->objects = grow(list->objects, list->nr_objects, sizeof(*list->objects));
		list->objects[list->nr_objects++] = b->places[i].object;
	}
	list->nodes = graph->nr_nodes;
	for (int i = 0; i < graph->nr_nodes; i++) {
		const struct ggml_tensor *node = graph->nodes[i];
		struct buffer *buffer = graph_root(graph, node)->buffer;

		list->products += node->op == GGML_OP_MUL_MAT;
		list->attentions += node->op == GGML_OP_FLASH_ATTN_EXT;
		if (node->op == GGML_OP_ROPE && node->view_src && buffer &&
		    !buffer_is_for_graphs(buffer))
			list->rotated = buffer;
	}
}

static void label(struct list *list, const struct program *program)
{
	static const char *const moves[] = {
		[DRM_FTT_OP_COPY] = "COPY", [DRM_FTT_OP_FILL] = "FILL",
		[DRM_FTT_OP_CONVERT] = "CONVERT", [DRM_FTT_OP_ANGLES] = "ANGLES",
	};

	list->labels = resize(NULL, list->ops, sizeof(*list->labels));
	for (uint32_t i = 0; i < list->ops; i++) {
		const struct step *step = &program->steps[i];
		const char *name = step->type < ARRAY_SIZE(moves) ? moves[step->type] : NULL;
		const uint32_t *size = step->operands[0].tensor.size;
		char shape[48];

		snprintf(shape, sizeof(shape), "%ux%ux%ux%u", size[0], size[1], size[2], size[3]);
		if (step->bytes)
			snprintf(shape, sizeof(shape), "%llu", (unsigned long long)step->bytes);
		snprintf(list->labels[i], LABEL_BYTES, "%s %s %s", name ?: ggml_op_desc(step->node),
			 shape, step->node->name);
	}
}

static int encode(struct card *card, struct list *list, struct program *program)
{
	struct drm_ftt_op *ops;
	int err;

	list->ops = program->nr_steps;
	if (!list->ops)
		return 0;
	err = card_lease(card) ?:
	      card_reserve(card, &card->scratch, program_pack(program), DRM_FTT_PLACE_INTERLEAVED);
	if (err)
		return err;
	ops = program_ops(program, card->scratch.handle);
	if (settings.profile) {
		label(list, program);
		err = tt_buffer_create(card->fd, &list->times, list->ops * sizeof(uint64_t),
				       DRM_FTT_PLACE_HOST, 0) ?:
		      tt_list_create_timed(&card->group, TT_ARRAY(ops, list->ops),
					   tt_at(&list->times, 0), &list->handle);
	} else {
		do
			err = tt_list_create(&card->group, TT_ARRAY(ops, list->ops), &list->handle);
		while (err == -EINTR);
	}
	free(ops);
	return err;
}

/* Makes a list and puts it at the front. It takes the signature. */
static int create(struct card *card, const struct graph *graph, uint64_t uid,
		  struct signature signature)
{
	struct list *list = zeroed(1, sizeof(*list));
	struct builder b;
	int err = builder_run(&b, card, graph, false);

	*list = (struct list){ .uid = uid, .signature = signature, .single_use = b.single_use };
	describe(list, &b);
	if (err) {
		card_log(card, "cannot compute %s", b.why);
	} else {
		err = encode(card, list, &b.program);
		if (err && tt_error_op() < list->ops)
			card_log(card, "cannot compute %s: %s",
				 b.program.steps[tt_error_op()].node->name,
				 tt_error());
		else if (err)
			card_log(card, "cannot prepare a graph: %s", tt_error());
	}
	builder_free(&b);
	list->next = card->lists;
	card->lists = list;
	if (err)
		destroy(card, &card->lists);
	trim(card);
	return err;
}

/* Puts the graph's list at the front. Returns whether it is new, or a negative errno. */
static int prepare(struct card *card, const struct ggml_cgraph *ggml)
{
	struct signature signature;
	struct graph graph;
	int ret = 0;

	if (ggml->uid && recall(card, ggml->uid, NULL))
		return 0;
	graph_init(&graph, card, ggml);
	signature = graph_signature(&graph);
	if (recall(card, ggml->uid, &signature))
		free(signature.words);
	else
		ret = create(card, &graph, ggml->uid, signature) ?: 1;
	graph_free(&graph);
	return ret;
}

static void report(struct card *card, const struct list *list, bool is_new)
{
	for (uint32_t i = 0; list->labels && i < list->ops; i++)
		fprintf(settings.profile, "%s %u %llu %s\n", card->name, i,
			((unsigned long long *)list->times.data)[i], list->labels[i]);
	if (settings.stats)
		fprintf(settings.stats,
			"%s nodes=%u ops=%u products=%u attentions=%u cores=%u new_list=%d "
			"submits=%u\n",
			card->name, list->nodes, list->ops, list->products, list->attentions,
			card->group.width * card->group.height, is_new, card->submits);
	card->submits = 0;
}

static int run(struct card *card, const struct list *list)
{
	int err;

	for (size_t i = 0; i < list->nr_buffers; i++) {
		if (list->buffers[i]->damage[0]) {
			card_log(card, "a graph needs data that was lost: %s",
				 list->buffers[i]->damage);
			return -EIO;
		}
	}
	err = card_run(card, list->handle);
	if (err)
		card_log(card, "a graph failed: %s", tt_error());
	/* llama.cpp carries on after a failed shift of its context, and would give wrong text. */
	if (err && list->rotated)
		buffer_damage(list->rotated, "finish shifting", "the cache");
	return err;
}

enum ggml_status lists_compute(struct card *card, const struct ggml_cgraph *ggml)
{
	int err = card_lease(card), is_new;

	if (err) {
		card_log(card, "cannot get cores: %s", tt_error());
		return GGML_STATUS_FAILED;
	}
	is_new = prepare(card, ggml);
	if (is_new < 0)
		return is_new == -ENOMEM ? GGML_STATUS_ALLOC_FAILED : GGML_STATUS_FAILED;
	if (!card->lists->ops)
		return GGML_STATUS_SUCCESS;
	err = run(card, card->lists);
	if (!err)
		report(card, card->lists, is_new);
	if (card->lists->single_use)
		destroy(card, &card->lists);
	return err ? GGML_STATUS_FAILED : GGML_STATUS_SUCCESS;
}
