/* SPDX-License-Identifier: GPL-2.0-only */
/* What the five kernels of the built-in ops share: this core's part of a plan. */
#ifndef OPS_H
#define OPS_H

#include <foundry_tt/ops.h>
#include <ftt/cb.h>

struct part {
	u32 i, j;
	u32 first_row;
	u32 rows, columns;
};

/* Returns false if this core has nothing to do. */
static inline bool find_part(const struct ftt_tile_plan *plan, struct part *part)
{
	if (plan->multicast) {
		bool across = plan->multicast == FTT_ROWS_ACROSS;
		u32 line = across ? ftt_core->column : ftt_core->row, band = line / plan->parts_m;

		part->i = line - band * plan->parts_m;
		part->j = across ? band * ftt_group->height + ftt_core->row :
				   band * ftt_group->width + ftt_core->column;
	} else {
		part->i = ftt_core_index() / plan->parts_n;
		part->j = ftt_core_index() - part->i * plan->parts_n;
	}
	if (part->i >= plan->parts_m || part->j >= plan->parts_n)
		return false;
	part->first_row = part->i * plan->per_m;
	part->rows = plan->per_m;
	part->columns = plan->per_n;
	/* Cores that share operands keep in step, and drop what lies beyond the edge. */
	if (!plan->multicast)
		part->rows = ftt_min(part->rows, plan->mt - part->first_row);
	if (!plan->multicast || plan->keep_a)
		part->columns -= part->j + (plan->per_n - 1) * plan->parts_n >= plan->nt;
	return true;
}

/* Steps @at through @total in pieces of at most @step; @count is the size of each. */
#define for_each_piece(at, count, total, step) \
	for (u32 at = 0, count; (count = ftt_min((total) - at, step)); at += count)

#define for_each_panel(at, count, plan, part) for_each_piece(at, count, (part)->rows, (plan)->panel)

/* TRISC0 gives pages back this often, since doing so drains its thread. */
#define POP_INTERVAL	8

/* Each op's code for all three TRISCs. It returns zero, or the code that fails the job. */
#define FTT_OP(TYPE, name, KERNEL) \
	u32 op_##name(const struct ftt_op_plan *op, const struct part *part);
#include <foundry_tt/ops.def>
#undef FTT_OP

#endif
