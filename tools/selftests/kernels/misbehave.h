/* SPDX-License-Identifier: GPL-2.0-only */
/* What the misbehave kernel can be asked to do, and the page that it shares with a test. */
#ifndef MISBEHAVE_H
#define MISBEHAVE_H

enum misdeed {
	BEHAVE,
	SPIN,			/* deaf to the request to stop */
	AWAIT_GATE,		/* returns once the test opens it */
	AWAIT_CB,		/* for data that nothing pushes */
	AWAIT_SEMAPHORE,	/* the coprocessor does, for one that nothing posts */
	AWAIT_SOURCES,		/* it does, for tiles that nothing unpacks */
	LEAVE_A_TILE,		/* in SrcA, and return */
	BREAK,			/* as an image that is built without the kit would */
	OVERWRITE_FIRMWARE,	/* with the word given */
	FORGE_COMPLETION,	/* of the job given, and wait */
	FORGE_FAILURE,
	READ_NOWHERE,		/* from a tile that does not exist */
};

#define AWAITED_CB	1
#define EBREAK		0x00100073

struct gate {
	_Alignas(64) u32 open;		/* the test's */
	_Alignas(64) u32 reached;	/* the kernel's, as it starts */
};

#endif
