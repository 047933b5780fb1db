/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls that the print kernel makes of ftt_printf(), and the test of the C library's printf(). */
#ifndef PRINT_H
#define PRINT_H

#define PRINT_SMALL(print) do {									\
	print("%d [%4d|%04d|%04x] %u %c%% %s\n", -__INT_MAX__ - 1, -5, -5, 255, ~0U, 'c', "text");	\
	print("%p %d %9p|%3c|%6s|%ld %lu\n", (void *)0x15000, 7, (void *)1, 'c', "text", -1L, 2UL);	\
} while (0)

#define PRINT_FULL(print) do {									\
	print("%p %i %o %#o %X %#x %#x|", (void *)0x15000, -7, 8, 8, 0xabc, 0xabc, 0);		\
	print("%-4d|%+d|% d|%.3d|%6.3d|%.0d|%*d|%*d|", 1, 2, 3, 4, -5, 0, 3, 6, -3, 7);		\
	print("%5s|%-5s|%.2s|%.*s|%3c|%%", "ab", "cd", "efg", -1, "hi", 'j');			\
	print("%hhd %hhu %hd %hx %ld %lu %zu %td\n", 0x180, 0x1ff, 0x18000, 0x12345, -1L, 2UL,	\
	      sizeof(int), (ptrdiff_t)-3);							\
	print("%f %d|", 1.5f, 7);								\
	print("%llu %d %lld %#llx %llo %jd %d|", ~0ULL, 1, -__LONG_LONG_MAX__ - 1, 1ULL << 40,	\
	      ~0ULL, (intmax_t)-1 * 65536 * 65536, 2);						\
	print("%f %f %5f|%-5F|%05f ", 0.0, -0.0, __builtin_inf(), __builtin_nan(""),		\
	      -__builtin_inf());								\
	print("%.0f %.0f %.0f %#.0f %.2f %.1f %08.2f %+.3f ", 0.5, 1.5, 2.5, 3.0, 9.999, 0.04,	\
	      -3.14159, 0.0005);								\
	print("%f %.60f %e %E %.0e %g %g %g %g %#g %G ", __FLT_MAX__, 1e-20f, __DBL_MAX__,		\
	      __DBL_DENORM_MIN__, 9.5, 0.0, 100000.0, 999999.5, 0.00001, 1.0, 1e-10);		\
	print("%a %a %.1a %12A|", 0.0, -0.1f, 1.97, 255.0);					\
} while (0)

#define PRINT_VALUE(print, real, integer, precision)						\
	print("%.*e %.*g %#12.*g %.*a %lld %llx %.*f\n", precision, real, precision, real,	\
	      precision, real, precision, real, integer, integer, precision,			\
	      (real) > -1e90 && (real) < 1e90 ? (real) : 0)

#endif
