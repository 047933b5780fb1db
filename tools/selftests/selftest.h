/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a selftest is written with. Each runs in a process group of its own and ends at its
 * first failed check, so it frees nothing. Afterwards the runner kills what is left, restores
 * the module's parameters, clears injected faults, and checks that the card is idle again.
 */
#ifndef FTT_SELFTEST_H
#define FTT_SELFTEST_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <foundry_tt/types.h>
#include <tt.h>

#include "../sim/simctl.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define KIB			1024ULL
#define MIB			(1024 * KIB)
#define GIB			(1024 * MIB)
#define DEVICE		"/sys/class/accel/accel0/device/"
/* A word of four such bytes. */
#define REPEATED(byte)		((byte) * (UINT32_MAX / UINT8_MAX))

enum need {
	NEEDS_RIG = 1 << 0,	/* simctl, on any chip library */
	NEEDS_MODEL = 1 << 1,	/* its commands, or over 256 MiB of DRAM */
	NEEDS_DEBUG = 1 << 2,
	NEEDS_IOMMU = 1 << 3,
	NEEDS_TWO_CARDS = 1 << 4,
	NEEDS_LONG = 1 << 5,
	NEEDS_OWN_GUEST = 1 << 6,	/* loses the card, so it runs only when named in full */
};

struct test {
	void (*run)(void);
	const char *file;
	const char *name;
	unsigned int needs;
	unsigned int seconds;	/* its time limit, if the default is too short */
};

/* TEST(name[, .needs = ..., .seconds = ...]) { body } is known as "file.name". */
#define TEST(id, ...)								\
	static void id(void);							\
	static const struct test test_##id = { id, __FILE__, #id, .needs = 0, __VA_ARGS__ }; \
	static const struct test *const entry_##id				\
		__attribute__((__used__, __no_reorder__, __section__("tests"))) = &test_##id; \
	static void id(void)

/* check.c: verdicts. */
#define SKIP_STATUS	77

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
	__attribute__((__format__(printf, 3, 4)));
_Noreturn void skip(const char *why);
void note(const char *format, ...) __attribute__((__format__(printf, 1, 2)));
/* Names the case that a loop has reached, for the message of a failure. */
void context(const char *format, ...) __attribute__((__format__(printf, 1, 2)));
long long check_ok(const char *file, int line, const char *text, long long result);
void check_refused(const char *file, int line, const char *text, int result, int error,
		   const char *word);
void check_same(const char *file, int line, const void *got, const void *wanted, size_t bytes);
void check_filled(const char *file, int line, const void *got, u8 byte, size_t bytes);

#define FAIL(...)	fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
/* CHECK_OP(a, <=, b) prints both sides. */
#define CHECK_OP(a, op, b) do {							\
	long long left_ = (a), right_ = (b);					\
										\
	if (!(left_ op right_))							\
		FAIL("%s %s %s is false: %lld and %lld", #a, #op, #b, left_, right_); \
} while (0)
#define CHECK_EQ(a, b)	CHECK_OP(a, ==, b)
#define CHECK_SAME(got, wanted, bytes)	check_same(__FILE__, __LINE__, got, wanted, bytes)
#define CHECK_FILLED(got, byte, bytes)	check_filled(__FILE__, __LINE__, got, byte, bytes)
/* A libtt call succeeds; gives its result. */
#define OK(call)	check_ok(__FILE__, __LINE__, #call, call)
/* A system call does. */
#define SYS(call) ({								\
	long long result_ = (long long)(call);					\
										\
	if (result_ == -1)							\
		FAIL("%s: %m", #call);						\
	result_;								\
})
/* A libtt call fails with this positive errno, and its reason holds the word. */
#define REFUSED(call, error, word) check_refused(__FILE__, __LINE__, #call, call, error, word)

/* check.c: chance and time. The seed is $FTT_SEED, or 1, and the test's name. */
void seed_random(const char *name);
u64 random_u64(void);
u64 random_in(u64 low, u64 high);	/* both included */
void random_bytes(void *to, size_t bytes);
unsigned int rounds(unsigned int usually, unsigned int in_the_long_form);
s64 now_ms(void);

#define EVENTUALLY_MS	30000
/* Polls a condition for up to that long. */
#define EVENTUALLY(condition) do {						\
	s64 end_ = now_ms() + EVENTUALLY_MS;					\
										\
	while (!(condition)) {							\
		if (now_ms() > end_)						\
			FAIL("%s never became true", #condition);		\
		usleep(2000);							\
	}									\
} while (0)

/* machine.c: the guest and the rig. */
bool have(enum need need);
/* Runs a function in a child; join() fails unless all its checks passed. */
pid_t spawn(void (*function)(void *), void *arg);
void join(pid_t child);
/* Runs a shell command and gives its exit status. */
int shell(const char *format, ...) __attribute__((__format__(printf, 1, 2)));
/* A whole file, with a NUL after it; @size may be NULL. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const char *format,
		...) __attribute__((__format__(printf, 2, 3)));
void set_parameter(const char *name, unsigned int value);
/* A simctl command for card 0 that must succeed. The reply lasts until the next one. */
const char *sim(const char *format, ...) __attribute__((__format__(printf, 1, 2)));
/* One figure of such a reply: sim_value("mmio", "reads"). */
long long sim_value(const char *command, const char *key);
/* Unbinds or binds card 0; the latter gives probe's zero or negative errno. */
void unbind_card(void);
int bind_card(void);
/* The kernel's messages since the previous call, a line each; the first call gives none. */
const char *kernel_log(void);

/* card.c: objects whose creation must succeed. */
int open_card(void);
struct drm_ftt_device_info card_info(int fd);
/* Waits until every core and all DRAM is free. */
void wait_until_idle(int fd);
struct tt_group new_group(int fd, u32 cores, u32 l1_bytes);
struct tt_buffer new_buffer(int fd, u64 size, enum drm_ftt_placement placement, u32 target);
/* Runs ops and waits; gives zero or a negative errno. */
#define EXECUTE(group, ...) ({							\
	struct drm_ftt_op ops_[] = { __VA_ARGS__ };				\
										\
	tt_execute(group, TT_ARRAY(ops_, ARRAY_SIZE(ops_)));			\
})
void upload(const struct tt_group *group, struct drm_ftt_operand to, const void *from, u64 bytes);
/* Gives memory from malloc(). */
void *download(const struct tt_group *group, struct drm_ftt_operand from, u64 bytes);
/* The image built from NAME.c, which is a path from tools/selftests/kernels/. */
struct drm_ftt_image read_image(const char *name, enum drm_ftt_processor processor);
/* A program of every image built from NAME.c. */
u32 new_program(int fd, const char *name);
#define ON(processor)	(1U << DRM_FTT_##processor)
#define ON_ALL		((1U << DRM_FTT_PROCESSORS) - 1)
/* Arguments for tt_op_run(), alive until the end of the block; and none. */
#define ARGS(...)	tt_array((struct drm_ftt_arg[]){ __VA_ARGS__ },		\
				 ARRAY_SIZE(((struct drm_ftt_arg[]){ __VA_ARGS__ })), \
				 sizeof(struct drm_ftt_arg))
#define NO_ARGS		tt_array(NULL, 0, 0)

/* problem.c: an arithmetic op on random inputs, checked against doubles. */
struct problem {
	enum drm_ftt_op_type type;
	u32 m, k, n;
	enum drm_ftt_format format;
	float epsilon;
	enum drm_ftt_placement place_out, place_a, place_b;
	bool nan_padding;
	/* Set by problem_prepare(): */
	struct tt_buffer out, a, b;
	struct drm_ftt_op op;
	double *expected;
};

/* Makes the buffers, uploads the inputs and fills in the op, for the caller to submit. */
void problem_prepare(const struct tt_group *group, struct problem *problem);
/* Compares the output and frees everything. Gives a digest of the result's bits. */
u64 problem_check(const struct tt_group *group, struct problem *problem);
/* Both, with the op run in between. */
u64 problem_solve(const struct tt_group *group, struct problem *problem);
/* A small matmul is right on this group. */
void check_matmul(const struct tt_group *group);

#endif
