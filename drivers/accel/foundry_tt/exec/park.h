/* SPDX-License-Identifier: GPL-2.0-only */
/* What the queue of a shared partition does at the stages of a turn. */
#ifndef FTT_EXEC_PARK_H
#define FTT_EXEC_PARK_H

#include "exec/queue.h"
#include "lib/room.h"

/* For the scheduler. */
void ftt_queue_share(struct ftt_queue *queue, struct work_struct *scheduler);
bool ftt_queue_has_work(struct ftt_queue *queue);
bool ftt_queue_unpark(struct ftt_queue *queue, struct ftt_window *window, u32 nonce);
void ftt_queue_start_clock(struct ftt_queue *queue);
void ftt_queue_stop_feeding(struct ftt_queue *queue);
void ftt_queue_park(struct ftt_queue *queue, u32 position);
void ftt_queue_reshape(struct ftt_queue *queue, const struct ftt_rect *rect);
struct ftt_shape ftt_queue_shape(struct ftt_queue *queue);
u64 ftt_queue_waited_ns(struct ftt_queue *queue, bool *waiting);

/* Between queue.c and park.c, with the queue's lock held. */
void ftt_queue_defer_locked(struct ftt_queue *queue, struct ftt_job *job);
void ftt_queue_feed_locked(struct ftt_queue *queue);
void ftt_queue_note_waiting_locked(struct ftt_queue *queue);
bool ftt_queue_suits_locked(const struct ftt_queue *queue, const struct ftt_commands *commands);
u64 ftt_queue_lap_locked(struct ftt_queue *queue);
void ftt_queue_fail_locked(struct ftt_queue *queue, enum drm_ftt_cause cause);
void ftt_queue_write_slot_locked(struct ftt_queue *queue, struct ftt_job *job,
				 const struct ftt_slot *slot);
void ftt_queue_kick_locked(struct ftt_queue *queue, bool ring);
void ftt_queue_poll_card_locked(struct ftt_queue *queue);
void ftt_queue_end_errand_locked(struct ftt_queue *queue, int error);

/* A job's prepare step, for commands that were planned for other cores than the queue has now. */
void ftt_queue_refit(struct ftt_job *job, struct ftt_queue *queue);

#endif
