/* SPDX-License-Identifier: GPL-2.0-only */
/* numpy's .npy files of numbers, read as floats. */
#ifndef FTT_NPY_H
#define FTT_NPY_H

#include "../../lib/reason.h"

#define NPY_MAX_DIMS		32
#define NPY_MAX_HEADER_BYTES	65536
/* As many as the largest host buffer holds in bf16. */
#define NPY_MAX_ELEMENTS	(1ULL << 32)

/* Room for any shape as text, and for any header that npy_format_header() writes. */
#define NPY_TEXT_BYTES		1024

struct npy_shape {
	u32 dims;
	u64 length[NPY_MAX_DIMS];
};

struct npy_header {
	struct npy_shape shape;
	u64 count;		/* of elements: 1 to NPY_MAX_ELEMENTS */
	char kind;		/* of element, as numpy has it: f, i, u or b */
	u32 element_bytes;	/* 1, 2, 4 or 8 */
	bool big_endian;
	bool fortran_order;
};

int npy_read_header(FILE *file, struct npy_header *header, struct ftt_reason *why);
int npy_read_data(FILE *file, const struct npy_header *header, float *values,
		  struct ftt_reason *why);
const char *npy_format_shape(char text[NPY_TEXT_BYTES], const struct npy_shape *shape);
size_t npy_format_header(char text[NPY_TEXT_BYTES], const struct npy_shape *shape);

#endif
