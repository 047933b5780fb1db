// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes one experiment's traffic and times it; for BRISC and NCRISC.
 *
 * As the sources do, it issues transfers without waiting and counts the NIU's responses. The
 * kit's functions would hold it to 128 transfers and one multicast at a time.
 */
#include <ftt/buffer.h>
#include <ftt/cb.h>
#include <ftt/sync.h>

#include "../experiment.h"

#define NIU_ATOMIC_RESPONSES	0x200
#define NIU_WRITE_ACKS		0x204
#define NIU_READ_RESPONSES	0x208
#define NIU_INCLUDE_SELF	(1 << 17)

/* Long enough for the barrier's own traffic, and that of cores which only wait, to be over. */
#define SETTLE_CLOCKS		3000
#define MAX_TARGETS		140

#define FIRST_BANK_X		17
#define FIRST_BANK_Y		12

/* More lines than the L0 cache has. */
#define LOAD_LINES		8
#define LINE_BYTES		16

static struct target {
	u32 coord, address;
} targets[MAX_TARGETS];

/* The loop goes round the targets, and moves on by @stride each time. */
static struct route {
	u32 targets, repeats, transfers, stride;
	u32 address_high;
	u32 responses_each;
} route;

static u32 clock(void)
{
	return ftt_word(FTT_CLOCK_LOW);
}

static bool is_in(struct calibration_rectangle r)
{
	return ftt_core->column - r.column < r.width && ftt_core->row - r.row < r.height;
}

static void add_target(u32 coord, u32 address)
{
	targets[route.targets++] = (struct target){ coord, address };
}

static void aim_at_cores(const struct calibration_args *args, u32 address)
{
	struct calibration_rectangle r = args->traffic.targets;

	for (u32 column = r.column; column < r.column + r.width; column++)
		for (u32 row = r.row; row < r.row + r.height; row++)
			if (args->traffic.far_end == CALIBRATION_CORES ||
			    ftt_core_at(column, row) != ftt_core->coord)
				add_target(ftt_core_at(column, row), address);
	route.repeats = args->count;
	route.transfers = args->count * route.targets;
}

/* Multicasts go by NoC 0. */
static void aim_at_rectangle(struct calibration_rectangle r, u32 address)
{
	add_target(ftt_core_at(r.column, r.row) << FTT_NIU_START_SHIFT |
		   ftt_core_at(r.column + r.width - 1, r.row + r.height - 1), address);
	route.responses_each = r.width * r.height;
}

/*
 * With all eight banks, four lie to the left of the first column and four in the middle, from
 * where NoC 0 reaches the last column without meeting the others' data.
 */
static bool is_nearest(u32 bank)
{
	static const u8 die_row[] = { 0, 1, 11, 2, 10, 3, 9, 4, 8, 5, 7, 6 };
	u32 coord = ftt_group->bank_coord[0][bank];
	u32 y = die_row[(coord >> FTT_NOC_Y_SHIFT) - FIRST_BANK_Y];
	bool left = coord % (1 << FTT_NOC_Y_SHIFT) == FIRST_BANK_X;

	return ftt_core->column == (left ? 0 : ftt_group->width - 1) &&
	       ftt_core->row == y - ftt_min(y, ftt_group->first_y);
}

static void aim_at_banks(const struct calibration_args *args, u32 sender)
{
	const struct calibration_traffic *traffic = &args->traffic;
	const struct ftt_buffer *memory = ftt_arg_buffer(args->memory);
	u32 banks = traffic->banks, offset = 0;

	if (traffic->sequential) {
		u32 turn = traffic->far_end == CALIBRATION_OWN_BANK ? sender / banks : 0;

		route.stride = args->bytes;
		offset = (turn * FTT_NOCS + FTT_NOC) * args->count * args->bytes;
	}
	for (u32 i = 0; i < banks; i++) {
		u32 bank = (sender + i) % banks;

		if (traffic->far_end == CALIBRATION_NEAREST_BANK ? is_nearest(bank) :
		    traffic->far_end == CALIBRATION_EACH_BANK || !i)
			add_target(ftt_group->bank_coord[FTT_NOC][bank],
				   memory->bank_address[bank] + offset);
	}
}

static bool has_page(const u64 *table, u64 address)
{
	for (u32 page = 0; page < CALIBRATION_HOST_PAGES; page++)
		if (table[page] == address)
			return true;
	return false;
}

/* A transfer needs pages that follow one another on the bus. Without those there is no target. */
static void aim_at_host(const struct calibration_args *args, u32 scratch)
{
	const struct ftt_buffer *memory = ftt_arg_buffer(args->memory);
	const u64 *table = (const u64 *)scratch;
	u64 address = memory->address;
	u32 found = memory->where ? 0 : args->bytes;

	if (memory->where) {
		ftt_noc_packet(FTT_NOC_READ, FTT_ID_READ, FTT_NOC_PCIE, memory->address, scratch,
			       CALIBRATION_HOST_PAGES * sizeof(*table));
		ftt_read_wait();
	}
	for (u32 page = 0; page < CALIBRATION_HOST_PAGES && found < args->bytes; page++) {
		address = table[page];
		for (found = 0; found < args->bytes && has_page(table, address + found);)
			found += FTT_PAGE_BYTES;
	}
	route.address_high = address >> 32;
	if (found >= args->bytes)
		add_target(FTT_NOC_PCIE, address);
}

static void plan(const struct calibration_args *args, u32 action, u32 scratch)
{
	const struct calibration_traffic *traffic = &args->traffic;
	struct calibration_rectangle senders = traffic->senders;

	route.repeats = 1;
	route.transfers = args->count;
	route.responses_each = 1;
	if (action == CALIBRATION_MULTICAST)
		aim_at_rectangle(traffic->targets, scratch + CALIBRATION_MAX_BYTES);
	else if (traffic->far_end <= CALIBRATION_OTHER_CORES)
		aim_at_cores(args, scratch + CALIBRATION_MAX_BYTES);
	else if (traffic->far_end == CALIBRATION_HOST)
		aim_at_host(args, scratch);
	else
		aim_at_banks(args, (ftt_core->row - senders.row) * senders.width +
				   ftt_core->column - senders.column);
}

/*
 * Waits for the slot and until @due, and returns when the next command is due. The pace is kept
 * on average, but a long wait is not made up for.
 */
ftt_inline u32 keep_pace(u32 due, u32 pace)
{
	u32 busy = ftt_niu(FTT_NOC)->busy, time = clock();

	if (__builtin_expect(busy, 0))
		ftt_niu_wait(FTT_NOC);
	while ((s32)(time - due) < 0)
		time = clock();
	return time + pace - ftt_min(time - due, pace);
}

/* Returns the clocks from before the first command until the last response. */
static __attribute__((__noinline__)) u32
send(const struct calibration_args *args, u32 action, u32 local, u32 transfers)
{
	static const struct {
		u32 control, counter;
	} commands[] = {
		[CALIBRATION_READ] = { FTT_NOC_READ, NIU_READ_RESPONSES },
		[CALIBRATION_WRITE] = { FTT_NOC_WRITE, NIU_WRITE_ACKS },
		[CALIBRATION_ATOMIC] = { FTT_NOC_ATOMIC, NIU_ATOMIC_RESPONSES },
		[CALIBRATION_MULTICAST] = { FTT_NOC_MULTICAST | NIU_INCLUDE_SELF, NIU_WRITE_ACKS },
	};
	const u32 control = commands[action].control, own = ftt_core->coord;
	const u32 pace = transfers > 1 ? args->traffic.pace : 0;
	const u32 window = args->traffic.window;
	volatile u32 *responses = &ftt_word(FTT_NIU(FTT_NOC) + commands[action].counter);
	volatile struct ftt_niu_command *niu = ftt_niu(FTT_NOC);
	volatile struct ftt_niu_address *here = control & FTT_NIU_WRITE ? &niu->target : &niu->ret;
	volatile struct ftt_niu_address *there = control & FTT_NIU_WRITE ? &niu->ret : &niu->target;
	const struct route r = route;
	const struct target *target = targets;
	u32 due = *responses, repeats = r.repeats, offset = 0, start, next;

	ftt_consume((u32)responses);
	start = clock();
	next = start;
	here->low = local;
	here->high = 0;
	there->high = r.address_high;
	niu->tag = (action == CALIBRATION_MULTICAST ? FTT_ID_MULTICAST : FTT_ID_USER) << FTT_NIU_ID_SHIFT;
	niu->control = control;
	niu->bytes = action == CALIBRATION_ATOMIC ? FTT_NIU_ATOMIC_ADD : args->bytes;
	niu->operand = 1;
	for (; transfers; transfers--) {
		u32 coord = target->coord, address = target->address + offset;

		while (__builtin_expect(window && due - *responses >= window, 0))
			;
		if (pace)
			next = keep_pace(next, pace);
		else
			ftt_niu_wait(FTT_NOC);
		there->low = address;
		there->coord = coord;
		here->coord = own;
		niu->busy = 1;
		due += r.responses_each;
		if (--repeats)
			continue;
		repeats = r.repeats;
		if (++target == targets + r.targets) {
			target = targets;
			offset += r.stride;
		}
	}
	while (*responses != due)
		;
	return clock() - start;
}

/* @count is a multiple of 32. */
ftt_inline u32 load(u32 address, u32 count, bool use)
{
	u32 start = clock(), value;

	for (; count; count -= 4 * LOAD_LINES) {
#pragma GCC unroll 32
		for (u32 i = 0; i < 4 * LOAD_LINES; i++) {
			value = ftt_word(address + i % LOAD_LINES * LINE_BYTES);
			if (use)
				asm volatile("addi %0, %0, 1" : "+r"(value));
		}
	}
	return clock() - start;
}

static u32 act(const struct calibration_args *args, u32 action, u32 scratch)
{
	for (u32 start = clock(); clock() - start < SETTLE_CLOCKS;)
		;
	if (action == CALIBRATION_LOAD_L1)
		return load(scratch, args->count, true);
	if (action == CALIBRATION_LOAD_PRIVATE)
		return load((u32)targets, args->count, false);
	return route.targets ? send(args, action, scratch, route.transfers) : 0;
}

/* Only a group of one core runs this on both processors. */
static void meet(void)
{
	if (ftt_group->cores > 1)
		ftt_barrier();
}

u32 entry(const u32 *words)
{
	const struct calibration_args *args = (const void *)words;
	u32 action = is_in(args->traffic.senders) ? args->traffic.action[FTT_NOC] : CALIBRATION_IDLE;
	u32 scratch = ftt_cb_open(0).base, clocks = 0;
	u32 result = ftt_cb_open(1).base + FTT_NOC * sizeof(struct calibration_result);

	if (action && action < CALIBRATION_LOAD_L1)
		plan(args, action, scratch);
	/* The sources compile a straight line for each point. This has branches to learn first. */
	if (route.targets)
		send(args, action, scratch, 1);
	meet();
	if (action)
		clocks = act(args, action, scratch);
	meet();
	if (clocks) {
		ftt_word(result) = clocks;
		ftt_write(ftt_arg_buffer(args->results),
			  (ftt_core_index() * FTT_NOCS + FTT_NOC) * sizeof(struct calibration_result),
			  result, sizeof(clocks));
	}
	return 0;
}
