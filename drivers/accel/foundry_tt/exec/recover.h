/* SPDX-License-Identifier: GPL-2.0-only */
/* Ending a partition, however it failed. */
#ifndef FTT_EXEC_RECOVER_H
#define FTT_EXEC_RECOVER_H

#include "exec/partition.h"

void ftt_recover(struct work_struct *work);
int ftt_fault_explain(const struct ftt_partition *part, struct ftt_reason *why);

#endif
