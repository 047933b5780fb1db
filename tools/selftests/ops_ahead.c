// SPDX-License-Identifier: GPL-2.0-only
/* Weights that are read ahead give the bits that they would give if each op were a job. */
#include "turn.h"

#define SIDE		TT_TILE_SIDE
#define BF16		DRM_FTT_FORMAT_BF16
#define WEIGHTS		3
#define MOST_OPS	24
#define FILLER_SIDE	512

/* Each matrix of weights is width x width, and x and y have as many columns. */
struct layers {
	struct tt_group group;
	u32 rows, width;
	struct tt_buffer x, y, weights[WEIGHTS], filler;
	u16 *values;
	u32 count;
	struct drm_ftt_op ops[MOST_OPS];
	struct drm_ftt_tensor tensors[MOST_OPS][3];
};

static u64 weight_bytes(const struct layers *l)
{
	return tt_tiled_bytes(BF16, l->width, l->width);
}

static struct drm_ftt_tensor matrix(const struct tt_buffer *buffer, u32 columns, u32 rows)
{
	struct drm_ftt_tensor tensor;

	tt_tensor_init(&tensor, BF16, DRM_FTT_LAYOUT_TILES, 2, (u32[]){ columns, rows });
	tensor.at = tt_at(buffer, 0);
	return tensor;
}

static void add_product(struct layers *l, const struct tt_buffer *out, const struct tt_buffer *b)
{
	struct drm_ftt_tensor *t = l->tensors[l->count];

	t[0] = matrix(out, l->width, l->rows);
	t[1] = matrix(&l->x, l->width, l->rows);
	t[2] = matrix(b, l->width, l->width);
	t[2].layout = DRM_FTT_LAYOUT_TRANSPOSED_TILES;
	t[2].stride[1] = t[1].stride[0];
	t[2].stride[0] = l->width / SIDE * t[2].stride[1];
	l->ops[l->count++] = tt_op_tensors(DRM_FTT_OP_MATMUL, TT_ARRAY(t, 3));
}

/* A product, or an op after it, may write the next one's weights or use much L1. */
static void draw_ops(struct layers *l)
{
	struct drm_ftt_operand filler = tt_at(&l->filler, 0);

	for (u32 own = 0; l->count + 3 <= MOST_OPS; own = (own + 1) % WEIGHTS) {
		const u32 kind = random_in(0, 3);
		const struct tt_buffer *other = &l->weights[(own + 1) % WEIGHTS];
		const struct tt_buffer *out = kind || l->rows < SIDE ? &l->y : other;

		add_product(l, out, &l->weights[own]);
		if (kind == 1)
			l->ops[l->count++] = tt_op_copy(tt_at(other, 0), tt_at(&l->weights[own], 0),
							weight_bytes(l));
		if (kind == 2)
			l->ops[l->count++] = tt_op_add(filler, filler, filler, FILLER_SIDE,
						       FILLER_SIDE);
		l->ops[l->count++] = tt_op_rms_norm(tt_at(&l->x, 0), tt_at(out, 0),
						    tt_at(&l->weights[own], 0), l->rows, l->width,
						    1e-5f);
	}
}

static void start_again(struct layers *l)
{
	for (u32 i = 0; i < WEIGHTS; i++)
		upload(&l->group, tt_at(&l->weights[i], 0), l->values + i, weight_bytes(l));
	upload(&l->group, tt_at(&l->x, 0), l->values, l->x.size);
}

static void check_layers(struct tt_group group)
{
	static struct layers l;
	const u32 width = SIDE * random_in(4, 14);
	u16 *expected, *got;

	l = (struct layers){ group, random_in(0, 1) ? SIDE : 1, width };
	l.x = new_buffer(group.fd, tt_tiled_bytes(BF16, 1, width), DRM_FTT_PLACE_INTERLEAVED, 0);
	l.y = new_buffer(group.fd, l.x.size, DRM_FTT_PLACE_INTERLEAVED, 0);
	l.filler = new_buffer(group.fd, MIB, DRM_FTT_PLACE_INTERLEAVED, 0);
	for (u32 i = 0; i < WEIGHTS; i++)
		l.weights[i] = new_buffer(group.fd, weight_bytes(&l), DRM_FTT_PLACE_INTERLEAVED, 0);
	/* Magnitudes from a half to two. */
	l.values = calloc(width * width + WEIGHTS, sizeof(u16));
	for (u32 i = 0; i < width * width + WEIGHTS; i++)
		l.values[i] = random_in(0, 1) << 15 | random_in(126 << 7, 128 << 7);
	draw_ops(&l);
	context("%u rows of %u on %u x %u cores", l.rows, width, group.width, group.height);

	start_again(&l);
	for (u32 i = 0; i < l.count; i++)
		OK(EXECUTE(&group, l.ops[i]));
	expected = download(&group, tt_at(&l.x, 0), l.x.size);
	CHECK(*expected & INT16_MAX && (*expected & INT16_MAX) < 0x7f80);
	start_again(&l);
	OK(tt_execute(&group, TT_ARRAY(l.ops, l.count)));
	got = download(&group, tt_at(&l.x, 0), l.x.size);
	/* The first row of each tile's first face is no padding. */
	for (u32 at = 0; at < width * SIDE; at += SIDE * SIDE)
		CHECK_SAME(got + at, expected + at, SIDE);
	free(l.values);
}

/* With large L1 buffers, the ops between products need the place of the weights. */
TEST(no_op_between_products_changes_what_was_read)
{
	int fd = open_card();

	for (u32 round = 0; round < rounds(6, 120); round++) {
		struct tt_group group;

		OK(tt_group_create_shape(fd, &group, random_in(2, 4), random_in(1, 3),
					 round % 2 ? 1100 * KIB : 0, DRM_FTT_GROUP_WAIT));
		check_layers(group);
		OK(tt_group_destroy(&group));
	}
}

TEST(a_turn_may_end_between_products)
{
	fence(3, 1);
	switch_constantly();
	new_hog(new_shared(open_card(), 3, 1, 0), false);
	for (u32 round = 0; round < rounds(1, 12); round++)
		check_layers(new_shared(open_card(), 3, 1, 0));
}
