/* SPDX-License-Identifier: MIT */
/* The standard header, which a freestanding compiler lacks. A failed assertion is a trap. */
#include <ftt/trap.h>

#undef assert
#ifdef NDEBUG
#define assert(...)		((void)0)
#else
#define assert(condition)	((condition) ? (void)0 : __builtin_trap())
#endif

#define static_assert		_Static_assert
