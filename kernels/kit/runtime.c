// SPDX-License-Identifier: MIT
/* The functions that the compiler itself calls. */
#include <ftt/core.h>

void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);
void ftt_trapped(void);

void *memcpy(void *to, const void *from, size_t bytes)
{
	size_t at = 0;

	if (!(((u32)to | (u32)from) % sizeof(u32)))
		for (; at + sizeof(u32) <= bytes; at += sizeof(u32))
			ftt_word(to + at) = ftt_word(from + at);
	for (; at < bytes; at++)
		((volatile u8 *)to)[at] = ((const u8 *)from)[at];
	return to;
}

void *memset(void *to, int value, size_t bytes)
{
	u32 word = (u8)value * (UINT32_MAX / UINT8_MAX);
	size_t at = 0;

	if (!((u32)to % sizeof(u32)))
		for (; at + sizeof(u32) <= bytes; at += sizeof(u32))
			ftt_word(to + at) = word;
	for (; at < bytes; at++)
		((volatile u8 *)to)[at] = value;
	return to;
}

/* Where every ebreak leads; see ftt/trap.h. */
__attribute__((__used__)) void ftt_trapped(void)
{
	ftt_abort(FTT_STATE_TRAPPED, (u32)__builtin_return_address(0) - sizeof(u32));
}

/* With -finstrument-functions, this runs once a function has made its frame. */
void __cyg_profile_func_enter(void *function, void *caller)
{
	register u32 sp asm("sp");

	if (sp < ftt_self->stack_limit)
		ftt_abort(FTT_STATE_OVERFLOW, 0);
}

void __cyg_profile_func_exit(void *function, void *caller)
{
}
