// SPDX-License-Identifier: GPL-2.0-only
/* How a test reaches its verdict, and its seeded random numbers. */
#include <stdarg.h>
#include <time.h>

#include "selftest.h"

static char current_case[256];
static unsigned short random_state[3];

#define FORMAT(text, format) do {						\
	va_list args;								\
										\
	va_start(args, format);							\
	vsnprintf(text, sizeof(text), format, args);				\
	va_end(args);								\
} while (0)

void fail_at(const char *file, int line, const char *format, ...)
{
	char text[1024];

	FORMAT(text, format);
	note("%s:%d: %s", file, line, text);
	if (*current_case)
		note("in %s", current_case);
	_exit(EXIT_FAILURE);
}

void skip(const char *why)
{
	note("%s", why);
	_exit(SKIP_STATUS);
}

void note(const char *format, ...)
{
	char text[1200];

	FORMAT(text, format);
	printf("# %s\n", text);
}

void context(const char *format, ...)
{
	FORMAT(current_case, format);
}

long long check_ok(const char *file, int line, const char *text, long long result)
{
	if (result < 0)
		fail_at(file, line, "%s: %s: %s", text, strerrorname_np(-result), tt_error());
	return result;
}

void check_refused(const char *file, int line, const char *text, int result, int error,
		   const char *word)
{
	if (result >= 0)
		fail_at(file, line, "%s succeeded; wanted %s", text, strerrorname_np(error));
	if (result != -error || !strstr(tt_error(), word))
		fail_at(file, line, "%s gave %s \"%s\"; wanted %s \"%s\"", text,
			strerrorname_np(-result), tt_error(), strerrorname_np(error), word);
}

void check_same(const char *file, int line, const void *got, const void *wanted, size_t bytes)
{
	const u8 *a = got, *b = wanted;
	size_t at = 0;

	if (!memcmp(a, b, bytes))
		return;
	while (at < bytes - 1 && a[at] == b[at])
		at++;
	fail_at(file, line, "byte %zu of %zu is %#x; wanted %#x", at, bytes, a[at], b[at]);
}

void check_filled(const char *file, int line, const void *got, u8 byte, size_t bytes)
{
	const u8 *a = got;

	if (!bytes || (*a == byte && !memcmp(a, a + 1, bytes - 1)))
		return;
	for (size_t at = 0; at < bytes; at++)
		if (a[at] != byte)
			fail_at(file, line, "byte %zu of %zu is %#x; wanted %#x", at, bytes, a[at],
				byte);
}

void seed_random(const char *name)
{
	u64 seed = strtoull(getenv("FTT_SEED") ?: "1", NULL, 0);

	while (*name)
		seed = seed * 31 + *name++;
	memcpy(random_state, &seed, sizeof(random_state));
}

u64 random_u64(void)
{
	u64 high = (u32)jrand48(random_state);

	return high << 32 | (u32)jrand48(random_state);
}

u64 random_in(u64 low, u64 high)
{
	return low + (random_u64() >> 8) % (high - low + 1);
}

void random_bytes(void *to, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += sizeof(u64)) {
		u64 word = random_u64();

		memcpy(to + at, &word, bytes - at < sizeof(word) ? bytes - at : sizeof(word));
	}
}

unsigned int rounds(unsigned int usually, unsigned int in_the_long_form)
{
	return have(NEEDS_LONG) ? in_the_long_form : usually;
}

s64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}
