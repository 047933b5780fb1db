/* SPDX-License-Identifier: GPL-2.0-only */
/* The first argument of misbehave.c. */
#ifndef FTT_MISBEHAVE_H
#define FTT_MISBEHAVE_H

enum misdeed { RETURN_CODE, SPIN, AWAIT_SEMAPHORE, AWAIT_OPERANDS };

#endif
