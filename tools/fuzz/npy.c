// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the .npy reader. */
#include "../ftt/npy.h"
#include "fuzz.h"

/* Larger arrays are only slower. */
#define MAX_ELEMENTS 4096

static void check_header_reads_back(const struct npy_header *header)
{
	char text[NPY_TEXT_BYTES];
	FILE *file = fmemopen(text, npy_format_header(text, &header->shape), "r");
	struct npy_header again;
	struct ftt_reason why;

	assert(!npy_read_header(file, &again, &why));
	assert(again.count == header->count && again.shape.dims == header->shape.dims);
	fclose(file);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct ftt_reason why = {};
	struct npy_header header;

	if (!refused(npy_read_header(file, &header, &why), &why)) {
		assert(header.count && header.count <= NPY_MAX_ELEMENTS);
		check_header_reads_back(&header);
		if (header.count <= MAX_ELEMENTS) {
			float *values = malloc(header.count * sizeof(*values));

			if (!refused(npy_read_data(file, &header, values, &why), &why))
				assert(header.count * header.element_bytes < size);
			free(values);
		}
	}
	fclose(file);
	return 0;
}
