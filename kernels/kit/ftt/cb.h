/* SPDX-License-Identifier: MIT */
/* Circular buffers: queues of pages in L1, from one processor to another on the same core. */
#ifndef FTT_CB_H
#define FTT_CB_H

#include <ftt/core.h>

/**
 * struct ftt_cb - One end of a circular buffer.
 * @state: What both ends share.
 * @id: Its number.
 * @base: Where its pages start.
 * @end: Where they end.
 * @page_bytes: The size of one.
 * @pages: How many there are.
 * @address: The next page for this end.
 * @count: How many it has reserved or taken.
 * @limit: How far @count could go when it last looked.
 */
struct ftt_cb {
	volatile struct ftt_cb_state *state;
	u32 id;
	u32 base;
	u32 end;
	u32 page_bytes;
	u32 pages;
	u32 address;
	u32 count;
	u32 limit;
};

/**
 * ftt_cb_open() - Become the producer or the consumer of a circular buffer, once a launch.
 * @id: Its place in the RUN's array.
 *
 * Return: This end. One that has no other end is plain scratch memory, from ``base``.
 */
ftt_inline struct ftt_cb ftt_cb_open(u32 id)
{
	volatile struct ftt_cb_state *state = (volatile struct ftt_cb_state *)FTT_L1_CBS + id;
	u32 base = state->address, shape = state->bytes_pages;
	u32 page_bytes = shape % (1 << FTT_CB_PAGES_SHIFT) * 16, pages = shape >> FTT_CB_PAGES_SHIFT;

	return (struct ftt_cb){ state, id, base, base + pages * page_bytes, page_bytes, pages,
				base, 0, 0 };
}

ftt_inline u32 ftt_cb_advance(struct ftt_cb *cb)
{
	u32 page = cb->address, next = page + cb->page_bytes;

	cb->address = next == cb->end ? cb->base : next;
	cb->count++;
	return page;
}

ftt_inline bool ftt_cb_below_limit(const struct ftt_cb *cb)
{
	return (s32)(cb->limit - cb->count) > 0;
}

/* These two look at the other end; they belong after a fence. */
ftt_inline bool ftt_cb_has_space(struct ftt_cb *cb)
{
	cb->limit = cb->state->popped + cb->pages;
	return ftt_cb_below_limit(cb);
}

ftt_inline bool ftt_cb_has_data(struct ftt_cb *cb)
{
	cb->limit = cb->state->pushed;
	return ftt_cb_below_limit(cb);
}

/**
 * ftt_cb_reserve() - Wait for the next free page.
 * @cb: The producer's end.
 *
 * Return: Its address.
 */
ftt_inline u32 ftt_cb_reserve(struct ftt_cb *cb)
{
	if (!ftt_cb_below_limit(cb))
		ftt_wait(ftt_cb_has_space(cb), FTT_WAIT_CB_SPACE, cb->id);
	return ftt_cb_advance(cb);
}

/**
 * ftt_cb_push() - Hand over every reserved page, once its contents are complete.
 * @cb: The producer's end.
 */
ftt_inline void ftt_cb_push(struct ftt_cb *cb)
{
	ftt_fence();
	cb->state->pushed = cb->count;
}

/**
 * ftt_cb_take() - Wait for the next full page.
 * @cb: The consumer's end.
 *
 * Return: Its address.
 */
ftt_inline u32 ftt_cb_take(struct ftt_cb *cb)
{
	if (!ftt_cb_below_limit(cb))
		ftt_wait(ftt_cb_has_data(cb), FTT_WAIT_CB_DATA, cb->id);
	return ftt_cb_advance(cb);
}

/**
 * ftt_cb_pop() - Give back every page taken, once nothing reads it any more.
 * @cb: The consumer's end.
 */
ftt_inline void ftt_cb_pop(struct ftt_cb *cb)
{
	ftt_fence();
	cb->state->popped = cb->count;
}

#endif
