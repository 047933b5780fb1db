/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The test of random calls. share_random.c steps several clients, each a process with one
 * file, and audits the card between steps. random_calls.c is what a client can do, and
 * random_model.c is what it believes: which bytes its buffers hold, and how its jobs must end.
 * random_limits.c has the clients run into their users' limits, in the midst of that work.
 *
 * A job changes the model only once it is seen to have ended. That gives the card's own order,
 * because two unfinished jobs never touch the same bytes unless one follows the other.
 */
#ifndef FTT_SELFTEST_RANDOM_H
#define FTT_SELFTEST_RANDOM_H

#include "share.h"

/* Two clients at a time belong to one user. */
#define MAX_USERS	16
#define FIRST_USER	1000
#define MAX_GROUPS	4
#define MAX_BUFFERS	8
#define MAX_LISTS	3
#define MAX_JOBS	32
#define MAX_MOVES	3
/* Every byte that a client writes is below this, so that a set of values fits a word. */
#define VALUES		32

/**
 * struct buffer - A buffer and what it holds.
 * @tt: The buffer. A host buffer stays mapped for as long as the model needs it.
 * @holders: Its handle, and each move of a list or an unfinished job that names it.
 * @spans: How many parts of it jobs use. A small buffer is one span; a large one has several,
 *	evenly spread up to its end, and is zero between them.
 * @span_bytes: The size of each.
 * @may_be: For each byte of the spans, a bit for each value that it may have. There is more than
 *	one only after a job that was stopped when it may have begun.
 */
struct buffer {
	struct tt_buffer tt;
	u32 holders, spans, span_bytes;
	u32 may_be[];
};

/* Some bytes within one span, counted as in @may_be. */
struct range {
	struct buffer *buffer;
	u32 start, bytes;
};

/* A COPY or, if @from names no buffer, a FILL with @word. */
struct move {
	struct range to, from;
	u32 word;
};

struct moves {
	u32 count;
	struct move of[MAX_MOVES];
};

struct group {
	struct culprit culprit;
	bool shared, destroyed;
	/* The positive errno of its first job that was seen to fail. */
	int error;
};

enum job_kind { MOVES, AWAITS_GATE, HANGS, RETURNS_ERROR };

/**
 * struct job - A job that has not been seen to end.
 * @group: Where it runs.
 * @seqno: Its number there.
 * @kind: What it does.
 * @moves: Its ops, if it is of the kind MOVES.
 * @after: A bit for each unfinished job that it names in ``after``, by place in the model.
 * @gated: It awaits a gate that is still closed.
 * @cancelled: A job that it names in ``after`` has failed.
 * @barred: A job that it comes behind has failed before this one could begin.
 */
struct job {
	struct group *group;
	u64 seqno;
	enum job_kind kind;
	struct moves moves;
	u32 after;
	bool gated, cancelled, barred;
};

/* The client's unfinished jobs, oldest first, and what its buffers take. */
struct model {
	struct job jobs[MAX_JOBS];
	u32 nr_jobs;
	u64 dram_bytes, host_bytes;
	bool was_reset, was_evicted;
};

/* What all clients have done between them, which shows that the test is not idle. */
struct tally {
	atomic_long succeeded, failed, followed, shared;
	atomic_long checked_bytes, doubtful_bytes, refused, evicted;
};

extern struct model model;
extern struct tally *tally;

/* random_model.c */
struct buffer *model_buffer(struct tt_buffer tt);
void hold_moves(const struct moves *moves);
void drop_moves(const struct moves *moves);
void drop_buffer(struct buffer *buffer);
u64 offset_of(const struct range *range);
/* A bit for each unfinished job whose outcome would depend on its order with these moves. */
u32 rivals_of(const struct moves *moves);
/* Whether a job cannot end until the client opens a gate or destroys a group. */
bool is_held_up(u32 job);
/* Whether a group has failed, or is sure to. */
bool is_doomed(const struct group *group);
/* Checks how the jobs that have ended did so, and applies them to the buffers. */
void harvest(void);
/* Checks the bytes of a range, which the model then knows for sure. */
void check_bytes(const struct range *range, const u8 *got);

/* random_calls.c */
void client_open(void);
void client_call(void);
void client_check_account(void);
/* The chip has been reset since the last call. */
void client_survive_reset(void);
/* It has been evicted since the last call. */
void client_survive_eviction(void);
/* Lets all work end, checks every buffer and the exact account, and closes the file. */
void client_finish(void);

/* random_limits.c: the first three are the administrator's, and the others a client's. */
void squeeze(u32 users);
/* Checks that no user has got past a limit, and lifts them all. */
void check_squeeze(u32 users);
/* Whether the users are charged with exactly what the card has given out. */
bool users_add_up(int fd, u32 users);
/* Takes what it can through a second file, and checks each refusal. */
void client_grab(void);
void client_let_go(void);

#endif
