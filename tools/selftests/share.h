/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of accounts, zeroing and fairness look at; share_watch.c has it. */
#ifndef FTT_SELFTEST_SHARE_H
#define FTT_SELFTEST_SHARE_H

#include "fault.h"

#define PAGE		4096
#define DIRT		0xd1
/* The smallest buffer that a free core zeroes in the background. */
#define BACKGROUND_BYTES (32 * MIB)

struct usage {
	u64 dram, l1, host, cores;
};

/* What fdinfo charges a file with, once the jobs that have ended have let go. */
struct usage usage_of(int fd);
/* What netlink charges all of card 0's files with. */
struct usage usage_of_all(void);
/* Whether that is exactly what the card has given out. */
bool accounts_add_up(int fd);

/* The number after a key in a file such as /proc/meminfo. */
long long figure_in(const char *path, const char *key);
/* The letter that ps shows for a process. */
char process_state(pid_t process);
void kill_and_reap(pid_t child);
/* Takes every device down and up again; gives zero or a negative errno. */
int suspend(void);

/* A word of the model's DRAM. */
u32 peek(u32 bank, u64 address);
/* Fills some of the model's DRAM with DIRT. */
void soil(u32 bank, u64 address, u64 bytes);
/* A new buffer at the start of bank 0, where a buffer before it has left DIRT. */
struct tt_buffer soiled_buffer(const struct tt_group *group, u64 bytes);
void check_reads(const struct tt_group *group, struct drm_ftt_operand from, u8 byte, u64 bytes);
struct tt_buffer new_pin(int fd, void *data, u64 bytes);
/* Gives a file that has leased all but a few cores of one row. */
int crowd(u32 left);
u32 new_list(const struct tt_group *group, struct drm_ftt_op op);
/* Waits for a job as long as EVENTUALLY() does; gives zero or a negative errno. */
int await_job(const struct tt_group *group, u64 seqno);

#endif
