// SPDX-License-Identifier: GPL-2.0-only
/* Carries the kernel images inside the executable, and loads them. */
#include "llama.h"

#define IMAGE(program, processor) ({						\
	extern const char program##_##processor[], program##_##processor##_end[];	\
										\
	asm(".pushsection .rodata\n"						\
	    #program "_" #processor ": .incbin \"" #program "." #processor ".elf\"\n"	\
	    #program "_" #processor "_end: .popsection");			\
	(struct drm_ftt_image){							\
		.address = (uintptr_t)program##_##processor,			\
		.size = program##_##processor##_end - program##_##processor,	\
	};									\
})

/* In the order of enum drm_ftt_processor. */
#define IMAGES(program) { IMAGE(program, brisc), IMAGE(program, ncrisc), IMAGE(program, trisc0), \
			  IMAGE(program, trisc1), IMAGE(program, trisc2) }

void load_programs(int card, uint32_t handles[PROGRAMS])
{
	struct drm_ftt_image images[PROGRAMS][DRM_FTT_PROCESSORS] = {
		[EMBED] = { IMAGE(embed, brisc) },
		[ROPE] = IMAGES(rope),
		[ATTENTION] = IMAGES(attention),
		[SILU] = IMAGES(silu),
	};

	for (int program = 0; program < PROGRAMS; program++) {
		uint32_t count = 0;

		for (; count < DRM_FTT_PROCESSORS && images[program][count].size; count++)
			images[program][count].processor = count;
		need(tt_program_create(card, TT_ARRAY(images[program], count), &handles[program]));
	}
}
