/* SPDX-License-Identifier: GPL-2.0-only */
/* What happens to every client at once: chip reset and removal. */
#ifndef FTT_EXEC_RESET_H
#define FTT_EXEC_RESET_H

#include "device.h"

void ftt_reset_work(struct work_struct *work);
int ftt_reset_locked(struct ftt_device *fdev, enum foundry_tt_cause cause, struct ftt_reason *why);
int ftt_device_reset(struct ftt_device *fdev, struct ftt_reason *why);
void ftt_device_await_reset(struct ftt_device *fdev);
void ftt_device_lose(struct ftt_device *fdev, const char *cause, bool for_good);
int ftt_device_regain(struct ftt_device *fdev, bool after_error);
void ftt_device_end(struct ftt_device *fdev);

enum drm_ftt_state ftt_device_state(const struct ftt_device *fdev);
void ftt_device_ping(struct ftt_device *fdev);
const char *ftt_reset_outcome(const struct ftt_device *fdev);

#endif
