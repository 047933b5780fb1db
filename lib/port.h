/* SPDX-License-Identifier: GPL-2.0-only */
/* The few kernel helpers that lib/ uses, supplied for a build on the host. */
#ifndef FTT_PORT_H
#define FTT_PORT_H

#include <foundry_tt/types.h>

#ifdef __KERNEL__
#include <linux/align.h>
#include <linux/array_size.h>
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/nospec.h>
#include <linux/overflow.h>
#include <linux/sprintf.h>
#include <linux/stdarg.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#else
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define U32_MAX			UINT32_MAX
#define __printf(a, b)		__attribute__((__format__(printf, a, b)))
#define ALIGN(x, a)		(((x) + ((typeof(x))(a) - 1)) & ~((typeof(x))(a) - 1))
#define ARRAY_SIZE(a)		(sizeof(a) / sizeof(*(a)))
#define BIT(n)			(1UL << (n))
#define DIV_ROUND_UP(n, d)	(((n) + (d) - 1) / (d))
#define GENMASK(h, l)		((~0UL << (l)) & (BIT(h) | (BIT(h) - 1)))
#define array_index_nospec(index, size) ((void)(size), (index))
#define check_add_overflow	__builtin_add_overflow
#define check_mul_overflow	__builtin_mul_overflow
#define clamp(v, low, high)	min(max(v, low), high)
#define div_u64(n, d)		((u64)(n) / (u32)(d))
#define hweight32(w)		((u32)__builtin_popcount(w))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define swap(a, b)		do { typeof(a) kept = (a); (a) = (b); (b) = kept; } while (0)

static inline u16 get_unaligned_le16(const void *p)
{
	const u8 *bytes = p;

	return bytes[0] | bytes[1] << 8;
}

static inline u32 get_unaligned_le32(const void *p)
{
	return get_unaligned_le16(p) | (u32)get_unaligned_le16(p + 2) << 16;
}
#endif

#endif
