// SPDX-License-Identifier: GPL-2.0-only
/* Divides the time of the cores that are not exclusive among users, and then among their groups. */
#include <linux/list_sort.h>

#include "compat.h"
#include "exec/park.h"
#include "exec/partition.h"
#include "lib/poll.h"
#include "params.h"

/* The most that a user can owe, in slices. Only an op that overruns its slice comes near it. */
#define MAX_DEBT_SLICES	64
/* While anyone waits, a pass comes this often in a slice, and at least every so often. */
#define SLICE_PASSES	16
#define MAX_PASS_NS	(20 * NSEC_PER_MSEC)
/* How many idle partitions' cores are worth taking to spare one core of a busy one. */
#define BUSY_COST	(FTT_GRID_ROWS * FTT_GRID_COLUMNS)

/**
 * struct ftt_sharer - A user who has shared partitions, or still owes time for past ones.
 * @link: In &ftt_sched.sharers.
 * @uid: The user.
 * @groups: How many shared partitions they have.
 * @debt: In nanoseconds; only differences mean anything.
 * @wish: The cores that their waiting partitions would take if nobody came first.
 * @in_the_way: At the last pass, one of their partitions was on another user's @wish.
 */
struct ftt_sharer {
	struct list_head link;
	kuid_t uid;
	u32 groups;
	s64 debt;
	u16 wish[FTT_GRID_ROWS];
	bool in_the_way;
};

/**
 * struct share_pass - What one pass works out. The sets of cores have a word for each row.
 * @fdev: The card.
 * @slice: In nanoseconds.
 * @room: What is neither exclusive nor quarantined.
 * @occupied: The cores that partitions are on.
 * @busy: Of those, the ones with work that are not on their way out.
 * @fenced: What cannot be had: the rest of @room, and the cores of partitions that have failed.
 * @claimed: @fenced, and what has been given out so far.
 * @order: The partitions that have work.
 * @delay: Nanoseconds until the next pass, or U64_MAX.
 */
struct share_pass {
	struct ftt_device *fdev;
	s64 slice;
	struct ftt_room room;
	u16 occupied[FTT_GRID_ROWS];
	u16 busy[FTT_GRID_ROWS];
	u16 fenced[FTT_GRID_ROWS];
	u16 claimed[FTT_GRID_ROWS];
	struct list_head order;
	u64 delay;
};

#define for_each_shared(shared, sched)	list_for_each_entry(shared, &(sched)->groups, link)

static bool share_has_failed(const struct ftt_shared *shared)
{
	return READ_ONCE(shared->part->queue.cause);
}

static bool share_is_on(const struct ftt_shared *shared, const u16 *cores)
{
	return shared->stage != FTT_STAGE_OFF && ftt_rect_count(&shared->part->rect, cores);
}

static bool share_is_staying(const struct ftt_shared *shared)
{
	return shared->stage == FTT_STAGE_ENTERING || shared->stage == FTT_STAGE_RUNNING;
}

static void share_cool_all(struct ftt_sched *sched)
{
	u16 all[FTT_GRID_ROWS];

	memset16(all, U16_MAX, ARRAY_SIZE(all));
	ftt_turn_cool(sched, all);
}

/* After a chip reset no core is warm, and every partition from before it has failed. */
static void share_catch_up(struct ftt_device *fdev)
{
	if (fdev->sched.epoch != fdev->epoch)
		share_cool_all(&fdev->sched);
	fdev->sched.epoch = fdev->epoch;
}

static void share_forget(struct ftt_sharer *sharer)
{
	list_del(&sharer->link);
	kfree(sharer);
}

/* A user who has been away comes back with one slice of credit, and no more. */
static void share_charge(struct ftt_sched *sched, s64 slice)
{
	ktime_t now = ktime_get();
	struct ftt_sharer *sharer, *next;

	list_for_each_entry_safe(sharer, next, &sched->sharers, link) {
		if (sharer->in_the_way)
			sharer->debt += now - sched->last_pass;
		sharer->debt = clamp(sharer->debt, sched->least_debt - slice,
				     sched->least_debt + MAX_DEBT_SLICES * slice);
		sharer->in_the_way = false;
		memset(sharer->wish, 0, sizeof(sharer->wish));
		if (!sharer->groups && sharer->debt == sched->least_debt - slice)
			share_forget(sharer);
	}
	sched->last_pass = now;
}

/* Finds who is in another user's way, and so is charged until the next pass. */
static void share_find_rivals(struct ftt_sched *sched)
{
	struct ftt_sharer *other;
	struct ftt_shared *shared;
	s64 least = S64_MAX;

	for_each_shared(shared, sched) {
		if (shared->stage == FTT_STAGE_OFF)
			continue;
		list_for_each_entry(other, &sched->sharers, link) {
			if (other == shared->sharer || !share_is_on(shared, other->wish))
				continue;
			shared->sharer->in_the_way = true;
			least = min3(least, other->debt, shared->sharer->debt);
		}
	}
	if (least != S64_MAX)
		sched->least_debt = max(sched->least_debt, least);
}

/* Keeps a partition off exclusive and quarantined cores, and as large as the rest allows. */
static void share_fit(struct share_pass *pass, struct ftt_shared *shared)
{
	struct ftt_partition *part = shared->part;
	struct ftt_rect shape = part->home;
	bool fits = shape.width <= pass->room.widest[shape.height], resized;

	if (!fits && shared->claim.elastic) {
		shape = ftt_room_largest(&pass->room, ftt_rect_cores(&shape));
		fits = shape.width;
	}
	resized = shape.width != part->rect.width || shape.height != part->rect.height;
	if (shared->stage != FTT_STAGE_OFF) {
		if (resized || share_is_on(shared, pass->room.taken))
			ftt_turn_end(part);
	} else if (!fits) {
		ftt_queue_fail(&part->queue, DRM_FTT_CAUSE_NO_CORES);
	} else if (resized) {
		ftt_partition_move(part, &(struct ftt_rect){ 0, 0, shape.width, shape.height });
		ftt_queue_reshape(&part->queue, &part->rect);
	}
}

/* Brings every partition's stage up to date, and notes who is where and who has work. */
static void share_survey(struct share_pass *pass)
{
	struct ftt_sched *sched = &pass->fdev->sched;
	u16 barred[FTT_GRID_ROWS];
	struct ftt_shared *shared;

	for_each_shared(shared, sched)
		if (shared->stage != FTT_STAGE_OFF && !share_has_failed(shared))
			ftt_turn_watch(shared->part);
	ftt_pool_read_barred(&pass->fdev->pool, barred);
	ftt_room_measure(&pass->room, &pass->fdev->hw.grid, barred);
	memcpy(pass->fenced, barred, sizeof(barred));

	for_each_shared(shared, sched) {
		struct ftt_partition *part = shared->part;
		bool on = shared->stage != FTT_STAGE_OFF;

		if (!share_has_failed(shared))
			share_fit(pass, shared);
		if (on)
			ftt_rect_add(&part->rect, pass->occupied);
		if (share_has_failed(shared)) {
			if (on)
				ftt_rect_add(&part->rect, pass->fenced);
			continue;
		}
		shared->busy = ftt_queue_has_work(&part->queue);
		shared->overdue = shared->stage == FTT_STAGE_RUNNING &&
				  sched->last_pass - shared->since >= pass->slice;
		WRITE_ONCE(part->queue.contested, false);
		if (shared->busy)
			list_add_tail(&shared->order, &pass->order);
		if (shared->busy && share_is_staying(shared))
			ftt_rect_add(&part->rect, pass->busy);
	}
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		barred[y] &= ~pass->occupied[y];
	ftt_turn_cool(sched, barred);
	memcpy(pass->claimed, pass->fenced, sizeof(pass->fenced));
}

static int share_compare(void *unused, const struct list_head *left, const struct list_head *right)
{
	const struct ftt_shared *a = list_entry(left, struct ftt_shared, order);
	const struct ftt_shared *b = list_entry(right, struct ftt_shared, order);

	if (a->sharer->debt != b->sharer->debt)
		return a->sharer->debt > b->sharer->debt;
	if (a->overdue != b->overdue)
		return a->overdue;
	return a->entered_at > b->entered_at;
}

/* Finds the place outside @avoid that disturbs others least, and among those prefers its home. */
static bool share_place(const struct share_pass *pass, const struct ftt_partition *part,
			const u16 *avoid, struct ftt_rect *best)
{
	struct ftt_rect at = part->rect;
	u32 least = U32_MAX;

	ftt_for_each_position(&at, pass->room.grid) {
		u32 cost;

		if (ftt_rect_count(&at, avoid))
			continue;
		cost = BUSY_COST * ftt_rect_count(&at, pass->busy) +
		       ftt_rect_count(&at, pass->occupied);
		cost = 2 * cost + (at.x != part->home.x || at.y != part->home.y);
		if (cost < least) {
			least = cost;
			*best = at;
		}
	}
	return least != U32_MAX;
}

/* Asks those on a rectangle to yield, as far as their slices are over. */
static void share_clear(struct ftt_sched *sched, const struct ftt_rect *rect)
{
	u16 cores[FTT_GRID_ROWS] = {};
	struct ftt_shared *shared;

	ftt_rect_add(rect, cores);
	for_each_shared(shared, sched)
		if (share_is_on(shared, cores) && !share_has_failed(shared) &&
		    (!shared->busy || shared->overdue))
			ftt_turn_end(shared->part);
}

/* Starts a waiting partition's turn, or makes way for it. */
static void share_serve(struct share_pass *pass, struct ftt_shared *shared)
{
	struct ftt_partition *part = shared->part;
	struct ftt_rect wish, rect;

	/* If failed partitions are in the way, the end of their recovery brings a pass. */
	if (!share_place(pass, part, pass->fenced, &wish))
		return;
	rect = wish;
	if (!ftt_rect_count(&rect, pass->claimed) ||
	    share_place(pass, part, pass->claimed, &rect)) {
		ftt_rect_add(&rect, pass->claimed);
		if (!ftt_rect_count(&rect, pass->occupied)) {
			ftt_partition_move(part, &rect);
			/* The pool says when it can spare cores, and a chip reset ends everyone. */
			if (ftt_turn_begin(part) == -EAGAIN)
				pass->delay = 0;
			ftt_rect_add(&rect, pass->busy);
			return;
		}
		share_clear(&pass->fdev->sched, &rect);
		wish = rect;
	}
	ftt_rect_add(&wish, shared->sharer->wish);
	pass->delay = min3(pass->delay, div_u64(pass->slice, SLICE_PASSES), (u64)MAX_PASS_NS);
}

static void share_arm(struct share_pass *pass)
{
	struct ftt_sched *sched = &pass->fdev->sched;
	bool contested = pass->delay != U64_MAX;
	struct ftt_shared *shared;
	ktime_t now = ktime_get();

	for_each_shared(shared, sched) {
		if (shared->stage == FTT_STAGE_OFF || share_has_failed(shared))
			continue;
		WRITE_ONCE(shared->part->queue.contested, contested);
		if (shared->stage != FTT_STAGE_RUNNING)
			pass->delay = min(pass->delay, ftt_poll_delay(now - shared->since, 0));
	}
	if (pass->delay != U64_MAX)
		hrtimer_start(&sched->timer, pass->delay, HRTIMER_MODE_REL_SOFT);
}

static void share_work(struct work_struct *work)
{
	struct ftt_device *fdev = container_of(work, struct ftt_device, sched.work);
	struct ftt_sched *sched = &fdev->sched;
	struct ftt_shared *shared;
	struct share_pass pass = {
		.fdev = fdev,
		.slice = (s64)READ_ONCE(ftt_slice_ms) * NSEC_PER_MSEC,
		.order = LIST_HEAD_INIT(pass.order),
		.delay = U64_MAX,
	};

	guard(rwsem_read)(&fdev->reset_lock);
	guard(mutex)(&sched->lock);
	share_catch_up(fdev);
	if (fdev->down)
		return;
	share_charge(sched, pass.slice);
	share_survey(&pass);
	list_sort(NULL, &pass.order, share_compare);
	list_for_each_entry(shared, &pass.order, order) {
		if (shared->stage == FTT_STAGE_OFF)
			share_serve(&pass, shared);
		else if (share_is_staying(shared) && !share_is_on(shared, pass.claimed))
			ftt_rect_add(&shared->part->rect, pass.claimed);
	}
	share_find_rivals(sched);
	share_arm(&pass);
}

static enum hrtimer_restart share_tick(struct hrtimer *timer)
{
	struct ftt_device *fdev = container_of(timer, struct ftt_device, sched.timer);

	queue_work(fdev->job_wq, &fdev->sched.work);
	return HRTIMER_NORESTART;
}

void ftt_sched_init(struct ftt_device *fdev)
{
	struct ftt_sched *sched = &fdev->sched;

	INIT_WORK(&sched->work, share_work);
	hrtimer_setup(&sched->timer, share_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
	mutex_init(&sched->lock);
	INIT_LIST_HEAD(&sched->groups);
	INIT_LIST_HEAD(&sched->sharers);
	sched->epoch = fdev->epoch;
}

/* No partition is left, so no pass arms the timer again. */
void ftt_sched_fini(struct ftt_device *fdev)
{
	hrtimer_cancel(&fdev->sched.timer);
	cancel_work_sync(&fdev->sched.work);
}

static struct ftt_sharer *share_get_sharer(struct ftt_sched *sched, kuid_t uid,
					   struct ftt_reason *why)
{
	struct ftt_sharer *sharer;

	list_for_each_entry(sharer, &sched->sharers, link) {
		if (!uid_eq(sharer->uid, uid))
			continue;
		if (sharer->groups == DRM_FTT_MAX_SHARED_GROUPS)
			return ERR_PTR(ftt_refuse(why, -EMFILE,
						  "the user has %u shared groups on this card, which is the limit",
						  DRM_FTT_MAX_SHARED_GROUPS));
		sharer->groups++;
		return sharer;
	}
	sharer = kzalloc(sizeof(*sharer), GFP_KERNEL);
	if (!sharer)
		return ERR_PTR(-ENOMEM);
	sharer->uid = uid;
	sharer->debt = S64_MIN;
	sharer->groups = 1;
	list_add(&sharer->link, &sched->sharers);
	return sharer;
}

/* What follows any change of the partitions. */
static void share_changed(struct ftt_device *fdev)
{
	struct ftt_sched *sched = &fdev->sched;
	struct ftt_sharer *sharer, *next;

	if (!list_empty(&sched->groups)) {
		queue_work(fdev->job_wq, &sched->work);
		return;
	}
	share_cool_all(sched);
	list_for_each_entry_safe(sharer, next, &sched->sharers, link)
		share_forget(sharer);
}

/**
 * ftt_sched_add() - Start scheduling a new shared partition.
 * @part: The partition, which the pool has given a home.
 * @why: The reason for a refusal.
 *
 * If nobody is on its home, this boots those cores, so that it is sized to ones that work.
 *
 * Return: Zero, -EMFILE, -ENOMEM, or as ftt_partition_boot().
 */
int ftt_sched_add(struct ftt_partition *part, struct ftt_reason *why)
{
	struct ftt_device *fdev = part->fdev;
	struct ftt_shared *shared = part->shared, *other;
	struct ftt_sched *sched = &fdev->sched;
	u16 home[FTT_GRID_ROWS] = {};
	bool occupied = false;
	int err;

	guard(mutex)(&sched->lock);
	share_catch_up(fdev);
	shared->sharer = share_get_sharer(sched, part->account->tenant->uid, why);
	if (IS_ERR(shared->sharer))
		return PTR_ERR(shared->sharer);
	ftt_rect_add(&part->rect, home);
	for_each_shared(other, sched)
		occupied |= share_is_on(other, home);
	err = occupied ? 0 : ftt_turn_warm(part);
	if (err == -EBUSY)
		err = 0;
	if (err) {
		shared->sharer->groups--;
	} else {
		ftt_partition_enlist(part);
		list_add_tail(&shared->link, &sched->groups);
	}
	share_changed(fdev);
	return err;
}

/**
 * ftt_sched_remove() - Forget a shared partition that has failed.
 * @part: The partition. If it is not off, its recovery has stopped the cores that it is on.
 */
void ftt_sched_remove(struct ftt_partition *part)
{
	struct ftt_device *fdev = part->fdev;
	struct ftt_shared *shared = part->shared;
	u16 cores[FTT_GRID_ROWS] = {};

	guard(mutex)(&fdev->sched.lock);
	share_catch_up(fdev);
	if (shared->stage != FTT_STAGE_OFF) {
		ftt_rect_add(&part->rect, cores);
		ftt_turn_cool(&fdev->sched, cores);
	}
	list_del(&shared->link);
	shared->sharer->groups--;
	share_changed(fdev);
}
