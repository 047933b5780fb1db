/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps that the forget kernel can leave out, and the other mistakes that it can make. */
#ifndef FORGET_H
#define FORGET_H

enum mistake {
	NO_MISTAKE,
	/* These only block a thread or leave a tile over. */
	NO_UNPACK_A,
	NO_UNPACK_B,
	NO_UNPACKS,
	NO_MATH,
	NO_RELEASE_A,
	NO_DST_COMMIT,
	NO_PACK,
	NO_PACK_RELEASE,
	/* What these do is undefined, so both simulators stop at some of them. */
	NO_UNPACK_INIT,
	NO_MATH_INIT,
	NO_MATH_SELECT,
	NO_PACK_INIT,
	NO_DST_ACQUIRE,
	NO_PACK_ACQUIRE,
	NO_BLOCK_BEGIN,
	EXTRA_RELEASE_A,
	UNFINISHED_RECORDING,
	UNFINISHED_PACK,
	/* The unpacking thread is blocked, and its last address is that of the other source. */
	MISLEADING_UNPACK,
	/* No thread is left that could free another. */
	ALL_AWAIT_OPERANDS,
};

/* The arguments. A step is left out for the tiles from FORGET_FROM up to FORGET_UNTIL. */
enum { FORGET_MISTAKE, FORGET_TILES, FORGET_FROM, FORGET_UNTIL, FORGET_MULTIPLIES };

#endif
