/* SPDX-License-Identifier: GPL-2.0-only */
/* The model's own tests: how they reach a chip library and write tiny programs for it. */
#ifndef MODEL_TEST_H
#define MODEL_TEST_H

#include "../../chip.h"

#define XY(x, y)	((x) + 64 * (y))
#define HOME		XY(1, 2)
#define NEIGHBOUR	XY(2, 2)
#define ARC		XY(8, 0)
#define PCIE		XY(19, 24)
/* Bank 0 of a p150, whose firmware uses tile 0. */
#define DRAM_TILE(k)	XY(17, 12 + (k))

/* Places in L1. */
#define FLAG		0x20000
#define RESULT		0x20100
#define BUFFER		0x30000
#define OTHER_BUFFER	0x40000
#define OUTPUT		0x50000
#define POWER_ON_WORD	0xDBDBDBDB

#define SOFT_RESET	0xFFB121B0
#define ALL_HELD	0x47800
#define NIU(noc)	(0xFFB20000 + 0x10000 * (noc))
#define NIU_ISSUE	0x40
#define NIU_WRITE_ACKS	0x204
#define NIU_READS	0x208
#define NIU_ID_0	0x240
#define NOC_READ	0x2090
#define NOC_ADD		0x2091
#define NOC_WRITE	0x2092
#define NOC_MULTICAST	0x81B2
#define ATOMIC_ADD	0x107C

enum { BRISC, TRISC0, TRISC1, TRISC2 };
/* The helpers overwrite SCRATCH and ADDRESS. */
enum { ZERO, SCRATCH = 5, ADDRESS, VALUE };

#define FENCE		0x0FF0000F
#define EBREAK		0x00100073

#define TT(opcode, fields) ((uint32_t)(opcode) << 24 | (fields))

enum {
	MOP = 0x01, NOP = 0x02, REPLAY = 0x04, ZEROACC = 0x10, MVMUL = 0x26,
	PACR = 0x41, UNPACR = 0x42, SETDMAREG = 0x45, SETADCXX = 0x5E, SFPLOAD = 0x70,
	SFPSTORE = 0x72,
	SFPIADD = 0x79, SFPMAD = 0x84, STALLWAIT = 0xA2, SEMPOST = 0xA4,
	SEMWAIT = 0xA6, WRCFG = 0xB0, SETC16 = 0xB2,
};

#define BLOCK_ALL	(511 << 15)
#define WAIT_SCALAR	1
#define WAIT_MATRIX	16
#define CLEAR_ALL	(3 << 19)
#define MOP_WORDS	0xFFB80000
#define TEMPLATE_1	(1 << 23)

struct test {
	const char *name;
	void (*run)(void);
	/* Part of the message with which the model must stop, or NULL if it must not. */
	const char *message;
};

/* Each ends with an empty row. */
extern const struct test chip_tests[], core_tests[], noc_tests[], coproc_tests[];

#define expect(condition) expect_at(condition, #condition, __LINE__)
void expect_at(bool holds, const char *condition, int line);

/* host.c */

void host_write(uint32_t tile, uint64_t address, const void *data, uint32_t size);
void poke(uint32_t tile, uint64_t address, uint32_t value);
uint32_t peek(uint32_t tile, uint64_t address);
bool arc_message(uint32_t message);
void reset_chip(void);
void power_up(void);
void command(const char *line);
long long statistic(const char *key);
void settle(void);

/* program.c: appends to one program, which start() ends with an endless loop and loads. */

uint32_t here(void);
void emit(uint32_t word);
void set(uint32_t reg, uint32_t value);
void add(uint32_t rd, uint32_t rs, int32_t immediate);
void load(uint32_t reg, uint32_t address);
void save(uint32_t reg, uint32_t address);
void store(uint32_t address, uint32_t value);
void branch_unless_equal(uint32_t rs1, uint32_t rs2, uint32_t target);
void wait_for(uint32_t address, uint32_t value, bool fenced);
void noc_command(uint32_t noc, uint32_t control, uint32_t tile, uint32_t remote, uint32_t local,
		 uint32_t length);
void push(uint32_t instruction);
void configure(uint32_t word, uint32_t value);
void start(uint32_t core);
void run(uint32_t core);

#endif
