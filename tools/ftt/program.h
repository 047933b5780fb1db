/* SPDX-License-Identifier: GPL-2.0-only */
/* A file that holds kernels: a program file, or a single image. */
#ifndef FTT_PROGRAM_H
#define FTT_PROGRAM_H

#include "ftt.h"

struct program {
	struct input input;
	int processor;		/* whose rules a single image must obey, or -1 */
	bool is_single;
	u32 inputs;		/* as in struct tt_kernel */
	u32 count;
	struct drm_ftt_image images[DRM_FTT_PROCESSORS];
	struct ftt_elf elf[DRM_FTT_PROCESSORS];
	void *blob;
};

/* For read_inputs(). It holds each image to the driver's rules. */
void read_program(struct input *input);
/* The function, file and line of an address, allocated; or NULL if no image has that code. */
char *find_line(const struct program *program, u32 address);

#endif
