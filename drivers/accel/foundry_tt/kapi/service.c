// SPDX-License-Identifier: GPL-2.0-only
/*
 * The interface for in-kernel clients. While a card has any, one thread takes their items from
 * a list, has each turned into calls when the ring has room, and completes them in order.
 */
#include <linux/export.h>
#include <linux/kthread.h>

#include "exec/cards.h"
#include "kapi/dispatcher.h"

/* A full ring is refilled this many slots at a time, with one doorbell. */
#define BATCH	64

/**
 * struct ftt_card - What a card's in-kernel clients share.
 * @holders: How many there are; under &ftt_device.service_lock.
 * @lock: Protects the next five fields.
 * @waiting: Items that the thread has not taken.
 * @queued: How many items there have been.
 * @dequeued: How many of them the thread has taken.
 * @doomed: What @queued was when the core was last lost. Those items are not prepared.
 * @error: Their status.
 * @completed: How many items there have been whose completion has returned.
 * @flushers: Woken when that changes.
 * @thread: Runs the callbacks. The rest is its own.
 * @taken: Items that it has taken and not completed.
 * @unfinished: The last of them, if that has more calls to make.
 * @call: What an item is filling in.
 * @filling: Whether one is.
 * @dispatcher: The core.
 */
struct ftt_card {
	u32 holders;
	spinlock_t lock;
	struct list_head waiting;
	u64 queued;
	u64 dequeued;
	u64 doomed;
	int error;
	atomic64_t completed;
	wait_queue_head_t flushers;
	struct task_struct *thread;
	struct list_head taken;
	struct ftt_work *unfinished;
	struct ftt_call call;
	bool filling;
	struct ftt_dispatcher dispatcher;
};

/* An item's status is its first error. */
static void work_fail(struct ftt_work *work, int error)
{
	work->status = work->status ?: error;
}

static void doom_waiting(struct ftt_dispatcher *dispatcher, int error)
{
	struct ftt_card *card = container_of(dispatcher, struct ftt_card, dispatcher);

	guard(spinlock_irqsave)(&card->lock);
	card->doomed = card->queued;
	card->error = error;
}

/* Returns the next item to be prepared or failed, or NULL. */
static struct ftt_work *service_next_item(struct ftt_card *card)
{
	struct ftt_work *work;
	bool doomed;

	if (card->unfinished)
		return card->unfinished->status || ftt_dispatcher_room(&card->dispatcher) ?
		       card->unfinished : NULL;
	guard(spinlock_irqsave)(&card->lock);
	work = list_first_entry_or_null(&card->waiting, struct ftt_work, link);
	doomed = card->dequeued < card->doomed;
	if (!work || !(doomed || ftt_dispatcher_room(&card->dispatcher)))
		return NULL;
	card->dequeued++;
	list_move_tail(&work->link, &card->taken);
	work->status = doomed ? card->error : 0;
	work->value = 0;
	work->calls = 0;
	work->ended = 0;
	return work;
}

static void service_prepare(struct ftt_card *card, struct ftt_work *work)
{
	u32 calls = work->calls;
	int err = work->status ?: work->prepare(work);

	if (card->filling)
		work_fail(work, err && err != -EAGAIN ? err : -EINVAL);
	card->filling = false;
	/* Without progress it has not run out, and would only be called for ever. */
	if (err == -EAGAIN && !work->status &&
	    (work->calls != calls || !ftt_dispatcher_room(&card->dispatcher))) {
		card->unfinished = work;
		return;
	}
	card->unfinished = NULL;
	work_fail(work, err);
}

static bool can_prepare(struct ftt_card *card)
{
	bool room = ftt_dispatcher_room(&card->dispatcher) >= BATCH;

	if (card->unfinished)
		return room || card->unfinished->status;
	guard(spinlock_irqsave)(&card->lock);
	return !list_empty(&card->waiting) &&
	       (room || card->dequeued < card->doomed || !card->dispatcher.part);
}

static void prepare_batch(struct ftt_card *card)
{
	struct ftt_dispatcher *dispatcher = &card->dispatcher;
	u32 before = dispatcher->submitted;
	struct ftt_work *work;

	for (u32 i = 0; i < BATCH && (work = service_next_item(card)); i++)
		service_prepare(card, work);
	if (dispatcher->submitted != before)
		ftt_queue_poll(&dispatcher->part->queue);
}

static void reap_calls(struct ftt_card *card)
{
	const struct ftt_call_job *job;

	while ((job = ftt_dispatcher_reap(&card->dispatcher))) {
		work_fail(job->work, job->error);
		if (job->slot.op != FTT_CALL_NOP)
			job->work->value = job->value;
		job->work->ended++;
	}
}

static void complete_items(struct ftt_card *card)
{
	struct ftt_work *work, *next;

	list_for_each_entry_safe(work, next, &card->taken, link) {
		if (work == card->unfinished || work->ended != work->calls)
			break;
		list_del(&work->link);
		/* Pairs with ftt_work_queue(), which may have the item from here on. */
		smp_store_release(&work->card, NULL);
		work->complete(work, work->status);
		/* Pairs with service_has_completed(). */
		atomic64_inc_return_release(&card->completed);
		cond_resched();
	}
	wake_up_all(&card->flushers);
}

static bool service_needs_core(struct ftt_card *card)
{
	guard(spinlock_irqsave)(&card->lock);
	return !card->dispatcher.part && !list_empty(&card->waiting) &&
	       card->dequeued >= card->doomed;
}

/* A core that has failed is replaced at once. If none is to be had, the next item tries again. */
static void service_keep_core(struct ftt_card *card)
{
	struct ftt_dispatcher *dispatcher = &card->dispatcher;
	int err = ftt_dispatcher_error(dispatcher);

	if (!err && !service_needs_core(card))
		return;
	/* Its value was on the old core. */
	if (card->unfinished)
		work_fail(card->unfinished, err);
	ftt_dispatcher_stop(dispatcher);
	err = ftt_dispatcher_start(dispatcher);
	if (err)
		doom_waiting(dispatcher, err);
}

static int service_thread(void *data)
{
	struct ftt_card *card = data;
	struct ftt_dispatcher *dispatcher = &card->dispatcher;

	for (;;) {
		wait_event_idle(dispatcher->wait,
				ftt_dispatcher_can_reap(dispatcher) || can_prepare(card) ||
				ftt_dispatcher_error(dispatcher) || kthread_should_stop());
		if (kthread_should_stop())
			return 0;
		reap_calls(card);
		service_keep_core(card);
		if (can_prepare(card))
			prepare_batch(card);
		complete_items(card);
		cond_resched();
	}
}

/**
 * ftt_work_queue() - Queue an item. It waits in a list while the ring is full.
 * @card: From ftt_card_get().
 * @work: With both callbacks set. It must last until its completion is called.
 *
 * Context: Any. It allocates nothing and does not sleep.
 * Return: True, or false if the item was queued already and its completion has not been called.
 */
bool ftt_work_queue(struct ftt_card *card, struct ftt_work *work)
{
	guard(spinlock_irqsave)(&card->lock);
	if (cmpxchg(&work->card, NULL, card))
		return false;
	list_add_tail(&work->link, &card->waiting);
	card->queued++;
	wake_up(&card->dispatcher.wait);
	return true;
}
EXPORT_SYMBOL_GPL(ftt_work_queue);

/**
 * ftt_call_take() - Take a slot, to fill in and then give to the core with ftt_call_ready().
 * @work: The item that is being prepared. It holds one slot at a time.
 *
 * Context: The item's prepare callback.
 * Return: A call that is all zeros; or NULL if the ring is full or the item has failed, and
 * then the callback returns -EAGAIN.
 */
struct ftt_call *ftt_call_take(struct ftt_work *work)
{
	struct ftt_card *card = work->card;

	if (card->filling)
		work_fail(work, -EINVAL);
	if (work->status || !ftt_dispatcher_room(&card->dispatcher))
		return NULL;
	card->filling = true;
	card->call = (struct ftt_call){};
	return &card->call;
}
EXPORT_SYMBOL_GPL(ftt_call_take);

/**
 * ftt_call_ready() - Give the core the slot that was taken.
 * @work: The item that is being prepared. If the call is not valid, the item fails.
 *
 * Context: The item's prepare callback.
 */
void ftt_call_ready(struct ftt_work *work)
{
	struct ftt_card *card = work->card;

	if (!card->filling)
		work_fail(work, -EINVAL);
	card->filling = false;
	if (!work->status)
		work->status = ftt_dispatcher_submit(&card->dispatcher, work, &card->call);
	if (!work->status)
		work->calls++;
}
EXPORT_SYMBOL_GPL(ftt_call_ready);

static u64 service_queued(struct ftt_card *card)
{
	guard(spinlock_irqsave)(&card->lock);
	return card->queued;
}

static bool service_has_completed(struct ftt_card *card, u64 count)
{
	/* Pairs with the release in complete_items(). */
	return atomic64_read_acquire(&card->completed) >= count;
}

/**
 * ftt_card_flush() - Wait until every item that has been queued so far has completed.
 * @card: From ftt_card_get().
 *
 * Context: May sleep. Not from an item's callback.
 */
void ftt_card_flush(struct ftt_card *card)
{
	u64 count = service_queued(card);

	might_sleep();
	if (!WARN_ON(current == card->thread))
		wait_event(card->flushers, service_has_completed(card, count));
}
EXPORT_SYMBOL_GPL(ftt_card_flush);

static struct ftt_card *start_service(struct ftt_device *fdev)
{
	struct ftt_card *card = kvzalloc(sizeof(*card), GFP_KERNEL);
	int err;

	if (!card)
		return ERR_PTR(-ENOMEM);
	spin_lock_init(&card->lock);
	INIT_LIST_HEAD(&card->waiting);
	INIT_LIST_HEAD(&card->taken);
	init_waitqueue_head(&card->flushers);
	err = ftt_dispatcher_init(&card->dispatcher, fdev, doom_waiting) ?:
	      ftt_dispatcher_start(&card->dispatcher);
	if (!err) {
		card->thread = kthread_run(service_thread, card, "ftt-calls/%u", ftt_number(fdev));
		err = PTR_ERR_OR_ZERO(card->thread);
	}
	if (!err)
		return card;
	ftt_dispatcher_fini(&card->dispatcher);
	kvfree(card);
	return ERR_PTR(err == -ERESTARTSYS ? -EINTR : err);
}

/**
 * ftt_card_get() - Find a card and hold it. Its first holder leases the core that all share.
 * @number: The N of ``/dev/accel/accelN``, or %FTT_ANY_CARD for the lowest.
 *
 * Context: May sleep. Not from an item's callback.
 * Return: The card, which is valid until ftt_card_put() even if it is removed. Or an ERR_PTR():
 * -ENODEV if there is no such card, -EBUSY if it has no free core, or another errno whose reason
 * is in the kernel's log.
 */
struct ftt_card *ftt_card_get(int number)
{
	struct ftt_device *fdev __free(ftt_device) =
		number == FTT_ANY_CARD ? ftt_cards_find(0, U32_MAX) : ftt_cards_find(number, number);
	struct ftt_card *card;

	if (!fdev)
		return ERR_PTR(-ENODEV);
	guard(mutex)(&fdev->service_lock);
	card = fdev->service ?: start_service(fdev);
	if (IS_ERR(card))
		return card;
	fdev->service = card;
	card->holders++;
	drm_dev_get(&fdev->drm);
	return card;
}
EXPORT_SYMBOL_GPL(ftt_card_get);

/**
 * ftt_card_put() - Flush a card and let go of it. Its last holder gives the core back.
 * @card: From ftt_card_get(). The caller has stopped queueing, also from its completions.
 *
 * Context: May sleep. Not from an item's callback.
 */
void ftt_card_put(struct ftt_card *card)
{
	struct ftt_device *fdev __free(ftt_device) = card->dispatcher.fdev;

	ftt_card_flush(card);
	guard(mutex)(&fdev->service_lock);
	if (--card->holders)
		return;
	fdev->service = NULL;
	kthread_stop(card->thread);
	WARN_ON(!service_has_completed(card, service_queued(card)));
	ftt_dispatcher_fini(&card->dispatcher);
	kvfree(card);
}
EXPORT_SYMBOL_GPL(ftt_card_put);
