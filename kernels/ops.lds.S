/* SPDX-License-Identifier: GPL-2.0-only */
/* Links one processor's code for the built-in ops. */
#define FTT_HOME	FTT_L1_OPS_CODE(FTT_PROCESSOR)
#define FTT_HOME_BYTES	FTT_OPS_CODE_BYTES(FTT_PROCESSOR)

#include "kit/kernel.lds.S"
