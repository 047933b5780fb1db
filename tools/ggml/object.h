/* SPDX-License-Identifier: MIT */
/* Tensors that outlive a graph, such as weights and caches, in the card's memory. */
#ifndef GGML_FTT_OBJECT_H
#define GGML_FTT_OBJECT_H

#include "card.h"
#include "store.h"

/*
 * A matrix of fewer elements is as likely to serve other ops as products. It waits for a graph to
 * tell, and what bf16 would lose of it is kept on the host.
 */
#define MIN_WEIGHTS	(1 << 16)
#define MAX_FINE_WEIGHTS (1 << 18)

/*
 * A small matrix that a file keeps in f32 is one that it dares not round, such as that which chooses
 * among experts. It costs little to keep it so, and to multiply it with twice the bits.
 */
static inline bool is_fine_matrix(const struct ggml_tensor *tensor)
{
	return tensor->type == GGML_TYPE_F32 && ggml_is_matrix(tensor) &&
	       ggml_nelements(tensor) <= MAX_FINE_WEIGHTS;
}

/**
 * enum form - How an object is kept. ggml does not say what a tensor is for, so its use decides.
 * @FORM_RAW: As ggml's bytes.
 * @FORM_VECTOR: One row of f32, such as a bias, as tiles.
 * @FORM_CACHE: As tiles of bf16.
 * @FORM_WEIGHTS: As MATMUL reads fastest: Bfp8 or int4 if the type is quantised, or else bf16.
 */
enum form {
	FORM_RAW,
	FORM_VECTOR,
	FORM_CACHE,
	FORM_WEIGHTS,
};

/**
 * struct object - A tensor in the card's memory.
 * @card: That card.
 * @buffer: The ggml buffer that it belongs to.
 * @start: Its offset there.
 * @bytes: Its size in ggml's eyes.
 * @type: Its type, likewise.
 * @ne: Its shape.
 * @name: For messages.
 * @form: How it is kept.
 * @store: Where.
 * @memory: Holds the store, and those of any objects that it has been joined to.
 * @blank: It holds only zeros, which are the same in every form.
 * @written: A graph writes it.
 * @stays_raw: A graph has taken a view of it that cuts through tiles.
 * @known: NULL, or an exact copy of its bytes, from which lists may have been made.
 */
struct object {
	struct card *card;
	struct buffer *buffer;
	size_t start;
	size_t bytes;
	enum ggml_type type;
	int64_t ne[GGML_MAX_DIMS];
	char name[GGML_MAX_NAME];
	enum form form;
	struct store store;
	struct memory *memory;
	bool blank;
	bool written;
	bool stays_raw;
	void *known;
};

uint64_t form_store(enum form form, enum ggml_type type, const int64_t *ne, struct store *store);

/* Functions that return int give zero or a negative errno, and leave the reason in tt_error(). */
int object_place(struct object *object, enum form form);
void object_destroy(struct object *object);
int object_reform(struct object *object, enum form form);
bool objects_join(struct object *const *objects, int count);
int object_forget(struct object *object);

int object_read(struct object *object, void *data, size_t offset, size_t bytes);
int object_write(struct object *object, const void *data, size_t offset, size_t bytes);
int object_fill(struct object *object, uint8_t value);
int object_know(struct object *object);

#endif
