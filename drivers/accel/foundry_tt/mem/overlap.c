// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares host buffers by their pages. Addresses and handles say nothing: two buffers can pin one
 * page, through one mapping or several, and an address can be reused for other pages.
 *
 * At first a check goes through both spans. Once checks have so gone through a buffer a few times
 * over, its pages are sorted for good, and from then on a check takes only as long as the smaller
 * span needs. So a buffer that is little used is never sorted, and a large table is not gone through
 * for every op that takes a row of it.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "mem/overlap.h"
#include "mem/pages.h"

/* Sorting a buffer takes about as long as going through it this often. */
#define SCANS_FOR_SORT	4

/* The bytes of one page that a span covers, as physical addresses. */
struct cover {
	u64 start;
	u64 end;
};

static const struct ftt_pages *span_buffer(const struct ftt_span *span)
{
	return span->space;
}

/* Counted from the start of the buffer's first page. */
static u64 span_start(const struct ftt_span *span)
{
	return offset_in_page(span_buffer(span)->address) + span->offset;
}

static unsigned long span_first(const struct ftt_span *span)
{
	return PFN_DOWN(span_start(span));
}

static struct page **span_pages(const struct ftt_span *span)
{
	return &span_buffer(span)->pages[span_first(span)];
}

static unsigned long span_count(const struct ftt_span *span)
{
	return PFN_UP(offset_in_page(span_start(span)) + span->bytes);
}

static int cover_compare(const void *a, const void *b)
{
	const struct cover *first = a, *second = b;

	/* sort() does not yield, and a span can have millions of pages. */
	cond_resched();
	return (first->start > second->start) - (first->start < second->start);
}

static struct cover span_cover(const struct ftt_span *span, unsigned long index)
{
	u64 page = PFN_PHYS(page_to_pfn(span_pages(span)[index]));
	u64 from = offset_in_page(span_start(span)), left = from + span->bytes - PFN_PHYS(index);

	return (struct cover){ index ? page : page + from, page + min_t(u64, left, PAGE_SIZE) };
}

/* Returns a span's covers in the order of their addresses, for kvfree(); or NULL. */
static struct cover *span_covers(const struct ftt_span *span)
{
	unsigned long count = span_count(span);
	struct cover *covers = kvmalloc_array(count, sizeof(*covers), GFP_KERNEL_ACCOUNT);

	if (!covers)
		return NULL;
	for (unsigned long i = 0; i < count; i++)
		covers[i] = span_cover(span, i);
	sort(covers, count, sizeof(*covers), cover_compare, NULL);
	return covers;
}

/* Whether a cover has a byte in common with any of some sorted ones. */
static bool cover_meets(struct cover cover, const struct cover *sorted, unsigned long count)
{
	unsigned long first = 0, end = count;

	/* Finds the first that is in the same page or a later one. */
	while (first < end) {
		unsigned long middle = first + (end - first) / 2;

		if (PFN_DOWN(sorted[middle].start) < PFN_DOWN(cover.start))
			first = middle + 1;
		else
			end = middle;
	}
	for (; first < count && sorted[first].start < cover.end; first++)
		if (sorted[first].end > cover.start)
			return true;
	return false;
}

/* Orders a buffer's pages by their frames, and those in one frame by their numbers. */
static int page_compare(const struct ftt_pages *buffer, u32 page, unsigned long frame, u32 number)
{
	unsigned long own = page_to_pfn(buffer->pages[page]);

	return own != frame ? (own > frame) - (own < frame) : (page > number) - (page < number);
}

static int order_compare(const void *a, const void *b, const void *data)
{
	const struct ftt_pages *buffer = data;
	u32 other = *(const u32 *)b;

	cond_resched();
	return page_compare(buffer, *(const u32 *)a, page_to_pfn(buffer->pages[other]), other);
}

/* Returns the order of a span's buffer, or NULL if the span is to be gone through once more. */
static const u32 *span_order(const struct ftt_span *span)
{
	struct ftt_pages *buffer = (struct ftt_pages *)span_buffer(span);
	/* Pairs with the cmpxchg() below, by which another check may have set it. */
	u32 *order = smp_load_acquire(&buffer->order), *earlier;
	bool repeats = false;

	if (order ||
	    atomic_long_add_return(span_count(span), &buffer->scanned) <= SCANS_FOR_SORT * buffer->count)
		return order;
	order = kvmalloc_array(buffer->count, sizeof(*order), GFP_KERNEL_ACCOUNT);
	if (!order)
		return NULL;
	for (u32 i = 0; i < buffer->count; i++)
		order[i] = i;
	sort_r(order, buffer->count, sizeof(*order), order_compare, NULL, buffer);
	for (u32 i = 1; i < buffer->count; i++)
		repeats |= buffer->pages[order[i]] == buffer->pages[order[i - 1]];
	WRITE_ONCE(buffer->may_repeat, repeats);
	earlier = cmpxchg(&buffer->order, NULL, order);
	if (earlier)
		kvfree(order);
	return earlier ?: order;
}

/* Whether a cover has a byte in common with a span, whose buffer has this order. */
static bool cover_meets_span(struct cover cover, const struct ftt_span *span, const u32 *order)
{
	const struct ftt_pages *buffer = span_buffer(span);
	unsigned long first = 0, end = buffer->count, frame = PFN_DOWN(cover.start);

	while (first < end) {
		unsigned long middle = first + (end - first) / 2;

		if (page_compare(buffer, order[middle], frame, span_first(span)) < 0)
			first = middle + 1;
		else
			end = middle;
	}
	/* Only the span's two ends can be in the frame and miss the cover, so this is short. */
	for (; first < buffer->count && page_to_pfn(buffer->pages[order[first]]) == frame &&
	       order[first] < span_first(span) + span_count(span); first++) {
		struct cover other = span_cover(span, order[first] - span_first(span));

		if (other.start < cover.end && other.end > cover.start)
			return true;
	}
	return false;
}

/* Sorting a buffer also shows whether it really has a page twice. */
static bool span_may_repeat(const struct ftt_span *span)
{
	if (READ_ONCE(span_buffer(span)->may_repeat))
		span_order(span);
	return READ_ONCE(span_buffer(span)->may_repeat);
}

static int span_compare_with_itself(const struct ftt_span *span)
{
	struct cover *covers __free(kvfree) = NULL;

	if (!span_may_repeat(span))
		return FTT_APART;
	covers = span_covers(span);
	if (!covers)
		return -ENOMEM;
	for (unsigned long i = 1; i < span_count(span); i++)
		if (covers[i].start < covers[i - 1].end)
			return FTT_OVERLAP;
	return FTT_APART;
}

static bool spans_are_same(const struct ftt_span *a, const struct ftt_span *b)
{
	return a->bytes == b->bytes && offset_in_page(span_start(a)) == offset_in_page(span_start(b)) &&
	       (span_pages(a) == span_pages(b) ||
		!memcmp(span_pages(a), span_pages(b), span_count(a) * sizeof(struct page *)));
}

/**
 * ftt_pages_compare() - Find how two spans of host buffers lie to one another.
 * @a: A span, whose space is a &struct ftt_pages.
 * @b: Another, or NULL to learn whether @a has any byte twice.
 *
 * Return: An &enum ftt_relation, or -ENOMEM.
 */
int ftt_pages_compare(const struct ftt_span *a, const struct ftt_span *b)
{
	struct cover *covers __free(kvfree) = NULL;
	const u32 *order;

	if (!b)
		return span_compare_with_itself(a);
	if (spans_are_same(a, b))
		return FTT_SAME;
	if (a->space == b->space && !READ_ONCE(span_buffer(a)->may_repeat))
		return a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes ?
		       FTT_OVERLAP : FTT_APART;
	/* The driver gives each buffer pages of its own. */
	if (!span_buffer(a)->mm && !span_buffer(b)->mm)
		return FTT_APART;

	if (a->bytes > b->bytes)
		swap(a, b);
	order = span_order(b);
	if (order) {
		for (unsigned long i = 0; i < span_count(a); i++) {
			if (cover_meets_span(span_cover(a, i), b, order))
				return FTT_OVERLAP;
			cond_resched();
		}
		return FTT_APART;
	}
	covers = span_covers(a);
	if (!covers)
		return -ENOMEM;
	for (unsigned long i = 0; i < span_count(b); i++) {
		if (cover_meets(span_cover(b, i), covers, span_count(a)))
			return FTT_OVERLAP;
		cond_resched();
	}
	return FTT_APART;
}
