/* SPDX-License-Identifier: GPL-2.0-only */
/* What vector.c computes, as the bits of its first parameter choose. */
#ifndef MAP_VECTOR_H
#define MAP_VECTOR_H

enum vector_choice {
	VECTOR_SELECT,		/* a < b ? c : the second parameter */
	VECTOR_RECIPROCAL,
	VECTOR_LOG1P,
	VECTOR_EXP2,
	VECTOR_GENERATOR,	/* zero, if the random numbers follow from one another */
	VECTOR_RANDOM_CODE,	/* a hash of what random instructions do; the second is their seed */
};

#endif
