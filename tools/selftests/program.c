// SPDX-License-Identifier: GPL-2.0-only
/* Launching user programs: how they start, what they are given and how they end. */
#include <foundry_tt/l1.h>

#include "selftest.h"

#include "kernels/print.h"
#include "kernels/trap.h"

#define MOVERS	(ON(BRISC) | ON(NCRISC))

/* Runs an op after a NOP, and gives how it failed its group. */
static struct drm_ftt_fault failure_of(const struct tt_group *group, struct drm_ftt_op op,
				       const char *word)
{
	struct drm_ftt_op ops[] = { tt_op_nop(), op };
	struct drm_ftt_fault fault;
	uint64_t seqno;

	OK(tt_submit_ops(group, TT_ARRAY(ops, 2), NULL, &seqno));
	REFUSED(tt_wait(group, seqno, TT_FOREVER, &fault), EREMOTEIO, word);
	CHECK_EQ(fault.seqno, seqno);
	CHECK_EQ(fault.op, 1);
	return fault;
}

TEST(a_return_code_reaches_the_caller_with_its_core_and_processor)
{
	int fd = open_card();
	u32 program = new_program(fd, "exit");

	for (u32 processor = 0; processor < DRM_FTT_PROCESSORS; processor++) {
		struct tt_group group = new_group(fd, 6, 0);
		struct drm_ftt_arg args[] = { tt_arg(1 << processor, 4919),
					      tt_arg(1 << processor, processor) };
		struct drm_ftt_fault fault;

		OK(EXECUTE(&group, tt_op_run(program, NO_ARGS)));
		fault = failure_of(&group, tt_op_run(program, TT_ARRAY(args, 2)), "returned 4919");
		CHECK_EQ(fault.cause, DRM_FTT_CAUSE_KERNEL);
		CHECK_EQ(fault.code, 4919);
		CHECK_EQ(fault.core, processor);
		CHECK_EQ(fault.processor, processor);
		OK(tt_group_destroy(&group));
	}
}

/* The job would outlast the test if it had to time out. */
static u32 trap_address(u32 program, int fd, u32 processor, enum trap trap)
{
	struct drm_ftt_op op = tt_op_run(program, ARGS(tt_arg(1 << processor, trap)));
	struct tt_group group = new_group(fd, 1, 0);
	struct drm_ftt_fault fault;
	char address[32];

	context("trap %u on processor %u", trap, processor);
	fault = failure_of(&group, op, "trapped");
	CHECK_EQ(fault.cause, DRM_FTT_CAUSE_TRAP);
	CHECK_EQ(fault.processor, processor);
	CHECK_OP(fault.code - FTT_L1_SLAB(processor), <, FTT_SLAB_BYTES);
	sprintf(address, "at address %#x", fault.code);
	CHECK(strstr(tt_error(), address));
	OK(tt_group_destroy(&group));
	return fault.code;
}

TEST(a_trap_or_a_failed_assertion_ends_the_job_at_once_with_its_address)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 0);
	u32 program = new_program(fd, "trap");

	OK(EXECUTE(&group, tt_op_run(program, NO_ARGS)));
	for (u32 processor = 0; processor < DRM_FTT_PROCESSORS; processor++) {
		u32 address[TRAPS];

		for (enum trap trap = TRAP_BUILTIN; trap < TRAPS; trap++) {
			address[trap] = trap_address(program, fd, processor, trap);
			for (enum trap other = TRAP_BUILTIN; other < trap; other++)
				CHECK(address[other] != address[trap]);
		}
	}
}

/* Twice in one list, and in four jobs, so that the program is new only once. */
static void check_starts_clean(const char *name)
{
	struct tt_group group = new_group(open_card(), 6, 0);
	struct drm_ftt_op op = tt_op_run(new_program(group.fd, name), NO_ARGS);

	context("%s", name);
	for (int i = 0; i < 4; i++)
		OK(EXECUTE(&group, op, op));
	check_matmul(&group);
	OK(EXECUTE(&group, op));
}

TEST(every_launch_starts_with_initial_data_and_zeroed_bss)
{
	check_starts_clean("variables");
}

TEST(plainly_linked_images_start_clean_with_debug_sections_or_stripped)
{
	check_starts_clean("plain/debug");
	check_starts_clean("plain/stripped");
}

static void check_overflow(const char *name, u32 processor, s32 excess)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	u32 program = new_program(group.fd, name), ram = FTT_PRIVATE_BYTES(processor);
	struct drm_ftt_fault fault;

	context("%s on processor %u", name, processor);
	OK(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg(1 << processor, ram / 4)))));
	fault = failure_of(&group, tt_op_run(program, ARGS(tt_arg(1 << processor, ram + excess))),
			   "stack");
	CHECK_EQ(fault.cause, DRM_FTT_CAUSE_STACK);
	CHECK_EQ(fault.processor, processor);
	OK(tt_group_destroy(&group));
}

TEST(endless_recursion_is_stopped_at_the_stacks_limit)
{
	check_overflow("overflow", DRM_FTT_BRISC, MIB);
	check_overflow("overflow", DRM_FTT_TRISC1, MIB);
}

/* The stack reaches into the variables, but not past them. */
TEST(an_overflow_is_reported_on_return_without_stack_checks)
{
	check_overflow("overflow_unchecked", DRM_FTT_BRISC, -1024);
	check_overflow("overflow_unchecked", DRM_FTT_TRISC1, -1024);
}

TEST(two_programs_alternate_a_thousand_times)
{
	static struct drm_ftt_op ops[2000];
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, 64);
	struct tt_buffer l1 = new_buffer(fd, 64, DRM_FTT_PLACE_L1, group.handle);
	struct drm_ftt_arg arg = tt_arg_buffer(ON_ALL, tt_at(&l1, 0));
	u32 programs[] = { new_program(fd, "step_add"), new_program(fd, "step_multiply") };
	u32 expected = 0;

	for (u32 i = 0; i < ARRAY_SIZE(ops); i++) {
		ops[i] = tt_op_run(programs[i % 2], TT_ARRAY(&arg, 1));
		expected = i % 2 ? expected * 3 : expected + 7;
	}
	OK(tt_execute(&group, TT_ARRAY(ops, ARRAY_SIZE(ops))));
	for (u32 core = 0; core < 2; core++) {
		u32 *words = download(&group, tt_at_core(&l1, core, 0), l1.size);

		CHECK_EQ(words[DRM_FTT_BRISC], expected);
		CHECK_EQ(words[DRM_FTT_TRISC2], expected);
	}
}

/* One is too large for the cache, the others are too many, and a list may start with any in place. */
TEST(programs_of_any_size_follow_one_another_in_any_order)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 4, 64);
	struct tt_buffer l1 = new_buffer(fd, 64, DRM_FTT_PLACE_L1, group.handle);
	struct drm_ftt_arg arg = tt_arg_buffer(ON_ALL, tt_at(&l1, 0));
	u32 programs[13] = { new_program(fd, "large") }, expected = 0;

	for (u32 i = 1; i < ARRAY_SIZE(programs); i++)
		programs[i] = new_program(fd, i % 2 ? "step_add" : "step_multiply");
	for (u32 list = 0; list < 20; list++) {
		struct drm_ftt_op ops[60];
		u32 count = list % 4 ? 8 : ARRAY_SIZE(ops);

		for (u32 i = 0; i < count; i++) {
			u32 pick = random_in(0, count > 8 ? 13 : 3) ?: random_in(0, 1) * 13;

			ops[i] = pick < ARRAY_SIZE(programs) ?
				 tt_op_run(programs[pick], TT_ARRAY(&arg, 1)) :
				 tt_op_fill(tt_at(&l1, 32), 0, 32);
			if (pick % ARRAY_SIZE(programs))
				expected = pick % 2 ? expected + 7 : expected * 3;
		}
		OK(tt_execute(&group, TT_ARRAY(ops, count)));
	}
	for (u32 core = 0; core < 4; core++) {
		u32 *words = download(&group, tt_at_core(&l1, core, 0), l1.size);

		CHECK_EQ(words[DRM_FTT_BRISC], expected);
		CHECK_EQ(words[DRM_FTT_TRISC2], expected);
	}
}

/* Its images very likely get the memory that the old one's had. */
TEST(a_new_program_is_not_mistaken_for_a_destroyed_one)
{
	int fd = open_card();
	struct tt_group group = new_group(fd, 1, 64);
	struct tt_buffer l1 = new_buffer(fd, 64, DRM_FTT_PLACE_L1, group.handle);

	for (u32 i = 0; i < 4; i++) {
		u32 program = new_program(fd, i % 2 ? "step_multiply" : "step_add");

		OK(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg_buffer(ON_ALL, tt_at(&l1, 0))))));
		OK(tt_destroy(fd, program));
	}
	CHECK_EQ(*(u32 *)download(&group, tt_at(&l1, 0), sizeof(u32)), (7 * 3 + 7) * 3);
}

static long long bytes_fetched(const struct tt_group *group, u32 program)
{
	sim("stats-reset");
	OK(EXECUTE(group, tt_op_run(program, NO_ARGS)));
	return sim_value("stats", "host_read_bytes");
}

TEST(a_repeated_programs_text_is_not_fetched_again, .needs = NEEDS_MODEL)
{
	struct tt_group group = new_group(open_card(), 4, 0);
	u32 large = new_program(group.fd, "large"), other = new_program(group.fd, "exit");

	for (int i = 0; i < 2; i++) {
		CHECK_OP(bytes_fetched(&group, large), >, 55 * KIB);
		CHECK_OP(bytes_fetched(&group, large), <, KIB);
		bytes_fetched(&group, other);
	}
}

TEST(programs_that_alternate_in_a_list_are_fetched_once, .needs = NEEDS_MODEL)
{
	struct tt_group group = new_group(open_card(), 4, 0);
	u32 programs[] = { new_program(group.fd, "exit"), new_program(group.fd, "exit") };
	long long multicasts[2];
	struct drm_ftt_op ops[20];

	for (u32 i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = tt_op_run(programs[i % 2], NO_ARGS);
	for (u32 i = 0; i < 2; i++) {
		sim("stats-reset");
		OK(tt_execute(&group, TT_ARRAY(ops, i ? ARRAY_SIZE(ops) : 4)));
		multicasts[i] = sim_value("stats", "multicasts");
	}
	CHECK_EQ(multicasts[1], multicasts[0]);
}

TEST(each_processor_gets_its_own_arguments_and_zeros_beyond_them)
{
	static struct drm_ftt_arg args[DRM_FTT_PROCESSORS * DRM_FTT_MAX_ARGS];
	int fd = open_card();
	struct tt_group group = new_group(fd, 2, KIB);
	struct tt_buffer l1 = new_buffer(fd, KIB, DRM_FTT_PLACE_L1, group.handle);
	u32 program = new_program(fd, "echo");

	for (u32 round = 0; round < 8; round++) {
		u32 expected[DRM_FTT_PROCESSORS][DRM_FTT_MAX_ARGS] = {}, count = 0;

		for (u32 processor = 0; processor < DRM_FTT_PROCESSORS; processor++) {
			u32 own = round % 2 ? random_in(1, DRM_FTT_MAX_ARGS) : DRM_FTT_MAX_ARGS;

			for (u32 i = 0; i < own; i++) {
				expected[processor][i] = i ? random_u64() : l1.offset;
				args[count++] = tt_arg(1 << processor, expected[processor][i]);
			}
		}
		/* The buffer is named once, so that it is zeroed before the kernel writes to it. */
		OK(EXECUTE(&group, tt_op_fill(tt_at(&l1, 0), 0, 1),
			   tt_op_run(program, TT_ARRAY(args, count))));
		CHECK_SAME(download(&group, tt_at_core(&l1, 1, 0), sizeof(expected)), expected,
			   sizeof(expected));
	}
}

TEST(arguments_past_their_limits_are_refused)
{
	struct drm_ftt_arg args[DRM_FTT_MAX_ARGS + 1];
	struct tt_group group = new_group(open_card(), 1, 0);
	struct tt_buffer dram = new_buffer(group.fd, 64, DRM_FTT_PLACE_DRAM, 0);
	u32 program = new_program(group.fd, "large");

	for (u32 i = 0; i < ARRAY_SIZE(args); i++)
		args[i] = tt_arg(ON(NCRISC), i);
	REFUSED(EXECUTE(&group, tt_op_run(program, TT_ARRAY(args, 33))), E2BIG, "32 arguments");
	for (u32 i = 0; i < ARRAY_SIZE(args); i++)
		args[i] = tt_arg_buffer(ON_ALL, tt_at(&dram, i));
	OK(EXECUTE(&group, tt_op_run(program, TT_ARRAY(args, DRM_FTT_MAX_BUFFER_ARGS))));
	REFUSED(EXECUTE(&group, tt_op_run(program, TT_ARRAY(args, 25))), E2BIG, "name buffers");
	REFUSED(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg(0, 1)))), EINVAL, "processors");
	REFUSED(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg(ON_ALL + 1, 1)))), EINVAL,
		"processors");
	REFUSED(EXECUTE(&group, tt_op_run(program, ARGS(tt_arg_buffer(ON_ALL, tt_at(&dram, 64))))),
		EINVAL, "outside");
	args[0].value = 1;
	REFUSED(EXECUTE(&group, tt_op_run(program, TT_ARRAY(args, 1))), EINVAL, "both");
}

static struct drm_ftt_op with_cbs(u32 program, const struct drm_ftt_cb *cbs, u32 count)
{
	static struct drm_ftt_arg arg;
	struct drm_ftt_op op = tt_op_run(program, TT_ARRAY(&arg, 1));

	arg = tt_arg(MOVERS, count);
	op.cbs = TT_ARRAY(cbs, count);
	return op;
}

TEST(sixty_four_circular_buffers_carry_pages_and_bad_ones_are_refused)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	u32 program = new_program(group.fd, "queues");
	struct drm_ftt_cb cbs[DRM_FTT_MAX_CBS + 1];

	for (u32 i = 0; i < ARRAY_SIZE(cbs); i++)
		cbs[i] = (struct drm_ftt_cb){ 16 * random_in(1, 200), random_in(1, 5) };
	OK(EXECUTE(&group, with_cbs(program, cbs, 64), with_cbs(program, cbs, 64)));
	REFUSED(EXECUTE(&group, with_cbs(program, cbs, 65)), E2BIG, "limit is 64");
	cbs[0] = (struct drm_ftt_cb){ group.cb_bytes, 1 };
	OK(EXECUTE(&group, with_cbs(program, cbs, 1)));
	REFUSED(EXECUTE(&group, with_cbs(program, cbs, 2)), ENOMEM, "the group has 1351680");
	cbs[0] = (struct drm_ftt_cb){ 1U << 31, 2 };
	REFUSED(EXECUTE(&group, with_cbs(program, cbs, 1)), ENOMEM, "4294967296");
	cbs[0] = (struct drm_ftt_cb){ 24, 1 };
	REFUSED(EXECUTE(&group, with_cbs(program, cbs, 1)), EINVAL, "multiple of 16");
	cbs[0] = (struct drm_ftt_cb){ 16, 0 };
	REFUSED(EXECUTE(&group, with_cbs(program, cbs, 1)), EINVAL, "0 pages");
}

TEST(semaphores_start_at_zero_and_barriers_hold_on_any_shape)
{
	static const u32 shapes[][2] = { { 1, 1 }, { 1, 3 }, { 9, 2 } };
	int fd = open_card();

	for (u32 i = 0; i < 2 * ARRAY_SIZE(shapes); i++) {
		struct drm_ftt_image image = read_image("barriers",
							i % 2 ? DRM_FTT_NCRISC : DRM_FTT_BRISC);
		u32 width = shapes[i / 2][0], height = shapes[i / 2][1];
		struct drm_ftt_op op = tt_op_run(0, ARGS(tt_arg(MOVERS, width),
							 tt_arg(MOVERS, height)));
		struct tt_group group;

		context("%u x %u cores, processor %u", width, height, image.processor);
		OK(tt_program_create(fd, TT_ARRAY(&image, 1), &op.program));
		OK(tt_group_create_shape(fd, &group, width, height, 0, 0));
		op.semaphores = DRM_FTT_MAX_SEMAPHORES;
		OK(EXECUTE(&group, op, op));
		op.semaphores++;
		REFUSED(EXECUTE(&group, op), E2BIG, "semaphores");
		OK(tt_group_destroy(&group));
	}
}

TEST(no_core_multicasts_amid_its_own_writes, .needs = NEEDS_MODEL)
{
	struct tt_group group;
	int fd = open_card();

	OK(tt_group_create_shape(fd, &group, 4, 2, 0, 0));
	sim("stats-reset");
	OK(EXECUTE(&group, tt_op_run(new_program(fd, "crowd"), NO_ARGS)));
	problem_solve(&group, &(struct problem){ DRM_FTT_OP_MATMUL, 256, 128, 256 });
	CHECK_OP(sim_value("stats", "multicasts"), >, 4);
	CHECK_EQ(sim_value("stats", "crowded_multicasts"), 0);
}

static char expected[sizeof(struct drm_ftt_log)];

#define expect(...) sprintf(expected + strlen(expected), __VA_ARGS__)

static void check_log(const struct drm_ftt_log *log)
{
	if (log->length != strlen(expected) || memcmp(log->text, expected, log->length))
		FAIL("wanted %s and got %.*s", expected, (int)strnlen(log->text, log->length), log->text);
	*expected = '\0';
}

TEST(each_processors_log_comes_back_formatted)
{
	const u32 cores = 2;
	struct tt_group group = new_group(open_card(), cores, 0);
	struct drm_ftt_op op = tt_op_run(new_program(group.fd, "print"), NO_ARGS);
	struct drm_ftt_log *log;
	struct tt_buffer host = new_buffer(group.fd, cores * DRM_FTT_PROCESSORS * sizeof(*log),
					   DRM_FTT_PLACE_HOST, 0);

	op.out = tt_at(&host, 16);
	REFUSED(EXECUTE(&group, op), EINVAL, "outside");
	op.out = tt_at(&host, 0);
	OK(EXECUTE(&group, op, op));
	log = host.data;
	for (u32 i = 0; i < cores * DRM_FTT_PROCESSORS; i++, log++) {
		u32 processor = i % DRM_FTT_PROCESSORS;

		if (processor == DRM_FTT_BRISC || processor == DRM_FTT_TRISC0) {
			expect("%u.%u ", i / DRM_FTT_PROCESSORS, processor);
			PRINT_SMALL(expect);
		}
		check_log(log);
	}
}

TEST(doubles_and_long_integers_are_printed_as_the_c_library_prints_them)
{
	struct tt_group group = new_group(open_card(), 1, 0);
	struct tt_buffer host = new_buffer(group.fd, DRM_FTT_PROCESSORS * sizeof(struct drm_ftt_log),
					   DRM_FTT_PLACE_HOST, 0);
	const struct drm_ftt_log *log = (struct drm_ftt_log *)host.data + DRM_FTT_TRISC1;
	struct drm_ftt_op op = tt_op_run(new_program(group.fd, "print_full"), NO_ARGS);

	op.out = tt_at(&host, 0);
	OK(EXECUTE(&group, op));
	PRINT_FULL(expect);
	check_log(log);
	for (u32 i = 0; i < rounds(40, 1000); i++) {
		int precision = random_in(0, 20);
		union {
			unsigned long long integer;
			double real;
		} value = { random_u64() | 1ULL << 52 };

		/* Most have few bits, so that many are ties. */
		if (i % 8)
			value.real = (double)random_in(1, 1 << 12) / (1 << random_in(0, 24));
		op.args = ARGS(tt_arg(ON_ALL, value.integer), tt_arg(ON_ALL, value.integer >> 32),
			       tt_arg(ON_ALL, precision));
		OK(EXECUTE(&group, op));
		PRINT_VALUE(expect, value.real, value.integer, precision);
		check_log(log);
	}
}
