/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/foundry_tt.yaml */
/* YNL-GEN uapi header */

#ifndef _UAPI_LINUX_FOUNDRY_TT_NETLINK_H
#define _UAPI_LINUX_FOUNDRY_TT_NETLINK_H

#define FOUNDRY_TT_FAMILY_NAME		"foundry_tt"
#define FOUNDRY_TT_FAMILY_VERSION	1

/**
 * enum foundry_tt_event
 * @FOUNDRY_TT_EVENT_CARD_ADDED: The driver has bound to a card.
 * @FOUNDRY_TT_EVENT_CARD_REMOVED: It has been unbound, or the card unplugged.
 * @FOUNDRY_TT_EVENT_TIMEOUT: A job overran, which ended its group.
 * @FOUNDRY_TT_EVENT_FAILURE: A job failed in another way, which ended its
 *   group.
 * @FOUNDRY_TT_EVENT_QUARANTINE: A core is out of service until the next chip
 *   reset.
 * @FOUNDRY_TT_EVENT_RESET: The chip was reset or, if there is an error, could
 *   not be.
 * @FOUNDRY_TT_EVENT_EVICTION: An administrator ended a client's work and
 *   closed its handles.
 */
enum foundry_tt_event {
	FOUNDRY_TT_EVENT_CARD_ADDED = 1,
	FOUNDRY_TT_EVENT_CARD_REMOVED,
	FOUNDRY_TT_EVENT_TIMEOUT,
	FOUNDRY_TT_EVENT_FAILURE,
	FOUNDRY_TT_EVENT_QUARANTINE,
	FOUNDRY_TT_EVENT_RESET,
	FOUNDRY_TT_EVENT_EVICTION,
};

/**
 * enum foundry_tt_cause
 * @FOUNDRY_TT_CAUSE_TIMEOUT: The job overran.
 * @FOUNDRY_TT_CAUSE_KERNEL: A kernel returned an error code, or trapped.
 * @FOUNDRY_TT_CAUSE_STACK: A kernel overflowed its stack.
 * @FOUNDRY_TT_CAUSE_PROTOCOL: The card reported something impossible.
 * @FOUNDRY_TT_CAUSE_RESET: The job was lost to a chip reset, which may have
 *   failed.
 * @FOUNDRY_TT_CAUSE_REMOVED: The driver left the card.
 * @FOUNDRY_TT_CAUSE_NO_BOOT: The core does not boot.
 * @FOUNDRY_TT_CAUSE_MISCOMPUTES: The core failed its health check.
 * @FOUNDRY_TT_CAUSE_REQUESTED: A process or the PCI core asked for it.
 * @FOUNDRY_TT_CAUSE_UNRESPONSIVE: The chip had stopped answering.
 * @FOUNDRY_TT_CAUSE_NO_CORES: Quarantine left a shared group no room.
 */
enum foundry_tt_cause {
	FOUNDRY_TT_CAUSE_TIMEOUT = 1,
	FOUNDRY_TT_CAUSE_KERNEL,
	FOUNDRY_TT_CAUSE_STACK,
	FOUNDRY_TT_CAUSE_PROTOCOL,
	FOUNDRY_TT_CAUSE_RESET,
	FOUNDRY_TT_CAUSE_REMOVED,
	FOUNDRY_TT_CAUSE_NO_BOOT,
	FOUNDRY_TT_CAUSE_MISCOMPUTES,
	FOUNDRY_TT_CAUSE_REQUESTED,
	FOUNDRY_TT_CAUSE_UNRESPONSIVE,
	FOUNDRY_TT_CAUSE_NO_CORES,
};

/**
 * enum foundry_tt_state
 * @FOUNDRY_TT_STATE_READY: The card can take work.
 * @FOUNDRY_TT_STATE_RESETTING: Its chip is being reset, or has hung and is
 *   about to be.
 * @FOUNDRY_TT_STATE_ARC_SILENT: Its management processor did not answer the
 *   latest message.
 * @FOUNDRY_TT_STATE_OUT_OF_SERVICE: A reset has failed, and none has succeeded
 *   since.
 */
enum foundry_tt_state {
	FOUNDRY_TT_STATE_READY,
	FOUNDRY_TT_STATE_RESETTING,
	FOUNDRY_TT_STATE_ARC_SILENT,
	FOUNDRY_TT_STATE_OUT_OF_SERVICE,
};

/**
 * enum foundry_tt_resource
 * @FOUNDRY_TT_RESOURCE_CORES: Cores in exclusive groups, or waited for.
 * @FOUNDRY_TT_RESOURCE_DRAM: Bytes of the cards' DRAM.
 * @FOUNDRY_TT_RESOURCE_HOST: Bytes of host memory, the driver's records
 *   included.
 * @FOUNDRY_TT_RESOURCE_TIMEOUT: The longest timeout of a job, in milliseconds;
 *   at least 1.
 */
enum foundry_tt_resource {
	FOUNDRY_TT_RESOURCE_CORES,
	FOUNDRY_TT_RESOURCE_DRAM,
	FOUNDRY_TT_RESOURCE_HOST,
	FOUNDRY_TT_RESOURCE_TIMEOUT,
};

enum {
	FOUNDRY_TT_A_LIMIT_RESOURCE = 1,
	FOUNDRY_TT_A_LIMIT_VALUE,
	FOUNDRY_TT_A_LIMIT_INHERITED,
	FOUNDRY_TT_A_LIMIT_USED,

	__FOUNDRY_TT_A_LIMIT_MAX,
	FOUNDRY_TT_A_LIMIT_MAX = (__FOUNDRY_TT_A_LIMIT_MAX - 1)
};

enum {
	FOUNDRY_TT_A_BANK_INDEX = 1,
	FOUNDRY_TT_A_BANK_BYTES,
	FOUNDRY_TT_A_BANK_FREE_BYTES,

	__FOUNDRY_TT_A_BANK_MAX,
	FOUNDRY_TT_A_BANK_MAX = (__FOUNDRY_TT_A_BANK_MAX - 1)
};

enum {
	FOUNDRY_TT_A_CARD = 1,
	FOUNDRY_TT_A_PCI,
	FOUNDRY_TT_A_BOARD,
	FOUNDRY_TT_A_ERROR,
	FOUNDRY_TT_A_GRID_WIDTH,
	FOUNDRY_TT_A_GRID_HEIGHT,
	FOUNDRY_TT_A_RESETS,
	FOUNDRY_TT_A_BANK,
	FOUNDRY_TT_A_CORES,
	FOUNDRY_TT_A_QUARANTINED,
	FOUNDRY_TT_A_CLIENT,
	FOUNDRY_TT_A_PID,
	FOUNDRY_TT_A_UID,
	FOUNDRY_TT_A_COMM,
	FOUNDRY_TT_A_BUSY_NS,
	FOUNDRY_TT_A_DRAM_BYTES,
	FOUNDRY_TT_A_L1_BYTES,
	FOUNDRY_TT_A_HOST_BYTES,
	FOUNDRY_TT_A_EVENT,
	FOUNDRY_TT_A_CAUSE,
	FOUNDRY_TT_A_TIME_NS,
	FOUNDRY_TT_A_JOB,
	FOUNDRY_TT_A_X,
	FOUNDRY_TT_A_Y,
	FOUNDRY_TT_A_MESSAGE,
	FOUNDRY_TT_A_STATE,
	FOUNDRY_TT_A_LIMIT,
	FOUNDRY_TT_A_EVICTED,
	FOUNDRY_TT_A_SHARED_CORES,
	FOUNDRY_TT_A_SHARED_GROUPS,
	FOUNDRY_TT_A_WAITING_GROUPS,
	FOUNDRY_TT_A_WAITING_CORES,
	FOUNDRY_TT_A_WAIT_NS,

	__FOUNDRY_TT_A_MAX,
	FOUNDRY_TT_A_MAX = (__FOUNDRY_TT_A_MAX - 1)
};

enum {
	FOUNDRY_TT_CMD_CARD_GET = 1,
	FOUNDRY_TT_CMD_CLIENT_GET,
	FOUNDRY_TT_CMD_IDENTIFY,
	FOUNDRY_TT_CMD_EVENT_NTF,
	FOUNDRY_TT_CMD_LIMIT_GET,
	FOUNDRY_TT_CMD_LIMIT_SET,
	FOUNDRY_TT_CMD_EVICT,

	__FOUNDRY_TT_CMD_MAX,
	FOUNDRY_TT_CMD_MAX = (__FOUNDRY_TT_CMD_MAX - 1)
};

#define FOUNDRY_TT_MCGRP_EVENTS	"events"

#endif /* _UAPI_LINUX_FOUNDRY_TT_NETLINK_H */
