// SPDX-License-Identifier: GPL-2.0-only
/* The matrix unit's instructions and row counters. */
#include "tile.h"
#include "timing.h"

#define MATRIX_DST		MASK(9, 0)
#define MATRIX_MODE		MASK(16, 14)
#define ELW_BROADCAST_COLUMN	BIT(19)
#define ELW_BROADCAST_ROW	BIT(20)
#define ELW_ACCUMULATE		BIT(21)
#define MATRIX_RELEASE		MASK(23, 22)
#define MVMUL_KNOWN		(OPCODE | MATRIX_DST | MATRIX_MODE | MATRIX_RELEASE)
#define ELW_KNOWN		(MVMUL_KNOWN | ELW_BROADCAST_COLUMN | ELW_BROADCAST_ROW)
#define MOVE_SEVERAL_ROWS	BIT(13)
#define MOVE_SRC		MASK(22, 17)
#define MOVE_FREE_BITS		(OPCODE | MATRIX_DST | MATRIX_MODE | MOVE_SRC)
#define MOVE_FROM_DST_ROWS	4
#define ZEROACC_32_BITS		BIT(18)
#define ZEROACC_FLAGS		BIT(17)
#define ZEROACC_ALL		BIT(19)		/* or, without the next, one face */
#define ZEROACC_HALF_OR_ALL	BIT(20)
#define SETRWC_PHASE		BIT(3)
#define SETRWC_FIRST_VALUE	MASK(9, 6)
#define SETRWC_VALUE_BITS	4
#define SETRWC_FROM_MARK	MASK(20, 18)
#define SETRWC_FROM_DST		BIT(21)

#define SRC_STEP		MASK(5, 0)
#define SRC_FROM_MARK		BIT(6)
#define SRC_CLEAR		BIT(7)
#define DST_STEP		MASK(9, 0)
#define DST_FROM_MARK		BIT(10)
#define DST_CLEAR		BIT(11)
#define DST_SET_MARK		BIT(12)
#define PHASE_STEP		MASK(14, 13)
#define PHASE_CLEAR		BIT(15)

#define PHASES			4
#define FACE_ROWS		16
#define ARITHMETIC_EFFORT	8

/* Dst is addressed as 1024 rows of 16 bits. As 32-bit rows, the upper half starts at 256 or 512. */
u32 dst_locate(u32 row)
{
	return row % DST_ROWS | (row & DST_ROWS) / 2;
}

/* Dst keeps the top seven bits of a float's fraction above its exponent. Raw accesses show that. */
u32 dst_to_stored(u32 value)
{
	return (value & ~MASK(30, 16)) | field(value, MASK(22, 16)) << 24 |
	       field(value, FLOAT_EXPONENT) << 16;
}

u32 dst_from_stored(u32 bits)
{
	return (bits & ~MASK(30, 16)) | field(bits, MASK(30, 24)) << 16 |
	       field(bits, MASK(23, 16)) << FLOAT_FRACTION_BITS;
}

void matrix_step_rows(struct thread *thread, u32 mode)
{
	u32 src = thread->word[THREAD_SRC_MODES + mode];
	u32 dst = thread->word[THREAD_DST_MODES + mode];

	for (u32 i = 0; i < SRCS; i++, src >>= 8)
		counter_step(&thread->src_row[i], field(src, SRC_STEP), src & SRC_FROM_MARK,
			     src & SRC_CLEAR, SRC_ROWS);
	counter_step(&thread->dst_row, field(dst, DST_STEP), dst & DST_FROM_MARK, dst & DST_CLEAR,
		     DST_ADDRESSES);
	if (dst & DST_SET_MARK)
		thread->dst_row.mark = thread->dst_row.at;
}

static void step_rows_and_phase(struct thread *thread, u32 word)
{
	u32 mode = field(word, MATRIX_MODE), steps = thread->word[THREAD_DST_MODES + mode];

	matrix_step_rows(thread, mode);
	thread->phase = steps & PHASE_CLEAR ? 0 :
			(thread->phase + field(steps, PHASE_STEP)) % PHASES;
}

static u32 addressed_row(const struct thread *thread, u32 word)
{
	return dst_locate(field(word, MATRIX_DST) + thread->dst_row.at + thread->word[THREAD_DST]);
}

/* After a move from Dst, the unit takes only another of the same for a while. */
static bool must_wait_for_unit(struct thread *thread, u32 word)
{
	const struct coproc *coproc = thread->coproc;
	u32 last = coproc->matrix_last;

	return issue_must_wait(thread, coproc->matrix_free +
			       (last == field(word, OPCODE) ? 0 :
				last == MOVD2A ? CLOCKS_AFTER_MOVD2A :
				last == MOVD2B ? CLOCKS_AFTER_MOVD2B : 0));
}

static struct src_bank *operand(struct coproc *coproc, u32 src)
{
	return &coproc->unpacker[src].bank[coproc->unpacker[src].in_use];
}

static bool has_operands(struct coproc *coproc)
{
	return operand(coproc, SRC_A)->valid && operand(coproc, SRC_B)->valid;
}

bool matrix_is_private(const struct thread *thread, u32 word)
{
	return field(word, OPCODE) == MVMUL && !(word & MATRIX_RELEASE) && !thread->wait &&
	       has_operands(thread->coproc);
}

/* Ends every instruction of the unit; @release names the banks that go back to the unpackers. */
static bool retire(struct thread *thread, u32 release)
{
	struct coproc *coproc = thread->coproc;

	for (u32 src = 0; src < SRCS; src++) {
		if (!(release & BIT(src)))
			continue;
		if (!operand(coproc, src)->valid)
			issue_refuse(thread, "it releases a bank that it does not have");
		operand(coproc, src)->valid = false;
		coproc->unpacker[src].in_use ^= 1;
		issue_retry_stalled(coproc);
	}
	coproc->matrix_last = field(thread->held, OPCODE);
	coproc->matrix_free = thread->time + 1;
	issue_occupy(thread, UNIT_MATRIX, coproc->matrix_free, thread->time + CLOCKS_MATRIX);
	return true;
}

static void elementwise(struct thread *thread, u32 word, struct dst_block *block)
{
	const struct src_bank *a = operand(thread->coproc, SRC_A);
	const struct src_bank *b = operand(thread->coproc, SRC_B);

	for (u32 i = 0; i < BLOCK_ROWS; i++) {
		const u16 *left = a->row[thread->src_row[SRC_A].at + i];
		const u16 *from = b->row[thread->src_row[SRC_B].at +
					 (word & ELW_BROADCAST_ROW ? 0 : i)];
		u16 right[COLUMNS];

		for (u32 column = 0; column < COLUMNS; column++)
			right[column] = from[word & ELW_BROADCAST_COLUMN ? 0 : column] ^
					(field(word, OPCODE) == ELWSUB ? BF16_SIGN : 0);
		if (field(word, OPCODE) == ELWMUL)
			arith_elwmul(block->row[i], left, right, thread->phase);
		else
			arith_elwadd(block->row[i], left, right);
	}
}

static bool is_sum(u32 word)
{
	return field(word, OPCODE) == ELWADD || field(word, OPCODE) == ELWSUB;
}

static const char *check_arithmetic(struct thread *thread, u32 word, u32 row)
{
	u32 opcode = field(word, OPCODE);
	u32 known = opcode == MVMUL ? MVMUL_KNOWN :
		    opcode == ELWMUL ? ELW_KNOWN : ELW_KNOWN | ELW_ACCUMULATE;

	if (word & ~known || (is_sum(word) && thread->phase))
		return "that form of it, or a sum outside phase 0, is not modelled";
	if (!(config_for(thread, UNIT_MATRIX)[CONFIG_ALU] & ALU_MATRIX_FP32))
		return "only a 32-bit Dst is modelled";
	if (thread->coproc->config[CONFIG_RELU] & SOURCES_KEEP_DENORMALS ||
	    thread->word[THREAD_SRCA_FORMAT_GIVEN])
		return "arithmetic that keeps denormals, or is given SrcA's format, is not modelled";
	if (thread->src_row[SRC_A].at % (opcode == MVMUL ? COLUMNS : BLOCK_ROWS) ||
	    (thread->src_row[SRC_B].at | row) % BLOCK_ROWS)
		return "a row of SrcA, SrcB or Dst is misaligned";
	return NULL;
}

bool execute_arithmetic(struct thread *thread, u32 word)
{
	u32 row = addressed_row(thread, word);
	bool overwrites = is_sum(word) && !(word & ELW_ACCUMULATE);
	struct coproc *coproc = thread->coproc;
	struct dst_block *block = &coproc->dst[row / BLOCK_ROWS];
	u8 *cleared = &coproc->cleared[row / BLOCK_ROWS];
	const char *wrong;

	thread->stalled = !has_operands(coproc);
	if (thread->stalled || must_wait_for_unit(thread, word) ||
	    (!overwrites && issue_must_wait(thread, block->written)))
		return false;
	wrong = check_arithmetic(thread, word, row);
	if (wrong)
		return issue_refuse(thread, wrong);

	dst_use(thread, UNIT_MATRIX, row)->written = thread->time + CLOCKS_MATRIX;
	for (u32 left = overwrites ? MASK(BLOCK_ROWS - 1, 0) : *cleared; left; left &= left - 1)
		memset(block->row[__builtin_ctz(left)], 0, sizeof(block->row[0]));
	*cleared = 0;
	if (field(word, OPCODE) == MVMUL)
		arith_mvmul(block->row, operand(coproc, SRC_A), thread->src_row[SRC_A].at,
			    operand(coproc, SRC_B), thread->src_row[SRC_B].at, thread->phase);
	else
		elementwise(thread, word, block);
	chip.stats.matrix_busy++;
	effort += ARITHMETIC_EFFORT;

	step_rows_and_phase(thread, word);
	return retire(thread, field(word, MATRIX_RELEASE));
}

/* Only as TF32 does SrcA reach a 32-bit Dst. */
bool execute_mova2d(struct thread *thread, u32 word)
{
	u32 row = addressed_row(thread, word);
	u32 from = field(word, MOVE_SRC) + thread->src_row[SRC_A].at;
	struct coproc *coproc = thread->coproc;
	const struct src_bank *bank = operand(coproc, SRC_A);
	struct dst_block *block;
	const u32 *config;

	thread->stalled = !bank->valid;
	if (thread->stalled || must_wait_for_unit(thread, word))
		return false;
	config = config_for(thread, UNIT_MATRIX);
	if ((word & ~MOVE_FREE_BITS) != MOVE_SEVERAL_ROWS || (row | from) % BLOCK_ROWS ||
	    from >= SRC_ROWS || !thread->word[THREAD_SRCA_FORMAT_GIVEN] ||
	    field(config[CONFIG_ALU], ALU_SRCA_FORMAT) != FORMAT_TF32)
		return issue_refuse(thread, "only moving eight aligned rows, as TF32, is modelled");

	block = dst_use(thread, UNIT_MATRIX, row);
	block->written = thread->time + CLOCKS_MATRIX;
	coproc->cleared[row / BLOCK_ROWS] = 0;
	for (u32 i = 0; i < BLOCK_ROWS; i++) {
		for (u32 column = 0; column < COLUMNS; column++) {
			u32 value = bank->row[from + i][column];
			bool kept = value & BF16_EXPONENT || config[CONFIG_RELU] & SOURCES_KEEP_DENORMALS;

			block->row[i][column] = kept ? value << 16 : 0;
		}
	}
	effort++;
	step_rows_and_phase(thread, word);
	return retire(thread, 0);
}

/* MOVD2A and MOVD2B cut to bf16. They do not wait for their bank. */
bool execute_move_from_dst(struct thread *thread, u32 word)
{
	u32 src = field(word, OPCODE) == MOVD2A ? SRC_A : SRC_B, row = addressed_row(thread, word);
	u32 to = field(word, MOVE_SRC) + thread->src_row[src].at;
	struct coproc *coproc = thread->coproc;
	struct src_bank *bank = operand(coproc, src);
	const struct dst_block *block = &coproc->dst[row / BLOCK_ROWS];

	if (must_wait_for_unit(thread, word) || issue_must_wait(thread, block->written))
		return false;
	if ((word & ~MOVE_FREE_BITS) != MOVE_SEVERAL_ROWS || (row | to) % MOVE_FROM_DST_ROWS ||
	    to >= SRC_ROWS || thread->word[THREAD_SRCA_FORMAT_GIVEN] ||
	    !(config_for(thread, UNIT_MATRIX)[CONFIG_ALU] & ALU_MATRIX_FP32))
		return issue_refuse(thread, "only moving four aligned 32-bit rows is modelled");
	if (!bank->valid)
		return issue_refuse(thread, "it writes a bank that the matrix unit does not have");

	dst_use(thread, UNIT_MATRIX, row);
	for (u32 i = 0, at = row % BLOCK_ROWS; i < MOVE_FROM_DST_ROWS; i++, at++)
		for (u32 column = 0; column < COLUMNS; column++)
			bank->row[to + i][column] = coproc->cleared[row / BLOCK_ROWS] & BIT(at) ?
						    0 : block->row[at][column] >> 16;
	src_bank_changed(bank);
	effort++;
	step_rows_and_phase(thread, word);
	return retire(thread, 0);
}

/* It transposes the second face of SrcB, and moves no counter. */
bool execute_trnspsrcb(struct thread *thread, u32 word)
{
	struct src_bank *bank = operand(thread->coproc, SRC_B);
	u16 face[FACE_ROWS][COLUMNS];

	thread->stalled = !bank->valid;
	if (thread->stalled || must_wait_for_unit(thread, word))
		return false;
	if (word & ~OPCODE)
		return issue_refuse(thread, "TRNSPSRCB has no fields");
	memcpy(face, bank->row[FACE_ROWS], sizeof(face));
	for (u32 row = 0; row < FACE_ROWS; row++)
		for (u32 column = 0; column < COLUMNS; column++)
			bank->row[FACE_ROWS + row][column] = face[column][row];
	src_bank_changed(bank);
	effort++;
	return retire(thread, 0);
}

bool execute_zeroacc(struct thread *thread, u32 word)
{
	bool face = !(word & ZEROACC_HALF_OR_ALL);
	u32 rows = face ? FACE_ROWS : word & ZEROACC_ALL ? DST_ROWS : DST_ROWS / 2;
	u32 first = field(word, MATRIX_DST) * rows;

	/* A face is counted from the start of the half that the thread has selected. */
	if (face)
		first += dst_locate(thread->word[THREAD_DST] + thread->dst_row.at) & DST_ROWS / 2;
	if ((face && ~word & (ZEROACC_ALL | ZEROACC_32_BITS)) || word & ZEROACC_FLAGS ||
	    first >= DST_ROWS)
		return issue_refuse(thread, "only clearing a 32-bit face, half or all is modelled");
	if (must_wait_for_unit(thread, word))
		return false;
	if (face)
		step_rows_and_phase(thread, word);
	for (u32 row = first; row < first + rows; row += BLOCK_ROWS) {
		dst_use(thread, UNIT_MATRIX, row);
		thread->coproc->cleared[row / BLOCK_ROWS] = MASK(BLOCK_ROWS - 1, 0);
	}
	return retire(thread, 0);
}

bool execute_setrwc(struct thread *thread, u32 word)
{
	struct counter *counters[] = { &thread->src_row[0], &thread->src_row[1], &thread->dst_row };

	if (word & SETRWC_FROM_DST)
		return issue_refuse(thread, "that form of SETRWC is not modelled");
	if (must_wait_for_unit(thread, word))
		return false;
	for (u32 i = 0; i < ARRAY_SIZE(counters); i++) {
		if (!(word & BIT(i)))
			continue;
		if (!(field(word, SETRWC_FROM_MARK) & BIT(i)))
			counters[i]->mark = 0;
		counter_step(counters[i], field(word, SETRWC_FIRST_VALUE << SETRWC_VALUE_BITS * i),
			     true, false, i < SRCS ? SRC_ROWS : DST_ADDRESSES);
	}
	if (word & SETRWC_PHASE)
		thread->phase = 0;
	return retire(thread, field(word, MATRIX_RELEASE));
}
