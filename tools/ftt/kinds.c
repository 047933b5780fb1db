// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the ops of ftt op from the driver's table. A row is offered under its own name, with its
 * own operands and element by element, unless its family below says otherwise.
 */
#include <ctype.h>

#include "kinds.h"

#define MOST_KINDS	64

static const char *const functions[] = {
	[DRM_FTT_FUNCTION_SCALE] = "scale", [DRM_FTT_FUNCTION_NEG] = "neg",
	[DRM_FTT_FUNCTION_ABS] = "abs", [DRM_FTT_FUNCTION_RELU] = "relu",
	[DRM_FTT_FUNCTION_SILU] = "silu", [DRM_FTT_FUNCTION_GELU] = "gelu",
	[DRM_FTT_FUNCTION_GELU_TANH] = "gelu_tanh", [DRM_FTT_FUNCTION_TANH] = "tanh",
	[DRM_FTT_FUNCTION_SIGMOID] = "sigmoid", [DRM_FTT_FUNCTION_EXP] = "exp",
	[DRM_FTT_FUNCTION_LOG] = "log", [DRM_FTT_FUNCTION_SQRT] = "sqrt",
	[DRM_FTT_FUNCTION_RSQRT] = "rsqrt",
};

static const char *const gates[] = {
	[DRM_FTT_FUNCTION_SILU] = "swiglu", [DRM_FTT_FUNCTION_GELU] = "geglu",
	[DRM_FTT_FUNCTION_GELU_TANH] = "geglu_tanh",
};

static const char *const reductions[] = {
	[DRM_FTT_REDUCE_SUM] = "sum", [DRM_FTT_REDUCE_MEAN] = "mean", [DRM_FTT_REDUCE_MAX] = "max",
};

static bool shape_gated(struct array *arrays, u32 count)
{
	return (count > 2 ? shape_elementwise : shape_halves)(arrays, count);
}

#define NAMES(list)	.names = list, .nr_names = ARRAY_SIZE(list)
#define NORM_RULE	"(..., N), and (N,) for a weight or a bias"

static const struct family {
	bool (*shape)(struct array *arrays, u32 count);
	const char *rule;
	const char *inputs;		/* if they are not the row's; optional ones are in brackets */
	const char *const *names;	/* by the first parameter */
	u32 nr_names;
	bool is_left_out;
} families[] = {
	[DRM_FTT_OP_MATMUL] = {
		shape_matmul, "(..., M, K) and (..., K, N) as for NumPy's @, and (N,) or the "
			      "result's shape to add",
	},
	[DRM_FTT_OP_RMS_NORM] = { shape_norm, NORM_RULE },
	[DRM_FTT_OP_GATHER] = { shape_gather, "(ROWS, N), and indices of any shape" },
	/* It changes its table in place. */
	[DRM_FTT_OP_SCATTER] = { .is_left_out = true },
	[DRM_FTT_OP_UNARY] = { NAMES(functions) },
	[DRM_FTT_OP_GATED] = {
		shape_gated, "two shapes that broadcast, or (..., 2 N) with the gate first",
		"GATE [UP]", NAMES(gates),
	},
	[DRM_FTT_OP_LAYER_NORM] = { shape_norm, NORM_RULE },
	[DRM_FTT_OP_REDUCE] = { shape_reduction, "(..., N)", NAMES(reductions) },
	[DRM_FTT_OP_SOFTMAX] = { shape_softmax, "(..., N), and a mask (..., N) that broadcasts to it" },
	/* It is the first step of rope. */
	[DRM_FTT_OP_ANGLES] = { .is_left_out = true },
	[DRM_FTT_OP_ROPE] = {
		shape_heads, "(HEADS, ROWS, SIZE) with an even size, and positions (ROWS,)",
		"A [POSITIONS]",
	},
	[DRM_FTT_OP_ATTENTION] = {
		shape_heads, "(HEADS, QUERIES, SIZE), keys and values (KV_HEADS, KEYS, SIZE) whose "
			     "heads divide those, and a mask (QUERIES, KEYS)",
	},
};

static char *recase(char *text, int (*change)(int))
{
	for (char *at = text; *at; at++)
		*at = change(*at);
	return text;
}

static char *name_inputs(const struct ftt_op_def *def)
{
	char *inputs = "";

	for (u32 i = 1; i < FTT_OPERANDS && def->operand[i].name; i++)
		inputs = format(def->operand[i].use & FTT_OPTIONAL ? "%s [%s]" : "%s %s", inputs,
				def->operand[i].name);
	return recase(inputs + 1, toupper);
}

/* Adds the kinds of one row to @kinds, and returns where they end. */
static struct kind *add_row(struct kind *kinds, u32 type)
{
	const struct family *family = type < ARRAY_SIZE(families) ? &families[type] :
								    &families[DRM_FTT_OP_NOP];
	const struct ftt_op_def *def = ftt_op_find(type);
	struct kind kind = {
		.type = type,
		.shape = family->shape ?: shape_elementwise,
		.rule = family->rule ?: "shapes that broadcast, as in NumPy",
	};

	if (!def->operand[FTT_OUT].formats || family->is_left_out)
		return kinds;
	kind.inputs = family->inputs ?: name_inputs(def);
	for (const char *word = kind.inputs; word; word = strchr(word + 1, ' ')) {
		kind.most_inputs++;
		kind.least_inputs += word[1] != '[';
	}
	for (; kind.choice < (family->nr_names ?: 1); kind.choice++) {
		kind.name = family->names ? family->names[kind.choice] :
					    recase(format("%s", ftt_op_name(type)), tolower);
		if (kind.name)
			*kinds++ = kind;
	}
	return kinds;
}

/* The last has no name. */
static const struct kind *all_kinds(void)
{
	static struct kind kinds[MOST_KINDS];
	struct kind *end = kinds;

#define FTT_OP(TYPE, name, KERNEL) end = add_row(end, DRM_FTT_OP_##TYPE);
#include <foundry_tt/ops.def>
#undef FTT_OP
	return kinds;
}

bool find_kind(struct kind *kind, const char *name)
{
	const struct kind *found = all_kinds();

	while (found->name && strcmp(found->name, name))
		found++;
	*kind = *found;
	return found->name;
}

char *list_kinds(void)
{
	char *text = "";

	for (const struct kind *kind = all_kinds(); kind->name; kind++)
		text = format("%s  %-12s%s\n", text, kind->name, kind->inputs);
	return text;
}
