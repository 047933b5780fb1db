// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the dispatcher on a partition of one core, and makes each call a job of that partition's
 * queue. So calls are polled, timed and recovered like any process's work.
 */
#include <drm/drm_drv.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>

#include "exec/encode.h"
#include "hw/boot.h"
#include "kapi/dispatcher.h"
#include "params.h"

#define IMAGE	FTT_FIRMWARE_DIR "calls.elf"
MODULE_FIRMWARE(IMAGE);

static int dispatcher_add_overlay(struct ftt_dispatcher *dispatcher, const struct firmware *file, u32 index,
				  struct ftt_reason *why)
{
	struct ftt_dma *copy = &dispatcher->overlays[index];
	const void *data;
	char name[24];
	size_t bytes;
	int err;

	snprintf(name, sizeof(name), ".overlay%u", index + 1);
	err = ftt_elf_section(file->data, file->size, name, &data, &bytes, why);
	if (err || !bytes)
		return err;
	if (bytes > FTT_OVERLAY_BYTES)
		return ftt_refuse(why, -EINVAL, "%s: %s has %zu bytes; the limit is %u", IMAGE, name,
				  bytes, FTT_OVERLAY_BYTES);
	err = ftt_dma_alloc(copy, &dispatcher->fdev->hw, bytes);
	if (!err)
		memcpy(copy->cpu, data, bytes);
	return err;
}

static int dispatcher_load(struct ftt_dispatcher *dispatcher, struct ftt_reason *why)
{
	struct ftt_hw *hw = &dispatcher->fdev->hw;
	const struct firmware *file = NULL;
	struct ftt_elf elf;
	int err;

	err = ftt_firmware_request(hw, IMAGE, &file, &elf, why) ?:
	      ftt_code_add(&dispatcher->program, hw, FTT_BRISC, &elf, why);
	for (u32 i = 0; !err && i < FTT_OVERLAYS; i++)
		err = dispatcher_add_overlay(dispatcher, file, i, why);
	release_firmware(file);
	return err ?: ftt_dma_alloc(&dispatcher->results, hw,
				    FTT_RING_SLOTS * sizeof(struct ftt_call_result));
}

/* A client gets only the errno, so the reason goes to the log. */
static int dispatcher_complain(struct ftt_dispatcher *dispatcher, int err, const struct ftt_reason *why)
{
	if (err && err != -ENODEV && err != -ERESTARTSYS)
		dev_warn_ratelimited(dispatcher->fdev->drm.dev, "cannot serve kernel clients: %s\n",
				     why->text);
	return err;
}

/* Wakes the thread for a partition that ends with no call in its ring. */
static int group_changed(struct wait_queue_entry *watch, unsigned int mode, int flags, void *key)
{
	struct ftt_dispatcher *dispatcher = container_of(watch, struct ftt_dispatcher, watch);

	if (ftt_queue_error(&dispatcher->part->queue))
		wake_up(&dispatcher->wait);
	return 0;
}

/**
 * ftt_dispatcher_init() - Load the program.
 * @dispatcher: Zeroed; for ftt_dispatcher_fini(), also after a failure.
 * @fdev: The card.
 * @lost: See &struct ftt_dispatcher.
 *
 * Return: Zero or a negative errno.
 */
int ftt_dispatcher_init(struct ftt_dispatcher *dispatcher, struct ftt_device *fdev,
			void (*lost)(struct ftt_dispatcher *dispatcher, int error))
{
	struct ftt_reason why = { .text = "out of memory" };

	dispatcher->fdev = fdev;
	dispatcher->lost = lost;
	init_waitqueue_head(&dispatcher->wait);
	init_waitqueue_func_entry(&dispatcher->watch, group_changed);
	return dispatcher_complain(dispatcher, dispatcher_load(dispatcher, &why), &why);
}

void ftt_dispatcher_fini(struct ftt_dispatcher *dispatcher)
{
	ftt_dispatcher_stop(dispatcher);
	ftt_dma_release(&dispatcher->results);
	for (u32 i = 0; i < FTT_OVERLAYS; i++)
		ftt_dma_release(&dispatcher->overlays[i]);
	ftt_code_release(&dispatcher->program);
}

static int encode_launch(struct ftt_dispatcher *dispatcher, struct ftt_commands *commands,
			 struct ftt_reason *why)
{
	struct ftt_run *run __free(kfree) = kzalloc(sizeof(*run), GFP_KERNEL);
	struct ftt_dispatch_args args = { .results = dispatcher->results.bus };

	if (!run)
		return -ENOMEM;
	for (u32 i = 0; i < FTT_OVERLAYS; i++)
		args.overlay[i] = dispatcher->overlays[i].bus;
	run->program = &dispatcher->program;
	run->nr_args[FTT_BRISC] = sizeof(args) / sizeof(u32);
	memcpy(run->args[FTT_BRISC], &args, sizeof(args));
	return ftt_commands_add_run(commands, run, why);
}

struct launch {
	struct ftt_job job;
	struct completion done;
};

static void launch_done(struct ftt_job *job, int error)
{
	complete(&container_of(job, struct launch, job)->done);
}

/* The program completes its own job, once it is ready for calls. */
static int dispatcher_launch(struct ftt_dispatcher *dispatcher, struct ftt_reason *why)
{
	struct ftt_queue *queue = &dispatcher->part->queue;
	struct ftt_commands commands;
	struct launch launch = {
		{ .slot = &commands.slot, .timeout_ms = ftt_hw_timeout_ms, .done = launch_done },
		COMPLETION_INITIALIZER_ONSTACK(launch.done),
	};
	u64 seqno;
	int err;

	ftt_commands_init(&commands, &dispatcher->part->chunks, &dispatcher->part->shape, NULL);
	err = encode_launch(dispatcher, &commands, why);
	if (!err && !ftt_queue_submit(queue, &launch.job, false, &seqno))
		wait_for_completion(&launch.done);
	ftt_commands_release(&commands);
	if (err || ftt_queue_has_completed(queue, 1))
		return err;
	flush_work(&dispatcher->part->queue.recovery);
	return ftt_refuse(why, ftt_queue_error(queue), "%s did not start", IMAGE);
}

/**
 * ftt_dispatcher_start() - Lease a core, without waiting for one, and launch the program.
 * @dispatcher: It has no core.
 *
 * Return: Zero, or a negative errno such as -EBUSY or -ENODEV.
 */
int ftt_dispatcher_start(struct ftt_dispatcher *dispatcher)
{
	static const struct ftt_request one_core = {
		.shapes = { { .width = 1, .height = 1 } }, .nr_shapes = 1,
	};
	static const struct ftt_owner kernel = { .comm = "kernel" };
	struct ftt_reason why = { .text = "out of memory" };
	struct ftt_partition *part;
	int err;

	part = ftt_partition_create(dispatcher->fdev, &one_core, FTT_CB_ARENA_BYTES, &kernel, NULL, &why);
	if (IS_ERR(part))
		return dispatcher_complain(dispatcher, PTR_ERR(part), &why);
	dispatcher->part = part;
	dispatcher->submitted = 1;
	dispatcher->ended = 1;
	dispatcher->reaped = 1;
	add_wait_queue(&part->queue.wait, &dispatcher->watch);
	err = dispatcher_launch(dispatcher, &why);
	if (err)
		ftt_dispatcher_stop(dispatcher);
	return dispatcher_complain(dispatcher, err, &why);
}

/* Gives the core back, if there is one. Every call has been reaped. */
void ftt_dispatcher_stop(struct ftt_dispatcher *dispatcher)
{
	struct ftt_partition *part = dispatcher->part;

	if (!part)
		return;
	remove_wait_queue(&part->queue.wait, &dispatcher->watch);
	ftt_partition_cancel(part);
	flush_work(&part->queue.recovery);
	ftt_partition_put(part);
	dispatcher->part = NULL;
}

static int dispatcher_map(struct device *dev, const void *data, size_t bytes,
			  enum dma_data_direction direction, u64 *bus)
{
	if (!bytes)
		return 0;
	if (!data || is_vmalloc_addr(data) || !virt_addr_valid(data) ||
	    !virt_addr_valid(data + bytes - 1))
		return -EFAULT;
	*bus = dma_map_single(dev, (void *)data, bytes, direction);
	return dma_mapping_error(dev, *bus);
}

static void dispatcher_unmap(struct device *dev, u64 bus, size_t bytes, enum dma_data_direction direction)
{
	if (bytes)
		dma_unmap_single(dev, bus, bytes, direction);
}

static void unmap_call(struct device *dev, const struct ftt_call_slot *slot)
{
	dispatcher_unmap(dev, slot->input, slot->input_units * FTT_CALL_INPUT_ALIGN, DMA_TO_DEVICE);
	dispatcher_unmap(dev, slot->output, slot->output_units * FTT_CALL_OUTPUT_ALIGN, DMA_FROM_DEVICE);
}

static int map_call(struct device *dev, struct ftt_call_slot *slot, const struct ftt_call *call)
{
	size_t input_bytes = slot->input_units * FTT_CALL_INPUT_ALIGN;
	int err = dispatcher_map(dev, call->input, input_bytes, DMA_TO_DEVICE, &slot->input);

	if (err)
		return err;
	err = dispatcher_map(dev, call->output, slot->output_units * FTT_CALL_OUTPUT_ALIGN, DMA_FROM_DEVICE,
			     &slot->output);
	if (err)
		dispatcher_unmap(dev, slot->input, input_bytes, DMA_TO_DEVICE);
	return err;
}

static struct ftt_call_result *result_of(struct ftt_call_job *job)
{
	return (struct ftt_call_result *)job->dispatcher->results.cpu + (job - job->dispatcher->jobs);
}

/* Removal waits for this, so the device is still there to unmap from. */
static void dispatcher_job_done(struct ftt_job *base, int error)
{
	struct ftt_call_job *job = container_of(base, struct ftt_call_job, job);
	struct ftt_dispatcher *dispatcher = job->dispatcher;

	unmap_call(dispatcher->fdev->drm.dev, &job->slot);
	job->error = error;
	if (!error && job->slot.op != FTT_CALL_NOP) {
		job->error = ftt_call_errno(READ_ONCE(result_of(job)->status));
		job->value = READ_ONCE(result_of(job)->value);
	}
	if (error && base->seqno == dispatcher->part->fault.seqno)
		dispatcher->lost(dispatcher, error);
	/* Pairs with ftt_dispatcher_can_reap(). */
	smp_store_release(&dispatcher->ended, base->seqno);
	wake_up(&dispatcher->wait);
}

static int dispatcher_queue_job(struct ftt_call_job *job, const struct ftt_call *call)
{
	struct ftt_dispatcher *dispatcher = job->dispatcher;
	struct device *dev = dispatcher->fdev->drm.dev;
	int err = map_call(dev, &job->slot, call);
	u64 seqno;

	if (err)
		return err;
	result_of(job)->status = FTT_CALL_UNANSWERED;
	err = ftt_queue_submit(&dispatcher->part->queue, &job->job, true, &seqno);
	if (err)
		unmap_call(dev, &job->slot);
	return err;
}

/**
 * ftt_dispatcher_submit() - Put a call in the ring. The doorbell is left to ftt_queue_poll().
 * @dispatcher: It had room.
 * @work: The call's item.
 * @call: The call.
 *
 * Return: Zero, or the item's error.
 */
int ftt_dispatcher_submit(struct ftt_dispatcher *dispatcher, struct ftt_work *work,
			  const struct ftt_call *call)
{
	struct ftt_call_job *job = &dispatcher->jobs[ftt_ring_slot(dispatcher->submitted,
								   FTT_RING_SLOTS)];
	int err, cookie;

	*job = (struct ftt_call_job){
		.job.slot = (const struct ftt_slot *)&job->slot,
		.job.timeout_ms = call->timeout_ms ?: ftt_job_timeout_ms,
		.job.done = dispatcher_job_done,
		.dispatcher = dispatcher,
		.work = work,
	};
	err = ftt_call_encode(&job->slot, call, !work->calls);
	if (err)
		return err;
	if (!drm_dev_enter(&dispatcher->fdev->drm, &cookie))
		return -ENODEV;
	err = dispatcher_queue_job(job, call);
	drm_dev_exit(cookie);
	if (err == -ESHUTDOWN) {
		flush_work(&dispatcher->part->queue.recovery);
		return ftt_queue_error(&dispatcher->part->queue);
	}
	if (!err)
		dispatcher->submitted++;
	return err;
}

/* Returns the oldest call that has ended, or NULL. It is valid until the next submit. */
const struct ftt_call_job *ftt_dispatcher_reap(struct ftt_dispatcher *dispatcher)
{
	if (!ftt_dispatcher_can_reap(dispatcher))
		return NULL;
	return &dispatcher->jobs[ftt_ring_slot(dispatcher->reaped++, FTT_RING_SLOTS)];
}
