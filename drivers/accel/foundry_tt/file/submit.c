// SPDX-License-Identifier: GPL-2.0-only
/* Turns a submit into a job that holds its list, and reports how the job ended. */
#include <linux/fcntl.h>

#include "exec/recover.h"
#include "file/list.h"
#include "file/submit.h"
#include "params.h"

struct job_event {
	struct drm_pending_event pending;
	struct drm_ftt_event event;
};

struct user_job {
	struct ftt_job job;
	struct ftt_list *list;
	struct job_event *event;
	u32 nr_after;
	struct ftt_dependency after[];
};

static struct drm_device *job_drm(struct user_job *job)
{
	return &job->list->group->part->fdev->drm;
}

static void free_job(struct user_job *job)
{
	for (u32 i = 0; i < job->nr_after; i++)
		ftt_partition_put(ftt_queue_partition(job->after[i].queue));
	ftt_object_put(&job->list->object);
	kfree(job);
}

static void job_done(struct ftt_job *base, int error)
{
	struct user_job *job = container_of(base, struct user_job, job);

	if (job->event) {
		job->event->event.seqno = base->seqno;
		job->event->event.error = -error;
		drm_send_event(job_drm(job), &job->event->pending);
	}
	free_job(job);
}

static int check_seqno(struct ftt_queue *queue, u64 seqno, struct ftt_reason *why)
{
	u64 submitted = READ_ONCE(queue->submitted);

	if (seqno > submitted)
		return ftt_refuse(why, -EINVAL, "job %llu has not been submitted; the latest is %llu",
				  seqno, submitted);
	return 0;
}

/* A job can follow only those that exist already, so there can be no cycle. */
static int add_dependencies(struct ftt_client *client, struct user_job *job,
			    const struct drm_ftt_array *after, struct ftt_reason *why)
{
	int err = 0;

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
		err = check_seqno(&group->part->queue, point.seqno, why);
		if (!err && group != job->list->group)
			job->after[job->nr_after++] = (struct ftt_dependency){
				&ftt_partition_get(group->part)->queue, point.seqno
			};
		ftt_object_put(&group->object);
	}
	return err;
}

static int add_event(struct ftt_client *client, struct user_job *job,
		     const struct drm_ftt_submit *args, struct ftt_reason *why)
{
	struct job_event *event = kzalloc(sizeof(*event), GFP_KERNEL_ACCOUNT);

	if (!event)
		return -ENOMEM;
	event->event = (struct drm_ftt_event){
		.type = DRM_FTT_EVENT_JOB,
		.length = sizeof(event->event),
		.user_data = args->user_data,
		.group = args->group,
	};
	if (drm_event_reserve_init(job_drm(job), client->file, &event->pending,
				   (struct drm_event *)&event->event)) {
		kfree(event);
		return ftt_refuse(why, -EAGAIN, "%u events are unread or still to come",
				  DRM_FTT_MAX_EVENTS);
	}
	job->event = event;
	return 0;
}

static bool is_clean(struct ftt_list *list)
{
	if (READ_ONCE(list->clean))
		return true;
	for (u32 i = 0; i < list->nr_dirty; i++)
		if (!ftt_is_clean(list->dirty[i]))
			return false;
	WRITE_ONCE(list->clean, true);
	return true;
}

static int enqueue(struct user_job *job, bool block, u64 *seqno, struct ftt_reason *why)
{
	struct ftt_list *list = job->list;
	struct ftt_partition *part = list->group->part;
	struct ftt_queue *queue = &part->queue;

	for (;;) {
		int err = is_clean(list) ? 0 : ftt_scrub_before_use(part, list->dirty, list->nr_dirty);

		err = err ?: ftt_queue_submit(queue, &job->job, false, seqno);
		if (err != -EAGAIN && err != -ESHUTDOWN)
			return err;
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

static struct ftt_list *find_list(struct ftt_client *client, const struct drm_ftt_submit *args,
				  struct ftt_reason *why)
{
	struct ftt_list *list;

	if (!args->list)
		return ftt_list_create(client, args->group, &args->ops, why);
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
	struct ftt_list *list;
	struct user_job *job;
	int err;

	err = ftt_check_flags(args->flags, DRM_FTT_SUBMIT_EVENT, 0, why) ?:
	      ftt_array_check(&args->after, "after", 0, DRM_FTT_MAX_AFTER, why);
	if (err)
		return err;
	list = find_list(client, args, why);
	if (IS_ERR(list))
		return PTR_ERR(list);
	job = kzalloc(struct_size(job, after, args->after.count), GFP_KERNEL_ACCOUNT);
	if (!job) {
		ftt_object_put(&list->object);
		return -ENOMEM;
	}
	job->list = list;
	err = add_dependencies(client, job, &args->after, why);
	if (!err && (args->flags & DRM_FTT_SUBMIT_EVENT))
		err = add_event(client, job, args, why);
	job->job.slot = &list->commands.slot;
	job->job.timeout_ms = args->timeout_ms ?: READ_ONCE(ftt_job_timeout_ms);
	job->job.after = job->after;
	job->job.nr_after = job->nr_after;
	job->job.done = job_done;
	err = err ?: enqueue(job, !(client->file->filp->f_flags & O_NONBLOCK), &args->seqno, why);
	if (err) {
		if (job->event)
			drm_event_cancel_free(job_drm(job), &job->event->pending);
		free_job(job);
	}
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
	err = check_seqno(queue, args->seqno, why) ?:
	      ftt_queue_wait(queue, args->seqno, args->deadline_ns);
	if (err == -ETIME) {
		ftt_refuse(why, err, "job %llu has not finished by the deadline", args->seqno);
	} else if (err && err == ftt_queue_error(queue)) {
		args->fault = group->part->fault;
		ftt_fault_explain(group->part, why);
	}
	ftt_object_put(&group->object);
	return err;
}
