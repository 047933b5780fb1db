/* SPDX-License-Identifier: MIT */
/* Printing. A slab is small, so the compiler reads each format and links no more than it needs. */
#ifndef FTT_LOG_H
#define FTT_LOG_H

__attribute__((__format__(printf, 1, 2))) void ftt_printf_small(const char *format, ...);
__attribute__((__format__(printf, 1, 2))) void ftt_printf_full(const char *format, ...);
__attribute__((__error__("ftt_printf() has no %n, long doubles or wide characters")))
void ftt_printf_refused(void);

/**
 * ftt_printf() - Add to this processor's log, which ``ftt run`` prints.
 * @format: As for printf(), but %n, a long double or a wide character fails the build.
 * @...: The values. Floats are printed exactly, and doubles to 100 digits.
 *
 * The log holds 1020 bytes a launch. It leaves the core when the launch ends or is
 * stopped, and each time that BRISC prints.
 *
 * Constant formats with only %c, %s, %d, %u, %x and %p, each with an optional zero and width,
 * cost 0.9 KiB of the slab. Any other brings in 3.8 KiB.
 */
__attribute__((__format__(printf, 1, 2))) void ftt_printf(const char *format, ...);

#if defined(__OPTIMIZE__) && !defined(FTT_PRINTF_OUT_OF_LINE)
#define ftt_folded	extern inline __attribute__((__gnu_inline__, __always_inline__))

enum { FTT_NEEDS_FULL = 1, FTT_NEEDS_TOO_MUCH = 2 };

/* Steps over the next conversion, if there is one. A loop over this would not be folded. */
ftt_folded const char *ftt_format_step(int *needs, const char *at)
{
	const char *plain, *letter;

	at += __builtin_strcspn(at, "%");
	at += *at != 0;
	plain = at + __builtin_strspn(at, "0123456789");
	letter = at + __builtin_strspn(at, "0123456789-+ #.*hlzjt");
	if (letter != plain + (*plain == 'l') || !__builtin_strchr("csduxp%", *letter))
		*needs |= FTT_NEEDS_FULL;
	if (*letter == 'n' || *letter == 'L' ||
	    ((*letter == 'c' || *letter == 's') && letter[-1] == 'l'))
		*needs |= FTT_NEEDS_TOO_MUCH;
	return letter + (*letter != 0);
}

#define FTT_4_TIMES(statement) do { statement; statement; statement; statement; } while (0)

ftt_folded void ftt_printf(const char *format, ...)
{
	const char *at = format;
	int needs = 0;

	if (__builtin_constant_p(__builtin_strlen(format))) {
		FTT_4_TIMES(FTT_4_TIMES(at = ftt_format_step(&needs, ftt_format_step(&needs, at))));
		needs |= __builtin_strchr(at, '%') ? FTT_NEEDS_FULL : 0;
	} else {
		needs = FTT_NEEDS_FULL;
	}
	if (__builtin_constant_p(needs) && needs & FTT_NEEDS_TOO_MUCH)
		ftt_printf_refused();
	else if (__builtin_constant_p(needs) && !needs)
		ftt_printf_small(format, __builtin_va_arg_pack());
	else
		ftt_printf_full(format, __builtin_va_arg_pack());
}
#endif

#endif
