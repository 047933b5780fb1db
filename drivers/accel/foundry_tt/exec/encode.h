/* SPDX-License-Identifier: GPL-2.0-only */
/* Command blocks: checked ops, encoded in host memory that userspace cannot reach. */
#ifndef FTT_EXEC_ENCODE_H
#define FTT_EXEC_ENCODE_H

#include "exec/account.h"
#include "exec/chunk.h"
#include "exec/code.h"
#include "lib/cut.h"
#include "lib/interlude.h"

/**
 * struct ftt_commands - A chain of chunks. Its commands are numbered from zero as its *steps*.
 * @cache: Where its chunks come from.
 * @charge: What they are added to, or NULL for the few that the driver needs itself.
 * @shape: The partition that it is for, which decides how long ops are cut.
 * @fit: The cores that the pieces are planned for: @shape, or fewer if it is elastic.
 * @shared: A turn must be able to end soon, so an op that cannot be cut is refused.
 * @elastic: It keeps its ops in @sources, to be planned again for other cores.
 * @sources: Those ops.
 * @piece_clocks: The most that may pass between two places where a turn can end.
 * @clocks: About how many have since the last.
 * @pieces: How many launches cutting has added.
 * @chunks: Its chunks, in the order in which they run.
 * @slot: What a ring slot says to run it.
 * @length: Where the last chunk's length is kept: in @slot or in the chunk before.
 * @last: The latest command in the last chunk.
 * @program: The latest launch's program.
 * @programs: Those that the cores have cached.
 * @next_program: Where the leader looks for the next that it must load.
 * @cache_in_use: A launch since that place takes its program from the cache.
 * @interlude: The ops since the last product.
 * @count: Ops so far.
 * @times: Where the leader writes each op's clocks, if its ``bytes`` are set before the first op.
 */
struct ftt_commands {
	struct ftt_chunk_cache *cache;
	struct ftt_charge *charge;
	struct ftt_shape shape;
	struct ftt_shape fit;
	bool shared;
	bool elastic;
	struct list_head sources;
	u64 piece_clocks;
	u64 clocks;
	u32 pieces;
	struct list_head chunks;
	struct ftt_slot slot;
	u32 *length;
	struct ftt_command *last;
	const struct ftt_code *program;
	struct ftt_code_cache programs;
	struct ftt_program_place *next_program;
	bool cache_in_use;
	struct ftt_interlude interlude;
	u32 count;
	struct ftt_buffer times;
};

/**
 * struct ftt_bound_op - A built-in op, with its handles resolved. It is too large for the stack.
 * @whole: The op, and where its operands start.
 * @piece: Room for a piece of it.
 * @planned: Room for that piece's plan.
 */
struct ftt_bound_op {
	struct ftt_piece whole;
	struct ftt_piece piece;
	struct ftt_planned planned;
};

/**
 * struct ftt_run - A RUN, with its handles resolved.
 * @program: What runs.
 * @semaphores: How many semaphores each core has.
 * @nr_cbs: How many circular buffers.
 * @cbs: The sizes of the circular buffers.
 * @nr_args: How many arguments each processor has.
 * @args: Their words; for a buffer, its index in @buffers.
 * @is_buffer: A bit for each that is one.
 * @nr_buffers: How many buffers there are.
 * @has_log: The last of them is the log.
 * @buffers: Where each buffer argument lies.
 */
struct ftt_run {
	const struct ftt_code *program;
	u32 semaphores;
	u32 nr_cbs;
	struct drm_ftt_cb cbs[DRM_FTT_MAX_CBS];
	u32 nr_args[FTT_PROCESSORS];
	u32 args[FTT_PROCESSORS][DRM_FTT_MAX_ARGS];
	u32 is_buffer[FTT_PROCESSORS];
	u32 nr_buffers;
	bool has_log;
	struct ftt_buffer buffers[DRM_FTT_MAX_BUFFER_ARGS + 1];
};

void ftt_commands_init(struct ftt_commands *commands, struct ftt_chunk_cache *cache,
		       const struct ftt_shape *shape, struct ftt_charge *charge);
int ftt_commands_add_op(struct ftt_commands *commands, const struct ftt_code *ops,
			struct ftt_bound_op *bound, struct ftt_reason *why);
int ftt_commands_add_move(struct ftt_commands *commands, const struct ftt_code *ops,
			  const struct ftt_buffer *to, const struct ftt_buffer *from,
			  struct ftt_reason *why);
int ftt_commands_add_run(struct ftt_commands *commands, const struct ftt_run *run,
			 struct ftt_reason *why);
int ftt_commands_refit(struct ftt_commands *commands, const struct ftt_shape *fit);
void ftt_commands_seek(const struct ftt_commands *commands, u32 step, struct ftt_slot *slot);
bool ftt_commands_advance(const struct ftt_commands *commands, u32 *step, u32 position);
void ftt_commands_release(struct ftt_commands *commands);

#endif
