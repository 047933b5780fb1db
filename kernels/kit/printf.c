// SPDX-License-Identifier: MIT
/* The full ftt_printf(): the format, text and integers. */
#include "printf.h"

/* Of 64 bits, in octal. */
#define MOST_DIGITS	22

/* Starts a field with its padding and a prefix. Returns how many spaces follow its @length bytes. */
s32 ftt_log_open(const struct conversion *conversion, const char *prefix, s32 length)
{
	u32 padding = conversion->flags & (LEFT | ZEROS);
	s32 spare = conversion->width - length;

	for (const char *at = prefix; *at; at++)
		spare--;
	ftt_log_put(' ', padding ? 0 : spare);
	while (*prefix)
		ftt_log_put(*prefix++, 1);
	ftt_log_put('0', padding == ZEROS ? spare : 0);
	return padding & LEFT ? spare : 0;
}

/* Divides by halves of a word, since the processors have no 64-bit division. */
static u32 divide(u16 halves[4], u32 base)
{
	u32 rest = 0;

	for (u32 i = 0; i < 4; i++) {
		rest = rest << 16 | halves[i];
		halves[i] = rest / base;
		rest %= base;
	}
	return rest;
}

void ftt_log_integer(struct conversion *conversion, u64 value)
{
	u32 letter = conversion->letter | ' ', base = 10;
	const char *prefix = "";
	s32 count = 0, zeros, spaces;
	char digits[MOST_DIGITS];

	if (letter == 'd' || letter == 'i') {
		prefix = sign_of(conversion, (s64)value < 0);
		value = (s64)value < 0 ? -value : value;
	} else if (letter != 'u') {
		base = letter == 'o' ? 8 : 16;
		if (letter == 'p' || (letter == 'x' && conversion->flags & ALTERNATE && value))
			prefix = conversion->letter == 'X' ? "0X" : "0x";
	}
	for (u16 halves[] = { value >> 48, value >> 32, value >> 16, value };
	     halves[0] | halves[1] | halves[2] | halves[3];)
		digits[count++] = in_case(conversion, "0123456789abcdef"[divide(halves, base)]);
	if (conversion->flags & PRECISE)
		conversion->flags &= ~ZEROS;
	zeros = (conversion->flags & PRECISE ? conversion->precision : 1) - count;
	if (zeros <= 0)
		zeros = base == 8 && conversion->flags & ALTERNATE;
	spaces = ftt_log_open(conversion, prefix, zeros + count);
	ftt_log_put('0', zeros);
	while (count)
		ftt_log_put(digits[--count], 1);
	ftt_log_put(' ', spaces);
}

/* The character's place in @set plus one, or zero. */
static u32 find(const char *set, char c)
{
	for (u32 i = 0; set[i]; i++)
		if (set[i] == c)
			return i + 1;
	return 0;
}

static void put_text(const struct conversion *conversion, const char *text, s32 length)
{
	s32 spaces = ftt_log_open(conversion, "", length);

	while (length--)
		ftt_log_put(*text++, 1);
	ftt_log_put(' ', spaces);
}

static u64 take_integer(const struct conversion *conversion, va_list *args)
{
	u32 unused = conversion->longs < 0 ? 8 - 8 * conversion->longs : 0, word;

	if (conversion->longs > 1)
		return va_arg(*args, u64);
	word = va_arg(*args, u32) << unused;
	return find("di", conversion->letter) ? (s64)((s32)word >> unused) : word >> unused;
}

/* Returns false if it does not know the conversion. */
static bool convert(struct conversion *conversion, va_list *args)
{
	if (find("diuoxXp", conversion->letter)) {
		ftt_log_integer(conversion, take_integer(conversion, args));
	} else if (find("aefg", conversion->letter | ' ')) {
		/* A double is passed as an integer is, for lack of floating-point registers. */
		ftt_log_double(conversion, va_arg(*args, u64));
	} else if (conversion->letter == 'c' && !conversion->longs) {
		put_text(conversion, &(char){ va_arg(*args, int) }, 1);
	} else if (conversion->letter == 's' && !conversion->longs) {
		const char *text = va_arg(*args, const char *);
		s32 length = 0;

		while (!(conversion->flags & PRECISE && length == conversion->precision) && text[length])
			length++;
		put_text(conversion, text, length);
	} else {
		return false;
	}
	return true;
}

static s32 read_number(const char **at, va_list *args)
{
	s32 number = 0;

	if (**at == '*') {
		++*at;
		return va_arg(*args, int);
	}
	while (**at >= '0' && **at <= '9')
		number = number * 10 + *(*at)++ - '0';
	return number;
}

/* Reads what follows a percent sign, and returns where its letter is. */
static const char *parse(struct conversion *conversion, const char *at, va_list *args)
{
	u32 found;

	for (conversion->flags = 0; (found = find(FLAG_CHARACTERS, *at)); at++)
		conversion->flags |= 1 << (found - 1);
	conversion->width = read_number(&at, args);
	if (conversion->width < 0) {
		conversion->width = -conversion->width;
		conversion->flags |= LEFT;
	}
	if (*at == '.') {
		at++;
		conversion->precision = read_number(&at, args);
		conversion->flags |= conversion->precision >= 0 ? PRECISE : 0;
	}
	for (conversion->longs = 0; (found = find("hzlj", *at == 't' ? 'z' : *at)); at++)
		conversion->longs += found - 2;
	conversion->letter = *at;
	return at;
}

/* After an unknown conversion nothing says where the other values are, so the rest is copied. */
void ftt_printf_full(const char *format, ...)
{
	bool converting = true;
	va_list args;

	if (!ftt_core->log)
		return;
	va_start(args, format);
	for (const char *at = format; *at; at++) {
		if (converting && *at == '%' && *++at != '%') {
			struct conversion conversion;
			const char *letter = parse(&conversion, at, &args);

			converting = convert(&conversion, &args);
			at = converting ? letter : at - 1;
			if (converting)
				continue;
		}
		ftt_log_put(*at, 1);
	}
	va_end(args);
	log_flush();
}

/* For a call through a pointer. */
void ftt_printf(const char *format, ...) __attribute__((__alias__("ftt_printf_full")));
