// SPDX-License-Identifier: GPL-2.0-only
/* Does the misdeed args[0], with the word args[1]. BRISC has a struct gate in args[2]. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <foundry_tt/queue.h>
#include <ftt/buffer.h>
#include <ftt/cb.h>
#include <ftt/compute.h>

#include "misbehave.h"

#define SCRATCH		FTT_L1_CB_ARENA
#define SPARE_SEMAPHORE	3
#define NOWHERE		FTT_NOC_XY(40, 40)

static bool is_open(const struct ftt_buffer *gate)
{
	ftt_read(gate, offsetof(struct gate, open), SCRATCH, sizeof(u32));
	ftt_read_wait();
	return ftt_word(SCRATCH);
}

static void forge(u32 offset, u32 value)
{
	const struct ftt_boot_info *info = (const struct ftt_boot_info *)FTT_L1_BOOT_INFO;

	ftt_noc_store(FTT_NOC_PCIE, info->reports + offset, info->nonce + value);
	ftt_wait(false, FTT_WAIT_NONE, 0);
}

static void on_brisc(enum misdeed misdeed, u32 word, const struct ftt_buffer *gate)
{
	ftt_word(SCRATCH) = 1;
	ftt_write(gate, offsetof(struct gate, reached), SCRATCH, sizeof(u32));
	ftt_write_wait();

	if (misdeed == AWAIT_GATE) {
		ftt_wait(is_open(gate), FTT_WAIT_NONE, 0);
	} else if (misdeed == FORGE_COMPLETION) {
		forge(offsetof(struct ftt_reports, completed), word);
	} else if (misdeed == FORGE_FAILURE) {
		forge(offsetof(struct ftt_reports, failed), 1);
	} else if (misdeed == READ_NOWHERE) {
		ftt_noc_read(NOWHERE, SCRATCH, SCRATCH, sizeof(u32));
	} else if (misdeed == OVERWRITE_FIRMWARE) {
		ftt_word(FTT_L1_BOOT) = word;
		for (u32 at = FTT_L1_FIRMWARE; at < FTT_L1_STAGING; at += sizeof(u32))
			ftt_word(at) = word;
		ftt_flush_stores();
		ftt_word(FTT_ICACHE_INVALIDATE) = (1 << FTT_PROCESSORS) - 1;
	}
}

static void on_trisc(enum misdeed misdeed)
{
	if (misdeed == AWAIT_SEMAPHORE) {
		tt_issue(TT_SEMWAIT(SPARE_SEMAPHORE, TT_WHILE_ZERO));
		tt_issue(TT_SETRWC(0));
		tt_drain();
	} else if (misdeed == AWAIT_SOURCES) {
		ftt_math_init(2);
		ftt_math_select(FTT_MATH_ADD, false);
		ftt_math();
		tt_drain();
	} else if (misdeed == LEAVE_A_TILE) {
		ftt_unpack_init(FTT_TILE_BF16);
		ftt_unpack(TT_SRC_A, SCRATCH);
	}
}

u32 entry(const u32 *args)
{
	struct ftt_cb cb = ftt_cb_open(AWAITED_CB);

	if (FTT_PROCESSOR == FTT_BRISC)
		on_brisc(args[0], args[1], ftt_arg_buffer(args[2]));
	else if (FTT_PROCESSOR >= FTT_TRISC0)
		on_trisc(args[0]);

	while (args[0] == SPIN)
		;
	if (args[0] == AWAIT_CB)
		ftt_cb_take(&cb);
	if (args[0] == BREAK)
		asm volatile(".word %0" :: "i"(EBREAK));
	return 0;
}
