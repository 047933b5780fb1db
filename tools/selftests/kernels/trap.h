/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways in which the trap kernel can end. */
#ifndef TRAP_H
#define TRAP_H

enum trap {
	TRAP_NONE,
	TRAP_BUILTIN,
	TRAP_ANOTHER_BUILTIN,
	TRAP_ASSERTION,
	TRAP_DIVISION,		/* by a constant zero, which the compiler turns into a trap */
	TRAPS,
};

#endif
