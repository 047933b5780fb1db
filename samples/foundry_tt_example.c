// SPDX-License-Identifier: GPL-2.0-only
/*
 * An in-kernel client to copy from. It has a card add numbers, and loads only if every item
 * completes once, in order, with the right result. It holds the card until it is unloaded.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/foundry_tt.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#define MAX_COUNT	100000
#define WORDS		4

static unsigned int count = 100;
module_param(count, uint, 0444);
MODULE_PARM_DESC(count, "How many items to queue, 1 to 100000 (100)");

static int number = FTT_ANY_CARD;
module_param_named(card, number, int, 0444);
MODULE_PARM_DESC(card, "Which card to use (the first)");

struct sum {
	struct ftt_work work;
	unsigned int index;
	u32 addend;
	u32 input[WORDS] __aligned(FTT_CALL_INPUT_ALIGN);
	/* The card writes this, so nothing else may share its cache line. */
	u32 output[WORDS] __aligned(ARCH_DMA_MINALIGN);
};

static struct ftt_card *card;
static struct sum **sums;
/* The card's thread has these to itself until the flush returns. */
static unsigned int completed;
static int verdict;

static int prepare_sum(struct ftt_work *work)
{
	struct sum *sum = container_of(work, struct sum, work);
	struct ftt_call *call = ftt_call_take(work);

	if (!call)
		return -EAGAIN;
	call->op = FTT_CALL_ADD;
	call->params[0] = sum->addend;
	call->input = sum->input;
	call->input_bytes = sizeof(sum->input);
	call->output = sum->output;
	call->output_bytes = sizeof(sum->output);
	ftt_call_ready(work);
	return 0;
}

static void complete_sum(struct ftt_work *work, int status)
{
	struct sum *sum = container_of(work, struct sum, work);

	if (sum->index != completed++)
		status = -EILSEQ;
	for (int i = 0; i < WORDS && !status; i++)
		if (sum->output[i] != sum->input[i] + sum->addend)
			status = -EBADMSG;
	if (status && !verdict) {
		pr_err("item %u failed: %pe\n", sum->index, ERR_PTR(status));
		verdict = status;
	}
}

static struct sum *new_sum(unsigned int index)
{
	struct sum *sum = kzalloc(sizeof(*sum), GFP_KERNEL);

	if (!sum)
		return NULL;
	sum->work.prepare = prepare_sum;
	sum->work.complete = complete_sum;
	sum->index = index;
	sum->addend = get_random_u32();
	get_random_bytes(sum->input, sizeof(sum->input));
	return sum;
}

static void queue_second_half(struct work_struct *unused)
{
	for (unsigned int i = count / 2; i < count; i++)
		ftt_work_queue(card, &sums[i]->work);
}

static DECLARE_WORK(softirq_work, queue_second_half);

static int add_all(void)
{
	for (unsigned int i = 0; i < count; i++) {
		sums[i] = new_sum(i);
		if (!sums[i])
			return -ENOMEM;
	}
	for (unsigned int i = 0; i < count / 2; i++)
		ftt_work_queue(card, &sums[i]->work);
	queue_work(system_bh_wq, &softirq_work);
	flush_work(&softirq_work);
	ftt_card_flush(card);
	return verdict ?: completed == count ? 0 : -EILSEQ;
}

static int __init example_init(void)
{
	int err;

	if (!count || count > MAX_COUNT) {
		pr_err("count is %u, expected 1 to %u\n", count, MAX_COUNT);
		return -EINVAL;
	}
	card = ftt_card_get(number);
	if (IS_ERR(card)) {
		pr_err("cannot get a card: %pe\n", card);
		return PTR_ERR(card);
	}
	sums = kvcalloc(count, sizeof(*sums), GFP_KERNEL);
	err = sums ? add_all() : -ENOMEM;
	for (unsigned int i = 0; sums && i < count; i++)
		kfree(sums[i]);
	kvfree(sums);
	if (err)
		ftt_card_put(card);
	else
		pr_info("%u items completed in order, with the right sums\n", count);
	return err;
}
module_init(example_init);

static void __exit example_exit(void)
{
	ftt_card_put(card);
}
module_exit(example_exit);

MODULE_DESCRIPTION("Example of an in-kernel client of foundry_tt");
MODULE_LICENSE("GPL");
