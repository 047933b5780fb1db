// SPDX-License-Identifier: GPL-2.0-only
/* An in-kernel client that queues what a process describes, and records what becomes of it. */
#include <linux/crc32.h>
#include <linux/crc32c.h>
#include <linux/debugfs.h>
#include <linux/foundry_tt.h>
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "client.h"

/* The rig has none of a distribution's modules. This is what that one calls. */
#if IS_MODULE(CONFIG_LIBCRC32C)
#define crc32c __crc32c_le
#endif

#define MAX_ITEMS	100000
#define MAX_BYTES	SZ_32K
#define DATA_BYTES	(SZ_256K - MAX_BYTES)
#define MARGIN		64
#define UNTOUCHED	0x5a

struct item {
	struct ftt_work work;
	struct client *client;
	struct client_item said;
	u32 made;
	u8 *output;
};

struct client {
	struct mutex lock;	/* one ioctl or event at a time */
	struct ftt_card *card;
	struct notifier_block watch;
	struct client_state state;
	struct completion gate;
	struct task_struct *thread;
	struct item *unfinished;
	struct client_batch batch;
	struct item *items;
	struct item *for_softirq;
	struct work_struct softirq;
};

static struct dentry *node;
static u8 *data;
static void *virtual;

static const void *input_of(const struct client_item *said, u32 call)
{
	return data + (said->input_offset + (u64)call * said->input_bytes) % DATA_BYTES;
}

static void check_thread(struct client *client)
{
	client->thread = client->thread ?: current;
	client->state.broken_promises += current != client->thread || !(current->flags & PF_KTHREAD);
	might_sleep();
}

static void make_call(struct item *item, struct ftt_call *call)
{
	struct client_item *said = &item->said;

	call->op = said->op;
	memcpy(call->params, said->params, sizeof(call->params));
	call->input = said->quirk == QUIRK_VMALLOC ? virtual : input_of(said, item->made);
	call->input_bytes = said->input_bytes;
	if (item->output && said->quirk != QUIRK_NULL_OUTPUT)
		call->output = item->output + said->output_offset;
	call->output_bytes = said->output_bytes;
	call->timeout_ms = said->timeout_ms;
	if (said->quirk == QUIRK_TAKES_TWICE)
		ftt_call_take(&item->work);
	if (said->quirk != QUIRK_NEVER_READY)
		ftt_call_ready(&item->work);
	if (said->quirk == QUIRK_READY_TWICE)
		ftt_call_ready(&item->work);
}

static int prepare(struct ftt_work *work)
{
	struct item *item = container_of(work, struct item, work);
	struct client *client = item->client;
	struct client_item *said = &item->said;

	check_thread(client);
	client->state.broken_promises += client->unfinished && client->unfinished != item &&
					 !client->unfinished->work.status;
	client->unfinished = NULL;
	for (said->prepares++; item->made < said->calls; item->made++, client->state.calls++) {
		struct ftt_call *call;

		if (said->quirk == QUIRK_GATED && item->made == said->calls - 1) {
			client->state.gated = true;
			wait_for_completion(&client->gate);
		}
		call = ftt_call_take(work);
		if (!call) {
			client->unfinished = item;
			return -EAGAIN;
		}
		make_call(item, call);
	}
	return said->quirk == QUIRK_GIVES_UP ? -ENOLINK : said->quirk == QUIRK_STALLS ? -EAGAIN : 0;
}

static enum output judge_output(const struct item *item)
{
	const struct client_item *said = &item->said;
	u32 end = said->output_offset + said->output_bytes;
	const u32 *input = input_of(said, said->calls - 1);
	const u32 *output = (void *)item->output + said->output_offset;

	if (!item->output || !memchr_inv(item->output, UNTOUCHED, end + MARGIN))
		return OUTPUT_UNTOUCHED;
	if (memchr_inv(item->output, UNTOUCHED, said->output_offset) ||
	    memchr_inv(item->output + end, UNTOUCHED, MARGIN))
		return OUTPUT_OTHER;
	for (u32 i = 0; i < said->output_bytes / sizeof(u32); i++)
		if (output[i] != input[i] + said->params[0])
			return OUTPUT_OTHER;
	return OUTPUT_SUMS;
}

static void complete_item(struct ftt_work *work, int status)
{
	struct item *item = container_of(work, struct item, work);
	struct client *client = item->client;
	struct client_item *said = &item->said;

	check_thread(client);
	if (client->unfinished == item)
		client->unfinished = NULL;
	said->status = status;
	said->value = work->value;
	said->output = judge_output(item);
	said->turn = client->state.completions++;
	item->made = 0;
	if (!said->completions++ && said->quirk == QUIRK_REQUEUE)
		said->accepted += ftt_work_queue(client->card, work);
}

static void queue_from_softirq(struct work_struct *softirq)
{
	struct client *client = container_of(softirq, struct client, softirq);

	WARN_ON(!in_serving_softirq());
	client->for_softirq->said.accepted += ftt_work_queue(client->card,
							     &client->for_softirq->work);
}

static void queue_item(struct client *client, struct item *item)
{
	if (item->said.quirk == QUIRK_SOFTIRQ) {
		client->for_softirq = item;
		queue_work(system_bh_wq, &client->softirq);
		flush_work(&client->softirq);
		return;
	}
	item->said.accepted++;
	WARN_ON(!ftt_work_queue(client->card, &item->work));
	if (item->said.quirk == QUIRK_TWICE)
		item->said.accepted += ftt_work_queue(client->card, &item->work);
}

static int read_item(struct client *client, struct item *item, const void __user *from)
{
	struct client_item *said = &item->said;
	u32 bytes;

	if (copy_from_user(said, from, offsetof(struct client_item, status)))
		return -EFAULT;
	if ((said->input_bytes | said->output_bytes | said->output_offset) >= MAX_BYTES)
		return -EINVAL;
	item->work = (struct ftt_work){ .prepare = prepare, .complete = complete_item };
	item->client = client;
	memcpy(&said->first_word, input_of(said, 0), sizeof(u32));
	said->crc = said->params[0];
	for (u32 i = 0; said->op == FTT_CALL_CRC32C && i < said->calls; i++)
		said->crc = crc32c(said->crc, input_of(said, i),
				   said->input_bytes - min(said->params[1], said->input_bytes));
	if (!said->output_bytes)
		return 0;
	bytes = said->output_offset + said->output_bytes + MARGIN;
	item->output = kmalloc(bytes, GFP_KERNEL);
	if (!item->output)
		return -ENOMEM;
	memset(item->output, UNTOUCHED, bytes);
	return 0;
}

static void free_items(struct client *client)
{
	for (u32 i = 0; client->items && i < client->batch.count; i++)
		kfree(client->items[i].output);
	kvfree(client->items);
	client->items = NULL;
}

static struct client_item __user *user_item(struct client *client, u32 index)
{
	return (struct client_item __user *)u64_to_user_ptr(client->batch.items) + index;
}

static int queue_batch(struct client *client, const void __user *batch)
{
	int err = 0;

	if (!client->card || client->items)
		return -EBADFD;
	if (copy_from_user(&client->batch, batch, sizeof(client->batch)))
		return -EFAULT;
	if (client->batch.count > MAX_ITEMS)
		return -EINVAL;
	client->items = kvcalloc(client->batch.count, sizeof(*client->items), GFP_KERNEL);
	if (!client->items)
		return -ENOMEM;
	for (u32 i = 0; !err && i < client->batch.count; i++)
		err = read_item(client, &client->items[i], user_item(client, i));
	if (err) {
		free_items(client);
		return err;
	}
	client->state.calls = 0;
	client->state.completions = 0;
	client->state.gated = false;
	reinit_completion(&client->gate);
	for (u32 i = 0; i < client->batch.count; i++)
		queue_item(client, &client->items[i]);
	return 0;
}

static int collect(struct client *client)
{
	int err = 0;

	if (!client->items)
		return -EBADFD;
	ftt_card_flush(client->card);
	for (u32 i = 0; i < client->batch.count; i++) {
		if (client->items[i].said.quirk == QUIRK_REQUEUE)
			ftt_card_flush(client->card);
	}
	for (u32 i = 0; i < client->batch.count; i++)
		if (copy_to_user(user_item(client, i), &client->items[i].said,
				 sizeof(struct client_item)))
			err = -EFAULT;
	free_items(client);
	return err;
}

static int hold(struct client *client, int number)
{
	struct ftt_card *card = client->card ? ERR_PTR(-EBADFD) : ftt_card_get(number);

	if (IS_ERR(card))
		return PTR_ERR(card);
	client->card = card;
	client->state.holds = true;
	return 0;
}

static int card_changed(struct notifier_block *watch, unsigned long event, void *number)
{
	struct client *client = container_of(watch, struct client, watch);

	guard(mutex)(&client->lock);
	if (event == FTT_CARD_ADDED) {
		client->state.added++;
		hold(client, *(int *)number);
	} else {
		client->state.removed++;
	}
	return NOTIFY_OK;
}

static long client_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct client *client = file->private_data;

	if (command == CLIENT_WATCH)
		return cmpxchg(&client->watch.notifier_call, NULL, card_changed) ? -EBADFD :
		       ftt_card_register_notifier(&client->watch);
	guard(mutex)(&client->lock);
	switch (command) {
	case CLIENT_HOLD:
		return hold(client, arg);
	case CLIENT_QUEUE:
		return queue_batch(client, (void __user *)arg);
	case CLIENT_COLLECT:
		return collect(client);
	case CLIENT_STATE:
		return copy_to_user((void __user *)arg, &client->state, sizeof(client->state)) ?
		       -EFAULT : 0;
	case CLIENT_OPEN_GATE:
		complete_all(&client->gate);
		return 0;
	default:
		return -ENOTTY;
	}
}

static int client_open(struct inode *inode, struct file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	init_completion(&client->gate);
	INIT_WORK(&client->softirq, queue_from_softirq);
	file->private_data = client;
	return 0;
}

static int client_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->watch.notifier_call)
		ftt_card_unregister_notifier(&client->watch);
	complete_all(&client->gate);
	if (client->card) {
		/* Once for the items, and once more for those that queue themselves again. */
		ftt_card_flush(client->card);
		ftt_card_put(client->card);
	}
	free_items(client);
	kfree(client);
	return 0;
}

static const struct file_operations client_fops = {
	.owner = THIS_MODULE,
	.open = client_open,
	.release = client_release,
	.unlocked_ioctl = client_ioctl,
};

static void test_exit(void)
{
	debugfs_remove(node);
	vfree(virtual);
	kfree(data);
}
module_exit(test_exit);

static int __init test_init(void)
{
	data = kmalloc(DATA_BYTES + MAX_BYTES, GFP_KERNEL);
	virtual = vzalloc(MAX_BYTES);
	if (!data || !virtual) {
		test_exit();
		return -ENOMEM;
	}
	get_random_bytes(data, DATA_BYTES + MAX_BYTES);
	node = debugfs_create_file(KBUILD_MODNAME, 0600, NULL, NULL, &client_fops);
	return 0;
}
module_init(test_init);

MODULE_DESCRIPTION("Test client of foundry_tt's in-kernel interface");
MODULE_LICENSE("GPL");
