// SPDX-License-Identifier: GPL-2.0-only
/* Multiplies by 3 this processor's word of an L1 buffer. */
/* Processors: brisc trisc2 */
#include <ftt/buffer.h>

u32 entry(const u32 *args)
{
	ftt_word(ftt_buffer_l1(ftt_arg_buffer(args[0])) + FTT_PROCESSOR * sizeof(u32)) *= 3;
	return 0;
}
