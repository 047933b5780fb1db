/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The protocol between the driver and its firmware. The two are built together, and the driver
 * refuses files that carry another FTT_PROTOCOL, which protocol.mk derives from these headers.
 */
#ifndef FOUNDRY_TT_QUEUE_H
#define FOUNDRY_TT_QUEUE_H

#ifndef __ASSEMBLER__
#include <foundry_tt/kernel_abi.h>

#define FTT_MAX_CORES		140

/* What a core needs to report its boot, beside the group's shape. */
#define FTT_L1_BOOT_INFO	(FTT_L1_GROUP + 0x80)
#define FTT_L1_ECHO		(FTT_L1_GROUP + 0xc0)	/* where a core reads its reports back */

struct ftt_boot_info {
	u64 reports;		/* the bus address of a struct ftt_reports */
	u16 cautious;		/* the module parameter */
	u16 shared;		/* the cores belong to no group, but serve turns */
	u32 nonce;		/* added to every report, so that stale memory cannot pass for one */
};

enum ftt_report {
	FTT_REPORT_NONE,
	FTT_REPORT_HEALTHY,
	FTT_REPORT_SICK,
	FTT_REPORT_STOPPED,
};

/* Host memory that a group's cores write. */
struct ftt_reports {
	u32 completed;			/* jobs finished */
	u32 failed;			/* anything but the nonce: a kernel has failed */
	u32 entered;			/* one, once a turn's cores are ready for its jobs */
	u32 yielded;			/* one more than the position at which the turn ended */
	u32 core[FTT_MAX_CORES];	/* an enum ftt_report */
};

/*
 * A position in the first unfinished job: how many chunks lie between the one that its slot names
 * and the next command, and how many commands come before that in its own chunk.
 */
#define FTT_POSITION_CHUNK	(FTT_CHUNK_BYTES / FTT_COMMAND_ALIGN)

/* The control block, at FTT_L1_QUEUE. */
struct ftt_queue_control {
	u32 doorbell;		/* slots written since the boot, or in this turn */
	u32 yield;		/* not zero: the turn is to end */
	u32 enter;		/* not zero: FTT_L1_TURN describes a turn that is to begin */
	u32 unused;
};

#define FTT_L1_TURN		(FTT_L1_MAILBOX + FTT_MAILBOX_BYTES)

/* Makes vacant cores a shared group. The host writes it to the first, which tells the others. */
struct ftt_turn {
	struct ftt_group_info group;
	struct ftt_boot_info boot;
	struct ftt_buffer saved;	/* where L1 buffers are kept between turns */
	u64 ops;			/* the bus address of the built-in ops' program */
	u32 l1_bytes;			/* of those buffers, which end at FTT_L1_QUEUE */
	u16 restore;			/* an earlier turn has saved them */
	u16 moved;			/* commands name them on the cores of another rectangle */
};

/* Each core's L1 buffers start a stripe of what is saved. */
#define FTT_SAVED_BYTES(l1_bytes) \
	(((l1_bytes) + FTT_STRIPE_BYTES - 1) / FTT_STRIPE_BYTES * FTT_STRIPE_BYTES)
/* In a shared group's FTT_BUFFER_L1, this holds the core's index in the group. */
#define FTT_BUFFER_CORE(buffer)	((buffer)->bank_address[0])

/* One job in the ring: the first chunk of its commands. */
struct ftt_slot {
	u64 address;
	u32 bytes;
	u32 skip;		/* commands of that chunk that ran in an earlier turn */
	u32 reserved[2];
	u64 id;			/* of the commands; unlike their address, never zero or used again */
};

/* A chunk is this header and then commands, all at FTT_L1_CHUNK when they run. */
struct ftt_chunk {
	u64 next;		/* zero after the last */
	u32 next_bytes;
	u16 first;		/* the L1 address of its first command */
	u16 times;		/* that of a struct ftt_buffer for each op's clocks, or zero */
};

#define FTT_COMMAND_ALIGN	16

/*
 * A command, followed by what it points at. One that runs nothing ends after @op.
 *
 * Cores go from launch to launch by themselves, so a turn can end only where the leader starts them
 * again: at a new chunk, or after a command that runs nothing. One whose @op is zero is only for
 * that.
 */
struct ftt_command {
	u16 next;		/* the L1 address of the next in this chunk, or zero */
	u8 processors;		/* a bit for each that runs */
	u8 runs_on;		/* the next is a launch for which the leader has nothing to fetch */
	u32 op;			/* for the mailbox */
	u32 program_id;
	/* Each of these five is the L1 address of something that follows the command, or zero. */
	u16 programs;		/* a struct ftt_switch, unless the launch before had this program */
	u16 cbs;		/* the states of the circular buffers */
	u16 semaphores;		/* the barrier's semaphores, and then the op's own */
	u16 log;		/* the struct ftt_buffer that kernels print to */
	u16 args[FTT_PROCESSORS];	/* each processor's arguments */
	u8 nr_args[FTT_PROCESSORS];
	u8 nr_cbs;
	u8 continues;		/* it is a piece of the same op as the launch before */
	u8 cached;		/* its program differs from the last, and is in every core's cache */
	u16 ahead;		/* in a product, the L1 address of a struct ftt_ahead */
	u64 clocks;		/* in a chunk that has @times, the leader notes how long it took */
};

/* The id of the built-in ops' program. Its images are fetched straight to where they run. */
#define FTT_OPS_PROGRAM		1

/*
 * A program in host memory: a struct ftt_program_info, and then its images. On its way to the slabs
 * it lies in each core's FTT_L1_NEXT_PROGRAM, which so is a cache of the list's latest programs.
 */
struct ftt_program_place {
	u64 address;
	u32 bytes;
	u32 at;			/* its address in that cache */
};

struct ftt_switch {
	struct ftt_program_place now;
	struct ftt_program_place next;	/* what to fetch of the next that is not cached; or zeros */
};

/* A read from the host must keep its place within this many bytes, so images are aligned to it. */
#define FTT_FETCH_ALIGN		64
/* The leader's cache. It fetches the rest of a larger program while it multicasts that much. */
#define FTT_CACHE_BYTES		(FTT_L1_RING - FTT_L1_NEXT_PROGRAM)

/*
 * The first weights of the list's next product, or zeros. Whenever a core's BRISC waits between the
 * end of this product and the start of that one, it reads on in those that the core will need.
 */
struct ftt_ahead {
	struct ftt_buffer weights;	/* interleaved; its ``bytes`` are the operand's extent */
	u32 stride;		/* from a column of tiles to the next; each core has every @cores'th */
	u32 column_bytes;
	u32 bytes;		/* the most that a core reads */
	u16 to;			/* in units of FTT_FETCH_ALIGN */
	u8 cores;
	u8 at_once;		/* requests that each has in flight */
};

/* Memory that a processor sets up before each launch. */
struct ftt_segment_info {
	u32 to;
	u32 from;
	u32 file_bytes;
	u32 memory_bytes;
};

struct ftt_image_info {
	u32 offset;		/* of a copy of the slab, in the program */
	u32 bytes;		/* how much of the slab it fills; zero without an image */
	u32 entry;
	u32 reload_offset;	/* data that runs where it loads is fetched for every launch */
	u32 reload_bytes;
	u32 data_end;		/* in private RAM */
	u32 nr_segments;
	struct ftt_segment_info segment[4];
};

struct ftt_program_info {
	struct ftt_image_info image[FTT_PROCESSORS];
	u64 address;		/* in host memory */
	u32 reloads;		/* some image has data to fetch for every launch */
};

_Static_assert(sizeof(struct ftt_slot) == FTT_SLOT_BYTES, "slot");
_Static_assert(sizeof(struct ftt_command) % FTT_COMMAND_ALIGN == 0, "command");
_Static_assert(sizeof(struct ftt_switch) % FTT_COMMAND_ALIGN == 0, "switch");
_Static_assert(sizeof(struct ftt_ahead) % FTT_COMMAND_ALIGN == 0, "ahead");
_Static_assert(FTT_L1_QUEUE + sizeof(struct ftt_queue_control) <= FTT_L1_NEXT_PROGRAM, "control");
_Static_assert(FTT_L1_NEXT_PROGRAM + sizeof(struct ftt_program_info) +
	       FTT_PROCESSORS * (FTT_SLAB_BYTES + 64) <= FTT_L1_BYTES, "the largest program");
_Static_assert(sizeof(struct ftt_cb_state) == FTT_CB_BYTES, "circular buffer");
_Static_assert(FTT_L1_TURN % 16 == 0 && FTT_L1_TURN + sizeof(struct ftt_turn) <= FTT_L1_PAGE_CACHE,
	       "turn");
_Static_assert(FTT_L1_GROUP + sizeof(struct ftt_group_info) <= FTT_L1_BOOT_INFO, "group");
_Static_assert(FTT_L1_PROGRAM + sizeof(struct ftt_program_info) <= FTT_L1_FIRMWARE, "program");
_Static_assert(!(FTT_RING_SLOTS & (FTT_RING_SLOTS - 1)), "the ring is a power of two");

#endif
#endif
