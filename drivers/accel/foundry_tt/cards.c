// SPDX-License-Identifier: GPL-2.0-only
/* Lists the cards for those who hold no file, and announces their coming and going. */
#include <linux/foundry_tt.h>
#include <linux/notifier.h>

#include "cards.h"

/* Protects the list, in which a card is for as long as it has a node. */
static DEFINE_SPINLOCK(cards_lock);
static LIST_HEAD(cards);
static BLOCKING_NOTIFIER_HEAD(notifiers);

/**
 * ftt_card_register_notifier() - Be told of cards that come and go from now on.
 * @block: Called with an &enum ftt_card_event. It may sleep, and get or put a card.
 *
 * To miss no card, register first and then try ftt_card_get().
 *
 * Return: Zero or a negative errno.
 */
int ftt_card_register_notifier(struct notifier_block *block)
{
	return blocking_notifier_chain_register(&notifiers, block);
}
EXPORT_SYMBOL_GPL(ftt_card_register_notifier);

/**
 * ftt_card_unregister_notifier() - Be told no more.
 * @block: As registered. It is not running when this returns.
 */
void ftt_card_unregister_notifier(struct notifier_block *block)
{
	blocking_notifier_chain_unregister(&notifiers, block);
}
EXPORT_SYMBOL_GPL(ftt_card_unregister_notifier);

static void tell_clients(struct ftt_device *fdev, enum ftt_card_event event)
{
	int number = ftt_number(fdev);

	blocking_notifier_call_chain(&notifiers, event, &number);
}

void ftt_cards_add(struct ftt_device *fdev)
{
	scoped_guard(spinlock, &cards_lock)
		list_add(&fdev->link, &cards);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_CARD_ADDED,
		.message = "the card was added",
	});
	tell_clients(fdev, FTT_CARD_ADDED);
}

void ftt_cards_remove(struct ftt_device *fdev)
{
	scoped_guard(spinlock, &cards_lock)
		list_del(&fdev->link);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_CARD_REMOVED,
		.cause = FOUNDRY_TT_CAUSE_REMOVED,
		.message = "the card was removed",
	});
	tell_clients(fdev, FTT_CARD_REMOVED);
}

/**
 * ftt_cards_find() - Find the card with the lowest number in a range.
 * @first: The lowest that will do.
 * @last: The highest.
 *
 * Return: The card, for drm_dev_put(); or NULL.
 */
struct ftt_device *ftt_cards_find(u32 first, u32 last)
{
	struct ftt_device *fdev, *found = NULL;

	guard(spinlock)(&cards_lock);
	list_for_each_entry(fdev, &cards, link) {
		if (ftt_number(fdev) >= first && ftt_number(fdev) <= last) {
			found = fdev;
			last = ftt_number(fdev);
		}
	}
	if (found)
		drm_dev_get(&found->drm);
	return found;
}
