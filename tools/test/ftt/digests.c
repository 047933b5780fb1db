// SPDX-License-Identifier: GPL-2.0-only
/* Prints tools/ftt/check/digests.h, from results that it has checked against doubles. */
#include <err.h>
#include <math.h>

#include "../../ftt/check/problem.h"

/* One unit in bf16's last place, as a share of the value. */
#define TOLERANCE	0x1p-7

static double reference(const struct solution *s, u32 row, u32 column)
{
	const struct problem *p = s->problem;
	const float *a = &s->a[row * p->k];
	double sum = 0;

	if (p->type == DRM_FTT_OP_ADD)
		return (double)a[column] + s->b[row * p->n + column];
	if (p->type == DRM_FTT_OP_MUL)
		return (double)a[column] * s->b[row * p->n + column];
	for (u32 i = 0; i < p->k; i++)
		sum += (double)a[i] * (p->type == DRM_FTT_OP_MATMUL ? s->b[i * p->n + column] : a[i]);
	return p->type == DRM_FTT_OP_MATMUL ? sum : a[column] / sqrt(sum / p->k) * s->b[column];
}

static void check_result(const struct solution *s)
{
	const struct problem *p = s->problem;
	double tolerance = p->set == PROBLEMS_ROUNDED ? TOLERANCE : 0;

	for (u32 i = 0; i < p->m * p->n; i++) {
		double expected = reference(s, i / p->n, i % p->n);

		if (!(fabs(s->out[i] - expected) <= tolerance * fabs(expected)))
			errx(1, "%s: element %u is %g, expected %g", p->name, i, s->out[i], expected);
	}
}

int main(void)
{
	int fd = tt_open(TT_ANY_CARD, 0);
	struct solution solution;
	struct tt_group group;

	if (fd < 0 || tt_group_create(fd, &group, 1, 0, 0))
		errx(1, "%s", tt_error());
	puts("/* SPDX-License-Identifier: GPL-2.0-only */\n"
	     "/* The model's results for the problems in problem.c. \"make digests\" writes this file. */");
	for (const struct problem *problem = problems; problem->name; problem++) {
		if (solution_start(&solution, problem, &group, 0) || solution_finish(&solution))
			errx(1, "%s: %s", problem->name, tt_error());
		check_result(&solution);
		printf("{ \"%s\", 0x%016llx },\n", problem->name, (unsigned long long)solution.digest);
		solution_free(&solution);
	}
	return 0;
}
