// SPDX-License-Identifier: GPL-2.0-only
/* llama2.c's tokenizer files: text to tokens by merging the best pairs, and back. */
#include <ctype.h>

#include "llama.h"

/* The file is a word, which is not needed, and then for each token this and its text. */
struct record {
	float score;
	uint32_t length;
};

#define BYTE_PREFIX	"<0x"
#define BYTE_LENGTH	strlen("<0xNN>")

/* A token of a text, and what it would become together with the next. */
struct symbol {
	uint32_t token;
	const struct piece *merged;
};

/* The byte that a piece stands for, or -1. */
static int raw_byte(const struct piece *piece)
{
	const char *digits = piece->text + strlen(BYTE_PREFIX);

	if (piece->length != BYTE_LENGTH || memcmp(piece->text, BYTE_PREFIX, strlen(BYTE_PREFIX)) ||
	    !isxdigit((uint8_t)digits[0]) || !isxdigit((uint8_t)digits[1]) || digits[2] != '>')
		return -1;
	return strtol(digits, NULL, 16);
}

static int compare(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->text, b->text, a->length);
}

void tokenizer_open(struct tokenizer *t, const char *path, uint32_t vocabulary)
{
	uint64_t size, at = sizeof(uint32_t);
	const char *data = map_file(path, &size);
	uint64_t found = 0;

	*t = (struct tokenizer){ .path = path, .count = vocabulary, .longest = 1 };
	t->by_token = allocate(vocabulary, sizeof(struct piece));
	t->by_text = allocate(vocabulary, sizeof(struct piece));
	for (; at != size; found++) {
		struct record record = {};

		if (at + sizeof(record) <= size)
			memcpy(&record, data + at, sizeof(record));
		at += sizeof(record);
		if (at + record.length > size)
			fail("%s is truncated or not a llama2.c tokenizer: it ends within token %llu",
			     path, (unsigned long long)found);
		if (found < vocabulary)
			t->by_token[found] = (struct piece){ data + at, record.length, found,
							     record.score };
		at += record.length;
	}
	if (found != vocabulary)
		fail("%s does not match the model: it has %llu tokens, and the model %u",
		     path, (unsigned long long)found, vocabulary);

	for (uint32_t token = 0; token < vocabulary; token++) {
		const struct piece *piece = &t->by_token[token];

		t->by_text[token] = *piece;
		if (piece->length > t->longest)
			t->longest = piece->length;
		if (raw_byte(piece) >= 0)
			t->byte_token[raw_byte(piece)] = token;
	}
	qsort(t->by_text, vocabulary, sizeof(struct piece), compare);
}

static const struct piece *find(const struct tokenizer *t, const char *text, size_t length)
{
	const struct piece key = { .text = text, .length = length };

	return bsearch(&key, t->by_text, t->count, sizeof(key), compare);
}

static const struct piece *join(const struct tokenizer *t, const struct symbol *pair, char *scratch)
{
	const struct piece *a = &t->by_token[pair[0].token], *b = &t->by_token[pair[1].token];

	memcpy(mempcpy(scratch, a->text, a->length), b->text, b->length);
	return find(t, scratch, a->length + b->length);
}

static bool continues_character(uint8_t byte)
{
	return byte >> 6 == 2;
}

/* A token for each UTF-8 character, or else for each of its bytes. Returns how many. */
static size_t spell(const struct tokenizer *t, const char *text, struct symbol *symbols)
{
	size_t count = 0;

	for (size_t length; *text; text += length) {
		const struct piece *piece;

		for (length = 1; continues_character(text[length]);)
			length++;
		piece = find(t, text, length);
		if (piece)
			symbols[count++].token = piece->token;
		for (size_t i = 0; !piece && i < length; i++) {
			symbols[count].token = t->byte_token[(uint8_t)text[i]];
			if (!symbols[count++].token)
				fail("%s has no token for the prompt's '%.*s'", t->path, (int)length,
				     text);
		}
	}
	return count;
}

static size_t merge(const struct tokenizer *t, struct symbol *symbols, size_t count)
{
	char *scratch = allocate(2, t->longest);

	for (size_t i = 0; i + 1 < count; i++)
		symbols[i].merged = join(t, &symbols[i], scratch);
	for (;; count--) {
		struct symbol *best = NULL, *last = symbols + count - 1;

		for (struct symbol *s = symbols; s < last; s++)
			if (s->merged && (!best || s->merged->score > best->merged->score))
				best = s;
		if (!best)
			break;
		best[1].token = best->merged->token;
		memmove(best, best + 1, (last - best) * sizeof(*best));
		if (best > symbols)
			best[-1].merged = join(t, best - 1, scratch);
		if (best + 1 < last)
			best->merged = join(t, best, scratch);
	}
	free(scratch);
	return count;
}

/* Returns TOKEN_BEGIN and then the text's tokens; at most @context in all. */
uint32_t *tokenize(const struct tokenizer *t, const char *text, uint32_t context, uint32_t *count)
{
	size_t bytes = strlen(text), length = 0;
	struct symbol *symbols;
	uint32_t *tokens;

	if (bytes / t->longest >= context)
		fail("the prompt of %zu bytes is beyond the model's context of %u tokens",
		     bytes, context);
	symbols = allocate(bytes + 1, sizeof(*symbols));
	/* Models are trained on texts with a space in front. */
	if (bytes) {
		length = spell(t, " ", symbols);
		length = merge(t, symbols, length + spell(t, text, symbols + length));
	}
	*count = length + 1;
	if (*count > context)
		fail("the prompt of %u tokens is beyond the model's context of %u", *count, context);
	tokens = allocate(*count, sizeof(*tokens));
	tokens[0] = TOKEN_BEGIN;
	for (size_t i = 0; i < length; i++)
		tokens[i + 1] = symbols[i].token;
	free(symbols);
	return tokens;
}

/* Writes at most t->longest bytes, and returns how many. */
size_t token_text(const struct tokenizer *t, uint32_t previous, uint32_t token, char *text)
{
	const struct piece *piece = &t->by_token[token];
	bool skip = previous == TOKEN_BEGIN && piece->length && *piece->text == ' ';
	int byte = token == TOKEN_BEGIN || token == TOKEN_END ? '\n' : raw_byte(piece);

	if (byte >= 0) {
		*text = byte;
		return 1;
	}
	memcpy(text, piece->text + skip, piece->length - skip);
	return piece->length - skip;
}
