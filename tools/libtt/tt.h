/* SPDX-License-Identifier: MIT */
/* libtt: the ioctls of foundry_tt as C functions. */
#ifndef TT_H
#define TT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <drm/foundry_tt_accel.h>

#include "tt_kernel.h"
#include "tt_tiles.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Conventions
 *
 * A card is a file descriptor: poll() it, and close() it to release everything. A function
 * that returns int gives a negative errno on failure, and tt_error() then has the reason.
 * Nothing is retried, cached or allocated, so a signal whose handler lacks SA_RESTART
 * gives -EINTR. Threads may share everything but a &struct tt_arena. The inline functions
 * are also exported, for other languages.
 */

#ifndef TT_LINKAGE
#define TT_LINKAGE static
#endif

#define TT_NODE_FORMAT	"/dev/accel/accel%d"
#define TT_MAX_NODES	256
#define TT_ANY_CARD	(-1)
#define TT_FOREVER	INT64_MAX

/**
 * tt_error() - Say why this thread's last failed call failed.
 *
 * Return: One sentence, valid until the thread's next failure. If the call was made on a
 * card, it starts with that card's name, as in "accel0: ".
 */
const char *tt_error(void);

/**
 * tt_error_op() - Say which op it failed on.
 *
 * Return: An index, or %DRM_FTT_NO_OP.
 */
uint32_t tt_error_op(void);

/**
 * tt_ioctl() - Make any of the driver's ioctls, keeping the reason for tt_error().
 * @fd: The card.
 * @request: A DRM_IOCTL_FTT_* number.
 * @arg: Its struct, whose ``error`` field is overwritten.
 *
 * Return: Zero or a negative errno.
 */
int tt_ioctl(int fd, unsigned long request, void *arg);

/**
 * tt_open() - Open a card.
 * @card: The N of /dev/accel/accelN, or %TT_ANY_CARD for the first that tt_ping() finds
 *	ready, or failing that one that is being reset. A card that is named opens in any state.
 * @flags: Zero or O_NONBLOCK.
 *
 * Return: A close-on-exec file descriptor; -ENOENT if there is no such node, -ENOTTY if it
 * is another driver's, or another negative errno.
 */
int tt_open(int card, int flags);

/**
 * tt_query() - Describe a card or a bank.
 * @fd: The card.
 * @type: What to describe.
 * @index: Which one, or zero.
 * @info: The struct that @type names.
 * @size: Its sizeof().
 *
 * Return: Zero or a negative errno.
 */
int tt_query(int fd, enum drm_ftt_query_type type, uint32_t index, void *info, uint32_t size);

/**
 * tt_ping() - Describe a card, after asking its firmware for a sign of life.
 * @fd: The card.
 * @info: Written whatever state the card is in, unless it is gone.
 * @size: Its sizeof().
 *
 * Return: Zero if the card is ready; -EBUSY while it is being reset; -EIO if it is broken, and
 * tt_error() then says what to do; or another negative errno.
 */
int tt_ping(int fd, struct drm_ftt_device_info *info, uint32_t size);

/**
 * tt_reset() - Reset the chip, which ends every client's work. Needs CAP_SYS_ADMIN.
 * @fd: The card.
 *
 * Return: Zero or a negative errno.
 */
int tt_reset(int fd);

/**
 * tt_destroy() - Destroy an arena, a program or a list.
 * @fd: The card.
 * @handle: Its handle.
 *
 * Return: Zero or a negative errno.
 */
int tt_destroy(int fd, uint32_t handle);

/**
 * struct tt_buffer - Memory that ops can name.
 * @handle: The GEM handle.
 * @placement: An &enum drm_ftt_placement.
 * @size: Bytes asked for.
 * @reserved_bytes: Bytes taken.
 * @offset: Its address on the card, if it is there.
 * @data: Its bytes, if it is on the host.
 * @bank: Its bank, if it lies in one.
 * @spare: For later releases.
 */
struct tt_buffer {
	uint32_t handle;
	uint32_t placement;
	uint64_t size;
	uint64_t reserved_bytes;
	uint64_t offset;
	void *data;
	uint32_t bank;
	uint32_t spare[5];
};

/**
 * tt_buffer_create() - Make a buffer that reads as zero. A host buffer is also mapped.
 * @fd: The card.
 * @buffer: Written on success.
 * @size: Bytes.
 * @placement: Where; for %DRM_FTT_PLACE_USER see tt_buffer_pin().
 * @target: The bank or the group's handle that the placement needs, or zero.
 *
 * Return: Zero or a negative errno.
 */
int tt_buffer_create(int fd, struct tt_buffer *buffer, uint64_t size,
		     enum drm_ftt_placement placement, uint32_t target);

/**
 * tt_buffer_create_aligned() - Like tt_buffer_create(), with a say in the card address.
 * @fd: The card.
 * @buffer: Written on success.
 * @size: Bytes.
 * @placement: Where.
 * @target: As the placement needs.
 * @alignment: Zero or a power of two.
 * @flags: DRM_FTT_BO_* bits.
 *
 * Return: Zero or a negative errno.
 */
int tt_buffer_create_aligned(int fd, struct tt_buffer *buffer, uint64_t size,
			     enum drm_ftt_placement placement, uint32_t target, uint64_t alignment,
			     uint32_t flags);

/**
 * tt_buffer_pin() - Make a buffer of the caller's own memory, within RLIMIT_MEMLOCK.
 * @fd: The card.
 * @buffer: Written on success.
 * @data: Writable memory, at any alignment.
 * @size: Bytes.
 *
 * Return: Zero or a negative errno.
 */
int tt_buffer_pin(int fd, struct tt_buffer *buffer, void *data, uint64_t size);

/**
 * tt_buffer_pin_read_only() - Like tt_buffer_pin(), for an input such as a mapped file.
 * @fd: The card.
 * @buffer: Written on success. An op that would write it is refused with -EACCES.
 * @data: Readable memory. Map a file MAP_SHARED, or pinning copies its pages.
 * @size: Bytes.
 *
 * Return: Zero or a negative errno.
 */
int tt_buffer_pin_read_only(int fd, struct tt_buffer *buffer, const void *data, uint64_t size);

/**
 * tt_buffer_close() - Unmap and close a buffer. The card keeps it for as long as it needs it.
 * @fd: The card.
 * @buffer: Zeroed.
 *
 * Return: Zero or a negative errno.
 */
int tt_buffer_close(int fd, struct tt_buffer *buffer);

/**
 * struct tt_arena - A bump cursor over a buffer, as of the last call that succeeded.
 * @handle: For tt_destroy().
 * @live: How many blocks are live.
 * @free_bytes: What is left.
 * @used_bytes: What is taken.
 * @spare: For later releases.
 */
struct tt_arena {
	uint32_t handle;
	uint32_t live;
	uint64_t free_bytes;
	uint64_t used_bytes;
	uint64_t spare[2];
};

/**
 * tt_arena_create() - Make an empty arena.
 * @fd: The card.
 * @arena: Written on success.
 * @buffer: In one bank or in L1.
 *
 * Return: Zero or a negative errno.
 */
int tt_arena_create(int fd, struct tt_arena *arena, const struct tt_buffer *buffer);

/**
 * tt_arena_alloc() - Take a block.
 * @fd: The card.
 * @arena: The arena.
 * @size: Bytes.
 * @alignment: Zero or a power of two.
 * @offset: Receives its place in the buffer.
 *
 * Return: Zero or a negative errno.
 */
int tt_arena_alloc(int fd, struct tt_arena *arena, uint64_t size, uint64_t alignment,
		   uint64_t *offset);

/**
 * tt_arena_free() - Give back the latest live block.
 * @fd: The card.
 * @arena: The arena.
 * @offset: As tt_arena_alloc() returned it.
 * @size: As that call was given it.
 *
 * Return: Zero or a negative errno.
 */
int tt_arena_free(int fd, struct tt_arena *arena, uint64_t offset, uint64_t size);

/**
 * tt_arena_reset() - Give back every block.
 * @fd: The card.
 * @arena: The arena.
 *
 * Return: Zero or a negative errno.
 */
int tt_arena_reset(int fd, struct tt_arena *arena);

/**
 * tt_arena_query() - Refresh the figures, which a copy of the struct may have outdated.
 * @fd: The card.
 * @arena: The arena.
 *
 * Return: Zero or a negative errno.
 */
int tt_arena_query(int fd, struct tt_arena *arena);

/**
 * struct tt_group - A rectangle of cores with one in-order queue.
 * @fd: Its card.
 * @handle: For placements and for &struct drm_ftt_point.
 * @x: Its first column.
 * @y: Its first row.
 * @width: Columns.
 * @height: Rows.
 * @cb_bytes: L1 on each core for circular buffers.
 * @free_cores: Cores that were not leased; the only field set after -EBUSY.
 * @status: The mapped status page.
 * @spare: For later releases.
 */
struct tt_group {
	int fd;
	uint32_t handle;
	uint32_t x;
	uint32_t y;
	uint32_t width;
	uint32_t height;
	uint32_t cb_bytes;
	uint32_t free_cores;
	const struct drm_ftt_status *status;
	uint32_t spare[6];
};

/**
 * tt_group_create() - Lease the smallest rectangle that holds a number of cores.
 * @fd: The card.
 * @group: Written on success.
 * @cores: How many.
 * @l1_bytes: L1 on each core to set aside for buffers.
 * @flags: DRM_FTT_GROUP_* bits, such as %DRM_FTT_GROUP_SHARED for built-in ops.
 *
 * Return: Zero or a negative errno.
 */
int tt_group_create(int fd, struct tt_group *group, uint32_t cores, uint32_t l1_bytes,
		    uint32_t flags);

/**
 * tt_group_create_shape() - Lease a rectangle of one shape.
 * @fd: The card.
 * @group: Written on success.
 * @width: Columns.
 * @height: Rows.
 * @l1_bytes: L1 on each core to set aside for buffers.
 * @flags: DRM_FTT_GROUP_* bits, such as %DRM_FTT_GROUP_SHARED for built-in ops.
 *
 * Return: Zero or a negative errno.
 */
int tt_group_create_shape(int fd, struct tt_group *group, uint32_t width, uint32_t height,
			  uint32_t l1_bytes, uint32_t flags);

/**
 * tt_group_destroy() - Give the cores back, cancelling unfinished jobs.
 * @group: Zeroed.
 *
 * Return: Zero or a negative errno.
 */
int tt_group_destroy(struct tt_group *group);

/**
 * tt_array() - Describe an array. TT_ARRAY(elements, count) supplies the stride.
 * @elements: The first. They are read by the call that is finally given the array.
 * @count: How many.
 * @stride: The sizeof() one.
 *
 * Return: The description.
 */
TT_LINKAGE inline struct drm_ftt_array
tt_array(const void *elements, uint32_t count, uint32_t stride)
{
	struct drm_ftt_array array = { (uintptr_t)elements, count, stride };

	return array;
}

#define TT_ARRAY(elements, count) tt_array(elements, count, sizeof(*(elements)))

/**
 * tt_image() - Describe one processor's part of a program.
 * @processor: Which.
 * @elf: The file's bytes.
 * @size: How many.
 *
 * Return: The description.
 */
TT_LINKAGE inline struct drm_ftt_image
tt_image(enum drm_ftt_processor processor, const void *elf, uint32_t size)
{
	struct drm_ftt_image image = { (uintptr_t)elf, size, (uint32_t)processor };

	return image;
}

/**
 * tt_program_create() - Load a program. Needs CAP_SYS_RAWIO.
 * @fd: The card.
 * @images: One to five &struct drm_ftt_image.
 * @program: Receives the handle.
 *
 * Return: Zero or a negative errno.
 */
int tt_program_create(int fd, struct drm_ftt_array images, uint32_t *program);

/**
 * tt_at() - Name a place in a buffer.
 * @buffer: The buffer. In L1 this means the first core's copy.
 * @offset: Bytes into it.
 *
 * Return: The operand.
 */
TT_LINKAGE inline struct drm_ftt_operand
tt_at(const struct tt_buffer *buffer, uint64_t offset)
{
	struct drm_ftt_operand operand = { buffer->handle, 0, offset };

	return operand;
}

/**
 * tt_at_core() - Name a place in one core's copy of an L1 buffer.
 * @buffer: The buffer.
 * @core: An index in the group, or %DRM_FTT_EVERY_CORE.
 * @offset: Bytes into it.
 *
 * Return: The operand.
 */
TT_LINKAGE inline struct drm_ftt_operand
tt_at_core(const struct tt_buffer *buffer, uint32_t core, uint64_t offset)
{
	struct drm_ftt_operand operand = { buffer->handle, core, offset };

	return operand;
}

/**
 * tt_op_nop() - Make an op that does nothing.
 *
 * Return: The op, all zeros.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_nop(void)
{
	struct drm_ftt_op op;

	memset(&op, 0, sizeof(op));
	return op;
}

/**
 * tt_op_copy() - Make a COPY.
 * @out: Where to.
 * @from: Where from.
 * @bytes: How many.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_copy(struct drm_ftt_operand out, struct drm_ftt_operand from, uint64_t bytes)
{
	struct drm_ftt_op op = tt_op_nop();

	op.type = DRM_FTT_OP_COPY;
	op.out = out;
	op.a = from;
	op.bytes = bytes;
	return op;
}

/**
 * tt_op_fill() - Make a FILL.
 * @out: Where.
 * @value: The little-endian word to repeat.
 * @bytes: How many.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_fill(struct drm_ftt_operand out, uint32_t value, uint64_t bytes)
{
	struct drm_ftt_op op = tt_op_nop();

	op.type = DRM_FTT_OP_FILL;
	op.out = out;
	op.value = value;
	op.bytes = bytes;
	return op;
}

/**
 * tt_op_add() - Make an ADD.
 * @out: The sum.
 * @a: One matrix.
 * @b: The other.
 * @m: Rows of each.
 * @n: Columns of each.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_add(struct drm_ftt_operand out, struct drm_ftt_operand a, struct drm_ftt_operand b,
	  uint32_t m, uint32_t n)
{
	struct drm_ftt_op op = tt_op_nop();

	op.type = DRM_FTT_OP_ADD;
	op.out = out;
	op.a = a;
	op.b = b;
	op.m = m;
	op.n = n;
	return op;
}

/**
 * tt_op_mul() - Make a MUL.
 * @out: The elementwise product.
 * @a: One matrix.
 * @b: The other.
 * @m: Rows of each.
 * @n: Columns of each.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_mul(struct drm_ftt_operand out, struct drm_ftt_operand a, struct drm_ftt_operand b,
	  uint32_t m, uint32_t n)
{
	struct drm_ftt_op op = tt_op_add(out, a, b, m, n);

	op.type = DRM_FTT_OP_MUL;
	return op;
}

/**
 * tt_op_matmul() - Make a MATMUL.
 * @out: The product, @m x @n.
 * @a: The activations, @m x @k.
 * @weights: @k x @n.
 * @m: Rows.
 * @k: The inner dimension.
 * @n: Columns.
 * @format: Of the weights.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_matmul(struct drm_ftt_operand out, struct drm_ftt_operand a, struct drm_ftt_operand weights,
	     uint32_t m, uint32_t k, uint32_t n, enum drm_ftt_format format)
{
	struct drm_ftt_op op = tt_op_add(out, a, weights, m, n);

	op.type = DRM_FTT_OP_MATMUL;
	op.k = k;
	op.format = format;
	return op;
}

/**
 * tt_op_rms_norm() - Make an RMS_NORM.
 * @out: The result, @m x @n.
 * @a: The rows to normalise.
 * @gamma: 1 x @n.
 * @m: Rows.
 * @n: Columns.
 * @epsilon: Added to each mean square.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_rms_norm(struct drm_ftt_operand out, struct drm_ftt_operand a, struct drm_ftt_operand gamma,
	       uint32_t m, uint32_t n, float epsilon)
{
	struct drm_ftt_op op = tt_op_add(out, a, gamma, m, n);

	op.type = DRM_FTT_OP_RMS_NORM;
	memcpy(&op.value, &epsilon, sizeof(op.value));
	return op;
}

/**
 * tt_tensor_init() - Describe a tensor that has no gaps. Set its ``at`` afterwards.
 * @tensor: Receives it, or zeros.
 * @format: Of its elements.
 * @layout: Their arrangement.
 * @dims: How many sizes are given, up to four. The others are 1.
 * @size: Its columns, then its rows, and so on: NumPy's shape, reversed.
 *
 * Return: The bytes that it takes, or zero if there is no such tensor.
 */
uint64_t tt_tensor_init(struct drm_ftt_tensor *tensor, enum drm_ftt_format format,
			enum drm_ftt_layout layout, uint32_t dims, const uint32_t *size);

/**
 * tt_op_tensors() - Make any op that takes tensors. Set its ``params`` afterwards, if it has any.
 * @type: Which op.
 * @tensors: Its &struct drm_ftt_tensor, the result first. They are read when the op is submitted
 *	or made into a list.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_tensors(enum drm_ftt_op_type type, struct drm_ftt_array tensors)
{
	struct drm_ftt_op op = tt_op_nop();

	op.type = type;
	op.tensors = tensors;
	return op;
}

/**
 * tt_op_run() - Make a RUN. Set its ``cbs``, ``semaphores`` and ``out`` afterwards, if needed.
 * @program: The handle.
 * @args: Any number of &struct drm_ftt_arg.
 *
 * Return: The op.
 */
TT_LINKAGE inline struct drm_ftt_op
tt_op_run(uint32_t program, struct drm_ftt_array args)
{
	struct drm_ftt_op op = tt_op_nop();

	op.type = DRM_FTT_OP_RUN;
	op.program = program;
	op.args = args;
	return op;
}

/**
 * tt_arg() - Make an argument that is a word.
 * @processors: Bit n gives it to processor n.
 * @value: The word.
 *
 * Return: The argument.
 */
TT_LINKAGE inline struct drm_ftt_arg
tt_arg(uint32_t processors, uint32_t value)
{
	struct drm_ftt_arg arg = { processors, value, { 0, 0, 0 } };

	return arg;
}

/**
 * tt_arg_buffer() - Make an argument that names a place in a buffer.
 * @processors: Bit n gives it to processor n.
 * @operand: The place.
 *
 * Return: The argument.
 */
TT_LINKAGE inline struct drm_ftt_arg
tt_arg_buffer(uint32_t processors, struct drm_ftt_operand operand)
{
	struct drm_ftt_arg arg = { processors, 0, operand };

	return arg;
}

/**
 * tt_check() - Ask whether the card can run some ops. It needs no group and no buffers.
 * @fd: The card.
 * @ops: One or more &struct drm_ftt_op.
 *
 * Return: Zero; -EOPNOTSUPP for an op that this driver lacks; -E2BIG for one past a limit; -EINVAL
 * for one that makes no sense; or another negative errno.
 */
int tt_check(int fd, struct drm_ftt_array ops);

/**
 * tt_list_create() - Have ops checked and encoded once, to submit any number of times.
 * @group: The group that will run them.
 * @ops: One or more &struct drm_ftt_op.
 * @list: Receives the handle.
 *
 * Return: Zero or a negative errno.
 */
int tt_list_create(const struct tt_group *group, struct drm_ftt_array ops, uint32_t *list);

/**
 * tt_list_create_timed() - Like tt_list_create(), for a list whose jobs say how long each op took.
 * @group: The group that will run them.
 * @ops: One or more &struct drm_ftt_op.
 * @times: Where each job writes a uint64_t for each op; see %DRM_FTT_LIST_TIMED.
 * @list: Receives the handle.
 *
 * Return: Zero or a negative errno.
 */
int tt_list_create_timed(const struct tt_group *group, struct drm_ftt_array ops,
			 struct drm_ftt_operand times, uint32_t *list);

/**
 * struct tt_options - The optional parts of a submit. Start from all zeros.
 * @after: Any &struct drm_ftt_point that must succeed first.
 * @flags: DRM_FTT_SUBMIT_* bits.
 * @timeout_ms: From when the job starts; zero for the module's default.
 * @user_data: Returned in the event.
 * @spare: Zero.
 */
struct tt_options {
	struct drm_ftt_array after;
	uint32_t flags;
	uint32_t timeout_ms;
	uint64_t user_data;
	uint64_t spare[4];
};

/**
 * tt_submit() - Queue a list.
 * @group: The one that it was made for.
 * @list: The handle.
 * @options: Or NULL.
 * @seqno: Receives the job's sequence number.
 *
 * Return: Zero or a negative errno.
 */
int tt_submit(const struct tt_group *group, uint32_t list, const struct tt_options *options,
	      uint64_t *seqno);

/**
 * tt_submit_ops() - Queue ops that run only once.
 * @group: Where.
 * @ops: One or more &struct drm_ftt_op.
 * @options: Or NULL.
 * @seqno: Receives the job's sequence number.
 *
 * Return: Zero or a negative errno.
 */
int tt_submit_ops(const struct tt_group *group, struct drm_ftt_array ops,
		  const struct tt_options *options, uint64_t *seqno);

/**
 * tt_poll() - See whether a job has ended, without a system call.
 * @group: Its group.
 * @seqno: The job.
 *
 * Return: 1 if it has succeeded, 0 if it has not ended, or the negative errno with which it
 * failed. tt_wait() has the reason.
 */
TT_LINKAGE inline int
tt_poll(const struct tt_group *group, uint64_t seqno)
{
	/*
	 * Both pair with the driver's release stores. The error is read first, because
	 * once it is set the count is final.
	 */
	uint32_t error = __atomic_load_n(&group->status->error, __ATOMIC_ACQUIRE);
	uint64_t completed = __atomic_load_n(&group->status->completed, __ATOMIC_ACQUIRE);

	return completed >= seqno ? 1 : -(int)error;
}

/**
 * tt_deadline() - Turn a delay into a deadline.
 * @ms: Milliseconds from now.
 *
 * Return: Nanoseconds on CLOCK_MONOTONIC.
 */
int64_t tt_deadline(uint32_t ms);

/**
 * tt_wait() - Wait for a job, and so for all before it. If it has succeeded, no call is made.
 * @group: Its group.
 * @seqno: The job.
 * @deadline_ns: From tt_deadline(), or %TT_FOREVER.
 * @fault: Or NULL. Receives how the group failed, or zeros.
 *
 * Return: Zero, -ETIME if the deadline came first, or another negative errno.
 */
int tt_wait(const struct tt_group *group, uint64_t seqno, int64_t deadline_ns,
	    struct drm_ftt_fault *fault);

/**
 * tt_execute() - tt_submit_ops() without options, then tt_wait() without a deadline.
 * @group: Where.
 * @ops: One or more &struct drm_ftt_op.
 *
 * Return: Zero or a negative errno.
 */
int tt_execute(const struct tt_group *group, struct drm_ftt_array ops);

/**
 * tt_read_event() - Read the event of one job that was submitted with %DRM_FTT_SUBMIT_EVENT.
 * @fd: The card. Unless it is non-blocking, this waits for one.
 * @event: Receives it.
 * @size: Its sizeof().
 *
 * Return: Zero or a negative errno.
 */
int tt_read_event(int fd, struct drm_ftt_event *event, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
