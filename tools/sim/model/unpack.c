// SPDX-License-Identifier: GPL-2.0-only
/* The two unpackers, which bring tiles from L1 into SrcA and SrcB, or in fp32 into Dst. */
#include "tile.h"
#include "timing.h"

#define UNPACR_LAST		BIT(0)
#define UNPACR_HAND_OVER	BIT(6)
#define UNPACR_CONTEXT_MODE	BIT(7)
#define UNPACR_STEPS		MASK(22, 15)
#define UNPACR_WHICH		BIT(23)
#define UNPACR_FREE_BITS	(OPCODE | UNPACR_HAND_OVER | UNPACR_STEPS | UNPACR_WHICH)

/* Clear the bank that UNPACR would fill, once it is free, and hand it over. */
#define UNPACR_NOP_SUPPLY	(BIT(8) | BIT(5) | BIT(0))

#define TILE_FORMAT		MASK(3, 0)
#define TILE_X_DIM		MASK(31, 16)
#define TILE_Y_DIM		MASK(7, 0)
#define TILE_Z_DIM		MASK(23, 16)
#define MODE_FORMAT		MASK(3, 0)
#define MODE_THROTTLE		MASK(5, 4)
#define MODE_TRANSPOSE		BIT(8)
#define CONTEXT_0		MASK(15, 0)

#define SRCA_ROW_0		64
#define SLOWEST_BYTES_PER_CLOCK	16
#define BFP_SIGN		BIT(7)
#define BFP_MAGNITUDE		MASK(6, 0)
#define ROWS_PER_EFFORT		4

void src_bank_changed(struct src_bank *bank)
{
	static u64 stamps;

	bank->stamp = ++stamps;
}

/* As on silicon, minus zero is minus infinity and an exponent that is too small wraps. */
static u16 widen(u32 datum, u32 exponent)
{
	u32 sign = datum & BFP_SIGN ? BF16_SIGN : 0, magnitude = datum & BFP_MAGNITUDE;
	u32 shift;

	if (!magnitude)
		return sign ? sign | BF16_EXPONENT : 0;
	shift = __builtin_clz(magnitude) - __builtin_clz(BFP_MAGNITUDE);
	return sign | (u8)(exponent - shift) << 7 | (magnitude << (shift + 1) & BF16_FRACTION);
}

/* Tiles are many and their codes few, so a table is several times as fast. */
static u16 widened[BIT(NBBY)][BIT(NBBY)];

static void read_row(const struct unpacker *u, u32 first, u16 *row)
{
	const u8 *l1 = u->coproc->tile->l1, *data = l1 + u->data;

	if (u->format == FORMAT_BF16) {
		memcpy(row, data + first * sizeof(*row), COLUMNS * sizeof(*row));
		return;
	}
	for (u32 i = first; i < first + COLUMNS; i++) {
		u8 datum = u->format == FORMAT_BFP8 ? data[i] : data[i / 2] >> i % 2 * 4 << 4;

		*row++ = widened[u->forced ? u->forced_exponent :
				 l1[u->exponents + i / DATUMS_PER_EXPONENT]][datum];
	}
}

void unpacker_hand_over(struct unpacker *unpacker)
{
	unpacker->bank[unpacker->filling].valid = true;
	unpacker->filling ^= 1;
}

void unpacker_reset_banks(struct unpacker *unpacker)
{
	unpacker->bank[0].valid = false;
	unpacker->bank[1].valid = false;
	unpacker->filling = 0;
	unpacker->in_use = 0;
	issue_retry_stalled(unpacker->coproc);
}

static void fill_dst(const struct unpacker *u)
{
	struct coproc *coproc = u->coproc;
	const u8 *from = coproc->tile->l1 + u->data + u->first * sizeof(u32);

	for (u32 i = 0; i < u->count / COLUMNS; i++, from += COLUMNS * sizeof(u32)) {
		u32 row = dst_locate(u->row + i);

		memcpy(coproc->dst[row / BLOCK_ROWS].row[row % BLOCK_ROWS], from, COLUMNS * sizeof(u32));
		coproc->cleared[row / BLOCK_ROWS] &= ~BIT(row % BLOCK_ROWS);
	}
}

static void fill_bank(struct unpacker *u)
{
	struct src_bank *bank = &u->bank[u->filling];

	for (u32 i = 0; i < u->count / COLUMNS; i++) {
		u32 to = (u->row + i) % SRC_ROWS;
		u16 row[COLUMNS];

		read_row(u, u->first + i * COLUMNS, u->transpose ? row : bank->row[to]);
		for (u32 column = 0; u->transpose && column < COLUMNS; column++)
			bank->row[to - to % COLUMNS + column][to % COLUMNS] = row[column];
	}
	src_bank_changed(bank);
}

static void finish(struct event *event)
{
	struct unpacker *u = container_of(event, struct unpacker, event);

	if (u->to_dst)
		fill_dst(u);
	else
		fill_bank(u);
	effort += u->count / COLUMNS / ROWS_PER_EFFORT;
	if (u->hand_over)
		unpacker_hand_over(u);
	issue_retry_stalled(u->coproc);
}

void unpacker_init(struct unpacker *unpacker, struct coproc *coproc)
{
	unpacker->event.fire = finish;
	unpacker->coproc = coproc;
	for (u32 i = 0; !widened[UINT8_MAX][UINT8_MAX] && i <= UINT16_MAX; i++)
		widened[i >> NBBY][(u8)i] = widen((u8)i, i >> NBBY);
}

/* Works out from the configuration what to read and where to put it. Returns why not, or NULL. */
static const char *plan(struct unpacker *u, struct thread *thread, u32 src, const u32 *config)
{
	const struct counter *in = thread->cursor[src].channel[0];
	u32 x_dim = src == SRC_A ? field(config[CONFIG_SRCA_X_DIM], CONTEXT_0) :
				   field(config[CONFIG_TILE], TILE_X_DIM);
	u32 y_dim = field(config[CONFIG_TILE_DIMS], TILE_Y_DIM);
	u32 z_dim = field(config[CONFIG_TILE_DIMS], TILE_Z_DIM) ?: 1;
	u32 to = src == SRC_A ? field(config[CONFIG_SRCA_ADDRESS], CONTEXT_0) - SRCA_ROW_0 : 0;
	u64 address = (config[CONFIG_UNPACK_ADDRESS] + 1ULL) * TILE_ADDRESS_UNIT;

	u->format = field(config[CONFIG_TILE], TILE_FORMAT);
	u->transpose = config[CONFIG_UNPACK_MODE] & MODE_TRANSPOSE;
	u->first = in[AXIS_X].at +
		   x_dim * (in[AXIS_Y].at + y_dim * (in[AXIS_Z].at + z_dim * in[AXIS_W].at));
	u->count = thread->cursor[src].channel[1][AXIS_X].at - in[AXIS_X].at + 1;
	u->row = to / COLUMNS;
	u->to_dst = config[CONFIG_UNPACK_PLAIN] & UNPACK_TO_DST;
	u->exponents = address;
	u->forced = config[CONFIG_UNPACK_PLAIN] & UNPACK_FORCES_EXPONENT;
	u->forced_exponent = thread->coproc->config[CONFIG_SRCA_EXPONENT];
	if (format_is_block(u->format) && !u->forced)
		address += roundup(howmany(x_dim * y_dim * z_dim, DATUMS_PER_EXPONENT),
				   TILE_ADDRESS_UNIT);
	u->data = address;

	if (u->format != field(config[CONFIG_UNPACK_MODE], MODE_FORMAT) ||
	    (u->to_dst ? u->format != FORMAT_FP32 : u->format < FORMAT_BF16 || u->format > FORMAT_BFP4))
		return "the formats must be equal: fp32 for Dst, or else bf16, Bfp8_b or Bfp4_b";
	if (!(config[CONFIG_UNPACK_PLAIN] & 1) || !thread->word[THREAD_SRCA_SET] != u->to_dst)
		return "compression must be off, and SrcA's row, but not Dst's, taken from its address";
	if (u->to_dst && (u->transpose || u->hand_over))
		return "unpacking to Dst can neither transpose nor hand over a bank";
	if (u->count > SRC_ROWS * COLUMNS || u->row >= (u->to_dst ? DST_ADDRESSES : SRC_ROWS) ||
	    (u->count | to) % COLUMNS)
		return "it does not write whole rows of a bank";
	if (!within(address, howmany(((u64)u->first + u->count) * format_bits(u->format), NBBY), 0,
		    L1_BYTES))
		return "it reads outside L1";
	return NULL;
}

/* Two bits of step each: Z then Y of channel 0, then of channel 1. */
static void step_cursor(struct cursor *cursor, u32 steps)
{
	for (u32 channel = 0; channel < 2; channel++, steps >>= 4) {
		struct counter *axis = cursor->channel[channel];

		counter_step(&axis[AXIS_Z], field(steps, MASK(1, 0)), false, false, CURSOR_Z_LIMIT);
		counter_step(&axis[AXIS_Y], field(steps, MASK(3, 2)), false, false, CURSOR_Y_LIMIT);
	}
}

bool execute_unpacr(struct thread *thread, u32 word)
{
	struct coproc *coproc = thread->coproc;
	u32 src = field(word, UNPACR_WHICH), bytes, throttle;
	struct unpacker *u = &coproc->unpacker[src];
	u64 start = thread->time + CLOCKS_UNPACK_START, done;
	const u32 *config;
	const char *wrong;

	if ((word & ~UNPACR_FREE_BITS) != (UNPACR_LAST | UNPACR_CONTEXT_MODE))
		return issue_refuse(thread, "that form of UNPACR is not modelled");
	thread->stalled = u->event.queued || u->bank[u->filling].valid;
	if (thread->stalled)
		return false;
	config = config_for(thread, src) + src * UNPACKER_STRIDE;
	u->hand_over = word & UNPACR_HAND_OVER;
	wrong = plan(u, thread, src, config);
	if (wrong)
		return issue_refuse(thread, wrong);
	for (u32 i = 0; u->to_dst && i < u->count / COLUMNS; i++)
		dst_use(thread, UNIT_UNPACK0, dst_locate(u->row + i));
	step_cursor(&thread->cursor[src], field(word, UNPACR_STEPS));

	/* The two share their bandwidth from L1. */
	bytes = u->count * format_bits(u->format) / NBBY +
		(format_is_block(u->format) ? u->count / DATUMS_PER_EXPONENT : 0);
	throttle = SLOWEST_BYTES_PER_CLOCK << field(config[CONFIG_UNPACK_MODE], MODE_THROTTLE);
	coproc->l1_port_free = later(coproc->l1_port_free, start) +
			       howmany(bytes, UNPACK_BYTES_PER_CLOCK);
	done = later(coproc->l1_port_free, start + howmany(bytes, throttle));
	sched_at(&u->event, done);
	issue_occupy(thread, src, done, done + 1);
	thread->time = start - 1;
	return true;
}

bool execute_unpacr_nop(struct thread *thread, u32 word)
{
	struct unpacker *u = &thread->coproc->unpacker[field(word, UNPACR_WHICH)];
	struct src_bank *bank = &u->bank[u->filling];

	if ((word & ~(OPCODE | UNPACR_WHICH)) != UNPACR_NOP_SUPPLY)
		return issue_refuse(thread, "that form of UNPACR_NOP is not modelled");
	thread->stalled = u->event.queued || bank->valid;
	if (thread->stalled)
		return false;
	memset(bank->row, 0, sizeof(bank->row));
	src_bank_changed(bank);
	unpacker_hand_over(u);
	issue_retry_stalled(thread->coproc);
	return true;
}
