// SPDX-License-Identifier: GPL-2.0-only
/* Every row of the table of ops keeps to its operands, on the real kernels. */
#include "trial.h"

struct bench {
	struct tt_group group;
	bool any_failure;	/* the kernels may fail a job for any reason */
};

/* Runs an op, while the model watches DRAM for accesses outside these tensors' extents. */
static bool run_watched(struct bench *b, const struct trial *t, const struct tensor *tensors,
			bool watch)
{
	struct drm_ftt_op op = trial_op(t, tensors);
	struct drm_ftt_fault fault;
	int fd = b->group.fd, err;
	uint64_t seqno;

	for (u32 i = 0; watch && i < t->count; i++)
		if (tensors[i].memory)
			sim("dram-allow %u %llu %llu", tensors[i].buffer.bank,
			    tensors[i].buffer.offset + tensors[i].view.at.offset, tensors[i].extent);
	OK(tt_submit_ops(&b->group, TT_ARRAY(&op, 1), NULL, &seqno));
	err = tt_wait(&b->group, seqno, TT_FOREVER, &fault);
	if (watch)
		CHECK_EQ(sim_value("dram-strays", "count"), 0);
	if (!err)
		return true;
	if (err != -EREMOTEIO ||
	    !(b->any_failure || fault.code == FTT_FAIL_RANGE || (fault.code & FTT_FAIL_INDEX)))
		FAIL("on %u x %u cores: %s", b->group.width, b->group.height, tt_error());
	OK(tt_group_destroy(&b->group));
	b->group = new_group(fd, random_in(1, 6), TENSOR_L1_BYTES);
	return false;
}

/* Places the tensors, runs the op and checks what changed. Returns whether the job succeeded. */
static bool run_placed(struct bench *b, const struct trial *t, struct tensor *tensors, bool in_banks)
{
	bool succeeded;

	for (u32 i = 0; i < t->count; i++)
		if (tensors[i].memory)
			tensor_place(&b->group, &tensors[i],
				     in_banks ? DRM_FTT_PLACE_DRAM : random_placement(&tensors[i]));
	succeeded = run_watched(b, t, tensors, in_banks && have(NEEDS_MODEL));
	for (u32 i = 0; i < t->count; i++) {
		struct tensor *tensor = &tensors[i];
		void *now;

		/* A group that fails takes its L1 with it. */
		if (!tensor->memory || (!succeeded && tensor->buffer.placement == DRM_FTT_PLACE_L1))
			continue;
		if (t->def->operand[i].use & FTT_WRITTEN) {
			tensor_fetch(&b->group, tensor, b->any_failure);
			continue;
		}
		now = download(&b->group, tt_at_core(&tensor->buffer, tensor->view.at.core, 0),
			       tensor->buffer.size);
		CHECK_SAME(now, tensor->memory, tensor->buffer.size);
		free(now);
	}
	return succeeded;
}

/* The same elements, in another layout and among other bytes. */
static void rearrange(struct trial *t, u32 operand, struct tensor *to, const struct tensor *from)
{
	struct trial other = *t;

	other.views[operand].layout = random_in(0, FTT_LAYOUTS - 1);
	if (!has_blocks(&from->view) && is_accepted(&other))
		*t = other;
	to->view = t->views[operand];
	tensor_scatter(to, true);
	for (u64 cell = 0; cell < count_cells(&to->view); cell++)
		memcpy(cell_at(to, cell), cell_at(from, cell), cell_bytes(&to->view));
}

static void check_same_elements(const struct tensor *a, const struct tensor *b)
{
	const u32 *size = a->view.size;

	for (u64 i = 0; i < (u64)size[0] * size[1] * size[2] * size[3]; i++)
		if (has_blocks(&a->view) ? element_at(a, i) != element_at(b, i) :
		    memcmp(cell_at(a, i), cell_at(b, i), cell_bytes(&a->view)))
			FAIL("element %llu is %g, and was %g with %s", i, element_at(b, i),
			     element_at(a, i), describe_view(&a->view));
}

static void try_row(struct bench *b, struct trial *t)
{
	struct tensor first[FTT_OPERANDS], second[FTT_OPERANDS] = {};
	bool twice = t->def->operand->formats && !b->any_failure, succeeded;

	choose_trial(t, first, true);
	for (u32 i = 0; twice && i < t->count; i++)
		if (first[i].memory)
			rearrange(t, i, &second[i], &first[i]);
	succeeded = run_placed(b, t, first, true);
	if (twice)
		CHECK_EQ(run_placed(b, t, second, false), succeeded);
	for (u32 i = 0; i < t->count; i++) {
		if (succeeded && second[i].memory)
			check_same_elements(&first[i], &second[i]);
		tensor_free(b->group.fd, &first[i]);
		tensor_free(b->group.fd, &second[i]);
	}
}

static void try_every_row(u32 times, bool any_failure)
{
	int fd = open_card();

	for_each_row(t) {
		struct bench b = { new_group(fd, random_in(1, 6), TENSOR_L1_BYTES), any_failure };

		for (u32 i = 0; i < times; i++)
			try_row(&b, &t);
		OK(tt_group_destroy(&b.group));
		note("%s", ftt_op_name(t.type));
	}
}

/*
 * An op changes nothing but its results' own elements or tiles, and reads nothing outside its
 * operands' extents. Nor does anything between their elements reach a result, which is the same
 * with other layouts, strides and placements, among other random bytes.
 */
TEST(every_op_keeps_to_its_operands_in_any_layout, .seconds = 600)
{
	try_every_row(rounds(6, 100), false);
}

/* This much must hold even if the walks are wrong, as they are made in the suite of mutants. */
TEST(no_op_leaves_its_extents)
{
	try_every_row(rounds(6, 40), true);
}
