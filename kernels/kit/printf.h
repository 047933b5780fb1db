/* SPDX-License-Identifier: MIT */
/* What the parts of ftt_printf() share. */
#ifndef KIT_PRINTF_H
#define KIT_PRINTF_H

#include <stdarg.h>

#define FTT_PRINTF_OUT_OF_LINE	1
#include <ftt/core.h>

#pragma GCC optimize("Os")

/* A bit for each of these characters, and then one for a precision that was given. */
#define FLAG_CHARACTERS	"-0#+ "
enum { LEFT = 1, ZEROS = 2, ALTERNATE = 4, PLUS = 8, SPACE = 16, PRECISE = 32 };

struct conversion {
	u32 flags;
	s32 width, precision;
	s32 longs;		/* each l counts one, and each h minus one */
	char letter;
};

void ftt_log_put(char c, s32 times);
s32 ftt_log_open(const struct conversion *conversion, const char *prefix, s32 length);
void ftt_log_integer(struct conversion *conversion, u64 value);
void ftt_log_double(struct conversion *conversion, u64 bits);

ftt_inline void log_flush(void)
{
	if (FTT_PROCESSOR == FTT_BRISC)
		((void (*)(void))FTT_VECTOR_FLUSH_LOG)();
}

ftt_inline const char *sign_of(const struct conversion *conversion, bool negative)
{
	return negative ? "-" : conversion->flags & PLUS ? "+" : conversion->flags & SPACE ? " " : "";
}

/* A letter in the case of the conversion's own. */
ftt_inline char in_case(const struct conversion *conversion, char c)
{
	return c >= 'a' && conversion->letter < 'a' ? c - 'a' + 'A' : c;
}

#endif
