/* SPDX-License-Identifier: GPL-2.0-only */
/* What the host tells the calibration's kernel: the traffic to make, in its argument words. */
#ifndef CALIBRATION_EXPERIMENT_H
#define CALIBRATION_EXPERIMENT_H

#include <stdint.h>

enum calibration_action {
	CALIBRATION_IDLE,
	CALIBRATION_READ,
	CALIBRATION_WRITE,
	CALIBRATION_ATOMIC,
	CALIBRATION_MULTICAST,
	/* These two stay inside the core: loads that are used at once, and loads alone. */
	CALIBRATION_LOAD_L1,
	CALIBRATION_LOAD_PRIVATE,
};

enum calibration_far_end {
	/* Each of the targets, column by column, gets all its transfers before the next. */
	CALIBRATION_CORES,
	/* The same without the sender itself. */
	CALIBRATION_OTHER_CORES,
	/* Sender n takes the banks in turn, beginning with bank n. */
	CALIBRATION_EACH_BANK,
	/* Sender n keeps to bank n, modulo the banks. */
	CALIBRATION_OWN_BANK,
	/* Only the core that is nearest to each bank sends, to that bank. */
	CALIBRATION_NEAREST_BANK,
	CALIBRATION_HOST,
};

/* Cores of the group. */
struct calibration_rectangle {
	uint8_t column, row, width, height;
};

/**
 * struct calibration_traffic - What the cores do.
 * @action: An &enum calibration_action for BRISC on NoC 0, and one for NCRISC on NoC 1.
 * @far_end: An &enum calibration_far_end.
 * @banks: How many banks take part.
 * @senders: The cores that act, and time themselves.
 * @targets: The cores at the far end, if any.
 * @pace: The clocks that the source's loop takes for a transfer, if it is slower than ours.
 * @window: The most transfers that a sender has unfinished, or zero for no limit.
 * @sequential: Whether DRAM addresses go up, and do not repeat.
 * @pad: Zero.
 */
struct calibration_traffic {
	uint8_t action[2];
	uint8_t far_end;
	uint8_t banks;
	struct calibration_rectangle senders, targets;
	uint8_t pace, window, sequential, pad;
};

/* Two buffers, then plain words. */
struct calibration_args {
	uint32_t memory, results;
	/* Transfers for each of the targets, or in all if the far end is DRAM or the host. */
	uint32_t count;
	uint32_t bytes;
	struct calibration_traffic traffic;
};

#define CALIBRATION_MAX_BYTES		16384
/* Circular buffer 0 is a source and a destination. */
#define CALIBRATION_SCRATCH_BYTES	(2 * CALIBRATION_MAX_BYTES)
#define CALIBRATION_HOST_PAGES		128

/* In the results, for each core and NoC. */
struct calibration_result {
	uint32_t clocks;	/* zero unless it sent */
	uint32_t pad[3];
};

#endif
