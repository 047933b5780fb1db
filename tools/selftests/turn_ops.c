// SPDX-License-Identifier: GPL-2.0-only
/* Every row of the table of ops gives the same bits in pieces, and under constant switching. */
#include "trial.h"
#include "turn.h"

#define COPIES		2
#define SLOW_SWITCHES	2
#define WHOLE_US	4000

/* Runs an op several times in one job, each time on fresh results, and keeps them all. */
static void run_copies(const struct tt_group *group, struct trial *t, struct tensor *tensors,
		       struct tt_buffer *kept, struct counter *rival)
{
	struct drm_ftt_op ops[COPIES * (1 + 2 * FTT_OPERANDS)], *op = ops;
	u32 switches = is_slow() ? rounds(SLOW_SWITCHES, 4 * SLOW_SWITCHES) : UINT32_MAX;
	uint64_t seqno;

	for (u32 copy = 1; copy <= COPIES; copy++) {
		for (u32 i = 0; i < t->count && kept[i].size; i++)
			*op++ = tt_op_copy(tt_at(&tensors[i].buffer, 0), tt_at(&kept[i], 0),
					   tensors[i].buffer.size);
		/* The job starts with the op, so that its first switches fall within that. */
		if (copy == 1) {
			OK(tt_execute(group, TT_ARRAY(ops, op - ops)));
			op = ops;
		}
		*op++ = trial_op(t, tensors);
		for (u32 i = 0; i < t->count && kept[i].size; i++)
			*op++ = tt_op_copy(tt_at(&kept[i], copy * tensors[i].buffer.size),
					   tt_at(&tensors[i].buffer, 0), tensors[i].buffer.size);
	}
	OK(tt_submit_ops(group, TT_ARRAY(ops, op - ops), NULL, &seqno));
	while (rival && switches-- && !tt_poll(group, seqno)) {
		count(rival, 1);
		OK(tt_wait(&rival->group, rival->seqno, TT_FOREVER, NULL));
	}
	OK(tt_wait(group, seqno, TT_FOREVER, NULL));
}

/* Each copy of a result has the cells that the tensor's memory has. */
static void check_copies(const struct tensor *tensor, const struct tt_buffer *kept)
{
	for (u32 copy = 1; copy <= COPIES; copy++) {
		struct tensor got = *tensor;

		got.memory = (u8 *)kept->data + copy * tensor->buffer.size;
		for (u64 cell = 0; cell < count_cells(&tensor->view); cell++)
			if (memcmp(cell_at(&got, cell), cell_at(tensor, cell),
				   cell_bytes(&tensor->view)))
				FAIL("cell %llu of copy %u differs", cell, copy);
	}
}

/* The op runs once on @plain with pieces of @piece_us, and then on @group with the finest. */
static void compare(struct trial *t, const struct tt_group *plain, u32 piece_us,
		    const struct tt_group *group, struct counter *rival)
{
	struct tt_buffer kept[FTT_OPERANDS] = {};
	struct tensor tensors[FTT_OPERANDS];
	u32 results = 0;

	set_parameter("piece_us", piece_us);
	choose_trial(t, tensors, false);
	for (u32 i = 0; i < t->count; i++) {
		if (!tensors[i].memory)
			continue;
		tensor_place(plain, &tensors[i], DRM_FTT_PLACE_INTERLEAVED);
		if (!(t->def->operand[i].use & FTT_WRITTEN))
			continue;
		kept[results++] = new_buffer(plain->fd, (1 + COPIES) * tensors[i].buffer.size,
					     DRM_FTT_PLACE_HOST, 0);
		memcpy(kept[i].data, tensors[i].memory, tensors[i].buffer.size);
	}
	OK(EXECUTE(plain, trial_op(t, tensors)));
	set_parameter("piece_us", 1);
	run_copies(group, t, tensors, kept, rival);
	for (u32 i = 0; i < results; i++) {
		tensor_fetch(plain, &tensors[i], true);
		check_copies(&tensors[i], &kept[i]);
		OK(tt_buffer_close(plain->fd, &kept[i]));
	}
	for (u32 i = 0; i < t->count; i++)
		if (tensors[i].memory)
			tensor_free(plain->fd, &tensors[i]);
}

TEST(every_op_gives_the_same_bits_under_constant_switching, .seconds = 900)
{
	int fd = open_card();
	struct tt_group shared, plain, other;
	struct counter rival;
	u32 all_switches = 0;

	if (is_slow()) {
		/* A column and a row are the fewest cores that cannot avoid each other. */
		shared = new_shared(fd, 1, card_info(fd).grid_height, 0);
		plain = shared;
		other = new_shared(open_card(), card_info(fd).grid_width, 1, 0);
	} else {
		fence(2, 2);
		OK(tt_group_create_shape(fd, &plain, 2, 1, 0, 0));
		shared = new_shared(fd, 2, 1, 0);
		other = new_shared(open_card(), 2, 1, 0);
	}
	rival = new_counter(other, 1, false);
	switch_constantly();
	for_each_row(t) {
		u32 switches = 0;

		for (u32 trials = 0; trials < rounds(1, 10) || !switches; trials++) {
			u32 turns = sight(fd).turns;

			compare(&t, &plain, 1, &shared, &rival);
			turns = sight(fd).turns - turns;
			/* A job's first turn is no switch within it. */
			switches += turns - !!turns;
		}
		all_switches += switches;
	}
	note("%u turns ended in the middle of a job", all_switches);
	check_count(&rival);
}

/* On one core no sum is split, so nothing may depend on where the cuts are. */
TEST(every_op_gives_the_same_bits_in_pieces_as_whole, .seconds = 900)
{
	struct tt_group group = new_group(open_card(), 1, 0);

	for_each_row(t) {
		CHECK(t.def->cut.clocks || !t.def->operand->formats);
		for (u32 i = 0; i < rounds(1, 40); i++)
			compare(&t, &group, WHOLE_US, &group, NULL);
	}
}

static u64 *time_ops(const struct tt_group *group, bool in_l1)
{
	const u32 side = 96, bytes = 2 * side * side;
	struct tt_buffer in = new_buffer(group->fd, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer out = new_buffer(group->fd, bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
	struct tt_buffer times = new_buffer(group->fd, 64,
					    in_l1 ? DRM_FTT_PLACE_L1 : DRM_FTT_PLACE_HOST,
					    in_l1 ? group->handle : 0);
	const struct drm_ftt_op add = tt_op_add(tt_at(&out, 0), tt_at(&in, 0), tt_at(&in, 0), side,
						side);
	const struct drm_ftt_op ops[] = { add, tt_op_nop(), add, tt_op_fill(tt_at(&out, 0), 0, 4) };
	uint64_t seqno;
	u32 list;

	OK(tt_list_create_timed(group, TT_ARRAY(ops, ARRAY_SIZE(ops)), tt_at(&times, 8), &list));
	for (u32 i = 0; i < 2; i++)
		OK(tt_submit(group, list, NULL, &seqno));
	return download(group, tt_at(&times, 0), times.size);
}

TEST(an_ops_clocks_are_those_of_all_its_pieces_and_of_no_other_turn, .needs = NEEDS_MODEL)
{
	struct tt_group group;
	u64 *alone, *switched;

	fence(1, 1);
	switch_constantly();
	group = new_shared(open_card(), 1, 1, KIB);
	alone = time_ops(&group, false);
	set_parameter("piece_us", 20);
	new_hog(new_shared(open_card(), 1, 1, 0), false);
	switch_constantly();
	do
		switched = time_ops(&group, true);
	while (sight(group.fd).turns < 5);
	CHECK(!switched[0] && !switched[2] && !switched[5]);
	CHECK_OP(alone[1], >, 3 * alone[4]);
	for (u32 op = 1; op <= 3; op += 2) {
		CHECK_OP(switched[op], >=, alone[op] * 9 / 10);
		CHECK_OP(switched[op], <=, alone[op] * 2);
	}
}

TEST(a_fault_in_a_later_piece_names_the_users_op)
{
	const u32 rows = 200, table_size[] = { 64, 4 }, out_size[] = { 64, rows };
	int fd = open_card();
	struct tt_group group = new_shared(fd, 1, 1, 0);
	struct tt_buffer memory = new_buffer(fd, 64 * KIB, DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_tensor views[3];
	struct drm_ftt_op ops[3];
	struct drm_ftt_fault fault;
	uint64_t seqno;

	switch_constantly();
	tt_tensor_init(&views[0], DRM_FTT_FORMAT_BF16, DRM_FTT_LAYOUT_ROWS, 2, out_size);
	tt_tensor_init(&views[1], DRM_FTT_FORMAT_BF16, DRM_FTT_LAYOUT_ROWS, 2, table_size);
	tt_tensor_init(&views[2], DRM_FTT_FORMAT_I32, DRM_FTT_LAYOUT_ROWS, 1, &rows);
	views[0].at = tt_at(&memory, 2 * KIB);
	views[1].at = tt_at(&memory, KIB);
	views[2].at = tt_at(&memory, 0);
	((s32 *)memory.data)[rows - 1] = 77;
	ops[0] = tt_op_fill(tt_at(&memory, 32 * KIB), 0, 32 * KIB);
	ops[1] = tt_op_tensors(DRM_FTT_OP_GATHER, TT_ARRAY(views, ARRAY_SIZE(views)));
	ops[2] = tt_op_nop();
	OK(tt_submit_ops(&group, TT_ARRAY(ops, ARRAY_SIZE(ops)), NULL, &seqno));
	REFUSED(tt_wait(&group, seqno, TT_FOREVER, &fault), EREMOTEIO, "GATHER has the index 77");
	CHECK_EQ(fault.op, 1);
}

TEST(an_op_of_too_many_pieces_needs_an_exclusive_group, .needs = NEEDS_MODEL)
{
	const u32 side = 16384;
	int fd = open_card();
	struct tt_group shared = new_shared(fd, 1, 1, 0), exclusive = new_group(fd, 1, 0);
	struct tt_buffer memory;
	struct drm_ftt_op op;
	u32 list;

	switch_constantly();
	memory = new_buffer(fd, 4ULL * side * side, DRM_FTT_PLACE_INTERLEAVED, 0);
	op = tt_op_matmul(tt_at(&memory, 2ULL * side * side), tt_at(&memory, 0), tt_at(&memory, 0),
			  side, side, side, DRM_FTT_FORMAT_BF16);
	REFUSED(tt_list_create(&shared, TT_ARRAY(&op, 1), &list), E2BIG, "pieces");
	OK(tt_list_create(&exclusive, TT_ARRAY(&op, 1), &list));
}
