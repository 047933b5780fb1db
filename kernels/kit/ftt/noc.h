/* SPDX-License-Identifier: MIT */
/*
 * Transfers between this core's L1 and any tile, for BRISC (NoC 0) and NCRISC (NoC 1).
 *
 * Transfers finish late and in any order. The two addresses of one must agree modulo
 * 16, and modulo 64 for a read from DRAM or the host.
 */
#ifndef FTT_NOC_H
#define FTT_NOC_H

#include <ftt/core.h>

#define FTT_NOC		(FTT_PROCESSOR == FTT_NCRISC)

/* The NIU counts unfinished transfers by these ids, so no count is kept in software. */
enum ftt_noc_id {
	FTT_ID_READ = 1,
	FTT_ID_WRITE,
	FTT_ID_SIGNAL,
	FTT_ID_MULTICAST,
	FTT_ID_FIRMWARE,
	FTT_ID_TABLE,
	FTT_ID_PROGRAM,
	FTT_ID_USER = 8,	/* this and the seven after it are free */
};

#define FTT_NOC_READ		(FTT_NIU_ACKNOWLEDGE | FTT_NIU_STATIC_VC | FTT_NIU_VC(1))
#define FTT_NOC_WRITE		(FTT_NOC_READ | FTT_NIU_WRITE)
#define FTT_NOC_ATOMIC		(FTT_NOC_READ | FTT_NIU_ATOMIC)
#define FTT_NOC_MULTICAST	(FTT_NIU_WRITE | FTT_NIU_ACKNOWLEDGE | FTT_NIU_STATIC_VC | \
				 FTT_NIU_MULTICAST | FTT_NIU_RESERVE_PATH | FTT_NIU_VC(4))

struct ftt_niu_address {
	u32 low, high, coord;
};

struct ftt_niu_command {
	struct ftt_niu_address target, ret;
	u32 tag, control, bytes, unused0, operand, unused1[5];
	u32 busy;
};

/* BRISC and NCRISC each have a command slot on both NIUs; the other two are the firmware's. */
#define ftt_niu(noc) \
	((volatile struct ftt_niu_command *)(FTT_NIU(noc) + FTT_NIU_SLOT(FTT_PROCESSOR)))

/* Traffic alone frees a slot in the end, and no request to stop could cross a NoC that has hung. */
ftt_inline void ftt_niu_wait(u32 noc)
{
	while (__builtin_expect(ftt_niu(noc)->busy, 0))
		;
}

/* A write goes from target to return; a read or an atomic, too, so its ends are swapped. */
ftt_inline void ftt_niu_issue(u32 noc, u32 control, u32 id, u32 coord, u64 remote, u32 local,
			      u32 bytes)
{
	volatile struct ftt_niu_command *niu = ftt_niu(noc);
	volatile struct ftt_niu_address *here = control & FTT_NIU_WRITE ? &niu->target : &niu->ret;
	volatile struct ftt_niu_address *there = control & FTT_NIU_WRITE ? &niu->ret : &niu->target;
	u32 own = ftt_core->coord;

	ftt_niu_wait(noc);
	there->low = remote;
	there->high = remote >> 32;
	there->coord = coord;
	here->low = local;
	here->high = 0;
	here->coord = own;
	niu->tag = id << FTT_NIU_ID_SHIFT;
	niu->control = control;
	niu->bytes = bytes;
	niu->busy = 1;
}

ftt_inline u32 ftt_niu_pending(u32 noc, u32 id)
{
	/* Reading the slot keeps the counter's load behind the store that issued a command. */
	(void)ftt_niu(noc)->busy;
	return ftt_word(FTT_NIU(noc) + FTT_NIU_PENDING(id)) & UINT8_MAX;
}

/**
 * ftt_noc_done() - Whether every transfer started with an id has finished.
 * @id: An enum ftt_noc_id.
 *
 * Return: True if so.
 */
ftt_inline bool ftt_noc_done(u32 id)
{
	return !ftt_niu_pending(FTT_NOC, id);
}

/**
 * ftt_noc_wait() - Wait until every transfer started with an id has finished.
 * @id: An enum ftt_noc_id.
 */
ftt_inline void ftt_noc_wait(u32 id)
{
	ftt_wait(ftt_noc_done(id), FTT_WAIT_NOC, id);
}

/**
 * ftt_read_wait() - Wait until all that was read has arrived in L1.
 */
ftt_inline void ftt_read_wait(void)
{
	ftt_noc_wait(FTT_ID_READ);
}

/**
 * ftt_write_wait() - Wait until all that was written has been acknowledged.
 *
 * Only then may its source change, or a flag announce it. The end of a kernel waits too.
 */
ftt_inline void ftt_write_wait(void)
{
	ftt_noc_wait(FTT_ID_WRITE);
}

/* Starts one packet, of 1 to FTT_NIU_MAX_BYTES. */
ftt_inline void ftt_noc_packet(u32 control, u32 id, u32 coord, u64 remote, u32 local, u32 bytes)
{
	/* The count has eight bits. */
	if (ftt_word(FTT_NIU(FTT_NOC) + FTT_NIU_PENDING(id)) & 128)
		ftt_wait(ftt_niu_pending(FTT_NOC, id) < 64, FTT_WAIT_NOC, id);
	ftt_niu_issue(FTT_NOC, control, id, coord, remote, local, bytes);
}

/**
 * ftt_noc_read() - Start reading another core's L1.
 * @coord: The core, from ftt_core_coord().
 * @from: The address there.
 * @to: The address here.
 * @bytes: Any number.
 */
void ftt_noc_read(u32 coord, u32 from, u32 to, u32 bytes);

/**
 * ftt_noc_write() - Start writing another core's L1.
 * @coord: The core, from ftt_core_coord().
 * @to: The address there.
 * @from: The address here.
 * @bytes: Any number.
 */
void ftt_noc_write(u32 coord, u32 to, u32 from, u32 bytes);

/**
 * ftt_noc_store() - Start writing one word, once the previous one is acknowledged.
 * @coord: The tile.
 * @to: The address there.
 * @value: The word.
 */
void ftt_noc_store(u32 coord, u64 to, u32 value);

/**
 * ftt_l1_fill() - Fill this core's L1 with a word, using the NoC.
 * @to: A multiple of 64.
 * @value: The word.
 * @bytes: At least 64.
 */
void ftt_l1_fill(u32 to, u32 value, u32 bytes);

/**
 * struct ftt_multicaster - A rectangle that this processor writes to. Use one at a time.
 * @corners: As the NIU wants them.
 * @receivers: Its cores, other than this one.
 * @idle: What the NIU's count will be once all is acknowledged.
 * @flying: Whether some acknowledgements may still be to come.
 */
struct ftt_multicaster {
	u32 corners;
	u32 receivers;
	u32 idle;
	bool flying;
};

/**
 * ftt_multicast_open() - Aim at a rectangle of the group. This core never receives.
 * @mc: The state.
 * @column: Its first column.
 * @row: Its first row.
 * @width: Its columns.
 * @height: Its rows.
 *
 * Two multicasts that meet at a router can hang the NoC. One stays within its rectangle
 * if BRISC sends from its top left core, or NCRISC from its bottom right one.
 */
void ftt_multicast_open(struct ftt_multicaster *mc, u32 column, u32 row, u32 width, u32 height);

/**
 * ftt_multicast() - Start writing to the rectangle, once earlier writes are acknowledged.
 * @mc: The state.
 * @to: The address there.
 * @from: The address here.
 * @bytes: 1 to 16384.
 *
 * Reserving a path amid its own writes can hang the sender's NoC, so this waits for the kit's.
 * Wait for those under an id of your own first.
 */
void ftt_multicast(struct ftt_multicaster *mc, u32 to, u32 from, u32 bytes);

/**
 * ftt_multicast_done() - Whether every receiver has acknowledged all that was sent.
 * @mc: The state.
 *
 * Return: True if so.
 */
ftt_inline bool ftt_multicast_done(struct ftt_multicaster *mc)
{
	if (mc->flying && ftt_niu_pending(FTT_NOC, FTT_ID_MULTICAST) == mc->idle)
		mc->flying = false;
	return !mc->flying;
}

/**
 * ftt_multicast_wait() - Wait for every receiver's acknowledgement; do so before returning.
 * @mc: The state.
 */
void ftt_multicast_wait(struct ftt_multicaster *mc);

#endif
