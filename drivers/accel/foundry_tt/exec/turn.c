// SPDX-License-Identifier: GPL-2.0-only
/* Takes a shared partition through the stages of a turn, and keeps cores warm for turns. */
#include "exec/park.h"
#include "exec/partition.h"
#include "exec/trace.h"
#include "hw/boot.h"
#include "hw/noc.h"

#define VACANT	(BIT(FTT_REPORT_HEALTHY) | BIT(FTT_REPORT_SICK))

static_assert(sizeof(struct ftt_turn) % sizeof(u64) == 0);

const char *ftt_stage_name(enum ftt_stage stage)
{
	static const char * const names[] = { "off", "entering", "running", "yielding", "leaving" };

	return names[stage];
}

static void turn_reach(struct ftt_partition *part, enum ftt_stage stage)
{
	lockdep_assert_held(&part->fdev->sched.lock);
	WRITE_ONCE(part->shared->stage, stage);
	part->shared->since = ktime_get();
	trace_ftt_turn(&part->queue.id, &part->rect, ftt_stage_name(stage));
}

static void turn_signal(struct ftt_partition *part, u32 offset)
{
	ftt_window_signal(part->queue.window, FTT_L1_QUEUE + offset, 1);
}

/**
 * ftt_turn_cool() - Put cores back into reset, and let the pool have them.
 * @sched: The scheduler.
 * @cores: Each is vacant, in reset already, or none of the scheduler's.
 */
void ftt_turn_cool(struct ftt_sched *sched, const u16 *cores)
{
	struct ftt_device *fdev = container_of(sched, struct ftt_device, sched);

	for (u32 y = 0; y < FTT_GRID_ROWS; y++) {
		unsigned long warm = sched->warm[y] & cores[y];
		u32 x;

		for_each_set_bit(x, &warm, FTT_GRID_COLUMNS) {
			/* A vacant core reaches no memory, so it does no harm if this fails. */
			if (sched->epoch == fdev->epoch)
				ftt_cores_hold(&fdev->hw, &(struct ftt_rect){ x, y, 1, 1 });
			if (sched->windows[y][x])
				ftt_window_release(&fdev->hw, sched->windows[y][x]);
			sched->windows[y][x] = NULL;
		}
		sched->warm[y] &= ~warm;
	}
	ftt_pool_vacate(&fdev->pool, cores);
}

/**
 * ftt_turn_warm() - Make sure that a partition's rectangle is vacant, by booting it if need be.
 * @part: The partition. No other is on those cores.
 *
 * Return: Zero; -EBUSY if the pool cannot spare the cores yet; or as ftt_partition_boot().
 */
int ftt_turn_warm(struct ftt_partition *part)
{
	struct ftt_sched *sched = &part->fdev->sched;
	u32 warm = ftt_rect_count(&part->rect, sched->warm);
	u16 cores[FTT_GRID_ROWS] = {};
	int err;

	if (!ftt_pool_occupy(&part->fdev->pool, &part->rect))
		return -EBUSY;
	if (warm == ftt_partition_cores(part))
		return 0;
	err = warm ? ftt_cores_hold(&part->fdev->hw, &part->rect) : 0;
	err = err ?: ftt_partition_boot(part);
	ftt_rect_add(&part->rect, sched->warm);
	if (err) {
		ftt_rect_add(&part->rect, cores);
		ftt_turn_cool(sched, cores);
	}
	return err;
}

/**
 * ftt_turn_begin() - Have a partition enter its rectangle.
 * @part: The partition, which is off. No other is on those cores.
 *
 * Return: As ftt_turn_warm().
 */
int ftt_turn_begin(struct ftt_partition *part)
{
	struct ftt_device *fdev = part->fdev;
	struct ftt_window **window = &fdev->sched.windows[part->rect.y][part->rect.x];
	struct ftt_shared *shared = part->shared;
	struct ftt_turn turn = {
		.saved = shared->saved,
		.ops = fdev->ops.dma->bus,
		.l1_bytes = FTT_CB_ARENA_BYTES - part->shape.cb_bytes,
		.restore = shared->has_saved,
	};
	int err = ftt_turn_warm(part);

	if (err)
		return err;
	turn.moved = turn.l1_bytes && memcmp(&part->rect, &part->home, sizeof(part->rect));
	ftt_cores_describe(&fdev->hw.grid, &part->rect, &turn.group);
	ftt_partition_renew_reports(part, &turn.boot);
	/* Giving a window back takes a read, so each core keeps its own while it is warm. */
	*window = *window ?: ftt_window_hold(&fdev->hw, ftt_partition_xy(part, 0));
	if (!ftt_queue_unpark(&part->queue, *window, part->nonce))
		return 0;
	ftt_window_write(*window, FTT_L1_TURN, (const u64 *)&turn, sizeof(turn) / sizeof(u64));
	turn_signal(part, offsetof(struct ftt_queue_control, enter));
	turn_reach(part, FTT_STAGE_ENTERING);
	shared->entered_at = shared->since;
	WRITE_ONCE(shared->turns, shared->turns + 1);
	return 0;
}

/**
 * ftt_turn_end() - Ask a partition to yield its cores.
 * @part: The partition. Unless it is running, this does nothing.
 */
void ftt_turn_end(struct ftt_partition *part)
{
	if (part->shared->stage != FTT_STAGE_RUNNING)
		return;
	ftt_queue_stop_feeding(&part->queue);
	turn_signal(part, offsetof(struct ftt_queue_control, yield));
	turn_reach(part, FTT_STAGE_YIELDING);
}

static bool turn_has_entered(const struct ftt_partition *part)
{
	return READ_ONCE(part->queue.reports->entered) != part->nonce;
}

static void turn_finish(struct ftt_partition *part)
{
	ftt_partition_check_health(part);
	part->shared->has_saved = true;
	turn_reach(part, FTT_STAGE_OFF);
}

/**
 * ftt_turn_watch() - Move a partition on to the stage that its cores report, or time it out.
 * @part: The partition, which has not failed.
 */
void ftt_turn_watch(struct ftt_partition *part)
{
	struct ftt_shared *shared = part->shared;
	struct ftt_queue *queue = &part->queue;
	u32 yielded = READ_ONCE(queue->reports->yielded) - part->nonce;
	u32 timeout_ms = READ_ONCE(ftt_hw_timeout_ms);

	if (shared->stage == FTT_STAGE_ENTERING && turn_has_entered(part)) {
		ftt_queue_start_clock(queue);
		turn_reach(part, FTT_STAGE_RUNNING);
	}
	if (shared->stage == FTT_STAGE_YIELDING && yielded) {
		ftt_queue_park(queue, yielded - 1);
		turn_reach(part, FTT_STAGE_LEAVING);
	}
	if (shared->stage == FTT_STAGE_LEAVING && !READ_ONCE(queue->cause) &&
	    ftt_partition_all_report(part, VACANT))
		turn_finish(part);

	/* Others are waiting, so a job's own timeout cannot make this any longer. */
	if (shared->stage == FTT_STAGE_YIELDING)
		timeout_ms = max(timeout_ms, READ_ONCE(ftt_job_timeout_ms));
	if (shared->stage != FTT_STAGE_OFF && shared->stage != FTT_STAGE_RUNNING &&
	    ktime_ms_delta(ktime_get(), shared->since) > timeout_ms)
		ftt_queue_fail(queue, DRM_FTT_CAUSE_TIMEOUT);
}

/**
 * ftt_turn_abandon() - Take a failed partition off its cores, if they can stay warm for others.
 * @part: The partition. The caller has reset_lock read.
 * @busy: Whether its cores were left in the middle of a job. Set if they are in that of a switch.
 *
 * Return: True if it is off. Otherwise the caller has to stop its cores.
 */
bool ftt_turn_abandon(struct ftt_partition *part, bool *busy)
{
	struct ftt_sched *sched = &part->fdev->sched;
	enum ftt_stage stage;
	bool alone;

	/* Any later pass of the scheduler sees that the queue has failed, and leaves it alone. */
	scoped_guard(mutex, &sched->lock) {
		stage = part->shared->stage;
		alone = list_is_singular(&sched->groups);
	}
	if (stage == FTT_STAGE_OFF)
		return true;
	/* Until then, some cores would not answer a request to stop. */
	if (ftt_hw_wait(&part->fdev->hw, turn_has_entered(part), ftt_stop_timeout_ms))
		*busy = true;
	if (*busy || (alone && stage == FTT_STAGE_RUNNING))
		return false;
	if (stage < FTT_STAGE_YIELDING)
		turn_signal(part, offsetof(struct ftt_queue_control, yield));
	*busy = ftt_partition_await(part, VACANT, ftt_stop_timeout_ms);
	if (*busy)
		return false;
	guard(mutex)(&sched->lock);
	turn_finish(part);
	return true;
}
