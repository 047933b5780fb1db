// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the guest instructions of a submit against those of the cheapest ioctl.
 * Under "tools/vm/run --icount" the time stamp counter advances by one for each.
 */

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <tt.h>

#include "../sim/simctl.h"

#define SAMPLES		51
#define LONGEST_LIST	1000
#define MAX_RATIO	3.0

/* The DRM core's simplest call, spelled out so that this needs no libdrm. */
#define GET_CAP			_IOWR('d', 0x0c, uint64_t[2])
#define CAP_TIMESTAMP_MONOTONIC	6

static struct tt_group group;

static void must(int ret)
{
	if (ret < 0)
		errx(1, "%s", tt_error());
}

static int compare(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The median, since a timer tick lands in some samples. @wait_for follows each call if given. */
static uint64_t count(unsigned long request, void *arg, const __u64 *wait_for)
{
	uint64_t samples[SAMPLES];

	for (int i = 0; i < SAMPLES; i++) {
		uint64_t start = __builtin_ia32_rdtsc();
		int ret = ioctl(group.fd, request, arg);

		samples[i] = __builtin_ia32_rdtsc() - start;
		if (ret)
			err(1, "ioctl %#lx", request);
		if (wait_for)
			must(tt_wait(&group, *wait_for, TT_FOREVER, NULL));
	}
	qsort(samples, SAMPLES, sizeof(*samples), compare);
	return samples[SAMPLES / 2];
}

static uint64_t count_cheapest(void)
{
	struct drm_ftt_op nop = tt_op_nop();
	uint64_t capability[2] = { CAP_TIMESTAMP_MONOTONIC };
	struct drm_ftt_wait wait = { .group = group.handle };
	uint64_t seqno, querying, waiting;

	must(tt_submit_ops(&group, TT_ARRAY(&nop, 1), NULL, &seqno));
	must(tt_wait(&group, seqno, TT_FOREVER, NULL));
	wait.seqno = seqno;
	querying = count(GET_CAP, capability, NULL);
	waiting = count(DRM_IOCTL_FTT_WAIT, &wait, NULL);
	printf("%-36s%6lu\n%-36s%6lu\n", "GET_CAP", querying, "WAIT for a finished job", waiting);
	return MIN(querying, waiting);
}

/* Returns whether the target is met. A paused chip keeps the queue busy. */
static bool count_submit(unsigned int length, bool busy, uint64_t cheapest)
{
	static const struct drm_ftt_op nops[LONGEST_LIST] = { { .type = DRM_FTT_OP_NOP } };
	struct drm_ftt_submit submit = { .group = group.handle };
	uint64_t cost;
	double ratio;

	must(tt_list_create(&group, TT_ARRAY(nops, length), &submit.list));
	if (busy && simctl(0, NULL, 0, "pause"))
		errx(1, "cannot pause the card");
	cost = count(DRM_IOCTL_FTT_SUBMIT, &submit, busy ? NULL : &submit.seqno);
	simctl(0, NULL, 0, "resume");
	must(tt_wait(&group, submit.seqno, TT_FOREVER, NULL));

	ratio = (double)cost / cheapest;
	printf("SUBMIT of %4u ops, %-16s%6lu  %.2fx (target %.0fx)%s\n", length,
	       busy ? "busy queue" : "idle queue", cost, ratio, MAX_RATIO,
	       ratio <= MAX_RATIO ? "" : " MISSED");
	return ratio <= MAX_RATIO;
}

int main(void)
{
	int fd = tt_open(TT_ANY_CARD, 0);
	uint64_t cheapest;
	bool met = true;

	must(fd);
	must(tt_group_create(fd, &group, 1, 0, 0));
	printf("Guest instructions per ioctl, counted by QEMU; the median of %d:\n", SAMPLES);
	cheapest = count_cheapest();
	for (int busy = 0; busy <= 1; busy++) {
		met &= count_submit(1, busy, cheapest);
		met &= count_submit(LONGEST_LIST, busy, cheapest);
	}
	return !met;
}
