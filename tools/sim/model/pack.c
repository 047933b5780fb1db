// SPDX-License-Identifier: GPL-2.0-only
/* The packer, which rounds rows of Dst to bf16 and writes them to L1. */
#include "tile.h"
#include "timing.h"

#define PACR_LAST		BIT(0)
#define PACR_MODE		MASK(16, 15)

#define STRIDE_LOW		MASK(15, 0)
#define STRIDE_HIGH		MASK(31, 16)
#define BF16_UNCOMPRESSED	(FORMAT_BF16 << 8 | FORMAT_BF16 << 4 | 1)

#define MODE_Y_STEP		MASK(3, 0)
#define MODE_Y_FROM_MARK	BIT(4)
#define MODE_Y_CLEAR		BIT(5)
#define MODE_Z_STEP		BIT(12)
#define MODE_Z_CLEAR		BIT(13)

#define ROW_BYTES		(COLUMNS * sizeof(u16))
#define PACR_BYTES		(PACK_ROWS * ROW_BYTES)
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

static void finish(struct event *event)
{
	struct coproc *coproc = container_of(event, struct coproc, packer.event);
	struct packer *packer = &coproc->packer;
	const typeof(*packer->write) *write = &packer->write[packer->finished++ % PACKS_IN_FLIGHT];
	u16 (*l1)[COLUMNS] = (void *)(coproc->tile->l1 + write->address);

	if (!write->accumulates)
		memcpy(l1, write->row, sizeof(write->row));
	for (u32 i = 0; write->accumulates && i < PACK_ROWS; i++)
		for (u32 column = 0; column < COLUMNS; column++)
			l1[i][column] = add(l1[i][column], write->row[i][column]);
	tile_changed(coproc->tile);
	if (packer->finished != packer->started)
		sched_at(event, packer->write[packer->finished % PACKS_IN_FLIGHT].time);
}

void packer_init(struct packer *packer)
{
	packer->event.fire = finish;
}

static void read_row(struct thread *thread, u32 row, u32 edge_mask, u16 *out)
{
	const u32 *values = dst_use(thread, UNIT_PACK, row)->row[row % BLOCK_ROWS];
	u32 negative = thread->coproc->config[CONFIG_RELU] & RELU_ON ? FLOAT_SIGN : 0;

	if (thread->coproc->cleared[row / BLOCK_ROWS] & BIT(row % BLOCK_ROWS))
		edge_mask = 0;
	for (u32 column = 0; column < COLUMNS; column++)
		out[column] = edge_mask & BIT(column) && !(values[column] & negative) ?
			      narrow(values[column]) : 0;
}

static u32 first_row(const struct counter *in, const u32 *config)
{
	u32 bytes = in[AXIS_Y].at * field(config[CONFIG_PACK_XY_STRIDES], STRIDE_HIGH) +
		    in[AXIS_Z].at * field(config[CONFIG_PACK_ZW_STRIDES], STRIDE_LOW) +
		    in[AXIS_W].at * field(config[CONFIG_PACK_ZW_STRIDES], STRIDE_HIGH);

	return bytes / ROW_BYTES + config[CONFIG_PACK_DST];
}

static const char *check(const struct cursor *cursor, u32 word, const u32 *config, u64 address)
{
	if (word & ~(OPCODE | PACR_LAST | PACR_MODE))
		return "that form of PACR is not modelled";
	if (config[CONFIG_PACK_FORMAT] != BF16_UNCOMPRESSED || !config[CONFIG_PACK_READ] ||
	    field(config[CONFIG_ALU], ALU_PACK_FORMAT) != FORMAT_BF16 ||
	    !config[CONFIG_PACK_COUNTERS])
		return "the packer is not set up to turn 32-bit Dst into bf16";
	if (cursor->channel[0][AXIS_X].at || cursor->channel[1][AXIS_X].at != COLUMNS - 1)
		return "it does not pack whole rows";
	return within(address, PACR_BYTES, 0, L1_BYTES) ? NULL : "it writes outside L1";
}

bool execute_pacr(struct thread *thread, u32 word)
{
	struct packer *packer = &thread->coproc->packer;
	typeof(*packer->write) *write = &packer->write[packer->started % PACKS_IN_FLIGHT];
	struct counter *in = thread->cursor[UNIT_PACK].channel[0];
	u32 mode = thread->word[THREAD_PACK_MODES + field(word, PACR_MODE)];
	const u32 *config;
	const char *wrong;
	u64 address;

	if (issue_must_wait(thread, packer->free))
		return false;
	config = config_for(thread, UNIT_PACK);
	address = packer->mid_tile ? packer->address :
				     (config[CONFIG_PACK_ADDRESS] + 1ULL) * TILE_ADDRESS_UNIT;
	wrong = check(&thread->cursor[UNIT_PACK], word, config, address);
	if (wrong)
		return issue_refuse(thread, wrong);

	packer->free = thread->time + PACR_BYTES / PACK_BYTES_PER_CLOCK;
	write->time = packer->free + CLOCKS_PACK;
	write->address = address;
	write->accumulates = config[CONFIG_PACK_ACCUMULATE] & PACK_ACCUMULATES;
	for (u32 i = 0, row = first_row(in, config); i < PACK_ROWS; i++)
		read_row(thread, dst_locate(row + i), config[CONFIG_PACK_EDGE], write->row[i]);
	if (packer->started++ == packer->finished)
		sched_at(&packer->event, write->time);
	issue_occupy(thread, UNIT_PACK, packer->free, write->time + 1);
	effort += PACR_EFFORT;

	packer->address = address + PACR_BYTES;
	packer->mid_tile = !(word & PACR_LAST);
	counter_step(&in[AXIS_Y], field(mode, MODE_Y_STEP), mode & MODE_Y_FROM_MARK,
		     mode & MODE_Y_CLEAR, CURSOR_Y_LIMIT);
	counter_step(&in[AXIS_Z], field(mode, MODE_Z_STEP), false, mode & MODE_Z_CLEAR,
		     CURSOR_Z_LIMIT);
	return true;
}
