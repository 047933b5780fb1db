// SPDX-License-Identifier: MIT
/* A small printf into the processor's log. */
#include <stdarg.h>

#include <ftt/core.h>

static void put(char c)
{
	struct ftt_log *log = (struct ftt_log *)FTT_L1_LOG(FTT_PROCESSOR);

	if (log->length < sizeof(log->text))
		log->text[log->length] = c;
	log->length++;
}

static void put_number(u32 value, u32 base, bool negative, char pad, u32 width)
{
	char digits[10];
	u32 count = 0;

	do {
		digits[count++] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	if (negative && pad == '0')
		put('-');
	for (; width > count + negative; width--)
		put(pad);
	if (negative && pad != '0')
		put('-');
	while (count)
		put(digits[--count]);
}

void ftt_printf(const char *format, ...)
{
	va_list args;

	if (!ftt_core->log)
		return;
	va_start(args, format);
	for (const char *at = format; *at; at++) {
		u32 width = 0;
		s32 value;
		char pad;

		if (*at != '%') {
			put(*at);
			continue;
		}
		pad = *++at == '0' ? '0' : ' ';
		for (; *at >= '0' && *at <= '9'; at++)
			width = width * 10 + *at - '0';
		/* A long is as wide as an int. */
		at += *at == 'l';
		if (!*at)
			break;
		switch (*at) {
		case 'c':
			put(va_arg(args, int));
			break;
		case 's':
			for (const char *text = va_arg(args, const char *); *text; text++)
				put(*text);
			break;
		case 'd':
			value = va_arg(args, s32);
			put_number(value < 0 ? -(u32)value : (u32)value, 10, value < 0, pad, width);
			break;
		case 'u':
		case 'x':
			put_number(va_arg(args, u32), *at == 'x' ? 16 : 10, false, pad, width);
			break;
		default:
			put(*at);
		}
	}
	va_end(args);
	if (FTT_PROCESSOR == FTT_BRISC)
		((void (*)(void))FTT_VECTOR_FLUSH_LOG)();
}
