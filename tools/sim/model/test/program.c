// SPDX-License-Identifier: GPL-2.0-only
/* Just enough of a RISC-V assembler for the tests, which so need no cross compiler. */
#include "test.h"

#define MAX_WORDS		4096
#define BRISC_RESET_BIT		11
#define TRISC_RESET_PCS		0xFFB12228
#define TRISC_OVERRIDE		0xFFB12234

enum { LW = 0x2003, ADDI = 0x13, SW = 0x2023, LUI = 0x37, BNE = 0x1063, JUMP_TO_SELF = 0x6F };

static uint32_t program[MAX_WORDS], words;

static uint32_t bits(uint32_t value, int high, int low)
{
	return value << (31 - high) >> (31 - high + low);
}

uint32_t here(void)
{
	return words * sizeof(*program);
}

void emit(uint32_t word)
{
	expect(words < MAX_WORDS);
	program[words++] = word;
}

void add(uint32_t rd, uint32_t rs, int32_t immediate)
{
	emit(ADDI | rd << 7 | rs << 15 | (uint32_t)immediate << 20);
}

void set(uint32_t reg, uint32_t value)
{
	emit(LUI | reg << 7 | bits(value + (1 << 11), 31, 12) << 12);
	add(reg, reg, value);
}

void load(uint32_t reg, uint32_t address)
{
	set(ADDRESS, address);
	emit(LW | reg << 7 | ADDRESS << 15);
}

void save(uint32_t reg, uint32_t address)
{
	set(ADDRESS, address);
	emit(SW | ADDRESS << 15 | reg << 20);
}

void store(uint32_t address, uint32_t value)
{
	set(SCRATCH, value);
	save(SCRATCH, address);
}

void branch_unless_equal(uint32_t rs1, uint32_t rs2, uint32_t target)
{
	uint32_t offset = target - here();

	emit(BNE | rs1 << 15 | rs2 << 20 | bits(offset, 12, 12) << 31 | bits(offset, 10, 5) << 25 |
	     bits(offset, 4, 1) << 8 | bits(offset, 11, 11) << 7);
}

void wait_for(uint32_t address, uint32_t value, bool fenced)
{
	uint32_t loop;

	set(VALUE, value);
	loop = here();
	if (fenced)
		emit(FENCE);
	load(SCRATCH, address);
	branch_unless_equal(SCRATCH, VALUE, loop);
}

/* Fills slot 0 and issues it, without reading it back. */
void noc_command(uint32_t noc, uint32_t control, uint32_t tile, uint32_t remote, uint32_t local,
		 uint32_t length)
{
	uint32_t ends[2][3] = { { remote, 0, tile }, { local, 0, HOME } };
	uint32_t rest[3] = { 0, control, length };
	bool write = control & 2;

	for (int i = 0; i < 3; i++) {
		store(NIU(noc) + 4 * i, ends[write][i]);
		store(NIU(noc) + 4 * (3 + i), ends[!write][i]);
		store(NIU(noc) + 4 * (6 + i), rest[i]);
	}
	store(NIU(noc) + NIU_ISSUE, 1);
}

void push(uint32_t instruction)
{
	emit(instruction << 2 | instruction >> 30);
}

void configure(uint32_t word, uint32_t value)
{
	push(TT(SETDMAREG, bits(value, 15, 0) << 8));
	push(TT(SETDMAREG, bits(value, 31, 16) << 8 | 1));
	push(TT(STALLWAIT, BLOCK_ALL | WAIT_SCALAR));
	push(TT(WRCFG, word));
	push(TT(NOP, 0));
}

void start(uint32_t core)
{
	uint32_t pc = core * sizeof(program);

	emit(JUMP_TO_SELF);
	host_write(HOME, pc, program, here());
	words = 0;
	if (core != BRISC) {
		poke(HOME, TRISC_RESET_PCS + 4 * (core - TRISC0), pc);
		poke(HOME, TRISC_OVERRIDE, 7);
	}
	poke(HOME, SOFT_RESET, peek(HOME, SOFT_RESET) & ~(1 << (BRISC_RESET_BIT + core)));
}

void run(uint32_t core)
{
	start(core);
	settle();
}
