// SPDX-License-Identifier: GPL-2.0-only
/* The random test's squeezes: limits near what each user holds, which the clients then run into. */
#include "admin.h"
#include "random.h"

#define GRABS		12
#define MOST_CORES	4
#define MOST_BYTES	(64 * KIB)

/* How much room a squeeze leaves at the most. Some lower a limit below the use. */
static const u64 room[] = { [CORES] = 12, [DRAM_BYTES] = 256 * KIB, [HOST_BYTES] = 512 * KIB };
static u64 ceilings[MAX_USERS][ARRAY_SIZE(room)];

static struct {
	int fd;
	struct tt_group groups[GRABS];
	struct tt_buffer buffers[GRABS];
} loot;

void squeeze(u32 users)
{
	for (u32 user = 0; user < users; user++) {
		for (u32 resource = 0; resource < ARRAY_SIZE(room); resource++) {
			u64 held = held_by(FIRST_USER + user, resource);
			u64 limit = random_in(0, 3) ? held + random_in(0, room[resource]) : held / 2;

			set_limit(FIRST_USER + user, resource, limit);
			ceilings[user][resource] = limit > held ? limit : held;
		}
	}
}

void check_squeeze(u32 users)
{
	for (u32 user = 0; user < users; user++)
		for (u32 resource = 0; resource < ARRAY_SIZE(room); resource++)
			CHECK_OP(held_by(FIRST_USER + user, resource), <=, ceilings[user][resource]);
	clear_limits();
}

bool users_add_up(int fd, u32 users)
{
	struct drm_ftt_device_info info = card_info(fd);
	u64 dram = info.dram_free_bytes, cores = info.free_cores + info.quarantined_cores;

	for (u32 user = 0; user < users; user++) {
		dram += held_by(FIRST_USER + user, DRAM_BYTES);
		cores += held_by(FIRST_USER + user, CORES);
	}
	return dram == info.dram_bytes && cores == info.cores;
}

/* A refusal must name this user, and figures that justify it. */
static void check_grab(int err)
{
	unsigned long long limit, held, asked;
	const char *reason = strstr(tt_error(), "user ");
	uid_t user;

	if (!err || err == -EBUSY)
		return;
	if ((err != -ENOMEM && err != -EDQUOT) || !reason ||
	    sscanf(reason, "user %u has a limit of %llu %*[^,], holds %llu and asks for %llu", &user,
		   &limit, &held, &asked) != 4)
		FAIL("%s", tt_error());
	CHECK_EQ(user, geteuid());
	CHECK_OP(held + asked, >, limit);
	tally->refused++;
}

void client_grab(void)
{
	static const enum drm_ftt_placement placements[] = {
		DRM_FTT_PLACE_DRAM, DRM_FTT_PLACE_INTERLEAVED, DRM_FTT_PLACE_HOST,
	};

	context("a squeeze");
	memset(&loot, 0, sizeof(loot));
	loot.fd = open_card();
	for (u32 i = 0; i < GRABS; i++) {
		u32 kind = random_in(0, ARRAY_SIZE(placements));

		if (kind == ARRAY_SIZE(placements))
			check_grab(tt_group_create(loot.fd, &loot.groups[i],
						   random_in(1, MOST_CORES), KIB,
						   random_in(0, 1) ? DRM_FTT_GROUP_SHARED : 0));
		else
			check_grab(tt_buffer_create(loot.fd, &loot.buffers[i], random_in(1, MOST_BYTES),
						    placements[kind], 0));
	}
}

void client_let_go(void)
{
	for (u32 i = 0; i < GRABS; i++) {
		if (loot.groups[i].handle)
			OK(tt_group_destroy(&loot.groups[i]));
		if (loot.buffers[i].handle)
			OK(tt_buffer_close(loot.fd, &loot.buffers[i]));
	}
	SYS(close(loot.fd));
}
