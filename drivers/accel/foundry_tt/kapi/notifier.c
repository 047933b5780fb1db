// SPDX-License-Identifier: GPL-2.0-only
/* Tells in-kernel clients of cards that come and go. */
#include <linux/notifier.h>

#include "kapi/kapi.h"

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

void ftt_kapi_announce(struct ftt_device *fdev, enum ftt_card_event event)
{
	int number = ftt_number(fdev);

	blocking_notifier_call_chain(&notifiers, event, &number);
}
