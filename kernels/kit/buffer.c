// SPDX-License-Identifier: MIT
/* Cuts a transfer into packets that each lie in one stripe or one host page. */
#include <ftt/buffer.h>

/* Longer DRAM reads are reported to stall amid acknowledged writes. */
#define DRAM_READ_BYTES	2048

#define LINE_BYTES	(FTT_PAGE_CACHE_BYTES / FTT_PAGE_CACHE_LINES)
#define LINE_ENTRIES	(LINE_BYTES / sizeof(u64))
#define TAG_SHIFT	19

/* A link that has failed gives all ones. Then only a stop or a reset ends this. */
static __attribute__((__noinline__)) u64 cached_entry(u32 line, u32 entry)
{
	u64 address = ((volatile u64 *)line)[entry % LINE_ENTRIES];

	while (__builtin_expect((u32)address == UINT32_MAX, 0))
		ftt_wait(false, FTT_WAIT_NOC, FTT_ID_TABLE);
	return address;
}

static __attribute__((__cold__)) u64 fetch_entry(u64 table, u32 entry, u32 line)
{
	ftt_noc_packet(FTT_NOC_READ, FTT_ID_TABLE, FTT_NOC_PCIE,
		       table + entry / LINE_ENTRIES * LINE_BYTES, line, LINE_BYTES);
	ftt_noc_wait(FTT_ID_TABLE);
	return cached_entry(line, entry);
}

/* The firmware clears the tags at each launch, since tables are freed and reused. */
static __attribute__((__noinline__)) u64 host_page(const struct ftt_buffer *buffer, u32 page)
{
	u32 slot = (u32)buffer / sizeof(*buffer) % FTT_PAGE_CACHE_LINES;
	u32 line = FTT_L1_PAGE_CACHE + FTT_NOC * FTT_PAGE_CACHE_BYTES + slot * LINE_BYTES;
	u32 tag = (u32)buffer << TAG_SHIFT | page / LINE_ENTRIES;
	u64 table = buffer->address;

	if (ftt_self->page_tag[slot] == tag)
		return cached_entry(line, page);
	if (buffer->where > 1)
		table = fetch_entry(table, page / FTT_TABLE_ENTRIES, line);
	ftt_self->page_tag[slot] = tag;
	return fetch_entry(table, page % FTT_TABLE_ENTRIES, line);
}

static void transfer(const struct ftt_buffer *buffer, u64 offset, u32 local, u32 bytes, u32 id,
		     u32 control)
{
	const u32 kind = buffer->kind, where = buffer->where;

	for (offset += buffer->offset; bytes;) {
		u32 coord = where, length = FTT_NIU_MAX_BYTES;
		u64 remote = buffer->address + offset;

		if (kind == FTT_BUFFER_INTERLEAVED) {
			u32 stripe = offset / FTT_STRIPE_BYTES, within = offset % FTT_STRIPE_BYTES;
			u32 row = (u64)stripe * ftt_group->bank_reciprocal >> 32;
			u32 banks = ftt_group->banks;
			u32 bank = ftt_stripe_bank(row, stripe - row * banks, banks, FTT_STRIPE_SPREAD);

			coord = ftt_group->bank_coord[FTT_NOC][bank];
			remote = buffer->bank_address[bank] + row * FTT_STRIPE_BYTES + within;
			length = FTT_STRIPE_BYTES - within;
		} else if (kind == FTT_BUFFER_BANK) {
			coord = ftt_group->bank_coord[FTT_NOC][where];
			if (control == FTT_NOC_READ)
				length = DRAM_READ_BYTES;
		} else if (kind == FTT_BUFFER_OWN_L1) {
			coord = ftt_core->coord;
		} else if (kind == FTT_BUFFER_HOST) {
			u32 within = offset % FTT_PAGE_BYTES;

			coord = FTT_NOC_PCIE;
			if (where) {
				remote = host_page(buffer, offset / FTT_PAGE_BYTES) + within;
				length = FTT_PAGE_BYTES - within;
			}
		}
		length = ftt_min(length, bytes);
		ftt_noc_packet(control, id, coord, remote, local, length);
		offset += length;
		local += length;
		bytes -= length;
	}
}

void ftt_read_id(const struct ftt_buffer *buffer, u64 offset, u32 to, u32 bytes, u32 id)
{
	transfer(buffer, offset, to, bytes, id, FTT_NOC_READ);
}

void ftt_write_id(const struct ftt_buffer *buffer, u64 offset, u32 from, u32 bytes, u32 id)
{
	transfer(buffer, offset, from, bytes, id, FTT_NOC_WRITE);
}
