// SPDX-License-Identifier: MIT
/* The inner loop of every stream of tiles. It must fit NCRISC's 512 bytes of cached code. */
#include <ftt/tiles.h>

#define FACES		4
#define CHANNELS	4	/* for requests */
#define UNIT		64
#define STRIPE_UNITS	(FTT_STRIPE_BYTES / UNIT)

/* Every op waits for this, so all the loads overlap. */
ftt_inline void open_banks(struct ftt_tiles *tiles, const struct ftt_buffer *buffer)
{
	u32 address[FTT_MAX_BANKS], coord[FTT_MAX_BANKS];

#pragma GCC unroll 8
	for (u32 i = 0; i < FTT_MAX_BANKS; i++) {
		address[i] = buffer->bank_address[i];
		coord[i] = ftt_group->bank_coord[FTT_NOC][i];
	}
	asm volatile("" ::: "memory");
#pragma GCC unroll 8
	for (u32 i = 0; i < FTT_MAX_BANKS; i++) {
		tiles->bank[i].address = address[i];
		tiles->bank[i].coord = coord[i];
	}
}

void ftt_tiles_open(struct ftt_tiles *tiles, const struct ftt_buffer *buffer, u32 tile_bytes,
		    u32 rows)
{
	u32 coord = buffer->where;

	tiles->buffer = buffer;
	tiles->tile_bytes = tile_bytes;
	tiles->page_bytes = tile_bytes;
	tiles->thin_bytes = rows * tile_bytes / (FACES * FTT_FACE_DIM);
	tiles->spans = false;
	tiles->noc = FTT_NOC;
	if (buffer->kind == FTT_BUFFER_INTERLEAVED) {
		tiles->start = buffer->offset / UNIT;
		tiles->banks = ftt_group->banks;
		tiles->reciprocal = ftt_group->bank_reciprocal;
		tiles->row_bytes = FTT_STRIPE_BYTES;
		tiles->spread = FTT_STRIPE_SPREAD;
		open_banks(tiles, buffer);
		return;
	}
	if (buffer->kind == FTT_BUFFER_BANK)
		coord = ftt_group->bank_coord[FTT_NOC][buffer->where];
	else if (buffer->kind == FTT_BUFFER_OWN_L1)
		coord = ftt_core->coord;
	/* Contiguous memory is two banks whose stripes alternate. */
	tiles->start = 0;
	tiles->banks = buffer->kind == FTT_BUFFER_HOST ? 0 : 2;
	tiles->reciprocal = 1U << 31;
	tiles->row_bytes = 2 * FTT_STRIPE_BYTES;
	tiles->spread = 0;
	for (u32 i = 0; i < 2; i++) {
		tiles->bank[i].address = buffer->address + buffer->offset + i * FTT_STRIPE_BYTES;
		tiles->bank[i].coord = coord;
	}
}

static __attribute__((__noinline__)) void move_host(const struct ftt_tiles *tiles, u32 control,
						    const u32 *numbers, u32 count, u32 l1, u32 id)
{
	void (*start)(const struct ftt_buffer *buffer, u64 offset, u32 l1, u32 bytes, u32 id) =
		control == FTT_NOC_READ ? ftt_read_id : ftt_write_id;

	for (u32 i = 0; i < count; i++, l1 += tiles->page_bytes) {
		u64 offset = (u64)numbers[i] * tiles->tile_bytes;

		start(tiles->buffer, offset, l1, tiles->thin_bytes ?: tiles->tile_bytes, id);
		if (tiles->thin_bytes)
			start(tiles->buffer, offset + tiles->tile_bytes / FACES,
			      l1 + tiles->tile_bytes / FACES, tiles->thin_bytes, id);
	}
}

/* A slot whose other registers are set for the whole call. */
struct slot {
	volatile struct ftt_niu_command *niu;
	volatile struct ftt_niu_address *here, *there;
	u32 own;
};

ftt_inline void await_slot(struct slot slot)
{
	while (__builtin_expect(slot.niu->busy, 0))
		;
}

struct place {
	u32 address, coord;
};

ftt_inline void issue(struct slot slot, struct place remote, u32 local, u32 bytes)
{
	slot.there->low = remote.address;
	slot.there->coord = remote.coord;
	slot.here->low = local;
	slot.here->coord = slot.own;
	slot.niu->bytes = bytes;
	slot.niu->busy = 1;
}

ftt_inline struct place find_stripe(const struct ftt_tiles *tiles, u32 stripe, u32 within,
				    u32 *bank)
{
	u32 row = (u64)stripe * tiles->reciprocal >> 32;

	*bank = ftt_stripe_bank(row, stripe - row * tiles->banks, tiles->banks, tiles->spread);
	return (struct place){
		tiles->bank[*bank].address + row * tiles->row_bytes + within,
		tiles->bank[*bank].coord
	};
}

/* The slot's state is loaded first, and has arrived by the time that the address is known. */
ftt_inline struct place move(const struct ftt_tiles *tiles, struct slot slot, u32 stripe,
			     u32 within, u32 local, u32 bytes)
{
	u32 busy = slot.niu->busy, bank;
	struct place remote = find_stripe(tiles, stripe, within, &bank);

	asm volatile("" : "+r"(busy) : "r"(remote.address));
	if (__builtin_expect(busy, 0))
		await_slot(slot);
	issue(slot, remote, local, bytes);
	return remote;
}

/* The upper rows of tiles that each begin a stripe, so that both faces lie in one bank. */
static __attribute__((__noinline__)) void move_thin(const struct ftt_tiles *restrict tiles,
						    struct slot slot, const u32 *numbers,
						    u32 count, u32 l1)
{
	const u32 *end = numbers + count, first = tiles->start / STRIPE_UNITS;
	const u32 face = tiles->tile_bytes / FACES, stripes = tiles->tile_bytes / FTT_STRIPE_BYTES;
	const bool spans = tiles->spans && slot.here == &slot.niu->ret;
	const u32 bytes = tiles->thin_bytes + (spans ? face : 0);

	do {
		struct place remote = move(tiles, slot, first + *numbers * stripes, 0, l1, bytes);

		if (!spans) {
			remote.address += face;
			await_slot(slot);
			issue(slot, remote, l1 + face, bytes);
		}
		l1 += tiles->page_bytes;
	} while (++numbers != end);
}

/* Tiles that may straddle stripes. */
static __attribute__((__noinline__)) void move_pieces(const struct ftt_tiles *restrict tiles,
						      struct slot slot, const u32 *numbers,
						      u32 count, u32 l1)
{
	for (const u32 *end = numbers + count; numbers != end; numbers++, l1 += tiles->page_bytes) {
		u32 unit = tiles->start + *numbers * (tiles->tile_bytes / UNIT), local = l1;
		u32 left = tiles->thin_bytes ?: tiles->tile_bytes, second_face = tiles->thin_bytes;

		for (;;) {
			u32 within = unit % STRIPE_UNITS * UNIT;
			u32 bytes = ftt_min(FTT_STRIPE_BYTES - within, left);

			move(tiles, slot, unit / STRIPE_UNITS, within, local, bytes);
			left -= bytes;
			if (!(left | second_face))
				break;
			if (!left) {
				bytes = l1 + tiles->tile_bytes / FACES - local;
				left = second_face;
				second_face = 0;
			}
			unit += bytes / UNIT;
			local += bytes;
		}
	}
}

ftt_inline struct slot open_slot(u32 noc, u32 control, u32 id)
{
	volatile struct ftt_niu_command *niu = ftt_niu(noc);

	ftt_niu_wait(noc);
	niu->target.high = 0;
	niu->ret.high = 0;
	niu->tag = id << FTT_NIU_ID_SHIFT;
	niu->control = control;
	return (struct slot){
		niu,
		control & FTT_NIU_WRITE ? &niu->target : &niu->ret,
		control & FTT_NIU_WRITE ? &niu->ret : &niu->target,
		ftt_core->coord,
	};
}

/*
 * Requests that a bank has no room for wait in the NoC, and hold up all behind them in their
 * channel. So each of the four banks of a column has a channel of its own.
 */
void ftt_tiles_read_run(const struct ftt_tiles *restrict tiles, u32 first, u32 count, u32 l1,
			u32 id)
{
	u32 unit = tiles->start + first * (tiles->tile_bytes / UNIT);
	u32 left = count * tiles->tile_bytes;
	u32 stripe = unit / STRIPE_UNITS, within = unit % STRIPE_UNITS * UNIT;
	struct slot slot;

	if (!tiles->banks) {
		ftt_read_id(tiles->buffer, (u64)first * tiles->tile_bytes, l1, left, id);
		return;
	}
	slot = open_slot(tiles->noc, FTT_NOC_READ, id);
	for (u32 bytes; left; stripe++, within = 0, l1 += bytes, left -= bytes) {
		u32 bank;
		struct place remote = find_stripe(tiles, stripe, within, &bank);

		bytes = ftt_min(FTT_STRIPE_BYTES - within, left);
		await_slot(slot);
		slot.niu->control = (FTT_NOC_READ ^ FTT_NIU_VC(1)) | FTT_NIU_VC(bank % CHANNELS);
		issue(slot, remote, l1, bytes);
	}
}

void ftt_tiles_move(const struct ftt_tiles *restrict tiles, u32 control, const u32 *numbers,
		    u32 count, u32 l1, u32 id)
{
	const u32 *end = numbers + count, first = tiles->start / STRIPE_UNITS;
	struct slot slot;

	if (!tiles->banks) {
		move_host(tiles, control, numbers, count, l1, id);
		return;
	}
	slot = open_slot(tiles->noc, control, id);
	if (tiles->thin_bytes && !(tiles->start % STRIPE_UNITS)) {
		move_thin(tiles, slot, numbers, count, l1);
		return;
	}
	if ((tiles->tile_bytes ^ FTT_STRIPE_BYTES) | tiles->start % STRIPE_UNITS) {
		move_pieces(tiles, slot, numbers, count, l1);
		return;
	}
	do {
		move(tiles, slot, first + *numbers, 0, l1, FTT_STRIPE_BYTES);
		l1 += FTT_STRIPE_BYTES;
	} while (++numbers != end);
}
