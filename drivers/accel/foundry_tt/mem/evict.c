// SPDX-License-Identifier: GPL-2.0-only
/*
 * Has one core copy every allocated block of DRAM to host memory, and back. Processes are frozen
 * meanwhile, so nothing is allocated or written in between.
 */
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "exec/encode.h"
#include "exec/partition.h"
#include "mem/evict.h"
#include "mem/memory.h"
#include "mem/pages.h"

#define PIECE_BYTES	SZ_16M
#define PIECE_RUNS	256

/**
 * struct evict_piece - Some runs of one bank's blocks, end to end in host memory.
 * @link: In &ftt_memory.evicted.
 * @charge: Counts it toward the limit of host memory.
 * @data: The bytes.
 * @pages: The same, mapped for the card.
 * @place: How cores find them.
 * @bank: The bank.
 * @nr_runs: How many runs there are.
 * @runs: Where each lies in the bank.
 * @runs.address: Its start.
 * @runs.bytes: Its length.
 */
struct evict_piece {
	struct list_head link;
	struct ftt_charge charge;
	void *data;
	struct ftt_pages pages;
	struct ftt_buffer place;
	u32 bank;
	u32 nr_runs;
	struct {
		u64 address;
		u64 bytes;
	} runs[PIECE_RUNS];
};

static void evict_free_piece(struct evict_piece *piece)
{
	list_del(&piece->link);
	ftt_pages_unmap(&piece->pages);
	kvfree(piece->pages.pages);
	vfree(piece->data);
	ftt_charge_release(&piece->charge);
	kvfree(piece);
}

static void evict_discard(struct ftt_device *fdev)
{
	struct evict_piece *piece, *next;

	list_for_each_entry_safe(piece, next, &fdev->memory->evicted, link)
		evict_free_piece(piece);
}

static int evict_alloc_pages(struct ftt_device *fdev, struct evict_piece *piece,
			     struct ftt_reason *why)
{
	struct ftt_pages *pages = &piece->pages;
	u64 bytes = PAGE_ALIGN(piece->place.bytes);

	if (ftt_charge_add(&piece->charge, FTT_REGION_HOST, bytes, why))
		return -ENOMEM;
	pages->count = bytes >> PAGE_SHIFT;
	pages->pages = kvmalloc_array(pages->count, sizeof(*pages->pages), GFP_KERNEL);
	piece->data = __vmalloc(bytes, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!pages->pages || !piece->data)
		return -ENOMEM;
	for (unsigned long i = 0; i < pages->count; i++)
		pages->pages[i] = vmalloc_to_page(piece->data + i * PAGE_SIZE);
	return ftt_pages_map(pages, &fdev->hw, &piece->place, why);
}

/* Makes room on the host for all that a bank holds. */
static int evict_plan_bank(struct ftt_device *fdev, u32 bank, struct ftt_reason *why)
{
	struct ftt_heap *heap = &fdev->memory->banks[bank];
	u64 address = 0, bytes;
	int err = 0;

	while (!err && ftt_heap_next_used(heap, &address, PIECE_BYTES)) {
		struct evict_piece *piece = kvzalloc(sizeof(*piece), GFP_KERNEL);

		if (!piece)
			return -ENOMEM;
		list_add_tail(&piece->link, &fdev->memory->evicted);
		piece->bank = bank;
		while (piece->nr_runs < PIECE_RUNS &&
		       (bytes = ftt_heap_next_used(heap, &address, PIECE_BYTES - piece->place.bytes))) {
			piece->runs[piece->nr_runs].address = address;
			piece->runs[piece->nr_runs++].bytes = bytes;
			piece->place.bytes += bytes;
			address += bytes;
		}
		err = evict_alloc_pages(fdev, piece, why);
	}
	return err;
}

static int evict_copy_piece(struct ftt_partition *part, const struct evict_piece *piece,
			    bool to_host, struct ftt_reason *why)
{
	struct ftt_buffer host = piece->place, card = { .kind = FTT_BUFFER_BANK, .where = piece->bank };
	struct ftt_commands commands;
	int err = 0;

	ftt_commands_init(&commands, &part->chunks, &part->shape, NULL);
	for (u32 i = 0; !err && i < piece->nr_runs; i++) {
		card.address = piece->runs[i].address;
		card.bytes = piece->runs[i].bytes;
		host.bytes = card.bytes;
		err = ftt_commands_add_move(&commands, &part->fdev->ops, to_host ? &host : &card,
					    to_host ? &card : &host, why);
		host.offset += card.bytes;
	}
	if (!err && ftt_queue_run_errand(&part->queue, &commands))
		err = ftt_refuse(why, -EIO, "the card failed to copy its memory");
	ftt_commands_release(&commands);
	return err;
}

static int evict_copy(struct ftt_device *fdev, bool to_host, struct ftt_reason *why)
{
	static const struct ftt_request one_core = {
		.shapes = { { .width = 1, .height = 1 } }, .nr_shapes = 1,
	};
	struct ftt_partition *part;
	struct evict_piece *piece;
	int err = 0;

	if (list_empty(&fdev->memory->evicted))
		return 0;
	part = ftt_partition_create(fdev, &one_core, FTT_CB_ARENA_BYTES, NULL, NULL, why);
	if (IS_ERR(part))
		return PTR_ERR(part);
	list_for_each_entry(piece, &fdev->memory->evicted, link)
		err = err ?: evict_copy_piece(part, piece, to_host, why);
	ftt_partition_cancel(part);
	ftt_partition_put(part);
	return err;
}

/**
 * ftt_evict_save() - Copy what the banks hold to host memory, within the limit of that.
 * @fdev: The card.
 * @why: The reason for a failure, after which nothing has changed.
 *
 * Return: Zero or a negative errno.
 */
int ftt_evict_save(struct ftt_device *fdev, struct ftt_reason *why)
{
	int err = 0;

	fdev->memory->evicted_epoch = READ_ONCE(fdev->epoch);
	ftt_refuse(why, -ENOMEM, "the host cannot spare the memory");
	for (u32 bank = 0; !err && bank < fdev->hw.grid.banks.count; bank++)
		err = evict_plan_bank(fdev, bank, why);
	err = err ?: evict_copy(fdev, true, why);
	if (err)
		evict_discard(fdev);
	return err;
}

/**
 * ftt_evict_restore() - Copy it back, unless a chip reset has made it void, and free the copy.
 * @fdev: The card.
 * @why: The reason for a failure, after which the banks' contents are undefined.
 *
 * Return: Zero or a negative errno.
 */
int ftt_evict_restore(struct ftt_device *fdev, struct ftt_reason *why)
{
	int err = 0;

	ftt_refuse(why, -ENOMEM, "the host is out of memory");
	if (fdev->memory->evicted_epoch == READ_ONCE(fdev->epoch))
		err = evict_copy(fdev, false, why);
	evict_discard(fdev);
	return err;
}
