/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Tensix coprocessor: three instruction threads and the units that they share.
 *
 * Arithmetic happens when an instruction issues, and the time at which its unit
 * would finish is kept, to hold back waits. order.c catches uses that lack a wait.
 * The unpackers read L1, and the packer writes it, only when they finish.
 */
#ifndef MODEL_COPROC_H
#define MODEL_COPROC_H

#include "model.h"

#ifdef __x86_64__
#define VECTORISED __attribute__((__target_clones__("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

#define COPROC_REGISTERS	0xFFE00000
#define MOP_WORDS_BASE		0xFFB80000

#define THREADS			3
#define FIFO_ENTRIES		32
#define MOP_WORDS		9
#define REPLAY_ENTRIES		32
#define GPRS			64
#define SEMAPHORES		8
#define THREAD_WORDS		64
#define CONFIG_WORDS		224
#define COLUMNS			16
#define SRC_ROWS		64
#define DST_ROWS		512
#define DST_ADDRESSES		1024
#define BLOCK_ROWS		8
#define LREGS			16
#define LANES			32
#define FLAG_STACK		8
#define PACK_ROWS		4
#define PACKS_IN_FLIGHT		32
#define CURSOR_Y_LIMIT		BIT(13)
#define CURSOR_Z_LIMIT		BIT(8)
/* Tiles are addressed in units of this many bytes, less one. */
#define TILE_ADDRESS_UNIT	16

#define OPCODE			MASK(31, 24)

enum {
	MOP = 0x01, NOP = 0x02, REPLAY = 0x04, MOVD2A = 0x08, MOVD2B = 0x0A, ZEROACC = 0x10,
	MOVA2D = 0x12, TRNSPSRCB = 0x16, MVMUL = 0x26, ELWMUL = 0x27, ELWADD = 0x28, ELWSUB = 0x30,
	SETRWC = 0x37, PACR = 0x41,
	UNPACR = 0x42, UNPACR_NOP = 0x43, SETDMAREG = 0x45, SETADCXY = 0x51, SETADCZW = 0x54,
	ADDDMAREG = 0x58, SETADCXX = 0x5E, STALLWAIT = 0xA2, SEMINIT = 0xA3,
	SEMPOST = 0xA4, SEMGET = 0xA5, SEMWAIT = 0xA6, WRCFG = 0xB0, SETC16 = 0xB2,
};

/* The vector unit's opcodes have no gaps. */
enum {
	SFPLOAD = 0x70, SFPLOADI, SFPSTORE, SFPLUT, SFPMULI, SFPADDI, SFPDIVP2, SFPEXEXP,
	SFPEXMAN = 0x78, SFPIADD, SFPSHFT, SFPSETCC, SFPMOV, SFPABS, SFPAND, SFPOR,
	SFPNOT = 0x80, SFPLZ, SFPSETEXP, SFPSETMAN, SFPMAD, SFPADD, SFPMUL, SFPPUSHC,
	SFPPOPC = 0x88, SFPSETSGN, SFPENCC, SFPCOMPC, SFPTRANSP, SFPXOR, SFPSTOCHRND, SFPNOP,
	SFPCAST = 0x90, SFPCONFIG, SFPSWAP, SFPLOADMACRO, SFPSHFT2, SFPLUTFP32, SFPLE, SFPGT,
	SFPMUL24 = 0x98, SFPARECIP,
};

enum unit {
	UNIT_UNPACK0, UNIT_UNPACK1, UNIT_PACK, UNIT_MATRIX, UNIT_VECTOR, UNIT_SCALAR, UNIT_CONFIG,
	UNITS,
};

#define TRACED_UNITS (UNIT_VECTOR + 1)

enum { SRC_A, SRC_B, SRCS };
enum {
	FORMAT_FP32 = 0, FORMAT_TF32 = 4, FORMAT_BF16 = 5, FORMAT_BFP8 = 6, FORMAT_BFP4 = 7,
	FORMAT_INT16 = 9,
};

#define DATUMS_PER_EXPONENT	16

static inline u32 format_bits(u32 format)
{
	return format == FORMAT_FP32 ? 32 : format == FORMAT_BFP8 ? 8 :
	       format == FORMAT_BFP4 ? 4 : 16;
}

static inline bool format_is_block(u32 format)
{
	return format == FORMAT_BFP8 || format == FORMAT_BFP4;
}

/* The shared configuration words. Unpacker 1's lie UNPACKER_STRIDE above unpacker 0's. */
enum {
	CONFIG_ALU = 1, CONFIG_PACK_XY_STRIDES = 12, CONFIG_PACK_ZW_STRIDES = 13,
	CONFIG_PACK_READ = 18, CONFIG_PACK_EDGE = 24, CONFIG_PACK_COUNTERS = 28,
	CONFIG_TILE = 64, CONFIG_TILE_DIMS = 65, CONFIG_PACK_ADDRESS = 69, CONFIG_PACK_FORMAT = 70,
	CONFIG_UNPACK_MODE = 72, CONFIG_UNPACK_PLAIN = 73, CONFIG_UNPACK_ADDRESS = 76,
	CONFIG_SRCA_ADDRESS = 84, CONFIG_SRCA_X_DIM = 86, CONFIG_PACK_DST = 180,
	CONFIG_RELU = 2, CONFIG_SCRUBBER = 3, CONFIG_PACK_SECTIONS = 68,
	CONFIG_PACK_ACCUMULATE = 71, CONFIG_SRCA_EXPONENT = 50,
	CONFIG_INVALIDATE = 185, UNPACKER_STRIDE = 48,
};

#define ALU_SRCA_FORMAT		MASK(20, 17)
#define ALU_PACK_FORMAT		MASK(28, 25)
#define ALU_MATRIX_FP32		BIT(29)
#define ALU_VECTOR_FP32		BIT(30)
#define SOURCES_KEEP_DENORMALS	BIT(0)		/* in the same word as ReLU */
#define UNPACK_TO_DST		BIT(4)
#define UNPACK_FORCES_EXPONENT	BIT(8)
#define RELU_ON			BIT(2)
#define PACK_ACCUMULATES	BIT(19)

/* The words of each thread. */
enum {
	THREAD_BANK = 0, THREAD_DST = 1, THREAD_SRCA_FORMAT_GIVEN = 2, THREAD_SRCA_SET = 5,
	THREAD_SRC_MODES = 12, THREAD_DST_MODES = 28, THREAD_PACK_MODES = 37, THREAD_CONTEXT = 41,
};

#define FLOAT_SIGN		BIT(31)
#define FLOAT_EXPONENT		MASK(30, 23)
#define FLOAT_FRACTION		MASK(22, 0)
#define FLOAT_FRACTION_BITS	23
#define FLOAT_BIAS		127
#define FLOAT_EXPONENT_MAX	255
#define BF16_SIGN		BIT(15)
#define BF16_EXPONENT		MASK(14, 7)
#define BF16_FRACTION		MASK(6, 0)

/* A row counter, and the mark that a carriage return steps from. */
struct counter {
	u32 at, mark;
};

enum { AXIS_X, AXIS_Y, AXIS_Z, AXIS_W, AXES };

/* An unpacker's or the packer's place: channel 0 in what it reads, 1 in what it writes. */
struct cursor {
	struct counter channel[2][AXES];
};

struct thread {
	struct event event;
	struct coproc *coproc;
	struct core *trisc;
	u64 time;
	bool stalled;		/* until a bank or a semaphore changes */

	/* The front end. */
	struct {
		u32 word;
		struct origin origin;
	} fifo[FIFO_ENTRIES];
	u32 pushed, popped;
	u32 mops;		/* queued or expanding */
	bool mops_unfinished;	/* the processor has not waited for the last one */
	u32 to_record;		/* as counted by whoever pushes */
	u32 mop_word[MOP_WORDS];
	struct {
		bool active, replayed;
		u32 outer, step;
	} mop;
	struct {
		u32 buffer[REPLAY_ENTRIES];
		u32 index, left;
		enum { REPLAY_PLAY, REPLAY_RECORD, REPLAY_RECORD_AND_PLAY } mode;
	} replay;

	/* The wait gate. */
	bool holding;
	u32 held;
	struct origin origin;
	u32 wait;		/* the latched STALLWAIT or SEMWAIT, or zero */
	u32 blocked;
	u64 blocked_until;
	u64 done[UNITS];
	u32 previous;		/* the opcode of the last instruction to issue */

	/* A bit for each block of Dst that a unit uses, or register that the scalar unit writes. */
	u64 unfinished[UNITS];
	u64 awaited[UNITS];	/* those that the latched wait covers */
	bool awaiting;

	u32 gpr[GPRS];
	u16 word[THREAD_WORDS];
	bool bank_chosen;
	u32 last_config_users;
	struct counter src_row[SRCS], dst_row;
	u32 phase;
	struct cursor cursor[UNIT_PACK + 1];
};

struct src_bank {
	u16 row[SRC_ROWS][COLUMNS];
	u64 stamp;		/* differs for every content that any bank has had */
	bool valid;
};

struct unpacker {
	struct event event;
	struct coproc *coproc;
	struct src_bank bank[2];
	u32 filling, in_use;
	/* The UNPACR under way. */
	u32 format, exponents, data, first, count, row;
	bool forced;
	u8 forced_exponent;
	bool transpose, hand_over, to_dst;
};

struct packer {
	struct event event;
	u64 free;
	bool mid_tile;
	u32 address, exponents_address;
	u32 started, finished;
	struct pack_write {
		u64 time;
		u32 address, exponents_address, format;
		bool accumulates;
		u8 exponent[PACK_ROWS];
		union {
			u32 word[PACK_ROWS * COLUMNS];
			u16 half[PACK_ROWS * COLUMNS];
			u8 byte[PACK_ROWS * COLUMNS];
		};
	} write[PACKS_IN_FLIGHT];
};

struct vector_unit {
	u32 lreg[LREGS][LANES];
	u32 flags;
	bool use_flags;
	struct {
		u32 flags;
		bool use_flags;
	} stack[FLAG_STACK];
	u32 depth;
	u32 lane_config;
	u32 random[LANES];
	u64 free;
	/* The last instruction's result, as a mask of registers, if it takes two clocks. */
	u32 slow_result, slow_opcode;
	u64 slow_done;
};

struct dst_block {
	u32 row[BLOCK_ROWS][COLUMNS];
	u64 written;		/* when the matrix unit can read it again */
};

struct coproc {
	struct tile *tile;
	struct thread thread[THREADS];
	u32 semaphore[SEMAPHORES], semaphore_max[SEMAPHORES];
	u32 config[CONFIG_WORDS];
	u32 stuck_word, stuck_bits;	/* an injected fault: no write clears these */
	bool dirty;		/* it may hold values whose effect is not modelled */
	u32 matrix_last;	/* the opcode of its last instruction */
	u64 matrix_free, l1_port_free;
	struct track track[TRACED_UNITS];
	struct packer packer;
	struct unpacker unpacker[SRCS];
	bool powered;
	struct vector_unit vector;
	u8 cleared[DST_ROWS / BLOCK_ROWS];	/* a bit for each row */
	struct dst_block dst[DST_ROWS / BLOCK_ROWS];
};

struct core;

/* coproc.c */

void coproc_init(struct coproc *coproc, struct tile *tile);
void coproc_power_on(struct coproc *coproc);
const u32 *coproc_read(struct core *core, u32 address);
bool coproc_write(struct core *core, u32 address, u32 value);
void coproc_push_inline(struct core *core, u32 word);

/* dirt.c */

void dirt_leave(struct tile *tile);
void dirt_check(struct thread *thread);

/* expand.c */

void expand_abandon(struct thread *thread);
bool expand_next(struct thread *thread);
u32 expand_recorded_count(u32 word);

/* issue.c */

void issue_init(struct thread *thread);
bool issue_knows(u32 word);
void issue_kick(struct thread *thread);
void issue_retry_stalled(struct coproc *coproc);
bool issue_is_drained(const struct thread *thread);
void issue_occupy(struct thread *thread, enum unit unit, u64 until, u64 done);
bool issue_refuse(struct thread *thread, const char *why);
void semaphore_step(const struct origin *origin, struct coproc *coproc, u32 index, int step);

/* order.c */

void order_begin(struct thread *thread, enum unit unit, u32 what);
bool order_is_unfinished(const struct thread *thread, enum unit unit, u32 what);
void order_await(struct thread *thread, u32 units);
void order_finish(struct thread *thread);
bool order_uses_dst(const struct thread *thread);
struct dst_block *dst_use(struct thread *thread, enum unit unit, u32 row);

/* The wait that an instruction has for something that is ready at @time. */
static inline bool issue_must_wait(struct thread *thread, u64 time)
{
	if (time <= thread->time)
		return false;
	thread->time = time;
	return true;
}

/*
 * The instructions. One that cannot issue yet moves its thread's time forward or
 * marks it stalled, and returns false. Any other is over and takes a clock.
 */

/* config.c */
bool execute_setdmareg(struct thread *thread, u32 word);
bool execute_adddmareg(struct thread *thread, u32 word);
bool execute_wrcfg(struct thread *thread, u32 word);
bool execute_setc16(struct thread *thread, u32 word);
bool execute_setadc(struct thread *thread, u32 word);
bool config_is_modelled(u32 index, u32 value);
bool thread_word_is_modelled(u32 index, u32 value);
void config_write(const struct origin *origin, struct coproc *coproc, u32 index, u32 value);
const u32 *config_for(struct thread *thread, enum unit unit);
void counter_step(struct counter *counter, u32 step, bool from_mark, bool clear, u32 limit);

/* unpack.c */
void unpacker_init(struct unpacker *unpacker, struct coproc *coproc);
void unpacker_hand_over(struct unpacker *unpacker);
void unpacker_reset_banks(struct unpacker *unpacker);
void src_bank_changed(struct src_bank *bank);
bool execute_unpacr(struct thread *thread, u32 word);
bool execute_unpacr_nop(struct thread *thread, u32 word);

/* pack.c */
void packer_init(struct packer *packer);
bool execute_pacr(struct thread *thread, u32 word);

/* matrix.c */
bool execute_arithmetic(struct thread *thread, u32 word);
bool execute_trnspsrcb(struct thread *thread, u32 word);
bool execute_mova2d(struct thread *thread, u32 word);
bool execute_move_from_dst(struct thread *thread, u32 word);
bool execute_zeroacc(struct thread *thread, u32 word);
bool execute_setrwc(struct thread *thread, u32 word);
bool matrix_is_private(const struct thread *thread, u32 word);
void matrix_step_rows(struct thread *thread, u32 mode);
u32 dst_locate(u32 row);
u32 dst_to_stored(u32 value);
u32 dst_from_stored(u32 bits);

/* vector.c */
void vector_power_on(struct vector_unit *vector);
bool execute_vector(struct thread *thread, u32 word);

/* arith.c */
void arith_mvmul(u32 dst[][COLUMNS], const struct src_bank *a, u32 a_row,
		 const struct src_bank *b, u32 b_row, u32 phase);
void arith_elwmul(u32 *dst, const u16 *a, const u16 *b, u32 phase);
void arith_elwadd(u32 *dst, const u16 *a, const u16 *b);
u32 arith_multiply_add(u32 a, u32 b, u32 c);
void arith_multiply_add_lanes(u32 *result, const u32 *a, const u32 *b, const u32 *c, u32 a_sign,
			      u32 c_sign);

#endif
