// SPDX-License-Identifier: GPL-2.0-only
/*
 * Properties of every row of the table of ops, on the real kernels. Nothing here names an op: the
 * driver's own checks, linked in, say which of many random proposals each row accepts.
 */
#include "tensor.h"

#undef ARRAY_SIZE
#include "../../lib/op.h"

#define MOST_ELEMENTS	12000
#define PROPOSALS	4000
#define MAX_TYPES	256

struct trial {
	struct tt_group group;
	const struct ftt_op_def *def;
	u32 type, count;
	struct drm_ftt_tensor views[FTT_OPERANDS];
	u32 params[FTT_OP_WORDS];
	bool any_failure;	/* the kernels may fail a job for any reason */
};

static struct drm_ftt_op op_of(const struct trial *t, const struct drm_ftt_tensor *views)
{
	struct drm_ftt_op op = tt_op_tensors(t->type, TT_ARRAY(views, t->count));

	op.params = TT_ARRAY(t->params, t->def->nr_params);
	return op;
}

static bool is_accepted(const struct trial *t)
{
	struct drm_ftt_op given = op_of(t, t->views);
	struct ftt_reason why;
	struct ftt_op op;

	CHECK_EQ(ftt_op_begin(&op, &given, &why), 0);
	for (u32 i = 0; i < t->count; i++) {
		const struct drm_ftt_tensor *view = &t->views[i];

		if ((u64)view->size[0] * view->size[1] * view->size[2] * view->size[3] > MOST_ELEMENTS ||
		    view->size[2] * view->size[3] > 12)
			return false;
		if (view->size[0] &&
		    !tt_tensor_init(&op.tensor[i], view->format, view->layout, DRM_FTT_DIMS, view->size))
			return false;
	}
	memcpy(op.params, t->params, sizeof(t->params));
	return !ftt_op_check(&op, &why);
}

static u32 random_size(void)
{
	static const u32 most[] = { 3, 9, 40, 140 };

	return random_in(0, 5) ? random_in(1, most[random_in(0, ARRAY_SIZE(most) - 1)]) :
				 TT_TILE_SIDE * random_in(1, 3);
}

/* Changes a few things at once, since operands must agree with one another. */
static void propose(struct trial *t)
{
	u32 size = random_size(), format = random_in(0, FTT_FORMATS - 1), kind = random_in(0, 9);

	for (u32 i = 0; i < t->count; i++) {
		struct drm_ftt_tensor *view = &t->views[i];
		u32 dim = random_in(0, DRM_FTT_DIMS);

		if (kind > 2 && dim < DRM_FTT_DIMS && view->size[0])
			view->size[dim] = size;
		else if (kind == 2 && random_in(0, 1) && view->size[0])
			view->format = format;
		else if (kind == 1 && view->size[0])
			view->layout = random_in(0, FTT_LAYOUTS - 1);
		else if (!kind && (t->def->operand[i].use & FTT_OPTIONAL) && random_in(0, 1))
			*view = view->size[0] ? (struct drm_ftt_tensor){} : t->views[random_in(0, i)];
	}
	if (!kind && t->def->nr_params) {
		union { float f; u32 bits; } fraction = { random_in(1, 1000) / 1000.0f };

		t->params[random_in(0, t->def->nr_params - 1)] =
			random_in(0, 1) ? fraction.bits : random_in(0, 1) ? random_in(0, 15) : size;
	}
}

/* Finds an op of the trial's type that is accepted, and then wanders among those that are. */
static void choose_op(struct trial *t)
{
	for (u32 tries = 0; !tries || !is_accepted(t); tries++) {
		if (tries > 1000 * PROPOSALS)
			FAIL("no %s was found that the table accepts", ftt_op_name(t->type));
		for (u32 i = 0; i < t->count; i++) {
			t->views[i] = (struct drm_ftt_tensor){ .size = { 1, 1, 1, 1 } };
			t->views[i].layout = random_in(0, FTT_LAYOUTS - 1);
			do
				t->views[i].format = random_in(0, FTT_FORMATS - 1);
			while (!(t->def->operand[i].formats & BIT(t->views[i].format)));
		}
		for (u32 steps = tries / PROPOSALS ? random_in(0, 8) : 0; steps; steps--)
			propose(t);
	}
	for (u32 i = 0; i < PROPOSALS; i++) {
		struct trial other = *t;

		propose(&other);
		if (is_accepted(&other))
			*t = other;
	}
}

/* Mostly rows that every operand has; sometimes one that is just outside, or far outside. */
static void fill_indices(const struct trial *t, struct tensor *indices)
{
	u64 cells = count_cells(&indices->view);
	u32 rows = DRM_FTT_MAX_DIM;

	for (u32 i = 0; i < t->count; i++)
		if (t->views[i].size[0] && !(t->def->operand[i].use & FTT_INDICES))
			rows = min(rows, t->views[i].size[1]);
	for (u64 cell = 0; cell < cells; cell++)
		set_element(indices, cell, random_in(0, rows - 1));
	if (!random_in(0, 2)) {
		const s64 wild[] = { -1, t->views[0].size[1], t->views[1].size[1], 1LL << 32, random_u64() };

		set_element(indices, random_in(0, cells - 1), wild[random_in(0, ARRAY_SIZE(wild) - 1)]);
	}
}

/* Runs an op, while the model watches DRAM for accesses outside these tensors' extents. */
static bool run_watched(struct trial *t, struct drm_ftt_op op, const struct tensor *tensors, bool watch)
{
	struct drm_ftt_fault fault;
	int fd = t->group.fd, err;
	uint64_t seqno;

	for (u32 i = 0; watch && i < t->count; i++)
		if (tensors[i].memory)
			sim("dram-allow %u %llu %llu", tensors[i].buffer.bank,
			    tensors[i].buffer.offset + tensors[i].view.at.offset, tensors[i].extent);
	OK(tt_submit_ops(&t->group, TT_ARRAY(&op, 1), NULL, &seqno));
	err = tt_wait(&t->group, seqno, TT_FOREVER, &fault);
	if (watch)
		CHECK_EQ(sim_value("dram-strays", "count"), 0);
	if (!err)
		return true;
	if (err != -EREMOTEIO ||
	    !(t->any_failure || fault.code == FTT_FAIL_RANGE || (fault.code & FTT_FAIL_INDEX)))
		FAIL("the job failed: %s", tt_error());
	OK(tt_group_destroy(&t->group));
	t->group = new_group(fd, random_in(1, 6), TENSOR_L1_BYTES);
	return false;
}

/* Places the tensors, runs the op and checks what changed. Returns whether the job succeeded. */
static bool run_placed(struct trial *t, struct drm_ftt_op (*make)(struct trial *, struct tensor *),
		       struct tensor *tensors, bool in_banks)
{
	bool succeeded;

	for (u32 i = 0; i < t->count; i++)
		if (tensors[i].memory)
			tensor_place(&t->group, &tensors[i],
				     in_banks ? DRM_FTT_PLACE_DRAM : random_placement(&tensors[i]));
	succeeded = run_watched(t, make(t, tensors), tensors, in_banks && have(NEEDS_MODEL));
	for (u32 i = 0; i < t->count; i++) {
		struct tensor *tensor = &tensors[i];
		void *now;

		/* A group that fails takes its L1 with it. */
		if (!tensor->memory || (!succeeded && tensor->buffer.placement == DRM_FTT_PLACE_L1))
			continue;
		if (t->def->operand[i].use & FTT_WRITTEN) {
			tensor_fetch(&t->group, tensor, t->any_failure);
			continue;
		}
		now = download(&t->group, tt_at_core(&tensor->buffer, tensor->view.at.core, 0),
			       tensor->buffer.size);
		CHECK_SAME(now, tensor->memory, tensor->buffer.size);
		free(now);
	}
	return succeeded;
}

static struct drm_ftt_op tensor_form(struct trial *t, struct tensor *tensors)
{
	static struct drm_ftt_tensor views[FTT_OPERANDS];

	for (u32 i = 0; i < t->count; i++)
		views[i] = tensors[i].view;
	context("%s on %u x %u cores: %s; %s; %s", ftt_op_name(t->type), t->group.width,
		t->group.height, describe_view(&views[0]), describe_view(&views[1]),
		describe_view(&views[2]));
	return op_of(t, views);
}

static struct drm_ftt_op byte_form(struct trial *t, struct tensor *tensors)
{
	context("%s of %llu bytes", ftt_op_name(t->type), tensors->extent);
	return (struct drm_ftt_op){
		.type = t->type, .out = tensors[0].view.at, .a = tensors[1].view.at,
		.bytes = tensors->extent,
	};
}

/* The operands of such an op are ranges of bytes, for which one row of any format will do. */
static void try_bytes(struct trial *t)
{
	struct tensor tensors[FTT_OPERANDS] = {};
	u32 size = random_in(1, MOST_ELEMENTS);

	for (u32 i = 0; i < t->count; i++) {
		do {
			free(tensors[i].memory);
			tt_tensor_init(&tensors[i].view, DRM_FTT_FORMAT_BF16, DRM_FTT_LAYOUT_ROWS, 1, &size);
			tensor_scatter(&tensors[i], true);
		} while (tensors[i].extent != 2 * size);
	}
	run_placed(t, byte_form, tensors, true);
	for (u32 i = 0; i < t->count; i++)
		tensor_free(t->group.fd, &tensors[i]);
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

static void try_tensors(struct trial *t)
{
	struct tensor first[FTT_OPERANDS] = {}, second[FTT_OPERANDS] = {};
	bool succeeded;

	choose_op(t);
	for (u32 i = 0; i < t->count; i++) {
		if (!t->views[i].size[0])
			continue;
		first[i].view = t->views[i];
		tensor_scatter(&first[i], t->def->operand[i].use & FTT_WRITTEN);
		if (t->def->operand[i].use & FTT_INDICES)
			fill_indices(t, &first[i]);
		else
			tensor_fill(&first[i]);
		rearrange(t, i, &second[i], &first[i]);
	}
	succeeded = run_placed(t, tensor_form, first, true);
	if (!t->any_failure)
		CHECK_EQ(run_placed(t, tensor_form, second, false), succeeded);
	for (u32 i = 0; i < t->count; i++) {
		if (succeeded && !t->any_failure && first[i].memory)
			check_same_elements(&first[i], &second[i]);
		tensor_free(t->group.fd, &first[i]);
		tensor_free(t->group.fd, &second[i]);
	}
}

static void try_every_row(u32 times, bool any_failure)
{
	int fd = open_card();

	for (u32 type = 0; type < MAX_TYPES; type++) {
		struct trial t = { .def = ftt_op_find(type), .type = type, .any_failure = any_failure };

		if (!t.def || !t.def->plan)
			continue;
		while (t.count < FTT_OPERANDS && t.def->operand[t.count].name)
			t.count++;
		t.group = new_group(fd, random_in(1, 6), TENSOR_L1_BYTES);
		for (u32 i = 0; i < times; i++)
			(t.def->operand->formats ? try_tensors : try_bytes)(&t);
		OK(tt_group_destroy(&t.group));
		note("%s", ftt_op_name(type));
	}
}

/*
 * An op changes nothing but its results' own elements or tiles, and reads nothing outside its
 * operands' extents. Nor does anything between their elements reach a result, which is the same
 * with other layouts, strides and placements, among other random bytes.
 */
TEST(every_op_keeps_to_its_operands_in_any_layout, .seconds = 600)
{
	try_every_row(rounds(12, 200), false);
}

/* This much must hold even if the walks are wrong, as they are made in the suite of mutants. */
TEST(no_op_leaves_its_extents)
{
	try_every_row(rounds(3, 30), true);
}
