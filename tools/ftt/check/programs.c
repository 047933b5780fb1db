// SPDX-License-Identifier: GPL-2.0-only
/* The steps that run programs, whose images are carried inside the executable. */
#include "check.h"

#define PROGRAM_CORES	4
#define SWITCHES	4
#define FIRST_ARGUMENT	1000
#define EVERY_PROCESSOR	(BIT(DRM_FTT_PROCESSORS) - 1)

#define SUM_CORES	8
#define SUM_WORDS	4096
#define SUM_BLOCK_BYTES	512
#define SUM_PART_BYTES	16

#define IMAGE(program, suffix, processor) ({						\
	extern const char program##_##suffix[], program##_##suffix##_end[];		\
											\
	asm(".pushsection .rodata\n"							\
	    #program "_" #suffix ": .incbin \"" #program "." #suffix ".elf\"\n"		\
	    #program "_" #suffix "_end: .popsection");					\
	tt_image(processor, program##_##suffix, program##_##suffix##_end - program##_##suffix); \
})

#define ALL_IMAGES(program) {								\
	IMAGE(program, brisc, DRM_FTT_BRISC), IMAGE(program, ncrisc, DRM_FTT_NCRISC),	\
	IMAGE(program, trisc0, DRM_FTT_TRISC0), IMAGE(program, trisc1, DRM_FTT_TRISC1),	\
	IMAGE(program, trisc2, DRM_FTT_TRISC2),						\
}

/* A copy of this function would define the images' symbols twice. */
__attribute__((__noinline__)) u32 load_program(enum program program)
{
	const struct drm_ftt_image images[][DRM_FTT_PROCESSORS] = {
		[PROGRAM_ADD] = ALL_IMAGES(add),
		[PROGRAM_MULTIPLY] = ALL_IMAGES(multiply),
		[PROGRAM_SUM] = { IMAGE(sum, brisc, DRM_FTT_BRISC) },
		[PROGRAM_MISBEHAVE] = { IMAGE(misbehave, trisc1, DRM_FTT_TRISC1) },
	};
	u32 count = 0, handle;

	while (count < DRM_FTT_PROCESSORS && images[program][count].size)
		count++;
	must(tt_program_create(subject.fd, TT_ARRAY(images[program], count), &handle),
	     "load a program");
	return handle;
}

/* In run @turn, the processor numbered @slot in the group prints what its kernel computes. */
static void check_log(const struct drm_ftt_log *shared, u32 turn, u32 slot)
{
	u32 argument = FIRST_ARGUMENT + turn;
	char *expected = format("%u", turn % 2 ? argument * (slot + 2) : argument + slot);
	struct drm_ftt_log log = *shared;

	if (log.length != strlen(expected) || memcmp(log.text, expected, log.length))
		failed("in run %u, %s of core %u printed '%.*s', expected '%s'", turn,
		       ftt_processor_name(slot % DRM_FTT_PROCESSORS), slot / DRM_FTT_PROCESSORS,
		       (int)min(log.length, sizeof(log.text)), log.text, expected);
	free(expected);
}

static void alternate_programs(void)
{
	const u32 programs[] = { load_program(PROGRAM_ADD), load_program(PROGRAM_MULTIPLY) };
	const struct tt_group *group = take_cores(PROGRAM_CORES);
	u32 slots = cores_in(group) * DRM_FTT_PROCESSORS;
	u64 run_bytes = slots * sizeof(struct drm_ftt_log);
	struct tt_buffer *logs = take_buffer(SWITCHES * run_bytes, DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_arg args[SWITCHES];
	struct drm_ftt_op ops[SWITCHES];

	for (u32 turn = 0; turn < SWITCHES; turn++) {
		args[turn] = tt_arg(EVERY_PROCESSOR, FIRST_ARGUMENT + turn);
		ops[turn] = tt_op_run(programs[turn % 2], TT_ARRAY(&args[turn], 1));
		ops[turn].out = tt_at(logs, turn * run_bytes);
	}
	execute(group, "run the programs", TT_ARRAY(ops, SWITCHES));
	for (u32 i = 0; i < SWITCHES * slots; i++)
		check_log((const struct drm_ftt_log *)logs->data + i, i / slots, i % slots);
	passed("all five processors of %u cores ran each in turn", cores_in(group));
}

const struct step programs_step = {
	.name = "programs",
	.doing = "switching between two programs",
	.run = alternate_programs,
	.assumption = "one write by BRISC invalidates all five instruction caches, and the stale instructions that may follow are spent before a kernel starts",
	.remedy = "run 'sudo ftt dump'; until it is mended, give each program a group of its own",
};

static void sum_across_cores(void)
{
	u32 program = load_program(PROGRAM_SUM), expected = 0, state = 1;
	const struct tt_group *group = take_cores(SUM_CORES);
	struct tt_buffer *words = take_buffer(SUM_WORDS * sizeof(u32), DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer *total = take_buffer(sizeof(u32), DRM_FTT_PLACE_HOST, 0);
	const struct drm_ftt_cb cbs[] = { { SUM_BLOCK_BYTES, 1 }, { SUM_PART_BYTES, cores_in(group) } };
	const struct drm_ftt_arg args[] = {
		tt_arg_buffer(BIT(DRM_FTT_BRISC), tt_at(words, 0)),
		tt_arg(BIT(DRM_FTT_BRISC), SUM_WORDS),
		tt_arg_buffer(BIT(DRM_FTT_BRISC), tt_at(total, 0)),
	};
	struct drm_ftt_op op = tt_op_run(program, TT_ARRAY(args, ARRAY_SIZE(args)));

	for (u32 *word = words->data; word < (u32 *)words->data + SUM_WORDS; word++) {
		*word = next_random(&state);
		expected += *word;
	}
	op.cbs = TT_ARRAY(cbs, ARRAY_SIZE(cbs));
	op.semaphores = 1;
	EXECUTE(group, "run the program", op);
	if (*(u32 *)total->data != expected)
		failed("the sum is %u, expected %u", *(u32 *)total->data, expected);
	passed("%u cores added up %u words", cores_in(group), SUM_WORDS);
}

const struct step semaphores_step = {
	.name = "semaphores",
	.doing = "running a program whose cores signal one another",
	.run = sum_across_cores,
	.assumption = "a fence drops the data cache, loading a store back orders it before a NoC command, and atomic additions are not lost",
	.remedy = "run 'sudo ftt dump'; load the module with cautious=Y",
};
