/* SPDX-License-Identifier: GPL-2.0-only */
/* What happens to every client at once: chip reset, suspend and removal. */
#ifndef FTT_EXEC_RESET_H
#define FTT_EXEC_RESET_H

#include "device.h"

void ftt_reset_work(struct work_struct *work);
int ftt_device_reset(struct ftt_device *fdev, struct ftt_reason *why);
void ftt_device_lose(struct ftt_device *fdev);
int ftt_device_suspend(struct ftt_device *fdev);
int ftt_device_resume(struct ftt_device *fdev);
void ftt_device_end(struct ftt_device *fdev);

#endif
