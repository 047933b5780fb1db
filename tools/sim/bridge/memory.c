// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the card can reach of the guest's memory. Behind an IOMMU the guest's
 * mappings arrive one by one, and an access outside them is an IOMMU fault.
 */

#include <err.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "bridge.h"

struct range {
	uint64_t first, last;
	uint8_t *bytes;
	bool writable;
};

static void *ranges;

/* Ranges in the tree are disjoint, so one that overlaps the key is a match. */
static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->first > b->last) - (a->last < b->first);
}

static struct range *find(uint64_t first, uint64_t last)
{
	struct range **node = tfind(&(struct range){ .first = first, .last = last }, &ranges,
				    compare);

	return node ? *node : NULL;
}

/* A guest's memory is one file, mapped once however many ranges lie in it. */
static uint8_t *guest_memory(int fd, uint64_t end)
{
	static struct stat mapped;
	static uint8_t *memory;
	struct stat file;

	if (fstat(fd, &file))
		err(1, "guest memory");
	if (!memory) {
		mapped = file;
		memory = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (memory == MAP_FAILED)
			err(1, "mapping guest memory");
	}
	if (file.st_ino != mapped.st_ino || end > (uint64_t)mapped.st_size)
		errx(1, "a mapping lies outside the guest's memory file");
	return memory;
}

void memory_unmap(uint64_t address, uint64_t size)
{
	struct range *range;

	while ((range = find(address, address + size - 1))) {
		tdelete(range, &ranges, compare);
		free(range);
	}
}

void memory_map(uint64_t address, uint64_t size, int fd, uint64_t offset, bool writable)
{
	struct range *range = malloc(sizeof(*range));

	if (!range)
		err(1, "mapping guest memory");
	memory_unmap(address, size);
	*range = (struct range){ address, address + size - 1,
				 guest_memory(fd, offset + size) + offset, writable };
	if (!tsearch(range, &ranges, compare))
		err(1, "mapping guest memory");
}

void *memory_at(uint64_t address, uint64_t size)
{
	struct range *range = find(address, address);

	if (!range || size > range->last - address + 1)
		errx(1, "the guest names memory at %#lx that it has not shared", address);
	return range->bytes + (address - range->first);
}

static void refuse(uint64_t address, bool write)
{
	card.iommu_faults++;
	if (!card.expect_iommu_faults)
		errx(1, "IOMMU fault: card %u may not %s bus address %#lx", card.index,
		     write ? "write" : "read", address);
}

/* An aligned word lands whole, as over PCIe: the guest polls completions meanwhile. */
static void store(uint8_t *to, const uint8_t *from, size_t size)
{
	uint64_t word;
	size_t i = 0;

	if (!((uintptr_t)to % sizeof(word))) {
		for (; i + sizeof(word) <= size; i += sizeof(word)) {
			memcpy(&word, from + i, sizeof(word));
			__atomic_store_n((uint64_t *)(to + i), word, __ATOMIC_RELEASE);
		}
	}
	memcpy(to + i, from + i, size - i);
}

/* Returns how many bytes moved. */
static uint32_t dma(uint64_t address, uint8_t *data, uint32_t size, bool write)
{
	uint32_t done = 0;

	while (done < size && pci_is_master()) {
		uint64_t at = address + done, part;
		struct range *range = find(at, at);

		if (!range || (write && !range->writable)) {
			refuse(at, write);
			break;
		}
		part = MIN(size - done, range->last - at + 1);
		if (write)
			store(range->bytes + (at - range->first), data + done, part);
		else
			memcpy(data + done, range->bytes + (at - range->first), part);
		done += part;
	}
	return done;
}

void memory_dma_read(uint64_t address, void *data, uint32_t size)
{
	uint32_t done = dma(address, data, size, false);

	memset((uint8_t *)data + done, ALL_ONES, size - done);
}

void memory_dma_write(uint64_t address, const void *data, uint32_t size)
{
	dma(address, (void *)data, size, true);
}
