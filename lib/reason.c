// SPDX-License-Identifier: GPL-2.0-only
/* Formats the sentence that goes with a refusal. */
#include "reason.h"

/**
 * ftt_refuse() - Record why something is refused.
 * @why: Where the sentence goes.
 * @err: A negative errno.
 * @fmt: The sentence, without a full stop.
 * @...: Its values.
 *
 * Return: @err.
 */
int ftt_refuse(struct ftt_reason *why, int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(why->text, sizeof(why->text), fmt, args);
	va_end(args);
	return err;
}
