// SPDX-License-Identifier: GPL-2.0-only
/* Fails unless its variables are as new, and then overwrites them all. Needs nothing of the kit. */
/* Processors: brisc ncrisc trisc0 trisc1 trisc2 */
#define WORDS	37

/* Not static, so that the compiler cannot know what they hold. */
unsigned int data[WORDS] = { 1, [WORDS - 1] = WORDS }, bss[WORDS];
char small_data = 'd', small_bss;

unsigned int entry(const unsigned int *args)
{
	if (small_data != 'd' || small_bss)
		return 1;
	small_data = 'x';
	small_bss = 'x';
	for (unsigned int i = 0; i < WORDS; i++) {
		if (data[i] != (i % (WORDS - 1) ? 0 : i + 1) || bss[i])
			return 100 + i;
		data[i] = ~0U;
		bss[i] = ~0U;
	}
	return 0;
}
