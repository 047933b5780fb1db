// SPDX-License-Identifier: GPL-2.0-only
/* Leases rectangles of cores, fairly. */
#include <linux/bitops.h>
#include <linux/sched/signal.h>

#include "exec/pool.h"

/*
 * Later requests may use cores that a waiter cannot, but only this many times. After that
 * they queue behind it, so that a large request is not starved by small ones.
 */
#define MAX_OVERTAKES	8

enum { LEASED = BIT(0), BORROWED = BIT(1) };

struct waiter {
	struct list_head link;
	const struct ftt_request *request;
	struct ftt_rect *rect;
	u32 overtaken;
	bool behind;
	int answer;
};

void ftt_pool_init(struct ftt_pool *pool, const struct ftt_grid *grid)
{
	pool->grid = grid;
	spin_lock_init(&pool->lock);
	INIT_LIST_HEAD(&pool->line);
	init_waitqueue_head(&pool->wait);
}

/* Looks for a place that avoids the quarantine and the cores named by @avoid. */
static bool find(const struct ftt_pool *pool, const struct ftt_request *request, u32 avoid,
		 struct ftt_rect *rect)
{
	u16 busy[FTT_GRID_ROWS];

	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		busy[y] = pool->quarantined[y] | (avoid & LEASED ? pool->leased[y] : 0) |
			  (avoid & BORROWED ? pool->borrowed[y] : 0);
	for (u32 i = 0; i < request->nr_shapes; i++) {
		*rect = request->shapes[i];
		if (ftt_grid_find(pool->grid, busy, rect))
			return true;
	}
	return false;
}

static bool may_go(struct ftt_pool *pool, struct waiter *self)
{
	struct waiter *ahead;

	list_for_each_entry(ahead, &pool->line, link) {
		if (ahead == self || self->request->holder)
			break;
		if (self->request->borrow || ahead->overtaken >= MAX_OVERTAKES)
			return false;
	}
	return true;
}

/* Returns -EAGAIN to go on waiting. */
static int try_take(struct ftt_pool *pool, struct waiter *self)
{
	const struct ftt_request *request = self->request;
	u16 *mask = request->borrow ? pool->borrowed : pool->leased;
	struct ftt_rect *rect = self->rect;
	struct waiter *ahead = self;

	if (pool->closed)
		return -ENODEV;
	if (!find(pool, request, 0, rect))
		return -ENOSPC;
	self->behind = !may_go(pool, self);
	if (self->behind || !find(pool, request, LEASED, rect))
		return request->wait ? -EAGAIN : -EBUSY;
	/* Borrowed cores count as free, so even a request that does not wait waits for them. */
	if (!find(pool, request, LEASED | BORROWED, rect))
		return request->borrow ? -EBUSY : -EAGAIN;

	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		mask[y] |= ftt_rect_mask(rect);
	list_for_each_entry_continue_reverse(ahead, &pool->line, link)
		ahead->overtaken++;
	return 0;
}

/* Whoever changes the pool answers the line, so that the order is not the scheduler's. */
static void serve(struct ftt_pool *pool)
{
	struct waiter *waiter, *next;

	lockdep_assert_held(&pool->lock);
	list_for_each_entry_safe(waiter, next, &pool->line, link) {
		WRITE_ONCE(waiter->answer, try_take(pool, waiter));
		if (waiter->answer != -EAGAIN)
			list_del(&waiter->link);
	}
	wake_up_all(&pool->wait);
}

/**
 * ftt_pool_take() - Lease a rectangle.
 * @pool: The pool.
 * @request: What is wanted.
 * @rect: What was given.
 * @why: The reason for a refusal.
 *
 * Return: Zero, -EBUSY, -ENOSPC if quarantined cores make it impossible, -ENODEV or
 * -ERESTARTSYS.
 */
int ftt_pool_take(struct ftt_pool *pool, const struct ftt_request *request, struct ftt_rect *rect,
		  struct ftt_reason *why)
{
	struct waiter self = { .request = request, .rect = rect };
	u32 free, quarantined;
	int err;

	scoped_guard(spinlock, &pool->lock) {
		list_add_tail(&self.link, &pool->line);
		serve(pool);
	}
	err = wait_event_interruptible(pool->wait, READ_ONCE(self.answer) != -EAGAIN);
	scoped_guard(spinlock, &pool->lock) {
		if (self.answer != -EAGAIN) {
			err = self.answer;
		} else {
			list_del(&self.link);
			serve(pool);
		}
	}

	ftt_pool_count(pool, &free, &quarantined);
	if (err == -EBUSY)
		return ftt_refuse(why, err, "no %u x %u rectangle is to be had now; %u cores are free%s",
				  request->shapes[0].width, request->shapes[0].height, free,
				  self.behind ? ", and an earlier request goes first" : "");
	if (err == -ENOSPC)
		return ftt_refuse(why, err,
				  "no %u x %u rectangle avoids the %u quarantined cores; a chip reset brings them back",
				  request->shapes[0].width, request->shapes[0].height, quarantined);
	return err;
}

void ftt_pool_give(struct ftt_pool *pool, const struct ftt_rect *rect)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = rect->y; y < rect->y + rect->height; y++) {
		pool->leased[y] &= ~ftt_rect_mask(rect);
		pool->borrowed[y] &= ~ftt_rect_mask(rect);
	}
	serve(pool);
}

/* Whether a borrower should give its cores back. */
bool ftt_pool_wanted(struct ftt_pool *pool)
{
	guard(spinlock)(&pool->lock);
	return pool->closed || !list_empty(&pool->line);
}

void ftt_pool_quarantine(struct ftt_pool *pool, u32 x, u32 y)
{
	guard(spinlock)(&pool->lock);
	pool->quarantined[y] |= BIT(x);
}

void ftt_pool_lift_quarantine(struct ftt_pool *pool)
{
	guard(spinlock)(&pool->lock);
	memset(pool->quarantined, 0, sizeof(pool->quarantined));
	serve(pool);
}

void ftt_pool_close(struct ftt_pool *pool)
{
	guard(spinlock)(&pool->lock);
	pool->closed = true;
	serve(pool);
}

/* Copies out a word for each row. */
void ftt_pool_read(struct ftt_pool *pool, u16 *taken, u16 *quarantined)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++) {
		taken[y] = pool->leased[y] | pool->borrowed[y];
		quarantined[y] = pool->quarantined[y];
	}
}

void ftt_pool_count(struct ftt_pool *pool, u32 *free, u32 *quarantined)
{
	*free = pool->grid->width * pool->grid->height;
	*quarantined = 0;
	guard(spinlock)(&pool->lock);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++) {
		*free -= hweight16(pool->leased[y] | pool->quarantined[y]);
		*quarantined += hweight16(pool->quarantined[y]);
	}
}
