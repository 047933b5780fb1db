// SPDX-License-Identifier: GPL-2.0-only
/* A chip library that misbehaves on command, for testing the bridge. */

#include <err.h>
#include <string.h>

#include "../sim/chip.h"

#define NO_MEMORY_HERE (1ull << 40)

static void (*dma_write)(uint64_t address, const void *data, uint32_t size);

void libttsim_set_pci_dma_mem_callbacks(void (*rd)(uint64_t address, void *data, uint32_t size),
					void (*wr)(uint64_t address, const void *data,
						   uint32_t size))
{
	dma_write = wr;
}

int ftt_model_command(const char *line, char *reply, size_t size)
{
	if (!strcmp(line, "refuse"))
		errx(1, "the wild chip refuses");
	if (!strcmp(line, "stray"))
		dma_write(NO_MEMORY_HERE, line, 1);
	return 0;
}
