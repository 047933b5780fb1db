// SPDX-License-Identifier: GPL-2.0-only
/* The cost of a copy in MMIO, and of an allocation as the heaps fill. */
#include <stdlib.h>

#include "bench.h"

#define SMALL_COPY	(512 << 10)
#define LARGE_COPY	(SMALL_COPY + (1536 << 10))
#define BATCHES		501
#define BATCH		100
#define FEW		100
#define MANY		100000

static double mmio_bytes(void)
{
	struct reply reply = ask("mmio");

	return value(&reply, "read_bytes") + value(&reply, "write_bytes");
}

/* Everything from making the buffers to having the data back. */
static double round_trip_mmio(const struct tt_group *group, uint64_t bytes)
{
	double before = mmio_bytes();
	struct tt_buffer host = buffer_of(bytes, DRM_FTT_PLACE_HOST);
	struct tt_buffer dram = buffer_of(bytes, DRM_FTT_PLACE_INTERLEAVED);
	const struct drm_ftt_op ops[] = {
		tt_op_copy(tt_at(&dram, 0), tt_at(&host, 0), bytes),
		tt_op_copy(tt_at(&host, 0), tt_at(&dram, 0), bytes),
	};

	must(tt_execute(group, TT_ARRAY(ops, ARRAY_SIZE(ops))));
	must(tt_buffer_close(card, &host));
	must(tt_buffer_close(card, &dram));
	return mmio_bytes() - before;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static struct tt_buffer small_buffer(void)
{
	return buffer_of(64 * (1 + random() % 64), DRM_FTT_PLACE_DRAM);
}

/* Replaces random live buffers with ones of other sizes, which also fragments the heaps. */
static double replacement_seconds(struct tt_buffer *live, int count)
{
	double batches[BATCHES];

	for (int i = 0; i < BATCHES; i++) {
		double start = seconds();

		for (int n = 0; n < BATCH; n++) {
			struct tt_buffer *buffer = &live[random() % count];

			must(tt_buffer_close(card, buffer));
			*buffer = small_buffer();
		}
		batches[i] = seconds() - start;
	}
	qsort(batches, BATCHES, sizeof(*batches), ascending);
	return batches[BATCHES / 2];
}

void bench_memory(void)
{
	static struct tt_buffer live[MANY];
	struct tt_group group = group_of(4, 2);
	double small = round_trip_mmio(&group, SMALL_COPY), few = 0;

	figure("MMIO to copy 1.5 MiB more, there and back", round_trip_mmio(&group, LARGE_COPY) - small,
	       "B", "<=", 4096, "counted", "");
	for (int i = 0; i < MANY; i++) {
		if (i == FEW)
			few = replacement_seconds(live, FEW);
		live[i] = small_buffer();
	}
	figure("Allocation with 100,000 live buffers over 100", replacement_seconds(live, MANY) / few,
	       "times", "<=", 2, "wall-clock", "");
}
