// SPDX-License-Identifier: MIT
/* Finds each op its operands, in the format and layout that it wants, and room for its result. */
#include "band.h"
#include "builder.h"

/* Tiles are not worth it where they would be mostly padding, and large. */
#define MAX_PADDING	4
#define SMALL_BYTES	(32 << 20)

/* PCIe is slow for short writes, so a larger result is gathered on the card and sent whole. */
#define DIRECT_BYTES	(16 << 10)

#define MAX_VECTOR	(1 << 17)

static struct place *place_of(struct builder *b, const struct value *value)
{
	return &b->places[value - b->graph->values];
}

static int64_t elements_in(const struct ggml_tensor *tensor)
{
	return ggml_nbytes(tensor) / ggml_type_size(tensor->type);
}

struct ref ref_of(struct builder *b, const struct ggml_tensor *tensor)
{
	struct ref ref = { graph_root(b->graph, tensor) };

	if (!view_of(&ref.view, tensor) || tensor->type != ref.value->tensor->type)
		refuse(b, "a view cuts through an element");
	if (ggml_is_empty(tensor))
		refuse(b, "a source is empty");
	return ref;
}

/* ggml has a row for each head of each token. With @heads, a head is a matrix of tokens. */
struct ref ref_heads(struct ref ref, bool heads)
{
	if (heads)
		ref.view = view_swap(ref.view, 1, 2);
	return ref;
}

/* The pointer holds only until the next object is looked for. */
struct object *object_of(struct builder *b, const struct value *value)
{
	struct object *object = NULL;

	if (b->asking || b->err || value->produced)
		return NULL;
	if (!value->buffer)
		refuse(b, "a tensor is in another device's memory");
	else
		failed(b, buffer_locate(value->buffer, value->tensor, &object));
	place_of(b, value)->object = object;
	return object;
}

/* Whether only taking heads as matrices lets an op on rows use the tiles as they are. */
bool has_heads(struct builder *b, struct ref ref)
{
	const struct object *object = object_of(b, ref.value);
	struct store store = object ? object->store : place_of(b, ref.value)->store;
	const struct ggml_tensor *root = ref.value->tensor;
	struct operand operand;

	if (ggml_is_quantized(root->type))
		form_store(FORM_CACHE, root->type, root->ne, &store);
	if (store.layout == DRM_FTT_LAYOUT_ROWS ||
	    store_operand(&store, &ref.view, false, &operand) ||
	    ref.view.size[1] * ref.view.size[3] > DRM_FTT_MAX_MATRICES)
		return false;
	ref = ref_heads(ref, true);
	return store_operand(&store, &ref.view, false, &operand);
}

struct store scratch(struct builder *b, uint32_t format, uint32_t layout, int64_t columns,
		     int64_t rows,
		     int64_t matrices)
{
	struct store store;
	uint64_t bytes = store_init(&store, format, layout, columns, rows, matrices);

	store.block = program_block(&b->program, bytes);
	return store;
}

static struct operand operand_in(const struct store *store, struct view view)
{
	struct operand operand;

	store_operand(store, &view, false, &operand);
	return operand;
}

/* Returns new tiles. */
struct operand temporary(struct builder *b, uint32_t format, const int64_t *size)
{
	struct store store = scratch(b, format, DRM_FTT_LAYOUT_TILES, size[0], size[1],
				     size[2] * size[3]);

	return operand_in(&store, view_dense(size));
}

static bool suits_tiles(uint32_t format, int64_t columns, int64_t rows, int64_t matrices)
{
	struct store store;
	uint64_t bytes = store_init(&store, format, DRM_FTT_LAYOUT_TILES, columns, rows, matrices);

	return columns <= DRM_FTT_MAX_DIM && rows * matrices <= DRM_FTT_MAX_DIM &&
	       (rows % SIDE == 0 || matrices <= DRM_FTT_MAX_MATRICES) &&
	       (bytes <= SMALL_BYTES || bytes / MAX_PADDING <=
		store_init(&store, format, DRM_FTT_LAYOUT_ROWS, columns, rows, matrices));
}

static struct store in_host(const struct value *value)
{
	return (struct store){
		.at = tt_at(&value->buffer->plain,
			    (char *)value->tensor->data - value->buffer->base),
		.format = format_of(value->tensor->type),
		.layout = DRM_FTT_LAYOUT_ROWS,
	};
}

static void copy_bytes(struct builder *b, const struct store *to, const struct store *from,
		       const struct value *value)
{
	emit(b, (struct step){
		DRM_FTT_OP_COPY, { { { to->at }, to->block }, { { from->at }, from->block } },
		.bytes = ggml_nbytes(value->tensor),
	});
}

/* Converts all of a value that is in tiles. */
static void convert_whole(struct builder *b, const struct store *to, const struct store *from,
			  const struct value *value)
{
	int64_t matrices = elements_in(value->tensor) / from->columns / from->rows;
	struct view view = view_dense((int64_t []){ from->columns, from->rows, matrices, 1 });

	emit(b, conversion(operand_in(to, view), operand_in(from, view)));
}

/* The store of a value that is no object. An input is fetched from the host on its first use. */
static const struct store *store_of(struct builder *b, const struct value *value)
{
	uint32_t format = format_of(value->tensor->type);
	struct place *place = place_of(b, value);
	struct store host;

	if (place->ready)
		return &place->store;
	if (format == NO_FORMAT)
		refuse(b, "the card does not take a tensor's type here");
	if (value->produced)
		refuse(b, "a source is computed after it is used");
	place->ready = true;
	place->store = scratch(b, b->err ? DRM_FTT_FORMAT_F32 : format, DRM_FTT_LAYOUT_ROWS,
			       elements_in(value->tensor), 1, 1);
	if (!b->asking && !b->err) {
		host = in_host(value);
		copy_bytes(b, &place->store, &host, value);
	}
	return &place->store;
}

static const struct store *rows_of(struct builder *b, const struct value *value)
{
	struct place *place = place_of(b, value);

	if (place->store.layout == DRM_FTT_LAYOUT_ROWS)
		return &place->store;
	if (!place->rows.block) {
		place->rows = scratch(b, place->store.format, DRM_FTT_LAYOUT_ROWS,
				      elements_in(value->tensor), 1, 1);
		convert_whole(b, &place->rows, &place->store, value);
	}
	return &place->rows;
}

static enum form best_form(enum ggml_type type, const int64_t *ne, enum need need, bool written)
{
	bool narrow = type != GGML_TYPE_F32 && type_has_floats(type);

	if (need == NEED_WEIGHTS && !written && type_has_floats(type))
		return FORM_WEIGHTS;
	if ((need == NEED_WEIGHTS || need == NEED_CACHE) && narrow)
		return FORM_CACHE;
	if (type == GGML_TYPE_F32 && !written && ne[0] <= MAX_VECTOR && ne[1] * ne[2] * ne[3] == 1)
		return FORM_VECTOR;
	return FORM_RAW;
}

static bool form_serves(enum form form, enum ggml_type type, const int64_t *ne,
			const struct view *view, bool writing, struct operand *operand)
{
	struct store store;

	form_store(form, type, ne, &store);
	if (store.format == NO_FORMAT || !store_operand(&store, view, writing, operand))
		return false;
	/* Only MATMUL takes a packed format, and has ggml's rows as its columns. */
	return !is_packed(store.format) || (!writing && operand->tensor.layout != store.layout);
}

/* An object leaves its raw form when a use wants that, and returns for good if another must. */
static struct operand object_operand(struct builder *b, struct object *object,
				     const struct view *view,
				     enum need need, bool writing)
{
	enum form best = best_form(object->type, object->ne, need, object->written);
	enum form form = object->form;
	bool quantised = ggml_is_quantized(object->type);
	struct operand operand = {};

	if (object->written && form != FORM_CACHE)
		form = FORM_RAW;
	if (form == FORM_RAW && !object->stays_raw &&
	    form_serves(best, object->type, object->ne, view, writing, &operand))
		form = best;
	if (quantised && form == FORM_WEIGHTS && best == FORM_CACHE)
		form = best;
	if (!form_serves(form, object->type, object->ne, view, writing, &operand)) {
		if (form == FORM_RAW || quantised) {
			refuse(b, "the card cannot take this view of a tensor of this type");
			return operand;
		}
		form = FORM_RAW;
		object->stays_raw = true;
	}
	if (!failed(b, object_reform(object, form)))
		store_operand(&object->store, view, writing, &operand);
	return operand;
}

static struct operand find(struct builder *b, struct ref x, enum need want, bool writing)
{
	const struct ggml_tensor *root = x.value->tensor;
	struct object *object = object_of(b, x.value);
	struct operand operand = {};

	if (b->err)
		return operand;
	if (object && x.value->written) {
		failed(b, object_forget(object));
		object->written = true;
	}
	if (object) {
		operand = object_operand(b, object, &x.view, want, writing);
		object->blank &= !writing;
		return operand;
	}
	/* When it comes to be computed, a quantised tensor is an object. */
	if (b->asking && ggml_is_quantized(root->type)) {
		if (!form_serves(best_form(root->type, root->ne, want, writing), root->type,
				 root->ne,
				 &x.view, writing, &operand))
			refuse(b, "the card cannot take this view of a quantised tensor");
		return operand;
	}
	if (!store_operand(store_of(b, x.value), &x.view, writing, &operand))
		return operand_in(rows_of(b, x.value), x.view);
	place_of(b, x.value)->tiles_read |= operand.tensor.layout != DRM_FTT_LAYOUT_ROWS;
	return operand;
}

static bool satisfies(const struct drm_ftt_tensor *tensor, const int64_t *size, enum need need)
{
	bool tiles = tensor->layout == DRM_FTT_LAYOUT_TILES;
	bool bf16 = tensor->format == DRM_FTT_FORMAT_BF16;

	switch (need) {
	case NEED_TILES:
		return tiles || !suits_tiles(tensor->format, size[0], size[1], size[2] * size[3]);
	case NEED_BF16:
		return tiles && bf16;
	case NEED_QUERIES:
	case NEED_CACHE:
		return bf16;
	case NEED_WEIGHTS:
		return tensor->layout != DRM_FTT_LAYOUT_ROWS && (bf16 || is_packed(tensor->format));
	default:
		return true;
	}
}

struct operand input(struct builder *b, struct ref x, enum need want)
{
	struct operand operand = find(b, x, want, false);
	uint32_t format = want == NEED_TILES ? operand.tensor.format : DRM_FTT_FORMAT_BF16;
	struct place *place = place_of(b, x.value);

	if (b->err || satisfies(&operand.tensor, x.view.size, want))
		return operand;
	if (place->converted.block && place->converted.tensor.format == format &&
	    !memcmp(&place->view, &x.view, sizeof(x.view)))
		return place->converted;
	place->view = x.view;
	place->converted = temporary(b, format, x.view.size);
	emit(b, conversion(place->converted, operand));
	return place->converted;
}

/* Returns part of a tensor that exists already, for an op to write. */
struct operand destination(struct builder *b, struct ref ref)
{
	return find(b, ref, ggml_is_quantized(ref.value->tensor->type) ? NEED_CACHE : NEED_ANY,
		    true);
}

/* After a value has been written in place, what was made from it is stale. */
void forget_copies(struct builder *b, const struct value *value)
{
	place_of(b, value)->converted.block = 0;
	if (value->tensor->type == GGML_TYPE_I32)
		b->nr_angles = 0;
}

static uint32_t result_format(struct builder *b, const struct ggml_tensor *node)
{
	uint32_t format = format_of(node->type);

	if (format == NO_FORMAT || !ggml_is_contiguous(node)) {
		refuse(b, "the card cannot make a result of this type, or with gaps");
		return DRM_FTT_FORMAT_F32;
	}
	return type_has_floats(node->type) && !graph_root(b->graph, node)->exact ?
	       DRM_FTT_FORMAT_BF16 : format;
}

static struct store keep(struct builder *b, const struct ggml_tensor *node, struct store store)
{
	struct place *place = place_of(b, graph_root(b->graph, node));

	place->store = store;
	place->ready = true;
	return store;
}

struct store output_rows(struct builder *b, const struct ggml_tensor *node)
{
	return keep(b, node, scratch(b, result_format(b, node), DRM_FTT_LAYOUT_ROWS,
				     ggml_nelements(node), 1, 1));
}

/* Few ops may write over their input, so the result goes elsewhere first. */
static struct operand output_in_place(struct builder *b, const struct ggml_tensor *node,
				      const int64_t *size, bool heads)
{
	struct operand to = destination(b, ref_heads(ref_of(b, node), heads));

	b->pending = conversion(to, temporary(b, to.tensor.format, size));
	return b->pending.operands[1];
}

/**
 * output() - Make a place for a node's result.
 * @b: The builder.
 * @node: The node.
 * @size: The result's shape for the op. Unless it is written in place, any with as many elements.
 * @heads: As for ref_heads(), which @size has been through.
 *
 * Return: What the op is to write.
 */
struct operand output(struct builder *b, const struct ggml_tensor *node, const int64_t *size,
		      bool heads)
{
	int64_t side_by_side = heads ? size[2] : 1, columns = size[0] * side_by_side;
	int64_t matrices = size[2] * size[3] / side_by_side;
	struct value *value = graph_root(b->graph, node);
	struct view view = view_dense(size);
	struct store store;
	uint32_t format;

	if (node->view_src)
		return output_in_place(b, node, size, heads);
	if (heads)
		view = view_swap(view_dense(view_swap(view, 1, 2).size), 1, 2);
	format = result_format(b, node);
	/* Integers are indices, which ops take only as rows. */
	if (value->written || !type_has_floats(node->type) ||
	    (b->pass && !place_of(b, value)->tiles_read) ||
	    (side_by_side > 1 && size[0] % SIDE) ||
	    !suits_tiles(format, columns, size[1], matrices))
		store = output_rows(b, node);
	else
		store = keep(b, node,
			     scratch(b, format, DRM_FTT_LAYOUT_TILES, columns, size[1], matrices));
	return operand_in(&store, view);
}

/* Lays results of @rows rows and whole tiles of columns side by side, and returns the whole. */
struct store output_joined(struct builder *b, const struct ggml_tensor *const *nodes, int count,
			   int64_t rows)
{
	uint32_t format = DRM_FTT_FORMAT_BF16;
	struct store whole, part;
	int64_t columns = 0;

	for (int i = 0; i < count; i++) {
		columns += ggml_nelements(nodes[i]) / rows;
		if (result_format(b, nodes[i]) != DRM_FTT_FORMAT_BF16)
			format = DRM_FTT_FORMAT_F32;
	}
	whole = scratch(b, format, DRM_FTT_LAYOUT_TILES, columns, rows, 1);
	part = whole;
	for (int i = 0; i < count; i++) {
		part.columns = ggml_nelements(nodes[i]) / rows;
		keep(b, nodes[i], part);
		part.at.offset += part.columns / SIDE * unit_bytes(format, part.layout);
	}
	return whole;
}

/* Puts a value where ggml expects it, unless it is an object and so there already. */
void write_back(struct builder *b, struct value *value)
{
	struct place *place = place_of(b, value);
	struct object *object;
	struct store host;

	if (!value->buffer) {
		refuse(b, "its result is in another device's memory");
		return;
	}
	if (failed(b, buffer_locate(value->buffer, value->tensor, &object)))
		return;
	if (object) {
		if (value->produced)
			refuse(b, "its result lies exactly over another tensor");
		return;
	}
	host = in_host(value);
	if (place->store.layout != DRM_FTT_LAYOUT_ROWS &&
	    ggml_nbytes(value->tensor) <= DIRECT_BYTES)
		convert_whole(b, &host, &place->store, value);
	else
		copy_bytes(b, &host, rows_of(b, value), value);
}
