// SPDX-License-Identifier: GPL-2.0-only
/* The management processor: its boot status, telemetry table and message queue. */
#include <stddef.h>

#include "noc.h"

#define ARC_BOOT_STATUS		0x80030408
#define ARC_INIT_ERRORS		0x80030410
#define ARC_QUEUE_POINTER	0x8003042C
#define ARC_VALUES_POINTER	0x80030430
#define ARC_TABLE_POINTER	0x80030434
#define ARC_RUN_QUEUE		0x800B0000
#define ARC_RAM			0x10000000
#define ARC_RAM_BYTES		(512 * KIB)

#define STATUS_STARTING		2
#define STATUS_READY		5
#define STATUS_INIT_FAILED	7
#define STATUS_RECOVERY		BIT(3)

#define QUEUE_ENTRIES		4
#define QUEUE_WRAP		(2 * QUEUE_ENTRIES)
#define MESSAGE_WORDS		8
#define MESSAGE_CODE		MASK(7, 0)
#define REPLY_REFUSED		134
#define REPLY_UNKNOWN		0xFF
#define POWER_VALID_FLAGS	MASK(11, 8)
#define POWER_FLAGS		MASK(19, 16)

#define BOARD_TYPE_SHIFT	4
#define TABLE_VERSION		1
#define GDDR_TRAINED_ALL	0x5555
#define HEARTBEAT_MS		100
#define WATCHDOG_FEED_MS	250

enum {
	MESSAGE_POWER = 0x21,
	MESSAGE_AICLK_BUSY = 0x52,
	MESSAGE_AICLK_IDLE = 0x54,
	MESSAGE_TEST = 0x90,
	MESSAGE_ACTIVE = 0xA0,
	MESSAGE_QUIESCENT = 0xA3,
	MESSAGE_WATCHDOG = 0xC1,
};

enum { POWER_AICLK, POWER_GDDR, POWER_TENSIX };

enum {
	TAG_BOARD_HIGH = 1,
	TAG_BOARD_LOW = 2,
	TAG_MILLIVOLTS = 6,
	TAG_WATTS = 7,
	TAG_AMPS = 8,
	TAG_CELSIUS = 11,
	TAG_AICLK = 14,
	TAG_AXICLK = 15,
	TAG_ARCCLK = 16,
	TAG_GDDR_STATUS = 22,
	TAG_BUNDLE = 28,
	TAG_HEARTBEAT = 32,
	TAG_COLUMNS = 34,
	TAG_GDDR = 36,
	TAG_TRANSLATION = 40,
	TAG_BOARD_WATTS = 54,
	TAG_GDDR_PORTS = 72,
};

struct arc_ram {
	u8 firmware[4 * KIB];
	struct {
		u32 base, entries;
	} queue_info;
	struct {
		u32 request_write, response_read, unused[2];
		u32 request_read, response_write, unused_too[2];
		u32 request[QUEUE_ENTRIES][MESSAGE_WORDS];
		u32 response[QUEUE_ENTRIES][MESSAGE_WORDS];
	} queue;
	struct {
		u32 version, count;
		struct {
			u16 tag, index;
		} entry[ARC_TAGS];
	} table;
	u32 values[ARC_TAGS];
};

#define RAM_ADDRESS(member) (ARC_RAM + offsetof(struct arc_ram, member))

static union {
	struct arc_ram ram;
	u8 bytes[ARC_RAM_BYTES];
} arc;

struct arc_faults arc_faults;

/* The two ways to ask for the top clock. */
static bool busy_by_flag, busy_by_message;

void arc_reset(void)
{
	memset(&arc.ram, 0, sizeof(arc.ram));
	arc.ram.queue_info.base = RAM_ADDRESS(queue);
	arc.ram.queue_info.entries = QUEUE_ENTRIES;
	arc.ram.table.version = TABLE_VERSION;
	/* A card boots with its cores clocked, but the vendor's driver leaves them gated. */
	chip.tensix_clocked = !firmware->has_power;
	chip.arc_dead = false;
	chip.watchdog_ms = 0;
	busy_by_flag = false;
	busy_by_message = false;
	chip.gddr_powered = true;
	chip.aiclk_mhz = AICLK_IDLE_MHZ;
}

static bool is_listening(void)
{
	return !arc_faults.silent && !chip.arc_dead && boot_reached(BOOT_STATUS);
}

/* Follows the host's clock, because the model's stands still on an idle chip. */
static u32 heartbeat(void)
{
	static u32 beats;

	if (is_listening())
		beats = wall_ms() / HEARTBEAT_MS;
	return beats;
}

/* A tag's value keeps its place when another tag is hidden. The sensors' readings are made up. */
static void publish_telemetry(void)
{
	u32 fused = board.fused_gddr < 0 ? 0 : BIT(board.fused_gddr);
	bool busy = chip.aiclk_mhz == AICLK_BUSY_MHZ;
	const struct {
		u32 tag, value;
	} readings[] = {
		{ TAG_BOARD_HIGH, board.type << BOARD_TYPE_SHIFT },
		{ TAG_BOARD_LOW, 1 },
		{ TAG_MILLIVOLTS, busy ? 800 : 720 },
		{ TAG_WATTS, busy ? 60 : 18 },
		{ TAG_AMPS, busy ? 75 : 25 },
		{ TAG_CELSIUS, (busy ? 45 : 40) << 16 },
		{ TAG_AICLK, chip.aiclk_mhz },
		{ TAG_AXICLK, 960 },
		{ TAG_ARCCLK, 800 },
		{ TAG_GDDR_STATUS, GDDR_TRAINED_ALL & ~(fused * fused) },
		{ TAG_BUNDLE, firmware->bundle },
		{ TAG_HEARTBEAT, heartbeat() },
		{ TAG_COLUMNS, MASK(TENSIX_COLUMNS - 1, 0) & ~board.fused_columns },
		{ TAG_GDDR, MASK(DRAM_BANKS - 1, 0) & ~fused },
		{ TAG_TRANSLATION, 1 },
		{ TAG_BOARD_WATTS, busy ? 95 : 45 },
		{ TAG_GDDR_PORTS, board_firmware_ports() },
	};
	u32 count = 0;

	for (u32 i = 0; i < ARRAY_SIZE(readings); i++) {
		u32 tag = readings[i].tag;

		arc.ram.values[i] = arc_faults.tag[tag] == TAG_FORGED ? arc_faults.forged[tag] :
									readings[i].value;
		if (arc_faults.tag[tag] == TAG_ABSENT ||
		    (tag == TAG_GDDR_PORTS && !firmware->chooses_ports))
			continue;
		arc.ram.table.entry[count].tag = tag;
		arc.ram.table.entry[count++].index = i;
	}
	arc.ram.table.count = count;
}

static void set_clock(bool *source, bool busy)
{
	*source = busy;
	if (firmware->flag_holds_clock)
		busy = busy_by_flag || busy_by_message;
	chip.aiclk_mhz = busy ? AICLK_BUSY_MHZ : AICLK_IDLE_MHZ;
}

static void set_power(u32 valid, u32 flags)
{
	if (valid > POWER_AICLK)
		set_clock(&busy_by_flag, flags & BIT(POWER_AICLK));
	if (valid > POWER_GDDR)
		chip.gddr_powered = flags & BIT(POWER_GDDR);
	if (valid > POWER_TENSIX)
		chip.tensix_clocked = flags & BIT(POWER_TENSIX);
}

void arc_power_everything(void)
{
	set_power(POWER_TENSIX + 1, MASK(POWER_TENSIX, 0));
}

static void answer(const u32 *request, u32 *response)
{
	memset(response, 0, MESSAGE_WORDS * sizeof(*response));
	switch (field(request[0], MESSAGE_CODE)) {
	case MESSAGE_POWER:
		if (!firmware->has_power)
			response[0] = REPLY_UNKNOWN;
		else
			set_power(field(request[0], POWER_VALID_FLAGS),
				  field(request[0], POWER_FLAGS));
		break;
	case MESSAGE_AICLK_BUSY:
		set_clock(&busy_by_message, true);
		break;
	case MESSAGE_AICLK_IDLE:
		set_clock(&busy_by_message, false);
		break;
	case MESSAGE_TEST:
		response[1] = request[1] + 1;
		break;
	case MESSAGE_WATCHDOG:
		if (!firmware->has_watchdog)
			response[0] = REPLY_UNKNOWN;
		else if (request[1] && request[1] <= WATCHDOG_FEED_MS)
			response[0] = REPLY_REFUSED;
		else
			chip.watchdog_ms = request[1];
		break;
	case MESSAGE_ACTIVE:
	case MESSAGE_QUIESCENT:
		break;
	default:
		response[0] = REPLY_UNKNOWN;
	}
}

static void run_queue(void)
{
	typeof(arc.ram.queue) *queue = &arc.ram.queue;

	while (is_listening() && (queue->request_write - queue->request_read) % QUEUE_WRAP &&
	       (queue->response_write - queue->response_read) % QUEUE_WRAP < QUEUE_ENTRIES) {
		answer(queue->request[queue->request_read % QUEUE_ENTRIES],
		       queue->response[queue->response_write % QUEUE_ENTRIES]);
		queue->request_read = (queue->request_read + 1) % QUEUE_WRAP;
		queue->response_write = (queue->response_write + 1) % QUEUE_WRAP;
	}
}

static u32 boot_status(void)
{
	if (!boot_reached(BOOT_STATUS))
		return STATUS_STARTING;
	return (arc_faults.init_errors ? STATUS_INIT_FAILED : STATUS_READY) |
	       (arc_faults.recovery ? STATUS_RECOVERY : 0);
}

bool arc_read(u64 address, void *data, u32 size)
{
	bool published = boot_reached(BOOT_TELEMETRY) && !arc_faults.recovery;
	const struct {
		u32 address, value;
	} registers[] = {
		{ ARC_BOOT_STATUS, boot_status() },
		{ ARC_INIT_ERRORS, arc_faults.init_errors },
		{ ARC_QUEUE_POINTER, RAM_ADDRESS(queue_info) },
		{ ARC_VALUES_POINTER, published ? RAM_ADDRESS(values) : 0 },
		{ ARC_TABLE_POINTER, published ? RAM_ADDRESS(table) : 0 },
	};

	if (within(address, size, ARC_RAM, ARC_RAM_BYTES)) {
		publish_telemetry();
		memcpy(data, &arc.bytes[address - ARC_RAM], size);
		return true;
	}
	for (u32 i = 0; i < ARRAY_SIZE(registers); i++) {
		if (address == registers[i].address && size == sizeof(u32)) {
			memcpy(data, &registers[i].value, size);
			return true;
		}
	}
	return false;
}

bool arc_write(u64 address, const void *data, u32 size)
{
	if (within(address, size, ARC_RAM, ARC_RAM_BYTES))
		memcpy(&arc.bytes[address - ARC_RAM], data, size);
	else if (address == ARC_RUN_QUEUE && size == sizeof(u32))
		run_queue();
	else
		return false;
	return true;
}
