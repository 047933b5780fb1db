/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets kernel code hand small jobs to a core of a Tenstorrent Blackhole card. */
#ifndef _LINUX_FOUNDRY_TT_H
#define _LINUX_FOUNDRY_TT_H

#include <foundry_tt/calls.h>
#include <linux/types.h>

struct ftt_card;
struct notifier_block;

#define FTT_ANY_CARD	(-1)

/**
 * enum ftt_card_event - The action that a notifier is told. Its data points at the card's
 *	number, an int.
 * @FTT_CARD_ADDED: ftt_card_get() now finds the card.
 * @FTT_CARD_REMOVED: It is gone, and its items complete with -ENODEV.
 */
enum ftt_card_event {
	FTT_CARD_ADDED,
	FTT_CARD_REMOVED,
};

/**
 * struct ftt_call - One slot of the ring: one run of an operation.
 * @op: An &enum ftt_call_op.
 * @params: As the operation defines them.
 * @input: What the core fetches, perhaps while earlier calls are still running.
 * @input_bytes: Its length. Both are multiples of 16.
 * @output: Where the core writes.
 * @output_bytes: Its length. Both are multiples of 4.
 * @timeout_ms: How long it may run; zero for the module's ``job_timeout_ms``.
 *
 * Input and output hold up to %FTT_CALL_MAX_BYTES each, and are mapped for streaming DMA until
 * the item completes. So they come from kmalloc() or the page allocator, and the output shares
 * no cache line with anything that is written meanwhile.
 */
struct ftt_call {
	u32 op;
	u32 params[FTT_CALL_PARAMS];
	const void *input;
	size_t input_bytes;
	void *output;
	size_t output_bytes;
	u32 timeout_ms;
};

/**
 * struct ftt_work - An item, to be embedded in the client's own struct and zeroed at first.
 * @prepare: Called when the ring has room, to make the item's calls with ftt_call_take() and
 *	ftt_call_ready(). It returns zero when it has made them all, or -EAGAIN if the slots ran
 *	out, to be called again before any other item. Any other errno becomes the item's status.
 *	An item that has already failed is not prepared.
 * @complete: Called once for each ftt_work_queue(), in that order, with zero or a negative errno.
 *	The card is done with the item's memory. It may free the item or queue it again.
 * @value: For @complete: what the operation gave as the item's value, or zero.
 *
 * Both callbacks run in the card's one thread, which they hold up if they sleep. They must not
 * wait for an item, and so not call ftt_card_get(), ftt_card_flush() or ftt_card_put().
 */
struct ftt_work {
	int (*prepare)(struct ftt_work *work);
	void (*complete)(struct ftt_work *work, int status);
	u32 value;
	/* private: */
	int status;
	u32 calls;
	u32 ended;
	struct ftt_card *card;
	struct list_head link;
};

int ftt_card_register_notifier(struct notifier_block *block);
void ftt_card_unregister_notifier(struct notifier_block *block);
struct ftt_card *ftt_card_get(int number);
void ftt_card_flush(struct ftt_card *card);
void ftt_card_put(struct ftt_card *card);

bool ftt_work_queue(struct ftt_card *card, struct ftt_work *work);
struct ftt_call *ftt_call_take(struct ftt_work *work);
void ftt_call_ready(struct ftt_work *work);

#endif
