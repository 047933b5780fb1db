// SPDX-License-Identifier: GPL-2.0-only
/* Decodes RV32IM, Zicsr, Zba, Zbb, Zaamo and inline coprocessor instructions. */
#include "core.h"

#define OPCODE		MASK(6, 2)
#define UNCOMPRESSED	MASK(1, 0)
#define RD		MASK(11, 7)
#define FUNCT3		MASK(14, 12)
#define RS1		MASK(19, 15)
#define RS2		MASK(24, 20)
#define FUNCT7		MASK(31, 25)
#define FUNCT5		MASK(31, 27)
#define IMM12		MASK(31, 20)
#define IMM20		MASK(31, 12)

enum {
	LOAD = 0, MISC_MEM = 3, OP_IMM = 4, AUIPC = 5, STORE = 8, AMO = 11, OP = 12, LUI = 13,
	BRANCH = 24, JALR = 25, JAL = 27, SYSTEM = 28,
};

enum { F3_SHIFT_LEFT = 1, F3_WORD = 2, F3_IMMEDIATE = 4, F3_SHIFT_RIGHT = 5 };

enum {
	F7_BASE = 0, F7_MUL = 1, F7_ZEXT = 4, F7_MINMAX = 5, F7_SHADD = 16, F7_ALTERNATE = 32,
	F7_ROTATE = 48,
};

enum { IMM_ORC_B = 0x287, IMM_REV8 = 0x698 };

/* By funct7, then funct3. */
static const u8 register_ops[128][8] = {
	[F7_BASE] = { OP_ADD, OP_SLL, OP_SLT, OP_SLTU, OP_XOR, OP_SRL, OP_OR, OP_AND },
	[F7_MUL] = { OP_MUL, OP_MULH, OP_MULHSU, OP_MULHU, OP_DIV, OP_DIVU, OP_REM, OP_REMU },
	[F7_ZEXT] = { [4] = OP_ZEXT_H },
	[F7_MINMAX] = { [4] = OP_MIN, OP_MINU, OP_MAX, OP_MAXU },
	[F7_SHADD] = { [2] = OP_SH1ADD, [4] = OP_SH2ADD, [6] = OP_SH3ADD },
	[F7_ALTERNATE] = { OP_SUB, [4] = OP_XNOR, OP_SRA, OP_ORN, OP_ANDN },
	[F7_ROTATE] = { [1] = OP_ROL, [5] = OP_ROR },
};

/* By rs2. */
static const u8 unary_ops[32] = { OP_CLZ, OP_CTZ, OP_CPOP, [4] = OP_SEXT_B, OP_SEXT_H };

/* By funct3. */
static const u8 load_ops[8] = { OP_LB, OP_LH, OP_LW, [4] = OP_LBU, OP_LHU };
static const u8 store_ops[8] = { OP_SB, OP_SH, OP_SW };
static const u8 branch_ops[8] = { OP_BEQ, OP_BNE, [4] = OP_BLT, OP_BGE, OP_BLTU, OP_BGEU };
static const u8 csr_ops[4] = { OP_ILLEGAL, OP_CSRRW, OP_CSRRS, OP_CSRRC };

/* By funct5. */
static const u8 atomic_ops[32] = {
	OP_ADD, OP_SWAP, [4] = OP_XOR, [8] = OP_OR, [12] = OP_AND,
	[16] = OP_MIN, [20] = OP_MAX, [24] = OP_MINU, [28] = OP_MAXU,
};

static u8 immediate_op(u32 word)
{
	u32 funct3 = field(word, FUNCT3), funct7 = field(word, FUNCT7), imm = field(word, IMM12);

	if (funct3 == F3_SHIFT_LEFT && funct7 == F7_ROTATE)
		return unary_ops[field(word, RS2)];
	if (funct3 == F3_SHIFT_RIGHT && (imm == IMM_ORC_B || imm == IMM_REV8))
		return imm == IMM_ORC_B ? OP_ORC_B : OP_REV8;
	if (funct3 != F3_SHIFT_LEFT && funct3 != F3_SHIFT_RIGHT)
		return register_ops[F7_BASE][funct3];
	if (funct7 == F7_BASE || funct7 == F7_ALTERNATE || funct7 == F7_ROTATE)
		return register_ops[funct7][funct3];
	return OP_ILLEGAL;
}

static u32 branch_offset(u32 word)
{
	return (u32)signed_field(word, BIT(31)) << 12 | field(word, BIT(7)) << 11 |
	       field(word, MASK(30, 25)) << 5 | field(word, MASK(11, 8)) << 1;
}

static u32 jump_offset(u32 word)
{
	return (u32)signed_field(word, BIT(31)) << 20 | (word & MASK(19, 12)) |
	       field(word, BIT(20)) << 11 | field(word, MASK(30, 21)) << 1;
}

static struct instruction make(u8 op, u8 rd, u8 rs1, u8 rs2, u32 imm)
{
	return (struct instruction){
		.op = op, .rd = rd ?: REGISTERS, .rs1 = rs1, .rs2 = rs2, .imm = imm,
	};
}

struct instruction decode(u32 word, u32 pc)
{
	u8 rd = field(word, RD), rs1 = field(word, RS1), rs2 = field(word, RS2);
	u32 funct3 = field(word, FUNCT3), imm = signed_field(word, IMM12);

	if ((word & UNCOMPRESSED) != UNCOMPRESSED)
		return make(OP_PUSH, 0, 0, 0, word >> 2 | word << 30);
	switch (field(word, OPCODE)) {
	case LUI:
		return make(OP_ADD, rd, 0, 0, word & IMM20);
	case AUIPC:
		return make(OP_ADD, rd, 0, 0, pc + (word & IMM20));
	case OP:
		return make(register_ops[field(word, FUNCT7)][funct3], rd, rs1, rs2, 0);
	case OP_IMM:
		return make(immediate_op(word), rd, rs1, 0, imm);
	case LOAD:
		return make(load_ops[funct3], rd, rs1, 0, imm);
	case STORE:
		return make(store_ops[funct3], 0, rs1, rs2, (imm & MASK(31, 5)) | rd);
	case BRANCH:
		return make(branch_ops[funct3], 0, rs1, rs2, pc + branch_offset(word));
	case JAL:
		return make(OP_JAL, rd, 0, 0, pc + jump_offset(word));
	case JALR:
		return make(funct3 ? OP_ILLEGAL : OP_JALR, rd, rs1, 0, imm);
	case MISC_MEM:
		return make(funct3 ? OP_ILLEGAL : OP_FENCE, 0, 0, 0, 0);
	case AMO:
		imm = atomic_ops[field(word, FUNCT5)];
		return make(imm && funct3 == F3_WORD ? OP_AMO : OP_ILLEGAL, rd, rs1, rs2, imm);
	case SYSTEM:
		if (!funct3)
			return make(imm <= 1 && !rd && !rs1 ? OP_PAUSE : OP_ILLEGAL, 0, 0, 0, 0);
		if (funct3 & F3_IMMEDIATE)
			return make(csr_ops[funct3 - F3_IMMEDIATE], rd, 0, 0, word & (IMM12 | RS1));
		return make(csr_ops[funct3], rd, rs1, 0, word & IMM12);
	}
	return make(OP_ILLEGAL, 0, 0, 0, 0);
}
