/* SPDX-License-Identifier: GPL-2.0-only */
/* The cast of the tests of faults, sharing and the life cycle; fault_cast.c has them. */
#ifndef FTT_SELFTEST_FAULT_H
#define FTT_SELFTEST_FAULT_H

#include <stdatomic.h>

#include "selftest.h"

#include "kernels/misbehave.h"

/* For a test that must sit through one; anything that works takes a few milliseconds. */
#define SHORT_HW_TIMEOUT_MS	1000
#define PATIENT_MS		60000
#define NOBODY			65534
#define BYSTANDER_CORES		2

/* Zeroed memory that children share with their parent. */
void *shared_memory(size_t bytes);
/* Waits until a process or thread has set @flag and then sleeps, as in a call that blocks. */
void await_sleep(pid_t id, const atomic_int *flag);
/* Makes SIGUSR1 interrupt a system call, and nothing more. */
void catch_signal(void);
void become_nobody(void);
/* Pages that are pinned for DMA, in the whole machine. */
long long pinned_pages(void);

/* A healthy client in a process of its own, which multiplies and checks until told to stop. */
struct bystander {
	pid_t pid;
	int card;
	atomic_int rounds, stop, error;
};

/* Returns once it has done a round. */
struct bystander *bystander_start(int card);
/* It does one more whole round, and has never seen an error or a wrong byte. */
void bystander_finish(struct bystander *bystander);
/* It ends with an error, whose positive errno this gives, and has never seen a wrong byte. */
int bystander_error(struct bystander *bystander);

/* A group that runs the misbehave kernel. */
struct culprit {
	struct tt_group group;
	u32 program;
	struct tt_buffer page;
	volatile struct gate *gate;
	uint64_t seqno;			/* of its latest misdeed */
	struct drm_ftt_fault fault;
};

struct misdeed_job {
	enum misdeed misdeed;
	enum drm_ftt_processor processor;
	u32 word;
	struct tt_options options;
};

struct culprit new_culprit(int fd, u32 cores);
/* Submits two NOPs and then the misdeed. */
void commit(struct culprit *culprit, struct misdeed_job job);
#define MISDEED_OP	2
/* Returns once a job that waits for its gate is running. */
void block(struct culprit *culprit);
/* Waits for the latest misdeed, and gives its zero or negative errno. */
int outcome(struct culprit *culprit);
/* A new culprit whose misdeed began in good time, and has timed out. */
struct culprit overrun(int fd, u32 cores, struct misdeed_job job);

void discard_dumps(void);
/* Where the model's commands find a group's first core. */
u32 noc_x(const struct tt_group *group);
u32 noc_y(const struct tt_group *group);

/* Another client gets the very cores that the culprit had, and multiplies on them. */
void check_reusable(const struct culprit *culprit);
/* A new client is served. */
void check_serves(int card);
/* Submits one op, and gives its sequence number. */
u64 submit_op(const struct tt_group *group, struct drm_ftt_op op, const struct tt_options *options);

#endif
