// SPDX-License-Identifier: GPL-2.0-only
/* Builds and prints JSON, whose strings are always valid UTF-8. */
#include <json.h>

#include "ftt.h"

/* The parser of a subcommand whose one option is --json, and whose input is a bool. */
error_t parse_json(int key, char *arg, struct argp_state *state)
{
	if (key != KEY_JSON)
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

/* Takes over @text. */
void add_text(json_object *object, const char *key, char *text)
{
	char *safe = printable(text, strlen(text));

	json_object_object_add(object, key, need(json_object_new_string(safe)));
	free(safe);
	free(text);
}

void add_number(json_object *object, const char *key, u64 value)
{
	json_object_object_add(object, key, need(json_object_new_uint64(value)));
}

/* To six digits, which is more than any measurement has. */
void add_real(json_object *object, const char *key, double value)
{
	char *text = format("%.6g", value);

	json_object_object_add(object, key, need(json_object_new_double_s(value, text)));
	free(text);
}

/* Takes over @object, which fills one line unless it is @pretty. */
void print_json(json_object *object, bool pretty)
{
	int style = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (pretty)
		style |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	puts(need((void *)json_object_to_json_string_ext(object, style)));
	json_object_put(object);
}
