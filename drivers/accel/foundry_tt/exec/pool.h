/* SPDX-License-Identifier: GPL-2.0-only */
/* The cores that are not leased, and the line of those who wait for them. */
#ifndef FTT_EXEC_POOL_H
#define FTT_EXEC_POOL_H

#include <linux/spinlock.h>
#include <linux/wait.h>

#include "lib/grid.h"

/**
 * struct ftt_pool - Who has which cores. Each mask has a word for each row.
 * @grid: The card.
 * @lock: Protects the rest.
 * @leased: Cores in partitions.
 * @borrowed: Cores in partitions that end as soon as anyone else needs them.
 * @quarantined: Cores out of service.
 * @line: Requests that have not been met, oldest first.
 * @closed: The card is gone.
 * @wait: Woken when requests have been answered.
 */
struct ftt_pool {
	const struct ftt_grid *grid;
	spinlock_t lock;
	u16 leased[FTT_GRID_ROWS];
	u16 borrowed[FTT_GRID_ROWS];
	u16 quarantined[FTT_GRID_ROWS];
	struct list_head line;
	bool closed;
	wait_queue_head_t wait;
};

/**
 * struct ftt_request - What a partition asks of the pool.
 * @shapes: Rectangles that would do, best first.
 * @nr_shapes: How many.
 * @wait: Wait for cores, instead of failing with -EBUSY.
 * @holder: The asker has cores already. Others may be waiting for those, so it need not queue.
 * @borrow: Take cores only if nobody wants any, and watch ftt_pool_wanted().
 */
struct ftt_request {
	struct ftt_rect shapes[FTT_GRID_ROWS];
	u32 nr_shapes;
	bool wait;
	bool holder;
	bool borrow;
};

void ftt_pool_init(struct ftt_pool *pool, const struct ftt_grid *grid);
int ftt_pool_take(struct ftt_pool *pool, const struct ftt_request *request, struct ftt_rect *rect,
		  struct ftt_reason *why);
void ftt_pool_give(struct ftt_pool *pool, const struct ftt_rect *rect);
bool ftt_pool_wanted(struct ftt_pool *pool);
void ftt_pool_quarantine(struct ftt_pool *pool, u32 x, u32 y);
void ftt_pool_lift_quarantine(struct ftt_pool *pool);
void ftt_pool_close(struct ftt_pool *pool);
void ftt_pool_read(struct ftt_pool *pool, u16 *taken, u16 *quarantined);
void ftt_pool_count(struct ftt_pool *pool, u32 *free, u32 *quarantined);

#endif
