// SPDX-License-Identifier: GPL-2.0-only
/* Finds random ops that a row of the table accepts. */
#include "trial.h"

#define MOST_ELEMENTS	12000
#define PROPOSALS	4000
#define MAX_TYPES	256

bool next_row(struct trial *t)
{
	const char *only = getenv("FTT_OP");

	for (u32 type = t->type + 1; type < MAX_TYPES; type++) {
		*t = (struct trial){ ftt_op_find(type), type };
		if (!t->def || !t->def->plan || (only && strcmp(only, ftt_op_name(type))))
			continue;
		while (t->count < FTT_OPERANDS && t->def->operand[t->count].name)
			t->count++;
		return true;
	}
	return false;
}

static struct drm_ftt_op op_of(const struct trial *t, const struct drm_ftt_tensor *views)
{
	struct drm_ftt_op op = tt_op_tensors(t->type, TT_ARRAY(views, t->count));

	op.params = TT_ARRAY(t->params, t->def->nr_params);
	return op;
}

bool is_accepted(const struct trial *t)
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
static void fill_indices(const struct trial *t, struct tensor *indices, bool with_bad)
{
	u64 cells = count_cells(&indices->view);
	u32 rows = DRM_FTT_MAX_DIM;

	for (u32 i = 0; i < t->count; i++)
		if (t->views[i].size[0] && !(t->def->operand[i].use & FTT_INDICES))
			rows = min(rows, t->views[i].size[1]);
	for (u64 cell = 0; cell < cells; cell++)
		set_element(indices, cell, random_in(0, rows - 1));
	if (with_bad && !random_in(0, 2)) {
		const s64 wild[] = { -1, t->views[0].size[1], t->views[1].size[1], 1LL << 32, random_u64() };

		set_element(indices, random_in(0, cells - 1), wild[random_in(0, ARRAY_SIZE(wild) - 1)]);
	}
}

/* The operands of such an op are ranges of bytes, for which one row of any format will do. */
static void choose_bytes(const struct trial *t, struct tensor *tensors)
{
	u32 size = random_in(1, MOST_ELEMENTS);

	for (u32 i = 0; i < t->count; i++) {
		do {
			free(tensors[i].memory);
			tt_tensor_init(&tensors[i].view, DRM_FTT_FORMAT_BF16, DRM_FTT_LAYOUT_ROWS, 1, &size);
			tensor_scatter(&tensors[i], true);
		} while (tensors[i].extent != 2 * size);
	}
}

void choose_trial(struct trial *t, struct tensor tensors[FTT_OPERANDS], bool with_bad_indices)
{
	memset(tensors, 0, FTT_OPERANDS * sizeof(*tensors));
	if (!t->def->operand->formats) {
		choose_bytes(t, tensors);
		return;
	}
	choose_op(t);
	for (u32 i = 0; i < t->count; i++) {
		if (!t->views[i].size[0])
			continue;
		tensors[i].view = t->views[i];
		tensor_scatter(&tensors[i], t->def->operand[i].use & FTT_WRITTEN);
		if (t->def->operand[i].use & FTT_INDICES)
			fill_indices(t, &tensors[i], with_bad_indices);
		else
			tensor_fill(&tensors[i]);
	}
}

struct drm_ftt_op trial_op(const struct trial *t, const struct tensor *tensors)
{
	static struct drm_ftt_tensor views[FTT_OPERANDS];
	char operands[1024] = "";

	for (u32 i = 0; i < t->count; i++) {
		views[i] = tensors[i].view;
		strcat(strcat(operands, "; "), describe_view(&views[i]));
	}
	context("%s%s", ftt_op_name(t->type), operands);
	if (t->def->operand->formats)
		return op_of(t, views);
	return (struct drm_ftt_op){
		.type = t->type, .out = tensors[0].view.at, .a = tensors[1].view.at,
		.bytes = tensors->extent,
	};
}

struct drm_ftt_op working_op(struct trial *t, const struct tt_group *group,
			     struct tensor tensors[FTT_OPERANDS])
{
	choose_trial(t, tensors, false);
	for (u32 i = 0; i < t->count; i++)
		if (tensors[i].memory)
			tensor_place(group, &tensors[i], DRM_FTT_PLACE_INTERLEAVED);
	OK(EXECUTE(group, trial_op(t, tensors)));
	return trial_op(t, tensors);
}
