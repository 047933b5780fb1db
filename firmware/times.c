// SPDX-License-Identifier: GPL-2.0-only
/* Gives a timed list the clocks of its ops. An op's pieces may lie in several chunks and turns. */
#include <ftt/buffer.h>

#include "firmware.h"

_Static_assert(64 + FTT_POSITION_CHUNK * sizeof(u64) <= FTT_SCRATCH_BYTES, "a chunk's times fit");

/* For the commands before @end, or to the chunk's end. They are over, so scratch memory is free. */
void write_times(const struct ftt_command *command, const struct ftt_command *end)
{
	const struct ftt_buffer *buffer = ftt_arg_buffer(chunk->times);
	u64 *first, *next;
	u32 offset;

	while (command != end && !command->op)
		command = next_command(command);
	if (command == end)
		return;
	forget_pages();
	offset = (command->op % (1 << FTT_OP_TYPE_SHIFT) - 1) * sizeof(u64);
	first = (u64 *)(FTT_L1_SCRATCH + ftt_buffer_phase(buffer, offset));
	next = first;
	if (command->processors && command->continues) {
		ftt_read(buffer, offset, (u32)next++, sizeof(u64));
		ftt_read_wait();
	}
	for (; command != end; command = next_command(command)) {
		if (command->processors && command->continues)
			next[-1] += command->clocks;
		else if (command->op)
			*next++ = command->processors ? command->clocks : 0;
	}
	ftt_write(buffer, offset, (u32)first, (u32)next - (u32)first);
	ftt_write_wait();
}
