// SPDX-License-Identifier: GPL-2.0-only
/* What other software leaves in a coprocessor, which resetting the processors does not clear. */
#include "tile.h"
#include "vector.h"

#define FEATURE_WIDE_DST	BIT(11)

/* Words that the vendor's tt-llk kernels write and ours do not, with values that they use. */
static const struct {
	u32 index, value;
} shared_dirt[] = {
	{ 0, BIT(4) | FORMAT_BF16 },		/* SrcA's format is overridden */
	{ CONFIG_RELU, RELU_ON },
	{ CONFIG_PACK_ZW_STRIDES, 2048 << 16 | 512 },
	{ 20, 0x55555555 },			/* rows take the second edge mask */
	{ 50, BIT(8) },				/* unpacker 0 adds its output counter */
	{ 57, 512 }, { 59, 512 },		/* the strides of those counters */
	{ 68, 4 << 16 },			/* the size of the packer's exponents */
	{ CONFIG_PACK_ACCUMULATE, PACK_ACCUMULATES },
	{ 92, 128 },				/* unpacker 0's offset in L1 */
	{ 220, MASK(1, 0) },			/* Dst's rows are remapped */
}, thread_dirt[] = {
	{ 2, 1 }, { 3, 1 },			/* the sources' formats are not implied */
	{ 7, MASK(1, 0) },			/* source banks are not given back */
	{ THREAD_CONTEXT, BIT(8) | BIT(0) },
	{ 47, 1 },				/* address mode 0 switches to the other modes */
};

void dirt_leave(struct tile *tile)
{
	struct coproc *coproc = &tile->coproc;
	struct unpacker *unpacker = &coproc->unpacker[SRC_A];

	coproc_power_on(coproc);
	for (u32 i = 0; i < ARRAY_SIZE(shared_dirt); i++)
		coproc->config[shared_dirt[i].index] = shared_dirt[i].value;
	for (u32 thread = 0; thread < THREADS; thread++)
		for (u32 i = 0; i < ARRAY_SIZE(thread_dirt); i++)
			coproc->thread[thread].word[thread_dirt[i].index] = thread_dirt[i].value;
	for (u32 i = 0; i < SEMAPHORES; i++)
		coproc->semaphore[i] = coproc->semaphore_max[i] = 2;
	if (!unpacker->bank[unpacker->filling].valid)
		unpacker_hand_over(unpacker);
	coproc->vector.flags = 0;
	coproc->vector.use_flags = true;
	coproc->vector.lane_config = LANES_TRACK_INDICES;
	memset(coproc->vector.lreg[LREG_MINUS_ONE], POWER_ON_BYTE, sizeof(*coproc->vector.lreg));
	tile->control.features_off = FEATURE_WIDE_DST;
	coproc->dirty = true;
}

/* Stops a unit from working while anything is set whose effect the model does not know. */
void dirt_check(struct thread *thread)
{
	struct coproc *coproc = thread->coproc;
	const struct origin *origin = &thread->origin;

	if (coproc->tile->control.features_off || coproc->vector.lane_config)
		hazard(origin, "earlier software has left a debug feature or a lane's mode set");
	for (u32 index = 0; index < CONFIG_WORDS; index++)
		if (!config_is_modelled(index, coproc->config[index]))
			hazard(origin, "earlier software has left configuration word %u = %#x",
			       index, coproc->config[index]);
	for (u32 i = 0; i < THREADS; i++)
		for (u32 index = 0; index < THREAD_WORDS; index++)
			if (!thread_word_is_modelled(index, coproc->thread[i].word[index]))
				hazard(origin, "earlier software has left word %u of thread %u set",
				       index, i);
	coproc->dirty = false;
}
