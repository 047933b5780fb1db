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
#define ZEROACC_FLAGS		BIT(17)
#define ZEROACC_ALL		BIT(19)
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
#define DST_ADDRESSES		1024
#define ARITHMETIC_EFFORT	8

/* Dst is addressed as 1024 rows of 16 bits. As 32-bit rows, the upper half starts at 256 or 512. */
u32 dst_locate(u32 row)
{
	return row % DST_ROWS | (row & DST_ROWS) / 2;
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
			right[column] = from[word & ELW_BROADCAST_COLUMN ? 0 : column];
		if (field(word, OPCODE) == ELWMUL)
			arith_elwmul(block->row[i], left, right, thread->phase);
		else
			arith_elwadd(block->row[i], left, right);
	}
}

static const char *check_arithmetic(struct thread *thread, u32 word, u32 row)
{
	u32 opcode = field(word, OPCODE);
	u32 known = opcode == MVMUL ? MVMUL_KNOWN :
		    opcode == ELWMUL ? ELW_KNOWN : ELW_KNOWN | ELW_ACCUMULATE;

	if (word & ~known || (opcode == ELWADD && thread->phase))
		return "that form of it, or ELWADD outside phase 0, is not modelled";
	if (!(config_for(thread, UNIT_MATRIX)[CONFIG_ALU] & ALU_MATRIX_FP32))
		return "only a 32-bit Dst is modelled";
	if (thread->src_row[SRC_A].at % (opcode == MVMUL ? COLUMNS : BLOCK_ROWS) ||
	    (thread->src_row[SRC_B].at | row) % BLOCK_ROWS)
		return "a row of SrcA, SrcB or Dst is misaligned";
	return NULL;
}

bool execute_arithmetic(struct thread *thread, u32 word)
{
	u32 row = dst_locate(field(word, MATRIX_DST) + thread->dst_row.at +
			     thread->word[THREAD_DST]);
	u32 mode = field(word, MATRIX_MODE), steps = thread->word[THREAD_DST_MODES + mode];
	bool overwrites = field(word, OPCODE) == ELWADD && !(word & ELW_ACCUMULATE);
	struct coproc *coproc = thread->coproc;
	struct dst_block *block = &coproc->dst[row / BLOCK_ROWS];
	u8 *cleared = &coproc->cleared[row / BLOCK_ROWS];
	const char *wrong;

	thread->stalled = !has_operands(coproc);
	if (thread->stalled || issue_must_wait(thread, coproc->matrix_free) ||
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

	matrix_step_rows(thread, mode);
	thread->phase = steps & PHASE_CLEAR ? 0 :
			(thread->phase + field(steps, PHASE_STEP)) % PHASES;
	return retire(thread, field(word, MATRIX_RELEASE));
}

bool execute_zeroacc(struct thread *thread, u32 word)
{
	u32 rows = word & ZEROACC_ALL ? DST_ROWS : DST_ROWS / 2;
	u32 first = field(word, MATRIX_DST) * rows;

	if (!(word & ZEROACC_HALF_OR_ALL) || word & ZEROACC_FLAGS || first >= DST_ROWS)
		return issue_refuse(thread, "only clearing half or all of Dst is modelled");
	if (issue_must_wait(thread, thread->coproc->matrix_free))
		return false;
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
	if (issue_must_wait(thread, thread->coproc->matrix_free))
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
