// SPDX-License-Identifier: GPL-2.0-only
/* Zeroing erases no result and ties no groups together, however their first uses and ends fall. */
#include "share.h"

#define USERS		3
#define PART		(4 * KIB)
#define FAST_CORES	16
#define BANK		4

enum fate { FINISHES, IS_DESTROYED, FAILS, TIMES_OUT, FATES };

static const char *const fate_names[FATES] = { "finishes", "is destroyed", "fails", "times out" };

/* A group whose first use of a buffer waits behind a job that the test holds up. */
struct user {
	struct culprit culprit;
	enum fate fate;
	u64 seqno;
};

static void queue_up(struct user *user, int fd, enum fate fate, struct drm_ftt_op first_use)
{
	struct tt_group *group = &user->culprit.group;

	*user = (struct user){ new_culprit(fd, 1), fate };
	block(&user->culprit);
	if (fate == FAILS)
		submit_op(group, tt_op_run(new_program(fd, "exit"), ARGS(tt_arg(ON_ALL, 1))), NULL);
	else if (fate == TIMES_OUT)
		commit(&user->culprit, (struct misdeed_job){ AWAIT_CB, .options.timeout_ms = 1 });
	user->seqno = submit_op(group, first_use, NULL);
}

static void meet_fate(struct user *user)
{
	static const int errors[FATES] = { 0, ECANCELED, EREMOTEIO, ETIMEDOUT };
	struct tt_group *group = &user->culprit.group;

	if (user->fate == IS_DESTROYED)
		OK(tt_destroy(group->fd, group->handle));
	else
		user->culprit.gate->open = true;
	EVENTUALLY(tt_poll(group, user->seqno));
	CHECK_EQ(tt_poll(group, user->seqno), -errors[user->fate] ?: 1);
	if (user->fate != IS_DESTROYED)
		OK(tt_group_destroy(group));
}

TEST(a_group_neither_waits_for_nor_dies_with_one_that_it_did_not_name)
{
	int fd = open_card();
	struct tt_group second = new_group(fd, 1, 0);

	for (enum fate fate = 0; fate < FATES; fate++) {
		struct tt_buffer buffer = soiled_buffer(&second, 3 * PART);
		struct user first;

		context("the first user %s", fate_names[fate]);
		queue_up(&first, fd, fate, tt_op_fill(tt_at(&buffer, 0), REPEATED('a'), PART));
		OK(await_job(&second, submit_op(&second, tt_op_fill(tt_at(&buffer, PART),
								    REPEATED('b'), PART), NULL)));
		meet_fate(&first);
		check_reads(&second, tt_at(&buffer, 0), fate == FINISHES ? 'a' : 0, PART);
		check_reads(&second, tt_at(&buffer, PART), 'b', PART);
		check_reads(&second, tt_at(&buffer, 2 * PART), 0, PART);
		OK(tt_buffer_close(fd, &buffer));
	}
}

/* The users queue in their own order, and meet their fates in @order. */
static void check_order(const struct tt_group *reader, const u8 *order, const enum fate *fates)
{
	struct tt_buffer buffer = soiled_buffer(reader, (USERS + 1) * PART);
	struct user users[USERS];

	context("the order %u %u %u: 0 %s, 1 %s, 2 %s", order[0], order[1], order[2],
		fate_names[fates[0]], fate_names[fates[1]], fate_names[fates[2]]);
	for (u32 i = 0; i < USERS; i++)
		queue_up(&users[i], reader->fd, fates[i],
			 tt_op_fill(tt_at(&buffer, i * PART), REPEATED('a' + i), PART));
	for (u32 i = 0; i < USERS; i++)
		meet_fate(&users[order[i]]);
	for (u32 i = 0; i <= USERS; i++)
		check_reads(reader, tt_at(&buffer, i * PART),
			    i < USERS && fates[i] == FINISHES ? 'a' + i : 0, PART);
	OK(tt_buffer_close(reader->fd, &buffer));
}

/* The long form tries every fate of every user in every order, and the short one a sample. */
TEST(three_first_users_may_end_in_any_order_and_way)
{
	static const u8 orders[][USERS] = {
		{ 0, 1, 2 }, { 0, 2, 1 }, { 1, 0, 2 }, { 1, 2, 0 }, { 2, 0, 1 }, { 2, 1, 0 },
	};
	const u32 casts = FATES * FATES * FATES;
	struct tt_group reader = new_group(open_card(), 1, 0);

	for (u32 i = 0; i < ARRAY_SIZE(orders) * rounds(1, casts); i++) {
		u32 cast = have(NEEDS_LONG) ? i / ARRAY_SIZE(orders) : random_in(0, casts - 1);
		enum fate fates[USERS];

		for (u32 user = 0; user < USERS; user++, cast /= FATES)
			fates[user] = cast % FATES;
		/* Without one that finishes, there would be no result to erase. */
		if (!have(NEEDS_LONG))
			fates[orders[i][i % 2]] = FINISHES;
		check_order(&reader, orders[i % ARRAY_SIZE(orders)], fates);
	}
}

TEST(what_a_group_wrote_before_it_failed_is_not_zeroed_for_the_next)
{
	int fd = open_card();
	struct culprit first = new_culprit(fd, 1), second = new_culprit(fd, 1);
	struct tt_buffer buffer = soiled_buffer(&first.group, 2 * PART);
	u64 seqno;

	block(&first);
	block(&second);
	submit_op(&first.group, tt_op_fill(tt_at(&buffer, 0), REPEATED('a'), PART), NULL);
	commit(&first, (struct misdeed_job){ AWAIT_CB, .options.timeout_ms = 1 });
	seqno = submit_op(&second.group, tt_op_fill(tt_at(&buffer, PART), REPEATED('b'), PART), NULL);
	first.gate->open = true;
	CHECK_EQ(outcome(&first), -ETIMEDOUT);
	second.gate->open = true;
	OK(await_job(&second.group, seqno));
	check_reads(&second.group, tt_at(&buffer, 0), 'a', PART);
	check_reads(&second.group, tt_at(&buffer, PART), 'b', PART);
}

/* Makes a buffer, and pauses the chip when zeroing has begun but is far from the middle. */
static struct tt_buffer catch_zeroing(int fd, u64 bytes, const struct tt_group *first_user)
{
	for (;;) {
		struct tt_buffer buffer;

		for (u64 at = 0; at < bytes; at += bytes / 4)
			soil(BANK, at, PART);
		soil(BANK, bytes - 2 * PART, 2 * PART);
		buffer = new_buffer(fd, bytes, DRM_FTT_PLACE_BANK, BANK);
		CHECK_EQ(buffer.offset, 0);
		if (first_user)
			submit_op(first_user, tt_op_fill(tt_at(&buffer, 0), 0, 1), NULL);
		EVENTUALLY(peek(BANK, 0) != REPEATED(DIRT));
		sim("pause");
		if (peek(BANK, bytes / 4))
			return buffer;
		sim("resume");
		OK(tt_buffer_close(fd, &buffer));
		EVENTUALLY(card_info(fd).dram_free_bytes == card_info(fd).dram_bytes);
	}
}

/* Writes the buffer's end, which a slower core that is still zeroing would reach later. */
static void check_write_lasts(const struct tt_group *fast, struct tt_buffer *buffer)
{
	struct drm_ftt_operand end = tt_at(buffer, buffer->size - PART);
	u64 seqno = submit_op(fast, tt_op_fill(end, REPEATED('b'), PART), NULL);

	sim("resume");
	OK(await_job(fast, seqno));
	EVENTUALLY(sim_value("stats", "running_tiles") == FAST_CORES);
	check_reads(fast, end, 'b', PART);
	check_reads(fast, tt_at(buffer, buffer->size - 2 * PART), 0, PART);
	check_reads(fast, tt_at(buffer, buffer->size / 2), 0, PART);
	OK(tt_buffer_close(fast->fd, buffer));
	EVENTUALLY(card_info(fast->fd).dram_free_bytes == card_info(fast->fd).dram_bytes);
}

TEST(the_background_erases_nothing_after_first_users_were_cancelled, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group fast = new_group(fd, FAST_CORES, 0);

	set_parameter("stop_timeout_ms", PATIENT_MS);
	for (u32 count = 1; count <= rounds(1, USERS); count++) {
		struct tt_group doomed[USERS];
		struct tt_buffer buffer;

		context("%u were cancelled", count);
		for (u32 i = 0; i < count; i++)
			doomed[i] = new_group(fd, 1, 0);
		buffer = catch_zeroing(fd, BACKGROUND_BYTES, NULL);
		for (u32 i = 0; i < count; i++)
			submit_op(&doomed[i], tt_op_fill(tt_at(&buffer, 0), 1, 1), NULL);
		for (u32 i = 0; i < count; i++)
			OK(tt_group_destroy(&doomed[i]));
		/* Their jobs never reached the card, so they end although it is paused. */
		EVENTUALLY(usage_of(fd).cores == FAST_CORES);
		check_write_lasts(&fast, &buffer);
	}
}

TEST(a_group_that_is_cancelled_while_it_zeroes_erases_nothing, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group fast = new_group(fd, FAST_CORES, 0), doomed = new_group(fd, 1, 0);
	struct tt_buffer buffer = catch_zeroing(fd, BACKGROUND_BYTES / 2, &doomed);

	set_parameter("stop_timeout_ms", PATIENT_MS);
	OK(tt_group_destroy(&doomed));
	check_write_lasts(&fast, &buffer);
}

TEST(a_buffer_that_is_closed_while_it_is_zeroed_spares_its_heir, .needs = NEEDS_MODEL)
{
	int fd = open_card();
	struct tt_group fast = new_group(fd, FAST_CORES, 0);
	struct tt_buffer buffer = catch_zeroing(fd, BACKGROUND_BYTES, NULL);

	sim("resume");
	OK(tt_buffer_close(fd, &buffer));
	buffer = new_buffer(fd, BACKGROUND_BYTES / 2, DRM_FTT_PLACE_BANK, BANK);
	check_write_lasts(&fast, &buffer);
}
