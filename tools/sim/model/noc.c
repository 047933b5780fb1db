// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carries transfers over the two tori and through DRAM and PCIe, charging for each link.
 *
 * Packets with data queue at every link. Requests and acknowledgements, which
 * are one flit on channels of their own, pass them. Bytes are copied from the
 * source at the moment they land: the latest that a correct program must allow for.
 */
#include "tile.h"
#include "timing.h"

/* Memories are booked in fractions of a clock. */
#define TICKS_PER_CLOCK		1024ULL
#define DRAM_TICKS_PER_KIB	(TICKS_PER_CLOCK * KIB * AICLK_BUSY_MHZ * 100 / \
				 (DRAM_MB_PER_SECOND * DRAM_EFFICIENCY_PERCENT))
#define PCIE_TICKS_PER_KIB	(TICKS_PER_CLOCK * KIB / PCIE_BYTES_PER_CLOCK)
#define BYTES_PER_EFFORT	512

enum { LINK_X, LINK_Y, LINK_IN, LINK_OUT, LINKS };

struct packet {
	LIST_ENTRY(packet) link;
	struct event event;
	void (*step)(struct packet *packet);
	/* The packet that the NIU sent: itself, unless it is a branch of a multicast. */
	struct packet *root;
	u32 branches;
	struct request request;
	struct place at, to;
	u32 noc, flits;
	u64 issued;
};

static LIST_HEAD(, packet) packets;

static struct {
	u64 link[NOCS][GRID_WIDTH][GRID_HEIGHT][LINKS];
	u64 bank[DRAM_BANKS];
	u64 pcie[2];
} free_at;

static void discard(struct packet *p)
{
	LIST_REMOVE(p, link);
	free(p);
}

void noc_reset(void)
{
	while (!LIST_EMPTY(&packets))
		discard(LIST_FIRST(&packets));
	memset(&free_at, 0, sizeof(free_at));
}

/* A packet caught in a wedged NoC stays where it is until the reset. */
static void fire(struct event *event)
{
	struct packet *p = container_of(event, struct packet, event);

	if (!chip.wedged)
		p->step(p);
}

static void then(struct packet *p, void (*step)(struct packet *packet), u64 time)
{
	p->step = step;
	sched_at(&p->event, time);
}

static struct packet *spawn(const struct packet *like)
{
	struct packet *p = must_have(malloc(sizeof(*p)));

	*p = *like;
	p->event = (struct event){ .fire = fire };
	p->root = like->root ?: p;
	p->root->branches++;
	LIST_INSERT_HEAD(&packets, p, link);
	return p;
}

static void finish(struct packet *p)
{
	static const char *const kinds[] = { "read", "atomic", "write" };
	struct packet *root = p->root;
	const struct request *r = &root->request;

	if (p != root)
		discard(p);
	if (--root->branches)
		return;
	r->niu->in_flight--;
	trace_transfer(&r->origin, r->multicast ? "multicast" : kinds[r->kind], root->noc, r->size,
		       root->issued);
	discard(root);
}

static u32 hops(u32 noc, struct place from, struct place to)
{
	int way = noc ? -1 : 1;

	return (way * (to.x - from.x) + GRID_WIDTH) % GRID_WIDTH +
	       (way * (to.y - from.y) + GRID_HEIGHT) % GRID_HEIGHT;
}

static u32 one_flit_latency(u32 noc, struct place from, struct place to)
{
	return 2 * CLOCKS_NIU_LINK + CLOCKS_HOP * hops(noc, from, to);
}

/* Books a link at the packet's router, and returns when its first flit goes. */
static u64 book(struct packet *p, u32 link, u64 earliest)
{
	u64 *free = &free_at.link[p->noc][p->at.x][p->at.y][link];
	u64 start = later(earliest, *free);

	*free = start + p->flits;
	return start;
}

static void hop(struct packet *p, u32 link, void (*step)(struct packet *packet))
{
	u64 start = book(p, link, now);
	int way = p->noc ? -1 : 1;

	if (link == LINK_X)
		p->at.x = (p->at.x + way + GRID_WIDTH) % GRID_WIDTH;
	else
		p->at.y = (p->at.y + way + GRID_HEIGHT) % GRID_HEIGHT;
	then(p, step, start + CLOCKS_HOP);
}

static u64 book_memory(u64 *free, u32 bytes, u64 ticks_per_kib)
{
	*free = later(*free, now * TICKS_PER_CLOCK) +
		roundup(bytes, FLIT_BYTES) * ticks_per_kib / KIB;
	return howmany(*free, TICKS_PER_CLOCK);
}

/* When the remote memory has done its part of a request that reaches it now. */
static u64 serve(const struct packet *p)
{
	const struct request *r = &p->request;
	bool read = r->kind == TRANSFER_READ;
	struct stats *stats = &chip.stats;

	if (r->remote.kind == NODE_DRAM) {
		*(read ? &stats->dram_read_bytes[p->noc] : &stats->dram_write_bytes) += r->size;
		return book_memory(&free_at.bank[r->remote.bank], r->size, DRAM_TICKS_PER_KIB) +
		       CLOCKS_DRAM;
	}
	if (r->remote.kind == NODE_PCIE) {
		*(read ? &stats->host_read_bytes : &stats->host_write_bytes) += r->size;
		return book_memory(&free_at.pcie[read], r->size, PCIE_TICKS_PER_KIB) +
		       (read ? CLOCKS_PCIE_READ : CLOCKS_PCIE_WRITE);
	}
	/* The lanes of a longer packet finish late enough for a short one behind it to pass. */
	return now + CLOCKS_NIU_L1 + (!read && r->size > FLIT_BYTES ? CLOCKS_NIU_L1 : 0);
}

static void respond(struct packet *p)
{
	const struct request *r = &p->request;
	u8 *local = r->niu->tile->l1 + r->local_address;

	if (r->kind == TRANSFER_READ) {
		node_read(&r->origin, &r->remote, r->remote_address, local, r->size);
		effort += r->size / BYTES_PER_EFFORT;
	} else if (r->kind == TRANSFER_ATOMIC) {
		memcpy(local, &r->addend, sizeof(r->addend));
	}
	niu_respond(r);
	finish(p);
}

static void land(struct packet *p)
{
	struct request *r = &p->request;
	struct tile *sender = r->niu->tile;

	if (r->kind == TRANSFER_ATOMIC) {
		u32 *word = (u32 *)(r->remote.tile->l1 + r->remote_address);
		u32 old = *word;

		*word += r->addend;
		r->addend = old;
		tile_changed(r->remote.tile);
	} else {
		node_write(&r->origin, &r->remote, r->remote_address, sender->l1 + r->local_address,
			   r->size);
		effort += r->size / BYTES_PER_EFFORT;
	}
	if (r->acknowledged)
		then(p, respond, now + one_flit_latency(p->noc, r->remote.place, sender->place));
	else
		finish(p);
}

static void arrive(struct packet *p)
{
	if (p->request.kind == TRANSFER_READ)
		then(p, respond, now + CLOCKS_NIU_L1);
	else
		then(p, land, serve(p));
}

static void leave_router(struct packet *p)
{
	then(p, arrive, book(p, LINK_OUT, now) + CLOCKS_NIU_LINK + p->flits - 1);
}

static void spread_along_row(struct packet *p)
{
	struct tile *tile = tile_by_place[p->at.x][p->at.y];

	if (tile && (tile != p->request.niu->tile || p->request.include_self)) {
		struct packet *copy = spawn(p);

		copy->request.remote = (struct node){ .tile = tile, .place = p->at };
		leave_router(copy);
	}
	if (p->at.x == p->request.last.x)
		finish(p);
	else
		hop(p, LINK_X, spread_along_row);
}

static void spread_along_column(struct packet *p)
{
	spread_along_row(spawn(p));
	if (p->at.y == p->request.last.y)
		finish(p);
	else
		hop(p, LINK_Y, spread_along_column);
}

/* NoC 0 goes along the row first, NoC 1 along the column. */
static void travel(struct packet *p)
{
	bool more_x = p->at.x != p->to.x, more_y = p->at.y != p->to.y;

	if (more_x || more_y)
		hop(p, more_x && !(more_y && p->noc) ? LINK_X : LINK_Y, travel);
	else if (p->request.multicast)
		spread_along_column(p);
	else
		leave_router(p);
}

static u32 data_flits(const struct request *r)
{
	return 1 + howmany(r->local_address % FLIT_BYTES + r->size, FLIT_BYTES);
}

static void send_data_back(struct packet *p)
{
	p->to = p->at;
	p->at = p->request.remote.place;
	p->flits = data_flits(&p->request);
	then(p, travel, book(p, LINK_IN, now) + CLOCKS_NIU_LINK);
}

static void read_remote(struct packet *p)
{
	then(p, send_data_back, serve(p));
}

static void accept_command(struct packet *p)
{
	const struct request *r = &p->request;

	*r->busy = 0;
	tile_changed(r->niu->tile);
	if (r->kind == TRANSFER_WRITE)
		then(p, travel, now + CLOCKS_NIU_LINK);
	else
		then(p, r->kind == TRANSFER_READ ? read_remote : arrive,
		     now + one_flit_latency(p->noc, p->at, p->to));
}

void noc_send(const struct request *r)
{
	struct niu *niu = r->niu;
	struct packet *p = spawn(&(struct packet){
		.request = *r,
		.at = niu->tile->place,
		.to = r->remote.place,
		.noc = niu->noc,
		.flits = r->kind == TRANSFER_WRITE ? data_flits(r) : 1,
		.issued = now,
	});
	u64 start = later(now + CLOCKS_NIU_ACCEPT, free_at.link[p->noc][p->at.x][p->at.y][LINK_IN]);

	if (r->reserve_path)
		start += CLOCKS_RESERVE_PER_HOP *
			 (hops(p->noc, p->at, p->to) + hops(p->noc, p->to, r->last));
	niu->in_flight++;
	chip.stats.max_in_flight = MAX(chip.stats.max_in_flight, niu->in_flight);
	chip.stats.multicasts += r->multicast;
	then(p, accept_command, book(p, LINK_IN, start));
}
