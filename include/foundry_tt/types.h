/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel's integer types, for code that is also built for the host and the card. */
#ifndef FOUNDRY_TT_TYPES_H
#define FOUNDRY_TT_TYPES_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int32_t s32;
typedef long long s64;
#endif

#endif
