// SPDX-License-Identifier: MIT
/* The processor's log, and the small ftt_printf() that serves the plainest formats. */
#include "printf.h"

void ftt_log_put(char c, s32 times)
{
	struct ftt_log *log = (struct ftt_log *)FTT_L1_LOG(FTT_PROCESSOR);

	for (; times > 0; times--, log->length++)
		if (log->length < sizeof(log->text))
			log->text[log->length] = c;
}

static void put(char c)
{
	ftt_log_put(c, 1);
}

static void put_number(u32 value, u32 base, const char *prefix, char pad, s32 width)
{
	char digits[10];
	s32 count = 0;

	do {
		digits[count++] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	width -= count + !!*prefix + (*prefix == '0');
	ftt_log_put(' ', pad == ' ' ? width : 0);
	while (*prefix)
		put(*prefix++);
	ftt_log_put('0', pad == '0' ? width : 0);
	while (count)
		put(digits[--count]);
}

void ftt_printf_small(const char *format, ...)
{
	va_list args;

	if (!ftt_core->log)
		return;
	va_start(args, format);
	for (const char *at = format; *at; at++) {
		const char *text;
		s32 width = 0;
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
			ftt_log_put(' ', width - 1);
			put(va_arg(args, int));
			break;
		case 's':
			text = va_arg(args, const char *);
			for (value = 0; text[value];)
				value++;
			ftt_log_put(' ', width - value);
			while (*text)
				put(*text++);
			break;
		case 'd':
			value = va_arg(args, s32);
			put_number(value < 0 ? -(u32)value : (u32)value, 10, value < 0 ? "-" : "", pad,
				   width);
			break;
		case 'p':
		case 'u':
		case 'x':
			put_number(va_arg(args, u32), *at == 'u' ? 10 : 16, *at == 'p' ? "0x" : "",
				   pad, width);
			break;
		default:
			put(*at);
		}
	}
	va_end(args);
	log_flush();
}
