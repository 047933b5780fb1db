/* SPDX-License-Identifier: GPL-2.0-only */
/* The cores that are not leased, and the line of those who wait for them. */
#ifndef FTT_EXEC_POOL_H
#define FTT_EXEC_POOL_H

#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "lib/room.h"

struct ftt_account;

/**
 * struct ftt_pool - Who has which cores. Each mask has a word for each row.
 * @grid: The card.
 * @lock: Protects the rest.
 * @leased: Cores that have been granted to a request.
 * @borrowed: Cores that the driver uses until they are leased. They count as free.
 * @shared: Cores that the scheduler uses until they are leased. They count as free too.
 * @claims: The &struct ftt_claim of each shared partition.
 * @quarantined: Cores out of service.
 * @since: When each leased core was granted, in jiffies.
 * @line: Requests that have not been answered, oldest first.
 * @closed: The card is gone.
 * @wait: Woken when requests have been answered, or borrowed or shared cores have come back.
 * @wq: Where @scheduler runs.
 * @scheduler: Queued when the cores that shared partitions may use have changed.
 * @review: Looks at the line again while a request is being held back.
 */
struct ftt_pool {
	const struct ftt_grid *grid;
	spinlock_t lock;
	u16 leased[FTT_GRID_ROWS];
	u16 borrowed[FTT_GRID_ROWS];
	u16 shared[FTT_GRID_ROWS];
	struct list_head claims;
	u16 quarantined[FTT_GRID_ROWS];
	u64 since[FTT_GRID_ROWS][FTT_GRID_COLUMNS];
	struct list_head line;
	bool closed;
	wait_queue_head_t wait;
	struct workqueue_struct *wq;
	struct work_struct *scheduler;
	struct delayed_work review;
};

/**
 * struct ftt_claim - The pool's promise to leave room for a shared partition, somewhere.
 * @link: In &ftt_pool.claims.
 * @home: Its shape, at the place that suited it best when it was made.
 * @elastic: Any rectangle with a quarter of as many cores will do.
 * @since: When it was granted, in jiffies.
 */
struct ftt_claim {
	struct list_head link;
	struct ftt_rect home;
	bool elastic;
	u64 since;
};

/**
 * struct ftt_request - What a partition asks of the pool.
 * @shapes: Rectangles that would do, all of one area, best first.
 * @nr_shapes: How many there are.
 * @up_to: If not zero, the largest rectangle with at most this many cores is wanted instead. The
 *	one shape is then a single core.
 * @shared: It is for a shared partition, so it gets a claim and no cores.
 * @elastic: As in &struct ftt_claim.
 * @wait: Wait for cores that others hold, instead of failing with -EBUSY.
 * @borrow: Instead of a shape, take one free core until ftt_pool_wanted().
 */
struct ftt_request {
	struct ftt_rect shapes[FTT_GRID_ROWS];
	u32 nr_shapes;
	u32 up_to;
	bool shared;
	bool elastic;
	bool wait;
	bool borrow;
};

void ftt_pool_init(struct ftt_pool *pool, const struct ftt_grid *grid, struct workqueue_struct *wq,
		   struct work_struct *scheduler);
int ftt_pool_take(struct ftt_pool *pool, const struct ftt_request *request,
		  const struct ftt_account *account, struct ftt_rect *rect, struct ftt_claim *claim,
		  struct ftt_reason *why);
void ftt_pool_give(struct ftt_pool *pool, const struct ftt_rect *rect, bool borrowed);
void ftt_pool_unclaim(struct ftt_pool *pool, struct ftt_claim *claim);
bool ftt_pool_occupy(struct ftt_pool *pool, const struct ftt_rect *rect);
void ftt_pool_vacate(struct ftt_pool *pool, const u16 *cores);
void ftt_pool_read_barred(struct ftt_pool *pool, u16 *barred);
u32 ftt_pool_awaited(struct ftt_pool *pool, u64 client);
void ftt_pool_forget(struct ftt_pool *pool, u64 client);
bool ftt_pool_wanted(struct ftt_pool *pool);
void ftt_pool_quarantine(struct ftt_pool *pool, u32 x, u32 y);
void ftt_pool_lift_quarantine(struct ftt_pool *pool);
void ftt_pool_close(struct ftt_pool *pool);
void ftt_pool_read(struct ftt_pool *pool, u16 *taken, u16 *quarantined);
void ftt_pool_count(struct ftt_pool *pool, u32 *free, u32 *quarantined);

#endif
