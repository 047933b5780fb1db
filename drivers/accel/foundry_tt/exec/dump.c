// SPDX-License-Identifier: GPL-2.0-only
/* Reads a failed partition's mailboxes, finds the processor to blame, and publishes the dump. */
#include <linux/bitfield.h>
#include <linux/devcoredump.h>
#include <linux/pid.h>
#include <linux/vmalloc.h>

#include "exec/dump.h"
#include "hw/boot.h"
#include "params.h"

#define OP_INDEX	GENMASK(FTT_OP_TYPE_SHIFT - 1, 0)
#define WAIT_KIND	GENMASK(FTT_WAIT_DETAIL_SHIFT - 1, 0)

static_assert((int)DRM_FTT_DUMP_TRAPPED == FTT_STATE_TRAPPED &&
	      (int)DRM_FTT_DUMP_WAIT_PROCESSOR == FTT_WAIT_PROCESSOR);

static size_t dump_bytes(const struct ftt_partition *part)
{
	return struct_size_t(struct ftt_dump, cores, ftt_partition_cores(part));
}

/* Zero if the processor was not in a kernel, or the chip does not say. */
static u32 read_pc(struct ftt_partition *part, u32 core, u32 processor, u32 state)
{
	u32 pc;

	if (!READ_ONCE(ftt_dump_pc) || (state != FTT_STATE_RUNNING && state != FTT_STATE_DRAINING) ||
	    ftt_core_read_pc(&part->fdev->hw, ftt_partition_xy(part, core), processor, &pc))
		return 0;
	return pc;
}

/* Waits are only true before the cores are asked to stop, and states only after. */
static void read_cores(struct ftt_dump *dump, struct ftt_partition *part, bool waits)
{
	for (u32 i = 0; i < ftt_partition_cores(part); i++) {
		struct drm_ftt_dump_core *core = &dump->cores[i];
		struct ftt_mailbox mailbox;

		if (ftt_core_read_mailbox(&part->fdev->hw, ftt_partition_xy(part, i), &mailbox))
			return;
		core->x = cpu_to_le32(ftt_partition_x(part, i));
		core->y = cpu_to_le32(ftt_partition_y(part, i));
		core->op = cpu_to_le32(FIELD_GET(OP_INDEX, mailbox.op) - 1);
		core->op_type = cpu_to_le32(mailbox.op >> FTT_OP_TYPE_SHIFT);
		for (u32 p = 0; p < FTT_PROCESSORS; p++) {
			const struct ftt_processor *from = &mailbox.processor[p];
			struct drm_ftt_dump_processor *to = &core->processors[p];

			to->state = cpu_to_le32(from->state);
			to->code = cpu_to_le32(from->code);
			if (!waits)
				continue;
			core->pc[p] = cpu_to_le32(read_pc(part, i, p, from->state));
			to->wait = cpu_to_le32(FIELD_GET(WAIT_KIND, from->wait));
			to->detail = cpu_to_le32(from->wait >> FTT_WAIT_DETAIL_SHIFT);
		}
	}
}

/**
 * ftt_dump_take() - Record what a partition's cores are doing, before they are asked to stop.
 * @part: The partition.
 *
 * Return: The dump, for ftt_dump_publish(); or NULL without memory.
 */
struct ftt_dump *ftt_dump_take(struct ftt_partition *part)
{
	struct ftt_dump *dump = vzalloc(dump_bytes(part));

	if (!dump)
		return NULL;
	dump->header = (struct drm_ftt_dump){
		.magic = DRM_FTT_DUMP_MAGIC,
		.version = cpu_to_le32(DRM_FTT_DUMP_VERSION),
		.header_bytes = cpu_to_le32(sizeof(dump->header)),
		.core_bytes = cpu_to_le32(sizeof(dump->cores[0])),
		.cores = cpu_to_le32(ftt_partition_cores(part)),
		.time = cpu_to_le64(ktime_get_real_seconds()),
		.pid = cpu_to_le32(pid_nr(part->owner.pid)),
	};
	strscpy(dump->header.comm, part->owner.comm);
	strscpy(dump->header.pci, dev_name(part->fdev->drm.dev));
	read_cores(dump, part, true);
	return dump;
}

/* Records how each processor answered the request to stop. */
void ftt_dump_update(struct ftt_dump *dump, struct ftt_partition *part)
{
	read_cores(dump, part, false);
}

/* How strongly a state suggests that this processor is why the job did not finish. */
static u32 suspicion(u32 state)
{
	static const u8 ranks[] = {
		[FTT_STATE_STOPPED] = 1, [FTT_STATE_DRAINING] = 2, [FTT_STATE_RUNNING] = 3,
		[FTT_STATE_FAILED] = 4, [FTT_STATE_TRAPPED] = 4, [FTT_STATE_OVERFLOW] = 5,
	};

	return state < ARRAY_SIZE(ranks) ? ranks[state] : ranks[FTT_STATE_RUNNING];
}

/**
 * ftt_dump_blame() - Find the op, core and processor at fault.
 * @dump: The dump.
 * @fault: Its cause is refined, since a kernel's failure can be why a job timed out.
 *
 * Return: That op's type, as the card gave it.
 */
u32 ftt_dump_blame(const struct ftt_dump *dump, struct drm_ftt_fault *fault)
{
	u32 state = FTT_STATE_IDLE;

	for (u32 i = 0; i < le32_to_cpu(dump->header.cores); i++) {
		for (u32 p = 0; p < FTT_PROCESSORS; p++) {
			const struct drm_ftt_dump_processor *processor = &dump->cores[i].processors[p];

			if (suspicion(le32_to_cpu(processor->state)) <= suspicion(state))
				continue;
			state = le32_to_cpu(processor->state);
			fault->op = le32_to_cpu(dump->cores[i].op);
			fault->core = i;
			fault->processor = p;
			fault->code = state == FTT_STATE_FAILED || state == FTT_STATE_TRAPPED ?
				      le32_to_cpu(processor->code) : 0;
		}
	}
	if (fault->op >= DRM_FTT_MAX_OPS)
		fault->op = DRM_FTT_NO_OP;
	if (state == FTT_STATE_FAILED)
		fault->cause = DRM_FTT_CAUSE_KERNEL;
	else if (state == FTT_STATE_TRAPPED)
		fault->cause = DRM_FTT_CAUSE_TRAP;
	else if (state == FTT_STATE_OVERFLOW)
		fault->cause = DRM_FTT_CAUSE_STACK;
	else if (fault->cause == DRM_FTT_CAUSE_KERNEL)
		fault->cause = DRM_FTT_CAUSE_PROTOCOL;
	return le32_to_cpu(dump->cores[fault->core].op_type);
}

/* devcoredump frees the dump, and keeps only the oldest that has not been dismissed. */
void ftt_dump_publish(struct ftt_dump *dump, struct ftt_partition *part)
{
	dump->header.seqno = cpu_to_le64(part->fault.seqno);
	dump->header.cause = cpu_to_le32(part->fault.cause);
	dev_coredumpv(part->fdev->drm.dev, dump, dump_bytes(part), GFP_KERNEL);
}
