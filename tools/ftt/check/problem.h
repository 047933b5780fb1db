/* SPDX-License-Identifier: GPL-2.0-only */
/* The ops that ftt check runs, which "make digests" also runs on the model. */
#ifndef FTT_PROBLEM_H
#define FTT_PROBLEM_H

#include <tt.h>

#include "../../../lib/port.h"

/* Only PROBLEMS_ROUNDED have results that bf16 cannot hold, which may depend on the group. */
enum problem_set { PROBLEMS_EXACT, PROBLEMS_ROUNDED, PROBLEMS_SHARED, PROBLEMS_WIDE };

/**
 * struct problem - An op on inputs that are the same on every machine.
 * @name: For messages, and to find its digest.
 * @set: The step that runs it.
 * @type: The op.
 * @m: Rows of the result.
 * @k: A product's inner dimension, or else @n.
 * @n: Columns of the result.
 * @range: The inputs are whole numbers no further from zero than this.
 * @format: Of a product's weights.
 */
struct problem {
	const char *name;
	enum problem_set set;
	enum drm_ftt_op_type type;
	u32 m, k, n;
	u32 range;
	enum drm_ftt_format format;
};

/* The last has no name. */
extern const struct problem problems[];

/* A problem on its way through the card. The matrices are row-major. */
struct solution {
	const struct problem *problem;
	const struct tt_group *group;
	float *a, *b, *out;
	struct tt_buffer host, card;
	uint64_t seqno;
	u64 digest;
};

u32 next_random(u32 *state);
const struct problem *problem_first(enum problem_set set);
int solution_start(struct solution *solution, const struct problem *problem,
		   const struct tt_group *group, u32 timeout_ms);
int solution_finish(struct solution *solution);
void solution_free(struct solution *solution);

#endif
