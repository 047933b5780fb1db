// SPDX-License-Identifier: MIT
/*
 * Multiplies two matrices on a card, with the installed libtt:
 *
 *   cc matmul.c $(pkg-config --cflags --libs libtt) -o matmul
 */

#include <err.h>
#include <stdio.h>
#include <tt.h>

#define N	64
#define FORMAT	DRM_FTT_FORMAT_BF16

static float a[N][N], b[N][N], product[N][N];

static void must(int ret)
{
	if (ret < 0)
		errx(1, "%s", tt_error());
}

int main(void)
{
	uint64_t bytes = tt_tiled_bytes(FORMAT, N, N);
	int fd = tt_open(TT_ANY_CARD, 0);
	struct tt_buffer host;
	struct tt_group group;
	struct drm_ftt_op op;
	char *tiles;

	/* Small integers, so that bfloat16 holds every sum exactly. */
	for (int i = 0; i < N; i++) {
		for (int j = 0; j < N; j++) {
			a[i][j] = (i * j + i) % 5 - 2;
			b[i][j] = (i + 2 * j) % 3 - 1;
		}
	}

	must(fd);
	must(tt_group_create(fd, &group, 2, 0, 0));
	must(tt_buffer_create(fd, &host, 3 * bytes, DRM_FTT_PLACE_HOST, 0));
	tiles = host.data;
	must(tt_tilize(tiles, FORMAT, a[0], N, N, N));
	must(tt_tilize(tiles + bytes, FORMAT, b[0], N, N, N));
	op = tt_op_matmul(tt_at(&host, 2 * bytes), tt_at(&host, 0), tt_at(&host, bytes), N, N, N,
			  FORMAT);
	must(tt_execute(&group, TT_ARRAY(&op, 1)));
	must(tt_untilize(product[0], FORMAT, tiles + 2 * bytes, N, N, N));

	for (int i = 0; i < N; i++) {
		for (int j = 0; j < N; j++) {
			float sum = 0;

			for (int k = 0; k < N; k++)
				sum += a[i][k] * b[k][j];
			if (product[i][j] != sum)
				errx(1, "element (%d, %d) is %g, not %g", i, j, product[i][j], sum);
		}
	}
	puts("the card's product is right");
	return 0;
}
