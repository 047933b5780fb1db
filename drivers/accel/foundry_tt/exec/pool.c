// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leases rectangles of cores, fairly. Requests are served oldest first, and a later one may
 * overtake a waiter that does not fit. So that a stream of small requests cannot starve a large
 * one, a waiter that has been overtaken MAX_OVERTAKES times holds back those behind it. That
 * helps only if the cores that it needs are about to come free, so it lasts only while the
 * waiter would fit once every lease younger than HOLD_JIFFIES has ended. No request that fits is
 * held back for longer than that either.
 */
#include <linux/bitops.h>
#include <linux/jiffies.h>
#include <linux/slab.h>

#include "exec/account.h"
#include "exec/pool.h"

#define MAX_OVERTAKES	8
#define HOLD_JIFFIES	(3 * HZ)
#define REVIEW_JIFFIES	(HZ / 20)
/* How long cores are kept for a waiter that has left to handle a signal. */
#define AWAY_JIFFIES	(HZ / 2)
/* How many places a file keeps for its threads that have left. */
#define MAX_AWAY	64

/**
 * struct waiter - A place in the line.
 * @link: In &ftt_pool.line until the request is answered.
 * @request: What is wanted.
 * @client: Whose request it is.
 * @rect: What was granted.
 * @answer: -EAGAIN until it is answered.
 * @overtaken: How many later requests have been granted.
 * @held_at: Since when it has fitted and been held back, in jiffies; or zero.
 * @left_at: When a signal called its thread away, in jiffies; or zero while the thread waits.
 */
struct waiter {
	struct list_head link;
	struct ftt_request request;
	u64 client;
	struct ftt_rect rect;
	int answer;
	u32 overtaken;
	u64 held_at;
	u64 left_at;
};

/* For each height, the width of the widest rectangle that avoids some cores. */
struct room {
	u8 widest[FTT_GRID_ROWS + 1];
};

/* What would fit on an empty card, what fits now, and what will once the young leases end. */
struct outlook {
	struct room ever, now, soon;
};

static void pool_measure(const struct ftt_pool *pool, const u16 *taken, struct room *room)
{
	*room = (struct room){};
	for (u32 top = 0; top < pool->grid->height; top++) {
		u32 columns = GENMASK(pool->grid->width - 1, 0);

		for (u32 y = top; y < pool->grid->height; y++) {
			u8 *widest = &room->widest[y - top + 1], width = 0;

			columns &= ~(pool->quarantined[y] | taken[y]);
			for (u32 run = columns; run; run &= run >> 1)
				width++;
			*widest = max(*widest, width);
		}
	}
}

static void pool_survey(const struct ftt_pool *pool, u64 now, struct outlook *outlook)
{
	u16 old[FTT_GRID_ROWS] = {};

	pool_measure(pool, old, &outlook->ever);
	pool_measure(pool, pool->leased, &outlook->now);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		for (u32 x = 0; x < FTT_GRID_COLUMNS; x++)
			if (now - pool->since[y][x] >= HOLD_JIFFIES)
				old[y] |= pool->leased[y] & BIT(x);
	pool_measure(pool, old, &outlook->soon);
}

/* Returns the best of a waiter's shapes that fits, or NULL. */
static const struct ftt_rect *waiter_fits(const struct waiter *waiter, const struct room *room)
{
	const struct ftt_request *request = &waiter->request;

	for (u32 i = 0; i < request->nr_shapes; i++)
		if (request->shapes[i].width <= room->widest[request->shapes[i].height])
			return &request->shapes[i];
	return NULL;
}

/* Returns -EAGAIN to go on waiting, or zero if the waiter is to have its cores. */
static int waiter_judge(struct waiter *waiter, const struct outlook *outlook, bool hold, u64 now)
{
	if (!waiter_fits(waiter, &outlook->ever))
		return -ENOSPC;
	if (!waiter_fits(waiter, &outlook->now)) {
		waiter->held_at = 0;
		return waiter->request.wait ? -EAGAIN : -EBUSY;
	}
	waiter->held_at = waiter->held_at ?: now;
	return hold && now - waiter->held_at < HOLD_JIFFIES ? -EAGAIN : 0;
}

static bool waiter_holds_back(const struct waiter *waiter, const struct outlook *outlook, u64 now)
{
	if (waiter->left_at && now - waiter->left_at >= AWAY_JIFFIES)
		return false;
	return waiter_fits(waiter, waiter->overtaken < MAX_OVERTAKES ? &outlook->now : &outlook->soon);
}

/* Borrowed cores play no part in the choice, so the driver's own use of cores moves nobody. */
static void pool_grant(struct ftt_pool *pool, struct waiter *waiter, const struct room *room, u64 now)
{
	struct ftt_rect *rect = &waiter->rect;
	struct waiter *ahead = waiter;
	u16 busy[FTT_GRID_ROWS];

	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		busy[y] = pool->quarantined[y] | pool->leased[y];
	*rect = *waiter_fits(waiter, room);
	ftt_grid_find(pool->grid, busy, rect);
	for (u32 y = rect->y; y < rect->y + rect->height; y++) {
		pool->leased[y] |= ftt_rect_mask(rect);
		memset64(&pool->since[y][rect->x], now, rect->width);
	}
	list_for_each_entry_continue_reverse(ahead, &pool->line, link)
		ahead->overtaken++;
}

/* Whoever changes the pool answers the line, so that the order is not the scheduler's. */
static void pool_serve(struct ftt_pool *pool)
{
	bool hold = false, held = false, answered = false;
	u64 now = get_jiffies_64();
	struct waiter *waiter, *next;
	struct outlook outlook;

	lockdep_assert_held(&pool->lock);
	if (list_empty(&pool->line))
		return;
	pool_survey(pool, now, &outlook);
	list_for_each_entry_safe(waiter, next, &pool->line, link) {
		int answer = -EAGAIN;

		if (!waiter->left_at)
			answer = pool->closed ? -ENODEV : waiter_judge(waiter, &outlook, hold, now);
		if (answer == -EAGAIN) {
			held |= waiter->held_at && !waiter->left_at;
			hold |= waiter_holds_back(waiter, &outlook, now);
			continue;
		}
		if (!answer) {
			pool_grant(pool, waiter, &outlook.now, now);
			pool_survey(pool, now, &outlook);
		}
		list_del(&waiter->link);
		WRITE_ONCE(waiter->answer, answer);
		answered = true;
	}
	if (held)
		schedule_delayed_work(&pool->review, REVIEW_JIFFIES);
	if (answered)
		wake_up_all(&pool->wait);
}

static void pool_review(struct work_struct *work)
{
	struct ftt_pool *pool = container_of(work, struct ftt_pool, review.work);

	guard(spinlock)(&pool->lock);
	pool_serve(pool);
}

void ftt_pool_init(struct ftt_pool *pool, const struct ftt_grid *grid)
{
	pool->grid = grid;
	spin_lock_init(&pool->lock);
	INIT_LIST_HEAD(&pool->line);
	init_waitqueue_head(&pool->wait);
	INIT_DELAYED_WORK(&pool->review, pool_review);
}

/* Takes the place that the same request of the same file left for a signal, or else the last. */
static void pool_join(struct ftt_pool *pool, struct waiter *self)
{
	struct waiter *waiter;

	guard(spinlock)(&pool->lock);
	list_for_each_entry(waiter, &pool->line, link) {
		if (!waiter->left_at || waiter->client != self->client ||
		    memcmp(waiter->request.shapes, self->request.shapes, sizeof(self->request.shapes)))
			continue;
		self->overtaken = waiter->overtaken;
		self->held_at = waiter->held_at;
		list_replace(&waiter->link, &self->link);
		kfree(waiter);
		goto serve;
	}
	list_add_tail(&self->link, &pool->line);
serve:
	pool_serve(pool);
}

/* Drops all but the first few of the places that a client has left. */
static void pool_drop_places(struct ftt_pool *pool, u64 client, u32 keep)
{
	struct waiter *waiter, *next;

	list_for_each_entry_safe(waiter, next, &pool->line, link) {
		if (!waiter->left_at || waiter->client != client)
			continue;
		if (keep) {
			keep--;
			continue;
		}
		list_del(&waiter->link);
		kfree(waiter);
	}
	pool_serve(pool);
}

/* Frees an answered waiter, or leaves it in the line for the call that follows the signal. */
static int pool_leave(struct ftt_pool *pool, struct waiter *self, struct ftt_rect *rect)
{
	int answer;

	guard(spinlock)(&pool->lock);
	answer = self->answer;
	if (answer == -EAGAIN) {
		self->left_at = get_jiffies_64();
		pool_drop_places(pool, self->client, self->client == FTT_DRIVER_CLIENT ? 0 : MAX_AWAY);
		return -ERESTARTSYS;
	}
	*rect = self->rect;
	kfree(self);
	return answer;
}

/* Drops the places that a file kept in the line, as it closes. */
void ftt_pool_forget(struct ftt_pool *pool, u64 client)
{
	guard(spinlock)(&pool->lock);
	pool_drop_places(pool, client, 0);
}

static bool pool_has_lent(struct ftt_pool *pool, const struct ftt_rect *rect)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		if (pool->borrowed[y] & ftt_rect_mask(rect))
			return true;
	return false;
}

/* Leases fill the grid from its first corner, so the last free core is the least wanted. */
static int pool_borrow(struct ftt_pool *pool, struct ftt_rect *rect)
{
	guard(spinlock)(&pool->lock);
	for (int y = pool->grid->height - 1; y >= 0 && !pool->closed; y--) {
		unsigned long free = GENMASK(pool->grid->width - 1, 0) &
				     ~(pool->leased[y] | pool->borrowed[y] | pool->quarantined[y]);

		if (free) {
			*rect = (struct ftt_rect){ __fls(free), y, 1, 1 };
			pool->borrowed[y] |= ftt_rect_mask(rect);
			return 0;
		}
	}
	return -EBUSY;
}

/**
 * ftt_pool_take() - Lease a rectangle.
 * @pool: The pool.
 * @request: What is wanted.
 * @client: The id of the file that wants it, for ftt_pool_forget(); or %FTT_DRIVER_CLIENT.
 * @rect: What was given.
 * @why: The reason for a refusal.
 *
 * Even a request that does not wait for others' cores waits while it fits and is held back, and
 * for a borrowed core to come back.
 *
 * Return: Zero, -EBUSY, -ENOSPC if quarantined cores make it impossible, -ENOMEM, -ENODEV or
 * -ERESTARTSYS.
 */
int ftt_pool_take(struct ftt_pool *pool, const struct ftt_request *request, u64 client,
		  struct ftt_rect *rect, struct ftt_reason *why)
{
	const struct ftt_rect *shape = &request->shapes[0];
	u32 free, quarantined;
	struct waiter *self;
	int err;

	if (request->borrow)
		return pool_borrow(pool, rect);
	self = kmalloc(sizeof(*self), GFP_KERNEL_ACCOUNT);
	if (!self)
		return -ENOMEM;
	*self = (struct waiter){ .request = *request, .client = client, .answer = -EAGAIN };
	pool_join(pool, self);
	/* An answer that comes together with a signal stands, so only the answer is looked at. */
	wait_event_interruptible(pool->wait, READ_ONCE(self->answer) != -EAGAIN);
	err = pool_leave(pool, self, rect);
	if (!err && wait_event_killable(pool->wait, !pool_has_lent(pool, rect))) {
		ftt_pool_give(pool, rect, false);
		return -ERESTARTSYS;
	}

	ftt_pool_count(pool, &free, &quarantined);
	if (err == -EBUSY)
		return ftt_refuse(why, err, "no %u x %u rectangle is to be had now; %u cores are free",
				  shape->width, shape->height, free);
	if (err == -ENOSPC)
		return ftt_refuse(why, err,
				  "no %u x %u rectangle avoids the %u quarantined cores; a chip reset brings them back",
				  shape->width, shape->height, quarantined);
	return err;
}

void ftt_pool_give(struct ftt_pool *pool, const struct ftt_rect *rect, bool borrowed)
{
	u16 *mask = borrowed ? pool->borrowed : pool->leased;

	guard(spinlock)(&pool->lock);
	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		mask[y] &= ~ftt_rect_mask(rect);
	if (borrowed)
		wake_up_all(&pool->wait);
	else
		pool_serve(pool);
}

/* Whether a borrower should give its core back. */
bool ftt_pool_wanted(struct ftt_pool *pool)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		if (pool->borrowed[y] & pool->leased[y])
			return true;
	return pool->closed;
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
	pool_serve(pool);
}

void ftt_pool_close(struct ftt_pool *pool)
{
	scoped_guard(spinlock, &pool->lock) {
		pool->closed = true;
		pool_serve(pool);
	}
	cancel_delayed_work_sync(&pool->review);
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
