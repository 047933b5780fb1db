// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leases rectangles of cores, fairly. Requests are served oldest first, and a later one may
 * overtake a waiter that does not fit. So that a stream of small requests cannot starve a large
 * one, a waiter that has been overtaken MAX_OVERTAKES times holds back those behind it. That
 * helps only if the cores that it needs are about to come free, so it lasts only while the
 * waiter would fit once every lease younger than HOLD_JIFFIES has ended. No request that fits is
 * held back for longer than that either.
 *
 * A shared partition stands in the same line, but is granted a claim and no cores. No lease is then
 * made that would leave it without room.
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
/* An elastic partition keeps one core in this many, so its pieces get at most that much longer. */
#define ELASTICITY	4

/**
 * struct waiter - A place in the line.
 * @link: In &ftt_pool.line until the request is answered.
 * @request: What is wanted.
 * @client: Whose request it is.
 * @account: That client's, or NULL; valid while the thread waits.
 * @rect: What was granted.
 * @claim: Where a shared request's claim goes; valid while the thread waits.
 * @answer: -EAGAIN until it is answered.
 * @overtaken: How many later requests have been granted.
 * @held_at: Since when it has fitted and been held back, in jiffies; or zero.
 * @left_at: When a signal called its thread away, in jiffies; or zero while the thread waits.
 */
struct waiter {
	struct list_head link;
	struct ftt_request request;
	u64 client;
	const struct ftt_account *account;
	struct ftt_rect rect;
	struct ftt_claim *claim;
	int answer;
	u32 overtaken;
	u64 held_at;
	u64 left_at;
};

/* What would fit on an empty card, what fits now, and what will once the young leases end. */
struct outlook {
	struct ftt_room ever, now, soon;
};

/* Measures the room beside @leased, and keeps it for the claims that are at least @age old. */
static void pool_measure(const struct ftt_pool *pool, const u16 *leased, u64 now, u64 age,
			 struct ftt_room *room)
{
	struct ftt_needs needs = {};
	const struct ftt_claim *claim;
	u16 taken[FTT_GRID_ROWS];

	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		taken[y] = pool->quarantined[y] | leased[y];
	ftt_room_measure(room, pool->grid, taken);
	list_for_each_entry(claim, &pool->claims, link) {
		const struct ftt_rect *home = &claim->home;

		if (now - claim->since < age)
			continue;
		if (claim->elastic)
			needs.cores = max(needs.cores,
					  DIV_ROUND_UP(ftt_rect_cores(home), ELASTICITY));
		else
			needs.width[home->height] = max_t(u8, needs.width[home->height],
							  home->width);
	}
	ftt_room_keep(room, &needs);
}

static void pool_survey(const struct ftt_pool *pool, u64 now, struct outlook *outlook)
{
	u16 old[FTT_GRID_ROWS] = {};

	ftt_room_measure(&outlook->ever, pool->grid, pool->quarantined);
	pool_measure(pool, pool->leased, now, 0, &outlook->now);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		for (u32 x = 0; x < FTT_GRID_COLUMNS; x++)
			if (now - pool->since[y][x] >= HOLD_JIFFIES)
				old[y] |= pool->leased[y] & BIT(x);
	pool_measure(pool, old, now, HOLD_JIFFIES, &outlook->soon);
}

/* Finds the best of a request's shapes that fits, and any place for it unless it is shared. */
static bool request_fits(const struct ftt_request *request, const struct ftt_room *room,
			 struct ftt_rect *rect)
{
	for (u32 i = 0; i < request->nr_shapes; i++) {
		*rect = request->shapes[i];
		if (request->shared ? rect->width <= room->widest[rect->height] :
				      ftt_room_fits(room, rect))
			return true;
	}
	return false;
}

static bool waiter_fits(const struct waiter *waiter, const struct ftt_room *room)
{
	struct ftt_rect rect;

	return request_fits(&waiter->request, room, &rect);
}

/* Returns -EAGAIN to go on waiting, or zero if the waiter is to have its cores. */
static int waiter_judge(struct waiter *waiter, const struct outlook *outlook, bool hold, u64 now)
{
	if (ftt_account_is_evicted(waiter->account))
		return -ESTALE;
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

static void pool_tell_scheduler(struct ftt_pool *pool)
{
	if (!list_empty(&pool->claims))
		queue_work(pool->wq, pool->scheduler);
}

/* Borrowed cores play no part in the choice, so the driver's own use of cores moves nobody. */
static void pool_lease(struct ftt_pool *pool, struct waiter *waiter, const struct ftt_room *room,
		       u64 now)
{
	struct ftt_rect *rect = &waiter->rect;

	request_fits(&waiter->request, room, rect);
	ftt_room_place(room, rect);
	ftt_rect_add(rect, pool->leased);
	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		memset64(&pool->since[y][rect->x], now, rect->width);
	pool_tell_scheduler(pool);
}

/* A home lies beside the other homes if it can, so that its partition need not take turns. */
static void pool_claim(struct ftt_pool *pool, struct waiter *waiter, const struct ftt_room *room,
		       u64 now)
{
	struct ftt_request *request = &waiter->request;
	struct ftt_rect *rect = &waiter->rect;
	const struct ftt_claim *other;
	u16 taken[FTT_GRID_ROWS];
	struct ftt_room beside;

	if (request->up_to)
		request->shapes[0] = ftt_room_largest(room, request->up_to);
	memcpy(taken, room->taken, sizeof(taken));
	list_for_each_entry(other, &pool->claims, link)
		ftt_rect_add(&other->home, taken);
	ftt_room_measure(&beside, pool->grid, taken);
	if (request_fits(request, &beside, rect))
		room = &beside;
	else
		request_fits(request, room, rect);
	ftt_grid_find(pool->grid, room->taken, rect);
	*waiter->claim = (struct ftt_claim){ .home = *rect, .elastic = request->elastic,
					     .since = now };
	list_add_tail(&waiter->claim->link, &pool->claims);
}

static void pool_grant(struct ftt_pool *pool, struct waiter *waiter, const struct ftt_room *room,
		       u64 now)
{
	struct waiter *ahead = waiter;

	(waiter->request.shared ? pool_claim : pool_lease)(pool, waiter, room, now);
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

void ftt_pool_init(struct ftt_pool *pool, const struct ftt_grid *grid, struct workqueue_struct *wq,
		   struct work_struct *scheduler)
{
	pool->grid = grid;
	pool->wq = wq;
	pool->scheduler = scheduler;
	INIT_LIST_HEAD(&pool->claims);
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
		    waiter->request.shared != self->request.shared ||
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

/* Drops the places that a file kept in the line, as it closes or once it has been evicted. */
void ftt_pool_forget(struct ftt_pool *pool, u64 client)
{
	guard(spinlock)(&pool->lock);
	pool_drop_places(pool, client, 0);
}

static bool pool_has_lent(struct ftt_pool *pool, const struct ftt_rect *rect)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = rect->y; y < rect->y + rect->height; y++)
		if ((pool->borrowed[y] | pool->shared[y]) & ftt_rect_mask(rect))
			return true;
	return false;
}

/* Leases fill the grid from its first corner, so the last free core is the least wanted. */
static int pool_borrow(struct ftt_pool *pool, struct ftt_rect *rect)
{
	guard(spinlock)(&pool->lock);
	for (int y = pool->grid->height - 1; y >= 0 && !pool->closed; y--) {
		unsigned long free = GENMASK(pool->grid->width - 1, 0) &
				     ~(pool->leased[y] | pool->borrowed[y] | pool->shared[y] |
				       pool->quarantined[y]);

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
 * @account: The file that wants it, or NULL for the driver.
 * @rect: What was given; for a shared request, its home.
 * @claim: Receives a shared request's claim, for ftt_pool_unclaim().
 * @why: The reason for a refusal.
 *
 * Even a request that does not wait for others' cores waits while it fits and is held back, and
 * for borrowed and shared cores to come back.
 *
 * Return: Zero, -EBUSY, -ENOSPC if quarantined cores make it impossible, -ENOMEM, -ENODEV,
 * -ESTALE if the file has been evicted, or -ERESTARTSYS.
 */
int ftt_pool_take(struct ftt_pool *pool, const struct ftt_request *request,
		  const struct ftt_account *account, struct ftt_rect *rect, struct ftt_claim *claim,
		  struct ftt_reason *why)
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
	*self = (struct waiter){
		.request = *request,
		.client = account ? account->client : FTT_DRIVER_CLIENT,
		.account = account,
		.claim = claim,
		.answer = -EAGAIN,
	};
	pool_join(pool, self);
	/* An answer that comes together with a signal stands, so only the answer is looked at. */
	wait_event_interruptible(pool->wait, READ_ONCE(self->answer) != -EAGAIN);
	err = pool_leave(pool, self, rect);
	if (!err && !request->shared &&
	    wait_event_killable(pool->wait, !pool_has_lent(pool, rect))) {
		ftt_pool_give(pool, rect, false);
		return -ERESTARTSYS;
	}

	ftt_pool_count(pool, &free, &quarantined);
	if (err == -EBUSY)
		return ftt_refuse(why, err,
				  "no %u x %u rectangle is to be had now; %u cores are free%s",
				  shape->width, shape->height, free,
				  request->shared || list_empty_careful(&pool->claims) ? "" :
				  ", of which shared groups need some for as long as they exist");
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
	pool_tell_scheduler(pool);
}

void ftt_pool_unclaim(struct ftt_pool *pool, struct ftt_claim *claim)
{
	guard(spinlock)(&pool->lock);
	list_del(&claim->link);
	pool_serve(pool);
}

/**
 * ftt_pool_occupy() - Let the scheduler use some cores, until ftt_pool_vacate().
 * @pool: The pool.
 * @rect: The cores.
 *
 * Return: False if any is leased, or has yet to come back from a borrower. The scheduler is queued
 * when that changes.
 */
bool ftt_pool_occupy(struct ftt_pool *pool, const struct ftt_rect *rect)
{
	guard(spinlock)(&pool->lock);
	if (ftt_rect_count(rect, pool->leased) || ftt_rect_count(rect, pool->quarantined))
		return false;
	ftt_rect_add(rect, pool->shared);
	return !ftt_rect_count(rect, pool->borrowed);
}

/* The scheduler has done with these cores, if it had them, and may have quarantined some. */
void ftt_pool_vacate(struct ftt_pool *pool, const u16 *cores)
{
	u16 vacated = 0;

	guard(spinlock)(&pool->lock);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++) {
		vacated |= pool->shared[y] & cores[y];
		pool->shared[y] &= ~cores[y];
	}
	if (!vacated)
		return;
	wake_up_all(&pool->wait);
	pool_serve(pool);
}

/* Copies out the cores that no shared partition may be on. */
void ftt_pool_read_barred(struct ftt_pool *pool, u16 *barred)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		barred[y] = pool->leased[y] | pool->quarantined[y];
}

/* How many cores a client's threads are in the line for. */
u32 ftt_pool_awaited(struct ftt_pool *pool, u64 client)
{
	struct waiter *waiter;
	u32 cores = 0;

	guard(spinlock)(&pool->lock);
	list_for_each_entry(waiter, &pool->line, link)
		if (waiter->client == client && !waiter->left_at)
			cores += ftt_rect_cores(waiter->request.shapes);
	return cores;
}

/* Whether a borrower should give its core back. */
bool ftt_pool_wanted(struct ftt_pool *pool)
{
	guard(spinlock)(&pool->lock);
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		if (pool->borrowed[y] & (pool->leased[y] | pool->shared[y]))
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
