/* SPDX-License-Identifier: GPL-2.0-only */
/* The operations that only the tests' own calls.elf has. */
#ifndef FTT_TEST_OPS_H
#define FTT_TEST_OPS_H

enum test_op {
	TEST_HANG = 100,
	TEST_RECURSE,		/* until params[0] bytes of stack are in use */
	TEST_OVERREACH,		/* writes an array that reaches params[0] bytes past the stack */
	TEST_PEEK,		/* waits, and gives the first word of the other input buffer */
	TEST_RETURN,		/* returns params[0], with the value params[1] - params[2] */
	TEST_TRIPLE,		/* these two are overlays, which do not fit together */
	TEST_INVERT,
};

#define TEST_TABLE_WORDS	2048
#define TRIPLE_WORD		0x33333333
#define INVERT_WORD		0x11111111

#endif
