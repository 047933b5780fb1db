// SPDX-License-Identifier: MIT
/* Groups of cores, and the jobs in their queues. */
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

#define NS_PER_MS	1000000LL
#define NS_PER_S	1000000000LL

static int create(int fd, struct tt_group *group, struct drm_ftt_group_create args)
{
	int err = tt_ioctl(fd, DRM_IOCTL_FTT_GROUP_CREATE, &args);
	const struct drm_ftt_status *status;

	if (err == -EBUSY)
		group->free_cores = args.free_cores;
	if (err)
		return err;

	status = mmap(NULL, sizeof(*status), PROT_READ, MAP_SHARED, fd, args.status_offset);
	if (status == MAP_FAILED) {
		err = -errno;
		tt_destroy(fd, args.handle);
		return tt_fail_on(fd, err, "cannot map the group's status page: %s", strerror(-err));
	}
	*group = (struct tt_group){
		.fd = fd,
		.handle = args.handle,
		.x = args.x,
		.y = args.y,
		.width = args.width,
		.height = args.height,
		.cb_bytes = args.cb_bytes,
		.free_cores = args.free_cores,
		.status = status,
	};
	return 0;
}

int tt_group_create(int fd, struct tt_group *group, uint32_t cores, uint32_t l1_bytes,
		    uint32_t flags)
{
	return create(fd, group, (struct drm_ftt_group_create){
		.flags = flags, .cores = cores, .l1_bytes = l1_bytes,
	});
}

int tt_group_create_shape(int fd, struct tt_group *group, uint32_t width, uint32_t height,
			  uint32_t l1_bytes, uint32_t flags)
{
	return create(fd, group, (struct drm_ftt_group_create){
		.flags = flags, .width = width, .height = height, .l1_bytes = l1_bytes,
	});
}

int tt_group_destroy(struct tt_group *group)
{
	int err;

	if (!group->status)
		return tt_fail(-ENOENT, "the group was never made, or is already destroyed");
	err = tt_destroy(group->fd, group->handle);
	munmap((void *)group->status, sizeof(*group->status));
	*group = (struct tt_group){};
	return err;
}

static int create_list(const struct tt_group *group, struct drm_ftt_list_create *args, uint32_t *list)
{
	int err;

	args->group = group->handle;
	err = tt_ioctl(group->fd, DRM_IOCTL_FTT_LIST_CREATE, args);
	if (!err)
		*list = args->handle;
	return err;
}

int tt_list_create(const struct tt_group *group, struct drm_ftt_array ops, uint32_t *list)
{
	return create_list(group, &(struct drm_ftt_list_create){ .ops = ops }, list);
}

int tt_list_create_timed(const struct tt_group *group, struct drm_ftt_array ops,
			 struct drm_ftt_operand times, uint32_t *list)
{
	struct drm_ftt_list_create args = { .ops = ops, .flags = DRM_FTT_LIST_TIMED, .times = times };

	return create_list(group, &args, list);
}

static int submit(const struct tt_group *group, struct drm_ftt_submit *args,
		  const struct tt_options *options, uint64_t *seqno)
{
	static const struct tt_options none;
	int err;

	if (options) {
		if (memcmp(options->spare, none.spare, sizeof(none.spare)))
			return tt_fail(-EINVAL, "an option that this libtt does not know is set");
		args->after = options->after;
		args->flags = options->flags;
		args->timeout_ms = options->timeout_ms;
		args->user_data = options->user_data;
	}
	args->group = group->handle;
	err = tt_ioctl(group->fd, DRM_IOCTL_FTT_SUBMIT, args);
	if (!err)
		*seqno = args->seqno;
	return err;
}

int tt_submit(const struct tt_group *group, uint32_t list, const struct tt_options *options,
	      uint64_t *seqno)
{
	return submit(group, &(struct drm_ftt_submit){ .list = list }, options, seqno);
}

int tt_submit_ops(const struct tt_group *group, struct drm_ftt_array ops,
		  const struct tt_options *options, uint64_t *seqno)
{
	return submit(group, &(struct drm_ftt_submit){ .ops = ops }, options, seqno);
}

int64_t tt_deadline(uint32_t ms)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec + ms * NS_PER_MS;
}

int tt_wait(const struct tt_group *group, uint64_t seqno, int64_t deadline_ns,
	    struct drm_ftt_fault *fault)
{
	struct drm_ftt_wait args = {
		.group = group->handle, .seqno = seqno, .deadline_ns = deadline_ns,
	};
	int err = tt_poll(group, seqno) > 0 ? 0 : tt_ioctl(group->fd, DRM_IOCTL_FTT_WAIT, &args);

	if (fault)
		*fault = args.fault;
	return err;
}

int tt_execute(const struct tt_group *group, struct drm_ftt_array ops)
{
	uint64_t seqno;

	return tt_submit_ops(group, ops, NULL, &seqno) ?: tt_wait(group, seqno, TT_FOREVER, NULL);
}

int tt_read_event(int fd, struct drm_ftt_event *event, uint32_t size)
{
	ssize_t length = read(fd, event, size);

	if (length < 0)
		return tt_fail_on(fd, -errno, "cannot read an event: %m");
	/* The DRM core hands over only whole events. */
	if (!length)
		return tt_fail_on(fd, -EMSGSIZE, "the next event is longer than %u bytes", size);
	return 0;
}
