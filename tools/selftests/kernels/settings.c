// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails unless this processor and the coprocessor are set up as the vendor's firmware has them.
 * The data cache must be off if args[1] says so. With args[0], it then leaves ReLU and
 * accumulation in L1 on.
 */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#include <ftt/tensix.h>

#define NO_PREDICTION	(1 << 1)
#define NO_DATA_CACHE	(1 << 3)
#define NO_FUSION	(1 << 18)

#define WORD_RELU	2
#define WORD_SCRUBBER	3
#define WORD_ACCUMULATE	71
#define RELU_ON		(1 << 2)
#define SCRUBBER_ON	0x803
#define ACCUMULATE_ON	(1 << 19)

enum { WRONG_CSR = 1, WRONG_SCRUBBER, WRONG_PACKER };

u32 entry(const u32 *args)
{
	u32 csr;

	asm volatile("csrr %0, %1" : "=r"(csr) : "i"(FTT_CSR_CONFIG));
	if ((csr & (NO_PREDICTION | NO_DATA_CACHE | NO_FUSION)) !=
	    (NO_FUSION | (args[1] ? NO_DATA_CACHE : 0)))
		return WRONG_CSR;
	if (FTT_PROCESSOR != FTT_TRISC2)
		return 0;
	if (ftt_word(FTT_TENSIX_CONFIG(WORD_SCRUBBER)) != SCRUBBER_ON)
		return WRONG_SCRUBBER;
	if (ftt_word(FTT_TENSIX_CONFIG(WORD_RELU)) || ftt_word(FTT_TENSIX_CONFIG(WORD_ACCUMULATE)))
		return WRONG_PACKER;
	if (args[0]) {
		tt_configure(WORD_RELU, RELU_ON, 0);
		tt_configure(WORD_ACCUMULATE, ACCUMULATE_ON, 0);
	}
	return 0;
}
