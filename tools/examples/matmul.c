// SPDX-License-Identifier: MIT
/*
 * Multiplies two matrices on a card with libtt, and checks the answer.
 *
 *	cc matmul.c $(pkg-config --cflags --libs libtt) -o matmul
 */
#include <stdio.h>
#include <stdlib.h>
#include <tt.h>

enum { M = 64, K = 96, N = 32, CORES = 2 };

static float a[M][K], b[K][N], c[M][N];

static int check(int result)
{
	if (result < 0) {
		fprintf(stderr, "matmul: %s\n", tt_error());
		exit(1);
	}
	return result;
}

static struct tt_buffer matrix(int card, int rows, int columns, enum drm_ftt_placement placement)
{
	uint64_t bytes = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, rows, columns);
	struct tt_buffer buffer;

	check(tt_buffer_create(card, &buffer, bytes, placement, 0));
	return buffer;
}

static void multiply(int card)
{
	struct tt_buffer host_a = matrix(card, M, K, DRM_FTT_PLACE_HOST);
	struct tt_buffer host_b = matrix(card, K, N, DRM_FTT_PLACE_HOST);
	struct tt_buffer host_c = matrix(card, M, N, DRM_FTT_PLACE_HOST);
	struct tt_buffer weights = matrix(card, K, N, DRM_FTT_PLACE_INTERLEAVED);
	/* Ops reach host memory too, but weights that are used again belong in DRAM. */
	struct drm_ftt_op ops[] = {
		tt_op_copy(tt_at(&weights, 0), tt_at(&host_b, 0), host_b.size),
		tt_op_matmul(tt_at(&host_c, 0), tt_at(&host_a, 0), tt_at(&weights, 0), M, K, N,
			     DRM_FTT_FORMAT_BF16),
	};
	struct tt_group group;

	check(tt_tilize(host_a.data, DRM_FTT_FORMAT_BF16, a[0], M, K, K));
	check(tt_tilize(host_b.data, DRM_FTT_FORMAT_BF16, b[0], K, N, N));
	check(tt_group_create(card, &group, CORES, 0, DRM_FTT_GROUP_WAIT));
	check(tt_execute(&group, TT_ARRAY(ops, 2)));
	check(tt_untilize(c[0], DRM_FTT_FORMAT_BF16, host_c.data, M, N, N));
}

int main(void)
{
	int wrong = 0;

	/* Small whole numbers, whose products bf16 holds exactly. */
	for (int k = 0; k < K; k++) {
		for (int i = 0; i < M; i++)
			a[i][k] = rand() % 3 - 1;
		for (int j = 0; j < N; j++)
			b[k][j] = rand() % 5 - 2;
	}

	multiply(check(tt_open(TT_ANY_CARD, 0)));

	for (int i = 0; i < M; i++) {
		for (int j = 0; j < N; j++) {
			float sum = 0;

			for (int k = 0; k < K; k++)
				sum += a[i][k] * b[k][j];
			wrong += c[i][j] != sum;
		}
	}
	printf("%d x %d times %d x %d: %d wrong\n", M, K, K, N, wrong);
	return wrong != 0;
}
