/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The memory map of a Tensix core, for the driver, the firmware, the kernels and
 * their linker scripts. Built kernel images depend on it: nothing here may move.
 */
#ifndef FOUNDRY_TT_L1_H
#define FOUNDRY_TT_L1_H

#define FTT_L1_BYTES		0x180000

/* Processors, numbered as in the ioctl interface. */
#define FTT_BRISC		0
#define FTT_NCRISC		1
#define FTT_TRISC0		2
#define FTT_TRISC1		3
#define FTT_TRISC2		4
#define FTT_PROCESSORS		5

/* The card's own firmware makes this word odd on every core while products must slow down. */
#define FTT_L1_THROTTLE		0x10
#define FTT_THROTTLE_BYTES	0x10

/* The firmware's own. */
#define FTT_L1_BOOT		0x0
#define FTT_L1_MAILBOX		0x40
#define FTT_MAILBOX_BYTES	0x1c0
#define FTT_L1_PROCESSOR(p)	(FTT_L1_MAILBOX + 0x20 + (p) * 0x40)	/* its part of that */
#define FTT_L1_PAGE_CACHE	0x800	/* pieces of host page tables, for BRISC and NCRISC */
#define FTT_PAGE_CACHE_BYTES	0x400
#define FTT_L1_CHUNK		0x1000	/* the commands that are running */
#define FTT_L1_NEXT_CHUNK	0x2000	/* those that the leader is fetching */
#define FTT_CHUNK_BYTES		0x1000
#define FTT_L1_PROGRAM		0x3000	/* describes what the slabs hold */
#define FTT_L1_FIRMWARE		0x4000

/* No user's program overwrites these. */
#define FTT_L1_STAGING		0x9f80	/* firmware .data; also the lowest legal arena floor */
#define FTT_L1_BRISC_OPS	0xa000	/* BRISC's code for the built-in ops */
#define FTT_L1_GROUP		0x13f00	/* the group's shape and the bank tables */

/* Kernel configuration. */
#define FTT_L1_CONFIG		0x14000
#define FTT_CONFIG_BYTES	(69 * 1024)
#define FTT_L1_CBS		FTT_L1_CONFIG
#define FTT_CBS			64
#define FTT_CB_BYTES		16
#define FTT_ARGS_BYTES		0x80
#define FTT_L1_ARGS(p)		(FTT_L1_CONFIG + 0x400 + (p) * FTT_ARGS_BYTES)
#define FTT_SLAB_BYTES		0x3000
#define FTT_L1_SLAB(p)		(FTT_L1_CONFIG + 0x1000 + (p) * FTT_SLAB_BYTES)
#define FTT_LOG_BYTES		0x400
#define FTT_L1_LOG(p)		(FTT_L1_SLAB(FTT_PROCESSORS) + (p) * FTT_LOG_BYTES)

/* For the built-in ops, which keep nothing there from one to the next. */
#define FTT_L1_SCRATCH		0x25400
#define FTT_SCRATCH_BYTES	0xc00

/* Circular buffers grow upward; a group's L1 buffers are split off the top. */
#define FTT_L1_CB_ARENA		0x26000
#define FTT_CB_ARENA_BYTES	(FTT_L1_QUEUE - FTT_L1_CB_ARENA)
#define FTT_CB_MIN_BYTES	0x20000	/* what the built-in ops need */

/* The work queue, on a group's leader. */
#define FTT_L1_QUEUE		0x170000
#define FTT_L1_NEXT_PROGRAM	0x170040	/* up to the ring; on other cores, to the end */
#define FTT_L1_RING		0x178000
#define FTT_RING_SLOTS		1024
#define FTT_SLOT_BYTES		32

/*
 * Where each processor's code for the built-in ops lies. It is all there at once, so that no op
 * waits for a program. The TRISCs divide the five slabs and NCRISC has the next program's place,
 * all of which a user's program takes over.
 */
#define FTT_L1_TRISC1_OPS	(FTT_L1_SLAB(0) + 0x3c00)
#define FTT_L1_TRISC2_OPS	FTT_L1_SLAB(4)
#define FTT_FOR_PROCESSOR(p, brisc, ncrisc, trisc0, trisc1, trisc2)		\
	((p) == FTT_BRISC ? (brisc) : (p) == FTT_NCRISC ? (ncrisc) :		\
	 (p) == FTT_TRISC0 ? (trisc0) : (p) == FTT_TRISC1 ? (trisc1) : (trisc2))
#define FTT_L1_OPS_CODE(p)							\
	FTT_FOR_PROCESSOR(p, FTT_L1_BRISC_OPS, FTT_L1_NEXT_PROGRAM, FTT_L1_SLAB(0),	\
			  FTT_L1_TRISC1_OPS, FTT_L1_TRISC2_OPS)
#define FTT_OPS_CODE_BYTES(p)							\
	(FTT_FOR_PROCESSOR(p, FTT_L1_GROUP, FTT_L1_RING, FTT_L1_TRISC1_OPS,	\
			   FTT_L1_TRISC2_OPS, FTT_L1_LOG(0)) - FTT_L1_OPS_CODE(p))

/*
 * Each processor's private RAM. A kernel's data grows from the bottom, and the stack
 * from the top; an image must leave the stack at least FTT_MIN_STACK_BYTES.
 */
#define FTT_PRIVATE_RAM		0xffb00000
#define FTT_MOVER_RAM_BYTES	0x2000
#define FTT_TRISC_RAM_BYTES	0x1000
#define FTT_PRIVATE_BYTES(p)	((p) < FTT_TRISC0 ? FTT_MOVER_RAM_BYTES : FTT_TRISC_RAM_BYTES)
#define FTT_MIN_STACK_BYTES	0x200

#if !defined(__ASSEMBLER__) && !defined(__cplusplus)
_Static_assert(FTT_L1_BOOT + 4 <= FTT_L1_THROTTLE, "boot jump");
_Static_assert(FTT_L1_THROTTLE + FTT_THROTTLE_BYTES <= FTT_L1_MAILBOX, "throttle");
_Static_assert(FTT_L1_MAILBOX + FTT_MAILBOX_BYTES <= FTT_L1_PAGE_CACHE, "mailbox");
_Static_assert(FTT_L1_PAGE_CACHE + 2 * FTT_PAGE_CACHE_BYTES <= FTT_L1_CHUNK, "page caches");
_Static_assert(FTT_L1_CHUNK + FTT_CHUNK_BYTES <= FTT_L1_NEXT_CHUNK, "chunk");
_Static_assert(FTT_L1_NEXT_CHUNK + FTT_CHUNK_BYTES <= FTT_L1_PROGRAM, "next chunk");
_Static_assert(FTT_L1_FIRMWARE < FTT_L1_STAGING && FTT_L1_STAGING < FTT_L1_BRISC_OPS, "firmware");
_Static_assert(FTT_L1_CBS + FTT_CBS * FTT_CB_BYTES <= FTT_L1_ARGS(0), "circular buffers");
_Static_assert(FTT_L1_ARGS(FTT_PROCESSORS) <= FTT_L1_SLAB(0), "arguments");
_Static_assert(FTT_L1_SLAB(FTT_TRISC2) - FTT_L1_CONFIG <= 0xffff, "offsets fit 16 bits");
_Static_assert(FTT_L1_LOG(FTT_PROCESSORS) <= FTT_L1_CONFIG + FTT_CONFIG_BYTES, "logs");
_Static_assert(FTT_L1_CONFIG + FTT_CONFIG_BYTES <= FTT_L1_SCRATCH, "configuration");
_Static_assert(FTT_L1_SCRATCH + FTT_SCRATCH_BYTES <= FTT_L1_CB_ARENA, "scratch");
_Static_assert(FTT_CB_ARENA_BYTES == 1351680, "circular-buffer arena");
_Static_assert(FTT_L1_RING + FTT_RING_SLOTS * FTT_SLOT_BYTES <= FTT_L1_BYTES, "ring");
#endif

#endif
