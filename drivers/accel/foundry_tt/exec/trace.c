// SPDX-License-Identifier: GPL-2.0-only
/* Defines the tracepoints. */
#include "exec/queue.h"

#ifndef __CHECKER__
#define CREATE_TRACE_POINTS
#include "exec/trace.h"
#endif
