// SPDX-License-Identifier: GPL-2.0-only
/* Turns a submit into a job that holds its list, and reports how the job ended. */
#include <linux/fcntl.h>

#include "exec/recover.h"
#include "file/list.h"
#include "file/submit.h"

struct job_event {
	struct drm_pending_event pending;
	struct drm_ftt_event event;
};

/**
 * struct user_job - A client's job.
 * @scrubbed: What the queue knows of it.
 * @list: What it runs.
 * @event: What its end sends to the file, or NULL.
 * @charge: For @after. The rest is bounded by the room in the queues, and is not charged.
 * @nr_after: How many entries @after has.
 * @after: The jobs that it follows, each with a reference to its queue's partition.
 */
struct user_job {
	struct ftt_scrubbed_job scrubbed;
	struct ftt_list *list;
	struct job_event *event;
	struct ftt_charge charge;
	u32 nr_after;
	struct ftt_dependency after[];
};

static void submit_free_job(struct user_job *job)
{
	for (u32 i = 0; i < job->nr_after; i++)
		ftt_partition_put(ftt_queue_partition(job->after[i].queue));
	ftt_object_put(&job->list->object);
	ftt_charge_release(&job->charge);
	kfree(job);
}

static void submit_job_done(struct ftt_job *base, int error)
{
	struct user_job *job = container_of(base, struct user_job, scrubbed.job);

	if (job->event) {
		job->event->event.seqno = base->seqno;
		job->event->event.error = -error;
		drm_send_event(&job->list->group->part->fdev->drm, &job->event->pending);
	}
	submit_free_job(job);
}

static int submit_check_seqno(struct ftt_queue *queue, u64 seqno, struct ftt_reason *why)
{
	u64 submitted = READ_ONCE(queue->submitted);

	if (seqno > submitted)
		return ftt_refuse(why, -EINVAL, "job %llu has not been submitted; the latest is %llu",
				  seqno, submitted);
	return 0;
}

/* A job can follow only those that exist already, so there can be no cycle. */
static int submit_add_after(struct ftt_client *client, struct user_job *job,
			    const struct drm_ftt_array *after, struct ftt_reason *why)
{
	int err;

	if (!after->count)
		return 0;
	ftt_charge_init(&job->charge, client->account);
	job->charge.brief = true;
	err = ftt_charge_add(&job->charge, FTT_REGION_OVERHEAD, after->count * sizeof(*job->after), why);
	for (u32 i = 0; !err && i < after->count; i++) {
		struct drm_ftt_point point;
		struct ftt_group *group;

		err = ftt_array_read(after, "after", i, &point, sizeof(point), why) ?:
		      ftt_check_flags(0, 0, point.pad, why);
		if (err)
			return err;
		group = ftt_object_find(client, point.group, &ftt_group_type, why);
		if (IS_ERR(group))
			return PTR_ERR(group);
		err = submit_check_seqno(&group->part->queue, point.seqno, why);
		if (!err && group != job->list->group)
			job->after[job->nr_after++] = (struct ftt_dependency){
				&ftt_partition_get(group->part)->queue, point.seqno
			};
		ftt_object_put(&group->object);
	}
	return err;
}

/* DRM frees an event without telling the driver, so the first is charged for all there can be. */
static int submit_charge_events(struct ftt_client *client, struct ftt_reason *why)
{
	guard(spinlock)(&client->lock);
	if (client->events.bytes[FTT_REGION_OVERHEAD])
		return 0;
	return ftt_charge_add(&client->events, FTT_REGION_OVERHEAD,
			      DRM_FTT_MAX_EVENTS * kmalloc_size_roundup(sizeof(struct job_event)), why);
}

static int submit_add_event(struct ftt_client *client, struct user_job *job,
			    const struct drm_ftt_submit *args, struct ftt_reason *why)
{
	struct job_event *event;

	if (submit_charge_events(client, why))
		return -ENOMEM;
	event = kzalloc(sizeof(*event), GFP_KERNEL_ACCOUNT);
	if (!event)
		return -ENOMEM;
	event->event = (struct drm_ftt_event){
		.type = DRM_FTT_EVENT_JOB,
		.length = sizeof(event->event),
		.user_data = args->user_data,
		.group = args->group,
	};
	if (drm_event_reserve_init(&client->fdev->drm, client->file, &event->pending,
				   (struct drm_event *)&event->event)) {
		kfree(event);
		return ftt_refuse(why, -EAGAIN, "%u events are unread or still to come",
				  DRM_FTT_MAX_EVENTS);
	}
	job->event = event;
	return 0;
}

static int submit_enqueue(struct user_job *job, bool block, u64 *seqno, struct ftt_reason *why)
{
	struct ftt_list *list = job->list;
	struct ftt_partition *part = list->group->part;
	struct ftt_queue *queue = &part->queue;

	job->scrubbed.buffers = list->dirty;
	job->scrubbed.count = list->nr_dirty;
	/* Pairs with the release below: the job that set it is ahead of this one in the queue. */
	if (!smp_load_acquire(&list->queued) && !ftt_scrub_is_done(&job->scrubbed))
		job->scrubbed.job.prepare = ftt_scrub_prepare;
	for (;;) {
		int err = ftt_queue_submit(queue, &job->scrubbed.job, false, seqno);

		if (!err) {
			smp_store_release(&list->queued, true); /* for the acquire above */
			return 0;
		}
		/* A failed group's error is not final until its cores have stopped. */
		if (ftt_queue_error(queue))
			return ftt_fault_explain(part, why);
		if (err == -EAGAIN && !block)
			return ftt_refuse(why, err, "the group's queue of %u jobs is full",
					  DRM_FTT_QUEUE_JOBS);
		err = wait_event_interruptible(queue->wait, ftt_queue_error(queue) ||
					       (err == -EAGAIN && ftt_queue_has_room(queue)));
		if (err)
			return err;
	}
}

static struct ftt_list *submit_find_list(struct ftt_client *client, const struct drm_ftt_submit *args,
					 struct ftt_reason *why)
{
	struct ftt_list *list;

	if (!args->list)
		return ftt_list_create(client, &ftt_job_list_type, args->group, &args->ops, NULL, why);
	if (args->ops.count)
		return ERR_PTR(ftt_refuse(why, -EINVAL, "give either a list or ops, not both"));
	list = ftt_object_find(client, args->list, &ftt_list_type, why);
	if (IS_ERR(list) || xa_load(&client->objects, args->group) == &list->group->object)
		return list;
	ftt_object_put(&list->object);
	return ERR_PTR(ftt_refuse(why, xa_load(&client->objects, args->group) ? -EINVAL : -ENOENT,
				  "handle %u is not the group that list %u was made for", args->group,
				  args->list));
}

int ftt_submit_ioctl(struct ftt_client *client, struct drm_ftt_submit *args, struct ftt_reason *why)
{
	u32 timeout_ms = args->timeout_ms;
	struct ftt_list *list;
	struct user_job *job;
	int err;

	err = ftt_check_flags(args->flags, DRM_FTT_SUBMIT_EVENT, 0, why) ?:
	      ftt_array_check(&args->after, "after", 0, DRM_FTT_MAX_AFTER, why) ?:
	      ftt_tenant_limit_timeout(client->account->tenant, &timeout_ms, why);
	if (err)
		return err;
	list = submit_find_list(client, args, why);
	if (IS_ERR(list))
		return PTR_ERR(list);
	job = kzalloc(struct_size(job, after, args->after.count), GFP_KERNEL_ACCOUNT);
	if (!job) {
		ftt_object_put(&list->object);
		return -ENOMEM;
	}
	/* The job can end, and let go of its list, before this call is done with the list. */
	ftt_object_get(&list->object);
	job->list = list;
	err = submit_add_after(client, job, &args->after, why);
	if (!err && (args->flags & DRM_FTT_SUBMIT_EVENT))
		err = submit_add_event(client, job, args, why);
	job->scrubbed.job = (struct ftt_job){
		.slot = &list->commands.slot,
		.commands = list->commands.shared ? &list->commands : NULL,
		.timeout_ms = timeout_ms,
		.after = job->after,
		.nr_after = job->nr_after,
		.last_ns = args->list ? &list->last_ns : &list->group->last_ns,
		.done = submit_job_done,
	};
	err = err ?: submit_enqueue(job, !(client->file->filp->f_flags & O_NONBLOCK), &args->seqno, why);
	if (err) {
		if (job->event)
			drm_event_cancel_free(&client->fdev->drm, &job->event->pending);
		submit_free_job(job);
	}
	ftt_object_put(&list->object);
	return err;
}

int ftt_wait_ioctl(struct ftt_client *client, struct drm_ftt_wait *args, struct ftt_reason *why)
{
	int err = ftt_check_flags(args->flags, 0, 0, why);
	struct ftt_group *group;
	struct ftt_queue *queue;

	if (err)
		return err;
	group = ftt_object_find(client, args->group, &ftt_group_type, why);
	if (IS_ERR(group))
		return PTR_ERR(group);
	queue = &group->part->queue;
	err = submit_check_seqno(queue, args->seqno, why) ?:
	      ftt_queue_wait(queue, args->seqno, args->deadline_ns);
	if (err == -ETIME) {
		ftt_refuse(why, err, "job %llu has not finished by the deadline%s", args->seqno,
			   READ_ONCE(queue->waiting_since) ? ", and is waiting for its turn" : "");
	} else if (err && err == ftt_queue_error(queue)) {
		args->fault = group->part->fault;
		ftt_fault_explain(group->part, why);
	}
	ftt_object_put(&group->object);
	return err;
}
