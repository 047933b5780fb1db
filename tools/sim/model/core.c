// SPDX-License-Identifier: GPL-2.0-only
/* Fetches and executes a core's instructions, and counts their clocks. */
#include "tile.h"
#include "timing.h"

#define CSR_NUMBER		MASK(31, 20)
#define CSR_IMMEDIATE		MASK(19, 15)
#define CSR_CFG0		0x7C0
#define CSR_MCYCLE		0xB00
#define CSR_CYCLE		0xC00
#define CSR_MHARTID		0xF14
#define CFG0_AT_RESET		(16 << 13)

/* A decoded instruction's tag is its address, with the cache's generation above that. */
#define GENERATION_STEP		(2 * MIB)
#define SMALL_FETCH_LINES	32
#define RUN_AHEAD_INSTRUCTIONS	256
#define INSTRUCTIONS_PER_EFFORT	4

static const char *const core_names[CORES] = { "BRISC", "TRISC0", "TRISC1", "TRISC2", "NCRISC" };

struct origin core_origin(const struct core *core)
{
	return (struct origin){
		.who = core_names[core->id], .coord = core->tile->coord, .pc = core->state.pc,
	};
}

/* The old mode ends at @time, which for a poll loop is before it was recognised as one. */
void core_set_mode(struct core *core, int mode, u64 time)
{
	static const char *const spans[] = {
		[CORE_RUNNING] = "running",
		[CORE_POLLING] = "polling",
		[CORE_BLOCKED] = "waiting for the coprocessor",
		[CORE_PARKED] = "parked",
	};

	time = later(time, core->mode_since);
	if (core->mode != CORE_RESET)
		trace_span(&core->track, spans[core->mode], core->mode_since, time);
	if (core->mode == CORE_POLLING && core->id == BRISC)
		chip.stats.brisc_wait += time - core->mode_since;
	core->mode_since = time;
	if (mode == (int)core->mode)
		return;
	core->mode = mode;
	core->tile->polling &= ~BIT(core->id);
	core->tile->polling |= (mode == CORE_POLLING) << core->id;
	if (mode == CORE_RUNNING)
		sched_at(&core->event, core->time);
	else
		sched_cancel(&core->event);
}

/* The core tries again the access that blocked it. */
void core_unblock(struct core *core)
{
	if (core->mode != CORE_BLOCKED)
		return;
	core->time = later(core->time, now);
	core_set_mode(core, CORE_RUNNING, now);
}

void core_forget_code(struct core *core)
{
	core->generation += GENERATION_STEP;
	if (!core->generation) {
		memset(core->decoded, 0, sizeof(core->decoded));
		core->generation = GENERATION_STEP;
	}
	memset(core->fetched_line, ~0, sizeof(core->fetched_line));
	core->time = later(core->time, now);
	poll_restart(core);
	if (core->mode == CORE_POLLING)
		core_set_mode(core, CORE_RUNNING, now);
}

void core_release(struct core *core, u32 pc)
{
	core->state = (struct core_state){ .pc = pc, .cfg0 = CFG0_AT_RESET };
	core->time = now;
	memset(core->private_ram, 0, sizeof(core->private_ram));
	core_forget_code(core);
	core_set_mode(core, CORE_RUNNING, now);
}

/* Code stays as first fetched until it is forgotten, far longer than a real cache could keep it. */
static struct instruction *fetch(struct core *core, u32 pc)
{
	struct instruction *in = &core->decoded[pc / sizeof(u32) % DECODED_INSTRUCTIONS];

	if (pc >= L1_BYTES || pc % sizeof(u32)) {
		(void)core_fault(core, "instruction fetch that is misaligned or outside L1");
		return NULL;
	}
	if (in->tag != (pc | core->generation)) {
		*in = decode(*(u32 *)(core->tile->l1 + pc), pc);
		in->tag = pc | core->generation;
		in->predicted = in->op == OP_JAL ? in->imm : pc + sizeof(u32);
	}
	return in;
}

/* For timing the cache has its real size. Returns whether @pc's line was in it. */
static bool touch_line(struct core *core, u32 pc)
{
	u32 lines = core->id == TRISC1 || core->id == NCRISC ? SMALL_FETCH_LINES : FETCH_LINES;
	u32 line = pc / LINE_BYTES, *slot = &core->fetched_line[line & (lines - 1)];
	bool hit = *slot == line;

	*slot = line;
	return hit;
}

static u32 or_combine_bytes(u32 a)
{
	u32 result = 0;

	for (u32 byte = MASK(7, 0); byte; byte <<= 8)
		result |= a & byte ? byte : 0;
	return result;
}

static __always_inline u32 compute(u32 op, u32 a, u32 b)
{
	switch (op) {
	case OP_ADD:
		return a + b;
	case OP_SUB:
		return a - b;
	case OP_SLL:
		return a << b % 32;
	case OP_SRL:
		return a >> b % 32;
	case OP_SRA:
		return (s32)a >> b % 32;
	case OP_SLT:
		return (s32)a < (s32)b;
	case OP_SLTU:
		return a < b;
	case OP_XOR:
		return a ^ b;
	case OP_OR:
		return a | b;
	case OP_AND:
		return a & b;
	case OP_SH1ADD:
		return (a << 1) + b;
	case OP_SH2ADD:
		return (a << 2) + b;
	case OP_SH3ADD:
		return (a << 3) + b;
	case OP_ANDN:
		return a & ~b;
	case OP_ORN:
		return a | ~b;
	case OP_XNOR:
		return ~(a ^ b);
	case OP_MIN:
		return MIN((s32)a, (s32)b);
	case OP_MINU:
		return MIN(a, b);
	case OP_MAX:
		return MAX((s32)a, (s32)b);
	case OP_MAXU:
		return MAX(a, b);
	case OP_ROL:
		return a << b % 32 | a >> -b % 32;
	case OP_ROR:
		return a >> b % 32 | a << -b % 32;
	case OP_CLZ:
		return a ? __builtin_clz(a) : 32;
	case OP_CTZ:
		return a ? __builtin_ctz(a) : 32;
	case OP_CPOP:
		return __builtin_popcount(a);
	case OP_SEXT_B:
		return (int8_t)a;
	case OP_SEXT_H:
		return (s16)a;
	case OP_ZEXT_H:
		return (u16)a;
	case OP_ORC_B:
		return or_combine_bytes(a);
	case OP_REV8:
		return __builtin_bswap32(a);
	case OP_SWAP:
		return b;
	case OP_MUL:
		return a * b;
	case OP_MULH:
		return (s64)(s32)a * (s32)b >> 32;
	case OP_MULHSU:
		return (s64)(s32)a * b >> 32;
	case OP_MULHU:
		return (u64)a * b >> 32;
	case OP_DIV:
		return b ? (s64)(s32)a / (s32)b : -1;
	case OP_DIVU:
		return b ? a / b : ~0U;
	case OP_REM:
		return b ? (s64)(s32)a % (s32)b : a;
	case OP_REMU:
		return b ? a % b : a;
	case OP_BEQ:
		return a == b;
	case OP_BNE:
		return a != b;
	case OP_BLT:
		return (s32)a < (s32)b;
	case OP_BGE:
		return (s32)a >= (s32)b;
	case OP_BLTU:
		return a < b;
	default:
		return a >= b;
	}
}

static u32 divide_clocks(u32 dividend, u32 divisor)
{
	return divisor <= 1 ? CLOCKS_DIVIDE_TRIVIAL :
			      MAX(CLOCKS_DIVIDE_MIN, 33 - __builtin_clz(dividend | 1));
}

static bool load(struct core *core, u32 op, u32 address, u32 *value, u64 *ready)
{
	u32 size = op == OP_LW ? 4 : op == OP_LH || op == OP_LHU ? 2 : 1;

	if (!memory_load(core, address, size, value, ready))
		return false;
	if (op == OP_LB || op == OP_LH)
		*value = op == OP_LB ? (int8_t)*value : (s16)*value;
	return true;
}

/* Both halves happen at one clock, and so with nothing between them. */
static bool atomic(struct core *core, u32 op, u32 address, u32 operand, u32 *old, u64 *ready)
{
	u64 start;

	if (address >= L1_BYTES)
		return core_fault(core, "atomic instruction on %#x, outside L1", address);
	memory_fence(core);
	start = core->time;
	if (!memory_load(core, address, sizeof(u32), old, ready))
		return false;
	core->time = start;
	*ready = start + CLOCKS_ATOMIC;
	return memory_store(core, address, sizeof(u32), compute(op, *old, operand));
}

static bool access_csr(struct core *core, const struct instruction *in, u32 operand, u32 *old)
{
	u32 number = field(in->imm, CSR_NUMBER), *cfg0 = &core->state.cfg0;

	operand |= field(in->imm, CSR_IMMEDIATE);
	if (number == CSR_CFG0) {
		*old = *cfg0;
		*cfg0 = in->op == OP_CSRRW ? operand :
			in->op == OP_CSRRS ? *old | operand : *old & ~operand;
		if ((*old ^ *cfg0) & CFG0_NO_FUSION && !(*old & CFG0_NO_PREDICTION))
			core_hazard(core, "instruction fusion is switched while branches are predicted");
		if (*cfg0 & CFG0_NO_L0)
			memory_fence(core);
	} else if (number == CSR_CYCLE || number == CSR_MCYCLE) {
		*old = core->time;
		poll_restart(core);
	} else if (number != CSR_MHARTID) {
		return core_fault(core, "unknown CSR %#x", number);
	}
	core->time += CLOCKS_SERIALISE - 1;
	return true;
}

/* Each branch is predicted to go where it went last. The prefetcher hides straight-line misses. */
static void jump(struct core *core, struct instruction *in, u32 target)
{
	u32 pc = core->state.pc;

	if (in->predicted != target)
		core->time += CLOCKS_MISPREDICT;
	in->predicted = target;
	if (!touch_line(core, target) && target != pc + sizeof(u32))
		core->time += CLOCKS_FETCH_MISS;
	core->state.pc = target;
	if (target <= pc)
		poll_jumped_back(core);
}

/* Returns false if the instruction has to wait, and then it has changed nothing but the time. */
static __always_inline bool execute(struct core *core, struct instruction *in)
{
	u32 a = core->state.x[in->rs1], b = core->state.x[in->rs2];
	u32 next = core->state.pc + sizeof(u32), result = 0, target = next;
	bool done = true;
	u64 ready = 0;

	core->time = later(core->time, later(core->ready[in->rs1], core->ready[in->rs2]));
	switch (in->op) {
	case OP_ADD ... OP_SWAP:
		result = compute(in->op, a, b + in->imm);
		break;
	case OP_MUL ... OP_MULHU:
		result = compute(in->op, a, b);
		ready = core->time + CLOCKS_MULTIPLY;
		break;
	case OP_DIV ... OP_REMU:
		result = compute(in->op, a, b);
		core->time += divide_clocks(a, b) - 1;
		break;
	case OP_BEQ ... OP_BGEU:
		target = compute(in->op, a, b) ? in->imm : next;
		break;
	case OP_JAL:
	case OP_JALR:
		result = next;
		target = (a + in->imm) & ~1U;
		break;
	case OP_LB ... OP_LHU:
		done = load(core, in->op, a + in->imm, &result, &ready);
		break;
	case OP_SB ... OP_SW:
		done = memory_store(core, a + in->imm, 1 << (in->op - OP_SB), b);
		break;
	case OP_AMO:
		done = atomic(core, in->imm, a, b, &result, &ready);
		break;
	case OP_FENCE:
		memory_fence(core);
		core->time += CLOCKS_SERIALISE - 1;
		break;
	case OP_CSRRW ... OP_CSRRC:
		done = access_csr(core, in, a, &result);
		break;
	case OP_PUSH:
		done = memory_push(core, in->imm);
		break;
	case OP_PAUSE:
		core_set_mode(core, CORE_PARKED, core->time);
		return false;
	default:
		return core_fault(core, "illegal instruction %#010x",
				  *(u32 *)(core->tile->l1 + core->state.pc));
	}
	if (!done)
		return false;
	if (in->rd != REGISTERS)
		core->state.x[in->rd] = result;
	core->ready[in->rd] = ready;
	core->time++;
	if (in->op >= OP_BEQ && in->op <= OP_JALR) {
		jump(core, in, target);
	} else {
		core->state.pc = next;
		if (!(next % LINE_BYTES))
			touch_line(core, next);
	}
	return true;
}

static void run(struct event *event)
{
	struct core *core = container_of(event, struct core, event);
	u32 count;

	for (count = 0; count < RUN_AHEAD_INSTRUCTIONS && core->mode == CORE_RUNNING; count++) {
		struct instruction *in = fetch(core, core->state.pc);

		if (!in || !execute(core, in))
			break;
	}
	chip.stats.instructions += count;
	effort += count / INSTRUCTIONS_PER_EFFORT;
	if (core->mode == CORE_RUNNING)
		sched_at(event, core->time);
}

void core_init(struct core *core, struct tile *tile, u32 id)
{
	core->event.fire = run;
	core->tile = tile;
	core->id = id;
	core->track = (struct track){ .title = core_names[id], .coord = tile->coord, .row = id };
}
