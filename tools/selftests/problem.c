// SPDX-License-Identifier: GPL-2.0-only
/* Sets an arithmetic op up on random inputs, and compares its result with doubles. */
#include <math.h>

#include "selftest.h"

/* Relative RMS error against unquantised inputs, by the weights' format. */
static const double error_bound[] = { 0.004, 0.012, 0.14 };

/* The bounds are on an average, which a handful of results or of weights does not have. */
#define ENOUGH_ELEMENTS	512
#define FEW_ALLOWANCE	3

static u32 padded(u32 length)
{
	return (length + TT_TILE_SIDE - 1) / TT_TILE_SIDE * TT_TILE_SIDE;
}

static float random_normal(void)
{
	u64 bits = random_u64();
	s32 sum = 0;

	for (int i = 0; i < 4; i++)
		sum += (int16_t)(bits >> 16 * i);
	return sum * (sqrtf(3) / 65536);
}

static struct tt_buffer place(const struct tt_group *group, u64 bytes,
			      enum drm_ftt_placement placement)
{
	bool by_group = placement == DRM_FTT_PLACE_L1 || placement == DRM_FTT_PLACE_LOCAL;
	struct tt_buffer buffer;

	if (placement != DRM_FTT_PLACE_USER)
		return new_buffer(group->fd, bytes, placement, by_group ? group->handle : 0);
	OK(tt_buffer_pin(group->fd, &buffer, aligned_alloc(64, bytes), bytes));
	return buffer;
}

static void release(const struct tt_group *group, struct tt_buffer *buffer)
{
	void *own = buffer->placement == DRM_FTT_PLACE_USER ? buffer->data : NULL;

	OK(tt_buffer_close(group->fd, buffer));
	free(own);
}

/* Gives the matrix, with a stride of padded(@columns). */
static float *make_input(const struct tt_group *group, struct tt_buffer *buffer, u32 rows,
			 u32 columns, enum drm_ftt_format format, enum drm_ftt_placement placement,
			 bool nan_padding)
{
	u32 height = padded(rows), width = padded(columns);
	u64 bytes = tt_tiled_bytes(format, rows, columns);
	float *matrix = malloc(sizeof(float) * height * width);
	void *tiles = malloc(bytes);

	for (u32 row = 0; row < height; row++) {
		for (u32 column = 0; column < width; column++) {
			float padding = nan_padding ? NAN : 0;

			/* Block float has no NaN, and a large value must not share a block. */
			if (nan_padding && format != DRM_FTT_FORMAT_BF16)
				padding = row >= rows ? 1e38f : 0;
			matrix[(size_t)row * width + column] =
				row < rows && column < columns ? random_normal() : padding;
		}
	}
	OK(tt_tilize(tiles, format, matrix, height, width, width));
	*buffer = place(group, bytes, placement);
	upload(group, tt_at(buffer, 0), tiles, bytes);
	free(tiles);
	return matrix;
}

static void expect_row(const struct problem *p, double *out, const float *a, const float *b)
{
	double squares = 0;

	switch (p->type) {
	case DRM_FTT_OP_MATMUL:
		for (u32 i = 0; i < p->k; i++, b += padded(p->n))
			for (u32 j = 0; j < p->n; j++)
				out[j] += (double)a[i] * b[j];
		break;
	case DRM_FTT_OP_RMS_NORM:
		for (u32 j = 0; j < p->n; j++)
			squares += (double)a[j] * a[j];
		for (u32 j = 0; j < p->n; j++)
			out[j] = a[j] / sqrt(squares / p->n + p->epsilon) * b[j];
		break;
	default:
		for (u32 j = 0; j < p->n; j++)
			out[j] = p->type == DRM_FTT_OP_ADD ? (double)a[j] + b[j] :
							     (double)a[j] * b[j];
	}
}

void problem_prepare(const struct tt_group *group, struct problem *p)
{
	bool matmul = p->type == DRM_FTT_OP_MATMUL, norm = p->type == DRM_FTT_OP_RMS_NORM;
	u32 a_columns = matmul ? p->k : p->n, b_rows = matmul ? p->k : norm ? 1 : p->m;
	float *a, *b;

	context("op %u, m %u, k %u, n %u, format %u, placements %u %u %u, on %u x %u cores",
		p->type,
		p->m, p->k, p->n, p->format, p->place_out, p->place_a, p->place_b, group->width,
		group->height);
	a = make_input(group, &p->a, p->m, a_columns, DRM_FTT_FORMAT_BF16, p->place_a,
		       p->nan_padding);
	b = make_input(group, &p->b, b_rows, p->n, p->format, p->place_b, p->nan_padding);
	p->out = place(group, tt_tiled_bytes(DRM_FTT_FORMAT_BF16, p->m, p->n), p->place_out);
	p->expected = calloc((size_t)p->m * p->n, sizeof(double));
	for (size_t row = 0; row < p->m; row++)
		expect_row(p, p->expected + row * p->n, a + row * padded(a_columns),
			   matmul || norm ? b : b + row * padded(p->n));
	free(a);
	free(b);

	p->op = tt_op_rms_norm(tt_at(&p->out, 0), tt_at(&p->a, 0), tt_at(&p->b, 0), p->m, p->n,
			       p->epsilon);
	p->op.type = p->type;
	p->op.k = p->k;
	p->op.format = p->format;
}

u64 problem_check(const struct tt_group *group, struct problem *p)
{
	void *tiles = download(group, tt_at(&p->out, 0), p->out.size);
	size_t count = (size_t)p->m * p->n;
	double error = 0, power = 0, bound = error_bound[p->format];
	float *got = malloc(count * sizeof(float));
	u64 digest = 0;

	OK(tt_untilize(got, DRM_FTT_FORMAT_BF16, tiles, p->m, p->n, p->n));
	for (size_t i = 0; i < count; i++) {
		u32 bits;

		memcpy(&bits, &got[i], sizeof(bits));
		digest = digest * 1000003 + (bits >> 16);
		error += (got[i] - p->expected[i]) * (got[i] - p->expected[i]);
		power += p->expected[i] * p->expected[i];
	}
	if (count < ENOUGH_ELEMENTS || (p->k && p->k * p->n < ENOUGH_ELEMENTS)) {
		/* Terms may cancel, so the scale is what inputs of variance 1 usually give. */
		power = fmax(power, (double)count * (p->k ?: 1));
		bound *= FEW_ALLOWANCE;
	}
	if (!(sqrt(error / power) <= bound))
		FAIL("the relative RMS error is %g; wanted at most %g", sqrt(error / power), bound);
	release(group, &p->out);
	release(group, &p->a);
	release(group, &p->b);
	free(p->expected);
	free(tiles);
	free(got);
	return digest;
}

u64 problem_solve(const struct tt_group *group, struct problem *problem)
{
	problem_prepare(group, problem);
	OK(EXECUTE(group, problem->op));
	return problem_check(group, problem);
}

void check_matmul(const struct tt_group *group)
{
	problem_solve(group,
		      &(struct problem){ .type = DRM_FTT_OP_MATMUL, .m = 64, .k = 64, .n = 64 });
}
