// SPDX-License-Identifier: MIT
/*
 * Adds up 32-bit words on every core of a group; for BRISC.
 *
 * Arguments: the words, their count, and a buffer for the total; both buffers start at a
 * multiple of 64. It needs one semaphore and, as scratch memory, two circular buffers: one
 * page of a multiple of 64 bytes, and a page of 16 bytes for each core.
 */
#include <ftt/buffer.h>
#include <ftt/cb.h>
#include <ftt/sync.h>

enum { CB_BLOCK, CB_PARTS };
enum { PARTS_ARRIVED };

/* The cores take blocks in turn. */
static u32 sum_blocks(const struct ftt_buffer *words, u64 bytes)
{
	struct ftt_cb block = ftt_cb_open(CB_BLOCK);
	u32 size = block.page_bytes, sum = 0;

	for (u64 at = ftt_core_index() * size; at < bytes; at += ftt_group->cores * size) {
		u32 length = bytes - at < size ? bytes - at : size;

		ftt_read(words, at, block.base, length);
		ftt_read_wait();
		for (u32 i = 0; i < length; i += sizeof(u32))
			sum += ftt_word(block.base + i);
	}
	return sum;
}

u32 entry(const u32 *args)
{
	struct ftt_cb parts = ftt_cb_open(CB_PARTS);
	u32 first = ftt_core_coord(0), total = 0;
	u32 part = sum_blocks(ftt_arg_buffer(args[0]), (u64)args[1] * sizeof(u32));

	/* The semaphore could overtake the word, so it is raised once that has landed. */
	ftt_noc_store(first, parts.base + ftt_core_index() * parts.page_bytes, part);
	ftt_noc_wait(FTT_ID_SIGNAL);
	ftt_semaphore_add(first, PARTS_ARRIVED, 1);
	if (ftt_core_index())
		return 0;

	ftt_semaphore_wait(PARTS_ARRIVED, ftt_group->cores);
	for (u32 core = 0; core < ftt_group->cores; core++)
		total += ftt_word(parts.base + core * parts.page_bytes);
	ftt_word(parts.base) = total;
	ftt_write(ftt_arg_buffer(args[2]), 0, parts.base, sizeof(total));
	return 0;
}
