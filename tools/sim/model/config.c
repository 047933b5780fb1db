// SPDX-License-Identifier: GPL-2.0-only
/* The coprocessor's configuration words and counters, and the instructions that set them. */
#include "tile.h"
#include "timing.h"

#define SETDMAREG_HIGH		BIT(0)
#define SETDMAREG_GPR		MASK(6, 1)
#define SETDMAREG_SIGNALS	BIT(7)
#define SETDMAREG_VALUE		MASK(23, 8)
#define ADDDMAREG_LEFT		MASK(5, 0)
#define ADDDMAREG_RIGHT		MASK(11, 6)
#define ADDDMAREG_RESULT	MASK(17, 12)
#define ADDDMAREG_CONSTANT	BIT(23)
#define WRCFG_INDEX		MASK(10, 0)
#define WRCFG_FOUR_WORDS	BIT(15)
#define WRCFG_GPR		MASK(21, 16)
#define SETC16_VALUE		MASK(15, 0)
#define SETC16_INDEX		MASK(23, 16)
#define SETADC_UNITS		MASK(23, 21)
#define SETADC_FIRST_VALUE	MASK(8, 6)
#define SETADC_VALUE_BITS	3
#define SETADCXX_START		MASK(9, 0)
#define SETADCXX_END		MASK(19, 10)

#define WHOLE			MASK(31, 0)
#define HALF			MASK(15, 0)
#define PACKER			BIT(UNIT_PACK)

#define UNPACKER_WORDS(n, mode_bits, plain_bits) \
	[CONFIG_TILE + (n) * UNPACKER_STRIDE] = { MASK(31, 16) | MASK(4, 0), BIT(n) }, \
	[CONFIG_TILE_DIMS + (n) * UNPACKER_STRIDE] = { MASK(23, 16) | MASK(7, 0), BIT(n) }, \
	[CONFIG_UNPACK_MODE + (n) * UNPACKER_STRIDE] = { MASK(5, 0) | (mode_bits), BIT(n) }, \
	[CONFIG_UNPACK_PLAIN + (n) * UNPACKER_STRIDE] = { MASK(3, 0) | (plain_bits), BIT(n) }, \
	[CONFIG_UNPACK_ADDRESS + (n) * UNPACKER_STRIDE] = { WHOLE, BIT(n) }

/* The bits whose meaning is modelled, and the units that use them. Any other must be zero. */
static const struct {
	u32 bits, users;
} shared_words[CONFIG_WORDS] = {
	[CONFIG_ALU] = { MASK(30, 17), PACKER | BIT(UNIT_MATRIX) | BIT(UNIT_VECTOR) },
	[CONFIG_RELU] = { RELU_ON | SOURCES_KEEP_DENORMALS, PACKER | BIT(UNIT_MATRIX) },
	[CONFIG_PACK_SECTIONS] = { MASK(31, 16), PACKER },
	[CONFIG_SCRUBBER] = { MASK(13, 0) },
	[CONFIG_PACK_ACCUMULATE] = { PACK_ACCUMULATES, PACKER },
	[CONFIG_PACK_XY_STRIDES] = { WHOLE, PACKER },
	[CONFIG_PACK_ZW_STRIDES] = { WHOLE, PACKER },
	[CONFIG_PACK_READ] = { BIT(0), PACKER },
	[CONFIG_PACK_EDGE] = { HALF, PACKER },
	[CONFIG_PACK_COUNTERS] = { MASK(15, 8), PACKER },
	[CONFIG_PACK_ADDRESS] = { WHOLE, PACKER },
	[CONFIG_PACK_FORMAT] = { MASK(11, 4) | BIT(0), PACKER },
	[CONFIG_PACK_DST] = { MASK(11, 0), PACKER },
	[CONFIG_SRCA_ADDRESS] = { WHOLE, BIT(UNIT_UNPACK0) },
	[CONFIG_SRCA_EXPONENT] = { MASK(7, 0), BIT(UNIT_UNPACK0) },
	[CONFIG_SRCA_X_DIM] = { WHOLE, BIT(UNIT_UNPACK0) },
	[CONFIG_INVALIDATE] = { MASK(CORES - 1, 0) },
	UNPACKER_WORDS(UNIT_UNPACK0, BIT(8), UNPACK_TO_DST | UNPACK_FORCES_EXPONENT),
	UNPACKER_WORDS(UNIT_UNPACK1, 0, 0),
};

static const u16 thread_word_bits[THREAD_WORDS] = {
	[THREAD_DST] = MASK(11, 0),
	[THREAD_SRCA_FORMAT_GIVEN] = BIT(0),
	[THREAD_SRCA_SET] = BIT(2),
	[THREAD_SRC_MODES ... THREAD_SRC_MODES + 7] = HALF,
	[THREAD_DST_MODES ... THREAD_DST_MODES + 7] = HALF,
	[THREAD_PACK_MODES ... THREAD_PACK_MODES + 3] = HALF,
};

bool config_is_modelled(u32 index, u32 value)
{
	return index < CONFIG_WORDS && !(value & ~shared_words[index].bits);
}

bool thread_word_is_modelled(u32 index, u32 value)
{
	return index < THREAD_WORDS && !(value & ~thread_word_bits[index]);
}

void config_write(const struct origin *origin, struct coproc *coproc, u32 index, u32 value)
{
	if (!config_is_modelled(index, value)) {
		hazard(origin, "configuration word %u = %#x is not modelled", index, value);
		return;
	}
	coproc->config[index] = value | (index == coproc->stuck_word ? coproc->stuck_bits : 0);
	for (u32 id = 0; index == CONFIG_INVALIDATE && id < CORES; id++)
		if (value & BIT(id))
			core_forget_code(&coproc->tile->core[id]);
}

/* The shared words, for an instruction of @unit that is issuing. */
const u32 *config_for(struct thread *thread, enum unit unit)
{
	if (thread->previous == WRCFG && thread->last_config_users & BIT(unit))
		issue_refuse(thread, "it uses a word directly after its WRCFG");
	if (!thread->bank_chosen)
		issue_refuse(thread, "thread word 0 has not been written since the chip's reset");
	if (thread->coproc->dirty)
		dirt_check(thread);
	return thread->coproc->config;
}

/* The result shows a clock after the scalar unit lets the thread go on. */
static bool set_gpr(struct thread *thread, u32 index, u32 value, u32 clocks)
{
	thread->time += clocks - 1;
	thread->gpr[index] = value;
	thread->done[UNIT_SCALAR] = thread->time + 2;
	order_begin(thread, UNIT_SCALAR, index);
	return true;
}

bool execute_setdmareg(struct thread *thread, u32 word)
{
	u32 index = field(word, SETDMAREG_GPR), shift = word & SETDMAREG_HIGH ? 16 : 0;

	if (word & SETDMAREG_SIGNALS)
		return issue_refuse(thread, "signal mode is not modelled");
	return set_gpr(thread, index, (thread->gpr[index] & ~(HALF << shift)) |
				      field(word, SETDMAREG_VALUE) << shift, 1);
}

bool execute_adddmareg(struct thread *thread, u32 word)
{
	u32 left = field(word, ADDDMAREG_LEFT), right = field(word, ADDDMAREG_RIGHT);
	bool constant = word & ADDDMAREG_CONSTANT;

	/* Operands in one aligned group of four are fetched together. */
	return set_gpr(thread, field(word, ADDDMAREG_RESULT),
		       thread->gpr[left] + (constant ? right : thread->gpr[right]),
		       CLOCKS_ADDDMAREG - (constant || left / 4 == right / 4));
}

bool execute_wrcfg(struct thread *thread, u32 word)
{
	u32 index = field(word, WRCFG_INDEX), gpr = field(word, WRCFG_GPR);

	if (word & WRCFG_FOUR_WORDS)
		return issue_refuse(thread, "128-bit writes are not modelled");
	if (order_is_unfinished(thread, UNIT_SCALAR, gpr))
		issue_refuse(thread, "WRCFG reads a register that may not be written yet; STALLWAIT");
	config_write(&thread->origin, thread->coproc, index, thread->gpr[gpr]);
	thread->last_config_users = index < CONFIG_WORDS ? shared_words[index].users : 0;
	thread->done[UNIT_CONFIG] = thread->time + CLOCKS_WRCFG;
	return true;
}

bool execute_setc16(struct thread *thread, u32 word)
{
	u32 index = field(word, SETC16_INDEX), value = field(word, SETC16_VALUE);

	if (!thread_word_is_modelled(index, value))
		return issue_refuse(thread, "that value of that thread word is not modelled");
	thread->word[index] = value;
	thread->bank_chosen |= index == THREAD_BANK;
	return true;
}

static void set_cursor(struct cursor *cursor, u32 word)
{
	u32 axis = field(word, OPCODE) == SETADCZW ? AXIS_Z : AXIS_X;

	if (field(word, OPCODE) == SETADCXX) {
		u32 start = field(word, SETADCXX_START), end = field(word, SETADCXX_END);

		cursor->channel[0][AXIS_X] = (struct counter){ start, start };
		cursor->channel[1][AXIS_X] = (struct counter){ end, end };
		return;
	}
	/* Four enable bits and four values: two axes of channel 0, then of channel 1. */
	for (u32 i = 0; i < 4; i++) {
		u32 value = field(word, SETADC_FIRST_VALUE << SETADC_VALUE_BITS * i);

		if (word & BIT(i))
			cursor->channel[i / 2][axis + i % 2] = (struct counter){ value, value };
	}
}

bool execute_setadc(struct thread *thread, u32 word)
{
	for (u32 unit = UNIT_UNPACK0; unit <= UNIT_PACK; unit++)
		if (field(word, SETADC_UNITS) & BIT(unit))
			set_cursor(&thread->cursor[unit], word);
	return true;
}

/* @limit is a power of two. */
void counter_step(struct counter *counter, u32 step, bool from_mark, bool clear, u32 limit)
{
	counter->at = clear ? 0 : ((from_mark ? counter->mark : counter->at) + step) & (limit - 1);
	if (clear || from_mark)
		counter->mark = counter->at;
}
