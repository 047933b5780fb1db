// SPDX-License-Identifier: GPL-2.0-only
/* CONVERT: from one float format to another, which loading and storing already do. */
#include "map.h"

MAP_OP(convert, 1)
{
}
