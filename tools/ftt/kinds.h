/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that ftt op knows. */
#ifndef FTT_KINDS_H
#define FTT_KINDS_H

#include "../../lib/op.h"
#include "shapes.h"

struct kind {
	const char *name;
	enum drm_ftt_op_type type;
	u32 choice;		/* the first parameter, where that chooses among functions */
	const char *inputs;	/* as the help shows them */
	u32 least_inputs, most_inputs;
	bool (*shape)(struct array *arrays, u32 count);
	const char *rule;	/* the shapes that it needs */
};

bool find_kind(struct kind *kind, const char *name);
/* An allocated line for each op. */
char *list_kinds(void);

#endif
