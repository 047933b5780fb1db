// SPDX-License-Identifier: GPL-2.0-only
/* Reads every way that numpy saves real numbers, from a file or a pipe, and writes float32 headers. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "npy.h"

#define MAGIC		"\x93NUMPY"
#define MAGIC_BYTES	(sizeof(MAGIC) - 1)
#define ZIP_MAGIC	"PK"
#define TYPES		"float16, float32, float64, integers or booleans"
#define LAST_VERSION	3
#define HEADER_ALIGN	64
#define CHUNK_BYTES	65536

#define HALF_FRACTION_BITS	10
#define HALF_EXPONENT_MAX	31
#define HALF_BIAS		15
#define HALF_SIGN		BIT(15)

enum { SEEN_DESCR = 1, SEEN_ORDER = 2, SEEN_SHAPE = 4, SEEN_ALL = 7 };

/* The header is a Python dict literal. Each of these advances *@at past what it accepts. */
static bool take(const char **at, const char *token)
{
	while (isspace((u8)**at))
		++*at;
	if (strncmp(*at, token, strlen(token)))
		return false;
	*at += strlen(token);
	return true;
}

static bool take_string(const char **at, char *text, size_t size)
{
	const char *end;

	if (!take(at, "'") && !take(at, "\""))
		return false;
	end = strchr(*at, (*at)[-1]);
	if (!end)
		return false;
	snprintf(text, size, "%.*s", (int)(end - *at), *at);
	*at = end + 1;
	return true;
}

static int malformed(struct ftt_reason *why, const char *expected)
{
	return ftt_refuse(why, -EINVAL, "the .npy header is malformed: expected %s", expected);
}

static int take_descr(const char **at, struct npy_header *header, struct ftt_reason *why)
{
	char descr[32];

	if (take(at, "["))
		return ftt_refuse(why, -EINVAL, "the element type is structured, expected " TYPES);
	if (!take_string(at, descr, sizeof(descr)))
		return malformed(why, "a string for 'descr'");
	if (strlen(descr) != 3 || !strchr("<>=|", descr[0]) || !strchr("fiub", descr[1]) ||
	    !strchr(descr[1] == 'f' ? "248" : descr[1] == 'b' ? "1" : "1248", descr[2]))
		return ftt_refuse(why, -EINVAL, "the element type is '%s', expected " TYPES, descr);
	header->kind = descr[1];
	header->big_endian = descr[0] == '>';
	header->element_bytes = descr[2] - '0';
	return 0;
}

static int take_shape(const char **at, struct npy_shape *shape, struct ftt_reason *why)
{
	if (!take(at, "("))
		return malformed(why, "a tuple for 'shape'");
	for (shape->dims = 0; !take(at, ")");) {
		char *end;

		if (!isdigit((u8)**at))
			return malformed(why, "a length in 'shape'");
		if (shape->dims == NPY_MAX_DIMS)
			return ftt_refuse(why, -E2BIG, "the array has over %u dimensions",
					  NPY_MAX_DIMS);
		shape->length[shape->dims++] = strtoull(*at, &end, 10);
		*at = end;
		take(at, "L");	/* as Python 2 wrote a long */
		if (!take(at, ",") && **at != ')')
			return malformed(why, "a comma in 'shape'");
	}
	return 0;
}

static int take_order(const char **at, struct npy_header *header, struct ftt_reason *why)
{
	header->fortran_order = take(at, "True");
	if (!header->fortran_order && !take(at, "False"))
		return malformed(why, "True or False for 'fortran_order'");
	return 0;
}

static int parse_dict(const char *at, struct npy_header *header, struct ftt_reason *why)
{
	int seen = 0, err;

	if (!take(&at, "{"))
		return malformed(why, "a dictionary");
	while (!take(&at, "}")) {
		char key[32];

		if (!take_string(&at, key, sizeof(key)) || !take(&at, ":"))
			return malformed(why, "a key");
		if (!strcmp(key, "descr")) {
			seen |= SEEN_DESCR;
			err = take_descr(&at, header, why);
		} else if (!strcmp(key, "fortran_order")) {
			seen |= SEEN_ORDER;
			err = take_order(&at, header, why);
		} else if (!strcmp(key, "shape")) {
			seen |= SEEN_SHAPE;
			err = take_shape(&at, &header->shape, why);
		} else {
			err = malformed(why, "no keys but 'descr', 'fortran_order' and 'shape'");
		}
		if (err)
			return err;
		if (!take(&at, ",") && *at != '}')
			return malformed(why, "a comma");
	}
	return seen == SEEN_ALL ? 0 : malformed(why, "'descr', 'fortran_order' and 'shape'");
}

static int count_elements(struct npy_header *header, struct ftt_reason *why)
{
	char text[NPY_TEXT_BYTES];

	header->count = 1;
	for (u32 i = 0; i < header->shape.dims; i++) {
		u64 length = header->shape.length[i];

		if (!length)
			return ftt_refuse(why, -EINVAL, "the array is empty: its shape is %s",
					  npy_format_shape(text, &header->shape));
		if (length > NPY_MAX_ELEMENTS / header->count)
			return ftt_refuse(why, -E2BIG, "too large: over %llu elements in shape %s",
					  NPY_MAX_ELEMENTS, npy_format_shape(text, &header->shape));
		header->count *= length;
	}
	return 0;
}

static int read_header_part(FILE *file, void *part, size_t bytes, struct ftt_reason *why)
{
	if (fread(part, 1, bytes, file) == bytes)
		return 0;
	if (ferror(file))
		return ftt_refuse(why, -EIO, "%m");
	return ftt_refuse(why, -EINVAL, "truncated: the file ends inside its .npy header");
}

static int check_length(const struct npy_header *header, u64 found, struct ftt_reason *why)
{
	if (found >= header->count * header->element_bytes)
		return 0;
	return ftt_refuse(why, -EINVAL, "truncated: %llu bytes of data, expected %llu",
			  found, header->count * header->element_bytes);
}

/* Leaves @file at the data. A regular file that is too short is refused already here. */
int npy_read_header(FILE *file, struct npy_header *header, struct ftt_reason *why)
{
	u8 magic[MAGIC_BYTES] = {}, version[2], length[4] = {};
	size_t got = fread(magic, 1, sizeof(magic), file);
	char text[NPY_MAX_HEADER_BYTES + 1];
	struct stat status;
	u32 bytes;
	int err;

	if (!memcmp(magic, ZIP_MAGIC, strlen(ZIP_MAGIC)))
		return ftt_refuse(why, -EINVAL,
				  "a zip or .npz archive, expected one array from numpy.save()");
	if (memcmp(magic, MAGIC, got))
		return ftt_refuse(why, -EINVAL, "not a .npy file: numpy's magic string is missing");
	err = read_header_part(file, version, sizeof(version), why);
	if (err)
		return err;
	if (!version[0] || version[0] > LAST_VERSION || version[1])
		return ftt_refuse(why, -EINVAL, ".npy version %u.%u, expected 1.0 to %u.0",
				  version[0], version[1], LAST_VERSION);

	err = read_header_part(file, length, version[0] == 1 ? sizeof(u16) : sizeof(u32), why);
	if (err)
		return err;
	bytes = get_unaligned_le32(length);
	if (bytes > NPY_MAX_HEADER_BYTES)
		return ftt_refuse(why, -E2BIG, "the .npy header has %u bytes; the limit is %u",
				  bytes, NPY_MAX_HEADER_BYTES);
	text[bytes] = '\0';
	err = read_header_part(file, text, bytes, why) ?: parse_dict(text, header, why) ?:
	      count_elements(header, why);
	if (err || fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
		return err;
	return check_length(header, status.st_size - ftello(file), why);
}

static float from_half(u16 bits)
{
	u32 exponent = bits >> HALF_FRACTION_BITS & HALF_EXPONENT_MAX;
	u32 fraction = bits & (BIT(HALF_FRACTION_BITS) - 1);
	float magnitude;

	if (exponent == HALF_EXPONENT_MAX)
		magnitude = fraction ? NAN : INFINITY;
	else if (exponent)
		magnitude = (float)(fraction + BIT(HALF_FRACTION_BITS)) * BIT(exponent - 1);
	else
		magnitude = fraction;
	magnitude /= BIT(HALF_BIAS - 1 + HALF_FRACTION_BITS);
	return bits & HALF_SIGN ? -magnitude : magnitude;
}

static float to_float(const u8 *element, const struct npy_header *header)
{
	u32 unused = 64 - 8 * header->element_bytes;
	union {
		u64 bits;
		float single;
		double wide;
	} as = {};

	memcpy(&as, element, header->element_bytes);
	if (header->big_endian)
		as.bits = __builtin_bswap64(as.bits) >> unused;
	if (header->kind == 'i')
		return (s64)(as.bits << unused) >> unused;
	if (header->kind != 'f')
		return as.bits;
	if (header->element_bytes == sizeof(u16))
		return from_half(as.bits);
	return header->element_bytes == sizeof(float) ? as.single : as.wide;
}

/* Follows a file's elements to their places in C order. */
struct walk {
	u64 place;
	u64 index[NPY_MAX_DIMS];
	u64 stride[NPY_MAX_DIMS];
};

/* In Fortran order the first index runs fastest. */
static void step_fortran(struct walk *walk, const struct npy_shape *shape)
{
	for (u32 i = 0; i < shape->dims; i++) {
		walk->place += walk->stride[i];
		if (++walk->index[i] < shape->length[i])
			return;
		walk->place -= walk->index[i] * walk->stride[i];
		walk->index[i] = 0;
	}
}

/* Fills @values, which has room for the header's count, in C order. */
int npy_read_data(FILE *file, const struct npy_header *header, float *values,
		  struct ftt_reason *why)
{
	u64 total = header->count * header->element_bytes, done = 0, stride = header->count;
	struct walk walk = {};
	u8 chunk[CHUNK_BYTES];

	for (u32 i = 0; i < header->shape.dims; i++) {
		stride /= header->shape.length[i];
		walk.stride[i] = stride;
	}
	while (done < total && !feof(file)) {
		size_t got = fread(chunk, 1, min(total - done, sizeof(chunk)), file);

		if (ferror(file))
			return ftt_refuse(why, -EIO, "%m");
		for (size_t i = 0; i + header->element_bytes <= got; i += header->element_bytes) {
			values[walk.place] = to_float(chunk + i, header);
			if (header->fortran_order)
				step_fortran(&walk, &header->shape);
			else
				walk.place++;
		}
		done += got;
	}
	return check_length(header, done, why);
}

/* As Python prints a tuple. */
const char *npy_format_shape(char text[NPY_TEXT_BYTES], const struct npy_shape *shape)
{
	char *end = stpcpy(text, "(");

	for (u32 i = 0; i < shape->dims; i++)
		end += sprintf(end, "%s%llu", i ? ", " : "", shape->length[i]);
	stpcpy(end, shape->dims == 1 ? ",)" : ")");
	return text;
}

/* Everything before the data of a float32 array in C order. Returns its length. */
size_t npy_format_header(char text[NPY_TEXT_BYTES], const struct npy_shape *shape)
{
	const size_t prefix = MAGIC_BYTES + 4;
	char tuple[NPY_TEXT_BYTES];
	size_t used, total;

	used = prefix + snprintf(text + prefix, NPY_TEXT_BYTES - prefix,
				 "{'descr': '<f4', 'fortran_order': False, 'shape': %s, }",
				 npy_format_shape(tuple, shape));
	total = ALIGN(used + 1, HEADER_ALIGN);
	memset(text + used, ' ', total - used);
	text[total - 1] = '\n';
	memcpy(mempcpy(text, MAGIC, MAGIC_BYTES),
	       (u8[]){ 1, 0, total - prefix, (total - prefix) >> 8 }, prefix - MAGIC_BYTES);
	return total;
}
