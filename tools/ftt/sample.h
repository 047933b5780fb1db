/* SPDX-License-Identifier: GPL-2.0-only */
/* The cards and their clients at one moment, for ftt top. */
#ifndef FTT_SAMPLE_H
#define FTT_SAMPLE_H

#include "family.h"

#define MAX_CORES	512
#define MAX_BANKS	16

/* What the grid shows of a core that has no client's letter. */
#define MARK_FREE		'.'
#define MARK_QUARANTINED	'!'
#define MARK_CHANGING		'?'
#define MARK_KERNEL		'#'
#define MARK_OTHERS		'+'

struct client {
	u32 card;
	u64 id;
	char mark;		/* or NUL, without groups */
	bool visible;		/* its memory and busy time are known */
	bool held;		/* the process below is known to hold the file */
	u32 pid;		/* or zero, if no process may be shown */
	u32 uid;
	char *name;
	u32 cores;		/* exclusive ones */
	u32 shared_cores;	/* on which its shared groups are at work */
	u32 shared_groups;
	u32 waiting_groups;	/* for a turn */
	u32 waiting_cores;	/* to make groups */
	u64 dram_bytes;
	u64 l1_bytes;
	u64 host_bytes;
	u64 busy_ns;
	u64 wait_ns;
	double busy;		/* the part of its cores' time since the previous sample */
	double share;		/* likewise, of all the card's */
};

struct card_sample {
	u32 number;
	char *pci;
	char *board;
	char *sensors;
	u32 state;
	u32 width;
	u32 height;
	char marks[MAX_CORES];
	u32 banks;
	u64 bank_bytes[MAX_BANKS];
	u64 bank_used[MAX_BANKS];
};

struct sample {
	double seconds;
	struct card_sample *cards;
	size_t nr_cards;
	struct client *clients;
	size_t nr_clients;
};

int sample_update(struct sample *sample, struct family *family);
void find_holders(struct sample *sample);
/* "cores", "turn" or NULL. */
const char *awaited_by(const struct client *client);
void print_sample_json(const struct sample *sample);

#endif
