/* SPDX-License-Identifier: GPL-2.0-only */
/* The operations that in-kernel clients can call on a core, and their limits. */
#ifndef FOUNDRY_TT_CALLS_H
#define FOUNDRY_TT_CALLS_H

#define FTT_CALL_MAX_BYTES	16384
#define FTT_CALL_INPUT_ALIGN	16
#define FTT_CALL_OUTPUT_ALIGN	4
#define FTT_CALL_PARAMS		3
#define FTT_CALL_OPS		128

/**
 * enum ftt_call_op - What a call does. Each number is below %FTT_CALL_OPS.
 * @FTT_CALL_NOP: Nothing. It moves neither input nor output.
 * @FTT_CALL_ADD: Adds ``params[0]`` to each 32-bit word of the input. The output is as long.
 * @FTT_CALL_CRC32C: Makes the item's value crc32c() of the inputs of all its calls, in order.
 *	The first call's ``params[0]`` is the seed. The last ``params[1]`` bytes of a call's
 *	input are padding, and left out. There is no output.
 */
enum ftt_call_op {
	FTT_CALL_NOP,
	FTT_CALL_ADD,
	FTT_CALL_CRC32C,
};

#endif
