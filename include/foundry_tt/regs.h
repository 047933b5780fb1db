/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Coordinates and the registers of a Tensix core, as the host and the core itself see them. */
#ifndef FOUNDRY_TT_REGS_H
#define FOUNDRY_TT_REGS_H

/* Translated coordinates, which are the same on both NoCs. */
#define FTT_NOC_Y_SHIFT		6
#define FTT_NOC_XY(x, y)	((x) | (y) << FTT_NOC_Y_SHIFT)
#define FTT_NOC_ARC		FTT_NOC_XY(8, 0)
#define FTT_NOC_PCIE		FTT_NOC_XY(19, 24)

#define FTT_FEATURES_OFF	0xffb12068	/* debug switches that change how Dst is used */
#define FTT_SOFT_RESET		0xffb121b0
#define FTT_SOFT_RESET_ALL	0x47800		/* the five processors */
#define FTT_SOFT_RESET_BANKS	0x18000		/* who has SrcA's and SrcB's; other bits do harm */
#define FTT_CLOCK_LOW		0xffb121f0	/* reading it latches the upper half */
#define FTT_CLOCK_HIGH		0xffb121f8
#define FTT_TRISC_RESET_PC(n)	(0xffb12228 + 4 * (n))
#define FTT_TRISC_PC_OVERRIDE	0xffb12234	/* a bit for each */
#define FTT_NCRISC_RESET_PC	0xffb12238
#define FTT_NCRISC_PC_OVERRIDE	0xffb1223c
#define FTT_DST_CLOCK_GATING	0xffb12240
#define FTT_PC_SNAPSHOT(p)	(0xffb13138 + 4 * (p))	/* what a processor last fetched */
#define FTT_ICACHE_INVALIDATE	0xffef02e4	/* a bit for each processor; not from NCRISC */

#define FTT_CSR_CONFIG		0x7c0
#define FTT_CSR_NO_PREDICTION	(1 << 1)
#define FTT_CSR_NO_DATA_CACHE	(1 << 3)
#define FTT_CSR_NO_FUSION	(1 << 18)

#define FTT_NIU(noc)		(0xffb20000 + 0x10000 * (noc))
#define FTT_NIU_SLOTS		4
#define FTT_NIU_SLOT(n)		(0x800 * (n))
#define FTT_NIU_CLEAR_PENDING	0x60		/* a bit for each transaction id */
#define FTT_NIU_COORD		0x148
#define FTT_NIU_PENDING(id)	(0x240 + 4 * (id))	/* eight bits */
#define FTT_NIU_IDS		16
#define FTT_NIU_ID_SHIFT	10		/* in a command's tag */
#define FTT_NIU_START_SHIFT	12		/* of a multicast's first corner */
#define FTT_NIU_MAX_BYTES	16384

/* A command's control word. */
#define FTT_NIU_ATOMIC		(1 << 0)
#define FTT_NIU_WRITE		(1 << 1)
#define FTT_NIU_ACKNOWLEDGE	(1 << 4)
#define FTT_NIU_MULTICAST	(1 << 5)
#define FTT_NIU_STATIC_VC	(1 << 7)
#define FTT_NIU_RESERVE_PATH	(1 << 8)
#define FTT_NIU_VC(n)		((n) << 13)

/* In place of an atomic's length: add to the first word, over all 32 bits. */
#define FTT_NIU_ATOMIC_ADD	0x107c

/* The coprocessor, from the TRISC that owns the thread. */
#define FTT_TENSIX_MOP_CONFIG	0xffb80000
#define FTT_TENSIX_REGISTER(n)	(0xffe00000 + 4 * (n))
#define FTT_TENSIX_PUSH		0xffe40000
#define FTT_TENSIX_THREAD_IDLE	0xffe80004
#define FTT_TENSIX_MOP_IDLE	0xffe80008
#define FTT_TENSIX_SEMAPHORE(n)	(0xffe80020 + 4 * (n))	/* store 0 to post, 1 to get */
#define FTT_TENSIX_SEMAPHORES	8
#define FTT_TENSIX_CONFIG(word)	(0xffef0000 + 4 * (word))

#endif
