/* SPDX-License-Identifier: MIT */
/* libtt: loads the program files that the kit builds, and launches them. tt.h includes this. */
#ifndef TT_KERNEL_H
#define TT_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#include <drm/foundry_tt_accel.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TT_KERNEL_INPUTS	3
#define TT_KERNEL_PARAMS	4

/**
 * struct tt_kernel - A program file on the card.
 * @program: Its handle, for tt_op_run(), and in the end for tt_destroy().
 * @inputs: How many tensors it reads if it is element-wise, or else zero.
 * @spare: Zero.
 */
struct tt_kernel {
	uint32_t program;
	uint32_t inputs;
	uint32_t spare[6];
};

/**
 * tt_kernel_parse() - Find the images in a program file. This needs no card.
 * @images: Receives them, pointing into @file.
 * @inputs: Receives what &struct tt_kernel has by that name.
 * @file: The bytes of a NAME.ftt.
 * @bytes: How many.
 *
 * Return: How many images there are; or -ENOEXEC if it is no program file, -EINVAL if it is a
 * damaged one, and -EOPNOTSUPP if a later kit built it.
 */
int tt_kernel_parse(struct drm_ftt_image images[DRM_FTT_PROCESSORS], uint32_t *inputs,
		    const void *file, size_t bytes);

/**
 * tt_kernel_load() - Load a program file. Needs CAP_SYS_RAWIO.
 * @fd: The card.
 * @kernel: Receives it.
 * @file: The bytes of a NAME.ftt.
 * @bytes: How many.
 *
 * Return: Zero or a negative errno.
 */
int tt_kernel_load(int fd, struct tt_kernel *kernel, const void *file, size_t bytes);

/**
 * struct tt_launch - An op with the arrays that it points to, so it must not be copied.
 * @op: A RUN, for a group of any shape.
 * @args: Its arguments.
 * @cbs: Its circular buffers.
 */
struct tt_launch {
	struct drm_ftt_op op;
	struct drm_ftt_arg args[16];
	struct drm_ftt_cb cbs[8];
};

/**
 * tt_kernel_launch() - Describe the op that applies an element-wise program to tensors.
 * @launch: Receives it.
 * @kernel: The program.
 * @tensors: The result and then each input, as &struct drm_ftt_tensor. All have one layout and the
 *	same sizes, no gaps, and a start that is a multiple of 64. Each is f32, f16 or bf16. The
 *	result may be exactly an input, and must not overlap one otherwise.
 * @params: Up to %TT_KERNEL_PARAMS floats, for the program's ftt_map_param().
 *
 * If a tensor reaches past the end of its buffer, the job fails with code 1 and writes nothing.
 *
 * Return: Zero, -EINVAL, or -E2BIG for 2^31 tiles or more.
 */
int tt_kernel_launch(struct tt_launch *launch, const struct tt_kernel *kernel,
		     struct drm_ftt_array tensors, struct drm_ftt_array params);

#ifdef __cplusplus
}
#endif

#endif
