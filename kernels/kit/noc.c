// SPDX-License-Identifier: MIT
/* Transfers between cores. */
#include <ftt/noc.h>

#define FILL_SEED_BYTES	64

static void transfer(u32 control, u32 id, u32 coord, u32 remote, u32 local, u32 bytes)
{
	for (u32 at = 0; at < bytes; at += FTT_NIU_MAX_BYTES)
		ftt_noc_packet(control, id, coord, remote + at, local + at,
			       ftt_min(bytes - at, FTT_NIU_MAX_BYTES));
}

/* One copy of the wait, which is seldom needed, keeps the images that use it small. */
static __attribute__((__noinline__, __cold__)) void await_id(u32 id)
{
	ftt_noc_wait(id);
}

ftt_inline void finish_id(u32 id)
{
	if (!ftt_noc_done(id))
		await_id(id);
}

void ftt_noc_read(u32 coord, u32 from, u32 to, u32 bytes)
{
	transfer(FTT_NOC_READ, FTT_ID_READ, coord, from, to, bytes);
}

void ftt_noc_write(u32 coord, u32 to, u32 from, u32 bytes)
{
	ftt_flush_stores();
	transfer(FTT_NOC_WRITE, FTT_ID_WRITE, coord, to, from, bytes);
}

void ftt_noc_store(u32 coord, u64 to, u32 value)
{
	volatile u32 *source = &ftt_self->noc_word[(u32)to / 4 % 4];

	finish_id(FTT_ID_SIGNAL);
	*source = value;
	ftt_core->storing[FTT_NOC] = true;
	ftt_flush_stores();
	ftt_niu_issue(FTT_NOC, FTT_NOC_WRITE, FTT_ID_SIGNAL, coord, to, (u32)source, sizeof(value));
}

void ftt_l1_fill(u32 to, u32 value, u32 bytes)
{
	for (u32 at = 0; at < FILL_SEED_BYTES; at += sizeof(value))
		ftt_word(to + at) = value;
	for (u32 done = FILL_SEED_BYTES; done < bytes; done *= 2) {
		ftt_noc_write(ftt_core->coord, to + done, to, ftt_min(done, bytes - done));
		ftt_write_wait();
	}
}

void ftt_multicast_open(struct ftt_multicaster *mc, u32 column, u32 row, u32 width, u32 height)
{
	u32 first = ftt_core_at(column, row);
	u32 last = ftt_core_at(column + width - 1, row + height - 1);
	bool inside = ftt_core->column - column < width && ftt_core->row - row < height;

	/* NoC 1 flows the other way, so it starts at the other corner. */
	mc->corners = FTT_NOC ? first | last << FTT_NIU_START_SHIFT :
				last | first << FTT_NIU_START_SHIFT;
	mc->receivers = width * height - inside;
	mc->idle = ftt_niu_pending(FTT_NOC, FTT_ID_MULTICAST);
	mc->flying = false;
}

/* The vendor's dispatcher does this before each multicast. It does not wait for atomics either. */
static void finish_writes(struct ftt_multicaster *mc)
{
	ftt_multicast_wait(mc);
	finish_id(FTT_ID_WRITE);
	if (ftt_core->storing[FTT_NOC]) {
		await_id(FTT_ID_SIGNAL);
		ftt_core->storing[FTT_NOC] = false;
	}
}

void ftt_multicast(struct ftt_multicaster *mc, u32 to, u32 from, u32 bytes)
{
	if (!mc->receivers)
		return;
	finish_writes(mc);
	ftt_flush_stores();
	ftt_niu_issue(FTT_NOC, FTT_NOC_MULTICAST, FTT_ID_MULTICAST, mc->corners, to, from, bytes);
	/* The NIU counts up once for the packet and down once for each receiver. */
	mc->idle = (mc->idle + 1 - mc->receivers) & UINT8_MAX;
	mc->flying = true;
}

void ftt_multicast_wait(struct ftt_multicaster *mc)
{
	if (mc->flying)
		ftt_wait(ftt_multicast_done(mc), FTT_WAIT_NOC, FTT_ID_MULTICAST);
}
