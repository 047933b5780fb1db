// SPDX-License-Identifier: GPL-2.0-only
/* Counts who wants the fast clock, and tells the ARC. */
#include "hw/arc.h"
#include "hw/clock.h"
#include "params.h"

/* The vendor's tools allow a message one second. An ARC that has woken again needs far less. */
#define CONFIRM_MS		1000U
#define CONFIRM_SILENT_MS	20U

/* Asks for the clock that the present users need. */
int ftt_clock_set_locked(struct ftt_hw *hw, u32 timeout_ms, struct ftt_reason *why)
{
	lockdep_assert_held(&hw->arc_lock);
	return ftt_arc_send(hw, hw->clock_users ? FTT_ARC_CLOCK_BUSY : FTT_ARC_CLOCK_IDLE, 0,
			    timeout_ms, why);
}

/**
 * ftt_clock_raise() - Ask for the fast clock, until ftt_clock_lower().
 * @hw: The chip.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_clock_raise(struct ftt_hw *hw, struct ftt_reason *why)
{
	int err;

	guard(mutex)(&hw->arc_lock);
	err = hw->clock_users++ ? 0 : ftt_clock_set_locked(hw, ftt_hw_timeout_ms, why);
	if (err)
		hw->clock_users--;
	return err;
}

void ftt_clock_lower(struct ftt_hw *hw)
{
	struct ftt_reason why;

	guard(mutex)(&hw->arc_lock);
	if (!--hw->clock_users)
		ftt_clock_set_locked(hw, ftt_hw_timeout_ms, &why);
}

/**
 * ftt_clock_confirm() - Ask again for the present clock, to see whether the chip answers.
 * @hw: The chip, whose state and &ftt_hw.arc_silent show the outcome.
 *
 * This also corrects a clock that a silent ARC left wrong.
 */
void ftt_clock_confirm(struct ftt_hw *hw)
{
	struct ftt_reason why;

	/* Whoever has the lock is finding out the same. */
	if (!mutex_trylock(&hw->arc_lock))
		return;
	ftt_clock_set_locked(hw, min(ftt_hw_timeout_ms,
				     hw->arc_silent ? CONFIRM_SILENT_MS : CONFIRM_MS), &why);
	mutex_unlock(&hw->arc_lock);
}
