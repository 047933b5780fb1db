// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the crash-dump decoder, whose output must be safe to show on a terminal. */
#include <ctype.h>
#include <locale.h>

#include "../ftt/dump.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct ftt_reason why = {};
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);
	bool failed = refused(dump_print(out, data, size, NULL, &why), &why);

	fclose(out);
	assert(failed == !length);
	for (size_t i = 0; i < length; i++)
		assert(text[i] == '\n' || !iscntrl((u8)text[i]));
	if (MB_CUR_MAX == 1)
		assert(setlocale(LC_CTYPE, "C.UTF-8"));
	assert(mbstowcs(NULL, text, 0) != (size_t)-1);
	free(text);
	return 0;
}
