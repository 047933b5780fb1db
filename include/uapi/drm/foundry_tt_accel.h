/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The ioctl interface of /dev/accel/accelN. */
#ifndef _UAPI_FOUNDRY_TT_ACCEL_H
#define _UAPI_FOUNDRY_TT_ACCEL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: Rules
 *
 * - Fields have fixed widths and there is no implicit padding, so 32-bit and
 *   64-bit callers share one layout. Pointers travel as __u64.
 * - Unknown flags, non-zero padding and non-zero fields that a request does
 *   not use are refused with EINVAL. A refused call changes nothing.
 * - An ioctl's struct grows only at its end, and a flag announces each new
 *   field. A shorter struct reads as if zero-filled; the tail of a longer one
 *   is ignored.
 * - Array elements grow likewise, and the caller states their size. An element
 *   that is shorter than the driver's reads as if zero-filled; one that is
 *   longer is refused with E2BIG unless its tail is zero.
 * - Every call can be restarted after EINTR with the same argument.
 * - Every struct starts with ``error``: zero, or the address of a
 *   &struct drm_ftt_error that is filled in when the call fails.
 * - Objects belong to one open file. Buffers have GEM handles and are closed
 *   with DRM_IOCTL_GEM_CLOSE; the others with DRM_IOCTL_FTT_DESTROY. Zero is
 *   never a handle, and an unknown one gives ENOENT. An object lives on until
 *   the card has finished with it.
 * - A chip reset destroys the card's memory. A file that held anything then
 *   answers EIO: close it and open the device again. After the card has been
 *   removed, every call answers ENODEV.
 * - An administrator can limit what a user holds. Past that, memory is refused
 *   with ENOMEM, and cores or a timeout with EDQUOT. A file that they have
 *   evicted has lost its handles, and every call answers ECONNABORTED.
 */

/* Limits. A request beyond one is refused with E2BIG, or EMFILE for a file's objects. */
#define DRM_FTT_MAX_BUFFERS		(1 << 20)	/* per file */
#define DRM_FTT_MAX_OBJECTS		65535		/* all other handles, per file */
#define DRM_FTT_MAX_SHARED_GROUPS	256		/* per user and card */
#define DRM_FTT_MAX_PIECES		65536		/* cut from a shared list's long ops */
#define DRM_FTT_MAX_ARENA_BLOCKS	(1 << 20)	/* live in one arena */
#define DRM_FTT_MAX_HOST_BYTES		(8ULL << 30)	/* in one host buffer */
#define DRM_FTT_MAX_IMAGE_BYTES		(4 << 20)	/* in one ELF file */
#define DRM_FTT_MAX_OPS			65536		/* in one list or submit */
#define DRM_FTT_MAX_DIM			(1 << 20)	/* m, n, k or any size of a tensor */
#define DRM_FTT_MAX_MATRICES		65536		/* size[2] * size[3] of a tensor */
#define DRM_FTT_MAX_SPAN		(1ULL << 32)	/* elements; see struct drm_ftt_tensor */
#define DRM_FTT_MAX_HEAD		256		/* columns of ATTENTION's q, k and v */
#define DRM_FTT_MAX_POSITION		(1 << 24)	/* for ANGLES; beyond it the job fails */
#define DRM_FTT_MAX_PARAMS		16		/* per op */
#define DRM_FTT_MAX_ARGS		32		/* per processor */
#define DRM_FTT_MAX_BUFFER_ARGS		24		/* per RUN */
#define DRM_FTT_MAX_CBS			64		/* per RUN */
#define DRM_FTT_MAX_SEMAPHORES		16		/* per RUN */
#define DRM_FTT_MAX_AFTER		256		/* per submit */
#define DRM_FTT_MAX_STRIDE		4096		/* bytes in an array element */

/* Jobs that a group's queue holds, and events that a file may leave unread. */
#define DRM_FTT_QUEUE_JOBS		1024
#define DRM_FTT_MAX_EVENTS		4096

#define DRM_FTT_NO_OP			0xffffffffU

/**
 * struct drm_ftt_error - Why a call failed.
 * @op: Index of the op at fault, or %DRM_FTT_NO_OP.
 * @message: One sentence in ASCII, NUL-terminated. The wording is not ABI.
 */
struct drm_ftt_error {
	__u32 op;
	char message[252];
};

/**
 * struct drm_ftt_array - An array in the caller's memory.
 * @address: The first element.
 * @count: How many there are.
 * @stride: Bytes from one to the next: sizeof() the element.
 */
struct drm_ftt_array {
	__u64 address;
	__u32 count;
	__u32 stride;
};

/**
 * enum drm_ftt_processor - The five RISC-V processors of a core.
 * @DRM_FTT_BRISC: Moves data, on NoC 0.
 * @DRM_FTT_NCRISC: Moves data, on NoC 1.
 * @DRM_FTT_TRISC0: Drives the coprocessor's unpackers.
 * @DRM_FTT_TRISC1: Drives its matrix and vector units.
 * @DRM_FTT_TRISC2: Drives its packer.
 * @DRM_FTT_PROCESSORS: How many there are.
 */
enum drm_ftt_processor {
	DRM_FTT_BRISC,
	DRM_FTT_NCRISC,
	DRM_FTT_TRISC0,
	DRM_FTT_TRISC1,
	DRM_FTT_TRISC2,
	DRM_FTT_PROCESSORS,
};

/**
 * enum drm_ftt_query_type - What DRM_IOCTL_FTT_QUERY returns.
 * @DRM_FTT_QUERY_DEVICE: A &struct drm_ftt_device_info.
 * @DRM_FTT_QUERY_BANK: A &struct drm_ftt_bank_info for bank ``index``.
 * @DRM_FTT_QUERY_PING: Like @DRM_FTT_QUERY_DEVICE, which tells only what the driver already
 *	knows, but first asks the card for a sign of life. At worst that takes two seconds.
 */
enum drm_ftt_query_type {
	DRM_FTT_QUERY_DEVICE,
	DRM_FTT_QUERY_BANK,
	DRM_FTT_QUERY_PING,
};

/**
 * enum drm_ftt_state - Whether a card can take work. Treat an unknown state as "cannot".
 * @DRM_FTT_STATE_READY: It can.
 * @DRM_FTT_STATE_RESETTING: Its chip is being reset, or has hung and is about to be.
 * @DRM_FTT_STATE_ARC_SILENT: Its management processor does not answer. Running work goes on,
 *	but the first group on an idle card fails.
 * @DRM_FTT_STATE_OUT_OF_SERVICE: A reset has failed. No group can be made until one succeeds.
 */
enum drm_ftt_state {
	DRM_FTT_STATE_READY,
	DRM_FTT_STATE_RESETTING,
	DRM_FTT_STATE_ARC_SILENT,
	DRM_FTT_STATE_OUT_OF_SERVICE,
};

/**
 * struct drm_ftt_device_info - A card.
 * @board: The board's name, such as "p150a".
 * @pci: Its PCI address.
 * @serial: Its serial number.
 * @dram_bytes: DRAM in all banks.
 * @dram_free_bytes: How much of that no buffer holds.
 * @firmware_version: The board's firmware bundle, one byte per part, major on top.
 * @grid_width: Columns of cores.
 * @grid_height: Rows of cores.
 * @cores: All enabled cores.
 * @free_cores: Those that are neither exclusive nor quarantined.
 * @quarantined_cores: Those out of service until the next chip reset.
 * @dram_banks: Enabled banks.
 * @resets: Chip resets since the driver bound.
 * @state: An &enum drm_ftt_state.
 * @pad: Zero.
 */
struct drm_ftt_device_info {
	char board[16];
	char pci[24];
	__u64 serial;
	__u64 dram_bytes;
	__u64 dram_free_bytes;
	__u32 firmware_version;
	__u32 grid_width;
	__u32 grid_height;
	__u32 cores;
	__u32 free_cores;
	__u32 quarantined_cores;
	__u32 dram_banks;
	__u32 resets;
	__u32 state;
	__u32 pad;
};

/**
 * struct drm_ftt_bank_info - A DRAM bank.
 * @bytes: Its size.
 * @free_bytes: How much no buffer holds.
 * @largest_free_bytes: The largest free block.
 */
struct drm_ftt_bank_info {
	__u64 bytes;
	__u64 free_bytes;
	__u64 largest_free_bytes;
};

/**
 * struct drm_ftt_query - Argument of DRM_IOCTL_FTT_QUERY.
 * @error: See the rules.
 * @type: An &enum drm_ftt_query_type.
 * @index: Which one, where the type has several.
 * @address: Where the answer goes.
 * @size: In: room there; any excess is zeroed. Out: the size of the driver's struct.
 * @pad: Zero.
 */
struct drm_ftt_query {
	__u64 error;
	__u32 type;
	__u32 index;
	__u64 address;
	__u32 size;
	__u32 pad;
};

/**
 * enum drm_ftt_placement - Where a buffer lives.
 * @DRM_FTT_PLACE_DRAM: In the bank with the most free memory that has room.
 * @DRM_FTT_PLACE_BANK: In bank ``target`` and no other.
 * @DRM_FTT_PLACE_LOCAL: In the bank nearest to group ``target``.
 * @DRM_FTT_PLACE_INTERLEAVED: Over all banks, in stripes of %DRM_FTT_STRIPE_BYTES.
 * @DRM_FTT_PLACE_L1: At one address in the L1 of every core of group ``target``.
 * @DRM_FTT_PLACE_HOST: In host pages of the driver's, which mmap() reaches.
 * @DRM_FTT_PLACE_USER: In the caller's own writable memory at ``address``, with any
 *	alignment. It is pinned, charged to RLIMIT_MEMLOCK and not zeroed.
 */
enum drm_ftt_placement {
	DRM_FTT_PLACE_DRAM,
	DRM_FTT_PLACE_BANK,
	DRM_FTT_PLACE_LOCAL,
	DRM_FTT_PLACE_INTERLEAVED,
	DRM_FTT_PLACE_L1,
	DRM_FTT_PLACE_HOST,
	DRM_FTT_PLACE_USER,
};

#define DRM_FTT_STRIPE_BYTES	2048

/* Take the smallest power of two that holds the size, aligned to itself. Card memory only. */
#define DRM_FTT_BO_POWER_OF_TWO	(1 << 0)
/* Pin memory that need not be writable. An op that would write it is refused with EACCES. */
#define DRM_FTT_BO_READ_ONLY	(1 << 1)

/**
 * struct drm_ftt_bo_create - Argument of DRM_IOCTL_FTT_BO_CREATE.
 * @error: See the rules.
 * @size: Bytes, which bound every op. New memory reads as zero.
 * @alignment: Of card memory: zero or a power of two. At least 64 is given.
 * @address: The caller's memory, for %DRM_FTT_PLACE_USER.
 * @placement: An &enum drm_ftt_placement.
 * @target: A bank or a group, as the placement says.
 * @flags: DRM_FTT_BO_* bits.
 * @handle: Out: the GEM handle.
 * @offset: Out: the address in the bank (bank 0 when interleaved) or in L1, or a
 *	%DRM_FTT_PLACE_HOST buffer's offset for mmap(), which must be MAP_SHARED.
 * @reserved_bytes: Out: the memory taken, after rounding.
 * @bank: Out: the bank, for a buffer that lies in one.
 * @pad: Zero.
 */
struct drm_ftt_bo_create {
	__u64 error;
	__u64 size;
	__u64 alignment;
	__u64 address;
	__u32 placement;
	__u32 target;
	__u32 flags;
	__u32 handle;
	__u64 offset;
	__u64 reserved_bytes;
	__u32 bank;
	__u32 pad;
};

/**
 * enum drm_ftt_arena_action - What DRM_IOCTL_FTT_ARENA does.
 * @DRM_FTT_ARENA_CREATE: Make an arena over ``buffer``, which lies in one bank or in L1.
 * @DRM_FTT_ARENA_ALLOC: Take ``size`` bytes and return their ``offset`` in the buffer.
 * @DRM_FTT_ARENA_FREE: Give back the latest live block, named by its ``offset`` and ``size``.
 * @DRM_FTT_ARENA_RESET: Give back every block.
 * @DRM_FTT_ARENA_QUERY: Only report.
 */
enum drm_ftt_arena_action {
	DRM_FTT_ARENA_CREATE,
	DRM_FTT_ARENA_ALLOC,
	DRM_FTT_ARENA_FREE,
	DRM_FTT_ARENA_RESET,
	DRM_FTT_ARENA_QUERY,
};

/**
 * struct drm_ftt_arena - Argument of DRM_IOCTL_FTT_ARENA.
 * @error: See the rules.
 * @action: An &enum drm_ftt_arena_action.
 * @handle: The arena; out for CREATE.
 * @buffer: For CREATE.
 * @flags: Zero.
 * @size: For ALLOC and FREE: the bytes asked for.
 * @alignment: For ALLOC: zero, or a power of two that the card address is a multiple of.
 *	At least 16 is given in L1 and 64 in DRAM.
 * @offset: Out for ALLOC, in for FREE.
 * @reserved_bytes: Out for ALLOC: the size after rounding.
 * @free_bytes: Out: what is left after the action.
 * @used_bytes: Out: what is taken.
 * @live: Out: how many blocks are live.
 * @pad: Zero.
 */
struct drm_ftt_arena {
	__u64 error;
	__u32 action;
	__u32 handle;
	__u32 buffer;
	__u32 flags;
	__u64 size;
	__u64 alignment;
	__u64 offset;
	__u64 reserved_bytes;
	__u64 free_bytes;
	__u64 used_bytes;
	__u32 live;
	__u32 pad;
};

/* Wait for cores in turn, interruptibly, instead of failing with EBUSY. */
#define DRM_FTT_GROUP_WAIT	(1 << 0)
/*
 * Hold cores only while there is work, and take turns on them with other shared groups. The group
 * may move about the card, and keeps its lists and L1 buffers. Its ``l1_bytes`` take as much DRAM for
 * each core. It runs only built-in ops, and only exclusive groups can make it give EBUSY.
 */
#define DRM_FTT_GROUP_SHARED	(1 << 1)
/*
 * For a shared group: ``cores`` is the most that is wanted, and may be more than the card has. It
 * gets the largest such rectangle of cores that are neither exclusive nor quarantined. Without
 * ``l1_bytes`` it also makes way for later exclusive groups, by running on fewer cores meanwhile.
 */
#define DRM_FTT_GROUP_UP_TO	(1 << 2)

/**
 * struct drm_ftt_group_create - Argument of DRM_IOCTL_FTT_GROUP_CREATE.
 * @error: See the rules.
 * @flags: DRM_FTT_GROUP_* bits.
 * @cores: A count, rounded up to the smallest rectangle; or zero, to ask by shape.
 * @width: Columns, or zero to ask by count. Out: the columns given.
 * @height: Rows, likewise.
 * @l1_bytes: L1 on each core to set aside for %DRM_FTT_PLACE_L1 buffers.
 * @handle: Out: the group.
 * @x: Out: its first column in the grid.
 * @y: Out: its first row. Cores are numbered from here, row by row. A shared group prefers that
 *	place, but runs wherever there is room.
 * @cb_bytes: Out: L1 on each core left for circular buffers.
 * @free_cores: Out, also with EBUSY: cores that are not leased.
 * @status_offset: Out: where mmap() finds the read-only &struct drm_ftt_status.
 */
struct drm_ftt_group_create {
	__u64 error;
	__u32 flags;
	__u32 cores;
	__u32 width;
	__u32 height;
	__u32 l1_bytes;
	__u32 handle;
	__u32 x;
	__u32 y;
	__u32 cb_bytes;
	__u32 free_cores;
	__u64 status_offset;
};

/**
 * struct drm_ftt_status - A group's status page.
 * @completed: Every job up to this sequence number has succeeded. Load with acquire.
 * @error: Zero, or the positive errno with which all later jobs have failed. It is
 *	set once the cores have stopped, and @completed is then final.
 * @pad: Zero.
 * @waiting: One while a shared group has work and others have the cores; else zero.
 * @cores: How many cores the group runs on, which only %DRM_FTT_GROUP_UP_TO lets change.
 */
struct drm_ftt_status {
	__u64 completed;
	__u32 error;
	__u32 pad;
	__u32 waiting;
	__u32 cores;
};

/**
 * struct drm_ftt_image - One processor's part of a program.
 * @address: The ELF file's bytes.
 * @size: How many.
 * @processor: An &enum drm_ftt_processor.
 */
struct drm_ftt_image {
	__u64 address;
	__u32 size;
	__u32 processor;
};

/**
 * struct drm_ftt_program_create - Argument of DRM_IOCTL_FTT_PROGRAM_CREATE.
 * @error: See the rules.
 * @images: One to five &struct drm_ftt_image, each for a different processor.
 * @flags: Zero.
 * @handle: Out: the program.
 *
 * A program can reach the whole card, so this fails with EPERM without CAP_SYS_RAWIO,
 * unless the allow_user_programs parameter is set and an IOMMU translates.
 */
struct drm_ftt_program_create {
	__u64 error;
	struct drm_ftt_array images;
	__u32 flags;
	__u32 handle;
};

/**
 * enum drm_ftt_op_type - An operation, and the fields of &struct drm_ftt_op that it uses.
 * @DRM_FTT_OP_NOP: Nothing.
 * @DRM_FTT_OP_COPY: ``bytes`` from ``a`` to ``out``, which must not overlap.
 * @DRM_FTT_OP_FILL: ``bytes`` at ``out`` with the little-endian word ``value``, repeated.
 * @DRM_FTT_OP_ADD: ``out = a + b``, each ``m`` x ``n``. ``out`` may be exactly ``a`` or ``b``.
 * @DRM_FTT_OP_MUL: Likewise, the elementwise product.
 * @DRM_FTT_OP_MATMUL: ``out`` (``m`` x ``n``) = ``a`` (``m`` x ``k``) times the weights ``b``
 *	(``k`` x ``n``, in ``format``). ``out`` must overlap neither.
 * @DRM_FTT_OP_RMS_NORM: Each row of ``a`` (``m`` x ``n``) over the root of its mean square
 *	plus epsilon, times ``b`` (1 x ``n``). ``value`` is the bits of epsilon, a finite
 *	float that is not negative. ``out`` must overlap neither.
 * @DRM_FTT_OP_RUN: ``program`` on every core, with ``args``, ``cbs`` and ``semaphores``.
 *	If ``out`` names a buffer, it receives a &struct drm_ftt_log for each
 *	processor of each core.
 * @DRM_FTT_OP_CONVERT: Tensors ``out`` and ``a``, of one shape: each element of ``a`` goes to
 *	``out``, in its format and layout. Between equal formats, every bit is kept.
 * @DRM_FTT_OP_GATHER: Tensors ``out``, ``table`` and ``indices``: row i of ``out`` is row
 *	``indices[i]`` of ``table``, converted. The indices are i32 or i64, with one row of them
 *	for each matrix: their sizes are ``out``'s ``size[1]`` to ``size[3]``, then 1. The table
 *	and the indices may each serve all matrices along a dimension, with a size of 1 there.
 * @DRM_FTT_OP_SCATTER: Tensors ``table``, ``a`` and ``indices``: row i of ``a`` goes to row
 *	``indices[i]`` of ``table``, converted, and its other rows stay. The indices are as for
 *	GATHER. The parameter is an &enum drm_ftt_order.
 * @DRM_FTT_OP_SUB: Tensors ``out``, ``a`` and ``b``: ``out = a - b``, element by element. In an
 *	input, a size of 1 stands for any. ``out`` may be exactly ``a`` or ``b``.
 * @DRM_FTT_OP_DIV: Likewise, ``out = a / b``.
 * @DRM_FTT_OP_UNARY: Tensors ``out`` and ``a``, as for SUB: ``out = f(a)``. The first parameter is
 *	f, an &enum drm_ftt_function, and the others are its own.
 * @DRM_FTT_OP_GATED: Tensors ``out``, ``gate`` and ``up``, as for SUB: ``out = f(gate) * up``, with
 *	the parameters of UNARY. SiLU makes it SwiGLU, and GELU makes it GeGLU.
 * @DRM_FTT_OP_LAYER_NORM: Tensors ``out``, ``a``, and optionally ``weight`` and ``bias``: each row of
 *	``a`` less its mean, over the root of its variance plus epsilon, times the weight, plus the
 *	bias. Those two have one row, and may have fewer matrices. The parameter is epsilon.
 * @DRM_FTT_OP_REDUCE: Tensors ``out`` and ``a``: one column, from all of ``a``'s. The parameter is
 *	an &enum drm_ftt_reduction.
 * @DRM_FTT_OP_SOFTMAX: Tensors ``out``, ``a``, and optionally ``mask``: the softmax of each row of
 *	``a * scale + mask``. The mask has one row or all, and may have fewer matrices. The parameter
 *	is the scale, which is positive.
 * @DRM_FTT_OP_ANGLES: Tensors ``cos``, ``sin``, ``positions`` and ``frequencies``: what ROPE turns
 *	by. Row i and column j of the results are the cosine and sine of 2 pi times ``positions[i]``
 *	times frequency j, each times the parameter, which is positive. The positions are one row of
 *	i32, each of a magnitude below %DRM_FTT_MAX_POSITION. The frequencies, in turns for each
 *	position, are two rows of f32 whose sum is used, since one is too coarse for a long context.
 * @DRM_FTT_OP_ROPE: Tensors ``out``, ``a``, ``cos`` and ``sin``: ``out = a * cos + partner * sin``,
 *	in as many columns as ``cos`` and ``sin`` have, an even number; any others are copied. Those
 *	two may have fewer matrices. The parameter, an &enum drm_ftt_pairing, says which element of
 *	``a`` is the partner. So to rotate a pair, give ANGLES -f for its first and f for its second.
 * @DRM_FTT_OP_ATTENTION: Tensors ``out``, ``q``, ``k``, ``v``, and optionally ``mask``: for each
 *	matrix, which is a head, ``softmax(q k' * scale + mask) v``. ``q`` and ``out`` have a row for
 *	each query, and ``k`` and ``v`` one for each key. The mask has a column for each key, and one
 *	row or one for each query. ``k``, ``v`` and the mask may have fewer matrices. A query whose
 *	keys are all masked with minus infinity gives zeros. The parameter is the scale, as for SOFTMAX.
 *
 * ADD, MUL, MATMUL and RMS_NORM have two forms. The short form has the fields that are named above:
 * its matrices are %DRM_FTT_LAYOUT_TILES without gaps, in bf16 unless said otherwise. With tensors:
 *
 * - ADD and MUL are like SUB.
 * - MATMUL has ``out``, ``a``, ``b`` and optionally ``c``: ``out = a b + c``, for each matrix. ``c``
 *   is one row for all, or has ``out``'s. Each of ``a``, ``b`` and ``c`` may have fewer matrices.
 * - RMS_NORM is like LAYER_NORM, but leaves the mean in the row.
 *
 * A tensor that *may have fewer matrices* has a size in its third and fourth dimensions that divides
 * ``out``'s, and each of its matrices serves that many consecutive ones. An optional tensor is left
 * out, or is all zeros. A parameter that is a number is the bits of a float.
 *
 * An index that is negative or past the table's last row fails the job, with a code that
 * DRM_FTT_CODE_INDEX() reads. Any of the op's other rows may have been written by then.
 */
enum drm_ftt_op_type {
	DRM_FTT_OP_NOP,
	DRM_FTT_OP_COPY,
	DRM_FTT_OP_FILL,
	DRM_FTT_OP_ADD,
	DRM_FTT_OP_MUL,
	DRM_FTT_OP_MATMUL,
	DRM_FTT_OP_RMS_NORM,
	DRM_FTT_OP_RUN,
	DRM_FTT_OP_CONVERT,
	DRM_FTT_OP_GATHER,
	DRM_FTT_OP_SCATTER,
	DRM_FTT_OP_SUB,
	DRM_FTT_OP_DIV,
	DRM_FTT_OP_UNARY,
	DRM_FTT_OP_GATED,
	DRM_FTT_OP_LAYER_NORM,
	DRM_FTT_OP_REDUCE,
	DRM_FTT_OP_SOFTMAX,
	DRM_FTT_OP_ANGLES,
	DRM_FTT_OP_ROPE,
	DRM_FTT_OP_ATTENTION,
};

/**
 * enum drm_ftt_function - What UNARY and GATED apply to each element x.
 * @DRM_FTT_FUNCTION_SCALE: x times the second parameter, plus the third.
 * @DRM_FTT_FUNCTION_NEG: -x.
 * @DRM_FTT_FUNCTION_ABS: Its magnitude.
 * @DRM_FTT_FUNCTION_RELU: x, or zero if x is negative.
 * @DRM_FTT_FUNCTION_SILU: x times its sigmoid.
 * @DRM_FTT_FUNCTION_GELU: x times the normal distribution's share below x.
 * @DRM_FTT_FUNCTION_GELU_TANH: The usual approximation of that by tanh.
 * @DRM_FTT_FUNCTION_TANH: Its hyperbolic tangent.
 * @DRM_FTT_FUNCTION_SIGMOID: 1 / (1 + exp(-x)).
 * @DRM_FTT_FUNCTION_EXP: e to the power of x.
 * @DRM_FTT_FUNCTION_LOG: Its natural logarithm.
 * @DRM_FTT_FUNCTION_SQRT: Its square root.
 * @DRM_FTT_FUNCTION_RSQRT: One over that.
 */
enum drm_ftt_function {
	DRM_FTT_FUNCTION_SCALE,
	DRM_FTT_FUNCTION_NEG,
	DRM_FTT_FUNCTION_ABS,
	DRM_FTT_FUNCTION_RELU,
	DRM_FTT_FUNCTION_SILU,
	DRM_FTT_FUNCTION_GELU,
	DRM_FTT_FUNCTION_GELU_TANH,
	DRM_FTT_FUNCTION_TANH,
	DRM_FTT_FUNCTION_SIGMOID,
	DRM_FTT_FUNCTION_EXP,
	DRM_FTT_FUNCTION_LOG,
	DRM_FTT_FUNCTION_SQRT,
	DRM_FTT_FUNCTION_RSQRT,
};

/**
 * enum drm_ftt_reduction - What REDUCE makes of a row.
 * @DRM_FTT_REDUCE_SUM: Its sum.
 * @DRM_FTT_REDUCE_MEAN: Its mean.
 * @DRM_FTT_REDUCE_MAX: Its greatest element, or NaN if it has one.
 */
enum drm_ftt_reduction {
	DRM_FTT_REDUCE_SUM,
	DRM_FTT_REDUCE_MEAN,
	DRM_FTT_REDUCE_MAX,
};

/**
 * enum drm_ftt_order - What SCATTER does with rows that have the same index.
 * @DRM_FTT_ORDER_GIVEN: It writes the last of them.
 * @DRM_FTT_ORDER_ANY: Each byte may come from any of them. More cores can then share the work.
 */
enum drm_ftt_order {
	DRM_FTT_ORDER_GIVEN,
	DRM_FTT_ORDER_ANY,
};

/**
 * enum drm_ftt_pairing - Which of the n columns that ROPE turns are partners.
 * @DRM_FTT_PAIR_NEIGHBOURS: 0 and 1, 2 and 3, and so on.
 * @DRM_FTT_PAIR_HALVES: Each j below n / 2, and j + n / 2.
 */
enum drm_ftt_pairing {
	DRM_FTT_PAIR_NEIGHBOURS,
	DRM_FTT_PAIR_HALVES,
};

/**
 * enum drm_ftt_format - How elements are stored.
 * @DRM_FTT_FORMAT_BF16: bfloat16.
 * @DRM_FTT_FORMAT_BFP8: Bfp8_b, a block float: only as tiles, of 1088 bytes.
 * @DRM_FTT_FORMAT_BFP4: Bfp4_b, likewise, of 576 bytes.
 * @DRM_FTT_FORMAT_F32: IEEE binary32. This and those below are only for tensors.
 * @DRM_FTT_FORMAT_F16: IEEE binary16.
 * @DRM_FTT_FORMAT_I32: A signed integer.
 * @DRM_FTT_FORMAT_I64: A signed integer.
 * @DRM_FTT_FORMAT_INT4: Integers from -8 to 7, with a scale for each column of a tile. Only for
 *	MATMUL's weights, as tiles of 576 bytes that are not transposed.
 */
enum drm_ftt_format {
	DRM_FTT_FORMAT_BF16,
	DRM_FTT_FORMAT_BFP8,
	DRM_FTT_FORMAT_BFP4,
	DRM_FTT_FORMAT_F32,
	DRM_FTT_FORMAT_F16,
	DRM_FTT_FORMAT_I32,
	DRM_FTT_FORMAT_I64,
	DRM_FTT_FORMAT_INT4,
};

/**
 * enum drm_ftt_layout - How a tensor's elements are arranged.
 * @DRM_FTT_LAYOUT_ROWS: Element (i0, i1, i2, i3) lies at the sum of each index times its stride.
 *	The start and the strides are multiples of an element's size.
 * @DRM_FTT_LAYOUT_TILES: In tiles of 32 x 32, each four row-major faces of 16 x 16: top left,
 *	top right, bottom left, bottom right. The first two strides lead from tile to tile.
 *	The strides are multiples of a tile's size, and the start is one of 64 bytes (16 in L1).
 *	What lies in the padding of an input's edge tiles does not matter; that of an output is
 *	unspecified. This is the fastest layout.
 * @DRM_FTT_LAYOUT_TRANSPOSED_TILES: Likewise, but each tile is stored transposed. Exchanging the
 *	first two sizes and strides of tiles, and giving this layout, views their transpose.
 */
enum drm_ftt_layout {
	DRM_FTT_LAYOUT_ROWS,
	DRM_FTT_LAYOUT_TILES,
	DRM_FTT_LAYOUT_TRANSPOSED_TILES,
};

/* Each core's own copy: for the ``out`` of COPY and FILL, and for an argument. */
#define DRM_FTT_EVERY_CORE	0xffffffffU

/**
 * struct drm_ftt_operand - A place in a buffer.
 * @buffer: The GEM handle.
 * @core: For an L1 buffer, whose copy: an index in the group, or %DRM_FTT_EVERY_CORE.
 * @offset: Bytes into the buffer.
 */
struct drm_ftt_operand {
	__u32 buffer;
	__u32 core;
	__u64 offset;
};

#define DRM_FTT_DIMS		4

/**
 * struct drm_ftt_tensor - An operand of up to four dimensions.
 * @at: Its first element or tile.
 * @format: An &enum drm_ftt_format.
 * @layout: An &enum drm_ftt_layout.
 * @size: Its columns, its rows, and two dimensions of such matrices; each at least 1.
 * @stride: Bytes for a step along each dimension. In an input it may be zero.
 *
 * A tensor's extent runs from its start to the end of its last element or tile, and must lie in
 * its buffer. A tensor that is written must not overlap the extent of another, and each of its
 * strides must step over all that its smaller ones reach. An op that has indices, or a tensor that
 * is not %DRM_FTT_LAYOUT_TILES, takes extents of at most %DRM_FTT_MAX_SPAN elements.
 */
struct drm_ftt_tensor {
	struct drm_ftt_operand at;
	__u32 format;
	__u32 layout;
	__u32 size[DRM_FTT_DIMS];
	__u64 stride[DRM_FTT_DIMS];
};

/**
 * struct drm_ftt_arg - An argument of a RUN.
 * @processors: Bit n appends it to the arguments of processor n.
 * @value: The word, unless @operand names a buffer.
 * @operand: If it does, the word is the L1 address of a struct ftt_buffer for that place.
 */
struct drm_ftt_arg {
	__u32 processors;
	__u32 value;
	struct drm_ftt_operand operand;
};

/**
 * struct drm_ftt_cb - A circular buffer of a RUN, numbered by its place in the array.
 * @page_bytes: A multiple of 16. The buffer starts at a multiple of 64.
 * @pages: How many it holds.
 */
struct drm_ftt_cb {
	__u32 page_bytes;
	__u32 pages;
};

/**
 * struct drm_ftt_log - What one processor printed. The card writes it: distrust it.
 * @length: Bytes printed; more than fit in @text if the end was lost.
 * @text: Not NUL-terminated.
 */
struct drm_ftt_log {
	__u32 length;
	char text[1020];
};

/**
 * struct drm_ftt_op - An operation. Each sees the results of those before it in its queue.
 * @type: An &enum drm_ftt_op_type, which says what the other fields mean.
 * @flags: Zero.
 * @out: Where the result goes.
 * @a: The first input.
 * @b: The second.
 * @bytes: A length.
 * @m: Rows.
 * @n: Columns.
 * @k: The inner dimension.
 * @format: An &enum drm_ftt_format.
 * @value: A pattern, or a float's bits.
 * @program: A program's handle.
 * @semaphores: How many each core has; they start at zero.
 * @pad: Zero.
 * @args: For RUN, an array of &struct drm_ftt_arg.
 * @tensors: For the others, an array of &struct drm_ftt_tensor, with the result first. An op that
 *	has any uses no other field but @type and @params.
 * @cbs: For RUN, an array of &struct drm_ftt_cb.
 * @params: With @tensors, an array of __u32. Those that are left out are zero.
 *
 * This struct never grows, since libtt returns it by value.
 */
struct drm_ftt_op {
	__u32 type;
	__u32 flags;
	struct drm_ftt_operand out;
	struct drm_ftt_operand a;
	struct drm_ftt_operand b;
	__u64 bytes;
	__u32 m;
	__u32 n;
	__u32 k;
	__u32 format;
	__u32 value;
	__u32 program;
	__u32 semaphores;
	__u32 pad;
	/* private: anonymous unions are not C99 */
	__extension__
	/* public: */
	union {
		struct drm_ftt_array args;
		struct drm_ftt_array tensors;
	};
	/* private: anonymous unions are not C99 */
	__extension__
	/* public: */
	union {
		struct drm_ftt_array cbs;
		struct drm_ftt_array params;
	};
};

/*
 * Only say whether the card can run the ops: zero, EOPNOTSUPP for one that makes sense but that
 * this driver lacks, E2BIG past a limit, or EINVAL. No list is made and ``group`` is zero. Buffers,
 * offsets, programs and a RUN's arrays are not looked at.
 */
#define DRM_FTT_LIST_CHECK	(1 << 0)
/*
 * Each job of the list writes a __u64 for each op at ``times``: the card's clocks from the end of the
 * op before it to its own end, on all cores. Fetching commands and programs is left out.
 */
#define DRM_FTT_LIST_TIMED	(1 << 1)

/**
 * struct drm_ftt_list_create - Argument of DRM_IOCTL_FTT_LIST_CREATE.
 * @error: See the rules.
 * @ops: One or more &struct drm_ftt_op. The list holds their buffers and programs.
 * @group: The group that it is planned for, and the only one that can run it.
 * @flags: DRM_FTT_LIST_* bits.
 * @handle: Out: the list.
 * @pad: Zero.
 * @times: With %DRM_FTT_LIST_TIMED, a place that is aligned to 8 bytes.
 */
struct drm_ftt_list_create {
	__u64 error;
	struct drm_ftt_array ops;
	__u32 group;
	__u32 flags;
	__u32 handle;
	__u32 pad;
	struct drm_ftt_operand times;
};

/**
 * struct drm_ftt_destroy - Argument of DRM_IOCTL_FTT_DESTROY.
 * @error: See the rules.
 * @handle: An arena, program, list or group. A group's unfinished jobs are cancelled.
 * @pad: Zero.
 */
struct drm_ftt_destroy {
	__u64 error;
	__u32 handle;
	__u32 pad;
};

/**
 * struct drm_ftt_point - A job that was submitted.
 * @seqno: Its sequence number.
 * @group: Its group.
 * @pad: Zero.
 */
struct drm_ftt_point {
	__u64 seqno;
	__u32 group;
	__u32 pad;
};

/* Queue a &struct drm_ftt_event on the file when the job ends, for poll() and read(). */
#define DRM_FTT_SUBMIT_EVENT	(1 << 0)

/**
 * struct drm_ftt_submit - Argument of DRM_IOCTL_FTT_SUBMIT.
 * @error: See the rules.
 * @group: Where the job runs.
 * @list: What it runs; or zero, and @ops.
 * @ops: One or more &struct drm_ftt_op, in place of a list.
 * @after: Any &struct drm_ftt_point that must succeed first. If one fails, this
 *	group fails with ECANCELED.
 * @flags: DRM_FTT_SUBMIT_* bits.
 * @timeout_ms: From when the job starts; zero for the job_timeout_ms parameter. That and
 *	UINT32_MAX are cut to the user's limit; any other timeout past it is refused.
 * @user_data: Returned in the event.
 * @seqno: Out: the job's sequence number. They rise, not always by one.
 *
 * A full queue blocks, or gives EAGAIN on a non-blocking file, as do too many unread
 * events. A group that has failed answers with its error for good.
 */
struct drm_ftt_submit {
	__u64 error;
	__u32 group;
	__u32 list;
	struct drm_ftt_array ops;
	struct drm_ftt_array after;
	__u32 flags;
	__u32 timeout_ms;
	__u64 user_data;
	__u64 seqno;
};

#define DRM_FTT_EVENT_JOB	0x80000000U

/**
 * struct drm_ftt_event - What read() returns; it starts like a struct drm_event.
 * @type: %DRM_FTT_EVENT_JOB.
 * @length: Bytes in this event.
 * @seqno: The job.
 * @user_data: From the submit.
 * @group: Its group.
 * @error: Zero or a positive errno.
 */
struct drm_ftt_event {
	__u32 type;
	__u32 length;
	__u64 seqno;
	__u64 user_data;
	__u32 group;
	__u32 error;
};

/**
 * enum drm_ftt_cause - Why a group failed, and the errno that it gives.
 * @DRM_FTT_CAUSE_NONE: It has not.
 * @DRM_FTT_CAUSE_TIMEOUT: ETIMEDOUT: a job overran.
 * @DRM_FTT_CAUSE_KERNEL: EREMOTEIO: a kernel returned a code other than zero.
 * @DRM_FTT_CAUSE_STACK: EREMOTEIO: a kernel overflowed its stack.
 * @DRM_FTT_CAUSE_PROTOCOL: EPROTO: the card reported something impossible.
 * @DRM_FTT_CAUSE_CANCELLED: ECANCELED: the group was destroyed, or work it followed failed.
 * @DRM_FTT_CAUSE_RESET: EIO: the chip needed a reset, which may have failed.
 * @DRM_FTT_CAUSE_REMOVED: ENODEV: the card is gone.
 * @DRM_FTT_CAUSE_TRAP: EREMOTEIO: a kernel trapped or failed an assertion.
 * @DRM_FTT_CAUSE_EVICTED: ECONNABORTED: an administrator evicted the file.
 * @DRM_FTT_CAUSE_NO_CORES: ENOSPC: since cores were quarantined, a shared group fits nowhere.
 */
enum drm_ftt_cause {
	DRM_FTT_CAUSE_NONE,
	DRM_FTT_CAUSE_TIMEOUT,
	DRM_FTT_CAUSE_KERNEL,
	DRM_FTT_CAUSE_STACK,
	DRM_FTT_CAUSE_PROTOCOL,
	DRM_FTT_CAUSE_CANCELLED,
	DRM_FTT_CAUSE_RESET,
	DRM_FTT_CAUSE_REMOVED,
	DRM_FTT_CAUSE_TRAP,
	DRM_FTT_CAUSE_EVICTED,
	DRM_FTT_CAUSE_NO_CORES,
};

/*
 * The code of a GATHER or SCATTER that met a bad index has this bit, and DRM_FTT_CODE_INDEX() gives
 * that index, clamped to between -2^30 and 2^30 - 1.
 */
#define DRM_FTT_CODE_BAD_INDEX	0x80000000U
#define DRM_FTT_CODE_INDEX(code) ((__s32)((__u32)(code) << 1) >> 1)

/**
 * struct drm_ftt_fault - How a group failed.
 * @seqno: The first job that did not succeed.
 * @cause: An &enum drm_ftt_cause.
 * @op: The index of the op that was running, or %DRM_FTT_NO_OP.
 * @core: The index in the group of the core that failed or was still running.
 * @processor: Likewise, an &enum drm_ftt_processor.
 * @code: What the kernel returned, for %DRM_FTT_CAUSE_KERNEL. For %DRM_FTT_CAUSE_TRAP, the address.
 * @pad: Zero.
 */
struct drm_ftt_fault {
	__u64 seqno;
	__u32 cause;
	__u32 op;
	__u32 core;
	__u32 processor;
	__u32 code;
	__u32 pad;
};

/**
 * struct drm_ftt_wait - Argument of DRM_IOCTL_FTT_WAIT.
 * @error: See the rules.
 * @group: The group.
 * @flags: Zero.
 * @seqno: A job that was submitted to it.
 * @deadline_ns: On CLOCK_MONOTONIC. Past it the call gives ETIME and the job goes on.
 *	Zero only looks; INT64_MAX waits for good.
 * @fault: Out: filled in when the call fails because the group has.
 */
struct drm_ftt_wait {
	__u64 error;
	__u32 group;
	__u32 flags;
	__u64 seqno;
	__s64 deadline_ns;
	struct drm_ftt_fault fault;
};

/**
 * struct drm_ftt_reset - Argument of DRM_IOCTL_FTT_RESET, which needs CAP_SYS_ADMIN.
 * @error: See the rules.
 * @flags: Zero.
 * @pad: Zero.
 *
 * Resets the chip, which ends every client's work, and returns when it serves again.
 */
struct drm_ftt_reset {
	__u64 error;
	__u32 flags;
	__u32 pad;
};

#define DRM_FTT_QUERY		0x00
#define DRM_FTT_BO_CREATE	0x01
#define DRM_FTT_ARENA		0x02
#define DRM_FTT_GROUP_CREATE	0x03
#define DRM_FTT_PROGRAM_CREATE	0x04
#define DRM_FTT_LIST_CREATE	0x05
#define DRM_FTT_DESTROY		0x06
#define DRM_FTT_SUBMIT		0x07
#define DRM_FTT_WAIT		0x08
#define DRM_FTT_RESET		0x09

/* DRM_IOWR(DRM_COMMAND_BASE + nr), spelled out so that this header needs no libdrm. */
#define DRM_FTT_IOWR(nr, type)	_IOWR('d', 0x40 + (nr), type)

#define DRM_IOCTL_FTT_QUERY	DRM_FTT_IOWR(DRM_FTT_QUERY, struct drm_ftt_query)
#define DRM_IOCTL_FTT_BO_CREATE	DRM_FTT_IOWR(DRM_FTT_BO_CREATE, struct drm_ftt_bo_create)
#define DRM_IOCTL_FTT_ARENA	DRM_FTT_IOWR(DRM_FTT_ARENA, struct drm_ftt_arena)
#define DRM_IOCTL_FTT_GROUP_CREATE \
	DRM_FTT_IOWR(DRM_FTT_GROUP_CREATE, struct drm_ftt_group_create)
#define DRM_IOCTL_FTT_PROGRAM_CREATE \
	DRM_FTT_IOWR(DRM_FTT_PROGRAM_CREATE, struct drm_ftt_program_create)
#define DRM_IOCTL_FTT_LIST_CREATE \
	DRM_FTT_IOWR(DRM_FTT_LIST_CREATE, struct drm_ftt_list_create)
#define DRM_IOCTL_FTT_DESTROY	DRM_FTT_IOWR(DRM_FTT_DESTROY, struct drm_ftt_destroy)
#define DRM_IOCTL_FTT_SUBMIT	DRM_FTT_IOWR(DRM_FTT_SUBMIT, struct drm_ftt_submit)
#define DRM_IOCTL_FTT_WAIT	DRM_FTT_IOWR(DRM_FTT_WAIT, struct drm_ftt_wait)
#define DRM_IOCTL_FTT_RESET	DRM_FTT_IOWR(DRM_FTT_RESET, struct drm_ftt_reset)

#endif
