/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether two spans of host buffers are the same memory. */
#ifndef FTT_MEM_OVERLAP_H
#define FTT_MEM_OVERLAP_H

#include "lib/span.h"

int ftt_pages_compare(const struct ftt_span *a, const struct ftt_span *b);

#endif
