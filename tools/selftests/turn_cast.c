// SPDX-License-Identifier: GPL-2.0-only
/* Makes shared groups, keeps them busy and watches their turns, for turn.h. */
#include <glob.h>

#include "turn.h"

#define COUNTER_SIDE	128
#define HOG_OPS		1000
#define HOG_JOBS	1000
#define ONE		0x3f800000

bool is_slow(void)
{
	return have(NEEDS_RIG) && !have(NEEDS_MODEL);
}

int fence(u32 width, u32 height)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct tt_group group;

	if (is_slow())
		skip("a card full of idle cores is too slow on this chip library");
	OK(tt_group_create_shape(fd, &group, info.grid_width, info.grid_height - height, 0, 0));
	OK(tt_group_create_shape(fd, &group, info.grid_width - width, height, 0, 0));
	return fd;
}

struct tt_group new_shared(int fd, u32 width, u32 height, u32 l1_bytes)
{
	struct tt_group group;

	OK(tt_group_create_shape(fd, &group, width, height, l1_bytes, SHARED));
	return group;
}

void switch_constantly(void)
{
	set_parameter("slice_ms", 1);
	set_parameter("piece_us", 1);
}

u64 fdinfo_figure(int fd, const char *key)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	return figure_in(path, key);
}

struct sighting sight(int fd)
{
	u64 wanted = fdinfo_figure(fd, "drm-client-id:");
	struct sighting s = {};
	char *text, *rest;
	glob_t found;

	CHECK(!glob("/sys/kernel/debug/*/0000:*/groups", 0, NULL, &found));
	text = read_file(found.gl_pathv[0], NULL);
	globfree(&found);
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		unsigned long long client;

		if (sscanf(line, "%u %u %u %u %llu %*u %*u %*u %u %u %15s", &s.place.x, &s.place.y,
			   &s.place.width, &s.place.height, &client, &s.cause, &s.turns,
			   s.stage) == 8 &&
		    client == wanted && strcmp(s.stage, "exclusive"))
			break;
		s = (struct sighting){};
	}
	free(text);
	return s;
}

bool is_at(int fd, const char *stage)
{
	struct sighting s = sight(fd);

	return !strcmp(s.stage, stage);
}

struct counter new_counter(struct tt_group group, u32 ops, bool in_l1)
{
	const u32 size[] = { COUNTER_SIDE, COUNTER_SIDE };
	struct tt_buffer ones = new_buffer(group.fd, COUNTER_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct drm_ftt_op *all = calloc(ops, sizeof(*all));
	struct counter counter = { .group = group, .ops = ops };
	struct drm_ftt_tensor views[3];

	counter.sums = new_buffer(group.fd, COUNTER_BYTES,
				  in_l1 ? DRM_FTT_PLACE_L1 : DRM_FTT_PLACE_INTERLEAVED,
				  in_l1 ? group.handle : 0);
	counter.at = tt_at_core(&counter.sums, in_l1 ? group.width * group.height - 1 : 0, 0);
	for (u32 i = 0; i < ARRAY_SIZE(views); i++) {
		tt_tensor_init(&views[i], DRM_FTT_FORMAT_F32, DRM_FTT_LAYOUT_TILES, 2, size);
		views[i].at = i < 2 ? counter.at : tt_at(&ones, 0);
	}
	for (u32 i = 0; i < ops; i++)
		all[i] = tt_op_tensors(DRM_FTT_OP_ADD, TT_ARRAY(views, ARRAY_SIZE(views)));
	counter.seqno = submit_op(&group, tt_op_fill(tt_at(&ones, 0), ONE, COUNTER_BYTES), NULL);
	OK(tt_list_create(&group, TT_ARRAY(all, ops), &counter.list));
	free(all);
	return counter;
}

void count(struct counter *counter, u32 jobs)
{
	for (; jobs; jobs--, counter->jobs++)
		OK(tt_submit(&counter->group, counter->list, NULL, &counter->seqno));
}

void check_count(const struct counter *counter)
{
	float *sums = download(&counter->group, counter->at, COUNTER_BYTES);

	for (u32 i = 0; i < COUNTER_BYTES / sizeof(*sums); i++)
		if (sums[i] != counter->ops * counter->jobs)
			FAIL("element %u is %g after %u jobs of %u ops", i, sums[i], counter->jobs,
			     counter->ops);
	free(sums);
}

struct counter new_hog(struct tt_group group, bool in_l1)
{
	struct counter hog = new_counter(group, HOG_OPS, in_l1);

	count(&hog, HOG_JOBS);
	return hog;
}
