/* SPDX-License-Identifier: GPL-2.0-only */
/* The cores that are not leased, and the line of those who wait for them. */
#ifndef FTT_EXEC_POOL_H
#define FTT_EXEC_POOL_H

#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "lib/grid.h"

/**
 * struct ftt_pool - Who has which cores. Each mask has a word for each row.
 * @grid: The card.
 * @lock: Protects the rest.
 * @leased: Cores that have been granted to a request.
 * @borrowed: Cores that the driver uses until they are leased. They count as free.
 * @quarantined: Cores out of service.
 * @since: When each leased core was granted, in jiffies.
 * @line: Requests that have not been answered, oldest first.
 * @closed: The card is gone.
 * @wait: Woken when requests have been answered, or borrowed cores have come back.
 * @review: Looks at the line again while a request is being held back.
 */
struct ftt_pool {
	const struct ftt_grid *grid;
	spinlock_t lock;
	u16 leased[FTT_GRID_ROWS];
	u16 borrowed[FTT_GRID_ROWS];
	u16 quarantined[FTT_GRID_ROWS];
	u64 since[FTT_GRID_ROWS][FTT_GRID_COLUMNS];
	struct list_head line;
	bool closed;
	wait_queue_head_t wait;
	struct delayed_work review;
};

/**
 * struct ftt_request - What a partition asks of the pool.
 * @shapes: Rectangles that would do, best first.
 * @nr_shapes: How many there are.
 * @wait: Wait for cores that others hold, instead of failing with -EBUSY.
 * @borrow: Instead of a shape, take one free core until ftt_pool_wanted().
 */
struct ftt_request {
	struct ftt_rect shapes[FTT_GRID_ROWS];
	u32 nr_shapes;
	bool wait;
	bool borrow;
};

void ftt_pool_init(struct ftt_pool *pool, const struct ftt_grid *grid);
int ftt_pool_take(struct ftt_pool *pool, const struct ftt_request *request, u64 client,
		  struct ftt_rect *rect, struct ftt_reason *why);
void ftt_pool_give(struct ftt_pool *pool, const struct ftt_rect *rect, bool borrowed);
void ftt_pool_forget(struct ftt_pool *pool, u64 client);
bool ftt_pool_wanted(struct ftt_pool *pool);
void ftt_pool_quarantine(struct ftt_pool *pool, u32 x, u32 y);
void ftt_pool_lift_quarantine(struct ftt_pool *pool);
void ftt_pool_close(struct ftt_pool *pool);
void ftt_pool_read(struct ftt_pool *pool, u16 *taken, u16 *quarantined);
void ftt_pool_count(struct ftt_pool *pool, u32 *free, u32 *quarantined);

#endif
