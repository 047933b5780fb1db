// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encodes ops for the firmware. A chunk always runs at one L1 address and arrives fresh
 * for every job, so a command can hold pointers into itself, and words that start at zero.
 */
#include <linux/slab.h>

#include "exec/encode.h"

#define NOP_BYTES	ALIGN(offsetof(struct ftt_command, program_id), FTT_COMMAND_ALIGN)
#define MOVERS		(BIT(FTT_BRISC) | BIT(FTT_NCRISC))

static_assert(sizeof(struct ftt_chunk) + sizeof(struct ftt_command) + sizeof(struct ftt_switch) +
	      sizeof_field(struct ftt_run, args) + sizeof_field(struct ftt_run, buffers) +
	      DRM_FTT_MAX_CBS * FTT_CB_BYTES +
	      (FTT_BARRIER_SEMAPHORES + DRM_FTT_MAX_SEMAPHORES) * FTT_SEMAPHORE_BYTES <=
	      FTT_CHUNK_BYTES);
static_assert(sizeof(struct ftt_chunk) + sizeof(struct ftt_command) + sizeof(struct ftt_switch) +
	      (FTT_OP_CBS + 1) * FTT_CB_BYTES + sizeof(struct ftt_op_plan) +
	      FTT_OP_STREAMS * sizeof(struct ftt_stream) + FTT_NOCS * sizeof(struct ftt_share_words) +
	      FTT_COMMAND_ALIGN <= FTT_CHUNK_BYTES);
static_assert(DRM_FTT_CODE_BAD_INDEX == FTT_FAIL_INDEX);
static_assert(DRM_FTT_MAX_ARGS * sizeof(u32) == FTT_ARGS_BYTES && DRM_FTT_MAX_CBS == FTT_CBS);
static_assert(sizeof(struct drm_ftt_log) == sizeof(struct ftt_log));
static_assert(DRM_FTT_STRIPE_BYTES == FTT_STRIPE_BYTES);

void ftt_commands_init(struct ftt_commands *commands, struct ftt_chunk_cache *cache,
		       const struct ftt_shape *shape, struct ftt_charge *charge)
{
	static atomic64_t last_id;

	*commands = (struct ftt_commands){ .cache = cache, .charge = charge, .shape = *shape };
	commands->slot.id = atomic64_inc_return(&last_id);
	INIT_LIST_HEAD(&commands->chunks);
}

static struct ftt_chunk *last_chunk(struct ftt_commands *commands)
{
	return list_last_entry(&commands->chunks, struct ftt_host_chunk, link)->dma.cpu;
}

static u32 l1_address(struct ftt_commands *commands, const void *pointer)
{
	return FTT_L1_CHUNK + (pointer - (void *)last_chunk(commands));
}

static int add_chunk(struct ftt_commands *commands, struct ftt_reason *why)
{
	struct ftt_host_chunk *chunk;

	if (commands->charge && ftt_charge_add(commands->charge, FTT_REGION_HOST, PAGE_SIZE, why))
		return -ENOMEM;
	chunk = ftt_chunk_take(commands->cache);
	if (IS_ERR(chunk))
		return PTR_ERR(chunk);
	if (list_empty(&commands->chunks)) {
		commands->slot.address = chunk->dma.bus;
		commands->length = &commands->slot.bytes;
	} else {
		last_chunk(commands)->next = chunk->dma.bus;
		commands->length = &last_chunk(commands)->next_bytes;
	}
	list_add_tail(&chunk->link, &commands->chunks);
	commands->used = sizeof(struct ftt_chunk);
	commands->last = NULL;
	return 0;
}

/* Returns a command with @bytes of zeros, itself included; or an ERR_PTR(). */
static struct ftt_command *add_command(struct ftt_commands *commands, u32 type, u32 bytes,
				       struct ftt_reason *why)
{
	struct ftt_command *command;

	bytes = ALIGN(bytes, FTT_COMMAND_ALIGN);
	if (WARN_ON_ONCE(sizeof(struct ftt_chunk) + bytes > FTT_CHUNK_BYTES))
		return ERR_PTR(-E2BIG);
	if (!commands->used || commands->used + bytes > FTT_CHUNK_BYTES) {
		int err = add_chunk(commands, why);

		if (err)
			return ERR_PTR(err);
	}
	command = (void *)last_chunk(commands) + commands->used;
	commands->used += bytes;
	*commands->length = commands->used;
	if (commands->last)
		commands->last->next = l1_address(commands, command);
	commands->last = command;
	command->op = ++commands->count | type << FTT_OP_TYPE_SHIFT;
	return command;
}

/* Names the program here, and at the switch before, from which the leader fetches it ahead. */
static void add_switch(struct ftt_commands *commands, struct ftt_switch *programs,
		       const struct ftt_code *program)
{
	programs->now = ftt_code_place(program, commands->program, U32_MAX);
	if (commands->next_program)
		*commands->next_program = ftt_code_place(program, commands->program, FTT_PREFETCH_BYTES);
	commands->next_program = &programs->next;
	commands->program = program;
	commands->last->programs = l1_address(commands, programs);
}

/* Adds a command that launches, then its circular buffers, then @bytes at *@rest. */
static int add_launch(struct ftt_commands *commands, u32 type, const struct ftt_code *program,
		      const struct drm_ftt_cb *cbs, u32 nr_cbs, u32 bytes, void **rest,
		      struct ftt_reason *why)
{
	u32 switch_bytes = program == commands->program ? 0 : sizeof(struct ftt_switch);
	struct ftt_command *command;
	struct ftt_cb_state *states;

	command = add_command(commands, type,
			      sizeof(*command) + switch_bytes + nr_cbs * sizeof(*states) + bytes, why);
	if (IS_ERR(command))
		return PTR_ERR(command);
	if (switch_bytes)
		add_switch(commands, (void *)(command + 1), program);
	states = (void *)(command + 1) + switch_bytes;
	command->processors = program->processors;
	command->program_id = program->id;
	command->cbs = l1_address(commands, states);
	command->nr_cbs = nr_cbs;
	*rest = states + nr_cbs;
	return ftt_place_cbs(cbs, nr_cbs, commands->shape.cb_bytes, states, why);
}

/* Every bundle has the movers, so an op that needs no others stays with the list's present one. */
static const struct ftt_code *choose_bundle(const struct ftt_commands *commands,
					    const struct ftt_bundles *bundles,
					    const struct ftt_plan *plan)
{
	if (!plan->movers_only)
		return &bundles->code[ftt_kernel_bundle(plan->head.kernel)];
	return commands->program && commands->program->is_bundle ? commands->program : bundles->code;
}

/**
 * ftt_commands_add_op() - Plan a built-in op and append it.
 * @commands: Only for ftt_commands_release() after a failure.
 * @bundles: The programs of the built-in ops.
 * @bound: The op, which stays within its buffers.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_commands_add_op(struct ftt_commands *commands, const struct ftt_bundles *bundles,
			struct ftt_bound_op *bound, struct ftt_reason *why)
{
	struct ftt_plan *plan = &bound->plan;
	struct ftt_op *op = &bound->op;
	struct ftt_command *command;
	void *rest;
	u32 bytes;
	int err;

	if (op->type == DRM_FTT_OP_NOP)
		return PTR_ERR_OR_ZERO(add_command(commands, op->type, NOP_BYTES, why));
	/* The card holds each operand to the extent that was checked, whatever the planner does. */
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		bound->places[i].bytes = op->bytes[i];
	ftt_plan(plan, op, &commands->shape);
	bytes = ftt_plan_bytes(plan);
	err = add_launch(commands, op->type, choose_bundle(commands, bundles, plan), plan->cbs,
			 plan->nr_cbs, bytes + sizeof(u32), &rest, why);
	if (err)
		return err;

	/* The plan, and the one argument that points at it. */
	ftt_plan_bind(plan, bound->places, rest);
	*(u32 *)(rest + bytes) = l1_address(commands, rest);
	command = commands->last;
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		command->args[processor] = l1_address(commands, rest + bytes);
		command->nr_args[processor] = 1;
	}
	if (plan->movers_only)
		command->processors = MOVERS;
	return 0;
}

/**
 * ftt_commands_add_move() - Append a COPY of the driver's own, or a FILL with zeros.
 * @commands: Only for ftt_commands_release() after a failure.
 * @bundles: The programs of the built-in ops.
 * @to: Where to; its ``bytes`` say how many.
 * @from: Where from, or NULL for zeros.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_commands_add_move(struct ftt_commands *commands, const struct ftt_bundles *bundles,
			  const struct ftt_buffer *to, const struct ftt_buffer *from,
			  struct ftt_reason *why)
{
	struct ftt_bound_op *bound __free(kfree) = kmalloc(sizeof(*bound), GFP_KERNEL);
	const struct drm_ftt_op op = {
		.type = from ? DRM_FTT_OP_COPY : DRM_FTT_OP_FILL,
		.out.core = to->kind == FTT_BUFFER_OWN_L1 ? DRM_FTT_EVERY_CORE : 0,
		.bytes = to->bytes,
	};

	if (!bound)
		return -ENOMEM;
	bound->places[FTT_OUT] = *to;
	if (from)
		bound->places[FTT_A] = *from;
	return ftt_op_begin(&bound->op, &op, why) ?: ftt_commands_add_op(commands, bundles, bound, why);
}

/**
 * ftt_commands_add_run() - Append a RUN.
 * @commands: Only for ftt_commands_release() after a failure.
 * @run: The op.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_commands_add_run(struct ftt_commands *commands, const struct ftt_run *run,
			 struct ftt_reason *why)
{
	u32 semaphore_bytes = (FTT_BARRIER_SEMAPHORES + run->semaphores) * FTT_SEMAPHORE_BYTES;
	u32 bytes = semaphore_bytes + run->nr_buffers * sizeof(struct ftt_buffer);
	struct ftt_command *command;
	struct ftt_buffer *buffers;
	u32 *word;
	void *rest;
	int err;

	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++)
		bytes += run->nr_args[processor] * sizeof(*word);
	err = add_launch(commands, DRM_FTT_OP_RUN, run->program, run->cbs, run->nr_cbs, bytes, &rest,
			 why);
	if (err)
		return err;

	command = commands->last;
	command->semaphores = l1_address(commands, rest);
	buffers = rest + semaphore_bytes;
	memcpy(buffers, run->buffers, run->nr_buffers * sizeof(*buffers));
	if (run->has_log)
		command->log = l1_address(commands, &buffers[run->nr_buffers - 1]);
	word = (u32 *)&buffers[run->nr_buffers];
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		command->args[processor] = l1_address(commands, word);
		command->nr_args[processor] = run->nr_args[processor];
		for (u32 i = 0; i < run->nr_args[processor]; i++) {
			u32 value = run->args[processor][i];

			*word++ = run->is_buffer[processor] & BIT(i) ?
				  l1_address(commands, &buffers[value]) : value;
		}
	}
	return 0;
}

void ftt_commands_release(struct ftt_commands *commands)
{
	ftt_chunks_give(commands->cache, &commands->chunks);
}
