/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What every part of the chip model shares: time, hazards, counts and the trace.
 *
 * The model includes no header of the driver or the firmware, so that one
 * wrong number cannot be wrong on both sides.
 */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

#define BIT(n)			(1U << (n))
#define MASK(high, low)		((~0U >> (31 - (high))) & (~0U << (low)))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define container_of(p, type, member) ((type *)((char *)(p) - __builtin_offsetof(type, member)))
#define __printf(a, b)		__attribute__((__format__(printf, a, b)))

#define KIB			1024U
#define MIB			(KIB * KIB)
#define AICLK_BUSY_MHZ		1350
#define AICLK_IDLE_MHZ		800
/* What memory holds before it is written: as a float, large enough to spoil any sum. */
#define POWER_ON_BYTE		0xDB

/* The field of @word that the contiguous @mask selects. */
static inline u32 field(u32 word, u32 mask)
{
	return (word & mask) >> __builtin_ctz(mask);
}

static inline s32 signed_field(u32 word, u32 mask)
{
	int spare = 32 - __builtin_popcount(mask);

	return (s32)(field(word, mask) << spare) >> spare;
}

static inline u64 later(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* Unlike ?:, this never becomes a branch, which would keep a loop from being vectorised. */
static __always_inline u32 choose(bool condition, u32 a, u32 b)
{
	return b ^ ((a ^ b) & -(u32)condition);
}

static inline bool within(u64 address, u64 size, u64 base, u64 limit)
{
	return address >= base && size <= limit && address - base <= limit - size;
}

/* sched.c */

struct event {
	TAILQ_ENTRY(event) link;
	void (*fire)(struct event *event);
	u64 time;
	u16 slot;
	bool queued;
};

/* The clock of the event being fired. */
extern u64 now;
/* Host effort spent in this call of sched_run(), in units of about one event. */
extern u32 effort;

void sched_init(void);
void sched_at(struct event *event, u64 time);
void sched_cancel(struct event *event);
void sched_run(u32 clocks);
bool sched_idle(void);

/* chip.c */

/* Who did something: the host when @who is NULL. */
struct origin {
	const char *who;
	u32 coord;
	u32 pc;
	bool abandoned;		/* its processor has been reset since, so no result matters */
};

struct stats {
	u64 since;
	u64 matrix_busy;
	u64 dram_read_bytes[2];
	u64 dram_write_bytes;
	u64 host_read_bytes;
	u64 host_write_bytes;
	u64 multicasts;
	u64 crowded_multicasts;
	u64 instructions;
	u64 brisc_wait;
	u32 max_in_flight;
};

struct chip {
	bool on;
	bool lenient;
	bool wedged;
	bool arc_dead;
	bool dram_diverted;	/* NoC 1's DRAM tiles show their own L1 */
	bool tensix_clocked;
	bool gddr_powered;
	u32 aiclk_mhz;
	u32 watchdog_ms;
	u32 hung_coord;		/* of a Tensix that does not answer the host, or zero */
	u32 device_control;
	u64 hung_reads, hung_write_bytes, host_multicasts;
	struct stats stats;
	void (*host_read)(u64 address, void *data, u32 size);
	void (*host_write)(u64 address, const void *data, u32 size);
};

extern struct chip chip;

/* Ends the process, unless the model is lenient; then the caller imitates silicon. */
__printf(2, 3) void hazard(const struct origin *origin, const char *format, ...);
void *must_have(void *memory);
void chip_power_cycle(void);

/* pci.c */

void pci_reset(void);

/* trace.c */

/* A row of the trace. Touching spans of one name are merged here before they are written. */
struct track {
	LIST_ENTRY(track) link;
	const char *title;
	const char *name;
	u64 start, end;
	u32 coord, row;
};

extern bool tracing;

int trace_open(const char *path);
int trace_close(void);
void trace_flush(void);
void trace_record(struct track *track, const char *name, u64 start, u64 end);
void trace_transfer(const struct origin *origin, const char *name, u32 noc, u32 bytes, u64 start);

static inline void trace_span(struct track *track, const char *name, u64 start, u64 end)
{
	if (tracing)
		trace_record(track, name, start, end);
}

#endif
