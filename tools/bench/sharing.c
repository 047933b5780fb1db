// SPDX-License-Identifier: GPL-2.0-only
/* What a shared group costs alone and at a switch, and how fairly and soon it gets its turns. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "bench.h"

/* The driver's default, which the rig lengthens. */
#define SLICE_MS	16
#define WIDTH		12
#define HEIGHT		10
#define OPS		40
#define SIDE		64
#define L1_BYTES	(1 << 20)
#define HOG_GROUPS	8
/* For two users' shares, in the simulator's far slower time. */
#define WALL_SLICE_MS	200
#define WALL_SECONDS	30

static void set_slice(unsigned int ms)
{
	FILE *file = fopen("/sys/module/foundry_tt/parameters/slice_ms", "w");

	if (!file || fprintf(file, "%u", ms) < 0 || fclose(file))
		err(1, "slice_ms");
}

static struct tt_group shared_of(uint32_t width, uint32_t height, uint32_t l1_bytes)
{
	struct tt_group group;

	must(tt_group_create_shape(card, &group, width, height, l1_bytes, DRM_FTT_GROUP_SHARED));
	return group;
}

/* Small products, where any cost for each op would show most. */
static uint32_t products(const struct tt_group *group)
{
	uint64_t bytes = tt_tiled_bytes(DRM_FTT_FORMAT_BF16, SIDE, SIDE);
	struct tt_buffer memory = buffer_of(2 * bytes, DRM_FTT_PLACE_INTERLEAVED);
	struct drm_ftt_op ops[OPS];

	for (int i = 0; i < OPS; i++)
		ops[i] = tt_op_matmul(tt_at(&memory, bytes), tt_at(&memory, 0), tt_at(&memory, 0),
				      SIDE, SIDE, SIDE, DRM_FTT_FORMAT_BF16);
	return list_of(group, ops, OPS);
}

/* The clocks of a job and the bytes of MMIO written for it. It then destroys the group. */
static void cost_alone(struct tt_group group, double *clocks, double *bytes)
{
	uint32_t list = products(&group);
	struct reply before, after, stats;

	run_list(&group, list);
	before = ask("mmio");
	stats = measure(&group, list);
	after = ask("mmio");
	*clocks = value(&stats, "clocks");
	*bytes = value(&after, "write_bytes") - value(&before, "write_bytes");
	must(tt_group_destroy(&group));
}

static void alone(void)
{
	double clocks[2], bytes[2];

	cost_alone(group_of(WIDTH, HEIGHT), &clocks[0], &bytes[0]);
	cost_alone(shared_of(WIDTH, HEIGHT, 0), &clocks[1], &bytes[1]);
	figure("A shared group's time alone on 120 cores, over an exclusive one's",
	       clocks[1] / clocks[0], "times", "<=", 1.01, "modelled", "");
	figure("MMIO written for its submit", bytes[1], "B", "<=", bytes[0], "counted", "");
}

/* From the request to yield until the next group's empty job is over. */
static double switch_microseconds(uint32_t l1_bytes, double *reads)
{
	struct tt_group groups[] = {
		shared_of(WIDTH, HEIGHT, l1_bytes), shared_of(WIDTH, HEIGHT, l1_bytes),
	};
	const struct drm_ftt_op nop = tt_op_nop();
	uint32_t lists[] = { list_of(&groups[0], &nop, 1), list_of(&groups[1], &nop, 1) };
	struct reply before, after, stats;

	run_list(&groups[0], lists[0]);
	run_list(&groups[1], lists[1]);
	before = ask("mmio");
	stats = measure(&groups[0], lists[0]);
	after = ask("mmio");
	*reads = value(&after, "reads") - value(&before, "reads");
	must(tt_group_destroy(&groups[1]));
	must(tt_group_destroy(&groups[0]));
	return microseconds(&stats);
}

static void switches(void)
{
	double reads, plain = switch_microseconds(0, &reads);

	figure("A switch on 120 cores, without L1 buffers", plain, "us", "<=", 250, "modelled", "");
	figure("Its MMIO reads", reads, "", "<=", 0, "counted", "");
	figure("Its part of a slice, as between two llama.cpp clients", plain / SLICE_MS / 10, "%",
	       "<=", 5, "modelled", "");
	untargeted("A switch with 1 MiB of L1 buffers on each core of both groups",
		   switch_microseconds(L1_BYTES, &reads), "", "us");
}

/*
 * The worst moment to ask is as a turn begins, with a piece that starts as its slice ends. A piece
 * is as long on any number of cores, and the fewer there are, the sooner it is simulated.
 */
static void short_job_behind_long_ones(void)
{
	const uint32_t out[] = { 1024, 1024 }, a[] = { DRM_FTT_MAX_DIM, 1024 };
	const uint32_t b[] = { 1024, DRM_FTT_MAX_DIM }, *const sizes[] = { out, a, b };
	struct tt_group fences[] = { group_of(WIDTH, HEIGHT - 2), group_of(WIDTH - 2, 2) };
	struct tt_group hog = shared_of(2, 2, 0), brief = shared_of(2, 2, 0);
	struct tt_buffer memory = buffer_of(3 << 20, DRM_FTT_PLACE_INTERLEAVED);
	struct drm_ftt_op product, nop = tt_op_nop(), touch = tt_op_fill(tt_at(&memory, 0), 0, 4);
	struct drm_ftt_tensor views[3];
	struct reply stats;
	uint64_t seqno;

	/* Each input is one tile, over and over. */
	for (int i = 0; i < 3; i++) {
		tt_tensor_init(&views[i], DRM_FTT_FORMAT_BF16, DRM_FTT_LAYOUT_TILES, 2, sizes[i]);
		views[i].at = tt_at(&memory, i ? 2 << 20 : 0);
		if (i)
			views[i].stride[0] = views[i].stride[1] = 0;
	}
	product = tt_op_tensors(DRM_FTT_OP_MATMUL, TT_ARRAY(views, 3));
	must(tt_execute(&hog, TT_ARRAY(&touch, 1)));
	set_slice(1);
	start_counting();
	must(tt_submit_ops(&hog, TT_ARRAY(&product, 1), NULL, &seqno));
	do {
		stats = ask("stats");
	} while (!value(&stats, "matrix_busy"));
	must(tt_execute(&brief, TT_ARRAY(&nop, 1)));
	stats = ask("stats");
	figure("A short job's longest wait behind products with K = 1,048,576",
	       SLICE_MS + microseconds(&stats) / 1000, "ms", "<=", 2 * SLICE_MS, "modelled", "");
	must(tt_group_destroy(&hog));
	must(tt_group_destroy(&brief));
	must(tt_group_destroy(&fences[0]));
	must(tt_group_destroy(&fences[1]));
}

static double busy_ns(int fd)
{
	char path[64], line[128];
	double ns = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	file = fopen(path, "r");
	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file) && sscanf(line, "drm-engine-tensix: %lf", &ns) != 1)
		;
	fclose(file);
	return ns;
}

static void two_users(void)
{
	double busy[2];
	uint64_t seqno;
	int fds[2];

	set_slice(WALL_SLICE_MS);
	for (int user = 0; user < 2; user++) {
		/* Root's file-system id still opens the node. */
		if (seteuid(1000 + user) || setfsuid(0) < 0)
			err(1, "cannot become another user");
		card = tt_open(0, 0);
		must(card);
		fds[user] = card;
		for (int groups = user ? HOG_GROUPS : 1; groups; groups--) {
			struct tt_group group = shared_of(WIDTH, HEIGHT, 0);
			uint32_t list = products(&group);

			for (int jobs = 0; jobs < DRM_FTT_QUEUE_JOBS; jobs++)
				must(tt_submit(&group, list, NULL, &seqno));
		}
		if (seteuid(0))
			err(1, "cannot become root again");
	}
	for (int user = 0; user < 2; user++)
		busy[user] = -busy_ns(fds[user]);
	sleep(WALL_SECONDS);
	for (int user = 0; user < 2; user++)
		busy[user] += busy_ns(fds[user]);
	figure("The larger share of two busy users on 120 cores, one with eight groups",
	       100 * busy[busy[1] > busy[0]] / (busy[0] + busy[1]), "%", "<=", 55, "wall-clock",
	       "");
}

void bench_sharing(void)
{
	alone();
	switches();
	short_job_behind_long_ones();
	two_users();
}
