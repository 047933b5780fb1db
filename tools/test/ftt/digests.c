// SPDX-License-Identifier: GPL-2.0-only
/* Prints tools/ftt/check/digests.h, from results that it has checked against doubles. */
#include <err.h>
#include <math.h>

#include "../../ftt/check/problem.h"

/* One unit in bf16's last place, as a share of the value. */
#define TOLERANCE	0x1p-7

/* A sum's error is measured against the magnitudes of its terms, which @scale receives. */
static double reference(const struct solution *s, u32 row, u32 column, double *scale)
{
	const struct problem *p = s->problem;
	const float *a = &s->a[row * p->k];
	double result = 0;

	*scale = 0;
	if (p->type == DRM_FTT_OP_MATMUL) {
		for (u32 i = 0; i < p->k; i++) {
			result += (double)a[i] * s->b[i * p->n + column];
			*scale += fabs((double)a[i] * s->b[i * p->n + column]);
		}
		return result;
	}
	if (p->type == DRM_FTT_OP_ADD) {
		result = (double)a[column] + s->b[row * p->n + column];
	} else if (p->type == DRM_FTT_OP_MUL) {
		result = (double)a[column] * s->b[row * p->n + column];
	} else {
		for (u32 i = 0; i < p->k; i++)
			result += (double)a[i] * a[i];
		result = a[column] / sqrt(result / p->k) * s->b[column];
	}
	*scale = fabs(result);
	return result;
}

static void check_result(const struct solution *s)
{
	const struct problem *p = s->problem;
	double tolerance = p->set == PROBLEMS_ROUNDED ? TOLERANCE : 0, scale;

	for (u32 i = 0; i < p->m * p->n; i++) {
		double expected = reference(s, i / p->n, i % p->n, &scale);

		if (!(fabs(s->out[i] - expected) <= tolerance * scale))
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
	printf("/* %s-License-Identifier: GPL-2.0-only */\n", "SPDX");
	puts("/* The model's results for the problems in problem.c. \"make digests\" writes this file. */");
	for (const struct problem *problem = problems; problem->name; problem++) {
		if (solution_start(&solution, problem, &group, 0) || solution_finish(&solution))
			errx(1, "%s: %s", problem->name, tt_error());
		check_result(&solution);
		printf("{ \"%s\", 0x%016llx },\n", problem->name, (unsigned long long)solution.digest);
		solution_free(&solution);
	}
	return 0;
}
