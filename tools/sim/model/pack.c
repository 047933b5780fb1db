// SPDX-License-Identifier: GPL-2.0-only
/* The packer, which converts rows of Dst and writes them to L1. */
#include "tile.h"
#include "timing.h"

#define PACR_LAST		BIT(0)
#define PACR_MODE		MASK(16, 15)

#define STRIDE_LOW		MASK(15, 0)
#define STRIDE_HIGH		MASK(31, 16)
#define PACK_FROM		MASK(11, 8)
#define PACK_TO			MASK(7, 4)
#define PACK_UNCOMPRESSED	BIT(0)
#define EXPONENT_SECTION	MASK(31, 16)

#define MODE_Y_STEP		MASK(3, 0)
#define MODE_Y_FROM_MARK	BIT(4)
#define MODE_Y_CLEAR		BIT(5)
#define MODE_Z_STEP		BIT(12)
#define MODE_Z_CLEAR		BIT(13)

#define PACR_DATUMS		(PACK_ROWS * COLUMNS)
#define BFP8_LARGEST		127
#define PACR_EFFORT		4

/* Ties go away from zero. NaN becomes infinity, and a denormal result plus zero. */
static u16 narrow(u32 value)
{
	u32 magnitude = (MIN(value & ~FLOAT_SIGN, FLOAT_EXPONENT) + BIT(15)) >> 16;

	return magnitude & BF16_EXPONENT ? (value & FLOAT_SIGN) >> 16 | magnitude : 0;
}

static u16 add(u16 a, u16 b)
{
	return narrow(arith_multiply_add((u32)a << 16, FLOAT_BIAS << FLOAT_FRACTION_BITS,
					 (u32)b << 16));
}

static u32 bytes_of(u32 format)
{
	return PACR_DATUMS * format_bits(format) / NBBY;
}

static void finish(struct event *event)
{
	struct coproc *coproc = container_of(event, struct coproc, packer.event);
	struct packer *packer = &coproc->packer;
	const struct pack_write *write = &packer->write[packer->finished++ % PACKS_IN_FLIGHT];
	u16 *l1 = (void *)(coproc->tile->l1 + write->address);

	if (!write->accumulates)
		memcpy(l1, write->byte, bytes_of(write->format));
	for (u32 i = 0; write->accumulates && i < PACR_DATUMS; i++)
		l1[i] = add(l1[i], write->half[i]);
	if (format_is_block(write->format))
		memcpy(coproc->tile->l1 + write->exponents_address, write->exponent, PACK_ROWS);
	tile_changed(coproc->tile);
	if (packer->finished != packer->started)
		sched_at(event, packer->write[packer->finished % PACKS_IN_FLIGHT].time);
}

void packer_init(struct packer *packer)
{
	packer->event.fire = finish;
}

/*
 * Values are cut to bf16 and rounded to Bfp8_b, ties away and without a carry into the shared
 * exponent. Bfp4_b is that, cut again.
 */
static void share_exponent(const u32 *values, struct pack_write *write, u32 index)
{
	u32 bits = format_bits(write->format), largest = 0;

	for (u32 column = 0; column < COLUMNS; column++)
		largest = MAX(largest, field(values[column], FLOAT_EXPONENT));
	write->exponent[index] = largest;
	for (u32 column = 0; column < COLUMNS; column++) {
		u32 value = values[column], exponent = field(value, FLOAT_EXPONENT);
		u32 significand = exponent ? (value >> 16 & BF16_FRACTION) | BIT(7) : 0;
		u32 halves = significand >> MIN(largest - exponent, NBBY);
		u32 code = MIN((halves + 1) / 2, BFP8_LARGEST) >> (NBBY - bits);
		u32 bit = (index * COLUMNS + column) * bits;

		if (code && value & FLOAT_SIGN)
			code |= BIT(bits - 1);
		write->byte[bit / NBBY] = bit % NBBY ? write->byte[bit / NBBY] | code << 4 : code;
	}
}

/* Converts @row of Dst into row @index of @write. */
static void read_row(struct thread *thread, u32 row, u32 edge_mask, struct pack_write *write,
		     u32 index)
{
	const u32 *held = dst_use(thread, UNIT_PACK, row)->row[row % BLOCK_ROWS];
	u32 negative = thread->coproc->config[CONFIG_RELU] & RELU_ON ? FLOAT_SIGN : 0;
	u32 values[COLUMNS];

	if (thread->coproc->cleared[row / BLOCK_ROWS] & BIT(row % BLOCK_ROWS))
		edge_mask = 0;
	for (u32 column = 0; column < COLUMNS; column++)
		values[column] = edge_mask & BIT(column) && !(held[column] & negative) ?
				 held[column] : 0;
	if (format_is_block(write->format))
		share_exponent(values, write, index);
	else if (write->format == FORMAT_FP32)
		memcpy(&write->word[index * COLUMNS], values, sizeof(values));
	else
		for (u32 column = 0; column < COLUMNS; column++)
			write->half[index * COLUMNS + column] =
				write->format == FORMAT_BF16 ? narrow(values[column]) :
							       dst_to_stored(values[column]) >> 16;
}

static bool is_modelled(u32 from, u32 to, const u32 *config)
{
	if (from == FORMAT_BF16)
		return to == from;
	if (config[CONFIG_RELU] & RELU_ON || config[CONFIG_PACK_ACCUMULATE])
		return false;
	if (from == FORMAT_INT16)
		return to == from;
	return from == FORMAT_FP32 && (to == from || format_is_block(to));
}

static u32 first_row(const struct counter *in, const u32 *config)
{
	u32 bytes = in[AXIS_Y].at * field(config[CONFIG_PACK_XY_STRIDES], STRIDE_HIGH) +
		    in[AXIS_Z].at * field(config[CONFIG_PACK_ZW_STRIDES], STRIDE_LOW) +
		    in[AXIS_W].at * field(config[CONFIG_PACK_ZW_STRIDES], STRIDE_HIGH);

	return bytes * NBBY / format_bits(field(config[CONFIG_PACK_FORMAT], PACK_FROM)) / COLUMNS +
	       config[CONFIG_PACK_DST];
}

static const char *check(const struct cursor *cursor, u32 word, const u32 *config, u64 address)
{
	u32 from = field(config[CONFIG_PACK_FORMAT], PACK_FROM);
	u32 to = field(config[CONFIG_PACK_FORMAT], PACK_TO);

	if (word & ~(OPCODE | PACR_LAST | PACR_MODE))
		return "that form of PACR is not modelled";
	if (!(config[CONFIG_PACK_FORMAT] & PACK_UNCOMPRESSED) || !config[CONFIG_PACK_READ] ||
	    field(config[CONFIG_ALU], ALU_PACK_FORMAT) != from || !config[CONFIG_PACK_COUNTERS])
		return "the packer is not set up to read 32-bit Dst";
	if (!is_modelled(from, to, config))
		return "that conversion of the packer's is not modelled";
	if (cursor->channel[0][AXIS_X].at || cursor->channel[1][AXIS_X].at != COLUMNS - 1)
		return "it does not pack whole rows";
	return within(address, bytes_of(to), 0, L1_BYTES) ? NULL : "it writes outside L1";
}

bool execute_pacr(struct thread *thread, u32 word)
{
	struct packer *packer = &thread->coproc->packer;
	struct pack_write *write = &packer->write[packer->started % PACKS_IN_FLIGHT];
	struct counter *in = thread->cursor[UNIT_PACK].channel[0];
	u32 mode = thread->word[THREAD_PACK_MODES + field(word, PACR_MODE)];
	const u32 *config;
	const char *wrong;
	u64 address, exponents;

	if (issue_must_wait(thread, packer->free))
		return false;
	config = config_for(thread, UNIT_PACK);
	write->format = field(config[CONFIG_PACK_FORMAT], PACK_TO);
	exponents = (config[CONFIG_PACK_ADDRESS] + 1ULL) * TILE_ADDRESS_UNIT;
	address = exponents;
	if (format_is_block(write->format))
		address += field(config[CONFIG_PACK_SECTIONS], EXPONENT_SECTION) * TILE_ADDRESS_UNIT;
	if (packer->mid_tile) {
		exponents = packer->exponents_address;
		address = packer->address;
	}
	wrong = check(&thread->cursor[UNIT_PACK], word, config, address);
	if (wrong)
		return issue_refuse(thread, wrong);

	packer->free = thread->time + howmany(bytes_of(write->format), PACK_BYTES_PER_CLOCK);
	write->time = packer->free + CLOCKS_PACK;
	write->address = address;
	write->exponents_address = exponents;
	write->accumulates = config[CONFIG_PACK_ACCUMULATE] & PACK_ACCUMULATES;
	for (u32 i = 0, row = first_row(in, config); i < PACK_ROWS; i++)
		read_row(thread, dst_locate(row + i), config[CONFIG_PACK_EDGE], write, i);
	if (packer->started++ == packer->finished)
		sched_at(&packer->event, write->time);
	issue_occupy(thread, UNIT_PACK, packer->free, write->time + 1);
	effort += PACR_EFFORT;

	packer->address = address + bytes_of(write->format);
	packer->exponents_address = exponents + PACK_ROWS;
	packer->mid_tile = !(word & PACR_LAST);
	counter_step(&in[AXIS_Y], field(mode, MODE_Y_STEP), mode & MODE_Y_FROM_MARK,
		     mode & MODE_Y_CLEAR, CURSOR_Y_LIMIT);
	counter_step(&in[AXIS_Z], field(mode, MODE_Z_STEP), false, mode & MODE_Z_CLEAR,
		     CURSOR_Z_LIMIT);
	return true;
}
