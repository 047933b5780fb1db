// SPDX-License-Identifier: GPL-2.0-only
/* Lists the cards for those who hold no file, and announces their coming and going. */
#include "exec/cards.h"

/* Protects the list, in which a card is for as long as it has a node. */
static DEFINE_SPINLOCK(cards_lock);
static LIST_HEAD(cards);

void ftt_cards_add(struct ftt_device *fdev)
{
	scoped_guard(spinlock, &cards_lock)
		list_add(&fdev->link, &cards);
	fdev->notify(fdev, &(struct ftt_event){
		.type = FOUNDRY_TT_EVENT_CARD_ADDED,
		.message = "the card was added",
	});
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
