/* SPDX-License-Identifier: GPL-2.0-only */
/* The cast of the tests of shared groups; turn_cast.c has them. */
#ifndef FTT_SELFTEST_TURN_H
#define FTT_SELFTEST_TURN_H

#include "share.h"

#define SHARED		DRM_FTT_GROUP_SHARED
#define ELASTIC		(DRM_FTT_GROUP_SHARED | DRM_FTT_GROUP_UP_TO)
/* A slice that no test outlasts. */
#define LONG_SLICE_MS	3600000

/* Whether the chip library spends time on idle cores too. */
bool is_slow(void);
/* Gives a file that has leased all but a rectangle, which groups then have to share; or skips. */
int fence(u32 width, u32 height);
struct tt_group new_shared(int fd, u32 width, u32 height, u32 l1_bytes);
/* Ends every turn as soon as another group waits, and cuts every op as finely as it can be. */
void switch_constantly(void);
/* A figure of a file's fdinfo. */
u64 fdinfo_figure(int fd, const char *key);

/* What debugfs says of a file's first shared group. */
struct sighting {
	struct tt_group place;		/* only x, y, width and height */
	u32 cause, turns;
	char stage[16];			/* empty if there is no such group */
};

struct sighting sight(int fd);
bool is_at(int fd, const char *stage);

/* A group whose jobs add to every element of a tensor, in place, so each piece has to run once. */
struct counter {
	struct tt_group group;
	struct tt_buffer sums;
	struct drm_ftt_operand at;
	u32 list, ops, jobs;
	uint64_t seqno;
};

/* The sums are in the last core's L1 if @in_l1, and then the group needs COUNTER_BYTES of that. */
#define COUNTER_BYTES	(64 * KIB)
struct counter new_counter(struct tt_group group, u32 ops, bool in_l1);
void count(struct counter *counter, u32 jobs);
/* Waits for its jobs, and checks the sums. */
void check_count(const struct counter *counter);
/* A new counter whose jobs outlast any test. */
struct counter new_hog(struct tt_group group, bool in_l1);

#endif
