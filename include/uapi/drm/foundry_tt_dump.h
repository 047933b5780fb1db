/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The crash dump that a failed group leaves in /sys/class/devcoredump. */
#ifndef _UAPI_FOUNDRY_TT_DUMP_H
#define _UAPI_FOUNDRY_TT_DUMP_H

#include <linux/types.h>

#define DRM_FTT_DUMP_MAGIC	"FTTDUMP"
#define DRM_FTT_DUMP_VERSION	1

/**
 * enum drm_ftt_dump_state - What a processor was doing.
 * @DRM_FTT_DUMP_IDLE: It was in the firmware, between kernels.
 * @DRM_FTT_DUMP_RUNNING: It was in a kernel, and ignored the request to stop.
 * @DRM_FTT_DUMP_STOPPED: It was in a kernel, and stopped when asked, at the address ``code`` if that
 *	is not zero.
 * @DRM_FTT_DUMP_FAILED: Its kernel returned ``code``.
 * @DRM_FTT_DUMP_OVERFLOW: Its kernel overflowed the stack.
 * @DRM_FTT_DUMP_DRAINING: Its kernel had ended, but the coprocessor or the NoC had not.
 * @DRM_FTT_DUMP_TRAPPED: Its kernel trapped or failed an assertion, at the address ``code``.
 */
enum drm_ftt_dump_state {
	DRM_FTT_DUMP_IDLE,
	DRM_FTT_DUMP_RUNNING,
	DRM_FTT_DUMP_STOPPED,
	DRM_FTT_DUMP_FAILED,
	DRM_FTT_DUMP_OVERFLOW,
	DRM_FTT_DUMP_DRAINING,
	DRM_FTT_DUMP_TRAPPED,
};

/**
 * enum drm_ftt_dump_wait - What it was waiting for.
 * @DRM_FTT_DUMP_WAIT_NONE: Nothing that it announced.
 * @DRM_FTT_DUMP_WAIT_CB_DATA: Data in the circular buffer numbered ``detail``.
 * @DRM_FTT_DUMP_WAIT_CB_SPACE: Space in that circular buffer.
 * @DRM_FTT_DUMP_WAIT_NOC: A transfer on the NoC.
 * @DRM_FTT_DUMP_WAIT_SEMAPHORE: The semaphore numbered ``detail``.
 * @DRM_FTT_DUMP_WAIT_BARRIER: The group's other cores.
 * @DRM_FTT_DUMP_WAIT_COPROCESSOR: The coprocessor.
 * @DRM_FTT_DUMP_WAIT_PROCESSOR: The processor numbered ``detail`` on its own core.
 */
enum drm_ftt_dump_wait {
	DRM_FTT_DUMP_WAIT_NONE,
	DRM_FTT_DUMP_WAIT_CB_DATA,
	DRM_FTT_DUMP_WAIT_CB_SPACE,
	DRM_FTT_DUMP_WAIT_NOC,
	DRM_FTT_DUMP_WAIT_SEMAPHORE,
	DRM_FTT_DUMP_WAIT_BARRIER,
	DRM_FTT_DUMP_WAIT_COPROCESSOR,
	DRM_FTT_DUMP_WAIT_PROCESSOR,
};

/**
 * struct drm_ftt_dump_processor - One processor. The card wrote these words: any value can occur.
 * @state: An &enum drm_ftt_dump_state.
 * @code: What its kernel returned, or where it trapped or stopped.
 * @wait: An &enum drm_ftt_dump_wait.
 * @detail: As @wait says.
 */
struct drm_ftt_dump_processor {
	__le32 state;
	__le32 code;
	__le32 wait;
	__le32 detail;
};

/**
 * struct drm_ftt_dump_core - One core, in the group's order.
 * @x: Its column in the grid.
 * @y: Its row.
 * @op: The index in the list of the last op that it began, or 0xffffffff.
 * @op_type: That op's enum drm_ftt_op_type.
 * @processors: In the order of enum drm_ftt_processor.
 * @pc: About where each was before it was asked to stop, as the chip says; or zero.
 */
struct drm_ftt_dump_core {
	__le32 x;
	__le32 y;
	__le32 op;
	__le32 op_type;
	struct drm_ftt_dump_processor processors[5];
	__le32 pc[5];
};

/**
 * struct drm_ftt_dump - The start of a dump; the cores follow.
 * @magic: %DRM_FTT_DUMP_MAGIC and a NUL.
 * @version: Changes only if an existing field does. New fields go at the ends of structs.
 * @header_bytes: The size of this struct as written.
 * @core_bytes: The size of a &struct drm_ftt_dump_core as written.
 * @cores: How many follow.
 * @time: Seconds since the epoch.
 * @seqno: The job that failed.
 * @cause: An enum drm_ftt_cause.
 * @pid: The group's owner in the initial namespace, or zero for the kernel.
 * @comm: Its name: any bytes, NUL-terminated.
 * @pci: The card's address, NUL-terminated.
 */
struct drm_ftt_dump {
	char magic[8];
	__le32 version;
	__le32 header_bytes;
	__le32 core_bytes;
	__le32 cores;
	__le64 time;
	__le64 seqno;
	__le32 cause;
	__le32 pid;
	char comm[16];
	char pci[24];
};

#endif
