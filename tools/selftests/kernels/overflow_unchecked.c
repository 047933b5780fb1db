// SPDX-License-Identifier: GPL-2.0-only
/* The same, built with FTT_STACK_CHECK=0. */
/* Processors: brisc trisc1 */
#include "overflow.c"
