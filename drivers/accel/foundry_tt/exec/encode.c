// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encodes ops for the firmware. A chunk always runs at one L1 address and arrives fresh
 * for every job, so a command can hold pointers into itself, and words that start at zero.
 */
#include <linux/slab.h>

#include "exec/encode.h"
#include "params.h"

#define NOP_BYTES	ALIGN(offsetof(struct ftt_command, program_id), FTT_COMMAND_ALIGN)
#define HEAD_BYTES	(sizeof(struct ftt_chunk) + sizeof(struct ftt_buffer))
#define MOVERS		(BIT(FTT_BRISC) | BIT(FTT_NCRISC))
/* Of a card that is busy. */
#define CLOCKS_PER_US	1350

/* An op of elastic commands. */
struct source {
	struct list_head link;
	struct ftt_piece whole;
};

static_assert(HEAD_BYTES + sizeof(struct ftt_command) + sizeof(struct ftt_switch) +
	      sizeof_field(struct ftt_run, args) + sizeof_field(struct ftt_run, buffers) +
	      DRM_FTT_MAX_CBS * FTT_CB_BYTES +
	      (FTT_BARRIER_SEMAPHORES + DRM_FTT_MAX_SEMAPHORES) * FTT_SEMAPHORE_BYTES <=
	      FTT_CHUNK_BYTES);
static_assert(HEAD_BYTES + sizeof(struct ftt_command) + sizeof(struct ftt_switch) +
	      (FTT_OP_CBS + 1) * FTT_CB_BYTES + sizeof(struct ftt_op_plan) +
	      FTT_OP_STREAMS * sizeof(struct ftt_stream) + FTT_NOCS * sizeof(struct ftt_share_words) +
	      sizeof(struct ftt_ahead) + FTT_COMMAND_ALIGN <= FTT_CHUNK_BYTES);
static_assert(DRM_FTT_CODE_BAD_INDEX == FTT_FAIL_INDEX);
static_assert(DRM_FTT_MAX_ARGS * sizeof(u32) == FTT_ARGS_BYTES && DRM_FTT_MAX_CBS == FTT_CBS);
static_assert(sizeof(struct drm_ftt_log) == sizeof(struct ftt_log));
static_assert(DRM_FTT_STRIPE_BYTES == FTT_STRIPE_BYTES);

void ftt_commands_init(struct ftt_commands *commands, struct ftt_chunk_cache *cache,
		       const struct ftt_shape *shape, struct ftt_charge *charge)
{
	static atomic64_t last_id;

	*commands = (struct ftt_commands){
		.cache = cache,
		.charge = charge,
		.shape = *shape,
		.fit = *shape,
		.piece_clocks = (u64)READ_ONCE(ftt_piece_us) * CLOCKS_PER_US,
	};
	commands->slot.id = atomic64_inc_return(&last_id);
	INIT_LIST_HEAD(&commands->chunks);
	INIT_LIST_HEAD(&commands->sources);
}

static struct ftt_host_chunk *last_host_chunk(struct ftt_commands *commands)
{
	return list_last_entry(&commands->chunks, struct ftt_host_chunk, link);
}

static struct ftt_chunk *last_chunk(struct ftt_commands *commands)
{
	return last_host_chunk(commands)->dma.cpu;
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
	chunk->steps = 0;
	chunk->bytes = sizeof(struct ftt_chunk);
	if (commands->times.bytes) {
		last_chunk(commands)->times = FTT_L1_CHUNK + chunk->bytes;
		memcpy(last_chunk(commands) + 1, &commands->times, sizeof(commands->times));
		chunk->bytes += sizeof(commands->times);
	}
	last_chunk(commands)->first = FTT_L1_CHUNK + chunk->bytes;
	commands->last = NULL;
	return 0;
}

/* How the mailbox, and so a fault, names the latest op. All its pieces have the same word. */
static u32 op_word(const struct ftt_commands *commands, u32 type)
{
	return commands->count | type << FTT_OP_TYPE_SHIFT;
}

/* Returns a command with @bytes of zeros, itself included; or an ERR_PTR(). */
static struct ftt_command *add_command(struct ftt_commands *commands, u32 op, u32 bytes,
				       struct ftt_reason *why)
{
	struct ftt_host_chunk *chunk;
	struct ftt_command *command;

	bytes = ALIGN(bytes, FTT_COMMAND_ALIGN);
	if (WARN_ON_ONCE(HEAD_BYTES + bytes > FTT_CHUNK_BYTES))
		return ERR_PTR(-E2BIG);
	if (list_empty(&commands->chunks) ||
	    last_host_chunk(commands)->bytes + bytes > FTT_CHUNK_BYTES) {
		int err = add_chunk(commands, why);

		if (err)
			return ERR_PTR(err);
	}
	chunk = last_host_chunk(commands);
	command = chunk->dma.cpu + chunk->bytes;
	chunk->bytes += bytes;
	chunk->steps++;
	*commands->length = chunk->bytes;
	if (commands->last)
		commands->last->next = l1_address(commands, command);
	commands->last = command;
	command->op = op;
	return command;
}

/* Has the leader load a user's program, and fetch it while the last one that it loaded runs. */
static void add_load(struct ftt_commands *commands, struct ftt_switch *programs,
		     const struct ftt_code *program)
{
	struct ftt_program_place ahead = ftt_code_place(program, FTT_CACHE_BYTES);

	/* The first program is not loaded if the job before has left it in the slabs. */
	ahead.at = commands->program ? ftt_code_cache_add(&commands->programs, program) :
				       FTT_L1_NEXT_PROGRAM;
	programs->now.at = ahead.at;
	if (commands->next_program && !(commands->cache_in_use && ahead.at == FTT_L1_NEXT_PROGRAM))
		*commands->next_program = ahead;
	commands->next_program = &programs->next;
	commands->cache_in_use = false;
}

/* Returns whether the program is cached. */
static bool add_switch(struct ftt_commands *commands, struct ftt_switch *programs,
		       const struct ftt_code *program)
{
	u32 cached_at = ftt_code_cache_find(&commands->programs, program);

	programs->now = ftt_code_place(program, U32_MAX);
	if (program->id == FTT_OPS_PROGRAM) {
		/* Their code takes the cache's place. */
		commands->programs = (struct ftt_code_cache){};
		commands->next_program = NULL;
	} else if (cached_at) {
		programs->now.at = cached_at;
		commands->last->cached = true;
		commands->cache_in_use = true;
	} else {
		add_load(commands, programs, program);
	}
	commands->program = program;
	commands->last->programs = l1_address(commands, programs);
	return cached_at;
}

/* Adds a command that launches, then its circular buffers, then @bytes at *@rest. */
static int add_launch(struct ftt_commands *commands, u32 op, const struct ftt_code *program,
		      const struct drm_ftt_cb *cbs, u32 nr_cbs, u32 bytes, void **rest,
		      struct ftt_reason *why)
{
	u32 switch_bytes = program == commands->program ? 0 : sizeof(struct ftt_switch);
	struct ftt_command *before = commands->last, *command;
	struct ftt_cb_state *states;
	bool at_hand;

	command = add_command(commands, op,
			      sizeof(*command) + switch_bytes + nr_cbs * sizeof(*states) + bytes, why);
	if (IS_ERR(command))
		return PTR_ERR(command);
	at_hand = switch_bytes ? add_switch(commands, (void *)(command + 1), program) :
				 !program->info.reloads;
	if (last_host_chunk(commands)->steps > 1)
		before->runs_on = at_hand;
	states = (void *)(command + 1) + switch_bytes;
	command->processors = program->processors;
	command->program_id = program->id;
	command->cbs = l1_address(commands, states);
	command->nr_cbs = nr_cbs;
	*rest = states + nr_cbs;
	return ftt_place_cbs(cbs, nr_cbs, commands->shape.cb_bytes, states, why);
}

/* Appends a piece that has just been planned for the commands' shape, and takes about @clocks. */
static int add_piece(struct ftt_commands *commands, const struct ftt_code *ops,
		     const struct ftt_piece *piece, struct ftt_planned *planned, u64 clocks,
		     struct ftt_reason *why)
{
	struct ftt_plan *plan = &planned->plan;
	struct ftt_command *command;
	u32 bytes, ahead_bytes;
	void *rest;
	int err;

	/* A break is where the estimates put it, so that steps are the same on any cores. */
	if (commands->clocks && commands->clocks + clocks > commands->piece_clocks) {
		command = add_command(commands, 0, NOP_BYTES, why);
		if (IS_ERR(command))
			return PTR_ERR(command);
		commands->clocks = 0;
	}
	commands->clocks += clocks;
	if (memcmp(&commands->fit, &commands->shape, sizeof(commands->fit)))
		ftt_piece_plan(piece, &commands->fit, planned);
	bytes = ftt_plan_bytes(plan);
	ahead_bytes = plan->head.kernel == FTT_KERNEL_MATMUL ? sizeof(struct ftt_ahead) : 0;
	err = add_launch(commands, op_word(commands, plan->op->type), ops, plan->cbs, plan->nr_cbs,
			 ahead_bytes + bytes + sizeof(u32), &rest, why);
	if (err)
		return err;

	command = commands->last;
	if (ahead_bytes) {
		ftt_interlude_end(&commands->interlude, plan, piece->places);
		ftt_interlude_begin(&commands->interlude, rest, plan, piece->places);
		command->ahead = l1_address(commands, rest);
		rest += ahead_bytes;
	} else {
		ftt_interlude_add(&commands->interlude, plan, piece->places);
	}

	/* The plan, and the one argument that points at it. */
	ftt_plan_bind(plan, piece->places, rest);
	*(u32 *)(rest + bytes) = l1_address(commands, rest);
	for (u32 processor = 0; processor < FTT_PROCESSORS; processor++) {
		command->args[processor] = l1_address(commands, rest + bytes);
		command->nr_args[processor] = 1;
	}
	if (plan->movers_only)
		command->processors = MOVERS;
	return 0;
}

/* Exclusive groups get the same pieces as shared ones, and so the same bits. */
static int add_pieces(struct ftt_commands *commands, const struct ftt_code *ops,
		      struct ftt_bound_op *bound, struct ftt_reason *why)
{
	struct ftt_cut cut;
	int err = 0;

	ftt_cut(&cut, &bound->whole, &commands->shape, commands->piece_clocks, &bound->piece,
		&bound->planned);
	if (commands->pieces + cut.pieces - 1 > DRM_FTT_MAX_PIECES) {
		if (commands->shared)
			return ftt_refuse(why, -E2BIG,
					  "this %s would be cut into %llu pieces, and a shared group's list takes %u in all: use more cores, shorter lists or an exclusive group",
					  bound->whole.op.name, cut.pieces, DRM_FTT_MAX_PIECES);
		ftt_cut(&cut, &bound->whole, &commands->shape, U64_MAX, &bound->piece,
			&bound->planned);
	}
	commands->pieces += cut.pieces - 1;
	for (u32 i = 0; !err && i < cut.pieces; i++) {
		err = ftt_cut_piece(&cut, i, &bound->piece, why) ?:
		      add_piece(commands, ops, &bound->piece, &bound->planned,
				ftt_piece_plan(&bound->piece, &commands->shape, &bound->planned),
				why);
		if (!err)
			commands->last->continues = i > 0;
		cond_resched();
	}
	return err;
}

static int keep_source(struct ftt_commands *commands, const struct ftt_piece *whole,
		       struct ftt_reason *why)
{
	struct source *source;

	if (ftt_charge_add(commands->charge, FTT_REGION_OVERHEAD,
			   kmalloc_size_roundup(sizeof(*source)), why))
		return -ENOMEM;
	source = kmalloc(sizeof(*source), GFP_KERNEL_ACCOUNT);
	if (!source)
		return -ENOMEM;
	source->whole = *whole;
	list_add_tail(&source->link, &commands->sources);
	return 0;
}

/**
 * ftt_commands_add_op() - Plan a built-in op and append it, in pieces if it is long.
 * @commands: Only for ftt_commands_release() after a failure.
 * @ops: The program of the built-in ops.
 * @bound: The op, which stays within its buffers.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_commands_add_op(struct ftt_commands *commands, const struct ftt_code *ops,
			struct ftt_bound_op *bound, struct ftt_reason *why)
{
	struct ftt_piece *whole = &bound->whole;
	u64 clocks;

	/* The card holds each operand to the extent that was checked, whatever the planner does. */
	for (u32 i = 0; i < FTT_OPERANDS; i++)
		whole->places[i].bytes = whole->op.bytes[i];
	if (commands->elastic && keep_source(commands, whole, why))
		return -ENOMEM;
	commands->count++;
	if (whole->op.type == DRM_FTT_OP_NOP)
		return PTR_ERR_OR_ZERO(add_command(commands, op_word(commands, DRM_FTT_OP_NOP),
						   NOP_BYTES, why));
	clocks = ftt_piece_plan(whole, &commands->shape, &bound->planned);
	if (clocks > commands->piece_clocks)
		return add_pieces(commands, ops, bound, why);
	return add_piece(commands, ops, whole, &bound->planned, clocks, why);
}

/**
 * ftt_commands_add_move() - Append a COPY of the driver's own, or a FILL with zeros.
 * @commands: Only for ftt_commands_release() after a failure.
 * @ops: The program of the built-in ops.
 * @to: Where to; its ``bytes`` say how many.
 * @from: Where from, or NULL for zeros.
 * @why: The reason for a failure.
 *
 * Return: Zero or a negative errno.
 */
int ftt_commands_add_move(struct ftt_commands *commands, const struct ftt_code *ops,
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
	bound->whole.places[FTT_OUT] = *to;
	if (from)
		bound->whole.places[FTT_A] = *from;
	return ftt_op_begin(&bound->whole.op, &op, why) ?:
	       ftt_commands_add_op(commands, ops, bound, why);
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
	commands->count++;
	/* A user's program may do anything. */
	commands->interlude.ahead = NULL;
	err = add_launch(commands, op_word(commands, DRM_FTT_OP_RUN), run->program, run->cbs,
			 run->nr_cbs, bytes, &rest, why);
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

/**
 * ftt_commands_refit() - Plan elastic commands again, for other cores. Their steps stay the same.
 * @commands: No core is running them.
 * @fit: The cores.
 *
 * The new chunks take the place of about as many old ones, whose charge stands for them.
 *
 * Return: Zero or -ENOMEM, and then nothing has changed.
 */
int ftt_commands_refit(struct ftt_commands *commands, const struct ftt_shape *fit)
{
	struct ftt_bound_op *bound __free(kfree) = kmalloc(sizeof(*bound), GFP_KERNEL);
	struct ftt_commands fresh;
	struct source *source;
	struct ftt_reason why;
	int err = bound ? 0 : -ENOMEM;

	ftt_commands_init(&fresh, commands->cache, &commands->shape, NULL);
	fresh.fit = *fit;
	fresh.piece_clocks = commands->piece_clocks;
	fresh.times = commands->times;
	list_for_each_entry(source, &commands->sources, link) {
		if (err)
			break;
		bound->whole = source->whole;
		err = ftt_commands_add_op(&fresh, commands->program, bound, &why);
		cond_resched();
	}
	if (!err) {
		list_swap(&commands->chunks, &fresh.chunks);
		commands->slot = fresh.slot;
		commands->fit = *fit;
	}
	ftt_commands_release(&fresh);
	return err;
}

/* Finds the chunk that has a step, which it then counts from that chunk's first. */
static const struct ftt_host_chunk *find_step(const struct ftt_commands *commands, u32 *step)
{
	const struct ftt_host_chunk *chunk;

	chunk = list_first_entry(&commands->chunks, struct ftt_host_chunk, link);
	for (; *step >= chunk->steps; chunk = list_next_entry(chunk, link))
		*step -= chunk->steps;
	return chunk;
}

/**
 * ftt_commands_seek() - Make a slot that runs commands from some step on.
 * @commands: The commands.
 * @step: One of their steps.
 * @slot: Receives it.
 */
void ftt_commands_seek(const struct ftt_commands *commands, u32 step, struct ftt_slot *slot)
{
	const struct ftt_host_chunk *chunk = find_step(commands, &step);

	/* With the same id, the leader would take this chunk for the first at their next job. */
	*slot = (struct ftt_slot){ chunk->dma.bus, chunk->bytes, step, .id = ~commands->slot.id };
}

/**
 * ftt_commands_advance() - Work out at which step a turn ended.
 * @commands: The commands.
 * @step: The one from which its slot ran them; moved on.
 * @position: What the card reported, which may be anything. See %FTT_POSITION_CHUNK.
 *
 * Return: False if that is not one of their steps, or lies before @step.
 */
bool ftt_commands_advance(const struct ftt_commands *commands, u32 *step, u32 position)
{
	u32 within = *step, index = position % FTT_POSITION_CHUNK;
	const struct ftt_host_chunk *chunk = find_step(commands, &within);
	u32 first = *step - within;

	for (u32 chunks = position / FTT_POSITION_CHUNK; chunks; chunks--) {
		if (list_is_last(&chunk->link, &commands->chunks))
			return false;
		first += chunk->steps;
		chunk = list_next_entry(chunk, link);
	}
	if (index >= chunk->steps || first + index < *step)
		return false;
	*step = first + index;
	return true;
}

void ftt_commands_release(struct ftt_commands *commands)
{
	struct source *source, *next;

	ftt_chunks_give(commands->cache, &commands->chunks);
	list_for_each_entry_safe(source, next, &commands->sources, link) {
		kfree(source);
		cond_resched();
	}
}
