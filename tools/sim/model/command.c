// SPDX-License-Identifier: GPL-2.0-only
/* The text commands that choose a board, inject faults, look into memory and report counts. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "../chip.h"
#include "tile.h"
#include "timing.h"

#define MAX_NUMBERS		4
#define SOFT_RESET		0xFFB121B0
#define ALL_BUT_BRISC_HELD	0x47000
#define JUMP_TO_ITSELF		0x6F
#define PAYLOAD_SIZE		MASK(7, 5)

struct call {
	const char *text;	/* what follows the command's name */
	u64 number[MAX_NUMBERS];
	char *reply;
	size_t size;
};

__printf(3, 4) static int reply(struct call *call, int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(call->reply, call->size, format, args);
	va_end(args);
	return status;
}

static int set_board(struct call *call)
{
	if (!board_select(call->text))
		return reply(call, -EINVAL, "the boards are p100a, p150 and p150-140");
	return 0;
}

static int fuse_bank(struct call *call)
{
	if (call->number[0] >= DRAM_BANKS)
		return reply(call, -EINVAL, "the banks are 0 to %d", DRAM_BANKS - 1);
	next_board.fused_gddr = call->number[0];
	return 0;
}

static int fuse_columns(struct call *call)
{
	if (call->number[0] >> TENSIX_COLUMNS)
		return reply(call, -EINVAL, "the mask has %d bits", TENSIX_COLUMNS);
	next_board.fused_columns = call->number[0];
	return 0;
}

static int set_firmware(struct call *call)
{
	if (!firmware_select(call->text))
		return reply(call, -EINVAL, "the firmware generations are 18.5, 19.3 and 19.12");
	return 0;
}

static int set_ports(struct call *call)
{
	if (!board_set_ports(call->number[0]))
		return reply(call, -EINVAL, "each of the %d nibbles is 0, 1 or 2", DRAM_BANKS);
	return 0;
}

static int power_cycle(struct call *call)
{
	chip_power_cycle();
	return 0;
}

static int set_lenient(struct call *call)
{
	if (strcmp(call->text, "on") && strcmp(call->text, "off"))
		return reply(call, -EINVAL, "lenient is on or off");
	chip.lenient = !strcmp(call->text, "on");
	return 0;
}

static int throttle(struct call *call)
{
	tiles_throttle(call->number[0]);
	return 0;
}

static int wedge_noc(struct call *call)
{
	chip.wedged = true;
	return 0;
}

static int silence_arc(struct call *call)
{
	arc_faults.silent = true;
	return 0;
}

static int kill_arc(struct call *call)
{
	chip.arc_dead = true;
	return 0;
}

static int delay_boot(struct call *call)
{
	for (u32 stage = 0; stage < BOOT_STAGES; stage++)
		arc_faults.late_ms[stage] = call->number[stage];
	return 0;
}

static int fail_init(struct call *call)
{
	arc_faults.init_errors = call->number[0];
	return 0;
}

static int boot_recovery(struct call *call)
{
	arc_faults.recovery = true;
	return 0;
}

/* The first two numbers are translated coordinates. */
static struct tile *named_tile(struct call *call)
{
	u64 x = call->number[0], y = call->number[1];

	if (x < GRID_WIDTH && y < GRID_HEIGHT && tile_by_coord[x][y])
		return tile_by_coord[x][y];
	reply(call, 0, "no Tensix at (%" PRIu64 ",%" PRIu64 ")", x, y);
	return NULL;
}

static int kill_core(struct call *call)
{
	struct tile *tile = named_tile(call);

	if (!tile)
		return -EINVAL;
	tile_kill(tile);
	return 0;
}

static int hang_core(struct call *call)
{
	struct tile *tile = named_tile(call);

	if (!tile)
		return -EINVAL;
	tile_kill(tile);
	chip.hung_coord = tile->coord;
	return 0;
}

static int stick_config(struct call *call)
{
	struct tile *tile = named_tile(call);

	if (!tile)
		return -EINVAL;
	if (call->number[2] >= CONFIG_WORDS || !config_is_modelled(call->number[2], call->number[3]))
		return reply(call, -EINVAL, "those bits of that word are not modelled");
	tile->coproc.stuck_word = call->number[2];
	tile->coproc.stuck_bits = call->number[3];
	tile->coproc.config[call->number[2]] |= call->number[3];
	return 0;
}

static int dirty_cores(struct call *call)
{
	for_each_tile(tile)
		if (!tile_is_running(tile))
			dirt_leave(tile);
	return 0;
}

/* What the vendor's stack can leave behind, with every BRISC in a loop. */
static int dirty_chip(struct call *call)
{
	dirty_cores(call);
	arc_power_everything();
	chip.dram_diverted = true;
	for_each_tile(tile) {
		*(u32 *)tile->l1 = JUMP_TO_ITSELF;
		tile_write_control(&(struct origin){}, tile, SOFT_RESET, ALL_BUT_BRISC_HELD);
	}
	return 0;
}

static int fault_tag(struct call *call, int fault)
{
	if (call->number[0] >= ARC_TAGS)
		return reply(call, -EINVAL, "the tags are below %d", ARC_TAGS);
	arc_faults.tag[call->number[0]] = fault;
	arc_faults.forged[call->number[0]] = call->number[1];
	return 0;
}

static int forge_tag(struct call *call)
{
	return fault_tag(call, TAG_FORGED);
}

static int hide_tag(struct call *call)
{
	return fault_tag(call, TAG_ABSENT);
}

static int clear_faults(struct call *call)
{
	arc_faults = (struct arc_faults){};
	chip.wedged = false;
	tiles_throttle(false);
	chip.arc_dead = false;
	chip.hung_coord = 0;
	for_each_tile(tile) {
		tile->dead = false;
		tile->coproc.stuck_bits = 0;
	}
	return 0;
}

static bool in_dram(struct call *call, u64 size)
{
	if (call->number[0] < board_banks() && within(call->number[1], size, 0, DRAM_BANK_BYTES))
		return true;
	reply(call, 0, "outside the board's DRAM");
	return false;
}

static int dram_fill(struct call *call)
{
	u64 size = call->number[2];
	u8 block[NOC_MAX_BYTES];

	if (!in_dram(call, size))
		return -EINVAL;
	memset(block, call->number[3], sizeof(block));
	for (u64 done = 0; done < size; done += sizeof(block))
		dram_write(call->number[0], call->number[1] + done, block,
			   MIN(sizeof(block), size - done));
	return 0;
}

static int dram_peek(struct call *call)
{
	u32 value;

	if (!in_dram(call, sizeof(value)))
		return -EINVAL;
	dram_read(call->number[0], call->number[1], &value, sizeof(value));
	return reply(call, 0, "value=%u", value);
}

static int dram_allow(struct call *call)
{
	if (!in_dram(call, call->number[2]))
		return -EINVAL;
	return fence_allow(call->number[0], call->number[1], call->number[2]);
}

static int dram_strays(struct call *call)
{
	return reply(call, 0, "count=%" PRIu64, fence_lift());
}

static u32 *named_word(struct call *call)
{
	struct tile *tile = named_tile(call);
	u64 address = call->number[2];

	if (!tile)
		return NULL;
	if (address < L1_BYTES && !(address % sizeof(u32)))
		return (u32 *)(tile->l1 + address);
	reply(call, 0, "not an aligned word of L1");
	return NULL;
}

static int l1_peek(struct call *call)
{
	u32 *word = named_word(call);

	return word ? reply(call, 0, "value=%u", *word) : -EINVAL;
}

static int l1_poke(struct call *call)
{
	u32 *word = named_word(call);

	if (!word)
		return -EINVAL;
	*word = call->number[3];
	tile_changed(named_tile(call));
	return 0;
}

static int stats_reset(struct call *call)
{
	tiles_end_spans();
	chip.stats = (struct stats){ .since = now };
	for_each_tile(tile)
		tile->moved_data = false;
	return 0;
}

/* The process's private pages, which leaves out the guest memory that a bridge maps. */
static u64 resident_bytes(void)
{
	FILE *statm = fopen("/proc/self/statm", "re");
	u64 resident, shared;
	int fields;

	if (!statm)
		return 0;
	fields = fscanf(statm, "%*u %" SCNu64 " %" SCNu64, &resident, &shared);
	fclose(statm);
	return fields == 2 ? (resident - shared) * getpagesize() : 0;
}

static int stats(struct call *call)
{
	const struct stats *s = &chip.stats;
	u32 moving = 0, running = 0;

	tiles_end_spans();
	for_each_tile(tile) {
		moving += tile->moved_data;
		running += tile_is_running(tile);
	}
	return reply(call, 0,
		     "clocks=%" PRIu64 " matrix_busy=%" PRIu64 " dram_read_bytes=%" PRIu64
		     " dram_write_bytes=%" PRIu64 " dram_read_bytes_noc0=%" PRIu64
		     " dram_read_bytes_noc1=%" PRIu64 " dram_millibytes_per_clock=%u"
		     " host_read_bytes=%" PRIu64 " host_write_bytes=%" PRIu64
		     " multicasts=%" PRIu64 " crowded_multicasts=%" PRIu64
		     " instructions=%" PRIu64 " brisc_wait=%" PRIu64
		     " max_in_flight=%u tiles_moving=%u running_tiles=%u aiclk=%u resident_bytes=%"
		     PRIu64,
		     now - s->since, s->matrix_busy, s->dram_read_bytes[0] + s->dram_read_bytes[1],
		     s->dram_write_bytes, s->dram_read_bytes[0], s->dram_read_bytes[1],
		     board_banks() * DRAM_MB_PER_SECOND * 1000 / AICLK_BUSY_MHZ,
		     s->host_read_bytes, s->host_write_bytes, s->multicasts,
		     s->crowded_multicasts, s->instructions,
		     s->brisc_wait, s->max_in_flight, moving, running, chip.aiclk_mhz,
		     resident_bytes());
}

static int host_stats(struct call *call)
{
	return reply(call, 0,
		     "arc_dead=%d watchdog_ms=%u payload=%u multicasts=%" PRIu64
		     " hung_reads=%" PRIu64 " hung_write_bytes=%" PRIu64,
		     chip.arc_dead, chip.watchdog_ms, 128 << field(chip.device_control, PAYLOAD_SIZE),
		     chip.host_multicasts, chip.hung_reads, chip.hung_write_bytes);
}

static int trace(struct call *call)
{
	int status;

	tiles_end_spans();
	status = strcmp(call->text, "off") ? trace_open(call->text) : trace_close();
	return status ? reply(call, status, "cannot write the trace: %s", strerror(-status)) : 0;
}

#define TEXT (-1)

static const struct command {
	const char *name;
	int (*run)(struct call *call);
	int numbers;		/* or TEXT */
	bool needs_power;
} commands[] = {
	{ "board", set_board, TEXT, false },
	{ "fuse-bank", fuse_bank, 1, false },
	{ "fuse-columns", fuse_columns, 1, false },
	{ "firmware", set_firmware, TEXT, false },
	{ "gddr-ports", set_ports, 1, false },
	{ "power-cycle", power_cycle, 0, true },
	{ "lenient", set_lenient, TEXT, false },
	{ "throttle", throttle, 1, true },
	{ "fault noc-wedge", wedge_noc, 0, true },
	{ "fault arc-silent", silence_arc, 0, false },
	{ "fault arc-dead", kill_arc, 0, true },
	{ "fault boot-late", delay_boot, BOOT_STAGES, false },
	{ "fault init-errors", fail_init, 1, false },
	{ "fault recovery-firmware", boot_recovery, 0, false },
	{ "fault core-hang", hang_core, 2, true },
	{ "fault core-dead", kill_core, 2, true },
	{ "fault core-config", stick_config, 4, true },
	{ "dirty-cores", dirty_cores, 0, true },
	{ "dirty-chip", dirty_chip, 0, true },
	{ "fault telemetry", forge_tag, 2, false },
	{ "fault no-telemetry", hide_tag, 1, false },
	{ "clear", clear_faults, 0, false },
	{ "dram-fill", dram_fill, 4, true },
	{ "dram-peek", dram_peek, 2, true },
	{ "dram-allow", dram_allow, 3, true },
	{ "dram-strays", dram_strays, 0, true },
	{ "l1-peek", l1_peek, 3, true },
	{ "l1-poke", l1_poke, 4, true },
	{ "stats-reset", stats_reset, 0, true },
	{ "stats", stats, 0, true },
	{ "host-stats", host_stats, 0, true },
	{ "trace", trace, TEXT, false },
};

static bool parse_numbers(struct call *call, int count)
{
	const char *text = call->text;

	for (int i = 0; i < count; i++) {
		char *end;

		errno = 0;
		call->number[i] = strtoull(text, &end, 0);
		if (errno || end == text || (*end && *end != ' '))
			return false;
		text = end;
	}
	return !text[strspn(text, " ")];
}

int ftt_model_command(const char *line, char *answer, size_t size)
{
	struct call call = { .reply = answer, .size = size };

	if (size)
		*answer = '\0';
	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++) {
		size_t length = strlen(c->name);

		if (strncmp(line, c->name, length) || (line[length] && line[length] != ' '))
			continue;
		call.text = line + length + strspn(line + length, " ");
		if (c->numbers != TEXT && !parse_numbers(&call, c->numbers))
			return reply(&call, -EINVAL, "%s takes %d numbers", c->name, c->numbers);
		if (c->needs_power && !chip.on)
			return reply(&call, -ENODEV, "the chip is not powered yet");
		return c->run(&call);
	}
	return reply(&call, -EINVAL, "unknown command");
}
