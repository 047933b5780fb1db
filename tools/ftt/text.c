// SPDX-License-Identifier: GPL-2.0-only
/* Messages, and making text from files, processes and the card safe to show. */
#include "ftt.h"

#define UTF8_TAIL_BITS	6
#define UTF8_TAIL_MARK	2
#define LAST_CODE_POINT	0x10ffff

/* Controls, what reorders or breaks a line, and surrogates. */
static const struct {
	u32 first, last;
} unsafe[] = {
	{ 0x00, 0x1f }, { 0x7f, 0x9f }, { 0x2028, 0x202e }, { 0x2066, 0x2069 }, { 0xd800, 0xdfff },
};

/* The length of the UTF-8 character at @text, or zero if it is malformed or unsafe. */
static size_t safe_length(const u8 *text, size_t left)
{
	static const u32 least[] = { [2] = BIT(7), [3] = BIT(11), [4] = BIT(16) };
	size_t ones = __builtin_clz(~((u32)text[0] << 24)), length = ones ?: 1;
	u32 code = text[0] & (UINT8_MAX >> ones);

	if (ones == 1 || length >= ARRAY_SIZE(least) || length > left)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if (text[i] >> UTF8_TAIL_BITS != UTF8_TAIL_MARK)
			return 0;
		code = code << UTF8_TAIL_BITS | (text[i] & (BIT(UTF8_TAIL_BITS) - 1));
	}
	for (size_t i = 0; i < ARRAY_SIZE(unsafe); i++)
		if (code >= unsafe[i].first && code <= unsafe[i].last)
			return 0;
	return code >= least[length] && code <= LAST_CODE_POINT ? length : 0;
}

/* Exits if an allocation failed. */
void *need(void *allocated)
{
	if (!allocated) {
		fputs("ftt: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocated;
}

/* An allocated copy that is valid UTF-8 and cannot steer a terminal; the rest becomes \xNN. */
char *printable(const char *text, size_t length)
{
	char *copy = need(calloc(length + 1, strlen("\\xNN"))), *end = copy;

	for (size_t i = 0; i < length;) {
		size_t safe = safe_length((const u8 *)text + i, length - i);

		if (safe)
			end = mempcpy(end, text + i, safe);
		else
			end += sprintf(end, "\\x%02x", (u8)text[i]);
		i += safe ?: 1;
	}
	return copy;
}

char *format_list(const char *fmt, va_list args)
{
	char *text;

	return need(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

/* Like asprintf(), but it cannot fail. */
char *format(const char *fmt, ...)
{
	return FORMAT_REST(fmt);
}

/* Prints one line to standard error. The values may be anything that a user can name. */
void say(const char *fmt, ...)
{
	char *text = FORMAT_REST(fmt), *safe = printable(text, strlen(text));

	fflush(stdout);
	fprintf(stderr, "ftt: %s\n", safe);
	free(safe);
	free(text);
}
