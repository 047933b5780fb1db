// SPDX-License-Identifier: GPL-2.0-only
/*
 * What NIUs do with a transfer: send its request, serve it at the far end, and take the response.
 *
 * An NIU that cannot serve a request yet leaves it in the router, where it holds up those behind
 * it. Bytes are copied from the source at the moment they land: the latest that a correct program
 * must allow for.
 */
#include "tile.h"
#include "timing.h"
#include "transfer.h"

#define BYTES_PER_EFFORT 512

static LIST_HEAD(, transfer) transfers;

/* Each tile as the target of requests. */
static struct target {
	u32 reads[NOCS];	/* taken, and not yet answered in full */
	u64 port_free[NOCS];	/* in ticks */
	u64 atomic_free;
} targets[GRID_WIDTH][GRID_HEIGHT];

static struct target *target_of(const struct transfer *t)
{
	return &targets[t->request.remote.place.x][t->request.remote.place.y];
}

static void discard(struct transfer *t)
{
	LIST_REMOVE(t, link);
	free(t);
}

void noc_reset(void)
{
	while (!LIST_EMPTY(&transfers))
		discard(LIST_FIRST(&transfers));
	memset(targets, 0, sizeof(targets));
	router_reset();
	multicast_reset();
	gddr_reset();
	hostlink_reset();
}

/* A transfer caught in a wedged NoC stays where it is until the reset. */
static void fire(struct event *event)
{
	struct transfer *t = container_of(event, struct transfer, event);

	if (!chip.wedged)
		t->step(t);
}

void transfer_then(struct transfer *t, void (*step)(struct transfer *transfer), u64 time)
{
	t->step = step;
	sched_at(&t->event, time);
}

struct transfer *transfer_branch(const struct transfer *like)
{
	struct transfer *t = must_have(malloc(sizeof(*t)));

	*t = *like;
	t->event = (struct event){ .fire = fire };
	t->root = like->root ?: t;
	t->root->branches++;
	LIST_INSERT_HEAD(&transfers, t, link);
	return t;
}

void transfer_finish(struct transfer *t)
{
	static const char *const kinds[] = { "read", "atomic", "write" };
	struct transfer *root = t->root;
	const struct request *r = &root->request;

	if (t != root)
		discard(t);
	if (--root->branches)
		return;
	r->niu->in_flight--;
	r->niu->writes -= r->kind == TRANSFER_WRITE && r->acknowledged;
	trace_transfer(&r->origin, r->multicast ? "multicast" : kinds[r->kind], r->niu->noc, r->size,
		       root->issued);
	discard(root);
}

static u32 data_flits(const struct request *r)
{
	return 1 + howmany(r->local_address % FLIT_BYTES + r->size, FLIT_BYTES);
}

static void complete(struct transfer *t)
{
	const struct request *r = &t->request;
	u8 *local = r->niu->tile->l1 + r->local_address;

	if (r->kind == TRANSFER_READ) {
		node_read(&r->origin, &r->remote, r->remote_address, local, r->size);
		effort += r->size / BYTES_PER_EFFORT;
	} else if (r->kind == TRANSFER_ATOMIC) {
		memcpy(local, &r->addend, sizeof(r->addend));
	}
	niu_respond(r);
	transfer_finish(t);
}

static void respond(struct transfer *t, u32 flits, struct period ready)
{
	t->packet.to = t->request.niu->tile->place;
	t->packet.channel = CHANNEL_RESPONSE;
	t->packet.any_buddy = true;
	t->packet.flits = flits;
	router_send(&t->packet, t->request.remote.place, ready.first, ready.last);
}

static void land(struct transfer *t)
{
	struct request *r = &t->request;

	if (r->kind == TRANSFER_ATOMIC) {
		u32 *word = (u32 *)(r->remote.tile->l1 + r->remote_address);
		u32 old = *word;

		*word += r->addend;
		r->addend = old;
		tile_changed(r->remote.tile);
	} else {
		node_write(&r->origin, &r->remote, r->remote_address,
			   r->niu->tile->l1 + r->local_address, r->size);
		effort += r->size / BYTES_PER_EFFORT;
	}
	if (r->acknowledged)
		respond(t, 1, (struct period){ now, now });
	else
		transfer_finish(t);
}

/* The lanes of a longer packet finish late enough for a short one behind it to pass. */
void transfer_land_in_l1(struct transfer *t, u64 last_flit)
{
	transfer_then(t, land, last_flit + CLOCKS_NIU_L1 +
		      (t->request.size > FLIT_BYTES ? CLOCKS_NIU_LANES : 0));
}

static u64 take_read(struct transfer *t)
{
	const struct request *r = &t->request;
	struct period ready = { now + CLOCKS_NIU_L1, now + CLOCKS_NIU_L1 };
	u32 noc = t->packet.noc, *reads = &target_of(t)->reads[noc];

	if (*reads == (r->remote.tile ? L1_READS : FAR_READS))
		return REFUSED;
	++*reads;
	if (r->remote.kind == NODE_DRAM) {
		chip.stats.dram_read_bytes[noc] += r->size;
		ready = gddr_read(r->remote.bank, r->remote_address, r->size);
	} else if (r->remote.kind == NODE_PCIE) {
		chip.stats.host_read_bytes += r->size;
		ready = hostlink_read(r->size);
	}
	respond(t, data_flits(r), ready);
	return now;
}

static void end_read(struct event *event)
{
	struct transfer *t = container_of(event, struct transfer, answered);

	target_of(t)->reads[t->packet.noc]--;
	router_offer_again(t->packet.noc, t->request.remote.place);
}

static u64 take_atomic(struct transfer *t)
{
	u64 *free = &target_of(t)->atomic_free, start = later(now, *free);

	*free = start + CLOCKS_ATOMIC;
	transfer_then(t, land, *free);
	return start;
}

/* The write is acknowledged once it is in the controller's buffer. */
static u64 take_dram_write(struct transfer *t, const struct burst *burst)
{
	const struct request *r = &t->request;
	u64 *port = &target_of(t)->port_free[t->packet.noc], start;
	u32 flits = burst->flits - burst->first;

	start = gddr_write(r->remote.bank, r->remote_address + t->flits_arrived * FLIT_BYTES,
			   flits * FLIT_BYTES);
	start = later(start, *port / TICKS_PER_CLOCK);
	*port = later(*port, start * TICKS_PER_CLOCK) +
		flits * FLIT_BYTES * TICKS_PER_CLOCK / DRAM_PORT_BYTES_PER_CLOCK;
	t->flits_arrived += flits;
	if (burst->last) {
		chip.stats.dram_write_bytes += r->size;
		transfer_then(t, land, *port / TICKS_PER_CLOCK + CLOCKS_DRAM_WRITE);
	}
	return start;
}

/* The tile holds one write, so the next stays in the router until that one is acknowledged. */
static u64 take_pcie_write(struct transfer *t, const struct burst *burst)
{
	if (burst->first) {
		chip.stats.host_write_bytes += t->request.size;
		t->host = hostlink_write(t->request.size);
	}
	if (burst->last)
		transfer_then(t, land, later(t->host.last, now + burst->flits));
	return later(now, t->host.first);
}

/* Returns when the NIU begins to take the burst, or REFUSED until router_offer_again(). */
u64 noc_burst_arrived(const struct burst *burst)
{
	struct transfer *t = container_of(burst->packet, struct transfer, packet);
	const struct request *r = &t->request;
	u64 last_flit = now + burst->flits - 1;

	if (t->packet.channel == CHANNEL_RESPONSE) {
		if (burst->last)
			transfer_then(t, complete, last_flit + CLOCKS_NIU_L1);
		return now;
	}
	if (r->kind == TRANSFER_READ)
		return take_read(t);
	if (r->kind == TRANSFER_ATOMIC)
		return take_atomic(t);
	if (r->remote.kind == NODE_DRAM)
		return take_dram_write(t, burst);
	if (r->remote.kind == NODE_PCIE)
		return take_pcie_write(t, burst);
	if (burst->last)
		transfer_land_in_l1(t, last_flit);
	return now;
}

/* Frees the command's slot. */
void transfer_accept(struct transfer *t)
{
	*t->request.busy = 0;
	tile_changed(t->request.niu->tile);
}

/* The burst begins to leave its NIU at @time, which is before it can arrive anywhere. */
void noc_burst_left(const struct burst *burst, u64 time)
{
	struct transfer *t = container_of(burst->packet, struct transfer, packet);

	if (t->packet.channel != CHANNEL_RESPONSE) {
		if (burst->first)
			transfer_accept(t);
	} else if (t->request.kind == TRANSFER_READ && burst->last) {
		t->answered.fire = end_read;
		sched_at(&t->answered, time + burst->flits);
	}
}

void noc_send(const struct request *r)
{
	struct niu *niu = r->niu;
	struct transfer *t = transfer_branch(&(struct transfer){
		.request = *r,
		.packet = {
			.to = r->remote.place,
			.noc = niu->noc,
			.channel = r->channel,
			.any_buddy = r->any_buddy,
			.flits = r->kind == TRANSFER_WRITE ? data_flits(r) : 1,
		},
		.at = niu->tile->place,
		.issued = now,
	});

	chip.stats.crowded_multicasts += r->multicast && niu->writes;
	niu->writes += r->kind == TRANSFER_WRITE && r->acknowledged;
	niu->in_flight++;
	chip.stats.max_in_flight = MAX(chip.stats.max_in_flight, niu->in_flight);
	if (r->multicast)
		multicast_send(t);
	else
		router_send(&t->packet, t->at, now + CLOCKS_NIU_ACCEPT, now + CLOCKS_NIU_ACCEPT);
}
