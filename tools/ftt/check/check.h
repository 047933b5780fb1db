/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the steps of ftt check share. A step ends by calling passed() or skipped() and
 * returning, or by calling failed(), which ends the command. What it took is then given back.
 */
#ifndef FTT_CHECK_H
#define FTT_CHECK_H

#include <json.h>

#include "../ftt.h"
#include "problem.h"

/**
 * struct step - One thing to try.
 * @name: For --skip and the JSON.
 * @doing: What is announced before it starts.
 * @run: Does it.
 * @assumption: What is in doubt if it fails.
 * @remedy: What to try then.
 */
struct step {
	const char *name;
	const char *doing;
	void (*run)(void);
	const char *assumption;
	const char *remedy;
};

/**
 * struct subject - The card under test.
 * @card: As the driver last described it. Its name is NULL until it has been found.
 * @fd: Its node, or -1.
 * @take_all: No other client was using it at the start, or --all allows disturbing them.
 * @every_point: The calibration is to run in full.
 */
struct subject {
	struct card card;
	int fd;
	bool take_all;
	bool every_point;
};

extern struct subject subject;

extern const struct step host_step, driver_step, link_step, firmware_step, sensors_step;
extern const struct step boot_step, launch_step, groups_step, cores_step;
extern const struct step host_memory_step, dram_step, bandwidth_step;
extern const struct step arithmetic_step, rounding_step, multicast_step;
extern const struct step programs_step, semaphores_step, calibration_step;
extern const struct step recovery_step, coprocessor_recovery_step, reset_step, after_reset_step;

/* report.c */
extern json_object *facts;	/* the current step's part of the JSON */

void begin_report(bool json);
void begin_step(const struct step *step);
void end_step(void);
_Noreturn void end_report(bool ok, const char *last_words);
__printf(1, 2) void announce(const char *fmt, ...);
__printf(1, 2) void passed(const char *fmt, ...);
__printf(1, 2) void skipped(const char *fmt, ...);
_Noreturn __printf(1, 2) void failed(const char *fmt, ...);
_Noreturn __printf(2, 3) void hindered(const char *remedy, const char *fmt, ...);
void must(int err, const char *what);
double seconds(void);
double median(double *values, size_t count);

/* lease.c */
struct tt_group *take_cores(u32 wanted);
struct tt_buffer *take_buffer(u64 bytes, enum drm_ftt_placement placement, u32 target);
void give_back(void);
void check_card_unharmed(void);
void execute(const struct tt_group *group, const char *what, struct drm_ftt_array ops);

#define EXECUTE(group, what, ...) do {				\
	const struct drm_ftt_op ops_[] = { __VA_ARGS__ };	\
								\
	execute(group, what, TT_ARRAY(ops_, ARRAY_SIZE(ops_)));	\
} while (0)

static inline u32 cores_in(const struct tt_group *group)
{
	return group->width * group->height;
}

/* machine.c */
char *link_attribute(const char *name);

/* memory.c */
void check_banks(const struct tt_group *group);

/* arithmetic.c */
void check_solution(struct solution *solution);
void solve_all(const struct tt_group *group, enum problem_set set);

/* programs.c */
enum program { PROGRAM_ADD, PROGRAM_MULTIPLY, PROGRAM_SUM, PROGRAM_MISBEHAVE };

u32 load_program(enum program program);

#endif
