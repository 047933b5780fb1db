// SPDX-License-Identifier: MIT
/* Gives the header's inline functions a symbol each, for languages that cannot include it. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define TT_LINKAGE extern
#include "tt.h"
